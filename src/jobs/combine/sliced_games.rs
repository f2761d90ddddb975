//! `--by`: every game with its value of the column. Bands are known only once all are in.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::slices::Slices;
use crate::base::spool::Spool;
use crate::import::LabelId;
use crate::model::{GameResult, Results};

#[derive(Default)]
pub struct SlicedGames {
    /// Each with the numbers of its task's label and its value's.
    games: Spool<(GameResult, u32, u32)>,
    /// By task and deal, where a forfeit has no value: the first two values of the deal's games.
    values_of_deals: FxHashMap<(LabelId, u32), Vec<LabelId>>,
}

impl SlicedGames {
    pub fn push(&mut self, game: &GameResult, task: LabelId, value: LabelId) {
        if let Some(deal) = game.deal.filter(|_| lacks_a_value(game, value)) {
            self.values_of_deals.insert((task, deal), Vec::new());
        }
        self.games.push((game.clone(), task.0, value.0));
    }

    /// Gives each forfeit that has no value the one that the other games of its deal agree on. A
    /// crash reports nothing of its input, and must not escape that input's slice.
    pub fn slice_forfeits(&mut self) {
        if self.values_of_deals.is_empty() {
            return;
        }
        for (game, task, value) in self.games.iter() {
            if let Some(deal) = game.deal.filter(|_| LabelId(value) != LabelId::default())
                && let Some(values) = self.values_of_deals.get_mut(&(LabelId(task), deal))
                && values.len() < 2
                && !values.contains(&LabelId(value))
            {
                values.push(LabelId(value));
            }
        }
    }

    /// Each game with its task and its value.
    fn iter(&self) -> impl Iterator<Item = (GameResult, LabelId, LabelId)> {
        self.games.iter().map(|(game, task, value)| {
            let (task, value) = (LabelId(task), LabelId(value));
            let deal = game.deal.filter(|_| lacks_a_value(&game, value));
            match deal.map(|deal| &self.values_of_deals[&(task, deal)][..]) {
                Some(&[agreed]) => (game, task, agreed),
                _ => (game, task, value),
            }
        })
    }

    /// How many games have each value, by its label.
    pub fn counts(&self) -> Vec<u64> {
        let mut counts = Vec::new();
        for (_, _, LabelId(value)) in self.iter() {
            counts.resize(counts.len().max(value as usize + 1), 0);
            counts[value as usize] += 1;
        }
        counts
    }

    /// The games by task and slice.
    pub fn tallied(self, slices: &Slices) -> BTreeMap<LabelId, BTreeMap<usize, Results>> {
        let mut tasks = BTreeMap::<_, BTreeMap<_, Results>>::new();
        for (game, task, value) in self.iter() {
            let slice = slices.of(value).expect("the slices were made from these games' values");
            tasks.entry(task).or_default().entry(slice).or_default().push(&game);
        }
        tasks
    }
}

fn lacks_a_value(game: &GameResult, value: LabelId) -> bool {
    value == LabelId::default() && game.is_forfeit()
}
