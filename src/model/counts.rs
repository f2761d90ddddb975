//! Counts that agents report, such as tokens or dollars spent.

use std::collections::BTreeMap;

use topseed_agents::Notes;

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
    /// Names past the limit are added up, as they are within a game.
    pub fn add(&mut self, name: &str, amount: f64) {
        if let Some(total) = self.totals.get_mut(name) {
            return *total += amount;
        }
        let named = self.totals.len() - usize::from(self.has_too_many_names());
        let name = if named < Notes::MOST_COUNTS { name } else { Notes::OTHER_COUNTS };
        *self.totals.entry(name.into()).or_default() += amount;
    }

    pub fn has_too_many_names(&self) -> bool {
        self.totals.contains_key(Notes::OTHER_COUNTS)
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

#[test]
fn names_past_the_limit_are_added_up_and_take_no_room() {
    let mut counts = Counts::default();
    counts.add(Notes::OTHER_COUNTS, 100.0);
    (0..35).for_each(|name| counts.add(&name.to_string(), 2.0));
    let means = counts.per_game(1);
    assert_eq!((means.len(), means["31"], means[Notes::OTHER_COUNTS]), (33, 2.0, 106.0));
}
