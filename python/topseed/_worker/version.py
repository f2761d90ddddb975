"""An agent from git, in a process that has that commit's modules and files, and none of today's."""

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

from .._agents import turn
from .._modules import is_library_file
from .channel import take_pipes
from .coroutines import complete
from .job import build, require_callable
from .streams import seed_libraries
from .tracebacks import explain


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
        replies.write(reply)
        replies.flush()


class Player:
    def load(self, target: str, arguments: tuple[Any, ...], path: list[str], root: str) -> bool:
        """Returns whether the agent has a `new_game`."""
        sys.path[:] = path
        seed_libraries(0)
        found = pkgutil.resolve_name(target)
        self.agent: Any = require_callable(build(found(*arguments) if arguments else found))
        for name, module in list(sys.modules.items()):
            file = os.path.realpath(getattr(module, "__file__", None) or os.sep)
            is_todays = file.startswith(root + os.sep) and not is_library_file(file)
            if is_todays and not file.startswith(tuple(path)) and not name.startswith("topseed"):
                raise ImportError(
                    f"`{name}` came from the working tree, and not from the commit; put its folder "
                    "on sys.path, in place of an editable install"
                )
        return hasattr(self.agent, "new_game")

    def new_game(self, seed: int) -> None:
        seed_libraries(seed)
        self.agent.new_game()

    def move(
        self, observation: Any, legal: Any, state: Any, seat: int, space: Any, seed: int
    ) -> Any:
        rng = Random(0)
        rng.setstate(state)
        seed_libraries(seed)
        turn.seat, turn.space, turn.notes = seat, space, None
        action = self.agent(observation, legal, rng)
        action = complete(action) if type(action) is CoroutineType else action
        return action, rng.getstate(), turn.take_notes()


def _end_with(parent: int) -> None:
    """A worker that is killed for this agent's hang must not leave it running."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
