"""Whose fault it is when something goes wrong."""

import ctypes
import os
import sys
import threading
import time

import pytest
from players import first, highest_number, last

import topseed as ts

GAME = ts.game(highest_number)


def raises(observation, legal, rng):
    return {}["no such key"]


def segfaults(observation, legal, rng):
    ctypes.string_at(0)


def hangs(observation, legal, rng):
    # In C, where no Python signal handler could run.
    ctypes.PyDLL(None).sleep(600)


def exits(observation, legal, rng):
    os._exit(0)


def quits(observation, legal, rng):
    sys.exit()


def cheats(observation, legal, rng):
    return 10


def in_second_seat(fault):
    return lambda *arguments: (fault if ts.seat() == 1 else last)(*arguments)


@pytest.mark.parametrize("game", [GAME, "connect4"])
@pytest.mark.parametrize(
    ("fault", "cause", "note"),
    [
        (raises, "crash", "KeyError: 'no such key'"),
        (segfaults, "crash", "in segfaults"),
        (exits, "crash", "exit"),
        (quits, "crash", "SystemExit"),
        (hangs, "timeout", "1s|in hangs"),
        (cheats, "illegal", "10"),
    ],
)
def test_a_fault_costs_its_agent_that_game_alone(game, fault, cause, note):
    agents = {"good": first, "bad": in_second_seat(fault)}
    result = ts.run(game, agents, games=4, threads=1, move_limit=1, formats="none")
    games = result.games.fillna({"fault": ""})
    assert list(games[games["second"] == "bad"].fault) == [cause] * 2
    assert list(games[games["second"] == "bad"].result) == [1, 1]
    assert list(games[games["first"] == "bad"].fault) == [""] * 2
    if (game, fault) == ("connect4", segfaults):
        assert result.log.count(note) == 2
    else:
        assert list(result.forfeits.note.str.contains(note)) == [True] * 2


def test_a_traceback_starts_in_the_agent():
    note = ts.run(GAME, [first, raises], games=2, formats="none").forfeits.note[0]
    assert 'test_faults.py", line' in note
    assert "table.py" not in note


def test_a_late_move_forfeits():
    def slow(observation, legal, rng):
        time.sleep(0.6)
        return legal[-1]

    result = ts.run(GAME, [first, slow], games=2, move_limit="500ms", formats="none")
    assert list(result.games.fault) == ["timeout"] * 2


def test_loading_and_the_game_itself_are_not_on_the_move_clock():
    def load():
        time.sleep(1)
        return last

    def slow_game(agents, seed):
        scores = highest_number(agents, seed)
        time.sleep(1)
        return scores

    agents = {"a": first, "b": ts.lazy(load)}
    assert ts.run(
        ts.game(slow_game), agents, games=2, move_limit=0.5, formats="none"
    ).forfeits.empty


def test_a_game_cannot_swallow_a_forfeit():
    def forgiving(agents, seed):
        try:
            return highest_number(agents, seed)
        except BaseException:  # noqa: BLE001
            return [0, 0]

    result = ts.run(ts.game(forgiving), [first, raises], games=2, formats="none")
    assert list(result.games.fault) == ["crash"] * 2


def test_quitting_is_no_way_to_save_chips_or_steps():
    poker = ts.run(ts.openspiel("kuhn_poker"), [raises, first], games=40, formats="none")
    assert list(poker.standings.agent) == ["first", "raises"]
    cliff = ts.gymnasium("CliffWalking-v1")
    walk = ts.run(cliff, [raises, ts.random], games=10, max_moves=20, formats="none")
    assert list(walk.standings.agent) == ["random", "raises"]


def test_a_crash_has_no_score_in_the_frame_of_games_and_ranks_last_there():
    game = ts.game(lambda agents, seed: -1 - agents[0](None, [0, 1]) - seed % 3, seats=1)
    games = ts.run(game, [raises, first, last], games=10, formats="none").games
    assert list(games.score.isna()) == list(games.agent == "raises")
    assert list(ts.report(games, formats="none").standings.agent)[:2] == ["first", "last"]


@pytest.mark.parametrize("fault", [raises, segfaults])
def test_an_error_in_the_game_is_nobodys_fault(fault, capsys):
    def fragile(agents, seed):
        scores = highest_number(agents, seed)
        return fault(None, None, None) if seed % 5 == 0 else scores

    result = ts.run(ts.game(fragile), [first, last], games=20, formats="none")
    assert 0 < len(result.games) < 20
    assert result.forfeits.empty
    assert f"in {fault.__name__}" in result.log
    assert "warning: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("play", "message"),
    [
        (lambda agents, seed: 1 / 0, "ZeroDivisionError"),
        (lambda agents, seed: None, "return one score for each of 2 seats"),
        (lambda agents, seed: [1, float("nan")], "must be finite"),
        (lambda agents, seed: agents[0](None, []), "no legal move"),
    ],
)
def test_a_game_that_always_fails_raises_its_error(play, message):
    with pytest.raises(ts.Error, match=f"game . failed: .*{message}") as raised:
        ts.run(ts.game(play), [first, last])
    assert "-m topseed._worker" not in str(raised.value)


@pytest.mark.parametrize("game", [GAME, "connect4"])
def test_an_agent_that_cannot_load_stops_the_run(game):
    with pytest.raises(ts.Error, match=r"(?s)`net`.*FileNotFoundError.*missing\.npz"):
        ts.run(game, {"net": ts.lazy(open, "missing.npz"), "other": first})


def test_an_agent_that_cannot_be_pickled_is_refused_with_the_fix():
    lock = threading.Lock()
    with pytest.raises(ts.Error, match=r"`a`.*lock.*ts\.lazy"):
        ts.run(GAME, {"a": lambda *_: lock, "b": first})
