//! The agent `exec`: another program, asked for each move over the bot protocol.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use topseed_agents::{Agent, Cause, Context, Event, Fault, Notes};
use topseed_games::{Game, tokens};

use super::exchange::{ask, expect_silence};
use super::protocol::{self, BotRequest, quote};
use super::{BotError, Deadline, Handshake, MoveTimer, Process, ProcessPool, Program};
use crate::base::format::clip;
use crate::base::names;
use crate::config::Config;

/// The processes of a run's agents, with what they are told of its game.
pub struct BotPool {
    /// By agent.
    pub processes: ProcessPool,
    pub move_limit: Duration,
    game: String,
    options: Map<String, Value>,
}

impl BotPool {
    pub fn new(game: String, options: Map<String, Value>, config: &Config) -> Self {
        let programs =
            config.agents.iter().map(|agent| (Program::of(agent), Self::log_name(&agent.name)));
        Self {
            processes: ProcessPool::new(programs),
            move_limit: config.move_limit(),
            game,
            options,
        }
    }

    pub fn log_name(agent: &str) -> String {
        format!("{}.log", names::to_file_stem(agent))
    }

    pub fn log_to(&self, folder: &Path) {
        self.processes.log_to(folder);
    }

    /// Starts a bot ahead of the run, with the handshake of its first game.
    pub fn prime(&self, agent: usize, seat: usize, seed: u64) -> Result<(), String> {
        self.processes.prime(agent, &self.handshake(seat, seed)).map_err(|error| error.in_full())
    }

    pub fn handshake(&self, seat: usize, seed: u64) -> impl Handshake {
        Start { bots: self, seat, seed }
    }
}

/// The bot protocol's `start`, which comes before each game.
struct Start<'a> {
    bots: &'a BotPool,
    seat: usize,
    seed: u64,
}

impl Handshake for Start<'_> {
    fn new_game(&self, process: &mut Process, deadline: &Deadline) -> Result<(), BotError> {
        // A new bot may answer before it has read the request.
        if process.has_answered() {
            expect_silence(process)?;
        }
        let request = BotRequest::Start {
            protocol: protocol::VERSION,
            game: self.bots.game.clone(),
            options: self.bots.options.clone(),
            seat: self.seat,
            seed: self.seed,
        };
        protocol::read_ready(&ask(process, &request.line(), deadline)?).map_err(BotError::protocol)
    }

    /// Each seat of each deal has its own seed.
    fn game(&self) -> Option<u64> {
        Some(self.seed)
    }

    fn reuse_limit(&self) -> Duration {
        self.bots.move_limit.max(Duration::from_secs(1))
    }
}

pub struct Bot {
    bots: Arc<BotPool>,
    agent: usize,
    timer: Arc<MoveTimer>,
    seat: usize,
    /// None before the game, and after a fault.
    process: Option<Process>,
    /// The tokens since the bot's own last move.
    last: Vec<String>,
    /// Whether the next event is the bot's own move.
    has_moved: bool,
}

impl Bot {
    pub fn new(bots: Arc<BotPool>, agent: usize, timer: Arc<MoveTimer>) -> Self {
        Self { bots, agent, timer, seat: 0, process: None, last: Vec::new(), has_moved: false }
    }
}

impl<G: Game> Agent<G> for Bot {
    fn begin(&mut self, _game: &G, seat: usize, context: &mut Context) -> Result<(), Fault> {
        let handshake = self.bots.handshake(seat, context.seed);
        let process =
            self.bots.processes.take(self.agent, &handshake, &|| context.should_stop())?;
        self.process = Some(process);
        self.seat = seat;
        Ok(())
    }

    fn set_up(&mut self, token: &str) {
        self.last.push(token.into());
    }

    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        let mut process = self.process.take().ok_or_else(|| Fault::new("its process has ended"))?;
        let actions = tokens::legal(game, state);
        let legal: Vec<_> = actions.iter().map(ToString::to_string).collect();
        let request = BotRequest::Move {
            state: game.view(state, self.seat),
            legal: legal.clone(),
            last: std::mem::take(&mut self.last),
            time_ms: context.move_time.and_then(protocol::milliseconds),
            clock: context.clock.as_ref().map(Into::into),
        };
        let mut notes = std::mem::take(context.notes());
        let answer = self.timer.time(self.bots.move_limit, &|| context.should_stop(), |deadline| {
            ask_for_move(&mut process, &request, &legal, deadline, &mut notes)
        });
        *context.notes() = notes;
        match answer {
            Ok(index) => {
                self.process = Some(process);
                self.has_moved = true;
                Ok(actions[index])
            }
            Err(error) => Err(error.ending(process).into()),
        }
    }

    fn observe(&mut self, event: Event<G>) {
        if !std::mem::take(&mut self.has_moved) {
            self.last.push(event.to_string());
        }
    }

    fn finish(&mut self, scores: &[f64]) {
        let Some(mut process) = self.process.take() else { return };
        let end = BotRequest::End { scores: scores.to_vec() };
        let deadline = Deadline::new(self.bots.move_limit, &|| false);
        if process.send(&end.line(), &deadline).is_ok() {
            self.bots.processes.put_back(self.agent, process);
        }
    }
}

/// The place of the bot's move in `legal`.
fn ask_for_move(
    process: &mut Process,
    request: &BotRequest,
    legal: &[String],
    deadline: &Deadline,
    notes: &mut Notes,
) -> Result<usize, BotError> {
    expect_silence(process)?;
    let reply = ask(process, &request.line(), deadline)?;
    let token =
        protocol::read_move(&reply, notes).map_err(|why| match protocol::read_error(&reply) {
            Some(error) => BotError::new(Cause::Crash, error),
            None => BotError::protocol(why),
        })?;
    legal.iter().position(|known| *known == token).ok_or_else(|| {
        let token = quote(token.as_bytes());
        let legal = clip(&legal.join(" "), 120);
        BotError::new(
            Cause::Illegal,
            format!("it played {token}, which is not in `legal`: {legal}"),
        )
    })
}
