//! Simultaneous perturbation stochastic approximation (SPSA) in the unit cube, with automatic step
//! sizes.
//!
//! A step compares pairs of probes on opposite sides of the centre, and moves towards the winners.
//! Differences count in units of their own spread, so the scale of the scores doesn't matter. The
//! probes' distance follows how badly they lose to the centre, so a narrow peak is not stepped over.

use serde::{Deserialize, Serialize};
use topseed_games::Rng;

/// Distances from the centre, as shares of a range.
const FIRST_RADIUS: f64 = 0.07;
const LEAST_RADIUS: f64 = 0.002;
/// The most at the first step and at the last. Far probes misplace a lopsided peak.
const MOST_RADIUS: [f64; 2] = [0.2, 0.1];
/// The radius settles where the centre takes this share of the points from the probes.
const CENTRE_SHARE: f64 = 0.6;
/// Noise alone moves the centre by about this many radii in a whole search.
const RATE: f64 = 1.1;
/// How much of the differences' spread is remembered from one step to the next.
const MEMORY: f64 = 0.8;

/// What a step's games showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepResult {
    /// By pair, how much better its first probe did than its second.
    pub differences: Vec<f64>,
    /// The deals on which the centre was compared with a probe, and the points that it took.
    pub centre_deals: u64,
    pub centre_points: f64,
}

pub struct Spsa {
    seed: u64,
    steps: usize,
    /// The centre before each step, and after the last so far.
    path: Vec<Vec<f64>>,
    radius: f64,
    mean_square: Option<f64>,
}

impl Spsa {
    pub fn new(start: Vec<f64>, steps: usize, seed: u64) -> Self {
        Self { seed, steps, path: vec![start], radius: FIRST_RADIUS, mean_square: None }
    }

    /// How many pairs of probes each step has, in so many dimensions.
    pub fn pairs(dimensions: usize) -> usize {
        dimensions.min(4).max(dimensions / 2)
    }

    pub fn path(&self) -> &[Vec<f64>] {
        &self.path
    }

    pub fn steps_taken(&self) -> usize {
        self.path.len() - 1
    }

    pub fn centre(&self) -> &[f64] {
        &self.path[self.steps_taken()]
    }

    /// The mean of the last quarter of the path, which is less noisy than its end.
    pub fn best(&self) -> Vec<f64> {
        let tail = &self.path[self.path.len() * 3 / 4..];
        let total = |axis: usize| tail.iter().map(|point| point[axis]).sum::<f64>();
        (0..self.centre().len()).map(|axis| total(axis) / tail.len() as f64).collect()
    }

    /// The next step's pairs. `least` is, by axis, the smallest distance that changes anything.
    pub fn probes(&self, least: &[f64]) -> Vec<[Vec<f64>; 2]> {
        let offsets = self.offsets(least);
        offsets
            .iter()
            .map(|offset| [1.0, -1.0].map(|side| moved(self.centre(), offset, side)))
            .collect()
    }

    fn offsets(&self, least: &[f64]) -> Vec<Vec<f64>> {
        let mut rng = Rng::keyed([self.seed, self.steps_taken() as u64, 3, 0]);
        let mut offset =
            || least.iter().map(|&least| self.radius.max(least) * rng.pick(&[1.0, -1.0])).collect();
        (0..Self::pairs(least.len())).map(|_| offset()).collect()
    }

    /// Takes the step whose [`probes`](Self::probes) gave this.
    pub fn step(&mut self, least: &[f64], seen: &StepResult) {
        let pairs = seen.differences.len() as f64;
        let square =
            seen.differences.iter().map(|difference| difference * difference).sum::<f64>() / pairs;
        let mean_square =
            self.mean_square.map_or(square, |earlier| MEMORY * earlier + (1.0 - MEMORY) * square);
        self.mean_square = Some(mean_square);
        let rate = RATE / (self.steps as f64 * pairs * mean_square).sqrt();
        let mut centre = self.centre().to_vec();
        if rate.is_normal() {
            for (offset, difference) in self.offsets(least).iter().zip(&seen.differences) {
                centre = moved(&centre, offset, rate * difference);
            }
        }
        self.path.push(centre);
        self.adapt_radius(seen);
    }

    fn adapt_radius(&mut self, seen: &StepResult) {
        let deals = seen.centre_deals as f64;
        if deals > 0.0 {
            let trust = (deals.sqrt() / 3.0).min(2.0);
            self.radius *= (trust * (CENTRE_SHARE - seen.centre_points / deals)).exp();
        }
        let [first, last] = MOST_RADIUS;
        let most = first + (last - first) * self.steps_taken() as f64 / self.steps as f64;
        self.radius = self.radius.min(most).max(LEAST_RADIUS);
    }
}

fn moved(point: &[f64], offset: &[f64], factor: f64) -> Vec<f64> {
    point.iter().zip(offset).map(|(at, offset)| (at + factor * offset).clamp(0.0, 1.0)).collect()
}
