"""A scorer in the form of AtCoder's `vis`: fill a knapsack with the most value.

Usage: vis.py INPUT ANSWER
The input's lines are the capacity, the items' weights and their values.
The answer lists the chosen items, counted from 0.
"""

import sys
from pathlib import Path


def score(task: str, answer: str) -> int:
    [capacity], weights, values = (
        [int(word) for word in line.split()] for line in task.splitlines()
    )
    chosen = {item for item in range(len(weights)) if str(item) in answer.split()}
    if len(chosen) != len(answer.split()):
        return 0
    if sum(weights[item] for item in chosen) > capacity:
        return 0
    return sum(values[item] for item in chosen)


if __name__ == "__main__":
    print("Score =", score(*(Path(path).read_text() for path in sys.argv[1:])))
