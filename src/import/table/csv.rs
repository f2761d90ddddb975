//! CSV and its relatives: finding the headings, and reading the rows below them.

use std::cmp::Reverse;
use std::io::Read;

use serde_json::Value;

use super::columns::Columns;
use super::csv_rows::Rows;
use super::feed::Table;
use super::headings::{Headings, TableHead};
use super::numbers::is_number;
use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::limits::PREAMBLE_LINES;
use crate::import::intake::Intake;
use crate::import::role::Role;

/// The headings of the table in a file's `start`. If another format begins after so many lines,
/// there are none unless they are above it, and say what the table holds.
pub fn find_head(start: &str, other_format: Option<usize>, intake: &Intake) -> Option<TableHead> {
    let lines = Vec::from_iter(start.lines().take(other_format.unwrap_or(PREAMBLE_LINES)));
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
    let usual =
        TableHead { file: intake.file.clone(), monitor: monitor(start), ..TableHead::default() };
    let mut heads = Vec::new();
    for (above, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("#{")) {
        // One column of scores has no separator.
        let separators = declared.into_iter().chain(*b",;\t|");
        for separator in separators.filter(|&byte| byte == b',' || line.as_bytes().contains(&byte))
        {
            let head = TableHead {
                row: split(line, above, separator),
                separator: Some(separator),
                ..usual.clone()
            };
            let (row, filled) = (&head.row, head.row.filled().count());
            let is_like = |below: Row| below.len() == row.len() && below.cells().any(is_number);
            let below =
                lines[above + 1..].iter().take(3).filter(|line| is_like(split(line, 0, separator)));
            let (has_rows, is_text) = (below.count() == 3, !row.cells().any(is_number));
            let is_table = has_rows && is_text && filled > 2 && other_format.is_none();
            if is_table || Columns::propose(Headings::new(&head, intake.reading)).is_complete() {
                return Some(head);
            }
            let has_role = row.cells().any(|cell| Role::headed(cell).is_some());
            let width = filled + usize::from(has_rows && row.cell(0).is_empty());
            heads.push(((filled > 1, is_text || has_role, width, has_role, Reverse(above)), head));
        }
    }
    let likeliest = heads.into_iter().max_by_key(|(likeness, _)| *likeness);
    likeliest.map(|(_, head)| head).filter(|_| other_format.is_none())
}

/// The environment in the JSON comment that a log of Stable-Baselines3's `Monitor` starts with.
fn monitor(start: &str) -> Option<String> {
    let details: Value = serde_json::from_str(start.lines().next()?.strip_prefix('#')?).ok()?;
    details.get("t_start")?;
    Some(details["env_id"].as_str().filter(|&name| name != "None").unwrap_or("").into())
}

/// The row on a line that has so many lines above it.
fn split(line: &str, above: usize, separator: u8) -> Row {
    let mut row = Row::default();
    _ = Rows::new(line.as_bytes(), separator).next(&mut row);
    Row { line: above as u64 + 1, is_unended: false, ..row }
}

pub fn read(mut text: impl Read, start: &str, head: TableHead, intake: &mut Intake) -> Result<()> {
    let separator = head.separator.unwrap_or(b',');
    let above = Vec::from_iter(start.split_inclusive('\n').take(head.row.line as usize - 1));
    let skipped = text.read_exact(&mut vec![0; above.concat().len()]);
    skipped.map_err(|error| Error::io("read", intake.path, &error))?;
    let (mut rows, mut row, mut table) =
        (Rows::new(text, separator), Row::default(), Table::default());
    rows.lines_above = above.len() as u64;
    table.above = above.iter().enumerate().map(|(at, line)| split(line, at, separator)).collect();
    rows.next(&mut row).map_err(|error| intake.at(row.line, error))?;
    table.head = TableHead { row: row.clone(), ..head };
    while rows.next(&mut row).map_err(|error| intake.at(row.line, error))? {
        if row.has_quotes && swallows_rows(&row, char::from(separator), table.head.row.len()) {
            let cause = "this line's quote is never closed, and hides the rows below";
            return Err(intake.at(row.line, Error::new(format!("{cause}; close or remove it"))));
        }
        table.add(&mut row, intake)?;
    }
    table.finish(intake)
}

/// After a stray quote, the `csv` crate takes the rows up to the next quote for one cell. Each of
/// their lines then has just the `width` of the table.
fn swallows_rows(row: &Row, separator: char, width: usize) -> bool {
    row.record.as_slice().contains('\n') && width > 1 && {
        let text = Vec::from_iter(&row.record).join(&separator.to_string());
        let whole = text.lines().filter(|line| line.split(separator).count() == width);
        whole.count() > 1.max(text.lines().count() / 2)
    }
}
