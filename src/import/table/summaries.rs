//! Rows such as `Total,512`, which in a solo table have the shape of a game.
//!
//! An agent may well be called `overall` or `mean`. But it plays about as often as the others, and
//! its score is not the sum or the mean of those above it.

use super::row::Row;
use crate::import::words::is_any;

pub fn is_summary(label: &str) -> bool {
    const TOTALS: &[&str] =
        &["total", "totals", "subtotal", "grand total", "overall", "summe", "gesamt"];
    const STATISTICS: &[&str] = &["sum", "mean", "average", "avg", "median", "count", "stdev"];
    let label = label.strip_suffix(':').unwrap_or(label);
    is_any(label, TOTALS) || is_any(label, STATISTICS)
}

struct Suspect {
    name: String,
    row: Row,
    score: f64,
    adds_up: bool,
}

#[derive(Default)]
pub struct Summaries {
    /// The first row with each such name, which waits for a second.
    suspects: Vec<Suspect>,
    games: u64,
    sum: f64,
}

/// What a row with such a name turned out to be.
pub enum Verdict {
    Unknown,
    Totals,
    /// A game, and so was this earlier row.
    Game(Row),
}

impl Summaries {
    #[inline]
    pub fn count_game(&mut self, score: f64) {
        self.games += 1;
        self.sum += score;
    }

    pub fn judge(&mut self, name: &str, score: f64, row: &Row) -> Verdict {
        match self.suspects.iter().position(|suspect| suspect.name == name) {
            Some(index) if self.suspects[index].adds_up => Verdict::Totals,
            Some(index) => {
                let earlier = self.suspects.remove(index);
                self.count_game(earlier.score);
                self.count_game(score);
                Verdict::Game(earlier.row)
            }
            None => {
                let totals = [self.sum, self.sum / self.games as f64];
                let is_close =
                    totals.iter().any(|total| (total - score).abs() < 0.01 * total.abs());
                let adds_up = is_close && self.games > 1;
                self.suspects.push(Suspect {
                    name: name.to_owned(),
                    row: row.clone(),
                    score,
                    adds_up,
                });
                Verdict::Unknown
            }
        }
    }

    /// The rows whose name came only once, each with whether it is a game after all.
    pub fn rest(self, agents: usize) -> impl Iterator<Item = (Row, bool)> {
        let is_one_each = self.games <= agents as u64;
        self.suspects.into_iter().map(move |Suspect { name, row, adds_up, .. }| {
            (row, is_one_each && !adds_up && is_any(&name, &["overall"]))
        })
    }
}
