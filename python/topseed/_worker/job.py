"""A call's game, agents and settings, as a worker loads them."""

import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._agents import Agent, Batched, Lazy
from .._errors import VersionError
from .._files import CALLER, REFUSAL, WARNINGS
from .._pickling import Parcel, Receiver
from .streams import seed_libraries

if TYPE_CHECKING:
    from .freshness import Freshness, Model


class StaleWorkerError(Exception):
    """A file that this process has loaded may have changed, so only a new one can play this call."""


class Job:
    """What the workers of one call share. Under `debug`, the caller holds it in memory."""

    def __init__(self, folder: Path, settings: dict[str, Any], values: dict[str, Any]) -> None:
        self.folder = folder
        self.settings = settings
        self._values = values
        self.lazy: set[str] = set()
        """The names of the lazy agents and games that have been loaded."""

    def refresh(self) -> bool:
        """Says whether another call has begun."""
        return False

    def loading(self) -> AbstractContextManager[None]:
        """What is read within this block is not read by a game."""
        return nullcontext()

    def load(self, name: str, is_spare: bool = False) -> Any:
        """The agent or game of this name. With `is_spare`, never one that was loaded before."""
        value = self._values[name]
        if isinstance(value, Lazy):
            self.lazy.add(name)
        return build(value)

    def copy(self, name: str, agent: Any) -> Any:
        """A copy of an agent that remembers its game."""
        try:
            return deepcopy(agent)
        except Exception:  # noqa: BLE001 - it holds a connection, say
            return self.load(name, is_spare=True)

    def warn(self, text: str) -> None:
        with open(self.folder / WARNINGS, "a", encoding="utf-8") as warnings:
            print(text, file=warnings)

    def refuse(self, error: VersionError) -> None:
        """Has the call raise this error, where topseed would only count a forfeit or a lost game."""
        (self.folder / REFUSAL).write_text(str(error), encoding="utf-8")


class JobFolder(Job):
    """The files of a call. Opening them moves to the caller's folder and import path."""

    def __init__(self) -> None:
        super().__init__(Path.cwd(), {}, {})
        self._receiver = Receiver(self.folder)
        self._freshness: Freshness | None = None
        self._built: dict[str, Model] = {}
        """What this call has built, by its parcel's digest."""
        self._built_before = self._built
        self.refresh()

    def refresh(self) -> bool:
        with self.loading():
            settings = json.loads((self.folder / CALLER).read_bytes())
        if settings["call"] == self.settings.get("call"):
            return False
        if self._freshness and not self._freshness.begin_call(self._receiver.modules()):
            raise StaleWorkerError("a module or a file that this worker loaded may have changed")
        if self._freshness and self._freshness.take_unseen_reads():
            self._built = {}
        self.settings = settings
        sys.path[:] = settings["path"]
        sys.argv[:] = settings["argv"]
        os.chdir(settings["folder"])
        self._receiver = Receiver(self.folder)
        self._built_before, self._built = self._built, {}
        if settings["is_kept"] and not self._freshness:
            from .freshness import Freshness

            self._freshness = Freshness(self.folder)
        return True

    def load(self, name: str, is_spare: bool = False) -> Any:
        with self.loading():
            return self._load(name, is_spare)

    def loading(self) -> AbstractContextManager[None]:
        return self._freshness.loading() if self._freshness else super().loading()

    def _load(self, name: str, is_spare: bool) -> Any:
        parcel = self._receiver.receive(name)
        loaded = parcel.open()
        if not isinstance(loaded.agent if isinstance(loaded, Batched) else loaded, Lazy):
            return loaded
        self.lazy.add(name)
        if is_spare or not self._freshness:
            return build(loaded)
        return self._build_once(parcel, loaded, self._freshness)

    def copy(self, name: str, agent: Any) -> Any:
        """Loads a function again, since `deepcopy` would share what it refers to."""
        is_object = name in self.lazy and not hasattr(agent, "__code__")
        return super().copy(name, agent) if is_object else self.load(name, is_spare=True)

    def _build_once(self, parcel: Parcel, recipe: Any, freshness: "Freshness") -> Any:
        key = parcel.digest()
        kept = self._built_before.pop(key, None)
        if not kept or not freshness.is_current(kept):
            # The old model's memory is freed first.
            del kept
            kept = freshness.build(build, recipe)
        self._built[key] = kept
        return kept.value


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
