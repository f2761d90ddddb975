//! A candidate against a baseline, wherever their games come from, and when to stop.

use crate::base::error::Result;
use crate::base::format::short;
use crate::config::Criteria;
use crate::jobs::check::basis::Basis;
use crate::model::scoring::mean;
use crate::model::{AgentId, Fingerprint, GameResult};
use crate::stats::sequential::{Observation, Paired, Sequential, Test};

const PATH_POINTS: usize = 800;
/// The shape of the scores is judged by so many first deals.
const MOST_KEPT: usize = 100_000;

/// How one side did on a deal.
#[derive(Clone, Copy)]
pub struct Side {
    pub mean: f64,
    /// The mean size of its scores, won or lost.
    pub stake: f64,
}

impl Side {
    pub fn of<'a>(
        games: impl Iterator<Item = &'a GameResult> + Clone,
        agent: AgentId,
        basis: Basis,
    ) -> Self {
        let stake = mean(basis.values(games.clone(), agent).map(f64::abs));
        Self { mean: basis.mean(games, agent), stake }
    }

    pub fn with_points(points: f64) -> Self {
        Self { mean: points, stake: points }
    }
}

/// What is compared of one deal.
pub struct DealResult {
    pub candidate: Side,
    pub baseline: Side,
    pub games: u64,
    pub fingerprint: Option<Fingerprint>,
}

#[derive(Clone)]
pub struct Comparison {
    /// The candidate's and the baseline's.
    pub names: [String; 2],
    pub basis: Basis,
    pub criteria: Criteria,
    pub sequential: Sequential,
    /// The comparisons, this one included, that share the risk of a false fail.
    pub sharers: usize,
    pub games: u64,
    /// The candidate's and the baseline's means on the first deals, in a test on scores.
    pub scores: [Vec<f64>; 2],
    /// Of the baseline's means on all deals.
    pub baseline_total: f64,
    /// The games so far and the LLR, at intervals.
    pub path: Vec<(u64, f64)>,
    /// The deals between two points of the path.
    stride: u64,
}

impl Comparison {
    /// Of two agents that play each other, or that each play alone.
    pub fn head_to_head(
        names: [String; 2],
        criteria: &Criteria,
        basis: Basis,
        games_per_deal: usize,
    ) -> Result<Self> {
        let test = match basis.is_by_wins() {
            true => Test::Points(criteria.pentanomial(basis.seats, games_per_deal)?),
            false => on_scores(criteria, basis)?,
        };
        Ok(Self::new(names, criteria, basis, test))
    }

    /// Of an agent and its stored run, which had these `points` against each opponent.
    pub fn stored(name: &str, criteria: &Criteria, basis: Basis, points: &[f64]) -> Result<Self> {
        let test = match basis.is_by_wins() {
            true => Test::Scores(Paired::new(criteria.against_opponents(points)?, false)),
            false => on_scores(criteria, basis)?,
        };
        Ok(Self::new([name.into(), "its stored run".into()], criteria, basis, test))
    }

    fn new(names: [String; 2], criteria: &Criteria, basis: Basis, test: Test) -> Self {
        Self {
            names,
            basis,
            criteria: criteria.clone(),
            sequential: Sequential::new(test, criteria.risks(), basis.luck),
            sharers: 1,
            games: 0,
            scores: Default::default(),
            baseline_total: 0.0,
            path: Vec::new(),
            stride: 1,
        }
    }

    /// One false fail among several comparisons fails the whole, so they share that risk. A false
    /// pass of the whole needs them all to pass, so each may take the whole of that one.
    pub fn share_risk(&mut self, comparisons: usize) {
        self.sharers = comparisons;
        self.sequential.risks.false_fail = self.criteria.risks().false_fail / comparisons as f64;
    }

    /// Adds a deal, and returns how much worse the candidate did.
    pub fn add(&mut self, deal: DealResult) -> f64 {
        let [candidate, baseline] = self.as_counted(deal.candidate.mean, deal.baseline.mean);
        let gain = self.basis.scoring.sign() * (candidate - baseline);
        // Where one seat's gain is another's loss, a mean near 0 says nothing of the scale.
        let scale = if self.basis.is_solo() { baseline } else { deal.baseline.stake };
        self.sequential.add(Observation { gain, baseline: scale, fingerprint: deal.fingerprint });
        self.games += deal.games;
        self.baseline_total += baseline;
        if self.paired().is_some() && self.scores[0].len() < MOST_KEPT {
            self.scores[0].push(candidate);
            self.scores[1].push(baseline);
        }
        self.extend_path();
        -gain
    }

    /// Two scores of a deal, or with `relative` their percentages of the better one.
    fn as_counted(&self, candidate: f64, baseline: f64) -> [f64; 2] {
        let scoring = self.basis.scoring;
        let best = scoring.best(candidate, baseline);
        let counted =
            |score| if scoring.relative { 100.0 * scoring.share(score, best) } else { score };
        [candidate, baseline].map(counted)
    }

    fn extend_path(&mut self) {
        if self.deals().is_multiple_of(self.stride) {
            self.path.push((self.games, self.sequential.test.llr()));
        }
        if self.path.len() == PATH_POINTS {
            self.path = self.path.iter().copied().skip(1).step_by(2).collect();
            self.stride *= 2;
        }
    }

    pub fn deals(&self) -> u64 {
        self.sequential.deals.all
    }

    pub fn paired(&self) -> Option<&Paired> {
        match &self.sequential.test {
            Test::Points(_) => None,
            Test::Scores(test) => Some(test),
        }
    }

    /// Whether more games would be wasted.
    pub fn is_settled(&self) -> bool {
        self.sequential.decision().is_some()
            || self.sequential.deals.are_exhausted()
            || self.paired().is_some_and(|test| test.is_meaningless(false))
    }

    pub fn objection(&self) -> Result<()> {
        match self.paired().filter(|test| test.is_meaningless(true)) {
            None => Ok(()),
            Some(test) => Err(self.criteria.margin.place.error(format!(
                "the mean of {} is {}, and a share of that means nothing; give an absolute tolerance in points, as in --tolerance 10",
                self.names[1],
                short(test.baseline)
            ))),
        }
    }
}

fn on_scores(criteria: &Criteria, basis: Basis) -> Result<Test> {
    let hypotheses = criteria.on_scores(basis.scoring.relative)?;
    Ok(Test::Scores(Paired::new(hypotheses, basis.scoring.sign() < 0.0)))
}
