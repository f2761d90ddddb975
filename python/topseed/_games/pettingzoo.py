"""PettingZoo: a seat for each of `possible_agents`, whose score is the sum of its rewards."""

from typing import Any

import pettingzoo

from .._agents import Lazy
from .._worker.table import Table
from .rules import Rules
from .spaces import Actions


def recipe(env: Any, options: dict[str, Any]) -> Lazy:
    if isinstance(env, str):
        return Lazy(pettingzoo.make, ("aec", pettingzoo.spec("aec", env)), options)
    if callable(env):
        return Lazy(env, (), options)
    return Lazy(lambda: env, (), options)


class PettingZoo(Rules):
    def __init__(self, recipe: Lazy) -> None:
        env = recipe.build()
        if not isinstance(env, (pettingzoo.AECEnv, pettingzoo.ParallelEnv)):
            raise TypeError(f"{env!r} is no PettingZoo environment; give a function that makes one")
        self.env: Any = env
        self.seats = len(env.possible_agents)
        self.actions = {
            name: Actions(seat, env.action_space(name))
            for seat, name in enumerate(env.possible_agents)
        }
        # Nothing in the API says what rewards mean, but the poker games' are chips.
        self.payoffs = "holdem" in getattr(env, "metadata", {}).get("name", "")
        if "cooperative" in getattr(env, "metadata", {}).get("name", ""):
            self.teams = [list(range(self.seats))]
            self.chance = True

    def play(self, table: Table, seed: int) -> None:
        for actions in self.actions.values():
            actions.seed(seed)
        renders = table.recording and getattr(self.env, "render_mode", None) == "ansi"
        if isinstance(self.env, pettingzoo.ParallelEnv):
            self._play_at_once(table, seed, renders)
        else:
            self._play_in_turns(table, seed, renders)

    def _play_in_turns(self, table: Table, seed: int, renders: bool) -> None:
        env = self.env
        env.reset(seed=seed)
        for name in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            actions = self.actions[name]
            table.scores[actions.seat] += float(reward)
            if terminated or truncated:
                table.add_to_trace(observation)
                env.step(None)
                continue
            env.step(actions.ask(table, observation, info))
            if renders:
                table.show(env.render())

    def _play_at_once(self, table: Table, seed: int, renders: bool) -> None:
        env = self.env
        observations, infos = env.reset(seed=seed)
        table.add_to_trace(observations)
        while env.agents:
            moves = {
                name: self.actions[name].ask(table, observations[name], infos.get(name, {}))
                for name in env.agents
            }
            observations, rewards, _, _, infos = env.step(moves)
            for name, reward in rewards.items():
                table.scores[self.actions[name].seat] += float(reward)
            if renders:
                table.show(env.render())
        table.add_to_trace(observations)
