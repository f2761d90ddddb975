"""What `run`, `report` and `check` return. It is all read from the files that the command wrote."""

import html
import io
import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Error

if TYPE_CHECKING:
    import pandas

# Read as text, so that an agent may be called 100 or NA.
NAME_COLUMNS = ["agent", "first", "second", *(f"seat{seat}" for seat in range(1, 17))]
HEADLINES = {"pass": "Passed", "fail": "Failed", "inconclusive": "Inconclusive"}


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files that topseed wrote in a folder. The user's own may be large or secret."""
    return {name: (folder / name).read_bytes() for name in sorted(_native.own_files(folder))}


class Files:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        """The content of each file that topseed wrote, such as `charts/ratings.svg`."""

    @cached_property
    def games(self) -> "pandas.DataFrame":
        """A row for each game: `results.csv`. An agent that forfeited a game has no score in it."""
        games: pandas.DataFrame = self._frame("results.csv")
        if {"deal", "agent", "score", "fault"} <= set(games):
            games["score"] = games["score"].where(games["fault"].isna())
        return games

    @cached_property
    def forfeits(self) -> "pandas.DataFrame":
        """A row for each forfeit, with its traceback: `forfeits.csv`."""
        forfeits: pandas.DataFrame = self._frame("forfeits.csv")
        return forfeits

    @property
    def log(self) -> str:
        """What the agents and the game printed, and the game's errors."""
        logs = [content for name, content in self.files.items() if "logs" in name.split("/")]
        return b"".join(logs).decode(errors="replace")

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the files into a new or empty folder."""
        if Path(folder).exists() and any(Path(folder).iterdir()):
            raise Error(f"{folder}: it already holds files; use another folder")
        for name, content in self.files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _task_name(self, path: str) -> str:
        config = json.loads(self.files[f"{path.rpartition('/')[0]}/run.json"])["config"]
        return str(config.get("game") or config.get("task"))

    def _frame(self, name: str) -> Any:
        """A CSV file as a DataFrame. For a suite, those of its tasks, with a column `task`."""
        pandas = _pandas()
        tasks = {path.split("/")[1]: path for path in self.files if path.endswith(f"/{name}")}
        if name not in self.files and "suite.json" in self.files and tasks:
            frames = {self._task_name(path): self._frame(path) for path in tasks.values()}
            return (
                pandas.concat(frames, names=["task", None])
                .reset_index("task")
                .reset_index(drop=True)
            )
        if name not in self.files:
            raise Error(f"these results have no {name}; see `files` for what they have")
        return pandas.read_csv(
            io.BytesIO(self.files[name]),
            dtype=dict.fromkeys(NAME_COLUMNS, "str"),
            keep_default_na=False,
            na_values=[""],
        )


class Result(Files):
    """A ranking. It prints as a table, and shows as the report in a notebook."""

    def __init__(self, files: dict[str, bytes], table: str) -> None:
        super().__init__(files)
        self.summary: dict[str, Any] = json.loads(files["summary.json"])
        """`summary.json`."""
        self._table = _native.with_keywords(table)

    @cached_property
    def standings(self) -> "pandas.DataFrame":
        """A row for each agent, the best first: `standings.csv`."""
        standings: pandas.DataFrame = self._frame("standings.csv")
        return standings

    @cached_property
    def payoffs(self) -> "pandas.DataFrame":
        """The share of the points that each row's agent took against each column's.

        It is NaN where they didn't meet. With `cross_play`, it is their mean score as partners.
        """
        names = [standing["agent"] for standing in self.summary["standings"]]
        matrix = _pandas().DataFrame(float("nan"), index=names, columns=names)
        if partners := self.summary.get("cross_play"):
            for pair in partners:
                matrix.loc[pair["a"], pair["b"]] = pair["mean"]
        elif pairs := [pair for pair in self.summary.get("pairs", ()) if "wins" in pair]:
            for name in names:
                matrix.loc[name, name] = 0.5
            for pair in pairs:
                if games := pair["wins"] + pair["draws"] + pair["losses"]:
                    share = (pair["wins"] + pair["draws"] / 2) / games
                    matrix.loc[pair["a"], pair["b"]] = share
                    matrix.loc[pair["b"], pair["a"]] = 1 - share
        else:
            raise Error("these agents didn't play each other, so they have no payoffs")
        frame: pandas.DataFrame = matrix
        return frame

    def __repr__(self) -> str:
        return self._table.rstrip()

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and scripts apart from the notebook's.
        page = html.escape(self.files["report.html"].decode())
        style = "width:100%;height:720px;border:0"
        return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


class Verdict(Files):
    """What a check found. It is true if the check passed."""

    def __init__(self, files: dict[str, bytes], found: dict[str, Any], passed: bool) -> None:
        super().__init__(files)
        self.verdict: str = found.get("verdict", "stored")
        """"pass", "fail" or "inconclusive"; "stored" after `update=True`."""
        self.passed = passed
        self.checks: list[dict[str, Any]] = found.get("checks", [])
        """Each check's figures, as `topseed check --json` prints them."""
        self.warnings: list[str] = [_native.with_keywords(text) for text in found["warnings"]]

    def assert_passed(self) -> None:
        """Raises AssertionError, with the evidence, if a check failed or was inconclusive."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(repr(self))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n\n".join(map(_describe, self.checks)) or "Stored the games."


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("DataFrames need pandas; run: pip install pandas") from None
    return pandas


def _describe(check: dict[str, Any]) -> str:
    exhibits = [exhibit["description"] for exhibit in check["exhibits"]]
    headline = f"{HEADLINES[check['verdict']]}: {check['sentence']}"
    return _native.with_keywords("\n  ".join([headline, *check["evidence"], *exhibits]))
