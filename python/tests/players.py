"""Agents and games that several tests share. Workers import this module, so it stays light."""

import random
from pathlib import Path

PASS = 0
BET = 1


def equilibrium(information, legal, rng):
    """Kuhn poker's equilibrium in which the first seat never opens with a bet."""
    chances = {"": (0, 0, 0), "p": (1 / 3, 0, 1), "b": (0, 1 / 3, 1), "pb": (0, 1 / 3, 1)}
    return BET if rng.random() < chances[information[1:]][int(information[0])] else PASS


def always_bet(information, legal, rng):
    return BET


def first(observation, legal, rng):
    return legal[0]


def last(observation, legal, rng):
    return legal[-1]


def constant(digit):
    return lambda observation, legal, rng: digit


def load(path):
    return constant(int(Path(path).read_text()))


def highest_number(agents, seed):
    """Each seat sees the same dealt number and names a digit, to which luck is added."""
    luck = random.Random(seed)
    dealt = luck.random()
    return [agent(dealt, range(10)) + 12 * luck.random() for agent in agents]
