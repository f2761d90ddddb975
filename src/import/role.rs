//! What a column can hold, and the headings that say so.

use strum::{Display, EnumCount, EnumIter, IntoEnumIterator};

use crate::base::limits::SEATS;

/// A role that one column has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Agent,
    Score,
    /// An agent's place, where a row is one seat of a match.
    Rank,
    Result,
    /// A result that is the first column's, whoever moved first.
    FirstResult,
    /// A result that is for whoever moved first.
    StarterResult,
    Winner,
    #[strum(serialize = "winner_from_0")]
    WinnerFrom0,
    #[strum(serialize = "winner_from_1")]
    WinnerFrom1,
    /// Who moved first, or which colour a player had.
    Starter,
    Games,
    Wins,
    Draws,
    Losses,
    Status,
    /// Rows that share it are the seats of one game.
    Match,
    Deal,
    Task,
    Run,
    Step,
    Id,
    Moves,
}

impl Role {
    /// The [keys](key) of the headings that stand for it.
    pub fn keys(self) -> &'static str {
        match self {
            Self::Agent => {
                "agent player bot engine name agentname playername botname model algorithm solver \
                 strategy algo policy method"
            }
            Self::Score => "score points finalscore reward return result",
            Self::Rank => "rank place placement",
            Self::Result => "result outcome gameresult",
            Self::Winner => "winner wonby winnername winneragent winningplayer",
            Self::Games => "games numgames ngames gamesplayed totalgames matches count",
            Self::Wins => "wins",
            Self::Draws => "draws ties drawn draw tie isdraw winnertie",
            Self::Losses => "losses",
            Self::Status => "status error errormessage",
            Self::Deal => {
                "deal seed dealid gameseed pair pairid case testcase instance testdataseed"
            }
            Self::Task => {
                "task env environment game level map taskname taskid envname envid gamename \
                 levelname levelid mapname mapid"
            }
            Self::Run => "run runid trainingseed trainseed",
            Self::Step => {
                "step timesteps timestep numtimesteps totaltimesteps timetotaltimesteps totalsteps \
                 globalstep envstep envsteps trainstep trainingstep trainingsteps frames frame \
                 epoch iteration generation update xs"
            }
            Self::Id => "id",
            Self::Moves => "moves plies",
            _ => "",
        }
    }

    /// The first role that a heading stands for.
    pub fn headed(heading: &str) -> Option<Self> {
        let key = key(heading);
        Self::iter().find(|role| is_among(&key, role.keys()))
    }
}

/// A role that has a column for each seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum SeatRole {
    Seat,
    Score,
    Rank,
    Wins,
    Status,
}

impl SeatRole {
    /// Its name in `--column`, such as `second` or `score2` for seat 1.
    pub fn name(self, seat: usize) -> String {
        match (self, seat) {
            (Self::Seat, 0) => "first".into(),
            (Self::Seat, 1) => "second".into(),
            _ => format!("{self}{}", seat + 1),
        }
    }

    /// The words that stand for it in a heading, beside a seat.
    pub fn nouns(self) -> &'static str {
        match self {
            Self::Seat => {
                "name player agent bot engine team model algo algorithm strategy ai seat p id"
            }
            Self::Score => "score points goals reward return finalscore",
            Self::Rank => "rank place",
            Self::Wins => "wins winner",
            Self::Status => "status error crashed",
        }
    }
}

/// Whether `--column` knows a role of this name.
pub fn is_role(name: &str) -> bool {
    Role::iter().any(|role| role.to_string() == name)
        || SeatRole::iter().any(|role| (0..SEATS).any(|seat| role.name(seat) == name))
}

/// A heading without its letter case, spaces, punctuation or unit.
pub fn key(heading: &str) -> String {
    let words = heading.split(['(', '[']).next().unwrap_or(heading);
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `key` is one of these words.
pub fn is_among(key: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == key)
}

/// Whether `key` holds one of these words.
pub fn mentions(key: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| key.contains(word))
}
