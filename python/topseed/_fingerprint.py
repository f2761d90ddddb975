"""A hash of an agent's code and data, so that a resumed run notices that it has changed.

A pickle won't do: it differs with line numbers, paths and addresses.
"""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from importlib.machinery import PathFinder
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ._agents import Batched, Lazy
from ._modules import LIBRARIES, is_library_file, read_code
from ._secrets import is_secret, secrets_in_environment, without_secrets

PLAIN = (str, bytes, int, float, os.PathLike, type(None))
# `held_values` looks no further, so that it is quick for any model.
MOST_VALUES = 20_000
LARGEST_ARRAY_BYTES = 1 << 18


def fingerprint(value: Any, with_secrets: bool = False) -> str:
    """A hash of a value. Secrets are left out, since a new key makes no new agent."""
    digest = blake2b(digest_size=16)
    # Each object is kept, so that its id is not used again.
    seen: dict[int, Any] = {}
    secrets = secrets_in_environment()
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, bytes):
            digest.update(b"%d:" % len(item) + item)
        elif isinstance(item, (bool, int, float, complex, range, type(None))):
            waiting.append(repr(item).encode())
        elif isinstance(item, (str, os.PathLike)):
            text = item if with_secrets else without_secrets(os.fsdecode(item), secrets)
            waiting += [os.fsencode(text), *_hash_of_file(item)]
        elif id(item) not in seen or isinstance(item, tuple):
            seen[id(item)] = item
            waiting += [type(item).__name__.encode(), *_parts(item, with_secrets)]
    return digest.hexdigest()


def fingerprint_sources(modules: Iterable[str], paths: Iterable[Any]) -> dict[str, str]:
    """Hashes of the user's modules and scripts that an agent loads, and of their imports."""
    scripts = [os.fspath(path) for path in paths if isinstance(path, (str, os.PathLike))]
    waiting = [(path, "") for path in scripts if path.endswith(".py") and os.path.isfile(path)]
    waiting += filter(None, map(_find_source, modules))
    found = {}
    while waiting:
        path, package = waiting.pop()
        if path not in found:
            with suppress(OSError, SyntaxError, ValueError), open(path, "rb") as file:
                code = compile(file.read(), path, "exec")
                found[path] = f"{package}/{os.path.basename(path)}", fingerprint(code)
                waiting += filter(None, map(_find_source, read_code(code, package)[2]))
    return dict(sorted(found.values()))


def plain_values(value: Any) -> list[Any]:
    """The numbers, strings and small arrays that an agent holds, outside any library's objects."""
    # A NaN equals nothing, but its text does.
    values = (item for item in held_values(value) if isinstance(item, PLAIN))
    return [repr(item) if isinstance(item, float) else item for item in values]


def held_values(value: Any) -> list[Any]:
    """All that an agent holds or its code names. A library's objects are not looked into."""
    found, seen = [value], set()
    for item in islice(found, MOST_VALUES):
        if not isinstance(item, PLAIN) and id(item) not in seen:
            seen.add(id(item))
            with suppress(Exception):
                found += _own_parts(item)
    return found[:MOST_VALUES]


def _own_parts(item: Any) -> list[Any]:
    if isinstance(item, (list, tuple, deque, set, frozenset)):
        return [len(item), *islice(item, MOST_VALUES)]
    if isinstance(item, dict):
        return [len(item), *islice(item.items(), MOST_VALUES)]
    if hasattr(type(item), "__array__"):
        return [_data(item)] if item.nbytes <= LARGEST_ARRAY_BYTES else []
    kinds = (FunctionType, MethodType, CodeType, partial, type, SimpleNamespace, Lazy, Batched)
    is_own = isinstance(item, kinds) or not _is_installed(type(item))
    return _parts(item, with_secrets=True) if is_own else []


def _find_source(module: str) -> tuple[str, str] | None:
    """The file and the package of one of the user's modules. Nothing is imported."""
    spec, folders = None, list(sys.path)
    for name in module.split("."):
        spec = PathFinder.find_spec(name, folders)
        folders = list(spec.submodule_search_locations or ()) if spec else []
    if (
        not spec
        or not spec.origin
        or not spec.origin.endswith(".py")
        or is_library_file(spec.origin)
    ):
        return None
    return spec.origin, module if folders else module.rpartition(".")[0]


def _hash_of_file(path: Any) -> Iterator[bytes]:
    if os.path.isfile(path):
        digest = blake2b()
        with suppress(OSError), open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        yield digest.digest()


def _parts(item: Any, with_secrets: bool) -> list[Any]:
    if isinstance(item, (list, tuple)):
        return [len(item), *item]
    if isinstance(item, (set, frozenset)):
        return sorted(fingerprint(member, with_secrets) for member in item)
    if isinstance(item, Mapping):
        return [entry for entry in item.items() if with_secrets or not is_secret(*entry)]
    if hasattr(type(item), "_topseed_identity"):
        return [item._topseed_identity()]
    if isinstance(item, ModuleType):
        return [item.__name__]
    if isinstance(item, (type, FunctionType)) and _is_installed(item):
        return [item.__qualname__.encode(), _captured(item)]
    if isinstance(item, type):
        members = vars(item).items()
        own = {name: value for name, value in members if callable(value) or name[:1] != "_"}
        return [own, item.__bases__]
    if isinstance(item, FunctionType):
        names = [name for name in _names(item.__code__) if name in item.__globals__]
        named = [(name, item.__globals__[name]) for name in names]
        used = [value for name, value in named if with_secrets or not is_secret(name, value)]
        return [item.__code__, item.__defaults__, item.__kwdefaults__, _captured(item), used]
    if isinstance(item, CodeType):
        return [item.co_code, item.co_consts, item.co_names]
    if isinstance(item, MethodType):
        return [item.__func__, item.__self__]
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    return [type(item), _data(item)]


def _data(item: Any) -> Any:
    """An array's or a tensor's numbers, or any other object's fields."""
    with suppress(TypeError, ValueError, RuntimeError):
        array = item.detach().cpu().numpy() if hasattr(type(item), "detach") else item
        if hasattr(type(array), "__array__"):
            array = array.__array__()
            return array.tolist() if array.dtype.hasobject else array.tobytes()
    slots = [getattr(item, name, None) for name in getattr(type(item), "__slots__", ())]
    return [getattr(item, "__dict__", None), slots]


def _captured(function: Any) -> list[Any]:
    values = []
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):
            values.append(cell.cell_contents)
    return values


def _names(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for child in inner for name in _names(child))]


def _is_installed(item: Any) -> bool:
    """Whether a class or a function is a library's, which is then known by its name alone."""
    if item.__module__ == "__main__":
        return False
    module = sys.modules.get(item.__module__)
    file = getattr(module, "__file__", None)
    return file.startswith(LIBRARIES) if file else module is not None
