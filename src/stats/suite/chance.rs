//! The probability of improvement: how often one agent scores better than another on a task picked
//! at random. A tie counts half.

use super::runs::{self, FEW_RUNS};
use super::sum::{average, sum, variance};
use super::task::{TaskScore, TaskScores};
use crate::model::Score;
use crate::model::scoring::mean;
use crate::stats::{Estimate, Interval, LEVEL, wilson, z_for};

/// A task, and the scores of the two agents on it.
pub type TaskPair<'a> = (&'a TaskScores, &'a TaskScore, &'a TaskScore);

/// The probability and its interval. `figures` is how many are being worked out together.
pub fn of_improvement(tasks: &[TaskPair], figures: usize) -> (f64, Option<Interval>) {
    let fewest = |&(_, a, b): &TaskPair| a.observations.len().min(b.observations.len());
    if tasks.iter().all(|task| task.0.has_runs && fewest(task) >= FEW_RUNS) {
        let cells: Vec<_> = tasks.iter().map(|(_, a, b)| [a.cells(), b.cells()]).collect();
        let [a, b] = [0, 1].map(|side| Vec::from_iter(cells.iter().map(|own| &own[side][..])));
        let bootstrap = runs::probability_of_improvement(&a, &b, figures);
        if let Some(interval) = bootstrap.percentiles() {
            return (bootstrap.value, Some(interval));
        }
    }
    let chance = average(&Vec::from_iter(tasks.iter().map(on_task)));
    let share = chance.value.clamp(0.0, 1.0);
    if chance.error.is_nan() {
        return (share, None);
    }
    // Wilson's interval, of as many trials as would give this margin.
    let trials = match share * (1.0 - share) * (z_for(LEVEL) / chance.margin()).powi(2) {
        trials if trials.is_normal() => trials,
        _ => tasks.iter().map(fewest).sum::<usize>() as f64,
    };
    (share, Some(wilson(share * trials, trials)))
}

/// Its error is NaN if it is not known.
fn on_task(&(task, a, b): &TaskPair) -> Estimate {
    if task.is_rated {
        // Of two games against the field, each won or lost, a's is the better so often.
        let value = 0.5 + (a.value - b.value) / 2.0;
        let lead = task.lead(a, b);
        return Estimate {
            value,
            error: lead.map_or(f64::NAN, |lead| lead.error / 2.0),
            freedom: f64::INFINITY,
        };
    }
    let common = Some(on_common_deals(a, b)).filter(|[own, _]| own.len() > 1 && !task.has_runs);
    let are_paired = common.is_some();
    // Common deals make a fair comparison by themselves, but not against different opponents.
    let values = |scores: &[Score], agent: &TaskScore| -> Vec<_> {
        let shift = if are_paired && !task.has_opponents { 0.0 } else { agent.shift() };
        let values = Vec::from_iter(scores.iter().map(|score| score.value + shift));
        if values.is_empty() { vec![agent.value] } else { values }
    };
    let [own, other] = match &common {
        Some([own, other]) => [values(own, a), values(other, b)],
        None => [values(&a.observations, a), values(&b.observations, b)],
    };
    // The variance of the Mann-Whitney statistic, as DeLong et al. 1988 have it.
    let (above, below) = (shares_below(&own, &other), shares_below(&other, &own));
    let spread = |values: &[f64]| {
        let count = values.len() as f64;
        Estimate { value: 0.0, error: (variance(values) / count).sqrt(), freedom: count - 1.0 }
    };
    let spread = if are_paired {
        spread(&Vec::from_iter(above.iter().zip(&below).map(|(above, below)| above - below)))
    } else {
        sum(&[spread(&above), spread(&below)])
    };
    let widening = if task.has_runs { 1.0 } else { widening(a).max(widening(b)) };
    Estimate { value: mean(&above), error: spread.error * widening, ..spread }
}

/// How much wider the task made an agent's interval than its deals' spread would, as it does where
/// they repeat each other.
fn widening(agent: &TaskScore) -> f64 {
    let cells = agent.cells();
    let plain = (variance(&cells) / cells.len() as f64).sqrt();
    let given = agent.errors.map_or(0.0, |[low, high]| low.error.min(high.error));
    if plain > 0.0 { (given / plain).max(1.0) } else { 1.0 }
}

fn on_common_deals(a: &TaskScore, b: &TaskScore) -> [Vec<Score>; 2] {
    [(a, b), (b, a)].map(|(own, other)| {
        let is_common = |score: &Score| {
            score.has_deal()
                && other.observations.binary_search_by_key(&score.deal, |own| own.deal).is_ok()
        };
        own.observations.iter().copied().filter(is_common).collect()
    })
}

/// For each of the `values`, the share of the `others` that are below it. A tie counts half.
fn shares_below(values: &[f64], others: &[f64]) -> Vec<f64> {
    let mut sorted = others.to_vec();
    sorted.sort_by(f64::total_cmp);
    let halves = |value: f64| {
        sorted.partition_point(|&other| other < value)
            + sorted.partition_point(|&other| other <= value)
    };
    values.iter().map(|&value| halves(value) as f64 / (2 * others.len()) as f64).collect()
}
