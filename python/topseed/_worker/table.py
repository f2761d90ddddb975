"""One game in progress: it asks the agents for moves, and holds each to the rules and the clock."""

import marshal
import math
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from random import Random
from time import perf_counter
from typing import Any, NoReturn

from .._agents import Agent, random, turn
from .process import explain
from .status import DEADLINE, SEAT, SEATS, Status

# Added to the deal's seed, which is below 2^31, to make a stream of its own.
OPENING_STREAM = 1 << 32
# A reply must stay well within the limit of a line.
RECORDED_STEPS = 2000
RECORDED_CHARACTERS = 100_000
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
# The viewer shows plain text, and Gymnasium's grids mark the player by colour alone.
HIGHLIGHTED_CELL = re.compile(r"\x1b\[4\d(;\d+)*m.\x1b\[0m")
COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Limits:
    move_seconds: float
    max_moves: int = sys.maxsize
    openings: int = 0


class GameStopped(BaseException):
    """A forfeit or `max_moves` has ended the game. A game's `except Exception` lets it pass."""


def require_callable(agent: Any) -> Agent:
    if not callable(agent):
        raise TypeError(f"{agent!r:.200} is no agent; use a function f(observation, legal, rng)")
    checked: Agent = agent
    return checked


def forfeit_reply(scores: list[float], seat: int, cause: str, note: str) -> dict[str, Any]:
    seats = range(len(scores))
    return {
        "scores": scores,
        "faults": [cause if other == seat else None for other in seats],
        "notes": [note if other == seat else None for other in seats],
    }


class Table:
    def __init__(
        self, agents: list[Agent], request: dict[str, Any], limits: Limits, status: Status
    ) -> None:
        self.agents = agents
        self.rngs = [Random(seed) for seed in request["agent_seeds"]]
        self.recording: bool = request.get("record", False)
        self.scores = status.scores
        self.metrics: dict[str, float] = {}
        self._limits = limits
        self._clock = status.clock
        self._opening = Random(request["seed"] + OPENING_STREAM) if limits.openings else None
        self._moves = 0
        self._max_moves = limits.max_moves
        self._steps: list[int | str] = []
        self._movers: list[int | None] = []
        """By step. None is chance."""
        self._seen: list[Any] = []
        self._names: dict[int, str] = {}
        self._pictures: dict[int, str] = {}
        self._room = RECORDED_CHARACTERS
        self._seconds = [0.0] * len(agents)
        self._turns = [0] * len(agents)
        self._ending: dict[str, Any] | None = None
        self._clock[SEATS] = len(agents)
        for seat in range(len(agents)):
            self.scores[seat] = 0.0

    def ask(
        self, seat: int, observation: Any, legal: list[Any] | None, allowed: list[Any] | None = None
    ) -> Any:
        """A seat's move: one of `legal` if that is a list, or of `allowed` if that holds more."""
        moves = self._moves
        if moves >= self._max_moves:
            self._stop({"scores": self._scores(), "end": "cap"})
        if not legal and legal is not None:
            raise ValueError(f"seat {seat} is to move, but has no legal move")
        if self._opening and moves < self._limits.openings:
            action = random(observation, legal, self._opening)
        else:
            # The agent gets a copy, which it may shuffle or empty.
            choices = legal and [*legal]
            action = self.call(seat, self.agents[seat], observation, choices, self.rngs[seat])
            self._turns[seat] += 1
        if legal := allowed or legal:
            try:
                action = legal[legal.index(action)]
            except (ValueError, TypeError, RuntimeError):
                self.refuse(seat, action, f"in `legal`: {legal!r:.200}")
        self._moves = moves + 1
        self._movers.append(seat)
        self._steps.append(action if type(action) is int else _text(action))
        return action

    def call(self, seat: int, function: Callable[..., Any], a: Any, b: Any, c: Any) -> Any:
        """Runs code that belongs to a seat's agent, which answers for whatever goes wrong in it.

        The arguments are always three, since `*arguments` would slow every move.
        """
        clock = self._clock
        limit = self._limits.move_seconds
        clock[SEAT] = turn.seat = seat
        began = perf_counter()
        clock[DEADLINE] = began + limit
        try:
            result = function(a, b, c)
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` costs only this game
            clock[DEADLINE] = 0.0
            self._forfeit(seat, "crash", explain(error))
        clock[DEADLINE] = 0.0
        seconds = perf_counter() - began
        self._seconds[seat] += seconds
        if seconds > limit:
            self._forfeit(
                seat, "timeout", f"it took {seconds:.3g} s, and `move_limit` is {limit:g} s"
            )
        return result

    def refuse(self, seat: int, action: Any, allowed: str) -> NoReturn:
        self._forfeit(seat, "illegal", f"it played {_text(action)}, which is not {allowed}")

    def chance(self, outcome: int) -> None:
        self._movers.append(None)
        self._steps.append(int(outcome))

    def witness(self, observation: Any) -> None:
        """Tells games apart whose moves are the same, and whose luck is not."""
        self._seen.append(_digest(observation))

    def name_move(self, name: str) -> None:
        """What the viewer calls the last step."""
        self._names[len(self._steps) - 1] = name[:60]

    def show(self, picture: Any) -> None:
        """What the viewer shows after the last step."""
        text = COLOUR.sub("", HIGHLIGHTED_CELL.sub("@", str(picture)))
        self._room -= len(text)
        if self._room >= 0:
            self._pictures[len(self._steps) - 1] = text

    def reply(self) -> dict[str, Any]:
        """The game's result, in the host protocol."""
        reply = self._ending or {"scores": self._scores()}
        # In version 2, equal values have equal bytes. It is several times as quick as `repr`.
        course = marshal.dumps((self._steps, self._seen, reply["scores"]), 2)
        reply["trace"] = blake2b(course, digest_size=8).hexdigest()
        reply["moves"] = self._moves
        reply["turns"] = self._turns
        reply["micros"] = [round(seconds * 1e6, 1) for seconds in self._seconds]
        if self.metrics:
            finite = {name: value for name, value in self.metrics.items() if math.isfinite(value)}
            reply["metrics"] = finite
        if self.recording or "faults" in reply:
            reply["record"] = [self._step(i) for i in range(min(len(self._steps), RECORDED_STEPS))]
        return reply

    @property
    def stopped(self) -> bool:
        return self._ending is not None

    def _step(self, index: int) -> dict[str, Any]:
        move = self._names.get(index, str(self._steps[index])[:60])
        step = {"seat": self._movers[index], "move": move}
        if index in self._pictures:
            step["picture"] = self._pictures[index]
        return step

    def _scores(self) -> list[float]:
        scores = list(self.scores[: len(self.agents)])
        if not all(map(math.isfinite, scores)):
            raise ValueError(f"the scores are {scores}; they must be finite")
        return scores

    def _forfeit(self, seat: int, cause: str, note: str) -> NoReturn:
        self._stop(forfeit_reply(self._scores(), seat, cause, note))

    def _stop(self, ending: dict[str, Any]) -> NoReturn:
        """The first ending stands, even if the game catches this and plays on."""
        self._ending = self._ending or ending
        self._max_moves = 0
        raise GameStopped


def _text(value: Any) -> str:
    """A value in a form that is the same in every process."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    return ADDRESS.sub("", repr(plain))[:200]


def _digest(observation: Any) -> Any:
    if type(observation) is int:
        return observation
    if isinstance(observation, dict):
        return [_digest(part) for part in observation.values()]
    dtype = getattr(observation, "dtype", None)
    if hasattr(observation, "tobytes") and not getattr(dtype, "hasobject", False):
        return zlib.crc32(observation.tobytes())
    return zlib.crc32(ADDRESS.sub("", repr(observation)).encode(errors="replace"))
