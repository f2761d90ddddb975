//! One game of any type, stepped through in tokens: for inspecting, replaying, serving and watching.

use std::sync::{Arc, Once};
use std::time::Duration;

use serde_json::Value;
use topseed_agents::{Event, Fault, Notes};
use topseed_games::blocks::falling::Falling;
use topseed_games::tokens::{self, Snapshot};
use topseed_games::{Game, Picture, Rng, Turn};

use super::TypedArena;
use super::seat::{Seat, guarded, sees};
use crate::base::format::one_line;
use crate::model::AgentId;

/// What an agent would play.
#[derive(Clone, Debug)]
pub struct AgentChoice {
    pub token: String,
    pub work: u64,
    pub notes: Notes,
}

#[cfg_attr(not(feature = "tui"), allow(dead_code, reason = "only the terminal uses it all"))]
pub trait Session: Send {
    fn turn(&self) -> Turn;
    fn legal(&self) -> Vec<String>;
    fn chances(&self) -> Vec<(String, f64)>;
    fn scores(&self) -> Vec<f64>;
    fn state(&self) -> Value;
    fn set_state(&mut self, json: &Value) -> Result<(), String>;
    fn has_secrets(&self) -> bool;
    /// What a seat knows of the position.
    fn view(&self, seat: usize) -> Value;
    /// Takes a position in which `seat` is to move and has this view, and guesses at the rest.
    fn set_view(&mut self, view: &Value, seat: usize, rng: &mut Rng) -> Result<(), String>;
    /// From now on, shots show only what this seat may see.
    fn look_from(&mut self, seat: usize);
    /// Whether shots leave anything out.
    fn is_veiled(&self) -> bool;
    /// Whether the seat that shots are for may see the next token.
    fn shows_next_token(&self) -> bool;
    fn perft(&self, depth: u32) -> u64;
    /// Whether a token stands for a position, as the first of a game from a book may.
    fn is_position(&self, token: &str) -> bool;
    /// Applies a token, and tells the seated agents that may see it.
    fn apply(&mut self, token: &str) -> Result<(), String>;
    /// Like `apply`, and returns what a viewer shows for it.
    fn film(&mut self, token: &str) -> Result<Snapshot, String>;
    /// What a viewer shows now.
    fn still(&self) -> Snapshot;
    /// The piece to steer, in a falling-block game.
    fn falling(&self) -> Option<Box<dyn Falling>>;
    /// The same position, with nobody seated.
    fn fork(&self) -> Box<dyn Session>;
    /// Seats a fresh agent, by its index in the config, in place of whoever sat there.
    fn join(&mut self, agent: AgentId, seat: usize, seed: u64) -> Result<(), Fault>;
    /// Asks the agent whose turn it is, and leaves the move unplayed. `move_time` overrides the
    /// config's.
    fn choose(&mut self, move_time: Option<Duration>) -> Result<AgentChoice, Fault>;
    /// Tells the seated agents the scores, and unseats them.
    fn finish(&mut self, scores: &[f64]) -> Result<(), Fault>;
}

pub struct TypedSession<G: Game> {
    arena: Arc<TypedArena<G>>,
    state: G::State,
    /// An agent that has failed is replaced by its fault, which its next turn reports.
    seats: Vec<Option<Result<Seat<'static, G>, Fault>>>,
    /// The seat that shots are for, in a game with secrets. None sees everything.
    viewer: Option<usize>,
}

impl<G: Game> TypedSession<G> {
    pub fn new(arena: Arc<TypedArena<G>>) -> Self {
        let seats = (0..arena.game.seats()).map(|_| None).collect();
        Self { state: arena.game.start(), arena, seats, viewer: None }
    }

    fn game(&self) -> &G {
        &self.arena.game
    }

    fn announce(&mut self, token: &str) {
        if self.seats.iter().all(Option::is_none) {
            return;
        }
        let action = tokens::action(self.game(), &self.state, token).map(Event::Action);
        let chance = || tokens::chance(self.game(), &self.state, token).map(Event::Chance);
        let Some(event) = action.or_else(chance) else { return };
        let seats = self.seats.iter_mut().enumerate();
        let witnesses = seats.filter(|(index, _)| sees(&*self.arena.game, &self.state, *index));
        for seat in witnesses.filter_map(|(_, seat)| seat.as_mut()) {
            if let Ok(Err(fault)) = seat.as_mut().map(|seat| seat.observe(event)) {
                *seat = Err(*fault);
            }
        }
    }
}

/// What is shown when a game's own code for its picture has panicked. That must not cost a report.
fn blank_shot<G: Game>(game: &G, state: &G::State, panic: &Fault) -> Snapshot {
    static WARNING: Once = Once::new();
    let text = one_line(&format!("the game can't be drawn: its code {}", panic.message));
    WARNING.call_once(|| eprintln!("warning: {text}"));
    Snapshot::showing(Picture::text(text), tokens::scores(game, state))
}

impl<G: Game> Session for TypedSession<G> {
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

    fn has_secrets(&self) -> bool {
        self.game().has_secrets()
    }

    fn view(&self, seat: usize) -> Value {
        self.game().view(&self.state, seat)
    }

    fn set_view(&mut self, view: &Value, seat: usize, rng: &mut Rng) -> Result<(), String> {
        self.state = self.game().read_view(view, seat, rng)?;
        Ok(())
    }

    fn look_from(&mut self, seat: usize) {
        self.viewer = self.has_secrets().then_some(seat);
    }

    fn is_veiled(&self) -> bool {
        self.viewer.is_some()
    }

    fn shows_next_token(&self) -> bool {
        self.viewer.is_none_or(|seat| sees(self.game(), &self.state, seat))
    }

    fn perft(&self, depth: u32) -> u64 {
        tokens::perft(self.game(), &self.state, depth)
    }

    fn is_position(&self, token: &str) -> bool {
        self.game().set_up(token).is_some()
    }

    fn apply(&mut self, token: &str) -> Result<(), String> {
        self.announce(token);
        tokens::apply(&*self.arena.game, &mut self.state, token)
    }

    fn film(&mut self, token: &str) -> Result<Snapshot, String> {
        if self.is_veiled() {
            // An animation is of the true state.
            return self.apply(token).map(|()| self.still());
        }
        self.announce(token);
        let game = &*self.arena.game;
        let before = self.state.clone();
        guarded(|| Ok(Snapshot::of(game, &mut self.state, token))).unwrap_or_else(|panic| {
            self.state = before;
            let mover =
                if let Turn::Seat(seat) = game.turn(&self.state) { Some(seat) } else { None };
            tokens::apply(game, &mut self.state, token)?;
            let mut shot = blank_shot(game, &self.state, &panic);
            shot.token = token.into();
            shot.seat = mover;
            Ok(shot)
        })
    }

    fn still(&self) -> Snapshot {
        let shot = guarded(|| {
            let mut shot = Snapshot::still(self.game(), &self.state);
            if let Some(seat) = self.viewer {
                shot.picture = self.game().seat_picture(&self.state, seat);
            }
            Ok(shot)
        });
        shot.unwrap_or_else(|panic| blank_shot(self.game(), &self.state, &panic))
    }

    fn falling(&self) -> Option<Box<dyn Falling>> {
        self.game().falling(&self.state)
    }

    fn fork(&self) -> Box<dyn Session> {
        Box::new(Self {
            state: self.state.clone(),
            viewer: self.viewer,
            ..Self::new(self.arena.clone())
        })
    }

    fn join(&mut self, agent: AgentId, seat: usize, seed: u64) -> Result<(), Fault> {
        let mut seated = self.arena.seat(agent, seed);
        seated.begin(self.game(), seat).map_err(|fault| *fault)?;
        let place = self
            .seats
            .get_mut(seat)
            .ok_or_else(|| Fault::new(format!("there is no seat {seat}")))?;
        *place = Some(Ok(seated));
        Ok(())
    }

    fn choose(&mut self, move_time: Option<Duration>) -> Result<AgentChoice, Fault> {
        let seated =
            if let Turn::Seat(seat) = self.turn() { self.seats.get_mut(seat) } else { None };
        let seated = seated
            .and_then(Option::as_mut)
            .ok_or_else(|| Fault::new("it is not this agent's turn"))?;
        let seat = seated.as_mut().map_err(|fault| fault.clone())?;
        seat.context.move_time = move_time.or(seat.context.move_time);
        let game = &*self.arena.game;
        let work_before = seat.context.work;
        let action = seat
            .choose(game, &self.state, &tokens::legal(game, &self.state))
            .map_err(|fault| *fault)?;
        Ok(AgentChoice {
            token: action.to_string(),
            work: seat.context.work.saturating_sub(work_before),
            notes: std::mem::take(seat.context.notes()),
        })
    }

    fn finish(&mut self, scores: &[f64]) -> Result<(), Fault> {
        let mut seats = self.seats.iter_mut().filter_map(Option::take).flatten();
        seats.try_for_each(|mut seat| seat.finish(scores).map_err(|fault| *fault))
    }
}
