//! A finished game, as an arena hands it on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::notice::GameNotice;
use crate::model::{AgentId, BySeat, Effort, GameResult, MoveNote, SeatCount};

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
