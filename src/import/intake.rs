//! What happens to a game between a format's reader and the caller's sink.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use super::pairing::{self, Clues, Held};
use super::skips::{Reason, Skips};
use super::spellings::Entry;
use super::words::shown;
use super::{Importer, Labels, Reading, Sink};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{AGENTS_IN_A_FILE, NAME_CHARACTERS};
use crate::model::{AgentId, GameResult, Roster};

const LOOK_ALIKES_NAMED: usize = 5;

/// A game's other columns, tags or keys, for `--by` and `--where`.
pub trait Fields {
    /// None if the game has no field of this name.
    fn field(&self, name: &str) -> Option<Cow<'_, str>>;
}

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
    pub clues: Clues,
    pub fields: &'a dyn Fields,
}

/// The reading of one file.
pub struct Intake<'a> {
    pub path: &'a Path,
    importer: &'a mut Importer,
    pub roster: &'a mut Roster,
    sink: Sink<'a>,
    /// Games so far, with those that were skipped.
    position: u64,
    finished: u64,
    /// Games that `--where` left out.
    unwanted: u64,
    /// Games that wait for the end of the file to be paired.
    held: Vec<Held>,
    /// The columns that a user has named, and no game has had so far.
    unseen_columns: Vec<String>,
    skips: Skips,
    look_alikes: usize,
}

impl<'a> Intake<'a> {
    pub fn new(
        path: &'a Path,
        importer: &'a mut Importer,
        roster: &'a mut Roster,
        sink: Sink<'a>,
    ) -> Self {
        Self {
            unseen_columns: importer.reading.columns().cloned().collect(),
            path,
            importer,
            roster,
            sink,
            position: 0,
            finished: 0,
            unwanted: 0,
            held: Vec::new(),
            skips: Skips::default(),
            look_alikes: 0,
        }
    }

    pub fn reading(&self) -> &Reading {
        &self.importer.reading
    }

    /// Whether [`Game::clues`] will be used.
    pub fn wants_clues(&self) -> bool {
        self.importer.pair_games
    }

    /// Puts the file and a line before a message.
    pub fn at(&self, line: u64, error: Error) -> Error {
        error.at(format_args!("{}:{line}", self.path.display()))
    }

    pub fn warn(&mut self, sentence: impl Display) {
        self.importer.warnings.push(format!("{}: {sentence}", self.path.display()));
    }

    /// Counts a row that is no game, or is worth a second look.
    pub fn skip(&mut self, reason: Reason, line: u64) {
        self.skips.add(reason, line);
    }

    /// Counts a game that can't be used.
    pub fn skip_game(&mut self, reason: Reason, line: u64) {
        self.position += 1;
        self.skip(reason, line);
    }

    /// Takes a game, and fills in its result's id, deal and agents. An unfinished one has none.
    pub fn add(&mut self, game: &Game, result: Option<&mut GameResult>) -> Result<()> {
        self.try_add(game, result).map_err(|error| self.at(game.line, error))
    }

    fn try_add(&mut self, game: &Game, mut result: Option<&mut GameResult>) -> Result<()> {
        self.unseen_columns.retain(|column| game.fields.field(column).is_none());
        if !self.reading().wants(game.fields) {
            self.position += 1;
            self.unwanted += 1;
            return Ok(());
        }
        if let [first, others @ ..] = game.names
            && !others.is_empty()
            && others.iter().all(|other| other == first)
        {
            self.skip_game(Reason::SelfPlay, game.line);
            return Ok(());
        }
        match &mut result {
            Some(result) => self.fill_in(result, game)?,
            None => self.skip_unscored(game),
        }
        let labels = self.labels(game);
        // A file whose first game has a deal needs no pairing, so it is never held.
        let has_deals = self.held.is_empty() && (self.finished > 1 || !game.deal.is_empty());
        match (game.names, result) {
            (&[first, second], result) if self.importer.pair_games && !has_deals => {
                self.held.push(Held::new(
                    [first, second],
                    game,
                    labels,
                    result.as_deref().cloned(),
                ));
            }
            (_, Some(result)) => (self.sink)(result, labels),
            (_, None) => {}
        }
        Ok(())
    }

    #[inline]
    fn labels(&mut self, game: &Game) -> Labels {
        let Importer { reading, labels, .. } = &mut *self.importer;
        Labels {
            task: labels.label(game.task),
            run: labels.label(game.run),
            slice: labels.label(&reading.slice_of(game.fields)),
        }
    }

    fn skip_unscored(&mut self, game: &Game) {
        self.skip_game(Reason::Unfinished, game.line);
        let unscored = &mut self.importer.unscored;
        for &name in game.names.iter().filter(|name| name.len() <= 4 * NAME_CHARACTERS) {
            if unscored.len() < AGENTS_IN_A_FILE || unscored.contains_key(name) {
                *unscored.entry(name.to_owned()).or_default() += 1;
            }
        }
    }

    fn fill_in(&mut self, result: &mut GameResult, game: &Game) -> Result<()> {
        self.check_kind(result.is_solo())?;
        for (seat, &name) in game.names.iter().enumerate() {
            let agent = match self.roster.find(name) {
                Some(agent) => agent,
                None => self.new_name(name, game)?,
            };
            let mut earlier = result.agents().zip(&game.names[..seat]);
            if let Some((_, other)) = earlier.find(|&(id, &other)| id == agent && other != name) {
                bail!(
                    "{} and {} play each other, but were read as one agent above; give them \
                     names that differ in more than letter case or spacing",
                    shown(other),
                    shown(name)
                );
            }
            drop(earlier);
            result.seats[seat].agent = agent;
        }
        result.id = game.id.unwrap_or(self.position);
        if !game.deal.is_empty() {
            result.deal = self.importer.deals.number(game.deal)?;
        }
        result.metrics.resize(self.roster.metrics.len(), f64::NAN);
        self.position += 1;
        self.finished += 1;
        Ok(())
    }

    fn check_kind(&mut self, is_solo: bool) -> Result<()> {
        let (was_solo, file) =
            self.importer.kind.get_or_insert_with(|| (is_solo, self.path.into()));
        let file = file.display();
        match (is_solo, *was_solo) {
            (true, false) => bail!(
                "these are solo games, but {file} holds games with opponents; rank the two kinds \
                 separately"
            ),
            (false, true) => bail!(
                "these games have opponents, but {file} holds solo games; rank the two kinds \
                 separately"
            ),
            _ => Ok(()),
        }
    }

    fn new_name(&mut self, name: &str, game: &Game) -> Result<AgentId> {
        let (bytes, _, is_foreign) = encoding_rs::WINDOWS_1252.encode(name);
        let is_garbled = !name.is_ascii() && !is_foreign && str::from_utf8(&bytes).is_ok();
        if (is_garbled || name.contains(char::REPLACEMENT_CHARACTER)) && !game.exact_names {
            bail!(
                "the name {} is in another encoding than the rest of the file; save the whole file \
                 as UTF-8",
                shown(name)
            );
        }
        let opponents: Vec<_> =
            game.names.iter().filter_map(|name| self.roster.find(name)).collect();
        let entry =
            self.importer.spellings.enter(name, game.exact_names, &opponents, self.roster)?;
        match entry {
            Entry::Plain(agent) => Ok(agent),
            Entry::Merged(older) => {
                self.warn_alike(name, older, game, "one agent; if they are two, rename one");
                Ok(older)
            }
            Entry::Apart(agent, older) => {
                self.warn_alike(name, older, game, "two agents; if they are one, spell it one way");
                Ok(agent)
            }
        }
    }

    fn warn_alike(&mut self, name: &str, older: AgentId, game: &Game, outcome: &str) {
        self.look_alikes += 1;
        if self.look_alikes > LOOK_ALIKES_NAMED {
            return self.skip(Reason::LookAlike, game.line);
        }
        let older = shown(self.roster.name(older));
        self.warn(format!("read {} (line {}) and {older} as {outcome}", shown(name), game.line));
    }

    pub fn finish(mut self) -> Result<()> {
        let file = self.path.display();
        if self.finished + self.unwanted == 0 {
            let reasons: String = self.skips.sentences().map(|why| format!("; {why}")).collect();
            bail!("{file}: there is no game to rank{reasons}; give a file with finished games");
        }
        if let Some(column) = self.unseen_columns.first() {
            bail!("{file}: no game has a column {}; name one that the file has", shown(column));
        }
        pairing::pair(&mut self.held, &mut self.importer.deals, &mut self.skips)?;
        for game in &self.held {
            game.result.iter().for_each(|result| (self.sink)(result, game.labels));
        }
        self.importer.warnings.extend(self.skips.sentences().map(|why| format!("{file}: {why}")));
        Ok(())
    }
}
