"""A starter bot for topseed. It plays every game, at random: improve `choose`."""

import json
import random
import sys
from typing import Any


def choose(state: dict[str, Any], legal: list[str], rng: random.Random) -> str:
    """Return one of `legal`. `topseed inspect GAME` shows what `state` holds."""
    # To debug, print to standard error: print(state, file=sys.stderr)
    return rng.choice(legal)


def reply(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)  # Without the flush, topseed never hears it.


def main() -> None:
    rng = random.Random()
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            rng.seed(message["seed"])  # So that a game can be played again.
            reply({"ready": True})
        elif message["type"] == "move":
            reply({"move": choose(message["state"], message["legal"], rng)})


if __name__ == "__main__":
    main()
