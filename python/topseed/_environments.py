"""Games that are played in Python. A library is imported only when its adapter is asked for."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, Literal

from ._agents import Lazy
from ._errors import Error
from ._games.function import Function
from ._secrets import MASK, is_secret, publishable

LONGEST_NAME = 200


@dataclass(frozen=True)
class Environment:
    """A game for `run` and `check`, from `openspiel`, `pettingzoo`, `gymnasium` or `game`."""

    name: str
    rules: Lazy
    is_solo: bool = False
    """Whether it is known to have one seat."""
    has_returns: bool = True
    """Whether its scores are sums of rewards, so that 0 or -1 never marks a failed game."""


def as_suite(game: Any) -> list[Environment]:
    """An environment, or a list or a dict of them, as tasks. Empty for built-in games."""
    if isinstance(game, Environment):
        return [game]
    games = list(
        game.values()
        if isinstance(game, Mapping)
        else game
        if isinstance(game, (list, tuple))
        else ()
    )
    if not games or not all(isinstance(one, Environment) for one in games):
        return []
    given = map(str, game) if isinstance(game, Mapping) else (one.name for one in games)
    # A task's name is also that of a file.
    names = [re.sub(r'[\\:*?"<>|{}]|\.\.|/(?=/|$)', "-", name.strip()) for name in given]
    for name in names:
        if names.count(name) > 1 or not 0 < len(name.encode()) <= LONGEST_NAME:
            raise Error(
                f"each game needs a short name of its own, not `{name}`; give a dict by name"
            )
    return [replace(one, name=name) for one, name in zip(games, names, strict=True)]


def openspiel(
    game: Any, /, *, observe: Literal["tensor"] | None = None, **parameters: Any
) -> Environment:
    """An OpenSpiel game: a name with its parameters, or a `pyspiel.Game`.

    Agents observe the state, or the information-state string where something is hidden. With
    `observe="tensor"` they get the information-state tensor.
    """
    _require("pyspiel", "open_spiel")
    from ._games.openspiel import OpenSpiel, is_solo, recipe

    if observe not in (None, "tensor"):
        raise ValueError(f'`observe` can\'t be {observe!r}; use "tensor", or leave it out')
    name = _with_options(game if isinstance(game, str) else str(game), parameters)
    rules = Lazy(OpenSpiel, (recipe(game, parameters), observe))
    return Environment(name, rules, is_solo=is_solo(game))


def pettingzoo(env: Any, /, **options: Any) -> Environment:
    """A PettingZoo game, AEC or parallel: a function that makes it, or its id and options."""
    _require("pettingzoo", "pettingzoo")
    from ._games.pettingzoo import PettingZoo, recipe

    name = _with_options(env if isinstance(env, str) else "PettingZoo", options)
    return Environment(name, Lazy(PettingZoo, (recipe(env, options),)))


def gymnasium(env: Any, /, **options: Any) -> Environment:
    """A Gymnasium environment: its id and options, or a function that makes it."""
    _require("gymnasium", "gymnasium")
    from ._games.gymnasium import Gymnasium, recipe

    name = _with_options(env if isinstance(env, str) else "Gymnasium", options)
    return Environment(name, Lazy(Gymnasium, (recipe(env, options),)), is_solo=True)


def game(play: Callable[[Sequence[Any], int], Any], seats: int = 2) -> Environment:
    """The game that `play(agents, seed)` plays out. It returns the scores by seat.

    `agents[seat](observation, legal)` asks for a move.
    """
    if not callable(play):
        raise TypeError(f"ts.game needs a function play(agents, seed), not {play!r}")
    name = getattr(play, "__name__", type(play).__name__)
    return Environment(name, Lazy(Function, (play, seats)), is_solo=seats == 1, has_returns=False)


def _require(module: str, package: str) -> None:
    if find_spec(module) is None:
        raise ModuleNotFoundError(f"{package} is not installed; run: pip install {package}")


def _with_options(name: str, options: dict[str, Any]) -> str:
    """A game's name with its options. Only plain values are shown, so that it never varies."""
    plain = (str, int, float, list, tuple)
    shown = [
        f"{key}={value}"
        for key, value in sorted(options.items())
        if isinstance(value, plain) and not is_secret(key, value)
    ]
    # The name is a word of the host's command, and a command with a mask in it can't be run.
    shown = [publishable(option).replace(f"{MASK}@", "").replace(MASK, "") for option in shown]
    return f"{name}({','.join(shown)})" if shown else name.removesuffix("()")
