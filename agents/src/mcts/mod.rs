//! Monte Carlo tree search: UCT with chance nodes and a solver.
//!
//! One number tells how a game went only if it is solo, or a win or a loss between two seats that
//! see everything. Those games grow a [`Tree`]. All others grow [`Decisions`].

mod decisions;
mod rewards;
mod tree;

use std::time::{Duration, Instant};

use topseed_games::{Game, OptionError, Options, Rng, Turn, tokens};

use self::decisions::Decisions;
use self::rewards::Rewards;
use self::tree::{ROOT, Tree};
use crate::budget::{Budget, Limit};
use crate::judge::{Judge, best, mover};
use crate::{Agent, Context, Event, Fault};

/// Grows a tree towards the moves that have done best so far.
pub struct Mcts<G: Game> {
    budget: Budget,
    exploration: f32,
    solver: bool,
    judge: Option<Judge>,
    tree: Tree<G>,
    /// The nodes of one simulation, from the root, each with its turn.
    path: Vec<(usize, Turn)>,
}

impl<G: Game> Mcts<G> {
    /// The agent `mcts`, with the options `simulations`, `time`, `exploration`, `solver` and `eval`.
    pub fn new(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let budget =
            Budget::read(options, "simulations", "Simulations per move", 1000, 1_000_000_000)?;
        let about = "UCT's constant, for rewards from 0 to 1";
        let exploration = options.within("exploration", about, 0.7, 0.0..=1000.0)? as f32;
        let solver = options.get("solver", "Prove wins and losses in two-seat games", true)?;
        let eval: Option<String> = options.optional("eval", "An evaluator in place of playouts")?;
        Ok(Self {
            budget,
            exploration,
            solver: solver && game.seats() == 2,
            judge: eval.map(|name| Judge::named(game, &name)).transpose()?,
            tree: Tree::default(),
            path: Vec::new(),
        })
    }

    /// Each action's merit, from a search of the tree.
    #[inline]
    fn search_tree(
        &mut self,
        game: &G,
        state: &G::State,
        actions: &[G::Action],
        context: &mut Context,
    ) -> Vec<f64> {
        let mut count = SimulationCount::new(self.budget.start(context));
        let mut rewards = Rewards::new(game, state, mover(game, state), actions, self.judge);
        self.tree.reset(actions[0]);
        while !count.is_spent() && self.tree.proof(ROOT).is_none() {
            self.simulate(game, state, &mut rewards, &mut context.rng);
            count.add_one(context);
        }
        actions.iter().map(|&action| self.tree.merit(action, &rewards)).collect()
    }

    /// Each action's merit, from a search of every seat's decisions.
    fn search_decisions(&self, game: &G, state: &G::State, context: &mut Context) -> Vec<f64> {
        let mut count = SimulationCount::new(self.budget.start(context));
        let mut decisions = Decisions::new(self.judge, self.exploration.into());
        while !count.is_spent() {
            decisions.simulate(game, state, &mut context.rng);
            count.add_one(context);
        }
        decisions.merits()
    }

    /// Walks down to a move not yet tried, values it, and tells the nodes on the way.
    #[inline]
    fn simulate(&mut self, game: &G, root: &G::State, rewards: &mut Rewards, rng: &mut Rng) {
        let mut state = root.clone();
        let mut node = ROOT;
        self.path.clear();
        let reward = loop {
            let turn = game.turn(&state);
            self.path.push((node, turn));
            if turn == Turn::Over {
                break rewards.of_ending(game, &state);
            }
            if let Some(proof) = self.tree.proof(node) {
                break proof;
            }
            if !self.tree.expand(game, &state, turn, node) {
                break rewards.of_state(game, &mut state, rng);
            }
            let Turn::Seat(seat) = turn else {
                let chance = game.draw(&state, rng.word());
                node = self.tree.outcome(node, chance);
                game.resolve(&mut state, chance);
                continue;
            };
            let untried = self.tree.untried(node, rng);
            node = untried.unwrap_or_else(|| {
                self.tree.most_urgent(node, rewards.weight_for(seat), self.exploration)
            });
            let Event::Action(action) = self.tree.event(node) else {
                unreachable!("a seat's children are actions")
            };
            if untried.is_some() {
                let (reward, turn) = rewards.of_move(game, &mut state, action, rng);
                self.path.push((node, turn));
                break reward;
            }
            game.play(&mut state, action);
        };
        for &(node, _) in &self.path {
            self.tree.record(node, reward);
        }
        if self.solver && self.path.last().is_some_and(|&(_, turn)| turn == Turn::Over) {
            self.tree.prove(&self.path, reward, rewards.seat);
        }
    }
}

impl<G: Game> Clone for Mcts<G> {
    fn clone(&self) -> Self {
        Self { tree: Tree::default(), path: Vec::new(), ..*self }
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
        let is_duel = game.seats() == 2 && !game.scores_are_payoffs();
        let merits = if (game.seats() == 1 || is_duel) && !game.has_secrets() {
            self.search_tree(game, state, &actions, context)
        } else {
            self.search_decisions(game, state, context)
        };
        Ok(actions[best(game, &merits, &mut context.rng)])
    }

    fn is_timed(&self, move_time: Option<Duration>) -> bool {
        self.budget.time(move_time).is_some()
    }
}

/// The simulations of one move, counted against its limit.
struct SimulationCount {
    limit: Limit,
    began: Instant,
    done: u32,
    most: u32,
    /// The count at which the clock and the stop flag are next read.
    next_look: u32,
}

impl SimulationCount {
    #[inline]
    fn new(limit: Limit) -> Self {
        let most = if let Limit::Count(count) = limit { count } else { u32::MAX };
        Self { limit, began: Instant::now(), done: 0, most, next_look: 1 }
    }

    #[inline]
    fn is_spent(&self) -> bool {
        self.done >= self.most
    }

    #[inline]
    fn add_one(&mut self, context: &mut Context) {
        self.done += 1;
        context.work += 1;
        if self.done == self.next_look {
            let each = self.began.elapsed() / self.done;
            // Slow simulations then end as often before the deadline as after it.
            if context.should_stop() || self.limit.ends_within(each / 2) {
                self.most = self.done;
            }
            // About every 50 µs, however long a simulation takes.
            let pace = 50_000 / each.as_nanos().max(1);
            self.next_look = self.done.saturating_add(pace.clamp(1, 1024) as u32);
        }
    }
}
