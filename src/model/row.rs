//! One finished game.

use std::fmt;

pub use topseed_agents::Cause;

/// An index into a list of agents' names.
pub type AgentId = u16;

/// The result of one game, wherever it was played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The game's place in its schedule or its file, from 0.
    pub id: u64,
    /// Games with the same deal had the same luck. Other tools' files may not say.
    pub deal: Option<u32>,
    /// The agent in the first seat, or the only one.
    pub first: AgentId,
    pub second: Option<AgentId>,
    /// A solo score, or the first seat's points: 1, 0.5 or 0.
    pub score: f64,
    pub moves: Option<u32>,
    pub end: End,
    pub trace: Option<Trace>,
    /// One value for each of the game's metrics; NaN where it is unknown.
    pub metrics: Vec<f64>,
}

impl Row {
    /// The agents, in seat order.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// An agent's score or points in this game.
    pub fn score_of(&self, agent: AgentId) -> f64 {
        if agent == self.first { self.score } else { 1.0 - self.score }
    }

    /// Whether the game ended within its `openings` random moves, so that no agent had a say.
    pub fn is_all_opening(&self, openings: u32) -> bool {
        openings > 0 && self.moves.is_some_and(|moves| moves <= openings) && !self.is_forfeit()
    }

    pub fn is_forfeit(&self) -> bool {
        matches!(self.end, End::Forfeit(_))
    }

    /// Whether `agent` forfeited. A refereed game in which both seats did is a draw.
    pub fn forfeited_by(&self, agent: AgentId) -> bool {
        self.is_forfeit()
            && self.agents().any(|seated| seated == agent)
            && (self.second.is_none() || self.score_of(agent) < 1.0)
    }
}

/// The first seat's points, where the higher score wins.
pub fn points([first, second]: [f64; 2]) -> f64 {
    0.5 + 0.5 * (f64::from(first > second) - f64::from(first < second))
}

/// How a game ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Over,
    Cap,
    Forfeit(Cause),
}

impl End {
    /// The first seat's points in a two-seat game that ended so. `loser` is a seat that forfeited.
    #[inline]
    pub fn points(self, loser: Option<usize>, scores: [f64; 2]) -> f64 {
        match (loser, self) {
            (Some(loser), _) => loser as f64,
            (None, Self::Cap) => 0.5,
            _ => points(scores),
        }
    }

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

/// A hash of a game's moves. It prints as `t` and 16 hex digits, which a spreadsheet leaves alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trace(pub u64);

impl Trace {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    /// Hashes more text in, by FNV-1a.
    #[inline]
    pub fn extend(&mut self, text: &[u8]) {
        for &byte in text {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Reads a printed trace. Any other text, such as another tool's trace, is hashed.
    pub fn from_cell(cell: &[u8]) -> Option<Self> {
        let digit =
            |sum: u64, &byte: &u8| Some(sum << 4 | u64::from(char::from(byte).to_digit(16)?));
        let digits = cell.strip_prefix(b"t").filter(|digits| digits.len() == 16);
        if let Some(hash) = digits.and_then(|digits| digits.iter().try_fold(0, digit)) {
            return Some(Self(hash));
        }
        let mut hashed = Self::EMPTY;
        hashed.extend(cell);
        (!cell.is_empty()).then_some(hashed)
    }

    pub fn cell(self) -> [u8; 17] {
        let mut cell = [b't'; 17];
        for (place, byte) in cell[1..].iter_mut().rev().enumerate() {
            *byte = b"0123456789abcdef"[(self.0 >> (4 * place)) as usize & 15];
        }
        cell
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.cell()))
    }
}
