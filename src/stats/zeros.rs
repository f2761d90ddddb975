//! Scores that may stand for a wrong answer: AtCoder's testers give it 0, and Topcoder's -1.

use std::collections::BTreeSet;

use crate::base::error::{Result, bail};
use crate::base::format::{list, plural};
use crate::model::{Objective, Scoring};

/// The deals that a message names.
const NAMED: usize = 5;

/// What one agent's solo games show of such scores.
#[derive(Clone, Debug, Default)]
pub struct Zeros {
    pub games: u64,
    /// The first few.
    pub deals: BTreeSet<u32>,
    pub has_zero: bool,
    pub has_minus_one: bool,
    /// Whether some other score is negative, whether one is not 1, and whether one is positive.
    has_negative: bool,
    has_amount: bool,
    has_positive: bool,
}

impl Zeros {
    /// Takes in a game that was not forfeited.
    #[inline]
    pub fn see(&mut self, deal: Option<u32>, score: f64, scoring: Scoring) {
        let is_mark = score == 0.0 || score == -1.0;
        let earns_nothing = scoring.relative && score <= 0.0;
        if earns_nothing || is_mark && !scoring.zero_is_real {
            self.games += 1;
            self.has_zero |= score == 0.0;
            self.has_minus_one |= score == -1.0;
            self.deals.extend(deal);
            if self.deals.len() > NAMED {
                self.deals.pop_last();
            }
        } else {
            self.has_negative |= score < 0.0;
            self.has_amount |= score != 1.0;
            self.has_positive |= score > 0.0;
        }
    }

    /// Whether 0 and -1 look like marks beside the other scores of all these agents. Among
    /// negative scores they are scores like any other, and beside 1 they are a loss.
    pub fn are_suspect<'a>(all: impl Iterator<Item = &'a Self> + Clone, scoring: Scoring) -> bool {
        let has_amounts = all.clone().any(|zeros| zeros.has_amount);
        let has_negatives = all.clone().any(|zeros| zeros.has_negative);
        let has_positives = all.clone().any(|zeros| zeros.has_positive);
        scoring.relative || !has_negatives && (has_amounts || scoring.lower_is_better && has_positives)
    }

    /// Refuses to take [suspect](Self::are_suspect) scores of these agents as the best of costs.
    pub fn refuse_as_costs(agents: &[(&str, &Self)], objective: Objective) -> Result<()> {
        let mut agents = agents.to_vec();
        agents.retain(|(_, zeros)| zeros.games > 0);
        if !objective.is_by_cost() || agents.is_empty() {
            return Ok(());
        }
        let cases = agents.iter().map(|(agent, zeros)| format!("{agent} in {}", plural(zeros.games, "game")));
        let score = if agents.iter().any(|(_, zeros)| zeros.has_zero) { 0 } else { -1 };
        bail!(
            "a cost of {score} among positive ones ({}) may mark a wrong answer, and would rank best; \
             add --failure-score={score} to count such games as forfeits, or --zero-is-real if it is a true cost",
            list(cases)
        );
    }
}
