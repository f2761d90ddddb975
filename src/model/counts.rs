//! Counts that agents report, such as tokens or dollars spent.

use std::collections::BTreeMap;

use crate::base::limits::COUNTS_OF_AN_AGENT;

/// One count of one game: the seat, the count's name, and its total.
pub type SeatCount = (usize, String, f64);

/// An agent's totals, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    totals: BTreeMap<String, f64>,
    /// The games that the totals cover, if a ranking may leave some out.
    pub games: Option<u64>,
}

impl Counts {
    pub fn add(&mut self, name: &str, amount: f64) {
        let has_room = self.totals.len() < COUNTS_OF_AN_AGENT;
        match self.totals.get_mut(name) {
            Some(total) => *total += amount,
            None if has_room => drop(self.totals.insert(name.into(), amount)),
            None => {}
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.totals.iter().for_each(|(name, &amount)| self.add(name, amount));
        self.games = self.games.into_iter().chain(other.games).reduce(|own, more| own + more);
    }

    /// Each count's mean. It is rounded, since the last digits of a sum depend on its order.
    pub fn per_game(&self, ranked_games: u64) -> BTreeMap<String, f64> {
        let games = self.games.unwrap_or(ranked_games);
        let mean = |total: f64| {
            format!("{:.9e}", total / games as f64)
                .parse()
                .ok()
                .filter(|mean: &f64| mean.is_finite())
        };
        self.totals.iter().filter_map(|(name, &total)| Some((name.clone(), mean(total)?))).collect()
    }
}
