"""An agent plays as it would in the calling process, whatever that has done to its modules."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

import topseed as ts

GAME = ts.game(lambda agents, seed: agents[0](None, range(10)), seats=1)

BRAIN = """
import functools, threading
import numpy as np
import weights
from weights import shared

level = 0
table = {"level": 0}
lock = threading.Lock()
NOTHING = object()

def helper():
    return level

def rebound(*_):
    with lock:
        return helper()

def changed_in_place(*_): return table["level"]
def in_another_module(*_): return int(weights.array[0])
def imported_by_name(*_): return shared[0]
def in_a_default(observation, legal, rng, memory=[0], spare=NOTHING): return memory[0] * (spare is NOTHING)
def in_an_attribute(*_): return in_an_attribute.level
in_an_attribute.level = 0

def imported_late(*_):
    from weights import late
    return late

class Net:
    level = 0
    def __call__(self, *_): return self.level

def decorate(function):
    @functools.wraps(function)
    def wrapper(*arguments): return function(*arguments)
    return wrapper

@decorate
def decorated(*_): return level

def replaced(): return 0
def patched(*_): return replaced()
def build(): return rebound

class Guarded:
    def __init__(self): self.lock, self.level = threading.Lock(), 0
guarded = Guarded()
def unpicklable(*_): return guarded.level
"""
WEIGHTS = "import numpy as np\narray = np.zeros(1)\nshared = [0]\nlate = 0\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module, and forgets the ones that were imported, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(**sources):
        for name, source in sources.items():
            Path(f"{name}.py").write_text(source)
        for name in ("brain", "weights"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("brain") if sources else None

    yield write
    write()


def scores(agents, game=GAME, **options):
    games = ts.run(game, agents, games=2, threads=1, formats="none", **options).games
    return dict(zip(games.agent, games.score, strict=True))


def test_what_was_trained_in_a_module_reaches_the_workers(write):
    brain = write(brain=BRAIN, weights=WEIGHTS)
    brain.level = brain.table["level"] = brain.Net.level = brain.in_an_attribute.level = 7
    brain.weights.array[0] = brain.shared[0] = brain.weights.late = 7
    brain.in_a_default.__defaults__[0][0] = 7
    brain.replaced = lambda: 7
    names = "rebound changed_in_place in_another_module imported_by_name in_a_default"
    names += " in_an_attribute imported_late decorated patched"
    agents = {name: getattr(brain, name) for name in names.split()}
    agents |= {"class": brain.Net(), "lazy": ts.lazy(brain.build), "own": lambda *_: brain.level}
    # One at a time, since the agents of a run share their modules.
    for name, agent in agents.items():
        assert scores({name: agent}) == {name: 7}


def test_a_module_that_was_edited_since_its_import_plays_as_it_was_imported(write):
    brain = write(brain="def act(*_): return 3")
    Path("brain.py").write_text("def act(*_): return 4")
    assert scores([brain.act]) == {"act": 3}


def test_a_change_that_cannot_be_sent_is_refused(write):
    brain = write(brain=BRAIN, weights=WEIGHTS)
    assert scores([brain.unpicklable]) == {"unpicklable": 0}
    brain.guarded.level = 7
    with pytest.raises(ts.Error, match=r"`brain\.guarded` has changed"):
        scores([brain.unpicklable])


def test_a_function_of_the_global_generator_is_seeded_for_each_game():
    from random import choice

    from numpy.random import randint

    agents = {"python": lambda _, legal, rng: choice(legal), "numpy": lambda *_: randint(10)}
    one, again = (ts.run(GAME, agents, games=30, threads=1, formats="none") for _ in range(2))
    choice([1, 2, 3])
    randint(10)
    assert one.games.equals(ts.run(GAME, agents, games=30, threads=2, formats="none").games)
    assert one.games.equals(again.games)


@pytest.mark.parametrize(
    "brain",
    [
        "import weights\ndef act(*_): return weights.choose(0)",
        "def act(*_):\n    import weights\n    return weights.choose(0)",
    ],
)
def test_a_change_in_an_imported_module_stops_a_resume_though_no_stored_game_shows_it(write, brain):
    def play(rare_move, **options):
        weights = f"def choose(seen): return {rare_move} if seen else 1"
        return scores([write(brain=brain, weights=weights).act], out="run", **options)

    play(2)
    play(2, resume=True)
    with pytest.raises(ts.Error, match="`act` has changed"):
        play(3, resume=True)


def test_a_check_does_not_go_on_with_a_changed_module(write):
    def check(move, **options):
        brain = write(brain="import weights\ndef act(*_): return weights.move", weights=f"{move=}")
        game = ts.game(lambda agents, seed: agents[0](None, range(10)) + seed % 7, seats=1)
        return ts.check(game, candidate=brain.act, baseline=ts.random, out="check", **options)

    assert check(9).verdict == "pass"
    with pytest.raises(ts.Error, match="`candidate` has changed"):
        check(0, resume=True)


def test_a_run_that_the_last_release_stored_is_resumed():
    shutil.copytree(Path(__file__).with_name("data") / "format-2", "run")
    game, agents = ts.openspiel("kuhn_poker"), {"a": ts.random, "B": ts.random}
    resumed = ts.run(game, agents, games=12, out="run", resume=True, formats="none")
    assert resumed.games.equals(ts.run(game, agents, games=12, formats="none").games)


def test_numpy_is_seeded_though_it_is_imported_only_as_the_agent_is_built():
    def build():
        import numpy as np

        weights = np.random.randint(10, size=8)
        return lambda observation, legal, rng: rng.choice(weights)

    agents = {"net": ts.lazy(build)}
    one, again = (ts.run(GAME, agents, games=20, threads=1, formats="none") for _ in range(2))
    assert one.games.equals(again.games)
