"""`run`, `check` and `report`, as a user calls them."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from players import constant, first, highest_number, last, load

import topseed as ts

GAME = ts.game(highest_number)


def test_without_out_everything_is_in_memory_and_nothing_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = ts.run(GAME, {"NA": constant(9), "007": constant(0)}, games=40)
    assert list(tmp_path.iterdir()) == []
    assert [standing["agent"] for standing in result.summary["standings"]] == ["NA", "007"]
    assert list(result.standings.agent) == ["NA", "007"]
    assert result.standings.us_per_move.min() > 0
    assert len(result.games) == 40
    assert "007" in repr(result)
    assert "&lt;svg" in result._repr_html_()
    result.save("kept")
    assert ts.report("kept").standings.equals(result.standings)


def test_a_result_holds_and_saves_none_of_the_users_files():
    for name in (".env", "data/replay.bin", "logs/train.log", "charts/mine.svg"):
        Path("run", name).parent.mkdir(parents=True, exist_ok=True)
        Path("run", name).write_text("the user's own")
    result = ts.run(["tictactoe", "connect4"], [first, last], games=2, out="run", formats="none")
    result.save("kept")
    saved = [path.read_bytes() for path in Path("kept").rglob("*") if path.is_file()]
    assert b"the user's own" not in [*saved, *result.files.values()]
    assert "tasks/connect4/results.csv" in result.files


def test_no_secret_is_stored_and_a_rotated_key_is_no_changed_agent(monkeypatch):
    class Remote(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)

        def __init__(self, api_key, url):
            pass

        def reset(self, **_):
            return 0, {}

        def step(self, action):
            return 0, action, True, False, {}

    def connect(token, key_from_environment):
        def agent(*_):
            raise PermissionError(f"{key_from_environment} was refused")

        return agent

    def play(key, **options):
        monkeypatch.setenv("SERVICE_API_KEY", key)
        game = ts.gymnasium(Remote, api_key=f"a{key}", url=f"https://me:{key}@service.invalid")
        agents = {"remote": ts.lazy(connect, token=key[::-1], key_from_environment=key), "b": first}
        return ts.run(game, agents, out="run", formats="none", **options)

    monkeypatch.setenv("HOME", str(Path(__file__).parent))
    play("hunter2-one", games=2)
    result = play("hunter2-two", games=4, resume=True)
    assert len(result.forfeits) == 4
    for leak in ("hunter2", os.environ["HOME"]):
        assert not [name for name, content in result.files.items() if leak.encode() in content]


@pytest.mark.parametrize("game", [GAME, "connect4"])
def test_any_number_of_workers_plays_the_same_games(game):
    agents = {
        "own stream": ts.random,
        "global": lambda _, legal, rng: random.choice(legal),
        "numpy": lambda _, legal, rng: np.random.choice(legal),
        "set order": lambda _, legal, rng: next(iter({str(m): m for m in set(legal)}.values())),
    }
    one = ts.run(game, agents, games=20, threads=1, formats="none")
    assert one.forfeits.empty
    assert one.games.equals(ts.run(game, agents, games=20, threads=3, formats="none").games)
    assert not one.games.equals(ts.run(game, agents, games=20, seed=2, formats="none").games)


def test_lazy_builds_once_in_each_worker():
    def build():
        with open("builds", "a") as builds:
            print(os.getpid(), file=builds)
        return last

    ts.run(GAME, {"a": ts.lazy(build), "b": first}, games=2000, threads=2, formats="none")
    builders = Path("builds").read_text().split()
    assert 1 <= len(builders) == len(set(builders)) <= 2


@pytest.mark.parametrize("game", [GAME, "tictactoe"])
def test_prints_go_to_the_log_and_new_game_is_called(game):
    class Noisy:
        def new_game(self):
            print("a new game")

        def __call__(self, observation, legal, rng):
            os.write(1, b'{"scores":[1,2]}\n')
            return legal[0]

    result = ts.run(game, {"noisy": Noisy(), "random": ts.random}, games=6, formats="none")
    assert result.forfeits.empty
    assert result.log.count("a new game") == 6


def test_checkpoints_are_charted_by_their_step():
    for step, digit in [(1000, 9), (50, 0), (200, 4)]:
        Path(f"run7-{step}.h5").write_text(str(digit))
    result = ts.run(GAME, {"net": [ts.lazy(load, path) for path in Path().glob("*.h5")]}, games=200)
    assert list(result.standings.agent) == ["net-1000", "net-200", "net-50"]
    assert b"by step" in result.files["charts/sweep-1.svg"]


@pytest.mark.parametrize("pattern", ["seed{}.zip", "Pong_{}/best_model.zip", "run_{}00.zip"])
def test_the_runs_of_several_seeds_are_no_learning_curve(pattern):
    def load(path):
        return constant(sum(path.encode()) % 10)

    nets = [ts.lazy(load, pattern.format(seed)) for seed in (1, 2, 3)]
    result = ts.run(GAME, {"net": nets}, games=4, formats="svg")
    assert len(result.standings) == 3
    assert not [name for name in result.files if "sweep" in name]


def test_a_run_resumes_unless_an_agent_has_changed():
    def agents(digit):
        return {"file": ts.lazy(load, "weights"), "closure": constant(digit)}

    Path("weights").write_text("3")
    ts.run(GAME, agents(5), games=10, out="run", formats="none")
    longer = ts.run(GAME, agents(5), games=20, out="run", resume=True, formats="none")
    assert longer.games.equals(ts.run(GAME, agents(5), games=20, formats="none").games)
    with pytest.raises(ts.Error, match="`closure` has changed"):
        ts.run(GAME, agents(6), games=30, out="run", resume=True)
    Path("weights").write_text("4")
    with pytest.raises(ts.Error, match="`file` has changed: its code, its values, or a file"):
        ts.run(GAME, agents(5), games=30, out="run", resume=True)
    with pytest.raises(ts.Error, match="kuhn_poker"):
        ts.run(ts.openspiel("kuhn_poker"), agents(5), games=30, out="run", resume=True)


def test_a_game_whose_file_has_changed_is_refused_in_the_callers_terms():
    game = ts.game(lambda agents, _: int(Path("level").read_text()), seats=1)
    Path("level").write_text("1")
    ts.run(game, [ts.random], games=2, out="run", formats="none")
    Path("level").write_text("2")
    with pytest.raises(ts.Error, match="the game has changed: its code, its values, or a file"):
        ts.run(game, [ts.random], games=4, out="run", resume=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "`games` can't be `0`"),
        ({"gmes": 5}, "did you mean `games`"),
        ({"gauntlet": "x"}, "`x`"),
        ({"threads": 0}, "`threads`"),
        ({"focus": "first"}, "budget"),
    ],
)
def test_a_mistake_is_named_by_its_keyword(options, message):
    with pytest.raises(ts.Error, match=message) as raised:
        ts.run(GAME, [first, last], **options)
    assert "--" not in str(raised.value)


def test_a_check_passes_a_stronger_agent_and_fails_a_weaker():
    stronger = ts.check(GAME, candidate=constant(6), baseline=constant(4), tolerance=20)
    stronger.assert_passed()
    assert stronger.verdict == "pass"
    weaker = ts.check(GAME, candidate=constant(4), baseline=constant(6))
    assert weaker.verdict == "fail"
    assert not weaker
    with pytest.raises(AssertionError, match="Failed: candidate"):
        weaker.assert_passed()
    assert os.listdir() == []


def test_an_inconclusive_check_does_not_pass():
    verdict = ts.check(GAME, candidate=ts.random, baseline=ts.random, max_games=20)
    assert verdict.verdict == "inconclusive"
    with pytest.raises(AssertionError, match="Inconclusive"):
        verdict.assert_passed()


def test_a_check_against_a_stored_run_catches_a_weaker_agent():
    def check(digit, **options):
        agents = {"mine": constant(digit), "random": ts.random}
        return ts.check(GAME, agents, against="baseline", gauntlet="mine", games=400, **options)

    assert check(8, update=True).verdict == "stored"
    assert check(8).checks[0]["unchanged"]
    assert check(2).verdict == "fail"


def test_a_frame_is_ranked_and_judged():
    luck = random.Random(1)
    rows = [
        {"agent": name, "deal": deal, "score": level + luck.random()}
        for deal in range(200)
        for name, level in [("old", 5), ("new", 3)]
    ]
    frame = pd.DataFrame(rows)
    assert list(ts.report(frame).standings.agent) == ["old", "new"]
    assert list(ts.report(frame, lower_is_better=True).standings.agent) == ["new", "old"]
    assert ts.check(results=frame, candidate="new", baseline="old").verdict == "fail"


def test_the_progress_bar_counts_games(capsys):
    def slow(observation, legal, rng):
        time.sleep(0.05)
        return 0

    ts.run(GAME, [slow, first], games=20, threads=1, progress=True, formats="none")
    assert "/20" in capsys.readouterr().err


def test_the_wheel_gives_the_command():
    command = Path(sys.executable).with_name("topseed")
    played = subprocess.run([command, "run", "--game", "2048", "--agent", "random"], check=False)
    assert played.returncode == 0
    assert "topseed run --game 2048" in next(Path().glob("reports/*/report.md")).read_text()
    assert subprocess.run([command, "run", "--game", "nim"], check=False).returncode == 2


def test_a_test_module_that_cannot_be_imported_is_sent_whole():
    Path("folder").mkdir()
    Path("folder/test_mine.py").write_text(
        "import topseed as ts\n"
        "def mine(state, legal, rng): return legal[0]\n"
        "def test_it(): assert ts.run('tictactoe', [mine, 'random'], games=2).summary\n"
    )
    command = Path(sys.executable).with_name("pytest")
    subprocess.run([command, "--import-mode=importlib", "folder"], check=True)


STUCK = """
import os, time, topseed as ts
def stuck(observation, legal, rng):
    open(f"{os.getpid()}.pid", "w").close()
    time.sleep(600)
ts.run(ts.game(lambda agents, seed: agents[0](), seats=1), [stuck], threads=2, move_limit=600)
"""


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, check=False)
    return state.stdout.strip()[:1] not in (b"", b"Z")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_caller(ending, tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + STUCK
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as caller:
        try:
            wait_until(lambda: list(Path().glob("*.pid")))
        finally:
            caller.send_signal(ending)
    assert caller.returncode == -ending
    wait_until(lambda: not any(is_running(path.stem) for path in Path().glob("*.pid")))
    wait_until(lambda: not list(tmp_path.glob("topseed-*")))


def test_a_folder_that_a_killed_session_left_is_removed_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for folder, file in [("topseed-dead", "session.lock"), ("topseed-mine", "notes.txt")]:
        Path(folder).mkdir()
        Path(folder, file).touch()
    ts.run("tictactoe", [first, last], games=2, formats="none")
    assert os.listdir() == ["topseed-mine"]
