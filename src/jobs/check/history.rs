//! What a check adds to a history.

use super::basis::Basis;
use super::judges::{CANDIDATE, Deals};
use super::{Finding, Verdict};
use crate::jobs::Setup;
use crate::jobs::history::{hash, matchup};
use crate::stats::t_interval;
use crate::store::history::{Entry, Quantity};

/// A candidate against the other agents of its tournament.
pub fn of_duel(setup: &Setup) -> Entry {
    let config = setup.config();
    let entry = matchup(&setup.manifest, &config.agents[0], config.agents[1..].iter());
    Entry { measure: quantity(Basis::of(config, setup.manifest.seats)), ..entry }
}

/// The stored level of an agent, to which its check adds the change. A level, unlike a change,
/// means the same after the run is stored anew.
pub fn of_rematch(setup: &Setup, stored: &Deals) -> Option<Entry> {
    let basis = Basis::of(setup.config(), setup.manifest.seats);
    let means: Vec<_> = stored.values().map(|games| basis.mean(games, CANDIDATE)).collect();
    let (estimate, interval) = t_interval(&means);
    // A share of the better of two scores has no level.
    (!basis.scoring.relative).then(|| Entry {
        measure: if basis.scoring.sign() < 0.0 { Quantity::Cost } else { Quantity::Score },
        estimate,
        low: interval.map(|interval| interval.low),
        high: interval.map(|interval| interval.high),
        ..of_duel(setup)
    })
}

/// Of agents that played elsewhere, only the names are known.
pub fn of_results([candidate, baseline]: &[String; 2], task: Option<&str>, basis: Basis) -> Entry {
    Entry {
        agent: candidate.clone(),
        game: task.unwrap_or_default().into(),
        measure: quantity(basis),
        against: baseline.clone(),
        opponents: hash([baseline]),
        settings: hash([basis.seats.to_string(), basis.scoring.relative.to_string()]),
        ..Entry::default()
    }
}

fn quantity(basis: Basis) -> Quantity {
    match (basis.is_by_wins(), basis.scoring.sign() < 0.0) {
        (true, _) => Quantity::EloGap,
        (false, false) => Quantity::ScoreGap,
        (false, true) => Quantity::CostGap,
    }
}

impl Verdict {
    /// An entry for each comparison that has an estimate.
    pub(crate) fn history(&self) -> Vec<Entry> {
        self.checks.iter().filter_map(Finding::entry).collect()
    }
}

impl Finding {
    fn entry(&self) -> Option<Entry> {
        let mut entry = Entry { games: self.games, ..*self.matchup.clone()? };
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
