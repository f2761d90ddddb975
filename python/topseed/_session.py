"""The child process in which the `topseed` commands run, as its caller sees it.

There the command owns its workers, and nothing that goes wrong can harm the caller.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import Error
from ._files import CONFIG, OUT, OUTPUT, REFUSAL, WARNINGS
from ._scratch import LOCK, Scratch
from ._worker.command import WIND_UP_SECONDS

INTERRUPTED = 130


@dataclass(frozen=True)
class Finished:
    code: int
    output: str


class Session:
    def __init__(self, keeps_workers: bool) -> None:
        self.keeps_workers = keeps_workers
        self.calls = 0
        self._is_busy = False
        self._scratch = Scratch()
        self.folder = self._scratch.path
        # The current folder leaves the import path, as a file there could hide one of Python's own.
        script = (
            "import sys; sys.path = [*filter(None, sys.path)]; "
            f"from {__package__}._worker.command import serve; serve(sys.argv[1], {keeps_workers})"
        )
        self._child = subprocess.Popen(
            [sys.executable, "-c", script, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=_environment(),
            # It must outlive a signal to the caller's whole group, to save games and to clean up.
            start_new_session=True,
        )

    @property
    def is_ready(self) -> bool:
        """Whether it can run another command."""
        return not self._is_busy and self._child.poll() is None

    def execute(self, arguments: list[str], progress: bool | None, warns: bool = True) -> Finished:
        """Runs a command to its end, showing its progress, and its warnings if it `warns`."""
        self._is_busy = True
        self._send(arguments)
        code, problem, warnings = self._follow(progress, warns)
        self._is_busy = code == INTERRUPTED
        # A command that left games unplayed has warned of why.
        for text in [*(warnings if code else ()), *self._workers_warnings()]:
            print(f"warning: {text}", file=sys.stderr)
        if code == INTERRUPTED:
            raise KeyboardInterrupt
        if (refusal := self.folder / REFUSAL).exists():
            raise Error(refusal.read_text(encoding="utf-8"))
        if code not in (0, 1, 3) or (code and problem):
            raise Error(problem or f"topseed ended with code {code}")
        output = (self.folder / OUTPUT).read_text(encoding="utf-8", errors="replace")
        return Finished(code, self._without_folder(output))

    def clear(self) -> None:
        """Removes a call's files, but not those that the workers still use."""
        for path in self.folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif not path.name.startswith(("host-", LOCK, OUTPUT)):
                path.unlink()

    def interrupt(self) -> None:
        self._send(None)

    def close(self) -> None:
        """Ends the session. A command that is still running first saves its finished games."""
        try:
            self.interrupt()
            self._child.communicate(timeout=WIND_UP_SECONDS + 5)
        except subprocess.TimeoutExpired:
            self._child.kill()
        finally:
            self._scratch.remove()

    def _send(self, request: list[str] | None) -> None:
        # If the child has died, its exit code and last words say more than this error would.
        with suppress(OSError):
            if self._child.stdin:
                self._child.stdin.write(json.dumps(request).encode() + b"\n")
                self._child.stdin.flush()

    def _workers_warnings(self) -> list[str]:
        """Takes the workers' warnings, each once."""
        path = self.folder / WARNINGS
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return list(dict.fromkeys(lines))

    def _follow(self, progress: bool | None, warns: bool) -> tuple[int, str, list[str]]:
        """Shows the command's events. Returns its exit code, its error, and the unshown warnings."""
        problem: list[str] = []
        unshown: list[str] = []
        bar: Any = None
        wants_bar = _is_watched() if progress is None else progress
        try:
            for line in self._child.stderr or ():
                match _event(line.decode(errors="replace")):
                    case {"exit": code}:
                        return code, "\n".join(problem).strip(), unshown
                    case {"done": done, "total": total} if wants_bar:
                        bar = _new_bar() if bar is None else bar
                        bar.total = total
                        bar.update(done - bar.n)
                    case {"warning": text} if not warns:
                        unshown.append(self._for_caller(text))
                    case {"warning": text}:
                        show = print if bar is None else bar.write
                        show(f"warning: {self._for_caller(text)}", file=sys.stderr)
                    case {"error": text}:
                        problem.append(self._for_caller(text))
        finally:
            if bar is not None:
                bar.close()
        return self._child.wait() or 2, "\n".join(problem).strip(), unshown

    def _for_caller(self, message: str) -> str:
        """A message of the command's, in the terms of a Python call."""
        return _native.with_keywords(self._without_folder(message))

    def _without_folder(self, text: str) -> str:
        """Removes the session's folder from paths, as it is gone before anyone can look."""
        if self.folder.name not in text:
            return text
        text = text.replace(str(self.folder), self.folder.name)
        # The path to it may be relative, and in JSON a backslash is doubled.
        folder = rf"[^\s\"'`(]*{re.escape(self.folder.name)}[/\\]+"
        text = re.sub(rf"{folder}{OUT}/([\w/-]+\.\w+)", r"result.files['\1']", text)
        text = re.sub(rf"{folder}{OUT}\b", "result.files", text)
        return re.sub(rf"{folder}({CONFIG}: )?", "", text)


def python() -> str:
    """The name of this interpreter on the workers' PATH. Runs store it, so it has no folder."""
    usual = shutil.which("python", path=os.path.dirname(sys.executable))
    if usual and os.path.samefile(usual, sys.executable):
        return "python"
    return os.path.basename(sys.executable)


def _environment() -> dict[str, str]:
    # Each worker has one core, and must order a set of strings as every other does.
    defaults = {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    return {**defaults, **os.environ, "PATH": path}


def _event(line: str) -> Any:
    """A line of the command's standard error. One that is not JSON is from a panic."""
    try:
        return json.loads(line)
    except ValueError:
        return {"error": line.rstrip()}


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _new_bar() -> Any:
    from tqdm import tqdm

    return tqdm(unit=" games", leave=False)
