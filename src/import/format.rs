//! Telling a file's format from its start.

use super::table::csv::Header;
use super::{Mapping, json, pgn, psyleague, words};
use crate::base::error::{Result, bail};

/// Room for titles, comments and export details.
pub const PREAMBLE_LINES: usize = 200;

pub enum Format {
    Csv(Box<Header>),
    Records(json::Layout),
    Psyleague(json::Layout),
    Pgn,
}

impl Format {
    /// The first line that belongs to a format decides.
    pub fn of(start: &str, mapping: &Mapping) -> Result<Self> {
        for (above, line) in start.lines().enumerate().take(PREAMBLE_LINES) {
            if pgn::is_tag(line) {
                return Ok(Self::Pgn);
            }
            match json::Layout::starting_at(line, above) {
                Some(layout) if psyleague::holds_games(start) => {
                    return Ok(Self::Psyleague(layout));
                }
                Some(layout) if !start.lines().any(pgn::is_tag) => {
                    return Ok(Self::Records(layout));
                }
                _ => {}
            }
            if let Some(header) = Header::find(start, above, mapping) {
                return Ok(Self::Csv(Box::new(header)));
            }
        }
        if words::trim(start).is_empty() {
            bail!("the file is empty; give one that holds results");
        }
        if start.contains('\0') {
            bail!("this is not text in a usual encoding; save it as UTF-8");
        }
        Header::find_wide(start, mapping).map(|header| Self::Csv(Box::new(header)))
    }
}
