"""Gymnasium's training wrappers, which must not change what an episode is worth."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import gymnasium
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

# By name, so that Stable-Baselines3's count without importing it.
RECORDERS = {"RecordEpisodeStatistics", "Monitor"}
FOR_TRAINING = {"ClipReward", "ClipRewardEnv", "NormalizeReward", "EpisodicLifeEnv"}
RESHAPERS = FOR_TRAINING | {"RewardWrapper"}


class TrueReturn(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Sums the rewards at its place among an environment's wrappers."""

    total = 0.0
    is_over = False

    def reset(self, **options: Any) -> Any:
        if options.get("seed") is not None:
            self.total, self.is_over = 0.0, False
        return self.env.reset(**options)

    def step(self, action: Any) -> Any:
        step = self.env.step(action)
        if not self.is_over:
            self.total += float(step[1])
            self.is_over = step[2] or step[3]
        return step


class Wrappers:
    def __init__(self, env: Any) -> None:
        _skip_checkers(env)
        layers = list(_layers(env))
        self.true_return = _measure_below(layers)
        """None if no wrapper changes the rewards."""
        self.lives = next((layer for layer in layers if _is(layer, {"EpisodicLifeEnv"})), None)
        """The wrapper that calls each lost life the end of an episode."""
        self._statistics = [
            (layer, deepcopy(layer.obs_rms)) for layer in layers if "obs_rms" in vars(layer)
        ]

    def forget(self) -> None:
        """Undoes what earlier games left behind, which would depend on who played them."""
        for layer, statistics in self._statistics:
            layer.obs_rms = deepcopy(statistics)
        if self.lives:
            self.lives.was_real_done = True

    def has_another_life(self) -> bool:
        return self.lives is not None and not self.lives.was_real_done


def _skip_checkers(env: Any) -> None:
    """Removes the wrappers of `gymnasium.make` that only catch a caller's mistakes, for speed."""
    for layer in _layers(env):
        while type(layer.env) in (PassiveEnvChecker, OrderEnforcing):
            layer.env = layer.env.env


def _measure_below(layers: list[Any]) -> TrueReturn | None:
    """Adds a `TrueReturn` below the recorder of episodes, or below all that change rewards."""
    has_recorder = any(_is(layer, RECORDERS) for layer in layers)
    marks = RECORDERS | FOR_TRAINING if has_recorder else RESHAPERS
    innermost = next((layer for layer in reversed(layers) if _is(layer, marks)), None)
    if innermost is None:
        return None
    innermost.env = measured = TrueReturn(innermost.env)
    return measured


def _layers(env: Any) -> Iterator[Any]:
    """An environment's wrappers, the outermost first."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def _is(layer: Any, names: set[str]) -> bool:
    return any(kind.__name__ in names for kind in type(layer).__mro__)
