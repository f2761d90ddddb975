//! A table being read: its first rows wait until the [`Plan`] is settled, and the rest pass through.

use std::mem;

use super::checks;
use super::headings::{HeadedRow, TableHead};
use super::noise;
use super::plan::{self, Plan};
use super::row::Row;
use crate::base::error::{Error, Result, bail};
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
    pub plan: Option<Plan>,
    rows: u64,
    /// The first rows, and later those of the match at hand.
    waiting: Vec<Row>,
    waiting_bytes: usize,
    is_copy: bool,
    /// Where each of the reader's metrics is in the roster.
    metrics: Vec<usize>,
}

impl Table {
    #[inline]
    pub fn add(&mut self, row: &mut Row, intake: &mut Intake) -> Result<()> {
        self.rows += 1;
        row.number = self.rows;
        if self.plan.is_some() {
            return self.pass(row, intake);
        }
        self.waiting_bytes += row.record.as_slice().len() + 8 * row.len();
        self.waiting.push(row.clone());
        let is_full = self.waiting.len() == STUDIED_ROWS || self.waiting_bytes > STUDIED_BYTES;
        if is_full { self.settle(intake) } else { Ok(()) }
    }

    pub fn finish(mut self, intake: &mut Intake) -> Result<()> {
        if self.plan.is_none() {
            self.settle(intake)?;
        }
        self.hand_on(&Vec::from_iter(&self.waiting), intake)
    }

    fn settle(&mut self, intake: &mut Intake) -> Result<()> {
        let mut rows = mem::take(&mut self.waiting);
        let plan = Plan::settle(&self.head, &rows, intake.reading);
        let plan = plan.map_err(|question| self.error(&question, &Vec::from_iter(&rows)))?;
        let (reader, file, ignored) = (&plan.reader, &self.head.file, &intake.reading.ignored);
        let columns = &reader.columns;
        let agent = (columns.is_long() && columns[Role::Agent].is_none()).then_some(&file.agent);
        agent.and(file.clash.clone()).map_or(Ok(()), Err)?;
        // Sorting a sheet can move its headings down among the games.
        for above in self.above.iter().filter(|row| row.filled().nth(1).is_some()) {
            let is_like =
                |row: &Row| columns.players().iter().any(|&at| row.cell(at) == above.cell(at));
            let Ok((_, games)) = reader.read(&[above]) else { continue };
            if games.iter().any(|game| game.result.is_some()) && rows.iter().any(is_like) {
                let question =
                    Question::new("this game is above the headings; move them to the top");
                return Err(self.error(&question.on([above.line]), &[above]));
            } else if games.iter().any(|game| game.result.is_some() && game.remark.is_none()) {
                intake.skip(SkipReason::Note, above.line);
            }
        }
        if reader.metrics.len() > METRICS_IN_A_FILE {
            bail!(
                "{}: there are more metrics than the limit of 1,000; remove some",
                file.path.display()
            );
        }
        let known = &mut intake.roster.metrics;
        for (_, name) in &reader.metrics {
            self.metrics.push(known.iter().position(|known| known == name).unwrap_or(known.len()));
            known.extend((!known.contains(name)).then(|| name.clone()));
        }
        intake
            .ledger
            .ignored
            .extend(ignored.iter().filter(|name| columns.headed(name).is_some()).cloned());
        let is_solo =
            columns.seats.is_none() && columns[Role::Match].is_none() && !columns.is_own();
        if is_solo && intake.ledger.has_several_files && !ignored.contains(&"file".into()) {
            intake.shared_agent =
                Some(columns[Role::Agent].map_or("", |at| &columns.names[at]).into());
        }
        let sided = columns
            .seats
            .as_ref()
            .filter(|seats| seats.is_opposed() && columns[Role::Match].is_none());
        let sided = sided.map(|seats| [0, 1].map(|seat| columns.names[seats.names[seat]].clone()));
        intake.ledger.sided = sided.filter(|_| intake.ledger.has_several_files);
        self.is_copy = intake.is_copy((agent, columns.headed("file").map(|_| &file.path)))?;
        intake.announce(columns.describe());
        rows.iter_mut().for_each(|row| columns.complete(row));
        let rows = plan::by_match(reader, rows);
        self.plan = Some(plan);
        rows.into_iter().try_for_each(|mut row| self.pass(&mut row, intake))
    }

    #[inline]
    fn pass(&mut self, row: &mut Row, intake: &mut Intake) -> Result<()> {
        let Some(Plan { reader, noise, constants, .. }) = &self.plan else { return Ok(()) };
        let columns = &reader.columns;
        columns.complete(row);
        if self.is_copy
            || noise::is_filler(row, &self.head.row)
            || !intake.admits(&HeadedRow(columns, row))
        {
            return Ok(());
        } else if let Some(reason) = noise.kind(row, columns) {
            intake.skip(reason, row.line);
            return Ok(());
        } else if let Some((at, _)) = constants.iter().find(|(at, value)| row.cell(*at) != value) {
            return Err(self.error(&checks::ask_split(columns, *at).on([row.line]), &[row]));
        }
        let Some(own) = reader.match_of(row) else { return self.hand_on(&[row], intake) };
        if self.waiting.first().and_then(|first| reader.match_of(first)) != Some(own) {
            self.hand_on(&Vec::from_iter(&self.waiting), intake)?;
            self.waiting.clear();
        }
        self.waiting.extend((self.waiting.len() <= SEATS).then(|| row.clone()));
        Ok(())
    }

    /// Gives the games in a row, or in the rows of a match, to the intake.
    #[inline]
    fn hand_on(&self, rows: &[&Row], intake: &mut Intake) -> Result<()> {
        let (Some(plan), Some(&row)) = (&self.plan, rows.first()) else { return Ok(()) };
        let (reader, columns) = (&plan.reader, &plan.reader.columns);
        let (step, mut games) =
            reader.read(rows).map_err(|question| self.error(&question, rows))?;
        for read in &mut games {
            if read.names.is_empty() {
                intake.skip_game(SkipReason::TableSize, row.line);
                continue;
            }
            read.remark.into_iter().for_each(|reason| intake.skip(reason, row.line));
            if let Some(result) = &mut read.result {
                result.metrics.resize(intake.roster.metrics.len(), f64::NAN);
                for ((column, _), &place) in reader.metrics.iter().zip(&self.metrics) {
                    let value = reader.numbers.read(row.cell(*column));
                    result.metrics[place] =
                        value.map_err(|error| intake.at(row.line, error))?.unwrap_or(f64::NAN);
                }
            }
            let game = Game {
                line: row.line,
                id: row.whole_number(columns[Role::Id]),
                names: &read.names,
                exact_names: plan.exact_names,
                deal: row.optional(columns[Role::Deal]),
                task: columns[Role::Task]
                    .map(|at| row.cell(at))
                    .or(self.head.monitor.as_deref())
                    .unwrap_or(""),
                run: row.optional(columns[Role::Run]),
                step,
                clues: Clues::default(),
                fields: &HeadedRow(columns, row),
            };
            intake.check_room(read.times).map_err(|error| intake.at(row.line, error))?;
            (0..read.times).try_for_each(|_| intake.add(&game, read.result.as_mut()))?;
        }
        Ok(())
    }

    /// A question's message, with the text of those of `rows` that it points to.
    fn error(&self, question: &Question, rows: &[&Row]) -> Error {
        let separator = char::from(self.head.separator.unwrap_or(b',')).to_string();
        question.error(self.head.file.path.display(), |line| {
            let row = rows.iter().find(|row| row.line == line)?;
            Some(one_line(&clip(&Vec::from_iter(row.cells()).join(&separator), 120)))
        })
    }
}
