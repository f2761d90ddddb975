"""Teams and co-operative games, on the real libraries."""

import math
import random

import numpy as np
import pettingzoo
import pyspiel
import pytest
from players import constant, first

import topseed as ts


def haul(agents, seed):
    luck = random.Random(seed)
    total = sum(agent(None, [0, 1]) * luck.randint(1, 9) for agent in agents)
    return [total, total]


def test_a_shared_score_passes_no_idle_agent():
    roles = {"candidate": constant(0), "baseline": constant(1), "threads": 1}
    with pytest.raises(ts.Error, match="teams"):
        ts.check(ts.game(haul), **roles)
    assert ts.check(ts.game(haul), teams=[[0, 1]], **roles).verdict == "fail"


def test_partners_do_not_share_an_object():
    class Peeks:
        seat = None

        def __call__(self, observation, legal, rng):
            assert self.seat in (None, ts.seat())
            self.seat = ts.seat()
            return 1

    assert ts.run(ts.game(haul), {"a": Peeks()}, teams=[[0, 1]], formats="none").forfeits.empty


def test_tiny_hanabi_fails_a_worse_candidate_and_shows_who_plays_well_together():
    game, safe = ts.openspiel("tiny_hanabi"), constant(1)
    assert ts.check(game, candidate=ts.random, baseline=safe, threads=1).verdict == "fail"
    agents = {"safe": safe, "first": first}
    payoffs = ts.run(game, agents, cross_play=True, games=40, threads=1, formats="none").payoffs
    assert payoffs.loc["safe", "safe"] == 8
    assert payoffs.loc["safe", "first"] == 4


def test_cooperative_pong_fails_a_worse_candidate():
    def follow(screen, legal, rng):
        """Moves the paddle towards the ball, which is all that is lit away from the edges."""
        lit = screen[::2, ::2, 0] > 0
        ball = np.flatnonzero(lit[:, 25:-35].any(axis=1))
        paddle = np.flatnonzero((lit[:, :4] if ts.seat() == 0 else lit[:, -4:]).any(axis=1))
        if not ball.size or not paddle.size:
            return 0
        return 1 if ball.mean() < paddle.mean() else 2

    name = next(key for key in pettingzoo.aec_registry if "cooperative_pong" in key)
    game = ts.pettingzoo(name, max_cycles=120, render_mode="rgb_array")
    verdict = ts.check(game, candidate=constant(1), baseline=follow, tolerance="25%", max_games=160)
    assert verdict.verdict == "fail", verdict


def test_euchres_gap_is_that_of_a_plain_loop():
    game, luck, leads = pyspiel.load_game("euchre"), random.Random(1), []
    for deal in range(1000):
        state = game.new_initial_state()
        while not state.is_terminal():
            legal = state.legal_actions()
            is_first = state.current_player() % 2 == deal % 2 and not state.is_chance_node()
            state.apply_action(legal[0] if is_first else luck.choice(legal))
        leads.append(state.returns()[deal % 2])
    agents = {"first": first, "random": ts.random}
    result = ts.run(ts.openspiel(game), agents, games=1000, threads=1, formats="none")
    mean = result.standings.set_index("agent")["mean"]["first"]
    error = np.std(leads) * math.sqrt(2 / 1000)
    assert abs(np.mean(leads)) > 4 * error
    assert mean == pytest.approx(np.mean(leads), abs=3 * error)
