//! Head to head: the candidate and the baseline both play every deal.

use super::{
    BASELINE, CANDIDATE, ComparedDeal, Comparison, Conclusion, Judge, Shortlist, rows, seat_name,
};
use crate::base::error::Result;
use crate::base::format::short;
use crate::base::notice::CheckNotice;
use crate::jobs::check::Outcome;
use crate::model::scoring::DRAW;
use crate::model::{GameResult, Prices};
use crate::play::Played;

/// A few deals may end alike by chance. A pass on fewer still says so.
const DEALS_TO_BE_ALIKE: u64 = 10;

pub struct DuelJudge {
    comparison: Comparison,
    /// Whether swapping the two has changed no game so far.
    is_alike: bool,
}

impl DuelJudge {
    pub fn new(comparison: Comparison) -> Self {
        Self { comparison, is_alike: true }
    }
}

/// Whether the games of a deal are one game, whichever agent had which seat.
fn are_alike(deal: &[Played]) -> bool {
    let scores = |game: &GameResult| Vec::from_iter(game.seats.iter().map(|seat| seat.score));
    let first = &deal[0].result;
    rows(deal).all(|game| {
        (game.trace, game.moves) == (first.trace, first.moves) && scores(game) == scores(first)
    })
}

/// Considers for the shortlist the games of a deal on which the two had these `means`.
pub fn offer_games<'a>(
    comparison: &Comparison,
    games: impl Iterator<Item = &'a GameResult>,
    [candidate, baseline]: [f64; 2],
    shortlist: &mut Shortlist,
) {
    let (objective, [own, other]) = (comparison.objective(), &comparison.names);
    if objective.is_by_wins() {
        for game in games.filter(|game| game.points_against(CANDIDATE, BASELINE) < DRAW) {
            // A deal lost from every seat is no bad luck, and a short loss is easy to learn from.
            let regret = 2.0 - candidate + 0.01 / (1.0 + f64::from(game.moves.unwrap_or(0)));
            shortlist.offer(regret, game, || {
                let moves = game.moves.map(|moves| format!(" in {moves} moves"));
                format!("{own} lost from {}{}", seat_name(game), moves.unwrap_or_default())
            });
        }
        return;
    }
    let merit = |game: &GameResult| objective.sign() * comparison.prices.mean([game], CANDIDATE);
    let played = games.filter(|game| game.seat_of(CANDIDATE).is_some());
    if let Some(worst) = played.min_by(|a, b| merit(a).total_cmp(&merit(b))) {
        shortlist.offer(objective.sign() * (baseline - candidate), worst, || {
            let scope = if objective.is_solo() { "" } else { "over this deal, " };
            let unit = if objective.is_by_share() { "% of the best" } else { "" };
            let [score, rival] = [candidate, baseline].map(short);
            format!("{scope}{own} scored {score}{unit}, and {other} {rival}{unit}")
        });
    }
}

impl Judge for DuelJudge {
    fn see(&mut self, games: &[Played], shortlist: &mut Shortlist) -> bool {
        self.is_alike = self.is_alike && are_alike(games);
        let deal = ComparedDeal::head_to_head(rows(games), self.comparison.objective());
        let means = self.comparison.add(deal, rows(games));
        offer_games(&self.comparison, rows(games), means, shortlist);
        self.comparison.is_settled()
    }

    fn comparison(&mut self) -> Option<&mut Comparison> {
        Some(&mut self.comparison)
    }

    fn prices(&self) -> &Prices {
        &self.comparison.prices
    }

    fn conclude(&self) -> Conclusion {
        let mut conclusion = self.comparison.conclude();
        let is_pass = conclusion.finding.outcome == Outcome::Pass;
        if self.is_alike && (is_pass || self.comparison.observations() >= DEALS_TO_BE_ALIKE) {
            let [candidate, baseline] = self.comparison.names.clone();
            conclusion.add([CheckNotice::PlayedAlike { candidate, baseline }]);
        }
        conclusion
    }

    fn objection(&self) -> Result<()> {
        self.comparison.objection()
    }
}
