//! The arena for every game that topseed has the rules of: a game with its agents.

pub mod commentary;
mod game_loop;
mod pace;
mod seat;
mod session;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Map, Value};
use topseed_agents::{Agent, Context, Fault};
use topseed_games::Game;

pub use self::game_loop::Audience;
#[cfg(feature = "tui")]
pub use self::game_loop::Cue;
use self::game_loop::GameLoop;
use self::pace::Pace;
use self::seat::{Seat, catch_panics_quietly};
pub use self::session::Session;
use self::session::TypedSession;
use super::{Arena, Details, Played, seeds};
use crate::base::error::Result;
use crate::base::names::one_line;
use crate::config::Config;
use crate::external::{Bot, BotPool};
use crate::model::schedule::Fixture;
use crate::model::{AgentId, BySeat, GameResult};

/// Makes a fresh agent for each game.
pub type Maker<G> = Box<dyn Fn() -> Box<dyn Agent<G>> + Send + Sync>;

/// A game's name and the value of every option that shapes its rules, as bots are told them.
#[derive(Clone, Debug)]
pub struct GameInfo {
    pub name: String,
    pub options: Map<String, Value>,
}

/// A game that was shown to an audience, to its end.
#[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "only the terminal shows games"))]
pub struct Shown {
    pub result: GameResult,
    /// The seat that forfeited, and why.
    pub forfeit: Option<(usize, Fault)>,
}

/// What an arena can do besides, when it has the game's rules.
pub trait RulesArena: Arena {
    /// A game at its start, with nobody seated.
    fn session(self: Arc<Self>) -> Box<dyn Session>;

    /// Plays a deal before an audience, which moves for the seats that have no agent.
    #[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "only the terminal shows games"))]
    fn show(
        &self,
        deal: u32,
        seats: &[Option<AgentId>],
        audience: &mut dyn Audience,
    ) -> Result<Option<Shown>>;

    /// The external bots' processes.
    fn bots(&self) -> &BotPool;
}

pub struct TypedArena<G: Game> {
    game: Arc<G>,
    config: Config,
    /// By agent. None is an external bot.
    makers: Vec<Option<Maker<G>>>,
    paces: Vec<Pace>,
    bots: Arc<BotPool>,
}

impl<G: Game> TypedArena<G> {
    pub fn new(
        game: Arc<G>,
        info: GameInfo,
        config: Config,
        makers: Vec<Option<Maker<G>>>,
    ) -> Self {
        catch_panics_quietly();
        let bots = Arc::new(BotPool::new(info.name, info.options, &config));
        let paces = makers.iter().map(|_| Pace::default()).collect();
        Self { game, config, makers, paces, bots }
    }

    #[inline(always)]
    fn seat<'a>(&self, id: AgentId, seed: u64) -> Seat<'a, G> {
        let agent = match &self.makers[usize::from(id)] {
            Some(make) => make(),
            None => Box::new(Bot::new(self.bots.clone(), id.into())),
        };
        let mut context = Context::new(seed);
        context.move_time = self.config.move_time();
        Seat::new(id, agent, context)
    }

    /// Seats fresh agents for a deal, and nobody for a person. A seat is large, so it is built in place.
    #[inline(always)]
    fn fill<'a>(
        &self,
        seats: &mut BySeat<Option<Seat<'a, G>>>,
        agents: impl ExactSizeIterator<Item = Option<AgentId>>,
        deal: u32,
        stop: &'a AtomicBool,
    ) {
        seats.resize_with(agents.len(), || None);
        for (index, (place, agent)) in seats.iter_mut().zip(agents).enumerate() {
            let Some(agent) = agent else { continue };
            let seat = place.get_or_insert_with(|| {
                self.seat(agent, seeds::agent(self.config.seed, deal, index))
            });
            seat.context.stop_on(stop);
            seat.assumed_time = self.paces[usize::from(agent)].assumed(deal);
        }
    }

    fn details(&self, game: &GameLoop<G>, fixture: &Fixture) -> Details {
        let note = game.forfeit.as_ref().map(|(seat, fault)| {
            let name = &self.config.agents[usize::from(fixture.agents[*seat])].name;
            one_line(&format!("{name} forfeited by {fault}; position: {}", game.position()))
        });
        Details { record: Some(game.record()), note, ..Details::default() }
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
        let move_time = self.config.move_time();
        self.makers[agent].as_ref().map_or(move_time.is_some(), |make| make().is_timed(move_time))
    }

    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        match fixture.agents().nth(seat) {
            Some(agent) if self.makers[agent].is_none() => {
                self.bots.prime(agent, seat, seeds::agent(self.config.seed, fixture.deal, seat))
            }
            _ => Ok(()),
        }
    }

    fn log_to(&self, folder: &Path) {
        self.bots.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let mut seats = BySeat::new();
        self.fill(&mut seats, fixture.agents.iter().copied().map(Some), fixture.deal, stop);
        let mut game = GameLoop::new(self, fixture.deal, &mut seats, stop);
        let Some(mut result) = game.play(&mut ())? else { return Ok(None) };
        result.id = fixture.id;
        let has_details = record || game.forfeit.is_some();
        let details = has_details.then(|| Box::new(self.details(&game, fixture)));
        Ok(Some(Played { result, effort: game.effort(), details }))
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
        audience: &mut dyn Audience,
    ) -> Result<Option<Shown>> {
        let never = AtomicBool::new(false);
        let mut seated = BySeat::new();
        self.fill(&mut seated, seats.iter().copied(), deal, &never);
        let mut game = GameLoop::new(self, deal, &mut seated, &never);
        let result = game.play(audience)?;
        Ok(result.map(|result| Shown { result, forfeit: game.forfeit.take() }))
    }

    fn bots(&self) -> &BotPool {
        &self.bots
    }
}
