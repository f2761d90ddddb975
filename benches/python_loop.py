"""The Python package beside a plain loop that plays the same games.

Both sides are fresh processes, so each pays for its imports, and `ts.run` also for its workers, its
run folder and its reports. For Linux. Usage: python benches/python_loop.py [PART...]
"""

import asyncio
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import nullcontext, suppress
from pathlib import Path
from random import Random

GAMES = {"connect_four": 8000, "cart_pole": 3000, "kuhn": 100_000}
NET_GAMES = 1024
NET_STEPS = 100
NET_WIDTH = 1400
BATCH = 256
CHECKS = 20
WAITING_GAMES = 64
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


def make_net():
    """2 million weights. It balances the pole whatever they are, so every side plays as long."""
    import numpy as np

    rng = np.random.default_rng(0)
    shapes = [(4, NET_WIDTH), (NET_WIDTH, NET_WIDTH), (NET_WIDTH, 2)]
    first, hidden, last = (rng.standard_normal(shape, np.float32) for shape in shapes)

    def net(observations, legals=None, rngs=None):
        seen = np.stack(observations)
        values = np.maximum(np.maximum(seen @ first, 0) @ hidden, 0) @ last
        return (seen[:, 2] + seen[:, 3] + 0 * values[:, 0] > 0).astype(int)

    return net


def looped_net(size):
    """Plays `size` games at a time, and starts the next as each ends."""
    import gymnasium

    net, seeds, moves = make_net(), iter(range(NET_GAMES)), 0
    envs = [
        gymnasium.make("CartPole-v1", max_episode_steps=NET_STEPS) for _ in range(size)
    ]
    playing = {env: env.reset(seed=next(seeds))[0] for env in envs}
    while playing:
        for env, action in zip(list(playing), net(list(playing.values())).tolist()):
            playing[env], _, terminated, truncated, _ = env.step(action)
            moves += 1
            if terminated or truncated:
                del playing[env]
                if (seed := next(seeds, None)) is not None:
                    playing[env] = env.reset(seed=seed)[0]
    return moves


def batched_net():
    import topseed as ts

    game = ts.gymnasium("CartPole-v1", max_episode_steps=NET_STEPS)
    return play(
        game, {"net": ts.batched(ts.lazy(make_net), size=BATCH)}, NET_GAMES, threads=1
    )


def repeat_check(times, is_warm):
    """The first call starts the workers. Its games take about a millisecond in all."""
    import topseed as ts

    game = ts.game(
        lambda agents, seed: agents[0](None, [0, 1]) + seed % 3 / 10, seats=1
    )
    with ts.workers(1) if is_warm else nullcontext():
        for _ in range(times):
            verdict = ts.check(
                game, candidate=lambda *_: 1, baseline=lambda *_: 0, threads=1
            )
            verdict.assert_passed()
    return times


def waiting_games():
    """The megabytes of all the processes, and how many ran agents, once every game is waiting."""
    import topseed as ts

    caller, waiting = os.getpid(), []

    async def model(observation, legal, rng):
        waiting.append(rng)
        if len(waiting) == WAITING_GAMES:
            print("megabytes", resident_megabytes(caller))
        print("process", os.getpid())
        await asyncio.sleep(2)
        return legal[0]

    game = ts.gymnasium("CartPole-v1", max_episode_steps=1)
    log = ts.run(game, [model], games=WAITING_GAMES, in_flight=WAITING_GAMES).log
    lines = [line.split() for line in log.splitlines()]
    processes = {number for word, number in lines if word == "process"}
    return next(float(number) for word, number in lines if word == "megabytes"), len(
        processes
    )


def resident_megabytes(process):
    """Of a process and its descendants."""
    folder = Path(f"/proc/{process}")
    pages = int((folder / "statm").read_text().split()[1])
    children = " ".join(
        path.read_text() for path in folder.glob("task/*/children")
    ).split()
    return pages * resource.getpagesize() / 1e6 + sum(map(resident_megabytes, children))


def play(game, agents, games, threads):
    import topseed as ts

    with tempfile.TemporaryDirectory() as out:
        result = ts.run(game, agents, games=games, threads=threads, out=out)
    headings, *rows = result.files["results.csv"].splitlines()
    moves = headings.split(b",").index(b"moves")
    return sum(int(row.split(b",")[moves]) for row in rows)


def with_topseed(name, threads):
    import topseed as ts

    agents = {"a": balance} if name == "cart_pole" else {"a": uniform, "b": uniform}
    game = {
        "connect_four": lambda: ts.pettingzoo("classic/connect_four_v3"),
        "cart_pole": lambda: ts.gymnasium("CartPole-v1"),
        "kuhn": lambda: ts.openspiel("kuhn_poker"),
    }[name]()
    return play(game, agents, GAMES[name], threads)


def cpu_of_children():
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(function, *arguments):
    """What a function returns in a fresh process, with its CPU seconds and its wall seconds."""
    cpu = cpu_of_children()
    began = time.perf_counter()
    call = json.dumps([function.__name__, *arguments])
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    output = subprocess.check_output(
        [sys.executable, __file__, "--side", call], env=environment
    )
    return json.loads(output), cpu_of_children() - cpu, time.perf_counter() - began


def compare(name):
    plain_moves, plain_cpu, _ = measure(globals()[f"plain_{name}"], GAMES[name])
    moves, cpu, wall = measure(with_topseed, name, 1)
    print(
        f"{name}: {GAMES[name] / cpu:,.0f} games a CPU-second ({moves:,} moves), "
        f"plain loop {GAMES[name] / plain_cpu:,.0f} ({plain_moves:,} moves): {plain_cpu / cpu:.2f}x"
    )
    if name == "connect_four":
        two = measure(with_topseed, name, 2)[2]
        print(
            f"workers: two take {two:.2f} s, one takes {wall:.2f} s: {wall / two:.2f}x"
        )


def compare_net():
    sides = [measure(batched_net), measure(looped_net, 1), measure(looped_net, BATCH)]
    ours, plain, by_hand = (moves / cpu for moves, cpu, _ in sides)
    print(
        f"net: {ours:,.0f} moves a CPU-second, plain loop {plain:,.0f}: {ours / plain:.2f}x, "
        f"batched by hand {by_hand:,.0f}: {ours / by_hand:.2f}x"
    )


def compare_checks():
    def each(is_warm):
        one, more = (
            measure(repeat_check, times, is_warm)[1] for times in (1, 1 + CHECKS)
        )
        return (more - one) / CHECKS

    warm, cold = each(True), each(False)
    print(
        f"check: {warm:.3f} CPU-seconds in ts.workers, {cold:.3f} without: {cold / warm:.1f}x"
    )


def measure_waiting():
    megabytes, processes = measure(waiting_games)[0]
    print(
        f"waiting: {WAITING_GAMES} games in {processes} process, {megabytes:.0f} MB in all"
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
        name, *values = json.loads(arguments[1])
        print(json.dumps(globals()[name](*values)))
        return
    # A worker that outlives its parent becomes this process's child, so that its CPU time counts.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    others = {
        "net": compare_net,
        "check": compare_checks,
        "waiting": measure_waiting,
        "child": time_child,
    }
    for part in arguments or [*GAMES, *others]:
        if part in others:
            others[part]()
        else:
            compare(part)


if __name__ == "__main__":
    main(sys.argv[1:])
