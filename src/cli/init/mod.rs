//! `topseed init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names::command_line;

const FILES: [(&str, &str); 4] = [
    ("topseed.toml", include_str!("topseed.toml")),
    ("bots/bot.py", topseed_agents::starters::PYTHON),
    ("bots/bot.js", topseed_agents::starters::JAVASCRIPT),
    (".github/workflows/topseed.yml", include_str!("workflow.yml")),
];

/// Write a starter config, starter bots and a CI workflow. Nothing is overwritten
#[derive(clap::Args)]
#[command(after_help = "Example:\n  topseed init && topseed run topseed.toml")]
pub struct Args {
    /// Where to write them [default: the current folder]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let folder = self.dir.unwrap_or_default();
        for (name, text) in FILES {
            let path = folder.join(name);
            path.parent().map(files::create_folder).transpose()?;
            // On Windows, `python3` is usually a stub that opens the Store.
            let text = if cfg!(windows) {
                text.replace("exec:python3", "exec:python")
            } else {
                text.into()
            };
            match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
                Ok(()) => output::print(format!("wrote {}", path.display()))?,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    output::print(format!("kept  {}, which already exists", path.display()))?
                }
                Err(error) => return Err(Error::io("write", &path, &error)),
            }
        }
        output::note(format!(
            "Next: topseed run {}",
            command_line([folder.join(FILES[0].0).to_string_lossy()])
        ));
        Ok(Exit::Done)
    }
}
