"""Rank the agent: python rank.py. Gate it against a git revision: python rank.py main."""

import sys

import topseed as ts
from agent import policy

game = ts.gymnasium("CartPole-v1")
if len(sys.argv) > 1:
    verdict = ts.check(
        game,
        candidate=policy,
        baseline=ts.version(sys.argv[1], "agent:policy"),
        tolerance="5%",
        out="reports/check",
        overwrite=True,
        markdown="reports/verdict.md",
    )
    verdict.assert_passed()
else:
    print(ts.run(game, {"mine": policy, "random": ts.random}, out="reports/latest", overwrite=True))
