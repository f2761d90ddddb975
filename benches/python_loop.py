"""The Python package beside a plain loop that plays the same games.

Both sides are fresh processes, so each pays for its imports, and `ts.run` also for its workers, its
run folder and its reports. For Linux. Usage: python benches/python_loop.py [PART...]
"""

import csv
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import suppress
from random import Random

GAMES = {"connect_four": 8000, "cart_pole": 3000, "kuhn": 100_000}
PR_SET_CHILD_SUBREAPER = 36


def uniform(observation, legal, rng):
    return rng.choice(legal)


def balance(observation, legal, rng):
    return int(observation[2] + observation[3] > 0)


def plain_connect_four(games):
    import numpy as np
    import pettingzoo

    env = pettingzoo.make("aec", "classic/connect_four_v3")
    moves = 0
    for seed in range(games):
        env.reset(seed=seed)
        rngs = {name: Random(2 * seed + seat) for seat, name in enumerate(env.agents)}
        scores = dict.fromkeys(env.agents, 0)
        for name in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            scores[name] += reward
            if terminated or truncated:
                env.step(None)
            else:
                legal = np.flatnonzero(observation["action_mask"]).tolist()
                env.step(uniform(observation, legal, rngs[name]))
                moves += 1
    return moves


def plain_cart_pole(games):
    import gymnasium

    env = gymnasium.make("CartPole-v1")
    moves = 0
    for seed in range(games):
        observation, _ = env.reset(seed=seed)
        rng = Random(seed)
        score = 0
        terminated = truncated = False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, _ = env.step(
                balance(observation, [0, 1], rng)
            )
            score += reward
            moves += 1
    return moves


def plain_kuhn(games):
    import pyspiel

    game = pyspiel.load_game("kuhn_poker")
    moves = 0
    for seed in range(games):
        luck = Random(3 * seed)
        rngs = [Random(3 * seed + 1), Random(3 * seed + 2)]
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, weights = zip(*state.chance_outcomes())
                state.apply_action(luck.choices(outcomes, weights)[0])
            else:
                seat = state.current_player()
                seen = state.information_state_string(seat)
                state.apply_action(uniform(seen, state.legal_actions(), rngs[seat]))
                moves += 1
        state.returns()
    return moves


def with_topseed(name, threads):
    import topseed as ts

    agents = {"a": balance} if name == "cart_pole" else {"a": uniform, "b": uniform}
    game = {
        "connect_four": lambda: ts.pettingzoo("classic/connect_four_v3"),
        "cart_pole": lambda: ts.gymnasium("CartPole-v1"),
        "kuhn": lambda: ts.openspiel("kuhn_poker"),
    }[name]()
    with tempfile.TemporaryDirectory() as out:
        result = ts.run(game, agents, games=GAMES[name], threads=threads, out=out)
    rows = csv.DictReader(result.files["results.csv"].decode().splitlines())
    return sum(int(row["moves"]) for row in rows)


def cpu_of_children():
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, threads):
    """One side's moves, CPU seconds and wall seconds. No threads means the plain loop."""
    cpu = cpu_of_children()
    began = time.perf_counter()
    moves = subprocess.check_output(
        [sys.executable, __file__, "--side", name, str(threads)]
    )
    return json.loads(moves), cpu_of_children() - cpu, time.perf_counter() - began


def compare(name):
    plain_moves, plain_cpu, _ = measure(name, threads=0)
    moves, cpu, wall = measure(name, threads=1)
    print(
        f"{name}: {GAMES[name] / cpu:,.0f} games a CPU-second ({moves:,} moves), "
        f"plain loop {GAMES[name] / plain_cpu:,.0f} ({plain_moves:,} moves): {plain_cpu / cpu:.2f}x"
    )
    if name == "connect_four":
        two = measure(name, threads=2)[2]
        print(
            f"workers: two take {two:.2f} s, one takes {wall:.2f} s: {wall / two:.2f}x"
        )


def time_child():
    import topseed as ts

    state = ts.Game("connect4").start().child("3").child("3")
    seconds = min(
        timeit.repeat('state.child("3")', globals={"state": state}, number=100_000)
    )
    print(f"child: {seconds * 10:.2f} us")


def main(arguments):
    if arguments[:1] == ["--side"]:
        name, threads = arguments[1], int(arguments[2])
        plain = globals()[f"plain_{name}"]
        print(with_topseed(name, threads) if threads else plain(GAMES[name]))
        return
    # A worker that outlives its parent becomes this process's child, so that its CPU time counts.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    for part in arguments or [*GAMES, "child"]:
        if part == "child":
            time_child()
        else:
            compare(part)


if __name__ == "__main__":
    main(sys.argv[1:])
