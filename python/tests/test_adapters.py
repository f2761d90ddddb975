"""What each library does that a plain loop gets wrong."""

import json
import random

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot
from players import first, highest_number, last

import topseed as ts


def run(game, agents, **options):
    return ts.run(game, agents, **{"games": 20, "threads": 1, "formats": "none"} | options)


def assert_no_forfeits(result):
    assert list(result.forfeits.note) == []


def printing(observation, legal, rng):
    print("saw", json.dumps(observation if isinstance(observation, str) else list(observation)))
    return rng.choice(legal)


def seen(result):
    lines = result.log.splitlines()
    return [json.loads(line.removeprefix("saw ")) for line in lines if line.startswith("saw ")]


def test_an_agent_sees_only_its_own_card():
    result = run(ts.openspiel("kuhn_poker"), {"a": printing, "b": ts.random})
    assert {text[1:] for text in seen(result)} == {"", "p", "b", "pb"}


def test_an_agent_can_observe_tensors():
    result = run(ts.openspiel("kuhn_poker", observe="tensor"), {"a": printing, "b": ts.random})
    assert {len(tensor) for tensor in seen(result)} == {11}


def test_changing_the_state_or_the_legal_moves_changes_nothing():
    def vandal(state, legal, rng):
        move = legal[0]
        state.apply_action(legal.pop())
        legal.clear()
        return move

    game = ts.openspiel("tic_tac_toe")
    spoiled = run(game, {"a": vandal, "b": ts.random})
    assert spoiled.games.equals(run(game, {"a": first, "b": ts.random}).games)


def test_simultaneous_moves_are_made_from_each_seats_own_legal_moves():
    def highest(state, legal, rng):
        assert legal == state.legal_actions(ts.seat())
        return legal[-1]

    assert_no_forfeits(run(ts.openspiel("goofspiel(num_cards=4)"), {"a": highest, "b": ts.random}))
    paper = run(ts.openspiel("matrix_rps"), {"rock": first, "paper": lambda *_: 1})
    assert list(paper.standings.wins) == [20, 0]


def test_a_game_that_draws_its_own_luck_is_dealt_by_the_seed():
    game = ts.openspiel("negotiation")
    once = run(game, {"a": printing, "b": last})
    again = run(game, {"a": printing, "b": last}, threads=2)
    assert once.games.equals(again.games)
    assert len({text.partition("Current")[0] for text in seen(once)}) > 10


def test_a_mean_field_game_and_an_unknown_one_are_refused():
    with pytest.raises(ts.Error, match=r"^ValueError: .* nearest are \['kuhn_poker'[^\n]*$"):
        run(ts.openspiel("kuhn"), {"a": ts.random})
    with pytest.raises(ts.Error, match="mean-field"):
        run(ts.openspiel("mfg_crowd_modelling"), {"a": ts.random})


def test_a_game_object_and_a_game_written_in_python_are_played():
    from open_spiel.python.games.kuhn_poker import KuhnPokerGame

    games = [pyspiel.load_game("kuhn_poker"), KuhnPokerGame(), "python_kuhn_poker"]
    scores = [list(run(ts.openspiel(game), [ts.random, last]).games.score1) for game in games]
    assert scores == [scores[0]] * 3
    assert {-2, 2} <= set(scores[0])


def test_policies_and_bots_play_either_seat_and_repeat_their_games():
    game = pyspiel.load_game("kuhn_poker")
    agents = {
        "tabular": policy.TabularPolicy(game),
        "c++ tabular": pyspiel.kuhn_poker.get_optimal_policy(0.0),
        "bound to a seat": UniformRandomBot(0, np.random.RandomState()),
        "c++ bot": ts.bot(lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed)),
        "mcts": mcts.MCTSBot(game, 2, 5, mcts.RandomRolloutEvaluator()),
    }
    once = run(ts.openspiel(game), agents)
    assert_no_forfeits(once)
    assert once.games.equals(run(ts.openspiel(game), agents, threads=2).games)


def test_a_search_bot_does_not_see_the_other_card():
    def search(game, seat, seed):
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(game, evaluator, 2, 50, 10, False, seed, False)

    agents = {"honest": ts.bot(search), "cheat": ts.bot(search, sees_all=True)}
    standings = run(ts.openspiel("kuhn_poker"), agents, games=2000).standings
    assert standings.agent[0] == "cheat"
    assert standings.low[0] > 0


def test_a_cpp_bot_that_is_already_built_is_refused_with_the_fix():
    with pytest.raises(ts.Error, match=r"`a`.*ts\.bot"):
        run(ts.openspiel("kuhn_poker"), {"a": pyspiel.make_uniform_random_bot(0, 1), "b": first})


def test_a_full_column_is_not_legal_and_the_last_reward_counts():
    game = ts.pettingzoo(lambda: pettingzoo.make("aec", "classic/connect_four_v3"))
    result = run(game, {"a": first, "b": first, "stubborn": lambda *_: np.int64(0)}, games=2)
    stubborn = (result.games[["first", "second"]] == "stubborn").any(axis=1)
    assert set(result.games[stubborn].fault) == {"illegal"}
    assert list(result.games[~stubborn].result) == [1, 1]


@pytest.mark.parametrize("api", ["aec", "parallel"])
def test_a_truncated_game_is_no_draw(api):
    game = ts.pettingzoo(lambda: pettingzoo.make(api, "classic/rps_v2", max_cycles=5))
    games = run(game, {"paper": lambda *_: 1, "rock": first}, rank_by="score").games
    assert set(games[games["first"] == "paper"].score1) == {5}


def test_taxis_mask_is_read_from_info():
    def picky(observation, legal, rng):
        assert len(legal) < 6
        return rng.choice(legal)

    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi-"))
    assert_no_forfeits(run(ts.gymnasium(taxi), [picky], games=3))


def test_a_move_that_taxi_masks_costs_points_and_is_no_forfeit():
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi-"))
    result = run(ts.gymnasium(taxi, max_episode_steps=3), {"drop off": lambda *_: 5}, games=5)
    assert_no_forfeits(result)
    assert set(result.games.score) == {-30}


class Coins(gymnasium.Env):
    """Move 0 pays 1 and move 1 pays 3, ten times. Move 2 is masked, and raises."""

    observation_space = gymnasium.spaces.Box(0, 99, (1,))
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = 10
        return self.np_random.uniform(0, 99, 1).astype(np.float32), {"action_mask": [1, 1, 0]}

    def step(self, action):
        self.left -= 1
        seen = self.np_random.uniform(0, 99, 1).astype(np.float32)
        return seen, [1.0, 3.0][action], self.left == 0, False, {"action_mask": [1, 1, 0]}


class EpisodicLifeEnv(gymnasium.Wrapper):
    """Like Stable-Baselines3's, with a life lost at every fourth move."""

    was_real_done = True

    def reset(self, **options):
        mask = {"action_mask": [1, 1, 0]}
        return self.env.reset(**options) if self.was_real_done else (np.zeros(1), mask)

    def step(self, action):
        seen, reward, self.was_real_done, truncated, info = self.env.step(action)
        return seen, reward, self.was_real_done or self.unwrapped.left % 4 == 0, truncated, info


def test_a_masked_move_at_which_the_environment_raises_is_illegal():
    assert set(run(ts.gymnasium(Coins), {"a": lambda *_: 2}, games=2).games.fault) == {"illegal"}


def clip(env):
    return gymnasium.wrappers.ClipReward(env, -1, 1)


def double(env):
    return gymnasium.wrappers.TransformReward(env, lambda reward: 2 * reward)


record = gymnasium.wrappers.RecordEpisodeStatistics


@pytest.mark.parametrize(
    ("make", "scores"),
    [
        (lambda: clip(record(Coins())), [10, 30]),
        (lambda: record(clip(Coins())), [10, 30]),
        (lambda: double(gymnasium.wrappers.NormalizeReward(Coins())), [10, 30]),
        (lambda: clip(EpisodicLifeEnv(record(Coins()))), [10, 30]),
        (lambda: double(Coins()), [10, 30]),
        (lambda: clip(record(double(Coins()))), [20, 60]),
    ],
)
def test_an_episode_is_scored_below_its_training_wrappers(make, scores):
    assert list(run(ts.gymnasium(make), [first, last], games=2).games.score) == scores * 2


def test_normalised_observations_do_not_depend_on_earlier_games():
    game = ts.gymnasium(lambda: gymnasium.wrappers.NormalizeObservation(Coins()))
    agents = {name: lambda seen, legal, rng: int(seen[0] > 0) for name in "ab"}
    assert set(run(game, agents).games.groupby("deal").trace.nunique()) == {1}


@pytest.mark.parametrize(("name", "rank_by"), [("skat", "score"), ("pig(players=3)", "wins")])
def test_graded_payoffs_are_ranked_by_score_however_small(name, rank_by):
    agents = dict.fromkeys("abc", ts.random)
    assert run(ts.openspiel(name), agents, games=3).summary["rank_by"] == rank_by


def test_an_episode_ends_at_its_time_limit():
    def balance(observation, legal, rng):
        return (observation[2] + observation[3] > 0).astype(np.int64)

    assert set(run(ts.gymnasium("CartPole-v1", max_episode_steps=40), [balance]).games.score) == {
        40
    }


def test_an_endless_episode_ends_at_max_moves():
    games = run(ts.gymnasium("CliffWalking-v1"), [first], games=2, max_moves=50).games
    assert games[["score", "moves", "end"]].values.tolist() == [[-50, 50, "cap"]] * 2


def test_a_continuous_action_must_fit_its_space():
    agents = {
        "random": ts.random,
        "scalar": lambda observation, legal, rng: 0.5 if legal is None else None,
        "wild": lambda *_: [9.0],
        "nan": lambda *_: np.array([np.nan]),
    }
    game = ts.gymnasium("Pendulum-v1", max_episode_steps=5)
    once = run(game, agents, games=4)
    assert set(once.forfeits.agent) == {"wild", "nan"}
    assert once.games.equals(run(game, agents, games=4, threads=2).games)


def test_an_environment_that_the_caller_registered_is_found():
    class Guess(gymnasium.Env):
        observation_space = gymnasium.spaces.Discrete(1)
        action_space = gymnasium.spaces.Discrete(3, start=5)

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 0, np.float32(action), True, False, {"is_success": action == 7}

    gymnasium.register("Guess-v0", entry_point=Guess)
    games = run(ts.gymnasium("Guess-v0"), [first, last], games=1).games
    assert games[["score", "is_success"]].values.tolist() == [[5, 0], [7, 1]]


def test_a_function_may_have_any_number_of_seats_and_metrics():
    def play(agents, seed):
        return {"scores": np.array(highest_number(agents, seed)), "metrics": {"rounds": 1}}

    result = run(ts.game(play, seats=4), [first, last, ts.random], games=200)
    assert list(result.standings.agent) == ["last", "random", "first"]
    assert set(result.games.rounds) == {1}


def test_every_agent_gets_the_same_deals():
    def dealt(agents, seed):
        agents[0](None, [0, 1])
        return random.Random(seed).random()

    scores = run(ts.game(dealt, seats=1), [first, ts.random]).games.groupby("deal").score
    assert set(scores.nunique()) == {1}
    assert scores.first().nunique() == 20


def test_openings_vary_the_games_of_deterministic_agents():
    game = ts.openspiel("connect_four")
    assert run(game, [first, last]).games.trace.nunique() == 2
    assert run(game, [first, last], openings=4).games.trace.nunique() == 20


def test_matrix_tensor_and_efg_games_are_rebuilt_in_the_workers():
    payoffs = [[3, 0], [5, 1]], [[3, 5], [0, 1]]
    dilemma = pyspiel.create_matrix_game("dilemma", "Dilemma", ["c", "d"], ["c", "d"], *payoffs)
    games = run(ts.openspiel(dilemma), [first, last], games=2).games
    assert games[["score1", "score2"]].values.tolist() == [[0, 5], [5, 0]]
    cube = pyspiel.create_tensor_game(
        [np.arange(8.0).reshape(2, 2, 2) * seat for seat in (1, 2, 3)]
    )
    games = run(ts.openspiel(cube), dict.fromkeys("abc", last), games=3).games
    assert games[["score1", "score2", "score3"]].values.tolist()[0] == [7, 14, 21]
    kuhn = pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data())
    result = run(ts.openspiel(kuhn), {"table": policy.TabularPolicy(kuhn), "last": last})
    assert_no_forfeits(result)
    assert {-2, 2} <= set(result.games.score1)


def test_a_game_that_the_caller_registered_with_openspiel_is_found():
    from open_spiel.python.games import kuhn_poker

    fields = [name for name in dir(kuhn_poker._GAME_TYPE) if not name.startswith(("_", "pretty"))]
    wanted = "long_name dynamics chance_mode information utility reward_model max_num_players"
    fields = [f for f in fields if f in wanted.split() or f.startswith(("provides", "min_num"))]
    kind = pyspiel.GameType(
        short_name="my_poker", **{name: getattr(kuhn_poker._GAME_TYPE, name) for name in fields}
    )

    class MyPoker(kuhn_poker.KuhnPokerGame):
        def __init__(self, params=None):
            pyspiel.Game.__init__(self, kind, kuhn_poker._GAME_INFO, params or {})

    pyspiel.register_game(kind, MyPoker)
    scores = [
        list(run(ts.openspiel(name), [ts.random, last]).games.score1)
        for name in ("my_poker", "kuhn_poker")
    ]
    assert scores[0] == scores[1]
