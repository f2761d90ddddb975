"""`ts.workers` keeps processes and models, and never a stale one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from players import constant, first, highest_number

import topseed as ts

SOLO = ts.game(lambda agents, seed: agents[0](None, range(10)), seats=1)


def load(stem):
    """Like Stable-Baselines3, it opens a file that its argument only hints at."""
    with open("builds", "a") as builds:
        print(stem, os.getpid(), file=builds)
    index = int(Path(f"{stem}.zip").read_text())
    return lambda observation, legal, rng: legal[index]


def builds():
    return [line.split() for line in Path("builds").read_text().splitlines()]


@pytest.mark.parametrize("game", [ts.game(highest_number), "connect4"])
def test_only_a_changed_model_is_loaded_again_and_the_games_are_the_same(game):
    def play():
        agents = {"new": ts.lazy(load, "new"), "best": ts.lazy(load, "best")}
        return ts.run(game, agents, games=4, max_moves=4, formats="none").games

    Path("best.zip").write_text("0")
    with ts.workers(1):
        for index in "112":
            if not Path("new.zip").exists() or Path("new.zip").read_text() != index:
                Path("new.zip").write_text(index)
            warm = play()
    assert sorted(name for name, _ in builds()) == ["best", "new", "new"]
    assert len({process for name, process in builds() if name == "new"}) == 1
    assert warm.equals(play())


def test_a_worker_is_replaced_when_a_module_that_it_imported_has_changed(tmp_path, monkeypatch):
    def agent(*_):
        import late

        return late.move

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with ts.workers(1):
        for move in (3, 4):
            Path("late.py").write_text(f"{move=}")
            assert set(ts.run(SOLO, [agent], games=2, formats="none").games.score) == {move}
    assert "late" not in sys.modules


def test_calls_go_on_after_a_mistake_a_verdict_and_a_change_of_environment(monkeypatch):
    game = ts.game(highest_number)
    with ts.workers(2):
        with pytest.raises(ts.Error, match="can't be built"):
            ts.run(game, {"a": ts.lazy(open, "missing"), "b": first})
        for candidate, verdict in [(9, "pass"), (0, "fail"), (9, "pass")]:
            batched = ts.batched(lambda seen, *_, move=candidate: [move] * len(seen))
            assert ts.check(game, candidate=batched, baseline=constant(5)).verdict == verdict
        for move in "12":
            monkeypatch.setenv("MOVE", move)
            result = ts.run(SOLO, {"a": lambda *_: int(os.environ["MOVE"])}, games=2)
            assert set(result.games.score) == {int(move)}


# C code opens a file unheard, and so does another process.
RUNTIME = """
import subprocess
def read(path): return int(subprocess.check_output(["cat", path]))
"""


def from_a_library(name):
    import runtime

    move = runtime.read(f"{name}.onnx")
    return lambda *_: move


def from_a_constant(_):
    return constant(int(subprocess.check_output(["cat", "net.onnx"])))


@pytest.mark.parametrize("build", [from_a_library, from_a_constant])
def test_a_model_that_python_does_not_open_is_loaded_again_too(build, tmp_path, monkeypatch):
    Path("site-packages").mkdir()
    Path("site-packages/runtime.py").write_text(RUNTIME)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    with ts.workers(1):
        for move in (3, 4):
            Path("net.onnx").write_text(str(move))
            result = ts.run(SOLO, {"a": ts.lazy(build, "net")}, games=2, formats="none")
            assert set(result.games.score) == {move}
