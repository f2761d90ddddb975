"""The agents of a call, ready to be seated."""

from typing import Any

from .._agents import MOST_IN_FLIGHT, Agent, Batched, is_async
from .._games.rules import Rules
from .._modules import keeps_state_in_module
from .job import Job
from .tracebacks import explain

USUAL_ASYNC_GAMES = 16
# Each game in flight has an environment of its own.
USUAL_MOST_GAMES = 1024


class AgentError(Exception):
    """An agent can't be loaded, so no game of its can begin."""


class Lineup:
    """An agent with a `new_game` method remembers its game, so each seat in play has its own."""

    def __init__(self, job: Job, rules: Rules) -> None:
        self._job = job
        self._rules = rules
        self._loaded: dict[str, Any] = {}
        """By text, as the user gave them."""
        self._texts: dict[str, str] = {}
        self._shared: dict[str, Agent] = {}
        self._free: dict[str, list[Agent]] = {}
        self._twins: dict[tuple[str, int], Agent] = {}

    def enter(self, texts: dict[str, str]) -> None:
        self._texts, self._shared, self._free = texts, {}, {}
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

    @property
    def remembers(self) -> bool:
        return bool(self._free)

    def take(self, names: list[str]) -> list[Agent]:
        shared = self._shared
        if not self._free and len(set(names)) == len(names):
            return [shared[name] for name in names]
        return [
            self._twin(name, names[:seat].count(name)) if name in shared else self._take_own(name)
            for seat, name in enumerate(names)
        ]

    def put_back(self, names: list[str], agents: list[Agent]) -> None:
        for name, agent in zip(names, agents, strict=True):
            if name in self._free:
                self._free[name].append(agent)

    def name_of(self, agent: Any) -> str:
        return next((name for name, own in self._shared.items() if own is agent), "")

    def games_at_once(self) -> int:
        """How many the agents gain by. 1 if none is batched or async."""
        agents = [self._loaded[text] for text in self._texts.values()]
        sizes = [agent.size for agent in agents if isinstance(agent, Batched)]
        if sizes:
            return min(sum(sizes), max(*sizes, USUAL_MOST_GAMES), MOST_IN_FLIGHT)
        return USUAL_ASYNC_GAMES if any(map(is_async, agents)) else 1

    def obstacle(self) -> str | None:
        """Why games can't take turns, if they can't."""
        for name in self._free:
            if keeps_state_in_module(getattr(self._loaded[self._texts[name]], "new_game", None)):
                return f"`{name}` keeps its memory in a module"
        return None

    def _twin(self, name: str, earlier_seats: int) -> Agent:
        """Partners must not see each other's cards through an object that they share.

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
