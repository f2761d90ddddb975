//! External bots.

mod faults;
mod machine;
mod processes;
mod protocol;
mod start;
mod tools;

use serde_json::Value;

use crate::mock;
use crate::support::Scratch;

/// The arguments of a tic-tac-toe run into `out`, of a mock called `bot` against `random`.
fn duel(options: &str, flags: &str) -> String {
    let bot = mock::bot(options);
    format!(r#"run --game tictactoe --agent "bot={bot}" --agent random --out out {flags}"#)
}

/// The messages in the mocks' diary, each with the id of the process that got it.
fn messages(scratch: &Scratch) -> Vec<(String, Value)> {
    let message = |line: &str| {
        let (process, text) = line.split_once(' ')?;
        Some((process.to_owned(), serde_json::from_str(text).ok()?))
    };
    scratch.read("diary").lines().filter_map(message).collect()
}
