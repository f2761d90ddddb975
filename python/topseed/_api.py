"""`run`, `check` and `report`: the commands of those names, as functions."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _checkpoints, _native, _tables
from ._environments import Environment, as_suite
from ._errors import Error
from ._files import OUT
from ._flags import flags
from ._job import Job
from ._native import Game
from ._pool import session, shared_workers
from ._results import Result, Verdict, read_folder

AnyGame = Environment | Game | str | Sequence[Environment | Game | str] | Mapping[str, Environment]
Agents = Mapping[str, Any] | Sequence[Any]
Folder = str | os.PathLike[str]

# Keywords of `report` that also change how games are played and stored.
SCORING = ("lower_is_better", "failure_score", "zero_is_real")
ALL_GAMES = "games.csv"
FORFEITS = "forfeits.csv"


def run(
    game: AnyGame,
    agents: Agents | None = None,
    *,
    out: Folder | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Plays a tournament and ranks the agents. A list of games is a suite.

    `options` are the flags of `topseed run`, such as `games`, `seed`, `move_limit`, `threads` and
    `resume`, and `in_flight`, `retry_illegal`, `void_on` and `debug`. Without `out`, nothing is left
    on disk.
    """
    if out is None and (options.get("resume") or options.get("redo")):
        raise Error("there is nothing to resume without `out`; name the run's folder")
    suite = as_suite(game)
    options = _with_real_zeros(options) if _has_episodes(suite) else options
    named = agents if isinstance(agents, Mapping) else {}
    has_checkpoints = any(isinstance(agent, _checkpoints.Checkpoints) for agent in named.values())
    if has_checkpoints and suite and all(task.is_solo for task in suite):
        return _run_experiment(suite, named, out, progress, options)
    if len(suite) == 1:
        options.setdefault("title", suite[0].name)
    # A suite's own report has the usual scale.
    is_scaled = options.get("normalize") is not None
    scale = {"normalize": options.pop("normalize", None)}
    with session(alone=bool(options.get("debug"))) as command:
        folder = command.folder / OUT if out is None else Path(out)
        job = Job(command, game, options | {"out": out})
        job.add_all(agents)
        finished = job.execute("run", {"out": folder}, progress)
        if is_scaled:
            shown = {key: options[key] for key in _native.keywords("report") if key in options}
            shown |= _tables.with_scale_file(scale, command.folder) | {"out": folder}
            arguments = ["report", *flags("report", shown), "--", str(folder)]
            finished = command.execute(arguments, progress=False)
        return Result(read_folder(folder), finished.output)


def _has_episodes(suite: list[Environment]) -> bool:
    return bool(suite) and all(task.is_solo and task.has_returns for task in suite)


def _with_real_zeros(options: dict[str, Any]) -> dict[str, Any]:
    """The options for episodes. One that earns 0 has not failed, so no warning should say so."""
    is_asked = options.get("failure_score") is not None or options.get("lower_is_better")
    return options if is_asked else {"zero_is_real": True} | options


def _run_experiment(
    suite: list[Environment],
    agents: Mapping[str, Any],
    out: Folder | None,
    progress: bool | None,
    options: dict[str, Any],
) -> Result:
    """Plays each training run on its task, and ranks all their games as one table."""
    for key in ("redo", "gauntlet", "history", "budget", "retire", "shard"):
        if options.get(key):
            raise Error(f"`{key}` can't be used with ts.checkpoints; leave it out")
    keywords = _native.keywords("report")
    shown = {key: value for key, value in options.items() if key in keywords}
    played = {key: value for key, value in options.items() if key not in shown or key in SCORING}
    rows: list[list[str]] = []
    forfeits: list[list[str]] = []
    kept: dict[str, bytes] = {}
    with shared_workers():
        for part in _checkpoints.parts(suite, agents):
            folder = None if out is None else Path(out, part.folder)
            result = run(
                part.game,
                part.agents,
                out=folder,
                progress=progress,
                formats="none",
                is_part=True,
                **played,
            )
            rows += part.rows(result)
            forfeits += part.forfeits(result)
            way = Path(part.folder).as_posix()
            kept |= {f"{way}/{name}": content for name, content in result.files.items()}
        with session() as command:
            # A role that no path has, or a task that all share, gets no column.
            columns = list(zip(_checkpoints.HEADINGS, *rows, strict=True))
            columns = [column for column in columns if any(column[1:])]
            columns = [column for column in columns if column[0] != "task" or len(suite) > 1]
            headings, *table = zip(*columns, strict=True)
            games = _tables.write(command.folder / ALL_GAMES, headings, table)
            folder = command.folder / OUT if out is None else Path(out)
            shown = {"title": suite[0].name if len(suite) == 1 else None} | shown | {"out": folder}
            shown = _tables.with_scale_file(shown, command.folder)
            finished = command.execute(["report", *flags("report", shown), str(games)], False)
            notes = _tables.write(command.folder / FORFEITS, _checkpoints.NOTE_HEADINGS, forfeits)
            kept[FORFEITS] = notes.read_bytes()
            return Result(kept | read_folder(folder) | _games_in(games), finished.output)


def check(
    game: AnyGame | None = None,
    agents: Agents | None = None,
    *,
    candidate: Any = None,
    baseline: Any = None,
    results: Any = None,
    out: Folder | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Verdict:
    """Tests whether `candidate` is weaker than `baseline`, playing until the games can tell.

    Each is an agent, or a name among `agents` or in `results`, which is a DataFrame or a path.
    `options` are the flags of `topseed check`, such as `tolerance`, `max_games` and `against`.
    """
    if game is None and results is None:
        raise TypeError("ts.check needs a game to play, or `results` to judge")
    with session(alone=bool(options.get("debug"))) as command:
        folder = command.folder / OUT if out is None else Path(out)
        roles = {"candidate": candidate, "baseline": baseline}
        if results is not None:
            options |= {"results": _tables.results_paths([results], command.folder)[0], "out": out}
            arguments = flags("check", options | roles | {"json": True})
            finished = command.execute(["check", *arguments], progress)
        else:
            options = _with_real_zeros(options) if _has_episodes(as_suite(game)) else options
            job = Job(command, game, options | {"out": out})
            job.add_all(agents)
            names = {role: job.add_role(role, agent) for role, agent in roles.items()}
            saving = {"out": out if options.get("update") else folder, "json": True}
            finished = job.execute("check", names | saving, progress)
        return Verdict(read_folder(folder), json.loads(finished.output), finished.code == 0)


def report(source: Any, /, *more: Any, out: Folder | None = None, **options: Any) -> Result:
    """Ranks games that are already played: DataFrames, result files or run folders.

    `options` are the flags of `topseed report`, such as `anchor`, `title` and `lower_is_better`.
    `normalize` may be a dict of each task's `(low, high)`.
    """
    with session() as command:
        folder = command.folder / OUT if out is None else Path(out)
        paths = _tables.results_paths([source, *more], command.folder)
        if all(map(_tables.is_npz, [source, *more])):
            options = _with_real_zeros(options)
        options = _tables.with_scale_file(options, command.folder) | {"out": folder}
        arguments = [*flags("report", options), "--", *map(str, paths)]
        finished = command.execute(["report", *arguments], progress=False)
        games = {} if more else _games_in(paths[0])
        return Result(read_folder(folder) | games, finished.output)


def _games_in(source: Path) -> dict[str, bytes]:
    """The games and forfeits of a report's run folder or table. A report stores none."""
    if source.suffix == ".csv" and source.is_file():
        return {"results.csv": source.read_bytes()}
    tables = [source / "results.csv", source / FORFEITS]
    return {table.name: table.read_bytes() for table in tables if table.is_file()}
