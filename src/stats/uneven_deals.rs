//! Solo means where agents did not all play the same deals.
//!
//! A score is fitted as an agent's level plus its deal's. Each agent is given the mean that it would
//! have had on all the deals, so one that got only the easy ones gains nothing.

use super::difference::LEVEL;
use super::groups::Partition;
use super::least_squares::{Adjustment, BlockScore, Equations, FittedMeans, block_mean};
use super::sample::{AgentSample, subtract};
use crate::model::Score;

/// None if there is nothing to adjust.
pub fn adjust(samples: &[AgentSample]) -> Option<Adjustment> {
    let mut played = samples.iter().filter(|sample| !sample.scores.is_empty());
    let first = played.next()?;
    if played.all(|sample| has_same_deals(first, sample)) {
        return None;
    }
    let mut scores: Vec<(usize, Score)> = Vec::new();
    for (agent, sample) in samples.iter().enumerate() {
        scores.extend(sample.scores.iter().map(|&score| (agent, score)));
    }
    scores.sort_by_key(|(_, score)| score.deal);
    let mut shared = vec![0; samples.len()];
    for (agent, _) in deals(&scores).filter(|deal| deal.len() > 1).flatten() {
        shared[*agent] += 1;
    }
    // One deal in common, among others, says less than the rest do as independent observations.
    scores.retain(|&(agent, _)| shared[agent] >= samples[agent].scores.len().min(2));
    let neighbours = deals(&scores).flat_map(|deal| deal.windows(2));
    let parts = Partition::connected(samples.len(), neighbours.map(|two| [two[0].0, two[1].0]));

    let mut blocks = vec![Vec::new(); parts.members.len()];
    for deal in deals(&scores) {
        let score = |&(agent, score): &(usize, Score)| BlockScore {
            agent: parts.index[agent],
            seat: None,
            value: score.value,
        };
        blocks[parts.of[deal[0].0]].push(deal.iter().map(score).collect::<Vec<_>>());
    }
    let fits = parts.members.iter().zip(&blocks).map(|(members, blocks)| {
        let own: Vec<_> = members.iter().map(|&agent| &samples[agent]).collect();
        let is_even = own.iter().all(|sample| has_same_deals(own[0], sample));
        (!is_even).then(|| {
            let mut fitted = fit(members.len(), blocks);
            respect_shared_deals(&mut fitted.means, &own);
            fitted
        })
    });
    let fits: Vec<_> = fits.collect();
    fits.iter().any(Option::is_some).then_some(Adjustment { parts, fits, deals: shared })
}

fn has_same_deals(one: &AgentSample, other: &AgentSample) -> bool {
    one.scores.iter().map(|score| score.deal).eq(other.scores.iter().map(|score| score.deal))
}

fn deals(scores: &[(usize, Score)]) -> impl Iterator<Item = &[(usize, Score)]> {
    scores.chunk_by(|(_, a), (_, b)| a.has_deal() && a.deal == b.deal)
}

/// The term after the agents' is the mean of the deals' mean scores.
fn fit(agents: usize, deals: &[Vec<BlockScore>]) -> FittedMeans {
    let mut equations = Equations::new(agents, agents + 1);
    let mut presence = vec![0.0; agents];
    for deal in deals {
        equations.add_block(deal);
        equations.add_row(&[(agents, 1.0)], block_mean(deal, |score| score.value), 1.0);
        let share = 1.0 / (deal.len() * deals.len()) as f64;
        deal.iter().for_each(|score| presence[score.agent] += share);
    }
    let mean_deal = |terms: &[f64]| {
        terms[agents] - presence.iter().zip(terms).map(|(share, level)| share * level).sum::<f64>()
    };
    let mut solution = equations.solve();
    let centre = mean_deal(&solution.terms);
    for deal in deals {
        let level = solution.add_block(deal);
        solution.add_residual(agents, level - centre);
        solution.close_deal();
    }
    let means = |terms: &[f64]| {
        let centre = mean_deal(terms);
        terms[..agents].iter().map(|level| level + centre).collect()
    };
    solution.finish(means, 0..0)
}

/// Least squares can put an agent below one that it beat on every deal that they share, if that one
/// shines on other deals. It is then put at their own difference instead. Where such leads form a
/// ring, no order respects them all, and the fit stands.
fn respect_shared_deals(means: &mut [f64], samples: &[&AgentSample]) {
    let leads: Vec<_> = (0..means.len()).map(|agent| steady_leads(agent, samples)).collect();
    let respects = |agent: usize, mean: f64, means: &[f64]| {
        leads[agent].iter().all(|&(other, lead)| (mean - means[other]) * lead > 0.0)
    };
    // The agents with fewest deals are the least sure, so they give way first.
    let mut order: Vec<_> = (0..means.len()).collect();
    order.sort_by_key(|&agent| samples[agent].scores.len());
    let mut moved = means.to_vec();
    for agent in order {
        let fitted = means[agent];
        let places = leads[agent].iter().map(|&(other, lead)| moved[other] + lead);
        let allowed =
            [fitted].into_iter().chain(places).filter(|&mean| respects(agent, mean, &moved));
        let nearest = allowed.min_by(|a, b| (a - fitted).abs().total_cmp(&(b - fitted).abs()));
        moved[agent] = nearest.unwrap_or(fitted);
    }
    if (0..means.len()).all(|agent| respects(agent, moved[agent], &moved)) {
        means.copy_from_slice(&moved);
    }
}

/// Each other agent that one is above, or below, on every deal that they share, with its mean lead
/// there. Those deals must be all that it played, or too many for luck.
fn steady_leads(agent: usize, samples: &[&AgentSample]) -> Vec<(usize, f64)> {
    let pairs = (samples.len() * (samples.len() - 1) / 2) as f64;
    let own = &samples[agent].scores;
    let mut differences = Vec::new();
    let steady_lead = |other: usize| {
        subtract(own, &samples[other].scores, &mut differences);
        let count = differences.len();
        let lead =
            differences.iter().map(|difference| difference.value).sum::<f64>() / count as f64;
        let is_clear = count == own.len() || pairs * (1.0 - count as f64).exp2() < LEVEL;
        let is_steady = differences.iter().all(|difference| difference.value * lead > 0.0);
        (is_clear && is_steady).then_some((other, lead))
    };
    (0..samples.len()).filter_map(steady_lead).collect()
}
