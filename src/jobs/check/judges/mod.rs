//! Judges turn a check's games into a finding. A judge is given whole deals in order, and says when
//! to stop.

mod comparison;
mod deal;
mod decision;
mod duel;
mod floors;
mod rematch;
mod stored_games;
mod wording;

pub use self::comparison::Comparison;
pub use self::deal::ComparedDeal;
pub use self::duel::{DuelJudge, offer_games};
pub use self::floors::Floors;
pub use self::rematch::RematchJudge;
pub use self::stored_games::StoredGames;
use super::conclusion::Conclusion;
use super::{Exhibit, Outcome};
use crate::base::error::Result;
use crate::base::notice::RankingNotice;
use crate::import::is_given_deal;
use crate::model::{AgentId, GameResult, Prices};
use crate::play::Played;
use crate::stats::is_heavy_tailed;

/// The agent on trial comes first in its tournament.
pub const CANDIDATE: AgentId = 0;
/// In a comparison of two agents.
pub const BASELINE: AgentId = 1;

pub trait Judge {
    /// Takes in the games of one deal, and says whether that settles the check.
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool;

    fn comparison(&mut self) -> Option<&mut Comparison> {
        None
    }

    /// What the games so far are worth.
    fn prices(&self) -> &Prices;

    /// What the games so far show.
    fn conclude(&self) -> Conclusion;

    /// Refuses a question that the games have shown to make no sense.
    fn objection(&self) -> Result<()>;
}

fn rows(deal: &[Played]) -> impl ExactSizeIterator<Item = &GameResult> + Clone {
    deal.iter().map(|played| &played.result)
}

/// Warns of the agents whose scores have a heavy tail.
fn heavy_tails<'a>(
    agents: impl Iterator<Item = (&'a String, &'a Vec<f64>)>,
) -> Option<RankingNotice> {
    let is_heavy = |scores: &[f64]| {
        let mut sorted = scores.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.iter().any(|score| !(0.0..=1.0).contains(score)) && is_heavy_tailed(&sorted)
    };
    let heavy = agents.filter(|(_, scores)| is_heavy(scores));
    let agents: Vec<_> = heavy.map(|(name, _)| name.clone()).collect();
    (!agents.is_empty()).then_some(RankingNotice::HeavyTail { agents })
}

/// Where the candidate sat.
fn seat_name(game: &GameResult) -> String {
    match (game.seats.len(), game.seat_of(CANDIDATE).unwrap_or(0)) {
        (2, 0) => "the first seat".into(),
        (2, _) => "the second seat".into(),
        (_, seat) => format!("seat {}", seat + 1),
    }
}

impl Exhibit {
    pub(super) fn new(row: &GameResult, what: &str) -> Self {
        let deal = row.deal.filter(|&deal| is_given_deal(deal));
        let deal = deal.map(|deal| format!(", deal {deal}")).unwrap_or_default();
        let description = format!("Game {}{deal}: {what}.", row.id);
        Self { id: row.id, description, replay: None, page: None, input: None, deal: row.deal }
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
