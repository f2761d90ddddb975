//! What a game is filed under: its task, its training run and step, and its slice.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The number of a text in [`LabelTexts`]. The default stands for the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GameLabels {
    pub task: LabelId,
    pub run: LabelId,
    pub step: Option<f64>,
    /// The value of the column of `--by`.
    pub slice: LabelId,
}

impl GameLabels {
    /// All but the slice, in a form that hashes well: round steps differ only in their high bits.
    pub(super) fn setting(self) -> (LabelId, LabelId, Option<u64>) {
        (self.task, self.run, self.step.map(|step| step.to_bits().swap_bytes()))
    }
}

/// Numbers texts in the order in which they come, and holds each once.
#[derive(Default)]
pub struct LabelTexts {
    all: String,
    /// Where each starts and ends in `all`.
    spans: Vec<[usize; 2]>,
    labels: HashTable<LabelId>,
}

impl LabelTexts {
    #[inline]
    pub fn label(&mut self, text: &str) -> LabelId {
        if text.is_empty() {
            return LabelId::default();
        }
        let Self { all, spans, labels } = self;
        let bytes = |label: &LabelId| {
            let [start, end] = spans[label.0 as usize - 1];
            &all.as_bytes()[start..end]
        };
        let (hash, next) = (|own: &[u8]| FxBuildHasher.hash_one(own), spans.len() as u32 + 1);
        let is_same = |label: &LabelId| bytes(label) == text.as_bytes();
        let entry = labels.entry(hash(text.as_bytes()), is_same, |label| hash(bytes(label)));
        let label = *entry.or_insert(LabelId(next)).get();
        if label.0 == next {
            spans.push([all.len(), all.len() + text.len()]);
            all.push_str(text);
        }
        label
    }

    #[inline]
    pub fn text(&self, label: LabelId) -> &str {
        let span = self.spans.get((label.0 as usize).wrapping_sub(1));
        span.map_or("", |&[start, end]| &self.all[start..end])
    }

    /// Every text by its number, from the empty one on.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.spans.len() as u32 + 1).map(|label| self.text(LabelId(label)))
    }

    /// A task's name, where there are several.
    pub fn task(&self, label: LabelId) -> &str {
        if label == LabelId::default() { "(no task)" } else { self.text(label) }
    }
}
