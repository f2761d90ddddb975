//! The formats of result files. Each is written into a table.

mod csv;
mod json;
mod json_rows;
mod pgn;

use std::io::{Cursor, Read};

use super::words::{self, trim};
use super::{Answer, Asked, FileFormat, ImportOptions, Question, Role, TableWriter, question};
use crate::base::error::Error;
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::base::lines::{Line, Lines};
use crate::base::notice::SkipReason;
use crate::base::pgn::is_tag;

const LIST_OF_LISTS: &str =
    "this is a list of lists, which names no column; write an object for each game";

/// Tells a file's format from its first megabyte, and writes its rows.
pub fn read(rows: &mut TableWriter) -> Asked<()> {
    let file = rows.table.file.clone();
    let (mut head, mut rest) = (Vec::new(), file.text()?);
    let read = rest.by_ref().take(LINE_BYTES as u64).read_to_end(&mut head);
    read.map_err(|error| Error::io("read", &file.path, &error))?;
    let (start, text) = (String::from_utf8_lossy(&head), Box::new(Cursor::new(&head).chain(rest)));
    if let Some((above, _)) = start.split_once("\0\0\0\0") {
        return Err(question!(
            "line {} has a run of zero bytes, as a crash or a full disk leaves in a file; remove \
             them, as with `tr -d '\\0'`, and check the games beside them",
            above.matches('\n').count() + 1
        ));
    } else if trim(&start).is_empty() {
        return Err(question!("the file is empty; give one that holds results"));
    } else if start.chars().filter(|c| !c.is_whitespace()).take(2).eq(['['; 2])
        && !start.contains('{')
    {
        return Err(Question::new(LIST_OF_LISTS).on_line(1));
    }
    // The first line that belongs to a format decides.
    let is_other = |line| is_tag(line) || json::starts(line);
    let other = start.lines().take(PREAMBLE_LINES).position(is_other);
    if let Some(table) = csv::find_headings(&start, other, &rows.table) {
        rows.table = table;
    }
    match rows.table.format {
        FileFormat::Csv(separator) => csv::read(Lines::new(&file.path, text), separator, rows)?,
        _ if start.lines().any(is_tag) => pgn::read(Lines::new(&file.path, text), rows)?,
        _ => json::read(text, rows)?,
    }
    rows.hand_on(true)
}
