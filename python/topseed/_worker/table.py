"""One game in progress: it asks the agents for moves, and holds each to the rules and the clock."""

import marshal
import math
import re
import sys
import zlib
from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from time import perf_counter
from types import CoroutineType
from typing import Any, NoReturn, Protocol

from .._agents import Agent, Batched, random, turn
from .._errors import VersionError
from .coroutines import complete
from .notes import Notes
from .status import DEADLINE, GAME_ID, SEAT, SEATS, SLOT, Status, forfeit_reply
from .streams import new_rng
from .tracebacks import explain

# Added to the deal's seed, which is below 2^31, to make a stream of its own.
OPENING_STREAM = 1 << 32
# A reply must stay well within the limit of a line.
RECORDED_STEPS = 2000
RECORDED_CHARACTERS = 100_000
EMPTY_TRACE = blake2b(digest_size=8)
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
    """The shared memory of one game in flight, which the supervisor reads after a crash."""

    def __init__(self, status: Status, index: int, seats: int) -> None:
        self.index = index
        self.clock = status.clock
        self._header, scores = status.slot(index)
        self._header[SEATS] = seats
        self.scores = scores[:seats]
        self._zeros = array("d", [0.0] * seats)

    def begin(self, game_id: int) -> None:
        self._header[GAME_ID] = game_id
        self.scores[:] = self._zeros
        self.clock[SLOT] = self.index


@dataclass(slots=True)
class Answer:
    """An agent's move, or its error, with the time that it took."""

    action: Any
    seconds: float
    notes: list[dict[str, Any]] | None = None
    error: BaseException | None = None


class Waiter(Protocol):
    """Lets other games go on while one waits for a move."""

    def batch(self, seat: int, agent: Batched, seen: Any, legal: Any, rng: Any) -> Answer | None:
        """None if the agent must be asked about this game alone."""

    def finish(self, seat: int, move: Any) -> Answer:
        """Waits for an async agent."""


class GameStopped(BaseException):
    """A forfeit or `max_moves` has ended the game. A game's `except Exception` lets it pass."""


class Table:
    # Few games change these, and setting each would slow the shortest games.
    metrics: Mapping[str, float] = {}
    ending: dict[str, Any] | None = None
    """The reply, if the game was stopped."""
    refusal: VersionError | None = None
    _tries = 0
    """The illegal moves of this turn."""
    _notes: Notes | None = None
    _room = RECORDED_CHARACTERS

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
        self.scores = slot.scores
        self._limits = limits
        self._clock = slot.clock
        self._waiter = waiter
        self._move_seconds = limits.move_seconds
        self._openings = limits.openings
        self._opening_rng: Any = limits.openings and new_rng(request["seed"] + OPENING_STREAM)
        self._moves = 0
        self._max_moves = limits.max_moves
        self._steps: list[int | str] = []
        self._movers: list[int | None] = []
        """The seat that made each step. None is chance."""
        self._seen: list[Any] = []
        self._names: dict[int, str] = {}
        self._pictures: dict[int, str] = {}
        self._seconds = [0.0] * seats
        self._turns = [0] * seats
        slot.begin(request["id"])

    def ask(
        self, seat: int, observation: Any, legal: list[Any] | None, allowed: list[Any] | None = None
    ) -> Any:
        """A seat's move: one of `legal` if that is a list, or of `allowed` if that holds more."""
        moves = self._moves
        if moves >= self._max_moves:
            self.stop({"scores": self._scores(), "end": "cap"})
        if not legal and legal is not None:
            raise ValueError(f"seat {seat} is to move, but has no legal move")
        if moves < self._openings:
            action = random(observation, legal, self._opening_rng)
        else:
            # The agent gets a copy, which it may shuffle or empty.
            choices = legal and legal.copy()
            action = self.call(seat, self.agents[seat], observation, choices, self.rngs[seat])
            self._turns[seat] += 1
        if choices := allowed or legal:
            try:
                action = choices[choices.index(action)]
            except (ValueError, TypeError, RuntimeError):
                return self._ask_again(seat, action, observation, legal, allowed)
        self._moves = moves + 1
        self._movers.append(seat)
        self._steps.append(action if type(action) is int else _text(action))
        return action

    def _ask_again(self, seat: int, action: Any, observation: Any, legal: Any, allowed: Any) -> Any:
        self._tries += 1
        if not self.may_retry(seat, action, self._tries):
            self.refuse(seat, action, f"in `legal`: {allowed or legal!r:.200}")
        action = self.ask(seat, observation, legal, allowed)
        self._tries = 0
        return action

    def call(self, seat: int, function: Callable[..., Any], a: Any, b: Any, c: Any) -> Any:
        """Runs code that belongs to a seat's agent, which forfeits if the code raises or is late.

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
        limit = self._move_seconds
        if waiter or turn.seat is not seat:
            clock[SEAT] = turn.seat = seat
        began = perf_counter()
        clock[DEADLINE] = began + limit
        try:
            result = function(a, b, c)
            if (is_pending := type(result) is CoroutineType) and not waiter:
                result = complete(result)
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` costs only this game
            clock[DEADLINE] = 0.0
            return self._accept(seat, Answer(None, 0.0, turn.take_notes(), error))
        clock[DEADLINE] = 0.0
        seconds = perf_counter() - began
        if is_pending and waiter:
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
        if answer.error:
            if isinstance(answer.error, VersionError):
                self.refusal = answer.error
            if self.refusal or isinstance(answer.error, limits.void_on):
                self.stop({"error": explain(answer.error)})
            if limits.raises:
                raise answer.error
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
        """As `may_retry`, for a move that was accepted and then found illegal. Undoes it."""
        if tries <= self._limits.retry_illegal:
            self._moves -= 1
            del self._movers[-1], self._steps[-1]
        return self.may_retry(seat, action, tries)

    def refuse(self, seat: int, action: Any, allowed: str) -> NoReturn:
        self._forfeit(seat, "illegal", f"it played {_text(action)}, which is not {allowed}")

    def chance(self, outcome: int) -> None:
        self._movers.append(None)
        self._steps.append(int(outcome))

    def add_to_trace(self, observation: Any) -> None:
        """Adds to the trace, so that games with the same moves but other luck don't count as repeats."""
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
        trace = EMPTY_TRACE.copy()
        trace.update(marshal.dumps((self._steps, self._seen, reply["scores"]), 2))
        reply["trace"] = trace.hexdigest()
        reply["moves"] = self._moves
        reply["turns"] = self._turns
        reply["micros"] = [seconds * 1e7 // 1 / 10 for seconds in self._seconds]
        if self.metrics:
            finite = {name: value for name, value in self.metrics.items() if math.isfinite(value)}
            reply["metrics"] = finite
        if self._notes:
            reply["counts"] = self._notes.counts
        if self.recording or "faults" in reply:
            reply["record"] = [self._step(i) for i in range(min(len(self._steps), RECORDED_STEPS))]
        return reply

    def end(self, ending: dict[str, Any]) -> None:
        """Ends the game. The first ending stands, even if `GameStopped` is caught."""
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
        scores: list[float] = self.scores.tolist()
        if not math.isfinite(sum(scores)):
            raise ValueError(f"the scores are {scores}; they must be finite")
        return scores

    def _forfeit(self, seat: int, cause: str, note: str) -> NoReturn:
        self.stop(forfeit_reply(self._scores(), seat, cause, note))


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
