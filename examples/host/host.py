"""A host for a dice game: each seat rolls until it holds or rolls a 1, and the higher sum wins."""

import json
import random
import sys


def play(hold_at: int, dice: random.Random) -> int:
    total = 0
    while total < hold_at:
        roll = dice.randint(1, 6)
        if roll == 1:
            return 0
        total += roll
    return total


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        # Here an agent's text is the sum at which it holds. It could as well name a model's file.
        agents = {name: int(text) for name, text in message["agents"].items()}
        print(json.dumps({"ready": True, "seats": 2}), flush=True)
    elif message["type"] == "game":
        dice = random.Random(message["seed"])
        scores = [play(agents[name], dice) for name in message["agents"]]
        print(json.dumps({"id": message["id"], "scores": scores}), flush=True)
