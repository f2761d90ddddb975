//! A column of a table. It holds each different text once, so that is parsed or tested only once.

use std::fmt;

use crate::import::numbers::is_number;
use crate::import::words::{self, is_among, key, mentions, shown};
use crate::import::{Answer, LabelId, LabelTexts};

/// Words, and parts of words, for what is measured in a game or says when it was played.
const MEASURES: &str = "len std sd se sem var min max mean avg elo ms sec secs done won win loss \
                        steps cost date host hostname worker hour note notes error";
const MEASURE_PARTS: &str = "time length duration second elapsed move plies turns node memory \
                             rating score reward return success solved truncated terminated stdev \
                             stderr comment remark description unnamed";

#[derive(Default)]
pub struct TextColumn {
    pub name: String,
    /// The heading as it is compared.
    pub key: String,
    /// From the left. None unless it is in the file.
    pub place: Option<usize>,
    texts: LabelTexts,
    /// Each row's text. Those past the end are empty.
    cells: Vec<LabelId>,
}

impl TextColumn {
    pub fn new(heading: &str, place: Option<usize>) -> Self {
        let number = place.filter(|_| heading.is_empty()).map(|at| format!("column{}", at + 1));
        Self { name: number.unwrap_or(heading.into()), key: key(heading), place, ..Self::default() }
    }

    /// The same heading over other cells.
    pub fn with(&self, cells: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut texts = LabelTexts::default();
        let cells = cells.map(|cell| texts.label(cell.as_ref())).collect();
        Self { name: self.name.clone(), key: self.key.clone(), place: self.place, texts, cells }
    }

    /// Writes the last row's cell. Returns about how many bytes its text took.
    #[inline]
    pub fn set(&mut self, row: usize, text: &str) -> usize {
        let known = self.texts.texts().len();
        self.cells.resize(row, LabelId::default());
        self.cells.push(self.texts.label(text));
        (self.texts.texts().len() - known) * (text.len() + 32)
    }

    /// Gives the last rows their empty cells.
    pub fn pad(&mut self, rows: usize) {
        self.cells.resize(rows, LabelId::default());
    }

    /// A small number that the rows with one text share.
    #[inline]
    pub fn code(&self, row: usize) -> usize {
        self.cells.get(row).map_or(0, |label| label.0 as usize)
    }

    #[inline]
    pub fn cell(&self, row: usize) -> &str {
        self.cells.get(row).map_or("", |&label| self.texts.text(label))
    }

    pub fn number(&self, row: usize) -> Option<f64> {
        words::number(self.cell(row))
    }

    /// Applies `parse` to each different text, and returns what that gives for a row.
    pub fn parsed<T: Copy>(&self, parse: impl Fn(&str) -> T) -> impl Fn(usize) -> T {
        let by_code = Vec::from_iter(self.texts.texts().map(parse));
        move |row| by_code[self.code(row)]
    }

    /// Each different text but the empty one.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.texts.texts().skip(1)
    }

    /// The same, without the words for a missing value.
    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts().filter(|text| !words::is_missing(text))
    }

    /// Each different text, and how many rows have it.
    pub fn counts(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut counts = vec![0; self.texts.texts().len()];
        self.cells.iter().for_each(|label| counts[label.0 as usize] += 1);
        self.texts.texts().zip(counts)
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.texts().filter_map(words::number)
    }

    pub fn varies(&self) -> bool {
        self.cells.iter().any(|label| *label != self.cells[0])
    }

    /// Whether most of its first values are numbers, or faults in place of numbers.
    pub fn is_numeric(&self) -> bool {
        let cells = (0..self.cells.len()).map(|row| self.cell(row));
        let first = cells.filter(|cell| !words::is_missing(cell)).take(200);
        let vote =
            |cell| if is_number(cell) { 1 } else { -i32::from(words::fault(cell).is_none()) };
        first.map(vote).sum::<i32>() > 0
    }

    /// Whether it holds a measurement, and no count up to `most`.
    pub fn is_metric(&self, most: f64) -> bool {
        self.numbers().any(|value| value.fract() != 0.0 || value > most)
    }

    /// Whether it numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
    pub fn is_counter(&self) -> bool {
        let stem = |cell: &str| key(cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
        self.values().map(stem).all(|stem| stem.is_empty() || is_among(&stem, "g game match"))
    }

    /// Whether its heading is one of these keys.
    pub fn is(&self, keys: &str) -> bool {
        is_among(&self.key, keys)
    }

    pub fn mentions(&self, words: &str) -> bool {
        mentions(&self.key, words)
    }

    /// Whether a whole word of its heading fits. Takes the word's key.
    pub fn has_word(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.name.split(|c: char| !c.is_alphanumeric()).any(|word| fits(&key(word)))
    }

    pub fn is_measure(&self) -> bool {
        self.has_word(|word| is_among(word, MEASURES))
            || self.is("l t")
            || self.mentions(MEASURE_PARTS)
    }

    /// The answer that gives it a role.
    pub fn flag(&self, role: impl fmt::Display) -> Answer {
        Answer::column(role, &self.name)
    }

    pub fn ignore(&self) -> Answer {
        Answer::new("--ignore", &self.name, format!("{self} changes nothing"))
    }

    pub fn only(&self, cell: &str) -> Answer {
        let meaning = format!("only the rows with {} count", shown(cell));
        Answer::new("--where", format!("{} = {cell}", self.name), meaning)
    }

    /// The answer that leaves out the rows with this row's cell.
    pub fn leave_out(&self, row: usize) -> Answer {
        let condition = format!("{} != {}", self.name, self.cell(row));
        Answer::new("--where", condition.trim_end(), "such rows don't count")
    }
}

impl PartialEq for TextColumn {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Display for TextColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shown(&self.name))
    }
}
