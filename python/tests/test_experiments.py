"""Suites, checkpoints, logs and versions from git."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from players import constant, first, highest_number, last, load

import topseed as ts


def task(scale):
    return ts.game(lambda agents, seed: scale * agents[0](None, range(10)) + seed % 3, seats=1)


TASKS = {"ALE/Pong": task(1), "my_maze": task(100)}


def test_a_list_of_environments_is_a_suite_that_resumes_and_is_checked():
    games = [ts.game(highest_number), ts.openspiel("tic_tac_toe")]
    agents = {"first": first, "last": last}
    ts.run(games, agents, games=4, out="suite", formats="none")
    more = [*games, ts.gymnasium("CartPole-v1")]
    result = ts.run(more, agents, games=6, out="suite", resume=True, formats="none")
    names = ["highest_number", "tic_tac_toe", "CartPole-v1"]
    assert [own["task"] for own in result.summary["tasks"]] == names
    assert result.games.groupby("task").size()[names].tolist() == [6, 6, 12]
    assert ts.check(TASKS, candidate=constant(2), baseline=constant(5)).verdict == "fail"
    with pytest.raises(ts.Error, match="name of its own"):
        ts.run(list(TASKS.values()), agents)


def test_a_suite_takes_a_scale_and_a_stored_baseline():
    scale = {"ALE/Pong": (0, 10), "my_maze": (0, 1000)}
    result = ts.run(TASKS, {"a": constant(5), "b": first}, games=9, normalize=scale, formats="none")
    assert result.summary["standings"][0]["mean"] == pytest.approx(0.55, abs=0.05)

    def check(digit, **options):
        return ts.check(TASKS, {"mine": constant(digit)}, against="baseline", games=40, **options)

    check(5, update=True)
    assert [check(5).verdict, check(2).verdict] == ["pass", "fail"]


def write_checkpoints():
    for name, speed in [("ppo", 2), ("dqn", 1)]:
        for folder in ("ALE-Pong", "my_maze"):
            for run in (1, 2, 3):
                Path(f"logs/{name}/{folder}_{run}").mkdir(parents=True)
                for step in (1, 3):
                    path = Path(f"logs/{name}/{folder}_{run}/model_{step}000.zip")
                    path.write_text(str(speed * step + run))


def test_checkpoints_give_a_table_and_curves_by_task_run_and_step():
    write_checkpoints()
    pattern = "logs/%s/{task}_{run}/model_{step}.zip"
    agents = {name: ts.checkpoints(load, pattern % name) for name in ("dqn", "ppo")}
    options = {"games": 3, "threads": 1, "formats": "svg", "out": "paper"}
    result = ts.run(TASKS, agents | {"idle": first}, **options)
    assert list(result.standings.agent) == ["ppo", "dqn", "idle"]
    curves = {(p["agent"], p["task"], p["step"]): p["mean"] for p in result.summary["curves"]}
    assert curves["ppo", "my_maze", 3000] - curves["dqn", "my_maze", 1000] == pytest.approx(500)
    assert len(result.games) == 2 * 3 * (2 * 3 * 2 + 1)
    again = ts.run(TASKS, agents, resume=True, **options)
    assert list(again.standings.agent) == ["ppo", "dqn"]
    Path("logs/dqn/ALE-Pong_1/model_1000.zip").write_text("0")
    with pytest.raises(ts.Error, match="has changed"):
        ts.run(TASKS, agents, resume=True, **options)
    with pytest.raises(ts.Error, match="no file is of the task `other`"):
        ts.run({"other": task(1)}, agents)


def test_checkpoints_of_one_run_meet_each_other_in_a_game_of_two():
    write_checkpoints()
    net = ts.checkpoints(load, "logs/ppo/my_maze_1/model_{step}.zip")
    result = ts.run(ts.game(highest_number), {"net": net}, games=40, formats="none")
    assert list(result.standings.agent) == ["net-3000", "net-1000"]
    assert result.payoffs.loc["net-3000", "net-1000"] == result.standings.wins[0] / 40
    assert (result.payoffs + result.payoffs.T == 1).all(axis=None)


def test_evaluations_are_ranked_at_their_last_step_on_a_given_scale():
    for agent, levels in [("fast", [15, 10]), ("slow", [0, 20])]:
        for name in ("Pong", "Qbert"):
            for run in range(4):
                Path(f"logs/{agent}/{name}_{run}").mkdir(parents=True)
                results = np.array(levels)[:, None] + np.array([-1, 0, 1]) + run / 100
                path = f"logs/{agent}/{name}_{run}/evaluations.npz"
                np.savez(path, timesteps=[100, 200], results=results)
    pattern = "logs/{agent}/{task}_{run}/evaluations.npz"
    result = ts.report(pattern, normalize={"Pong": (0, 40), "Qbert": (0, 40)}, formats="none")
    standings = [(row["agent"], round(row["iqm"], 2)) for row in result.summary["standings"]]
    assert standings == [("slow", 0.5), ("fast", 0.25)]
    assert {point["step"] for point in result.summary["curves"]} == {100, 200}
    Path(path).write_bytes(b"PK")
    with pytest.raises(ts.Error, match="Qbert_3"):
        ts.report(pattern)


AGENT = """
import helper
def policy(observation, legal, rng): return helper.BONUS + int(open("weights.txt").read())
def net(observations, legals, rngs): return [rng.choice(legal) for legal, rng in zip(legals, rngs)]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("project").mkdir()
    monkeypatch.chdir("project")
    monkeypatch.syspath_prepend(Path.cwd())
    commit({"agent.py": AGENT, "helper.py": "BONUS = 4", "weights.txt": "5"})


def commit(files):
    for name, text in files.items():
        Path(name).write_text(text)
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm one"):
        subprocess.run(["git", *words.split()], check=True)


def test_a_version_has_its_own_modules_and_files(project):
    Path("helper.py").write_text("BONUS = 1")
    Path("weights.txt").write_text("1")
    import agent

    try:
        old = ts.version("HEAD", "agent:policy")
        verdict = ts.check(task(1), candidate=agent.policy, baseline=old, threads=1)
    finally:
        del sys.modules["agent"], sys.modules["helper"]
    assert verdict.verdict == "fail"
    means = verdict.games.groupby("agent").score.mean()
    assert means["baseline"] - means["candidate"] == pytest.approx(7)
    with pytest.raises(ts.Error, match="nowhere"):
        ts.version("nowhere", "agent:policy")
    with pytest.raises(ts.Error, match="plicy"):
        ts.run(task(1), {"old": ts.version("HEAD", "agent:plicy")})


def test_a_version_may_be_batched(project):
    old = ts.batched(ts.version("HEAD", "agent:net"))
    games = [ts.run(task(1), {"a": agent}, games=9, threads=1).games for agent in (old, ts.random)]
    assert games[0].equals(games[1])


def test_a_version_that_would_play_todays_code_is_refused(project, tmp_path, monkeypatch):
    installed = tmp_path / "site-packages"
    installed.mkdir()
    (installed / "packaged.py").write_text(AGENT)
    monkeypatch.syspath_prepend(installed)
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("packaged", "project.agent"):
        with pytest.raises(ts.Error, match=f"`{module}` is not the commit's"):
            ts.run(task(1), {"old": ts.version("HEAD", f"{module}:policy")})


CARELESS = """
import ctypes, glob, os, sys
def reads(path):
    try: move = int(open(path).read())
    except OSError: move = 0
    return lambda *_: move
def looks_for(path): return reads(path) if os.path.exists(path) else lambda *_: 0
def reads_in_play(path): return lambda *_: reads(path)()
def names(path): return lambda _, legal, rng: (reads(path), legal[0])[1]
def looks_in_play(path): return lambda *_: looks_for(path)()
def reads_seldom(path): return lambda _, legal, rng: reads(path)() if rng.random() < 0.05 else 5
def reads_natively(path): return lambda *_: ctypes.CDLL(None).open(path.encode(), 0) * 0
def globs(path): return lambda *_: sum(reads(it)() for it in glob.glob(path[:-1] + "*"))
def looks_seldom(path): return lambda _, legal, rng: looks_for(path)() if rng.random() < 0.05 else 5
def searches(*_):
    for _ in range(5000): pass
    return 0 if sys.gettrace() else 9
"""


@pytest.mark.parametrize("is_traced", ["0", "1"])
@pytest.mark.parametrize("build", ["reads", "looks_for", "reads_in_play", "looks_in_play"])
def test_a_version_is_refused_if_it_reads_todays_file_or_lacks_an_untracked_one(
    project, build, is_traced, monkeypatch
):
    monkeypatch.setenv("TOPSEED_TRACE", is_traced)

    def check(path):
        old = ts.version("HEAD", f"careless:{build}", str(path))
        return ts.check(task(1), candidate=lambda *_: 1, baseline=old, threads=1).verdict

    commit({"careless.py": CARELESS})
    Path("weights.txt").write_text("0")
    Path("untracked.txt").write_text("5")
    with pytest.raises(ts.Error, match="today's weights.txt"):
        check(Path("weights.txt").resolve())
    with pytest.raises(ts.Error, match="untracked.txt, which git doesn't have"):
        check("untracked.txt")
    assert check("weights.txt") == check(Path("untracked.txt").resolve()) == "fail"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what native code opens")
@pytest.mark.parametrize("build", ["reads_natively", "globs", "looks_seldom"])
def test_a_version_is_refused_for_what_python_does_not_see(project, build):
    commit({"careless.py": CARELESS})
    Path("weights.txt").write_text("0")
    Path("untracked.txt").write_text("5")
    todays = os.path.abspath("weights.txt")
    for path, cause in [(todays, "today's weights.txt"), ("untracked.txt", "looks for untracked")]:
        old = ts.version("HEAD", f"careless:{build}", path)
        with pytest.raises(ts.Error, match=cause):
            ts.run(task(1), {"old": old, "new": first}, games=100, threads=1)


def test_warm_workers_give_a_version_todays_shared_model(project):
    commit({"careless.py": CARELESS})
    old = ts.version("HEAD", "careless:reads", os.path.abspath("shared/net.txt"))
    Path("shared").mkdir()
    with ts.workers(1):
        for move in (3, 7):
            Path("shared/net.txt").write_text(str(move))
            games = ts.run(task(1), {"old": old, "new": first}, games=1, formats="none").games
            scores = games.set_index("agent").score
            assert scores["old"] - scores["new"] == pytest.approx(move)


def test_a_version_that_lacks_a_file_passes_nobody_in_a_built_in_game(project):
    commit({"careless.py": CARELESS})
    Path("untracked.txt").write_text("5")
    old = ts.version("HEAD", "careless:names", "untracked.txt")
    with pytest.raises(ts.Error, match="which git doesn't have"):
        ts.check("tictactoe", candidate=ts.random, baseline=old, threads=1)


def test_a_version_that_reads_todays_file_only_in_a_late_game_is_refused_too(project):
    commit({"careless.py": CARELESS})
    Path("weights.txt").write_text("0")
    old = ts.version("HEAD", "careless:reads_seldom", os.path.abspath("weights.txt"))
    with pytest.raises(ts.Error, match="^this version reads today's weights.txt"):
        ts.run(task(1), {"old": old, "new": first}, games=100, threads=1)


def test_a_versions_long_first_move_is_not_slowed_by_tracing(project):
    commit({"careless.py": CARELESS})
    agents = {"old": ts.version("HEAD", "careless:searches")}
    assert ts.run(task(1), agents, games=2, threads=1, formats="none").games.score.min() >= 9


def test_evaluations_are_named_for_the_folders_that_have_no_role():
    for agent, level in [("ppo", 9), ("dqn", 1)]:
        for run in (1, 2):
            Path(f"{agent}/Pong_{run}").mkdir(parents=True)
            np.savez(f"{agent}/Pong_{run}/evaluations.npz", timesteps=[1], results=[[level, run]])

    def ranked(path):
        result = ts.report(f"ppo/{path}", f"dqn/{path}", formats="none")
        return list(result.standings.agent)

    assert ranked("{task}_{run}/evaluations.npz") == ["ppo", "dqn"]
    assert ranked("Pong_1/evaluations.npz") == ["ppo/Pong_1", "dqn/Pong_1"]


def test_the_forfeits_of_checkpoints_have_their_roles():
    write_checkpoints()
    Path("logs/ppo/my_maze_2/model_3000.zip").write_text("77")
    ppo = ts.checkpoints(load, "logs/ppo/{task}_{run}/model_{step}.zip")
    result = ts.run({"my_maze": task(1)}, {"ppo": ppo}, games=2, threads=1, formats="none")
    assert result.forfeits[["run", "step", "deal"]].values.tolist() == [[2, 3000, 0], [2, 3000, 1]]
    assert result.games.score.isna().sum() == 2
