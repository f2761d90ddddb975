//! What a game is filed under: its task, its training run and step, and its slice.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The number of a text in [`LabelTexts`]. The default stands for none.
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

/// Each text is held once, since every game may have its own.
#[derive(Default)]
pub struct LabelTexts {
    texts: JoinedTexts,
    labels: HashTable<LabelId>,
}

#[derive(Default)]
struct JoinedTexts {
    all: String,
    ends: Vec<usize>,
}

impl JoinedTexts {
    fn get(&self, label: LabelId) -> &str {
        let end_of = |count: u32| count.checked_sub(1).map_or(0, |last| self.ends[last as usize]);
        &self.all[end_of(label.0.saturating_sub(1))..end_of(label.0)]
    }
}

impl LabelTexts {
    #[inline]
    pub fn label(&mut self, text: &str) -> LabelId {
        if text.is_empty() {
            return LabelId::default();
        }
        let Self { texts, labels } = self;
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        if let Some(&label) = labels.find(hash(text), |&label| texts.get(label) == text) {
            return label;
        }
        texts.all.push_str(text);
        texts.ends.push(texts.all.len());
        let label = LabelId(texts.ends.len() as u32);
        labels.insert_unique(hash(text), label, |&label| hash(texts.get(label)));
        label
    }

    pub fn text(&self, label: LabelId) -> &str {
        self.texts.get(label)
    }

    /// A task's name, where there are several.
    pub fn task(&self, label: LabelId) -> &str {
        if label == LabelId::default() { "(no task)" } else { self.text(label) }
    }
}

#[test]
fn each_of_many_texts_keeps_one_label() {
    let mut texts = LabelTexts::default();
    for _ in 0..2 {
        for number in 1..=1_000 {
            let text = format!("{number}é");
            assert_eq!(
                (texts.label(&text), texts.text(LabelId(number))),
                (LabelId(number), &*text)
            );
        }
    }
    assert_eq!((texts.label(""), texts.text(LabelId::default())), (LabelId::default(), ""));
}
