//! A game with its agents: the arena for every game that topseed has the rules of.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Map, Value};
use topseed_agents::{Agent, Context};
use topseed_games::Game;

use super::pace::Pace;
use super::seat::{Seat, catch_panics_quietly};
use super::session::{Session, TableSession};
use super::{Arena, Played, game, seeds};
use crate::config::Config;
use crate::external::{Bot, BotPool};
use crate::model::schedule::Fixture;

/// Makes a fresh agent for each game.
pub type Maker<G> = Box<dyn Fn() -> Box<dyn Agent<G>> + Send + Sync>;

/// A game's name and the value of every option that shapes its rules, as bots are told them.
#[derive(Clone, Debug)]
pub struct GameInfo {
    pub name: String,
    pub options: Map<String, Value>,
}

/// An arena whose games can also be stepped through by hand.
pub trait Host: Arena {
    /// A game at its start, with nobody seated.
    fn session(self: Arc<Self>) -> Box<dyn Session>;

    /// The external bots' processes.
    fn bots(&self) -> &BotPool;
}

pub struct Table<G: Game> {
    pub(super) game: Arc<G>,
    pub(super) config: Config,
    /// By agent. None is an external bot.
    makers: Vec<Option<Maker<G>>>,
    pub(super) paces: Vec<Pace>,
    bots: Arc<BotPool>,
}

impl<G: Game> Table<G> {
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
    pub(super) fn seat<'a>(&self, agent: usize, seed: u64) -> Seat<'a, G> {
        let agent = match &self.makers[agent] {
            Some(make) => make(),
            None => Box::new(Bot::new(self.bots.clone(), agent)),
        };
        let mut seat = Seat::new(agent, Context::new(seed));
        seat.context.move_time = self.config.move_time();
        seat
    }
}

impl<G: Game> Arena for Table<G> {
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

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Option<Played> {
        game::play(self, fixture, record, stop)
    }
}

impl<G: Game> Host for Table<G> {
    fn session(self: Arc<Self>) -> Box<dyn Session> {
        Box::new(TableSession::new(self))
    }

    fn bots(&self) -> &BotPool {
        &self.bots
    }
}
