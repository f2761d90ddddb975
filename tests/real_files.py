"""Checks `topseed report` on files from real tournaments against the tables in their ORIGIN.md.

The files are other people's, so they are read in place. Usage: real_files.py TOPSEED FOLDER
"""

import json
import re
import subprocess
import sys
from pathlib import Path

topseed, folder = sys.argv[1], Path(sys.argv[2])
sections = (folder / "ORIGIN.md").read_text().split("\n## ")[1:]
assert len(sections) == 3

for section in sections:
    name = section.splitlines()[0]
    table = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")]
    expected = {row["Player"]: row for row in (dict(zip(table[0], cells)) for cells in table[1:])}
    # The reference ratings have no term for the seat.
    printed = subprocess.check_output([topseed, "report", folder / name, "--json", "--seats-alike"])
    standings = {row["agent"]: row for row in json.loads(printed)["standings"]}
    assert standings.keys() == expected.keys(), name
    for agent, row in expected.items():
        ours = standings[agent]
        counts = [ours[key] for key in ("games", "wins", "draws", "losses")]
        assert counts == [int(row[key]) for key in ("Games", "Won", "Drawn", "Lost")], ours
        assert ours["faults"] == int(row.get("Errors", ours["faults"])), ours
        assert (ours["bound"] == "lower") == row["Elo"].startswith(">"), ours
        elo, *margin = map(float, re.findall(r"-?[\d.]+", row["Elo"]))
        assert abs(ours["elo"] - elo) < 0.06, ours
        assert all(abs(ours["high"] - ours["elo"] - half) < 0.06 for half in margin), ours
    print(f"ok: {name}, {len(expected)} players")
