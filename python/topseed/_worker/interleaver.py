"""Many games in one process, each on a greenlet that is suspended while its agent's move is pending.

A game goes exactly as it would alone. It has its own environment and its own global generators, and
a batch that goes wrong is not charged to any game: those in it begin again, and ask one at a time.
"""

from collections import deque
from collections.abc import Generator
from itertools import repeat
from time import perf_counter
from types import CoroutineType
from typing import Any, Protocol

from greenlet import getcurrent, greenlet

from .._agents import Batched, Turn, is_async, listed, own_turn, turn
from .channel import Channel, Message
from .coroutines import complete, event_loop
from .lineup import Lineup
from .status import DEADLINE, NO_GAME, SEAT, SLOT, UNANSWERED, Status
from .streams import GLOBAL_STREAM, Streams, Tripwire
from .table import Answer, Limits, Slot, Table
from .tracebacks import explain

# How long async agents run before new requests are looked for.
POLL_SECONDS = 0.02
# Games that have not drawn from a global generator by this round are expected not to.
ROUNDS_TO_FIND_DRAWS = 4
CANCELLED = "the game was no longer needed"
AGAIN = "the game begins again"
NOTHING = Answer(None, 0.0)


class Player(Protocol):
    """What the interleaver needs of the host."""

    status: Status
    limits: Limits
    seats: int
    games_at_once: int
    lineup: Lineup
    unbatchable: set[int]

    def play_singly(self, why: str) -> None: ...
    def play(self, request: Message, slot: Slot, waiter: Any, seat_table: Any) -> Message: ...
    def stop_batching(self, agent: Batched) -> None: ...
    def note_failed_batch(self, agent: Batched, why: str) -> None: ...


class Game:
    """A place for one game in flight. It is the `Waiter` of that game's table."""

    def __init__(self, interleaver: "Interleaver", slot: Slot) -> None:
        self.interleaver = interleaver
        self.slot = slot
        self.greenlet = greenlet()
        self.request: Message = {}
        self.table: Table | None = None
        self.task: Any = None

    def begin(self, request: Message) -> Message | None:
        self.request, self.table = request, None
        self.streams = Streams(request["seed"] + GLOBAL_STREAM)
        self.greenlet = greenlet(self.interleaver.host.play)
        reply: Message | None = self.greenlet.switch(request, self.slot, self, self._seat_table)
        return reply

    def resume(self, answer: Answer) -> Message | None:
        """Plays on to the next wait, or to the reply."""
        if self.interleaver.swaps_streams:
            self.streams.restore()
        self.slot.clock[SLOT] = self.slot.index
        reply: Message | None = self.greenlet.switch(answer)
        return reply

    def end(self, why: str) -> None:
        if self.table:
            self.table.end({"error": why})

    def batch(self, seat: int, agent: Batched, seen: Any, legal: Any, rng: Any) -> Answer | None:
        batches, key = self.interleaver.batches, id(agent)
        if "alone" in self.request or key in self.interleaver.host.unbatchable:
            return None
        if key not in batches:
            batches[key] = agent, []
        batches[key][1].append((self, seat, seen, legal, rng))
        return self._wait()

    def finish(self, seat: int, move: Any) -> Answer:
        self.interleaver.host.lineup.stop_watching(self.request["agents"][seat])
        self.interleaver.has_async_agent = True
        self.task = event_loop().create_task(self.interleaver.think(self, seat, move, turn.space))
        self.interleaver.thinking.add(self)
        return self._wait()

    def _seat_table(self, table: Table) -> None:
        self.table = table

    def _wait(self) -> Answer:
        if self.interleaver.swaps_streams:
            self.streams.save()
        answer: Answer = self.interleaver.greenlet.switch(None)
        return answer


class Interleaver:
    def __init__(self, host: Player, channel: Channel) -> None:
        self.host = host
        self.channel = channel
        self.clock = host.status.clock
        self.greenlet = getcurrent()
        self.batches: dict[int, tuple[Batched, list[tuple[Any, ...]]]] = {}
        """By agent, the games that wait for it, each with its seat and its question."""
        self.thinking: set[Game] = set()
        """The games that wait for an async agent."""
        self.swaps_streams = True
        self.has_async_agent = False
        """If so, its moves may cost money, and no game is restarted to save time."""
        self._expects_draws = True
        self._rounds = 0
        self._answered: deque[tuple[Game, Answer]] = deque()
        self._games: list[Game] = []
        self._free: list[Game] = []
        self._tripwire = Tripwire()
        self._busy = 0.0
        """The seconds that this process has worked, which no waiting agent is charged."""

    def run(self) -> None:
        """Plays until no game is left."""
        while True:
            began = perf_counter()
            self._take_requests()
            self._rounds += 1
            if self._rounds == ROUNDS_TO_FIND_DRAWS:
                self._expects_draws = any(game.streams.has_moved() for game in self._games)
            if not self._expects_draws and not self.has_async_agent:
                self._resume_without_streams()
            while self._answered:
                game, answer = self._answered.popleft()
                self._see(game, game.resume(answer))
            self.clock[SLOT] = NO_GAME
            self.channel.flush()
            self._stop_if_memories_mix()
            self._count_unanswered()
            if len(self._free) == len(self._games):
                return
            self._run_batches()
            self._busy += perf_counter() - began
            if self.thinking:
                self._run_event_loop()

    def _resume_without_streams(self) -> None:
        """Resumes games without swapping the global generators. If one draws, they all restart."""
        answered, self._answered = self._answered, deque()
        self.swaps_streams = False
        self._tripwire.set()
        replies = [(game, game.resume(answer)) for game, answer in answered]
        self.swaps_streams = True
        if self._tripwire.is_tripped():
            self._expects_draws = True
            self._end_all(AGAIN)
            replies = [(game, reply and {"error": AGAIN}) for game, reply in replies]
        for game, reply in replies:
            if reply:
                self._see(game, reply)

    def _take_requests(self) -> None:
        channel = self.channel
        if channel.has_input() and not channel.read():
            raise SystemExit
        self._count_unanswered()
        while channel.requests and channel.requests[0]["type"] != "start":
            if self.host.games_at_once == 1:
                return
            if channel.requests[0]["type"] == "cancel":
                channel.requests.popleft()
                self._end_all(CANCELLED)
                continue
            if not self._free and len(self._games) < self.host.games_at_once:
                slot = Slot(self.host.status, len(self._games), self.host.seats)
                self._games.append(Game(self, slot))
                self._free.append(self._games[-1])
            if not self._free:
                return
            game = self._free.pop()
            self._see(game, game.begin(channel.requests.popleft()))

    def _stop_if_memories_mix(self) -> None:
        waiting = (game for game in self._games if game.greenlet)
        seated = (name for game in waiting for name in game.request["agents"])
        if name := self.host.lineup.find_memory(seated):
            self.host.play_singly(
                f"`{name}` changes as it plays; give it a `new_game` method, and each game "
                "in flight gets a copy"
            )
            self._end_all(AGAIN)

    def _count_unanswered(self) -> None:
        channel = self.channel
        unread = len(channel.requests) + bool(channel.partial_line)
        self.clock[UNANSWERED] = unread + len(self._games) - len(self._free) + len(channel.replies)

    def _see(self, game: Game, reply: Message | None) -> None:
        if reply and reply.get("error") == AGAIN:
            if self.host.games_at_once == 1:
                self.channel.requests.appendleft(game.request)
                self._free.append(game)
                return
            reply = game.begin(game.request | {"alone": True})
        if reply:
            self.channel.replies.append(reply)
            self._free.append(game)

    def _end_all(self, why: str) -> None:
        for game in self._games:
            game.end(why)
        for game in self.thinking:
            game.task.cancel()
        if self.thinking:
            # The agents get a moment to close their requests.
            self._run_event_loop()
        self._answered += [(game, NOTHING) for game in self.thinking]
        self._answered += [(ask[0], NOTHING) for _, asks in self.batches.values() for ask in asks]
        self.thinking, self.batches = set(), {}

    def _run_batches(self) -> None:
        batches, self.batches = self.batches, {}
        for key, (agent, asks) in batches.items():
            if self.thinking and is_async(agent.agent):
                # It needs the event loop to itself.
                self.batches[key] = agent, asks
                continue
            for first in range(0, len(asks), agent.size):
                self._run_batch(agent, asks[first : first + agent.size])

    def _run_batch(self, agent: Batched, asks: list[tuple[Any, ...]]) -> None:
        games, seats, observations, legals, rngs = map(list, zip(*asks, strict=True))
        limit = self.host.limits.move_seconds
        trouble = None
        self._tripwire.set()
        turn.seat = seats
        # A crash in a batch of one is that game's. Otherwise, topseed asks for each game again.
        self.clock[SLOT] = games[0].slot.index if len(games) == 1 else NO_GAME
        self.clock[SEAT] = seats[0]
        began = perf_counter()
        self.clock[DEADLINE] = began + limit
        try:
            moves = agent.agent(observations, legals, rngs)
            moves = listed(complete(moves) if type(moves) is CoroutineType else moves, len(games))
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` costs only its own games
            trouble = error
        self.clock[DEADLINE] = 0.0
        seconds, notes = perf_counter() - began, turn.take_notes()
        if self._tripwire.is_tripped():
            self.host.stop_batching(agent)
        elif trouble is None and seconds <= limit:
            said = ([own] for own in notes) if notes else repeat(None)
            self._answered += zip(games, map(Answer, moves, repeat(seconds / len(games)), said))
            return
        elif len(games) == 1:
            self._answered.append((games[0], Answer(None, seconds, notes, trouble)))
            return
        else:
            why = explain(trouble) if trouble else "it took longer than `move_limit`"
            self.host.note_failed_batch(agent, why)
        for game in games:
            game.end(AGAIN)
            self._answered.append((game, NOTHING))

    def _run_event_loop(self) -> None:
        loop = event_loop()
        timer = loop.call_later(0 if self._answered else POLL_SECONDS, loop.stop)
        loop.run_forever()
        timer.cancel()

    async def think(self, game: Game, seat: int, move: Any, space: Any) -> None:
        """Awaits an async agent's move. Its clock stands still while other games have the process."""
        import asyncio

        own_turn.set(own := Turn(seat, space))
        if game.table and type(game.table.agents[seat]) is Batched:
            own.seat = [seat]
        steps = _Steps(self, game, seat, move)
        began, busy = perf_counter(), self._busy
        task = asyncio.ensure_future(steps)
        limit, seconds = self.host.limits.move_seconds, 0.0
        try:
            while not task.done() and seconds <= limit:
                await asyncio.wait([task], timeout=limit - seconds)
                seconds = perf_counter() - began - (self._busy - busy) + steps.seconds
        finally:
            action, error = steps.outcome
            steps.is_abandoned = True
            if task.cancel():
                await asyncio.wait([task], timeout=POLL_SECONDS)
        self.thinking.discard(game)
        self._answered.append((game, Answer(action, seconds, own.notes, error)))
        asyncio.get_running_loop().stop()

    def add_busy(self, seconds: float) -> None:
        self._busy += seconds


class _Steps:
    """Runs a coroutine with its game's generators, and shows the supervisor whose code it is."""

    def __init__(self, interleaver: Interleaver, game: Game, seat: int, move: Any) -> None:
        self.interleaver, self.game, self.seat, self.move = interleaver, game, seat, move
        self.seconds = 0.0
        self.outcome: tuple[Any, BaseException | None] = None, None
        self.is_abandoned = False
        """Whether its game has gone on without it, so that it only cleans up."""

    def __await__(self) -> Generator[Any, Any, None]:
        resume, value = self.move.send, None
        while True:
            try:
                awaited = resume(value) if self.is_abandoned else self._step(resume, value)
            except StopIteration as end:
                self.outcome = end.value, None
                return
            except BaseException as error:  # noqa: BLE001 - even `sys.exit` costs only this game
                self.outcome = None, error
                return
            try:
                resume, value = self.move.send, (yield awaited)
            except BaseException as error:  # noqa: BLE001 - the agent may handle it
                resume, value = self.move.throw, error

    def _step(self, resume: Any, value: Any) -> Any:
        clock, streams = self.interleaver.clock, self.game.streams
        streams.restore()
        began = perf_counter()
        clock[SLOT], clock[SEAT] = self.game.slot.index, self.seat
        clock[DEADLINE] = began + self.interleaver.host.limits.move_seconds
        try:
            return resume(value)
        finally:
            clock[DEADLINE], clock[SLOT] = 0.0, NO_GAME
            streams.save()
            seconds = perf_counter() - began
            self.seconds += seconds
            self.interleaver.add_busy(seconds)
