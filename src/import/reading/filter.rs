//! The rows that are no games, or are not wanted: repeated headings, notes, totals, copies of games,
//! and those that `--where` leaves out.

use super::words::{is_statistic, is_summary};
use super::*;
use crate::import::table::RowPlace;

/// The features of deals, and the games with ids, that are remembered.
const MOST_REMEMBERED: usize = 500_000;

/// What has to be remembered from one part of a table to the next.
#[derive(Default)]
pub struct RowFilter {
    /// By a column of `--where` and a deal: the value that its rows have.
    features: FxHashMap<(Option<usize>, u64), String>,
    /// The games with ids.
    games: FxHashSet<u64>,
    /// A hash of each row.
    hashes: Vec<u8>,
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
            self.drop_copies(&reading, &mut rows)?;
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
    /// row comes twice, in an order too irregular to be chance.
    fn drop_copies(&mut self, reading: &Reading, rows: &mut Vec<usize>) -> Asked<()> {
        let (table, games) = (reading.table, reading.table.copies().0);
        let distinct = |keys: &[u64]| FxHashSet::from_iter(rows.iter().map(|&row| keys[row])).len();
        let is_id = |id: &&TextColumn| {
            let ids = distinct(&table.groups(&[id]).0);
            ids == distinct(&games) && ids > distinct(&reading.groups(&[Agent]).0)
        };
        let has_ids = reading.open(|own| own.is("id") || own.is(GAME_IDS)).iter().any(is_id);
        self.hashes.extend(rows.iter().map(|&row| (games[row] >> 56) as u8));
        let period = (table.is_last && !has_ids).then(|| twice(&self.hashes)).flatten();
        if period.is_some() && self.hashes.len() > rows.len() {
            return Err(question!("every row is there twice; remove the copies"));
        }
        let mut places = 0..;
        rows.retain(|&row| {
            let is_copy = match (has_ids, period.zip(places.next())) {
                (true, _) if self.games.len() < MOST_REMEMBERED => !self.games.insert(games[row]),
                (true, _) => self.games.contains(&games[row]),
                (_, twice) => twice.is_some_and(|(period, place)| place / period % 2 == 1),
            };
            is_copy.then(|| table.skip(SkipReason::Copy, table.rows[row].line)).is_none()
        });
        Ok(())
    }
}

/// Whether a list is two copies of an irregular one, in turn or item by item. Returns the period at
/// which originals and copies take turns.
fn twice(items: &[u8]) -> Option<usize> {
    // Many items differ from both their neighbours, and no pattern repeats.
    let is_irregular = |items: &[u8]| {
        let is_periodic = |period: usize| items[period..] == items[..items.len() - period];
        let lone = items.chunk_by(u8::eq).filter(|same| same.len() == 1).count();
        lone >= 8 && !(1..=1_000.min(items.len() / 2)).any(is_periodic)
    };
    let (first, second) = items.split_at(items.len() / 2);
    let is_doubled = items.chunks(2).all(|pair| pair.get(1) == pair.first())
        && is_irregular(&Vec::from_iter(items.iter().copied().step_by(2)));
    (first == second && is_irregular(first)).then_some(first.len()).or(is_doubled.then_some(1))
}

impl Reading<'_> {
    /// Drops what people put among the games. Only rows with an odd shape or label are looked at.
    fn drop_remarks(&self, rows: &mut Vec<usize>) -> Asked<()> {
        let (table, places) = (self.table, &self.table.rows);
        let mut is_odd = vec![false; table.len()];
        for column in table.columns.iter().take(2).chain(self.of(&[Agent, Deal, Run, Task])) {
            let is_odd_label = column.parsed(|cell| {
                let is_label = cell.starts_with(char::is_alphanumeric)
                    && !is_statistic(cell)
                    && subtotal_of(cell).is_none();
                let mut headings = table.columns.iter().take(4).chain([column]);
                !is_label || headings.any(|own| cell.eq_ignore_ascii_case(&own.name))
            });
            is_odd.iter_mut().zip(0..).for_each(|(is_odd, row)| *is_odd |= is_odd_label(row));
        }
        let (agents, mut doubt) = (self.regular_agents(), None);
        rows.retain(|&row| {
            let (place, above) = (places[row], places[row.saturating_sub(1)]);
            let follows_gap = place.line > above.line + 1 || place.surplus != above.surplus;
            let is_inner = place.line >= table.heading_line && row + 1 < table.len();
            if is_inner && !is_odd[row] && !follows_gap && place.surplus == 0 {
                return true;
            }
            let is_game = self.is_game(row, follows_gap, &agents);
            is_game.map_err(|question| _ = doubt.get_or_insert(question.on([row]))) == Ok(true)
        });
        doubt.map_or(Ok(()), Err)
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = &str> {
        self.table.cells(row).filter(|cell| !cell.is_empty())
    }

    /// Looks at an odd row, and counts it if it is left out.
    fn is_game(&self, row: usize, follows_gap: bool, agents: &FxHashSet<&str>) -> Asked<bool> {
        let (table, RowPlace { line, surplus, .. }) = (self.table, self.table.rows[row]);
        // Nothing, a ruled line, the fence around a table copied from Markdown, or the headings again.
        let is_rule = |own: &str| own.starts_with("```") || own.chars().all(|c| "-=:_".contains(c));
        if self.repeats_headings(row) || self.filled(row).all(is_rule) {
            return Ok(false);
        } else if line < table.heading_line {
            return self.check_above_headings(row, agents).map(|()| false);
        }
        self.check_second_table(row, follows_gap, agents)?;
        let remark = self.remark(row, agents).inspect(|&reason| table.skip(reason, line));
        if remark.is_none() && surplus > 0 {
            return Err(question!(
                "the row has {} cells under {} headings; put quotes around a name or number that \
                 holds the separator",
                table.columns.len() + surplus as usize,
                table.columns.len()
            ));
        }
        Ok(remark.is_none())
    }

    fn repeats_headings(&self, row: usize) -> bool {
        self.table.columns.iter().all(|own| key(own.cell(row)) == own.key)
    }

    /// Sorting a sheet can move its headings down among the games.
    fn check_above_headings(&self, row: usize, agents: &FxHashSet<&str>) -> Asked<()> {
        let is_played = |game: &RowGame| game.result.is_some() && game.remark.is_none();
        if self.filled(row).count() > 1 && self.games(row).iter().any(is_played) {
            if self[Agent].iter().any(|name| agents.contains(name.cell(row))) {
                return Err(question!("this game is above the headings; move them to the top"));
            }
            self.table.skip(SkipReason::Note, self.table.rows[row].line);
        }
        Ok(())
    }

    /// Asks if a row starts another table: with new headings, or as the title of one.
    fn check_second_table(
        &self,
        row: usize,
        follows_gap: bool,
        agents: &FxHashSet<&str>,
    ) -> Asked<()> {
        let (table, RowPlace { line, number, .. }) = (self.table, self.table.rows[row]);
        let question = |fix| question!("a second table starts at line {line}; {fix}");
        let label = table.columns.first().map_or("", |own| own.cell(row));
        let is_title = self.filled(row).count() == 1 && self.remark(row, agents).is_some();
        let is_apart = follows_gap || table.columns.iter().any(|own| own.name == label);
        if (self.is_complete() || self.has(Deal)) && is_apart && self.are_headings(row) {
            Err(question("remove it"))
        } else if is_title
            && self.repeats_headings(row + 1)
            && !self.has(Agent)
            && !label.starts_with('#')
        {
            Err(question("put the titles in a column headed agent, or give each table a file"))
        } else if is_title && self.heads_summary(row, agents) {
            Err(question("its rows may sum up those above").or([
                Answer::new("--where", format!("row < {number}"), "they are no games"),
                Answer::new("--where", format!("row != {number}"), "they are games too"),
            ]))
        } else {
            Ok(())
        }
    }

    /// Whether the rows below a title would count as games, and may be a summary: the title says so,
    /// or a solo table ends there with one more row for some of its agents.
    fn heads_summary(&self, title: usize, agents: &FxHashSet<&str>) -> bool {
        let below = (title + 1..self.table.len()).filter(|&row| self.filled(row).count() > 1);
        let games = below.take(agents.len() + 2).filter(|&row| self.remark(row, agents).is_none());
        let names = Vec::from_iter(games.map(|row| self.cell(Agent, row)));
        let are_last = self.table.is_last && names.iter().all(|name| agents.contains(name));
        let says_so = self.filled(title).flat_map(|cell| cell.split(' ')).any(is_summary);
        !names.is_empty()
            && title > 1
            && (says_so
                || are_last
                    && 2 * names.len() <= title
                    && FxHashSet::from_iter(&names).len() == names.len())
    }

    fn are_headings(&self, row: usize) -> bool {
        let has_numbers = |row| self.filled(row).any(is_number);
        let is_known = |cell| {
            Role::headed(cell).is_some() || self.table.columns.iter().any(|own| own.name == cell)
        };
        (self.table.format != FileFormat::Json && (1..self.table.len() - 1).contains(&row))
            && (self.filled(row).count() > 1 && !has_numbers(row))
            && (self.filled(row).all(is_known)
                || self.filled(row).any(is_known) && has_numbers(row + 1))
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
        let is_subtotal = |cell| subtotal_of(cell).is_some_and(|name| agents.contains(name));
        let is_total = |cell| (is_summary(cell) || is_subtotal(cell)) && !agents.contains(cell);
        let is_blank = |name: &&TextColumn| name.code(row) == 0 || is_number(name.cell(row));
        let is_total = match () {
            () if self.is_own() => is_summary(label) && self.has(Id),
            () if self.is_seated() => is_total(label) && self[Agent][..2].iter().any(is_blank),
            () if [Deal, Run].iter().any(|&role| is_statistic(self.cell(role, row))) => true,
            () => [label, self.cell(Agent, row), self.cell(Task, row)].into_iter().any(is_total),
        };
        let width = table.columns.len().saturating_add_signed(table.rows[row].surplus as isize);
        let outcome = [Score, Result, Winner].into_iter().find_map(|role| self.one(role)?.place);
        let is_last = table.is_unended && row + 1 == table.len();
        let is_note = matches!(label.as_bytes(), [b'#', b' ' | b'{', ..])
            || outcome >= Some(width)
            || table.columns.len() > 1 && self.filled(row).nth(1).is_none() && !is_number(label);
        match () {
            () if is_total => Some(SkipReason::Totals),
            () if is_last && self.is_cut_short(row, width) => Some(SkipReason::Torn),
            () => (is_note && !agents.contains(label)).then_some(SkipReason::Note),
        }
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: usize, width: usize) -> bool {
        let is_whole = |&at: &usize| {
            self.filled(at).count() > 1 && self.table.rows[at].line > self.table.heading_line
        };
        let usual = (0..row).rfind(is_whole).map_or(0, |at| self.table.rows[at].surplus.min(0));
        let is_last =
            |role| self.one(role).is_some_and(|own| own.place.map(|at| at + 1) == Some(width));
        let (trace, whole) = (self.cell(Trace, row), model::Trace::EMPTY.cell().len());
        self.table.rows[row].surplus < usual
            || self.is_own() && is_last(Trace) && trace.starts_with('t') && trace.len() < whole
            || is_last(Result) && words::is_cut_result(self.cell(Result, row))
    }
}

/// The `oak` of a spreadsheet's `oak Total`.
fn subtotal_of(label: &str) -> Option<&str> {
    label.rsplit_once(' ').filter(|(_, word)| is_summary(word)).map(|(name, _)| name)
}
