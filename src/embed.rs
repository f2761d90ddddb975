//! The internal API for the Python package. It may change in any release.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde_json::Value;
use topseed_games::{Rng, Turn};

use crate::base::error::Result;
use crate::base::invocation::{self, Embedding};
pub use crate::base::secrets::{is_secret_name, mask};
use crate::base::threads::lock;
pub use crate::base::trace::{Access, FileTrace, traced};
pub use crate::config::Checkout;
use crate::play::Session;
use crate::play::registry::Registry;
use crate::store::own_files;
pub use crate::versions::{Watch, checkout};
use crate::{cli, external};

/// Runs the command line, and returns its exit code. The process must end afterwards.
pub fn main(arguments: Vec<OsString>) -> u8 {
    invocation::embed(Embedding { arguments, scratch: None });
    cli::main(&Registry::new())
}

/// Runs a command for a script, and returns its exit code. Others may follow, until [`interrupt`].
///
/// Standard error has a JSON object on each line: a `note`, a `warning`, an `error`, or the games
/// that are `done` of a `total`. The caller removes `scratch` afterwards.
pub fn call(arguments: Vec<OsString>, scratch: PathBuf) -> u8 {
    invocation::embed(Embedding { arguments, scratch: Some(scratch) });
    cli::call(&Registry::new())
}

/// Stops a [`call`] as Ctrl-C would. Says whether to wait for it, because it has games to save.
pub fn interrupt() -> bool {
    crate::base::interrupt::request()
}

/// From now on, processes whose command has this word are kept alive between calls.
pub fn keep_processes(mark: String) {
    external::ProcessPool::keep_between_calls(mark);
}

/// Ends every program that the calls started.
pub fn end_programs() {
    external::end_all();
}

/// The keywords of `run`, `check` or `report`, each with the name of its value, such as `TIME`.
pub fn keywords(command: &str) -> Vec<(String, String)> {
    let keywords = cli::KEYWORDS.of(command).iter();
    keywords.map(|keyword| (keyword.name.clone(), keyword.value_name.clone())).collect()
}

/// A message with Python's keywords in place of its flags.
pub fn with_keywords(message: &str) -> String {
    cli::KEYWORDS.translate(message)
}

/// The files that topseed wrote in a folder and in those of its tasks, by their paths within it.
pub fn own_files(folder: &Path) -> Result<Vec<String>> {
    let mut files =
        Vec::from_iter(folder.join(own_files::LIST).exists().then(|| own_files::LIST.into()));
    for name in own_files::read(folder)? {
        match name.ends_with('/') {
            true => {
                files.extend(own_files(&folder.join(&name))?.iter().map(|file| name.clone() + file))
            }
            false => files.push(name),
        }
    }
    Ok(files)
}

/// The config file that has the same keys and values as this JSON.
pub fn config_text(json: &str) -> Result<String, String> {
    let config: toml::Table = serde_json::from_str(json).map_err(|error| error.to_string())?;
    toml::to_string(&config).map_err(|error| error.to_string())
}

/// A state of a built-in game, whose type is known only at run time. Threads may share it.
pub struct AnyState(Mutex<Box<dyn Session>>);

impl AnyState {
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

impl Clone for AnyState {
    fn clone(&self) -> Self {
        Self(Mutex::new(lock(&self.0).fork()))
    }
}
