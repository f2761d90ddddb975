//! A file is parsed on a thread of its own, which sends its rows on in batches.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{mem, panic, thread};

use rustc_hash::FxHashMap;

use super::{TableHeader, TableRow};
use crate::base::limits::METRICS_IN_A_FILE;
use crate::base::notice::SkipReason;
use crate::import::{Asked, InputFile, question};

/// A batch is small, to stay in the processor's cache.
const BATCH_ROWS: usize = 1_000;
const BATCH_BYTES: usize = 1 << 18;
/// The memory of a longer row is freed, and not used again.
const REUSED_BYTES: usize = 2_000;

#[derive(Default)]
pub struct RowBatch {
    /// In JSON and PGN, it grows as rows bring new columns.
    pub head: TableHeader,
    pub rows: Vec<TableRow>,
    /// What never became a row, each with its line.
    pub skips: Vec<(SkipReason, u64)>,
    pub bytes: usize,
}

/// Where a format's parser puts its rows.
pub struct RowWriter {
    pub batch: RowBatch,
    /// The row at hand for [`add`](Self::add), or its cells for [`add_cells`](Self::add_cells).
    pub row: TableRow,
    pub cells: Vec<String>,
    columns: FxHashMap<String, usize>,
    count: u64,
    /// Rows that have been read, whose memory is used again.
    spare: Vec<TableRow>,
    channels: (SyncSender<RowBatch>, Receiver<Vec<TableRow>>),
}

/// Hands `take` each batch of the rows that `parse` writes.
pub fn each_batch(
    file: &InputFile,
    parse: impl FnOnce(&mut RowWriter) -> Asked<()> + Send,
    mut take: impl FnMut(&mut RowBatch) -> Asked<()>,
) -> Asked<()> {
    let ((sender, batches), (spent, returned)) = (mpsc::sync_channel(4), mpsc::channel());
    let head = TableHeader { file: file.clone(), ..TableHeader::default() };
    let (batch, channels) = (RowBatch { head, ..RowBatch::default() }, (sender, returned));
    let (row, cells, columns, count, spare) = Default::default();
    let mut writer = RowWriter { batch, row, cells, columns, count, spare, channels };
    thread::scope(|scope| {
        let parse = move || parse(&mut writer).and_then(|()| writer.send());
        let parser = thread::Builder::new().spawn_scoped(scope, parse);
        let parser = parser.map_err(|error| question!("can't start a thread: {error}"))?;
        for mut batch in batches {
            take(&mut batch)?;
            _ = spent.send(batch.rows);
        }
        parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

impl RowWriter {
    /// Where a row names its own columns, the place of one that may be new. None past the limit.
    pub fn column(&mut self, heading: &str) -> Option<usize> {
        let column = self.columns.get(heading).copied().unwrap_or(self.cells.len());
        if column == self.cells.len() && column < METRICS_IN_A_FILE {
            self.batch.head.row.record.push_field(heading);
            self.columns.insert(heading.into(), column);
            self.cells.push(String::new());
        }
        (column < self.cells.len()).then_some(column)
    }

    #[inline]
    pub fn add_cells(&mut self, line: u64) -> Asked<()> {
        self.row.record.clear();
        self.row.record.extend(&self.cells);
        self.cells.iter_mut().for_each(String::clear);
        self.row.line = line;
        if self.count == 0 {
            self.batch.head.row.line = line;
        }
        self.add()
    }

    #[inline]
    pub fn add(&mut self) -> Asked<()> {
        let bytes = |row: &TableRow| row.record.as_byte_record().as_slice().len() + 8 * row.len();
        self.count += 1;
        self.row.place = self.count;
        self.batch.bytes += bytes(&self.row);
        let spare = self.spare.pop().filter(|row| bytes(row) < REUSED_BYTES);
        self.batch.rows.push(mem::replace(&mut self.row, spare.unwrap_or_default()));
        let is_full = self.batch.rows.len() == BATCH_ROWS || self.batch.bytes > BATCH_BYTES;
        if is_full { self.send() } else { Ok(()) }
    }

    pub fn skip(&mut self, reason: SkipReason, line: u64) -> Asked<()> {
        self.batch.skips.push((reason, line));
        if self.batch.skips.len() == BATCH_ROWS { self.send() } else { Ok(()) }
    }

    /// Fails once the rows are no longer wanted.
    fn send(&mut self) -> Asked<()> {
        let (head, rows) = (self.batch.head.clone(), Vec::with_capacity(BATCH_ROWS));
        let batch = mem::replace(&mut self.batch, RowBatch { head, rows, ..RowBatch::default() });
        self.channels.0.send(batch).map_err(|error| question!("{error}"))?;
        self.spare = self.channels.1.try_recv().unwrap_or_default();
        Ok(())
    }
}
