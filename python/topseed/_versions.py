"""`version`: an agent as it was at a git revision, in a process of its own."""

import os
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from ._agents import Lazy, own_turn
from ._errors import Error, VersionError
from ._modules import is_library_file
from ._native import Checkout, Watch


def version(revision: str, target: str, /, *arguments: Any) -> Lazy:
    """The agent `target`, written as "module:name", with the files of a revision of this repository.

    With `arguments`, `target` is a function that builds the agent from them.
    """
    if not isinstance(target, str) or not all(target.partition(":")):
        raise Error(f'ts.version can\'t find {target!r}; write "module:name", as in "agent:policy"')
    return Version(_start, (Files(revision), target, arguments))


class Version(Lazy):
    def in_batches(self, size: int) -> Lazy:
        """Its process is asked about one game at a time, as a batch of one."""
        return replace(self, kwargs={"is_batched": True})


class Files:
    """A checkout, and the import path that leads into it as this process's does into the tree."""

    def __init__(self, revision: str) -> None:
        here = Path.cwd().resolve()
        self._checkout = checkout = Checkout(str(here), revision)
        self.commit, self.home, self.folder = checkout.commit, str(here), str(checkout.base)
        root = next((up for up in (here, *here.parents) if (up / ".git").exists()), here)
        self.root = str(root)
        self.old_root = self._twin(self.root)
        self.path = [self._twin(entry) for entry in sys.path] + [self.folder]

    def _twin(self, entry: str) -> str:
        path = Path(entry).resolve()
        if not path.is_relative_to(self.root) or is_library_file(str(path)):
            return str(path)
        return os.path.normpath(os.path.join(self.folder, os.path.relpath(path, self.home)))

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the checkout, which only the caller holds in the cache."""
        return {name: value for name, value in vars(self).items() if name != "_checkout"}

    def _topseed_identity(self) -> str:
        return self.commit


class OldAgent:
    """Passes each question to the process in which the old agent runs."""

    has_own_process = True

    def __init__(self, files: Files, recipe: tuple[Any, ...]) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = files.folder
        self._recipe = *recipe, files.path, files.root, files.old_root
        self._watch = Watch(files.home, files.commit)
        if self._begin():
            self.new_game = lambda: self._ask("new_game", random.getrandbits(32))

    def __call__(self, observation: Any, legal: Any, rng: Random) -> Any:
        turn = own_turn.get()
        # Its global generators follow from the game's, so that it repeats on any worker.
        question = observation, legal, rng.getstate(), turn.seat, turn.space, random.getrandbits(32)
        action, state, turn.notes = self._ask("move", *question)
        rng.setstate(state)
        return action

    def __deepcopy__(self, _: Any) -> Any:
        raise TypeError("each copy needs a process of its own")

    def __del__(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()

    def _begin(self) -> bool:
        # The checkout leaves the import path until `load`, as it may hold an old topseed.
        script = (
            "import sys; sys.path = [*filter(None, sys.path)]; "
            f"from {__package__}._worker.version import serve; serve()"
        )
        command, pipe = [sys.executable, "-c", script], subprocess.PIPE
        self._process = self._watch.start(
            lambda: subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self._folder)
        )
        return bool(self._ask("load", *self._recipe, self._watch.is_traced))

    def _ask(self, method: str, *arguments: Any) -> Any:
        if not self._process:
            self._begin()
        process = self._process
        assert process and process.stdin and process.stdout
        # Pickled twice, so that a request which can't be loaded there is still read to its end.
        request = pickle.dumps(pickle.dumps((method, arguments)))
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer, failure = pickle.load(process.stdout)
            paths = pickle.load(process.stdout)
        except (OSError, EOFError):
            self._process = None
            self._check([], has_played=False)
            raise RuntimeError(f"its process exited with code {process.wait()}") from None
        self._check(paths, has_played=method == "move" and not failure)
        if not failure:
            return answer
        error, text = failure
        with suppress(Exception):
            error = pickle.loads(error)
        # `void_on` goes by the exception's type.
        if isinstance(error, Exception) and not isinstance(error, VersionError):
            error.args = (text,)
        raise error if isinstance(error, Exception) else RuntimeError(text)

    def _check(self, paths: list[str], has_played: bool) -> None:
        if refusal := self._watch.refusal(paths, has_played):
            raise VersionError(refusal)


def _start(files: Files, target: str, arguments: tuple[Any, ...], is_batched: bool = False) -> Any:
    return OldAgent(files, (target, arguments, is_batched))
