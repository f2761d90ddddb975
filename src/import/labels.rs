//! What a game is filed under: its task, its training run and step, and its slice.

use rustc_hash::FxHashMap;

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

#[derive(Default)]
pub struct LabelTexts {
    texts: Vec<String>,
    labels: FxHashMap<String, LabelId>,
}

impl LabelTexts {
    #[inline]
    pub fn label(&mut self, text: &str) -> LabelId {
        if text.is_empty() {
            return LabelId::default();
        } else if let Some(&label) = self.labels.get(text) {
            return label;
        }
        self.texts.push(text.to_owned());
        let label = LabelId(self.texts.len() as u32);
        self.labels.insert(text.to_owned(), label);
        label
    }

    pub fn text(&self, label: LabelId) -> &str {
        label.0.checked_sub(1).map_or("", |index| &self.texts[index as usize])
    }

    /// A task's name, where there are several.
    pub fn task(&self, label: LabelId) -> &str {
        if label == LabelId::default() { "(no task)" } else { self.text(label) }
    }
}
