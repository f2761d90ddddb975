//! Evaluators that are added to a game from outside.

use std::any::Any;
use std::sync::Arc;

use crate::{Game, OptionError, Options, evaluate_one_by_one};

/// A way to value the positions of `G`, for `greedy` and the searches. A function of the game, the
/// state and the seat is one.
///
/// ```
/// # use topseed_games::Evaluate;
/// # use topseed_games::twenty48::{State, Twenty48};
/// struct EmptyCells;
///
/// impl Evaluate<Twenty48> for EmptyCells {
///     fn evaluate(&self, _: &Twenty48, state: &State, _seat: usize) -> f64 {
///         state.tiles().iter().filter(|&&tile| tile == 0).count() as f64
///     }
/// }
/// ```
pub trait Evaluate<G: Game>: Send + Sync + 'static {
    /// How good a state is for `seat`: a finite number, on the terms of [`Game::evaluate`]. The state
    /// may be finished, or wait for chance.
    fn evaluate(&self, game: &G, state: &G::State, seat: usize) -> f64;

    /// Appends the value for `seat` of each of `actions`, as [`Game::evaluate_moves`] does.
    fn evaluate_moves(
        &self,
        game: &G,
        state: &G::State,
        seat: usize,
        actions: &[G::Action],
        out: &mut Vec<f64>,
    ) {
        evaluate_one_by_one(game, state, actions, out, |after| self.evaluate(game, after, seat));
    }

    /// A solo game's shortcut over chance and one more move, as [`Game::evaluate_next_move`] is.
    fn evaluate_next_move(&self, _game: &G, _state: &G::State) -> Option<f64> {
        None
    }
}

impl<G: Game, F: Fn(&G, &G::State, usize) -> f64 + Send + Sync + 'static> Evaluate<G> for F {
    #[inline]
    fn evaluate(&self, game: &G, state: &G::State, seat: usize) -> f64 {
        self(game, state, seat)
    }
}

type BuiltEvaluator<G> = Result<Arc<dyn Evaluate<G>>, OptionError>;
type BuildEvaluator<G> = Box<dyn Fn(&G, &mut Options) -> BuiltEvaluator<G> + Send + Sync>;

/// A named, type-erased builder of an evaluator. [`Options`] pass these to any search that is built
/// from them, even one inside another agent.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct AddedEvaluator {
    pub name: String,
    pub about: String,
    build: Arc<dyn Any + Send + Sync>,
}

impl AddedEvaluator {
    pub fn new<G: Game, E: Evaluate<G>>(
        name: &str,
        about: &str,
        build: impl Fn(&G, &mut Options) -> Result<E, OptionError> + Send + Sync + 'static,
    ) -> Self {
        let build: BuildEvaluator<G> =
            Box::new(move |game, options| Ok(Arc::new(build(game, options)?)));
        Self { name: name.into(), about: about.into(), build: Arc::new(build) }
    }

    pub fn is_for<G: Game>(&self) -> bool {
        self.build.is::<BuildEvaluator<G>>()
    }

    pub fn build<G: Game>(&self, game: &G, options: &mut Options) -> BuiltEvaluator<G> {
        match self.build.downcast_ref::<BuildEvaluator<G>>() {
            Some(build) => build(game, options),
            None => Err(OptionError::new("eval", format!("`{}` is for another game", self.name))),
        }
    }
}
