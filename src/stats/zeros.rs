//! Scores that may stand for a wrong answer: AtCoder's testers give it 0, and Topcoder's -1.

use std::collections::BTreeSet;

use crate::base::error::{Result, bail};
use crate::base::notice::RankingNotice;
use crate::base::notice::ZeroScores;
use crate::model::{Objective, Score};

/// The deals that a message names.
const NAMED: usize = 5;

/// One agent's solo scores that may mark a wrong answer.
#[derive(Clone, Debug, Default)]
pub struct ZeroScoreCounts {
    games: u64,
    /// The first few.
    deals: BTreeSet<u32>,
    has_zero: bool,
    has_minus_one: bool,
    /// Whether some score is negative and not -1.
    has_negative: bool,
    has_positive: bool,
    /// Whether some other score is not 1.
    has_amount: bool,
}

impl ZeroScoreCounts {
    /// Takes in a game that was not forfeited.
    #[inline]
    pub fn see(&mut self, deal: Option<u32>, score: f64, objective: Objective) {
        let is_mark = score == 0.0 || score == -1.0;
        self.has_negative |= score < 0.0 && !is_mark;
        self.has_positive |= score > 0.0;
        let is_doubtful = match objective.is_by_share() {
            true => !objective.earns_share(score),
            false => is_mark && !objective.scoring().zero_is_real,
        };
        if is_doubtful {
            self.games += 1;
            self.has_zero |= score == 0.0;
            self.has_minus_one |= score == -1.0;
            self.deals.extend(deal.filter(|&deal| deal < Score::FIRST_INVENTED_DEAL));
            if self.deals.len() > NAMED {
                self.deals.pop_last();
            }
        } else {
            self.has_amount |= score != 1.0;
        }
    }

    /// A notice of these agents' scores that earn no share, or that may mark a wrong answer. 0 and
    /// -1 are not suspect among negative scores, or where the others are 1.
    pub fn notice(agents: &[(&str, &Self)], objective: Objective) -> Option<RankingNotice> {
        let any = |has: fn(&Self) -> bool| agents.iter().any(|(_, zeros)| has(zeros));
        let found = agents.iter().filter(|(_, zeros)| zeros.games > 0);
        let cases: Vec<_> = found.map(|(agent, zeros)| zeros.describe(agent)).collect();
        if cases.is_empty() {
            return None;
        }
        if objective.is_by_share() {
            return Some(RankingNotice::NoShare { cases });
        }
        let stand_out = any(|zeros| zeros.has_amount) || objective.is_by_cost();
        let are_marks =
            stand_out && any(|zeros| zeros.has_positive) && !any(|zeros| zeros.has_negative);
        are_marks.then_some(RankingNotice::ZeroScore { cases })
    }

    /// Fails if the best costs may be marks for wrong answers.
    pub fn check_costs(agents: &[(&str, &Self)], objective: Objective) -> Result<()> {
        match Self::notice(agents, objective) {
            Some(notice) if objective.is_by_cost() => {
                bail!("as a cost, this would be the best of all: {notice}")
            }
            _ => Ok(()),
        }
    }

    /// Refuses shares of scores that are all negative, which would make every agent level at 0.
    pub fn check_shares(agents: &[(&str, &Self)], objective: Objective) -> Result<()> {
        let any = |has: fn(&Self) -> bool| agents.iter().any(|(_, zeros)| has(zeros));
        if objective.is_by_share()
            && any(|zeros| zeros.has_negative)
            && !any(|zeros| zeros.has_positive)
        {
            bail!(
                "no score is positive, so none has a share of the best; rank without `relative`, as \
                 a report of a run's results.csv does"
            );
        }
        Ok(())
    }

    fn describe(&self, agent: &str) -> ZeroScores {
        let Self { games, has_zero, has_minus_one, .. } = *self;
        let deals = self.deals.iter().copied().collect();
        ZeroScores { agent: agent.into(), games, deals, has_zero, has_minus_one }
    }
}
