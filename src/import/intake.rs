//! What happens to a game between a format's reader and the caller's sink.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::mem;
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::condition::Fields;
use super::deals::Deals;
use super::labels::{Label, LabelTexts, Labels};
use super::pairing::{self, Clues, Held};
use super::paths::InputFile;
use super::question::{Flag, Question};
use super::reading::Reading;
use super::spellings::{Entry, Spellings};
use super::words::shown;
use crate::base::error::{Error, Result, bail};
use crate::base::format::count;
use crate::base::limits::{
    AGENTS_IN_A_FILE, GAMES_HELD, GAMES_IN_FILES, LINE_BYTES, NAME_CHARACTERS,
};
use crate::base::notice::{ImportNotice, SkipReason};
use crate::model::{AgentId, GameResult, Roster, Seating};

const LOOK_ALIKES_NAMED: usize = 5;
const LINES_NAMED: usize = 3;
/// Files of fewer lines may be alike by chance.
const LINES_OF_A_COPY: usize = 10;
const TEXTS_KEPT: usize = 50;
const DEALS_WATCHED: usize = 1_000_000;

/// Takes each finished game.
pub type Sink<'a> = &'a mut dyn FnMut(&GameResult, Labels);

/// What a file says of a game, beside its result. A text is empty if the file doesn't say.
pub struct Game<'a> {
    pub line: u64,
    pub id: Option<u64>,
    /// In seat order.
    pub names: &'a [&'a str],
    /// Whether names that differ at all are different agents, as in topseed's own files.
    pub exact_names: bool,
    pub deal: &'a str,
    pub task: &'a str,
    pub run: &'a str,
    pub step: Option<f64>,
    pub clues: Clues,
    pub fields: &'a dyn Fields,
}

/// What is known from the files so far.
#[derive(Default)]
pub struct Ledger {
    pub has_several_files: bool,
    pub deals: Deals,
    /// The count of games with no result, by name.
    pub unfinished: FxHashMap<String, u64>,
    /// The headings of `--ignore` that some file has.
    pub ignored: FxHashSet<String>,
    pub notices: Vec<ImportNotice>,
    spellings: Spellings,
    files: Vec<PathBuf>,
    /// Each small file, by a hash of its content.
    contents: FxHashMap<u64, PathBuf>,
    /// The first few such files, each with a hash of the labels from its path, and its text.
    texts: Vec<(u64, String, PathBuf)>,
    /// By a hash of an agent, a deal and its labels: the first file that has it, and a score there.
    deals_played: FxHashMap<u64, (usize, f64)>,
    /// Whether the first game was solo, and its file.
    kind: Option<(bool, PathBuf)>,
    /// All the games, and those that are held in memory. A large one counts as several.
    games: [u64; 2],
    announced: FxHashSet<String>,
    /// In files that are written from one player's side: the players' headings, and by a hash of two
    /// agents and a result, how often it was told from the side of each.
    pub sided: Option<[String; 2]>,
    sides: FxHashMap<u64, [usize; 2]>,
}

impl Ledger {
    /// Asks if each player's file lists the games that its opponent's does.
    pub fn check_sides(&self, file: &Path) -> Result<()> {
        let odd: usize = self.sides.values().map(|[one, other]| one.abs_diff(*other)).sum();
        let all: usize = self.sides.values().flatten().sum();
        let Some([one, other]) = self.sided.as_ref().filter(|_| 20 * odd < all) else {
            return Ok(());
        };
        Err(Question::of_both_sides([one, other]).error(file.display(), |_| None))
    }
}

/// The reading of one file.
pub struct Intake<'a> {
    pub path: &'a Path,
    pub file: &'a InputFile,
    pub reading: &'a Reading,
    pub roster: &'a mut Roster,
    pub ledger: &'a mut Ledger,
    /// The heading of the agent, if a deal that another file has too would be a doubt.
    pub shared_agent: Option<String>,
    start: &'a str,
    pair_games: bool,
    labels: &'a mut LabelTexts,
    sink: Sink<'a>,
    /// Games so far, with those that were skipped.
    position: u64,
    finished: u64,
    /// Whether `--where`, or being a copy, left out any game.
    has_unwanted: bool,
    /// Games that wait for the end of the file to be paired.
    held: Vec<Held>,
    /// The columns that a user has named, and no game has had so far.
    unseen_columns: Vec<String>,
    skips: BTreeMap<SkipReason, (u64, Vec<u64>)>,
    look_alikes: usize,
}

impl<'a> Intake<'a> {
    /// `start` is the file's first megabyte.
    #[expect(clippy::too_many_arguments)]
    pub fn new(
        file: &'a InputFile,
        start: &'a str,
        reading: &'a Reading,
        pair_games: bool,
        labels: &'a mut LabelTexts,
        ledger: &'a mut Ledger,
        roster: &'a mut Roster,
        sink: Sink<'a>,
    ) -> Self {
        ledger.files.push(file.path.clone());
        let unseen = reading.columns().filter(|&name| file.fields.iter().all(|own| own.0 != *name));
        Self {
            path: &file.path,
            unseen_columns: unseen.cloned().collect(),
            file,
            reading,
            roster,
            ledger,
            shared_agent: None,
            start,
            pair_games,
            labels,
            sink,
            position: 0,
            finished: 0,
            has_unwanted: false,
            held: Vec::new(),
            skips: BTreeMap::new(),
            look_alikes: 0,
        }
    }

    /// Whether [`Game::clues`] will be used.
    pub fn wants_clues(&self) -> bool {
        self.pair_games
    }

    /// Puts the file and a line before a message.
    pub fn at(&self, line: u64, error: Error) -> Error {
        error.at(format_args!("{}:{line}", self.path.display()))
    }

    /// Says how the file is read, unless an earlier one was read the same way.
    pub fn announce(&mut self, how: String) {
        if let Some(say) = self.reading.announce.filter(|_| !self.ledger.announced.contains(&how)) {
            say(&format!("Read {} as {how}.", self.path.display()));
            self.ledger.announced.insert(how);
        }
    }

    /// Whether an earlier file had the same content, and the same `labels` from its path. Refuses
    /// one that starts with all of the other, as a log does with an older copy of itself.
    pub fn is_copy(&mut self, labels: impl Hash) -> Result<bool> {
        let start = self.start;
        if start.len() >= LINE_BYTES || start.lines().nth(LINES_OF_A_COPY).is_none() {
            return Ok(false);
        }
        let labels = FxBuildHasher.hash_one((&self.file.fields, labels));
        let hash = FxBuildHasher.hash_one((start, labels));
        let Some(earlier) = self.ledger.contents.insert(hash, self.path.into()) else {
            let texts = &mut self.ledger.texts;
            for (_, text, other) in texts.iter().filter(|own| own.0 == labels) {
                let (short, long) =
                    if text.len() < start.len() { (&**text, start) } else { (start, &**text) };
                if long.starts_with(short) && FxHashSet::from_iter(short.lines()).len() > 4 {
                    let (file, other) = (self.path.display(), other.display());
                    bail!(
                        "{file}: it starts with the same games as {other}; leave out the shorter file"
                    );
                }
            }
            texts.extend(
                (texts.len() < TEXTS_KEPT).then(|| (labels, start.into(), self.path.into())),
            );
            return Ok(false);
        };
        let [file, earlier] = [self.path, &earlier].map(|path| path.display().to_string());
        self.ledger.notices.push(ImportNotice::CopiedFile { file, earlier });
        self.has_unwanted = true;
        self.unseen_columns.clear();
        Ok(true)
    }

    /// Counts a row that is no game, or is worth a second look.
    pub fn skip(&mut self, reason: SkipReason, line: u64) {
        let (count, lines) = self.skips.entry(reason).or_default();
        *count += 1;
        if lines.len() < LINES_NAMED {
            lines.push(line);
        }
    }

    /// Counts a game that can't be used.
    pub fn skip_game(&mut self, reason: SkipReason, line: u64) {
        self.position += 1;
        self.skip(reason, line);
    }

    /// Whether a game meets `--where`. A reader asks before it judges the game.
    #[inline]
    pub fn admits(&mut self, game: &dyn Fields) -> bool {
        self.unseen_columns.retain(|column| game.field(column).is_none());
        let is_wanted = self.reading.wants(game);
        self.position += u64::from(!is_wanted);
        self.has_unwanted |= !is_wanted;
        is_wanted
    }

    /// Takes a game, and fills in its result's id, deal and agents. An unfinished one has none.
    pub fn add(&mut self, game: &Game, mut result: Option<&mut GameResult>) -> Result<()> {
        if let [first, others @ ..] = game.names
            && !others.is_empty()
            && others.iter().all(|other| other == first)
        {
            self.skip_game(SkipReason::SelfPlay, game.line);
            return Ok(());
        }
        let labels = Labels {
            task: self.labels.label(game.task),
            run: self.labels.label(game.run),
            step: game.step,
            slice: self.labels.label(&self.reading.slice_of(game.fields)),
        };
        self.count(game, labels).map_err(|error| self.at(game.line, error))?;
        match &mut result {
            Some(result) => {
                self.fill_in(result, game).map_err(|error| self.at(game.line, error))?;
                self.check_other_files(result, game, labels)?;
            }
            None => self.skip_unfinished(game),
        }
        // A file whose first game has a deal needs no pairing, so it is never held.
        let has_deals = self.held.is_empty() && (self.finished > 1 || !game.deal.is_empty());
        let has_seats = result.as_ref().is_none_or(|result| result.seating != Seating::Unrecorded);
        match (game.names, result) {
            (&[first, second], result) if self.pair_games && has_seats && !has_deals => {
                let result = result.as_deref().cloned();
                self.held.push(Held::new([first, second], game.line, game.clues, labels, result));
            }
            (_, Some(result)) => (self.sink)(result, labels),
            (_, None) => {}
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, game: &Game, labels: Labels) -> Result<()> {
        let is_held = self.pair_games
            || self.reading.by.is_some()
            || labels.run != Label::default()
            || labels.step.is_some();
        let size = game.names.len().div_ceil(2) as u64;
        let [all, held] = &mut self.ledger.games;
        *all += size;
        *held += u64::from(is_held) * (size + self.roster.metrics.len() as u64 / 16);
        self.check_room(0)
    }

    /// Refuses to take so many `more` games, if that would pass a limit.
    #[inline]
    pub fn check_room(&self, more: u64) -> Result<()> {
        let [all, held] = self.ledger.games;
        let (limit, what) = match () {
            () if held.saturating_add(more * u64::from(held > 0 || self.pair_games))
                > GAMES_HELD =>
            {
                (GAMES_HELD, "a check, slices, runs or steps")
            }
            () if all.saturating_add(more) > GAMES_IN_FILES => (GAMES_IN_FILES, "a report"),
            () => return Ok(()),
        };
        bail!(
            "there are more games than the limit of {} for {what}; pick some with --where",
            count(limit)
        )
    }

    fn skip_unfinished(&mut self, game: &Game) {
        self.skip_game(SkipReason::Unfinished, game.line);
        let unfinished = &mut self.ledger.unfinished;
        for &name in game.names.iter().filter(|name| name.len() <= 4 * NAME_CHARACTERS) {
            if unfinished.len() < AGENTS_IN_A_FILE || unfinished.contains_key(name) {
                *unfinished.entry(name.to_owned()).or_default() += 1;
            }
        }
    }

    fn fill_in(&mut self, result: &mut GameResult, game: &Game) -> Result<()> {
        let is_solo = result.is_solo();
        let (was_solo, file) = self.ledger.kind.get_or_insert_with(|| (is_solo, self.path.into()));
        if is_solo != *was_solo {
            let [here, there] = match is_solo {
                true => ["are solo games", "games with opponents"],
                false => ["games have opponents", "solo games"],
            };
            bail!(
                "these {here}, but {} holds {there}; rank the two kinds separately",
                file.display()
            );
        }
        for (seat, &name) in game.names.iter().enumerate() {
            let agent = match self.roster.find(name) {
                Some(agent) => agent,
                None => self.new_name(name, game)?,
            };
            let earlier = result.agents().zip(&game.names[..seat]);
            if let Some((_, other)) = { earlier }.find(|&(id, &other)| id == agent && other != name)
            {
                bail!(
                    "{} and {} play each other, but were read as one agent above; give them \
                     names that differ in more than letter case or spacing",
                    shown(other),
                    shown(name)
                );
            }
            result.seats[seat].agent = agent;
        }
        result.id = game.id.unwrap_or(self.position);
        if !game.deal.is_empty() {
            result.deal = self.ledger.deals.number(game.deal)?;
        }
        result.metrics.resize(self.roster.metrics.len(), f64::NAN);
        self.position += 1;
        self.finished += 1;
        Ok(())
    }

    /// Asks about an agent that has one deal in two files, with different scores.
    fn check_other_files(
        &mut self,
        result: &GameResult,
        game: &Game,
        labels: Labels,
    ) -> Result<()> {
        let Ledger { deals_played, files, sided, sides, .. } = &mut *self.ledger;
        if let (Some(_), [one, other]) = (sided, &result.seats[..]) {
            let (low, agents) = (usize::from(one.agent > other.agent), [one.agent, other.agent]);
            let game = (agents[low], agents[1 - low], result.value(low).to_bits());
            sides.entry(FxBuildHasher.hash_one(game)).or_default()[low] += 1;
        }
        let Some((heading, deal)) = self.shared_agent.as_ref().zip(result.deal) else {
            return Ok(());
        };
        let seat = result.seats[0];
        let step = labels.step.map(f64::to_bits);
        let key = FxBuildHasher.hash_one((seat.agent, deal, labels.task, labels.run, step));
        let here = (files.len() - 1, seat.score);
        let (file, score) = match deals_played.len() < DEALS_WATCHED {
            true => *deals_played.entry(key).or_insert(here),
            false => deals_played.get(&key).copied().unwrap_or(here),
        };
        if file == here.0 || score.total_cmp(&here.1).is_eq() {
            return Ok(());
        }
        let (name, deal, other) = (shown(game.names[0]), shown(game.deal), files[file].display());
        let agent = format!("{heading}+file");
        let roles = [("agent", agent.trim_start_matches('+')), ("run", "file"), ("task", "file")];
        let free =
            roles.into_iter().filter(|(role, _)| self.reading.mapping.heading(role).is_none());
        let question = Question::new(format!("{name} has another score on deal {deal} in {other}"))
            .or(free.map(|(role, heading)| Flag::column(role, heading)))
            .or([Flag::new("--ignore", "file", "they are replays of the deal")]);
        Err(question.on([game.line]).error(self.path.display(), |_| None))
    }

    fn new_name(&mut self, name: &str, game: &Game) -> Result<AgentId> {
        let opponents = Vec::from_iter(game.names.iter().filter_map(|name| self.roster.find(name)));
        let (agent, older) =
            match self.ledger.spellings.enter(name, game.exact_names, &opponents, self.roster)? {
                Entry::Plain(agent) => return Ok(agent),
                Entry::Merged(older) => (older, older),
                Entry::Apart(agent, older) => (agent, older),
            };
        self.look_alikes += 1;
        if self.look_alikes > LOOK_ALIKES_NAMED {
            self.skip(SkipReason::LookAlike, game.line);
            return Ok(agent);
        }
        self.ledger.notices.push(ImportNotice::LookAlike {
            file: self.path.display().to_string(),
            line: game.line,
            names: [name.into(), self.roster.name(older).into()],
            are_one: agent == older,
        });
        Ok(agent)
    }

    fn notices(&self) -> impl Iterator<Item = ImportNotice> {
        self.skips.iter().map(|(&reason, (count, lines))| {
            let file = self.path.display().to_string();
            ImportNotice::Rows { file, reason, count: *count, lines: lines.clone() }
        })
    }

    pub fn finish(mut self) -> Result<()> {
        let file = self.path.display();
        if self.finished == 0 && !self.has_unwanted {
            let reasons = String::from_iter(self.notices().map(|notice| format!("\n  {notice}")));
            bail!("{file}: there is no game to rank; give a file with finished games{reasons}");
        }
        if let Some(column) = self.unseen_columns.first() {
            bail!("{file}: no game has a column {}; name one that the file has", shown(column));
        }
        let (mut held, mut deals) = (mem::take(&mut self.held), mem::take(&mut self.ledger.deals));
        pairing::pair(&mut held, &mut deals, |reason, line| self.skip(reason, line))?;
        self.ledger.deals = deals;
        for game in held {
            game.result.iter().for_each(|result| (self.sink)(result, game.labels));
        }
        let notices = Vec::from_iter(self.notices());
        self.ledger.notices.extend(notices);
        Ok(())
    }
}
