"""All that a command and its workers need, in the session's folder: a config, and pickles.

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

from . import _agents, _native, _play_options, _sweeps
from ._checkpoints import Checkpoints
from ._environments import as_suite
from ._errors import Error
from ._files import CALLER, CONFIG
from ._fingerprint import fingerprint
from ._flags import flags
from ._native import Game
from ._pool import worker_count
from ._session import Finished, Session, python

# Options under which a later call compares its agents and its game with this call's.
STORING = ("out", "against", "history")
# Under `debug`, a person may be stepping through a move.
NO_LIMIT = "30days"
NO_BATCHES = "gets batches of one in a built-in game; for full ones, use the game from ts.openspiel"


class Job:
    def __init__(self, session: Session, game: Any, options: dict[str, Any]) -> None:
        from ._pickling import Sender

        self.session = session
        self.folder = session.folder
        self.play, self.options = _play_options.split(options)
        self.suite = as_suite(game)
        self.is_hosted = bool(self.suite)
        self.is_old_folder = _is_old_folder(options)
        self.has_async_agent = False
        self.sender = Sender(self.folder)
        self.values: dict[str, Any] = {}
        """What the workers load, by its file's name."""
        self.settings: dict[str, Any] = {}
        self.agents: dict[str, Any] = {}
        self.flags: list[str] = []
        self._set_game(game)

    def execute(self, command: str, options: dict[str, Any], progress: bool | None) -> Finished:
        """Runs the command, with these options in place of the call's own."""
        options = self.options | options
        threads, in_flight = self._share_games(options.get("threads"))
        options["threads"] = threads
        if self.play.debug and not self.is_hosted:
            options["move_limit"] = options.get("move_limit") or NO_LIMIT
        settings = self._settings_of_workers(in_flight)
        arguments = [command, *self._config(settings), *self.flags, *flags(command, options)]
        if not self.play.debug:
            return self.session.execute(arguments, progress, warns=not self.play.is_part)
        from ._debug import execute_here
        from ._worker.job import Job as WorkersJob

        job = WorkersJob(self.folder, settings, self.values)
        return execute_here(self.session, job, arguments, progress)

    def _share_games(self, threads: Any) -> tuple[Any, int | None]:
        """The threads, and each one's games in flight. Games that only wait need no second process."""
        in_flight = self.play.in_flight
        if self.play.debug:
            return 1, None
        if not self.is_hosted:
            # A bot plays one game at a time.
            return in_flight or (worker_count() if threads is None else threads), None
        if threads is None:
            threads = worker_count() or (1 if in_flight or self.has_async_agent else None)
        if not in_flight or not isinstance(threads, int) or threads < 1:
            return threads, in_flight
        return min(threads, in_flight), max(1, in_flight // threads)

    def _settings_of_workers(self, in_flight: int | None) -> dict[str, Any]:
        self.session.calls += 1
        if self.play.void_on:
            self._save("void_on", self.play.void_on, "`void_on`")
        return {
            "call": self.session.calls,
            "is_kept": self.session.keeps_workers,
            "folder": os.getcwd(),
            "path": list(map(str, sys.path)),
            "argv": list(map(str, sys.argv)),
            "in_flight": in_flight,
            "retry_illegal": self.play.retry_illegal,
            "voids": bool(self.play.void_on),
            "debug": self.play.debug,
        }

    def add_role(self, role: str, agent: Any) -> str | None:
        """Returns the name or spec by which the command knows a check's candidate or baseline."""
        if agent is None or (isinstance(agent, str) and not (self.is_hosted and agent == "random")):
            return agent
        self.add(role, agent)
        return role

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
        elif isinstance(agent, Checkpoints):
            if len(self.suite) > 1:
                raise Error(f"`{name}`: checkpoints play a suite only in ts.run, of solo games")
            self.add(name, agent.as_sweep(self.task))
        elif isinstance(agent, Mapping) and "kind" in agent:
            self._enter(name, agent)
        elif isinstance(agent, Mapping):
            self._add_sweep(name, "step", agent)
        elif isinstance(agent, (list, tuple)):
            self._add_checkpoints(name, agent)
        elif agent is _agents.random and not self.is_hosted:
            self._enter(name, "random")
        else:
            if isinstance(agent, _agents.Batched) and not self.is_hosted:
                print(f"warning: `{name}` {NO_BATCHES}", file=sys.stderr)
            self._save(self._stem(name), agent, f"the agent `{name}`")
            self._enter(name, self._entry(self._stem(name)))

    def _config(self, settings_of_workers: dict[str, Any]) -> list[str]:
        """Writes the config if one is needed, and returns the arguments that name it."""
        if not self.settings and not self.agents:
            return []
        (self.folder / CALLER).write_text(json.dumps(settings_of_workers))
        keys = json.dumps(self.settings | {"agents": self.agents}, default=_plain)
        try:
            (self.folder / CONFIG).write_text(_native.config_text(keys), encoding="utf-8")
        except ValueError:
            raise Error("an agent's table may hold only text, finite numbers and lists") from None
        return [str(self.folder / CONFIG)]

    def _set_game(self, game: Any) -> None:
        if self.suite:
            self._set_host()
            return
        if self.play.void_on:
            raise Error("a built-in game can't be voided; leave `void_on` out, or use ts.openspiel")
        for one in game if isinstance(game, (list, tuple)) else [game]:
            if not isinstance(one, (str, Game)):
                raise TypeError(
                    f"{one!r:.100} is no built-in game; use names such as 'connect4', or else "
                    "only games from ts.openspiel, ts.pettingzoo, ts.gymnasium or ts.game"
                )
            self.task = one if isinstance(one, str) else one.spec
            self.flags.append(f"--game={self.task}")

    def _set_host(self) -> None:
        first, *others = self.suite
        self.task = first.name
        if others:
            for game in self.suite:
                self._save(f"rules-{game.name}", game.rules, f"the game `{game.name}`")
            self.settings["host"] = [*_worker("host"), "rules-{task}"]
            self.settings["tasks"] = [game.name for game in self.suite]
        else:
            stem = "game" if self.is_old_folder else "rules"
            self._save(stem, first.rules, "the game")
            self.settings["host"] = [*_worker("host"), stem, first.name]
        # When it is set, this is also the time that the workers have to load their models.
        self.settings["game_limit"] = NO_LIMIT if self.play.debug else "10m"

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
        axis, numbered = _sweeps.number(agents)
        if axis:
            self._add_sweep(name, axis, numbered)
            return
        for number, agent in numbered.items():
            stem = f"{self._stem(name)}-{number}"
            self._save(stem, agent, f"the agent `{name}-{number}`")
            self._enter(f"{name}-{number}", self._entry(stem))

    def _add_sweep(self, name: str, axis: str, agents: Mapping[Any, Any]) -> None:
        stem = self._stem(name)
        for step, agent in agents.items():
            if not re.fullmatch(r"[\w.+-]{1,40}", str(step)):
                raise Error(f"`{name}`: {step!r} is no training step; use a number")
            self._save(f"{stem}-{step}", agent, f"the agent `{name}-{step}`")
        params = {axis: list(map(str, agents))}
        self._enter(name, self._entry(f"{stem}-{{{axis}}}") | {"params": params})

    def _entry(self, stem: str) -> dict[str, Any]:
        if self.is_hosted:
            return {"kind": "hosted", "text": stem}
        return {"kind": "exec", "command": [*_worker("bot"), stem]}

    def _enter(self, name: str, entry: Any) -> None:
        if name in self.agents:
            raise Error(f"two agents are named `{name}`; give one another name")
        self.agents[name] = entry

    def _save(self, stem: str, value: Any, what: str) -> None:
        self.values[stem] = value
        self.has_async_agent |= _agents.is_async(value)
        is_stored = any(map(self.options.get, STORING))
        if self.play.debug and not is_stored:
            return
        try:
            identify = self.sender.send(value, stem)
        except Exception as error:
            fix = "" if "ts.bot" in str(error) else "; build what it needs there, with ts.lazy"
            raise Error(f"{what} can't be sent to the workers: {error}{fix}") from error
        # topseed hashes the files that a config names, so this one stands for the code.
        retries = f" {self.play.retry_illegal} retries" if self.play.retry_illegal else ""
        if self.is_old_folder:
            text = fingerprint(value, with_secrets=True) if self.options.get("out") else ""
            (self.folder / stem).write_text(text + retries)
        elif is_stored:
            (self.folder / stem).write_text(identify() + retries)

    def _stem(self, name: str) -> str:
        """A file name that no other agent has, even where case is ignored."""
        prefix = "agent" if self.is_old_folder else "code"
        plain = re.sub(r"[^a-z0-9]", "", name.lower())[:40]
        if plain == name:
            return f"{prefix}_{plain}"
        return (
            f"{prefix}_{plain}_{blake2b(name.encode(errors='replace'), digest_size=6).hexdigest()}"
        )


def _worker(role: str) -> list[str]:
    return [python(), "-m", f"{__package__}._worker", role]


def _is_old_folder(options: Mapping[str, Any]) -> bool:
    """Whether the call goes on from a folder of release 0.1.1, whose fingerprints left modules out.

    Such a folder is known by the names that it has for its agents' files.
    """
    folders = [] if options.get("update") else [options.get("against")]
    if options.get("resume") or options.get("redo"):
        folders.append(options.get("out"))
    for folder in map(Path, filter(None, folders)):
        for pattern in ("run.json", "*/run.json", "tasks/*/run.json"):
            for manifest in folder.glob(pattern):
                text = manifest.read_text(encoding="utf-8", errors="replace")
                return re.search(r'("text":|"bot",)\s*"agent_', text) is not None
    return False


def _plain(value: Any) -> Any:
    """What JSON has no form for, such as a range, a path or one of NumPy's numbers."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, range) else str(value)
