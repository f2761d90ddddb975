//! Notices about an imported file, such as the rows that were skipped.

use std::fmt::{self, Display};

use crate::base::format::plural;

#[derive(Clone, Debug, PartialEq)]
pub enum ImportNotice {
    /// So many rows or games of a file were not read as they stand. `lines` are the first few.
    Rows { file: String, reason: SkipReason, count: u64, lines: Vec<u64> },
    /// So many games of training runs were on deals that not every agent played.
    UnsharedDeals { games: u64 },
    /// Two names differ only in letter case or spacing.
    LookAlike { file: String, line: u64, names: [String; 2], are_one: bool },
}

/// Why a row was left out, or is worth a second look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Unfinished,
    NoScore,
    SelfPlay,
    Nameless,
    TableSize,
    Torn,
    Totals,
    Note,
    Copy,
    LookAlike,
    NoPartner,
    OutOfOrder,
}

impl ImportNotice {
    pub fn code(&self) -> &'static str {
        "skipped-rows"
    }
}

impl SkipReason {
    fn sentence(self, count: u64) -> String {
        let games = plural(count, "game");
        let rows = plural(count, "row");
        match self {
            Self::Unfinished => {
                format!("skipped {}, with no result", plural(count, "unfinished game"))
            }
            Self::NoScore => format!("counted {games} with a missing score as forfeited"),
            Self::SelfPlay => format!("skipped {games} of an agent against itself"),
            Self::Nameless => format!("skipped {games} with a player's name missing"),
            Self::TableSize => format!("skipped {games} with fewer than 2 players or more than 16"),
            Self::Torn => format!("skipped {games} cut short by the end of the file"),
            Self::Totals => format!("skipped {rows} of totals"),
            Self::Note => format!("skipped {rows} of notes"),
            Self::Copy => format!("skipped {games} listed a second time"),
            Self::LookAlike => {
                format!("found {} spelt much like another", plural(count, "more name"))
            }
            Self::NoPartner => format!("left {games} unpaired, with no finished return game"),
            Self::OutOfOrder => format!(
                "left {games} unpaired, since colours don't alternate and no round, opening or \
                 deal says which belong together"
            ),
        }
    }
}

impl Display for ImportNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows { file, reason, count, lines } => {
                let noun = if *count == 1 { "line" } else { "lines" };
                let more = if *count > lines.len() as u64 { ", ..." } else { "" };
                let lines = Vec::from_iter(lines.iter().map(u64::to_string)).join(", ");
                write!(f, "{file}: {} ({noun} {lines}{more})", reason.sentence(*count))
            }
            Self::UnsharedDeals { games } => write!(
                f,
                "skipped {} on deals that not every agent played, so that all runs are of the same deals",
                plural(*games, "game")
            ),
            Self::LookAlike { file, line, names: [name, older], are_one } => {
                let reading = match are_one {
                    true => "one agent; if they are two, rename one",
                    false => "two agents; if they are one, spell it one way",
                };
                write!(f, "{file}: read `{name}` (line {line}) and `{older}` as {reading}")
            }
        }
    }
}
