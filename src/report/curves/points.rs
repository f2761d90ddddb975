//! One task's curves. Each step is ranked as the final one is, so a failure costs as much in both.

use serde::{Deserialize, Serialize};

use super::grid::Checkpoints;
use crate::base::error::Result;
use crate::model::Roster;
use crate::report::{About, Observations, Part, Summary};
use crate::stats::Interval;
use crate::stats::suite::{Scale, TaskScores};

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
    /// `visit` is given each step's ranking.
    pub fn new(
        task: Option<&str>,
        checkpoints: Checkpoints,
        roster: &Roster,
        about: &About,
        mut visit: impl FnMut(f64, &Summary, Observations),
    ) -> Result<Self> {
        let about = About { anchor: None, ..about.clone() };
        let mut points = Vec::new();
        for (step, results) in checkpoints.results {
            let Some((Part { summary, .. }, observations)) = Part::rank(results, roster, &about)? else {
                continue;
            };
            let shares = summary.is_rated().then(|| {
                TaskScores::of_ratings(&summary.standings, &summary.pairs, observations.clone(), Scale::UNIT)
            });
            for standing in &summary.standings {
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
            visit(step, &summary, observations);
        }
        points.sort_by(|a, b| a.agent.cmp(&b.agent));
        Ok(Self { points, are_grouped: checkpoints.are_grouped })
    }
}

impl CurvePoint {
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }
}
