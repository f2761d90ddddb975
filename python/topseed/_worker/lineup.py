"""The agents of a call, ready to be seated."""

from collections.abc import Iterable
from typing import Any

from .._agents import Agent, Batched, is_async
from .._fingerprint import plain_values
from .._games.rules import Rules
from .._limits import MOST_IN_FLIGHT
from .._modules import keeps_state_in_module
from .job import Job
from .streams import may_draw
from .tracebacks import explain

USUAL_ASYNC_GAMES = 16
# Each game in flight has an environment of its own.
USUAL_MOST_GAMES = 1024
# An agent is watched for so many rounds of moves, to see if it has a memory.
WATCHED_ROUNDS = 8
MOST_SEATINGS = 1000


class AgentError(Exception):
    """An agent can't be loaded, so no game of its can begin."""


class Lineup:
    """Hands out agents. Each seat in play gets its own copy of one with a `new_game` method."""

    def __init__(self, job: Job, rules: Rules) -> None:
        self._job = job
        self._rules = rules
        self._loaded: dict[str, Any] = {}
        """The agents as the user gave them, by the names of their files."""
        self._texts: dict[str, str] = {}
        self._shared: dict[str, Agent] = {}
        self._free: dict[str, list[Agent]] = {}
        self._seatings: dict[tuple[str, ...], list[Agent]] = {}
        self._twins: dict[tuple[str, int], Agent] = {}
        self._watched: dict[str, tuple[list[Any], int]] = {}
        """By name, what an agent held before it played, and for how many more rounds to look."""

    def enter(self, texts: dict[str, str]) -> None:
        self._texts, self._shared, self._free, self._seatings = texts, {}, {}, {}
        for name, text in texts.items():
            try:
                if text not in self._loaded:
                    self._loaded[text] = self._job.load(text)
                agent = self._rules.admit(self._loaded[text])
            except (Exception, SystemExit) as error:
                if self._job.settings["debug"]:
                    raise
                raise AgentError(f"the agent `{name}` can't be built: {explain(error)}") from error
            if hasattr(agent, "new_game") or hasattr(agent, "begin"):
                self._free[name] = [agent]
            else:
                self._shared[name] = agent
        self.remembers = bool(self._free)
        self.may_draw = (
            self._rules.may_draw or self.remembers or any(map(may_draw, self._shared.values()))
        )
        """Whether the global generators must be seeded for each game."""

    def take(self, names: list[str]) -> list[Agent]:
        shared = self._shared
        if seated := self._seatings.get(key := tuple(names)):
            return seated
        seated = [
            self._twin(name, names[:seat].count(name)) if name in shared else self._take_own(name)
            for seat, name in enumerate(names)
        ]
        if not self._free and len(self._seatings) < MOST_SEATINGS:
            self._seatings[key] = seated
        return seated

    def put_back(self, names: list[str], agents: list[Agent]) -> None:
        for name, agent in zip(names, agents, strict=True):
            if name in self._free:
                self._free[name].append(agent)

    def name_of(self, agent: Any) -> str:
        return next((name for name, own in self._shared.items() if own is agent), "")

    def games_at_once(self) -> int:
        """How many games to keep in flight: 1 if no agent is batched or async."""
        agents = [self._loaded[text] for text in self._texts.values()]
        sizes = [agent.size for agent in agents if isinstance(agent, Batched)]
        if sizes:
            return min(sum(sizes), max(*sizes, USUAL_MOST_GAMES), MOST_IN_FLIGHT)
        return USUAL_ASYNC_GAMES if any(map(is_async, agents)) else 1

    def obstacle(self) -> str | None:
        """Why several games can't be in flight, if they can't."""
        for name in self._free:
            if keeps_state_in_module(getattr(self._loaded[self._texts[name]], "new_game", None)):
                return f"`{name}` keeps its memory in a module"
            if getattr(self._loaded[self._texts[name]], "has_own_process", False):
                return f"`{name}` would need a process for each game"
        return None

    def watch(self) -> None:
        """Notes the contents of each plain agent, so that `find_memory` can see them change."""
        self._watched = {
            name: (plain_values(agent), WATCHED_ROUNDS)
            for name, agent in self._shared.items()
            if self._rules.seats > 1 and not isinstance(agent, Batched) and not is_async(agent)
        }

    def stop_watching(self, name: str) -> None:
        self._watched.pop(name, None)

    def find_memory(self, seated: Iterable[str]) -> str | None:
        """One of these agents that changes as it plays, and so would mix up the games in flight."""
        for name in self._watched.keys() & seated if self._watched else ():
            held, rounds = self._watched.pop(name)
            if plain_values(self._shared[name]) != held:
                return name
            if rounds > 1:
                self._watched[name] = held, rounds - 1
        return None

    def _twin(self, name: str, earlier_seats: int) -> Agent:
        """A copy for an agent's further seats, so that partners can't share their cards.

        A lazy or batched agent is one model for every seat.
        """
        text, agent = self._texts[name], self._shared[name]
        if not earlier_seats or text in self._job.lazy or isinstance(agent, Batched):
            return agent
        if (text, earlier_seats) not in self._twins:
            self._twins[text, earlier_seats] = self._rules.admit(
                self._job.load(text, is_spare=True)
            )
        return self._twins[text, earlier_seats]

    def _take_own(self, name: str) -> Agent:
        if self._free[name]:
            return self._free[name].pop()
        text = self._texts[name]
        return self._rules.admit(self._job.copy(text, self._loaded[text]))
