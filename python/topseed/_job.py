"""A temporary folder with all that the command and its workers need: a config, and pickles.

The workers start in that folder, so a stored run names no path that is gone afterwards.
"""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from . import _agents
from ._agents import Lazy
from ._command import CONFIG, Error, python
from ._environments import Environment
from ._fingerprint import fingerprint
from ._native import Game


class Job:
    def __init__(self, folder: Path, game: Any, is_stored: bool) -> None:
        self.folder = folder
        self.is_stored = is_stored
        self.is_hosted = isinstance(game, Environment)
        self.settings: list[str] = []
        self.agents: list[str] = []
        self.flags: list[str] = []
        self._set_game(game)

    def add_all(self, agents: Any) -> None:
        if isinstance(agents, Mapping):
            for name, agent in agents.items():
                self.add(str(name), agent)
        elif isinstance(agents, Sequence) and not isinstance(agents, str):
            for agent in agents:
                self._add_unnamed(agent)
        elif agents is not None:
            raise TypeError('give the agents by name, as in {"mine": policy, "random": ts.random}')

    def add(self, name: str, agent: Any) -> None:
        if isinstance(agent, str):
            self._add_spec(name, agent)
        elif isinstance(agent, Mapping) and "kind" in agent:
            self._enter(name, agent)
        elif isinstance(agent, Mapping):
            self._add_sweep(name, "step", agent)
        elif isinstance(agent, (list, tuple)):
            self._add_checkpoints(name, agent)
        elif agent is _agents.random and not self.is_hosted:
            self._enter(name, "random")
        else:
            self._save(_stem(name), agent, f"the agent `{name}`")
            self._enter(name, self._entry(_stem(name)))

    def arguments(self) -> list[str]:
        if not self.settings and not self.agents:
            return self.flags
        caller = {"folder": os.getcwd(), "path": list(map(str, sys.path)), "argv": sys.argv}
        (self.folder / "caller.json").write_text(json.dumps(caller))
        config = self.folder / CONFIG
        config.write_text("\n".join([*self.settings, "[agents]", *self.agents]), encoding="utf-8")
        return [str(config), *self.flags]

    def _set_game(self, game: Any) -> None:
        if isinstance(game, Environment):
            self._save("game", game.rules, "the game")
            self.settings.append(f"host = {_toml([*_worker('host'), 'game', game.name])}")
            # Said outright, it also gives the workers that long to load their models.
            self.settings.append('game_limit = "10m"')
            return
        for one in game if isinstance(game, (list, tuple)) else [game]:
            if not isinstance(one, (str, Game)):
                raise TypeError(
                    f"{one!r:.100} is no built-in game; use a name such as 'connect4', "
                    "or one game from ts.openspiel, ts.pettingzoo, ts.gymnasium or ts.game"
                )
            self.flags.append(f"--game={one if isinstance(one, str) else one.spec}")

    def _add_unnamed(self, agent: Any) -> None:
        name = agent if isinstance(agent, str) else getattr(agent, "__name__", "<lambda>")
        if name == "<lambda>":
            raise TypeError(f'{agent!r:.100} has no name; give the agents as {{"name": agent}}')
        if isinstance(agent, str) and not self.is_hosted:
            self.flags.append(f"--agent={agent}")
        else:
            self.add(name, agent)

    def _add_spec(self, name: str, spec: str) -> None:
        if self.is_hosted and spec == "random":
            self.add(name, _agents.random)
        elif self.is_hosted:
            raise Error(f"`{name}`: {spec!r} can play only built-in games; use a Python function")
        elif ":" in name:
            self._enter(name, spec)
        else:
            # A path in a flag is relative to the caller's folder, and not to this one.
            self.flags.append(f"--agent={name}={spec}")

    def _add_checkpoints(self, name: str, agents: Sequence[Any]) -> None:
        if steps := _steps(agents):
            self._add_sweep(name, "step", dict(sorted(zip(steps, agents, strict=True))))
        else:
            self._add_sweep(name, "checkpoint", dict(enumerate(agents, 1)))

    def _add_sweep(self, name: str, axis: str, agents: Mapping[Any, Any]) -> None:
        for step, agent in agents.items():
            if not re.fullmatch(r"[\w.+-]{1,40}", str(step)):
                raise Error(f"`{name}`: {step!r} is no training step; use a number")
            self._save(f"{_stem(name)}-{step}", agent, f"the agent `{name}-{step}`")
        params = {axis: list(map(str, agents))}
        self._enter(name, self._entry(f"{_stem(name)}-{{{axis}}}") | {"params": params})

    def _entry(self, stem: str) -> dict[str, Any]:
        if self.is_hosted:
            return {"kind": "hosted", "text": stem}
        return {"kind": "exec", "command": [*_worker("bot"), stem]}

    def _enter(self, name: str, entry: Any) -> None:
        self.agents.append(f"{_toml(name)} = {_toml(entry)}")

    def _save(self, stem: str, value: Any, what: str) -> None:
        from ._pickling import save

        try:
            save(value, self.folder / f"{stem}.pickle")
        except Exception as error:
            fix = "" if "ts.bot" in str(error) else "; build what it needs there, with ts.lazy"
            raise Error(f"{what} can't be sent to the workers: {error}{fix}") from error
        # topseed watches the files that a config names, so this one stands for the code.
        (self.folder / stem).write_text(fingerprint(value) if self.is_stored else "")


def _worker(role: str) -> list[str]:
    return [python(), "-m", f"{__package__}._worker", role]


def _stem(name: str) -> str:
    """A file name that no other agent has, even where case is ignored."""
    plain = re.sub(r"[^a-z0-9]", "", name.lower())[:40]
    if plain == name:
        return f"agent_{plain}"
    return f"agent_{plain}_{blake2b(name.encode(errors='replace'), digest_size=6).hexdigest()}"


def _steps(agents: Sequence[Any]) -> list[int] | None:
    """The steps of lazy agents whose arguments differ in one whole number, and in nothing else."""
    if not all(isinstance(agent, Lazy) for agent in agents):
        return None
    pieces = [re.split(r"(\d+)", _plain_arguments(agent)) for agent in agents]
    if len({len(parts) for parts in pieces}) != 1:
        return None
    varying = [column for column in zip(*pieces, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(text.isdecimal() for text in varying[0]):
        return None
    steps = [int(text) for text in varying[0]]
    return steps if len(set(steps)) == len(steps) else None


def _plain_arguments(agent: Lazy) -> str:
    values = [*agent.args, *agent.kwargs.values()]
    return " ".join(str(value) for value in values if isinstance(value, (str, int, os.PathLike)))


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(value[key])}" for key in value) + " }"
    if isinstance(value, (list, tuple, range)):
        return "[" + ", ".join(map(_toml, value)) + "]"
    plain = value if isinstance(value, (int, float)) else str(value)
    return json.dumps(plain, ensure_ascii=False)
