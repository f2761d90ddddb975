"""`debug=True`: the games are played in the calling process, on the thread that called."""

import json
import random
import secrets
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from queue import SimpleQueue
from typing import Any

from ._agents import turn
from ._session import Finished, Session
from ._worker.bot import Bot
from ._worker.host import Host
from ._worker.job import Job
from ._worker.relay import ADDRESS
from ._worker.status import Status


def execute_here(
    session: Session, job: Job, arguments: list[str], progress: bool | None
) -> Finished:
    """Runs a command whose workers only relay its requests, and answers those."""
    requests: SimpleQueue[tuple[Any, tuple[str, str], bytes] | None] = SimpleQueue()
    players: dict[Any, Host | Bot] = {}
    generators: dict[Any, Callable[[], None]] = {}
    with _listening(session, requests), _own_generators(), ThreadPoolExecutor(1) as thread:
        command = thread.submit(session.execute, arguments, progress)
        command.add_done_callback(lambda _: requests.put(None))
        try:
            while request := requests.get():
                relay, (role, name), line = request
                if relay not in players and role == "bot":
                    players[relay] = Bot(job, name)
                elif relay not in players:
                    status = Status(str(session.folder / f"host-{len(players)}"))
                    players[relay] = Host(job, name, status)
                # Each bot has the generators to itself, as it would in a process of its own.
                if relay in generators:
                    generators[relay]()
                reply = players[relay].hear(json.loads(line))
                generators[relay] = _save_generators()
                with suppress(OSError):
                    relay.send_bytes(json.dumps(reply).encode() + b"\n" if reply else b"")
        except BaseException:
            session.interrupt()
            raise
        finally:
            turn.seat = turn.notes = None
        return command.result()


@contextmanager
def _listening(session: Session, requests: "SimpleQueue[Any]") -> Iterator[None]:
    key = secrets.token_hex().encode()
    is_over = threading.Event()

    def hear(relay: "Connection[Any, Any]") -> None:
        with suppress(EOFError, OSError), relay:
            worker = relay.recv()
            while True:
                requests.put((relay, worker, relay.recv_bytes()))

    def accept() -> None:
        while not is_over.is_set():
            with suppress(EOFError, OSError, AuthenticationError):
                threading.Thread(target=hear, args=(listener.accept(),), daemon=True).start()

    with Listener(authkey=key) as listener:
        (session.folder / ADDRESS).write_text(f"{listener.address}\n{key.decode()}", "utf-8")
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield
        finally:
            # Only a connection wakes the thread that accepts them.
            is_over.set()
            with suppress(EOFError, OSError):
                Client(listener.address).close()


@contextmanager
def _own_generators() -> Iterator[None]:
    """Puts back the caller's global generators, which each game seeds."""
    restore = _save_generators()
    try:
        yield
    finally:
        restore()


def _save_generators() -> Callable[[], None]:
    """Returns a function that puts the global generators back as they are now."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    python_state = random.getstate()
    numpy_state = numpy and numpy.random.get_state()
    torch_state = torch and torch.get_rng_state()

    def restore() -> None:
        random.setstate(python_state)
        if numpy:
            numpy.random.set_state(numpy_state)
        if torch:
            torch.set_rng_state(torch_state)

    return restore
