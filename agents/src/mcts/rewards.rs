//! The reward of a simulation, for the searching seat.
//!
//! UCT needs rewards on a known scale. Two-seat rewards run from 0 to 1. Solo rewards are scaled by
//! the range seen so far, since unscaled scores would drown exploration.

use topseed_games::{Game, Rng, Turn, payoff};

use crate::judge::{ChosenEvaluator, squash};

pub struct Rewards<G: Game> {
    pub seat: usize,
    /// None plays out at random.
    judge: Option<ChosenEvaluator<G>>,
    solo: bool,
    /// Solo values count from here, which keeps large scores precise.
    pub origin: f64,
    low: f64,
    high: f64,
    /// With two seats, the evaluator's value of a clear advantage.
    scale: f64,
    value: Vec<f64>,
}

impl<G: Game> Rewards<G> {
    pub fn new(
        game: &G,
        root: &G::State,
        seat: usize,
        actions: &[G::Action],
        judge: Option<ChosenEvaluator<G>>,
    ) -> Self {
        let solo = game.seats() == 1;
        let (low, high) = if solo { (f64::INFINITY, f64::NEG_INFINITY) } else { (0.0, 1.0) };
        let origin = judge.as_ref().unwrap_or(&ChosenEvaluator::Score).state(game, root, seat);
        let has_judge = judge.is_some();
        let mut rewards =
            Self { seat, judge, solo, origin, low, high, scale: 0.0, value: Vec::new() };
        // An evaluator's scale is unknown, so take it from the moves that don't end the game.
        for &action in actions.iter().filter(|_| has_judge) {
            let value = rewards.evaluate(game, root, action);
            let mut after = root.clone();
            game.play(&mut after, action);
            if game.turn(&after) != Turn::Over {
                rewards.scale = rewards.scale.max(2.0 * (value - origin).abs());
                rewards.reward(value);
            }
        }
        rewards
    }

    /// What to multiply a mean reward by, to have it span 1 from the view of `seat`.
    #[inline]
    pub fn weight_for(&self, seat: usize) -> f32 {
        match self.solo {
            true if self.high > self.low => (1.0 / (self.high - self.low)) as f32,
            false if seat != self.seat => -1.0,
            _ => 1.0,
        }
    }

    /// Plays a new move and values it. Also returns the turn that follows the move.
    #[inline]
    pub fn of_move(
        &mut self,
        game: &G,
        state: &mut G::State,
        action: G::Action,
        rng: &mut Rng,
    ) -> (f64, Turn) {
        let value = self.judge.is_some().then(|| self.evaluate(game, state, action));
        game.play(state, action);
        let turn = game.turn(state);
        let reward = match value {
            _ if turn == Turn::Over => self.of_ending(game, state),
            Some(value) => self.reward(value),
            None => self.of_state(game, state, rng),
        };
        (reward, turn)
    }

    #[inline]
    pub fn of_state(&mut self, game: &G, state: &mut G::State, rng: &mut Rng) -> f64 {
        if let Some(judge) = &self.judge {
            return self.reward(judge.state(game, state, self.seat));
        }
        game.playout(state, rng);
        self.of_ending(game, state)
    }

    #[inline]
    pub fn of_ending(&mut self, game: &G, state: &G::State) -> f64 {
        match &self.judge {
            _ if !self.solo => payoff(game, state, self.seat),
            // An evaluator puts a lost game so low that it would flatten every other difference.
            Some(judge) if judge.is_evaluator() && self.low <= self.high => {
                let margin = (self.high - self.low).max(1.0);
                let value = judge.state(game, state, self.seat) - self.origin;
                value.max(self.low - margin).min(self.high + margin)
            }
            _ => self.reward(payoff(game, state, self.seat)),
        }
    }

    /// The reward for a mean payoff of playouts.
    #[inline]
    pub fn of_payoff(&mut self, payoff: f64) -> f64 {
        if self.solo { self.reward(payoff) } else { payoff }
    }

    fn evaluate(&mut self, game: &G, state: &G::State, action: G::Action) -> f64 {
        self.value.clear();
        self.judge.as_ref().unwrap_or(&ChosenEvaluator::Score).moves(
            game,
            state,
            self.seat,
            &[action],
            &mut self.value,
        );
        self.value[0]
    }

    #[inline]
    fn reward(&mut self, value: f64) -> f64 {
        if self.solo {
            let reward = value - self.origin;
            (self.low, self.high) = (self.low.min(reward), self.high.max(reward));
            reward
        } else if let Some(ChosenEvaluator::Score) = self.judge {
            value
        } else {
            squash(value, self.scale.max(f64::MIN_POSITIVE))
        }
    }
}
