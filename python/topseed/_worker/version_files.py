"""Refuses an agent from git that reads today's files, or lacks one that git doesn't have."""

import filecmp
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .._errors import VersionError
from .._modules import is_library_file
from .sources import Sources


class VersionFiles:
    def __init__(self, root: str, old_root: str) -> None:
        """`old_root` is the commit's copy of `root`. Both end in a separator."""
        self._root, self._old_root = root, old_root
        self._seen: set[str] = set()
        self._unchecked: list[str] = []
        self._problem: str | None = None
        sys.addaudithook(self._hear)

    @contextmanager
    def checked(self, traced_steps: float) -> Iterator[None]:
        """Raises after the block, so that the agent can't catch it, and after every later one.

        Its first `traced_steps` calls and lines are traced. That is slow, but also finds the files
        that are only looked for, or passed to a library.
        """
        sources, tracer = Sources(), sys.gettrace()

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal traced_steps
            traced_steps -= 1
            if event == "call":
                sources.add_call(frame)
            if traced_steps <= 0:
                sys.settrace(tracer)
            return trace if 0 < traced_steps < math.inf else None

        if traced_steps:
            sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(tracer)
            paths, self._unchecked = [*self._unchecked, *sources.named], []
            for path in paths:
                self._problem = self._problem or self._problem_with(os.path.realpath(path))
            if self._problem:
                raise VersionError(self._problem)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, bytes, os.PathLike)):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            if not (is_import or arguments[2] & os.O_WRONLY or path in self._seen):
                self._seen.add(path)
                self._unchecked.append(path)

    def _problem_with(self, path: str) -> str | None:
        if path.startswith(self._old_root):
            name = path.removeprefix(self._old_root)
            if not os.path.exists(path) and self._is_untracked(name):
                fix = "commit it, or pass its absolute path to ts.version"
                return f"this version looks for {name}, which git doesn't have; {fix}"
        elif path.startswith(self._root) and not is_library_file(path):
            name = path.removeprefix(self._root)
            old = self._old_root + name
            if os.path.isfile(old) and not (os.path.isfile(path) and filecmp.cmp(old, path, False)):
                return f"this version reads today's {name}, which has changed; use a relative path"
        return None

    def _is_untracked(self, name: str) -> bool:
        """Whether the working tree has this file or folder, and git doesn't."""
        if not os.path.exists(self._root + name):
            return False
        command = ["git", "--literal-pathspecs", "ls-files", "--", name]
        return not subprocess.run(command, cwd=self._root, capture_output=True, check=False).stdout
