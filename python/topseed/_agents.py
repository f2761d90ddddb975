"""What an agent is, and the ways to describe one that is built in a worker."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

Agent = Callable[[Any, Any, Random], Any]
"""`agent(observation, legal, rng)` returns one of `legal`, which is None for a continuous space."""


@dataclass(frozen=True)
class Lazy:
    """Something that each worker builds for itself. `lazy` makes one."""

    factory: Callable[..., Any]
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)

    def build(self) -> Any:
        return self.factory(*self.args, **self.kwargs)


def lazy(factory: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Lazy:
    """The agent that `factory(*args, **kwargs)` returns, built once in each worker."""
    if not callable(factory):
        raise TypeError(f"ts.lazy needs a function, not {factory!r}; write ts.lazy(load, path)")
    return Lazy(factory, args, kwargs)


@dataclass(frozen=True)
class BotMaker:
    """A recipe for OpenSpiel bots. `bot` makes one."""

    make: Callable[[Any, int, int], Any]
    sees_all: bool


def bot(make: Callable[[Any, int, int], Any], *, sees_all: bool = False) -> BotMaker:
    """The OpenSpiel bot that `make(game, seat, seed)` returns, built for each game.

    Where something is hidden, the bot gets a state in which that is dealt again. With `sees_all`
    it gets the true state.
    """
    return BotMaker(make, sees_all)


class Turn:
    """The move that this worker is asking for."""

    __slots__ = ("seat", "space")

    def __init__(self) -> None:
        self.seat: int | None = None
        self.space: Any = None


turn = Turn()


def seat() -> int:
    """Inside an agent: the seat that it is moving for, counted from 0."""
    if turn.seat is None:
        raise RuntimeError("no game is being played here; call ts.seat() inside an agent")
    return turn.seat


def random(observation: Any, legal: Any, rng: Random) -> Any:
    """The agent that plays a uniformly random legal move, or samples a continuous space."""
    if legal is not None:
        return rng.choice(legal)
    if turn.space is None:
        raise ValueError("ts.random has nothing to choose from; give it a list of legal moves")
    turn.space.seed(rng.getrandbits(64))
    return turn.space.sample()
