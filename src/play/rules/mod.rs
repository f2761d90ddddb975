//! The arena for games whose rules are compiled in, through the `Game` trait.

mod arbiter;
pub mod book;
mod clocks;
pub mod commentary;
mod game_loop;
mod notebook;
mod pace;
mod seat;
mod session;
mod table;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Map, Value};
use topseed_agents::{Agent, Context, Event, Fault};
use topseed_games::Game;

use self::arbiter::Arbiter;
use self::book::Book;
use self::commentary::Openings;
use self::game_loop::GameLoop;
pub use self::game_loop::GameWatcher;
#[cfg(feature = "tui")]
pub use self::game_loop::NextMover;
use self::notebook::NoteCollector;
use self::pace::MeasuredSpeed;
use self::seat::{Seat, catch_panics_quietly};
pub use self::session::Session;
use self::session::TypedSession;
use self::table::SeatedAgents;
use super::arena::{GameBatch, OnGameEnd};
use super::{Arena, GameDetails, Played, seeds};
use crate::base::error::Result;
use crate::base::format::{clip, one_line};
use crate::base::paths::publishable;
use crate::chess;
use crate::chess::uci::{Engine, EngineSettings};
use crate::config::{Config, Entrant, TimeControl};
use crate::external::{Bot, BotPool, MoveTimer};
use crate::model::schedule::Fixture;
use crate::model::{AgentId, GameResult, MoveNote};

/// Makes a fresh agent for each game.
pub type AgentFactory<G> = Box<dyn Fn() -> Box<dyn Agent<G>> + Send + Sync>;

/// A game's name and the value of every option that shapes its rules, as bots are told them.
#[derive(Clone, Debug)]
pub struct GameInfo {
    pub name: String,
    pub options: Map<String, Value>,
}

/// A game that was shown to an audience, to its end.
#[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "only the terminal shows games"))]
pub struct PresentedGame {
    pub result: GameResult,
    /// The seat that forfeited, and why.
    pub forfeit: Option<(usize, Fault)>,
    pub notes: Vec<MoveNote>,
}

/// An arena that has the game's rules, and so can also replay and show games.
pub trait RulesArena: Arena {
    /// A game at its start, with nobody seated.
    fn session(self: Arc<Self>) -> Box<dyn Session>;

    /// Plays a deal before an audience, which moves for the seats that have no agent.
    #[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "only the terminal shows games"))]
    fn show(
        &self,
        deal: u32,
        seats: &[Option<AgentId>],
        audience: &mut dyn GameWatcher,
    ) -> Result<Option<PresentedGame>>;

    /// Starts an external agent ahead of a game, or says why it can't start.
    fn prime(&self, agent: usize, seat: usize, deal: u32) -> Result<(), String>;

    /// An agent's settings, if it is a chess engine.
    fn engine(&self, agent: usize) -> Option<&EngineSettings>;

    fn openings(&self, deal: u32) -> Openings;

    /// The external bots' processes.
    fn bots(&self) -> &BotPool;
}

pub struct TypedArena<G: Game> {
    game: Arc<G>,
    config: Config,
    /// By agent. None is an external bot.
    makers: Vec<Option<AgentFactory<G>>>,
    /// By agent.
    engines: Vec<Option<Arc<EngineSettings>>>,
    paces: Vec<MeasuredSpeed>,
    bots: Arc<BotPool>,
    book: Option<Book>,
    needs_arbiter: bool,
    has_programs: bool,
}

impl<G: Game> TypedArena<G> {
    /// Notes in the config what its book holds.
    pub fn new(
        game: Arc<G>,
        info: GameInfo,
        config: &mut Config,
        makers: Vec<Option<AgentFactory<G>>>,
    ) -> Result<Self> {
        catch_panics_quietly();
        chess::fit(config)?;
        let book = Book::load(&*game, config)?;
        let is_chess960 = info.options.get("chess960") == Some(&Value::Bool(true));
        let engine = |agent: &Entrant| {
            let settings =
                agent.is_engine().then(|| EngineSettings::new(agent, config, is_chess960));
            settings.map(|settings| settings.map(Arc::new)).transpose()
        };
        let engines = config.agents.iter().map(engine).collect::<Result<_>>()?;
        let bots = Arc::new(BotPool::new(info.name, info.options, config));
        let paces = makers.iter().map(|_| MeasuredSpeed::default()).collect();
        let needs_arbiter = Arbiter::is_needed(config);
        let has_programs = makers.iter().any(Option::is_none);
        Ok(Self {
            game,
            config: config.clone(),
            makers,
            engines,
            paces,
            bots,
            book,
            needs_arbiter,
            has_programs,
        })
    }

    #[inline(always)]
    fn seat<'a>(&self, id: AgentId, seed: u64) -> Seat<'a, G> {
        let mut context = Context::new(seed);
        context.move_time = self.config.move_time();
        match &self.makers[usize::from(id)] {
            Some(make) => Seat::new(id, make(), context),
            None => self.external_seat(id, context),
        }
    }

    fn external_seat<'a>(&self, id: AgentId, context: Context<'a>) -> Seat<'a, G> {
        let (bots, index, timer) =
            (self.bots.clone(), usize::from(id), Arc::<MoveTimer>::default());
        let agent: Box<dyn Agent<G>> = match &self.engines[index] {
            Some(settings) => Box::new(Engine::new(bots, index, settings.clone(), timer.clone())),
            None => Box::new(Bot::new(bots, index, timer.clone())),
        };
        let mut seat = Seat::new(id, agent, context);
        seat.timer = Some(timer);
        seat
    }

    /// The time control of an agent, or with None of a person.
    fn clock(&self, agent: Option<usize>) -> Option<TimeControl> {
        let Some(agent) = agent else { return self.config.clock };
        let has_clock = self.engines[agent].as_ref().is_none_or(|engine| engine.manages_its_time());
        self.config.agents[agent].clock.or(self.config.clock).filter(|_| has_clock)
    }

    /// Seats fresh agents for a deal, and nobody for a person.
    #[inline(always)]
    fn fill<'a>(
        &self,
        table: &mut SeatedAgents<'a, G>,
        agents: impl ExactSizeIterator<Item = Option<AgentId>>,
        deal: u32,
        stop: &'a AtomicBool,
    ) {
        table.seats.resize_with(agents.len(), || None);
        let streams = table.streams.of(self.config.seed, deal, agents.len());
        for ((place, agent), (seed, rng)) in table.seats.iter_mut().zip(agents).zip(streams) {
            let Some(agent) = agent else { continue };
            let make = self.makers[usize::from(agent)].as_ref();
            let seat = match (place, make) {
                (Some(seat), Some(make)) => {
                    seat.hand_over(agent, make());
                    seat.context.restart(*seed, rng);
                    seat.context.move_time = self.config.move_time();
                    seat
                }
                (place, _) => place.insert(self.seat(agent, *seed)),
            };
            seat.context.stop_on(stop);
            let pace = &self.paces[usize::from(agent)];
            seat.timing.assumed_time = pace.assumed(deal).filter(|_| !self.needs_arbiter);
            seat.timing.times_observing =
                (pace.times_observing(deal) || self.needs_arbiter) && make.is_some();
        }
    }

    /// Plays a game into `played`, which is empty. False if `stop` cut it short.
    #[inline(always)]
    fn play_at<'a>(
        &'a self,
        table: &mut SeatedAgents<'a, G>,
        fixture: &Fixture,
        record: bool,
        stop: &'a AtomicBool,
        played: &mut Played,
    ) -> Result<bool> {
        self.fill(table, fixture.agents.iter().copied().map(Some), fixture.deal, stop);
        let mut game = GameLoop::new(self, fixture.deal, table, stop);
        // Another program's game is kept if it forfeits, and its notes cost little beside its moves.
        if record || self.has_programs {
            game.notebook = Some(NoteCollector::new(self.has_programs));
        }
        if !game.play(&mut (), &mut played.result)? {
            return Ok(false);
        }
        played.result.id = fixture.id;
        played.effort.extend(game.efforts());
        let is_kept = record || game.forfeit.is_some();
        let has_details = is_kept || self.has_programs || game.has_counts();
        played.details = has_details.then(|| Box::new(self.details(&mut game, fixture, is_kept)));
        Ok(true)
    }

    fn details(&self, game: &mut GameLoop<G>, fixture: &Fixture, is_kept: bool) -> GameDetails {
        let last_note =
            game.last_note().map(|note| format!("; its note: {}", clip(&publishable(note), 300)));
        let last_note = last_note.unwrap_or_default();
        let moves = game.notebook.take().map(NoteCollector::close).unwrap_or_default();
        let counts = game.counts(&moves);
        if !is_kept {
            return GameDetails { counts, ..GameDetails::default() };
        }
        let note = game.forfeit.as_ref().map(|(seat, fault)| {
            let name = &self.config.agents[usize::from(fixture.agents[*seat])].name;
            let fault = publishable(&fault.to_string());
            one_line(&format!(
                "{name} forfeited by {fault}{last_note}; position: {}",
                game.position()
            ))
        });
        GameDetails { record: Some(game.record()), note, moves, counts, ..GameDetails::default() }
    }
}

impl<G: Game> Arena for TypedArena<G> {
    fn seats(&self) -> usize {
        self.game.seats()
    }

    fn metrics(&self) -> Vec<String> {
        self.game.metrics(&self.game.start()).iter().map(|(name, _)| name.to_string()).collect()
    }

    fn is_timed(&self, agent: usize) -> bool {
        let share = self.clock(Some(agent)).map(|_| Duration::ZERO);
        let move_time = self.config.move_time().or(share);
        match (&self.makers[agent], &self.engines[agent]) {
            (Some(make), _) => make().is_timed(move_time),
            (None, Some(engine)) => engine.is_timed(),
            (None, None) => move_time.is_some(),
        }
    }

    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        fixture.agents().nth(seat).map_or(Ok(()), |agent| self.prime(agent, seat, fixture.deal))
    }

    fn restart_programs(&self) -> bool {
        self.bots.processes.dismiss_all();
        true
    }

    fn log_to(&self, folder: &Path) {
        self.bots.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let mut played = None;
        let recorded_deals = if record { u32::MAX } else { 0 };
        let batch = GameBatch { fixtures: std::slice::from_ref(fixture), recorded_deals, stop };
        self.play_batch(batch, &mut |game| {
            played = Some(std::mem::take(game));
            Ok(())
        })?;
        Ok(played)
    }

    fn play_batch(&self, batch: GameBatch, finish: OnGameEnd) -> Result<()> {
        let mut table = SeatedAgents::default();
        for fixture in batch.fixtures {
            let (record, mut played) = (batch.records(fixture), Played::default());
            let is_over = self.play_at(&mut table, fixture, record, batch.stop, &mut played);
            if self.has_programs {
                // That frees their processes for the next game.
                table.seats.clear();
            }
            if !is_over? {
                break;
            }
            finish(&mut played)?;
        }
        Ok(())
    }
}

impl<G: Game> RulesArena for TypedArena<G> {
    fn session(self: Arc<Self>) -> Box<dyn Session> {
        Box::new(TypedSession::new(self))
    }

    fn show(
        &self,
        deal: u32,
        seats: &[Option<AgentId>],
        audience: &mut dyn GameWatcher,
    ) -> Result<Option<PresentedGame>> {
        let never = AtomicBool::new(false);
        let mut seated = SeatedAgents::default();
        self.fill(&mut seated, seats.iter().copied(), deal, &never);
        let mut game = GameLoop::new(self, deal, &mut seated, &never);
        game.notebook = Some(NoteCollector::new(self.has_programs));
        let mut result = GameResult::default();
        let is_over = game.play(audience, &mut result)?;
        let notes = game.notebook.take().map(NoteCollector::close).unwrap_or_default();
        Ok(is_over.then(|| PresentedGame { result, forfeit: game.forfeit.take(), notes }))
    }

    fn prime(&self, agent: usize, seat: usize, deal: u32) -> Result<(), String> {
        match (&self.makers[agent], &self.engines[agent]) {
            (Some(_), _) => Ok(()),
            (None, Some(engine)) => {
                self.bots.processes.prime(agent, &**engine).map_err(|error| error.in_full())
            }
            (None, None) => {
                self.bots.prime(agent, seat, seeds::agent(self.config.seed, deal, seat))
            }
        }
    }

    fn engine(&self, agent: usize) -> Option<&EngineSettings> {
        self.engines[agent].as_deref()
    }

    fn openings(&self, deal: u32) -> Openings {
        let opening = self.book.as_ref().and_then(|book| book.opening(&*self.game, deal).ok());
        let events = opening.iter().flat_map(|opening| &opening.events);
        let book = events.filter(|event| matches!(event, Event::Action(_))).count() as u32;
        Openings { book, random: self.config.openings }
    }

    fn bots(&self) -> &BotPool {
        &self.bots
    }
}
