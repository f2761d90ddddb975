//! What happens to a game between a format's reader and the caller's sink.

use std::path::Path;

use super::Importer;
use super::pairing::{self, Clues, Held};
use super::skips::{Reason, Skips};
use super::spellings::Entry;
use super::words::shown;
use crate::base::error::{Error, Result, bail};
use crate::model::{AgentId, End, GameResult, Roster, Trace};

const LOOK_ALIKES_NAMED: usize = 5;

/// A game as a file gives it.
#[derive(Default)]
pub struct Game<'a> {
    pub line: u64,
    pub id: Option<u64>,
    /// Empty if the file doesn't say.
    pub deal: &'a str,
    pub first: &'a str,
    pub second: Option<&'a str>,
    /// Whether names that differ at all are different agents, as in topseed's own files.
    pub exact_names: bool,
    /// `None` if the game is unfinished.
    pub score: Option<f64>,
    pub moves: Option<u32>,
    pub end: End,
    pub trace: Option<Trace>,
    pub metrics: &'a [f64],
    pub clues: Clues,
}

/// The reading of one file.
pub struct Intake<'a> {
    path: &'a Path,
    importer: &'a mut Importer,
    pub roster: &'a mut Roster,
    sink: &'a mut dyn FnMut(&GameResult),
    row: GameResult,
    /// Games so far, with those that were skipped.
    position: u64,
    finished: u64,
    /// Games that wait for the end of the file to be paired.
    held: Vec<Held>,
    skips: Skips,
    look_alikes: usize,
}

impl<'a> Intake<'a> {
    pub fn new(
        path: &'a Path,
        importer: &'a mut Importer,
        roster: &'a mut Roster,
        sink: &'a mut dyn FnMut(&GameResult),
    ) -> Self {
        let (row, position, finished, held, skips, look_alikes) = Default::default();
        Self { path, importer, roster, sink, row, position, finished, held, skips, look_alikes }
    }

    /// Whether [`Game::clues`] will be used.
    pub fn wants_clues(&self) -> bool {
        self.importer.pair_games
    }

    pub fn has_games(&self) -> bool {
        self.finished > 0
    }

    /// Puts the file and a line before a message.
    pub fn at(&self, line: u64, error: Error) -> Error {
        error.at(format_args!("{}:{line}", self.path.display()))
    }

    /// Counts a row that is no game.
    pub fn skip(&mut self, reason: Reason, line: u64) {
        self.skips.add(reason, line);
    }

    /// Counts a game that can't be used.
    pub fn skip_game(&mut self, reason: Reason, line: u64) {
        self.position += 1;
        self.skip(reason, line);
    }

    pub fn add(&mut self, game: &Game) -> Result<()> {
        self.try_add(game).map_err(|error| self.at(game.line, error))
    }

    fn try_add(&mut self, game: &Game) -> Result<()> {
        if game.second == Some(game.first) {
            self.skip_game(Reason::SelfPlay, game.line);
            return Ok(());
        }
        match game.score {
            Some(score) => self.fill_row(game, score)?,
            None => self.skip_game(Reason::Unfinished, game.line),
        }
        let row = game.score.map(|_| &self.row);
        // A file whose first game has a deal needs no pairing, so it is never held.
        let has_deals = self.held.is_empty() && (self.finished > 1 || !game.deal.is_empty());
        match (game.second, row) {
            (Some(second), _) if self.importer.pair_games && !has_deals => {
                self.held.push(Held::new([game.first, second], game.clues, game.line, row));
            }
            (_, Some(row)) => (self.sink)(row),
            (_, None) => {}
        }
        Ok(())
    }

    fn fill_row(&mut self, game: &Game, score: f64) -> Result<()> {
        self.check_kind(game.second.is_some())?;
        let first = self.agent(game.first, game.second, game)?;
        let second =
            game.second.map(|name| self.agent(name, Some(game.first), game)).transpose()?;
        if let Some(name) = game.second.filter(|_| second == Some(first)) {
            bail!(
                "{} and {} play each other, but were read as one agent above; give them names \
                 that differ in more than letter case or spacing",
                shown(game.first),
                shown(name)
            );
        }
        let metrics = std::mem::take(&mut self.row.metrics);
        self.row = GameResult::stated([first].into_iter().chain(second), score, game.end);
        let row = &mut self.row;
        row.metrics = metrics;
        row.id = game.id.unwrap_or(self.position);
        row.deal =
            if game.deal.is_empty() { None } else { self.importer.deals.number(game.deal)? };
        row.moves = game.moves;
        row.trace = game.trace;
        row.metrics.clear();
        row.metrics.extend_from_slice(game.metrics);
        row.metrics.resize(self.roster.metrics.len(), f64::NAN);
        self.position += 1;
        self.finished += 1;
        Ok(())
    }

    fn check_kind(&mut self, two_seats: bool) -> Result<()> {
        let (earlier, file) =
            self.importer.kind.get_or_insert_with(|| (two_seats, self.path.into()));
        if *earlier != two_seats {
            let kind = |two_seats| if two_seats { "two-seat" } else { "solo" };
            bail!(
                "these are {} games, but {} holds {} games; rank the two kinds separately",
                kind(two_seats),
                file.display(),
                kind(*earlier)
            );
        }
        Ok(())
    }

    #[inline]
    fn agent(&mut self, name: &str, opponent: Option<&str>, game: &Game) -> Result<AgentId> {
        self.roster.find(name).map_or_else(|| self.new_name(name, opponent, game), Ok)
    }

    fn new_name(&mut self, name: &str, opponent: Option<&str>, game: &Game) -> Result<AgentId> {
        let opponent = opponent.and_then(|name| self.roster.find(name));
        let (agent, older, outcome) =
            match self.importer.spellings.enter(name, game.exact_names, opponent, self.roster)? {
                Entry::Plain(agent) => return Ok(agent),
                Entry::Merged(older) => (older, older, "one agent; if they are two, rename one"),
                Entry::Apart(agent, older) => {
                    (agent, older, "two agents; if they are one, spell it one way")
                }
            };
        self.look_alikes += 1;
        if self.look_alikes > LOOK_ALIKES_NAMED {
            self.skip(Reason::LookAlike, game.line);
            return Ok(agent);
        }
        self.importer.warnings.push(format!(
            "{}: read {} (line {}) and {} as {outcome}",
            self.path.display(),
            shown(name),
            game.line,
            shown(self.roster.name(older))
        ));
        Ok(agent)
    }

    pub fn finish(mut self) -> Result<()> {
        let file = self.path.display();
        if self.finished == 0 {
            let reasons: String = self.skips.sentences().map(|why| format!("; {why}")).collect();
            bail!("{file}: there is no game to rank{reasons}; give a file with finished games");
        }
        pairing::pair(&mut self.held, &mut self.importer.deals, &mut self.skips)?;
        self.held.iter().filter_map(|game| game.row.as_ref()).for_each(self.sink);
        self.importer.warnings.extend(self.skips.sentences().map(|why| format!("{file}: {why}")));
        Ok(())
    }
}
