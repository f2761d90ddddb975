//! Determinization: sampling the hidden parts of a state, for agents that evaluate whole states.

use std::borrow::Cow;

use topseed_games::{Game, OptionError, Options, Rng};

use crate::judge::mover;

/// How many sampled states a move's value is averaged over.
#[derive(Clone, Copy, Debug)]
pub struct Guesses(u32);

impl Guesses {
    /// Reads the option `guesses`, which only games with hidden information have.
    pub fn read<G: Game>(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        if !game.has_secrets() {
            return Ok(Self(1));
        }
        let about = "Samples of the hidden information to average over";
        options.within("guesses", about, 32, 1..=10_000).map(Self)
    }

    /// Sampled states that look the same to the seat to move, or the state itself if nothing is
    /// hidden.
    #[inline]
    pub fn deal<'a, G: Game>(
        self,
        game: &G,
        state: &'a G::State,
        rng: &mut Rng,
    ) -> Cow<'a, [G::State]> {
        if game.has_secrets() {
            (0..self.0).map(|_| game.redeal(state, mover(game, state), rng)).collect()
        } else {
            Cow::Borrowed(std::slice::from_ref(state))
        }
    }
}

/// Turns a row of `actions` values for each guess into one row of their means.
#[inline]
pub fn average(values: &mut Vec<f64>, actions: usize) {
    if values.len() > actions {
        let guesses = (values.len() / actions) as f64;
        for action in 0..actions {
            values[action] = values[action..].iter().step_by(actions).sum::<f64>() / guesses;
        }
        values.truncate(actions);
    }
}
