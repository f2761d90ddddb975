//! The agent `exec`: another program, asked for each move over the bot protocol.

use std::sync::Arc;

use topseed_agents::{Agent, Cause, Context, Event, Fault};
use topseed_games::{Game, tokens};

use super::exchange::{BotError, ask, expect_silence};
use super::protocol::{self, Request, quote};
use super::{BotPool, Deadline, Process};
use crate::base::names::clip;

pub struct Bot {
    bots: Arc<BotPool>,
    agent: usize,
    /// None before the game, and after a fault.
    process: Option<Process>,
    /// The tokens since the bot's own last move.
    last: Vec<String>,
    /// Whether the next event is the bot's own move.
    has_moved: bool,
}

impl Bot {
    pub fn new(bots: Arc<BotPool>, agent: usize) -> Self {
        Self { bots, agent, process: None, last: Vec::new(), has_moved: false }
    }
}

impl From<BotError> for Fault {
    fn from(BotError { cause, message, errors }: BotError) -> Self {
        cause.fault(message + &errors.last_words())
    }
}

impl<G: Game> Agent<G> for Bot {
    fn begin(&mut self, _game: &G, seat: usize, context: &mut Context) -> Result<(), Fault> {
        self.process =
            Some(self.bots.begin(self.agent, seat, context.seed, &|| context.should_stop())?);
        Ok(())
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
        let request = Request::Move {
            state: game.write_state(state),
            legal: legal.clone(),
            last: std::mem::take(&mut self.last),
            time_ms: context.move_time.and_then(protocol::milliseconds),
        };
        let mut exchange = || {
            expect_silence(&mut process)?;
            let reply =
                ask(&mut process, &request, self.bots.move_limit, &|| context.should_stop())?;
            let token =
                protocol::read_move(&reply).map_err(|why| BotError::new(Cause::Protocol, why))?;
            legal.iter().position(|known| *known == token).ok_or_else(|| {
                let (token, legal) = (quote(token.as_bytes()), clip(&legal.join(" "), 120));
                BotError::new(
                    Cause::Illegal,
                    format!("it played {token}, which is not in `legal`: {legal}"),
                )
            })
        };
        match exchange() {
            Ok(index) => {
                (self.process, self.has_moved) = (Some(process), true);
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
        let end = Request::End { scores: scores.to_vec() };
        if process.send(&end.line(), Deadline::new(self.bots.move_limit, &|| false)).is_ok() {
            self.bots.rest(self.agent, process);
        }
    }
}
