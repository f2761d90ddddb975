"""The files that an agent from git uses, as far as Python sees, for systems that can't trace it."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .sources import Sources


class VersionFiles:
    def __init__(self) -> None:
        self._is_on = False
        self._seen: set[str] = set()
        self._new: list[str] = []

    def turn_on(self) -> None:
        self._is_on = True
        sys.addaudithook(self._hear)

    def take(self) -> list[str]:
        """The absolute paths that have been used since the last call."""
        paths, self._new = self._new, []
        return paths

    @contextmanager
    def following(self, steps: float) -> Iterator[None]:
        """Follows the block's first calls and lines.

        That is slow, but also finds the files that are only looked for, or passed to a library.
        """
        if not (self._is_on and steps):
            yield
            return
        sources, tracer = Sources(), sys.gettrace()

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal steps
            steps -= 1
            if event == "call":
                sources.add_call(frame)
            if steps <= 0:
                sys.settrace(tracer)
            return trace if 0 < steps < math.inf else None

        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(tracer)
            self._new += sources.named

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, bytes, os.PathLike)):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if not (arguments[2] & os.O_WRONLY or path in self._seen):
                self._seen.add(path)
                self._new.append(path)
