//! Head to head: the candidate and the baseline both play every deal.

use super::{BASELINE, CANDIDATE, Comparison, DealResult, Judge, Shortlist, Side, rows, seat_name};
use crate::base::error::Result;
use crate::base::format::short;
use crate::jobs::check::Finding;
use crate::jobs::check::basis::fingerprint;
use crate::model::GameResult;
use crate::model::scoring::{DRAW, mean};
use crate::play::Played;

pub struct Duel(pub Comparison);

impl Duel {
    /// Adds the games of one deal.
    pub fn add<'a>(
        &mut self,
        games: impl Iterator<Item = &'a GameResult> + Clone,
        shortlist: &mut Shortlist,
    ) {
        let basis = self.0.basis;
        let [candidate, baseline] = if basis.is_by_wins() {
            let points = mean(games.clone().map(|game| game.points_against(CANDIDATE, BASELINE)));
            [points, 1.0 - points].map(Side::with_points)
        } else {
            [CANDIDATE, BASELINE].map(|agent| Side::of(games.clone(), agent, basis))
        };
        let regret = self.0.add(DealResult {
            candidate,
            baseline,
            games: games.clone().count() as u64,
            fingerprint: fingerprint(games.clone(), CANDIDATE),
        });
        if basis.is_by_wins() {
            return self.offer_losses(games, candidate.mean, shortlist);
        }
        let merit = |game: &GameResult| basis.scoring.sign() * basis.mean([game], CANDIDATE);
        let own = games.filter(|game| game.seat_of(CANDIDATE).is_some());
        if let Some(worst) = own.min_by(|a, b| merit(a).total_cmp(&merit(b))) {
            let [own, other] = &self.0.names;
            shortlist.offer(regret, worst, || {
                let scope = if basis.is_solo() { "" } else { "over this deal, " };
                let [score, rival] = [candidate.mean, baseline.mean].map(short);
                format!("{scope}{own} scored {score}, and {other} {rival}")
            });
        }
    }

    /// `points` is the candidate's mean on the deal.
    fn offer_losses<'a>(
        &self,
        games: impl Iterator<Item = &'a GameResult>,
        points: f64,
        shortlist: &mut Shortlist,
    ) {
        for game in games.filter(|game| game.points_against(CANDIDATE, BASELINE) < DRAW) {
            // A deal lost from every seat is no bad luck, and a short loss is easy to learn from.
            let regret = 2.0 - points + 0.01 / (1.0 + f64::from(game.moves.unwrap_or(0)));
            shortlist.offer(regret, game, || {
                let moves = game.moves.map(|moves| format!(" in {moves} moves"));
                let name = &self.0.names[0];
                format!("{name} lost from {}{}", seat_name(game), moves.unwrap_or_default())
            });
        }
    }
}

impl Judge for Duel {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        self.add(rows(deal), shortlist);
        self.0.is_settled()
    }

    fn comparison(&mut self) -> Option<&mut Comparison> {
        Some(&mut self.0)
    }

    fn conclude(&self) -> Finding {
        self.0.conclude()
    }

    fn objection(&self) -> Result<()> {
        self.0.objection()
    }
}
