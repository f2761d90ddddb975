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
from types import CoroutineType
from typing import Any, NoReturn, Protocol

from .._agents import Agent, Batched, random, turn
from .coroutines import complete
from .notes import Notes
from .status import DEADLINE, GAME_ID, SEAT, SEATS, SLOT, Status, forfeit_reply
from .streams import SEED
from .tracebacks import explain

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
    retry_illegal: int = 0
    void_on: tuple[type[BaseException], ...] = ()
    raises: bool = False
    """Whether an agent's exception goes to the caller, in place of costing it the game."""


class Slot:
    """A place for a game in flight, where the supervisor can see it."""

    def __init__(self, status: Status, index: int) -> None:
        self.index = index
        self.clock = status.clock
        self.header, self.scores = status.slot(index)


@dataclass(slots=True)
class Answer:
    """What came of a move that a game has waited for."""

    action: Any
    seconds: float
    notes: list[dict[str, Any]] | None = None
    error: BaseException | None = None


class Waiter(Protocol):
    """Lets other games go on while one waits for a move."""

    def batch(self, seat: int, agent: Batched, *question: Any) -> Answer | None:
        """None if the agent must be asked about this game alone."""

    def finish(self, seat: int, move: Any) -> Answer:
        """Waits for an async agent."""


class GameStopped(BaseException):
    """A forfeit or `max_moves` has ended the game. A game's `except Exception` lets it pass."""


class Table:
    def __init__(
        self,
        agents: list[Agent],
        request: dict[str, Any],
        limits: Limits,
        slot: Slot,
        waiter: Waiter | None = None,
    ) -> None:
        seats = len(agents)
        self.agents = agents
        self.rngs = [*map(new_rng, request["agent_seeds"])]
        self.recording: bool = request.get("record", False)
        self.scores = scores = slot.scores
        self.metrics: dict[str, float] = {}
        self.ending: dict[str, Any] | None = None
        """The reply, if the game was stopped."""
        self._limits = limits
        self._clock = slot.clock
        self._waiter = waiter
        self._opening = Random(request["seed"] + OPENING_STREAM) if limits.openings else None
        self._moves = 0
        self._max_moves = limits.max_moves
        self._steps: list[int | str] = []
        self._movers: list[int | None] = []
        """By step. None is chance."""
        self._seen: list[Any] = []
        self._names: dict[int, str] = {}
        self._pictures: dict[int, str] = {}
        self._notes: Notes | None = None
        self._room = RECORDED_CHARACTERS
        self._seconds = [0.0] * seats
        self._turns = [0] * seats
        slot.header[GAME_ID] = request["id"]
        slot.header[SEATS] = seats
        slot.clock[SLOT] = slot.index
        for seat in range(seats):
            scores[seat] = 0.0

    def ask(
        self, seat: int, observation: Any, legal: list[Any] | None, allowed: list[Any] | None = None
    ) -> Any:
        """A seat's move: one of `legal` if that is a list, or of `allowed` if that holds more."""
        moves = self._moves
        if moves >= self._max_moves:
            self.stop({"scores": self._scores(), "end": "cap"})
        if not legal and legal is not None:
            raise ValueError(f"seat {seat} is to move, but has no legal move")
        tries = 0
        while True:
            if self._opening and moves < self._limits.openings:
                action = random(observation, legal, self._opening)
            else:
                # The agent gets a copy, which it may shuffle or empty.
                choices = legal and [*legal]
                action = self.call(seat, self.agents[seat], observation, choices, self.rngs[seat])
                self._turns[seat] += 1
            if not (choices := allowed or legal):
                break
            try:
                action = choices[choices.index(action)]
                break
            except (ValueError, TypeError, RuntimeError):
                tries += 1
            if not self.may_retry(seat, action, tries):
                self.refuse(seat, action, f"in `legal`: {choices!r:.200}")
        self._moves = moves + 1
        self._movers.append(seat)
        self._steps.append(action if type(action) is int else _text(action))
        return action

    def call(self, seat: int, function: Callable[..., Any], a: Any, b: Any, c: Any) -> Any:
        """Runs code that belongs to a seat's agent, which answers for whatever goes wrong in it.

        The arguments are always three, since `*arguments` would slow every move.
        """
        waiter = self._waiter
        if (
            waiter
            and type(function) is Batched
            and (answer := waiter.batch(seat, function, a, b, c))
        ):
            return self._accept(seat, answer)
        clock = self._clock
        limit = self._limits.move_seconds
        clock[SEAT] = turn.seat = seat
        began = perf_counter()
        clock[DEADLINE] = began + limit
        try:
            result = function(a, b, c)
            if type(result) is CoroutineType and not waiter:
                result = complete(result)
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` costs only this game
            clock[DEADLINE] = 0.0
            return self._accept(seat, Answer(None, 0.0, turn.take_notes(), error))
        clock[DEADLINE] = 0.0
        seconds = perf_counter() - began
        if waiter and type(result) is CoroutineType:
            self._accept(seat, Answer(None, seconds, turn.take_notes()))
            return self._accept(seat, waiter.finish(seat, result))
        if seconds > limit or turn.notes:
            return self._accept(seat, Answer(result, seconds, turn.take_notes()))
        self._seconds[seat] += seconds
        return result

    def _accept(self, seat: int, answer: Answer) -> Any:
        if self.ending:
            raise GameStopped
        limits = self._limits
        self._seconds[seat] += answer.seconds
        if answer.notes:
            said = answer.notes[0] | {"ms": answer.seconds * 1e3}
            self._own_notes().add(seat, len(self._steps), said)
        if answer.error and isinstance(answer.error, limits.void_on):
            self.stop({"error": explain(answer.error)})
        if answer.error and limits.raises:
            raise answer.error
        if answer.error:
            self._forfeit(seat, "crash", explain(answer.error))
        if answer.seconds > limits.move_seconds:
            took = f"it took {answer.seconds:.3g} s, and `move_limit` is {limits.move_seconds:g} s"
            self._forfeit(seat, "timeout", took)
        return answer.action

    def may_retry(self, seat: int, action: Any, tries: int) -> bool:
        """Whether a seat is asked again after so many illegal moves in one turn."""
        if tries > self._limits.retry_illegal:
            return False
        self._own_notes().add_illegal(seat, len(self._steps), _text(action))
        return True

    def may_take_back(self, seat: int, action: Any, tries: int) -> bool:
        """The same for the last move, which only the game could tell was illegal."""
        if tries <= self._limits.retry_illegal:
            self._moves -= 1
            del self._movers[-1], self._steps[-1]
        return self.may_retry(seat, action, tries)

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
        reply = self.ending or {"scores": self._scores()}
        if "error" in reply:
            return reply
        # In version 2, equal values have equal bytes. It is several times as quick as `repr`.
        course = marshal.dumps((self._steps, self._seen, reply["scores"]), 2)
        reply["trace"] = blake2b(course, digest_size=8).hexdigest()
        reply["moves"] = self._moves
        reply["turns"] = self._turns
        reply["micros"] = [int(seconds * 1e7) / 10 for seconds in self._seconds]
        if self.metrics:
            finite = {name: value for name, value in self.metrics.items() if math.isfinite(value)}
            reply["metrics"] = finite
        if self._notes:
            reply["counts"] = self._notes.counts
        if self.recording or "faults" in reply:
            reply["record"] = [self._step(i) for i in range(min(len(self._steps), RECORDED_STEPS))]
        return reply

    def end(self, ending: dict[str, Any]) -> None:
        """The first ending stands, even if the game catches `GameStopped` and plays on."""
        self.ending = self.ending or ending
        self._max_moves = 0

    def stop(self, ending: dict[str, Any]) -> NoReturn:
        self.end(ending)
        raise GameStopped

    def _own_notes(self) -> Notes:
        self._notes = self._notes or Notes(len(self.agents))
        return self._notes

    def _step(self, index: int) -> dict[str, Any]:
        move = self._names.get(index, str(self._steps[index])[:60])
        step = {"seat": self._movers[index], "move": move}
        if index in self._pictures:
            step["picture"] = self._pictures[index]
        return step | self._notes.steps.get(index, {}) if self._notes else step

    def _scores(self) -> list[float]:
        scores: list[float] = self.scores[: len(self.agents)].tolist()
        if not all(map(math.isfinite, scores)):
            raise ValueError(f"the scores are {scores}; they must be finite")
        return scores

    def _forfeit(self, seat: int, cause: str, note: str) -> NoReturn:
        self.stop(forfeit_reply(self._scores(), seat, cause, note))


def new_rng(seed: int) -> Any:
    """The same as `Random(seed)`, without its two layers of Python."""
    rng: Any = Random.__new__(Random)
    SEED(rng, seed)
    rng.gauss_next = None
    return rng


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
