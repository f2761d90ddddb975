"""The built-in games, from Python."""

import pickle

import pytest

import topseed as ts


def count_games(state):
    return 1 if state.turn == "over" else sum(count_games(state.child(m)) for m in state.legal)


def test_tic_tac_toe_has_its_known_number_of_games():
    assert count_games(ts.Game("tictactoe").start()) == 255_168


def test_a_state_is_a_value():
    start = ts.Game("connect4").start()
    state = start.child("3").child(4).child("2")
    assert (start.turn, state.turn) == (0, 1)
    assert state.json["board"][-1] == "..XXO.."
    assert {state, start.child("2").child("4").child("3"), pickle.loads(pickle.dumps(state))} == {
        state
    }
    assert state != start


def test_chance_is_a_turn():
    state = ts.Game("2048:size=3").start()
    assert (state.turn, state.legal) == ("chance", [])
    assert sum(probability for _, probability in state.chances) == pytest.approx(1)
    assert state.child("2@4").json["board"][1] == [0, 2, 0]


def test_mistakes_are_named():
    with pytest.raises(ts.Error, match="connect4"):
        ts.Game("conect4")
    with pytest.raises(ValueError, match="`7` is not a legal move"):
        ts.Game("connect4").start().child("7")


def test_a_python_agent_looks_ahead_against_the_built_in_agents():
    def wins_at_once(state, legal, rng):
        assert legal == state.legal
        return max(legal, key=lambda move: (state.child(move).scores[state.turn], rng.random()))

    agents = {"mine": wins_at_once, "mcts": "mcts:simulations=200", "random": ts.random}
    result = ts.run("connect4", agents, games=60, formats="none")
    assert list(result.standings.agent) == ["mcts", "mine", "random"]


@pytest.mark.parametrize(
    "game",
    [
        "2048:size=3",
        "tictactoe:battle=true",
        "tetris",
        "swiftris",
        "rotatris",
        "pig",
        "kuhn:seats=3",
    ],
)
def test_every_game_is_rebuilt_for_the_agent(game):
    def mine(state, legal, rng):
        assert (state.turn, state.legal) == (ts.seat(), legal)
        return rng.choice(legal)

    result = ts.run(game, [mine, "random"], games=6, max_moves=40, threads=1, formats="none")
    assert list(result.forfeits.note) == []
