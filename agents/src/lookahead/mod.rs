//! Minimax and expectimax. They share one search, and differ in how they model an opponent.
//!
//! With three or more seats, minimax expects all the others to play against it. Both
//! expect a partner to play for the team.

mod search;
mod table;

use std::sync::Arc;
use std::time::Duration;

use topseed_games::{Evaluate, Game, OptionError, Options, tokens};

use self::search::{DepthFirstSearch, Opponent};
use self::table::TranspositionTable;
use crate::budget::{Budget, MoveBudget};
use crate::guesses::Guesses;
use crate::judge::{ChosenEvaluator, best, mover};
use crate::{Agent, Context, Fault};

const DEEPEST: u32 = 100;

/// Looks a fixed number of moves ahead, or ever deeper until its time is up.
pub struct Lookahead<G: Game> {
    opponent: Opponent,
    budget: Budget,
    judge: ChosenEvaluator<G>,
    guesses: Guesses,
    /// None leaves it to the game.
    cutoff: Option<f64>,
    table: TranspositionTable<G::State>,
}

impl<G: Game> Lookahead<G> {
    /// The agent `minimax`: alpha-beta that averages over chance. Its options are `depth`, `time`
    /// and `eval`, and with hidden information `guesses`.
    pub fn minimax(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let about = "Moves to look ahead, by any seat";
        Ok(Self {
            opponent: Opponent::Best,
            budget: Budget::read(options, "depth", about, game.search_depth(), DEEPEST)?,
            judge: ChosenEvaluator::read(game, options)?,
            guesses: Guesses::read(game, options)?,
            cutoff: Some(0.0),
            table: TranspositionTable::default(),
        })
    }

    /// The agent `expectimax`, which averages over chance and over a random opponent. It has
    /// minimax's options and `cutoff`.
    pub fn expectimax(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let agent = Self::minimax(game, options)?;
        let about = "A line less likely than this ends at its next move";
        let usual = game.search_cutoff(agent.budget.given);
        let cutoff = options.optional_within("cutoff", about, &usual, 0.0..=1.0)?;
        Ok(Self { opponent: Opponent::Random, cutoff, ..agent })
    }

    /// The same agent with this evaluator, whatever its option `eval` was.
    #[must_use]
    pub fn with_evaluator(self, evaluator: impl Evaluate<G>) -> Self {
        Self { judge: ChosenEvaluator::Added(Arc::new(evaluator)), ..self }
    }
}

impl<G: Game> Clone for Lookahead<G> {
    fn clone(&self) -> Self {
        Self { judge: self.judge.clone(), table: TranspositionTable::default(), ..*self }
    }
}

impl<G: Game> Agent<G> for Lookahead<G> {
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        let limit = self.budget.start(context);
        let actions = tokens::legal(game, state);
        if let [only] = actions[..] {
            return Ok(only);
        }
        let seat = mover(game, state);
        let states = self.guesses.deal(game, state, &mut context.rng);
        self.table.next_move(seat);
        let mut search = DepthFirstSearch::new(
            game,
            seat,
            self.opponent,
            &self.judge,
            &mut self.table,
            limit,
            context,
        );
        let cutoff = |depth| self.cutoff.unwrap_or_else(|| game.search_cutoff(depth));
        let found = match limit {
            MoveBudget::Count(depth) => {
                search.root(&states, &actions, depth, cutoff(self.budget.given)).zip(Some(depth))
            }
            MoveBudget::Deadline(_) => {
                let mut deepest = None;
                for depth in 1..=DEEPEST {
                    let Some(values) = search.root(&states, &actions, depth, cutoff(Some(depth)))
                    else {
                        break;
                    };
                    deepest = Some((values, depth));
                    if search.saw_every_ending() {
                        break;
                    }
                }
                deepest
            }
        };
        context.work += search.nodes;
        let Some((values, depth)) = found else { return Ok(actions[0]) };
        let chosen = best(game, &values, &mut context.rng);
        context.eval(values[chosen]);
        context.depth(depth);
        Ok(actions[chosen])
    }

    fn is_timed(&self, move_time: Option<Duration>) -> bool {
        self.budget.time(move_time).is_some()
    }
}
