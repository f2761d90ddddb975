//! The [`Arena`] trait, which plays one game, and the result that it returns.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::GameQueue;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::interrupt;
use crate::base::notice::GameNotice;
use crate::model::schedule::Fixture;
use crate::model::{AgentId, BySeat, Effort, GameResult, MoveNote, SeatCount};

/// Plays games: by a game's rules, through a referee or a host, or on workers.
pub trait Arena: Send + Sync {
    fn seats(&self) -> usize;

    /// The metrics that every game has.
    fn metrics(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether an agent's moves depend on a clock.
    fn is_timed(&self, _agent: usize) -> bool {
        false
    }

    /// Makes sure that the agent in a seat can start that game, or says why it can't.
    fn prepare(&self, _fixture: &Fixture, _seat: usize) -> Result<(), String> {
        Ok(())
    }

    /// From now on, keeps what other programs print in this folder.
    fn log_to(&self, folder: &Path);

    /// Plays one game, and keeps its moves if `record`. None if `stop` cut it short.
    ///
    /// An error ends the run. It is for what is no agent's fault and would affect other games too.
    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>>;

    /// Plays quick games one after another, and hands each to `finish`, until `stop` or an error. An
    /// arena can then set up once for all of them.
    fn play_batch(&self, batch: GameBatch, finish: OnGameEnd) -> Result<()> {
        batch.play(|fixture, record| self.play(fixture, record, batch.stop), finish)
    }

    /// Whether the driver's threads are to call [`play_queue`](Self::play_queue) in place of `play`.
    fn has_games_in_flight(&self) -> bool {
        false
    }

    /// Plays games from the queue, as many at once as it likes, until there are no more or `stop`.
    fn play_queue(&self, _queue: &mut dyn GameQueue, _stop: &AtomicBool) {}
}

/// Games for one thread to play in a row.
#[derive(Clone, Copy)]
pub struct GameBatch<'a> {
    pub fixtures: &'a [Fixture],
    /// The moves of the deals below this are kept.
    pub recorded_deals: u32,
    pub stop: &'a AtomicBool,
}

/// Takes a finished game of a batch out of where it lies. Passing it on by value would copy it at
/// each step, which costs as much as playing a short game.
pub type OnGameEnd<'a> = &'a mut dyn FnMut(&mut Played) -> Result<()>;

impl GameBatch<'_> {
    /// Whether a game's moves are kept.
    pub fn records(self, fixture: &Fixture) -> bool {
        fixture.deal < self.recorded_deals
    }

    /// `play` is as [`Arena::play`].
    #[inline]
    pub fn play(
        self,
        mut play: impl FnMut(&Fixture, bool) -> Result<Option<Played>>,
        finish: OnGameEnd,
    ) -> Result<()> {
        for fixture in self.fixtures {
            let Some(mut game) = play(fixture, self.records(fixture))? else { break };
            finish(&mut game)?;
        }
        Ok(())
    }
}

/// One game's result, with the agents' times and any details.
#[derive(Clone, Debug, Default)]
pub struct Played {
    pub result: GameResult,
    /// Empty where the arena can't tell.
    pub effort: BySeat<Effort>,
    /// Boxed, since most games have none.
    pub details: Option<Box<GameDetails>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameDetails {
    /// The worker that played it, if this machine didn't.
    pub worker: Option<String>,
    /// The game's tokens.
    pub record: Option<String>,
    /// A forfeit's cause and position, on one line.
    pub note: Option<String>,
    /// The names of the result's metrics, where they vary from game to game.
    pub metrics: Option<Vec<String>>,
    /// Why a referee gave no result. The result then holds only the game's identity.
    pub failure: Option<String>,
    /// How long a refereed game took.
    pub wall_time: Option<Duration>,
    pub notices: Vec<GameNotice>,
    /// Empty unless the game is recorded, and something is known of its moves.
    pub moves: Vec<MoveNote>,
    pub counts: Vec<SeatCount>,
}

impl Played {
    pub fn failure(&self) -> Option<&str> {
        self.details.as_ref()?.failure.as_deref()
    }

    pub fn worker(&self) -> Option<&str> {
        self.details.as_ref()?.worker.as_deref()
    }

    pub fn note(&self) -> Option<&str> {
        self.details.as_ref()?.note.as_deref()
    }

    pub fn record(&self) -> Option<&str> {
        self.details.as_ref()?.record.as_deref()
    }

    pub fn moves(&self) -> &[MoveNote] {
        self.details.as_ref().map_or(&[], |details| &details.moves)
    }

    pub fn counts(&self) -> &[SeatCount] {
        self.details.as_ref().map_or(&[], |details| &details.counts)
    }

    pub fn wall_time(&self) -> Option<Duration> {
        self.details.as_ref()?.wall_time
    }

    pub fn notices(&self) -> &[GameNotice] {
        self.details.as_ref().map_or(&[], |details| &details.notices)
    }

    pub fn metric_names(&self) -> Option<&[String]> {
        self.details.as_ref()?.metrics.as_deref()
    }

    /// What an agent spent, over all its seats.
    pub fn effort_of(&self, agent: AgentId) -> Effort {
        let mut total = Effort::default();
        for (seated, &effort) in self.result.agents().zip(&self.effort) {
            if seated == agent {
                total += effort;
            }
        }
        total
    }
}

/// Whether a game in progress should be abandoned. It is true as soon as a signal arrives.
pub fn is_stopped(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed) || interrupt::requested()
}
