//! A viewer's description of a move or an ending.

use std::fmt::Display;

use crate::Picture;

/// A few words about a move, a chance outcome or an ending, and the cells that they are about.
///
/// ```
/// # use topseed_games::Remark;
/// let remark = Remark::new("took the top row").marking([0, 1, 2]);
/// assert_eq!(remark.cells, [0, 1, 2]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Part of a sentence, with no capital and no full stop. It may be empty.
    pub text: String,
    /// Indices into the [cells](Picture::cells) of the picture that follows.
    pub cells: Vec<usize>,
}

impl Remark {
    /// Words that mark no cell.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), cells: Vec::new() }
    }

    pub(crate) fn of_move(token: impl Display) -> Self {
        Self::new(format!("played {token}"))
    }

    pub(crate) fn of_chance(token: impl Display) -> Self {
        Self::new(format!("chance gave {token}"))
    }

    /// The same words about these cells.
    pub fn marking(self, cells: impl IntoIterator<Item = usize>) -> Self {
        Self { cells: cells.into_iter().collect(), ..self }
    }

    /// The same words about the cells in which two pictures of one size differ.
    pub(crate) fn marking_changes(self, before: &Picture, after: &Picture) -> Self {
        if before.cells.len() != after.cells.len() {
            return self;
        }
        let cells = 0..after.cells.len();
        self.marking(cells.filter(|&cell| before.cells[cell] != after.cells[cell]))
    }
}

/// A column in words. Tokens count columns from 0, so a bare number could be read either way.
pub(crate) fn column_name(column: usize) -> String {
    let number = column + 1;
    let suffix = match (number / 10, number % 10) {
        (1, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("the {number}{suffix} column")
}
