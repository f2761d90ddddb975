"""Runs `topseed` commands for a caller, and cleans up after it.

Each line of input is a command's arguments, or null to stop. The command's events go to standard
error, followed by its exit code, and its output goes to a file.
"""

import json
import os
import shutil
import signal
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from .. import _native
from .._files import OUTPUT

WIND_UP_SECONDS = 10
STACK_BYTES = 16 << 20
POLL_SECONDS = 0.2


def serve(folder: str, keeps_workers: bool) -> None:
    if keeps_workers:
        _native.keep_processes(__package__)
    requests: SimpleQueue[list[str] | None] = SimpleQueue()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: requests.put(None))
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    caller = os.getppid()
    command = None
    try:
        while arguments := _next(requests, caller):
            command = threading.Thread(target=_run, args=(arguments, folder), daemon=True)
            command.start()
        if _native.interrupt() and command:
            command.join(WIND_UP_SECONDS)
    finally:
        _native.end_programs()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(130)


def _read(requests: "SimpleQueue[list[str] | None]") -> None:
    """Queues the caller's requests. The input closes when it ends, even if it is killed."""
    with suppress(OSError, ValueError), open(0, "rb") as lines:
        for line in lines:
            requests.put(json.loads(line))
    requests.put(None)


def _next(requests: "SimpleQueue[list[str] | None]", caller: int) -> list[str] | None:
    """The next request. None once the caller has gone, even if a fork of it holds the input."""
    while os.getppid() == caller:
        with suppress(Empty):
            return requests.get(timeout=POLL_SECONDS)
    return None


def _run(arguments: list[str], folder: str) -> None:
    code = 2
    try:
        with open(os.path.join(folder, OUTPUT), "wb") as output:
            os.dup2(output.fileno(), 1)
        code = _native.call(["topseed", *arguments], folder)
    finally:
        with suppress(OSError):
            os.write(2, b'{"exit":%d}\n' % code)
