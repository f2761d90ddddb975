//! Playing one check's games and showing them to its judge.
//!
//! Deals are shown in order, never as they finish: short games would bias the test, and the verdict
//! would depend on the threads.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use super::audit::GameAudit;
use super::conclusion::Conclusion;
use super::judges::{Judge, Shortlist};
use super::recorder::Recorder;
use super::{Exhibit, Finding, Outcome};
use crate::base::error::{Error, Result, bail};
use crate::base::format::clip;
use crate::base::interrupt;
use crate::base::notice::{CheckNotice, Effect, GameNotice, Notice};
use crate::config::Criteria;
use crate::jobs::{Setup, input_of};
use crate::model::schedule::GameSet;
use crate::model::{AgentId, GamesById};
use crate::play::Played;
use crate::play::driver::{self, DriverEnd, Sink};
use crate::play::remote::WorkerAudit;
use crate::store::GameWorkers;
use crate::store::history::HistoryEntry;

/// If a referee fails in each of this many first deals, it would in the rest too.
const FIRST_DEALS: u64 = 4;

/// Is told of a check's progress.
pub trait CheckWatcher {
    fn begin(&mut self, _name: &str, _most_games: u64) {}
    fn advance(&mut self, _games: u64, _progress: Option<TestProgress>) {}
    fn end(&mut self) {}
    /// A signal has stopped a check that stood like this. Its games are in `folder`.
    fn interrupted(&mut self, _standing: &Finding, _folder: Option<&Path>) {}
}

impl CheckWatcher for () {}

/// Where a comparison stands.
pub struct TestProgress {
    pub llr: f64,
    /// The LLR that fails, and the one that passes.
    pub bounds: [f64; 2],
    /// The difference so far, in a few words.
    pub estimate: String,
    pub pentanomial: Option<[u64; 5]>,
}

/// How playing a check ended.
pub enum CheckEnd {
    Judged(Finding),
    /// With where it stood.
    Interrupted(Finding),
    /// The games can be judged only once the user has said how to read them.
    Refused(Error),
}

/// One check, ready to be played.
pub struct PlannedCheck {
    pub setup: Setup,
    pub judge: Box<dyn Judge>,
    /// Its game, in a suite.
    pub task: Option<String>,
    pub audit: GameAudit,
    pub workers: WorkerAudit,
    /// The first notice of each kind that a game gave, by code.
    pub notices: BTreeMap<String, Notice>,
    /// Whether the judge needs no more of a game than a run folder keeps.
    pub is_resumable: bool,
    /// What a history would say of it, if it is a comparison.
    pub matchup: Option<Box<HistoryEntry>>,
    counts_forfeits: bool,
}

impl PlannedCheck {
    pub fn new(setup: Setup, criteria: &Criteria, mut judge: impl Judge + 'static) -> Self {
        let alone = [setup.config().agents[0].name.clone(), String::new()];
        let names = judge.comparison().map_or(alone, |comparison| comparison.names.clone());
        Self {
            audit: GameAudit::new(names, setup.config(), setup.objective()),
            workers: WorkerAudit::new(setup.config()),
            notices: BTreeMap::new(),
            setup,
            judge: Box::new(judge),
            task: None,
            is_resumable: true,
            matchup: None,
            counts_forfeits: criteria.counts_forfeits(),
        }
    }

    /// Plays until the judge has seen enough.
    pub(super) fn play(
        &mut self,
        threads: Option<usize>,
        recorder: &mut Recorder,
        watcher: &mut dyn CheckWatcher,
    ) -> Result<CheckEnd> {
        let arena = self.setup.arena.clone();
        self.notices
            .extend(recorder.earlier_notices().into_iter().map(|it| (it.code().into(), it)));
        let earlier = recorder.take_earlier_games();
        let played = GameSet::from_iter(earlier.ids());
        let mut games = self.setup.games(move |id| !played.contains(id));
        let mut settings = self.setup.settings(threads);
        // Which games are the worst is known only later, and not every game can be played again.
        settings.recorded_deals = if matches!(recorder, Recorder::Nowhere) { 0 } else { u32::MAX };
        if earlier.end() > 0 {
            settings.trial_games = 0;
        }
        let name = self.judge.conclude().finding.on_task(self.task.as_deref()).name;
        watcher.begin(&name, self.setup.schedule.games());
        let mut progress = DealCollector::new(self, earlier, recorder, watcher)?;
        let ending = progress.catch_up().and_then(|()| match progress.is_settled {
            true => Ok(DriverEnd::Stopped),
            false => driver::run(&mut games, &arena, &mut [&mut progress], settings),
        });
        progress.watcher.end();
        let was_interrupted = ending? == DriverEnd::Interrupted;
        if progress.look_for_odd_worker(threads)? || was_interrupted {
            return Ok(CheckEnd::Interrupted(progress.conclude()));
        }
        if progress.forfeit.is_none() {
            if let Err(error) = progress.trial.audit.objection() {
                return Ok(CheckEnd::Refused(error));
            }
            progress.trial.judge.objection()?;
        }
        let finding = progress.conclude();
        Ok(CheckEnd::Judged(self.locate(finding)))
    }

    /// Adds what only the setup knows.
    fn locate(&self, mut finding: Finding) -> Finding {
        for exhibit in &mut finding.exhibits {
            let fixture = self.setup.schedule.fixture(exhibit.id);
            exhibit.set_input(input_of(self.setup.config(), &fixture));
        }
        Finding { matchup: self.matchup.clone(), ..finding }
    }

    fn name(&self, agent: AgentId) -> &str {
        &self.setup.config().agents[usize::from(agent)].name
    }
}

/// The sink that gathers games into deals for the judge.
struct DealCollector<'a> {
    trial: &'a mut PlannedCheck,
    recorder: &'a mut Recorder,
    watcher: &'a mut dyn CheckWatcher,
    /// The games of an earlier check.
    earlier: GamesById,
    /// None if this machine plays every game.
    earlier_workers: Option<GameWorkers>,
    /// The games so far of the deal that is coming in.
    deal: Vec<Played>,
    deals: u64,
    games: u64,
    shortlist: Shortlist,
    has_whole_deal: bool,
    /// The one that settles the check, and whose it is.
    forfeit: Option<(AgentId, Exhibit)>,
    is_settled: bool,
}

impl Sink for DealCollector<'_> {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.add(game.clone())?;
        self.catch_up()
    }

    fn flush(&mut self) -> Result<()> {
        let progress = self.trial.judge.comparison().and_then(|comparison| comparison.progress());
        self.watcher.advance(self.games, progress);
        self.recorder.flush()
    }

    fn needs_order(&self) -> bool {
        true
    }

    fn has_enough(&self) -> bool {
        self.is_settled
    }
}

impl<'a> DealCollector<'a> {
    fn new(
        trial: &'a mut PlannedCheck,
        earlier: GamesById,
        recorder: &'a mut Recorder,
        watcher: &'a mut dyn CheckWatcher,
    ) -> Result<Self> {
        Ok(Self {
            earlier_workers: recorder.earlier_workers(&trial.setup)?,
            trial,
            recorder,
            watcher,
            earlier,
            deal: Vec::new(),
            deals: 0,
            games: 0,
            shortlist: Shortlist::default(),
            has_whole_deal: false,
            forfeit: None,
            is_settled: false,
        })
    }

    /// Takes the games of an earlier check for as long as they are next in line.
    fn catch_up(&mut self) -> Result<()> {
        while !self.is_settled
            && let Some(result) = self.earlier.get(self.games + self.deal.len() as u64)
        {
            self.add(Played { result, ..Played::default() })?;
        }
        Ok(())
    }

    fn add(&mut self, game: Played) -> Result<()> {
        self.deal.push(game);
        if self.deal.len() as u64 == self.trial.setup.schedule.games_per_deal() {
            let deal = std::mem::take(&mut self.deal);
            self.take_deal(&deal)?;
            self.record(deal)?;
        }
        Ok(())
    }

    fn take_deal(&mut self, deal: &[Played]) -> Result<()> {
        let deal = self.as_scored(deal)?;
        self.deals += 1;
        deal.iter().for_each(|game| self.note(game));
        let is_whole = deal.iter().all(|game| game.failure().is_none());
        self.has_whole_deal |= is_whole;
        if let Some(first) =
            self.trial.audit.first_failure.as_ref().filter(|_| !self.has_whole_deal)
            && self.deals == FIRST_DEALS.min(self.trial.setup.schedule.deals())
        {
            bail!(
                "a game failed in each of the first deals; fix the referee or that agent\n{first}"
            );
        }
        let is_decided = is_whole && self.trial.judge.see(&deal, &mut self.shortlist);
        // Further games show whether the two are partners.
        let is_decided = is_decided && !self.trial.audit.may_be_partners();
        self.is_settled = is_decided || self.forfeit.is_some();
        Ok(())
    }

    /// A deal with its wrong answers marked as forfeits.
    fn as_scored<'deal>(&self, deal: &'deal [Played]) -> Result<Cow<'deal, [Played]>> {
        let objective = self.trial.judge.prices().objective();
        let mut scored = Cow::Borrowed(deal);
        for (place, game) in deal.iter().enumerate().filter(|(_, game)| game.failure().is_none()) {
            objective.check_readable(&game.result)?;
            if objective.is_solo() && objective.is_failure(game.result.score(0)) {
                objective.mark_failure(&mut scored.to_mut()[place].result);
            }
        }
        Ok(scored)
    }

    /// Notes what a game says apart from its score.
    fn note(&mut self, game: &Played) {
        self.games += 1;
        for notice in game.notices() {
            self.trial.notices.entry(notice.code().into()).or_insert_with(|| notice.clone().into());
        }
        let audit = &mut self.trial.audit;
        if let Some(failure) = game.failure() {
            audit.failed += 1;
            audit.first_failure.get_or_insert_with(|| failure.into());
            return;
        }
        audit.see(&game.result);
        if let Some(earlier) = &self.earlier_workers {
            self.trial.workers.see(game.worker().or(earlier.of(game.result.id)), &game.result);
        }
        let faults = game.result.faults();
        let Some((agent, cause)) = faults.min_by_key(|&(agent, _)| agent) else { return };
        let outranks =
            |&(earlier, _): &(AgentId, _)| audit.is_on_trial(agent) && !audit.is_on_trial(earlier);
        if self.forfeit.as_ref().is_none_or(outranks) && !self.trial.counts_forfeits {
            let cause = match self.trial.setup.config().failure_score {
                Some(score) if game.note().is_none() => {
                    format!("it ended at the failure score, {score}")
                }
                _ => format!("a forfeit by {}", cause.name()),
            };
            let note = clip(game.note().unwrap_or(&cause), 700);
            self.forfeit = Some((agent, Exhibit::new(&game.result, &note)));
        }
    }

    /// Keeps a deal's games, and the moves of the first deals and of those that may be shown.
    fn record(&mut self, deal: Vec<Played>) -> Result<()> {
        let number = deal[0].result.deal;
        let keeps_moves = number < Some(self.trial.setup.config().record.0)
            || self.shortlist.has(number)
            || self.forfeit.is_some()
            || deal.iter().any(|game| game.result.is_forfeit());
        for mut game in deal {
            if let Some(details) = game.details.as_mut().filter(|_| !keeps_moves) {
                details.record = None;
            }
            self.recorder.add(game, &self.trial.setup)?;
        }
        Ok(())
    }

    /// Holds a pass until the workers are known to agree. Says whether a signal cut that short.
    fn look_for_odd_worker(&mut self, threads: Option<usize>) -> Result<bool> {
        let PlannedCheck { setup, judge, notices, workers, .. } = &mut *self.trial;
        if self.earlier_workers.is_none() || notices.contains_key(GameNotice::ODD_WORKER) {
            return Ok(false);
        }
        let Finding { outcome, unchanged, .. } = judge.conclude().finding;
        let odd_worker = match outcome == Outcome::Pass && !unchanged && self.forfeit.is_none() {
            true => setup.find_odd_worker(workers, self.deals, threads)?,
            false => workers.odd_worker(),
        };
        if let Some(notice) = odd_worker {
            setup.manifest.add_warnings(&[(notice.code().into(), notice.to_string())].into());
            notices.insert(notice.code().into(), notice.into());
        }
        Ok(interrupt::requested())
    }

    /// The judge's conclusion, weighed against all that the games have shown.
    fn conclude(&mut self) -> Finding {
        let PlannedCheck { setup, judge, audit, notices, .. } = &*self.trial;
        let mut conclusion = judge.conclude();
        conclusion.finding.forfeits = audit.forfeits();
        if let Some((agent, exhibit)) = self.forfeit.take() {
            // Play stopped here, so the statistics say nothing.
            let (sentence, evidence, is_decided_early) = Default::default();
            let finding = Finding { sentence, evidence, is_decided_early, ..conclusion.finding };
            let forfeit = audit.fatal_forfeit(self.trial.name(agent));
            let finding = Conclusion::new(audit.on_trial(), finding, vec![forfeit]).weigh();
            return Finding { exhibits: vec![exhibit], ..finding };
        }
        let is_unchanged = conclusion.finding.unchanged;
        if !setup.manifest.timed.is_empty() && !is_unchanged {
            conclusion.add([CheckNotice::Timed { agents: setup.manifest.timed.clone() }]);
        }
        conclusion.add(audit.notices(judge.prices(), true, is_unchanged));
        conclusion.add(notices.values().filter(|notice| notice.effect() > Effect::Remark).cloned());
        conclusion.add(audit.zeros());
        conclusion.add(setup.config().short_book(self.deals));
        let mut finding = conclusion.weigh();
        finding.exhibits = std::mem::take(&mut self.shortlist).exhibits(finding.outcome);
        finding
    }
}
