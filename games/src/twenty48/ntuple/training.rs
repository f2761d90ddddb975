//! Learning by temporal differences on afterstates.
//!
//! A game is played greedily, and then learnt from its end to its start, towards λ-returns. Each
//! weight has its own learning rate, which falls as its errors come to cancel out: temporal
//! coherence, as in Jaśkowski, "Mastering 2048 with delayed temporal coherence learning" (2018).
//!
//! Threads share the weights without locks. An update that is lost now and then does no harm.
//!
//! The large network is limited by memory latency. So a thread interleaves two games, and
//! prefetches the weights for one while it moves in the other.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

use fearless_simd::{Level, Simd, dispatch};
use memmap2::MmapMut;
use prefetch_index::prefetch_index;
use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use super::super::Spawn;
use super::super::packed::Packed;
use super::lookup::{POINT, Step, best_step, legal_steps, sum};
use super::tuples::{Indices, Large, MOST_LOOKUPS, Small, Tuples};
use super::{Size, file};
use crate::Rng;

/// Keeps the deals of training apart from those of any tournament.
const STREAM: u64 = u64::from_le_bytes(*b"training");
/// While one board is learnt, the weights of the board so many moves before it are fetched.
const FETCH_AHEAD: usize = 3;
const FEWEST_MOVES_TO_RESTART: usize = 20;

/// A network that is being trained.
pub struct Trainer {
    size: Size,
    weights: MmapMut,
    errors: MmapMut,
    seed: u64,
}

/// A trainer's tables, for any number of threads to train at once.
pub struct SharedTrainer<'a> {
    size: Size,
    weights: &'a [AtomicI32],
    /// For each weight, the sum of its errors and the sum of their sizes, as the bits of two `f32`s.
    errors: &'a [AtomicU64],
    seed: u64,
}

/// How a game of training went.
#[derive(Clone, Copy, Debug)]
pub struct Episode {
    /// Its points, before any restart.
    pub score: u64,
    /// Its length, with its restarts.
    pub moves: u64,
}

impl Trainer {
    /// An untrained network. It fails if there is too little memory.
    pub fn new(size: Size, seed: u64) -> io::Result<Self> {
        let weights = zeroed_pages(size.weights() * size_of::<AtomicI32>())?;
        let errors = zeroed_pages(size.weights() * size_of::<AtomicU64>())?;
        Ok(Self { size, weights, errors, seed })
    }

    /// Writes what has been learnt so far, as a weights file.
    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        file::write(self.shared().weights, out)
    }

    /// The handle that trains it.
    pub fn shared(&mut self) -> SharedTrainer<'_> {
        let Self { size, weights, errors, seed } = self;
        SharedTrainer { size: *size, weights: cells(weights), errors: cells(errors), seed: *seed }
    }
}

fn zeroed_pages(bytes: usize) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes)?;
    // Huge pages are found sooner. Where they are turned off, this does nothing.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

fn cells<T: FromBytes + IntoBytes + KnownLayout>(memory: &mut MmapMut) -> &[T] {
    <[T]>::mut_from_bytes(memory).unwrap_or_else(|_| unreachable!("pages are aligned and whole"))
}

/// A game of training, before a move.
struct GameInPlay {
    rng: Rng,
    played: Vec<Step>,
    /// The first `legal` of these are its next moves, with the indices of their weights.
    steps: [Step; 4],
    indices: [Indices; 4],
    legal: usize,
    /// Once it has ended for the first time.
    episode: Option<Episode>,
    restarts: u32,
}

impl SharedTrainer<'_> {
    /// Plays the games with these numbers, and learns from each as it ends. A game that has ended
    /// goes on from its middle, up to `restarts` times, so that more is learnt of late positions.
    pub fn train(&self, games: Range<u64>, restarts: u32) -> Vec<Episode> {
        dispatch!(Level::new(), simd => match self.size {
            Size::Small => train::<Small>(simd, self, games, restarts),
            Size::Large => train::<Large>(simd, self, games, restarts),
        })
    }

    #[inline(always)]
    fn begin<T: Tuples>(&self, simd: impl Simd, number: u64) -> GameInPlay {
        let mut rng = Rng::keyed([self.seed, number, STREAM, STREAM]);
        let board = with_spawn(Packed(0), &mut rng);
        let (steps, indices) = ([Step { points: 0, board }; 4], [[0; MOST_LOOKUPS]; 4]);
        let mut game = GameInPlay {
            rng,
            played: Vec::new(),
            steps,
            indices,
            legal: 0,
            episode: None,
            restarts: 0,
        };
        self.spawn::<T>(simd, &mut game, board);
        game
    }

    /// Adds a tile to the board, and lists the next moves. There are none once a tile has outgrown
    /// the bitboard.
    #[inline(always)]
    fn spawn<T: Tuples>(&self, simd: impl Simd, game: &mut GameInPlay, board: Packed) {
        game.legal = legal_steps(with_spawn(board, &mut game.rng), &mut game.steps);
        if board.is_outgrown() {
            game.legal = 0;
        }
        for (indices, step) in game.indices.iter_mut().zip(&game.steps[..game.legal]) {
            *indices = T::indices(simd, step.board);
            if !T::FITS_THE_CACHE {
                for &index in &indices[..T::LOOKUPS] {
                    prefetch_index(self.weights, index as usize);
                }
            }
        }
    }

    #[inline(always)]
    fn learn<T: Tuples>(&self, simd: impl Simd, steps: &[Step]) {
        // A ring of the indices of the boards that are learnt next.
        let mut coming = [[0; MOST_LOOKUPS]; FETCH_AHEAD + 1];
        let slot = |number: usize| number % (FETCH_AHEAD + 1);
        for number in steps.len().saturating_sub(FETCH_AHEAD)..steps.len() {
            coming[slot(number)] = T::indices(simd, steps[number].board);
        }
        let mut target = 0;
        for (number, step) in steps.iter().enumerate().rev() {
            coming[slot(number + 1)] =
                T::indices(simd, steps[number.saturating_sub(FETCH_AHEAD)].board);
            let (indices, ahead) = (&coming[slot(number)], &coming[slot(number + 1)]);
            let errors = self.errors_of::<T>(indices);
            let value = sum::<T>(self.weights, indices);
            // A game that outgrew the bitboard isn't lost, so its last board keeps its value.
            if step.board.is_outgrown() {
                target = value;
            }
            let learnt = self.update::<T>(indices, ahead, errors, (target - value) as f32);
            // λ is a half.
            target = step.points as i64 * POINT + (target + value + learnt) / 2;
        }
    }

    #[inline(always)]
    fn errors_of<T: Tuples>(&self, indices: &Indices) -> [u64; MOST_LOOKUPS] {
        let mut errors = [0; MOST_LOOKUPS];
        for (errors, &index) in errors.iter_mut().zip(&indices[..T::LOOKUPS]) {
            *errors = self.errors[..T::WEIGHTS][T::within(index)].load(Relaxed);
        }
        errors
    }

    /// Moves a board's value towards its target, and returns by how much. The entries `ahead` are
    /// fetched between its writes, since a burst of fetches would stall.
    #[inline(always)]
    fn update<T: Tuples>(
        &self,
        indices: &Indices,
        ahead: &Indices,
        mut errors: [u64; MOST_LOOKUPS],
        error: f32,
    ) -> i64 {
        let mut changes = [0; MOST_LOOKUPS];
        for (change, errors) in changes.iter_mut().zip(&mut errors[..T::LOOKUPS]) {
            let sum = f32::from_bits(*errors as u32);
            let size = f32::from_bits((*errors >> 32) as u32);
            // The 1s give a new weight the full rate.
            *change = truncated((sum.abs() + 1.0) / (size + 1.0) * (error / T::LOOKUPS as f32));
            *errors = u64::from((sum + error).to_bits())
                | u64::from((size + error.abs()).to_bits()) << 32;
        }
        let (weights, all_errors) = (&self.weights[..T::WEIGHTS], &self.errors[..T::WEIGHTS]);
        for lookup in 0..T::LOOKUPS {
            prefetch_index(weights, ahead[lookup] as usize);
            prefetch_index(all_errors, ahead[lookup] as usize);
            let index = T::within(indices[lookup]);
            let weight = &weights[index];
            weight.store(weight.load(Relaxed).wrapping_add(changes[lookup]), Relaxed);
            all_errors[index].store(errors[lookup], Relaxed);
        }
        changes.into_iter().map(i64::from).sum()
    }
}

#[inline(always)]
fn train<T: Tuples>(
    simd: impl Simd,
    trainer: &SharedTrainer,
    mut numbers: Range<u64>,
    restarts: u32,
) -> Vec<Episode> {
    let at_once = if T::FITS_THE_CACHE { 1 } else { 2 };
    let mut games = Vec::new();
    let mut episodes = Vec::new();
    loop {
        while games.len() < at_once
            && let Some(number) = numbers.next()
        {
            games.push(trainer.begin::<T>(simd, number));
        }
        if games.is_empty() {
            return episodes;
        }
        let mut ended = loop {
            if let Some(ended) = games.iter().position(|game| game.legal == 0) {
                break games.remove(ended);
            }
            for game in &mut games {
                let (step, _) = best_step(
                    &game.steps[..game.legal],
                    #[inline(always)]
                    |step| sum::<T>(trainer.weights, &game.indices[step]),
                );
                game.played.push(step);
                trainer.spawn::<T>(simd, game, step.board);
            }
        };
        let played = std::mem::take(&mut ended.played);
        trainer.learn::<T>(simd, &played);
        let score = played.iter().map(|step| step.points).sum();
        let episode = ended.episode.get_or_insert(Episode { score, moves: 0 });
        episode.moves += played.len() as u64;
        if ended.restarts < restarts && played.len() > FEWEST_MOVES_TO_RESTART {
            ended.restarts += 1;
            trainer.spawn::<T>(simd, &mut ended, played[played.len() / 2].board);
            games.push(ended);
        } else {
            episodes.push(*episode);
        }
    }
}

/// `number as i32` for a number in range. That cast saturates, which keeps its loop from being
/// vectorised. Here the sum has the whole number in its lowest bits.
#[inline(always)]
fn truncated(number: f32) -> i32 {
    (f64::from(number.trunc()) + (3u64 << 51) as f64).to_bits() as i32
}

#[inline(always)]
fn with_spawn(board: Packed, rng: &mut Rng) -> Packed {
    let Spawn { cell, rank } = Spawn::drawn(rng.word(), board.empty_cells());
    board.with(cell, rank)
}
