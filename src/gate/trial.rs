//! Playing one check's games and showing them to its judge.
//!
//! Deals are shown in order, never as they finish: short games would bias the test, and the verdict
//! would depend on the threads.

use std::ops::ControlFlow;

use super::doubts::Doubts;
use super::judges::{CANDIDATE, Judge, Shortlist};
use super::{Exhibit, Finding, Outcome};
use crate::base::error::{Result, bail};
use crate::base::format::{list, plural};
use crate::base::names::clip;
use crate::model::AgentId;
use crate::play::Played;
use crate::play::pool::{self, Ending, Job};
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

pub struct Trial {
    pub setup: Setup,
    pub judge: Box<dyn Judge>,
    /// Whether every agent is on trial, and not only the first.
    pub judges_all: bool,
}

/// A trial's games so far.
#[derive(Default)]
pub struct Hearing {
    /// Empty unless they are to be saved.
    pub games: Vec<Played>,
    pub interrupted: bool,
    /// The places in `games` of those whose moves are kept only while they are on the shortlist.
    provisional: Vec<usize>,
    shortlist: Shortlist,
    played: u64,
    doubts: Doubts,
    has_whole_deal: bool,
    first_failure: Option<String>,
    forfeit: Option<(AgentId, Exhibit)>,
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
    ) -> Result<Hearing> {
        self.setup.require_bots("Try it with `topseed probe`.")?;
        // Which games are the worst is known only later, and not every game can be played again.
        let recorded_deals = if keep { u32::MAX } else { 0 };
        let job = Job { strict_order: true, recorded_deals, ..self.setup.job(threads) };
        let (mut hearing, mut deal) = (Hearing::default(), Vec::new());
        watcher.begin(&self.judge.conclude().name, job.schedule.games());
        let ending = pool::play(job, |games| {
            for played in games {
                deal.push(std::mem::take(played));
                if deal.len() as u64 == self.setup.schedule.games_per_deal() {
                    let settled = self.hear(&deal, &mut hearing)?;
                    hearing.keep(deal.drain(..).filter(|_| keep), self.setup.config().record.0);
                    if settled {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            watcher.advance(hearing.played, self.judge.llr());
            Ok(ControlFlow::Continue(()))
        });
        watcher.end();
        hearing.interrupted = ending? == Ending::Interrupted;
        Ok(hearing)
    }

    fn is_on_trial(&self, agent: AgentId) -> bool {
        self.judges_all || agent == CANDIDATE
    }

    /// Takes in a deal, and says whether that settles the check.
    fn hear(&mut self, deal: &[Played], hearing: &mut Hearing) -> Result<bool> {
        let failed_before = hearing.doubts.failed;
        for played in deal {
            let row = &played.row;
            hearing.played += 1;
            if let Some(failure) = played.failure() {
                hearing.doubts.failed += 1;
                hearing.first_failure.get_or_insert_with(|| failure.into());
            } else {
                hearing.doubts.see(row, self.setup.config());
            }
            for agent in row.agents().filter(|&agent| row.forfeited_by(agent)) {
                if hearing.forfeit.as_ref().is_none_or(|(first, _)| !self.is_on_trial(*first)) {
                    let cause = format!("a forfeit by {}", row.end().cells()[1]);
                    let note = clip(played.note().unwrap_or(&cause), 700);
                    hearing.forfeit = Some((agent, Exhibit::new(row, &note)));
                }
            }
        }
        let is_whole = hearing.doubts.failed == failed_before;
        hearing.has_whole_deal |= is_whole;
        let deals = hearing.played / deal.len() as u64;
        if let Some(first) = hearing.first_failure.as_ref().filter(|_| !hearing.has_whole_deal)
            && deals == FIRST_DEALS.min(self.setup.schedule.deals())
        {
            bail!(
                "the first games all failed, or one in each deal did; fix the referee or that agent\n{first}"
            );
        }
        Ok(is_whole && self.judge.see(deal, &mut hearing.shortlist) || hearing.forfeit.is_some())
    }

    /// The judge's finding, unless a forfeit or a missing result outranks it.
    pub fn conclude(&self, hearing: &mut Hearing) -> Result<Finding> {
        let mut finding = self.judge.conclude();
        if let Some((agent, exhibit)) = hearing.forfeit.take() {
            let name = &self.setup.config().agents[usize::from(agent)].name;
            let forfeit = format!("{name} forfeited within {}", plural(hearing.played, "game"));
            if self.is_on_trial(agent) {
                finding.overrule(Outcome::Fail, format!("{forfeit}, which fails it at once."));
            } else {
                let candidate = &self.setup.config().agents[usize::from(CANDIDATE)].name;
                let sentence = format!("{forfeit}, so {candidate} can't be judged against it.");
                finding.overrule(Outcome::Inconclusive, sentence);
                finding.spoiled = true;
            }
            return Ok(Finding { evidence: Vec::new(), exhibits: vec![exhibit], ..finding });
        }
        self.judge.objection()?;
        let timed = &self.setup.manifest.timed;
        finding.evidence.extend((!timed.is_empty() && !finding.unchanged).then(|| {
            format!("The games of {} depend on the clock, and so on the machine.", list(timed))
        }));
        hearing.doubts.apply(&mut finding);
        let failure = hearing.first_failure.iter().flat_map(|failure| failure.lines().take(2));
        finding.evidence.extend(failure.map(String::from));
        finding.exhibits = std::mem::take(&mut hearing.shortlist).exhibits(finding.outcome);
        Ok(finding)
    }
}

impl Hearing {
    /// Keeps a deal's games, and the moves of the first `record` deals and of those to be shown.
    fn keep(&mut self, deal: impl Iterator<Item = Played>, record: u32) {
        for played in deal {
            if played.row.deal >= Some(record) && self.forfeit.is_none() {
                self.provisional.push(self.games.len());
            }
            self.games.push(played);
        }
        self.provisional.retain(|&place| {
            let Played { row, details, .. } = &mut self.games[place];
            let listed = self.shortlist.has(row.deal);
            if let Some(details) = details.as_mut().filter(|_| !listed) {
                details.record = None;
            }
            listed
        });
    }
}
