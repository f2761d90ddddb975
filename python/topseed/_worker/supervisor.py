"""Answers for a host that an agent has crashed or hung, and starts another.

The host shares this process's pipes, so no message passes through here. It notes in shared memory
whose code is running, which is how a segfault is charged to one seat.
"""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Any

from .._secrets import publishable
from .process import NOTE_CHARACTERS, PACKAGE
from .status import DEADLINE, OWES_REPLY, SEAT, SEATS, Status
from .table import forfeit_reply

POLL_SECONDS = 0.02
# An agent that is only a little late returns by itself, which saves loading the models again.
GRACE_SECONDS = 0.25


def supervise(game: str) -> int:
    stem = os.path.abspath(f"host-{os.getpid()}")
    status = Status(stem)
    while True:
        status.clock[DEADLINE] = 0
        status.clock[OWES_REPLY] = False
        host = subprocess.Popen([sys.executable, "-m", __package__, "supervised", game, stem])
        missed_deadline = _watch(host, status)
        deadline = status.clock[DEADLINE]
        if missed_deadline and deadline == missed_deadline:
            _forfeit(status, "timeout", "it was still thinking at `move_limit`")
        elif deadline and not missed_deadline:
            _forfeit(status, "crash", f"its process {_fate(host)}")
        elif status.clock[OWES_REPLY]:
            _reply({"error": f"the game's process {_fate(host)}{_stack(status)}"})
        else:
            return 1 if host.returncode else 0


def _watch(host: "subprocess.Popen[bytes]", status: Status) -> float | None:
    """Waits until the host has ended. Returns the deadline that it was ended for, if any."""
    while host.poll() is None:
        deadline = status.clock[DEADLINE]
        if deadline and time.perf_counter() > deadline + GRACE_SECONDS:
            if sys.platform != "win32":
                # The fault handler writes the stack before this signal ends the process.
                host.send_signal(signal.SIGUSR1)
                time.sleep(5 * POLL_SECONDS)
            host.kill()
            host.wait()
            return deadline
        time.sleep(POLL_SECONDS)
    return None


def _fate(host: "subprocess.Popen[bytes]") -> str:
    if host.returncode < 0:
        return f"was ended by a signal ({signal.strsignal(-host.returncode)})"
    return f"exited with code {host.returncode}"


def _stack(status: Status) -> str:
    lines = status.stack.read_text(errors="replace").splitlines() if status.stack.exists() else []
    frames = [line for line in lines if line.startswith("  File ")]
    shown = [line for line in frames if PACKAGE not in line and "runpy" not in line]
    if not shown:
        return ""
    return (
        "\nTraceback (most recent call last):\n"
        + publishable("\n".join(shown[::-1]))[-NOTE_CHARACTERS:]
    )


def _forfeit(status: Status, cause: str, note: str) -> None:
    scores = list(status.scores[: int(status.clock[SEATS])])
    _reply(forfeit_reply(scores, int(status.clock[SEAT]), cause, note + _stack(status)))


def _reply(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)
