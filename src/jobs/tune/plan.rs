//! How a tuning's budget is spent: on which deals, and who is compared on each.

use std::ops::Range;

use crate::base::error::{Result, bail};
use crate::model::{AgentId, BySeat};

/// The share of the budget, as one in so many, that tests the result.
const TEST_SHARE: u64 = 5;
const MOST_STEPS: u64 = 60;
const FEWEST_STEPS: u64 = 4;
/// Of so many deals, one compares the probes with the centre, and one with an opponent.
const CYCLE: u64 = 8;
const OPPONENTS_TURN: u64 = 5;

/// A step's agents are the probes, pair by pair, then the centre, and then an opponent.
#[derive(Clone, Copy)]
pub struct TuningPlan {
    pub seats: usize,
    pub pairs: usize,
    has_opponents: bool,
    /// Whether opponents are picked by step number, as in a tuning of format 1, and not in turn.
    pub takes_opponents_by_step: bool,
    /// The first deals test the result, and the search never plays them.
    pub test_deals: u64,
    search_deals: u64,
    /// How many deals there are, if they come from files.
    inputs: Option<u64>,
}

/// Two agents on one deal. They meet in every rotation, or in a solo game each plays alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlannedPair {
    pub deal: u32,
    pub probe: AgentId,
    pub other: AgentId,
}

impl TuningPlan {
    pub fn new(
        budget: u64,
        seats: usize,
        pairs: usize,
        has_opponents: bool,
        inputs: Option<u64>,
    ) -> Result<Self> {
        if inputs.is_some_and(|inputs| inputs < 4) {
            bail!(
                "tuning keeps some `input` files for its test, so it needs at least 4; raise `games`"
            );
        }
        let mut plan = Self {
            seats,
            pairs,
            has_opponents,
            takes_opponents_by_step: false,
            test_deals: 0,
            search_deals: 0,
            inputs,
        };
        let test_deals = budget / TEST_SHARE / plan.games_of_a_test_deal();
        plan.test_deals = inputs.map_or(test_deals, |inputs| test_deals.min(inputs / 2));
        let left = budget - plan.test_games();
        let cycles = left / plan.games_in(0..CYCLE);
        let rest = left % plan.games_in(0..CYCLE);
        let more = (1..CYCLE).take_while(|&deals| plan.games_in(0..deals) <= rest).count();
        plan.search_deals = cycles * CYCLE + more as u64;
        let least = (plan.games_in(0..FEWEST_STEPS) * 5 / 4)
            .max(2 * TEST_SHARE * plan.games_of_a_test_deal());
        if budget < least {
            bail!(
                "--budget: {budget} games are too few for a search and its test; give at least {least}, and thousands if you can"
            );
        }
        Ok(plan)
    }

    fn games_of_a_test_deal(&self) -> u64 {
        self.seats.max(2) as u64
    }

    pub fn test_games(&self) -> u64 {
        self.test_deals * self.games_of_a_test_deal()
    }

    pub fn steps(&self) -> usize {
        self.search_deals.min(MOST_STEPS) as usize
    }

    pub fn centre(&self) -> AgentId {
        2 * self.pairs as AgentId
    }

    /// The search's games before a step.
    pub fn games_before(&self, step: usize) -> u64 {
        let turns = self.first_turn(step);
        turns / CYCLE * self.games_in(0..CYCLE) + self.games_in(0..turns % CYCLE)
    }

    /// The search's deals are counted in turns from 0.
    fn first_turn(&self, step: usize) -> u64 {
        self.search_deals * step as u64 / self.steps() as u64
    }

    /// How many earlier steps had an opponent. With a small budget, most steps have none.
    pub fn opponents_before(&self, step: usize) -> usize {
        let turns = (self.first_turn(step) + CYCLE - 1 - OPPONENTS_TURN) / CYCLE;
        if self.takes_opponents_by_step { step } else { step.min(turns as usize) }
    }

    pub fn turns(&self, step: usize) -> Range<u64> {
        self.first_turn(step)..self.first_turn(step + 1)
    }

    fn games_in(&self, turns: Range<u64>) -> u64 {
        turns.map(|turn| self.games(turn).len() as u64).sum()
    }

    pub fn deal(&self, turn: u64) -> u32 {
        let fresh = self.inputs.map_or(turn, |inputs| turn % (inputs - self.test_deals));
        (self.test_deals + fresh) as u32
    }

    pub fn comparisons(&self, turn: u64) -> Vec<PlannedPair> {
        let deal = self.deal(turn);
        let probes = 0..self.centre();
        let pairs =
            probes.clone().step_by(2).map(|probe| PlannedPair { deal, probe, other: probe + 1 });
        let against = |other| probes.clone().map(move |probe| PlannedPair { deal, probe, other });
        match turn % CYCLE {
            _ if self.seats == 1 => against(self.centre()).collect(),
            1 => against(self.centre()).collect(),
            OPPONENTS_TURN if self.has_opponents => against(self.centre() + 1).collect(),
            _ => pairs.collect(),
        }
    }

    /// The agents of each game of a deal, in seat order.
    pub fn games(&self, turn: u64) -> Vec<BySeat<AgentId>> {
        if self.seats == 1 {
            return (0..=self.centre()).map(|agent| BySeat::from_slice(&[agent])).collect();
        }
        let mut games = Vec::new();
        for PlannedPair { probe, other, .. } in self.comparisons(turn) {
            let mut table: BySeat<_> = (0..self.seats)
                .map(|seat| if seat < self.seats / 2 { probe } else { other })
                .collect();
            for _ in 0..self.seats {
                games.push(table.clone());
                table.rotate_right(1);
            }
        }
        games
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_spends_nearly_all_of_its_budget_and_never_searches_on_a_test_deal() {
        for (seats, inputs) in [(1, None), (1, Some(50)), (2, None), (5, None)] {
            let plan = TuningPlan::new(3_000, seats, 3, true, inputs).unwrap();
            let turns = (0..plan.steps()).flat_map(|step| plan.turns(step));
            let games: u64 = turns.clone().map(|turn| plan.games(turn).len() as u64).sum();
            assert_eq!(games, plan.games_before(plan.steps()));
            assert!((2_970..=3_000).contains(&(games + plan.test_games())), "{games}");
            let allowed = plan.test_deals..inputs.unwrap_or(u64::MAX);
            assert!(turns.map(|turn| plan.deal(turn)).all(|deal| allowed.contains(&deal.into())));
        }
    }

    #[test]
    fn the_steps_that_have_an_opponent_take_each_in_turn_on_any_budget() {
        for budget in [100, 200, 400, 1_000, 2_000, 20_000] {
            let plan = TuningPlan::new(budget, 2, 1, true, None).unwrap();
            let plays = |turn| plan.comparisons(turn)[0].other > plan.centre();
            let steps = (0..plan.steps()).filter(|&step| plan.turns(step).any(plays));
            let counts = Vec::from_iter(steps.map(|step| plan.opponents_before(step)));
            assert!(counts.len() > 1 && counts.iter().copied().eq(0..counts.len()), "{counts:?}");
        }
    }
}
