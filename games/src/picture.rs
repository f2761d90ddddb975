//! A [`Picture`] of a state: a grid of cells, which viewers draw without knowing the rules.

use std::fmt;

use serde::Serialize;

/// How a viewer should draw the cells of a [`Picture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Look {
    /// Large squares with their text, hotter as the shade rises.
    Tiles,
    /// Each cell's text on a plain grid.
    Marks,
    /// Round pieces: shade 1 is the first seat's and 2 the second's.
    Discs,
    /// Small squares without text, one colour for each shade.
    Blocks,
    /// A chess board. A piece's text is its letter in a FEN; shade 1 is White's and 2 Black's.
    Chess,
}

/// One square of a [`Picture`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The cell as plain text, also when it is empty.
    pub text: String,
    /// 0 for an empty cell; otherwise the [`Look`] says what it means.
    pub shade: u8,
}

impl Cell {
    /// A cell with this text and shade.
    pub fn new(text: impl Into<String>, shade: u8) -> Self {
        Self { text: text.into(), shade }
    }
}

/// A state as a viewer shows it. It prints as plain text.
///
/// ```
/// # use topseed_games::{Cell, Look, Picture};
/// let cells = [Cell::new("X", 1), Cell::new(".", 0)];
/// let picture = Picture::grid(Look::Marks, 2, cells).captioned("O to move");
/// assert_eq!(picture.to_string(), "X .\nO to move\n");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Picture {
    /// How to draw the cells.
    pub look: Look,
    /// Cells in each row; at least 1.
    pub columns: usize,
    /// Row by row from the top left; none for a picture that is only a caption.
    pub cells: Vec<Cell>,
    /// What the grid doesn't show, such as the next piece.
    pub caption: String,
    /// A name for each row, if each column belongs to a seat. Otherwise it is empty.
    #[serde(skip)]
    pub row_names: Vec<&'static str>,
    /// Where moves are numbered in pairs, as in chess: the half-moves that came before.
    #[serde(skip)]
    pub ply: Option<u32>,
}

impl Picture {
    /// A grid with no caption.
    pub fn grid(look: Look, columns: usize, cells: impl IntoIterator<Item = Cell>) -> Self {
        let cells = cells.into_iter().collect();
        Self {
            look,
            columns: columns.max(1),
            cells,
            caption: String::new(),
            row_names: Vec::new(),
            ply: None,
        }
    }

    /// Text alone.
    pub fn text(caption: impl Into<String>) -> Self {
        Self::grid(Look::Marks, 1, []).captioned(caption)
    }

    /// The same grid with this caption.
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// The same picture, saying that each column is a seat's and what each row shows.
    pub fn by_seat(self, row_names: impl Into<Vec<&'static str>>) -> Self {
        Self { row_names: row_names.into(), ..self }
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = self.cells.iter().map(|cell| cell.text.len()).max().unwrap_or(0);
        let (width, gap) = match self.look {
            Look::Tiles => (widest, " "),
            Look::Marks | Look::Discs | Look::Chess => (0, " "),
            Look::Blocks => (0, ""),
        };
        for row in self.cells.chunks(self.columns.max(1)) {
            let texts: Vec<_> = row.iter().map(|cell| format!("{:>width$}", cell.text)).collect();
            writeln!(f, "{}", texts.join(gap))?;
        }
        if self.caption.is_empty() { Ok(()) } else { writeln!(f, "{}", self.caption) }
    }
}

/// A cell's content on its way to another cell. Cells are indices into [`Picture::cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Slide {
    /// Where it starts.
    pub from: usize,
    /// Where it ends, which may be where it starts.
    pub to: usize,
    /// Whether it joins another that ends in the same cell.
    pub merged: bool,
}

impl Slide {
    /// A slide between two cells.
    pub fn new(from: usize, to: usize, merged: bool) -> Self {
        Self { from, to, merged }
    }
}

/// One step of a move's animation: a viewer shows the picture, then makes the slides together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// What the step starts from.
    pub picture: Picture,
    /// What moves. Other cells stay.
    pub slides: Vec<Slide>,
}

impl Frame {
    /// A picture and the slides that follow it.
    pub fn new(picture: Picture, slides: Vec<Slide>) -> Self {
        Self { picture, slides }
    }
}
