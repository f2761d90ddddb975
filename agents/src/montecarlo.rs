//! Flat Monte Carlo.

use std::time::{Duration, Instant};

use topseed_games::{Game, OptionError, Options, Rng, playouts_one_by_one, tokens};

use crate::budget::{Budget, MoveBudget};
use crate::judge::{best, mover};
use crate::teams::GivenTeams;
use crate::{Agent, Context, Fault};

/// Playouts for each move between looks at the stop flag.
const LARGEST_ROUND: u32 = 1024;

/// Plays the move whose random playouts have the best mean.
#[derive(Clone, Debug)]
pub struct MonteCarlo {
    budget: Budget,
    /// None uses the vector kernel under a time budget.
    vector: Option<bool>,
    teams: Option<GivenTeams>,
}

impl MonteCarlo {
    /// The agent `montecarlo`, with the options `playouts`, `time` and `vector`.
    pub fn new<G: Game>(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let about = "Playouts for each legal move";
        let budget = Budget::read(options, "playouts", about, 100, 1_000_000_000)?;
        let about = "Vector playouts on other 2048 boards than 4x4; on by default under `time`";
        let vector = options.optional("vector", about)?;
        Ok(Self { budget, vector, teams: GivenTeams::read(game, options) })
    }
}

/// The playouts for each move in the next round, after `done` of them since `began`.
fn next_round(limit: MoveBudget, began: Instant, done: u64) -> u32 {
    let wanted = match limit {
        MoveBudget::Count(count) => u64::from(count) - done,
        MoveBudget::Deadline(_) if done == 0 => 1,
        MoveBudget::Deadline(deadline) => {
            // Aim short of the deadline, since the pace so far is only an estimate.
            let now = Instant::now();
            let share = (deadline - now).as_secs_f64() / (now - began).as_secs_f64();
            (0.8 * share.min(16.0) * done as f64) as u64
        }
    };
    wanted.min(LARGEST_ROUND.into()) as u32
}

impl<G: Game> Agent<G> for MonteCarlo {
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        let began = Instant::now();
        let limit = self.budget.start(context);
        let actions = tokens::legal(game, state);
        if let [only] = actions[..] {
            return Ok(only);
        }
        let seat = mover(game, state);
        let mut totals = vec![0.0; actions.len()];
        let playouts = if self.vector.unwrap_or(limit.is_deadline()) {
            G::vector_playouts
        } else {
            G::playouts
        };
        let mut add_playouts = |state: &G::State, count: u32, rng: &mut Rng| {
            let mut starts = vec![state.clone(); actions.len()];
            for (start, &action) in starts.iter_mut().zip(&actions) {
                game.play(start, action);
            }
            let sums = match &self.teams {
                Some(teams) => playouts_one_by_one(game, &starts, count, rng, |end| {
                    teams.payoff(game, end, seat)
                }),
                None => playouts(game, &starts, seat, count, rng),
            };
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        };
        let mut done = 0;
        while let round @ 1.. = next_round(limit, began, done)
            && !context.should_stop()
        {
            let rng = &mut context.rng;
            if game.has_secrets() {
                for _ in 0..round {
                    add_playouts(&game.redeal(state, seat, rng), 1, rng);
                }
            } else {
                add_playouts(state, round, rng);
            }
            done += u64::from(round);
        }
        context.work += done * actions.len() as u64;
        let chosen = best(game, &totals, &mut context.rng);
        context.eval(totals[chosen] / done as f64);
        Ok(actions[chosen])
    }

    fn is_timed(&self, move_time: Option<Duration>) -> bool {
        self.budget.time(move_time).is_some()
    }
}
