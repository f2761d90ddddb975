"""Which files a worker that lives on between calls has read, so that it never plays a stale model."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from .._agents import Batched, Lazy
from .._modules import is_library_file

Stamps = dict[str, Any]
NOT_DATA = ("/proc/", "/sys/", "/dev/")


class Freshness:
    def __init__(self, job_folder: Path) -> None:
        self._ignored = (str(job_folder), *NOT_DATA)
        self._began = time.time_ns()
        self._of_process: Stamps = {}
        self._of_build: Stamps | None = None
        sys.addaudithook(self._hear)

    @contextmanager
    def reading_for(self, recipe: Any) -> Iterator[Stamps]:
        """Collects the files that a build reads, and those that it names: C code reads unheard."""
        self._of_build = files = {path: _stamp(path) for path in _named_paths(recipe)}
        try:
            yield files
        finally:
            self._of_build = None

    def holds(self) -> bool:
        """Whether the modules, and the files that were read outside any build, are as they were."""
        files = [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
        own = [file for file in files if isinstance(file, str) and not is_library_file(file)]
        stamps = map(_stamp, own)
        is_edited = any(stamp and stamp[0] > self._began for stamp in stamps)
        return not is_edited and are_unchanged(self._of_process)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_written or not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if path.startswith(self._ignored) or is_library_file(path):
            return
        caller = sys._getframe(1)
        if caller.f_code.co_filename.startswith("<frozen importlib"):
            return
        if self._of_build is not None and not _is_importing(caller):
            self._of_build.setdefault(path, _stamp(path))
        elif event == "open":
            self._of_process.setdefault(path, _stamp(path))


def are_unchanged(files: Stamps) -> bool:
    return all(_stamp(path) == stamp for path, stamp in files.items())


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        file = os.stat(path)
    except (OSError, ValueError):
        return None
    return max(file.st_ctime_ns, file.st_mtime_ns), file.st_size, file.st_ino


def _named_paths(value: Any) -> Iterator[str]:
    if isinstance(value, Batched):
        yield from _named_paths(value.agent)
    elif isinstance(value, Lazy):
        yield from _named_paths([*value.args, *value.kwargs.values()])
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _named_paths(item)
    elif isinstance(value, (str, os.PathLike)) and os.path.exists(value):
        yield os.path.abspath(value)
        if os.path.isdir(value):
            yield from (os.path.abspath(entry) for entry in Path(value).iterdir())


def _is_importing(frame: FrameType | None) -> bool:
    """What a module reads as it is imported stays with the process, whatever is built again."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
