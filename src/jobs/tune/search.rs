//! The scheduler of a tuning: a round for each step, with new candidates on new deals.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Tuning;
use super::plan::{PlannedPair, TuningPlan};
use crate::base::error::Result;
use crate::jobs::recheck::Sampler;
use crate::model::schedule::{Fixture, Round, Scheduler};
use crate::model::{AgentId, GameResult, Objective, Prices, points};
use crate::play::SwitchingArena;
use crate::stats::ZeroScoreCounts;
use crate::stats::adaptive::{Spsa, StepResult};
use crate::store::{SampleGame, TuningLog};

pub struct TuningScheduler<'a> {
    tuning: &'a Tuning<'a>,
    arena: Arc<SwitchingArena>,
    pub log: Option<TuningLog>,
    pub spsa: Spsa,
    /// Of the step that is being played, if one is.
    results: Option<Vec<GameResult>>,
    sampler: Option<Sampler>,
    /// The candidates' scores that may mark wrong answers.
    zeros: ZeroScoreCounts,
}

impl<'a> TuningScheduler<'a> {
    /// Goes on from the steps in `log`.
    pub fn new(tuning: &'a Tuning, arena: Arc<SwitchingArena>, log: Option<TuningLog>) -> Self {
        let mut spsa = tuning.new_spsa();
        for observation in log.iter().flat_map(TuningLog::steps) {
            spsa.step(&tuning.least_distances(spsa.centre()), observation);
        }
        Self {
            tuning,
            arena,
            log,
            spsa,
            results: None,
            sampler: None,
            zeros: ZeroScoreCounts::default(),
        }
    }

    fn conclude_step(&mut self, results: &[GameResult]) -> Result<()> {
        let config = &self.tuning.config;
        let objective = Objective::new(self.tuning.plan.seats, config.rank_by, config.scoring());
        if objective.is_solo() && config.is_refereed() {
            self.check_costs(results, objective)?;
        }
        let samples = self.samples(results);
        let plan = &self.tuning.plan;
        let scores = StepScores::new(results, objective);
        let mut seen = StepResult { differences: vec![0.0; plan.pairs], ..StepResult::default() };
        for turn in plan.turns(self.spsa.steps_taken()) {
            let comparisons = plan.comparisons(turn);
            let margins = comparisons.iter().map(|&comparison| scores.margin(comparison));
            // Half a deal would favour the probes whose games finished.
            let Some(margins) = margins.collect::<Option<Vec<_>>>() else { continue };
            for (PlannedPair { probe, other, .. }, margin) in comparisons.into_iter().zip(margins) {
                let side = if probe % 2 == 0 { 1.0 } else { -1.0 };
                seen.differences[usize::from(probe / 2)] += side * margin;
                if other == plan.centre() {
                    seen.centre_deals += 1;
                    seen.centre_points += points([0.0, margin]);
                }
            }
        }
        self.spsa.step(&self.tuning.least_distances(self.spsa.centre()), &seen);
        self.log.as_mut().map_or(Ok(()), |log| log.add(seen, samples))
    }

    /// Stops a search that could otherwise steer into wrong answers.
    fn check_costs(&mut self, results: &[GameResult], objective: Objective) -> Result<()> {
        for game in results.iter().filter(|game| !game.is_forfeit()) {
            if !objective.is_failure(game.score(0)) {
                self.zeros.see(game.deal, game.score(0), objective);
            }
        }
        ZeroScoreCounts::check_costs(&[("the candidates", &self.zeros)], objective)
    }

    /// Some games of the step that has ended, if it is the first or an opponent's first.
    fn samples(&mut self, results: &[GameResult]) -> Option<Vec<SampleGame>> {
        let step = self.spsa.steps_taken();
        let opponent = self.tuning.opponent_of(step);
        let mut sampled = self.log.as_ref()?.samples().keys().copied();
        let is_new = !sampled.any(|old| old > 0 && self.tuning.opponent_of(old) == opponent);
        let mut agents = results.iter().flat_map(GameResult::agents);
        let is_wanted = step == 0 || is_new && agents.any(|id| id > self.tuning.plan.centre());
        let mut sampler = self.sampler.take().filter(|_| is_wanted)?;
        results.iter().for_each(|game| sampler.see(game));
        Some(sampler.games())
    }

    fn begin_step(&mut self) -> Result<Round> {
        let step = self.spsa.steps_taken();
        let setup = self.tuning.next_step_setup(&self.spsa)?;
        if let Some(log) = &self.log {
            setup.arena.log_to(&log.folder().logs(setup.config())?);
        }
        self.sampler = Some(Sampler::new(&setup));
        self.arena.set(setup.arena);
        self.results = Some(Vec::new());
        Ok(fixtures(self.tuning.plan, step))
    }
}

impl Scheduler for TuningScheduler<'_> {
    fn next_round(&mut self) -> Result<Option<Round>> {
        if let Some(results) = self.results.take() {
            self.conclude_step(&results)?;
        }
        let has_more = self.spsa.steps_taken() < self.tuning.plan.steps();
        has_more.then(|| self.begin_step()).transpose()
    }

    fn see(&mut self, result: &GameResult) {
        self.results.iter_mut().for_each(|results| results.push(result.clone()));
    }
}

fn fixtures(plan: TuningPlan, step: usize) -> Round {
    let games = plan.turns(step).flat_map(move |turn| {
        plan.games(turn).into_iter().map(move |agents| (plan.deal(turn), agents))
    });
    Box::new(games.zip(plan.games_before(step)..).map(|((deal, agents), id)| Fixture {
        id,
        deal,
        agents,
    }))
}

/// What each agent made of each deal of a step, alone or against one other. More is better.
struct StepScores {
    /// By deal, agent and opponent: the sum and the count.
    totals: BTreeMap<(u32, AgentId, Option<AgentId>), (f64, f64)>,
    is_solo: bool,
}

impl StepScores {
    fn new(results: &[GameResult], objective: Objective) -> Self {
        let prices = Prices::of(objective, results);
        let mut totals = BTreeMap::<_, (f64, f64)>::new();
        for result in results {
            for (seat, agent) in result.agents().enumerate() {
                let opponent = result.agents().find(|&other| other != agent);
                let (sum, count) =
                    totals.entry((result.deal.unwrap_or(0), agent, opponent)).or_default();
                *sum += objective.sign() * prices.value(result, seat);
                *count += 1.0;
            }
        }
        Self { totals, is_solo: objective.is_solo() }
    }

    fn mean(&self, deal: u32, agent: AgentId, opponent: AgentId) -> Option<f64> {
        let (sum, count) = self.totals.get(&(deal, agent, (!self.is_solo).then_some(opponent)))?;
        Some(sum / count).filter(|mean| !mean.is_nan())
    }

    /// How much better the probe did; none if a referee failed, or every game did.
    fn margin(&self, PlannedPair { deal, probe, other }: PlannedPair) -> Option<f64> {
        Some(self.mean(deal, probe, other)? - self.mean(deal, other, probe)?)
    }
}
