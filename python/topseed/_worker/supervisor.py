"""Watches a host. If an agent crashes or hangs it, this sends the forfeit and starts another.

The host shares this process's pipes, so no message passes through here. It notes in shared memory
whose code is running, which is how a segfault is charged to one seat of one game. If it owed other
games too, this process ends with it, and topseed asks for those again.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any

from .status import DEADLINE, GAME_ID, NO_GAME, SEAT, SEATS, SLOT, UNANSWERED, Status, forfeit_reply

POLL_SECONDS = 0.1
# An agent that is only a little late returns by itself, which saves loading the models again.
GRACE_SECONDS = 0.25


def supervise(game: str) -> int:
    stem = os.path.abspath(f"host-{os.getpid()}")
    status = Status(stem)
    while True:
        status.clock[DEADLINE] = 0
        status.clock[UNANSWERED] = 0
        status.clock[SLOT] = NO_GAME
        host = subprocess.Popen([sys.executable, "-m", __package__, "supervised", game, stem])
        missed_deadline = _watch(host, status)
        if not host.returncode and status.clock[SLOT] == NO_GAME:
            return 0
        if reply := _last_reply(host, status, missed_deadline):
            print(json.dumps(reply), flush=True)
        if not reply or status.clock[UNANSWERED] > 1:
            return 1 if host.returncode else 0


def _last_reply(
    host: "subprocess.Popen[bytes]", status: Status, missed_deadline: float | None
) -> dict[str, Any] | None:
    """The reply for the game whose code was running when the host ended, if any was."""
    deadline, slot = status.clock[DEADLINE], int(status.clock[SLOT])
    failure = f"the game's process {_fate(host)}{_stack(status)}"
    if slot == NO_GAME:
        print(failure, file=sys.stderr)
        return None
    header, scores = status.slot(slot)
    reply: dict[str, Any] = {"id": int(header[GAME_ID])}
    if missed_deadline and deadline == missed_deadline:
        cause, note = "timeout", "it was still thinking at `move_limit`"
    elif deadline and not missed_deadline:
        cause, note = "crash", f"its process {_fate(host)}"
    else:
        return reply | {"error": failure}
    scores = scores[: int(header[SEATS])].tolist()
    return reply | forfeit_reply(scores, int(status.clock[SEAT]), cause, note + _stack(status))


def _watch(host: "subprocess.Popen[bytes]", status: Status) -> float | None:
    """Waits until the host has ended. Returns the deadline that it was ended for, if any."""
    waiter = threading.Thread(target=host.wait, daemon=True)
    waiter.start()
    while waiter.is_alive():
        deadline = status.clock[DEADLINE]
        if deadline and time.perf_counter() > deadline + GRACE_SECONDS:
            if sys.platform != "win32":
                # The fault handler writes the stack before this signal ends the process.
                host.send_signal(signal.SIGUSR1)
                waiter.join(POLL_SECONDS)
            host.kill()
            waiter.join()
            return deadline
        waiter.join(POLL_SECONDS)
    return None


def _fate(host: "subprocess.Popen[bytes]") -> str:
    if host.returncode < 0:
        return f"was ended by a signal ({signal.strsignal(-host.returncode)})"
    return f"exited with code {host.returncode}"


def _stack(status: Status) -> str:
    from .._secrets import publishable
    from .tracebacks import NOTE_CHARACTERS, PACKAGE

    lines = status.stack.read_text(errors="replace").splitlines() if status.stack.exists() else []
    frames = [line for line in lines if line.startswith("  File ")]
    shown = [line for line in frames if PACKAGE not in line and "runpy" not in line]
    if not shown:
        return ""
    return (
        "\nTraceback (most recent call last):\n"
        + publishable("\n".join(shown[::-1]))[-NOTE_CHARACTERS:]
    )
