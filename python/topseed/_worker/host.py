"""Plays a Python game for topseed, over the host protocol."""

import faulthandler
import json
import math
import signal
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

from .._agents import turn
from .._games.rules import Rules
from .._limits import MOST_SEATS
from .channel import Channel, Message
from .job import Job, JobFolder, StaleWorkerError
from .lineup import AgentError, Lineup
from .status import NO_GAME, SLOT, UNANSWERED, Status
from .streams import GLOBAL_STREAM, seed_libraries
from .table import GameStopped, Limits, Slot, Table, Waiter
from .tracebacks import explain

USUAL_MOVE_LIMIT_MS = 10_000
# Up to this many quick games are requested in advance, and their replies are sent together.
GAMES_AHEAD = 512
FLUSH_SECONDS = 0.003


class Host:
    def __init__(self, job: Job, game: str, status: Status) -> None:
        self.job = job
        self.game = game
        self.status = status
        self.is_started = False
        self.games_at_once = 1
        """More than 1 if games take turns, each waiting for its batched or async agents."""
        self.limits = Limits(math.inf)
        self._rules: list[Rules] = []
        """Copies of the rules, each with its environment, that no game is using."""
        self._first: Rules | None = None
        self.unbatchable: set[int] = set()
        """The ids of batched agents that must be asked about one game at a time."""
        self._has_failed_batch = False

    def start(self, request: Message) -> Message:
        try:
            return self._start(request)
        except (AgentError, StaleWorkerError) as error:
            return {"error": str(error)}
        except (Exception, SystemExit) as error:
            if self.job.settings["debug"]:
                raise
            return {"error": explain(error)}

    def _start(self, request: Message) -> Message:
        self.is_started = False
        self.status.start.write_text(json.dumps(request))
        if self.job.refresh() or not self._first:
            self._first, self.unbatchable, self._has_failed_batch = None, set(), False
            rules = self.job.load(self.game)
            if not 1 <= rules.seats <= MOST_SEATS:
                raise ValueError(f"the game has {rules.seats} seats; use 1 to {MOST_SEATS}")
            self.lineup = Lineup(self.job, rules)
            self._first, self._rules = rules, [rules] * rules.is_sound
        rules, settings = self._first, self.job.settings
        self.seats = rules.seats
        self.slot = Slot(self.status, 0, rules.seats)
        self.lineup.enter(request["agents"])
        move_limit = request.get("move_limit_ms", USUAL_MOVE_LIMIT_MS) / 1000
        self.limits = Limits(
            move_seconds=math.inf if settings["debug"] else move_limit,
            max_moves=request.get("max_moves") or rules.max_moves or sys.maxsize,
            openings=request.get("openings", 0),
            retry_illegal=settings["retry_illegal"],
            void_on=self.job.load("void_on") if settings["voids"] else (),
            raises=settings["debug"],
        )
        self.games_at_once = 1 if settings["debug"] else self._games_at_once(rules)
        self.is_started = True
        is_in_turn = self.games_at_once == 1
        ready = {
            "ready": True,
            "seats": rules.seats,
            "rank_by": "score" if rules.payoffs else None,
            "chance": rules.chance,
            "obeys": ["openings", "max_moves", "move_limit"],
            "in_flight": GAMES_AHEAD if is_in_turn else self.games_at_once,
            "in_turn": is_in_turn,
            "cancels": True,
        }
        ready |= {"teams": rules.teams} if rules.teams else {}
        return ready | ({"in_flight": 1} if settings["debug"] else {})

    def _games_at_once(self, rules: Rules) -> int:
        games: int = self.job.settings["in_flight"] or self.lineup.games_at_once()
        if games == 1:
            return 1
        obstacle = self.lineup.obstacle()
        if not rules.is_stateless and rules.shares_state_with(self.job.load(self.game, True)):
            obstacle = "all games would share one environment (have a function make a new one)"
        if obstacle:
            self.play_singly(obstacle)
            return 1
        self.lineup.watch()
        return games

    def play_singly(self, why: str) -> None:
        self.games_at_once = 1
        self.job.warn(f"games are played one at a time, because {why}")

    def stop_batching(self, agent: Any) -> None:
        self.unbatchable.add(id(agent))
        self.job.warn(
            f"`{self.lineup.name_of(agent)}` draws from a global generator, so it is asked about "
            "one game at a time, or its games would depend on the batch; draw from `rngs`"
        )

    def note_failed_batch(self, agent: Any, why: str) -> None:
        text = f"a batch of `{self.lineup.name_of(agent)}` failed, and its games were played singly"
        print(f"{text}: {why}", file=sys.stderr)
        if not self._has_failed_batch:
            self.job.warn(f"{text}: {why.splitlines()[0]}")
        self._has_failed_batch = True

    def hear(self, request: Message) -> Message | None:
        """Answers one request at once."""
        if request["type"] == "game":
            return self.play(request, self.slot)
        return self.start(request) if request["type"] == "start" else None

    def play(
        self,
        request: Message,
        slot: Slot,
        waiter: Waiter | None = None,
        seat_table: Callable[[Table], None] | None = None,
    ) -> Message:
        try:
            reply = self._play(request, slot, waiter, seat_table)
        except (Exception, SystemExit) as error:
            if self.limits.raises:
                raise
            reply = {"error": explain(error)}
        slot.clock[SLOT] = NO_GAME
        turn.seat = None
        reply["id"] = request["id"]
        return reply

    def _play(
        self,
        request: Message,
        slot: Slot,
        waiter: Waiter | None,
        seat_table: Callable[[Table], None] | None,
    ) -> Message:
        rules = self._rules.pop() if self._rules else self._spare_rules()
        agents = self.lineup.take(request["agents"])
        table = Table(agents, request, self.limits, slot, waiter)
        if seat_table:
            seat_table(table)
        if self.lineup.may_draw:
            seed_libraries(request["seed"] + GLOBAL_STREAM)
        remembers = self.lineup.remembers
        try:
            for seat, agent in enumerate(agents) if remembers else ():
                if hasattr(agent, "new_game"):
                    table.call(seat, _tell_new_game, agent, None, None)
            rules.play(table, request["seed"])
        except (Exception, GameStopped):
            if not table.ending:
                # The error may have left the environment in any state.
                rules.is_sound = False
                raise
        finally:
            if remembers:
                self.lineup.put_back(request["agents"], agents)
        self._rules.append(rules)
        if table.refusal:
            self.job.refuse(table.refusal)
        return table.reply()

    def _spare_rules(self) -> Rules:
        first = self._first
        return first if first and first.is_stateless else self.job.load(self.game, is_spare=True)


def _tell_new_game(agent: Any, *_: None) -> Any:
    return agent.new_game()


def serve(game: str, stem: str) -> None:
    channel = Channel()
    status = Status(stem)
    with status.stack.open("w") as stack:
        faulthandler.enable(stack, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, stack, all_threads=False, chain=True)
        host = Host(JobFolder(), game, status)
        while channel.read():
            _answer_all(host, channel)


def _answer_all(host: Host, channel: Channel) -> None:
    requests, clock = channel.requests, host.status.clock
    while requests:
        clock[UNANSWERED] = len(requests) + bool(channel.partial_line)
        is_game = requests[0]["type"] == "game"
        if is_game and not host.is_started:
            # A host that replaces one that crashed is sent no `start` of its own.
            ready = host.start(json.loads(host.status.start.read_text()))
            if "error" in ready:
                sys.exit(ready["error"])
        if is_game and host.games_at_once > 1:
            # greenlet is imported only for agents that need it.
            from .interleaver import Interleaver

            Interleaver(host, channel).run()
        elif is_game:
            _play_for_a_moment(host, channel)
        elif reply := host.hear(requests.popleft()):
            channel.replies.append(reply)
        channel.flush()
    clock[UNANSWERED] = bool(channel.partial_line)


def _play_for_a_moment(host: Host, channel: Channel) -> None:
    """Plays one game after another, until their replies are due."""
    requests, replies, slot = channel.requests, channel.replies, host.slot
    due = perf_counter() + FLUSH_SECONDS
    while True:
        replies.append(host.play(requests.popleft(), slot))
        if not requests or requests[0]["type"] != "game" or perf_counter() > due:
            return
