"""Keyword arguments as flags. The command checks them, so both accept the same values."""

from collections.abc import Mapping
from datetime import timedelta
from numbers import Real
from typing import Any

TIMES = {"move_time", "move_limit", "game_limit"}
SEPARATORS = {"bounds": ",", "formats": ",", "size": "x"}


def flags(options: Mapping[str, Any]) -> list[str]:
    return [flag for key, value in options.items() for flag in _flags(key, value)]


def _flags(key: str, value: Any) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, Mapping):
        return [f"{flag}={name}={item}" for name, item in value.items()]
    if isinstance(value, (list, tuple)):
        if key in SEPARATORS:
            return [f"{flag}={SEPARATORS[key].join(map(str, value))}"]
        return [f"{flag}={item}" for item in value]
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if key in TIMES and isinstance(value, Real):
        return [f"{flag}={round(float(value) * 1e6)}us"]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return [f"{flag}={value}"]
