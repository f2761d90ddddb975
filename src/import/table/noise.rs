//! What people put among the games: repeated headings, notes, totals, and copies of games.

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::Columns;
use super::numbers::is_number;
use super::row::Row;
use super::sample::{Sample, group};
use crate::base::notice::SkipReason;
use crate::import::role::{Role, is_among, key};
use crate::import::words::{self, is_summary};
use crate::model::Trace;

/// Headings of columns that may tell one game from another.
pub const GAME_IDS: &str = "match matchid gameid gameno gameidx battle battleid duel table uuid";

/// Whether a row says nothing, so that it needs no mention: it is blank, or repeats the headings.
#[inline]
pub fn is_filler(row: &Row, headings: &Row) -> bool {
    let starts_alike = row.cell(0).eq_ignore_ascii_case(headings.cell(0));
    row.is_decoration() || starts_alike && row.filled().map(key).eq(headings.filled().map(key))
}

pub struct Noise {
    /// The names that have several rows, and are no label of totals.
    agents: FxHashSet<String>,
    /// By [`Row::number`].
    copies: FxHashSet<u64>,
    /// The count of cells in a whole row.
    width: usize,
}

impl Noise {
    pub fn new(columns: &Columns, sample: Sample) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for &column in columns.players() {
            sample.rows().for_each(|row| *counts.entry(row.cell(column)).or_default() += 1);
        }
        // An agent may well be called `mean`. But it plays about as often as the others, and its
        // score is not the sum or the mean of those above it.
        let most = counts.iter().filter(|own| !is_summary(own.0)).map(|own| *own.1).max();
        counts.retain(|name, count| {
            let is_total = || Some(2 * *count) < most || adds_up(name, columns, sample);
            (*count > 1 || key(name) == "overall") && !(is_summary(name) && is_total())
        });
        let whole = sample.rows().filter(|row| !row.is_unended && row.len() > 1).last();
        let width = whole.map_or(columns.width, Row::len).min(columns.width);
        let agents = counts.into_keys().map(String::from).collect();
        let noise = Self { agents, copies: FxHashSet::default(), width };
        let is_game = |row: &&Row| !columns.is_own() && noise.kind(row, columns).is_none();
        let copies = copies(columns, Sample(&Vec::from_iter(sample.rows().filter(is_game))));
        Self { copies, ..noise }
    }

    /// Why a row is no game, if it is none.
    #[inline]
    pub fn kind(&self, row: &Row, columns: &Columns) -> Option<SkipReason> {
        let label = row.label();
        let is_total = |cell: &str| is_summary(cell) && !self.agents.contains(cell);
        let is_blank = |&name: &usize| row.cell(name).is_empty() || is_number(row.cell(name));
        let is_total = match &columns.seats {
            _ if columns.is_own() => is_summary(label) && columns[Role::Id].is_some(),
            Some(seats) => is_total(label) && seats.names[..2].iter().any(is_blank),
            None => {
                let mut labels =
                    [Role::Deal, Role::Run].map(|role| row.optional(columns[role])).into_iter();
                let others =
                    [label, row.optional(columns[Role::Agent]), row.optional(columns[Role::Task])];
                others.into_iter().any(is_total) || labels.any(words::is_statistic)
            }
        };
        let outcome = columns[Role::Score].or(columns.result()).or(columns.winner());
        let is_note = label.starts_with("# ")
            || label.starts_with("#{")
            || outcome.is_some_and(|column| (row.len()..columns.width).contains(&column))
            || columns.width > 1 && row.filled().nth(1).is_none() && !is_number(label);
        match () {
            () if is_total => Some(SkipReason::Totals),
            () if row.is_unended && self.is_cut_short(row, columns) => Some(SkipReason::Torn),
            () if is_note && !self.agents.contains(label) => Some(SkipReason::Note),
            () => self.copies.contains(&row.number).then_some(SkipReason::Copy),
        }
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: &Row, columns: &Columns) -> bool {
        let (last, cell) = (Some(row.len() - 1), row.cell(row.len() - 1));
        let is_cut_trace = cell.starts_with('t') && cell.len() < Trace::EMPTY.cell().len();
        row.len() < self.width
            || last == columns.trace && columns.is_own() && is_cut_trace
            || last == columns.result() && words::is_cut_result(cell)
    }
}

/// Whether the first row of this name has the sum or the mean of the scores above it.
fn adds_up(name: &str, columns: &Columns, sample: Sample) -> bool {
    let first = sample.rows().position(|row| row.optional(columns[Role::Agent]) == name);
    let Some((first, score)) = first.zip(columns[Role::Score]) else { return false };
    let mut above = Sample(&sample.0[..=first]).numbers(score);
    let (own, sum) = (above.pop().unwrap_or(f64::NAN), above.iter().sum::<f64>());
    let is_close = |total: f64| (total - own).abs() < 0.01 * total.abs();
    above.len() > 1 && (is_close(sum) || is_close(sum / above.len() as f64))
}

/// The rows that list a game again. Two games may well be alike, so that takes more proof: the
/// games' own ids, or that every row comes twice, in an order too irregular to be chance.
fn copies(columns: &Columns, sample: Sample) -> FxHashSet<u64> {
    let all = Vec::from_iter(0..columns.width);
    let rows = Vec::from_iter(sample.rows().map(|row| group(row, &all)));
    let (distinct, half) = (sample.distinct(&all), rows.len() / 2);
    let ids = columns.open(|key| key == "id" || is_among(key, GAME_IDS));
    let has_ids = ids.iter().any(|&id| sample.distinct(&[id]) == distinct)
        && distinct > sample.distinct(columns.players());
    let is_repeated = rows[..half] == rows[half..] && is_irregular(&rows[..half]);
    let is_doubled = rows.chunks(2).all(|pair| pair.get(1) == pair.first())
        && is_irregular(&Vec::from_iter(rows.iter().copied().step_by(2)));
    let mut seen = FxHashSet::default();
    let is_copy = |&at: &usize| {
        has_ids && !seen.insert(rows[at]) || is_repeated && at >= half || is_doubled && at % 2 == 1
    };
    (0..rows.len()).filter(is_copy).map(|at| sample.0[at].number).collect()
}

/// Whether many items differ from both their neighbours, and no pattern repeats.
fn is_irregular(items: &[u64]) -> bool {
    let is_periodic = |period: usize| items[period..] == items[..items.len() - period];
    let lone = items.chunk_by(u64::eq).filter(|same| same.len() == 1).count();
    lone >= 8 && !(1..=items.len() / 2).any(is_periodic)
}
