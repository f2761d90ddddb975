//! `topseed run`.

mod suite;

use std::path::{Path, PathBuf};

pub use self::suite::set_up_suite;
use super::flags::{self, ConfigFlags};
use super::history_flags::HistoryFlags;
use super::progress::Progress;
use super::report_flags::ReportFlags;
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::base::invocation;
use crate::base::names::command_line;
use crate::config::Config;
use crate::jobs::{Destination, Reuse, Run, Setup, history, league, publish};
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::store::suite::{FILE as INDEX, Index};
use crate::store::{Budget, MANIFEST, Manifest};

/// Play a tournament, print the standings, and write a run folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed run configs/tictactoe.toml
  topseed run --game 2048 --agent greedy --agent deep=expectimax:depth=2 --games 50
  topseed run --resume --out reports/league --games 400")]
pub struct Args {
    /// A config file, or a run's run.json
    config: Option<PathBuf>,
    /// The run folder [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads)]
    threads: Option<usize>,
    /// Play only part I of N, counted from 1; `merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Play the games that the run in --out lacks; with no config, its own is used
    #[arg(long, requires = "out")]
    resume: bool,
    /// Resume, and play this agent's games again; repeat for more
    #[arg(long, value_name = "NAME", requires = "out", allow_hyphen_values = true)]
    redo: Vec<String>,
    /// Replace the run in --out
    #[arg(long, conflicts_with_all = ["resume", "redo"])]
    overwrite: bool,
    /// List bots that can't start as unranked, and play the rest
    #[arg(long)]
    skip_broken: bool,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    history: HistoryFlags,
    #[command(flatten)]
    league: LeagueFlags,
    #[command(flatten)]
    flags: ConfigFlags,
    #[command(flatten)]
    shown: ReportFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Leagues")]
struct LeagueFlags {
    /// Play N more games in all, in the pairings that teach most, in place of a round robin
    #[arg(long, value_name = "N", value_parser = flags::budget)]
    budget: Option<u64>,
    /// With --budget: play only this agent's games
    #[arg(long, value_name = "NAME", requires = "budget", allow_hyphen_values = true)]
    focus: Option<String>,
    /// This agent plays no more, and its games stay in the ratings; repeat for more
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    retire: Vec<String>,
}

impl LeagueFlags {
    fn apply(&self, manifest: &mut Manifest) {
        if self.budget.is_some() || !self.retire.is_empty() {
            let league = manifest.become_league();
            league.retired.clone_from(&self.retire);
            league.budget =
                self.budget.map(|games| Budget { games, focus: self.focus.clone(), after: 0 });
        }
    }
}

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let path = self.config_path();
        let config = self.flags.config(path.as_deref())?;
        if self.shard.is_some() && self.history.is_given() {
            bail!("--history: a shard is only a part of a run; use it on a whole one");
        }
        let history_file = self.history.open()?;
        if config.is_suite() {
            return self.run_suite(registry, config, path.as_deref(), history_file);
        }
        let reuse = self.reuse();
        let mut setup = set_up_config(registry, config, path.as_deref(), &self.flags)?;
        setup.manifest.shard = self.shard;
        self.league.apply(&mut setup.manifest);
        let destination = Destination { out: self.out, reuse, asked: self.shown.about() };
        let mut progress = Progress::new(&setup);
        let run =
            setup.run(registry, &destination, self.threads, self.skip_broken, &mut progress)?;
        output::print_report(&run.report, self.json)?;
        if let Some(placing) =
            self.league.focus.and_then(|name| league::placing(run.report.summary(), &name))
        {
            if self.json { output::note(placing) } else { output::print(placing)? }
        }
        let manifest = &run.stored.manifest;
        if let Some(file) = history_file.filter(|_| manifest.complete && manifest.shard.is_none()) {
            file.append(history::of_run(manifest, run.report.summary()))?;
        }
        Ok(sign_off(&run))
    }

    fn reuse(&self) -> Reuse {
        match (self.resume || !self.redo.is_empty(), self.overwrite) {
            (true, _) => Reuse::Resume(self.redo.clone()),
            (_, true) => Reuse::Overwrite,
            _ => Reuse::Refuse,
        }
    }

    /// The config that was named, or else that of the run or the suite that is resumed.
    fn config_path(&self) -> Option<PathBuf> {
        let is_resumed = matches!(self.reuse(), Reuse::Resume(_)) && !self.flags.names_a_game();
        let out = self.out.as_ref().filter(|_| is_resumed);
        let mut stored =
            out.into_iter().flat_map(|out| [MANIFEST, INDEX].map(|file| out.join(file)));
        self.config.clone().or(stored.find(|path| path.exists()))
    }
}

/// The tournament of a config and flags, with the command that reproduces it.
pub fn set_up(registry: &Registry, path: Option<&Path>, flags: &ConfigFlags) -> Result<Setup> {
    set_up_config(registry, flags.config(path)?, path, flags)
}

fn set_up_config(
    registry: &Registry,
    config: Config,
    path: Option<&Path>,
    flags: &ConfigFlags,
) -> Result<Setup> {
    let mut setup = Setup::new(registry, config)?;
    crate::jobs::check::validate(registry, &setup)?;
    setup.manifest.command = command(path, flags)?;
    Ok(setup)
}

/// The command that plays the config at `path` with these flags.
fn command(path: Option<&Path>, flags: &ConfigFlags) -> Result<Vec<String>> {
    if invocation::is_call() {
        return Ok(Vec::new());
    }
    let extended = match path {
        Some(path) if flags::is_index(path) => {
            let Index { command, config, .. } = Index::read_file(path)?;
            extended_command(command, &config, flags)
        }
        Some(path) if flags::is_manifest(path) => {
            let Manifest { command, config, .. } = Manifest::read_file(path)?;
            extended_command(command, &config, flags)
        }
        _ => None,
    };
    let path = path.map(|path| path.display().to_string());
    let usual = [publish::program(), "run".into()].into_iter().chain(path).collect();
    Ok(extended.unwrap_or_else(|| [usual, flags.words()].concat()))
}

/// A stored run's command with these flags added. None if they replace its game or one of its agents.
fn extended_command(
    command: Vec<String>,
    stored: &Config,
    flags: &ConfigFlags,
) -> Option<Vec<String>> {
    let is_known = |spec: &String| command.windows(2).any(|pair| pair == ["--agent", spec]);
    let new_agents = flags.values("agents").iter().filter(|spec| !is_known(spec));
    let flags = flags.clone().with("agents", new_agents.cloned());
    let mut added = flags.values("agents").iter().flat_map(|spec| flags::agent("--agent", spec));
    let replaces =
        flags.has("game") || added.any(|agent| stored.agent_index(&agent.name).is_some());
    (!replaces && !command.is_empty()).then(|| [command, flags.words()].concat())
}

fn sign_off(Run { stored, interrupted, .. }: &Run) -> Exit {
    let folder = stored.path.display();
    if stored.manifest.complete {
        match stored.manifest.shard {
            Some(shard) => {
                output::note(format!("Shard {shard} is in {folder}; `merge` joins the shards."))
            }
            None => output::note(format!("Results, charts and report.html are in {folder}")),
        }
        return Exit::Done;
    }
    let logs = format!("see {folder}/logs");
    sign_off_unfinished(&stored.path, *interrupted, &logs)
}

fn sign_off_unfinished(folder: &Path, interrupted: bool, advice: &str) -> Exit {
    // As it was typed, since this program may not be on PATH.
    let mut resume = publish::resume_command(folder);
    resume[0] = invocation::program().to_string_lossy().into();
    let cause =
        if interrupted { "Interrupted".into() } else { format!("Games are missing; {advice}") };
    output::note(format!(
        "{cause}. Finished games are saved. To play the rest:\n  {}",
        command_line(resume)
    ));
    if interrupted { Exit::Interrupted } else { Exit::Undecided }
}
