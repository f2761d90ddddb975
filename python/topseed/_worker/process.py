"""Setting up a process in which users' code runs."""

import json
import os
import random
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._agents import Lazy
from .._pickling import Receiver
from .._secrets import publishable

NOTE_CHARACTERS = 3600
PACKAGE = str(Path(__file__).parent.parent)


class Channel:
    """JSON lines on this process's pipes, which prints and `input` can then no longer reach."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        self._decode = json.JSONDecoder().raw_decode
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self._decode(line.decode())[0] for line in self._requests)

    def reply(self, message: dict[str, Any]) -> None:
        self._replies.write(self._encode(message).encode() + b"\n")
        self._replies.flush()


class JobFolder:
    """The files of a job. Opening them moves to the caller's folder and import path."""

    def __init__(self) -> None:
        self.path = Path.cwd()
        caller = json.loads((self.path / "caller.json").read_text())
        sys.path[:] = caller["path"]
        sys.argv[:] = caller["argv"]
        os.chdir(caller["folder"])
        self._receiver = Receiver(self.path)

    def load(self, name: str) -> Any:
        loaded = self._receiver.receive(name)
        # A model that starts with random weights must be the same one in every worker.
        seed_libraries(0)
        return loaded.build() if isinstance(loaded, Lazy) else loaded


def seed_libraries(seed: int) -> None:
    """Seeds the global generators, for code that doesn't draw from its `rng`."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def explain(error: BaseException) -> str:
    """A traceback that starts in the user's code, below a line that can stand for it."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(PACKAGE):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).strip()
    if len(text) > NOTE_CHARACTERS:
        text = f"{text[: NOTE_CHARACTERS // 2]}\n...\n{text[-NOTE_CHARACTERS // 2 :]}"
    if frames:
        text = f"{traceback.format_exception_only(error)[-1].strip().splitlines()[0][:200]}\n{text}"
    return publishable(text)
