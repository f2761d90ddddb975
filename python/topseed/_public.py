"""The names that `import topseed` gives."""

from ._agents import Agent, Lazy, batched, bot, count, eval, lazy, note, random, seat
from ._api import check, report, run
from ._checkpoints import checkpoints
from ._environments import Environment, game, gymnasium, openspiel, pettingzoo
from ._errors import Error
from ._native import Game, State, __version__
from ._pool import workers
from ._results import Result, Verdict
from ._versions import version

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
    "batched",
    "bot",
    "check",
    "checkpoints",
    "count",
    "eval",
    "game",
    "gymnasium",
    "lazy",
    "note",
    "openspiel",
    "pettingzoo",
    "random",
    "report",
    "run",
    "seat",
    "version",
    "workers",
]
