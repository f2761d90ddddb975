"""Plays one agent in a built-in game, over the bot protocol. topseed keeps the rules and the clock."""

import faulthandler
import json
import sys
from random import Random
from typing import Any

from .._agents import Agent, turn
from .._native import Game
from .process import Channel, JobFolder, explain, seed_libraries
from .table import require_callable


class Bot:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.games: dict[str, Game] = {}
        self.spec = ""
        self.rng = Random(0)
        self.secrets = Random(0)
        """Deals what the agent can't see."""
        self.has_begun = False

    def start(self, request: dict[str, Any]) -> dict[str, Any]:
        self.spec = _spec(request["game"], request["options"])
        if self.spec not in self.games:
            self.games[self.spec] = Game(self.spec)
        self.rng = Random(request["seed"])
        self.secrets = Random(request["seed"] + 2)
        self.has_begun = False
        turn.seat = request["seat"]
        seed_libraries(request["seed"] + 1)
        return {"ready": True}

    def move(self, request: dict[str, Any]) -> dict[str, Any]:
        state = self.games[self.spec].state(
            request["state"], turn.seat, self.secrets.getrandbits(64)
        )
        try:
            if not self.has_begun and hasattr(self.agent, "new_game"):
                self.agent.new_game()
            self.has_begun = True
            return {"move": str(self.agent(state, request["legal"], self.rng))[:200]}
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` gets its traceback
            return {"error": explain(error)}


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
        bot = Bot(require_callable(JobFolder().load(name)))
    except Exception as error:  # noqa: BLE001 - topseed shows it as the reason
        sys.exit(explain(error))
    for request in channel:
        if request["type"] == "start":
            channel.reply(bot.start(request))
        elif request["type"] == "move":
            channel.reply(bot.move(request))
