"""What a host leaves for its supervisor, in files that outlast a crash."""

import mmap
from pathlib import Path
from typing import Any

from .._limits import MOST_IN_FLIGHT, MOST_SEATS

# Places in `Status.clock`.
DEADLINE = 0
"""When the running agent's time is up. 0 if no agent's code is running."""
SEAT = 1
SLOT = 2
"""The slot of the game whose code is running, or else NO_GAME."""
UNANSWERED = 3
"""The requests that the host has read, and not answered."""
CLOCK_SIZE = 4

NO_GAME = -1

# Each game in flight has a slot. Places in it, before its scores.
GAME_ID = 0
SEATS = 1
HEADER_SIZE = 2
SLOT_SIZE = HEADER_SIZE + MOST_SEATS


class Status:
    def __init__(self, stem: str) -> None:
        self.stack = Path(f"{stem}.stack")
        """Where the host was when it crashed or hung."""
        self.start = Path(f"{stem}.start")
        """The last `start` message, for a host that takes over."""
        size = 8 * (CLOCK_SIZE + MOST_IN_FLIGHT * SLOT_SIZE)
        with open(f"{stem}.status", "a+b") as file:
            # Windows can't resize a file that the supervisor has mapped.
            if file.tell() < size:
                file.truncate(size)
            self._numbers = memoryview(mmap.mmap(file.fileno(), size)).cast("d")
        self.clock = self._numbers[:CLOCK_SIZE]

    def slot(self, index: int) -> tuple[Any, Any]:
        """A game's header and its scores."""
        start = CLOCK_SIZE + index * SLOT_SIZE
        slot = self._numbers[start : start + SLOT_SIZE]
        return slot[:HEADER_SIZE], slot[HEADER_SIZE:]


def forfeit_reply(scores: list[float], seat: int, cause: str, note: str) -> dict[str, Any]:
    seats = range(len(scores))
    return {
        "scores": scores,
        "faults": [cause if other == seat else None for other in seats],
        "notes": [note if other == seat else None for other in seats],
    }
