//! `--by`: which slice each value of a column belongs to.

use std::collections::BTreeMap;

use crate::base::error::{Result, bail};
use crate::base::limits::SLICES;
use crate::import::{LabelId, LabelTexts, number};

/// Past this many different numbers, a column is cut into bands.
const MOST_NUMBERS: usize = 20;
const BANDS: usize = 5;

pub struct Slices {
    pub names: Vec<String>,
    /// Indices into `names`.
    pub of: BTreeMap<LabelId, usize>,
}

impl Slices {
    /// `games` counts the games that have each value.
    pub fn new(games: &BTreeMap<LabelId, u64>, texts: &LabelTexts) -> Result<Self> {
        let mut slices = Self { names: Vec::new(), of: BTreeMap::new() };
        let mut numbers = Vec::new();
        let mut words = Vec::new();
        for &label in games.keys() {
            match number(texts.text(label)) {
                Some(number) => numbers.push((number, label)),
                None => words.push(label),
            }
        }
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values: Vec<_> = numbers.chunk_by(|a, b| a.0 == b.0).collect();
        let total: u64 = numbers.iter().map(|(_, label)| games[label]).sum();
        let mut band = Vec::new();
        let mut below = 0;
        for value in &values {
            band.extend(value.iter().map(|&(_, label)| label));
            below += value.iter().map(|(_, label)| games[label]).sum::<u64>();
            let is_full = below * BANDS as u64 >= total * (slices.names.len() as u64 + 1);
            if is_full || values.len() <= MOST_NUMBERS {
                let [low, high] = [band[0], value[0].1].map(|label| texts.text(label));
                let name = if low == high { low.into() } else { format!("{low} to {high}") };
                slices.add(name, band.drain(..));
            }
        }
        words.sort_by_key(|&label| (label == LabelId::default(), texts.text(label)));
        for label in words {
            let name = if label == LabelId::default() { "(none)" } else { texts.text(label) };
            slices.add(name.into(), [label]);
        }
        if slices.names.len() > SLICES {
            bail!(
                "--by: the column has more values than the limit of 1,000; pick some with --where"
            );
        }
        Ok(slices)
    }

    fn add(&mut self, name: String, labels: impl IntoIterator<Item = LabelId>) {
        self.of.extend(labels.into_iter().map(|label| (label, self.names.len())));
        self.names.push(name);
    }
}

#[test]
fn few_numbers_are_a_slice_each_and_many_are_cut_into_even_bands() {
    let names = |values: &[String]| {
        let mut texts = LabelTexts::default();
        let games = values.iter().map(|value| (texts.label(value), 1)).collect();
        Slices::new(&games, &texts).unwrap().names
    };
    let few = ["10", "maze", "", "9", "9.0", "cave"].map(String::from);
    assert_eq!(names(&few), ["9", "10", "cave", "maze", "(none)"]);
    let many: Vec<_> = (1..=50).map(|number| number.to_string()).collect();
    assert_eq!(names(&many), ["1 to 10", "11 to 20", "21 to 30", "31 to 40", "41 to 50"]);
}
