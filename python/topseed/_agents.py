"""What an agent is, and the ways to describe one that is built in a worker."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from numbers import Real
from random import Random
from types import CoroutineType
from typing import Any

from ._limits import MOST_IN_FLIGHT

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

    def in_batches(self, size: int) -> "Batched | Lazy":
        return Batched(self, size)


def lazy(factory: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Lazy:
    """The agent that `factory(*args, **kwargs)` returns, built once in each worker."""
    if not callable(factory):
        raise TypeError(f"ts.lazy needs a function, not {factory!r}; write ts.lazy(load, path)")
    return Lazy(factory, args, kwargs)


@dataclass(frozen=True)
class Batched:
    """An agent that moves in many games at once. `batched` makes one."""

    agent: Any
    size: int

    def _topseed_identity(self) -> Any:
        """What is fingerprinted. The size changes no game, so a run may resume with another."""
        return self.agent

    def __call__(self, observation: Any, legal: Any, rng: Random) -> Any:
        """Its move in one game."""
        moving = own_turn.get()
        moving.seat = None if moving.seat is None else [moving.seat]
        moves = self.agent([observation], [legal], [rng])
        return _only_move(moves) if type(moves) is CoroutineType else listed(moves, 1)[0]


def is_async(agent: Any) -> bool:
    return any(map(inspect.iscoroutinefunction, [agent, type(agent).__call__]))


async def _only_move(moves: Any) -> Any:
    return listed(await moves, 1)[0]


def listed(moves: Any, games: int) -> list[Any]:
    """A batched agent's answer, which may be an array or a tensor, as a move for each game."""
    if getattr(moves, "ndim", None) == 1:
        moves = moves.tolist()
    if not hasattr(moves, "__len__") or getattr(moves, "ndim", 1) == 0 or len(moves) != games:
        raise ValueError(
            f"it returned {moves!r:.100}; return a list of {games}, a move for each game"
        )
    return list(moves)


def batched(agent: Any, /, size: int = 256) -> "Batched | Lazy":
    """An agent `f(observations, legals, rngs)` that returns a move for each of up to `size` games.

    `agent` may be a `ts.lazy` that builds such a function.
    """
    if not callable(agent) and not isinstance(agent, Lazy):
        raise TypeError(f"ts.batched needs a function f(observations, legals, rngs), not {agent!r}")
    if hasattr(agent, "new_game"):
        raise TypeError("a batched agent is in many games at once; keep its memory by each `rng`")
    if not isinstance(size, int) or not 1 <= size <= MOST_IN_FLIGHT:
        raise ValueError(f"`size` can't be {size!r}; use a whole number from 1 to {MOST_IN_FLIGHT}")
    return agent.in_batches(size) if isinstance(agent, Lazy) else Batched(agent, size)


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

    __slots__ = ("notes", "seat", "space")

    def __init__(self, seat: Any = None, space: Any = None) -> None:
        self.seat = seat
        """For a batch, a list with the seat in each game."""
        self.space = space
        self.notes: list[dict[str, Any]] | None = None
        """What the agent has said of the move, in each game that it is moving in."""

    def take_notes(self) -> list[dict[str, Any]] | None:
        notes, self.notes = self.notes, None
        return notes


turn = Turn()
own_turn = ContextVar("own_turn", default=turn)
"""An async agent's move goes on while others are made, so it has a Turn to itself."""


def seat() -> Any:
    """Inside an agent: the seat that it is moving for, counted from 0. In a batch, a list."""
    if (moving := own_turn.get().seat) is None:
        raise RuntimeError("no game is being played here; call ts.seat() inside an agent")
    return moving


def eval(value: Any) -> None:
    """Inside an agent: how good it thinks its position is. In a batch, a value for each game."""
    for notes, own in _by_game(value):
        notes["eval"] = float(own)


def note(text: Any) -> None:
    """Inside an agent: a line about this move, for the viewer. In a batch, one for each game."""
    for notes, own in _by_game(text):
        notes["note"] = f"{notes['note']}\n{own}" if "note" in notes else str(own)


def count(name: str, amount: Any = 1) -> None:
    """Inside an agent: adds to a count, such as tokens. A batch's games share a single amount."""
    games = _by_game(amount)
    sharers = len(games) if isinstance(amount, Real) else 1
    for notes, own in games:
        counts = notes.setdefault("counts", {})
        counts[str(name)] = counts.get(str(name), 0) + float(own) / sharers


def _by_game(value: Any) -> list[tuple[dict[str, Any], Any]]:
    """Each game's notes, with its part of `value`. Outside a game, as in training, none."""
    moving = own_turn.get()
    if moving.seat is None:
        return []
    is_batch = isinstance(moving.seat, list)
    games = len(moving.seat) if is_batch else 1
    moving.notes = moving.notes or [{} for _ in range(games)]
    is_each = is_batch and (isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) > 0)
    return list(zip(moving.notes, value if is_each else [value] * games, strict=True))


def random(observation: Any, legal: Any, rng: Random) -> Any:
    """The agent that plays a uniformly random legal move, or samples a continuous space."""
    if legal is not None:
        return rng.choice(legal)
    space = own_turn.get().space
    if space is None:
        raise ValueError("ts.random has nothing to choose from; give it a list of legal moves")
    space.seed(rng.getrandbits(64))
    return space.sample()
