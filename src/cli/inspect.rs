//! `topseed inspect`.

use std::fmt::Write;

use serde::Serialize;
use serde_json::{Map, Value};
use topseed_games::Turn;

use super::{Exit, flags, output};
use crate::base::error::{Error, Result, bail};
use crate::play::registry::Registry;
use crate::play::{Session, seeds};

/// Show a position: its legal moves, what an agent would play, perft
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  topseed inspect tictactoe --moves "4 0" --agent mcts --repeat 100
  topseed inspect connect4 --perft 6 --json"#)]
pub struct InspectArgs {
    /// The game, as NAME[:key=value,...]
    game: String,
    /// Start from this state; for tic-tac-toe, a board of emoji will do
    #[arg(long, value_name = "JSON")]
    state: Option<String>,
    /// Actions and chance outcomes to apply, separated by spaces
    #[arg(
        long,
        value_name = "TOKENS",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    moves: String,
    /// Count the sequences of this many tokens
    #[arg(long, value_name = "DEPTH", value_parser = clap::value_parser!(u32).range(0..=64))]
    perft: Option<u32>,
    /// Ask this agent for its move
    #[arg(long, value_name = "SPEC")]
    agent: Option<String>,
    /// Ask N fresh agents, each with other random numbers
    #[arg(long, value_name = "N", default_value_t = 1, requires = "agent", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// The seed of the agents' random numbers
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Inspection {
    state: Value,
    /// What the seat to move knows, in a game with secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<Value>,
    turn: &'static str,
    seat: Option<usize>,
    legal: Vec<String>,
    chances: Map<String, Value>,
    scores: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    perft: Option<u64>,
    #[serde(flatten)]
    poll: Option<AgentChoices>,
}

#[derive(Serialize)]
struct AgentChoices {
    choices: Map<String, Value>,
    work: u64,
}

impl InspectArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let agents =
            self.agent.iter().map(|spec| flags::agent("--agent", spec)).collect::<Result<_>>()?;
        let mut session = registry.arena(&self.game, agents)?.session();
        if let Some(text) = &self.state {
            session.set_state(&state(text)?).map_err(|cause| Error::new(cause).at("--state"))?;
        }
        for (token, number) in self.moves.split_whitespace().zip(1..) {
            session
                .apply(token)
                .map_err(|cause| Error::new(cause).at(format!("--moves, token {number}")))?;
        }
        let (turn, seat) = match session.turn() {
            Turn::Seat(seat) => ("seat", Some(seat)),
            Turn::Chance => ("chance", None),
            Turn::Over => ("over", None),
        };
        let inspection = Inspection {
            state: session.state(),
            view: seat.filter(|_| session.has_secrets()).map(|seat| session.view(seat)),
            turn,
            seat,
            legal: session.legal(),
            chances: session
                .chances()
                .into_iter()
                .map(|(token, probability)| (token, probability.into()))
                .collect(),
            scores: session.scores(),
            poll: self.agent.as_ref().map(|_| self.poll(session.as_mut())).transpose()?,
            perft: self.perft.map(|depth| session.perft(depth)),
        };
        if self.json {
            output::print_json(&inspection)?;
        } else {
            output::print(format!("{}\n{}", session.still().picture, inspection.text()))?;
        }
        Ok(Exit::Done)
    }

    fn poll(&self, session: &mut dyn Session) -> Result<AgentChoices> {
        let seat = match session.turn() {
            Turn::Seat(seat) => seat,
            Turn::Chance => bail!(
                "--agent: chance is due, so no seat is to move; add a chance outcome to --moves"
            ),
            Turn::Over => {
                bail!("--agent: the game is over, so no seat is to move; use an earlier position")
            }
        };
        let (legal, scores, mut work) = (session.legal(), session.scores(), 0);
        let mut counts = vec![0u32; legal.len()];
        for stream in 0..self.repeat {
            let choice = session
                .join(0, seat, seeds::agent(self.seed, stream, seat))
                .and_then(|()| session.choose(None));
            let choice = choice.and_then(|choice| session.finish(&scores).map(|()| choice));
            let choice =
                choice.map_err(|fault| Error::new(format!("--agent: it forfeits by {fault}")))?;
            work += choice.work;
            counts
                .iter_mut()
                .zip(&legal)
                .for_each(|(count, token)| *count += u32::from(*token == choice.token));
        }
        let chosen = legal.into_iter().zip(counts).filter(|(_, count)| *count > 0);
        Ok(AgentChoices {
            choices: chosen.map(|(token, count)| (token, count.into())).collect(),
            work,
        })
    }
}

/// JSON, or else text that the game may know how to read.
fn state(text: &str) -> Result<Value> {
    match serde_json::from_str(text) {
        Err(error) if text.trim_start().starts_with(['{', '[']) => {
            bail!("--state: this is not JSON: {error}; `inspect GAME --json` shows a valid state")
        }
        parsed => Ok(parsed.unwrap_or_else(|_| text.into())),
    }
}

impl Inspection {
    fn text(&self) -> String {
        let pairs = |map: &Map<String, Value>| {
            let number = |value: &Value| (value.as_f64().unwrap_or(0.0) * 1e4).round() / 1e4;
            map.iter()
                .map(|(token, value)| format!("{token} ({})", number(value)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let lines = [
            ("state", self.state.to_string()),
            ("view", self.view.as_ref().map(Value::to_string).unwrap_or_default()),
            ("turn", self.seat.map_or(self.turn.into(), |seat| format!("seat {seat}"))),
            ("legal", self.legal.join(" ")),
            ("chances", pairs(&self.chances)),
            ("scores", self.scores.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")),
            ("perft", self.perft.map(|count| count.to_string()).unwrap_or_default()),
            ("choices", self.poll.as_ref().map(|poll| pairs(&poll.choices)).unwrap_or_default()),
            ("work", self.poll.as_ref().map(|poll| poll.work.to_string()).unwrap_or_default()),
        ];
        let mut text = String::new();
        for (label, value) in lines.iter().filter(|(_, value)| !value.is_empty()) {
            let _ = writeln!(text, "{label:<8} {value}");
        }
        text
    }
}
