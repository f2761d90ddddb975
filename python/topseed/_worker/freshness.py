"""Decides what a worker in `ts.workers` may keep for the next call, so that no model is stale.

A file that Python opens raises an audit event, and is watched from then on. A file that native code
opens raises none, so nothing is kept that may have read one:

- Builds, and imports of the user's modules, are traced to see which packages they use.
- Tracing would slow the games, so there the process's count of bytes read must add up.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import get_ident
from types import FrameType, ModuleType
from typing import Any

from .._fingerprint import held_values, plain_values
from .._modules import is_library_file
from .._pickling import CACHED_FUNCTION
from .channel import Channel
from .native import NativeCode, names_of, package_of
from .sources import Sources, inode, stamp

# Audit events after which data can arrive from anywhere.
ESCAPES = {
    "os.fork",
    "os.posix_spawn",
    "os.system",
    "socket.connect",
    "sqlite3.connect",
    "subprocess.Popen",
}


@dataclass
class Model:
    """What a `Lazy` has built: an agent, or a game."""

    value: Any
    sources: Sources
    contents: list[Any]
    """Its `plain_values` before it played."""


class Freshness:
    def __init__(self, job_folder: Path) -> None:
        self._job_folder = str(job_folder)
        self._began = time.time_ns()
        self._thread = get_ident()
        self._native = NativeCode()
        self._written: set[str] = set()
        self._of_process = Sources()
        """What was read outside any build. Only a new process can read it again."""
        self._imported: dict[str, tuple[dict[str, Any], list[Any]]] = {}
        """By name, the variables of the user's modules, and what they held after the import."""
        self._stack: list[tuple[Sources | None, Any]] = []
        """The loads, builds and imports in progress, each with the tracer from before it.

        It is empty during play. Only builds and the user's imports have sources.
        """
        self._awaits_import = False
        """Whether the next frame is that of the import at the top of the stack."""
        self._explained_bytes = 0
        self._unexplained_bytes = self._count_unexplained_bytes()
        self._has_unseen_reads = False
        sys.addaudithook(self._hear)

    @contextmanager
    def loading(self, sources: Sources | None = None) -> Iterator[None]:
        """What is read within this block is not read by a game."""
        self._push(sources)
        try:
            yield
        finally:
            self._pop()

    def build(self, build: Callable[[Any], Any], recipe: Any) -> Model:
        sources = Sources()
        sources.add_recipe(recipe)
        with self.loading(sources):
            sys.settrace(self._see_call)
            value = build(recipe)
        sources.names.update(names_of(held_values([recipe, value])))
        return Model(value, sources, plain_values(value))

    def is_current(self, model: Model) -> bool:
        """Whether building it again would give the same model."""
        return self._are_current(model.sources) and plain_values(model.value) == model.contents

    def begin_call(self, sent_modules: set[str]) -> bool:
        """Empties the caches of the user's functions. False if only a new process will do.

        Each call sets the variables of `sent_modules` anew. No other module may have changed its own.
        """
        for name, (variables, contents) in self._imported.items():
            if name not in sent_modules and _contents(variables) != contents:
                return False
        for module in _users_modules():
            changed = stamp(str(module.__file__))
            if changed and changed[0] > self._began:
                return False
            _clear_caches(module)
        # The user's own native code may remember a file where nothing can be emptied.
        return not self._native.has_users_own() and self._are_current(self._of_process)

    def take_unseen_reads(self) -> bool:
        """Whether games may have read a file natively since this was last asked."""
        has_unseen_reads, self._has_unseen_reads = self._has_unseen_reads, False
        return has_unseen_reads

    def _are_current(self, sources: Sources) -> bool:
        if sources.has_escaped or self._native.is_among(sources.names):
            return False
        if any(inode(path) != was for path, was in sources.folders.items()):
            return False
        # A named file that this process writes is a log, and no model.
        named = [file for file in sources.named.items() if file[0] not in self._written]
        return all(stamp(path) == was for path, was in [*named, *sources.opened.items()])

    def _count_unexplained_bytes(self) -> int | None:
        """Bytes read, less topseed's requests and Python's files. None where Linux doesn't tell."""
        with suppress(OSError, ValueError, IndexError), open("/proc/self/io", "rb") as file:
            counts = file.read()
            unexplained = int(counts.split()[1]) - Channel.bytes_read - self._explained_bytes
            self._explained_bytes += len(counts)
            return unexplained
        return None

    def _sources(self) -> Sources | None:
        return self._stack[-1][0] if self._stack else None

    def _push(self, sources: Sources | None) -> None:
        if not self._stack:
            count = self._count_unexplained_bytes()
            self._has_unseen_reads |= count is None or count != self._unexplained_bytes
        self._stack.append((sources, sys.gettrace()))

    def _pop(self) -> None:
        sys.settrace(self._stack.pop()[1])
        if not self._stack:
            self._unexplained_bytes = self._count_unexplained_bytes()

    def _see_call(self, frame: FrameType, *_: Any) -> Any:
        if self._awaits_import:
            self._awaits_import = frame.f_trace_lines = False
            return self._see_import_end
        if sources := self._sources():
            sources.add_call(frame)
        return None

    def _see_import_end(self, frame: FrameType, event: str, _: Any) -> None:
        if event == "return":
            if sources := self._sources():
                sources.add_module(frame)
                variables = frame.f_globals
                self._imported[variables.get("__name__", "")] = variables, _contents(variables)
            self._pop()

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir"):
            if isinstance(arguments[0], (str, bytes, os.PathLike)):
                flags = arguments[2] if event == "open" else None
                self._see_file(os.path.abspath(os.fsdecode(arguments[0])), flags, sys._getframe(1))
        elif event == "import" and arguments[1] is None:
            self._see_import(None)
        elif event == "exec" and _is_importer(sys._getframe(1)):
            file = arguments[0].co_filename
            is_users = not file.startswith("<") and not is_library_file(file)
            self._see_import(self._of_process if is_users else None)
        elif event == "ctypes.dlopen":
            frame = sys._getframe(1)
            while frame.f_back and package_of(frame) == "ctypes":
                frame = frame.f_back
            self._native.add_shared_library(frame)
        elif event in ESCAPES and (sources := self._sources()):
            sources.has_escaped = True

    def _see_import(self, sources: Sources | None) -> None:
        """`sources` is None for a library, and while a module is only being looked for."""
        if get_ident() != self._thread:
            self._of_process.has_escaped |= sources is not None
        elif sources or self._sources() or not self._stack:
            self._push(sources)
            self._awaits_import = True
            sys.settrace(self._see_call)

    def _see_file(self, path: str, flags: int | None, opener: FrameType) -> None:
        """`flags` is None for a folder that is listed."""
        if flags and flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
            if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                return
        found = stamp(path)
        if found and flags is not None:
            self._explained_bytes += found[1]
        is_device = path.startswith(("/proc/", "/sys/", "/dev/")) and "/shm/" not in path
        is_fixed = is_device or path.startswith(self._job_folder) or is_library_file(path)
        sources = self._sources()
        if not is_fixed and not _is_importer(opener) and (sources or flags is not None):
            (sources or self._of_process).opened.setdefault(path, found)


def _is_importer(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<frozen importlib")


def _contents(variables: dict[str, Any]) -> list[Any]:
    """Submodules are left out, since importing one adds it to its package."""
    own = (item for item in variables.items() if not item[0].startswith("__"))
    return plain_values([item for item in own if not isinstance(item[1], ModuleType)])


def _users_modules() -> Iterator[ModuleType]:
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and not is_library_file(file):
            yield module


def _clear_caches(module: ModuleType) -> None:
    """A function under `functools.cache` may hold a model that it loaded in an earlier call."""
    values = list(vars(module).values())
    classes = [value for value in values if issubclass(type(value), type)]
    for value in values + [member for kind in classes for member in vars(kind).values()]:
        function = value.__func__ if type(value) in (classmethod, staticmethod) else value
        if type(function) is CACHED_FUNCTION:
            function.cache_clear()
