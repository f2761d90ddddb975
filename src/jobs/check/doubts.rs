//! What can outrank the statistics or qualify them, wherever the games were played.

use super::basis::Basis;
use super::judges::{BASELINE, CANDIDATE};
use super::{Finding, Outcome};
use crate::base::format::{list, plural};
use crate::config::Config;
use crate::model::{AgentId, GameResult};
use crate::report::warnings::{advise_on_zeros, describe_zeros};
use crate::stats::Zeros;

#[derive(Clone)]
pub struct Doubts {
    pub games: u64,
    /// The games for which a referee gave no result.
    pub failed: u64,
    /// The candidate's and the baseline's.
    names: [String; 2],
    basis: Basis,
    openings: u32,
    all_opening: u64,
    capped: u64,
    /// By role, where another program gives solo scores.
    zeros: Option<[Zeros; 2]>,
}

impl Doubts {
    pub fn new(names: [String; 2], config: &Config, basis: Basis) -> Self {
        Self {
            games: 0,
            failed: 0,
            names,
            basis,
            openings: config.openings,
            all_opening: 0,
            capped: 0,
            zeros: (basis.is_solo() && config.game.is_none()).then(Default::default),
        }
    }

    /// Counts a game that has a result.
    pub fn see(&mut self, row: &GameResult) {
        self.games += 1;
        self.all_opening += u64::from(row.is_all_opening(self.openings));
        self.capped += u64::from(row.capped);
        self.see_score(row, row.seats[0].agent);
    }

    /// Notes a solo score of the agent in this role.
    pub fn see_score(&mut self, row: &GameResult, role: AgentId) {
        if let Some(zeros) = self.zeros.as_mut().filter(|_| !row.is_forfeit()) {
            zeros[usize::from(role)].see(row.deal, row.value(0), self.basis.scoring);
        }
    }

    pub fn apply(&self, finding: &mut Finding) {
        if self.capped > 0 && !finding.unchanged {
            let games = plural(self.capped, "game");
            let caveat = format!("`max_moves` stopped {games}, so later play was not tested.");
            finding.evidence.push(caveat);
        }
        self.weigh_zeros(finding);
        if 2 * self.all_opening > self.games {
            let games = plural(self.games, "game");
            let sentence = format!(
                "{} of {games} ended before any agent had moved; lower `openings`.",
                self.all_opening
            );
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

    /// A wrong answer that counts as the best of costs would favour whoever gave it.
    fn weigh_zeros(&self, finding: &mut Finding) {
        let scoring = self.basis.scoring;
        let Some(zeros) = &self.zeros else { return };
        let found = self.names.iter().zip(zeros).filter(|(_, zeros)| zeros.games > 0);
        let cases = list(found.map(|(name, zeros)| describe_zeros(name, zeros)));
        if cases.is_empty() || !Zeros::are_suspect(zeros.iter(), scoring) {
            return;
        }
        if scoring.relative {
            return finding.evidence.push(format!("{cases}, which earns no share."));
        }
        let has_zeros =
            |role: AgentId| scoring.lower_is_better && zeros[usize::from(role)].games > 0;
        let doubt = |role: AgentId| {
            let name = &self.names[usize::from(role)];
            format!("some costs of {name} may stand for wrong answers, yet count as the best.")
        };
        if has_zeros(BASELINE) && finding.outcome == Outcome::Fail {
            finding.set_aside("As scored", doubt(BASELINE));
        }
        if has_zeros(CANDIDATE) {
            finding.withhold_pass("As scored", doubt(CANDIDATE));
        }
        finding.evidence.push(format!("{cases}. {}", advise_on_zeros(zeros.iter())));
    }
}
