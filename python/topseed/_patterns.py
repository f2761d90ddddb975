"""Paths with roles in them, such as `logs/{agent}/{task}_{run}/evaluations.npz`."""

import glob
import os
import re

from ._errors import Error

ROLE = re.compile(r"\{(\w+)\}")


def find(pattern: str, known_roles: tuple[str, ...]) -> list[tuple[str, dict[str, str]]]:
    """Each path that matches, with the values of its roles. A `*` matches any part of a name."""
    pattern = pattern.replace(os.sep, "/")
    pieces = ROLE.split(pattern)
    expression, seen = "", set()
    for text, role in zip(pieces[::2], [*pieces[1::2], None], strict=True):
        expression += re.escape(text).replace(r"\*", "[^/]*")
        if role and role not in known_roles:
            roles = ", ".join(f"{{{known}}}" for known in known_roles)
            raise Error(f"{pattern}: there is no role {{{role}}}; use {roles}, or * for anything")
        if role:
            form = r"\d+" if role == "step" else "[^/]+"
            expression += f"(?P={role})" if role in seen else f"(?P<{role}>{form})"
            seen.add(role)
    wildcards = "*".join(glob.escape(text).replace("[*]", "*") for text in pieces[::2])
    matches = (re.fullmatch(expression, path.replace(os.sep, "/")) for path in glob.glob(wildcards))
    found = sorted(((match[0], match.groupdict()) for match in matches if match), key=str)
    if not found:
        raise Error(f"{pattern}: no file matches this; check the path, from {os.getcwd()}")
    by_roles: dict[str, str] = {}
    for path, values in found:
        if (other := by_roles.setdefault(str(values), path)) != path:
            raise Error(f"{other} and {path} have the same roles; tell them apart, as with {{run}}")
    return found
