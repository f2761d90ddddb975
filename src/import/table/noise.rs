//! What people put among the games: repeated headings, notes, totals, and copies of games.

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::{Columns, Layout};
use super::numbers;
use super::row::Row;
use super::sample::{Sample, group};
use crate::base::notice::SkipReason;
use crate::import::role::{Role, is_among, key};
use crate::import::words::{self, is_summary};
use crate::model::Trace;

/// Headings of columns that may tell one game from another.
pub const GAME_IDS: &str =
    "match matchid gameid gameno gamenumber battle battleid duel table tableid uuid";

/// Whether a row says nothing, so that it needs no mention: it is blank, or repeats the headings.
#[inline]
pub fn is_filler(row: &Row, headings: &Row) -> bool {
    row.is_decoration()
        || row.cell(0).eq_ignore_ascii_case(headings.cell(0))
            && row.filled().map(key).eq(headings.filled().map(key))
}

#[derive(Default)]
pub struct Noise {
    /// The agents that have several rows, or are named like a total and are none.
    agents: FxHashSet<String>,
    /// By [`Row::number`].
    copies: FxHashSet<u64>,
    /// The fewest cells that a row before the last has.
    width: usize,
}

impl Noise {
    pub fn new(columns: &Columns, sample: Sample) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for row in sample.0 {
            columns
                .names()
                .iter()
                .for_each(|&name| *counts.entry(row.cell(name)).or_default() += 1);
        }
        // An agent may well be called `mean`. But it plays about as often as the others, and its
        // score is not the sum or the mean of those above it.
        let others = counts.iter().filter(|(name, _)| !is_summary(name)).map(|(_, &count)| count);
        let most = others.max().unwrap_or(0);
        let is_agent = |name: &str, count: usize| match is_summary(name) {
            true => {
                2 * count >= most
                    && (count > 1 || key(name) == "overall")
                    && !adds_up(name, columns, sample)
            }
            false => count > 1,
        };
        let agents = counts.iter().filter(|(name, count)| is_agent(name, **count));
        let whole = sample.0.iter().rev().filter(|row| !row.is_unended && row.len() > 1);
        let mut noise = Self {
            agents: agents.map(|(&name, _)| name.to_owned()).collect(),
            width: whole
                .map(|row| row.len())
                .next()
                .unwrap_or(usize::MAX)
                .min(columns.headings.width),
            ..Self::default()
        };
        if !columns.is_own() {
            let games = Vec::from_iter(
                sample.0.iter().copied().filter(|row| noise.kind(row, columns).is_none()),
            );
            noise.copies = copies(columns, Sample(&games));
        }
        noise
    }

    /// Why a row is no game, if it is none.
    #[inline]
    pub fn kind(&self, row: &Row, columns: &Columns) -> Option<SkipReason> {
        let label = row.label();
        if row.is_unended && !is_summary(label) && self.is_cut_short(row, columns) {
            return Some(SkipReason::Torn);
        }
        let is_stranger = |name: &str| !self.agents.contains(name);
        let is_lone = || {
            columns.headings.width > 1
                && row.filled().nth(1).is_none()
                && !numbers::is_number(label)
        };
        let lacks = |column: Option<usize>| {
            column.is_some_and(|at| at >= row.len() && at < columns.headings.width)
        };
        let is_short = || lacks(columns[Role::Score].or(columns.result()).or(columns.winner()));
        if (label.starts_with("# ") || label.starts_with("#{") || is_lone() || is_short())
            && is_stranger(label)
        {
            return Some(if is_summary(label) { SkipReason::Totals } else { SkipReason::Note });
        }
        let names = columns.names();
        let is_total = match &columns.layout {
            _ if columns.is_own() => is_summary(label) && columns[Role::Id].is_some(),
            Layout::Seats(_) => {
                let is_blank =
                    |&name: &usize| row.cell(name).is_empty() || numbers::is_number(row.cell(name));
                is_summary(label) && is_stranger(label) && names[..2].iter().any(is_blank)
            }
            _ => {
                let others = [Role::Agent, Role::Deal, Role::Task, Role::Run]
                    .map(|role| row.optional(columns[role]));
                [label].into_iter().chain(others).any(|cell| is_summary(cell) && is_stranger(cell))
            }
        };
        let is_copy = || !self.copies.is_empty() && self.copies.contains(&row.number);
        is_total.then_some(SkipReason::Totals).or_else(|| is_copy().then_some(SkipReason::Copy))
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: &Row, columns: &Columns) -> bool {
        let last = Some(row.len() - 1);
        let cell = row.optional(last);
        row.len() < self.width
            || columns.is_own()
                && last == columns.trace
                && cell.starts_with('t')
                && cell.len() < Trace::EMPTY.cell().len()
            || last == columns.result() && words::is_cut_result(cell)
    }
}

/// Whether the first row of this name has the sum or the mean of the scores above it.
fn adds_up(name: &str, columns: &Columns, sample: Sample) -> bool {
    let first =
        sample.0.iter().position(|row| row.optional(columns[Role::Agent]) == name).unwrap_or(0);
    let scores = sample.0[..=first]
        .iter()
        .filter_map(|row| words::number(row.optional(columns[Role::Score])));
    let scores = Vec::from_iter(scores);
    let Some((own, above)) = scores.split_last().filter(|(_, above)| above.len() > 1) else {
        return false;
    };
    let sum: f64 = above.iter().sum();
    [sum, sum / above.len() as f64].iter().any(|total| (total - own).abs() < 0.01 * total.abs())
}

/// The rows that list a game again. Two games may well be alike, so that takes more proof: the
/// games' own ids, or that every row comes twice, in an order too irregular to be chance.
fn copies(columns: &Columns, sample: Sample) -> FxHashSet<u64> {
    let all = Vec::from_iter(0..columns.headings.width);
    let rows = Vec::from_iter(sample.0.iter().map(|row| group(row, &all)));
    let distinct = FxHashSet::from_iter(&rows).len();
    let mut ids = columns.headings.open(|key| key == "id" || is_among(key, GAME_IDS));
    let names = sample.distinct(columns.names());
    let has_ids = ids.any(|id| sample.distinct(&[id]) == distinct && distinct > names);
    let mut seen = FxHashSet::default();
    let half = rows.len() / 2;
    let firsts = Vec::from_iter(rows.iter().copied().step_by(2));
    let is_repeated = rows[..half] == rows[half..] && is_irregular(&rows[..half]);
    let is_doubled =
        rows.chunks(2).all(|pair| pair.get(1) == Some(&pair[0])) && is_irregular(&firsts);
    let is_copy = |&at: &usize| {
        has_ids && !seen.insert(rows[at]) || is_repeated && at >= half || is_doubled && at % 2 == 1
    };
    (0..rows.len()).filter(is_copy).map(|at| sample.0[at].number).collect()
}

/// Whether many items differ from both their neighbours, and no pattern repeats.
fn is_irregular(items: &[u64]) -> bool {
    let is_periodic = |period: usize| items[period..] == items[..items.len() - period];
    items.chunk_by(u64::eq).filter(|same| same.len() == 1).count() >= 10
        && !(1..=items.len() / 2).any(is_periodic)
}
