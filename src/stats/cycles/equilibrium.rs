//! The Nash equilibrium of highest entropy in a symmetric zero-sum game.
//!
//! `payoffs[(a, b)]` is what `a` gains against `b`, and is minus `payoffs[(b, a)]`. A mixture of agents
//! is an equilibrium if no agent gains against it.
//!
//! A tiny reward for entropy leaves the game one equilibrium, which tends to the one of highest
//! entropy as the reward shrinks. Mehrotra's interior-point method finds it. General solvers expect
//! sparse problems, and take minutes over 1,000 agents.

use nalgebra::{DMatrix, DVector};

use super::block_lu::BlockLu;

/// A gain smaller than this is the solver's rounding.
const LEVEL: f64 = 1e-6;
/// As a share of the largest payoff. More would shift the weights, and less would drown in rounding.
const ENTROPY_REWARD: f64 = 1e-10;
/// Where the search ends. Entropy only decides among equilibria once the gap is far below its reward.
const FINAL_GAP: f64 = 1e-9 * ENTROPY_REWARD;
const MOST_STEPS: usize = 200;
/// How much of the way to a zero weight or slack one step may go.
const STEP_SHARE: f64 = 0.99;

/// Each agent's weight. Few agents usually have any, so this solves the game among the `likely` ones,
/// and doubles their number until every other agent loses against the result.
pub fn equilibrium(payoffs: &DMatrix<f64>, likely: &[usize]) -> Option<DVector<f64>> {
    let mut players = likely.to_vec();
    loop {
        let own = solve(payoffs.select_rows(&players).select_columns(&players))?;
        let mut weights = DVector::zeros(payoffs.nrows());
        players.iter().zip(&own).for_each(|(&agent, &weight)| weights[agent] = weight);
        let gains = payoffs * &weights;
        let mut others = best_first(&gains);
        others.retain(|agent| !players.contains(agent));
        if others.first().is_none_or(|&best| gains[best] < -LEVEL) {
            return Some(weights);
        }
        others.truncate(players.len());
        players.extend(others);
    }
}

/// The agents, from the highest gain down.
pub fn best_first(gains: &DVector<f64>) -> Vec<usize> {
    let mut agents = Vec::from_iter(0..gains.len());
    agents.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    agents
}

fn solve(mut payoffs: DMatrix<f64>) -> Option<DVector<f64>> {
    payoffs /= payoffs.amax().max(f64::MIN_POSITIVE);
    let weights = DVector::repeat(payoffs.nrows(), 1.0 / payoffs.nrows() as f64);
    // No gain is above 1, so every slack starts well above 0.
    let value = 2.0;
    let mut point = InteriorPoint { slacks: shortfalls(&payoffs, &weights, value), weights, value };
    for _ in 0..MOST_STEPS {
        if point.gap() < FINAL_GAP {
            return Some(point.weights);
        }
        point = point.next(&payoffs)?;
    }
    None
}

/// How far below `value` each agent's gain is, with the reward for entropy.
fn shortfalls(payoffs: &DMatrix<f64>, weights: &DVector<f64>, value: f64) -> DVector<f64> {
    weights.map(|weight| value + ENTROPY_REWARD * weight.ln()) - payoffs * weights
}

/// A point of the search, or a step from one. At the solution the weights add up to 1, the slacks
/// equal the [`shortfalls`], and each agent has either no weight or no slack.
struct InteriorPoint {
    weights: DVector<f64>,
    slacks: DVector<f64>,
    value: f64,
}

impl InteriorPoint {
    /// The duality gap, which is 0 at the solution.
    fn gap(&self) -> f64 {
        self.weights.dot(&self.slacks)
    }

    /// A Newton step straight at the solution shows how far the gap can fall. A second one aims there.
    fn next(&self, payoffs: &DMatrix<f64>) -> Option<Self> {
        let Self { weights, slacks, value } = self;
        let size = weights.len();
        let mut jacobian = (-payoffs).resize(size + 1, size + 1, 1.0);
        jacobian.set_diagonal(&slacks.add_scalar(ENTROPY_REWARD).component_div(weights).push(0.0));
        let jacobian = BlockLu::new(jacobian);
        let shortfalls = shortfalls(payoffs, weights, *value);
        // `products` is what each weight times its slack should become.
        let step_to = |products: DVector<f64>| {
            let wanted = products.component_div(weights);
            let step = jacobian.solve(&(&wanted - &shortfalls).push(1.0 - weights.sum()))?;
            let moves = step.rows(0, size).into_owned();
            let slacks = wanted - slacks.component_mul(&(weights + &moves)).component_div(weights);
            Some(Self { weights: moves, slacks, value: step[size] })
        };
        let trial = step_to(DVector::zeros(size))?;
        let fall = self.moved(&trial).gap() / self.gap();
        let product = fall.powi(3) * self.gap() / size as f64;
        let second_order = trial.weights.component_mul(&trial.slacks);
        Some(self.moved(&step_to((-second_order).add_scalar(product))?))
    }

    /// Takes as much of a step as keeps every weight and slack positive.
    fn moved(&self, step: &Self) -> Self {
        let steepest = |own: &DVector<f64>, change: &DVector<f64>| -change.component_div(own).min();
        let steepest =
            steepest(&self.weights, &step.weights).max(steepest(&self.slacks, &step.slacks));
        let length = STEP_SHARE / steepest.max(STEP_SHARE);
        Self {
            weights: &self.weights + length * &step.weights,
            slacks: &self.slacks + length * &step.slacks,
            value: self.value + length * step.value,
        }
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;

    fn game(size: usize, mut payoff: impl FnMut(usize, usize) -> f64) -> DMatrix<f64> {
        let upper = DMatrix::from_fn(size, size, |a, b| if a < b { payoff(a, b) } else { 0.0 });
        &upper - upper.transpose()
    }

    fn assert_weights(payoffs: &DMatrix<f64>, expected: &[f64]) {
        let weights = equilibrium(payoffs, &[0]).unwrap();
        assert!((&weights - DVector::from_column_slice(expected)).amax() < 1e-6, "{weights}");
    }

    #[test]
    fn agents_that_always_draw_weigh_alike() {
        assert_weights(&game(5, |_, _| 0.0), &[0.2; 5]);
    }

    #[test]
    fn an_agent_without_weight_still_limits_how_even_the_others_are() {
        // The last would gain against any mixture with less than 3/4 of the first.
        let payoffs = game(3, |a, b| if b == 2 { [0.1, -0.3][a] } else { 0.0 });
        assert_weights(&payoffs, &[0.75, 0.25, 0.0]);
    }

    #[test]
    fn among_many_equal_agents_none_gains_and_copies_split_a_weight() {
        let mut rng = Rng::new(1);
        // Odd payoffs leave a game only one equilibrium.
        let payoffs = game(80, |_, _| rng.below(2) as f64 - 0.5);
        let weights = equilibrium(&payoffs, &[0]).unwrap();
        assert!((&payoffs * &weights).max() < 1e-9 && (weights.sum() - 1.0).abs() < 1e-9);

        let twice = Vec::from_iter((0..80).chain(0..80));
        let halves = Vec::from_iter(twice.iter().map(|&agent| weights[agent] / 2.0));
        assert_weights(&payoffs.select_rows(&twice).select_columns(&twice), &halves);
    }

    #[test]
    fn games_full_of_draws_have_one_answer_wherever_the_search_starts() {
        let mut rng = Rng::new(2);
        for size in (2..14).cycle().take(120) {
            let payoffs = game(size, |_, _| [-0.5, 0.0, 0.0, 0.0, 0.25][rng.below(5)]);
            let weights = equilibrium(&payoffs, &Vec::from_iter((0..size).rev())).unwrap();
            assert!((&payoffs * &weights).max() < 1e-9, "{payoffs}");
            assert!((equilibrium(&payoffs, &[0]).unwrap() - weights).amax() < 1e-5, "{payoffs}");
        }
    }
}
