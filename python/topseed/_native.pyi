from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, final

__all__ = ["Game", "State", "__version__", "main"]
__version__: str

def main(arguments: list[str]) -> int:
    """Runs the command line, and returns its exit code. The process must end afterwards."""

def call(arguments: list[str], scratch: str) -> int:
    """Runs a command for a script, with its events as JSON lines on standard error."""

def interrupt() -> bool:
    """Stops a `call` as Ctrl-C would. Says whether to wait for it, as it has games to save."""

def end_programs() -> None:
    """Ends every program that the calls started."""

def keywords(command: str) -> dict[str, str]:
    """A command's keywords, each with the name of its value, such as `TIME`."""

def with_keywords(message: str) -> str:
    """A message with keywords in place of its flags."""

def config_text(json: str) -> str:
    """The config file that has the same keys and values as this JSON."""

def own_files(folder: PathLike[str]) -> list[str]:
    """The files that topseed wrote in a folder and in those of its tasks."""

def is_secret_name(name: str) -> bool:
    """Whether an option or a variable of this name holds a secret, as `api_key` does."""

def mask(text: str) -> str:
    """The text without the credentials of its URLs."""

def keep_processes(mark: str) -> None:
    """From now on, processes whose command has this word live on between calls."""

@final
class Checkout:
    """The files at a git revision. They stay in the cache while this lives."""

    def __new__(cls, folder: str, revision: str) -> Checkout: ...
    @property
    def commit(self) -> str: ...
    @property
    def base(self) -> Path:
        """Its twin of `folder`."""

_T = TypeVar("_T")

@final
class Watch:
    """Decides whether an agent from git has kept to the files of its commit."""

    def __new__(cls, folder: str, commit: str) -> Watch: ...
    def start(self, start: Callable[[], _T]) -> _T:
        """Calls `start`, and traces the processes that it starts."""
    @property
    def is_traced(self) -> bool: ...
    def refusal(self, paths: list[str], has_played: bool) -> str | None:
        """Why it must be refused. `paths` are files that it has used, besides those traced."""

@final
class Game:
    """A built-in game, from a spec such as `connect4` or `2048:size=3`."""

    def __new__(cls, spec: str) -> Game: ...
    @property
    def spec(self) -> str: ...
    @property
    def seats(self) -> int: ...
    def start(self) -> State:
        """The state in which every game begins."""
    def state(self, json: Any, seat: int | None = None, seed: int = 0) -> State:
        """The state that `State.json` describes.

        With `seat`, `json` is that seat's view, as a bot gets it, and `seed` deals the rest.
        """

@final
class State:
    """A position of a built-in game. It never changes."""

    @property
    def turn(self) -> int | Literal["chance", "over"]:
        """The seat to move, counted from 0, or "chance" or "over"."""
    @property
    def legal(self) -> list[str]:
        """The moves of the seat to move; none when no seat is."""
    @property
    def chances(self) -> list[tuple[str, float]]:
        """Each outcome of the chance event that is due, with its probability."""
    @property
    def scores(self) -> list[float]:
        """Each seat's score so far."""
    @property
    def json(self) -> Any:
        """The position as `topseed inspect` shows it."""
    def child(self, token: str) -> State:
        """The state after a move or a chance outcome."""
