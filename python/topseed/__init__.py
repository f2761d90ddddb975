"""Rank and gate game-playing agents that are written in Python.

    import topseed as ts

    print(ts.run(ts.openspiel("kuhn_poker"), {"mine": policy, "random": ts.random}, games=10_000))

`run`, `check` and `report` drive the `topseed` command, which schedules, stores and rates the games.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._public import *
else:
    # The names are loaded on first use, since each call starts processes that need none of them.
    def __getattr__(name):
        if name.startswith("_") and name not in ("__all__", "__version__"):
            raise AttributeError(f"module 'topseed' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module("._public", __name__), name)
        return value

    def __dir__():
        return __getattr__("__all__")
