//! `topseed tune`.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Map, Value};

use super::flags::{self, ConfigFlags};
use super::progress::{self, RunProgress};
use super::worker_flags::WorkerFlags;
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::base::format::clip;
use crate::jobs::tune::{FinishedSearch, Gain, Tuning};
use crate::jobs::{RunOptions, RunRequest};
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::registry::Registry;
use crate::store::{IfFolderExists, JobKind, Workspace};

/// Search for the best values of an agent's options, and test the result on fresh deals
///
/// Write a range in the config in place of a value, as in exploration = { min = 0.1, max = 5.0 }.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  topseed tune configs/tune-connect4.toml --agent uct --budget 5000"
)]
// Here --agent names one of the config's agents, and adds none.
#[command(mut_arg("agents", |agent| agent.required(true).value_name("NAME").help_heading(None).help("The agent to tune")))]
pub struct TuneArgs {
    /// A config file
    config: PathBuf,
    /// Games to play in all; a fifth of them test the result
    #[arg(long, value_name = "N", value_parser = flags::budget)]
    budget: u64,
    /// The folder for the search and the test [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the tuning in --out
    #[arg(long, requires = "out")]
    resume: bool,
    /// Replace what is in --out
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads)]
    threads: Option<usize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    flags: ConfigFlags,
}

#[derive(Serialize)]
struct TuneJson<'a> {
    best: Map<String, Value>,
    games: u64,
    #[serde(flatten)]
    gain: &'a Gain,
    config: &'a str,
    folder: &'a Path,
}

impl TuneArgs {
    pub fn execute(mut self, registry: &Registry) -> Result<Exit> {
        let registry = &self.workers.apply(registry, self.threads)?;
        let [agent] = &self.flags.take("agents")[..] else {
            bail!("--agent: name one agent to tune, and put its opponents in the config");
        };
        let reuse = IfFolderExists::from_flags(self.resume, self.overwrite);
        // It outlives the tuning, whose host writes its log there.
        let mut workspace = Workspace::at(self.out.as_deref(), "tune", JobKind::Tuning, reuse)?;
        let mut tuning =
            Tuning::new(registry, self.flags.config(Some(&self.config))?, agent, self.budget)?;
        let log = tuning.begin(&mut workspace, self.threads)?;
        let folder = workspace.root().path().to_owned();
        let mut progress = SearchProgress::new(tuning.games_in(&log), tuning.search_games());
        let found = tuning.search(Some(log), self.threads, &mut progress);
        progress.bar.finish_and_clear();
        let Some(found) = found? else { return Ok(interrupted(&folder)) };
        let test = tuning.test(&found)?;
        let mut progress = RunProgress::new(&test);
        let options = RunOptions { threads: self.threads, ..RunOptions::default() };
        let test = RunRequest::of_one_game(test).play(
            registry,
            &mut workspace,
            &options,
            &mut progress,
        )?;
        if test.is_interrupted {
            return Ok(interrupted(&folder));
        }
        let summary = test.tasks[0].1.summary();
        self.print(&tuning, &found, &Gain::of(summary), &folder)?;
        summary.warnings.iter().for_each(|warning| output::warn(&warning.message));
        output::note(format!("The report, with each value's path, is in {}", folder.display()));
        Ok(if test.is_complete { Exit::Done } else { Exit::Undecided })
    }

    fn print(
        &self,
        tuning: &Tuning,
        found: &FinishedSearch,
        gain: &Gain,
        folder: &Path,
    ) -> Result<()> {
        let line = tuning.config_line(&found.values);
        if !self.json {
            let advice = match gain.improved {
                true => "Paste this under [agents]:",
                false => "Keep the starting values, or try a larger --budget. The search ended at:",
            };
            return output::print(format!("{}\n{advice}\n\n{line}", gain.sentence()));
        }
        let values = tuning.ranges().iter().zip(&found.values);
        let best = values.map(|(range, value)| {
            (range.name.clone(), value.to_string().parse().unwrap_or_default())
        });
        let games = tuning.search_games() + gain.test_games;
        output::print_json(&TuneJson { best: best.collect(), games, gain, config: &line, folder })
    }
}

fn interrupted(folder: &Path) -> Exit {
    output::note(format!(
        "Interrupted. To continue, repeat the command with --resume --out {}",
        folder.display()
    ));
    Exit::Interrupted
}

/// A bar, and the first game that went wrong.
struct SearchProgress {
    bar: ProgressBar,
    games: u64,
    has_warned: bool,
}

impl SearchProgress {
    fn new(done: u64, games: u64) -> Self {
        if done > 0 {
            output::note(format!(
                "Resuming: {done} of the search's {games} games are already played."
            ));
        }
        let bar = progress::bar(
            games - done,
            "{wide_bar} {human_pos}/{human_len} games of the search, {eta} left",
        );
        Self { bar, games: 0, has_warned: false }
    }
}

impl Sink for SearchProgress {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.games += 1;
        if let Some(trouble) = game.failure().or(game.note()).filter(|_| !self.has_warned) {
            self.has_warned = true;
            self.bar.suspend(|| output::warn(clip(trouble, 700)));
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.bar.set_position(self.games);
        Ok(())
    }

    /// Sums of scores must not depend on which game finished first.
    fn needs_order(&self) -> bool {
        true
    }
}
