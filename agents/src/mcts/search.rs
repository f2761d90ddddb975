//! One move's search of the tree: a simulation at a time, or in batches.
//!
//! A batch selects several leaves before any playout runs. Each selection is backed up at once with
//! its expected reward, like a virtual loss, so that the next takes another path. The true reward
//! replaces it afterwards.

use topseed_games::{Game, Rng, Turn, tokens};

use super::rewards::Rewards;
use super::tree::{ROOT, Tree};
use crate::Event;

/// Where a walk down the tree ends.
enum Leaf<G: Game> {
    /// The game is over, or its result is proven.
    Known(f64),
    /// A move that has not been tried, and the node that it leads to.
    Untried(usize, G::Action),
    /// The tree is full.
    Unexpanded,
}

/// The shape of the playouts that run at once.
#[derive(Clone, Copy)]
pub struct BatchShape {
    pub leaves: u32,
    pub per_leaf: u32,
}

impl BatchShape {
    /// As much of it as fits in some playouts, which are at least one.
    #[inline]
    pub fn within(self, playouts: u32) -> Self {
        let per_leaf = self.per_leaf.min(playouts);
        Self { leaves: self.leaves.min(playouts / per_leaf), per_leaf }
    }
}

pub struct TreeSearch<'a, G: Game> {
    game: &'a G,
    root: &'a G::State,
    tree: &'a mut Tree<G>,
    rewards: Rewards<G>,
    exploration: f32,
    solver: bool,
    /// The nodes of one walk, from the root, each with its turn.
    path: Vec<(usize, Turn)>,
    /// The leaves of a batch.
    starts: Vec<G::State>,
    waiting: Vec<PendingVisit>,
}

/// A visit to a node that waits for the playouts of a leaf.
struct PendingVisit {
    node: usize,
    leaf: usize,
    expected: f64,
}

impl<'a, G: Game> TreeSearch<'a, G> {
    pub fn new(
        game: &'a G,
        root: &'a G::State,
        tree: &'a mut Tree<G>,
        rewards: Rewards<G>,
        exploration: f32,
        solver: bool,
    ) -> Self {
        Self {
            game,
            root,
            tree,
            rewards,
            exploration,
            solver,
            path: Vec::with_capacity(16),
            starts: Vec::new(),
            waiting: Vec::new(),
        }
    }

    #[inline]
    pub fn is_solved(&self) -> bool {
        self.tree.proof(ROOT).is_some()
    }

    pub fn merit(&self, action: G::Action, by_visits: bool) -> f64 {
        self.tree.merit(action, &self.rewards, by_visits)
    }

    /// Runs one simulation: selects an untried move, evaluates it, and backs up the result.
    #[inline]
    pub fn simulate(&mut self, rng: &mut Rng) {
        let mut state = self.root.clone();
        let reward = match self.walk(&mut state, rng) {
            Leaf::Known(reward) => reward,
            Leaf::Unexpanded => self.rewards.of_state(self.game, &mut state, rng),
            Leaf::Untried(node, action) => {
                let (reward, turn) = self.rewards.of_move(self.game, &mut state, action, rng);
                self.path.push((node, turn));
                reward
            }
        };
        self.record(reward);
    }

    /// Selects several leaves, runs their playouts together, and backs up the means. Returns the
    /// number of simulations; a leaf that needs no playout counts as one.
    #[inline]
    pub fn simulate_batch(&mut self, batch: BatchShape, rng: &mut Rng) -> u32 {
        let BatchShape { leaves, per_leaf } = batch;
        self.starts.clear();
        self.waiting.clear();
        let mut known = 0;
        for _ in 0..leaves {
            if let Some(reward) = self.gather(rng) {
                self.record(reward);
                known += 1;
            }
            if self.is_solved() {
                break;
            }
        }
        if self.starts.is_empty() {
            return known;
        }
        let mut rewards = self.game.search_playouts(&self.starts, self.rewards.seat, per_leaf, rng);
        for reward in &mut rewards {
            *reward = self.rewards.of_payoff(*reward / f64::from(per_leaf));
        }
        for &PendingVisit { node, leaf, expected } in &self.waiting {
            self.tree.correct(node, rewards[leaf] - expected);
        }
        known + self.starts.len() as u32 * per_leaf
    }

    /// Adds a leaf to the batch, unless its reward is already known.
    #[inline]
    fn gather(&mut self, rng: &mut Rng) -> Option<f64> {
        let game = self.game;
        let mut state = self.root.clone();
        match self.walk(&mut state, rng) {
            Leaf::Known(reward) => return Some(reward),
            Leaf::Untried(node, action) => {
                game.play(&mut state, action);
                let turn = game.turn(&state);
                self.path.push((node, turn));
                if turn == Turn::Over {
                    return Some(self.rewards.of_ending(game, &state));
                }
            }
            // A vector path may take only states that follow a move.
            Leaf::Unexpanded if game.turn(&state) != Turn::Chance => {
                let action = rng.pick(&tokens::legal(game, &state));
                game.play(&mut state, action);
            }
            Leaf::Unexpanded => {}
        }
        let mut expected = 0.0;
        for &(node, _) in &self.path {
            expected = self.tree.mean(node).unwrap_or(expected);
            self.tree.record(node, expected);
            self.waiting.push(PendingVisit { node, leaf: self.starts.len(), expected });
        }
        self.starts.push(state);
        None
    }

    /// Follows the most urgent moves from the root, in `state` too.
    #[inline(always)]
    fn walk(&mut self, state: &mut G::State, rng: &mut Rng) -> Leaf<G> {
        let game = self.game;
        let mut node = ROOT;
        self.path.clear();
        loop {
            let turn = game.turn(state);
            self.path.push((node, turn));
            if turn == Turn::Over {
                return Leaf::Known(self.rewards.of_ending(game, state));
            }
            if let Some(proof) = self.tree.proof(node) {
                return Leaf::Known(proof);
            }
            if !self.tree.expand(game, state, turn, node) {
                return Leaf::Unexpanded;
            }
            let Turn::Seat(seat) = turn else {
                let chance = game.draw(state, rng.word());
                node = self.tree.outcome(node, chance);
                game.resolve(state, chance);
                continue;
            };
            let untried = self.tree.untried(node, rng);
            node = untried.unwrap_or_else(|| {
                self.tree.most_urgent(node, self.rewards.weight_for(seat), self.exploration)
            });
            let Event::Action(action) = self.tree.event(node) else {
                unreachable!("a seat's children are actions")
            };
            if untried.is_some() {
                return Leaf::Untried(node, action);
            }
            game.play(state, action);
        }
    }

    #[inline]
    fn record(&mut self, reward: f64) {
        for &(node, _) in &self.path {
            self.tree.record(node, reward);
        }
        if self.solver && self.path.last().is_some_and(|&(_, turn)| turn == Turn::Over) {
            self.tree.prove(&self.path, reward, self.rewards.seat);
        }
    }
}
