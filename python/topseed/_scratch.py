"""The temporary folder of a session, which holds pickles of the caller's agents."""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "topseed-"
LOCK = "session.lock"


class Scratch:
    """A temporary folder. The caller and the command each remove it when the other has gone.

    If both are killed at once, the next session finds its lock free, and removes it.
    """

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        # The lock gets its name only once it is held.
        draft = self.path / f"{LOCK}.new"
        self._lock = draft.open("wb")
        if sys.platform != "win32" and _try_lock(self._lock.fileno()):
            draft.rename(self.path / LOCK)
            _remove_abandoned(self.path)

    def remove(self) -> None:
        self._lock.close()
        shutil.rmtree(self.path, ignore_errors=True)


def _try_lock(descriptor: int) -> bool:
    import fcntl

    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _remove_abandoned(own: Path) -> None:
    for lock in own.parent.glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError), lock.open("r+b") as file:
            if lock.parent != own and _try_lock(file.fileno()):
                shutil.rmtree(lock.parent, ignore_errors=True)
