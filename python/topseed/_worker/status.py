"""What a host leaves for its supervisor, in files that outlast a crash."""

import mmap
from pathlib import Path

MOST_SEATS = 16

# Places in `Status.clock`. The deadline is 0 unless an agent's code is running.
DEADLINE = 0
SEAT = 1
SEATS = 2
OWES_REPLY = 3
CLOCK_SIZE = 4


class Status:
    def __init__(self, stem: str) -> None:
        self.stack = Path(f"{stem}.stack")
        """Where the host was when it crashed or hung."""
        self.start = Path(f"{stem}.start")
        """The last `start` message, for a host that takes over."""
        size = 8 * (CLOCK_SIZE + MOST_SEATS)
        with open(f"{stem}.status", "a+b") as file:
            file.truncate(size)
            numbers = memoryview(mmap.mmap(file.fileno(), size)).cast("d")
        self.clock = numbers[:CLOCK_SIZE]
        self.scores = numbers[CLOCK_SIZE:]
