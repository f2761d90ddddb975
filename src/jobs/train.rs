//! Training an n-tuple network on several threads, in rounds.

use std::collections::VecDeque;
use std::path::Path;

use rayon::prelude::*;
use topseed_games::twenty48::ntuple::{Episode, Size, Trainer};

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::threads::all_cores;

/// Short enough for a progress bar and a signal, and long enough to keep the threads busy.
const GAMES_FOR_A_THREAD: u64 = 128;
/// A thread overlaps the games of a batch.
const GAMES_IN_A_BATCH: u64 = 16;
const RECENT_GAMES: usize = 1000;

pub struct Training {
    trainer: Trainer,
    restarts: u32,
    pool: rayon::ThreadPool,
    pub games: u64,
    pub moves: u64,
    recent_scores: VecDeque<u64>,
}

impl Training {
    pub fn new(size: Size, seed: u64, restarts: u32, threads: usize) -> Result<Self> {
        // Training never waits, so more threads would only make a round too long to interrupt.
        let threads = threads.min(all_cores());
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
                Error::new(format!("can't start {threads} threads: {error}; lower --threads"))
            })?;
        let trainer = Trainer::new(size, seed).map_err(|error| {
            Error::new(format!("no memory for the network: {error}; use --network small"))
        })?;
        Ok(Self { trainer, restarts, pool, games: 0, moves: 0, recent_scores: VecDeque::new() })
    }

    /// Learns from some more games, but not past `most` in all. One thread takes them in order.
    pub fn play_a_round(&mut self, most: u64) {
        let round = GAMES_FOR_A_THREAD * self.pool.current_num_threads() as u64;
        let end = most.min(self.games + round);
        let batches = (self.games..end).step_by(GAMES_IN_A_BATCH as usize);
        let batches = batches.map(|first| first..end.min(first + GAMES_IN_A_BATCH));
        let trainer = self.trainer.shared();
        let episodes: Vec<Episode> = self.pool.install(|| {
            batches
                .par_bridge()
                .flat_map_iter(|games| trainer.train(games, self.restarts))
                .collect()
        });
        for Episode { score, moves } in episodes {
            self.games += 1;
            self.moves += moves;
            self.recent_scores.push_front(score);
        }
        self.recent_scores.truncate(RECENT_GAMES);
    }

    pub fn recent_mean(&self) -> f64 {
        self.recent_scores.iter().sum::<u64>() as f64 / self.recent_scores.len().max(1) as f64
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        files::replace_with(path, |out| self.trainer.write(out))
    }
}
