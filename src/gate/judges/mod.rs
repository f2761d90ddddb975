//! From deals to findings. A judge is shown whole deals in order, and says when it has seen enough.

mod comparison;
mod duel;
mod floors;
mod rematch;

use std::collections::BTreeMap;

pub use self::comparison::Comparison;
pub use self::duel::Duel;
pub use self::floors::Floors;
pub use self::rematch::Rematch;
use super::{Exhibit, Finding, Outcome};
use crate::base::error::Result;
use crate::base::format::count;
use crate::import::is_given_deal;
use crate::model::{AgentId, GameResult, Variety};
use crate::play::Played;

/// The agent on trial comes first in its tournament.
pub const CANDIDATE: AgentId = 0;

pub trait Judge {
    /// Takes in the games of one deal, and says whether that settles the check.
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool;

    fn llr(&self) -> Option<f64> {
        None
    }

    /// The finding so far.
    fn conclude(&self) -> Finding;

    /// Refuses a question that the games have shown to make no sense.
    fn objection(&self) -> Result<()>;
}

/// The candidate's mean score in some games.
fn mean_score<'a>(rows: impl ExactSizeIterator<Item = &'a GameResult>) -> f64 {
    let games = rows.len() as f64;
    rows.map(|row| row.value_of(CANDIDATE)).sum::<f64>() / games
}

fn rows(deal: &[Played]) -> impl ExactSizeIterator<Item = &GameResult> + Clone {
    deal.iter().map(|played| &played.result)
}

fn forecast(games: u64) -> String {
    format!("A verdict would take about {} more games.", count(games))
}

impl Exhibit {
    pub(super) fn new(row: &GameResult, what: &str) -> Self {
        let deal = row.deal.filter(|&deal| is_given_deal(deal));
        let deal = deal.map(|deal| format!(", deal {deal}")).unwrap_or_default();
        let description = format!("Game {}{deal}: {what}.", row.id);
        Self { id: row.id, description, replay: None, deal: row.deal }
    }
}

/// The few games that may be shown, so that only their moves need to be kept.
#[derive(Default)]
pub struct Shortlist {
    /// Shown whatever the outcome.
    pub pinned: Option<Exhibit>,
    /// Worst first.
    worst: Vec<(f64, Exhibit)>,
}

impl Shortlist {
    const WORST: usize = 3;

    /// Considers a game in which the candidate fell short by `regret`.
    pub fn offer(&mut self, regret: f64, row: &GameResult, what: impl FnOnce() -> String) {
        let place = self.worst.partition_point(|(other, _)| *other >= regret);
        if regret > 0.0 && place < Self::WORST {
            self.worst.insert(place, (regret, Exhibit::new(row, &what())));
            self.worst.truncate(Self::WORST);
        }
    }

    pub fn has(&self, deal: Option<u32>) -> bool {
        let worst = self.worst.iter().map(|(_, game)| game);
        self.pinned.iter().chain(worst).any(|game| game.deal == deal)
    }

    pub fn exhibits(self, outcome: Outcome) -> Vec<Exhibit> {
        let worst = self.worst.into_iter().filter(|_| outcome == Outcome::Fail);
        self.pinned.into_iter().chain(worst.map(|(_, game)| game)).collect()
    }
}

/// The variety of the games against each opponent. Many opponents don't make up for repeats.
#[derive(Clone, Default)]
struct Repeats(BTreeMap<Option<AgentId>, Variety>);

impl Repeats {
    fn see(&mut self, row: &GameResult) {
        let opponent = row.agents().find(|&agent| agent != CANDIDATE).filter(|_| !row.is_solo());
        self.0.entry(opponent).or_default().see(row.trace);
    }

    /// The most distinct games against one opponent, if that is too few.
    fn too_few(&self) -> Option<usize> {
        self.0.values().try_fold(0, |most, variety| Some(variety.too_few()?.max(most)))
    }

    /// Says so if these many deals have been the same few games over and over.
    fn complaint(&self, deals: u64) -> Option<String> {
        let distinct = self.too_few().filter(|&distinct| (distinct as u64) < deals)?;
        let each = if self.0.len() > 1 { " for an opponent" } else { "" };
        Some(format!(
            "The games repeat: only {distinct} distinct{each}, and a verdict takes {}. Vary them with --openings, as in --openings 4.",
            Variety::ENOUGH
        ))
    }
}
