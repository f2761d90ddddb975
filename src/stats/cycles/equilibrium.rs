//! Nash equilibria of a symmetric zero-sum game, by the conic solver Clarabel.
//!
//! `payoffs[(a, b)]` is what `a` gains against `b`, and is minus `payoffs[(b, a)]`. A mixture of agents
//! is an equilibrium if no agent gains against it.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{
    DefaultSettings, DefaultSolver, ExponentialConeT, IPSolver, NonnegativeConeT, SolverStatus,
    SupportedConeT, ZeroConeT,
};
use nalgebra::{DMatrix, DVector};

/// A gain smaller than this is the solver's rounding.
const LEVEL: f64 = 1e-6;

/// An equilibrium that gives weight to every agent that has some in any. Few agents usually do, so
/// it solves the game among the `likely` ones, and adds those that do as well until there are none.
pub fn equilibrium(payoffs: &DMatrix<f64>, likely: &[usize]) -> Option<DVector<f64>> {
    let mut players = likely.to_vec();
    loop {
        let mut problem = ConicProblem::mixing(payoffs, &players);
        problem.bound_gains(&players, NonnegativeConeT);
        problem.rows(players.len(), NonnegativeConeT, |row| (vec![(row, -1.0)], 0.0));
        let weights = problem.solve(&vec![0.0; players.len()])?;
        let gains = payoffs * &weights;
        let before = players.len();
        let joining =
            (0..gains.len()).filter(|agent| gains[*agent] > -LEVEL && !players.contains(agent));
        players.extend(joining.collect::<Vec<_>>());
        if players.len() == before {
            return Some(weights);
        }
    }
}

/// The equilibrium of the highest entropy.
pub fn most_even_equilibrium(payoffs: &DMatrix<f64>) -> Option<DVector<f64>> {
    let mut best: Vec<_> = (0..payoffs.nrows()).collect();
    let totals = payoffs.column_sum();
    best.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    best.truncate(20);
    let widest = equilibrium(payoffs, &best)?;
    let gains = payoffs * &widest;
    let (support, others): (Vec<_>, Vec<_>) =
        (0..gains.len()).partition(|&agent| widest[agent] > -gains[agent]);

    // A second variable for each weight p is at most -p ln p.
    let size = support.len();
    let mut problem = ConicProblem::mixing(payoffs, &support);
    problem.bound_gains(&support, ZeroConeT);
    problem.bound_gains(&others, NonnegativeConeT);
    for weight in 0..size {
        let cone =
            [(vec![(size + weight, -1.0)], 0.0), (vec![(weight, -1.0)], 0.0), (Vec::new(), 1.0)];
        problem.rows(3, |_| ExponentialConeT(), |row| cone[row].clone());
    }
    let costs = [vec![0.0; size], vec![-1.0; size]].concat();
    let is_equilibrium = |weights: &DVector<f64>| (payoffs * weights).max() < 10.0 * LEVEL;
    Some(problem.solve(&costs).filter(is_equilibrium).unwrap_or(widest))
}

/// Constraints of the form that `bounds - matrix · x` lies in `cones`. The first variables are the
/// weights of the `players`.
struct ConicProblem<'a> {
    payoffs: &'a DMatrix<f64>,
    players: &'a [usize],
    entries: (Vec<usize>, Vec<usize>, Vec<f64>),
    bounds: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

impl<'a> ConicProblem<'a> {
    /// The weights add up to 1.
    fn mixing(payoffs: &'a DMatrix<f64>, players: &'a [usize]) -> Self {
        let (entries, bounds, cones) = Default::default();
        let mut problem = Self { payoffs, players, entries, bounds, cones };
        problem.rows(1, ZeroConeT, |_| {
            ((0..players.len()).map(|weight| (weight, 1.0)).collect(), 1.0)
        });
        problem
    }

    /// What each of these agents loses against the mixture lies in this cone.
    fn bound_gains(&mut self, agents: &[usize], cone: fn(usize) -> SupportedConeT<f64>) {
        let Self { payoffs, players, .. } = *self;
        let gains = |row: usize| players.iter().map(move |&player| payoffs[(agents[row], player)]);
        self.rows(agents.len(), cone, |row| (gains(row).enumerate().collect(), 0.0));
    }

    /// `row` gives each row's factors by variable, and its bound.
    fn rows(
        &mut self,
        count: usize,
        cone: fn(usize) -> SupportedConeT<f64>,
        row: impl Fn(usize) -> (Vec<(usize, f64)>, f64),
    ) {
        for (factors, bound) in (0..count).map(row) {
            let row = self.bounds.len();
            self.entries.extend(factors.into_iter().map(|(column, factor)| (row, column, factor)));
            self.bounds.push(bound);
        }
        self.cones.push(cone(count));
    }

    /// Every agent's weight, at the least cost.
    fn solve(self, costs: &[f64]) -> Option<DVector<f64>> {
        let Self { payoffs, players, entries: (rows, columns, factors), bounds, cones } = self;
        let matrix =
            CscMatrix::new_from_triplets(bounds.len(), costs.len(), rows, columns, factors);
        let quadratic = CscMatrix::zeros((costs.len(), costs.len()));
        let settings = DefaultSettings { verbose: false, ..DefaultSettings::default() };
        let mut solver =
            DefaultSolver::new(&quadratic, costs, &matrix, &bounds, &cones, settings).ok()?;
        solver.solve();
        let mut weights = DVector::zeros(payoffs.nrows());
        players
            .iter()
            .zip(&solver.solution.x)
            .for_each(|(&agent, weight)| weights[agent] = weight.max(0.0));
        let is_solved =
            matches!(solver.solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved);
        is_solved.then(|| &weights / weights.sum())
    }
}
