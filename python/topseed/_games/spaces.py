"""Action spaces and masks, which Gymnasium and PettingZoo share."""

import itertools
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces

from .._agents import turn
from .._worker.table import Table

# Added to the deal's seed: a space with the environment's own seed would repeat its luck.
SPACE_STREAM = 2 << 32


class Actions:
    """One seat's action space."""

    def __init__(self, seat: int, space: Any, has_hints: bool = False) -> None:
        self.has_hints = has_hints
        """Whether a mask in `info` only advises, as Taxi's does: its masked moves cost points."""
        self.seat = seat
        self.space = space
        # `ts.random` samples a copy, since the environment may draw from the original.
        self.sampled = deepcopy(space)
        self.all: list[int] | None = None
        if isinstance(space, spaces.Discrete):
            self.all = list(range(int(space.start), int(space.start + space.n)))

    def seed(self, seed: int) -> None:
        self.space.seed(seed + SPACE_STREAM * (1 + self.seat))

    def ask(self, table: Table, observation: Any, info: dict[str, Any]) -> Any:
        legal = self.all
        if legal is None:
            return self._ask_unlisted(table, observation)
        if isinstance(observation, dict) and observation.get("action_mask") is not None:
            return table.ask(self.seat, observation, _unmasked(legal, observation["action_mask"]))
        if not info or info.get("action_mask") is None:
            return table.ask(self.seat, observation, legal)
        unmasked = _unmasked(legal, info["action_mask"])
        if self.has_hints:
            return table.ask(self.seat, observation, unmasked or legal, allowed=legal)
        return table.ask(self.seat, observation, unmasked)

    def refuse_if_masked(self, table: Table, action: Any, info: dict[str, Any]) -> None:
        """After the environment has raised, forfeits the game if the action was masked."""
        if self.all and info.get("action_mask") is not None:
            unmasked = _unmasked(self.all, info["action_mask"])
            if action not in unmasked:
                table.refuse(self.seat, action, f"in `legal`: {unmasked!r:.200}")

    def _ask_unlisted(self, table: Table, observation: Any) -> Any:
        for tries in itertools.count(1):
            turn.space = self.sampled
            action = table.ask(self.seat, observation, None)
            try:
                converted = _convert(action, self.space)
                if self.space.contains(converted):
                    return converted
            except (TypeError, ValueError, LookupError, RuntimeError):
                pass
            if not table.may_take_back(self.seat, action, tries):
                table.refuse(self.seat, action, f"in {self.space}; clip or reshape it to fit")


def _unmasked(actions: list[int], mask: Any) -> list[int]:
    allowed = np.asarray(mask).nonzero()[0].tolist()
    is_from_zero = not actions[0] and len(mask) <= len(actions)
    return allowed if is_from_zero else [actions[index] for index in allowed]


def _convert(action: Any, space: Any) -> Any:
    """Lists, scalars and float64 arrays become the arrays that the space holds."""
    if isinstance(space, spaces.Dict):
        return {key: _convert(action[key], part) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_convert(*pair) for pair in zip(action, space, strict=True))
    if isinstance(space, (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)):
        given = np.asarray(action).reshape(space.shape)
        converted = given.astype(space.dtype)
        # Rounding a fraction would play a move that the agent didn't choose.
        exact = converted.dtype.kind == "f" or np.array_equal(given, converted)
        return converted if exact else given
    return action
