//! A table being read: its first rows wait until the [`Plan`] is settled, and the rest pass through.

use std::mem;

use super::checks;
use super::headings::{HeadedRow, TableHead};
use super::noise;
use super::plan::{self, Plan};
use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::format::{clip, one_line};
use crate::base::limits::{MEGABYTE, METRICS_IN_A_FILE, SEATS};
use crate::base::notice::SkipReason;
use crate::import::intake::{Game, Intake};
use crate::import::pairing::Clues;
use crate::import::question::Question;
use crate::import::role::Role;

const STUDIED_ROWS: usize = 50_000;
const STUDIED_BYTES: usize = 8 * MEGABYTE;

#[derive(Default)]
pub struct Table {
    pub head: TableHead,
    /// The rows above the headings.
    pub above: Vec<Row>,
    rows: u64,
    /// The first rows, and later those of the match at hand.
    waiting: Vec<Row>,
    waiting_bytes: usize,
    plan: Option<Plan>,
    is_copy: bool,
    /// Where each of the reader's metrics is in the roster.
    metrics: Vec<usize>,
}

impl Table {
    pub fn new(head: TableHead) -> Self {
        Self { head, ..Self::default() }
    }

    pub fn is_settled(&self) -> bool {
        self.plan.is_some()
    }

    #[inline]
    pub fn add(&mut self, row: &mut Row, intake: &mut Intake) -> Result<()> {
        self.rows += 1;
        row.number = self.rows;
        if self.is_settled() {
            return self.pass(row, intake);
        }
        self.waiting_bytes += row.record.as_slice().len() + 8 * row.len();
        self.waiting.push(row.clone());
        if self.waiting.len() == STUDIED_ROWS || self.waiting_bytes > STUDIED_BYTES {
            self.settle(intake)?;
        }
        Ok(())
    }

    pub fn finish(mut self, intake: &mut Intake) -> Result<()> {
        if !self.is_settled() {
            self.settle(intake)?;
        }
        self.end_match(intake)
    }

    fn settle(&mut self, intake: &mut Intake) -> Result<()> {
        let mut rows = mem::take(&mut self.waiting);
        let plan = Plan::settle(&self.head, &rows, intake.reading)
            .map_err(|question| self.error(&question, &rows))?;
        let columns = &plan.reader.columns;
        let is_unnamed = columns.seats().is_none()
            && matches!(columns.layout, super::columns::Layout::Solo)
            && columns[Role::Agent].is_none();
        if let Some(clash) = self.head.file.clash.as_ref().filter(|_| is_unnamed) {
            return Err(clash.clone());
        }
        // Sorting a sheet can move its headings down among the games.
        let agents = |row: &Row| {
            Vec::from_iter(columns.names().iter().map(|&name| row.cell(name).to_owned()))
        };
        let known = rustc_hash::FxHashSet::from_iter(rows.iter().flat_map(agents));
        for row in self.above.iter().filter(|row| row.filled().nth(1).is_some()) {
            if plan.reader.read(&[row]).is_ok_and(|games| {
                games.iter().any(|game| game.remark.is_none() && game.result.is_some())
            }) {
                if agents(row).iter().any(|name| known.contains(name)) {
                    let question = Question::new(
                        "this game is above the headings; move the headings to the top",
                    );
                    return Err(self.error(&question.on([row.line]), &self.above));
                }
                intake.skip(SkipReason::Note, row.line);
            }
        }
        if plan.reader.metrics.len() > METRICS_IN_A_FILE {
            return Err(intake.at(
                self.head.row.line,
                Error::new("there are more metrics than the limit of 1,000; remove some columns"),
            ));
        }
        let known = &mut intake.roster.metrics;
        for (_, name) in &plan.reader.metrics {
            let place = known.iter().position(|known| known == name).unwrap_or(known.len());
            known.extend((place == known.len()).then(|| name.clone()));
            self.metrics.push(place);
        }
        let ignored = intake
            .reading
            .ignored
            .iter()
            .filter(|heading| columns.headings.headed(heading).is_some());
        intake.ledger.ignored.extend(ignored.cloned());
        let pools_files = columns.is_own()
            || columns.seats().is_some()
            || columns[Role::Match].is_some()
            || intake.reading.ignored.iter().any(|heading| heading == "file");
        if intake.ledger.has_several_files && !pools_files {
            intake.shared_agent = Some(
                columns[Role::Agent]
                    .map_or(String::new(), |agent| columns.headings.names[agent].clone()),
            );
        }
        let own_name =
            columns.headings.headed("file").map(|_| intake.path.to_string_lossy().into_owned());
        self.is_copy = intake.is_copy((is_unnamed.then_some(&self.head.file.agent), own_name));
        intake.announce(columns.describe());
        rows.iter_mut().for_each(|row| columns.headings.complete(row));
        let rows = plan::by_match(&plan.reader, rows);
        self.plan = Some(plan);
        rows.into_iter().try_for_each(|mut row| self.pass(&mut row, intake))
    }

    #[inline]
    fn pass(&mut self, row: &mut Row, intake: &mut Intake) -> Result<()> {
        let Some(Plan { reader, noise, constants, .. }) = &self.plan else { return Ok(()) };
        let columns = &reader.columns;
        columns.headings.complete(row);
        if self.is_copy
            || noise::is_filler(row, &self.head.row)
            || !intake.admits(&HeadedRow(&columns.headings, row))
        {
            return Ok(());
        }
        if let Some(reason) = noise.kind(row, columns) {
            intake.skip(reason, row.line);
            return Ok(());
        }
        if let Some((column, _)) =
            constants.iter().find(|(column, value)| row.cell(*column) != value)
        {
            return Err(self.error(&checks::ask_split(columns, *column).on([row.line]), [&*row]));
        }
        let Some(own) = reader.match_of(row) else { return self.hand_on(&[row], intake) };
        if self.waiting.first().and_then(|first| reader.match_of(first)) != Some(own) {
            self.end_match(intake)?;
        }
        self.waiting.extend((self.waiting.len() <= SEATS).then(|| row.clone()));
        Ok(())
    }

    fn end_match(&mut self, intake: &mut Intake) -> Result<()> {
        let rows = mem::take(&mut self.waiting);
        if rows.is_empty() { Ok(()) } else { self.hand_on(&Vec::from_iter(&rows), intake) }
    }

    /// Gives the games in a row, or in the rows of a match, to the intake.
    #[inline]
    fn hand_on(&self, rows: &[&Row], intake: &mut Intake) -> Result<()> {
        let Some(Plan { reader, exact_names, .. }) = &self.plan else { return Ok(()) };
        let (row, columns) = (rows[0], &reader.columns);
        let refuse = |question: Question| self.error(&question, rows.iter().copied());
        let step = reader.step(row).map_err(refuse)?;
        for read in &mut reader.read(rows).map_err(refuse)? {
            match read.remark {
                Some(reason) if read.names.is_empty() => {
                    intake.skip_game(reason, row.line);
                    continue;
                }
                Some(reason @ SkipReason::NoScore) => intake.skip(reason, row.line),
                _ => {}
            }
            if let Some(result) = &mut read.result {
                result.metrics.resize(intake.roster.metrics.len(), f64::NAN);
                for ((column, _), &place) in reader.metrics.iter().zip(&self.metrics) {
                    let value = reader
                        .numbers
                        .read(row.cell(*column))
                        .map_err(|error| intake.at(row.line, error))?;
                    result.metrics[place] = value.unwrap_or(f64::NAN);
                }
            }
            let game = Game {
                line: row.line,
                id: row.whole_number(columns[Role::Id]),
                names: &read.names,
                exact_names: *exact_names,
                deal: row.optional(columns[Role::Deal]),
                task: columns[Role::Task]
                    .map_or(self.head.monitor.as_deref().unwrap_or(""), |task| row.cell(task)),
                run: row.optional(columns[Role::Run]),
                step,
                clues: Clues::default(),
                fields: &HeadedRow(&columns.headings, row),
            };
            intake.check_room(read.times).map_err(|error| intake.at(row.line, error))?;
            for _ in 0..read.times {
                intake.add(&game, read.result.as_mut())?;
            }
        }
        Ok(())
    }

    /// A question's message, with the text of those of `rows` that it points to.
    fn error<'a>(
        &self,
        question: &Question,
        rows: impl IntoIterator<Item = &'a Row> + Clone,
    ) -> Error {
        let separator = char::from(self.head.separator.unwrap_or(b',')).to_string();
        question.error(self.head.file.path.display(), |line| {
            let row = rows.clone().into_iter().find(|row| row.line == line)?;
            Some(one_line(&clip(&Vec::from_iter(row.cells()).join(&separator), 120)))
        })
    }
}
