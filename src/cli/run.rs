//! `topseed run`.

use std::path::{Path, PathBuf};

use super::flags::{self, ConfigFlags};
use super::history_flags::HistoryFlags;
use super::progress::RunProgress;
use super::report_flags::ReportFlags;
use super::worker_flags::WorkerFlags;
use super::{Exit, output, resume_hint};
use crate::base::error::{Result, bail};
use crate::base::invocation;
use crate::base::notice::GameNotice;
use crate::base::shell::command_line;
use crate::config::{Config, FlagShape, KEYS};
use crate::jobs::{EndedRun, RunOptions, RunRequest, Setup, history, league, publish, suite};
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::store::suite::{FILE as INDEX, SuiteIndex};
use crate::store::{IfFolderExists, LeagueOptions, MANIFEST, Manifest};
use crate::versions;

/// Play a tournament, print the standings, and write a run folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed run configs/tictactoe.toml
  topseed run --game 2048 --agent greedy --agent deep=expectimax:depth=2 --games 50
  topseed run --resume --out reports/league --games 400")]
pub struct RunArgs {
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
    #[arg(long, conflicts_with_all = ["worker", "slurm"])]
    skip_broken: bool,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    history: HistoryFlags,
    #[command(flatten)]
    league: LeagueFlags,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    flags: ConfigFlags,
    #[command(flatten)]
    shown: ReportFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Leagues")]
struct LeagueFlags {
    /// Play N more games in all, in the most informative pairings, in place of a round robin
    #[arg(long, value_name = "N", value_parser = flags::budget)]
    budget: Option<u64>,
    /// With --budget: play only this agent's games
    #[arg(long, value_name = "NAME", requires = "budget", allow_hyphen_values = true)]
    focus: Option<String>,
    /// This agent plays no more, and its games stay in the ratings; repeat for more
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    retire: Vec<String>,
    /// This retired agent plays again; repeat for more
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    unretire: Vec<String>,
}

impl RunArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let registry = &self.workers.apply(registry, self.threads)?;
        let mut run = set_up(registry, self.config_path()?.as_deref(), &self.flags, |config| {
            self.seat_versions(config)
        })?;
        if self.shard.is_some() && self.history.is_given() {
            bail!("--history: a shard is only a part of a run; use it on a whole one");
        }
        let history_file = self.history.open()?;
        run.setups.iter_mut().for_each(|setup| setup.manifest.shard = self.shard);
        let mut workspace = run.workspace(self.out.as_deref(), self.reuse())?;
        let LeagueFlags { budget, focus, retire, unretire } = self.league;
        let options = RunOptions {
            orders: LeagueOptions { redo: self.redo, retire, unretire, budget, focus },
            threads: self.threads,
            skip_broken: self.skip_broken,
            asked: self.shown.options(),
        };
        let mut progress = RunProgress::new(&run.setups[0]);
        let ended = run.play(registry, &mut workspace, &options, &mut progress)?;
        print(&ended, options.orders.focus.as_deref(), self.json)?;
        let shard = ended.tasks[0].0.manifest.shard;
        if let Some(file) = history_file.filter(|_| ended.is_complete && shard.is_none()) {
            let is_sound = |run: &Manifest| !run.warnings.contains_key(GameNotice::ODD_WORKER);
            let entries = ended.tasks.iter().filter(|(run, _)| is_sound(&run.manifest));
            let entries = entries.map(|(run, report)| history::of_run(&run.manifest, report));
            file.append(entries.flatten().collect())?;
            for (_, report) in &ended.tasks {
                let standings = report.summary().standings.iter();
                for own in standings.filter(|own| history::rests_on_guesses(report, own)) {
                    output::note(format!(
                        "The history has no point for {}, since the true scores of its forfeits are unknown.",
                        own.agent
                    ));
                }
            }
        }
        Ok(sign_off(
            &ended,
            shard,
            [self.workers.words(self.threads), self.history.words()].concat(),
        ))
    }

    fn reuse(&self) -> IfFolderExists {
        IfFolderExists::from_flags(self.resume || !self.redo.is_empty(), self.overwrite)
    }

    /// Lets a league grow by one version at a time. The versions that it has stay, though no config
    /// lists them. The working tree of the version in focus doesn't join, as it is about to change.
    fn seat_versions(&self, config: &mut Config) -> Result<()> {
        let stored = self.resumed().and_then(stored_config);
        let stored = stored.map(|path| ConfigFlags::default().config(Some(&path)));
        let stored = stored.transpose()?.unwrap_or_default();
        let focus = self.league.focus.as_ref().and_then(|name| config.agent(name));
        let original = focus.and_then(|agent| versions::original(agent, config)).map(String::from);
        versions::pin_all(config)?;
        for version in stored.agents.iter().filter(|agent| agent.version.is_some()) {
            if config.agent(&version.name).is_none() {
                config.add_agent(version.clone())?;
            }
        }
        if let Some(name) =
            original.filter(|name| stored.agent(name).is_none() && !config.gauntlet.contains(name))
            && config.agents.len() > 2
        {
            config.agents.retain(|agent| agent.name != name);
            // They may name it, and a run plays none of them.
            config.check.clear();
        }
        Ok(())
    }

    /// The config that was named, or else that of the run or the suite that is resumed.
    fn config_path(&self) -> Result<Option<PathBuf>> {
        let is_named = self.config.is_some() || self.flags.names_a_game();
        let Some(out) = self.resumed().filter(|_| !is_named) else {
            return Ok(self.config.clone());
        };
        match stored_config(out) {
            None => bail!(
                "{}: there is no run to resume here; check the path, or give a config or --game to start one",
                out.display()
            ),
            stored => Ok(stored),
        }
    }

    /// The folder, if the run in it is to be continued.
    fn resumed(&self) -> Option<&Path> {
        self.out.as_deref().filter(|_| self.reuse() == IfFolderExists::Resume)
    }
}

/// The file with the config of the run or the suite in a folder.
fn stored_config(folder: &Path) -> Option<PathBuf> {
    [MANIFEST, INDEX].map(|file| folder.join(file)).into_iter().find(|path| path.exists())
}

/// The tournament of each game of a config and flags, with the command that reproduces them.
pub fn set_up(
    registry: &Registry,
    path: Option<&Path>,
    flags: &ConfigFlags,
    amend: impl FnOnce(&mut Config) -> Result<()>,
) -> Result<RunRequest> {
    let mut config = flags.config(path)?;
    amend(&mut config)?;
    let command = command(path, flags)?;
    let set_up_one = |config| {
        let mut setup = Setup::new(registry, config)?;
        crate::jobs::check::validate(registry, &setup)?;
        setup.manifest.command.clone_from(&command);
        Ok(setup)
    };
    if !config.is_suite() {
        return set_up_one(config).map(RunRequest::of_one_game);
    }
    suite::fill_lineup(registry, &mut config)?;
    let mut setups: Vec<Setup> = Vec::new();
    for (game, task) in config.tasks() {
        let setup = set_up_one(task)?;
        let rules = &setup.manifest.rules;
        if let Some(twin) =
            setups.iter().position(|other| rules.is_some() && other.manifest.rules == *rules)
        {
            bail!("`{}` and `{game}` are one game, listed twice; keep one", config.suite[twin]);
        }
        setups.push(setup);
    }
    Ok(RunRequest { suite: Some(SuiteIndex::new(config, command)), setups })
}

/// The command that plays the config at `path` with these flags.
fn command(path: Option<&Path>, flags: &ConfigFlags) -> Result<Vec<String>> {
    if invocation::is_call() {
        return Ok(Vec::new());
    }
    let extended = match path {
        Some(path) if flags::is_index(path) => {
            let SuiteIndex { command, config, .. } = SuiteIndex::read_file(path)?;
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

/// A stored run's command with these flags in place of its own. None if they replace its game or one of its agents.
fn extended_command(
    command: Vec<String>,
    stored: &Config,
    flags: &ConfigFlags,
) -> Option<Vec<String>> {
    let is_known = |spec: &String| {
        command.windows(2).any(|pair| pair == ["--agent", &crate::base::secrets::mask(spec)])
    };
    let new_agents = flags.values("agents").iter().filter(|spec| !is_known(spec));
    let flags = flags.clone().with("agents", new_agents.cloned());
    let mut added = flags.values("agents").iter().flat_map(|spec| flags::agent("--agent", spec));
    let replaces =
        flags.has("game") || added.any(|agent| stored.agent_index(&agent.name).is_some());
    if replaces || command.is_empty() {
        return None;
    }
    let mut kept = Vec::new();
    let mut words = command.into_iter();
    while let Some(word) = words.next() {
        let key = KEYS.iter().find(|key| word.strip_prefix("--") == Some(&*key.flag()));
        let value =
            key.filter(|key| key.flag_shape() != FlagShape::Switch).and_then(|_| words.next());
        if key.is_none_or(|key| key.name == "agents" || !flags.has(key.name)) {
            kept.extend([word].into_iter().chain(value));
        }
    }
    Some([kept, flags.words()].concat())
}

fn print(ended: &EndedRun, focus: Option<&str>, json: bool) -> Result<()> {
    if let Some(combined) = &ended.combined {
        return output::print_combined(combined, json);
    }
    let (_, report) = &ended.tasks[0];
    output::print_report(report, json)?;
    match focus.and_then(|name| league::placing(report.summary(), name)) {
        Some(placing) if json => output::note(placing),
        Some(placing) => output::print(placing)?,
        None => {}
    }
    Ok(())
}

/// `flags` are those that a resumed run needs again.
fn sign_off(ended: &EndedRun, shard: Option<Shard>, flags: Vec<String>) -> Exit {
    let folder = ended.path.display();
    if ended.is_complete {
        output::note(match shard {
            Some(shard) => format!("Shard {shard} is in {folder}; `merge` joins the shards."),
            None => format!("Results, charts and report.html are in {folder}"),
        });
        return Exit::Done;
    }
    // As it was typed, since this program may not be on PATH.
    let mut resume = publish::resume_command(&ended.path);
    resume[0] = invocation::program().to_string_lossy().into();
    let cause = match &ended.combined {
        _ if ended.is_interrupted => "Interrupted".into(),
        Some(_) => "Games are missing; see the logs of its tasks".into(),
        None => format!("Games are missing; see {folder}/logs"),
    };
    let (advice, command) = match resume_hint::with_secrets_masked(&ended.path) {
        Some(command) => (resume_hint::FILL_IN, command),
        None => ("", command_line(resume.into_iter().chain(flags))),
    };
    output::note(format!(
        "{cause}. Finished games are saved. To play the rest{advice}:\n  {command}"
    ));
    if ended.is_interrupted { Exit::Interrupted } else { Exit::Undecided }
}
