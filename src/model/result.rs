//! The raw result of one finished game. `scoring` turns it into points.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use topseed_agents::Cause;

use super::Trace;
use super::scoring::{WIN, is_points};

/// An index into a list of agents' names.
pub type AgentId = u16;

/// A value for each seat. Up to two need no allocation.
pub type BySeat<T> = SmallVec<[T; 2]>;

/// The result of one game, wherever it was played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameResult {
    /// The game's place in its schedule or its file, from 0.
    pub id: u64,
    /// Games with the same deal had the same luck. Other tools' files may not say.
    pub deal: Option<u32>,
    pub seats: BySeat<SeatResult>,
    pub measure: Measure,
    pub seating: Seating,
    /// Whether `max_moves` stopped it.
    pub capped: bool,
    pub moves: Option<u32>,
    pub trace: Option<Trace>,
    /// One value for each of the game's metrics; NaN where it is unknown.
    pub metrics: Vec<f64>,
}

/// How one seat did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeatResult {
    pub agent: AgentId,
    /// As the game, the referee or the file gave it, also after a fault. NaN only with a fault,
    /// where a file has no score for the seat.
    pub score: f64,
    pub fault: Option<Cause>,
}

/// What the scores of a game of several seats are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The game's own scores, of which the highest wins.
    #[default]
    Score,
    /// The game's own scores, of which the lowest wins.
    Cost,
    /// Only the order of the seats is known, and the higher number is ahead.
    Order,
    /// The one score of a co-operative game, which every seat has.
    Shared,
}

/// What the order of a result's seats means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Seating {
    /// The order of play: a played game, or columns such as `white,black` and `player1,player2`.
    #[default]
    InOrder,
    /// Columns that may or may not be seats, such as `model_a,model_b` or `agent,opponent`.
    AsListed,
    /// Nothing: `winner,loser`, or the totals of a match.
    Unrecorded,
}

impl GameResult {
    pub fn is_solo(&self) -> bool {
        self.seats.len() == 1
    }

    /// The agents, in seat order.
    #[inline]
    pub fn agents(&self) -> impl ExactSizeIterator<Item = AgentId> + Clone {
        self.seats.iter().map(|seat| seat.agent)
    }

    /// The first seat that an agent has.
    pub fn seat_of(&self, agent: AgentId) -> Option<usize> {
        self.agents().position(|seated| seated == agent)
    }

    /// The same game with other numbers for its agents; none if one of them has no number.
    pub fn renumbered(&self, number: impl Fn(AgentId) -> Option<AgentId>) -> Option<Self> {
        let mut result = self.clone();
        for seat in &mut result.seats {
            seat.agent = number(seat.agent)?;
        }
        Some(result)
    }

    pub fn without_metrics(&self) -> Self {
        Self { seats: self.seats.clone(), metrics: Vec::new(), ..*self }
    }

    /// Each agent that forfeited, and how.
    #[inline]
    pub fn faults(&self) -> impl Iterator<Item = (AgentId, Cause)> {
        self.seats.iter().filter_map(|seat| Some((seat.agent, seat.fault?)))
    }

    pub fn is_forfeit(&self) -> bool {
        self.faults().next().is_some()
    }

    pub fn forfeited_by(&self, agent: AgentId) -> bool {
        self.faults().any(|(culprit, _)| culprit == agent)
    }

    #[inline]
    pub fn end(&self) -> End {
        match self.faults().next() {
            Some((_, cause)) => End::Forfeit(cause),
            None if self.capped => End::Cap,
            None => End::Over,
        }
    }

    /// Whether the scores of several seats say more than who won.
    #[inline]
    pub fn has_telling_scores(&self) -> bool {
        let scores = self.seats.iter().map(|seat| seat.score);
        match self.measure {
            Measure::Score => !scores.clone().all(is_points) || scores.sum::<f64>() != WIN,
            Measure::Cost | Measure::Shared => true,
            Measure::Order => false,
        }
    }

    /// Whether the game ended within its `openings` random moves, before any agent moved.
    pub fn is_all_opening(&self, openings: u32) -> bool {
        openings > 0 && self.moves.is_some_and(|moves| moves <= openings) && !self.is_forfeit()
    }
}

/// How a game ended, in a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    #[default]
    Over,
    Cap,
    /// With the first of the seats' faults.
    Forfeit(Cause),
}

impl End {
    /// The `end` and `fault` cells of `results.csv`.
    pub fn cells(self) -> [&'static str; 2] {
        match self {
            Self::Over => ["over", ""],
            Self::Cap => ["cap", ""],
            Self::Forfeit(cause) => ["forfeit", cause.name()],
        }
    }

    pub fn from_cells(end: &[u8], fault: &[u8]) -> Option<Self> {
        match end {
            b"over" => Some(Self::Over),
            b"cap" => Some(Self::Cap),
            b"forfeit" => Cause::named(fault).map(Self::Forfeit),
            _ => None,
        }
    }
}
