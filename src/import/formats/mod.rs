//! The formats of result files. Each is written into a table.

mod csv;
mod json;
mod pgn;

use std::io::{Cursor, Read};

use super::{Asked, TableWriter, question, words};
use crate::base::error::Error;
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::base::pgn::is_tag;

/// Tells a file's format from its first megabyte, and writes its rows.
pub fn read(rows: &mut TableWriter) -> Asked<()> {
    let file = rows.table.file.clone();
    let (mut head, mut rest) = (Vec::new(), file.text()?);
    let read = rest.by_ref().take(LINE_BYTES as u64).read_to_end(&mut head);
    read.map_err(|error| Error::io("read", &file.path, &error))?;
    let (start, text) = (String::from_utf8_lossy(&head), Cursor::new(&head).chain(rest));
    if let Some((above, _)) = start.split_once("\0\0\0\0") {
        return Err(question!(
            "line {} has a run of zero bytes, as a crash or a full disk leaves in a file; remove \
             them, as with `tr -d '\\0'`, and check the games beside them",
            above.matches('\n').count() + 1
        ));
    } else if words::trim(&start).is_empty() {
        return Err(question!("the file is empty; give one that holds results"));
    }
    if let Some(inside) = words::trim(&start).strip_prefix('[')
        && inside.trim_start().starts_with('[')
        && !start.contains('{')
    {
        return Err(question!(
            "this is a list of lists, which names no column; write an object for each game"
        )
        .on_line(1));
    }
    // The first line that belongs to a format decides.
    let lines = || start.lines().take(PREAMBLE_LINES);
    let other = lines().position(|line| is_tag(line) || json::starts(line));
    match csv::find_headings(&start, other, &rows.table) {
        Some(table) => csv::read(text, &start, table, rows)?,
        None if other.is_some() && !start.lines().any(is_tag) => json::read(text, rows)?,
        None => pgn::read(Box::new(text), rows)?,
    }
    rows.hand_on(true)
}
