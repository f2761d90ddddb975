//! What can outrank the statistics or qualify them, wherever the games were played.

use super::judges::CANDIDATE;
use super::{Finding, Outcome};
use crate::base::format::plural;
use crate::config::Config;
use crate::model::GameResult;

#[derive(Default)]
pub struct Doubts {
    pub games: u64,
    /// The games for which a referee gave no result.
    pub failed: u64,
    all_opening: u64,
    capped: u64,
    /// The candidate's refereed games that cost nothing.
    costless: u64,
}

impl Doubts {
    /// Counts a game that has a result.
    pub fn see(&mut self, row: &GameResult, config: &Config) {
        let is_cost = config.is_refereed() && row.is_solo() && config.scoring().sign() < 0.0;
        self.games += 1;
        self.all_opening += u64::from(row.is_all_opening(config.openings));
        self.capped += u64::from(row.capped);
        self.costless += u64::from(is_cost && row.value_of(CANDIDATE) == 0.0);
    }

    pub fn apply(&self, finding: &mut Finding) {
        if !finding.unchanged {
            finding.evidence.extend(self.caveats());
        }
        if 2 * self.all_opening > self.games {
            let (idle, games) = (self.all_opening, plural(self.games, "game"));
            let sentence =
                format!("{idle} of {games} ended before any agent had moved; lower `openings`.");
            finding.overrule(Outcome::Inconclusive, sentence);
            finding.spoiled = true;
        }
        if self.failed > 0 {
            let missing = format!("the referee gave no result for {}", plural(self.failed, "game"));
            let sentence = format!("{missing}, which could hide a fault of the candidate.");
            finding.withhold_pass("On the other deals", sentence);
            finding.evidence.push(format!("Some deals were left out, since {missing}."));
        }
    }

    fn caveats(&self) -> impl Iterator<Item = String> {
        let [capped, costless] =
            [self.capped, self.costless].map(|games| (games > 0).then(|| plural(games, "game")));
        let capped = capped
            .map(|games| format!("`max_moves` stopped {games}, so later play was not tested."));
        let costless = costless.map(|games| {
            format!(
                "Beware: the candidate's cost is 0 in {games}, which is how AtCoder's testers \
                 score a wrong answer. If so, add --relative, where it earns nothing."
            )
        });
        capped.into_iter().chain(costless)
    }
}
