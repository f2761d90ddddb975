"""Keeping keys and home paths out of what a run stores and shows."""

import os
from typing import Any

from . import _native

# A shorter value of a variable such as USE_TOKEN is a setting, and may be part of any text.
SHORTEST_SECRET = 8
MASK = "***"
# Python code has these for much else, and a change in a plain word there is a changed agent.
EVERYDAY_NAMES = {"key", "keys", "token", "pat"}


def is_secret(name: Any, value: Any) -> bool:
    """Whether an option or a variable holds a secret, going by its name."""
    if not isinstance(name, str) or not isinstance(value, str):
        return False
    name = _encodable(name).rpartition(".")[2]
    looks_random = len(value) >= SHORTEST_SECRET and not value.replace("_", "").isalpha()
    return _native.is_secret_name(name) and (looks_random or name.lower() not in EVERYDAY_NAMES)


def secrets_in_environment() -> list[str]:
    variables = os.environ.items()
    return [
        value
        for name, value in variables
        if len(value) >= SHORTEST_SECRET and is_secret(name, value)
    ]


def without_secrets(text: str, secrets: list[str]) -> str:
    """Masks these values, and the credentials in URLs."""
    for secret in secrets:
        text = text.replace(secret, MASK)
    return _native.mask(_encodable(text)) if "://" in text else text


def publishable(text: str) -> str:
    """Without secrets, and with paths relative to the current folder or the home folder."""
    for folder, short in [(os.getcwd(), ""), (os.path.expanduser("~"), f"~{os.sep}")]:
        if os.path.dirname(folder) != folder:
            text = text.replace(folder + os.sep, short)
    return without_secrets(_encodable(text), secrets_in_environment())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
