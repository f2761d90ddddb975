"""Print the licences of every crate that a package links, for a release archive or a wheel.

Usage: licences.py PACKAGE TARGET
"""

import json
import subprocess
import sys
from pathlib import Path

LICENCE_FILES = ("license", "licence", "copying", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked(package: str, target: str) -> set[tuple[str, str]]:
    options = ["--edges", "normal,no-proc-macro", "--prefix", "none", "--target", target]
    lines = cargo("tree", "--package", package, *options).splitlines()
    return {(line.split()[0], line.split()[1].removeprefix("v")) for line in lines}


def licence_texts(folder: Path) -> list[str]:
    files = [path for path in sorted(folder.iterdir()) if path.is_file()]
    named = [path for path in files if path.name.lower().startswith(LICENCE_FILES)]
    return [path.read_text(encoding="utf-8", errors="replace").strip() for path in named]


def main() -> None:
    package, target = sys.argv[1:]
    wanted = linked(package, target)
    metadata = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))
    sections = []
    for crate in metadata["packages"]:
        if (crate["name"], crate["version"]) in wanted and crate["source"]:
            heading = f"{crate['name']} {crate['version']}: {crate['license']}"
            origin = ", ".join(filter(None, [*crate["authors"], crate["repository"]]))
            texts = licence_texts(Path(crate["manifest_path"]).parent)
            sections.append("\n\n".join([f"{'=' * 80}\n{heading}\n{origin}", *texts]))
    sys.stdout.buffer.write(("\n\n".join(sections) + "\n").encode())


if __name__ == "__main__":
    main()
