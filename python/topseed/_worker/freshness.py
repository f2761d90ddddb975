"""Which files a worker that lives on between calls has read, so that it never plays a stale model."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

from .._agents import Batched, Lazy
from .._fingerprint import plain_values
from .._modules import is_library_file

Stamps = dict[str, Any]
NOT_DATA = ("/proc/", "/sys/", "/dev/")
MOST_PATHS = 1000


@dataclass
class Sources:
    """The files that a lazy agent was built from."""

    opened: Stamps = field(default_factory=dict)
    named: Stamps = field(default_factory=dict)
    """Python sees no file that C code opens, so a path that the build handles counts as read."""

    def name(self, paths: Iterable[Any]) -> None:
        for path in map(os.path.abspath, paths):
            self.named.setdefault(path, _stamp(path))


class Freshness:
    def __init__(self, job_folder: Path) -> None:
        self._ignored = (str(job_folder), *NOT_DATA)
        self._began = time.time_ns()
        self._of_process: Stamps = {}
        self._of_build: Sources | None = None
        self._written: set[str] = set()
        sys.addaudithook(self._hear)

    @contextmanager
    def reading_for(self, recipe: Any) -> Iterator[Sources]:
        """Collects the sources of what is built within this block."""
        self._of_build = sources = Sources()
        sources.name(_paths_in(recipe))
        texts = (value for value in plain_values(recipe) if isinstance(value, (str, os.PathLike)))
        sources.name(filter(os.path.isfile, texts))

        def see_call(frame: FrameType, *_: Any) -> None:
            if frame.f_back and _is_users(frame.f_back) and _is_librarys(frame):
                sources.name(_paths_in(list(frame.f_locals.values())))

        tracer = sys.gettrace()
        sys.settrace(see_call)
        try:
            yield sources
        finally:
            sys.settrace(tracer)
            self._of_build = None

    def are_current(self, sources: Sources) -> bool:
        """A named file that this process writes is a log, and no model."""
        named = {path: stamp for path, stamp in sources.named.items() if path not in self._written}
        return _are_unchanged(named) and _are_unchanged(sources.opened)

    def holds(self) -> bool:
        """Whether the modules, and the files that were read outside any build, are as they were."""
        files = [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
        own = [file for file in files if isinstance(file, str) and not is_library_file(file)]
        stamps = map(_stamp, own)
        is_edited = any(stamp and stamp[0] > self._began for stamp in stamps)
        return not is_edited and _are_unchanged(self._of_process)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        if not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if path.startswith(self._ignored) or is_library_file(path):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
            return
        caller = sys._getframe(1)
        if caller.f_code.co_filename.startswith("<frozen importlib"):
            return
        if self._of_build is not None and not _is_importing(caller):
            self._of_build.opened.setdefault(path, _stamp(path))
        elif event == "open":
            self._of_process.setdefault(path, _stamp(path))


def _are_unchanged(files: Stamps) -> bool:
    return all(_stamp(path) == stamp for path, stamp in files.items())


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        file = os.stat(path)
    except (OSError, ValueError):
        return None
    return max(file.st_ctime_ns, file.st_mtime_ns), file.st_size, file.st_ino


def _paths_in(value: Any, depth: int = 4) -> Iterator[str]:
    """The files and folders among some arguments, and what those folders hold."""
    inner: Iterable[Any] = ()
    if isinstance(value, Batched):
        inner = [value.agent]
    elif isinstance(value, Lazy):
        inner = [*value.args, *value.kwargs.values()]
    elif isinstance(value, (list, tuple)):
        inner = value
    elif isinstance(value, dict):
        inner = value.values()
    elif isinstance(value, (str, os.PathLike)) and os.path.exists(value):
        yield os.fspath(value)
        with suppress(OSError):
            yield from map(str, Path(value).iterdir())
    for item in islice(inner, MOST_PATHS if depth else 0):
        yield from _paths_in(item, depth - 1)


def _is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not file.startswith("<frozen") and not is_library_file(file)


def _is_librarys(frame: FrameType) -> bool:
    """Python's own functions take many a path that they don't open, as `os.path.join` does."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package not in sys.stdlib_module_names and not _is_users(frame)


def _is_importing(frame: FrameType | None) -> bool:
    """What a module reads as it is imported stays with the process, whatever is built again."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
