//! What forfeits do to a finding.

use super::basis::Basis;
use super::{Finding, Outcome};
use crate::base::format::{count, plural};

/// Where a forfeit's true score is a guess, even `--forfeits count` trusts only one in so many games.
const GAMES_FOR_A_GUESS: u64 = 10;

/// The games that were forfeited.
#[derive(Clone, Copy, Default)]
pub struct Forfeits {
    pub by_candidate: u64,
    pub by_others: u64,
}

impl Forfeits {
    /// Says how many there were and what they counted as. The worst score so far is only a guess at
    /// what a game that was given up would have cost, so a pass must not rest on many of those, or
    /// on any unless the user `asked` to count them.
    pub fn weigh(self, finding: &mut Finding, candidate: &str, basis: Basis, asked: bool) {
        finding.forfeits = self.by_candidate + self.by_others;
        if finding.forfeits == 0 {
            return;
        }
        let is_cost = basis.scoring.sign() < 0.0;
        let is_guess = is_cost || !basis.is_solo() && !basis.is_by_wins();
        let worth = match basis.scoring.relative {
            true => "with no share",
            false if basis.is_by_wins() => "as lost",
            false if is_cost => "at the worst cost of any game",
            false if is_guess => "at the worst score of any game",
            false => "as scored",
        };
        finding.evidence.push(format!(
            "Counted {worth}: {}, {} of them by {candidate}.",
            plural(finding.forfeits, "forfeit"),
            count(self.by_candidate)
        ));
        let allowed = if asked { finding.games / GAMES_FOR_A_GUESS } else { 0 };
        if is_guess && self.by_candidate > allowed {
            let unknown = if is_cost { "costs" } else { "scores" };
            let sentence =
                format!("{candidate} forfeited games, whose true {unknown} are unknown.");
            finding.withhold_pass("With them", sentence);
        }
    }

    /// Lets them outrank the statistics. `culprit` is the one that is named.
    pub fn rule(self, finding: &mut Finding, candidate: &str, culprit: &str, games: u64) {
        let forfeit = format!("{culprit} forfeited within {}", plural(games, "game"));
        if self.by_candidate > 0 {
            finding.overrule(Outcome::Fail, format!("{forfeit}, which fails it at once."));
        } else {
            let sentence = format!("{forfeit}, so {candidate} can't be judged against it.");
            finding.overrule(Outcome::Inconclusive, sentence);
            finding.spoiled = true;
        }
        finding.forfeits = self.by_candidate + self.by_others;
        finding.evidence = vec!["To count a forfeit as a lost game, add --forfeits count.".into()];
    }
}
