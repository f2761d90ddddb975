//! Playing one check's games and showing them to its judge.
//!
//! Deals are shown in order, never as they finish: short games would bias the test, and the verdict
//! would depend on the threads.

use super::doubts::Doubts;
use super::judges::{CANDIDATE, Judge, Shortlist};
use super::saving::KeptGames;
use super::{Exhibit, Finding, Outcome};
use crate::base::error::{Result, bail};
use crate::base::format::{list, plural};
use crate::base::names::clip;
use crate::model::AgentId;
use crate::play::Played;
use crate::play::driver::{self, Ending, Sink};
use crate::tournament::Setup;

/// If a referee fails in each of this many first deals, it would in the rest too.
const FIRST_DEALS: u64 = 4;

/// Hears how a check is going.
pub trait Watcher {
    fn begin(&mut self, _name: &str, _most_games: u64) {}
    fn advance(&mut self, _games: u64, _llr: Option<f64>) {}
    fn end(&mut self) {}
}

impl Watcher for () {}

/// One check, ready to be played.
pub struct Trial {
    pub setup: Setup,
    pub judge: Box<dyn Judge>,
    /// Whether every agent is on trial, and not only the first.
    pub judges_all: bool,
}

/// What came of a trial.
pub struct TrialResult {
    /// None if it was interrupted.
    pub finding: Option<Finding>,
    /// Empty unless they are to be saved.
    pub games: Vec<Played>,
}

impl Trial {
    pub fn new(setup: Setup, judge: impl Judge + 'static) -> Self {
        Self { setup, judge: Box::new(judge), judges_all: false }
    }

    /// Plays until the judge has seen enough. `keep` holds on to the games, for saving.
    pub fn play(
        &mut self,
        threads: Option<usize>,
        keep: bool,
        watcher: &mut dyn Watcher,
    ) -> Result<TrialResult> {
        self.setup.require_bots("Try it with `topseed probe`.")?;
        let arena = self.setup.arena.clone();
        let mut games = self.setup.games(|_| true);
        let mut settings = self.setup.settings(threads);
        // Which games are the worst is known only later, and not every game can be played again.
        settings.recorded_deals = if keep { u32::MAX } else { 0 };
        watcher.begin(&self.judge.conclude().name, self.setup.schedule.games());
        let mut progress = CheckProgress::new(self, keep, watcher);
        let ending = driver::run(&mut games, &arena, &mut [&mut progress], settings);
        progress.watcher.end();
        let finding = match ending? {
            Ending::Interrupted => None,
            Ending::Finished | Ending::Stopped => Some(progress.conclude()?),
        };
        Ok(TrialResult { finding, games: progress.kept.map(|kept| kept.games).unwrap_or_default() })
    }

    fn is_on_trial(&self, agent: AgentId) -> bool {
        self.judges_all || agent == CANDIDATE
    }

    fn name(&self, agent: AgentId) -> &str {
        &self.setup.config().agents[usize::from(agent)].name
    }
}

/// The sink that gathers games into deals for the judge.
struct CheckProgress<'a> {
    trial: &'a mut Trial,
    watcher: &'a mut dyn Watcher,
    /// The games so far of the deal that is coming in.
    deal: Vec<Played>,
    deals: u64,
    games: u64,
    kept: Option<KeptGames>,
    shortlist: Shortlist,
    doubts: Doubts,
    has_whole_deal: bool,
    first_failure: Option<String>,
    forfeit: Option<(AgentId, Exhibit)>,
    is_settled: bool,
}

impl Sink for CheckProgress<'_> {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.deal.push(game.clone());
        if self.deal.len() as u64 == self.trial.setup.schedule.games_per_deal() {
            let deal = std::mem::take(&mut self.deal);
            self.take_deal(&deal)?;
            if let Some(kept) = &mut self.kept {
                kept.add(deal, &self.shortlist);
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.watcher.advance(self.games, self.trial.judge.llr());
        Ok(())
    }

    fn needs_order(&self) -> bool {
        true
    }

    fn has_enough(&self) -> bool {
        self.is_settled
    }
}

impl<'a> CheckProgress<'a> {
    fn new(trial: &'a mut Trial, keep: bool, watcher: &'a mut dyn Watcher) -> Self {
        Self {
            kept: keep.then(|| KeptGames::new(trial.setup.config().record.0)),
            trial,
            watcher,
            deal: Vec::new(),
            deals: 0,
            games: 0,
            shortlist: Shortlist::default(),
            doubts: Doubts::default(),
            has_whole_deal: false,
            first_failure: None,
            forfeit: None,
            is_settled: false,
        }
    }

    fn take_deal(&mut self, deal: &[Played]) -> Result<()> {
        self.deals += 1;
        deal.iter().for_each(|game| self.note(game));
        let is_whole = deal.iter().all(|game| game.failure().is_none());
        self.has_whole_deal |= is_whole;
        if let Some(first) = self.first_failure.as_ref().filter(|_| !self.has_whole_deal)
            && self.deals == FIRST_DEALS.min(self.trial.setup.schedule.deals())
        {
            bail!(
                "a game failed in each of the first deals; fix the referee or that agent\n{first}"
            );
        }
        let is_decided = is_whole && self.trial.judge.see(deal, &mut self.shortlist);
        self.is_settled = is_decided || self.forfeit.is_some();
        Ok(())
    }

    /// Notes what a game says apart from its score.
    fn note(&mut self, game: &Played) {
        self.games += 1;
        if let Some(failure) = game.failure() {
            self.doubts.failed += 1;
            self.first_failure.get_or_insert_with(|| failure.into());
            return;
        }
        self.doubts.see(&game.result, self.trial.setup.config());
        for (agent, cause) in game.result.faults() {
            if self.forfeit.as_ref().is_none_or(|(first, _)| !self.trial.is_on_trial(*first)) {
                let cause = format!("a forfeit by {}", cause.name());
                let note = clip(game.note().unwrap_or(&cause), 700);
                self.forfeit = Some((agent, Exhibit::new(&game.result, &note)));
            }
        }
    }

    /// The judge's finding, unless a forfeit or a missing result outranks it.
    fn conclude(&mut self) -> Result<Finding> {
        let mut finding = self.trial.judge.conclude();
        if let Some((agent, exhibit)) = self.forfeit.take() {
            self.rule_on_forfeit(agent, &mut finding);
            return Ok(Finding { evidence: Vec::new(), exhibits: vec![exhibit], ..finding });
        }
        self.trial.judge.objection()?;
        let timed = &self.trial.setup.manifest.timed;
        if !timed.is_empty() && !finding.unchanged {
            let names = list(timed);
            finding
                .evidence
                .push(format!("The games of {names} depend on the clock, and so on the machine."));
        }
        self.doubts.apply(&mut finding);
        let failure = self.first_failure.iter().flat_map(|failure| failure.lines().take(2));
        finding.evidence.extend(failure.map(String::from));
        finding.exhibits = std::mem::take(&mut self.shortlist).exhibits(finding.outcome);
        Ok(finding)
    }

    fn rule_on_forfeit(&self, agent: AgentId, finding: &mut Finding) {
        let forfeit =
            format!("{} forfeited within {}", self.trial.name(agent), plural(self.games, "game"));
        if self.trial.is_on_trial(agent) {
            finding.overrule(Outcome::Fail, format!("{forfeit}, which fails it at once."));
        } else {
            let candidate = self.trial.name(CANDIDATE);
            let sentence = format!("{forfeit}, so {candidate} can't be judged against it.");
            finding.overrule(Outcome::Inconclusive, sentence);
            finding.spoiled = true;
        }
    }
}
