"""Rank the agent: python rank.py. Gate it against an older one: python rank.py OLD/agent.py."""

import runpy
import sys
from typing import Any

import topseed as ts


def load(path: str) -> Any:
    return runpy.run_path(path)["policy"]


game = ts.gymnasium("CartPole-v1")
mine = ts.lazy(load, "agent.py")
if len(sys.argv) > 1:
    old = ts.lazy(load, sys.argv[1])
    ts.check(game, candidate=mine, baseline=old, tolerance="5%").assert_passed()
else:
    print(ts.run(game, {"mine": mine, "random": ts.random}, out="reports/latest", overwrite=True))
