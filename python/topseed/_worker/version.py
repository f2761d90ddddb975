"""An agent from git, in a process that has that commit's modules and files, and none of today's."""

import math
import os
import pickle
import pkgutil
import sys
import threading
import time
from contextlib import suppress
from random import Random
from types import CoroutineType
from typing import Any

from .._agents import Batched, turn
from .._errors import VersionError
from .._modules import is_library_file
from .channel import take_pipes
from .coroutines import complete
from .job import build, require_callable
from .streams import seed_libraries
from .tracebacks import explain
from .version_files import VersionFiles

# A move is on the clock, so only the start of the first one is followed.
FOLLOWED_STEPS = 2000


def serve() -> None:
    pipes = take_pipes()
    requests, replies = os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    player = Player()
    while requests.peek(1):
        try:
            method, arguments = pickle.loads(pickle.load(requests))
            reply = pickle.dumps((getattr(player, method)(*arguments), None))
        except BaseException as error:  # noqa: BLE001 - the worker raises it as the agent's
            pickled = b""
            with suppress(Exception):
                pickled = pickle.dumps(error)
            reply = pickle.dumps((None, (pickled, explain(error))))
        replies.write(reply + pickle.dumps(player.files.take()))
        replies.flush()


class Player:
    def __init__(self) -> None:
        self.files = VersionFiles()

    def load(
        self,
        target: str,
        arguments: tuple[Any, ...],
        is_batched: bool,
        path: list[str],
        root: str,
        old_root: str,
        is_traced: bool,
    ) -> bool:
        """Returns whether the agent has a `new_game`. `old_root` is the commit's copy of `root`."""
        sys.path[:] = path
        self._root, self._old_root = root + os.sep, old_root + os.sep
        self._module_count = 0
        if not is_traced:
            self.files.turn_on()
        self._followed_steps = FOLLOWED_STEPS
        seed_libraries(0)
        with self.files.following(math.inf):
            found = pkgutil.resolve_name(target)
            module = target.partition(":")[0]
            if not _file_of(module).startswith(self._old_root):
                raise _not_from_commit(module)
            agent = require_callable(build(found(*arguments) if arguments else found))
        self.agent: Any = Batched(agent, 1) if is_batched else agent
        self._refuse_todays_modules()
        return hasattr(self.agent, "new_game")

    def _refuse_todays_modules(self) -> None:
        if len(sys.modules) == self._module_count:
            return
        for name in list(sys.modules):
            file = _file_of(name)
            is_todays = file.startswith(self._root) and not file.startswith(self._old_root)
            if is_todays and not is_library_file(file):
                raise _not_from_commit(name)
        self._module_count = len(sys.modules)

    def new_game(self, seed: int) -> None:
        seed_libraries(seed)
        with self.files.following(self._followed_steps):
            self.agent.new_game()

    def move(
        self, observation: Any, legal: Any, state: Any, seat: int, space: Any, seed: int
    ) -> Any:
        rng = Random(0)
        rng.setstate(state)
        seed_libraries(seed)
        turn.seat, turn.space, turn.notes = seat, space, None
        with self.files.following(self._followed_steps):
            action = self.agent(observation, legal, rng)
            action = complete(action) if type(action) is CoroutineType else action
        self._followed_steps = 0
        self._refuse_todays_modules()
        return action, rng.getstate(), turn.take_notes()


def _file_of(module: str) -> str:
    namespace = getattr(sys.modules.get(module), "__dict__", {})
    return os.path.realpath(namespace.get("__file__") or os.sep)


def _not_from_commit(module: str) -> VersionError:
    return VersionError(
        f"`{module}` is not the commit's, but today's; put the folder that holds it in the "
        "repository on sys.path, in place of installing it"
    )


def _end_with(parent: int) -> None:
    """Exits once the worker has gone, as when it is killed for this agent's hang."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
