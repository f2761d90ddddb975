//! `run.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::versioned::VersionedFile;
use super::{League, LeagueBudget};
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::base::limits::{AGENTS_IN_A_RUN, SEATS};
use crate::base::notice::GameNotice;
use crate::base::paths::{hide_home, publishable};
use crate::base::secrets;
use crate::base::shell::command_line;
use crate::base::threads;
use crate::config::{Config, RunSpec};
use crate::model::Roster;
use crate::model::schedule::{Schedule, Shard};

pub const FILE: &str = "run.json";
/// The newest format. A run of one or two seats that is no league has format 1.
const FORMAT: u64 = 2;
const JSON: VersionedFile = VersionedFile { name: FILE, newest_format: FORMAT };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    pub version: String,
    /// The command that reproduces the run.
    #[serde(default)]
    pub command: Vec<String>,
    pub config: RunSpec,
    /// The game's spec without the options that change only its look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    pub seats: usize,
    /// In a baseline, a hash of all the `input` files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    /// With two seats, whether `results.csv` has every score that says more than its result. Runs
    /// of the first release have only results.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_scores: bool,
    /// Whether workers have played any of its games.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_workers: bool,
    /// Whether a check played it, which takes the deals in order and stops once it has a verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_check: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub league: Option<League>,
    #[serde(default)]
    machine: Value,
    reproducible: bool,
    /// The agents whose moves depend on a clock.
    #[serde(default)]
    pub timed: Vec<String>,
    /// The bots that could not start, and why.
    #[serde(default)]
    pub unranked: Vec<(String, String)>,
    /// The first warning of each code that the games gave rise to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub warnings: BTreeMap<String, String>,
    /// Whether every game has been played; for a shard, every game of that shard.
    pub complete: bool,
}

impl Manifest {
    pub fn new(config: Config, rules: Option<String>, seats: usize, timed: Vec<String>) -> Self {
        let rules = rules.as_deref().map(secrets::mask);
        Self {
            format: if seats <= 2 { 1 } else { FORMAT },
            version: env!("CARGO_PKG_VERSION").into(),
            command: Vec::new(),
            config: RunSpec::new(config, rules.clone(), seats),
            rules,
            seats,
            inputs: None,
            keeps_scores: seats == 2,
            has_workers: false,
            is_check: false,
            shard: None,
            league: None,
            machine: serde_json::json!({
                "os": std::env::consts::OS,
                "arch": std::env::consts::ARCH,
                "cores": threads::all_cores(),
            }),
            reproducible: timed.is_empty(),
            timed,
            unranked: Vec::new(),
            warnings: BTreeMap::new(),
            complete: false,
        }
    }

    /// Keeps the first of each code.
    pub fn add_warnings(&mut self, warnings: &BTreeMap<String, String>) {
        for (code, message) in warnings {
            self.warnings.entry(code.clone()).or_insert_with(|| message.clone());
        }
        self.reproducible &= !self.warnings.contains_key(GameNotice::CHANGED_FILE);
    }

    /// The manifest without the fields that differ between machines or builds.
    pub fn portable(self) -> Self {
        let Config { agents, gauntlet, .. } = &*self.config;
        let is_judged =
            |agent: usize| gauntlet.is_empty() || gauntlet.contains(&agents[agent].name);
        let loaded = crate::external::sources::of_opponents_and_rules(&self.config, is_judged);
        let config = self.config.for_baseline(loaded);
        Self { config, machine: Value::Null, has_workers: false, ..self }
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// The run in a folder, if it has one.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        Self::exists(folder).then(|| Self::read(folder)).transpose()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        if !Self::exists(folder) {
            let fix = match Self::first_within(folder, 2) {
                Some(inner) => format!("name one within it, such as {}", inner.display()),
                None => "check the path".into(),
            };
            bail!("{}: this is not a run folder, as it has no {FILE}; {fix}", folder.display());
        }
        let manifest = Self::read_file(&folder.join(FILE))?;
        if let Some(league) = &manifest.league {
            league.load(folder, &manifest.roster()?, manifest.seats)?;
            let unspent = manifest.budget().filter(|_| !manifest.complete);
            league.games.promise(unspent.map_or(0, |budget| budget.until(manifest.seats)));
        }
        Ok(manifest)
    }

    /// A run folder at most so many levels down, as in a suite or a bisection.
    fn first_within(folder: &Path, levels: u32) -> Option<PathBuf> {
        let entries = folder.read_dir().ok().filter(|_| levels > 0)?.flatten().take(100);
        let run = |path: PathBuf| match Self::exists(&path) {
            true => Some(path),
            false => Self::first_within(&path, levels - 1),
        };
        entries.filter_map(|entry| run(entry.path())).min()
    }

    pub fn read_file(path: &Path) -> Result<Self> {
        let mut manifest: Self = JSON.read(path)?;
        let agents = manifest.config.agents.len();
        if !(1..=SEATS).contains(&manifest.seats)
            || agents > AGENTS_IN_A_RUN
            || manifest.league.is_some() && manifest.shard.is_some()
            || manifest.roster()?.agents().len() != agents
        {
            return Err(JSON.damaged(path, "its seats or agents are impossible"));
        }
        let config = manifest.config.to_config().read_from(path, &manifest.command);
        manifest.config = RunSpec::new(config, manifest.rules.clone(), manifest.seats);
        Ok(manifest)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        self.write_file(&folder.join(FILE))
    }

    pub fn write_file(&self, path: &Path) -> Result<()> {
        self.stage(path)?.finish()
    }

    pub(super) fn stage(&self, path: &Path) -> Result<files::Replacement> {
        let mut stored = self.clone();
        stored.config = self.config.stored_in(path.parent().unwrap_or(Path::new("")));
        stored.command = secrets::mask_words(&self.command);
        for command in stored.league.iter_mut().flat_map(|league| &mut league.commands) {
            *command = secrets::mask(command);
        }
        files::stage(path, |out| {
            let json = serde_json::to_string_pretty(&stored)?;
            let is_baseline = self.machine.is_null();
            writeln!(out, "{}", if is_baseline { hide_home(&json) } else { json })
        })
    }

    pub fn schedule(&self) -> Result<Schedule> {
        match &self.league {
            Some(league) => Ok(Schedule::listed(league.games.clone())),
            None => self.config.schedule(self.seats),
        }
    }

    /// The commands that reproduce the run, in order.
    pub fn commands(&self) -> Vec<String> {
        match &self.league {
            Some(league) => league.commands.iter().map(|command| publishable(command)).collect(),
            None if self.command.is_empty() => Vec::new(),
            None => vec![publishable(&command_line(&self.command))],
        }
    }

    pub fn become_league(&mut self) -> &mut League {
        self.format = FORMAT;
        self.league.get_or_insert_default()
    }

    /// The budget of the league's last command, until that command has ended.
    pub fn budget(&self) -> Option<&LeagueBudget> {
        self.league.as_ref()?.budget.as_ref()
    }

    /// The agents, numbered as in the config.
    pub fn roster(&self) -> Result<Roster> {
        let mut roster = Roster::default();
        self.config.agents.iter().try_for_each(|agent| roster.enter(&agent.name).map(drop))?;
        Ok(roster)
    }
}
