//! What happens to a game between its row and the caller's sink: it gets agents, a deal and labels.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::pairing::{self, UnpairedGame};
use super::table::{RowGame, RowReader, TableHeader, TableRow};
use super::words::shown;
use super::{Answer, Asked, GameLabels, Importer, InputFile, LabelId, Role, question};
use crate::base::format::count;
use crate::base::limits::{
    AGENTS_IN_A_FILE, GAMES_HELD, GAMES_IN_FILES, MEGABYTE, NAME_CHARACTERS,
};
use crate::base::notice::{ImportNotice, SkipReason};
use crate::model::{AgentId, GameResult, Roster, Seating, Trace};

const LOOK_ALIKES_NAMED: usize = 5;
const LINES_NAMED: usize = 3;
/// Files of 2 MB that have more games than this may unpack to more than the limit.
const PACKED_GAMES: u64 = 500_000;
const TOO_MANY: &str = "there are more games than the limit";

/// Takes each finished game.
pub type GameSink<'a> = &'a mut dyn FnMut(&GameResult, GameLabels);

/// The reading of one file.
pub struct FileImport<'a> {
    pub importer: &'a mut Importer,
    pub file: &'a InputFile,
    pub roster: &'a mut Roster,
    pub sink: GameSink<'a>,
    pub tally: FileTally,
}

#[derive(Default)]
pub struct FileTally {
    /// Whether `--where`, or being a copy, left out any game.
    pub has_unwanted: bool,
    /// Games so far, with those that were skipped.
    position: u64,
    finished: u64,
    /// Games that wait for the end of the file to be paired.
    unpaired: Vec<UnpairedGame>,
    skips: BTreeMap<SkipReason, (u64, Vec<u64>)>,
    look_alikes: usize,
    /// The last game's, for the next to use again.
    metrics: Vec<f64>,
}

impl FileImport<'_> {
    /// Counts a row that is no game, or is worth a second look.
    pub fn skip(&mut self, reason: SkipReason, line: u64) {
        let (count, lines) = self.tally.skips.entry(reason).or_default();
        *count += 1;
        lines.extend((lines.len() < LINES_NAMED).then_some(line));
    }

    /// Starts the file, with a byte for each of its first `rows`. False if it is a copy of another.
    pub fn start(
        &mut self,
        head: &TableHeader,
        reader: &RowReader,
        rows: &[u8],
        is_whole: bool,
    ) -> Asked<bool> {
        let (columns, file) = (&reader.columns, self.file.name());
        let importer = &mut *self.importer;
        let is_named_for_file = columns.is_long() && !columns.has(Role::Agent);
        if let Some(clash) = self.file.clash.as_deref().filter(|_| is_named_for_file) {
            return Err(clash.clone());
        }
        let are_replays = importer.reading.ignored.contains(&"file".into()) || columns.is_own();
        importer.seen.compares_files = importer.files.len() > 1 && !are_replays;
        let agents = (!columns.has(Role::Agent)).then_some(&reader.agents);
        let labels =
            (&self.file.fields, agents, &head.monitor, columns.headed("file").and(Some(&file)));
        let copied = importer.seen.start(&file, FxBuildHasher.hash_one(labels), rows, is_whole)?;
        let Some(earlier) = copied else { return Ok(true) };
        importer.notices.push(ImportNotice::CopiedFile { file, earlier });
        self.tally.has_unwanted = true;
        Ok(false)
    }

    #[inline]
    pub fn add(&mut self, reader: &RowReader, row: &TableRow, game: &mut RowGame) -> Asked<()> {
        let (columns, texts) = (&reader.columns, &mut self.importer.labels);
        let labelled = [&columns[Role::Task], &columns[Role::Run], columns.by.as_slice()];
        let [task, run, slice] = labelled.map(|own| texts.label(row.of(own)));
        let step =
            columns.one(Role::Step).map_or(Ok(None), |at| reader.numbers.read(row.cell(at)))?;
        let labels = GameLabels { task, run, step, slice };
        if game.names.len() > 1 && game.names[1..].iter().all(|name| *name == game.names[0]) {
            self.tally.position += game.times;
            (game.remark, game.times) = (Some(SkipReason::SelfPlay), 0);
        }
        game.remark.inspect(|&reason| self.skip(reason, row.line));
        if game.times == 0 {
            return Ok(());
        }
        self.count(game, labels)?;
        if self.importer.only_counts {
            self.tally.finished += 1;
            return Ok(());
        }
        self.fill_in(reader, row, game)?;
        self.importer.seen.see(reader, row, game, labels)?;
        let has_seats = game.result.as_ref().is_none_or(|own| own.seating != Seating::Unrecorded);
        // A file whose first game has a deal needs no pairing, so it is never held.
        let may_pair = self.importer.pair_games
            && has_seats
            && (!self.tally.unpaired.is_empty()
                || self.tally.finished <= 1 && row.of(&columns[Role::Deal]).is_empty());
        for _ in 0..game.times {
            let id = row.whole_number(&columns[Role::Id]).unwrap_or(self.tally.position);
            game.result.iter_mut().for_each(|result| result.id = id);
            self.tally.position += 1;
            if may_pair && let [first, second] = game.names[..] {
                let result = game.result.clone();
                self.tally.unpaired.push(UnpairedGame::new([first, second], row, labels, result));
            } else if let Some(result) = &game.result {
                self.hand_on(result, labels);
            }
        }
        self.tally.metrics = game.result.take().map(|own| own.metrics).unwrap_or_default();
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
        let is_held = importer.pair_games
            || importer.reading.by.is_some()
            || labels.run != LabelId::default()
            || labels.step.is_some();
        let size = game.names.len().div_ceil(2) as u64;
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
        let bytes = |file: &InputFile| file.path.metadata().map_or(0, |file| file.len() as usize);
        let files = &self.importer.files;
        let is_packed = files.iter().map(bytes).sum::<usize>() < 2 * MEGABYTE
            && files.iter().all(|file| file.rest.is_none())
            && !self.importer.only_counts;
        let counter = self.importer.with(&Answer::default()).filter(|_| is_packed);
        let stop = counter.and_then(|own| Importer { only_counts: true, ..own }.rehearse().err());
        stop.filter(|question| question.doubt.starts_with(TOO_MANY)).map_or(Ok(()), Err)
    }

    /// Gives a finished game its agents, deal and metrics, and counts an unfinished one.
    #[inline]
    fn fill_in(&mut self, reader: &RowReader, row: &TableRow, game: &mut RowGame) -> Asked<()> {
        let (columns, names) = (&reader.columns, &game.names[..]);
        let Some(result) = &mut game.result else {
            self.skip(SkipReason::Unfinished, row.line);
            let unfinished = &mut self.importer.unfinished;
            for &name in names.iter().filter(|name| name.len() <= 4 * NAME_CHARACTERS) {
                if unfinished.len() < AGENTS_IN_A_FILE || unfinished.contains_key(name) {
                    *unfinished.entry(name.to_owned()).or_default() += game.times;
                }
            }
            return Ok(());
        };
        let is_solo = names.len() == 1;
        let kind = || (is_solo, self.file.name());
        if let (was_solo, file) = self.importer.kind.get_or_insert_with(kind)
            && *was_solo != is_solo
        {
            let here = if is_solo { "are solo games" } else { "games have opponents" };
            let there = if is_solo { "games with opponents" } else { "solo games" };
            return Err(question!("these {here}, but {file} holds {there}; rank them separately"));
        }
        let seats = &mut result.seats[..];
        for (seat, &name) in names.iter().enumerate() {
            let known = self.roster.find(name);
            let agent = known.map_or_else(|| self.enter(name, reader.exact_names, row.line), Ok)?;
            if let Some(other) = (0..seat).find(|&at| seats[at].agent == agent && names[at] != name)
            {
                let [one, other] = [names[other], name].map(shown);
                return Err(question!(
                    "{one} and {other} play each other, but were read as one agent above; give \
                     them names that differ in more than letter case or spacing"
                ));
            }
            seats[seat].agent = agent;
        }
        result.deal = self.importer.deals.number(row.of(&columns[Role::Deal]))?;
        result.moves = row.whole_number(&columns[Role::Moves]);
        let trace = || Trace::from_cell(row.of(&columns[Role::Trace]).as_bytes());
        result.trace = row.trace.or_else(trace);
        result.metrics = std::mem::take(&mut self.tally.metrics);
        result.metrics.resize(self.roster.metrics.len(), f64::NAN);
        for &(column, place) in &reader.metrics {
            result.metrics[place] = reader.numbers.read(row.cell(column))?.unwrap_or(f64::NAN);
        }
        self.tally.finished += 1;
        Ok(())
    }

    fn enter(&mut self, name: &str, is_exact: bool, line: u64) -> Asked<AgentId> {
        let (agent, older) = self.importer.spellings.enter(name, is_exact, self.roster)?;
        let Some(older) = older else { return Ok(agent) };
        self.tally.look_alikes += 1;
        if self.tally.look_alikes > LOOK_ALIKES_NAMED {
            self.skip(SkipReason::LookAlike, line);
        } else {
            let (file, are_one) = (self.file.name(), agent == older);
            let names = [name.into(), self.roster.name(older).into()];
            self.importer.notices.push(ImportNotice::LookAlike { file, line, names, are_one });
        }
        Ok(agent)
    }

    pub fn finish(mut self, reader: Option<&RowReader>) -> Asked<()> {
        reader.map_or(Ok(()), |reader| self.importer.seen.check_sides(reader))?;
        let mut games = std::mem::take(&mut self.tally.unpaired);
        for (reason, line) in pairing::pair(&mut games, &mut self.importer.deals)? {
            self.skip(reason, line);
        }
        for UnpairedGame { result, labels, .. } in games {
            result.inspect(|result| self.hand_on(result, labels));
        }
        let notices = self.tally.skips.into_iter().map(|(reason, (count, lines))| {
            ImportNotice::Rows { file: self.file.name(), reason, count, lines }
        });
        if self.tally.finished == 0 && !self.tally.has_unwanted {
            let why = String::from_iter(notices.map(|notice| format!("\n  {notice}")));
            return Err(question!(
                "there is no game to rank; give a file with finished games{why}"
            ));
        }
        let Importer { notices: all, announced, reading, .. } = self.importer;
        all.extend(notices);
        if let Some((how, say)) = reader.map(|own| own.columns.describe()).zip(reading.announce)
            && announced.insert(how.clone())
        {
            say(&format!("Read {} as {how}.", self.file.path.display()));
        }
        Ok(())
    }
}
