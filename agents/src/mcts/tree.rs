//! The search tree, in one array with each node's children side by side.

use std::ops::Range;
use std::sync::LazyLock;

use topseed_games::{Game, Rng, Turn};

use super::rewards::Rewards;
use crate::Event;
use crate::judge::{TIE, squash};

pub const ROOT: usize = 0;
/// Past this many nodes the search goes on without growing the tree.
const CAPACITY: usize = 1_000_000;

/// The square root of the logarithm of a count of visits.
#[inline]
fn root_of_log(visits: u32) -> f32 {
    fn compute(visits: usize) -> f32 {
        libm::logf(visits.max(1) as f32).sqrt()
    }
    static KNOWN: LazyLock<[f32; 2048]> = LazyLock::new(|| std::array::from_fn(compute));
    KNOWN.get(visits as usize).copied().unwrap_or_else(|| compute(visits as usize))
}

/// A node of the tree. Its rewards are always the searching seat's, so seats need not alternate.
struct TreeNode<G: Game> {
    /// What leads here from the parent.
    event: Event<G>,
    probability: f32,
    first_child: u32,
    children: u32,
    /// The children before this one have been visited.
    tried: u32,
    visits: u32,
    total: f64,
    mean: f32,
    /// One over the square root of the visits, or 0 once `mean` is proven.
    doubt: f32,
}

impl<G: Game> Clone for TreeNode<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game> Copy for TreeNode<G> {}

impl<G: Game> TreeNode<G> {
    #[inline]
    fn new(event: Event<G>, probability: f32) -> Self {
        Self {
            event,
            probability,
            first_child: 0,
            children: 0,
            tried: 0,
            visits: 0,
            total: 0.0,
            mean: 0.0,
            doubt: 1.0,
        }
    }

    #[inline]
    fn children(&self) -> Range<usize> {
        self.first_child as usize..(self.first_child + self.children) as usize
    }

    #[inline]
    fn proof(&self) -> Option<f32> {
        (self.doubt == 0.0).then_some(self.mean)
    }
}

pub struct Tree<G: Game> {
    nodes: Vec<TreeNode<G>>,
    /// Room for the part that is kept for the next move.
    spare: Vec<TreeNode<G>>,
    actions: Vec<G::Action>,
    chances: Vec<(G::Chance, f64)>,
}

impl<G: Game> Default for Tree<G> {
    fn default() -> Self {
        Self { nodes: Vec::new(), spare: Vec::new(), actions: Vec::new(), chances: Vec::new() }
    }
}

impl<G: Game> Tree<G> {
    /// Empties the tree down to its root. The root's event is never read, so any action will do.
    pub fn reset(&mut self, any: G::Action) {
        self.nodes.clear();
        self.nodes.push(TreeNode::new(Event::Action(any), 1.0));
    }

    /// Keeps only what is below `root`, with `shift` added to each reward.
    pub fn keep_below(&mut self, root: usize, shift: f64) {
        let mut kept = std::mem::take(&mut self.spare);
        kept.clear();
        kept.push(self.nodes[root]);
        let mut next = 0;
        while next < kept.len() {
            let first_child = kept.len() as u32;
            let node = &mut kept[next];
            let children = node.children();
            node.first_child = first_child;
            node.total += shift * f64::from(node.visits);
            node.mean += shift as f32;
            kept.extend_from_slice(&self.nodes[children]);
            next += 1;
        }
        self.spare = std::mem::replace(&mut self.nodes, kept);
    }

    /// The child that an event leads to, if it has been visited.
    pub fn visited_child(&self, node: usize, event: Event<G>) -> Option<usize> {
        let child = self.nodes[node].children().find(|&child| match (self.event(child), event) {
            (Event::Action(own), Event::Action(action)) => own == action,
            (Event::Chance(own), Event::Chance(chance)) => own == chance,
            _ => false,
        });
        child.filter(|&child| self.nodes[child].visits > 0)
    }

    #[inline]
    pub fn mean(&self, node: usize) -> Option<f64> {
        let node = &self.nodes[node];
        (node.visits > 0).then_some(node.mean.into())
    }

    #[inline]
    pub fn event(&self, node: usize) -> Event<G> {
        self.nodes[node].event
    }

    #[inline]
    pub fn proof(&self, node: usize) -> Option<f64> {
        self.nodes[node].proof().map(f64::from)
    }

    /// Gives a node its children unless the tree is full, and says whether it has them.
    #[inline]
    pub fn expand(&mut self, game: &G, state: &G::State, turn: Turn, node: usize) -> bool {
        let first = self.nodes.len();
        if self.nodes[node].children > 0 || first >= CAPACITY {
            return self.nodes[node].children > 0;
        }
        if turn == Turn::Chance {
            game.chances(state, &mut self.chances);
            let child =
                |(chance, probability)| TreeNode::new(Event::Chance(chance), probability as f32);
            self.nodes.extend(self.chances.drain(..).map(child));
        } else {
            self.actions.clear();
            game.actions(state, &mut self.actions);
            self.nodes.extend(
                self.actions.iter().map(|&action| TreeNode::new(Event::Action(action), 1.0)),
            );
        }
        self.nodes[node].first_child = first as u32;
        self.nodes[node].children = (self.nodes.len() - first) as u32;
        true
    }

    #[inline]
    pub fn outcome(&self, node: usize, drawn: G::Chance) -> usize {
        let is_drawn =
            |&child: &usize| matches!(self.event(child), Event::Chance(chance) if chance == drawn);
        self.nodes[node]
            .children()
            .find(is_drawn)
            .expect("`draw` picked an outcome that `chances` doesn't list")
    }

    /// A random child that has not been visited, if one is left.
    #[inline]
    pub fn untried(&mut self, node: usize, rng: &mut Rng) -> Option<usize> {
        let parent = &mut self.nodes[node];
        let left = (parent.children - parent.tried) as usize;
        if left == 0 {
            return None;
        }
        let next = (parent.first_child + parent.tried) as usize;
        parent.tried += 1;
        // Unvisited nodes differ in nothing but their events.
        let drawn = next + rng.below(left);
        (self.nodes[next].event, self.nodes[drawn].event) = (self.event(drawn), self.event(next));
        Some(next)
    }

    /// The child with the highest upper confidence bound.
    #[inline]
    pub fn most_urgent(&self, node: usize, weight: f32, exploration: f32) -> usize {
        let parent = &self.nodes[node];
        let reach = exploration * root_of_log(parent.visits);
        let (mut best, mut highest) = (0, f32::NEG_INFINITY);
        for (index, child) in self.nodes[parent.children()].iter().enumerate() {
            let bound = weight * child.mean + reach * child.doubt;
            best = std::hint::select_unpredictable(bound > highest, index, best);
            highest = if bound > highest { bound } else { highest };
        }
        parent.first_child as usize + best
    }

    #[inline]
    pub fn record(&mut self, node: usize, reward: f64) {
        let node = &mut self.nodes[node];
        node.visits += 1;
        node.total += reward;
        if node.proof().is_none() {
            let share = 1.0 / node.visits as f32;
            (node.mean, node.doubt) = (node.total as f32 * share, share.sqrt());
        }
    }

    /// Changes a reward that was recorded.
    #[inline]
    pub fn correct(&mut self, node: usize, change: f64) {
        let node = &mut self.nodes[node];
        node.total += change;
        if node.proof().is_none() {
            node.mean = node.total as f32 / node.visits as f32;
        }
    }

    /// Marks the finished game at the end of `path` as proven, and each ancestor that follows.
    pub fn prove(&mut self, path: &[(usize, Turn)], ending: f64, searcher: usize) {
        for &(node, turn) in path.iter().rev() {
            let children = &self.nodes[self.nodes[node].children()];
            let proofs = || children.iter().filter_map(TreeNode::proof);
            let all_proven = proofs().count() == children.len();
            let proof = match turn {
                Turn::Over => Some(ending as f32),
                Turn::Chance => all_proven
                    .then(|| children.iter().map(|child| child.probability * child.mean).sum()),
                Turn::Seat(seat) if seat == searcher => {
                    proofs().reduce(f32::max).filter(|&best| all_proven || best >= 1.0)
                }
                Turn::Seat(_) => {
                    proofs().reduce(f32::min).filter(|&best| all_proven || best <= 0.0)
                }
            };
            let Some(proof) = proof else { return };
            (self.nodes[node].mean, self.nodes[node].doubt) = (proof, 0.0);
        }
    }

    /// How much the search recommends a root move: proofs first, then visits, then the mean.
    /// Unless `by_visits`, visits only settle ties.
    pub fn merit(&self, action: G::Action, rewards: &Rewards<G>, by_visits: bool) -> f64 {
        let root = &self.nodes[ROOT];
        let is_it =
            |child: &&TreeNode<G>| matches!(child.event, Event::Action(own) if own == action);
        let Some(child) = self.nodes[root.children()].iter().find(is_it) else { return 0.0 };
        match child.proof() {
            proof if root.proof().is_some() => proof.map_or(-1.0, f64::from),
            Some(..=0.0) => -1.0,
            _ if child.visits == 0 && !by_visits => 0.0,
            _ => {
                let mean = f64::from(child.mean * rewards.weight_for(rewards.seat));
                let worth_of_a_visit = if by_visits { 1.0 } else { 10.0 * TIE };
                worth_of_a_visit * f64::from(child.visits) + squash(mean, 1.0)
            }
        }
    }

    /// The mean reward of a move at the root, if it was tried.
    pub fn mean_of_move(&self, action: G::Action) -> Option<f64> {
        let child = self.visited_child(ROOT, Event::Action(action))?;
        Some(self.nodes[child].mean.into())
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::connect4::Connect4;

    use super::*;

    #[test]
    fn a_kept_subtree_has_its_visits_and_its_rewards_from_the_new_origin() {
        let game = Connect4::default();
        let mut tree = Tree::default();
        tree.reset(0);
        let mut node = ROOT;
        let mut path = Vec::new();
        for column in [3, 5, 1] {
            tree.expand(&game, &game.start(), Turn::Seat(0), node);
            node = tree.nodes[node].children().start + column;
            tree.record(node, 10.0);
            path.push(node);
        }
        tree.keep_below(path[0], -4.0);
        assert_eq!(tree.nodes.len(), 15);
        assert_eq!(tree.visited_child(ROOT, Event::Action(4)), None);
        let child = tree.visited_child(ROOT, Event::Action(5)).unwrap();
        let leaf = tree.visited_child(child, Event::Action(1)).unwrap();
        assert_eq!(tree.mean(leaf), Some(6.0));
        tree.record(leaf, 8.0);
        assert_eq!(tree.mean(leaf), Some(7.0));
    }
}
