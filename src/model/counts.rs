//! What agents count besides their time, such as tokens or dollars.

use std::collections::BTreeMap;

use crate::base::limits::COUNTS_OF_AN_AGENT;

/// One count of one game: the seat, the count's name, and its total.
pub type SeatCount = (usize, String, f64);

/// An agent's totals, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts(BTreeMap<String, f64>);

#[allow(dead_code)]
impl Counts {
    pub fn add(&mut self, name: &str, amount: f64) {
        let has_room = self.0.len() < COUNTS_OF_AN_AGENT;
        match self.0.get_mut(name) {
            Some(total) => *total += amount,
            None if has_room => drop(self.0.insert(name.into(), amount)),
            None => {}
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, &amount)| self.add(name, amount));
    }

    /// Each count's mean. It is rounded, since the last digits of a sum depend on its order.
    pub fn per_game(&self, games: u64) -> BTreeMap<String, f64> {
        let mean = |total: f64| {
            format!("{:.9e}", total / games as f64)
                .parse()
                .ok()
                .filter(|mean: &f64| mean.is_finite())
        };
        self.0.iter().filter_map(|(name, &total)| Some((name.clone(), mean(total)?))).collect()
    }
}
