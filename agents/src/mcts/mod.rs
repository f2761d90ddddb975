//! Monte Carlo tree search: UCT with chance nodes and a solver.
//!
//! Solo games, and two-seat games of perfect information that are won or lost, have a single reward
//! and use a [`Tree`]. All others use [`InformationSets`].

mod count;
mod decisions;
mod rewards;
mod search;
mod tree;

use std::sync::Arc;
use std::time::Duration;

use topseed_games::{Evaluate, Game, OptionError, Options, tokens};

use self::count::SimulationCount;
use self::decisions::InformationSets;
use self::rewards::Rewards;
use self::search::{BatchShape, TreeSearch};
use self::tree::{ROOT, Tree};
use crate::budget::{Budget, MoveBudget};
use crate::judge::{ChosenEvaluator, best, mover};
use crate::teams::GivenTeams;
use crate::{Agent, Context, Event, Fault};

const LARGEST_BATCH: u32 = 65_536;
/// A small budget gives each leaf fewer playouts, so as to have this many leaves.
const FEWEST_LEAVES_FOR_A_MOVE: u32 = 8;

/// Monte Carlo tree search (UCT), with chance nodes and a solver.
pub struct Mcts<G: Game> {
    budget: Budget,
    exploration: f32,
    /// None leaves it to the game.
    batch: Option<u32>,
    solver: bool,
    judge: Option<ChosenEvaluator<G>>,
    teams: Option<GivenTeams>,
    tree: Tree<G>,
    /// Only under a time budget is the tree kept for the next move.
    kept: Option<KeptTree<G>>,
}

/// The last move's tree and the events since, so that the next search can reuse a subtree.
struct KeptTree<G: Game> {
    root: G::State,
    seat: usize,
    origin: f64,
    events: Vec<Event<G>>,
}

/// Whether one number tells how a game went.
fn grows_a_tree<G: Game>(game: &G) -> bool {
    let is_duel = game.seats() == 2 && !crate::judge::maximises_score(game);
    (game.seats() == 1 || is_duel) && !game.has_secrets()
}

impl<G: Game> Mcts<G> {
    /// The agent `mcts`, with the options `simulations`, `time`, `exploration`, `solver`, `eval` and
    /// `batch`.
    pub fn new(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let budget =
            Budget::read(options, "simulations", "Simulations per move", 1000, 1_000_000_000)?;
        let about = "UCT's constant, for rewards from 0 to 1";
        let exploration = options.within("exploration", about, 0.7, 0.0..=1000.0)? as f32;
        let solver = options.get("solver", "Prove wins and losses in two-seat games", true)?;
        let eval: Option<String> = options.optional("eval", "An evaluator in place of playouts")?;
        let about = "Playouts to run at once; under `time`, by default what suits the game";
        let batch = options.optional_within("batch", about, &1, 1..=LARGEST_BATCH)?;
        if batch > Some(1) && eval.is_some() {
            let message = "`batch` is for playouts, which `eval` replaces; keep one";
            return Err(OptionError::new("batch", message));
        }
        if batch > Some(1) && !grows_a_tree(game) {
            let message = "`batch` is for solo games, and those of two seats without payoffs or \
                           secrets; remove it";
            return Err(OptionError::new("batch", message));
        }
        Ok(Self {
            budget,
            exploration,
            batch,
            solver: solver && game.seats() == 2,
            judge: eval.map(|name| ChosenEvaluator::named(game, &name, options)).transpose()?,
            teams: GivenTeams::read(game, options),
            tree: Tree::default(),
            kept: None,
        })
    }

    /// The same agent with this evaluator in place of playouts, and so with no `batch`.
    #[must_use]
    pub fn with_evaluator(self, evaluator: impl Evaluate<G>) -> Self {
        Self { judge: Some(ChosenEvaluator::Added(Arc::new(evaluator))), ..self }
    }

    /// The best action, from a search of the tree.
    #[inline]
    fn search_tree(
        &mut self,
        game: &G,
        state: &G::State,
        actions: &[G::Action],
        context: &mut Context,
    ) -> G::Action {
        let limit = self.budget.start(context);
        let mut count = SimulationCount::new(limit);
        let rewards = Rewards::new(game, state, mover(game, state), actions, self.judge.clone());
        if limit.is_deadline() {
            self.keep_tree(game, state, &rewards, actions[0]);
        } else {
            self.kept = None;
            self.tree.reset(actions[0]);
        }
        let batch = self.batch(game, limit, actions.len());
        let origin = if game.seats() == 1 { rewards.origin } else { 0.0 };
        let mut search =
            TreeSearch::new(game, state, &mut self.tree, rewards, self.exploration, self.solver);
        while count.left() > 0 && !search.is_solved() {
            let done = match batch {
                Some(batch) => search.simulate_batch(batch.within(count.left()), &mut context.rng),
                None => {
                    search.simulate(&mut context.rng);
                    1
                }
            };
            count.add(done, context);
        }
        // Leaves that are gathered together are spread evenly, so their visits say little.
        let by_visits = batch.is_none_or(|batch| batch.leaves == 1);
        let merits: Vec<_> =
            actions.iter().map(|&action| search.merit(action, by_visits)).collect();
        let chosen = actions[best(game, &merits, &mut context.rng)];
        context.notes().eval = self.tree.mean_of_move(chosen).map(|mean| origin + mean);
        chosen
    }

    /// None runs one simulation at a time.
    fn batch(&self, game: &G, limit: MoveBudget, actions: usize) -> Option<BatchShape> {
        let batching = game.batching();
        let usual = batching.filter(|_| limit.is_deadline()).map(|batching| batching.playouts);
        let playouts = self.batch.or(usual).filter(|&count| count > 1 && self.judge.is_none())?;
        let mut per_leaf = batching.map_or(1, |batching| batching.per_leaf.min(playouts));
        if let MoveBudget::Count(simulations) = limit {
            per_leaf =
                per_leaf.min(simulations / (FEWEST_LEAVES_FOR_A_MOVE * actions as u32)).max(1);
        }
        Some(BatchShape { leaves: playouts / per_leaf, per_leaf })
    }

    /// Starts from what the last move's tree knows of `state`, if anything.
    fn keep_tree(&mut self, game: &G, state: &G::State, rewards: &Rewards<G>, any: G::Action) {
        // Two seats' rewards don't count from an origin.
        let origin = if game.seats() == 1 { rewards.origin } else { 0.0 };
        let now = KeptTree { root: state.clone(), seat: rewards.seat, origin, events: Vec::new() };
        if let Some(earlier) = self.kept.replace(now)
            && let Some(node) = self.find(game, &earlier, state)
        {
            self.tree.keep_below(node, earlier.origin - origin);
        } else {
            self.tree.reset(any);
        }
    }

    /// The node of the kept tree that stands for `state`, if it has one.
    fn find(&self, game: &G, kept: &KeptTree<G>, state: &G::State) -> Option<usize> {
        let mut reached = kept.root.clone();
        let mut node = ROOT;
        for &event in &kept.events {
            node = self.tree.visited_child(node, event)?;
            event.apply(game, &mut reached);
        }
        (reached == *state && kept.seat == mover(game, state)).then_some(node)
    }

    /// The place of the best action, from a search of every seat's decisions.
    fn search_decisions(&self, game: &G, state: &G::State, context: &mut Context) -> usize {
        let mut count = SimulationCount::new(self.budget.start(context));
        let mut decisions =
            InformationSets::new(self.judge.as_ref(), self.teams.as_ref(), self.exploration.into());
        while count.left() > 0 {
            decisions.simulate(game, state, &mut context.rng);
            count.add(1, context);
        }
        let chosen = best(game, &decisions.merits(), &mut context.rng);
        context.notes().eval = decisions.mean(chosen);
        chosen
    }
}

impl<G: Game> Clone for Mcts<G> {
    fn clone(&self) -> Self {
        let (judge, teams) = (self.judge.clone(), self.teams.clone());
        Self { judge, teams, tree: Tree::default(), kept: None, ..*self }
    }
}

impl<G: Game> Agent<G> for Mcts<G> {
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        let actions = tokens::legal(game, state);
        if let [only] = actions[..] {
            return Ok(only);
        }
        Ok(if grows_a_tree(game) && self.teams.is_none() {
            self.search_tree(game, state, &actions, context)
        } else {
            actions[self.search_decisions(game, state, context)]
        })
    }

    fn observe(&mut self, event: Event<G>) {
        if let Some(kept) = &mut self.kept {
            kept.events.push(event);
        }
    }

    fn is_timed(&self, move_time: Option<Duration>) -> bool {
        self.budget.time(move_time).is_some()
    }
}
