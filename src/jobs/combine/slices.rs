//! `--by`: which slice each value of a column belongs to.

use crate::base::error::{Result, bail};
use crate::base::limits::SLICES;
use crate::import::{LabelId, LabelTexts, number};

/// Past this many different numbers, a column is cut into bands.
const MOST_NUMBERS: usize = 20;
const BANDS: usize = 5;

pub struct Slices {
    pub names: Vec<String>,
    /// By label, an index into `names`.
    indices: Vec<Option<u16>>,
}

impl Slices {
    /// `games` counts the games that have each value, by its label.
    pub fn new(games: &[u64], texts: &LabelTexts) -> Result<Self> {
        let mut slices = Self { names: Vec::new(), indices: vec![None; games.len()] };
        let games_of = |&(_, label): &(f64, LabelId)| games[label.0 as usize];
        let mut numbers = Vec::new();
        let mut words = Vec::new();
        for (label, _) in (0..).map(LabelId).zip(games).filter(|(_, games)| **games > 0) {
            match number(texts.text(label)) {
                Some(number) => numbers.push((number, label)),
                None => words.push(label),
            }
        }
        numbers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let values = numbers.chunk_by(|a, b| a.0 == b.0);
        let are_few = values.clone().count() <= MOST_NUMBERS;
        let total: u64 = numbers.iter().map(games_of).sum();
        let mut band = Vec::new();
        let mut below = 0;
        for value in values {
            band.extend(value.iter().map(|&(_, label)| label));
            below += value.iter().map(games_of).sum::<u64>();
            let is_full = below * BANDS as u64 >= total * (slices.names.len() as u64 + 1);
            if is_full || are_few {
                let [low, high] = [band[0], value[0].1].map(|label| texts.text(label));
                let name = if low == high { low.into() } else { format!("{low} to {high}") };
                slices.add(name, band.drain(..));
            }
        }
        if slices.names.len() + words.len() > SLICES {
            bail!(
                "--by: the column has more values than the limit of 1,000; pick some with --where"
            );
        }
        words.sort_by_key(|&label| (label == LabelId::default(), texts.text(label)));
        for label in words {
            let name = if label == LabelId::default() { "(none)" } else { texts.text(label) };
            slices.add(name.into(), [label]);
        }
        Ok(slices)
    }

    /// The index of a value's slice, if any game has that value.
    pub fn of(&self, label: LabelId) -> Option<usize> {
        self.indices.get(label.0 as usize)?.map(usize::from)
    }

    fn add(&mut self, name: String, labels: impl IntoIterator<Item = LabelId>) {
        for label in labels {
            self.indices[label.0 as usize] = Some(self.names.len() as u16);
        }
        self.names.push(name);
    }
}

#[test]
fn few_numbers_are_a_slice_each_and_many_are_cut_into_even_bands() {
    let names = |values: &[String]| {
        let mut texts = LabelTexts::default();
        let mut games = vec![0; values.len() + 1];
        values.iter().for_each(|value| games[texts.label(value).0 as usize] += 1);
        Slices::new(&games, &texts).unwrap().names
    };
    let few = ["10", "maze", "", "9", "9.0", "cave"].map(String::from);
    assert_eq!(names(&few), ["9", "10", "cave", "maze", "(none)"]);
    let many: Vec<_> = (1..=50).map(|number| number.to_string()).collect();
    assert_eq!(names(&many), ["1 to 10", "11 to 20", "21 to 30", "31 to 40", "41 to 50"]);
}
