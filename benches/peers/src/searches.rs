//! The searches, in this process, on one thread.

use std::hint::black_box;
use std::time::Instant;

use board_game::ai::mcts::mcts_build_tree;
use board_game::board::AltBoard;
use board_game::games::{connect4, ttt};
use rand::SeedableRng;
use topseed::games::connect4::Connect4;
use topseed::games::tictactoe::TicTacToe;
use topseed::games::twenty48::{State, Twenty48};
use topseed::{Agent, Context, Game, Options, Rng, Turn, tokens};
use topseed_agents::{Mcts, MonteCarlo};

use crate::{rates, side_by_side};

/// Seconds for each unit of the work that `once` reports.
pub fn cost(repeats: usize, mut once: impl FnMut() -> f64) -> f64 {
    let began = Instant::now();
    let work: f64 = (0..repeats).map(|_| once()).sum();
    began.elapsed().as_secs_f64() / work
}

pub fn work<G: Game>(
    agent: &mut impl Agent<G>,
    game: &G,
    state: &G::State,
    context: &mut Context,
) -> f64 {
    black_box(agent.choose(game, state, context).unwrap());
    std::mem::take(&mut context.work) as f64
}

pub fn mcts() {
    fn compare<G: Game>(name: &str, game: G, board: impl AltBoard) {
        let agent = Mcts::new(&game, &mut Options::parse("simulations=1000,solver=false").unwrap())
            .unwrap();
        let (mut context, mut rng) = (Context::new(1), rand::rngs::SmallRng::seed_from_u64(1));
        let costs = side_by_side(
            || cost(500, || work(&mut agent.clone(), &game, &game.start(), &mut context)),
            || cost(500, || mcts_build_tree(&board, 1000, 2.0, &mut rng)[0].visits as f64),
        );
        rates(&format!("MCTS from the start, {name}"), "simulations", "board-game 0.8.2", costs);
    }
    compare("tic-tac-toe", TicTacToe::default(), ttt::TTTBoard::default());
    compare("connect four", Connect4::default(), connect4::Connect4::default());
}

/// Plays to the end or until `choose` has no move, showing it each position, and counts the moves.
pub fn play<G: Game>(
    game: &G,
    mut state: G::State,
    rng: &mut Rng,
    mut choose: impl FnMut(&G::State, &mut Rng) -> Option<G::Action>,
) -> f64 {
    let mut moves = 0.0;
    loop {
        match game.turn(&state) {
            Turn::Over => return moves,
            Turn::Chance => {
                let chance = game.draw(&state, rng.word());
                game.resolve(&mut state, chance);
            }
            Turn::Seat(_) => {
                let Some(action) = choose(&state, rng) else { return moves };
                game.play(&mut state, action);
                moves += 1.0;
            }
        }
    }
}

/// The positions with a choice in one of an agent's games, up to so many.
pub fn positions(game: &Twenty48, agent: impl Agent<Twenty48> + Clone, most: usize) -> Vec<State> {
    let (mut positions, mut context) = (Vec::new(), Context::new(1));
    play(game, game.start(), &mut Rng::new(1), |state, _| {
        positions.extend((tokens::legal(game, state).len() > 1).then_some(*state));
        agent.clone().choose(game, state, &mut context).ok().filter(|_| positions.len() < most)
    });
    positions
}

/// The state after each move of each position.
fn starts(game: &Twenty48, positions: &[State]) -> Vec<State> {
    let mut starts = Vec::new();
    for state in positions {
        for action in tokens::legal(game, state) {
            starts.push(*state);
            game.play(starts.last_mut().unwrap(), action);
        }
    }
    starts
}

/// The mean moves of `montecarlo`'s playouts. The vector path doesn't count them, so they are
/// sampled with the plain rules.
pub fn playout_length(game: &Twenty48, positions: &[State]) -> f64 {
    let (starts, mut rng) = (starts(game, positions), Rng::new(1));
    let random = |state: &State, rng: &mut Rng| Some(rng.pick(&tokens::legal(game, state)));
    let samples = starts.iter().cycle().take(20 * starts.len());
    samples.map(|&start| play(game, start, &mut rng, random)).sum::<f64>()
        / (20 * starts.len()) as f64
}

/// `montecarlo` over the positions of one of its own games.
pub fn playouts() {
    let (game, mut rng, mut context) = (Twenty48::default(), Rng::new(1), Context::new(1));
    let agent = MonteCarlo::new(&game, &mut Options::default()).unwrap();
    let positions = positions(&game, agent.clone(), usize::MAX);
    let (starts, moves) = (starts(&game, &positions), playout_length(&game, &positions));
    let costs = side_by_side(
        || {
            cost(1, || {
                moves
                    * positions
                        .iter()
                        .map(|state| work(&mut agent.clone(), &game, state, &mut context))
                        .sum::<f64>()
            })
        },
        || {
            cost(10, || {
                starts
                    .iter()
                    .for_each(|start| game.playout(black_box(&mut start.clone()), &mut rng));
                moves * starts.len() as f64
            })
        },
    );
    rates("2048 playouts, as `montecarlo` runs them", "moves", "its scalar path", costs);
}
