"""What agents have said of their moves, through `ts.eval`, `ts.note` and `ts.count`."""

import math
from typing import Any

from .._secrets import publishable

# A reply must stay well within the limit of a line, where a character may take twelve bytes.
MOVE_CHARACTERS = 16_384
GAME_CHARACTERS = 40_000
MOST_COUNTS = 32
OTHER_COUNTS = "(other counts)"


def sendable(said: dict[str, Any], room: int = MOVE_CHARACTERS) -> dict[str, Any]:
    """A move's notes, cut to the limits and without the numbers that JSON has no form for."""
    clean = {key: said[key] for key in ("eval", "ms") if math.isfinite(said.get(key, math.nan))}
    if "note" in said:
        clean["note"] = publishable(said["note"])[: min(room, MOVE_CHARACTERS)]
    for name, amount in said.get("counts", {}).items():
        if math.isfinite(amount):
            counts = clean.setdefault("counts", {})
            has_room = name[:60] in counts or len(counts) < MOST_COUNTS
            kept = name[:60] if has_room else OTHER_COUNTS
            counts[kept] = counts.get(kept, 0) + amount
    return clean


class Notes:
    """The notes and counts of one game."""

    def __init__(self, seats: int) -> None:
        self.steps: dict[int, dict[str, Any]] = {}
        self.counts: list[dict[str, float]] = [{} for _ in range(seats)]
        self._room = GAME_CHARACTERS

    def add(self, seat: int, step: int, said: dict[str, Any]) -> None:
        """Adds notes to a step, which has several if its agent was asked again."""
        said = sendable(said, self._room)
        own = self.steps.setdefault(step, {})
        for name, amount in said.pop("counts", {}).items():
            for totals in (self.counts[seat], own.setdefault("counts", {})):
                totals[name] = totals.get(name, 0) + amount
        self._room -= len(said.get("note", ""))
        if "note" in own and "note" in said:
            said["note"] = f"{own['note']}\n{said['note']}"
        own |= said

    def add_illegal(self, seat: int, step: int, move: str) -> None:
        self.add(seat, step, {"note": f"{move} was illegal", "counts": {"illegal_moves": 1}})
