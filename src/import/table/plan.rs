//! Settling how a table is read: one proposal is tested against the first rows, and taken or asked
//! about. Each answer that a question offers has been tried on the same rows, so it works.

use std::borrow::{Borrow, Cow};

use rustc_hash::FxHashMap;
use topseed_games::suggest;

use super::checks::{self, Evidence};
use super::columns::Columns;
use super::headings::{HeadedRow, Headings, TableHead};
use super::noise::{self, Noise};
use super::numbers::is_number;
use super::reader::Reader;
use super::row::Row;
use super::sample::{Sample, group};
use super::{rivals, suggestions};
use crate::import::condition::Condition;
use crate::import::question::{Asked, Flag, Question};
use crate::import::reading::Reading;
use crate::import::role::Role;
use crate::import::spellings::plain_form;
use crate::import::words;

const MOST_ANSWERS: usize = 6;
/// The questions that one answer may settle in turn.
const MOST_QUESTIONS: usize = 6;
/// The rows that may be read, in all, to try answers.
const ROWS_TRIED: usize = 2_000_000;

pub struct Plan {
    pub reader: Reader,
    pub noise: Noise,
    /// Whether names that differ only in letter case or spacing are different agents.
    pub exact_names: bool,
    /// Columns that would be a doubt if they changed, each with its one value in the first rows.
    pub constants: Vec<(usize, String)>,
    has_games: bool,
}

impl Plan {
    pub fn settle(head: &TableHead, rows: &[Row], reading: &Reading) -> Asked<Self> {
        Self::attempt(head, rows, reading).map_err(|question| {
            let mut trial = Trial { head, rows, tries: (ROWS_TRIED / rows.len().max(1)).min(300) };
            let lines = rows.iter().map(|row| row.line).filter(|_| question.lines.is_empty());
            let lines = Vec::from_iter(lines.take(3));
            Question { answers: trial.workable(&question.answers, reading, 1), ..question }
                .on(lines)
        })
    }

    fn attempt(head: &TableHead, rows: &[Row], reading: &Reading) -> Asked<Self> {
        let mut columns = Columns::propose(Headings::new(head, reading));
        if let Some((role, heading)) =
            columns.mapping.given().find(|own| columns.headed(own.1).is_none())
        {
            let fix = suggest(heading, &columns.names);
            return Err(Question::new(format!(
                "--column {role}={heading}: no column is headed so; {fix}"
            )));
        }
        lend_features(&mut columns, rows, reading);
        let mut rows = Cow::Borrowed(rows);
        if columns.names.len() > columns.width || !columns.borrowed.is_empty() {
            rows.to_mut().iter_mut().for_each(|row| columns.complete(row));
        }
        let is_wanted = |row: &&Row| {
            !noise::is_filler(row, &head.row) && reading.wants(&HeadedRow(&columns, row))
        };
        let mut rows = Vec::from_iter(rows.iter().filter(is_wanted));
        let noise = Noise::new(&columns, Sample(&rows));
        head.separator.map_or(Ok(()), |_| rivals::refuse_other_tables(&columns, Sample(&rows)))?;
        rows.retain(|row| noise.kind(row, &columns).is_none());
        let sample = Sample(&rows);
        rivals::settle(&mut columns, sample)?;
        if !columns.is_complete() {
            return Err(suggestions::ask(&columns, sample).on([head.row.line]));
        }
        let reader = Reader::new(columns, head, sample, reading);
        let is_one_match = |a: &&Row, b: &&Row| {
            reader.match_of(a).is_some_and(|own| Some(own) == reader.match_of(b))
        };
        let mut games = Vec::new();
        for rows in by_match(&reader, rows.clone()).chunk_by(is_one_match) {
            games.extend(reader.read(rows)?.1.into_iter().map(|game| (rows[0], game)));
        }
        let columns = &reader.columns;
        let mut unused = columns.unused();
        unused.retain(|&at| Some(at) != reading.by.as_ref().and_then(|by| columns.headed(by)));
        Evidence { columns, sample, games: &games, unused: &unused }.check()?;
        let has_games = { games }
            .iter()
            .any(|(_, game)| game.result.is_some() && game.names.get(1) != game.names.first());
        unused.retain(|&at| {
            !sample.varies(at)
                && (columns.is(at, Role::Task.keys()) || checks::may_split(columns, at))
        });
        let constants =
            unused.iter().filter_map(|&at| Some((at, rows.first()?.cell(at).to_owned()))).collect();
        let exact_names =
            columns.is_own() || columns.players().is_empty() || spellings_meet(columns, sample);
        Ok(Self { reader, noise, exact_names, constants, has_games })
    }
}

/// A game that crashed may report nothing of its input, and must not escape `--where` for that. So
/// it takes the values that the other rows of its deal have.
fn lend_features(columns: &mut Columns, rows: &[Row], reading: &Reading) {
    let deal = columns.of(&[Role::Deal, Role::Task]);
    let named = reading
        .conditions
        .iter()
        .flat_map(Condition::columns)
        .filter_map(|name| columns.headed(name));
    let used =
        [columns.roles().into_iter().map(|role| role.1).collect(), Vec::from_iter(columns.fault)]
            .concat();
    for at in Vec::from_iter(named.filter(|at| !used.contains(at) && columns[Role::Deal].is_some()))
    {
        let (empty, known): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.cell(at).is_empty());
        let values =
            FxHashMap::from_iter(known.iter().map(|row| (group(row, &deal), row.cell(at))));
        for row in empty {
            let has_failed = columns[Role::Score].is_some_and(|score| !is_number(row.cell(score)))
                || !words::is_fine(row.optional(columns.fault.or(columns[Role::Status])));
            let value = values
                .get(&group(row, &deal))
                .filter(|_| has_failed)
                .map(|&value| (at, value.into()));
            columns.headings.borrowed.entry(row.number).or_default().extend(value);
        }
    }
}

/// Puts the rows of each match together, in the order of their seats.
pub fn by_match<R: Borrow<Row>>(reader: &Reader, mut rows: Vec<R>) -> Vec<R> {
    let mut firsts = FxHashMap::default();
    rows.sort_by_cached_key(|row| {
        let (row, seat) = (row.borrow(), row.borrow().optional(reader.columns[Role::Starter]));
        let Some(own) = reader.match_of(row) else { return (row.number, None, None) };
        (
            *firsts.entry(own).or_insert(row.number),
            seat.parse::<i64>().ok(),
            words::colour(seat).map(|first| !first),
        )
    });
    rows
}

struct Trial<'a> {
    head: &'a TableHead,
    rows: &'a [Row],
    tries: usize,
}

impl Trial<'_> {
    /// The answers that lead to a reading, with the answers to any further question joined to them.
    fn workable(
        &mut self,
        answers: &[Vec<Flag>],
        reading: &Reading,
        depth: usize,
    ) -> Vec<Vec<Flag>> {
        let mut found = Vec::new();
        for flags in answers {
            let mut reading = reading.clone();
            if self.tries == 0 || !flags.iter().all(|flag| flag.apply(&mut reading).is_some()) {
                continue;
            }
            self.tries -= 1;
            match Plan::attempt(self.head, self.rows, &reading) {
                Ok(plan) => found.extend(plan.has_games.then(|| (0, flags.clone()))),
                Err(mut further) if depth < MOST_QUESTIONS => {
                    // A role that fits only once rows are left out is the wrong one.
                    further
                        .answers
                        .retain(|more| !more[0].leaves_rows_out() || flags[0].leaves_rows_out());
                    // One answer may take only half of the tries.
                    let kept = self.tries / 2;
                    self.tries -= kept;
                    let more = self.workable(&further.answers, &reading, depth + 1);
                    found.extend(
                        more.into_iter().map(|more| [flags.clone(), more].concat()).enumerate(),
                    );
                    self.tries += kept;
                }
                Err(_) => {}
            }
        }
        // Every answer is shown before any is shown twice.
        found.sort_by_key(|(turn, _)| *turn);
        found.into_iter().take(MOST_ANSWERS).map(|(_, flags)| flags).collect()
    }
}

/// Whether two spellings of a name played each other, or one solo deal.
fn spellings_meet(columns: &Columns, sample: Sample) -> bool {
    let names = columns.players().iter().flat_map(|&name| sample.values(Some(name)));
    let forms = FxHashMap::from_iter(names.map(|name| (name, plain_form(name))));
    let has_deals =
        columns.seats.is_none() && !columns.of(&[Role::Deal, Role::Run, Role::Match]).is_empty();
    let labels = columns.of(&[Role::Deal, Role::Run, Role::Match, Role::Task]);
    let mut met = FxHashMap::default();
    sample.rows().any(|row| {
        let place = if has_deals { group(row, &labels) } else { row.number };
        let mut names = columns.players().iter().map(|&name| row.cell(name));
        names.any(|name| *met.entry((place, &forms[name])).or_insert(name) != name)
    })
}
