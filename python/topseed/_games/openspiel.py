"""OpenSpiel: chance, simultaneous moves and hidden information, for any number of seats."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from importlib import import_module
from itertools import tee
from random import Random
from typing import Any

import pyspiel

from .._agents import Agent, Lazy
from .._worker.streams import new_rng
from .._worker.table import Table
from .openspiel_agents import BotAgent, StateAgent, draw, is_hidden, state_agent
from .openspiel_data import rebuild
from .rules import Rules

CHANCE = int(pyspiel.PlayerId.CHANCE)
SIMULTANEOUS = int(pyspiel.PlayerId.SIMULTANEOUS)
TERMINAL = int(pyspiel.PlayerId.TERMINAL)

LIBRARY = ("pyspiel", "open_spiel.")
SAMPLED_MOVES = 1000
# Nothing in the API says that partners sit opposite in these.
PARTNERSHIPS = {"bridge", "euchre", "spades", "tiny_bridge_4p"}

Observer = Callable[[Any, int], Any]
Bots = Sequence[tuple[int, BotAgent]]


def recipe(game: Any, parameters: dict[str, Any]) -> Lazy:
    if isinstance(game, str):
        if not _is_registered_from_python(game):
            return Lazy(_load, (game, parameters))
        game, parameters = _load(game, parameters), {}
    if not isinstance(game, pyspiel.Game) or parameters:
        raise TypeError("give ts.openspiel a game's name and parameters, or a pyspiel.Game alone")
    if rebuilt := rebuild(game):
        return rebuilt
    if type(game).__module__.startswith("pyspiel"):
        return Lazy(_load, (str(game), {}))
    # A game that is written in Python is not registered in a worker.
    return Lazy(type(game), (game.get_parameters(),))


def is_solo(game: Any) -> bool:
    """Whether a game, or every game of a name, has one seat."""
    if not isinstance(game, str):
        return bool(game.num_players() == 1)
    kinds = (kind for kind in pyspiel.registered_games() if kind.max_num_players == 1)
    return game.partition("(")[0] in {kind.short_name for kind in kinds}


def _is_registered_from_python(name: str) -> bool:
    """Whether this process has a game of that name, which a worker would not find."""
    if name.partition("(")[0] not in pyspiel.registered_names():
        return False
    homes = {kind.__module__ for kind in _game_classes()}
    # Loading a game can be slow, and need its parameters, so it is tried only if the user has any.
    if all(home.startswith(LIBRARY) for home in homes):
        return False
    try:
        return not type(pyspiel.load_game(name)).__module__.startswith(LIBRARY)
    except pyspiel.SpielError:
        return False


def _game_classes() -> list[type]:
    kinds = [pyspiel.Game]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return kinds


def _load(name: str, parameters: dict[str, Any]) -> Any:
    if "python_" in name:
        import_module("open_spiel.python.games")
    short_name = name.partition("(")[0]
    if short_name not in pyspiel.registered_names():
        similar = get_close_matches(short_name, pyspiel.registered_names(), cutoff=0.4)
        raise ValueError(f"OpenSpiel has no game {short_name!r}; the nearest are {similar}")
    if not parameters:
        return pyspiel.load_game(name)
    parameters = pyspiel.game_parameters_from_string(name) | parameters
    return pyspiel.load_game(parameters.pop("name"), parameters)


class OpenSpiel(Rules):
    is_stateless = True
    _has_state_agents = False

    def __init__(self, recipe: Lazy, observe: str | None) -> None:
        self.game = game = recipe.build()
        kind = game.get_type()
        if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
            raise ValueError(f"{game} is a mean-field game, which has no seats; use another")
        self.seats = game.num_players()
        self.payoffs = not _is_won_or_lost(game)
        if kind.utility == pyspiel.GameType.Utility.IDENTICAL and self.seats > 1:
            self.teams = [list(range(self.seats))]
        elif kind.short_name in PARTNERSHIPS and self.seats == 4:
            self.teams = [[0, 2], [1, 3]]
        self.observe = _tensor_observer(game) if observe == "tensor" else _observer(game)
        # A game in C++ may wrap one in Python.
        self.may_draw = any(not own.__module__.startswith("pyspiel") for own in _game_classes())
        self.chance = kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
        self.hides_luck = kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
        self.pays_early = kind.reward_model == pyspiel.GameType.RewardModel.REWARDS
        if self.hides_luck and "rng_seed" not in str(game.get_parameters()):
            raise ValueError(f"{game} draws its own luck and has no `rng_seed` to deal it by")

    def admit(self, agent: Any) -> Agent:
        own = state_agent(agent, self.game)
        self._has_state_agents |= bool(own)
        return own or super().admit(agent)

    def play(self, table: Table, seed: int) -> None:
        game = self._reloaded(seed) if self.hides_luck else self.game
        bots = self._seat_bots(table, game) if self._has_state_agents else ()
        is_watched = bots or table.recording or self.pays_early
        observe = None if self._has_state_agents else self.observe
        state = game.new_initial_state()
        luck = None
        while (player := state.current_player()) != TERMINAL:
            action: Any
            if player == CHANCE:
                luck = luck or _luck(seed).__copy__()
                action = draw(state.chance_outcomes(), next(luck))
                table.chance(action)
            elif player == SIMULTANEOUS:
                action = [self._ask_or_skip(table, state, seat) for seat in range(self.seats)]
            elif observe:
                action = table.ask(player, observe(state, player), state.legal_actions())
            else:
                action = self._ask(table, state, player, state.legal_actions())
            if is_watched or player == SIMULTANEOUS:
                self._apply_and_tell(table, state, player, action, bots)
            else:
                state.apply_action(action)
        _keep_scores(table, state)
        if self.hides_luck:
            table.add_to_trace(seed)

    def _seat_bots(self, table: Table, game: Any) -> Bots:
        bots = [(seat, bot) for seat, bot in enumerate(table.agents) if isinstance(bot, BotAgent)]
        for seat, bot in bots:
            table.call(seat, bot.begin, game, seat, table.rngs[seat])
        return bots

    def _apply_and_tell(
        self, table: Table, state: Any, player: int, action: Any, bots: Bots
    ) -> None:
        for seat, bot in bots:
            table.call(seat, bot.inform, seat, state, action)
        if player == SIMULTANEOUS:
            state.apply_actions(action)
        else:
            if table.recording:
                table.name_move(state.action_to_string(player, action))
            state.apply_action(action)
        if table.recording:
            table.show(str(state))
        if self.pays_early:
            _keep_scores(table, state)

    def _ask(self, table: Table, state: Any, seat: int, legal: list[int]) -> Any:
        if self._has_state_agents and isinstance(table.agents[seat], StateAgent):
            return table.ask(seat, state.clone(), legal)
        return table.ask(seat, self.observe(state, seat), legal)

    def _ask_or_skip(self, table: Table, state: Any, seat: int) -> Any:
        legal = state.legal_actions(seat)
        return self._ask(table, state, seat, legal) if legal else pyspiel.INVALID_ACTION

    def _reloaded(self, seed: int) -> Any:
        parameters = _with_seed(self.game.get_parameters(), seed)
        return pyspiel.load_game(self.game.get_type().short_name, parameters)


@lru_cache(1)
def _luck(seed: int) -> Any:
    """A deal's random numbers. Its games each read a copy, as seeding costs more than a short game."""
    return tee(iter(new_rng(seed).random, None), 1)[0]


def _keep_scores(table: Table, state: Any) -> None:
    for seat, score in enumerate(state.returns()):
        table.scores[seat] = score


def _with_seed(parameters: dict[str, Any], seed: int) -> dict[str, Any]:
    """Sets each `rng_seed`, also in the parameters of a game that this one wraps."""
    seeded = {
        key: _with_seed(value, seed) if isinstance(value, dict) else value
        for key, value in parameters.items()
    }
    return seeded | ({"rng_seed": seed} if "rng_seed" in seeded else {})


def _is_won_or_lost(game: Any) -> bool:
    utility = pyspiel.GameType.Utility
    opposed = game.get_type().utility in (utility.ZERO_SUM, utility.CONSTANT_SUM)
    is_bounded = (game.min_utility(), game.max_utility()) in ((-1, 1), (0, 1))
    return opposed and is_bounded and not _has_graded_payoffs(game)


def _has_graded_payoffs(game: Any) -> bool:
    """Whether random games that end in the same order of seats pay differently, as Skat's do."""
    rng = Random(0)
    payoffs: dict[tuple[int, ...], list[float]] = {}
    state = game.new_initial_state()
    for _ in range(SAMPLED_MOVES):
        if state.is_terminal():
            scores = sorted(round(score, 9) for score in state.returns())
            if payoffs.setdefault(tuple(map(scores.index, scores)), scores) != scores:
                return True
            state = game.new_initial_state()
        elif state.is_chance_node():
            state.apply_action(draw(state.chance_outcomes(), rng.random()))
        elif state.is_simultaneous_node():
            legals = map(state.legal_actions, range(game.num_players()))
            state.apply_actions([rng.choice(legal or [pyspiel.INVALID_ACTION]) for legal in legals])
        else:
            state.apply_action(rng.choice(state.legal_actions()))
    return False


def _observer(game: Any) -> Observer:
    kind = game.get_type()
    if not is_hidden(game):
        return lambda state, seat: state.clone()
    if kind.provides_information_state_string:
        return lambda state, seat: state.information_state_string(seat)
    if kind.provides_observation_string:
        return lambda state, seat: state.observation_string(seat)
    return _tensor_observer(game)


def _tensor_observer(game: Any) -> Observer:
    kind = game.get_type()
    if kind.provides_information_state_tensor:
        return lambda state, seat: state.information_state_tensor(seat)
    if kind.provides_observation_tensor:
        return lambda state, seat: state.observation_tensor(seat)
    raise ValueError(f"{game} has no tensor of what a seat sees; leave `observe` out")
