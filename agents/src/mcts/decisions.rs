//! Information-set MCTS, in which each seat maximises its own reward from what it can see.
//!
//! Statistics are kept for each information set: a position as its mover sees it. Each simulation
//! samples the hidden parts anew. The table is never iterated over, so no result depends on a hash
//! function.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value;
use topseed_games::{Game, PLAYOUT_LIMIT, Rng, Turn, payoff};

use crate::judge::{ChosenEvaluator, maximises_score, mover, squash};
use crate::teams::GivenTeams;

/// Past this many decisions, or moves in them, the search goes on without adding more.
const MOST_DECISIONS: usize = 50_000;
const MOST_MOVES: usize = 1_000_000;

#[derive(PartialEq, Eq, Hash)]
enum InformationSet<S> {
    Open(S),
    Seen { seat: usize, view: Value },
}

/// How one move of a decision has done for its mover.
#[derive(Clone, Copy, Default)]
struct MoveRecord {
    visits: u32,
    /// Visits count at once, so that a simulation that comes back here tries another move. Rewards
    /// count when it ends.
    rewards: u32,
    total: f64,
}

impl MoveRecord {
    fn mean(&self) -> f64 {
        self.total / f64::from(self.rewards.max(1))
    }
}

pub struct InformationSets<'a, G: Game> {
    judge: Option<&'a ChosenEvaluator<G>>,
    teams: Option<&'a GivenTeams>,
    exploration: f64,
    /// Where each decision's moves are in `moves`, in the order of its legal actions.
    table: FxHashMap<InformationSet<G::State>, Range<usize>>,
    moves: Vec<MoveRecord>,
    /// The moves of the decision that is searched, which is the first to be added.
    root: Range<usize>,
    /// Scores have no known scale, so rewards are measured against the range seen so far.
    lowest: f64,
    highest: f64,
    /// The largest lead that the evaluator has given a seat.
    largest_lead: f64,
    /// One simulation's moves, as indices into `moves`, each with its seat.
    path: Vec<(usize, usize)>,
    actions: Vec<G::Action>,
    /// One simulation's rewards, by seat.
    rewards: Vec<f64>,
}

impl<'a, G: Game> InformationSets<'a, G> {
    pub fn new(
        judge: Option<&'a ChosenEvaluator<G>>,
        teams: Option<&'a GivenTeams>,
        exploration: f64,
    ) -> Self {
        Self {
            judge,
            teams,
            exploration,
            table: FxHashMap::default(),
            moves: Vec::new(),
            root: 0..0,
            lowest: f64::INFINITY,
            highest: f64::NEG_INFINITY,
            largest_lead: 0.0,
            path: Vec::new(),
            actions: Vec::new(),
            rewards: Vec::new(),
        }
    }

    /// Runs one simulation: selects from `root` until a move is new, evaluates it, and backs up the
    /// result.
    pub fn simulate(&mut self, game: &G, root: &G::State, rng: &mut Rng) {
        let searcher = mover(game, root);
        let mut state =
            if game.has_secrets() { game.redeal(root, searcher, rng) } else { root.clone() };
        self.path.clear();
        for _ in 0..PLAYOUT_LIMIT {
            match game.turn(&state) {
                Turn::Over => break,
                Turn::Chance => {
                    let chance = game.draw(&state, rng.word());
                    game.resolve(&mut state, chance);
                }
                Turn::Seat(seat) => {
                    let Some(is_new) = self.play_a_move(game, &mut state, seat, rng) else { break };
                    // Another seat's view may be new in every deal, and must not keep the
                    // searcher from its own later decisions.
                    if is_new && (seat == searcher || !game.has_secrets()) {
                        break;
                    }
                }
            }
        }
        self.value(game, &mut state, rng);
        for &(index, seat) in &self.path {
            self.moves[index].rewards += 1;
            self.moves[index].total += self.rewards[seat];
        }
    }

    /// How much the search recommends each legal action: by visits, then by the mean.
    pub fn merits(&self) -> Vec<f64> {
        let moves = self.moves[self.root.clone()].iter();
        moves.map(|record| f64::from(record.visits) + squash(record.mean(), 1.0)).collect()
    }

    /// The mean reward of the move at this place among the searched decision's, if it was tried.
    pub fn mean(&self, place: usize) -> Option<f64> {
        let record = self.moves[self.root.clone()].get(place)?;
        (record.rewards > 0).then(|| record.mean())
    }

    /// Says whether the move had never been tried. None if the decision is new and the table full.
    fn play_a_move(
        &mut self,
        game: &G,
        state: &mut G::State,
        seat: usize,
        rng: &mut Rng,
    ) -> Option<bool> {
        self.actions.clear();
        game.actions(state, &mut self.actions);
        let moves = self.find_or_add(match game.has_secrets() {
            true => InformationSet::Seen { seat, view: game.view(state, seat) },
            false => InformationSet::Open(state.clone()),
        })?;
        assert_eq!(moves.len(), self.actions.len(), "one `view` has two sets of legal actions");
        let chosen = self.most_urgent(&self.moves[moves.clone()], rng);
        game.play(state, self.actions[chosen]);
        let index = moves.start + chosen;
        self.path.push((index, seat));
        self.moves[index].visits = self.moves[index].visits.saturating_add(1);
        Some(self.moves[index].visits == 1)
    }

    fn find_or_add(&mut self, decision: InformationSet<G::State>) -> Option<Range<usize>> {
        if let Some(moves) = self.table.get(&decision) {
            return Some(moves.clone());
        }
        if self.table.len() >= MOST_DECISIONS || self.moves.len() >= MOST_MOVES {
            return None;
        }
        let moves = self.moves.len()..self.moves.len() + self.actions.len();
        self.moves.resize(moves.end, MoveRecord::default());
        if self.table.is_empty() {
            self.root = moves.clone();
        }
        self.table.insert(decision, moves.clone());
        Some(moves)
    }

    /// A random move that has not been tried, or else the one with the highest upper bound.
    fn most_urgent(&self, moves: &[MoveRecord], rng: &mut Rng) -> usize {
        let mut untried = (0..moves.len()).filter(|&index| moves[index].visits == 0);
        if let count @ 1.. = untried.clone().count() {
            return untried.nth(rng.below(count)).unwrap_or(0);
        }
        let visits: f64 = moves.iter().map(|record| f64::from(record.visits)).sum();
        let range = if self.highest > self.lowest { self.highest - self.lowest } else { 1.0 };
        let reach = self.exploration * range * libm::log(visits).sqrt();
        let bounds =
            moves.iter().map(|record| record.mean() + reach / f64::from(record.visits).sqrt());
        bounds.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }

    /// Sets each seat's reward for a state, from a playout or from the evaluator.
    fn value(&mut self, game: &G, state: &mut G::State, rng: &mut Rng) {
        if self.judge.is_none() {
            game.playout(state, rng);
        }
        let judge = self.judge.filter(|_| game.turn(state) != Turn::Over);
        self.rewards.clear();
        self.rewards.extend((0..game.seats()).map(|seat| match (judge, self.teams) {
            (Some(judge), _) => judge.state(game, state, seat),
            (None, Some(teams)) => teams.payoff(game, state, seat),
            (None, None) => payoff(game, state, seat),
        }));
        let is_for_score =
            maximises_score(game) || self.teams.is_some_and(GivenTeams::are_cooperative);
        if judge.is_some_and(ChosenEvaluator::is_evaluator) && !is_for_score {
            self.squash_rewards();
        }
        for &reward in &self.rewards {
            self.lowest = self.lowest.min(reward);
            self.highest = self.highest.max(reward);
        }
    }

    /// Puts an evaluator's values between a loss and a win, by each seat's lead over the mean.
    fn squash_rewards(&mut self) {
        let mean = self.rewards.iter().sum::<f64>() / self.rewards.len() as f64;
        let leads = self.rewards.iter().map(|value| (value - mean).abs());
        self.largest_lead = leads.fold(self.largest_lead, f64::max);
        for reward in &mut self.rewards {
            *reward = squash(*reward - mean, self.largest_lead);
        }
    }
}
