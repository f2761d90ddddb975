//! A table being read, a block of rows at a time. The first block settles the reading. A later one
//! is studied beside it if it brings news: a new value in a column that had few.

use std::hash::BuildHasher;
use std::mem;

use csv::StringRecord;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::matches::Matches;
use super::sieve::{self, Features};
use super::study::{retell, study};
use super::{Columns, Head, Reader, Row, Sample};
use crate::base::limits::{MEGABYTE, METRICS_IN_A_FILE};
use crate::base::notice::SkipReason;
use crate::import::intake::Intake;
use crate::import::repeats::twice;
use crate::import::{Asked, Role, question};

const STUDIED_ROWS: usize = 20_000;
const STUDIED_BYTES: usize = 6 * MEGABYTE;
/// A block with no news is small, to stay in the processor's cache.
const BLOCK_ROWS: usize = 256;
const FEW_VALUES: usize = 20;

pub struct Feed<'a> {
    pub intake: Intake<'a>,
    pub head: Head,
    /// The rows above the headings.
    pub above: Vec<Row>,
    /// The row at hand for [`add`](Self::add), or its cells for [`add_cells`](Self::add_cells).
    pub row: Row,
    pub cells: Vec<String>,
    state: FeedState,
}

#[derive(Default)]
struct FeedState {
    columns: FxHashMap<String, usize>,
    /// The `first` block, then the present one up to `end`, then rows whose memory is used again.
    rows: Vec<Row>,
    first: usize,
    end: usize,
    bytes: usize,
    count: u64,
    /// The columns that have had few values, with hashes of those; and how many columns there are.
    watched: Vec<(usize, Vec<u64>)>,
    width: usize,
    /// The place of the first row with news.
    news: Option<usize>,
    reader: Option<Reader>,
    is_copy: bool,
    features: Features,
    ids: FxHashSet<u64>,
    matches: Matches,
    /// A byte for each game's row.
    hashes: Vec<u8>,
}

impl<'a> Feed<'a> {
    pub fn new(intake: Intake<'a>) -> Self {
        let head = Head { file: intake.file.clone(), ..Head::default() };
        let (above, row, cells, state) = Default::default();
        Self { intake, head, above, row, cells, state }
    }

    /// Where a row names its own columns, the place of one that may be new. None past the limit.
    pub fn column(&mut self, heading: &str) -> Option<usize> {
        let column = self.state.columns.get(heading).copied().unwrap_or(self.cells.len());
        if column == self.cells.len() && column < METRICS_IN_A_FILE {
            self.head.row.record.push_field(heading);
            self.state.columns.insert(heading.into(), column);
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
        if self.state.count == 0 {
            self.head.row.line = line;
        }
        self.add()
    }

    #[inline]
    pub fn add(&mut self) -> Asked<()> {
        let Self { state, row, .. } = self;
        state.count += 1;
        row.number = state.count;
        state.bytes += row.record.as_slice().len() + 8 * row.len();
        while state.width < self.head.row.len() {
            state.watched.push((state.width, Vec::new()));
            state.width += 1;
        }
        for (at, values) in &mut state.watched {
            let value = row.group(&[*at]);
            if values.len() <= FEW_VALUES && !values.contains(&value) {
                values.push(value);
                state.news.get_or_insert(state.end);
            }
        }
        if state.end == state.rows.len() {
            let record = StringRecord::with_capacity(row.record.as_slice().len() + 16, row.len());
            state.rows.push(Row { record, ..Row::default() });
        }
        mem::swap(&mut state.rows[state.end], row);
        state.end += 1;
        let most = if state.news.is_some() { STUDIED_ROWS } else { BLOCK_ROWS };
        let is_full = state.end - state.first >= most || state.bytes > STUDIED_BYTES;
        if is_full { self.end_block(false) } else { Ok(()) }
    }

    pub fn finish(mut self) -> Asked<()> {
        let importer = &mut *self.intake.importer;
        let columns = Columns::new(&self.head, &importer.reading);
        columns.check_headed(importer.reading.columns())?;
        let ignored = importer.reading.ignored.iter().filter(|own| columns.headed(own).is_some());
        importer.ignored.extend(ignored.cloned());
        self.intake.tally.has_unwanted |= !columns.conditions.is_empty();
        let is_long = self.state.reader.is_some();
        self.end_block(true)?;
        if is_long && twice(&self.state.hashes).is_some() {
            return Err(question!("every row is there twice; remove the copies"));
        }
        self.intake.finish(self.state.reader.as_ref())
    }

    fn end_block(&mut self, is_last: bool) -> Asked<()> {
        let is_first = self.state.reader.is_none();
        self.intake.importer.rows += (self.state.end - self.state.first) as u64;
        if let Some(news) = self.state.news.take().or(is_first.then_some(0)) {
            self.settle(news, is_first && is_last)?;
        }
        self.hand_on(is_first, is_last)?;
        let state = &mut self.state;
        match state.reader {
            Some(_) if is_first => state.first = state.end,
            Some(_) => {}
            None => state.news = Some(0),
        }
        // Long rows leave large buffers behind.
        state.rows.truncate(state.first + if state.bytes > 1 << 16 { 0 } else { BLOCK_ROWS });
        (state.end, state.bytes) = (state.first, 0);
        Ok(())
    }

    /// Settles the reading. The row with the `news` must not change that of the first block.
    fn settle(&mut self, news: usize, is_whole: bool) -> Asked<()> {
        let Self { state, intake, .. } = self;
        let (rows, first) = (&mut state.rows[..state.end], ..state.first);
        let old = state.reader.as_ref().map(|old| retell(old, &rows[first]));
        let reader = study(&self.head, rows, is_whole, intake).map_err(|mut question| {
            question.rows.retain(|_| old.is_none());
            question.on(&rows[news..])
        });
        let Some(reader) = reader? else { return Ok(()) };
        if old.is_some_and(|old| old != retell(&reader, &rows[first])) {
            let question = question!("this row changes how those above are read; put it first");
            return Err(question.on([&rows[news]]));
        }
        let columns = &reader.columns;
        let mut telling = [columns.roles.concat(), columns.unused()].concat();
        telling
            .retain(|at| !columns[Role::Score].contains(at) && !columns.seats.names.contains(at));
        state.watched.retain(|(at, values)| values.len() <= FEW_VALUES && telling.contains(at));
        state.reader = Some(reader);
        Ok(())
    }

    /// Gives the block's games to the intake.
    fn hand_on(&mut self, is_first: bool, is_last: bool) -> Asked<()> {
        let Self { state, intake, .. } = self;
        let Some(reader) = state.reader.as_ref().filter(|_| !state.is_copy) else { return Ok(()) };
        let (columns, block) = (&reader.columns, &mut state.rows[state.first..state.end]);
        block.iter_mut().for_each(|row| columns.complete(row));
        let mut rows = sieve::select(columns, block, &mut state.features);
        let mut above = mem::take(&mut self.above).into_iter();
        above.try_for_each(|row| check_above(&row, reader, &rows, intake))?;
        rows.retain(|row| {
            let reason = reader.noise.sift(row, columns, &mut state.ids);
            reason.inspect(|&reason| intake.skip(reason, row.line)).is_none()
        });
        let hash = |row: &&Row| FxBuildHasher.hash_one((row.record.as_slice(), row.trace)) as u8;
        state.hashes.extend(rows.iter().map(hash));
        state.is_copy = is_first && !intake.start(reader, &state.hashes, is_last)?;
        let take = |rows: &[&Row]| {
            let read = reader.read(rows, |game| intake.add(reader, rows[0], game));
            read.map_err(|question| question.on(rows.iter().copied()))
        };
        match &reader.match_columns {
            _ if state.is_copy => Ok(()),
            Some(own) => state.matches.gather(&rows, [own, &columns[Role::Starter]], is_last, take),
            None => rows.chunks(1).try_for_each(take),
        }
    }
}

/// Sorting a sheet can move its headings down among the games, and so a game above them.
fn check_above(row: &Row, reader: &Reader, below: &[&Row], intake: &mut Intake) -> Asked<()> {
    let (names, mut is_game) = (&reader.columns[Role::Agent], false);
    reader.each_game(Sample(&[row]), |_, game| {
        is_game |= game.result.is_some() && game.remark.is_none() && row.filled().count() > 1;
    });
    if is_game && below.iter().any(|own| names.iter().any(|&at| own.cell(at) == row.cell(at))) {
        return Err(question!("this game is above the headings; move them to the top").on([row]));
    } else if is_game {
        intake.skip(SkipReason::Note, row.line);
    }
    Ok(())
}
