//! A table being read. Its first rows settle the reading. Later ones are tested beside them if they
//! could raise a new doubt.

use std::hash::BuildHasher;
use std::mem;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::batches::{RowBatch, RowWriter, each_batch};
use super::filter::{self, DealValues};
use super::matches::MatchRows;
use super::settle::{hash_games, settle};
use super::{Columns, RowReader, TableHeader, TableRow};
use crate::base::limits::MEGABYTE;
use crate::base::notice::SkipReason;
use crate::import::Role::{Agent, Starter};
use crate::import::file_import::FileImport;
use crate::import::repeats::twice;
use crate::import::{Asked, question, words};

/// So much of a table is tested at a time.
const TESTED_ROWS: usize = 20_000;
const TESTED_BYTES: usize = 6 * MEGABYTE;
/// Any new value is tested in a column that has had few. In one that has had more, only a new word
/// or a player's name is.
const FEW_VALUES: usize = 20;
const MOST_VALUES: usize = 2_000;

#[derive(Default)]
struct TableReader {
    head: TableHeader,
    reader: Option<RowReader>,
    /// The rows that settled the reading.
    first: Vec<TableRow>,
    /// Rows that wait to be tested, their size, and the one that called for it.
    waiting: Vec<TableRow>,
    bytes: usize,
    untested: Option<TableRow>,
    /// For each column, hashes of the values that have been tested.
    tested: Vec<FxHashSet<u64>>,
    is_copy: bool,
    features: DealValues,
    ids: FxHashSet<u64>,
    matches: MatchRows,
    /// A byte for each game's row.
    hashes: Vec<u8>,
}

/// Imports the games in the rows that `parse` writes.
pub fn read(
    mut import: FileImport,
    parse: impl Fn(&mut RowWriter) -> Asked<()> + Send,
) -> Asked<()> {
    let mut table = TableReader::default();
    each_batch(import.file, parse, |batch| table.add(batch, &mut import))?;
    let importer = &mut *import.importer;
    let columns = Columns::new(&table.head, &importer.reading);
    columns.check_headed(importer.reading.columns())?;
    let ignored = importer.reading.ignored.iter().filter(|own| columns.headed(own).is_some());
    importer.ignored.extend(ignored.cloned());
    import.tally.has_unwanted |= !columns.conditions.is_empty();
    let is_long = table.reader.is_some();
    table.test_waiting(true, &mut import)?;
    if is_long && twice(&table.hashes).is_some() {
        return Err(question!("every row is there twice; remove the copies"));
    }
    import.finish(table.reader.as_ref())
}

impl TableReader {
    fn add(&mut self, batch: &mut RowBatch, import: &mut FileImport) -> Asked<()> {
        mem::swap(&mut self.head, &mut batch.head);
        batch.skips.iter().for_each(|&(reason, line)| import.skip(reason, line));
        import.importer.rows += batch.rows.len() as u64;
        if self.reader.is_some() && self.untested.is_none() {
            self.hand_on(&mut batch.rows, false, false, import)?;
        }
        if self.reader.is_none() || self.untested.is_some() {
            self.waiting.append(&mut batch.rows);
            self.bytes += batch.bytes;
        }
        let is_full = self.waiting.len() >= TESTED_ROWS || self.bytes > TESTED_BYTES;
        if is_full { self.test_waiting(false, import) } else { Ok(()) }
    }

    fn test_waiting(&mut self, is_last: bool, import: &mut FileImport) -> Asked<()> {
        let (is_first, start) = (self.reader.is_none(), self.first.len());
        let mut rows = mem::take(&mut self.first);
        rows.append(&mut self.waiting);
        if is_first || self.untested.is_some() {
            self.settle(&mut rows, start, is_first && is_last, import)?;
        }
        self.hand_on(&mut rows[start..], true, is_last, import)?;
        if !is_first || self.reader.is_none() {
            rows.truncate(start);
        }
        (self.first, self.bytes, self.untested) = (rows, 0, None);
        Ok(())
    }

    /// Settles the reading. Those of the rows that are `late` must not change that of the others.
    fn settle(
        &mut self,
        rows: &mut [TableRow],
        late: usize,
        is_whole: bool,
        import: &mut FileImport,
    ) -> Asked<()> {
        let old = self.reader.as_ref().map(|old| hash_games(old, &mut rows[..late]));
        let reader = settle(&self.head, rows, is_whole, import).map_err(|mut question| {
            let start = self.untested.as_ref().map_or(0, |row| row.line);
            question.rows.retain(|(line, _)| *line >= start);
            question.on(rows.iter().filter(|row| row.line >= start))
        });
        let Some(reader) = reader? else { return Ok(()) };
        if old.is_some_and(|old| old != hash_games(&reader, &mut rows[..late])) {
            let question = question!("this row changes how those above are read; put it first");
            return Err(question.on(&self.untested));
        }
        self.reader = Some(reader);
        Ok(())
    }

    /// Imports the games in some rows, unless they turn out to need a test.
    fn hand_on(
        &mut self,
        rows: &mut [TableRow],
        are_tested: bool,
        is_last: bool,
        import: &mut FileImport,
    ) -> Asked<()> {
        let Some(reader) = self.reader.as_ref().filter(|_| !self.is_copy) else { return Ok(()) };
        let (columns, is_first) = (&reader.columns, self.tested.is_empty());
        let new_columns = columns.width + 1..=self.head.row.len();
        let wider = rows.iter().find(|row| new_columns.contains(&row.len())).cloned();
        let mut rows = filter::select(columns, rows, &mut self.features);
        let untested = first_untested(reader, &rows, &mut self.tested).cloned().or(wider);
        if untested.is_some() && !are_tested {
            self.untested = untested;
            return Ok(());
        }
        for row in self.head.above.iter().filter(|_| is_first) {
            check_above(row, reader, &rows, import)?;
        }
        rows.retain(|row| {
            let reason = reader.filter.skip_reason(row, columns, &mut self.ids);
            reason.inspect(|&reason| import.skip(reason, row.line)).is_none()
        });
        let hash =
            |row: &&TableRow| FxBuildHasher.hash_one((row.record.as_slice(), row.trace)) as u8;
        self.hashes.extend(rows.iter().map(hash));
        self.is_copy = is_first && !import.start(&self.head, reader, &self.hashes, is_last)?;
        let take = |rows: &[&TableRow]| {
            let read = reader.read(rows, |game| import.add(reader, rows[0], game));
            read.map_err(|question| question.on(rows.iter().copied()))
        };
        match &reader.match_columns {
            _ if self.is_copy => Ok(()),
            Some(own) => self.matches.gather(&rows, [own, &columns[Starter]], is_last, take),
            None => rows.chunks(1).try_for_each(take),
        }
    }
}

/// The first of these rows that could raise a new doubt. Their values join those that are `tested`.
fn first_untested<'a>(
    reader: &RowReader,
    rows: &[&'a TableRow],
    tested: &mut Vec<FxHashSet<u64>>,
) -> Option<&'a TableRow> {
    let columns = &reader.columns;
    tested.resize_with(columns.names.len(), Default::default);
    // Where two columns could have one role, any row may be the first on which they disagree.
    let mut first = rows.first().copied().filter(|_| columns.has_rivals);
    for (&row, &at) in rows.iter().flat_map(|row| reader.watched.iter().map(move |at| (row, at))) {
        let (values, cell) = (&mut tested[at], row.cell(at));
        let is_name = || columns[Agent].iter().any(|&name| row.cell(name) == cell);
        let may_tell = values.len() <= FEW_VALUES
            || values.len() <= MOST_VALUES && (words::is_word(cell) || is_name());
        if may_tell && values.insert(FxBuildHasher.hash_one(cell)) {
            first.get_or_insert(row);
        }
    }
    first
}

/// Sorting a sheet can move its headings down among the games, and so a game above them.
fn check_above(
    row: &TableRow,
    reader: &RowReader,
    below: &[&TableRow],
    import: &mut FileImport,
) -> Asked<()> {
    let (names, mut games) = (&reader.columns[Agent], reader.games(row).into_iter());
    if !games.any(|game| game.result.is_some() && game.remark.is_none()) || row.filled().count() < 2
    {
        return Ok(());
    } else if below.iter().any(|own| names.iter().any(|&at| own.cell(at) == row.cell(at))) {
        return Err(question!("this game is above the headings; move them to the top").on([row]));
    }
    import.skip(SkipReason::Note, row.line);
    Ok(())
}
