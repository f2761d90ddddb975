//! `topseed init`.

mod source;
mod starter;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use self::source::InstallSource;
use self::starter::Starter;
use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::shell::command_line;

const WORKFLOW: &str = ".github/workflows/topseed.yml";
/// What a step's commands are indented by in the workflow.
const STEP_LINE: &str = "\n          ";

/// Write a starter project, with a CI workflow that gates it. Nothing is overwritten
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed init && topseed run topseed.toml
  topseed init mine --starter referee --git https://example.org/topseed.git --rev 1a2b3c4")]
pub struct InitArgs {
    /// Where to write it [default: the current folder]
    dir: Option<PathBuf>,
    /// What kind of agent you have
    #[arg(long, value_enum, default_value_t)]
    starter: Starter,
    /// The repository that the workflow installs topseed from [default: where this build came from]
    #[arg(long, value_name = "URL", requires = "rev", value_parser = source::address)]
    git: Option<String>,
    /// The commit that it installs
    #[arg(long, value_name = "HASH", requires = "git", value_parser = source::revision)]
    rev: Option<String>,
}

impl InitArgs {
    pub fn execute(self) -> Result<Exit> {
        let folder = self.dir.unwrap_or_default();
        let given = self.git.zip(self.rev).map(|(git, rev)| InstallSource { git, rev });
        let source = given.or_else(InstallSource::of_this_build).unwrap_or_default();
        for (name, text) in self.starter.files() {
            // On Windows, `python3` is usually a stub that opens the Store.
            let text =
                if cfg!(windows) { text.replace("python3", "python") } else { (*text).into() };
            write_new(&folder.join(name), &source.fill(&text))?;
        }
        write_new(&folder.join(".gitignore"), self.starter.ignored())?;
        if write_new(&folder.join(WORKFLOW), &workflow(self.starter, &source))?
            && source.git.is_empty()
        {
            let is_rust = matches!(self.starter, Starter::Rust);
            let manifest = if is_rust { ", and `git` and `rev` in Cargo.toml" } else { "" };
            output::warn(format!(
                "the workflow will stop until it knows where to install topseed from; set TOPSEED_GIT and TOPSEED_REV in {WORKFLOW}{manifest}"
            ));
        }
        output::note(match self.starter {
            Starter::Python => {
                format!("Next, in {}: python rank.py", Path::new(".").join(folder).display())
            }
            Starter::Rust => format!(
                "Next, in {}: cargo run --release -- run topseed.toml",
                Path::new(".").join(folder).display()
            ),
            _ => format!(
                "Next: topseed run {}",
                command_line([folder.join("topseed.toml").to_string_lossy()])
            ),
        });
        Ok(Exit::Done)
    }
}

impl InstallSource {
    fn fill(&self, text: &str) -> String {
        text.replace("{git}", &self.git).replace("{rev}", &self.rev)
    }
}

fn workflow(starter: Starter, source: &InstallSource) -> String {
    source
        .fill(include_str!("workflow.yml"))
        .replace("{starter}", &format!("{starter:?}").to_lowercase())
        .replace("{main_file}", starter.files()[0].0)
        .replace("{install}", &starter.install().replace('\n', STEP_LINE))
        .replace("{check}", &starter.check().replace('\n', STEP_LINE))
        .replace("{enable}", starter.enable())
}

/// Writes a file unless it exists, and says whether it did.
fn write_new(path: &Path, text: &str) -> Result<bool> {
    path.parent().map(files::create_folder).transpose()?;
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => output::print(format!("wrote {}", path.display())).map(|()| true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            output::print(format!("kept  {}, which already exists", path.display())).map(|()| false)
        }
        Err(error) => Err(Error::io("write", path, &error)),
    }
}
