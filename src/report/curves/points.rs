//! One task's curves, as numbers.

use serde::{Deserialize, Serialize};

use crate::report::SweepCurve;
use crate::stats::suite::{TaskScale, TaskScores};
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
        let at_steps =
            steps.rankings.iter().flat_map(|(step, ranking)| at_step(task, *step, ranking));
        let mut points: Vec<_> = at_steps.collect();
        points.sort_by(|a, b| a.agent.cmp(&b.agent));
        Self { points, are_grouped: steps.are_grouped }
    }

    /// A curve for each sweep of checkpoints in one tournament. Checkpoints that are not named by a
    /// number count from 1.
    pub fn of_ladders(ranking: &Ranking, sweeps: &[SweepCurve]) -> Self {
        let mut points = Vec::new();
        for ladder in sweeps.iter().filter(|sweep| sweep.is_ladder()) {
            let agents = at_step(None, 0.0, ranking);
            let are_numbers = ladder.points.iter().all(|own| own.value.is_some_and(f64::is_finite));
            let own = ladder.points.iter().zip(1..).filter_map(|(checkpoint, place)| {
                let point = agents.iter().find(|point| point.agent == checkpoint.agent)?;
                let step = checkpoint.value.filter(|_| are_numbers).unwrap_or(f64::from(place));
                Some(CurvePoint { agent: ladder.name.clone(), step, ..point.clone() })
            });
            points.extend(own);
        }
        points.sort_by(|a, b| a.agent.cmp(&b.agent).then(a.step.total_cmp(&b.step)));
        Self { points, are_grouped: false }
    }
}

/// A point for each agent that has a score in the `ranking`.
fn at_step(task: Option<&str>, step: f64, ranking: &Ranking) -> Vec<CurvePoint> {
    let shares = ranking.objective.is_by_wins().then(|| TaskScores::new(ranking, TaskScale::UNIT));
    let points = ranking.standings.iter().filter_map(|standing| {
        let agent = &standing.agent;
        let (mean, interval) = match &shares {
            // Intervals from an anchor are not those of a share against the field.
            Some(shares) => {
                (shares.score(agent), shares.interval(agent).filter(|_| ranking.anchor.is_none()))
            }
            None => (standing.mean, standing.interval()),
        };
        Some(CurvePoint {
            agent: agent.clone(),
            task: task.map(String::from),
            step,
            mean: mean?,
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
        })
    });
    points.collect()
}

impl CurvePoint {
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }
}
