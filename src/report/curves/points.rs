//! One task's curves, as numbers.

use serde::{Deserialize, Serialize};

use crate::stats::suite::{Scale, TaskScores};
use crate::stats::{Interval, Ranking};

/// A task's ranking at each training step.
#[derive(Default)]
pub struct StepRankings {
    /// By rising step.
    pub rankings: Vec<(f64, Ranking)>,
    /// Whether a step stands for all those since the one before.
    pub are_grouped: bool,
}

/// One of the `curves` of `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub agent: String,
    pub task: Option<String>,
    pub step: f64,
    /// The mean score, or by wins the share of the points.
    pub mean: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curves {
    /// By agent, and then by step.
    pub points: Vec<CurvePoint>,
    /// Whether a step stands for all those since the one before.
    pub are_grouped: bool,
}

impl Curves {
    pub fn new(task: Option<&str>, steps: &StepRankings) -> Self {
        let mut points = Vec::new();
        for &(step, ref ranking) in &steps.rankings {
            let shares =
                ranking.objective.is_by_wins().then(|| TaskScores::new(ranking, Scale::UNIT));
            for standing in &ranking.standings {
                let agent = &standing.agent;
                let (mean, interval) = match &shares {
                    Some(shares) => (shares.score(agent), shares.interval(agent)),
                    None => (standing.mean, standing.interval()),
                };
                points.extend(mean.map(|mean| CurvePoint {
                    agent: agent.clone(),
                    task: task.map(String::from),
                    step,
                    mean,
                    low: interval.map(|interval| interval.low),
                    high: interval.map(|interval| interval.high),
                }));
            }
        }
        points.sort_by(|a, b| a.agent.cmp(&b.agent));
        Self { points, are_grouped: steps.are_grouped }
    }
}

impl CurvePoint {
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }
}
