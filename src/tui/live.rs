//! A game being played a move at a time, on the luck and the agents' seeds that a run would use.

use std::sync::Arc;
use std::time::Duration;

use topseed_agents::Fault;
use topseed_games::{Rng, Turn};

use super::Record;
use super::thinker::{Seating, Thinker};
use crate::base::error::{Error, Result};
use crate::base::names::one_line;
use crate::config::Config;
use crate::model::{End, GameResult, SeatResult};
use crate::play::{Host, commentary, seeds};

pub struct Setup {
    pub host: Arc<dyn Host>,
    pub config: Config,
    pub deal: u32,
    /// By seat: an index into the config's agents, or none for a person.
    pub seats: Vec<Option<usize>>,
}

impl Setup {
    fn seating(&self, agent: usize, seat: usize) -> Seating {
        Seating { agent, seat, seed: seeds::agent(self.config.seed, self.deal, seat) }
    }

    fn names(&self) -> Vec<String> {
        let name =
            |agent: &Option<usize>| agent.map_or("Player", |at| &self.config.agents[at].name);
        match self.seats.iter().map(name).collect::<Vec<_>>()[..] {
            [first, second] if first == second => vec![format!("{first} 1"), format!("{second} 2")],
            ref names => names.iter().map(ToString::to_string).collect(),
        }
    }
}

pub struct Live {
    pub setup: Setup,
    pub record: Record,
    luck: Rng,
    opening: Rng,
    agents: Thinker,
}

impl Live {
    /// Fails if an external bot can't start.
    pub fn start(setup: Setup) -> Result<Self> {
        let Setup { host, config, deal, seats } = &setup;
        let seated = seats.iter().enumerate();
        let seatings: Vec<_> =
            seated.filter_map(|(seat, agent)| Some(setup.seating((*agent)?, seat))).collect();
        for &Seating { agent, seat, seed } in &seatings {
            let entrant = &config.agents[agent];
            if entrant.is_external() {
                let cannot_start =
                    |why| Error::new(format!("`{}` can't start: {why}", entrant.name));
                host.bots().prime(agent, seat, seed).map_err(cannot_start)?;
            }
        }
        let game = config.game.as_deref().unwrap_or_default();
        let title = format!("{game}, seed {}, deal {deal}", config.seed);
        let mut live = Self {
            record: Record::new(title, setup.names(), host.clone().session()),
            luck: seeds::chance(config.seed, *deal),
            opening: seeds::opening(config.seed, *deal),
            agents: Thinker::start(host.clone(), seatings),
            setup,
        };
        live.settle();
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
        self.apply(token, None);
        self.settle();
    }

    /// Plays the next move if it is an agent's and comes within `wait`. Returns whether it did.
    pub fn advance(&mut self, wait: Duration) -> bool {
        let Some(seat) = self.mover().filter(|_| !self.awaits_a_person()) else { return false };
        if self.record.moves() < self.setup.config.openings as usize {
            let legal = self.record.now().legal();
            let token = &legal[self.opening.below(legal.len())];
            self.play(token);
            return true;
        }
        match self.agents.answer(seat, wait) {
            Some(Ok(choice)) => {
                self.apply(&choice.token, Some(choice.time));
                self.settle();
                return true;
            }
            Some(Err((seat, fault))) => self.end(End::Forfeit(fault.cause), Some((seat, fault))),
            None => {}
        }
        false
    }

    /// A fresh agent in a seat, which has seen the game so far.
    pub fn adviser(&self, agent: usize, seat: usize) -> Thinker {
        let adviser =
            Thinker::start(self.setup.host.clone(), vec![self.setup.seating(agent, seat)]);
        self.record.tokens().for_each(|token| adviser.tell(token));
        adviser
    }

    fn apply(&mut self, token: &str, time: Option<Duration>) {
        self.record.push(token, time).expect("the rules offered this token");
        self.agents.tell(token);
    }

    /// Draws the chance that is due, and sees whether the game has ended.
    fn settle(&mut self) {
        while self.record.now().turn() == Turn::Chance {
            let token = self.record.now().draw(self.luck.word());
            self.apply(&token, None);
        }
        if self.record.now().turn() == Turn::Over {
            self.end(End::Over, None);
        } else if self.setup.config.max_moves == Some(self.record.moves() as u32) {
            self.end(End::Cap, None);
        }
    }

    fn end(&mut self, end: End, forfeit: Option<(usize, Fault)>) {
        let seats = self.record.now().scores().into_iter();
        let mut row = GameResult {
            seats: seats.map(|score| SeatResult { score, ..SeatResult::default() }).collect(),
            capped: end == End::Cap,
            moves: Some(self.record.moves() as u32),
            ..GameResult::default()
        };
        if let Some((seat, fault)) = &forfeit {
            row.seats[*seat].fault = Some(fault.cause);
        }
        let scores = (0..row.seats.len()).map(|seat| row.value(seat)).collect();
        let names: Vec<_> = self.record.names.iter().map(String::as_str).collect();
        let note =
            forfeit.map(|(seat, fault)| one_line(&format!("{} forfeited by {fault}", names[seat])));
        self.record.ending = Some(commentary::ending(&row, &names, note));
        self.agents.finish(scores);
    }
}
