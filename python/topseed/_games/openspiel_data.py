"""OpenSpiel games that were made from data, which neither their name nor a pickle brings back."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

import pyspiel

from .._agents import Lazy

MOST_NODES = 1_000_000
USE_A_FILE = 'write it to a file, and use ts.openspiel("efg_game", filename=path)'


def rebuild(game: Any) -> Lazy | None:
    """The recipe of a matrix, tensor or EFG game. None for one that loads by its name."""
    kind = game.get_type()
    names = kind.short_name, kind.long_name
    if not _is_from_data(game):
        return None
    if kind.short_name == "efg_game":
        return Lazy(_load_efg, (_as_efg(game),))
    if isinstance(game, pyspiel.MatrixGame):
        rows = [game.row_action_name(row) for row in range(game.num_rows())]
        columns = [game.col_action_name(column) for column in range(game.num_cols())]
        payoffs = game.row_utilities().tolist(), game.col_utilities().tolist()
        return Lazy(_matrix, (*names, rows, columns, *payoffs))
    if isinstance(game, pyspiel.TensorGame):
        seats = range(game.num_players())
        actions = [[game.action_name(s, a) for a in range(game.shape()[s])] for s in seats]
        flat = [game.player_utilities(seat).flatten().tolist() for seat in seats]
        return Lazy(_tensor, (*names, actions, flat))
    return None


def reduce(value: Any) -> Any:
    """For pickle: such a game, a state of one, or the metaclass of a game that is written in Python."""
    if value is type(pyspiel.Game):
        return type, (pyspiel.Game,)
    if isinstance(value, pyspiel.Game) and (recipe := rebuild(value)):
        return recipe.factory, recipe.args
    is_state = isinstance(value, pyspiel.State) and type(value).__module__ == "pyspiel"
    if is_state and _is_from_data(value.get_game()):
        return _state, (value.get_game(), value.history())
    return None


def _is_from_data(game: Any) -> bool:
    name = game.get_type().short_name
    if name == "efg_game":
        return not game.get_parameters().get("filename")
    is_table = isinstance(game, (pyspiel.MatrixGame, pyspiel.TensorGame))
    return is_table and name not in pyspiel.registered_names()


def _state(game: Any, history: list[int]) -> Any:
    state = game.new_initial_state()
    if history and state.is_simultaneous_node():
        state.apply_actions(history)
        return state
    for action in history:
        state.apply_action(action)
    return state


def _matrix(*arguments: Any) -> Any:
    return pyspiel.create_matrix_game(*arguments)


def _tensor(*arguments: Any) -> Any:
    return pyspiel.create_tensor_game(*arguments)


def _load_efg(text: str) -> Any:
    return pyspiel.load_efg_game(text)


def _as_efg(game: Any) -> str:
    """OpenSpiel doesn't give a game's text back, so its tree is written out, and then compared."""
    players = " ".join(f'"{seat + 1}"' for seat in range(game.num_players()))
    lines = [f'EFG 2 R "" {{ {players} }} ""']
    lines += map(
        _line, islice(_nodes(game.new_initial_state()), MOST_NODES), range(1, MOST_NODES + 1)
    )
    text = "\n".join(lines) + "\n"
    try:
        twins = zip_longest(*(_nodes(one.new_initial_state()) for one in (game, _load_efg(text))))
        is_same = all(a and b and _facts(a) == _facts(b) for a, b in twins)
    except pyspiel.SpielError:
        is_same = False
    if not is_same:
        raise ValueError(f"this EFG game can't be sent to the workers; {USE_A_FILE}")
    return text


def _nodes(root: Any) -> Iterator[Any]:
    waiting = [root]
    while waiting:
        yield (state := waiting.pop())
        waiting += [state.child(action) for action in reversed(state.legal_actions())]


def _line(state: Any, number: int) -> str:
    if state.is_terminal():
        return f't "" {number} "" {{ {" ".join(map(repr, state.returns()))} }}'
    if state.is_chance_node():
        named = [
            f'"{state.action_to_string(a)}" {chance!r}' for a, chance in state.chance_outcomes()
        ]
        return f'c "" {number} "" {{ {" ".join(named)} }} 0'
    actions = " ".join(f'"{state.action_to_string(action)}"' for action in state.legal_actions())
    _, _, information_set, name = state.information_state_string().split("-", 3)
    return f'p "" {state.current_player() + 1} {information_set} "{name}" {{ {actions} }} 0'


def _facts(state: Any) -> Any:
    if state.is_terminal():
        return state.returns()
    if state.is_chance_node():
        return state.chance_outcomes()
    return state.information_state_string(), state.legal_actions()
