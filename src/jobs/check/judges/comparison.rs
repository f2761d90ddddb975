//! The sequential comparison of a candidate with a baseline, wherever their games come from.

use super::deal::{ComparedDeal, DealMean};
use crate::base::error::Result;
use crate::base::format::short;
use crate::base::notice::EvidenceSource;
use crate::base::spool::Spool;
use crate::config::Criteria;
use crate::model::scoring::mean;
use crate::model::{Cause, End, GameResult, Objective, Prices, VarietySource};
use crate::stats::Difference;
use crate::stats::sequential::{DealObservation, LookKind, Paired, Sequential, Test};

const PATH_POINTS: usize = 800;

#[derive(Clone)]
pub struct Comparison {
    /// The candidate's and the baseline's.
    pub names: [String; 2],
    pub criteria: Criteria,
    pub prices: Prices,
    /// What the observations are, and where more would come from.
    pub supply: EvidenceSource,
    /// The comparisons, this one included, that share the risk of a false fail.
    pub sharers: usize,
    pub sequential: Sequential,
    /// The games so far and the LLR, at intervals.
    pub path: Vec<(u64, f64)>,
    pub games: u64,
    pub deals: Spool<ComparedDeal>,
    /// The candidate's lead in a report of the same games, where they are all at hand.
    pub as_ranked: Option<Difference>,
    /// The test before its first deal.
    fresh: Sequential,
    /// The observations between two points of the path.
    stride: u64,
    /// Whether any game was forfeited or capped.
    has_unfinished: bool,
}

impl Comparison {
    /// A comparison of two agents that play each other, or that each play alone.
    pub fn head_to_head(
        names: [String; 2],
        criteria: &Criteria,
        objective: Objective,
        luck: VarietySource,
        games_per_deal: usize,
    ) -> Result<Self> {
        let test = match objective.is_by_wins() {
            true => Test::Points(criteria.pentanomial(objective.sides(), games_per_deal)?),
            false => on_scores(criteria, objective)?,
        };
        Ok(Self::new(names, criteria, objective, Sequential::new(test, criteria.risks(), luck)))
    }

    /// A comparison of an agent with its stored run, which had these `points` against each
    /// opponent.
    pub fn stored(
        name: &str,
        criteria: &Criteria,
        objective: Objective,
        luck: VarietySource,
        points: &[f64],
    ) -> Result<Self> {
        let test = match objective.is_by_wins() {
            true => Test::Scores(Paired::new(criteria.against_opponents(points)?, false)),
            false => on_scores(criteria, objective)?,
        };
        let sequential = Sequential::new(test, criteria.risks(), luck);
        let names = [name.into(), "its stored run".into()];
        Ok(Self {
            supply: EvidenceSource::Stored,
            ..Self::new(names, criteria, objective, sequential)
        })
    }

    fn new(
        names: [String; 2],
        criteria: &Criteria,
        objective: Objective,
        fresh: Sequential,
    ) -> Self {
        Self {
            names,
            criteria: criteria.clone(),
            prices: Prices::new(objective),
            supply: EvidenceSource::Budget,
            sharers: 1,
            sequential: fresh.clone(),
            path: Vec::new(),
            games: 0,
            deals: Spool::default(),
            as_ranked: None,
            fresh,
            stride: 1,
            has_unfinished: false,
        }
    }

    pub fn objective(&self) -> Objective {
        self.prices.objective()
    }

    /// Divides the false-fail rate among several comparisons, since any one of them fails the whole
    /// check. The false-pass rate is not divided, since a pass needs them all to pass.
    pub fn share_risk(&mut self, comparisons: usize) {
        self.sharers = comparisons;
        self.fresh.risks.false_fail = self.criteria.risks().false_fail / comparisons as f64;
        self.sequential.risks = self.fresh.risks;
    }

    /// Adds a deal that was just played, and the `games` that it came from. Returns the candidate's
    /// and the baseline's means on it.
    pub fn add<'a>(
        &mut self,
        deal: ComparedDeal,
        games: impl Iterator<Item = &'a GameResult>,
    ) -> [f64; 2] {
        let before = self.has_unfinished.then(|| self.failure_prices());
        games.for_each(|game| self.prices.see(game));
        let means = deal.means(&self.prices);
        self.has_unfinished |= !deal.scores.iter().all(|scores| scores.are_final());
        self.games += u64::from(deal.games);
        self.observe(means, &deal, self.games);
        self.deals.push(deal);
        if before.is_some_and(|before| before != self.failure_prices()) {
            let deals = std::mem::take(&mut self.deals);
            *self = self.with_deals(deals);
        }
        means.map(|mean| mean.value)
    }

    /// Changes whenever earlier failures would now count as something else.
    fn failure_prices(&self) -> [u64; 2] {
        let ends = [End::Forfeit(Cause::Crash), End::Cap];
        ends.map(|end| self.prices.value_of_score(None, f64::MAX, end).to_bits())
    }

    /// The same comparison of other deals, whose games the prices have seen.
    pub fn with_deals(&self, deals: Spool<ComparedDeal>) -> Self {
        let (names, fresh) = (self.names.clone(), self.fresh.clone());
        let mut other = Self {
            prices: self.prices.clone(),
            supply: self.supply,
            sharers: self.sharers,
            has_unfinished: self.has_unfinished,
            ..Self::new(names, &self.criteria, self.objective(), fresh)
        };
        if are_unpaired(&deals) {
            other.observe_unpaired(&deals);
        } else {
            for deal in deals.iter() {
                other.games += u64::from(deal.games);
                other.observe(deal.means(&self.prices), &deal, other.games);
            }
        }
        Self { deals, ..other }
    }

    /// Independent scores may be paired in any way. The agent with more of them has several in a pair.
    fn observe_unpaired(&mut self, deals: &Spool<ComparedDeal>) {
        self.games = deals.iter().map(|deal| u64::from(deal.games)).sum();
        let means = [0, 1].map(|role| means_of(deals, role, &self.prices).collect::<Vec<_>>());
        let pairs = means[0].len().min(means[1].len());
        let unknown = ComparedDeal { fingerprint: None, ..deals.get(0) };
        for pair in 0..pairs {
            let pooled = means.each_ref().map(|means| {
                let own = means[pair..].iter().step_by(pairs);
                DealMean {
                    value: mean(own.clone().map(|mean| mean.value)),
                    size: mean(own.map(|mean| mean.size)),
                }
            });
            self.observe(pooled, &unknown, self.games * (pair as u64 + 1) / pairs as u64);
        }
    }

    fn observe(&mut self, [candidate, baseline]: [DealMean; 2], deal: &ComparedDeal, games: u64) {
        let objective = self.objective();
        let gain = objective.sign() * (candidate.value - baseline.value);
        if gain.is_nan() {
            return;
        }
        self.sequential.add(DealObservation {
            gain,
            // Where one seat's gain is another's loss, a mean near 0 says nothing of the scale.
            baseline: if objective.is_solo() { baseline.value } else { baseline.size },
            sizes: [candidate.size, baseline.size],
            weight: deal.weight,
            fingerprint: deal.fingerprint,
        });
        if self.observations().is_multiple_of(self.stride) {
            self.path.push((games, self.sequential.test.llr()));
        }
        if self.path.len() == PATH_POINTS {
            self.path = self.path.iter().copied().skip(1).step_by(2).collect();
            self.stride *= 2;
        }
    }

    pub fn observations(&self) -> u64 {
        self.sequential.deals.all
    }

    /// Whether each deal has the games of only one of the two.
    pub fn is_unpaired(&self) -> bool {
        are_unpaired(&self.deals)
    }

    /// The mean value on each deal of the candidate (0) or the baseline (1).
    pub fn values(&self, role: usize) -> Vec<f64> {
        means_of(&self.deals, role, &self.prices).map(|mean| mean.value).collect()
    }

    pub fn paired(&self) -> Option<&Paired> {
        match &self.sequential.test {
            Test::Points(_) => None,
            Test::Scores(test) => Some(test),
        }
    }

    /// Whether more games would be wasted.
    pub fn is_settled(&self) -> bool {
        self.sequential.decision(LookKind::Interim).is_some()
            || self.sequential.deals.are_exhausted()
            || self.paired().is_some_and(|test| test.is_meaningless(false))
    }

    pub fn objection(&self) -> Result<()> {
        match self.paired().filter(|test| test.is_meaningless(true) && !test.has_only_zeros()) {
            None => Ok(()),
            Some(test) => Err(self.criteria.margin.place.error(format!(
                "the mean of {} is {}, and a percentage of that means nothing; give an absolute tolerance in points, as in --tolerance 10",
                self.names[1],
                short(test.baseline)
            ))),
        }
    }
}

fn are_unpaired(deals: &Spool<ComparedDeal>) -> bool {
    deals.len() > 0 && deals.get(0).scores.iter().any(|scores| scores.is_empty())
}

fn means_of(
    deals: &Spool<ComparedDeal>,
    role: usize,
    prices: &Prices,
) -> impl Iterator<Item = DealMean> {
    let means = deals.iter().map(move |deal| deal.scores[role].mean(deal.number, prices));
    means.filter(|mean| !mean.value.is_nan())
}

fn on_scores(criteria: &Criteria, objective: Objective) -> Result<Test> {
    let hypotheses = criteria.on_scores(objective.is_by_share())?;
    Ok(Test::Scores(Paired::new(hypotheses, objective.is_by_cost())))
}
