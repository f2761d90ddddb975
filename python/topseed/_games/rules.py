"""What a worker needs of a game."""

from abc import ABC, abstractmethod
from typing import Any

from .._agents import Agent
from .._worker.table import Table, require_callable


class Rules(ABC):
    seats: int
    payoffs = False
    """Whether the size of a score matters, and not only who is ahead."""
    chance = False
    """Whether it has cards or dice, so that games which repeat are its luck."""
    max_moves: int | None = None
    """The limit that applies when the run sets none."""

    def admit(self, agent: Any) -> Agent:
        """The function that plays for what a user gave as an agent."""
        return require_callable(agent)

    @abstractmethod
    def play(self, table: Table, seed: int) -> None:
        """Plays one deal, asking `table` for each move and keeping `table.scores` up to date."""
