"""A call's game, agents and settings, as a worker loads them."""

import json
import os
import sys
from copy import deepcopy
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from .._agents import Agent, Batched, Lazy
from .._pickling import Parcel, Receiver
from .command import WARNINGS
from .freshness import Freshness, Sources
from .streams import seed_libraries

CALLER = "caller.json"


class StaleWorkerError(Exception):
    """A file that this process has loaded has changed, so only a new one can play this call."""


class Job:
    """What the workers of one call share. Under `debug`, the caller holds it in memory."""

    def __init__(self, folder: Path, settings: dict[str, Any], values: dict[str, Any]) -> None:
        self.folder = folder
        self.settings = settings
        self._values = values
        self.lazy: set[str] = set()
        """The names of what has been loaded by building it."""

    def refresh(self) -> bool:
        """Says whether another call has begun."""
        return False

    def load(self, name: str, is_spare: bool = False) -> Any:
        """With `is_spare`, it is never one that was loaded before."""
        value = self._values[name]
        if isinstance(value, Lazy):
            self.lazy.add(name)
        return build(value)

    def copy(self, name: str, agent: Any) -> Any:
        """Another of an agent that remembers its game."""
        try:
            return deepcopy(agent)
        except Exception:  # noqa: BLE001 - it holds a connection, say
            return self.load(name, is_spare=True)

    def warn(self, text: str) -> None:
        with open(self.folder / WARNINGS, "a", encoding="utf-8") as warnings:
            print(text, file=warnings)


class JobFolder(Job):
    """The files of a call. Opening them moves to the caller's folder and import path."""

    def __init__(self) -> None:
        super().__init__(Path.cwd(), {}, {})
        # Or else an agent's first `ts.seat()` would import it, on the clock.
        import_module(".._public", __package__)
        self._freshness: Freshness | None = None
        self._built: dict[str, tuple[Any, Sources]] = {}
        """By its parcel's digest, what this call has built, and the files that it was built from."""
        self._built_before = self._built
        self.refresh()

    def refresh(self) -> bool:
        settings = json.loads((self.folder / CALLER).read_bytes())
        if settings["call"] == self.settings.get("call"):
            return False
        if self._freshness and not self._freshness.holds():
            raise StaleWorkerError("a module or a file that this worker had loaded has changed")
        self.settings = settings
        sys.path[:] = settings["path"]
        sys.argv[:] = settings["argv"]
        os.chdir(settings["folder"])
        self._receiver = Receiver(self.folder)
        self._built_before, self._built = self._built, {}
        if settings["is_kept"] and not self._freshness:
            self._freshness = Freshness(self.folder)
        return True

    def load(self, name: str, is_spare: bool = False) -> Any:
        parcel = self._receiver.receive(name)
        loaded = parcel.open()
        if not isinstance(loaded.agent if isinstance(loaded, Batched) else loaded, Lazy):
            return loaded
        self.lazy.add(name)
        if is_spare or not self._freshness:
            return build(loaded)
        return self._build_once(parcel, loaded, self._freshness)

    def copy(self, name: str, agent: Any) -> Any:
        """Unpickling also copies what a function refers to, which `deepcopy` doesn't."""
        is_object = name in self.lazy and not hasattr(agent, "__code__")
        return super().copy(name, agent) if is_object else self.load(name, is_spare=True)

    def _build_once(self, parcel: Parcel, recipe: Any, freshness: Freshness) -> Any:
        key = parcel.digest()
        kept = self._built_before.pop(key, None)
        if not kept or not freshness.are_current(kept[1]):
            # The old model's memory is freed first.
            del kept
            with freshness.reading_for(recipe) as files:
                kept = build(recipe), files
        self._built[key] = kept
        return kept[0]


def build(loaded: Any) -> Any:
    if isinstance(loaded, Batched) and isinstance(loaded.agent, Lazy):
        return replace(loaded, agent=build(loaded.agent))
    if not isinstance(loaded, Lazy):
        return loaded
    # A model that starts with random weights must be the same one in every worker.
    seed_libraries(0)
    return loaded.build()


def require_callable(agent: Any) -> Agent:
    if not callable(agent):
        raise TypeError(f"{agent!r:.200} is no agent; use a function f(observation, legal, rng)")
    checked: Agent = agent
    return checked
