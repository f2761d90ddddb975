"""`debug`, `retry_illegal`, `void_on`, and notes on moves."""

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


@pytest.mark.parametrize(
    "options", [{"in_flight": 0}, {"retry_illegal": -1}, {"void_on": "OSError"}]
)
def test_a_bad_value_is_named(options):
    with pytest.raises(ts.Error, match=f"`{next(iter(options))}`"):
        run(GAME, [first, last], **options)
