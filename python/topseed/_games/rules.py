"""What a worker needs of a game."""

from abc import ABC, abstractmethod
from typing import Any

from .._agents import Agent
from .._worker.job import require_callable
from .._worker.table import Table


class Rules(ABC):
    seats: int
    payoffs = False
    """Whether the size of a score matters, and not only who is ahead."""
    chance = False
    """Whether it has cards or dice, so that games which repeat are its luck."""
    max_moves: int | None = None
    """The limit that applies when the run sets none."""
    teams: list[list[int]] | None = None
    """The seats that play together, where the game says."""
    is_stateless = False
    """Whether one of these can play many games at once."""
    may_draw = True
    """Whether it might draw from a global generator."""
    is_sound = True
    """False once the game has raised, which may leave it in any state."""

    def shares_state_with(self, other: Any) -> bool:
        """Whether a game that is played by these rules would disturb one by `other`."""
        envs = [getattr(rules, "env", None) for rules in (self, other)]
        return getattr(envs[0], "unwrapped", envs[0]) is getattr(envs[1], "unwrapped", envs[1])

    def admit(self, agent: Any) -> Agent:
        """The function that plays for what a user gave as an agent."""
        return require_callable(agent)

    @abstractmethod
    def play(self, table: Table, seed: int) -> None:
        """Plays one deal, asking `table` for each move and keeping `table.scores` up to date."""
