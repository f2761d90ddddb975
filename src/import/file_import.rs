//! The way of a file's games from their table to the caller: they get agents, a deal and labels.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Role::{self, *};
use super::pairing::{self, UnpairedGame};
use super::reading::{RowFilter, RowSeat};
use super::words::{self, shown};
use super::*;
use crate::base::format::count;
use crate::base::limits::{
    AGENTS_IN_A_FILE, GAMES_HELD, GAMES_IN_FILES, MEGABYTE, METRICS_IN_A_FILE, NAME_CHARACTERS,
    SEATS,
};
use crate::base::notice::{ImportNotice, SkipReason};
use crate::model::{self, AgentId, GameResult, Roster, Seating};

const LOOK_ALIKES_NAMED: usize = 5;
/// Files of 2 MB that have more games than this may unpack to more than the limit.
const PACKED_GAMES: u64 = 500_000;
const TOO_MANY: &str = "there are more games than the limit";
/// The kinds of row whose games are kept, so that the next row of that kind need not be read.
const KINDS_KEPT: usize = 1 << 12;
/// Of the rows of a part, at most one in so many stays as an example, and as many from its end.
const ROWS_PER_EXAMPLE: usize = 32;

/// Takes each finished game.
pub type GameSink<'a> = &'a mut dyn FnMut(&GameResult, GameLabels);

/// The reading of one file.
pub struct FileImport<'a> {
    pub importer: &'a mut Importer,
    pub roster: &'a mut Roster,
    pub sink: GameSink<'a>,
    pub progress: FileProgress,
}

#[derive(Default)]
pub struct FileProgress {
    filter: RowFilter,
    /// The table's first rows are from earlier parts: how many have been read, and the games that
    /// the first of them gave.
    rows_read: usize,
    examples: Vec<String>,
    matches: FxHashSet<u64>,
    /// Games so far, with those that were skipped, and without.
    position: u64,
    finished: u64,
    /// Games that wait for the end of the file to be paired.
    unpaired: Vec<UnpairedGame>,
    look_alikes: usize,
}

/// A part of a table, and what is looked up for each of its games.
struct TablePart<'a> {
    reading: &'a Reading<'a>,
    id: Option<&'a TextColumn>,
    /// For each seat, the agent of each name that has been met.
    agents: Vec<Vec<Option<AgentId>>>,
    /// Whether names that differ only in letter case or spacing are different agents.
    exact_names: bool,
    /// Each metric's column, and its place in the roster.
    metrics: Vec<(&'a TextColumn, usize)>,
    by: Option<&'a TextColumn>,
}

impl FileImport<'_> {
    /// Imports a table, or the next part of it. Some rows stay, to be tested beside those to come.
    pub fn take(&mut self, table: &mut TextTable) -> Asked<()> {
        let options = &table.options;
        table.check_headed(options.mapping.given().map(|(_, heading)| heading))?;
        table.check_headed(options.columns().filter(|_| table.is_last))?;
        let ignored = options.ignored.iter().filter(|heading| table.headed(heading).is_some());
        self.importer.ignored.extend(ignored.cloned());
        self.importer.rows += table.len() as u64;
        let rows = self.progress.filter.rows(table, self.progress.rows_read)?;
        table.keep(&rows);
        if table.len() == 0 && !(table.is_last && table.options.conditions.is_empty()) {
            return if table.is_last { self.finish(table, None) } else { Ok(()) };
        }
        let reading =
            Reading::settle(table).map_err(|own| own.on(self.progress.rows_read..table.len()))?;
        let unread = self.read(&reading)?;
        if table.is_last {
            return self.finish(table, Some(&reading));
        }
        let most = table.len().div_ceil(ROWS_PER_EXAMPLE);
        let (end, mut rows) = (unread.saturating_sub(most), table.examples(most));
        rows.retain(|&row| row < end);
        self.progress.examples = rows.iter().map(|&row| reading.digest(row)).collect();
        self.progress.rows_read = rows.len() + unread - end;
        rows.extend(end..table.len());
        table.keep(&rows);
        Ok(())
    }

    /// Hands on the games of the new rows. Returns the first row that has to wait for the next part.
    fn read(&mut self, reading: &Reading) -> Asked<usize> {
        let (table, progress) = (reading.table, &mut self.progress);
        let rows = progress.rows_read..table.len();
        let has_changed = |&row: &usize| progress.examples[row] != reading.digest(row);
        if let Some(row) = (0..progress.examples.len()).find(has_changed) {
            let doubt = "rows from here on change how those above are read; write all in one way";
            let question = reading.read(&[row], &mut Vec::new()).err();
            return Err(question.unwrap_or(Question::new(doubt)).on(rows));
        }
        if let Some(clash) = &table.file.clash
            && reading.is_long()
            && !reading.has(Agent)
        {
            return Err(Question::clone(clash));
        }
        let part = &mut self.part(reading)?;
        if reading.has(Match) && reading.is_long() {
            return self.read_matches(part, rows);
        }
        let (kinds, mut kept) = (
            reading.kinds().0,
            vec![(None, Vec::new()); KINDS_KEPT.min(table.len()).next_power_of_two()],
        );
        for row in rows {
            let place = kinds[row] as usize & (kept.len() - 1);
            let (kind, games) = &mut kept[place];
            if kind.replace(kinds[row]) != Some(kinds[row]) {
                reading.read(&[row], games).map_err(|question| question.on([row]))?;
            }
            for game in games {
                game.seats.iter_mut().for_each(|seat| seat.row = row);
                self.add(part, row, game).map_err(|question| question.on([row]))?;
            }
        }
        Ok(table.len())
    }

    /// The same, where each row is one seat of a match.
    fn read_matches(&mut self, part: &mut TablePart, rows: Range<usize>) -> Asked<usize> {
        let (reading, mut games) = (part.reading, Vec::new());
        let matches = reading.groups(&[Match, Task, Step]);
        let may_go_on =
            |&row: &usize| !reading.table.is_last && matches.0[row] == matches.0[rows.end - 1];
        let end = rows.end - rows.clone().rev().take(SEATS).take_while(may_go_on).count();
        for mut rows in matches.lists(rows.start..end) {
            if !self.progress.matches.insert(matches.0[rows[0]]) {
                return Err(question!("this row is far from its match; sort the file").on(rows));
            }
            let seat = |row| reading.cell(Starter, row);
            rows.sort_by_key(|&row| {
                (seat(row).parse::<i64>().ok(), words::colour(seat(row)).map(|own| !own))
            });
            let read = reading.read(&rows, &mut games);
            read.and_then(|()| self.add(part, rows[0], &mut games[0]))
                .map_err(|own| own.on(rows))?;
        }
        Ok(end)
    }

    fn part<'a>(&mut self, reading: &'a Reading) -> Asked<TablePart<'a>> {
        let (known, mut metrics) = (&mut self.roster.metrics, Vec::new());
        for (column, name) in reading.metrics() {
            if metrics.len() == METRICS_IN_A_FILE {
                return Err(question!(
                    "there are more metrics than the limit of 1,000; remove some"
                ));
            }
            let place = known.iter().position(|own| own == name).unwrap_or(known.len());
            known.extend((place == known.len()).then(|| name.into()));
            metrics.push((column, place));
        }
        let agents = reading[Agent].iter().map(|own| vec![None; own.texts().len() + 1]).collect();
        let exact_names = !reading.has(Agent) || reading.is_own() || spellings::differ(reading);
        Ok(TablePart {
            reading,
            id: reading.game_id(),
            agents,
            exact_names,
            metrics,
            by: reading.by(),
        })
    }

    #[inline]
    fn add(&mut self, part: &mut TablePart, row: usize, game: &mut RowGame) -> Asked<()> {
        let (reading, texts) = (part.reading, &mut self.importer.labels);
        let skip = |reason| reading.table.skip(reason, reading.table.rows[row].line);
        let labels = GameLabels {
            task: texts.label(reading.cell(Task, row)),
            run: texts.label(reading.cell(Run, row)),
            step: reading.one(Step).map_or(Ok(None), |own| reading.numbers.read(own.cell(row)))?,
            slice: texts.label(part.by.map_or("", |own| own.cell(row))),
        };
        if let [first, others @ ..] = &game.seats[..]
            && !others.is_empty()
            && others.iter().all(|&seat| reading.name(seat) == reading.name(*first))
        {
            self.progress.position += game.times;
            skip(SkipReason::SelfPlay);
            return Ok(());
        }
        game.remark.into_iter().for_each(skip);
        self.count(game, labels)?;
        self.progress.finished += game.times * u64::from(game.result.is_some());
        if game.times == 0 || self.importer.only_counts {
            return Ok(());
        } else if let Some(result) = &mut game.result {
            self.seat_agents(part, &game.seats, result)?;
            result.deal = self.importer.deals.number(reading.cell(Deal, row))?;
            result.moves = whole_number(reading.cell(Moves, row));
            result.trace = model::Trace::from_cell(reading.cell(Role::Trace, row).as_bytes());
            result.metrics.resize(self.roster.metrics.len(), f64::NAN);
            for &(column, place) in &part.metrics {
                result.metrics[place] = reading.numbers.read(column.cell(row))?.unwrap_or(f64::NAN);
            }
            if let Some(overlap) = &mut self.importer.overlap {
                overlap.add(reading, row, result, labels)?;
            }
            self.importer.sides.add(reading, part.id, game, labels);
        } else {
            skip(SkipReason::Unfinished);
            let unfinished = &mut self.importer.unfinished;
            for name in game.seats.iter().map(|&seat| reading.name(seat)) {
                if name.len() <= 4 * NAME_CHARACTERS
                    && (unfinished.len() < AGENTS_IN_A_FILE || unfinished.contains_key(name))
                {
                    *unfinished.entry(name.into()).or_default() += game.times;
                }
            }
        }
        // A file whose first game has a deal needs no pairing, so it is never held.
        let may_pair = self.importer.pair_games
            && game.seats.len() == 2
            && game.result.as_ref().is_none_or(|own| own.seating != Seating::Unrecorded)
            && (!self.progress.unpaired.is_empty()
                || self.progress.finished <= game.times && reading.cell(Deal, row).is_empty());
        let id = whole_number(reading.cell(Id, row));
        for _ in 0..game.times {
            game.result.iter_mut().for_each(|own| own.id = id.unwrap_or(self.progress.position));
            self.progress.position += 1;
            if may_pair {
                let unpaired = &mut self.progress.unpaired;
                unpaired.push(UnpairedGame::new(reading, game, labels, unpaired.len()));
            } else if let Some(result) = &game.result {
                self.hand_on(result, labels);
            }
        }
        Ok(())
    }

    #[inline]
    fn hand_on(&mut self, result: &GameResult, labels: GameLabels) {
        match (labels.run == LabelId::default(), labels.step) {
            (true, None) => (self.sink)(result, labels),
            _ => self.importer.held.push((result.clone(), labels)),
        }
    }

    /// Refuses to take more games than the limits allow.
    #[inline]
    fn count(&mut self, game: &RowGame, labels: GameLabels) -> Asked<()> {
        let importer = &mut *self.importer;
        let is_trained = labels.run != LabelId::default() || labels.step.is_some();
        let is_held = is_trained || importer.pair_games || importer.reading.by.is_some();
        let size = game.seats.len().div_ceil(2) as u64;
        let held_size = u64::from(is_held) * (size + self.roster.metrics.len() as u64 / 16);
        let (times, [before, held]) = (game.times.min(GAMES_IN_FILES + 1), importer.games);
        importer.games = [before + times * size, held + times * held_size];
        let (limit, what) = match importer.games {
            [_, held] if held > GAMES_HELD => (GAMES_HELD, "a check, slices, runs or steps"),
            [all, _] if all > GAMES_IN_FILES => (GAMES_IN_FILES, "a report"),
            [all, _] if before <= PACKED_GAMES && all > PACKED_GAMES => return self.look_ahead(),
            _ => return Ok(()),
        };
        Err(question!("{TOO_MANY} of {} for {what}; pick some with --where", count(limit)))
    }

    /// Counts the games of small files to their end, before those games take up memory.
    fn look_ahead(&self) -> Asked<()> {
        let Importer { files, only_counts, .. } = &*self.importer;
        let bytes =
            files.iter().flat_map(|file| file.path.metadata()).map(|own| own.len() as usize);
        let is_packed =
            bytes.sum::<usize>() < 2 * MEGABYTE && files.iter().all(|own| own.rest.is_none());
        let counter = self.importer.with(&Answer::default()).filter(|_| is_packed && !only_counts);
        let stop = counter.and_then(|own| Importer { only_counts: true, ..own }.rehearse().err());
        stop.filter(|question| question.doubt.starts_with(TOO_MANY)).map_or(Ok(()), Err)
    }

    #[inline]
    fn seat_agents(
        &mut self,
        part: &mut TablePart,
        seats: &[RowSeat],
        result: &mut GameResult,
    ) -> Asked<()> {
        let (reading, results) = (part.reading, &mut result.seats[..]);
        let kind = || (seats.len() == 1, reading.table.file.name());
        let (is_solo, file) = self.importer.kind.get_or_insert_with(kind);
        if *is_solo != (seats.len() == 1) {
            let here = if *is_solo { "games have opponents" } else { "are solo games" };
            let there = if *is_solo { "solo games" } else { "games with opponents" };
            return Err(question!("these {here}, but {file} holds {there}; rank them separately"));
        }
        for (at, &seat) in seats.iter().enumerate() {
            let known = reading[Agent]
                .get(seat.place)
                .map(|own| &mut part.agents[seat.place][own.code(seat.row)]);
            let mut unknown = None;
            let known = known.unwrap_or(&mut unknown);
            let agent = known.map_or_else(|| self.enter(reading, seat, part.exact_names), Ok)?;
            (*known, results[at].agent) = (Some(agent), agent);
            let is_twin = |&other: &usize| {
                results[other].agent == agent && reading.name(seats[other]) != reading.name(seat)
            };
            if let Some(other) = (0..at).find(is_twin) {
                let [one, other] = [seats[other], seat].map(|own| shown(reading.name(own)));
                return Err(question!(
                    "{one} and {other} play each other, but were read as one agent above; give \
                     them names that differ in more than letter case or spacing"
                ));
            }
        }
        Ok(())
    }

    fn enter(&mut self, reading: &Reading, seat: RowSeat, is_exact: bool) -> Asked<AgentId> {
        let (table, name) = (reading.table, reading.name(seat));
        let (agent, older) = self.importer.spellings.enter(name, is_exact, self.roster)?;
        let (Some(older), line) = (older, table.rows[seat.row].line) else { return Ok(agent) };
        self.progress.look_alikes += 1;
        if self.progress.look_alikes > LOOK_ALIKES_NAMED {
            table.skip(SkipReason::LookAlike, line);
        } else {
            let (file, are_one) = (table.file.name(), agent == older);
            let names = [name.into(), self.roster.name(older).into()];
            self.importer.notices.push(ImportNotice::LookAlike { file, line, names, are_one });
        }
        Ok(agent)
    }

    /// With no `reading`, `--where` has left no row.
    fn finish(&mut self, table: &TextTable, reading: Option<&Reading>) -> Asked<()> {
        if let Some(reading) = reading {
            self.importer.overlap.iter_mut().try_for_each(|own| own.end_file(reading))?;
            self.importer.sides.check(reading)?;
        }
        let mut games = std::mem::take(&mut self.progress.unpaired);
        pairing::pair(&mut games, &mut self.importer.deals, table)?;
        for UnpairedGame { result, labels, .. } in games {
            result.inspect(|result| self.hand_on(result, labels));
        }
        let file = table.file.name();
        let notices = table.skips.take().into_iter().map(|(reason, (count, lines))| {
            ImportNotice::Rows { file: file.clone(), reason, count, lines }
        });
        if self.progress.finished == 0 && table.options.conditions.is_empty() {
            let why = String::from_iter(notices.map(|notice| format!("\n  {notice}")));
            return Err(question!(
                "there is no game to rank; give a file with finished games{why}"
            ));
        }
        self.importer.notices.extend(notices);
        if let Some((how, say)) = reading.map(Reading::describe).zip(table.options.announce)
            && self.importer.announced.insert(how.clone())
        {
            say(&format!("Read {file} as {how}."));
        }
        Ok(())
    }
}

/// A count of moves, or an `id`. Other tools use those headings for other things.
#[inline]
fn whole_number<T: std::str::FromStr>(cell: &str) -> Option<T> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
}
