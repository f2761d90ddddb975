"""What some code has read: the files that Python opened for it, and its ways to open others."""

import dis
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from .._agents import Batched, Lazy
from .._fingerprint import held_values
from .._modules import is_library_file
from .native import PLAIN_PACKAGES, names_of, package_of

Stamp = tuple[int, int, int] | None
"""A file's time of change, size and inode. None if there is no such file."""

MOST_PATHS = 1000
# Functions of `os.path` and `pathlib` that look at a file without opening it.
MEASUREMENTS = {"getmtime", "getsize", "stat"}
LOOKUPS = {
    *("exists", "is_dir", "is_file", "isdir", "isfile", "readlink", "realpath", "resolve"),
    *MEASUREMENTS,
}
# Functions that hand work to a thread or a process, where it can't be traced.
UNTRACED = {("concurrent", "submit"), ("multiprocessing", "start"), ("threading", "start")}


@dataclass
class Sources:
    opened: dict[str, Stamp] = field(default_factory=dict)
    named: dict[str, Stamp] = field(default_factory=dict)
    """The paths that it looked up, or passed to a library, which may have opened them natively."""
    folders: dict[str, int | None] = field(default_factory=dict)
    """The inodes of the folders that it only looked for. What they hold may change."""
    names: set[str] = field(default_factory=set)
    """The packages and the attributes that it used."""
    has_escaped: bool = False
    """Whether it started a program or a thread, or connected to a service or a database."""
    _traced: dict[int, CodeType] = field(default_factory=dict)
    """By id, since hashing code is slow."""

    def add_recipe(self, recipe: Any) -> None:
        """Adds the files that a `Lazy` names, in its arguments or in its code."""
        self._name(_paths_in(recipe))
        texts = (value for value in held_values(recipe) if isinstance(value, (str, os.PathLike)))
        self._name(filter(os.path.isfile, texts))

    def add_call(self, frame: FrameType) -> None:
        """Adds what a function that has just been called uses, and the paths that it is given."""
        code = frame.f_code
        is_users = _is_users(code.co_filename)
        if id(code) not in self._traced:
            self._traced[id(code)] = code
            if is_users or package_of(frame) not in PLAIN_PACKAGES:
                self._use(code.co_names, frame)
        if not is_users:
            self._add_library_call(frame)

    def _add_library_call(self, frame: FrameType) -> None:
        code, package = frame.f_code, package_of(frame)
        is_from_user = _is_users((frame.f_back or frame).f_code.co_filename)
        if package in sys.stdlib_module_names:
            self.has_escaped |= (package, code.co_name) in UNTRACED
            # Python's own functions take many a path that they don't open, as `os.path.join` does.
            if code.co_name in LOOKUPS and code.co_argcount and is_from_user:
                self._look_up(frame.f_locals[code.co_varnames[0]], code.co_name)
        elif is_from_user or "load" in code.co_name:
            # A lone "." is a separator, such as the `decimal` of `pandas.read_csv`.
            given = frame.f_locals.values()
            self._name(_paths_in([item for item in given if type(item) is not str or item != "."]))

    def _look_up(self, path: Any, function: str) -> None:
        if not _is_path(path):
            return
        if function in MEASUREMENTS or not os.path.isdir(path):
            self._name([path])
        else:
            self.folders.setdefault(os.path.abspath(path), inode(path))

    def add_module(self, frame: FrameType) -> None:
        """Adds what a module's top level has used. Importing a package is not using it."""
        loads = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")
        steps = dis.get_instructions(frame.f_code)
        self._use([step.argval for step in steps if step.opname in loads], frame)

    def _use(self, names: Iterable[str], frame: FrameType) -> None:
        names = set(names)
        values = [frame.f_globals[name] for name in names & frame.f_globals.keys()]
        modules = [vars(value) for value in values if type(value) is ModuleType]
        values += [module[name] for module in modules for name in names & module.keys()]
        self.names.update(names_of([*names, *values]))

    def _name(self, paths: Iterable[Any]) -> None:
        for path in map(os.path.abspath, paths):
            self.named.setdefault(path, stamp(path))


def stamp(path: str) -> Stamp:
    try:
        file = os.stat(path)
    except (OSError, ValueError):
        return None
    return max(file.st_ctime_ns, file.st_mtime_ns), file.st_size, file.st_ino


def inode(path: str) -> int | None:
    found = stamp(path)
    return found[2] if found else None


def _is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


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
    elif _is_path(value) and os.path.exists(value):
        yield os.fspath(value)
        with suppress(OSError):
            yield from map(str, Path(value).iterdir())
    for item in islice(inner, MOST_PATHS if depth else 0):
        yield from _paths_in(item, depth - 1)


@cache
def _is_users(file: str) -> bool:
    return not file.startswith("<frozen") and not is_library_file(file)
