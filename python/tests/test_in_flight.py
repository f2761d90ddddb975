"""Batched and async agents play the games that plain ones would."""

import asyncio
import ctypes
import os
import random
import threading
import time

import numpy as np
import pytest
from players import first, highest_number, last

import topseed as ts

GAME = ts.game(highest_number)


def run(game, agents, **options):
    return ts.run(game, agents, **{"games": 40, "threads": 1, "formats": "none"} | options)


def in_batches(agent, size=16):
    def batch(observations, legals, rngs):
        print("batch of", len(observations))
        return [agent(*one) for one in zip(observations, legals, rngs, strict=True)]

    return ts.batched(batch, size=size)


def awaiting(agent):
    async def slow(observation, legal, rng):
        await asyncio.sleep(os.urandom(1)[0] / 100_000)
        return agent(observation, legal, rng)

    return slow


def largest_batch(result):
    return max(int(line.split()[-1]) for line in result.log.splitlines() if "batch of " in line)


def global_luck(observation, legal, rng):
    normal = random.gauss(99, 9) + np.random.normal(99, 9)
    return legal[(random.randrange(99) + np.random.randint(99) + int(normal)) % len(legal)]


class Remembers:
    def __init__(self):
        self.moves = []

    def new_game(self):
        self.moves.clear()

    def __call__(self, observation, legal, rng):
        self.moves.append(ts.seat())
        return legal[len(self.moves) % len(legal)]


@pytest.mark.parametrize(
    "game",
    [
        ts.openspiel("leduc_poker"),
        ts.pettingzoo("classic/tictactoe_v3"),
        ts.gymnasium("CartPole-v1"),
    ],
    ids=lambda game: game.name,
)
def test_batches_and_waiting_change_no_game(game):
    others = {"global": global_luck, "remembers": Remembers()}
    plain = run(game, {"a": ts.random} | others, games=20).games
    batched = run(game, {"a": in_batches(ts.random, size=8)} | others, games=20)
    assert batched.games.equals(plain)
    assert 1 < largest_batch(batched) <= 8
    waiting = {"a": awaiting(ts.random), "global": awaiting(global_luck), "remembers": Remembers()}
    assert run(game, waiting, games=20, in_flight=12, threads=2).games.equals(plain)


def test_a_batched_agent_that_draws_from_a_global_generator_is_asked_singly(capsys):
    batched = run(GAME, {"a": in_batches(global_luck), "b": first})
    assert "`a` draws from a global generator" in capsys.readouterr().err
    assert batched.games.equals(run(GAME, {"a": global_luck, "b": first}).games)


@pytest.mark.parametrize("wrap", [in_batches, awaiting, lambda agent: agent])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 1 / 0, "crash"),
        (lambda: ctypes.string_at(0), "crash"),
        (lambda: time.sleep(600), "timeout"),
    ],
    ids=["raises", "segfaults", "hangs"],
)
def test_a_fault_among_many_games_is_charged_to_its_own_game_and_agent(wrap, fault, cause):
    game = ts.game(lambda agents, seed: [agent(seed, range(9)) for agent in agents])
    sound = run(game, {"good": first, "bad": lambda seed, legal, rng: seed % 9}, games=24).games
    cursed = sound[sound["first"] == "bad"].score1.iloc[5]
    expected = (sound["first"] == "bad") & (sound.score1 == cursed)

    def bad(seed, legal, rng):
        seat = ts.seat()
        if seed % 9 == cursed and 0 in (seat if isinstance(seat, list) else [seat]):
            fault()
        return seed % 9

    games = run(game, {"good": wrap(first), "bad": wrap(bad)}, games=24, move_limit=1).games
    assert list(games.fault.fillna("")) == [cause if hit else "" for hit in expected]
    assert set(games[expected].result) == {0}
    assert list(games[~expected].trace) == list(sound[~expected].trace)


def test_waiting_games_share_one_process_and_a_slow_one_times_out_alone():
    waiting = []

    async def model(seed, legal, rng):
        waiting.append(seed)
        is_stuck = len(waiting) == 7
        while len(waiting) < 64 or is_stuck:
            await asyncio.sleep(0.01)
        print("process", os.getpid())
        return 1

    game = ts.game(lambda agents, seed: agents[0](seed, [0, 1]), seats=1)
    result = ts.run(game, [model], games=64, in_flight=64, move_limit=2, formats="none")
    assert len(set(result.log.splitlines())) == 1
    assert list(result.games.fault.dropna()) == ["timeout"]


def test_batched_and_async_agents_play_built_in_games_too(capsys):
    agents = {"a": in_batches(last), "b": awaiting(ts.random)}
    plain = run("tictactoe", {"a": last, "b": lambda *turn: ts.random(*turn)}, games=4)
    assert run("tictactoe", agents, games=4).games.equals(plain.games)
    assert "`a` gets batches of one" in capsys.readouterr().err


def test_a_check_stops_at_the_same_game_with_a_batched_candidate():
    plain, batched = (
        ts.check(GAME, candidate=agent, baseline=ts.random, threads=1)
        for agent in (last, ts.batched(ts.lazy(lambda: in_batches(last).agent)))
    )
    assert batched.verdict == "pass"
    assert batched.checks[0]["sentence"] == plain.checks[0]["sentence"]


def test_games_that_would_share_an_environment_are_played_one_at_a_time(capsys):
    import gymnasium
    import players

    def make():
        return vars(players).setdefault("only_env", gymnasium.make("CartPole-v1"))

    shared = run(ts.gymnasium(make), {"a": in_batches(ts.random)}, games=10)
    assert "one at a time" in capsys.readouterr().err
    assert shared.games.equals(run(ts.gymnasium("CartPole-v1"), {"a": ts.random}, games=10).games)


@pytest.mark.parametrize(
    "draw",
    [
        lambda turn: np.random.normal(),
        lambda turn: np.random.normal() if turn > 2 else 0,
        lambda turn: random.random() if turn == 5 else 0,
        lambda turn: np.random.random() if turn == 6 else 0,
        lambda turn: random.gauss(0, 1) if turn % 3 == 2 else 0,
        lambda turn: np.random.random(311).sum() + sum(random.random() for _ in range(312)),
    ],
)
def test_a_games_own_draws_from_the_global_generators_do_not_depend_on_the_batch(draw):
    def play(agents, seed):
        return sum(agents[0](None, [1]) * (turn + 1) * draw(turn) for turn in range(7))

    game = ts.game(play, seats=1)
    plain = run(game, {"a": first}, games=12).games
    assert run(game, {"a": in_batches(first, size=5)}, games=12).games.equals(plain)


class CountsItsMoves:
    """It has no `new_game`, and knows a game's start by its observation."""

    def __call__(self, turn, legal, rng):
        self.moves = self.moves + 1 if turn else 0
        return self.moves


def five_turns(agents, seed):
    moves = [[agent(turn, range(999)) for agent in agents] for turn in range(5)]
    return [sum(own) for own in zip(*moves, strict=True)]


@pytest.mark.parametrize("wrap", [in_batches, awaiting])
def test_an_agent_with_a_memory_and_no_new_game_does_not_mix_up_games(wrap, capsys):
    game = ts.game(five_turns)
    games = run(game, {"a": wrap(first), "b": CountsItsMoves()}).games
    assert "`b` changes as it plays" in capsys.readouterr().err
    assert games.equals(run(game, {"a": first, "b": CountsItsMoves()}).games)


def test_an_async_batched_agent_plays_beside_an_async_one(capsys):
    async def batch(observations, legals, rngs):
        await asyncio.sleep(0.003)
        return [legal[-1] for legal in legals]

    game = ts.game(five_turns)
    games = run(game, {"a": ts.batched(batch, size=4), "b": awaiting(ts.random)}).games
    assert "`a`" not in capsys.readouterr().err
    assert games.equals(run(game, {"a": last, "b": ts.random}).games)


def test_blocking_clients_do_not_queue_for_a_thread():
    def build():
        everyone = threading.Barrier(48)

        async def model(observation, legal, rng):
            await asyncio.to_thread(everyone.wait, 8)
            return legal[0]

        return model

    game = ts.game(lambda agents, seed: agents[0](seed, [0, 1]), seats=1)
    assert run(game, {"model": ts.lazy(build)}, games=48, in_flight=48).forfeits.empty


def test_a_run_is_resumed_with_another_batch_size():
    def agents(size):
        return {"a": in_batches(ts.random, size), "b": first}

    run(GAME, agents(16), games=10, out="run")
    assert run(GAME, agents(3), out="run", resume=True).games.equals(run(GAME, agents(16)).games)


def drawing_agents():
    """Each reaches the global generator of `random` by another way."""

    def with_an_attribute(*_):
        return with_an_attribute.draw()

    with_an_attribute.draw = random.random
    table = {"draw": random.random}
    return {
        "attribute": with_an_attribute,
        "default": lambda *_, draw=random.random: draw(),
        "table": lambda *_: table["draw"](),
        "import": lambda *_: __import__("random").random(),
        "eval": lambda *_: eval("__import__('random').random()"),
    }


@pytest.mark.parametrize("draw", drawing_agents().values(), ids=drawing_agents())
def test_the_global_generators_are_seeded_however_an_agent_reaches_them(draw):
    def play(draw):
        agents = {"a": lambda _, legal, rng: legal[draw() < 0.5], "b": first}
        return run(ts.openspiel("kuhn_poker"), agents).games

    assert play(draw).equals(play(lambda: random.random()))
