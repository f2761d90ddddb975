"""The keywords that are Python's own, and no flags of the command."""

from dataclasses import dataclass, fields
from typing import Any

from ._errors import Error
from ._limits import MOST_IN_FLIGHT

MOST_RETRIES = 100


@dataclass(frozen=True)
class PlayOptions:
    in_flight: int | None = None
    """The most games at once, in all the workers together."""
    retry_illegal: int = 0
    void_on: tuple[type[BaseException], ...] = ()
    debug: bool = False
    is_part: bool = False
    """Whether the games are ranked later with others, so that their own warnings mean little."""

    def __post_init__(self) -> None:
        _require_count(
            "in_flight", 1 if self.in_flight is None else self.in_flight, 1, MOST_IN_FLIGHT
        )
        _require_count("retry_illegal", self.retry_illegal, 0, MOST_RETRIES)
        if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in self.void_on):
            raise Error("`void_on` takes classes of exceptions, as in void_on=(ConnectionError,)")


def split(options: dict[str, Any]) -> tuple[PlayOptions, dict[str, Any]]:
    """These options, and the rest."""
    names = [field.name for field in fields(PlayOptions)]
    own = {name: options[name] for name in names if options.get(name) is not None}
    kinds = own.get("void_on", ())
    own["void_on"] = tuple(kinds) if isinstance(kinds, (tuple, list, set)) else (kinds,)
    return PlayOptions(**own), {key: value for key, value in options.items() if key not in names}


def _require_count(key: str, value: Any, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise Error(f"`{key}` can't be {value!r}; use a whole number from {least} to {most:,}")
