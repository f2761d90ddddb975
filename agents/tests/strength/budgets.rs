use std::sync::atomic::AtomicBool;
use std::time::Duration;

use topseed_agents::{Context, Mcts};
use topseed_games::connect4::Connect4;
use topseed_games::{Game, tokens};

use crate::{agent, options};

fn work(spec: &str, mut context: Context) -> u64 {
    let game = Connect4::default();
    let action = agent(&game, spec)().choose(&game, &game.start(), &mut context).unwrap();
    assert!(tokens::legal(&game, &game.start()).contains(&action));
    context.work
}

#[test]
fn a_count_budget_is_the_work_done_whatever_the_move_time() {
    let hurried = || {
        let mut context = Context::new(1);
        context.move_time = Some(Duration::from_nanos(1));
        context
    };
    assert_eq!(work("mcts:simulations=777", hurried()), 777);
    assert_eq!(work("montecarlo:playouts=1500", hurried()), 7 * 1500);
    assert_eq!(work("mcts:batch=1", hurried()), 1);
    assert_eq!(work("mcts", hurried()), 8, "one batch");
}

#[test]
fn mcts_goes_on_when_its_tree_is_full() {
    assert_eq!(work("mcts:simulations=500000,exploration=1000", Context::new(1)), 500_000);
}

#[test]
fn an_endless_search_returns_a_legal_move_once_stopped() {
    let stop = AtomicBool::new(true);
    for spec in
        ["mcts:time=1h", "montecarlo:playouts=1000000000", "minimax:depth=42", "expectimax:time=1h"]
    {
        let mut context = Context::new(1);
        context.stop_on(&stop);
        assert!(work(spec, context) < 1000, "{spec}");
    }
}

#[test]
fn only_a_time_budget_makes_an_agent_timed() {
    let (game, second) = (Connect4::default(), Some(Duration::from_secs(1)));
    let timed = |spec, move_time| agent(&game, spec)().is_timed(move_time);
    assert!(
        timed("mcts:time=1ms", None) && timed("minimax", second) && timed("montecarlo", second)
    );
    assert!(!timed("mcts", None) && !timed("minimax:depth=2", second) && !timed("greedy", second));
    assert!(Mcts::new(&game, &mut options("simulations=5,time=1s")).is_err());
}
