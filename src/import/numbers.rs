//! Numbers as a spreadsheet in any country saves them.
//!
//! Each is read twice, with a decimal point and with a decimal comma. `12,5` makes sense one way
//! only, and so tells the file's convention; `1,234` makes sense both ways, and has to be told.

use super::FileFormat;
use super::words::{self, shown};
use crate::base::error::{Result, bail};

/// What a file's numbers have shown of its decimal mark.
#[derive(Default)]
pub struct NumberFormat {
    decimal: Option<char>,
    /// In a comma-separated file, `1.234` needs no more proof.
    point_is_usual: bool,
}

pub fn is_number(cell: &str) -> bool {
    readings(cell) != [None, None]
}

fn readings(cell: &str) -> [Option<f64>; 2] {
    ['.', ','].map(|decimal| reading(cell, decimal))
}

impl NumberFormat {
    /// Learns the decimal mark from the first of these cells that shows it.
    pub fn new<'a>(format: FileFormat, cells: impl Iterator<Item = &'a str>) -> Self {
        let decimal =
            cells.filter(|cell| cell.contains(['.', ','])).find_map(|cell| match readings(cell) {
                [Some(_), None] => Some('.'),
                [None, Some(_)] => Some(','),
                _ => None,
            });
        Self { decimal, point_is_usual: !matches!(format, FileFormat::Csv(own) if own != ',') }
    }

    /// A cell's value, unless it says that there is none.
    #[inline]
    pub fn read(&self, cell: &str) -> Result<Option<f64>> {
        let is_plain =
            |own: &f64| own.is_finite() && (self.decimal == Some('.') || !cell.contains('.'));
        cell.parse()
            .ok()
            .filter(is_plain)
            .map_or_else(|| self.read_unusual(cell), |own| Ok(Some(own)))
    }

    fn read_unusual(&self, cell: &str) -> Result<Option<f64>> {
        if let Some(value) = self.decimal.and_then(|decimal| reading(cell, decimal)) {
            return Ok(Some(value));
        } else if words::is_missing(cell) {
            return Ok(None);
        }
        match readings(cell) {
            [None, None] => {
                bail!("{} is not a number; write one such as -1234.5, or nothing", shown(cell))
            }
            _ if self.decimal.is_some() => bail!(
                "{} has another decimal mark than the file's other numbers; use one throughout",
                shown(cell)
            ),
            [Some(point), Some(comma)] if point == comma => Ok(Some(point)),
            [Some(value), None] | [None, Some(value)] => Ok(Some(value)),
            [Some(value), Some(_)] if self.point_is_usual && cell.contains('.') => Ok(Some(value)),
            [Some(point), Some(comma)] => bail!(
                "{} could be {point} or {comma}; save the file without thousands separators, \
                 or, if this is a fraction, write it as `{cell}0`",
                shown(cell)
            ),
        }
    }
}

/// The value of `cell` if its decimal mark is `decimal`.
fn reading(cell: &str, decimal: char) -> Option<f64> {
    let cell = cell.strip_prefix('\'').unwrap_or(cell).trim_end_matches(['%', ' ']);
    let negative = cell.strip_prefix(['-', '−', '–']);
    let digits = negative.or(cell.strip_prefix('+')).unwrap_or(cell);
    let (whole, tail) = digits.split_at(digits.find([decimal, 'e', 'E']).unwrap_or(digits.len()));

    let groups = || whole.split(|c: char| c.is_whitespace() || ".,'’_".contains(c));
    let well_grouped = groups().enumerate().all(|(place, group)| match place {
        0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
        _ => group.len() == 3,
    });
    let is_grouped = groups().nth(1).is_some();
    if is_grouped && (!well_grouped || tail.contains(['e', 'E'])) {
        return None;
    }
    let whole =
        Some(String::from_iter(groups())).filter(|own| own.bytes().all(|b| b.is_ascii_digit()));
    let size: f64 = (whole? + &tail.replacen(decimal, ".", 1)).parse().ok()?;
    size.is_finite().then_some(if negative.is_some() { -size } else { size })
}
