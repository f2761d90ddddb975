"""A game that is one function."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from .._modules import keeps_state_in_module
from .._worker.table import Table
from .rules import Rules


class Function(Rules):
    def __init__(self, play: Callable[[Sequence[Any], int], Any], seats: int) -> None:
        self.function = play
        self.seats = seats

    def shares_state_with(self, other: Any) -> bool:
        return keeps_state_in_module(self.function, containers_too=False)

    def play(self, table: Table, seed: int) -> None:
        agents = [partial(_ask, table, seat) for seat in range(self.seats)]
        # Its luck may show in no move, so each seed counts as another game.
        table.add_to_trace(seed)
        result = self.function(agents, seed)
        if isinstance(result, Mapping) and "scores" in result:
            metrics = result.get("metrics", {})
            table.metrics = {name: float(value) for name, value in metrics.items()}
            result = result["scores"]
        for seat, score in enumerate(self._scores(result)):
            table.scores[seat] = score

    def _scores(self, result: Any) -> list[float]:
        problem = (
            f"`play` returned {result!r:.200}; return one score for each of {self.seats} seats"
        )
        if isinstance(result, (Mapping, set, str)):
            raise TypeError(problem)
        try:
            scores = [float(score) for score in (result if _has_length(result) else [result])]
        except (TypeError, ValueError):
            raise TypeError(problem) from None
        if len(scores) != self.seats:
            raise ValueError(problem)
        return scores


def _has_length(value: Any) -> bool:
    return hasattr(value, "__iter__") and getattr(value, "ndim", 1) > 0


def _ask(
    table: Table, seat: int, observation: Any = None, legal: Any = None, rng: Any = None
) -> Any:
    """Asks for a move. `rng` is ignored, so that the agent's draws can't disturb the deal."""
    return table.ask(seat, observation, None if legal is None else list(legal))
