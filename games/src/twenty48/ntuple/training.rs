//! Learning by temporal differences on afterstates.
//!
//! A game is played one move ahead, and then learnt from its end to its start, towards λ-returns.
//! Each weight has its own learning rate, which falls as its errors come to cancel out: temporal
//! coherence, as in Jaśkowski, "Mastering 2048 with delayed temporal coherence learning" (2018).
//!
//! Threads share the weights without locks. An update that is lost now and then does no harm.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

use multiversion::multiversion;

use super::super::Spawn;
use super::super::packed::Packed;
use super::lookup::{POINT, Step, best_move, sum};
use super::tuples::{Indices, Large, MOST_LOOKUPS, Small, Tuples};
use super::{Size, file};
use crate::Rng;

/// Keeps the deals of training apart from those of any tournament.
const STREAM: u64 = u64::from_le_bytes(*b"training");

/// A network that is being trained.
pub struct Trainer {
    size: Size,
    weights: Vec<AtomicI32>,
    /// For each weight, the sum of its errors and the sum of their sizes, as the bits of two `f32`s.
    errors: Vec<AtomicU64>,
    seed: u64,
}

/// How a game of training went.
#[derive(Clone, Copy, Debug)]
pub struct Episode {
    /// Its points.
    pub score: u64,
    /// Its length.
    pub moves: u64,
}

impl Trainer {
    /// A network that knows nothing.
    pub fn new(size: Size, seed: u64) -> Self {
        // An optimised build converts these in place, so memory is only taken once it is written to.
        Self {
            size,
            weights: vec![0; size.weights()].into_iter().map(AtomicI32::new).collect(),
            errors: vec![0; size.weights()].into_iter().map(AtomicU64::new).collect(),
            seed,
        }
    }

    /// Writes what has been learnt so far, as a weights file.
    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        file::write(&self.weights, out)
    }

    /// Plays the game with this number, and learns from it.
    pub fn train(&self, game: u64) -> Episode {
        let rng = &mut Rng::keyed([self.seed, game, STREAM, STREAM]);
        match self.size {
            Size::Small => train::<Small>(self, rng),
            Size::Large => train::<Large>(self, rng),
        }
    }

    /// Plays until the game ends, or a tile outgrows the bitboard.
    #[inline(always)]
    fn play<T: Tuples>(&self, rng: &mut Rng) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut board = with_spawn(Packed(0), rng);
        while !board.is_outgrown()
            && let Some((step, _)) = best_move::<T>(&self.weights, with_spawn(board, rng))
        {
            steps.push(step);
            board = step.board;
        }
        steps
    }

    #[inline(always)]
    fn learn<T: Tuples>(&self, steps: &[Step]) {
        let mut target = 0;
        for step in steps.iter().rev() {
            let indices = T::indices(step.board);
            let errors = self.errors_of::<T>(&indices);
            let value = sum::<T>(&self.weights, &indices);
            // A game that outgrew the bitboard isn't lost, so its last board keeps its value.
            if step.board.is_outgrown() {
                target = value;
            }
            let learnt = self.update::<T>(&indices, errors, (target - value) as f32);
            // λ is a half.
            target = step.points as i64 * POINT + (target + value + learnt) / 2;
        }
    }

    #[inline(always)]
    fn errors_of<T: Tuples>(&self, indices: &Indices) -> [u64; MOST_LOOKUPS] {
        let mut errors = [0; MOST_LOOKUPS];
        for (errors, &index) in errors.iter_mut().zip(&indices[..T::LOOKUPS]) {
            *errors = self.errors[index as usize].load(Relaxed);
        }
        errors
    }

    /// Moves a board's value towards its target, and returns by how much.
    #[inline(always)]
    fn update<T: Tuples>(
        &self,
        indices: &Indices,
        mut errors: [u64; MOST_LOOKUPS],
        error: f32,
    ) -> i64 {
        let mut changes = [0.0; MOST_LOOKUPS];
        for (change, errors) in changes.iter_mut().zip(&mut errors[..T::LOOKUPS]) {
            let sum = f32::from_bits(*errors as u32);
            let size = f32::from_bits((*errors >> 32) as u32);
            // The 1s give a new weight the full rate.
            *change = (sum.abs() + 1.0) / (size + 1.0) * (error / T::LOOKUPS as f32);
            *errors = u64::from((sum + error).to_bits())
                | u64::from((size + error.abs()).to_bits()) << 32;
        }
        let mut learnt = 0;
        for lookup in 0..T::LOOKUPS {
            let index = indices[lookup] as usize;
            let change = changes[lookup] as i32;
            let weight = &self.weights[index];
            weight.store(weight.load(Relaxed).wrapping_add(change), Relaxed);
            self.errors[index].store(errors[lookup], Relaxed);
            learnt += i64::from(change);
        }
        learnt
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn train<T: Tuples>(trainer: &Trainer, rng: &mut Rng) -> Episode {
    let steps = trainer.play::<T>(rng);
    trainer.learn::<T>(&steps);
    Episode { score: steps.iter().map(|step| step.points).sum(), moves: steps.len() as u64 }
}

#[inline(always)]
fn with_spawn(board: Packed, rng: &mut Rng) -> Packed {
    let Spawn { cell, rank } = Spawn::drawn(rng.word(), board.empty_cells());
    board.with(cell, rank)
}
