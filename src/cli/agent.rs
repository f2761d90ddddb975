//! `topseed agent`: serves a built-in agent over the bot protocol.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};
use topseed_games::{Options, Rng, suggest};

use super::Exit;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::LINE_BYTES;
use crate::config::{Config, Entrant, Place};
use crate::external::protocol::{BotRequest, VERSION};
use crate::model::MoveNote;
use crate::play::registry::{Registry, plain};
use crate::play::{RulesArena, Session};

/// Serve a built-in agent over the bot protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  topseed run --game connect4 --agent mcts --agent "old=exec:./old/topseed agent mcts""#)]
pub struct AgentArgs {
    /// The agent, as KIND[:key=value,...]
    spec: String,
}

/// A game's name and options, as `start` gives them.
type StartedGame = (String, Map<String, Value>);

struct AgentServer<'a> {
    registry: &'a Registry,
    agent: Entrant,
    /// The table that was built for the last game.
    table: Option<(StartedGame, Arc<dyn RulesArena>)>,
    session: Option<Box<dyn Session>>,
    seat: usize,
}

impl AgentArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let agent = Entrant::parse(&self.spec, Place::named(&self.spec))?;
        let mut kinds: Vec<_> = registry.agents.iter().map(|entry| &entry.name).collect();
        kinds.sort();
        kinds.dedup();
        if !kinds.contains(&&agent.kind) {
            bail!("no built-in agent is called `{}`; {}", agent.kind, suggest(&agent.kind, &kinds));
        }
        let mut server = AgentServer { registry, agent, table: None, session: None, seat: 0 };
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        for number in 1u64.. {
            line.clear();
            if input.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut line).unwrap_or(0)
                == 0
            {
                break;
            }
            let reply =
                server.hear(&line).map_err(|error| error.at(format!("standard input:{number}")))?;
            if reply.is_some_and(|reply| {
                io::stdout().write_all(format!("{reply}\n").as_bytes()).is_err()
            }) {
                break;
            }
        }
        Ok(Exit::Done)
    }
}

impl AgentServer<'_> {
    fn hear(&mut self, line: &[u8]) -> Result<Option<Value>> {
        if line.len() > LINE_BYTES {
            bail!("the line is past the limit of 1 MB; send one message on each line");
        }
        if line.trim_ascii().is_empty() {
            return Ok(None);
        }
        let request = serde_json::from_slice(line);
        match request.map_err(|error| {
            Error::new(format!("this is not a message of the bot protocol: {error}"))
        })? {
            BotRequest::Start { protocol: VERSION, game, options, seat, seed } => {
                let mut session = self.arena(game, options)?.session();
                session.join(0, seat, seed).map_err(|fault| Error::new(fault.to_string()))?;
                self.session = Some(session);
                self.seat = seat;
                Ok(Some(json!({ "ready": true })))
            }
            BotRequest::Start { protocol, .. } => {
                bail!("protocol {protocol} is unknown; this topseed speaks protocol {VERSION}")
            }
            BotRequest::Move { state, last, time_ms, .. } => {
                let time = time_ms
                    .and_then(|time| Duration::try_from_secs_f64(time.as_f64()? / 1000.0).ok());
                self.choose(&state, &last, time).map(Some)
            }
            BotRequest::End { scores } => {
                let finished = self.session.take().map(|mut session| session.finish(&scores));
                finished.transpose().map_err(|fault| Error::new(fault.message))?;
                Ok(None)
            }
            BotRequest::Other => Ok(None),
        }
    }

    fn arena(&mut self, name: String, options: Map<String, Value>) -> Result<Arc<dyn RulesArena>> {
        let game = (name, options);
        if let Some((_, arena)) = self.table.as_ref().filter(|(known, _)| *known == game) {
            return Ok(arena.clone());
        }
        let options = Options::new(
            game.1
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key.clone(), plain(value))),
        );
        let mut config = Config { agents: vec![self.agent.clone()], ..Config::default() };
        let arena = self
            .registry
            .rules_with(&game.0, options, &Place::Unknown)?
            .arena(self.registry, &mut config)?;
        Ok(self.table.insert((game, arena)).1.clone())
    }

    fn choose(&mut self, state: &Value, last: &[String], time: Option<Duration>) -> Result<Value> {
        let Some(session) = &mut self.session else {
            bail!("a `move` came before any `start`; send `start` first")
        };
        // The agent observes the tokens as it would in-process. If they don't lead to the state,
        // as in a game joined midway, the state is what counts. With secrets they have gaps.
        if session.has_secrets() {
            // Any guess will do, since the agent's own stream deals again before it chooses.
            session.set_view(state, self.seat, &mut Rng::new(0)).map_err(Error::new)?;
        } else if last.iter().any(|token| session.apply(token).is_err())
            || session.state() != *state
        {
            session.set_state(state).map_err(Error::new)?;
        }
        let choice = session.choose(time).map_err(|fault| Error::new(fault.message))?;
        session.apply(&choice.token).map_err(Error::new)?;
        let mut reply = json!({ "move": choice.token });
        if let Value::Object(notes) = json!(MoveNote::new(self.seat, choice.notes)) {
            notes
                .into_iter()
                .filter(|(key, _)| key != "seat")
                .for_each(|(key, value)| reply[key] = value);
        }
        Ok(reply)
    }
}
