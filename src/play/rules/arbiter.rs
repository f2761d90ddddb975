//! Enforcing clocks, move limits and adjudication. A game with none of these has no arbiter, and no
//! overhead.

use std::time::{Duration, Instant};

use topseed_agents::{Cause, Fault};
use topseed_games::Game;

use super::clocks::Clocks;
use super::seat::Seat;
use crate::base::format::duration;
use crate::chess::adjudicator::Adjudicator;
use crate::chess::{self, material};
use crate::config::{Config, TimeControl};
use crate::external::MoveLimit;

pub struct Arbiter<'a> {
    config: &'a Config,
    clocks: Clocks,
    adjudicator: Option<Adjudicator>,
    /// The seat that has just chosen a move, and its eval if it is an engine.
    claim: Option<(usize, Option<f64>)>,
    /// The seat whose clock has run out.
    flagged: Option<usize>,
}

impl<'a> Arbiter<'a> {
    pub fn is_needed(config: &Config) -> bool {
        config.has_clocks() || config.move_limit.is_some() || Adjudicator::new(config).is_some()
    }

    /// Takes each seat's time control.
    #[cold]
    pub fn new(
        config: &'a Config,
        controls: impl Iterator<Item = Option<TimeControl>>,
    ) -> Box<Self> {
        let margin = config.time_margin.map_or(Duration::ZERO, |margin| margin.0);
        let (clocks, adjudicator) = (Clocks::new(controls, margin), Adjudicator::new(config));
        Box::new(Self { config, clocks, adjudicator, claim: None, flagged: None })
    }

    /// Asks a seat for its move, and enforces its time limit.
    #[cold]
    pub fn choose<G: Game>(
        &mut self,
        index: usize,
        seat: &mut Seat<G>,
        game: &G,
        state: &G::State,
        legal: &[G::Action],
    ) -> Result<G::Action, Box<Fault>> {
        let agent = &self.config.agents[usize::from(seat.id)];
        let on_clock = self.clocks.limit(index).map(|time| MoveLimit { time, is_clock: true });
        let for_a_move =
            self.config.move_limit.map(|limit| MoveLimit { time: limit.0, is_clock: false });
        let limit = on_clock.into_iter().chain(for_a_move).min_by_key(|limit| limit.time);
        let context = &mut seat.context;
        context.clock = self.clocks.reading(index);
        let share = context.clock.as_ref().map(|clock| clock.share());
        context.move_time = self.config.move_time().filter(|_| agent.clock.is_none()).or(share);
        // Another program is held to a deadline of its own, which allows for pauses, and takes a
        // reply that may have come in time, however late it is read.
        let own_limit = limit.filter(|_| seat.timer.is_none()).map(|limit| limit.time);
        context.stop_at(own_limit.and_then(|limit| Instant::now().checked_add(limit)));
        seat.timer.iter().for_each(|timer| timer.set_limit(limit));
        let choice = seat.choose(game, state, legal);
        let time = seat.last_time();
        let choice = choice.and_then(|action| match own_limit.filter(|&limit| time > limit) {
            Some(limit) => Err(Box::new(too_slow(time, limit))),
            None => Ok(action),
        });
        self.clocks.press(index, time);
        self.claim = Some((index, seat.context.notes().eval.filter(|_| agent.is_engine())));
        choice.map_err(|mut fault| {
            if fault.cause == Cause::Timeout && limit.is_some_and(|limit| limit.is_clock) {
                fault.message.insert_str(0, "its clock ran out: ");
                self.flagged = Some(index);
            }
            fault
        })
    }

    /// Whether a clock has run out in chess, and the other side could never have given mate.
    #[cold]
    pub fn is_drawn_on_time<G: Game>(&self, game: &G, state: &G::State) -> bool {
        let flagged = self.flagged.filter(|_| chess::is_played(self.config));
        let position = flagged.and_then(|seat| Some((seat, chess::fen(game, state)?)));
        position.is_some_and(|(seat, fen)| !material::can_mate(&fen, 1 - seat))
    }

    /// Each seat's points, if the last move decides a game that the rules have not ended.
    #[cold]
    pub fn adjudicate<G: Game>(&mut self, game: &G, state: &G::State) -> Option<[f64; 2]> {
        let adjudicator = self.adjudicator.as_mut()?;
        let (seat, pawns) = self.claim.take()?;
        let centipawns = pawns.map(|pawns| (pawns * 100.0).round() as i32);
        adjudicator.see(seat, centipawns, &chess::fen(game, state)?)
    }
}

fn too_slow(time: Duration, limit: Duration) -> Fault {
    let [time, limit] = [time, limit].map(|time| duration(time.as_secs_f64() * 1e6));
    Cause::Timeout.fault(format!("it took {time} for a move, and had {limit}"))
}
