"""`workers`: one session for many calls, so that processes and models live on between them."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ._errors import Error
from ._session import Session


class _Pool:
    def __init__(self, count: int | None) -> None:
        self.count = count
        self.process = os.getpid()
        self.lock = threading.Lock()
        self._session: Session | None = None
        self._started_in: object = None

    def session(self) -> Session:
        """The shared session: a new one if the current folder or the environment has changed."""
        surroundings = os.getcwd(), dict(os.environ)
        if self._session and (surroundings != self._started_in or not self._session.is_ready):
            self.close()
        self._session = self._session or Session(keeps_workers=True)
        self._started_in = surroundings
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if session and self.process == os.getpid():
            session.close()


_current: ContextVar[_Pool | None] = ContextVar("pool", default=None)


@contextmanager
def workers(count: int | None = None) -> Iterator[None]:
    """Within this block, calls share their worker processes, and lazy agents that haven't changed.

    `count` is each call's `threads`, unless it gives its own. By default there is one for each core.
    """
    if count is not None and (not isinstance(count, int) or count < 1):
        raise Error(f"ts.workers can't have {count!r} workers; use a whole number from 1")
    pool = _Pool(count)
    token = _current.set(pool)
    try:
        yield
    finally:
        _current.reset(token)
        pool.close()


@contextmanager
def shared_workers() -> Iterator[None]:
    """Uses the workers of an enclosing `workers`, or else new ones."""
    if _current.get():
        yield
    else:
        with workers():
            yield


def worker_count() -> int | None:
    pool = _current.get()
    return pool.count if pool else None


@contextmanager
def session(alone: bool = False) -> Iterator[Session]:
    """A call's session: that of the enclosing `workers` if it is free, or else a new one."""
    pool = _current.get()
    if alone or not pool or pool.process != os.getpid() or not pool.lock.acquire(blocking=False):
        own = Session(keeps_workers=False)
        try:
            yield own
        finally:
            own.close()
        return
    try:
        shared = pool.session()
        try:
            yield shared
        finally:
            if shared.is_ready:
                shared.clear()
            else:
                pool.close()
    finally:
        pool.lock.release()
