//! One game of any type, stepped through in tokens: for inspecting, replaying, serving and watching.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use topseed_agents::{Event, Fault};
use topseed_games::blocks::falling::Falling;
use topseed_games::tokens::{self, Shot};
use topseed_games::{Game, Turn};

use super::Table;
use super::seat::Seat;

/// What an agent would play.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "the terminal shows the time"))]
pub struct Choice {
    pub token: String,
    pub time: Duration,
    pub work: u64,
}

#[cfg_attr(not(feature = "tui"), allow(dead_code, reason = "only the terminal uses it all"))]
pub trait Session: Send {
    fn turn(&self) -> Turn;
    fn legal(&self) -> Vec<String>;
    fn chances(&self) -> Vec<(String, f64)>;
    fn scores(&self) -> Vec<f64>;
    fn state(&self) -> Value;
    fn set_state(&mut self, json: &Value) -> Result<(), String>;
    fn perft(&self, depth: u32) -> u64;
    /// The chance outcome that one random word picks. Chance must be due.
    fn draw(&self, word: u64) -> String;
    /// Applies a token, and tells the seated agents.
    fn apply(&mut self, token: &str) -> Result<(), String>;
    /// Like `apply`, and returns what a viewer shows for it.
    fn film(&mut self, token: &str) -> Result<Shot, String>;
    /// What a viewer shows now.
    fn still(&self) -> Shot;
    /// The piece to steer, in a falling-block game.
    fn falling(&self) -> Option<Box<dyn Falling>>;
    /// The same position, with nobody seated.
    fn fork(&self) -> Box<dyn Session>;
    /// Seats a fresh agent, by its index in the config, in place of whoever sat there.
    fn join(&mut self, agent: usize, seat: usize, seed: u64) -> Result<(), Fault>;
    /// Asks the agent whose turn it is, and leaves the move unplayed. `move_time` overrides the
    /// config's.
    fn choose(&mut self, move_time: Option<Duration>) -> Result<Choice, Fault>;
    /// Tells the seated agents the scores, and unseats them.
    fn finish(&mut self, scores: &[f64]);
}

pub struct TableSession<G: Game> {
    table: Arc<Table<G>>,
    state: G::State,
    /// An agent that has failed is replaced by its fault, which its next turn reports.
    seats: Vec<Option<Result<Seat<'static, G>, Fault>>>,
}

impl<G: Game> TableSession<G> {
    pub fn new(table: Arc<Table<G>>) -> Self {
        let seats = (0..table.game.seats()).map(|_| None).collect();
        Self { state: table.game.start(), table, seats }
    }

    fn game(&self) -> &G {
        &self.table.game
    }

    fn announce(&mut self, token: &str) {
        if self.seats.iter().all(Option::is_none) {
            return;
        }
        let action = tokens::action(self.game(), &self.state, token).map(Event::Action);
        let chance = || tokens::chance(self.game(), &self.state, token).map(Event::Chance);
        let Some(event) = action.or_else(chance) else { return };
        for seat in self.seats.iter_mut().flatten() {
            if let Ok(Err(fault)) = seat.as_mut().map(|seat| seat.observe(event)) {
                *seat = Err(fault);
            }
        }
    }
}

impl<G: Game> Session for TableSession<G> {
    fn turn(&self) -> Turn {
        self.game().turn(&self.state)
    }

    fn legal(&self) -> Vec<String> {
        tokens::legal(self.game(), &self.state).iter().map(ToString::to_string).collect()
    }

    fn chances(&self) -> Vec<(String, f64)> {
        let outcomes = tokens::outcomes(self.game(), &self.state);
        outcomes
            .into_iter()
            .map(|(chance, probability)| (chance.to_string(), probability))
            .collect()
    }

    fn scores(&self) -> Vec<f64> {
        tokens::scores(self.game(), &self.state)
    }

    fn state(&self) -> Value {
        self.game().write_state(&self.state)
    }

    fn set_state(&mut self, json: &Value) -> Result<(), String> {
        self.state = self.game().read_state(json)?;
        Ok(())
    }

    fn perft(&self, depth: u32) -> u64 {
        tokens::perft(self.game(), &self.state, depth)
    }

    fn draw(&self, word: u64) -> String {
        self.game().draw(&self.state, word).to_string()
    }

    fn apply(&mut self, token: &str) -> Result<(), String> {
        self.announce(token);
        tokens::apply(&*self.table.game, &mut self.state, token)
    }

    fn film(&mut self, token: &str) -> Result<Shot, String> {
        self.announce(token);
        Shot::of(&*self.table.game, &mut self.state, token)
    }

    fn still(&self) -> Shot {
        Shot::still(self.game(), &self.state)
    }

    fn falling(&self) -> Option<Box<dyn Falling>> {
        self.game().falling(&self.state)
    }

    fn fork(&self) -> Box<dyn Session> {
        Box::new(Self { state: self.state.clone(), ..Self::new(self.table.clone()) })
    }

    fn join(&mut self, agent: usize, seat: usize, seed: u64) -> Result<(), Fault> {
        let mut seated = self.table.seat(agent, seed);
        seated.begin(self.game(), seat)?;
        let place = self
            .seats
            .get_mut(seat)
            .ok_or_else(|| Fault::new(format!("there is no seat {seat}")))?;
        *place = Some(Ok(seated));
        Ok(())
    }

    fn choose(&mut self, move_time: Option<Duration>) -> Result<Choice, Fault> {
        let seated =
            if let Turn::Seat(seat) = self.turn() { self.seats.get_mut(seat) } else { None };
        let seated = seated
            .and_then(Option::as_mut)
            .ok_or_else(|| Fault::new("it is not this agent's turn"))?;
        let seat = seated.as_mut().map_err(|fault| fault.clone())?;
        seat.context.move_time = move_time.or(seat.context.move_time);
        let (began, before) = (Instant::now(), seat.context.work);
        let action = seat.choose(&self.table.game, &self.state, &mut Vec::new())?;
        let (time, work) = (began.elapsed(), seat.context.work.saturating_sub(before));
        Ok(Choice { token: action.to_string(), time, work })
    }

    fn finish(&mut self, scores: &[f64]) {
        for mut seat in self.seats.iter_mut().filter_map(Option::take).flatten() {
            seat.finish(scores);
        }
    }
}
