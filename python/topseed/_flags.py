"""Keyword arguments as flags. The command checks their values, so both accept the same ones."""

from collections.abc import Mapping
from datetime import timedelta
from difflib import get_close_matches
from numbers import Real
from typing import Any

from . import _native
from ._errors import Error

SEPARATORS = {"bounds": ",", "formats": ",", "size": "x"}
LAUNCHERS = ("worker", "slurm")
PLAY_KEYWORDS = ("debug", "in_flight", "retry_illegal", "void_on")
# Flags that no message should suggest to a Python caller.
UNUSABLE = {*LAUNCHERS, "account", "agent", "game", "host", "json", "mem", "partition", "time"}


def flags(command: str, options: Mapping[str, Any]) -> list[str]:
    keywords = _native.keywords(command)
    for key in options:
        if key in LAUNCHERS and options[key]:
            raise Error(
                f"`{key}` can't be used from Python, whose agents are sent only to processes on "
                "this machine; leave it out, or give each machine a `shard` of a run"
            )
        if key not in keywords:
            known = {*keywords, *(PLAY_KEYWORDS if command != "report" else ())} - UNUSABLE
            similar = get_close_matches(key, known, n=1)
            fix = f"did you mean `{similar[0]}`?" if similar else f"use: {', '.join(sorted(known))}"
            raise Error(f"ts.{command} has no keyword `{key}`; {fix}")
    return [flag for key, value in options.items() for flag in _flags(key, value, keywords[key])]


def _flags(key: str, value: Any, value_name: str) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, Mapping):
        return [f"{flag}={name}={item}" for name, item in value.items()]
    if key == "teams" and isinstance(value, (list, tuple)):
        teams = (team if isinstance(team, (list, tuple, range)) else [team] for team in value)
        return [f"{flag}={'/'.join(','.join(map(str, team)) for team in teams)}"]
    if isinstance(value, (list, tuple)):
        if key in SEPARATORS:
            return [f"{flag}={SEPARATORS[key].join(map(str, value))}"]
        return [f"{flag}={item}" for item in value]
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if value_name == "TIME" and isinstance(value, Real):
        return [f"{flag}={round(float(value) * 1e6)}us"]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return [f"{flag}={value}"]
