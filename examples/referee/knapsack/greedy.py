"""Takes items while they fit, best first. Usage: greedy.py value|ratio"""

import sys

[room], weights, values = ([int(word) for word in line.split()] for line in sys.stdin)


def worth(item: int) -> float:
    return values[item] / weights[item] if sys.argv[1] == "ratio" else values[item]


for item in sorted(range(len(weights)), key=worth, reverse=True):
    if weights[item] <= room:
        room -= weights[item]
        print(item)
