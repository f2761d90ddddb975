//! The count of what a file's reader left out, and the warnings that say so.

use std::collections::BTreeMap;

/// Why a row was left out, or is worth a second look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Unfinished,
    SelfPlay,
    Nameless,
    TableSize,
    Torn,
    Totals,
    Note,
    AboveHeadings,
    LookAlike,
    TakenAsWhites,
    TakenAsDraws,
    NoWinner,
    GoalsInOrder,
    UnknownStarter,
    MatchTotals,
    NoPartner,
    OutOfOrder,
}

impl Reason {
    fn sentence(self, count: u64) -> String {
        let plural = if count == 1 { "" } else { "s" };
        let games = format!("{count} game{plural}");
        let rows = format!("{count} row{plural}");
        match self {
            Self::Unfinished => format!("skipped {count} unfinished game{plural}, with no result"),
            Self::SelfPlay => format!("skipped {games} of an agent against itself"),
            Self::Nameless => format!("skipped {games} with a player's name missing"),
            Self::TableSize => format!("skipped {games} with fewer than 2 players or more than 16"),
            Self::Torn => format!("skipped {games} cut short by the end of the file"),
            Self::Totals => format!("skipped {rows} of totals"),
            Self::Note => format!("skipped {rows} of notes"),
            Self::AboveHeadings => format!("skipped {rows} above the headings"),
            Self::LookAlike => format!("found {count} more name{plural} spelt much like another"),
            Self::TakenAsWhites => format!(
                "took the result of {games} as White's; if it is Black's, head the columns \
                 `first` and `second`"
            ),
            Self::TakenAsDraws => format!(
                "took {games} with no winner as drawn; if that means unfinished, write `*` there"
            ),
            Self::NoWinner => format!(
                "found no winner in {games} and no draw in any; to count draws, write `draw` there"
            ),
            Self::GoalsInOrder => format!("took the scores of {games} in the order of the names"),
            Self::UnknownStarter => format!(
                "can't tell from a number who moved first in {games}, so seats are as the columns; \
                 write the name there, or pass --column starter="
            ),
            Self::MatchTotals => format!(
                "read {rows} as the totals of several games each; to count a row as one game, pass \
                 --column games="
            ),
            Self::NoPartner => format!("left {games} unpaired, with no finished return game"),
            Self::OutOfOrder => format!(
                "left {games} unpaired, since colours don't alternate and no round, opening or \
                 deal says which belong together"
            ),
        }
    }
}

const LINES_NAMED: usize = 3;

#[derive(Default)]
pub struct Skips(BTreeMap<Reason, (u64, Vec<u64>)>);

impl Skips {
    pub fn add(&mut self, reason: Reason, line: u64) {
        let (count, lines) = self.0.entry(reason).or_default();
        *count += 1;
        if lines.len() < LINES_NAMED {
            lines.push(line);
        }
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(reason, (count, lines))| {
            let plural = if *count == 1 { "" } else { "s" };
            let more = if *count > lines.len() as u64 { ", ..." } else { "" };
            let lines: Vec<_> = lines.iter().map(u64::to_string).collect();
            format!("{} (line{plural} {}{more})", reason.sentence(*count), lines.join(", "))
        })
    }
}
