"""Finding native code that may read a file by itself, of which Python then raises no audit event."""

import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from types import FrameType, ModuleType
from typing import Any

from .._modules import is_library_file

# The native code of these packages reads a file only if Python opens it, or is given its path.
PLAIN_LIBRARIES = ("greenlet", "matplotlib", "numpy", "pandas", "pyspiel", "torch", "yaml")
PLAIN_PACKAGES = {*sys.stdlib_module_names, *PLAIN_LIBRARIES, "topseed"}
# Stands for the package of an extension's class that names none.
UNKNOWN = "<native>"
# The exceptions: modules of the standard library, and parts of PyTorch.
NATIVE_NAMES = {"ctypes", "_ctypes", "dbm", "sqlite3", "_C", "from_file", "load_library", UNKNOWN}
HEAP_TYPE = 1 << 9


class NativeCode:
    """The native code that this process has loaded."""

    def __init__(self) -> None:
        self._names = set(NATIVE_NAMES)
        self._has_users_own = False
        self._module_count = 0

    def add_shared_library(self, loader: FrameType) -> None:
        """`loader` is the code that opened it with ctypes."""
        if (package := package_of(loader)) not in PLAIN_PACKAGES:
            self._add(package, loader.f_code.co_filename)

    def has_users_own(self) -> bool:
        self._find_extensions()
        return self._has_users_own

    def is_among(self, names: set[str]) -> bool:
        """Whether one of these is a package with native code, or a native function."""
        self._find_extensions()
        return not self._names.isdisjoint(names)

    def _find_extensions(self) -> None:
        if len(sys.modules) == self._module_count:
            return
        self._module_count = len(sys.modules)
        for name, module in sys.modules.copy().items():
            file = str(getattr(module, "__dict__", {}).get("__file__"))
            package = name.partition(".")[0]
            if file.endswith(tuple(EXTENSION_SUFFIXES)) and package not in PLAIN_PACKAGES:
                self._add(package, file)

    def _add(self, package: str, file: str) -> None:
        self._names.add(package)
        self._has_users_own |= not is_library_file(file)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def names_of(values: Iterable[Any]) -> Iterator[str]:
    """The package that each value is from. A string may be the name of one, so it counts too."""
    for value in values:
        kind = type(value)
        if kind is str:
            name = value
        elif issubclass(kind, ModuleType):
            name = vars(value).get("__name__")
        elif kind.__name__.endswith(("function", "function_or_method")):
            name = getattr(value, "__module__", None)
        else:
            kind = value if issubclass(kind, type) else kind
            # Python's own built-in classes are not on the heap.
            is_nameless = kind.__module__ == "builtins" and kind.__flags__ & HEAP_TYPE
            name = UNKNOWN if is_nameless else kind.__module__
        yield str(name).partition(".")[0]
