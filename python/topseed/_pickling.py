"""Sending functions to the workers, lambdas and closures too."""

import marshal
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also sends the code of a module that a worker could not import, as pytest can load one."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.by_value: set[ModuleType] = set()
        self.checked = set(cloudpickle.list_registry_pickle_by_value()) | {"__main__"}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle would drop the file's name, which tracebacks need.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, (FunctionType, type)) and value.__module__ not in self.checked:
            self.checked.add(value.__module__)
            module = sys.modules.get(value.__module__)
            if module and not _is_importable(module):
                cloudpickle.register_pickle_by_value(module)
                self.by_value.add(module)
        return super().reducer_override(value)


def _is_importable(module: ModuleType) -> bool:
    if not str(getattr(module, "__file__", "")).endswith(".py"):
        return True
    package = module.__name__.partition(".")[0]
    return any(finder.find_spec(package, None) for finder in sys.meta_path)


def save(value: Any, path: Path) -> None:
    if "pyspiel" in sys.modules:
        from ._games.openspiel_agents import make_picklable

        make_picklable(value)
    with path.open("wb") as file:
        pickler = _Pickler(file)
        try:
            pickler.dump(value)
        finally:
            for module in pickler.by_value:
                cloudpickle.unregister_pickle_by_value(module)
