//! A [`CheckRequest`], and how it is split into trials: one for each comparison or set of floors.

use std::path::PathBuf;

use super::chart::add_chart;
use super::judges::{Comparison, DuelJudge, Floors};
use super::recorder::Recorder;
use super::saving::{self, CheckFolders};
use super::setups::{duel_setup, entrant, gauntlet, limit, opponents};
use super::trial::{CheckEnd, PlannedCheck};
use super::{CheckWatcher, Finding, SaveOptions, Verdict};
use crate::base::error::{Result, bail};
use crate::base::interrupt;
use crate::base::notice::{BaselineNotice, EvidenceSource, Notice};
use crate::config::{AgentReference, CheckReader, CheckTable, Config, Criteria, Floor};
use crate::jobs::Setup;
use crate::play::registry::Registry;
use crate::store::suite;

const USUAL_BUDGET: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct CheckRequest {
    /// The candidate and the baseline, to be compared in place of the config's own checks.
    pub agents: Option<[AgentReference; 2]>,
    /// A stored run.
    pub against: Option<PathBuf>,
    /// For each check. They override those of its table.
    pub criteria: Criteria,
    /// Whether no seat has an advantage in games that were played elsewhere.
    pub seats_alike: bool,
    pub threads: Option<usize>,
    pub saving: SaveOptions,
}

/// The checks that answer a request.
#[derive(Default)]
pub(super) struct CheckPlan {
    pub trials: Vec<PlannedCheck>,
    /// The findings that need no game.
    pub unplayed: Vec<Finding>,
    pub notices: Vec<Notice>,
}

impl CheckPlan {
    /// Holds the risk of a false fail for the whole, however many comparisons there are.
    fn share_risk(&mut self) {
        let comparisons = self.trials.iter_mut().filter_map(|trial| trial.judge.comparison());
        let comparisons: Vec<_> = comparisons.collect();
        let count = comparisons.len();
        comparisons.into_iter().for_each(|comparison| comparison.share_risk(count));
    }
}

/// Refuses a tournament whose `[[check]]` tables could not be run.
pub fn validate(registry: &Registry, setup: &Setup) -> Result<()> {
    CheckRequest::default().table_trials(registry, setup, false).map(drop)
}

impl CheckRequest {
    /// Plays every check. Mistakes in any of them are reported before the first game.
    pub fn run(
        &self,
        registry: &Registry,
        config: Config,
        watcher: &mut dyn CheckWatcher,
    ) -> Result<Verdict> {
        let mut plan = self.plan(registry, config)?;
        if self.against.is_none()
            && !matches!(self.saving, SaveOptions::In(_, crate::store::IfFolderExists::Resume))
        {
            plan.trials.iter().try_for_each(|trial| trial.setup.refuse_searches_for_costs(None))?;
        }
        plan.share_risk();
        let mut folders = CheckFolders::open(&self.saving, plan.trials.len())?;
        if let Some(against) = self.against.as_ref().filter(|path| folders.contains(path)) {
            bail!(
                "{}: this is the stored run; save the games in another folder",
                against.display()
            );
        }
        // Bound after the folders, so that the agents end before their logs are unlocked.
        let CheckPlan { trials, unplayed, mut notices } = plan;
        for (index, trial) in trials.iter().enumerate() {
            folders.admit(index, &trial.setup, trial.is_resumable, self.threads)?;
        }
        folders.begin()?;
        let mut checks = Vec::new();
        for (index, mut trial) in trials.into_iter().enumerate() {
            let _deferral = interrupt::defer();
            trial.setup.require_bots()?;
            let mut recorder = folders.recorder(index, &trial.setup, trial.is_resumable)?;
            let mut end = trial.play(self.threads, &mut recorder, watcher)?;
            if let CheckEnd::Judged(finding) | CheckEnd::Interrupted(finding) = &mut end {
                *finding = std::mem::take(finding).on_task(trial.task.as_deref());
            }
            match save(&mut folders, index, registry, &trial.setup, recorder, &mut end) {
                // Nobody asked for these games, so the verdict matters more.
                Err(error) if matches!(self.saving, SaveOptions::IfNeeded) => {
                    notices.push(BaselineNotice::NotSaved { cause: error.to_string() }.into());
                }
                saved => saved?,
            }
            match (end, folders.root()) {
                (CheckEnd::Judged(finding), _) => checks.push(finding),
                (CheckEnd::Interrupted(standing), folder) => {
                    watcher.interrupted(&standing, folder);
                    bail!("interrupted before a verdict");
                }
                (CheckEnd::Refused(error), Some(folder)) => {
                    bail!(
                        "{error} To continue from the saved games, use --out {} with --resume.",
                        folder.display()
                    )
                }
                (CheckEnd::Refused(error), None) => return Err(error),
            }
            notices.extend(trial.notices.into_values());
        }
        checks.extend(unplayed);
        Ok(Verdict::new(checks, notices.iter().map(ToString::to_string).collect()))
    }

    pub(super) fn plan(&self, registry: &Registry, mut config: Config) -> Result<CheckPlan> {
        // A co-operative game is judged by self-play.
        config.cross_play = false;
        if config.is_suite() {
            return self.plan_suite(registry, config);
        }
        // A check takes its games deal by deal, so it seats all agents from the start.
        config.latecomers.clear();
        if let Some(agents) = &self.agents {
            let trial = duel(registry, &config, agents, &self.criteria)?;
            return Ok(CheckPlan { trials: vec![trial], ..CheckPlan::default() });
        }
        let setup = Setup::new(registry, config)?;
        let mut plan = match &self.against {
            Some(path) => self.rematches(registry, &setup, &suite::run_of(path, setup.config()))?,
            None => CheckPlan::default(),
        };
        plan.trials.extend(self.table_trials(registry, &setup, true)?);
        if plan.trials.is_empty() {
            return Err(setup.config().places.whole().error(
                "there is nothing to check; give --candidate and --baseline, or --against, or a config with a [[check]] table",
            ));
        }
        Ok(plan)
    }

    /// Unless `builds_versions`, leaves out the comparisons that would have to build a `NAME@REV`.
    pub(super) fn table_trials(
        &self,
        registry: &Registry,
        setup: &Setup,
        builds_versions: bool,
    ) -> Result<Vec<PlannedCheck>> {
        let config = setup.config();
        let reader =
            CheckReader { config, seats: setup.manifest.seats, metrics: setup.arena.metrics() };
        let is_version = |AgentReference { text, .. }: &AgentReference| {
            text.contains('@') && config.agent(text).is_none()
        };
        let is_wanted = |table: &CheckTable| {
            builds_versions
                || !matches!(table, CheckTable::Comparison { agents, .. } if agents.iter().any(is_version))
        };
        let trials = reader.tables()?.into_iter().filter(is_wanted).map(|table| match table {
            CheckTable::Comparison { agents, criteria } => {
                duel(registry, config, &agents, &self.criteria.or(&criteria))
            }
            CheckTable::Floors { agent, floors } => self.floors(registry, setup, agent, &floors),
        });
        trials.collect()
    }

    fn floors(
        &self,
        registry: &Registry,
        whole: &Setup,
        agent: usize,
        floors: &[Floor],
    ) -> Result<PlannedCheck> {
        let config = gauntlet(whole.config(), agent, &opponents(whole, agent));
        let mut setup = Setup::new(registry, config)?;
        let name = &whole.config().agents[agent].name;
        let luck = setup.config().luck(setup.manifest.seats);
        let judge = Floors::new(
            name,
            floors,
            setup.objective(),
            luck,
            setup.arena.metrics(),
            setup.schedule.games(),
        );
        let deals = setup.schedule.deals();
        limit(&mut setup, deals, self.criteria.max_games)?;
        let mut trial = PlannedCheck::new(setup, &self.criteria, judge);
        // A run folder has no time for each game, and its own names for some metrics.
        trial.is_resumable =
            floors.iter().all(|floor| matches!(floor, Floor::Mean(_) | Floor::Losses(_)));
        Ok(trial)
    }
}

/// Saves the games of a check that has ended, if they are wanted, and points its finding to them.
fn save(
    folders: &mut CheckFolders,
    index: usize,
    registry: &Registry,
    setup: &Setup,
    recorder: Recorder,
    end: &mut CheckEnd,
) -> Result<()> {
    let is_needed = !matches!(end, CheckEnd::Judged(finding) if finding.exhibits.is_empty());
    let Some(run) = folders.keep(index, setup, recorder, is_needed)? else { return Ok(()) };
    let finding = if let CheckEnd::Judged(finding) = &*end { Some(finding) } else { None };
    let folder = run.close(registry, setup, finding)?;
    if let CheckEnd::Judged(finding) = end {
        saving::add_replays(finding, folder.path());
        // A referee keeps its moves to itself.
        if setup.config().referee.is_none() {
            saving::add_pages(finding, folder.path());
        }
        add_chart(finding, &folder)?;
    }
    Ok(())
}

fn duel(
    registry: &Registry,
    config: &Config,
    [candidate, baseline]: &[AgentReference; 2],
    criteria: &Criteria,
) -> Result<PlannedCheck> {
    let agents = [
        entrant(registry, config, candidate, "candidate")?,
        entrant(registry, config, baseline, "baseline")?,
    ];
    let budget = criteria.max_games.unwrap_or(USUAL_BUDGET);
    let setup = duel_setup(registry, config, agents, budget)?;
    let mut comparison = comparison_of_duel(&setup, criteria)?;
    if config.input.is_some() && setup.schedule.games() + setup.schedule.games_per_deal() <= budget
    {
        comparison.supply = EvidenceSource::Inputs;
    }
    let mut trial = PlannedCheck::new(setup, criteria, DuelJudge::new(comparison));
    trial.matchup = Some(super::history::of_duel(&trial.setup).into());
    Ok(trial)
}

pub fn comparison_of_duel(setup: &Setup, criteria: &Criteria) -> Result<Comparison> {
    let (config, objective) = (setup.config(), setup.objective());
    let names = [0, 1].map(|role| config.agents[role].name.clone());
    let luck = config.luck(setup.manifest.seats);
    Comparison::head_to_head(names, criteria, objective, luck, objective.sides())
}
