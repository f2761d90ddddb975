"""`checkpoints`: the models of a whole experiment, by task, training run and step."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from . import _patterns
from ._agents import Lazy
from ._environments import Environment
from ._errors import Error
from ._results import Result

ROLES = ["agent", "task", "run", "step", "deal"]
HEADINGS = [*ROLES, "score", "status"]
NOTE_HEADINGS = [*ROLES, "note"]


@dataclass(frozen=True)
class Checkpoints:
    """The agents that `load(path)` builds from the files that match. `checkpoints` makes one."""

    load: Callable[[str], Any]
    pattern: str
    files: list[tuple[str, dict[str, str]]]

    def by_run(self, task: str) -> dict[str, dict[str, Lazy]]:
        """A task's agents by run and by step. A role that the paths lack is empty."""
        # RL Zoo writes ALE/Pong-v5 as ALE-Pong-v5, and no path has a game's options.
        plain = task.partition("(")[0]
        names = {task, plain, plain.replace("/", "-"), plain.rpartition("/")[2]}
        runs: dict[str, dict[str, Lazy]] = {}
        for path, roles in sorted(self.files, key=lambda file: int(file[1].get("step", 0))):
            if roles.get("task", task) in names:
                step = str(int(roles["step"])) if "step" in roles else ""
                runs.setdefault(roles.get("run", ""), {})[step] = Lazy(self.load, (path,))
        if not runs:
            tasks = ", ".join(sorted({roles["task"] for _, roles in self.files}))
            raise Error(f"{self.pattern}: no file is of the task `{task}`; there are: {tasks}")
        return runs

    def as_sweep(self, task: str) -> Any:
        """One run's checkpoints by step, as the agents of one tournament."""
        (_, by_step), *others = self.by_run(task).items()
        if others:
            raise Error(
                f"{self.pattern}: several training runs are ranked only by ts.run, in solo games; "
                "write one run in place of {run}"
            )
        return by_step.get("", by_step)


def checkpoints(load: Callable[[str], Any], pattern: str | os.PathLike[str], /) -> Checkpoints:
    """The agents that `load(path)` builds from each file that matches `pattern`.

    It may have the roles `{task}`, `{run}` and `{step}`, as in "logs/{task}_{run}/model_{step}.zip".
    """
    if not callable(load):
        raise TypeError(f"ts.checkpoints needs a function load(path), not {load!r}")
    pattern = os.fspath(pattern)
    return Checkpoints(load, pattern, _patterns.find(pattern, ("task", "run", "step")))


@dataclass(frozen=True)
class Part:
    """One training run of one agent on one task. Its steps are played as one tournament."""

    agent: str
    game: Environment
    run: str
    by_step: dict[str, Any]

    @property
    def folder(self) -> str:
        names = [self.game.name, self.agent, *filter(None, [self.run])]
        escaped = (re.sub(r"[^\w-]", lambda c: f"%{ord(c[0]):02x}", name) for name in names)
        return os.path.join("runs", *escaped)

    @property
    def agents(self) -> dict[str, Any]:
        return {self._name(step): agent for step, agent in self.by_step.items()}

    def rows(self, played: Result) -> Iterator[list[str]]:
        """Its games, under `HEADINGS`."""
        for roles, game in self._read(played.files["results.csv"]):
            yield [*roles, "", "ERROR"] if game["fault"] else [*roles, game["score"], "OK"]

    def forfeits(self, played: Result) -> list[list[str]]:
        """Its forfeits, under `NOTE_HEADINGS`."""
        return [[*roles, game["note"]] for roles, game in self._read(played.files["forfeits.csv"])]

    def _read(self, table: bytes) -> Iterator[tuple[list[str], dict[str, str]]]:
        """Each row of a table, after its `ROLES`."""
        steps = {self._name(step): step for step in self.by_step}
        only = next(iter(self.by_step)) if len(steps) == 1 else None
        for game in csv.DictReader(io.StringIO(table.decode())):
            # A name that a spreadsheet would take for a formula is stored behind a quote.
            step = steps[game["agent"].removeprefix("'")] if only is None else only
            yield [self.agent, self.game.name, self.run, step, game["deal"]], game

    def _name(self, step: str) -> str:
        return f"{self.agent}-{step}" if step else self.agent


def parts(games: list[Environment], agents: Mapping[str, Any]) -> list[Part]:
    """Each training run on each task. Any other agent is one part, with no run or step."""
    found = []
    for game in games:
        for name, agent in agents.items():
            runs = agent.by_run(game.name) if isinstance(agent, Checkpoints) else {"": {"": agent}}
            found += [Part(str(name), game, run, by_step) for run, by_step in runs.items()]
    return found
