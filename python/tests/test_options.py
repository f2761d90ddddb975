"""`debug`, `retry_illegal`, `void_on`, and notes on moves."""

import csv
import json
import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from players import first, highest_number, last

import topseed as ts
from topseed._worker.notes import sendable

GAME = ts.game(highest_number)


def run(game, agents, **options):
    return ts.run(game, agents, **{"games": 4, "threads": 1, "formats": "none"} | options)


@pytest.mark.parametrize("game", [GAME, "tictactoe"])
def test_debug_plays_the_same_games_here_and_raises_an_agents_error(game):
    callers, lock = set(), threading.Lock()

    def mine(observation, legal, rng):
        with lock:
            callers.add((os.getpid(), threading.get_ident()))
        return random.choice(legal)

    state = random.getstate()
    here = run(game, {"mine": mine, "b": first}, debug=True)
    assert callers == {(os.getpid(), threading.get_ident())}
    assert random.getstate() == state
    there = run(game, {"mine": lambda _, legal, rng: random.choice(legal), "b": first})
    assert here.games.equals(there.games)
    with pytest.raises(ZeroDivisionError):
        run(game, {"a": lambda *_: 1 / 0, "b": first}, debug=True)


class Stammers:
    """Its first two tries of each game are illegal."""

    def new_game(self):
        self.tries = 0

    def __call__(self, observation, legal, rng):
        self.tries += 1
        return "um" if self.tries <= 2 else legal[-1] if legal else [0.5]


@pytest.mark.parametrize(
    "game", [GAME, "tictactoe", ts.gymnasium("Pendulum-v1", max_episode_steps=3)]
)
def test_an_illegal_move_is_asked_for_again_so_many_times(game):
    agents = {"a": Stammers(), "b": ts.random}
    assert list(run(game, agents, retry_illegal=1).games.fault.dropna()) == ["illegal"] * 4
    result = run(game, agents, retry_illegal=2, out="run")
    assert result.forfeits.empty
    counts = {row["agent"]: row.get("counts") for row in result.summary["standings"]}
    assert counts["a"] == {"illegal_moves": 2}
    with pytest.raises(ts.Error, match="changed"):
        run(game, agents, out="run", resume=True)


def test_a_voided_game_is_left_missing_and_played_again_on_its_deal():
    async def remote(dealt, legal, rng):
        if os.path.exists("outage") and dealt < 0.3:
            raise ConnectionResetError
        return legal[-1]

    Path("outage").mkdir()
    options = {"games": 30, "void_on": (ConnectionError,)}
    during = run(GAME, [remote, first], out="run", **options)
    assert 0 < len(during.games) < 30
    assert during.forfeits.empty
    Path("outage").rmdir()
    after = run(GAME, [remote, first], out="run", resume=True, **options)
    assert after.games.equals(run(GAME, {"remote": last, "first": first}, games=30).games)


def plain(observation, legal, rng):
    ts.eval(0.25)
    ts.note("<b>why</b>")
    ts.count("tokens", 7)
    return legal[0]


async def waiting(observation, legal, rng):
    return plain(observation, legal, rng)


def many(observations, legals, rngs):
    ts.eval([0.25] * len(legals))
    ts.note("<b>why</b>")
    ts.count("tokens", 7 * len(legals))
    return [legal[0] for legal in legals]


@pytest.mark.parametrize(
    ("game", "agent"), [(GAME, plain), (GAME, waiting), (GAME, ts.batched(many)), ("kuhn", plain)]
)
def test_notes_reach_the_replay_and_counts_the_standings(game, agent):
    result = run(game, {"a": agent, "b": first}, games=8, record=1, out="run")
    tokens = {
        row["agent"]: row.get("counts", {}).get("tokens") for row in result.summary["standings"]
    }
    assert tokens["a"] == 7
    assert not tokens["b"]
    replay = subprocess.check_output(
        [sys.executable, "-m", "topseed", "replay", "run", "0", "--json"]
    )
    mine, other = json.loads(replay)["notes"][:2]
    assert (mine["eval"], mine["note"], mine["counts"]) == (0.25, "<b>why</b>", {"tokens": 7})
    assert not other.get("note")
    assert plain(None, [3], None) == 3


def test_counts_past_32_names_are_added_up():
    counts = sendable({"counts": {f"n{name}": 2 for name in range(35)}})["counts"]
    assert (len(counts), counts["n31"], counts["(other counts)"]) == (33, 2, 6)


@pytest.mark.parametrize(
    "options", [{"in_flight": 0}, {"retry_illegal": -1}, {"void_on": "OSError"}]
)
def test_a_bad_value_is_named(options):
    with pytest.raises(ts.Error, match=f"`{next(iter(options))}`"):
        run(GAME, [first, last], **options)


@pytest.mark.parametrize("options", [{"worker": "false"}, {"worker": ["false"]}, {"slurm": 2}])
def test_other_machines_are_refused(options, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for call in (ts.run, ts.check):
        with pytest.raises(ts.Error, match=f"`{next(iter(options))}` can't be used from Python"):
            call(GAME, [first, last], **options)


def test_shards_are_ranked_as_one_run():
    for part in "12":
        run(GAME, [first, ts.random], games=20, shard=f"{part}/2", out=part)
    whole = run(GAME, [first, ts.random], games=20).standings
    assert list(ts.report("1", "2", formats="none").standings.wins) == list(whole.wins)


def test_nothing_points_to_a_folder_that_is_gone(capsys):
    solo = ts.game(lambda agents, seed: agents[0](None, range(10)), seats=1)
    agents = {"a": ts.random, "b": lambda _, legal, rng: rng.randrange(13)}
    assert "topseed replay kept" in repr(run(solo, agents, games=20, out="kept"))
    result = run(solo, agents, games=20)
    suite = run({"one": solo, "two": solo}, agents, games=20)
    verdict = ts.check(solo, candidate=agents["b"], baseline=agents["a"])
    text = f"{result} {suite} {verdict} {capsys.readouterr().err}"
    assert "replay" not in text
    assert "topseed-" not in text
    assert {(game["replay"], game["page"]) for game in verdict.checks[0]["exhibits"]} == {
        (None, None)
    }


@pytest.mark.parametrize("key", ["move_time", "move_limit", "time_margin"])
def test_a_time_is_a_number_of_seconds(key):
    def stored(time):
        options = {key: time} | ({"clock": 10} if key == "time_margin" else {})
        result = run("tictactoe", ["random", "mcts:simulations=1"], **options)
        return json.loads(result.files["run.json"])["config"][key]

    assert stored(0.25) == stored("250ms")


def test_messages_and_histories_speak_of_the_python_call(capsys):
    lake, pole = ts.gymnasium("FrozenLake-v1"), ts.gymnasium("CartPole-v1")
    ts.run(lake, [ts.random], games=4, history="history.csv", label="v1", formats="none")
    (entry,) = csv.DictReader(Path("history.csv").read_text().splitlines())
    assert entry["game"] == "FrozenLake-v1"
    ts.check(lake, [ts.random], games=4, against="baseline", update=True)
    with pytest.raises(ts.Error, match="the game is FrozenLake-v1 in the stored run, but CartPole"):
        ts.check(pole, [ts.random], against="baseline")
    with pytest.raises(ts.Error, match="debug=True"):
        ts.check("connect4", candidate=ts.lazy(open, "missing"), baseline="random")
    with pytest.raises(ts.Error, match="did you mean `in_flight`"):
        ts.run(pole, [ts.random], inflight=4)
    ts.run(ts.game(lambda _, seed: 1 / (seed % 7), seats=1), [ts.random], games=30, formats="none")
    assert "Only a run with `out` can be resumed" in capsys.readouterr().err


def test_an_episode_that_earns_nothing_is_not_taken_for_a_failure(capsys):
    def make():
        import gymnasium

        class Doubled(gymnasium.Wrapper):
            def step(self, action):
                seen, reward, *rest = self.env.step(action)
                return seen, 2 * reward, *rest

        return Doubled(gymnasium.make("FrozenLake-v1"))

    result = ts.run(ts.gymnasium(make), [ts.random], games=400, formats="none")
    assert set(result.games.score) == {0, 2}
    assert "zero_is_real" not in capsys.readouterr().err
