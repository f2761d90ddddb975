"""Known values, reproduced through each adapter. Every run is seeded."""

import math

import pytest
from players import always_bet, equilibrium

import topseed as ts

TWO_RANDOM = {"a": ts.random, "b": ts.random}


def play(game, agents, games, **options):
    return ts.run(game, agents, games=games, formats="none", **options).games


def assert_mean(values, expected):
    """Within four standard errors, counting the two games of a deal as one."""
    error = values.std() / math.sqrt(len(values) / 2)
    assert values.mean() == pytest.approx(expected, abs=4 * error)


def test_uniform_kuhn_poker_favours_the_first_seat():
    games = play(ts.openspiel("kuhn_poker"), TWO_RANDOM, 20_000)
    assert_mean(games.score1, 0.125)
    assert_mean(games.score1 > 0, 0.5625)


def test_uniform_kuhn_poker_for_three():
    games = play(ts.openspiel("kuhn_poker", players=3), {**TWO_RANDOM, "c": ts.random}, 24_000)
    assert_mean(games.score1, 0.234375)
    assert_mean(games.score2, -0.046875)
    assert_mean(games.score3, -0.1875)


@pytest.mark.parametrize(
    ("opponent", "in_first_seat", "in_second_seat"),
    [(equilibrium, -1 / 18, 1 / 18), (always_bet, 1 / 9, 1 / 9), (ts.random, 1 / 18, 1 / 6)],
)
def test_the_kuhn_equilibrium_earns_its_known_value(opponent, in_first_seat, in_second_seat):
    games = play(ts.openspiel("kuhn_poker"), {"nash": equilibrium, "other": opponent}, 40_000)
    assert_mean(games[games["first"] == "nash"].score1, in_first_seat)
    assert_mean(games[games["second"] == "nash"].score2, in_second_seat)


def test_poker_is_ranked_by_chips_and_not_by_hands_won():
    game = ts.openspiel("kuhn_poker")
    agents = {"bets": always_bet, "nash": equilibrium}
    by_chips = ts.run(game, agents, games=8000, formats="none")
    by_hands = ts.run(game, agents, games=8000, formats="none", rank_by="wins")
    assert by_chips.summary["rank_by"] == "score"
    assert list(by_chips.standings.agent) == ["nash", "bets"]
    assert list(by_hands.standings.agent) == ["bets", "nash"]
    assert by_hands.standings.wins[1] / 8000 == pytest.approx(7 / 18, abs=0.02)


def test_uniform_leduc_poker():
    assert_mean(play(ts.openspiel("leduc_poker"), TWO_RANDOM, 20_000).score1, -0.078125)


@pytest.mark.parametrize(
    ("game", "count"),
    [(ts.openspiel("tic_tac_toe"), 10_000), (ts.pettingzoo("classic/tictactoe_v3"), 2000)],
)
def test_uniform_tic_tac_toe(game, count):
    results = play(game, TWO_RANDOM, count).result
    assert_mean(results == 1, 0.584921)
    assert_mean(results == 0.5, 0.126984)
    assert_mean(results == 0, 0.288095)


def test_random_frozen_lake():
    assert_mean(play(ts.gymnasium("FrozenLake-v1"), {"a": ts.random}, 10_000).score, 0.0139398)


def test_random_cart_pole():
    assert_mean(play(ts.gymnasium("CartPole-v1"), {"a": ts.random}, 4000).score, 22.29)
