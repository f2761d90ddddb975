//! The bot protocol's messages: one JSON object on each line.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};
use topseed_agents::{Clock, Notes};

use crate::base::format::clip;
use crate::base::secrets;
use crate::model::read_notes;

pub const VERSION: u32 = 1;

/// What topseed says to a bot.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum BotRequest {
    Start {
        protocol: u32,
        game: String,
        #[serde(default)]
        options: Map<String, Value>,
        seat: usize,
        seed: u64,
    },
    Move {
        state: Value,
        #[serde(default)]
        legal: Vec<String>,
        #[serde(default)]
        last: Vec<String>,
        #[serde(default)]
        time_ms: Option<Number>,
        #[serde(flatten, skip_deserializing)]
        clock: Option<ClockReading>,
    },
    End {
        #[serde(default)]
        scores: Vec<f64>,
    },
    /// A later protocol's message, which a bot ignores.
    #[serde(other)]
    Other,
}

/// The clock fields of a `move` message.
#[derive(Debug, Serialize)]
pub struct ClockReading {
    time_left_ms: u128,
    increment_ms: Option<Number>,
    /// By seat.
    clocks_ms: Vec<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves_to_go: Option<u32>,
}

impl From<&Clock> for ClockReading {
    fn from(clock: &Clock) -> Self {
        Self {
            time_left_ms: clock.left.as_millis(),
            increment_ms: milliseconds(clock.increment),
            clocks_ms: clock.seats.iter().map(Duration::as_millis).collect(),
            moves_to_go: clock.moves_to_go,
        }
    }
}

impl BotRequest {
    pub fn line(&self) -> Vec<u8> {
        let mut line = Vec::with_capacity(256);
        // These types always serialise.
        let _ = serde_json::to_writer(&mut line, self);
        line.push(b'\n');
        line
    }
}

/// Milliseconds, as a whole number where they are one, for bots that read an integer.
pub fn milliseconds(time: Duration) -> Option<Number> {
    match time.subsec_nanos() % 1_000_000 {
        0 => Some((time.as_millis() as u64).into()),
        _ => Number::from_f64(time.as_secs_f64() * 1000.0),
    }
}

/// Checks the reply to `start`.
pub fn read_ready(line: &[u8]) -> Result<(), String> {
    const EXPECTED: &str = r#"{"ready":true}"#;
    match field(line, "ready", EXPECTED)? {
        Value::Bool(true) => Ok(()),
        _ => Err(format!("it answered {}; answer {EXPECTED}", quote(line))),
    }
}

/// The token in the reply to `move`. What else the bot says is added to `notes`.
pub fn read_move(line: &[u8], notes: &mut Notes) -> Result<String, String> {
    const EXPECTED: &str = r#"{"move":"TOKEN"}"#;
    let mut reply = object(line, EXPECTED)?;
    read_notes(&reply, notes);
    let unanswered = || format!("it answered {}; answer {EXPECTED}", quote(line));
    match reply.swap_remove("move").ok_or_else(unanswered)? {
        Value::String(token) => Ok(token),
        // 4.0 is the token 4.
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => Ok(float.to_string()),
            None => Ok(number.to_string()),
        },
        _ => {
            Err(format!("it answered {}; answer {EXPECTED} with a token from `legal`", quote(line)))
        }
    }
}

/// The text of a reply that is `{"error":TEXT}`, or the end of a long one.
pub fn read_error(line: &[u8]) -> Option<String> {
    let error = field(line, "error", "").ok()?;
    Some(end_of(error.as_str()?).to_owned())
}

/// The last 4 kB of a program's error text, which is where a traceback has its cause.
pub fn end_of(text: &str) -> &str {
    text[text.ceil_char_boundary(text.len().saturating_sub(4096))..].trim()
}

/// A reply's keys and values. `expected` is an example of a right one.
pub fn object(line: &[u8], expected: &str) -> Result<Map<String, Value>, String> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    serde_json::from_slice(line).map_err(|_| {
        let fix =
            if line.starts_with(b"{") { "write valid JSON, on one line" } else { DEBUG_PRINTS };
        format!("it printed {} in place of {expected}; {fix}", quote(line))
    })
}

fn field(line: &[u8], name: &str, expected: &str) -> Result<Value, String> {
    let mut reply = object(line, expected)?;
    reply.swap_remove(name).ok_or_else(|| format!("it answered {}; answer {expected}", quote(line)))
}

pub const DEBUG_PRINTS: &str =
    "standard output is for replies only, so send debug prints to standard error";

/// The start of something that a bot printed.
pub fn quote(bytes: &[u8]) -> String {
    let bytes = secrets::scrub_bytes(&bytes[..bytes.len().min(4096)]);
    format!("`{}`", clip(String::from_utf8_lossy(&bytes[..bytes.len().min(400)]).trim(), 80))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_string_or_a_number_and_other_fields_are_ignored() {
        for line in [r#"{"move":"4"}"#, r#"{"why":[],"move":4}"#, "\u{feff}{\"move\":4.0}"] {
            assert_eq!(read_move(line.as_bytes(), &mut Notes::default()).as_deref(), Ok("4"));
        }
        for line in [r#"{"move":null}"#, r#"{"ready":true}"#, "4", "{'move': 4}"] {
            assert!(read_move(line.as_bytes(), &mut Notes::default()).is_err());
        }
    }
}
