//! `mcts` in batches, and with a kept tree.

use topseed_agents::{Context, Event, Mcts};
use topseed_games::connect4::Connect4;
use topseed_games::kuhn::Kuhn;
use topseed_games::twenty48::Twenty48;
use topseed_games::{Game, Turn, tokens};

use crate::{agent, both_seats, mean, options, scores, tictactoe};

#[test]
fn batches_run_exactly_the_simulations_asked_for() {
    let game = Connect4::default();
    for (simulations, batch) in [(777, 2), (777, 13), (777, 256), (5, 65536), (1, 8)] {
        let mut context = Context::new(1);
        let spec = format!("mcts:simulations={simulations},batch={batch}");
        agent(&game, &spec)().choose(&game, &game.start(), &mut context).unwrap();
        assert_eq!(context.work, simulations, "{spec}");
    }
}

#[test]
fn batches_play_2048_well_and_keep_their_seeded_games() {
    let game = Twenty48::default();
    let batched = scores(&game, &[&agent(&game, "mcts:simulations=128,batch=64")], 4);
    assert!(mean(&batched) > 15_000.0, "{batched:?}");
    assert_eq!(batched[0], 15_648.0);
}

#[test]
fn a_single_batch_finds_the_win_wherever_its_leaves_fall() {
    let game = tictactoe("");
    let state = game.read_state(&serde_json::json!({ "board": ["XX.", "OO.", "..."] })).unwrap();
    let mcts = agent(&game, "mcts:simulations=203,batch=256,solver=false");
    for seed in 0..30 {
        let action = mcts().choose(&game, &state, &mut Context::new(seed)).unwrap();
        assert_eq!(action.to_string(), "2");
    }
}

#[test]
fn careful_playouts_beat_as_many_random_ones_at_connect_four() {
    let game = Connect4::default();
    let careful = agent(&game, "mcts:simulations=400,batch=8");
    let points = mean(&both_seats(&game, &careful, &agent(&game, "mcts:simulations=400"), 100));
    assert!(points > 0.58, "{points}");
}

#[test]
fn batches_never_lose_at_tic_tac_toe() {
    let game = tictactoe("");
    let batched = agent(&game, "mcts:simulations=5000,batch=32");
    assert_eq!(both_seats(&game, &batched, &agent(&game, "minimax"), 15), [0.5; 30]);
}

#[test]
fn a_batch_that_would_do_nothing_is_refused() {
    assert!(Mcts::new(&Connect4::default(), &mut options("batch=8,eval=windows")).is_err());
    assert!(Mcts::new(&Kuhn::new(&mut options("")).unwrap(), &mut options("batch=8")).is_err());
}

/// The simulations for a move that follows a proven win, which a kept tree already knows.
fn work_after_a_proof(budget: &str, is_told: bool) -> u64 {
    let game = tictactoe("");
    let mut mcts = agent(&game, &format!("mcts:{budget}"))();
    let mut state = game.start();
    let first = |state: &_| tokens::legal(&game, state)[0];
    for _ in 0..2 {
        let action = first(&state);
        game.play(&mut state, action);
    }
    let context = &mut Context::new(1);
    let own = mcts.choose(&game, &state, context).unwrap();
    game.play(&mut state, own);
    let reply = first(&state);
    game.play(&mut state, reply);
    if is_told {
        mcts.observe(Event::Action(own));
        mcts.observe(Event::Action(reply));
    }
    assert_eq!(game.turn(&state), Turn::Seat(0));
    context.work = 0;
    let action = mcts.choose(&game, &state, context).unwrap();
    assert!(tokens::legal(&game, &state).contains(&action));
    context.work
}

#[test]
fn the_tree_is_kept_only_under_time_and_only_for_the_position_that_it_leads_to() {
    assert_eq!(work_after_a_proof("time=1h", true), 0);
    assert!(work_after_a_proof("time=1h", false) > 0);
    assert!(work_after_a_proof("simulations=1000000", true) > 0);
}
