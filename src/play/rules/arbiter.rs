//! What oversees a game that has a clock, a move limit or adjudication. Other games have none, and
//! pay nothing for it.

use std::time::{Duration, Instant};

use topseed_agents::{Cause, Fault};
use topseed_games::Game;

use super::adjudicator::Adjudicator;
use super::clocks::Clocks;
use super::seat::Seat;
use crate::base::format::duration;
use crate::config::Config;

pub struct Arbiter<'a> {
    config: &'a Config,
    clocks: Option<Clocks>,
    adjudicator: Option<Adjudicator>,
    /// The seat that has just chosen a move, and its score for it.
    claim: Option<(usize, Option<i32>)>,
}

impl<'a> Arbiter<'a> {
    pub fn is_needed(config: &Config) -> bool {
        config.clock.is_some() || config.move_limit.is_some() || Adjudicator::new(config).is_some()
    }

    #[cold]
    pub fn new(config: &'a Config, seats: usize) -> Box<Self> {
        let margin = config.time_margin.map_or(Duration::ZERO, |margin| margin.0);
        let clocks = config.clock.map(|control| Clocks::new(control, margin, seats));
        Box::new(Self { config, clocks, adjudicator: Adjudicator::new(config), claim: None })
    }

    /// Asks a seat for its move, and holds it to its time.
    #[cold]
    pub fn choose<G: Game>(
        &mut self,
        index: usize,
        seat: &mut Seat<G>,
        game: &G,
        state: &G::State,
        legal: &[G::Action],
    ) -> Result<G::Action, Box<Fault>> {
        let clock_limit = self.clocks.as_ref().map(|clocks| clocks.limit(index));
        let move_limit = self.config.move_limit.map(|limit| limit.0);
        let limit = clock_limit.into_iter().chain(move_limit).min();
        let context = &mut seat.context;
        context.clock = self.clocks.as_ref().map(|clocks| clocks.reading(index));
        context.move_time = self.config.move_time().or(context.clock.as_ref().map(|c| c.share()));
        context.move_limit = limit;
        // Another program is held to a deadline of its own, which allows for pauses, and takes a
        // reply that may have come in time, however late it is read.
        let is_external = self.config.agents[usize::from(seat.id)].is_external();
        if !is_external {
            context.stop_at = limit.and_then(|limit| Instant::now().checked_add(limit));
        }
        let choice = seat.choose(game, state, legal);
        let time = seat.last_time();
        let choice =
            choice.and_then(|action| match limit.filter(|&limit| !is_external && time > limit) {
                Some(limit) => Err(Box::new(too_slow(time, limit))),
                None => Ok(action),
            });
        if let Some(clocks) = &mut self.clocks {
            clocks.press(index, time);
        }
        self.claim = Some((index, seat.context.centipawns.take()));
        choice.map_err(|mut fault| {
            if fault.cause == Cause::Timeout && clock_limit.is_some() && limit == clock_limit {
                fault.message.insert_str(0, "its clock ran out: ");
            }
            fault
        })
    }

    /// Each seat's points, if the last move decides a game that the rules have not ended.
    #[cold]
    pub fn adjudicate<G: Game>(&mut self, game: &G, state: &G::State) -> Option<[f64; 2]> {
        let adjudicator = self.adjudicator.as_mut()?;
        let (seat, centipawns) = self.claim.take()?;
        adjudicator.see(seat, centipawns, game.write_state(state)["fen"].as_str()?)
    }
}

fn too_slow(time: Duration, limit: Duration) -> Fault {
    let [time, limit] = [time, limit].map(|time| duration(time.as_secs_f64() * 1e6));
    Cause::Timeout.fault(format!("it took {time} for a move, and had {limit}"))
}
