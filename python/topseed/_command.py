"""Running the `topseed` command in a child process.

There it owns its signals and its workers, and nothing that goes wrong can harm the caller.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native

# Within a call's temporary folder.
CONFIG = "topseed.toml"
OUT = "out"

INTERRUPTED = 130
WIND_UP_SECONDS = 10


class Error(Exception):
    """A job could not be done. The message is the command line's."""


@dataclass(frozen=True)
class Finished:
    code: int
    output: str


def python() -> str:
    """The name of this interpreter on the workers' PATH. Runs store it, so it has no folder."""
    usual = shutil.which("python", path=os.path.dirname(sys.executable))
    if usual and os.path.samefile(usual, sys.executable):
        return "python"
    return os.path.basename(sys.executable)


def execute(arguments: list[str], scratch: Path, progress: bool | None) -> Finished:
    """Runs a command to its end, showing its warnings and its progress.

    `scratch` is the call's temporary folder, which the messages then don't name.
    """
    # The current folder leaves the import path, as a file there could hide one of Python's own.
    script = f"import sys; sys.path = [*filter(None, sys.path)]; import {__name__} as c; c.serve()"
    command = [sys.executable, "-c", script, *arguments]
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            env=_environment(),
        ) as child:
            try:
                problem = _follow((_tidy(line, scratch) for line in child.stderr or ()), progress)
                code = child.wait()
            finally:
                _end(child)
        if code == INTERRUPTED:
            raise KeyboardInterrupt
        if code not in (0, 1, 3) or (code and problem):
            raise Error(problem or f"topseed ended with code {code}")
        output.seek(0)
        return Finished(code, _tidy(output.read(), scratch))


def _tidy(printed: bytes, scratch: Path) -> str:
    text = printed.decode(errors="replace").replace(str(scratch / OUT), "result.files")
    return re.sub(rf"{re.escape(str(scratch))}/({CONFIG}(:\d+)*: )?", "", text)


def _in_callers_words(message: str) -> str:
    """The caller wrote no config and started no host, and can't run a worker by hand."""
    message = re.sub(r"\n +(\d+ \| |command: .*topseed\._worker).*", "", message)
    message = message.removeprefix("the host can't start: ")
    message = re.sub(r"the host gave no result for (game \d+)", r"\1 failed", message)
    return message.replace("fix the referee", "fix the game")


def _environment() -> dict[str, str]:
    # Each worker has one core, and must order a set of strings as every other does.
    defaults = {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    return {**defaults, **os.environ, "PATH": path}


def _follow(lines: Iterable[str], progress: bool | None) -> str:
    """Shows the command's events as they come, and returns its error, if any."""
    problem = []
    bar: Any = None
    wants_bar = _is_watched() if progress is None else progress
    try:
        for line in lines:
            match _event(line):
                case {"done": done, "total": total} if wants_bar:
                    bar = _new_bar() if bar is None else bar
                    bar.total = total
                    bar.update(done - bar.n)
                case {"warning": text}:
                    show = print if bar is None else bar.write
                    show(f"warning: {_in_callers_words(text)}", file=sys.stderr)
                case {"error": text}:
                    problem.append(_in_callers_words(text))
    finally:
        if bar is not None:
            bar.close()
    return "\n".join(problem).partition("\nUsage: ")[0].strip()


def _event(line: str) -> Any:
    """A line that is no event is about a flag, or from a panic."""
    try:
        return json.loads(line)
    except ValueError:
        return {"error": line.rstrip().removeprefix("error: ")}


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _new_bar() -> Any:
    from tqdm import tqdm

    return tqdm(unit=" games", leave=False)


def _end(child: "subprocess.Popen[bytes]") -> None:
    """The command saves the finished games, and ends its workers."""
    child.terminate()
    try:
        child.communicate(timeout=WIND_UP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


def serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_caller, daemon=True).start()
    sys.exit(_native.main(["topseed", *sys.argv[1:]], is_call=True))


def _end_with_caller() -> None:
    """Standard input closes when the caller ends, even if it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
