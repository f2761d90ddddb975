"""Times every agent on every game, every job and every file format, through the command line.

Agents are timed by the clock, so the machine must be quiet. Jobs and files give the CPU time and
the peak memory of a whole command, small and large. For Linux and macOS.
Usage: python3 benches/features.py PATH/TO/topseed [agents] [jobs] [files]
"""

import gzip
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

GAMES = [
    "tictactoe",
    "tictactoe:battle=true",
    "connect4",
    "pig",
    "pig:seats=4",
    "kuhn",
    "chess",
    *(f"2048:size={size}" for size in (3, 4, 5, 6, 8)),
    "tetris",
    "swiftris",
    "rotatris",
]
AGENTS = ["random", "greedy", "montecarlo:playouts=4", "mcts:simulations=50", "expectimax:depth=2"]
RANDOM = "--game tictactoe --agent a=random --agent b=random"
TOPSEED = str(Path(sys.argv[1]).resolve())


def topseed(words):
    """Runs a command in the current folder. Returns its CPU seconds, its peak MB and its output."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([TOPSEED, *shlex.split(words)], stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        out.seek(0)
        errors.seek(0)
        # A check that fails or is undecided has still done its work.
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            sys.exit(f"topseed {words}\n{errors.read()}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return usage.ru_utime + usage.ru_stime, megabytes, out.read()


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def cost(words, games):
    """A command's time and memory. The memory should stay within 64 MB plus 32 bytes a game."""
    seconds, megabytes, _ = topseed(words)
    excess = " (too much)" if megabytes > 64 + 32e-6 * games else ""
    return f"{seconds:.2f} s, {megabytes:.0f} MB{excess}"


def agents():
    heading("µs a move", *AGENTS)
    for game in GAMES:
        line_up = " ".join(f"--agent a{number}={agent}" for number, agent in enumerate(AGENTS))
        command = f"run --game {game} {line_up} --games 4 --max-moves 60 --formats none --json"
        standings = json.loads(topseed(command)[2])["standings"]
        times = {standing["agent"]: standing["us_per_move"] for standing in standings}
        row(game, *(f"{times[f'a{number}']:.1f}" for number in range(len(AGENTS))))


def job_commands(games):
    """Each job's commands, in an order in which later ones find the folders of earlier ones."""
    league = "".join(f'a{number} = {{ kind = "random" }}\n' for number in range(games // 1000))
    Path("league.toml").write_text(f'game = "tictactoe"\n[agents]\n{league}')
    tuned = 'a = { kind = "mcts", simulations = 10, exploration = { min = 0.1, max = 2.0 } }'
    Path("tune.toml").write_text(f'game = "tictactoe"\n[agents]\n{tuned}\n')
    return {
        "run": f"run {RANDOM} --games {games} --out run",
        "resume it": "run --resume --out run",
        "report it": "report run --out report",
        "with PDF charts": "report run --out report --formats pdf",
        "in slices": "report run --out slices --by moves",
        "replay its last game": f"replay run {games - 1}",
        "check against it": f"check {RANDOM} --games {games} --against run",
        "check its results": "check --results run --candidate a --baseline b",
        "a shard": f"run {RANDOM} --games {games} --shard 1/2 --out shards/1",
        "the other": f"run {RANDOM} --games {games} --shard 2/2 --out shards/2",
        "merge them": "merge shards --out merged",
        "solo run": f"run --game 2048:size=2 --agent random --games {games} --out solo",
        "check against that": "check --game 2048:size=2 --agent random "
        f"--games {games} --against solo",
        "four seats": "run --game kuhn:seats=4 --agent a=random --agent b=random "
        f"--games {games} --out seats",
        "suite": f"run {RANDOM} --game kuhn --games {games // 2} --out suite",
        "league, a tenth of the games": f"run league.toml --budget {games // 10} --out league",
        "tune, a tenth of the games": f"tune tune.toml --agent a --budget {games // 10} --out tuned",
        "train, a hundredth of the games": f"train 2048 --games {games // 100} --out net.weights",
    }


def jobs():
    columns = []
    for games in (10_000, 1_000_000):
        os.chdir(tempfile.mkdtemp(dir="."))
        columns.append({job: cost(words, games) for job, words in job_commands(games).items()})
        os.chdir("..")
    heading("Job", "10,000 games", "1,000,000 games")
    for job in columns[0]:
        row(job, *(column[job] for column in columns))


def write_files(games):
    """Writes the same made-up games among 100 agents in each format, and solo scores."""
    random = Random(1)
    strengths = [random.gauss(0, 1) for _ in range(100)]
    with (
        Path("games.csv").open("w") as table,
        Path("games.jsonl").open("w") as records,
        Path("games.pgn").open("w") as pgn,
    ):
        table.write("first,second,result\n")
        for _ in range(games):
            a, b = random.sample(range(100), 2)
            wins = random.random() * (1 + math.exp(strengths[b] - strengths[a])) < 1
            result = "1/2-1/2" if random.random() < 0.2 else "1-0" if wins else "0-1"
            table.write(f"bot{a},bot{b},{result}\n")
            records.write(f'{{"white":"bot{a}","black":"bot{b}","result":"{result}"}}\n')
            pgn.write(f'[White "bot{a}"]\n[Black "bot{b}"]\n[Result "{result}"]\n\n{result}\n\n')
    with Path("scores.csv").open("w") as scores:
        scores.write("agent,seed,score\n")
        scores.writelines(
            f"bot{agent},{deal},{random.gauss(strength):.3f}\n"
            for deal in range(games // 100)
            for agent, strength in enumerate(strengths)
        )
    with Path("games.csv").open("rb") as plain, gzip.open("games.csv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    return ["games.csv", "games.csv.gz", "games.jsonl", "games.pgn", "scores.csv"]


def files():
    columns = [
        {name: cost(f"report {name}", games) for name in write_files(games)}
        for games in (10_000, 1_000_000)
    ]
    heading("`report`", "10,000 games", "1,000,000 games")
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in (agents, jobs, files):
            if len(sys.argv) == 2 or part.__name__ in sys.argv[2:]:
                part()
