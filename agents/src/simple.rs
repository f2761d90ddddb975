//! The agents that don't search.

use std::marker::PhantomData;
use std::sync::Arc;

use topseed_games::{Evaluate, Game, OptionError, Options, tokens};

use crate::guesses::{Guesses, average};
use crate::judge::{ChosenEvaluator, best, mover};
use crate::{Agent, Context, Fault};

/// Plays a uniformly random legal move.
pub struct Random<G: Game>(PhantomData<G>);

impl<G: Game> Random<G> {
    /// The agent `random`, which has no options.
    pub fn new(_game: &G, _options: &mut Options) -> Result<Self, OptionError> {
        Ok(Self(PhantomData))
    }
}

impl<G: Game> Clone for Random<G> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<G: Game> Agent<G> for Random<G> {
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        self.choose_among(game, state, &tokens::legal(game, state), context)
    }

    fn choose_among(
        &mut self,
        _game: &G,
        _state: &G::State,
        legal: &[G::Action],
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        Ok(context.rng.pick(legal))
    }
}

/// Plays the move that an evaluator likes best.
pub struct Greedy<G: Game> {
    judge: ChosenEvaluator<G>,
    guesses: Guesses,
    actions: Vec<G::Action>,
    values: Vec<f64>,
}

impl<G: Game> Greedy<G> {
    /// The agent `greedy`, with the option `eval`, and `guesses` with hidden information.
    pub fn new(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        Ok(Self {
            judge: ChosenEvaluator::read(game, options)?,
            guesses: Guesses::read(game, options)?,
            actions: Vec::new(),
            values: Vec::new(),
        })
    }

    /// The same agent with this evaluator, whatever its option `eval` was.
    #[must_use]
    pub fn with_evaluator(self, evaluator: impl Evaluate<G>) -> Self {
        Self { judge: ChosenEvaluator::Added(Arc::new(evaluator)), ..self }
    }
}

impl<G: Game> Clone for Greedy<G> {
    fn clone(&self) -> Self {
        Self { judge: self.judge.clone(), actions: Vec::new(), values: Vec::new(), ..*self }
    }
}

impl<G: Game> Agent<G> for Greedy<G> {
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        self.actions.clear();
        self.values.clear();
        game.actions(state, &mut self.actions);
        for guess in self.guesses.deal(game, state, &mut context.rng).iter() {
            self.judge.moves(game, guess, mover(game, state), &self.actions, &mut self.values);
        }
        context.work += self.values.len() as u64;
        average(&mut self.values, self.actions.len());
        let chosen = best(game, &self.values, &mut context.rng);
        context.eval(self.values[chosen]);
        Ok(self.actions[chosen])
    }
}
