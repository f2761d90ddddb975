"""Plays a Python game for topseed, over the host protocol."""

import faulthandler
import json
import signal
import sys
from typing import Any

from .._agents import Agent
from .._games.rules import Rules
from .process import Channel, JobFolder, explain, seed_libraries
from .status import MOST_SEATS, OWES_REPLY, Status
from .table import GameStopped, Limits, Table

# Added to the deal's seed, so that the global generators don't repeat the deal's luck.
GLOBAL_STREAM = 1 << 31
USUAL_MOVE_LIMIT_MS = 10_000


class Host:
    def __init__(self, job: JobFolder, game: str, status: Status) -> None:
        self.game = game
        self.job = job
        self.status = status
        self.rules: Rules | None = None
        self.texts: dict[str, str] = {}
        self.agents: dict[str, Agent] = {}
        self.limits: Limits | None = None

    def hear(self, request: dict[str, Any]) -> dict[str, Any] | None:
        try:
            if request["type"] == "game":
                return self._play(request)
            if request["type"] == "start":
                return self._start(request)
        except AgentError as error:
            return {"error": str(error)}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - agents' errors never get here
            # The error may have left the environment in any state.
            self.rules = None
            return {"error": explain(error)}
        return None

    def _start(self, request: dict[str, Any]) -> dict[str, Any]:
        self.status.start.write_text(json.dumps(request))
        self._read_start()
        for name in self.texts:
            self._agent(name)
        rules = self._rules()
        return {
            "ready": True,
            "seats": rules.seats,
            "rank_by": "score" if rules.payoffs else None,
            "chance": rules.chance,
            "obeys": ["openings", "max_moves", "move_limit"],
        }

    def _read_start(self) -> Limits:
        start = json.loads(self.status.start.read_text())
        self.texts = start["agents"]
        self.limits = Limits(
            move_seconds=start.get("move_limit_ms", USUAL_MOVE_LIMIT_MS) / 1000,
            max_moves=start.get("max_moves") or self._rules().max_moves or sys.maxsize,
            openings=start.get("openings", 0),
        )
        return self.limits

    def _rules(self) -> Rules:
        if self.rules is None:
            rules: Rules = self.job.load(self.game)
            if not 1 <= rules.seats <= MOST_SEATS:
                raise ValueError(f"the game has {rules.seats} seats; use 1 to {MOST_SEATS}")
            self.rules = rules
        return self.rules

    def _agent(self, name: str) -> Agent:
        text = self.texts[name]
        if text not in self.agents:
            rules = self._rules()
            try:
                self.agents[text] = rules.admit(self.job.load(text))
            except (Exception, SystemExit) as error:
                raise AgentError(f"the agent `{name}` can't be built: {explain(error)}") from error
        return self.agents[text]

    def _play(self, request: dict[str, Any]) -> dict[str, Any]:
        # A host that replaces one that crashed is sent no `start` of its own.
        limits = self.limits or self._read_start()
        rules = self._rules()
        agents = [self._agent(name) for name in request["agents"]]
        table = Table(agents, request, limits, self.status)
        seed_libraries(request["seed"] + GLOBAL_STREAM)
        try:
            for seat, agent in enumerate(agents):
                if hasattr(agent, "new_game"):
                    table.call(seat, _tell_new_game, agent, None, None)
            rules.play(table, request["seed"])
        except (Exception, GameStopped):
            if not table.stopped:
                raise
        return table.reply()


def _tell_new_game(agent: Any, *_: None) -> None:
    agent.new_game()


class AgentError(Exception):
    """An agent can't be loaded, so no game of its can begin."""


def serve(game: str, stem: str) -> None:
    channel = Channel()
    status = Status(stem)
    with status.stack.open("w") as stack:
        faulthandler.enable(stack, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, stack, all_threads=False, chain=True)
        host = Host(JobFolder(), game, status)
        for request in channel:
            status.clock[OWES_REPLY] = True
            reply = host.hear(request)
            status.clock[OWES_REPLY] = False
            if reply:
                channel.reply(reply)
