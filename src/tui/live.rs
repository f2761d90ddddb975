//! A game being played a move at a time, exactly as a run would play it.
//!
//! The game loop runs on a thread of its own, so that the screen never waits for an agent. Before
//! each move it waits for the screen's cue.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use topseed_games::Turn;

use super::GameRecord;
use crate::base::error::{Error, Result};
use crate::base::format::one_line;
use crate::config::Config;
use crate::model::{AgentId, MoveNote};
use crate::play::rules::{GameWatcher, NextMover, PresentedGame};
use crate::play::{RulesArena, commentary};

pub struct LiveSetup {
    pub arena: Arc<dyn RulesArena>,
    pub config: Config,
    pub deal: u32,
    /// By seat: one of the config's agents, or none for a person.
    pub seats: Vec<Option<AgentId>>,
}

impl LiveSetup {
    fn name(&self, agent: Option<AgentId>) -> &str {
        agent.map_or("Player", |agent| &self.config.agents[usize::from(agent)].name)
    }

    fn names(&self) -> Vec<String> {
        let names: Vec<_> = self.seats.iter().map(|&agent| self.name(agent)).collect();
        commentary::seat_names(&names)
    }

    fn start_bots(&self) -> Result<()> {
        for (seat, agent) in self.seats.iter().enumerate() {
            let Some(agent) = agent.map(usize::from) else { continue };
            let entrant = &self.config.agents[agent];
            let started = self.arena.prime(agent, seat, self.deal);
            started.map_err(|why| Error::new(format!("`{}` can't start: {why}", entrant.name)))?;
        }
        Ok(())
    }
}

/// What the game loop tells the screen.
enum LiveEvent {
    Token(String, Option<Duration>),
    AwaitingCue,
    Ended(Result<Option<PresentedGame>>),
}

/// The game loop's channel to the screen.
struct Screen {
    cues: Receiver<NextMover>,
    news: Sender<LiveEvent>,
}

impl GameWatcher for Screen {
    fn cue(&mut self) -> NextMover {
        let _ = self.news.send(LiveEvent::AwaitingCue);
        self.cues.recv().unwrap_or(NextMover::Abandon)
    }

    fn see(&mut self, token: &dyn Display, time: Option<Duration>) {
        let _ = self.news.send(LiveEvent::Token(token.to_string(), time));
    }
}

pub struct LiveGame {
    pub setup: LiveSetup,
    pub record: GameRecord,
    /// The notes of its moves, once the game has ended.
    pub notes: Vec<MoveNote>,
    cues: Sender<NextMover>,
    news: Receiver<LiveEvent>,
    is_thinking: bool,
    broken_rules: Option<Error>,
}

impl LiveGame {
    /// Fails if an external bot can't start.
    pub fn start(setup: LiveSetup) -> Result<Self> {
        setup.start_bots()?;
        let (cue_sender, cues) = mpsc::channel();
        let (news_sender, news) = mpsc::channel();
        let arena = setup.arena.clone();
        let seats = setup.seats.clone();
        let deal = setup.deal;
        std::thread::spawn(move || {
            let mut screen = Screen { cues, news: news_sender };
            let ending = arena.show(deal, &seats, &mut screen);
            // The screen must be the last to hold the arena, whose end dismisses its bots.
            drop(arena);
            let _ = screen.news.send(LiveEvent::Ended(ending));
        });
        let game = setup.config.game.as_deref().unwrap_or_default();
        let title = format!("{game}, seed {}, deal {deal}", setup.config.seed);
        let mut start = setup.arena.clone().session();
        if let Some(person) = setup.seats.iter().position(Option::is_none) {
            start.look_from(person);
        }
        let mut record = GameRecord::new(title, setup.names(), start);
        record.openings = setup.arena.openings(deal);
        let mut live = Self {
            setup,
            record,
            cues: cue_sender,
            news,
            is_thinking: false,
            notes: Vec::new(),
            broken_rules: None,
        };
        live.catch_up(Duration::MAX);
        Ok(live)
    }

    /// The seat to move; none once the game has ended.
    pub fn mover(&self) -> Option<usize> {
        match self.record.now().turn() {
            Turn::Seat(seat) if self.record.ending.is_none() => Some(seat),
            _ => None,
        }
    }

    pub fn awaits_a_person(&self) -> bool {
        self.mover().is_some_and(|seat| self.setup.seats[seat].is_none())
    }

    /// Plays a person's move, which must be legal.
    pub fn play(&mut self, token: &str) {
        let _ = self.cues.send(NextMover::Person(token.into()));
        self.catch_up(Duration::MAX);
    }

    /// Plays the next move if it is an agent's and comes within `wait`. Returns whether it did.
    pub fn advance(&mut self, wait: Duration) -> bool {
        if self.mover().is_none() || self.awaits_a_person() {
            return false;
        }
        if !self.is_thinking {
            let _ = self.cues.send(NextMover::Agent);
        }
        let moves = self.record.moves();
        self.catch_up(wait);
        self.record.moves() > moves
    }

    /// Fails if the game stopped because its rules are broken.
    pub fn check_rules(&self) -> Result<()> {
        self.broken_rules.clone().map_or(Ok(()), Err)
    }

    /// If news comes within `wait`, follows the game until it needs a cue or has ended.
    fn catch_up(&mut self, mut wait: Duration) {
        self.is_thinking = false;
        loop {
            match self.news.recv_timeout(wait) {
                Ok(LiveEvent::Token(token, time)) => {
                    if let Err(cause) = self.record.push(&token, time) {
                        return self.end(Err(Error::new(cause)));
                    }
                }
                Ok(LiveEvent::AwaitingCue) => return,
                Ok(LiveEvent::Ended(ending)) => return self.end(ending),
                Err(RecvTimeoutError::Timeout) => return self.is_thinking = true,
                Err(RecvTimeoutError::Disconnected) => {
                    return self.end(Err(Error::new("the game's own code panicked")));
                }
            }
            wait = Duration::MAX;
        }
    }

    fn end(&mut self, ending: Result<Option<PresentedGame>>) {
        let names = &self.record.names;
        self.record.ending = Some(match ending {
            Ok(Some(PresentedGame { result, forfeit, notes })) => {
                self.notes = notes;
                let note = forfeit.map(|(seat, fault)| {
                    one_line(&format!("{} forfeited by {fault}", names[seat]))
                });
                commentary::ending(&result, names, note)
            }
            Ok(None) => self.record.outcome(),
            Err(error) => one_line(&self.broken_rules.insert(error).to_string()),
        });
    }
}
