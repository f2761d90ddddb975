"""What Python can give as results or as a scale, turned into the files that the command reads."""

import csv
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _patterns
from ._errors import Error
from ._secrets import publishable


def results_paths(sources: Sequence[Any], folder: Path) -> list[Path]:
    """A file for each DataFrame or path. Those that must be written go into `folder`."""
    agents = _agent_names([os.fspath(source) for source in sources if is_npz(source)])
    return [_results_path(source, folder, agents) for source in sources]


def is_npz(source: Any) -> bool:
    return isinstance(source, (str, os.PathLike)) and os.fspath(source).endswith(".npz")


def _agent_names(patterns: list[str]) -> dict[str, str]:
    """Names for paths without `{agent}`: the last folder with no role, or all if two clash."""
    folders = {
        pattern: [part for part in Path(pattern).parent.parts if not re.search(r"[{*]", part)]
        or [Path.cwd().name]
        for pattern in patterns
    }
    is_enough = len({own[-1] for own in folders.values()}) == len(set(map(tuple, folders.values())))
    return {
        pattern: own[-1] if is_enough else publishable(os.path.join(*own))
        for pattern, own in folders.items()
    }


def _results_path(source: Any, folder: Path, agents: dict[str, str]) -> Path:
    if is_npz(source):
        rows = list(_evaluations(os.fspath(source), agents[os.fspath(source)]))
        return write(_new_file(folder, "evaluations"), list(rows[0]), map(dict.values, rows))
    if isinstance(source, (str, os.PathLike)):
        return Path(source)
    if not hasattr(source, "to_csv"):
        raise TypeError(f"{source!r:.100} holds no games; give a DataFrame or a path")
    path = _new_file(folder, "frame")
    # An index with a name is a column like the others; one without is the row's number.
    source.to_csv(path, index=any(name is not None for name in source.index.names))
    return path


def with_scale_file(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The options, with a file in place of a `normalize` that is a dict."""
    scale = options.get("normalize")
    if not isinstance(scale, Mapping):
        return options
    for task, ends in scale.items():
        if isinstance(ends, str) or not hasattr(ends, "__len__") or len(ends) != 2:
            raise Error(f"`normalize` can't have {ends!r:.100} for `{task}`; give it (low, high)")
    rows = ([task, *ends] for task, ends in scale.items())
    return options | {"normalize": write(folder / "normalize.csv", ["task", "low", "high"], rows)}


def write(path: Path, headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings, *rows])
    return path


def _new_file(folder: Path, stem: str) -> Path:
    return folder / f"{stem}-{len(list(folder.glob(f'{stem}-*'))) + 1}.csv"


def _evaluations(pattern: str, agent: str) -> Iterator[dict[str, Any]]:
    """The episodes in Stable-Baselines3's `evaluations.npz`, which has a row of returns per step."""
    import numpy as np

    for path, roles in _patterns.find(pattern, ("agent", "task", "run")):
        try:
            with np.load(path, allow_pickle=False) as arrays:
                steps, returns = arrays["timesteps"], arrays["results"].astype(float)
        except (KeyError, ValueError, OSError, EOFError, TypeError, zipfile.BadZipFile) as error:
            fix = "give an EvalCallback's file, with `timesteps` and `results`"
            raise Error(f"{path}: can't read it: {error}; {fix}") from None
        if steps.ndim != 1 or not returns.size or returns.shape[:1] != steps.shape:
            raise Error(f"{path}: `results` must have a row of returns for each of `timesteps`")
        roles = {"agent": agent} | roles
        for step, scores in zip(steps.tolist(), returns.reshape(len(steps), -1), strict=True):
            yield from (roles | {"step": step, "score": score} for score in scores.tolist())
