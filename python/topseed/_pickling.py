"""Sending functions to the workers, lambdas and closures too, with the modules' state that they use."""

import marshal
import pickle
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ._agents import Lazy
from ._fingerprint import fingerprint, fingerprint_sources
from ._modules import MISSING, Reach, Variable, find_global, is_importable

CACHED_FUNCTION = type(lru_cache(len))
# Where the global generators are. A copy of one would never be seeded for a game.
GENERATORS = [("random", "_inst"), ("numpy.random.mtrand", "_rand")]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the code that it meets, and sends that of a module which a worker could not import."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.met: list[Any] = []
        self.by_value: set[ModuleType] = set()
        self.checked = set(cloudpickle.list_registry_pickle_by_value()) | {"__main__"}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle would drop the file's name, which tracebacks need.
            return _load_code, (marshal.dumps(value, 2),)
        if isinstance(value, random.Random) or type(value).__name__ == "RandomState":
            for module_name, name in GENERATORS:
                if value is getattr(sys.modules.get(module_name), name, None):
                    return _load_global, (module_name, name)
        if "pyspiel" in sys.modules and (reduced := self._reduce_openspiel(value)):
            return reduced
        if type(value) is object and (home := find_global(value)):
            # A sentinel is nothing but its identity.
            return _load_global, home
        if isinstance(value, (FunctionType, type, ModuleType, Lazy)):
            self.met.append(value)
        elif isinstance(value, CACHED_FUNCTION):
            self.met.append(value.__wrapped__)
        if isinstance(value, (FunctionType, type)) and value.__module__ not in self.checked:
            self.checked.add(value.__module__)
            module = sys.modules.get(value.__module__)
            if module and not is_importable(module):
                cloudpickle.register_pickle_by_value(module)
                self.by_value.add(module)
        return super().reducer_override(value)

    @staticmethod
    def _reduce_openspiel(value: Any) -> Any:
        from ._games.openspiel_data import reduce

        return reduce(value)


def _load_code(data: bytes) -> Any:
    return marshal.loads(data)


def _load_global(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def _dump(value: Any) -> tuple[bytes, list[Any]]:
    """A pickle, and the functions, classes and modules in it."""
    if "pyspiel" in sys.modules:
        from ._games.openspiel_agents import make_picklable

        make_picklable(value)
    file = BytesIO()
    pickler = _Pickler(file)
    try:
        pickler.dump(value)
    finally:
        for module in pickler.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue(), pickler.met


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


@dataclass(frozen=True)
class SentValue:
    """The caller's value of a module's variable."""

    digest: str
    """The hash of its pickle. If it has none, its fingerprint."""
    file: str | None = None
    problem: str = ""
    """Why it has no pickle."""


@dataclass(frozen=True)
class Parcel:
    """What a worker needs to rebuild an agent or a game."""

    pickle: bytes
    variables: dict[Variable, SentValue]
    libraries: list[str]
    """Libraries with a global generator that its code imports in play, too late for seeding."""

    def open(self) -> Any:
        for library in self.libraries:
            with suppress(ImportError):
                import_module(library)
        return pickle.loads(self.pickle)

    def digest(self) -> str:
        values = sorted(f"{variable}={sent.digest}" for variable, sent in self.variables.items())
        return _digest(self.pickle + " ".join(values).encode())


class Sender:
    """Writes parcels into a folder. A value that several need is written once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._values: dict[int, tuple[Any, SentValue, list[Any]]] = {}

    def send(self, value: Any, name: str) -> Callable[[], str]:
        """Returns what computes the fingerprint of `value` with all that it uses."""
        data, met = _dump(value)
        reach = Reach(value)
        variables = self._follow(reach, met)
        # What else this process happens to have imported must not change the fingerprint.
        used = {str(variable): variable.get() for variable in variables}
        imports = set(reach.imports)
        while True:
            reach.see_imports()
            if not (more := self._follow(reach, [])):
                break
            variables |= more
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        parcel = Parcel(data, variables, sorted(reach.imports & {"numpy", "torch"}))
        (self.folder / f"{name}.pickle").write_bytes(pickle.dumps(parcel))
        lazies = [item for item in met if isinstance(item, Lazy)]
        paths = [argument for lazy in lazies for argument in (*lazy.args, *lazy.kwargs.values())]
        return lambda: fingerprint([value, used, fingerprint_sources(imports, paths)])

    def _follow(self, reach: Reach, met: list[Any]) -> dict[Variable, SentValue]:
        variables = {}
        for item in met:
            reach.see(item)
        while found := reach.take_new():
            for variable in found:
                variables[variable], within = self._send_value(variable.get())
                for item in within:
                    reach.see(item)
        return variables

    def _send_value(self, value: Any) -> tuple[SentValue, list[Any]]:
        if id(value) not in self._values:
            try:
                data, met = _dump(value)
            except Exception as error:  # noqa: BLE001 - the worker's own value may be the same
                sent, met = SentValue(fingerprint(value), problem=str(error)), [type(value)]
            else:
                sent = SentValue(_digest(data), f"value-{len(self._values)}.pickle")
                (self.folder / str(sent.file)).write_bytes(data)
            self._values[id(value)] = value, sent, met
        return self._values[id(value)][1:]


class Receiver:
    """Opens parcels in a worker."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._adopted: set[Variable] = set()
        self._values: dict[str, Any] = {}

    def receive(self, name: str) -> Parcel:
        """Gives this process's modules the caller's values, and returns the parcel to open."""
        parcel: Parcel = pickle.loads((self.folder / f"{name}.pickle").read_bytes())
        for variable, sent in parcel.variables.items():
            if variable not in self._adopted:
                self._adopt(variable, sent)
                self._adopted.add(variable)
        return parcel

    def modules(self) -> set[str]:
        """The modules that have been given the caller's values."""
        return {variable.module for variable in self._adopted}

    def _adopt(self, variable: Variable, sent: SentValue) -> None:
        own = variable.get()
        if sent.file is None:
            if own is MISSING or fingerprint(own) != sent.digest:
                raise ValueError(
                    f"`{variable}` has changed since it was imported, and can't be sent to the "
                    f"workers: {sent.problem}. Save it, and have the function of ts.lazy load it"
                )
        elif own is MISSING or _digest_of(own) != sent.digest:
            if sent.file not in self._values:
                self._values[sent.file] = pickle.loads((self.folder / sent.file).read_bytes())
            variable.set(self._values[sent.file])


def _digest_of(value: Any) -> str | None:
    try:
        return _digest(_dump(value)[0])
    except Exception:  # noqa: BLE001 - so it is not the value that was sent
        return None
