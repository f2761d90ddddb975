//! A learned evaluator for the 4×4 board: an n-tuple network.
//!
//! It estimates the points still to come from a board that has just been slid (an afterstate), as a
//! sum of weights that are looked up by small groups of cells.

pub mod file;
mod lookup;
mod training;
mod tuples;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use self::lookup::{add_points_to_come, points_by_next_move};
pub use self::training::{Episode, SharedTrainer, Trainer};
use self::tuples::{Large, Small, Tuples};
use super::packed::Packed;
use super::{AnyBoard, Direction, State, Twenty48};
use crate::{Evaluate, Game, OptionError, Options, Turn, tokens};

/// Which tuples a network has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Five tuples of four cells.
    Small,
    /// Four tuples of six cells.
    Large,
}

impl Size {
    fn weights(self) -> usize {
        match self {
            Self::Small => Small::WEIGHTS,
            Self::Large => Large::WEIGHTS,
        }
    }
}

/// The weights of a trained network.
pub struct Network {
    size: Size,
    weights: Vec<i32>,
}

/// The evaluator `ntuple`: the score so far, plus the points that a network expects.
#[derive(Clone)]
pub struct NTuple(Arc<Network>);

impl NTuple {
    /// The evaluator with the option `weights`.
    pub fn new(game: &Twenty48, options: &mut Options) -> Result<Self, OptionError> {
        let path = options.file("weights", "A file from `topseed train 2048`")?;
        if game.size != 4 {
            let size = game.size;
            let message = format!(
                "`ntuple` weights are for the board of size 4, not {size}; use another evaluator"
            );
            return Err(OptionError::new("eval", message));
        }
        let Some(path) = path else {
            let message = "`ntuple` needs weights=FILE; `topseed train 2048` makes one";
            return Err(OptionError::new("eval", message));
        };
        let refusal = |cause| OptionError::new("weights", format!("{}: {cause}", path.display()));
        file::load(&path).map(Self).map_err(refusal)
    }

    #[inline]
    fn add_points_to_come(&self, boards: &[Packed], values: &mut [f64]) {
        dispatch!(Level::new(), simd => match self.0.size {
            Size::Small => add_points_to_come::<Small>(simd, &self.0.weights, boards, values),
            Size::Large => add_points_to_come::<Large>(simd, &self.0.weights, boards, values),
        });
    }
}

#[inline]
fn packed(state: &State) -> Packed {
    match &state.board {
        AnyBoard::Packed(packed) => *packed,
        AnyBoard::Grid(grid) => Packed::clamped(grid),
    }
}

impl Evaluate<Twenty48> for NTuple {
    fn evaluate(&self, game: &Twenty48, state: &State, seat: usize) -> f64 {
        match game.turn(state) {
            Turn::Over => state.score as f64,
            Turn::Chance => {
                let mut value = [state.score as f64];
                self.add_points_to_come(&[packed(state)], &mut value);
                value[0]
            }
            Turn::Seat(_) => {
                let mut values = Vec::new();
                self.evaluate_moves(game, state, seat, &tokens::legal(game, state), &mut values);
                values.into_iter().fold(f64::MIN, f64::max)
            }
        }
    }

    fn evaluate_moves(
        &self,
        game: &Twenty48,
        state: &State,
        _seat: usize,
        actions: &[Direction],
        out: &mut Vec<f64>,
    ) {
        let first = out.len();
        let mut boards = [Packed(0); 4];
        for (board, &action) in boards.iter_mut().zip(actions) {
            let mut after = *state;
            game.play(&mut after, action);
            *board = packed(&after);
            out.push(after.score as f64);
        }
        self.add_points_to_come(&boards[..out.len() - first], &mut out[first..]);
    }

    fn evaluate_next_move(&self, _game: &Twenty48, state: &State) -> Option<f64> {
        let board = state.packed_after_move()?;
        let points = dispatch!(Level::new(), simd => match self.0.size {
            Size::Small => points_by_next_move::<Small>(simd, &self.0.weights, board),
            Size::Large => points_by_next_move::<Large>(simd, &self.0.weights, board),
        });
        Some(state.score as f64 + points)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Rng;

    fn trained(size: Size, games: u64) -> NTuple {
        let mut trainer = Trainer::new(size, 1).unwrap();
        assert_eq!(trainer.shared().train(0..games, 0).len() as u64, games);
        let mut bytes = Vec::new();
        trainer.write(&mut bytes).unwrap();
        NTuple(Arc::new(file::read(&bytes[..]).unwrap()))
    }

    #[test]
    fn the_shortcut_over_a_spawn_and_a_move_agrees_with_the_plain_rules() {
        let game = Twenty48::default();
        for network in [trained(Size::Small, 20), trained(Size::Large, 20)] {
            let mut rng = Rng::new(1);
            let mut state = game.start();
            while game.turn(&state) != Turn::Over {
                if let Some(fast) = network.evaluate_next_move(&game, &state) {
                    let mut plain = 0.0;
                    for (spawn, probability) in tokens::outcomes(&game, &state) {
                        let mut after = state;
                        game.resolve(&mut after, spawn);
                        plain += probability * network.evaluate(&game, &after, 0);
                    }
                    assert!((fast - plain).abs() < 1e-6, "{fast} against {plain}");
                }
                if game.turn(&state) == Turn::Chance {
                    let spawn = game.draw(&state, rng.word());
                    game.resolve(&mut state, spawn);
                } else {
                    let action = rng.pick(&tokens::legal(&game, &state));
                    game.play(&mut state, action);
                }
            }
        }
    }

    #[test]
    fn a_tile_above_32768_is_taken_for_one_of_32768() {
        let game = Twenty48::default();
        let network = trained(Size::Small, 20);
        let value = |tile: u64| {
            let mut written = game.write_state(&game.start());
            written["board"] = json!([[tile, 4, 2, 0], [2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]);
            network.evaluate(&game, &game.read_state(&written).unwrap(), 0)
        };
        assert!(value(65536) == value(32768) && value(32768) != value(8));
    }
}
