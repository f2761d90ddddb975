//! Each agent's best and worst games, whether or not their moves were recorded.

use crate::model::GameResult;

/// By agent, the games with its highest and lowest value, and with its highest and lowest score.
pub struct Extremes(Vec<[ExtremeGame; 4]>);

#[derive(Clone)]
struct ExtremeGame {
    key: f64,
    game: GameResult,
}

impl ExtremeGame {
    /// Asking first whether the keys are equal would be a branch that the processor can't guess.
    #[inline]
    fn is_beaten_by(&self, key: f64, id: u64) -> bool {
        if id < self.game.id { key >= self.key } else { key > self.key }
    }

    #[cold]
    fn replace(&mut self, key: f64, game: &GameResult) {
        *self = Self { key, game: game.clone() };
    }
}

impl Extremes {
    pub fn new(agents: usize) -> Self {
        let none = ExtremeGame { key: f64::NEG_INFINITY, game: GameResult::default() };
        Self(vec![std::array::repeat(none); agents])
    }

    /// Of equal games the earliest is kept, in whatever order they come.
    #[inline]
    pub fn add(&mut self, game: &GameResult) {
        for (index, seat) in game.seats.iter().enumerate() {
            let value = game.value(index);
            let keys = [value, -value, seat.score, -seat.score];
            for (highest, key) in self.0[usize::from(seat.agent)].iter_mut().zip(keys) {
                if highest.is_beaten_by(key, game.id) {
                    highest.replace(key, game);
                }
            }
        }
    }

    pub fn games(&self) -> impl Iterator<Item = &GameResult> {
        self.0.iter().flatten().map(|highest| &highest.game).filter(|game| !game.seats.is_empty())
    }
}
