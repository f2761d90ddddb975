//! The agents play as well as they should. Every sample is seeded.

mod batches;
mod budgets;
mod figures;
mod searches;
mod seats;
mod teams;

use topseed_agents::{Agent, Context, Greedy, Lookahead, Mcts, MonteCarlo, Random};
use topseed_games::tictactoe::TicTacToe;
use topseed_games::{Game, Options, Rng, Turn};

type Maker<G> = Box<dyn Fn() -> Box<dyn Agent<G>>>;

fn maker<G: Game>(agent: impl Agent<G> + Clone + 'static) -> Maker<G> {
    Box::new(move || Box::new(agent.clone()))
}

fn options(text: &str) -> Options {
    Options::parse(text).unwrap()
}

fn agent<G: Game>(game: &G, spec: &str) -> Maker<G> {
    let (kind, given) = spec.split_once(':').unwrap_or((spec, ""));
    let options = &mut options(given);
    let maker = match kind {
        "random" => maker(Random::new(game, options).unwrap()),
        "greedy" => maker(Greedy::new(game, options).unwrap()),
        "montecarlo" => maker(MonteCarlo::new(game, options).unwrap()),
        "mcts" => maker(Mcts::new(game, options).unwrap()),
        "minimax" => maker(Lookahead::minimax(game, options).unwrap()),
        "expectimax" => maker(Lookahead::expectimax(game, options).unwrap()),
        _ => panic!("no agent {kind}"),
    };
    options.finish().unwrap();
    maker
}

fn tictactoe(text: &str) -> TicTacToe {
    TicTacToe::new(&mut options(text)).unwrap()
}

/// The first seat's score in each of some games.
fn scores<G: Game>(game: &G, seats: &[&Maker<G>], games: u64) -> Vec<f64> {
    let play = |deal: u64| {
        let seated = |(make, seat): (&&Maker<G>, u64)| {
            (make(), Context::new(seats.len().max(2) as u64 * deal + seat))
        };
        let mut agents: Vec<_> = seats.iter().zip(0..).map(seated).collect();
        let (mut state, mut luck) = (game.start(), Rng::keyed([deal, 1, 1, 1]));
        loop {
            match game.turn(&state) {
                Turn::Over => return game.score(&state, 0),
                Turn::Chance => {
                    let chance = game.draw(&state, luck.word());
                    game.resolve(&mut state, chance);
                }
                Turn::Seat(seat) => {
                    let (agent, context) = &mut agents[seat];
                    let action = agent.choose(game, &state, context).unwrap();
                    game.play(&mut state, action);
                }
            }
        }
    };
    (0..games).map(play).collect()
}

/// An agent's points in `games` games from each seat.
fn both_seats<G: Game>(game: &G, agent: &Maker<G>, opponent: &Maker<G>, games: u64) -> Vec<f64> {
    let second = scores(game, &[opponent, agent], games).into_iter().map(|score| 1.0 - score);
    scores(game, &[agent, opponent], games).into_iter().chain(second).collect()
}

fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

/// The mean is within 3.5 standard errors of `expected`, for a known standard deviation.
#[track_caller]
fn assert_mean(sample: &[f64], expected: f64, deviation: f64) {
    let allowed = 3.5 * deviation / (sample.len() as f64).sqrt();
    assert!((mean(sample) - expected).abs() <= allowed, "{} against {expected}", mean(sample));
}
