"""`run`, `check` and `report`: the commands of those names, as functions."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._environments import Environment
from ._errors import Error
from ._flags import flags
from ._job import Job
from ._native import Game
from ._results import Result, Verdict, read_folder
from ._session import OUT, session

AnyGame = Environment | Game | str | Sequence[Game | str]
Agents = Mapping[str, Any] | Sequence[Any]
Folder = str | os.PathLike[str]


def run(
    game: AnyGame,
    agents: Agents | None = None,
    *,
    out: Folder | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Plays a tournament and ranks the agents.

    `options` are the flags of `topseed run`, such as `games`, `seed`, `move_limit`, `threads` and
    `resume`. Without `out`, nothing is left on disk.
    """
    if out is None and (options.get("resume") or options.get("redo")):
        raise Error("there is nothing to resume without `out`; name the run's folder")
    with session() as command:
        job = Job(command.folder, game, options | {"out": out})
        job.add_all(agents)
        folder = command.folder / OUT if out is None else Path(out)
        if isinstance(game, Environment):
            options.setdefault("title", game.name)
        arguments = ["run", *job.arguments(), *flags("run", options | {"out": folder})]
        finished = command.execute(arguments, progress)
        return Result(read_folder(folder), finished.output)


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
    with session() as command:
        folder = command.folder / OUT if out is None else Path(out)
        roles = {"candidate": candidate, "baseline": baseline}
        if results is not None:
            arguments = []
            options |= roles | {"results": _as_path(results, command.folder), "out": out}
        elif game is None:
            raise TypeError("ts.check needs a game to play, or `results` to judge")
        else:
            job = Job(command.folder, game, options | {"out": out})
            job.add_all(agents)
            options |= {role: _enter(job, role, agent) for role, agent in roles.items()}
            options["out"] = out if options.get("update") else folder
            arguments = job.arguments()
        arguments += flags("check", options | {"json": True})
        finished = command.execute(["check", *arguments], progress)
        return Verdict(read_folder(folder), json.loads(finished.output), finished.code == 0)


def report(source: Any, /, *more: Any, out: Folder | None = None, **options: Any) -> Result:
    """Ranks games that are already played: DataFrames, result files or run folders.

    `options` are the flags of `topseed report`, such as `anchor`, `title` and `lower_is_better`.
    """
    with session() as command:
        folder = command.folder / OUT if out is None else Path(out)
        paths = [_as_path(one, command.folder) for one in (source, *more)]
        arguments = [*flags("report", options | {"out": folder}), "--", *map(str, paths)]
        finished = command.execute(["report", *arguments], progress=False)
        games = {} if more else _games_in(paths[0])
        return Result(read_folder(folder) | games, finished.output)


def _enter(job: Job, role: str, agent: Any) -> str | None:
    """The name or spec by which the command knows the candidate or the baseline."""
    if agent is None or (isinstance(agent, str) and not (job.is_hosted and agent == "random")):
        return agent
    job.add(role, agent)
    return role


def _as_path(source: Any, scratch: Path) -> Path:
    if isinstance(source, (str, os.PathLike)):
        return Path(source)
    if not hasattr(source, "to_csv"):
        raise TypeError(f"{source!r:.100} holds no games; give a DataFrame or a path")
    path = scratch / f"frame-{len(list(scratch.iterdir())) + 1}.csv"
    # An index with a name is a column like the others; one without is the row's number.
    source.to_csv(path, index=any(name is not None for name in source.index.names))
    return path


def _games_in(source: Path) -> dict[str, bytes]:
    """A report has no games of its own, so they are those of its run folder or table."""
    if source.suffix == ".csv" and source.is_file():
        return {"results.csv": source.read_bytes()}
    tables = [source / "results.csv", source / "forfeits.csv"]
    return {table.name: table.read_bytes() for table in tables if table.is_file()}
