"""Rank and gate game-playing agents that are written in Python.

    import topseed as ts

    print(ts.run(ts.openspiel("kuhn_poker"), {"mine": policy, "random": ts.random}, games=10_000))

`run`, `check` and `report` drive the `topseed` command, which schedules, stores and rates the games.
"""

from ._agents import Agent, Lazy, bot, lazy, random, seat
from ._api import check, report, run
from ._environments import Environment, game, gymnasium, openspiel, pettingzoo
from ._errors import Error
from ._native import Game, State, __version__
from ._results import Result, Verdict

__all__ = [
    "Agent",
    "Environment",
    "Error",
    "Game",
    "Lazy",
    "Result",
    "State",
    "Verdict",
    "__version__",
    "bot",
    "check",
    "game",
    "gymnasium",
    "lazy",
    "openspiel",
    "pettingzoo",
    "random",
    "report",
    "run",
    "seat",
]
