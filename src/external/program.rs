//! Starting a program, and explaining the usual reasons why one doesn't start.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::{Log, Process};
use crate::base::open_files;
use crate::base::trace::FileTrace;
use crate::config::Entrant;

const PYTHON_PATH: &str = "PYTHONPATH";
const CARGO_TARGET: &str = "CARGO_TARGET_DIR";

/// A command and where it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub words: Vec<String>,
    /// Empty for the current folder.
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Those of the git versions that it is, or starts.
    pub traces: Vec<Arc<FileTrace>>,
}

pub enum ProgramInput {
    Pipe,
    File(File),
    Nothing,
}

impl ProgramInput {
    pub fn open(path: &Path) -> Result<Self, StartError> {
        File::open(path).map(Self::File).map_err(|error| {
            StartError::new(&format!("read its input {}", path.display()), &error, "check `input`")
        })
    }
}

/// Why a program didn't start, and what to do about that.
#[derive(Debug)]
pub struct StartError {
    pub message: String,
    /// The machine ran out of something, so no other program would have started either.
    pub is_shortage: bool,
}

impl StartError {
    /// An error with its `fix`. If the machine ran out of a resource, it gets the fix for that
    /// instead.
    pub fn new(action: &str, error: &io::Error, fix: &str) -> Self {
        let (fix, is_shortage) = match shortage(error) {
            Some(remedy) => (format!("use fewer --threads, or {remedy}"), true),
            None => (fix.to_owned(), false),
        };
        Self { message: format!("can't {action}: {error}; {fix}"), is_shortage }
    }
}

/// The remedy, if the error is a lack of descriptors, processes or memory.
fn shortage(error: &io::Error) -> Option<&'static str> {
    match error.kind() {
        ErrorKind::WouldBlock => Some("allow more processes (ulimit -u) or memory (ulimit -v)"),
        ErrorKind::OutOfMemory => Some("free some memory"),
        _ => open_files::remedy(error),
    }
}

/// The traces of the agents that are git versions.
pub fn traces<'a>(agents: impl IntoIterator<Item = &'a Entrant>) -> Vec<Arc<FileTrace>> {
    agents.into_iter().filter_map(|agent| Some(agent.checkout.as_ref()?.trace.clone())).collect()
}

impl Program {
    pub fn of(agent: &Entrant) -> Self {
        let mut env = agent.env.clone();
        if let Some(checkout) = &agent.checkout {
            let given = env.remove(PYTHON_PATH).or(std::env::var(PYTHON_PATH).ok());
            let own = checkout.python_path.display().to_string();
            let folders = [own].into_iter().chain(given.filter(|given| !given.is_empty()));
            let separator = if cfg!(windows) { ";" } else { ":" };
            env.insert(PYTHON_PATH.into(), Vec::from_iter(folders).join(separator));
            // In a folder that all versions share, Cargo would take one's program for another's.
            if env.contains_key(CARGO_TARGET) || std::env::var_os(CARGO_TARGET).is_some() {
                let own = checkout.root.join("target");
                env.insert(CARGO_TARGET.into(), own.display().to_string());
            }
        }
        Self { words: agent.command.clone(), folder: agent.folder(), env, traces: traces([agent]) }
    }

    fn folder(&self) -> &Path {
        if self.folder.as_os_str().is_empty() { Path::new(".") } else { &self.folder }
    }

    /// The file that its first word names, if there is one.
    pub fn file(&self) -> Option<PathBuf> {
        let name = Path::new(self.words.first()?);
        let folders = match name.components().count() {
            1 => self.env.get("PATH").map(Into::into).or(std::env::var_os("PATH"))?,
            _ => return Some(self.folder().join(name)).filter(|path| path.is_file()),
        };
        std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    /// Starts the program. An error says why it can't start, and what to do.
    pub fn start(&self, input: ProgramInput, log: Arc<Log>) -> Result<Process, StartError> {
        let Some((name, arguments)) = self.words.split_first() else {
            return Err(StartError { message: "the command is empty".into(), is_shortage: false });
        };
        let command = self.command(name, arguments, input);
        command.and_then(|command| Process::new(command, &self.traces, log)).map_err(|error| {
            StartError::new(&format!("start `{name}`"), &error, &self.fix(name, &error))
        })
    }

    fn command(
        &self,
        name: &str,
        arguments: &[String],
        input: ProgramInput,
    ) -> io::Result<Command> {
        // Platforms disagree on which folder a relative program is looked for in.
        let is_path = Path::new(name).components().count() > 1;
        let mut command = match is_path {
            true => Command::new(std::path::absolute(self.folder().join(name))?),
            false => Command::new(name),
        };
        let input = match input {
            ProgramInput::Pipe => Stdio::piped(),
            ProgramInput::File(file) => file.into(),
            ProgramInput::Nothing => Stdio::null(),
        };
        // Windows looks beside this executable first, unless the child is given a PATH. In a Python
        // virtual environment, that would find the base interpreter.
        if let Some(path) = std::env::var_os("PATH").filter(|_| cfg!(windows)) {
            command.env("PATH", path);
        }
        command.args(arguments).envs(&self.env).current_dir(self.folder());
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    fn fix(&self, name: &str, error: &io::Error) -> String {
        let folder = std::path::absolute(self.folder()).unwrap_or_default();
        match error.kind() {
            _ if !folder.is_dir() => {
                format!("its folder {} is missing, so check `dir`", folder.display())
            }
            ErrorKind::NotFound if folder.join(name).is_file() && !name.contains('/') => {
                format!("a program in its own folder needs a path, so write ./{name}")
            }
            ErrorKind::NotFound if folder.join(name).is_file() => {
                "its #! line names a missing interpreter, or ends in a Windows line end".into()
            }
            ErrorKind::ExecutableFileBusy => "wait until it has been written".into(),
            ErrorKind::NotFound => {
                format!(
                    "check the path, which is relative to {}, or put it on PATH",
                    folder.display()
                )
            }
            _ => "make it executable (chmod +x), or name its interpreter, as in python3 bot.py"
                .into(),
        }
    }
}
