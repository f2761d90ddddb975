//! The entries that a check adds to a history file.

use super::judges::{CANDIDATE, StoredGames};
use super::{Finding, Verdict};
use crate::base::notice::GameNotice;
use crate::jobs::Setup;
use crate::jobs::history::{hash, matchup};
use crate::model::{Objective, Prices};
use crate::stats::t_interval;
use crate::store::history::{HistoryEntry, Quantity};

/// The entry for a candidate that played the other agents of its tournament.
pub fn of_duel(setup: &Setup) -> HistoryEntry {
    let config = setup.config();
    let entry = matchup(&setup.manifest, &config.agents[0], config.agents[1..].iter());
    HistoryEntry { measure: quantity(setup.objective()), ..entry }
}

/// The entry for a check against a stored run: the stored mean, to which the check adds the change.
/// So the series continues after `--update`.
pub fn of_rematch(setup: &Setup, stored: &StoredGames) -> Option<HistoryEntry> {
    let objective = setup.objective();
    let mut prices = Prices::new(objective);
    stored.deals().flatten().for_each(|game| prices.see(&game));
    let means: Vec<_> = stored.deals().map(|games| prices.mean(&games, CANDIDATE)).collect();
    let (estimate, interval) = t_interval(&means);
    // A share of the better of two scores has no level.
    (!objective.is_by_share()).then(|| HistoryEntry {
        measure: if objective.is_by_cost() { Quantity::Cost } else { Quantity::Score },
        estimate,
        low: interval.map(|interval| interval.low),
        high: interval.map(|interval| interval.high),
        ..of_duel(setup)
    })
}

/// The entry for games played elsewhere, where only the agents' names are known.
pub fn of_results(
    [candidate, baseline]: &[String; 2],
    task: Option<&str>,
    objective: Objective,
) -> HistoryEntry {
    HistoryEntry {
        agent: candidate.clone(),
        game: task.unwrap_or_default().into(),
        measure: quantity(objective),
        against: baseline.clone(),
        opponents: hash([baseline]),
        settings: hash([objective.sides().to_string(), objective.is_by_share().to_string()]),
        ..HistoryEntry::default()
    }
}

fn quantity(objective: Objective) -> Quantity {
    match (objective.is_by_wins(), objective.is_by_cost()) {
        (true, _) => Quantity::EloGap,
        (false, false) => Quantity::ScoreGap,
        (false, true) => Quantity::CostGap,
    }
}

impl Verdict {
    /// An entry for each comparison that has an estimate.
    pub(crate) fn history(&self) -> Vec<HistoryEntry> {
        self.checks.iter().filter_map(Finding::entry).collect()
    }
}

impl Finding {
    fn entry(&self) -> Option<HistoryEntry> {
        if self.notices.iter().any(|notice| notice.code == GameNotice::ODD_WORKER) {
            return None;
        }
        let mut entry = HistoryEntry { games: self.games, ..*self.matchup.clone()? };
        if entry.measure.is_gap() {
            // A clean sweep has only a bound.
            entry.estimate = self.difference.or(self.low).or(self.high)?;
            entry.low = self.low;
            entry.high = self.high;
        } else if !self.unchanged {
            let margins = entry.high.zip(self.high).zip(self.difference);
            let margin =
                margins.map(|((level, gap), change)| (level - entry.estimate).hypot(gap - change));
            entry.estimate += self.difference?;
            entry.low = margin.map(|margin| entry.estimate - margin);
            entry.high = margin.map(|margin| entry.estimate + margin);
        }
        Some(entry)
    }
}
