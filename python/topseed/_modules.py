"""What an agent needs of the user's own modules, as they stand in the calling process.

Pickle sends a module's functions and classes by name, and a worker imports them afresh. That would
lose all that the caller has done to the module since, such as training the model in it. So each
variable that an agent's code can reach is sent too, and the worker adopts those that differ.
"""

import dis
import io
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cache, reduce
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

LIBRARIES = (
    os.path.dirname(__file__),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)
MISSING: Any = object()


@dataclass(frozen=True)
class Variable:
    """An attribute of a module, or of a class or function in it. A number is a closure's cell."""

    module: str
    owner: str
    name: str | int

    def get(self) -> Any:
        with suppress(ValueError, LookupError):
            if isinstance(self.name, int):
                return self._owner().__closure__[self.name].cell_contents
            if self.name.startswith("__"):
                return getattr(self._owner(), self.name, MISSING)
            return vars(self._owner())[self.name]
        return MISSING

    def set(self, value: Any) -> None:
        if isinstance(self.name, int):
            self._owner().__closure__[self.name].cell_contents = value
        else:
            setattr(self._owner(), self.name, value)

    def _owner(self) -> Any:
        path = filter(None, self.owner.split("."))
        return reduce(getattr, path, import_module(self.module))

    def __str__(self) -> str:
        name = self.name if isinstance(self.name, str) else "<closure>"
        return ".".join(filter(None, [self.module, self.owner, name]))


class Reach:
    """The variables that some code can reach. `see` adds the functions, classes and modules met."""

    def __init__(self, root: Any) -> None:
        self.imports: set[str] = set()
        """What the code imports as it runs, by absolute name."""
        self._names: set[str] = set()
        self._waiting: list[Variable] = []
        self._found: set[Variable] = set()
        self._seen: dict[int, Any] = {}
        self._owners: list[Any] = []
        """Modules and classes, whose attributes count if some code has their name."""
        # The agent's own package may have been trained too, though it is installed.
        is_function = isinstance(root, FunctionType)
        self._package = _package(root.__module__) if is_function else None

    def see(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, ModuleType) and self._is_own(value.__name__):
            self._owners.append(value)
        elif isinstance(value, FunctionType):
            self._see_function(value)
        elif isinstance(value, type) and self._is_own(value.__module__):
            self._see_class(value)

    def see_imports(self) -> None:
        """Adds the modules that the code imports as it runs, if this process has them already."""
        for name in sorted(self.imports | self._names):
            if name in sys.modules and (name in self.imports or "import_module" in self._names):
                self.see(sys.modules[name])

    def take_new(self) -> list[Variable]:
        """The variables that were found since this was last asked."""
        for owner in self._owners:
            for name, value in list(vars(owner).items()):
                if name in self._names and not name.startswith("__") and _is_data(owner, value):
                    self._add(owner, name)
        found, self._waiting = self._waiting, []
        return found

    def _see_function(self, function: FunctionType) -> None:
        home = function.__globals__.get("__name__", "")
        if is_installed(home) and not self._is_own(home):
            # A library's decorator may hide the user's function.
            self._see_within(function)
            return
        used, names, imports = read_code(function.__code__, function.__globals__.get("__package__"))
        self._names |= names
        self.imports |= imports
        if not self._is_own(home) or vars(sys.modules[home]) is not function.__globals__:
            return
        for name in sorted(used & function.__globals__.keys()):
            if not name.startswith("__"):
                self._add(sys.modules[home], name)
        if "globals" in used:
            self.see(sys.modules[home])
        self._see_within(function)
        fields = [name for name, value in vars(function).items() if not callable(value)]
        cells = [i for i, value in _cells(function) if not isinstance(value, FunctionType)]
        parts: list[str | int] = ["__code__", "__defaults__", "__kwdefaults__", *fields, *cells]
        for part in parts:
            self._add(function, part)

    def _see_within(self, function: FunctionType) -> None:
        for _, value in _cells(function):
            if isinstance(value, FunctionType):
                self.see(value)

    def _see_class(self, kind: type) -> None:
        if not issubclass(kind, Enum):
            self._owners.append(kind)
        for name, member in vars(kind).items():
            if isinstance(member, FunctionType) and not _is_reachable(member):
                self._add(kind, name)
            for holder in ("__func__", "__wrapped__", "fget", "func"):
                member = getattr(member, holder, member) if _is_method(member) else member
            if isinstance(member, FunctionType):
                self.see(member)
        for base in kind.__bases__:
            self.see(base)

    def _add(self, owner: Any, name: str | int) -> None:
        if isinstance(owner, ModuleType):
            variable = Variable(owner.__name__, "", name)
        elif _is_reachable(owner):
            variable = Variable(owner.__module__, owner.__qualname__, name)
        else:
            return
        value = variable.get()
        # Each process has its own environment and its own open files.
        is_local = value is os.environ or isinstance(value, io.IOBase)
        if variable not in self._found and not is_local:
            self._found.add(variable)
            self._waiting.append(variable)

    def _is_own(self, name: str) -> bool:
        """Whether a worker imports this module, and the user may have changed it."""
        module = sys.modules.get(name)
        if module is None or name == "__main__" or not is_importable(module):
            return False
        is_agents = _package(name) == self._package and _package(name) != __package__
        is_python = str(getattr(module, "__file__", None) or ".py").endswith(".py")
        is_standard = _package(name) in sys.stdlib_module_names and is_installed(name)
        return is_python and not is_standard and (is_agents or not is_installed(name))


@cache
def read_code(code: CodeType, package: str | None) -> tuple[set[str], set[str], set[str]]:
    """The globals that code reads, every name and string in it, and the modules that it imports."""
    used, names, imports = set(), set(code.co_names), set()
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for index, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            used.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            level, members = steps[index - 2].argval, steps[index - 1].argval
            parents = (package or "").split(".")
            parts = parents[: len(parents) + 1 - level] if level else []
            parts += filter(None, step.argval.split("."))
            imports |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
            imports |= {".".join([*parts, member]) for member in members or ()}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            for own, inner in zip(
                (used, names, imports), read_code(constant, package), strict=True
            ):
                own |= inner
        elif isinstance(constant, str):
            names.add(constant)
    return used, names, imports


def keeps_state_in_module(function: Any, containers_too: bool = True) -> bool:
    """Whether a function's module holds state of its game, which no copy of it would have apart."""
    function = getattr(function, "__func__", function)
    if not isinstance(function, FunctionType):
        return False
    variables = function.__globals__
    if variables is not getattr(sys.modules.get(variables.get("__name__", "")), "__dict__", None):
        return False
    if any(step.opname == "STORE_GLOBAL" for step in dis.get_instructions(function)):
        return True
    used = [variables.get(name) for name in read_code(function.__code__, None)[0]]
    used = [value for value in used if not isinstance(value, (type, ModuleType))]
    return any(
        hasattr(value, "reset") or containers_too and hasattr(value, "clear") for value in used
    )


def find_global(value: Any) -> tuple[str, str] | None:
    """A module of the user's that holds this very object, and its name there."""
    for name, module in sorted(sys.modules.copy().items()):
        if name != "__main__" and module and not is_installed(name):
            for variable, held in list(vars(module).items()):
                if held is value and is_importable(module):
                    return name, variable
    return None


def is_installed(name: str) -> bool:
    """Whether a module that is loaded belongs to Python or to a library."""
    module = sys.modules.get(name)
    if module is None or name == "__main__":
        return False
    file = getattr(module, "__file__", None)
    paths = [file] if file else list(getattr(module, "__path__", ()))
    return all(map(is_library_file, paths))


def is_library_file(path: str) -> bool:
    return path.startswith(LIBRARIES) or "site-packages" in path or "dist-packages" in path


def is_importable(module: ModuleType) -> bool:
    """Whether a worker could import a module. pytest, for one, loads some that it couldn't."""
    if not str(getattr(module, "__file__", "")).endswith(".py"):
        return True
    return any(finder.find_spec(_package(module.__name__), None) for finder in sys.meta_path)


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _is_reachable(value: Any) -> bool:
    """Whether a function or a class is what its module and its name lead to."""
    found: Any = sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value and value.__module__ != "__main__"


def _is_method(member: Any) -> bool:
    return hasattr(type(member), "__get__") and not isinstance(member, FunctionType)


def _is_data(owner: Any, value: Any) -> bool:
    return isinstance(owner, ModuleType) or not hasattr(type(value), "__get__")


def _cells(function: FunctionType) -> Iterator[tuple[int, Any]]:
    for index, cell in enumerate(function.__closure__ or ()):
        with suppress(ValueError):
            yield index, cell.cell_contents
