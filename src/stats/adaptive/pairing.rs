//! Choosing the next games of a league with opponents, from rough ratings.
//!
//! Choosing tables takes time in the cube of the number of agents. So a large field is cut into
//! bands of like strength, anew in each round, and each band chooses its share of the tables.

use std::collections::BTreeMap;

use nalgebra::DVector;
use topseed_games::Rng;

use super::band::Band;
use super::{LeagueField, Matchmaker};
use crate::model::GameResult;
use crate::model::scoring::{LOSS, WIN};
use crate::stats::Record;
use crate::stats::cells::PairingTotals;
use crate::stats::fit::{ELO, fit, weights};

/// A field of up to so many agents is one band.
const WHOLE_FIELD: usize = 128;
/// The most agents in a band of a larger field, besides the focus and the gauntlet.
const BAND: usize = 64;

pub struct Pairing {
    field: LeagueField,
    /// From the side of the agent with the lower number.
    records: BTreeMap<[usize; 2], Record>,
    games: u64,
}

impl Pairing {
    pub fn new(field: LeagueField) -> Self {
        Self { field, records: BTreeMap::new(), games: 0 }
    }

    /// The games so far, and for each agent a draw with an imaginary one, the last. That gives a
    /// rating to a newcomer and to one that has never lost.
    fn links(&self) -> Vec<PairingTotals> {
        let imaginary = self.field.is_active.len();
        let draws = (0..imaginary)
            .map(|agent| ([agent, imaginary], Record { draws: 1, ..Record::default() }));
        let records = self.records.iter().map(|(&agents, &record)| (agents, record));
        records
            .chain(draws)
            .map(|([a, b], record)| PairingTotals { a, b, record, ..PairingTotals::default() })
            .collect()
    }

    /// The agents of each band, in no order of strength.
    fn bands(&self, strengths: &DVector<f64>) -> Vec<Vec<usize>> {
        let LeagueField { is_active, gauntlet, focus, is_even, .. } = &self.field;
        if is_active.len() <= WHOLE_FIELD {
            return vec![(0..is_active.len()).collect()];
        }
        let mut rng = Rng::new(self.games);
        let is_in_every_band = |agent: &usize| gauntlet.contains(agent) || Some(*agent) == *focus;
        let (everywhere, mut others): (Vec<_>, Vec<_>) =
            self.field.active().partition(is_in_every_band);
        rng.shuffle(&mut others);
        if !is_even {
            let from_focus = |own: f64| focus.map_or(own, |focus| (own - strengths[focus]).abs());
            others.sort_by(|&a, &b| from_focus(strengths[a]).total_cmp(&from_focus(strengths[b])));
        }
        if focus.is_some() {
            others.truncate(BAND);
        }
        // Their number varies, so that neighbours are not always cut apart.
        let fewest = others.len().div_ceil(BAND).max(1);
        let count = fewest + if fewest > 1 { rng.below(3) } else { 0 };
        let band = |number: usize| {
            let mut own = others[part(others.len(), number, count)].to_vec();
            rng.shuffle(&mut own);
            [&everywhere[..], &own].concat()
        };
        let mut bands: Vec<_> = (0..count).map(band).collect();
        rng.shuffle(&mut bands);
        bands
    }
}

impl Matchmaker for Pairing {
    fn see(&mut self, result: &GameResult) {
        self.games += 1;
        for (seat, a) in result.agents().enumerate() {
            for (other, b) in result.agents().enumerate().filter(|&(_, b)| a < b) {
                let record = self.records.entry([a.into(), b.into()]).or_default();
                match result.points_between(seat, other) {
                    WIN => record.wins += 1,
                    LOSS => record.losses += 1,
                    _ => record.draws += 1,
                }
            }
        }
    }

    fn choose(&self, tables: usize) -> Vec<Vec<usize>> {
        let links = self.links();
        let strengths = fit(self.field.is_active.len() + 1, &links);
        let weights = weights(&links, &strengths);
        let bands = self.bands(&strengths);
        let mut chosen = Vec::new();
        for (number, agents) in bands.iter().enumerate() {
            let share = part(tables, number, bands.len()).len();
            if share > 0 {
                let band = Band::new(&self.field, agents, &links, &weights, &strengths);
                let tables = band.choose(share, self.games / self.field.seats as u64);
                let renumbered = |table: Vec<usize>| table.iter().map(|&own| agents[own]).collect();
                chosen.extend(tables.into_iter().map(renumbered));
            }
        }
        chosen
    }

    fn standings(&self) -> Vec<(usize, f64)> {
        let strengths = fit(self.field.is_active.len() + 1, &self.links());
        let order = self.field.strongest_first(&strengths);
        order.into_iter().map(|agent| (agent, ELO * strengths[agent])).collect()
    }
}

/// One of `count` nearly equal parts of `0..whole`.
fn part(whole: usize, number: usize, count: usize) -> std::ops::Range<usize> {
    whole * number / count..whole * (number + 1) / count
}
