//! Choosing the training steps at which learning curves have points.
//!
//! A point needs a result from every run of its agent. Otherwise it would jump as runs come and go,
//! and a run that died early would drop out of the mean.

use std::collections::{BTreeMap, BTreeSet};

use crate::import::{GameLabels, LabelId};
use crate::model::{AgentId, GameResult, Results};

type SteppedGame = (GameResult, GameLabels);

/// With more different steps than this, or runs that don't share them, steps are grouped.
const MOST_STEPS: usize = 500;
const GROUPS: [usize; 6] = [100, 50, 25, 10, 5, 2];
/// The share of the points that a grid may leave without all their runs.
const MOST_GAPS: f64 = 0.2;

/// One task's games at each step.
#[derive(Default)]
pub struct Checkpoints {
    /// By rising step.
    pub results: Vec<(f64, Results)>,
    /// Whether a step stands for all those since the one before.
    pub are_grouped: bool,
}

/// Whose curve a game is part of: a solo agent's, or else everybody's.
type Curve = (LabelId, Option<AgentId>);
/// A training run, or else a seed that comes again at each step.
type TrainingRun = (LabelId, Option<u32>);

impl Checkpoints {
    /// The steps of every task, on one grid. Agents with one step or none are fixed baselines, and
    /// are left out.
    pub fn by_task(games: &[SteppedGame]) -> BTreeMap<LabelId, Self> {
        let mut runs = BTreeMap::<Curve, BTreeMap<TrainingRun, Vec<(f64, &GameResult)>>>::new();
        for (game, labels) in games {
            let curve = (labels.task, game.is_solo().then(|| game.seats[0].agent));
            let seed = game.deal.filter(|_| labels.run == LabelId::default());
            let own = runs.entry(curve).or_default().entry((labels.run, seed)).or_default();
            own.extend(labels.step.map(|step| (step, game)));
        }
        let mut curves: Vec<_> =
            runs.into_iter().map(|((task, _), runs)| CurveRuns::new(task, runs)).collect();
        curves.retain(|curve| curve.steps().any(|step| Some(step) != curve.steps().next()));
        let (grid, are_grouped) = grid(&curves);
        let mut tasks = BTreeMap::<LabelId, BTreeMap<usize, Results>>::new();
        for curve in &curves {
            let (complete, _) = curve.points(&grid);
            for &(step, game) in curve.runs.iter().flatten() {
                let point = point_of(step, &grid);
                if complete.contains(&point) {
                    tasks.entry(curve.task).or_default().entry(point).or_default().push(game);
                }
            }
        }
        let checkpoints = tasks.into_iter().map(|(task, points)| {
            let results = points.into_iter().map(|(point, results)| (grid[point], results));
            (task, Self { results: results.collect(), are_grouped })
        });
        checkpoints.collect()
    }
}

/// The games of one curve, by run, each with its step.
struct CurveRuns<'a> {
    task: LabelId,
    runs: Vec<Vec<(f64, &'a GameResult)>>,
}

impl<'a> CurveRuns<'a> {
    fn new(task: LabelId, runs: BTreeMap<TrainingRun, Vec<(f64, &'a GameResult)>>) -> Self {
        let has_names = runs.keys().any(|&(name, _)| name != LabelId::default());
        let mut runs: Vec<_> = runs.into_values().filter(|games| !games.is_empty()).collect();
        let recurs = |games: &Vec<(f64, _)>| games.iter().any(|&(step, _)| step != games[0].0);
        if !has_names && !runs.iter().any(recurs) {
            runs = vec![runs.concat()];
        }
        Self { task, runs }
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.runs.iter().flatten().map(|&(step, _)| step)
    }

    /// The points that all its runs have, and how many that only some have lie among them.
    fn points(&self, grid: &[f64]) -> (BTreeSet<usize>, usize) {
        let mut counts = BTreeMap::<usize, usize>::new();
        let mut end = usize::MAX;
        for games in &self.runs {
            let own: BTreeSet<_> = games.iter().map(|&(step, _)| point_of(step, grid)).collect();
            end = end.min(own.last().copied().unwrap_or(0));
            own.into_iter().for_each(|point| *counts.entry(point).or_default() += 1);
        }
        let (complete, partial): (Vec<_>, Vec<_>) =
            counts.range(..=end).partition(|&(_, &runs)| runs == self.runs.len());
        (complete.into_iter().map(|(&point, _)| point).collect(), partial.len())
    }
}

fn point_of(step: f64, grid: &[f64]) -> usize {
    grid.partition_point(|&point| point < step)
}

/// The steps themselves if they will do, and else the finest even grid that does.
fn grid(curves: &[CurveRuns]) -> (Vec<f64>, bool) {
    let mut steps: Vec<_> = curves.iter().flat_map(CurveRuns::steps).collect();
    steps.sort_by(f64::total_cmp);
    steps.dedup();
    let will_do = |grid: &[f64]| {
        curves
            .iter()
            .map(|curve| curve.points(grid))
            .all(|(complete, gaps)| gaps as f64 <= MOST_GAPS * (complete.len() + gaps) as f64)
    };
    if steps.len() <= MOST_STEPS && will_do(&steps) {
        return (steps, false);
    }
    let (first, last) = (steps[0].min(0.0), steps[steps.len() - 1]);
    let even = |groups: usize| {
        let ends = (1..groups).map(|group| first + (last - first) * group as f64 / groups as f64);
        Vec::from_iter(ends.chain([last]))
    };
    let grid = GROUPS.into_iter().map(even).find(|grid| will_do(grid));
    (grid.unwrap_or_else(|| even(2)), true)
}
