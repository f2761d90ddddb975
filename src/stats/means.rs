//! Agents by their mean score, each tested against each.
//!
//! Two that played the same deals are compared deal by deal, so that luck cancels. On an uneven
//! schedule they are compared by least squares, and with no deals in common by Welch's test.

use super::comparisons::{Comparisons, holm, is_always_listed, mark_ties};
use super::difference::{Difference, Estimate, LEVEL};
use super::intervals::{Interval, p_value};
use super::least_squares::Adjustment;
use super::ranking::{Ranking, number_within_pools, too_few_to_place};
use super::sample::{AgentSample, estimate, is_nothing, repeats_among, subtract, with_unseen};
use super::standing::{Pair, Standing};
use crate::model::{Objective, Score, VarietySource};

/// Past this many agents, only pairs with the leader or of neighbours are listed. All are tested.
const ALL_PAIRS_UP_TO: usize = 200;

/// A field's observations. Each list is by agent.
pub struct Means {
    pub objective: Objective,
    pub luck: VarietySource,
    /// The typical size of a score.
    pub scale: f64,
    pub samples: Vec<AgentSample>,
    pub forfeits: Vec<usize>,
    /// Whether a forfeit counts as the worst score of any game, which is only a guess.
    pub guesses_prices: bool,
    pub adjustment: Option<Adjustment>,
}

/// The first agent's mean less the second's.
enum MeanDifference {
    Tested(Estimate, f64),
    Untested,
    /// Their strength can't be told from their seats.
    Confounded,
}

impl Means {
    /// Puts the standings into a ranking. Also returns each row's agent.
    pub fn rank(mut self, mut standings: Vec<Standing>) -> (Ranking, Vec<usize>) {
        let pool_of = self.pools();
        let has_pools =
            (0..standings.len()).any(|agent| pool_of[agent] > 0 && standings[agent].games > 0);
        let observations: Vec<_> = self.samples.iter().map(|sample| sample.scores.len()).collect();
        let is_few = too_few_to_place(&observations, &pool_of);
        let is_bounded = self.is_bounded();
        for (agent, standing) in standings.iter_mut().enumerate().filter(|(_, own)| own.games > 0) {
            let limit = |value: f64| if is_bounded { value.clamp(0.0, 1.0) } else { value };
            standing.mean = self.mean(agent).map(limit);
            standing.low = self.interval(agent).map(|interval| limit(interval.low));
            standing.high = self.interval(agent).map(|interval| limit(interval.high));
            standing.unplaced = is_few[agent] || standing.mean.is_none();
            standing.pool = has_pools.then(|| pool_of[agent] + 1);
        }
        let guessed = self.leading_on_guesses(&standings);
        guessed.iter().for_each(|&agent| standings[agent].unplaced = true);
        let order = self.order(&standings);
        let mut ranking = Ranking {
            objective: self.objective,
            standings: order.iter().map(|&agent| std::mem::take(&mut standings[agent])).collect(),
            is_adjusted: self.adjustment.is_some(),
            ..Ranking::default()
        };
        number_within_pools(&mut ranking.standings);
        self.compare_all(&mut ranking, &order);
        for (row, &agent) in order.iter().enumerate() {
            let sample = std::mem::take(&mut self.samples[agent]);
            ranking.heavy_tails.extend(sample.has_heavy_tail.then_some(row));
            ranking.too_few.extend((is_few[agent] && sample.mean.is_some()).then_some(row));
            ranking.guessed.extend(guessed.contains(&agent).then_some(row));
            ranking.constant.extend(sample.is_constant.then_some(row));
            ranking.observations.push(sample.scores);
        }
        (ranking, order)
    }

    /// The agents that would stand above one that forfeited far less. The worst score of any game may
    /// be an ordinary one, and then a crash costs nothing.
    fn leading_on_guesses(&self, standings: &[Standing]) -> Vec<usize> {
        const FAR_MORE: f64 = 0.1;
        let mut placed = self.order(standings);
        placed.retain(|&agent| {
            self.guesses_prices && standings[agent].games > 0 && !standings[agent].unplaced
        });
        let mut lowest_rate_below = f64::INFINITY;
        let leading = placed.into_iter().rev().filter(|&agent| {
            let rate = self.forfeits[agent] as f64 / standings[agent].games as f64;
            lowest_rate_below = lowest_rate_below.min(rate);
            rate > lowest_rate_below + FAR_MORE
        });
        leading.collect()
    }

    /// By agent. Agents that meet are comparable only within a pool, and solo agents always are.
    fn pools(&self) -> Vec<usize> {
        match &self.adjustment {
            Some(adjustment) if !self.objective.is_solo() => adjustment.parts.of.clone(),
            _ => vec![0; self.samples.len()],
        }
    }

    /// Whether every mean lies from 0 to 1.
    fn is_bounded(&self) -> bool {
        let is_rate = |sample: &AgentSample| sample.is_rate || sample.scores.is_empty();
        self.objective.is_by_share() || self.samples.iter().all(is_rate)
    }

    fn mean(&self, agent: usize) -> Option<f64> {
        match self.adjustment.as_ref().and_then(|all| all.of(agent)) {
            Some((fit, index)) => Some(fit.means[index]).filter(|mean| mean.is_finite()),
            None => self.samples[agent].mean,
        }
    }

    fn interval(&self, agent: usize) -> Option<Interval> {
        let sample = &self.samples[agent];
        let Some((fit, index)) = self.adjustment.as_ref().and_then(|all| all.of(agent)) else {
            return sample.interval;
        };
        if fit.is_confounded(index, None) {
            return None;
        }
        let fitted = self.estimate(agent)?;
        let (own, interval) = (sample.estimate?, sample.interval?);
        // The sample's own interval knows of skew and of rates, so it lends its shape.
        let is_skewed = sample.is_skewed || sample.is_rate && self.objective.is_solo();
        let stretch = |end: f64| {
            if is_skewed { ((end - own.value).abs() / own.margin()).max(1.0) } else { 1.0 }
        };
        let low = fitted.value - fitted.margin() * stretch(interval.low);
        let high = fitted.value + fitted.margin() * stretch(interval.high);
        (low.is_finite() && high.is_finite()).then_some(Interval { low, high })
    }

    fn estimate(&self, agent: usize) -> Option<Estimate> {
        let own = Estimate { value: self.mean(agent)?, ..self.samples[agent].estimate? };
        let fitted = self.fitted(agent, None).map(|fitted| with_unseen(fitted, self.scale));
        Some(fitted.unwrap_or(own))
    }

    /// The fitted mean of an agent, or its difference from another's in the same fit.
    fn fitted(&self, agent: usize, other: Option<usize>) -> Option<Estimate> {
        let adjustment = self.adjustment.as_ref()?;
        let (fit, index) = adjustment.of(agent)?;
        let error = fit.error(index, other.map(|other| adjustment.parts.index[other]))?;
        let both = || [agent].into_iter().chain(other);
        let repeats = both().filter_map(|agent| self.samples[agent].repeats.as_ref());
        let inflation = repeats.map(|repeats| repeats.inflation()).fold(1.0, f64::max);
        let deals = both().map(|agent| adjustment.deals[agent]).min()? as f64 / inflation;
        let value = self.mean(agent)? - other.map_or(Some(0.0), |other| self.mean(other))?;
        let error = error * (inflation * deals / (deals - 1.0).max(1.0)).sqrt();
        (value + error).is_finite().then_some(Estimate { value, error, freedom: deals - 1.0 })
    }

    /// The agents in the order of the table.
    fn order(&self, standings: &[Standing]) -> Vec<usize> {
        let sign = self.objective.sign();
        let cost = |agent: usize| self.mean(agent).map_or(f64::MAX, |mean| -sign * mean + 0.0);
        let block = |own: &Standing| (own.games == 0, own.pool, own.unplaced);
        let mut order: Vec<_> = (0..standings.len()).collect();
        order.sort_by(|&a, &b| {
            let by_block = block(&standings[a]).cmp(&block(&standings[b]));
            by_block.then(cost(a).total_cmp(&cost(b))).then(self.forfeits[a].cmp(&self.forfeits[b]))
        });
        order
    }

    fn compare_all(&self, ranking: &mut Ranking, order: &[usize]) {
        let sign = self.objective.sign();
        let agents = ranking.standings.iter().take_while(|standing| standing.games > 0).count();
        let mut listed = Vec::new();
        let mut contrary = Vec::new();
        let mut differences = Vec::new();
        let comparisons = Comparisons::new(agents, |a, b| {
            let pair = [order[a], order[b]];
            let paired = self.paired(pair, &mut differences);
            if let Some(paired) = paired.filter(|paired| sign * paired.value < 0.0) {
                contrary.push(([a, b], self.p(paired)));
            }
            let comparison = self.compare(pair, paired, differences.len());
            let p = if let MeanDifference::Tested(_, p) = comparison { Some(p) } else { None };
            if agents <= ALL_PAIRS_UP_TO || is_always_listed([a, b]) {
                listed.push(([a, b], comparison));
            }
            p
        });
        listed.sort_by_key(|&(rows, _)| rows);
        for ([a, b], comparison) in listed {
            let [upper, lower] = [a, b].map(|row| &ranking.standings[row]);
            let gap = upper.mean.zip(lower.mean).map(|(upper, lower)| upper - lower);
            let difference = match comparison {
                MeanDifference::Tested(estimate, _) => {
                    // Means that were kept within 0 and 1 differ by less than their fit.
                    let value = gap.filter(|_| ranking.is_adjusted).unwrap_or(estimate.value);
                    Some(comparisons.difference(a, b, Estimate { value, ..estimate }))
                }
                MeanDifference::Confounded => {
                    ranking.confounded.push([a, b]);
                    gap.map(|gap| Difference::untested(gap, None))
                }
                MeanDifference::Untested => None,
            };
            let lead = difference.map(|difference| difference.scaled(sign));
            ranking.pairs.push(Pair::new(&ranking.standings, [a, b], lead, sign));
            if a + 1 == b {
                ranking.steps.push(lead);
            }
        }
        ranking.behind_leader =
            mark_ties(&mut ranking.standings[..agents], |a, b| comparisons.separated(a, b));
        if self.objective.is_solo() {
            ranking.upsets = significant(contrary);
        }
    }

    /// The mean difference on the deals that two agents share, which are left in `differences`.
    fn paired(&self, pair: [usize; 2], differences: &mut Vec<Score>) -> Option<Estimate> {
        let [a, b] = pair.map(|agent| &self.samples[agent]);
        subtract(&a.scores, &b.scores, differences);
        let both_repeat = a.repeats.is_some() && b.repeats.is_some();
        let repeats = both_repeat.then(|| repeats_among(differences, self.luck)).flatten();
        estimate(differences, repeats.as_ref())
    }

    fn compare(
        &self,
        [a, b]: [usize; 2],
        paired: Option<Estimate>,
        shared: usize,
    ) -> MeanDifference {
        let adjustment = self.adjustment.as_ref();
        let fit =
            adjustment.filter(|all| all.parts.of[a] == all.parts.of[b]).and_then(|all| all.of(a));
        let has_same_deals = [a, b].iter().all(|&agent| self.samples[agent].scores.len() == shared);
        let gap = self.mean(a).zip(self.mean(b)).map(|(a, b)| a - b);
        let is_paired_gap = paired
            .zip(gap)
            .is_some_and(|(paired, gap)| is_nothing((paired.value - gap).abs(), 1e3 * self.scale));
        let estimate = match (adjustment, fit) {
            (_, Some(_)) if self.objective.is_solo() && is_paired_gap => paired,
            _ if has_same_deals && (self.objective.is_solo() || adjustment.is_none()) => paired,
            (Some(all), Some((fit, index))) => {
                if fit.is_confounded(index, Some(all.parts.index[b])) {
                    return MeanDifference::Confounded;
                }
                self.fitted(a, Some(b)).or_else(|| self.welch(a, b))
            }
            _ if self.objective.is_solo() => self.welch(a, b),
            _ => None,
        };
        let Some(estimate) = estimate else { return MeanDifference::Untested };
        // Equal differences have only the sign test, but samples that lie far apart show more.
        let has_spread =
            |agent: usize| !self.samples[agent].is_constant && !self.samples[agent].is_rate;
        let is_steady = is_nothing(estimate.error, self.scale) && has_spread(a) && has_spread(b);
        let unpaired = self.welch(a, b).filter(|_| is_steady && self.objective.is_solo());
        let p = unpaired.map_or(1.0, |unpaired| self.p(unpaired)).min(self.p(estimate));
        MeanDifference::Tested(with_unseen(estimate, self.scale), p)
    }

    fn welch(&self, a: usize, b: usize) -> Option<Estimate> {
        Some(self.estimate(a)?.less(self.estimate(b)?))
    }

    /// A t test, or a sign test where every difference is the same.
    fn p(&self, Estimate { value, error, freedom }: Estimate) -> f64 {
        if !is_nothing(error, value.abs().max(self.scale)) {
            p_value(value / error, freedom)
        } else if is_nothing(value.abs(), self.scale) {
            1.0
        } else {
            (-freedom).exp2()
        }
    }
}

/// The pairs whose p-values pass Holm's correction, in order.
pub fn significant(mut tests: Vec<([usize; 2], f64)>) -> Vec<[usize; 2]> {
    tests.sort_unstable_by_key(|&(pair, _)| pair);
    let (pairs, mut p): (Vec<_>, Vec<_>) = tests.into_iter().unzip();
    holm(&mut p);
    pairs.into_iter().zip(p).filter(|&(_, p)| p < LEVEL).map(|(pair, _)| pair).collect()
}
