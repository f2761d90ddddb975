"""Rank and gate game-playing agents that are written in Python.

    import topseed as ts

    print(ts.run(ts.openspiel("kuhn_poker"), {"mine": policy, "random": ts.random}, games=10_000))

`run`, `check` and `report` drive the `topseed` command, which schedules, stores and rates the games.
"""

from importlib import import_module

# As `typing` has it. The processes that each call starts don't all need that module.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from ._public import *
else:
    # The names are loaded on first use, since each call starts processes that need none of them.
    def __getattr__(name):
        if name.startswith("_") and name not in ("__all__", "__version__"):
            raise AttributeError(f"module 'topseed' has no attribute {name!r}")
        # An agent calls these on its clock, and a worker has loaded their module already.
        is_for_agents = name in ("count", "eval", "note", "random", "seat")
        home = import_module("._agents" if is_for_agents else "._public", __name__)
        value = globals()[name] = getattr(home, name)
        return value

    def __dir__():
        return __getattr__("__all__")
