//! A stored run as the baseline: matching it to today's config.

use std::path::Path;

use super::audit::GameAudit;
use super::judges::{BASELINE, CANDIDATE, Comparison, RematchJudge, StoredGames};
use super::request::CheckPlan;
use super::setups::{gauntlet, limit, opponents};
use super::trial::PlannedCheck;
use super::{CheckRequest, Finding};
use crate::base::error::{Error, Result, bail};
use crate::base::format::list;
use crate::base::notice::{BaselineNotice, EvidenceSource, GameNotice, Refusal};
use crate::config::{AgentSpec, Config, Entrant, changed_file, differing_file};
use crate::external::{fingerprint, sources};
use crate::jobs::Setup;
use crate::model::scoring::mean;
use crate::model::{AgentId, Trace};
use crate::play::Referee;
use crate::play::registry::Registry;
use crate::play::remote::WorkerAudit;
use crate::store::{Manifest, StoredRun, check_same_games};

pub(super) struct Baseline {
    run: StoredRun,
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self> {
        if !Manifest::exists(path) {
            bail!("{}: there is no stored run here; write one with --update", path.display());
        }
        let run = StoredRun::open(path)?;
        if let Some(doubt) = run.manifest.warnings.get(GameNotice::ODD_WORKER) {
            bail!("{}: this run can't be a baseline. {doubt}", path.display());
        }
        Ok(Self { run })
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        let path = self.run.path.display();
        Error::new(format!("{path}: {cause}; undo the change, or store a new run with --update"))
    }

    fn agent(&self, name: &str) -> Option<&Entrant> {
        self.run.manifest.config.agents.iter().find(|agent| agent.name == name)
    }

    /// The deals of which it has every game that `setup` plays, as [`RematchJudge`] wants them.
    pub fn deals(&self, setup: &Setup) -> Result<StoredGames> {
        let today = |name: &String| setup.config().agent_index(name).map(|index| index as AgentId);
        let agents: Vec<_> = self.run.roster.agents().iter().map(today).collect();
        let objective = setup.objective();
        let mut stored = StoredGames::new(setup.schedule.games_per_deal());
        self.run.try_rows(|row| {
            if let Some(mut row) = row.renumbered(|agent| agents[usize::from(agent)])
                && let Some(id) = setup.schedule.id_of(&row)
            {
                objective
                    .check_readable(&row)
                    .map_err(|error| error.at(self.run.path.display()))?;
                objective.mark_failure(&mut row);
                stored.insert(id, &row);
            }
            Ok(())
        })?;
        let lacks_deals = stored.count() < setup.schedule.games();
        if setup.manifest.seats > 2 && self.run.manifest.complete && lacks_deals {
            return Err(
                self.error("its tables were drawn from other agents, or another `gauntlet`")
            );
        }
        if stored.count() == 0 {
            let names = list(setup.config().agent_names());
            let gauntlet = match &self.run.manifest.config.gauntlet[..] {
                [] => String::new(),
                agents => format!(", as it was played with a `gauntlet` of {}", list(agents)),
            };
            let cause = format!("it has no deal with all the games of {names}{gauntlet}");
            return Err(self.error(cause));
        }
        Ok(stored)
    }

    /// The part of today's tournament that judges `agent`, with only the opponents that it had.
    pub fn part(&self, whole: &Setup, agent: usize) -> Result<Config> {
        let config = whole.config();
        let mut opponents = opponents(whole, agent);
        opponents.retain(|&opponent| self.agent(&config.agents[opponent].name).is_some());
        for now in opponents.iter().map(|&opponent| &config.agents[opponent]) {
            if self.agent(&now.name).map(AgentSpec::of) != Some(AgentSpec::of(now)) {
                return Err(self.error(format!("the opponent `{}` has changed", now.name)));
            }
        }
        if opponents.is_empty() && whole.manifest.seats > 1 {
            return Err(self.error("it has none of these opponents"));
        }
        Ok(gauntlet(config, agent, &opponents))
    }

    /// A file of the referee, the host or an opponent that is not the one that the stored games had.
    /// A rebuilt program may well play the same games, so this matters only if they differ.
    fn confounder(&self, setup: &Setup) -> Option<Error> {
        let config = setup.config();
        let of_opponent = |now: &Entrant| {
            let file = changed_file(&self.agent(&now.name)?.files, &now.files)?;
            Some(Refusal::ChangedOpponentFile { name: &now.name, file }.to_string())
        };
        let of_referee = setup
            .manifest
            .config
            .changed_rules_file(&self.run.manifest.config, &config.agents[..1]);
        let cause = config.agents[1..].iter().find_map(of_opponent).or(of_referee);
        let cause = cause.or_else(|| changed_module(&self.run.manifest.config, config))?;
        let name = &config.agents[0].name;
        Some(self.error(format!("{cause}, so changed games can't be attributed to {name}")))
    }
}

/// Names a file that an opponent, the referee or the host loads, and that is not the `stored` one.
fn changed_module(stored: &Config, config: &Config) -> Option<String> {
    sources::of_opponents_and_rules(config, |agent| agent == usize::from(CANDIDATE))
        .into_iter()
        .find_map(|today| {
            // A whole run lists the files of the referee's folder with those of its agents.
            let name = today.agents.first().unwrap_or(&config.agents[0].name);
            let mut lists = stored
                .sources
                .iter()
                .filter(|was| was.agents == today.agents || was.agents.contains(name));
            let file = lists.find_map(|was| differing_file(&was.files, &today.files))?;
            Some(match today.agents.first() {
                Some(name) => Refusal::ChangedOpponentFile { name, file }.to_string(),
                None => format!("{file} has changed, which the referee or host loads"),
            })
        })
}

/// A hash of all the `input` files, as baselines of formats 1 and 2 may have it.
fn hash_of_inputs(setup: &Setup) -> Result<Option<String>> {
    let config = setup.config();
    let Some(words) = config.referee.as_ref().filter(|_| config.input.is_some()) else {
        return Ok(None);
    };
    let referee = Referee::new(words, config)?;
    let mut hash = Trace::EMPTY;
    for deal in 0..setup.schedule.deals() {
        let fixture = setup.schedule.fixtures_of(deal).next();
        let Some(path) = fixture.and_then(|fixture| referee.input(&fixture)) else { continue };
        let files = fingerprint(&[path.display().to_string()], Path::new(""));
        files.values().for_each(|file| hash.extend(file.as_bytes()));
    }
    Ok(Some(hash.to_string()))
}

/// The agents that are compared with their stored games. A round robin has none.
pub(super) fn judged(setup: &Setup) -> Vec<usize> {
    let config = setup.config();
    let is_judged = |&agent: &usize| {
        setup.manifest.seats == 1 || config.gauntlet.contains(&config.agents[agent].name)
    };
    (0..config.agents.len()).filter(is_judged).collect()
}

impl CheckRequest {
    /// The trials against the run at `path`, and a finding for each agent that it lacks.
    pub(super) fn rematches(
        &self,
        registry: &Registry,
        whole: &Setup,
        path: &Path,
    ) -> Result<CheckPlan> {
        let baseline = Baseline::open(path)?;
        let whole = &whole.named_as_in(&baseline.run.manifest);
        let config = whole.config();
        check_same_games(&baseline.run.manifest, &whole.manifest)
            .map_err(|cause| baseline.error(cause))?;
        let is_stored = |agent: &Entrant| baseline.agent(&agent.name).is_some();
        let judged = judged(whole);
        let mut parts = Vec::new();
        let mut plan = CheckPlan::default();
        for (index, agent) in config.agents.iter().enumerate() {
            let name = &agent.name;
            match (is_stored(agent), judged.contains(&index)) {
                (true, true) => parts.push(baseline.part(whole, index)?),
                (true, false) => {}
                (false, false) if !judged.is_empty() => {
                    plan.notices.push(BaselineNotice::NewOpponent { agent: name.clone() }.into());
                }
                (false, _) => plan.unplayed.push(Finding {
                    name: format!("{name} against its stored run"),
                    sentence: format!("{name} is not in the stored run; add it with --update."),
                    ..Finding::default()
                }),
            }
        }
        let known: Vec<_> =
            config.agents.iter().filter(|agent| is_stored(agent)).cloned().collect();
        if judged.is_empty() && known.len() > 1 {
            parts.push(Config { agents: known, ..config.clone() });
        }
        if parts.is_empty() {
            let names = list(baseline.run.roster.agents());
            return Err(
                baseline.error(format!("agents are matched by name, and it has only {names}"))
            );
        }
        plan.notices.extend(differences(&baseline, whole)?.into_iter().map(Into::into));
        for part in parts {
            plan.trials.push(self.rematch(registry, &baseline, part, judged.is_empty())?);
        }
        Ok(plan)
    }

    fn rematch(
        &self,
        registry: &Registry,
        baseline: &Baseline,
        part: Config,
        is_round_robin: bool,
    ) -> Result<PlannedCheck> {
        let games = baseline.run.manifest.config.games;
        let criteria = &self.criteria;
        let mut setup = Setup::new(registry, Config { games, ..part })?;
        check_same_games(&baseline.run.manifest, &setup.manifest)
            .map_err(|cause| baseline.error(cause))?;
        let inputs = &baseline.run.manifest.inputs;
        if inputs.is_some() && *inputs != hash_of_inputs(&setup)? {
            return Err(baseline.error("the `input` files are not those that it was played on"));
        }
        let stored = baseline.deals(&setup)?;
        let deals = stored.numbers().last().map_or(0, |last| u64::from(last) + 1);
        limit(&mut setup, deals, criteria.max_games)?;
        let mut comparison =
            (!is_round_robin).then(|| self.comparison(&setup, &stored)).transpose()?;
        if let Some(comparison) = comparison.as_mut().filter(|_| setup.schedule.deals() < deals) {
            comparison.supply = EvidenceSource::Budget;
        }
        let mut workers = WorkerAudit::new(setup.config());
        if setup.objective().is_solo() {
            let games = stored.deals().flatten();
            workers.compare_with(games.filter_map(|game| Some((game.deal?, game.value(0)))));
        }
        let matchup = super::history::of_rematch(&setup, &stored).filter(|_| !is_round_robin);
        let names = [setup.config().agents[0].name.clone(), "its stored run".into()];
        let mut audit = GameAudit::new(names, setup.config(), setup.objective());
        audit.judges_all = is_round_robin;
        stored.deals().flatten().for_each(|game| audit.see_score(&game, BASELINE));
        let agents = setup.config().agent_names().into_iter().map(String::from).collect();
        let mut judge = RematchJudge::new(comparison, stored, agents, setup.objective());
        judge.counts_forfeits = criteria.counts_forfeits();
        judge.confounder = baseline.confounder(&setup).filter(|_| !is_round_robin);
        let mut trial = PlannedCheck::new(setup, criteria, judge);
        (trial.audit, trial.workers, trial.matchup) = (audit, workers, matchup.map(Box::new));
        Ok(trial)
    }

    pub(super) fn comparison(&self, setup: &Setup, stored: &StoredGames) -> Result<Comparison> {
        let config = setup.config();
        let points_against = |opponent| {
            let games = stored.deals().flatten().filter(|game| game.seat_of(opponent).is_some());
            mean(games.map(|game| game.points_against(CANDIDATE, opponent)))
        };
        let points: Vec<_> = (1..config.agents.len() as AgentId).map(points_against).collect();
        let luck = config.luck(setup.manifest.seats);
        Comparison::stored(&config.agents[0].name, &self.criteria, setup.objective(), luck, &points)
    }
}

/// Where a stored run and today's config differ without harm.
fn differences(baseline: &Baseline, whole: &Setup) -> Result<Vec<BaselineNotice>> {
    let (run, config) = (&baseline.run, whole.config());
    let mut notices = Vec::new();
    let mut names = run.roster.agents().to_vec();
    names.retain(|name| config.agent_index(name).is_none());
    if !names.is_empty() {
        notices.push(BaselineNotice::OnlyStored { names });
    }
    let is_opponent =
        |now: &&Entrant| !config.gauntlet.is_empty() && !config.gauntlet.contains(&now.name);
    let is_unhashed = |now: &&Entrant| {
        !now.files.is_empty() && baseline.agent(&now.name).is_some_and(|then| then.files.is_empty())
    };
    let unhashed = config.agents.iter().filter(is_opponent).filter(is_unhashed);
    let agents: Vec<_> = unhashed.map(|agent| agent.name.clone()).collect();
    if !agents.is_empty() {
        notices.push(BaselineNotice::Unhashed { agents });
    }
    let games = run.manifest.config.games;
    if games != config.games && run.schedule.deals() != whole.schedule.deals() {
        notices.push(BaselineNotice::OtherGames { games });
    }
    let mut missing = run.schedule.games();
    run.rows(|_| missing -= 1)?;
    if missing > 0 {
        notices.push(BaselineNotice::Incomplete { missing });
    }
    Ok(notices)
}
