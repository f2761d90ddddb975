//! Head to head: the candidate and the baseline both play every deal.

use super::{CANDIDATE, Comparison, Judge, Shortlist, mean_score, rows};
use crate::base::error::Result;
use crate::base::format::short;
use crate::gate::Finding;
use crate::model::GameResult;
use crate::play::Played;

pub struct Duel(pub Comparison);

impl Duel {
    /// Adds games in which the two met.
    pub fn add_match<'a>(
        &mut self,
        games: impl ExactSizeIterator<Item = &'a GameResult> + Clone,
        shortlist: &mut Shortlist,
    ) {
        let points = mean_score(games.clone());
        self.0.add(games.clone(), 1.0 - points, points);
        let name = &self.0.names[0];
        for row in games.filter(|row| row.value_of(CANDIDATE) == 0.0) {
            // A deal lost from both seats is no bad luck, and a short loss is easy to learn from.
            let regret = 2.0 - points + 0.1 / (1.0 + f64::from(row.moves.unwrap_or(0)));
            shortlist.offer(regret, row, || {
                let seat = if row.seats[0].agent == CANDIDATE { "first" } else { "second" };
                let moves = row.moves.map(|moves| format!(" in {moves} moves")).unwrap_or_default();
                format!("{name} lost from the {seat} seat{moves}")
            });
        }
    }

    /// Adds the solo games that each played on one deal.
    pub fn add_solo(
        &mut self,
        own: &[&GameResult],
        other: &[&GameResult],
        shortlist: &mut Shortlist,
    ) {
        let mean = |rows: &[&GameResult]| {
            rows.iter().map(|row| row.value(0)).sum::<f64>() / rows.len() as f64
        };
        let regret = self.0.add(own.iter().chain(other).copied(), mean(other), mean(own));
        shortlist.offer(regret, own[0], || {
            let [candidate, baseline] = &self.0.names;
            format!(
                "{candidate} scored {}, and {baseline} {}",
                short(mean(own)),
                short(mean(other))
            )
        });
    }
}

impl Judge for Duel {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        match deal {
            [own, other] if own.result.is_solo() => {
                self.add_solo(&[&own.result], &[&other.result], shortlist)
            }
            _ => self.add_match(rows(deal), shortlist),
        }
        self.0.is_settled()
    }

    fn llr(&self) -> Option<f64> {
        Some(self.0.llr())
    }

    fn conclude(&self) -> Finding {
        self.0.conclude()
    }

    fn objection(&self) -> Result<()> {
        self.0.objection()
    }
}
