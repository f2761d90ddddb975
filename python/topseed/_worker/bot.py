"""Plays one agent in a built-in game, over the bot protocol. topseed keeps the rules and the clock."""

import faulthandler
import json
import sys
from random import Random
from types import CoroutineType
from typing import Any

from .._agents import Agent, turn
from .._errors import VersionError
from .._native import Game
from .channel import Channel, Message
from .coroutines import complete
from .job import Job, JobFolder, require_callable
from .notes import Notes
from .streams import seed_libraries
from .tracebacks import explain


class Bot:
    def __init__(self, job: Job, name: str) -> None:
        self.job = job
        self.name = name
        self.agent: Agent = require_callable(job.load(name))
        self.games: dict[str, Game] = {}
        self.spec = ""
        self.seat = 0
        self.rng = Random(0)
        self.secrets = Random(0)
        """The generator that deals what the agent can't see."""
        self.has_begun = False

    def hear(self, request: Message) -> Message | None:
        if request["type"] == "start":
            return self._start(request)
        return self._move(request) if request["type"] == "move" else None

    def _start(self, request: Message) -> Message:
        if self.job.settings["is_kept"] and self.job.refresh():
            self.agent = require_callable(self.job.load(self.name))
        self.spec = _spec(request["game"], request["options"])
        if self.spec not in self.games:
            with self.job.loading():
                self.games[self.spec] = Game(self.spec)
        self.rng = Random(request["seed"])
        self.secrets = Random(request["seed"] + 2)
        self.has_begun = False
        self.seat = request["seat"]
        seed_libraries(request["seed"] + 1)
        return {"ready": True}

    def _move(self, request: Message) -> Message:
        game, legal = self.games[self.spec], request["legal"]
        state = game.state(request["state"], self.seat, self.secrets.getrandbits(64))
        notes = Notes(1)
        try:
            if not self.has_begun and hasattr(self.agent, "new_game"):
                self._call(self.agent.new_game)
            self.has_begun = True
            for tries_left in range(self.job.settings["retry_illegal"], -1, -1):
                move = str(self._call(self.agent, state, [*legal], self.rng))[:200]
                for said in turn.take_notes() or ():
                    notes.add(0, 0, said)
                if move in legal or not tries_left:
                    break
                notes.add_illegal(0, 0, move)
        except BaseException as error:
            if self.job.settings["debug"]:
                raise
            if isinstance(error, VersionError):
                self.job.refuse(error)
            turn.notes = None
            return {"error": explain(error)}
        return {"move": move} | notes.steps.get(0, {})

    def _call(self, function: Any, *arguments: Any) -> Any:
        turn.seat = self.seat
        result = function(*arguments)
        return complete(result) if type(result) is CoroutineType else result


def _spec(name: str, options: dict[str, Any]) -> str:
    written = [
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in options.items()
        if value is not None
    ]
    return f"{name}:{','.join(written)}"


def serve(name: str) -> None:
    channel = Channel()
    faulthandler.enable(all_threads=False)
    try:
        bot = Bot(JobFolder(), name)
        while channel.read():
            while channel.requests:
                if reply := bot.hear(channel.requests.popleft()):
                    channel.replies.append(reply)
            channel.flush()
    except Exception as error:  # noqa: BLE001 - topseed shows it as the reason
        sys.exit(explain(error))
