"""Gymnasium: one seat, whose score is the episode's return."""

import math
from typing import Any

import gymnasium
import numpy as np

from .._agents import Lazy
from .._worker.table import Table
from .rules import Rules
from .spaces import Actions
from .wrappers import Wrappers

# Without a time limit, a policy that walks into a wall would play for ever.
ENDLESS_EPISODE = 100_000


def recipe(env: Any, options: dict[str, Any]) -> Lazy:
    if isinstance(env, str):
        # A worker doesn't know the ids that this process has registered, so it gets the spec.
        return Lazy(gymnasium.make, (gymnasium.registry.get(env, env),), options)
    if callable(env):
        return Lazy(env, (), options)
    return Lazy(lambda: env, (), options)


class Gymnasium(Rules):
    seats = 1
    chance = True

    def __init__(self, recipe: Lazy) -> None:
        self.env = recipe.build()
        if not isinstance(self.env, gymnasium.Env):
            raise TypeError(f"{self.env!r} is no gymnasium.Env; give ts.gymnasium a single one")
        self.actions = Actions(0, self.env.action_space, has_hints=True)
        if self.env.spec is None or self.env.spec.max_episode_steps is None:
            self.max_moves = ENDLESS_EPISODE
        self.wrappers = Wrappers(self.env)

    def play(self, table: Table, seed: int) -> None:
        env = self.env
        ask, legal = self.actions.ask, self.actions.all
        scores = table.scores
        renders = table.recording and env.render_mode == "ansi"
        true_return = self.wrappers.true_return
        self.wrappers.forget()
        self.actions.seed(seed)
        observation, info = env.reset(seed=seed)
        table.add_to_trace(observation)
        score, array = 0.0, np.ndarray
        terminated = truncated = False
        while not (terminated or truncated):
            if legal and not info and type(observation) is array:
                # There is no mask to look for.
                action = table.ask(0, observation, legal)
            else:
                action = ask(table, observation, info)
            try:
                observation, reward, terminated, truncated, info = env.step(action)
            except Exception:
                self.actions.refuse_if_masked(table, action, info)
                raise
            score += float(reward)
            scores[0] = true_return.total if true_return else score
            if terminated and self.wrappers.has_another_life():
                terminated = False
                observation, info = env.reset()
            if renders:
                table.show(env.render())
        if not true_return and isinstance(info.get("episode"), dict):
            # A recorder of the user's own may stand below a wrapper that changes the rewards.
            recorded = float(np.sum(info["episode"].get("r", score)))
            scores[0] = score if math.isclose(recorded, score, abs_tol=1e-5) else recorded
        table.add_to_trace(observation)
        if "is_success" in info:
            table.metrics = {"is_success": float(info["is_success"])}
