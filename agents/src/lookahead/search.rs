//! The depth-first search for one move. Every value is for the searching seat.

use std::time::Duration;

use topseed_games::{Game, Turn};

use super::table::{TO_THE_END, Transposition, TranspositionTable};
use crate::Context;
use crate::budget::MoveBudget;
use crate::guesses::average;
use crate::judge::{ChosenEvaluator, TIE};

const NODES_BETWEEN_CHECKS: u32 = 32;

/// How the search expects the other seats to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opponent {
    Best,
    Random,
}

/// What is left to search below a node.
#[derive(Clone, Copy)]
struct SearchHorizon {
    depth: u32,
    /// The probability of the chance outcomes on the way here.
    likelihood: f64,
    alpha: f64,
    beta: f64,
}

impl SearchHorizon {
    /// A term of an average needs its exact value.
    fn exact(depth: u32, likelihood: f64) -> Self {
        Self { depth, likelihood, alpha: f64::NEG_INFINITY, beta: f64::INFINITY }
    }
}

pub struct DepthFirstSearch<'a, G: Game> {
    game: &'a G,
    seat: usize,
    /// The seats of its team, if there are teams.
    team: Vec<usize>,
    opponent: Opponent,
    judge: &'a ChosenEvaluator<G>,
    cutoff: f64,
    table: &'a mut TranspositionTable<G::State>,
    limit: MoveBudget,
    context: &'a Context<'a>,
    // Stacks that all levels share, so that a node doesn't allocate.
    actions: Vec<G::Action>,
    chances: Vec<(G::Chance, f64)>,
    values: Vec<f64>,
    pub nodes: u64,
    /// Counts the lines that ended at an estimate.
    estimates: u64,
    until_check: u32,
    abandoned: bool,
}

impl<'a, G: Game> DepthFirstSearch<'a, G> {
    pub fn new(
        game: &'a G,
        seat: usize,
        opponent: Opponent,
        judge: &'a ChosenEvaluator<G>,
        table: &'a mut TranspositionTable<G::State>,
        limit: MoveBudget,
        context: &'a Context<'a>,
    ) -> Self {
        Self {
            game,
            seat,
            team: judge.team_of(game, seat),
            opponent,
            judge,
            cutoff: 0.0,
            table,
            limit,
            context,
            actions: Vec::with_capacity(64),
            chances: Vec::with_capacity(48),
            values: Vec::with_capacity(64),
            nodes: 0,
            estimates: 0,
            until_check: NODES_BETWEEN_CHECKS,
            abandoned: false,
        }
    }

    /// The mean value of each action over `states`, exact for the best ones; none if the search
    /// had to stop.
    pub fn root(
        &mut self,
        states: &[G::State],
        actions: &[G::Action],
        depth: u32,
        cutoff: f64,
    ) -> Option<Vec<f64>> {
        self.cutoff = cutoff;
        self.estimates = u64::from(depth == 1);
        let mut values = Vec::with_capacity(states.len() * actions.len());
        for state in states {
            if depth == 1 {
                self.nodes += actions.len() as u64;
                self.judge.moves(self.game, state, self.seat, actions, &mut values);
                continue;
            }
            let mut scope = SearchHorizon::exact(depth - 1, 1.0);
            for &action in actions {
                let value = self.after(state, action, scope);
                // A mean needs every term exact.
                if states.len() == 1 {
                    // Just under the best so far, so that an equal move gets its exact value too.
                    scope.alpha = scope.alpha.max(value - 1000.0 * TIE * value.abs().max(1.0));
                }
                values.push(value);
            }
        }
        average(&mut values, actions.len());
        (!self.abandoned).then_some(values)
    }

    /// Whether the last search reached the end of the game on every line.
    pub fn saw_every_ending(&self) -> bool {
        self.estimates == 0
    }

    #[inline]
    fn after(&mut self, state: &G::State, action: G::Action, scope: SearchHorizon) -> f64 {
        let mut after = state.clone();
        self.game.play(&mut after, action);
        self.value(&after, scope)
    }

    fn value(&mut self, state: &G::State, scope: SearchHorizon) -> f64 {
        self.nodes += 1;
        if self.must_stop() {
            return 0.0;
        }
        match self.game.turn(state) {
            Turn::Over => self.judge.state(self.game, state, self.seat),
            Turn::Chance => self.remembered(state, scope, |search| search.chance(state, scope)),
            Turn::Seat(seat) if scope.depth == 1 || scope.likelihood < self.cutoff => {
                self.last_move(state, seat)
            }
            // With one seat, lines meet again after a move far more often than after chance.
            Turn::Seat(seat) if self.game.seats() == 1 => self.moves(state, seat, scope),
            Turn::Seat(seat) => {
                self.remembered(state, scope, |search| search.moves(state, seat, scope))
            }
        }
    }

    #[inline]
    fn must_stop(&mut self) -> bool {
        self.until_check -= 1;
        if self.until_check == 0 {
            self.until_check = NODES_BETWEEN_CHECKS;
            self.abandoned |= self.context.should_stop() || self.limit.ends_within(Duration::ZERO);
        }
        self.abandoned
    }

    #[inline]
    fn remembered(
        &mut self,
        state: &G::State,
        scope: SearchHorizon,
        search: impl FnOnce(&mut Self) -> f64,
    ) -> f64 {
        if let Some(Transposition { depth, at_least, at_most }) = self.table.get(state, scope.depth)
            && (at_least == at_most || at_least >= scope.beta || at_most <= scope.alpha)
        {
            self.estimates += u64::from(depth != TO_THE_END);
            return if at_least >= scope.beta { at_least } else { at_most };
        }
        let estimates = self.estimates;
        let value = search(self);
        // Only a node that an opponent's cut-off can reach gives a mere bound.
        let exact = self.opponent == Opponent::Random || self.game.turn(state) == Turn::Chance;
        let entry = Transposition {
            depth: if self.estimates == estimates { TO_THE_END } else { scope.depth },
            at_least: if exact || value > scope.alpha { value } else { f64::NEG_INFINITY },
            at_most: if exact || value < scope.beta { value } else { f64::INFINITY },
        };
        if !self.abandoned {
            self.table.put(state, entry);
        }
        value
    }

    fn chance(&mut self, state: &G::State, scope: SearchHorizon) -> f64 {
        if scope.depth == 1
            && let Some(value) = self.shortcut(state)
        {
            return value;
        }
        let first = self.chances.len();
        self.game.chances(state, &mut self.chances);
        let last = self.chances.len();
        let unlikely = |&(_, probability): &(_, f64)| scope.likelihood * probability < self.cutoff;
        let all_unlikely = self.chances[first..].iter().all(unlikely);
        let mean = all_unlikely.then(|| self.shortcut(state)).flatten().unwrap_or_else(|| {
            let weighted = |index: usize| {
                let (chance, probability) = self.chances[index];
                let mut after = state.clone();
                self.game.resolve(&mut after, chance);
                probability
                    * self.value(
                        &after,
                        SearchHorizon::exact(scope.depth, scope.likelihood * probability),
                    )
            };
            (first..last).map(weighted).sum()
        });
        self.chances.truncate(first);
        mean
    }

    #[inline]
    fn shortcut(&mut self, state: &G::State) -> Option<f64> {
        self.judge.next_move(self.game, state).inspect(|_| self.estimates += 1)
    }

    /// Whether a seat plays for what the searching seat does.
    #[inline]
    fn is_own(&self, seat: usize) -> bool {
        seat == self.seat || self.team.contains(&seat)
    }

    fn last_move(&mut self, state: &G::State, mover: usize) -> f64 {
        let first = self.actions.len();
        self.game.actions(state, &mut self.actions);
        self.values.clear();
        self.judge.moves(self.game, state, self.seat, &self.actions[first..], &mut self.values);
        self.actions.truncate(first);
        self.nodes += self.values.len() as u64;
        self.estimates += 1;
        let values = self.values.iter().copied();
        match self.opponent {
            _ if self.is_own(mover) => values.fold(f64::NEG_INFINITY, f64::max),
            Opponent::Best => values.fold(f64::INFINITY, f64::min),
            Opponent::Random => values.sum::<f64>() / self.values.len() as f64,
        }
    }

    fn moves(&mut self, state: &G::State, mover: usize, scope: SearchHorizon) -> f64 {
        let first = self.actions.len();
        self.game.actions(state, &mut self.actions);
        let listed = first..self.actions.len();
        let mut below = SearchHorizon { depth: scope.depth - 1, ..scope };
        let value = if !self.is_own(mover) && self.opponent == Opponent::Random {
            let (count, below) =
                (listed.len() as f64, SearchHorizon::exact(below.depth, below.likelihood));
            listed.map(|index| self.after(state, self.actions[index], below)).sum::<f64>() / count
        } else {
            let sign = if self.is_own(mover) { 1.0 } else { -1.0 };
            if scope.depth > 2 && self.opponent == Opponent::Best && self.game.seats() > 1 {
                self.order(state, first, sign);
            }
            let mut best = f64::NEG_INFINITY;
            for index in listed {
                best = best.max(sign * self.after(state, self.actions[index], below));
                if self.is_own(mover) {
                    below.alpha = below.alpha.max(best);
                } else {
                    below.beta = below.beta.min(-best);
                }
                if below.alpha >= below.beta {
                    break;
                }
            }
            sign * best
        };
        self.actions.truncate(first);
        value
    }

    /// Sorts the actions from `first` on, the mover's most promising first, for earlier cut-offs.
    fn order(&mut self, state: &G::State, first: usize, sign: f64) {
        let actions = &mut self.actions[first..];
        self.values.clear();
        self.judge.moves(self.game, state, self.seat, actions, &mut self.values);
        for next in 1..actions.len() {
            let mut place = next;
            while place > 0 && sign * self.values[place] > sign * self.values[place - 1] {
                self.values.swap(place, place - 1);
                actions.swap(place, place - 1);
                place -= 1;
            }
        }
    }
}
