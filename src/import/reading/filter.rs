//! The rows that are no games, or are not wanted: repeated headings, notes, totals, copies of games,
//! and those that `--where` leaves out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{is_statistic, is_summary, key};
use super::*;
use crate::base::notice::SkipReason;
use crate::import::numbers::is_number;
use crate::import::repeats::twice;
use crate::import::table::RowPlace;
use crate::model;

/// The features of deals, and the games with ids, that are remembered.
const MOST_REMEMBERED: usize = 500_000;

/// What has to be remembered from one part of a table to the next.
#[derive(Default)]
pub struct RowFilter {
    /// By a column of `--where` and a deal: the value that its rows have.
    features: FxHashMap<(Option<usize>, u64), String>,
    /// The games with ids.
    games: FxHashSet<u64>,
}

impl RowFilter {
    /// The rows to keep. The first few have `passed` already.
    pub fn rows(&mut self, table: &TextTable, passed: usize) -> Asked<Vec<usize>> {
        let (reading, mut rows) = (Reading::propose(table), Vec::from_iter(passed..table.len()));
        self.select(&reading, &mut rows);
        if !reading.is_pgn() {
            reading.drop_remarks(&mut rows)?;
        } else if table.is_unended
            && let Some(row) = rows.pop_if(|row| *row + 1 == table.len())
        {
            table.skip(SkipReason::Torn, table.rows[row].line);
        }
        if !reading.is_own() {
            self.drop_copies(&reading, &mut rows, passed == 0 && table.is_last);
        }
        rows.splice(..0, 0..passed);
        Ok(rows)
    }

    /// Applies `--where`. A game that crashed may report nothing of its input, and must not escape
    /// for that. So it takes the features that the other rows of its deal have.
    fn select(&mut self, reading: &Reading, rows: &mut Vec<usize>) {
        let has_failed = |row| {
            reading.one(Score).is_some_and(|score| !is_number(score.cell(row)))
                || !reading.of(&[Fault, Status]).iter().all(|own| words::is_fine(own.cell(row)))
        };
        for condition in &reading.table.options.conditions {
            let columns = Vec::from_iter(condition.columns().map(|own| reading.table.headed(own)));
            let (deals, used) = (reading.groups(&[Deal, Task]).0, reading.roles.concat());
            for column in
                columns.iter().flatten().filter(|own| reading.has(Deal) && !used.contains(own))
            {
                let known = reading.table.rows().filter(|&row| column.code(row) > 0);
                for row in known.take(MOST_REMEMBERED.saturating_sub(self.features.len())) {
                    self.features
                        .entry((column.place, deals[row]))
                        .or_insert(column.cell(row).into());
                }
            }
            rows.retain(|&row| {
                let feature = |own: &TextColumn| self.features.get(&(own.place, deals[row]));
                condition.admits(columns.iter().map(|column| match column {
                    Some(own) if own.code(row) == 0 && has_failed(row) => {
                        feature(own).map_or("", |own| own)
                    }
                    column => column.map_or("", |own| own.cell(row)),
                }))
            });
        }
    }

    /// Two games may well be alike, so a copy takes more proof: the games' own ids, or that every
    /// row of a `whole` table comes twice, in an order too irregular to be chance.
    fn drop_copies(&mut self, reading: &Reading, rows: &mut Vec<usize>, is_whole: bool) {
        let (table, games) = (reading.table, reading.table.copies().0);
        let distinct = |keys: &[u64]| FxHashSet::from_iter(rows.iter().map(|&row| keys[row])).len();
        let is_id = |id: &&TextColumn| {
            let ids = distinct(&table.groups(&[id]).0);
            ids == distinct(&games) && ids > distinct(&reading.groups(&[Agent]).0)
        };
        let has_ids = reading.open(|own| own.is("id") || own.is(GAME_IDS)).iter().any(is_id);
        let period = is_whole.then(|| twice(&Vec::from_iter(rows.iter().map(|&row| games[row]))));
        let mut places = 0..;
        rows.retain(|&row| {
            let is_copy = match (has_ids, period.flatten().zip(places.next())) {
                (true, _) if self.games.len() < MOST_REMEMBERED => !self.games.insert(games[row]),
                (true, _) => self.games.contains(&games[row]),
                (_, twice) => twice.is_some_and(|(period, place)| place / period % 2 == 1),
            };
            is_copy.then(|| table.skip(SkipReason::Copy, table.rows[row].line)).is_none()
        });
    }
}

impl Reading<'_> {
    /// Drops what people put among the games. Only rows with an odd shape or label are looked at.
    fn drop_remarks(&self, rows: &mut Vec<usize>) -> Asked<()> {
        let (table, places) = (self.table, &self.table.rows);
        let mut is_odd = vec![false; table.len()];
        for column in table.columns.iter().take(2).chain(self.of(&[Agent, Deal, Run, Task])) {
            let is_odd_label = column.parsed(|cell| {
                let is_label = cell.starts_with(char::is_alphanumeric) && !is_statistic(cell);
                !is_label || cell.eq_ignore_ascii_case(&column.name)
            });
            is_odd.iter_mut().zip(0..).for_each(|(is_odd, row)| *is_odd |= is_odd_label(row));
        }
        let (agents, mut doubt) = (self.regular_agents(), None);
        rows.retain(|&row| {
            let (place, above) = (places[row], places[row.saturating_sub(1)]);
            let follows_gap = place.line > above.line + 1 || place.width != above.width;
            let is_plain = !is_odd[row] && !follows_gap && row + 1 < table.len();
            if is_plain
                && place.line >= table.heading_line
                && place.width as usize >= table.columns.len()
            {
                return true;
            } else if self.is_filler(row) {
                return false;
            } else if place.line < table.heading_line {
                doubt = doubt.take().or(self.game_above_headings(row));
                return false;
            }
            doubt = doubt.take().or_else(|| self.second_table(row, follows_gap));
            self.remark(row, &agents).inspect(|&reason| table.skip(reason, place.line)).is_none()
        });
        doubt.map_or(Ok(()), Err)
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = &str> {
        self.table.cells(row).chain([self.table.left_over.cell(row)]).filter(|own| !own.is_empty())
    }

    /// Nothing, a ruled line, the fence around a table copied from Markdown, or the headings again.
    fn is_filler(&self, row: usize) -> bool {
        let is_rule =
            |cell: &str| cell.starts_with("```") || cell.chars().all(|c| "-=:_".contains(c));
        self.filled(row).all(is_rule)
            || self.table.columns.iter().all(|own| key(own.cell(row)) == own.key)
    }

    /// Sorting a sheet can move its headings down among the games, and so a game above them.
    fn game_above_headings(&self, row: usize) -> Option<Question> {
        let is_played = |game: &RowGame| game.result.is_some() && game.remark.is_none();
        (self.filled(row).count() > 1 && self.games(row).iter().any(is_played)).then_some(())?;
        let mut below =
            self.table.rows().filter(|&at| self.table.rows[at].line > self.table.heading_line);
        if below.any(|other| self[Agent].iter().any(|name| name.code(other) == name.code(row))) {
            return Some(
                question!("this game is above the headings; move them to the top").on([row]),
            );
        }
        self.table.skip(SkipReason::Note, self.table.rows[row].line);
        None
    }

    fn second_table(&self, row: usize, follows_gap: bool) -> Option<Question> {
        let (table, first) = (self.table, self.table.columns.first()?);
        let is_within = table.format != FileFormat::Json && (1..table.len() - 1).contains(&row);
        (is_within && (follows_gap || first.cell(row) == first.name)).then_some(())?;
        let has_numbers = |row| self.filled(row).any(|cell| words::number(cell).is_some());
        let is_known =
            |cell| Role::headed(cell).is_some() || table.columns.iter().any(|own| own.name == cell);
        let are_headings = self.filled(row).nth(1).is_some()
            && !has_numbers(row)
            && (self.filled(row).all(is_known)
                || self.filled(row).any(is_known) && has_numbers(row + 1));
        let line = table.rows[row].line;
        are_headings.then(|| question!("a second table starts at line {line}; remove it").on([row]))
    }

    /// The names that have several rows. One may well be `mean`, if it plays about as often as the
    /// others, and its first score is not the sum or the mean of those above.
    fn regular_agents(&self) -> FxHashSet<&str> {
        let mut counts = FxHashMap::<&str, usize>::default();
        for (name, count) in self[Agent].iter().flat_map(|column| column.counts()) {
            *counts.entry(name).or_default() += count;
        }
        let most = counts.iter().filter(|own| !is_summary(own.0)).map(|own| *own.1).max();
        let adds_up = |name| {
            let (score, first) =
                (self.one(Score)?, self.table.rows().find(|&row| self.cell(Agent, row) == name)?);
            let above = Vec::from_iter((0..first).filter_map(|row| score.number(row)));
            let (own, sum) = (score.number(first)?, above.iter().sum::<f64>());
            let is_close = |total: f64| (total - own).abs() < 0.01 * total.abs();
            Some(above.len() > 1 && (is_close(sum) || is_close(sum / above.len() as f64)))
        };
        counts.retain(|&name, count| {
            let is_total =
                is_summary(name) && (Some(2 * *count) < most || adds_up(name) == Some(true));
            (*count > 1 || key(name) == "overall") && !is_total
        });
        counts.into_keys().collect()
    }

    /// Why a row is no game, if it is none.
    fn remark(&self, row: usize, agents: &FxHashSet<&str>) -> Option<SkipReason> {
        let (table, label) = (self.table, self.filled(row).next()?);
        let is_total = |cell: &str| is_summary(cell) && !agents.contains(cell);
        let is_blank = |name: &&TextColumn| name.code(row) == 0 || is_number(name.cell(row));
        let is_total = match () {
            () if self.is_own() => is_summary(label) && self.has(Id),
            () if self.is_seated() => is_total(label) && self[Agent][..2].iter().any(is_blank),
            () if [Deal, Run].iter().any(|&role| is_statistic(self.cell(role, row))) => true,
            () => [label, self.cell(Agent, row), self.cell(Task, row)].into_iter().any(is_total),
        };
        let (width, outcome) = (table.rows[row].width as usize, [Score, Result, Winner]);
        let outcome = outcome.into_iter().find_map(|role| self.one(role)?.place);
        let is_note = matches!(label.as_bytes(), [b'#', b' ' | b'{', ..])
            || outcome >= Some(width)
            || table.columns.len() > 1 && self.filled(row).nth(1).is_none() && !is_number(label);
        match () {
            () if is_total => Some(SkipReason::Totals),
            () if table.is_unended && row + 1 == table.len() && self.is_cut_short(row) => {
                Some(SkipReason::Torn)
            }
            () => (is_note && !agents.contains(label)).then_some(SkipReason::Note),
        }
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: usize) -> bool {
        let (columns, places) = (&self.table.columns, &self.table.rows);
        let is_whole = |own: &&RowPlace| own.width > 1 && own.line > self.table.heading_line;
        let usual =
            places[..row].iter().rfind(is_whole).map_or(usize::MAX, |own| own.width as usize);
        let width = places[row].width as usize;
        let last = |role| {
            self.one(role).filter(|own| own.place == Some(width - 1)).map(|own| own.cell(row))
        };
        let is_cut_trace =
            |own: &str| own.starts_with('t') && own.len() < model::Trace::EMPTY.cell().len();
        width < usual.min(columns.len())
            || self.is_own() && last(Trace).is_some_and(is_cut_trace)
            || last(Result).is_some_and(words::is_cut_result)
    }
}
