"""Your agent: a function that is given an observation, and returns one of the legal actions."""

from collections.abc import Sequence
from random import Random


def policy(observation: Sequence[float], legal: Sequence[int], rng: Random) -> int:
    """Push the cart towards the side to which the pole is falling."""
    angle, speed = observation[2:]
    return legal[int(angle + speed > 0)]
