"""Has an old version of an agent import from its checkout, and not from the working tree.

Python runs this file as it starts. PYTHONPATH and `pip install` may both lead to today's code.
"""

import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))
CHECKOUT = os.path.join(os.path.dirname(HERE), "tree")
CACHE = os.path.dirname(os.path.dirname(HERE))
with open(os.path.join(HERE, "working-tree.txt"), "rb") as note:
    WORKING_TREE = os.path.realpath(os.fsdecode(note.read()))


def twin(folder):
    """The checkout's twin of a folder in the working tree, or in another version's checkout."""
    folder = os.path.realpath(folder) + os.sep
    if folder.startswith(CHECKOUT + os.sep) or "site-packages" in folder:
        return None
    if folder.startswith(CACHE + os.sep):
        return os.path.join(CHECKOUT, *folder[len(CACHE) :].split(os.sep)[3:])
    if folder.startswith(WORKING_TREE + os.sep):
        return CHECKOUT + folder[len(WORKING_TREE) :]
    return None


def installed_from(library):
    """The source folders of the projects that were installed into a library from this machine."""
    for name in os.listdir(library) if library.endswith("-packages") else []:
        try:
            with open(
                os.path.join(library, name, "direct_url.json"), encoding="utf-8"
            ) as file:
                text = file.read()
        except OSError:
            continue
        if '"dir_info"' in text:
            from json import loads
            from urllib.parse import unquote, urlparse

            path = unquote(urlparse(loads(text)["url"]).path)
            project = path.lstrip("/") if os.name == "nt" else path
            yield from (os.path.join(project, "src"), project)


def is_own(folder):
    """Whether the checkout has a folder. Decoys are links dated 1, and folders of mode 1700."""
    way = CHECKOUT
    for name in os.path.relpath(folder, CHECKOUT).split(os.sep):
        way = os.path.join(way, name)
        if os.path.islink(way) and os.lstat(way).st_mtime == 1:
            return False
        if os.path.isdir(way) and os.stat(way).st_mode & 0o1777 == 0o1700:
            return False
    return os.path.isdir(folder)


def redirected(entry):
    """An entry of the import path, after the checkout's twins of what it leads to."""
    sources = [entry, *installed_from(entry)] if os.path.isdir(entry) else [entry]
    twins = filter(None, map(twin, sources))
    return [*filter(is_own, twins), entry]


sys.path[:] = [
    folder
    for entry in sys.path
    if os.path.realpath(entry) != HERE
    for folder in redirected(entry)
]

# This file hides any other of its name, which must still run.
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this
