//! The rows that are no games, or are not wanted: repeated headings, notes, totals, copies of games,
//! and those that `--where` leaves out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::GAME_IDS;
use super::{Columns, SampleRows, TableRow, is_number};
use crate::base::notice::SkipReason;
use crate::import::Role::*;
use crate::import::repeats::twice;
use crate::import::words::{self, is_among, is_summary, key};

/// The features of deals, and the games with ids, that are remembered.
const MOST_REMEMBERED: usize = 500_000;

/// By a column of `--where` and a hash of a deal: the value that its rows have.
pub type DealValues = FxHashMap<(usize, u64), String>;

/// The rows that `--where` admits, without those that are blank or repeat the headings.
///
/// A game that crashed may report nothing of its input, and must not escape `--where` for that. So
/// it takes the `features` that the other rows of its deal have.
pub fn select<'a>(
    columns: &Columns,
    rows: &'a mut [TableRow],
    features: &mut DealValues,
) -> Vec<&'a TableRow> {
    rows.iter_mut().for_each(|row| columns.complete(row));
    let (deal, used) = (columns.of(&[Deal, Task]), columns.roles.concat());
    let tested = columns.conditions.iter().flat_map(|(_, own)| own).flatten();
    for &at in tested.filter(|at| columns.has(Deal) && !used.contains(at)) {
        let known = rows.iter().filter(|row| !row.cell(at).is_empty());
        for row in known.take(MOST_REMEMBERED.saturating_sub(features.len())) {
            features.entry((at, row.group(&deal))).or_insert_with(|| row.cell(at).into());
        }
    }
    let has_failed = |row: &TableRow| {
        columns.one(Score).is_some_and(|score| !is_number(row.cell(score)))
            || !columns.of(&[Fault, Status]).iter().all(|&at| words::is_fine(row.cell(at)))
    };
    let cell = |row: &'a TableRow, at: usize| match row.cell(at) {
        "" if has_failed(row) => features.get(&(at, row.group(&deal))).map_or("", String::as_str),
        cell => cell,
    };
    let is_wanted = |row: &&'a TableRow| {
        let cell = |column: &Option<usize>| column.map_or("", |at| cell(row, at));
        columns.conditions.iter().all(|(condition, own)| condition.admits(own.iter().map(cell)))
    };
    rows.iter().filter(|row| !is_filler(columns, row)).filter(is_wanted).collect()
}

/// Nothing, a ruled line, the fence around a table copied from Markdown, or the headings again.
#[inline]
fn is_filler(columns: &Columns, row: &TableRow) -> bool {
    let is_rule = |cell: &str| cell.starts_with("```") || cell.chars().all(|c| "-=:_".contains(c));
    let is_heading = |at: usize| key(row.cell(at)) == columns.keys[at];
    let first = row.cell(0);
    !first.starts_with(char::is_alphanumeric) && row.cells().all(is_rule)
        || (first.is_empty() || first.eq_ignore_ascii_case(&columns.names[0]))
            && (0..columns.width).all(is_heading)
}

/// What people put among the games.
#[derive(Default)]
pub struct RowFilter {
    /// The names that have several rows, and are no label of totals.
    agents: FxHashSet<String>,
    /// The count of cells in a whole row.
    width: usize,
    /// If games have ids of their own, the columns that a copy has the same.
    id_columns: Vec<usize>,
    /// By [`TableRow::place`], the second half of a table that is there twice.
    copies: FxHashSet<u64>,
}

impl RowFilter {
    /// Two games may well be alike, so a copy takes more proof: the games' own ids, or that every
    /// row of the `whole` table comes twice, in an order too irregular to be chance.
    pub fn new(columns: &Columns, sample: SampleRows, is_whole: bool) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for &column in &columns[Agent] {
            sample.rows().for_each(|row| *counts.entry(row.cell(column)).or_default() += 1);
        }
        // An agent may well be called `mean`. But it plays about as often as the others, and its
        // score is not the sum or the mean of those above it.
        let most = counts.iter().filter(|own| !is_summary(own.0)).map(|own| *own.1).max();
        counts.retain(|name, count| {
            let is_total = || Some(2 * *count) < most || adds_up(name, columns, sample);
            (*count > 1 || key(name) == "overall") && !(is_summary(name) && is_total())
        });
        let last = sample.0.iter().rfind(|row| !row.is_unended && row.len() > 1);
        let width = last.map_or(columns.width, |row| row.len().min(columns.width));
        let agents = counts.into_keys().map(String::from).collect();
        let mut this = Self { agents, width, ..Self::default() };

        let is_game = |row: &&TableRow| !columns.is_own() && this.kind(row, columns).is_none();
        let (all, rows) =
            (Vec::from_iter(0..columns.width), Vec::from_iter(sample.rows().filter(is_game)));
        let sample = SampleRows(&rows);
        let whole = Vec::from_iter(
            sample.rows().filter(|_| is_whole).map(|row| (row.group(&all), row.trace)),
        );
        let is_id = |&id: &usize| {
            let ids = sample.distinct(&[id]);
            ids == sample.distinct(&all) && ids > sample.distinct(&columns[Agent])
        };
        if columns.open(|key| key == "id" || is_among(key, GAME_IDS)).iter().any(is_id) {
            this.id_columns = all;
        } else if let Some(period) = twice(&whole) {
            this.copies =
                rows.chunks(period).skip(1).step_by(2).flatten().map(|row| row.place).collect();
        }
        this
    }

    /// Why a row is no game, if it is none. `seen` has the earlier games with ids.
    #[inline]
    pub fn skip_reason(
        &self,
        row: &TableRow,
        columns: &Columns,
        seen: &mut FxHashSet<u64>,
    ) -> Option<SkipReason> {
        let mut is_seen = |game| {
            if seen.len() < MOST_REMEMBERED { !seen.insert(game) } else { seen.contains(&game) }
        };
        self.kind(row, columns).or_else(|| {
            let is_copy = !self.id_columns.is_empty() && is_seen(row.group(&self.id_columns));
            (is_copy || self.copies.contains(&row.place)).then_some(SkipReason::Copy)
        })
    }

    #[inline]
    fn kind(&self, row: &TableRow, columns: &Columns) -> Option<SkipReason> {
        let is_name =
            |&at: &usize| row.cell(at).as_bytes().first().is_some_and(u8::is_ascii_alphabetic);
        let is_whole = !row.is_unended
            && row.len() == columns.width
            && !row.record.as_slice().starts_with('#');
        if columns.is_pgn
            || columns.is_seated() && is_whole && columns[Agent][..2].iter().all(is_name)
        {
            return None;
        }
        let label = row.filled().next()?;
        let is_total = |cell: &str| is_summary(cell) && !self.agents.contains(cell);
        let is_blank = |&name: &usize| row.cell(name).is_empty() || is_number(row.cell(name));
        let cell = |role| row.of(&columns[role]);
        let is_total = match () {
            () if columns.is_own() => is_summary(label) && columns.has(Id),
            () if columns.is_seated() => {
                is_total(label) && columns[Agent][..2].iter().any(is_blank)
            }
            () if [Deal, Run].map(cell).into_iter().any(words::is_statistic) => true,
            () => [label, cell(Agent), cell(Task)].into_iter().any(is_total),
        };
        let outcome = columns.one(Score).or(columns.one(Result)).or(columns.one(Winner));
        let is_note = matches!(label.as_bytes(), [b'#', b' ' | b'{', ..])
            || outcome.is_some_and(|column| (row.len()..columns.width).contains(&column))
            || columns.width > 1 && row.filled().nth(1).is_none() && !is_number(label);
        match () {
            () if is_total => Some(SkipReason::Totals),
            () if row.is_unended && self.is_cut_short(row, columns) => Some(SkipReason::Torn),
            () => (is_note && !self.agents.contains(label)).then_some(SkipReason::Note),
        }
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: &TableRow, columns: &Columns) -> bool {
        let (last, cell) = (Some(row.len() - 1), row.cell(row.len() - 1));
        let is_cut_trace =
            cell.starts_with('t') && cell.len() < crate::model::Trace::EMPTY.cell().len();
        row.len() < self.width
            || last == columns.one(Trace) && columns.is_own() && is_cut_trace
            || last == columns.one(Result) && words::is_cut_result(cell)
    }
}

/// Whether the first row of this name has the sum or the mean of the scores above it.
fn adds_up(name: &str, columns: &Columns, sample: SampleRows) -> bool {
    let first = sample.rows().position(|row| row.of(&columns[Agent]) == name);
    let Some((first, score)) = first.zip(columns.one(Score)) else { return false };
    let mut above = SampleRows(&sample.0[..=first]).numbers(score);
    let (own, sum) = (above.pop().unwrap_or(f64::NAN), above.iter().sum::<f64>());
    let is_close = |total: f64| (total - own).abs() < 0.01 * total.abs();
    above.len() > 1 && (is_close(sum) || is_close(sum / above.len() as f64))
}
