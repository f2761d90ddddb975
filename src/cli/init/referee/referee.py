"""A stand-in for your contest's referee: each player picks one of three numbers, and the higher wins.

Usage: referee.py FIRST SECOND SEED, where FIRST and SECOND are the players' commands.
"""

import json
import random
import shlex
import subprocess
import sys


def pick(command: str, numbers: list[int]) -> int | None:
    """Return the number that a player picks, or None if it gives no valid answer."""
    offer = " ".join(map(str, numbers))
    words = shlex.split(command)
    player = subprocess.run(words, input=offer, stdout=subprocess.PIPE, text=True, check=False)
    answer = player.stdout.strip()
    return int(answer) if answer in offer.split() else None


*commands, seed = sys.argv[1:]
luck = random.Random(int(seed))
picks = [pick(command, luck.sample(range(100), 3)) for command in commands]
scores = [number or 0 for number in picks]
faults = ["illegal" if number is None else None for number in picks]
print(json.dumps({"scores": scores, "faults": faults}))
