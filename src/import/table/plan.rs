//! Settling how a table is read: one proposal is tested against the first rows, and taken or asked
//! about. Each answer that a question offers has been tried on the same rows, so it works.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use topseed_games::suggest;

use super::checks::{self, Evidence};
use super::columns::Columns;
use super::headings::{HeadedRow, Headings, TableHead};
use super::noise::{self, Noise};
use super::numbers;
use super::reader::Reader;
use super::row::Row;
use super::sample::{Sample, group};
use super::{rivals, suggestions};
use crate::import::question::{Answer, Asked, Question};
use crate::import::reading::Reading;
use crate::import::role::Role;
use crate::import::spellings::plain_form;

const MOST_ANSWERS: usize = 6;
const MOST_FLAGS: usize = 8;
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
        Self::attempt(head, rows, reading).map_err(|mut question| {
            let mut tries = (ROWS_TRIED / rows.len().max(1)).min(300);
            question.answers = workable(&question.answers, head, rows, reading, 0, &mut tries);
            question
        })
    }

    fn attempt(head: &TableHead, rows: &[Row], reading: &Reading) -> Asked<Self> {
        let headings = Headings::new(head, reading);
        if let Some((role, heading)) =
            headings.mapping.given().find(|(_, heading)| headings.headed(heading).is_none())
        {
            let fix = suggest(heading, &headings.names);
            return Err(Question::new(format!(
                "--column {role}={heading}: no column is headed so; {fix}"
            )));
        }
        let mut rows = Cow::Borrowed(rows);
        if headings.has_added() {
            rows.to_mut().iter_mut().for_each(|row| headings.complete(row));
        }
        let is_wanted = |row: &&Row| {
            !noise::is_filler(row, &head.row) && reading.wants(&HeadedRow(&headings, row))
        };
        let mut wanted = Vec::from_iter(rows.iter().filter(is_wanted));
        if head.separator.is_some() {
            refuse_second_table(&wanted, head)?;
        }
        let mut columns = Columns::propose(headings);
        let noise = Noise::new(&columns, Sample(&wanted));
        wanted.retain(|row| noise.kind(row, &columns).is_none());
        let sample = Sample(&wanted);
        rivals::settle(&mut columns, sample)?;
        if !columns.is_complete() {
            return Err(suggestions::ask(&columns, sample).on([head.row.line]));
        }
        let reader = Reader::new(columns, head, sample, reading);
        let mut games = Vec::new();
        for rows in by_match(&reader, wanted.clone())
            .chunk_by(|a, b| reader.match_of(a).is_some_and(|own| Some(own) == reader.match_of(b)))
        {
            games.extend(reader.read(rows)?.into_iter().map(|game| (rows[0], game)));
            reader.step(rows[0])?;
        }
        let columns = &reader.columns;
        let slice = reading.by.as_ref().and_then(|heading| columns.headings.headed(heading));
        let mut unused = columns.unused();
        unused.retain(|&column| Some(column) != slice);
        let is_watched = |&&column: &&usize| {
            let is_rival = Role::headed(&columns.headings.names[column]) == Some(Role::Task);
            (is_rival || checks::may_split(columns, column))
                && !sample.varies(column)
                && !columns.is_own()
        };
        let constants = unused
            .iter()
            .filter(is_watched)
            .filter_map(|&column| Some((column, wanted.first()?.cell(column).to_owned())));
        let constants = constants.collect();
        Evidence { columns, sample, games: &games, unused }.check()?;
        let has_games = games
            .iter()
            .any(|(_, game)| game.result.is_some() && game.names.get(1) != game.names.first());
        let exact_names =
            columns.is_own() || columns.names().is_empty() || spellings_meet(columns, sample);
        drop(games);
        Ok(Self { reader, noise, exact_names, constants, has_games })
    }
}

/// Puts the rows of each match together, in the order of their first rows.
pub fn by_match<R: std::borrow::Borrow<Row>>(reader: &Reader, mut rows: Vec<R>) -> Vec<R> {
    if reader.columns[Role::Match].is_some() {
        let mut firsts = FxHashMap::default();
        rows.sort_by_cached_key(|row| {
            let row = row.borrow();
            reader.match_of(row).map_or(row.number, |own| *firsts.entry(own).or_insert(row.number))
        });
    }
    rows
}

/// The answers that lead to a reading, with the answers to any further question joined to them.
fn workable(
    answers: &[Answer],
    head: &TableHead,
    rows: &[Row],
    reading: &Reading,
    flags: usize,
    tries: &mut usize,
) -> Vec<Answer> {
    let mut found: Vec<Vec<Answer>> = Vec::new();
    for answer in answers {
        let flags = flags + answer.flags.len().clamp(1, 2);
        let Some(reading) =
            answer.applied_to(reading).filter(|_| flags <= MOST_FLAGS && *tries > 0)
        else {
            continue;
        };
        *tries -= 1;
        found.push(match Plan::attempt(head, rows, &reading) {
            Ok(plan) => Vec::from_iter(plan.has_games.then(|| answer.clone())),
            Err(further) => {
                let join = |more: Answer| Answer {
                    meaning: format!("{}, and {}", answer.meaning, more.meaning),
                    flags: [answer.flags.clone(), more.flags].concat(),
                };
                // Each answer gets its share of the tries.
                let mut share = (*tries / 2).max(1).min(*tries);
                *tries -= share;
                let joined = workable(&further.answers, head, rows, &reading, flags, &mut share);
                *tries += share;
                joined.into_iter().map(join).collect()
            }
        });
    }
    // Every answer is shown before any is shown twice.
    let mut all = Vec::from_iter(found.into_iter().enumerate().flat_map(|(at, own)| {
        own.into_iter().enumerate().map(move |(turn, answer)| (turn, at, answer))
    }));
    all.sort_by_key(|&(turn, at, _)| (turn, at));
    all.truncate(MOST_ANSWERS);
    all.sort_by_key(|&(turn, at, _)| (at, turn));
    all.into_iter().map(|(.., answer)| answer).collect()
}

/// Refuses a row of other headings, with rows under it.
fn refuse_second_table(rows: &[&Row], head: &TableHead) -> Asked<()> {
    let has_numbers = |row: &Row| row.cells().any(numbers::is_number);
    for [above, row, below] in rows.array_windows() {
        let follows_gap =
            || row.line > above.line + 1 && !above.has_quotes || above.filled().nth(1).is_none();
        let is_known =
            |cell: &str| Role::headed(cell).is_some() || head.row.cells().any(|own| own == cell);
        let known = || row.filled().filter(|cell| is_known(cell)).count();
        let looks_new = || {
            !has_numbers(row)
                && (has_numbers(below) && follows_gap() && known() > 0
                    || known() == row.filled().count())
        };
        if (follows_gap() || row.len() != above.len() || row.cell(0) == head.row.cell(0))
            && row.filled().nth(1).is_some()
            && looks_new()
        {
            let doubt = format!(
                "a second table starts at line {}; remove it, or save it as a file of its own",
                row.line
            );
            return Err(Question::new(doubt).on([row.line]));
        }
    }
    Ok(())
}

/// Whether two spellings of a name played each other, or the same seat of one deal.
fn spellings_meet(columns: &Columns, sample: Sample) -> bool {
    let mut forms = FxHashMap::<&str, String>::default();
    for name in columns.names().iter().flat_map(|&name| sample.values(Some(name))) {
        forms.insert(name, plain_form(name));
    }
    if forms.len() == rustc_hash::FxHashSet::from_iter(forms.values()).len() {
        return false;
    }
    let labels = Vec::from_iter(
        [Role::Deal, Role::Run, Role::Match, Role::Task]
            .into_iter()
            .filter_map(|role| columns[role]),
    );
    let has_deals =
        labels.len() > usize::from(columns[Role::Task].is_some()) && columns.seats().is_none();
    let mut met = FxHashMap::default();
    sample.0.iter().any(|row| {
        let place = if has_deals { group(row, &labels) } else { row.number };
        columns
            .names()
            .iter()
            .map(|&name| row.cell(name))
            .any(|name| *met.entry((place, &forms[name])).or_insert(name) != name)
    })
}
