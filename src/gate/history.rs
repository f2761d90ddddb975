//! What a check adds to a history.

use super::basis::Basis;
use super::{Finding, Verdict};
use crate::external::fingerprint;
use crate::store::Stored;
use crate::store::history::{Entry, Quantity};
use crate::tournament::Setup;
use crate::tournament::history::{hash, matchup};

/// A candidate against the other agents of its tournament.
pub fn of_duel(setup: &Setup) -> Entry {
    let config = setup.config();
    let entry = matchup(&setup.manifest, &config.agents[0], config.agents[1..].iter());
    Entry { measure: quantity(Basis::of(config, setup.manifest.seats)), ..entry }
}

/// An agent against its stored games, which are another baseline once they are stored anew.
pub fn of_rematch(setup: &Setup, stored: &Stored) -> Entry {
    let entry = of_duel(setup);
    let games = fingerprint(&["results.csv".into()], &stored.path);
    let opponents = hash(games.values().chain([&entry.opponents]));
    Entry { against: "its stored run".into(), opponents, ..entry }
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
        let none = self.unchanged.then_some(0.0);
        // A clean sweep has only a bound.
        let estimate = none.or(self.difference).or(self.low).or(self.high);
        Some(Entry {
            estimate: estimate.filter(|estimate| estimate.is_finite())?,
            low: none.or(self.low),
            high: none.or(self.high),
            games: self.games,
            ..*self.matchup.clone()?
        })
    }
}
