//! What the Python package needs of this crate. It may change in any release.

use std::ffi::OsString;
use std::sync::Mutex;

use serde_json::Value;
use topseed_games::{Rng, Turn};

use crate::base::error::Result;
use crate::base::invocation::{self, Embedding};
use crate::base::threads::lock;
use crate::cli;
use crate::play::Session;
use crate::play::registry::Registry;

/// Runs the command line, and returns its exit code. The process must end afterwards.
///
/// For a script's call, standard error has a JSON object on each line: a `note`, a `warning`, an
/// `error`, or the games that are `done` of a `total`.
pub fn main(arguments: Vec<OsString>, is_call: bool) -> u8 {
    invocation::embed(Embedding { arguments, is_call });
    cli::main(&Registry::new())
}

/// A state of a built-in game, whose type is known only at run time. Threads may share it.
pub struct Position(Mutex<Box<dyn Session>>);

impl Position {
    pub fn start(spec: &str) -> Result<Self> {
        Ok(Self(Mutex::new(Registry::new().arena(spec, Vec::new())?.session())))
    }

    /// Another position of the same game. With a `seat`, `json` is that seat's view, and what it
    /// hides is dealt from `seed`.
    pub fn read(&self, json: &Value, seat: Option<usize>, seed: u64) -> Result<Self, String> {
        self.changed(|session| match seat {
            Some(seat) => session.set_view(json, seat, &mut Rng::new(seed)),
            None => session.set_state(json),
        })
    }

    pub fn child(&self, token: &str) -> Result<Self, String> {
        self.changed(|session| session.apply(token))
    }

    fn changed(
        &self,
        change: impl FnOnce(&mut dyn Session) -> Result<(), String>,
    ) -> Result<Self, String> {
        let mut session = lock(&self.0).fork();
        change(session.as_mut())?;
        Ok(Self(Mutex::new(session)))
    }

    pub fn turn(&self) -> Turn {
        lock(&self.0).turn()
    }

    pub fn legal(&self) -> Vec<String> {
        lock(&self.0).legal()
    }

    pub fn chances(&self) -> Vec<(String, f64)> {
        lock(&self.0).chances()
    }

    pub fn scores(&self) -> Vec<f64> {
        lock(&self.0).scores()
    }

    pub fn json(&self) -> Value {
        lock(&self.0).state()
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self(Mutex::new(lock(&self.0).fork()))
    }
}
