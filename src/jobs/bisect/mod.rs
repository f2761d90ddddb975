//! Finding the first commit of a range at which an agent is weaker than at its start.

mod outcome;
mod probe;
mod search;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use self::outcome::{BisectResult, BisectVerdict};
use self::outcome::{CommitRecord, Lead};
use self::search::{BisectScheduler, SharedScheduler};
use super::Setup;
use super::check::{Comparison, GameAudit, comparison_of_duel, duel_setup};
use crate::base::error::{Error, Result};
use crate::base::format::clip;
use crate::base::interrupt;
use crate::base::notice::{Effect, Notice, Warning};
use crate::base::paths::publishable;
use crate::config::{Config, Criteria, Entrant, Place, Places};
use crate::play::driver::{self, DriverSettings};
use crate::play::registry::Registry;
use crate::play::{Arena, SwitchingArena};
use crate::report::chart_files;
use crate::report::charts::Style;
use crate::stats::sequential::{Bisection, Location};
use crate::store::suite::task_name;
use crate::store::{IfFolderExists, JobKind, Workspace};
use crate::versions::{self, Commit, abbreviated};

const USUAL_BUDGET: u64 = 100_000;
/// The games that each commit's run is scheduled for. It is no budget, so that a larger one can
/// resume it.
const GAMES_OF_A_COMMIT: u64 = 1_000_000;
const RESULT_FILE: &str = "bisect.json";
const CHART_FILES: [&str; 2] = ["charts/commits.svg", "charts/commits.png"];

/// Is told of a bisection's progress.
pub trait BisectWatcher {
    /// `task` is the game that is being bisected, in a suite.
    fn advance(&mut self, task: Option<&str>, games: u64, open_commits: usize);
    fn skipped(&mut self, commit: &Commit, cause: &Error);
}

#[derive(Clone)]
pub struct Bisect<'a> {
    pub registry: &'a Registry,
    pub config: Config,
    /// The game, if this is one of a suite's.
    pub task: Option<String>,
    pub agent: String,
    /// The start, and those after it.
    pub commits: Vec<Commit>,
    pub criteria: Criteria,
    pub threads: Option<usize>,
}

impl Bisect<'_> {
    /// Plays until it has an answer, or has spent its games. Each commit's go in a folder of `out`.
    pub fn run(
        &self,
        out: Option<&Path>,
        reuse: IfFolderExists,
        watcher: &mut dyn BisectWatcher,
    ) -> Result<BisectResult> {
        let of_task = |(game, config)| Self { config, task: Some(game), ..self.clone() };
        let tasks = match self.config.is_suite() {
            true => self.config.tasks().into_iter().map(of_task).collect(),
            false => vec![self.clone()],
        };
        // The start plays itself here, to show that it builds and starts before anything is replaced.
        let start = |task: &Self| {
            let start = task.duel(0)?;
            Ok((comparison_of_duel(&start, &self.criteria)?, start))
        };
        let starts: Vec<_> = tasks.iter().map(start).collect::<Result<_>>()?;
        let mut workspace = Workspace::at(out, "bisect", JobKind::Checks, reuse)?;
        workspace.root().check_room(CHART_FILES.iter().chain([&RESULT_FILE]))?;
        tasks.iter().try_for_each(|task| task.check_room(&mut workspace))?;
        workspace.begin()?;
        let _deferral = interrupt::defer();
        let results = tasks.iter().zip(starts).map(|(task, (comparison, start))| {
            task.search(start, &comparison, &mut workspace, watcher)
        });
        let bisected = BisectResult::of_tasks(results.collect::<Result<_>>()?);
        let root = workspace.root();
        root.write(RESULT_FILE, |out| Ok(serde_json::to_writer_pretty(out, &bisected)?))?;
        if Style::default().draws() {
            chart_files::add(root, &bisected.chart(), &Style::default())?;
        }
        Ok(bisected)
    }

    /// Where a commit's games go, within the workspace.
    fn folder_of(&self, commit: usize) -> String {
        let task = self.task.as_ref().map(|game| task_name(game) + "/");
        task.unwrap_or_default() + abbreviated(&self.commits[commit].hash)
    }

    fn check_room(&self, workspace: &mut Workspace) -> Result<()> {
        for commit in 1..self.commits.len() {
            let name = self.folder_of(commit);
            if workspace.root().path().join(&name).exists()
                && let Ok(setup) = self.duel(commit)
            {
                workspace.task(&name)?.0.check_room_for(&setup.manifest)?;
            }
        }
        Ok(())
    }

    /// Bisects one game. `comparison` is of the `start` with itself.
    fn search(
        &self,
        start: Setup,
        comparison: &Comparison,
        workspace: &mut Workspace,
        watcher: &mut dyn BisectWatcher,
    ) -> Result<BisectResult> {
        let settings = DriverSettings {
            trial_games: 0,
            recorded_deals: self.config.record.0,
            ..start.settings(self.threads)
        };
        let switch = Arc::new(SwitchingArena::new(start.arena.clone()));
        let names = [self.agent.clone(), comparison.names[1].clone()];
        let search = RefCell::new(BisectScheduler {
            bisect: self,
            bisection: Bisection::new(self.commits.len() - 1),
            probes: BTreeMap::new(),
            skipped: BTreeMap::new(),
            audit: GameAudit::new(names, start.config(), start.objective()),
            games: 0,
            arena: switch.clone(),
            current: None,
            seated: None,
            watcher,
            workspace,
        });
        drop(start);
        let played = driver::run(
            &mut SharedScheduler(&search),
            &(switch as Arc<dyn Arena>),
            &mut [&mut SharedScheduler(&search)],
            settings,
        );
        let mut search = search.into_inner();
        let doubts = played.and_then(|_| search.doubts());
        let bisected = self.conclude(&search, comparison, doubts.clone().unwrap_or_default());
        for probe in std::mem::take(&mut search.probes).into_values() {
            probe.writer.close(|_, _| Ok(()))?;
        }
        if !interrupt::requested() {
            doubts?;
        }
        Ok(bisected)
    }

    pub fn most_games(&self) -> u64 {
        self.criteria.max_games.unwrap_or(USUAL_BUDGET)
    }

    /// The agent at one of the commits against itself at the start, both built and known to start.
    fn duel(&self, commit: usize) -> Result<Setup> {
        let version = |commit: usize| {
            let hash = &self.commits[commit].hash;
            let name = format!("{}@{}", clip(&self.agent, 40), abbreviated(hash));
            let places = Places::new(Place::named(&name));
            let mut agent = Entrant {
                name,
                kind: format!("{}@{hash}", self.agent),
                places,
                ..Entrant::default()
            };
            versions::pin(&mut agent, &self.config).map(|()| agent)
        };
        // Each commit has deals of its own, so that the start's luck doesn't count for all of them.
        let luck = u64::from_str_radix(&self.commits[commit].hash[..7], 16).unwrap_or(0);
        let config = Config {
            seed: self.config.seed ^ luck,
            latecomers: Vec::new(),
            cross_play: false,
            ..self.config.clone()
        };
        let setup =
            duel_setup(self.registry, &config, [version(commit)?, version(0)?], GAMES_OF_A_COMMIT)?;
        setup.require_bots()?;
        Ok(setup)
    }

    /// `unplayed` is a comparison like those of the commits.
    fn conclude(
        &self,
        search: &BisectScheduler,
        unplayed: &Comparison,
        doubts: Vec<Notice>,
    ) -> BisectResult {
        let BisectScheduler { bisection, probes, skipped, audit, .. } = search;
        let objective = unplayed.objective();
        let record = |(index, commit): (usize, &Commit)| {
            let comparison = probes.get(&index).map(|probe| &probe.comparison);
            CommitRecord {
                commit: commit.hash.clone(),
                subject: commit.subject.clone(),
                games: comparison.map_or(0, |comparison| comparison.games),
                lead: comparison.and_then(lead).unwrap_or_default(),
                skipped: skipped.get(&index).map(|cause| publishable(&cause.to_string())),
            }
        };
        let commits: Vec<_> = self.commits[1..].iter().enumerate().map(record).collect();
        let prices =
            probes.values().last().map_or(&unplayed.prices, |probe| &probe.comparison.prices);
        let mut notices = audit.notices(prices, true, false);
        notices.extend(audit.unsound_baseline());
        let location = bisection.location();
        if location.is_none() {
            notices.extend(probes.values().find_map(|probe| probe.comparison.repeats()));
        }
        let notices = Vec::from_iter(notices.into_iter().map(Notice::from).chain(doubts));
        let effect = Effect::strongest_of(&notices);
        let verdict = match location {
            Some(Location::NoDrop) if effect < Effect::WithholdsPass => BisectVerdict::NoDrop,
            _ if bisection.has_drop() && effect < Effect::Voids => BisectVerdict::Drop,
            _ => BisectVerdict::Inconclusive,
        };
        let candidates = bisection.candidates();
        let known =
            commits.iter().enumerate().filter(|(_, record)| record.lead.difference.is_some());
        let weaker = known
            .clone()
            .find(|(index, _)| verdict == BisectVerdict::Drop && Some(index) >= candidates.last());
        let is_pinned =
            verdict == BisectVerdict::Drop && location.is_some() && candidates.len() == 1;
        let candidates =
            Vec::from_iter(candidates.iter().map(|&index| commits[index].commit.clone()));
        BisectResult {
            verdict,
            task: self.task.clone(),
            tasks: Vec::new(),
            commit: candidates.first().filter(|_| is_pinned).cloned(),
            candidates,
            lead: weaker
                .or(known.clone().next_back())
                .map(|(_, record)| record.lead)
                .unwrap_or_default(),
            games: search.games,
            commits,
            warnings: notices.iter().map(Warning::from).collect(),
            start: self.commits[0].hash.clone(),
            folder: search.workspace.root().path().into(),
            agent: self.agent.clone(),
            unit: match objective {
                _ if objective.is_by_wins() => "Elo",
                _ if objective.is_by_share() => "in percent of the best",
                _ => "in mean score",
            },
            margin: self.criteria.describe(objective),
            is_interrupted: interrupt::requested(),
        }
    }
}

fn lead(comparison: &Comparison) -> Option<Lead> {
    let difference = comparison.difference()?.scaled(comparison.objective().sign());
    let [low, high] = difference.finite_ends();
    Some(Lead { difference: Some(difference.lead), low, high })
}
