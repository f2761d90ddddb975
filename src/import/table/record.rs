//! Splitting a row into cells.
//!
//! The `csv` crate forgets whether a cell was quoted, which decides whether its outer spaces count,
//! and takes `a, "b, c"` for three cells. It also reads on past a stray quote, swallowing rows.

use crate::base::error::{Result, bail};
use crate::import::words::{shown, trim};

struct Cell {
    start: usize,
    end: usize,
    quoted: bool,
}

/// The cells of one row. It is used again for each, so nothing is allocated.
pub struct Record {
    separator: u8,
    text: String,
    cells: Vec<Cell>,
    /// Where a quoted cell starts, while its closing quote is still to come.
    open: Option<usize>,
}

impl Record {
    /// `separator` is ASCII.
    pub fn new(separator: u8) -> Self {
        Self { separator, text: String::new(), cells: Vec::new(), open: None }
    }

    /// The cells of a line that is a row by itself.
    pub fn of(line: &str, separator: u8) -> Option<Self> {
        let mut record = Self::new(separator);
        (record.split(line).is_ok() && !record.is_open()).then_some(record)
    }

    /// Reads a new row, or more of this one if it [is open](Self::is_open).
    pub fn split(&mut self, line: &str) -> Result<()> {
        if self.is_open() {
            self.text.push('\n');
            return self.split_quoted(line);
        }
        self.text.clear();
        self.cells.clear();
        let mut start = 0;
        for (end, byte) in line.bytes().enumerate() {
            if byte == self.separator {
                self.cells.push(Cell { start, end, quoted: false });
                start = end + 1;
            } else if byte == b'"' {
                self.text.push_str(&line[..start]);
                return self.split_quoted(&line[start..]);
            }
        }
        self.cells.push(Cell { start, end: line.len(), quoted: false });
        self.text.push_str(line);
        Ok(())
    }

    fn split_quoted(&mut self, mut rest: &str) -> Result<()> {
        let separator = char::from(self.separator);
        loop {
            let start = self.open.unwrap_or(self.text.len());
            let unpadded = rest.trim_start_matches(|c: char| c != separator && c.is_whitespace());
            let inside = if self.is_open() { Some(rest) } else { unpadded.strip_prefix('"') };
            if let Some(inside) = inside {
                self.open = Some(start);
                let Some(after) = self.read_to_closing_quote(inside) else { return Ok(()) };
                self.open = None;
                rest = after;
            }
            let end = rest.bytes().position(|byte| byte == self.separator);
            let bare = &rest[..end.unwrap_or(rest.len())];
            if inside.is_none() {
                self.text.push_str(bare);
            } else if !trim(bare).is_empty() {
                bail!(
                    "{} follows a closing quote; put the whole cell in quotes, and double each \
                     quote within it",
                    shown(bare)
                );
            }
            self.cells.push(Cell { start, end: self.text.len(), quoted: inside.is_some() });
            let Some(end) = end else { return Ok(()) };
            rest = &rest[end + 1..];
        }
    }

    /// Returns what follows the closing quote, if `inside` has one.
    fn read_to_closing_quote<'a>(&mut self, mut inside: &'a str) -> Option<&'a str> {
        while let Some(quote) = inside.bytes().position(|byte| byte == b'"') {
            self.text.push_str(&inside[..quote]);
            let after = &inside[quote + 1..];
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            inside = more;
        }
        self.text.push_str(inside);
        None
    }

    /// Whether the last line ended within quotes.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without the spaces around it; empty if the row is shorter.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| trim(&self.text[cell.start..cell.end]))
    }

    /// As [`cell`](Self::cell), but with any spaces that quotes protect.
    pub fn exact_cell(&self, column: usize) -> &str {
        match self.cells.get(column) {
            Some(cell) if cell.quoted => &self.text[cell.start..cell.end],
            _ => self.cell(column),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }
}
