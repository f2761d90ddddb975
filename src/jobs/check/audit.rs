//! Finding the notices that a check's games call for, such as forfeits and capped games, whether
//! they were played or imported.

use super::judges::{BASELINE, CANDIDATE};
use crate::base::error::Result;
use crate::base::notice::{CheckNotice, ForfeitPrice, RankingNotice};
use crate::config::Config;
use crate::model::{AgentId, GameResult, Objective, Prices};
use crate::stats::{SharedScores, ZeroScoreCounts};

/// Where a forfeit's true score is unknown, even `--forfeits count` allows only one in this many
/// games.
pub const GAMES_FOR_A_GUESS: u64 = 10;

#[derive(Clone)]
pub struct GameAudit {
    pub games: u64,
    /// The games for which a referee gave no result, and why it gave none for the first.
    pub failed: u64,
    pub first_failure: Option<String>,
    /// Whether every agent is on trial, and not only the first.
    pub judges_all: bool,
    /// None if the teams are declared.
    shared: Option<SharedScores>,
    /// The candidate's and the baseline's.
    names: [String; 2],
    objective: Objective,
    openings: u32,
    all_opening: u64,
    capped: u64,
    /// The games that an agent on trial forfeited, and those that only others did.
    forfeits: [u64; 2],
    /// By role, where another program gives solo scores.
    zeros: Option<[ZeroScoreCounts; 2]>,
}

impl GameAudit {
    pub fn new(names: [String; 2], config: &Config, objective: Objective) -> Self {
        Self {
            games: 0,
            failed: 0,
            first_failure: None,
            judges_all: false,
            shared: config.teams.is_none().then(SharedScores::default),
            names,
            objective,
            openings: config.openings,
            all_opening: 0,
            capped: 0,
            forfeits: [0; 2],
            zeros: (objective.is_solo() && config.game.is_none()).then(Default::default),
        }
    }

    /// Counts a game that has a result.
    pub fn see(&mut self, game: &GameResult) {
        self.games += 1;
        self.all_opening += u64::from(game.is_all_opening(self.openings));
        self.capped += u64::from(game.capped);
        if let Some(culprit) = game.faults().map(|(agent, _)| agent).min() {
            self.forfeits[usize::from(!self.is_on_trial(culprit))] += 1;
        }
        if let Some(shared) = &mut self.shared {
            shared.see(game, |seats| {
                let agents = seats.map(|seat| game.seats[seat].agent);
                agents.contains(&CANDIDATE) && agents.contains(&BASELINE)
            });
        }
        self.see_score(game, game.seats[0].agent);
    }

    /// Notes a solo score of the agent in this role.
    pub fn see_score(&mut self, game: &GameResult, role: AgentId) {
        if let Some(zeros) = self.zeros.as_mut().filter(|_| !game.is_forfeit()) {
            zeros[usize::from(role)].see(game.deal, game.value(0), self.objective);
        }
    }

    /// Whether the two agents have sat in seats that seem to share every score.
    pub fn may_be_partners(&self) -> bool {
        self.shared.as_ref().is_some_and(SharedScores::are_suspected)
    }

    pub fn on_trial(&self) -> &str {
        if self.judges_all { "the round robin" } else { &self.names[0] }
    }

    pub fn is_on_trial(&self, agent: AgentId) -> bool {
        self.judges_all || agent == CANDIDATE
    }

    pub fn forfeits(&self) -> u64 {
        self.forfeits.iter().sum()
    }

    /// The notice that ends a check in which forfeits don't count as lost games.
    pub fn fatal_forfeit(&self, agent: &str) -> CheckNotice {
        let (agent, games) = (agent.into(), self.games);
        match self.forfeits {
            [0, _] => CheckNotice::OpponentForfeit { agent, games },
            _ => CheckNotice::CandidateForfeit { agent, games },
        }
    }

    /// A notice, if the baseline forfeits so often that any candidate would pass.
    pub fn unsound_baseline(&self) -> Option<CheckNotice> {
        let (baseline, forfeits) = (self.names[1].clone(), self.forfeits[1]);
        (forfeits > self.games / GAMES_FOR_A_GUESS)
            .then_some(CheckNotice::UnsoundBaseline { baseline, forfeits })
    }

    /// Refuses costs of 0 or -1 among positive ones. They may mark wrong answers, which would then
    /// count as the best results.
    pub fn objection(&self) -> Result<()> {
        ZeroScoreCounts::check_costs(&self.named_zeros(), self.objective)
    }

    /// Names the scores that may mark wrong answers.
    pub fn zeros(&self) -> Option<RankingNotice> {
        ZeroScoreCounts::notice(&self.named_zeros(), self.objective)
    }

    fn named_zeros(&self) -> Vec<(&str, &ZeroScoreCounts)> {
        self.names.iter().map(String::as_str).zip(self.zeros.iter().flatten()).collect()
    }

    /// `counts_forfeits` is whether the user asked for that. Games that are the same as stored ones
    /// need not be played out to show it.
    pub fn notices(
        &self,
        prices: &Prices,
        counts_forfeits: bool,
        are_unchanged: bool,
    ) -> Vec<CheckNotice> {
        let games = self.games;
        let mut notices = self.forfeit_notices(prices, counts_forfeits);
        if self.capped > 0 && !are_unchanged {
            notices.push(match 2 * self.capped > games && self.objective.is_by_wins() {
                true => CheckNotice::MostlyCapped { capped: self.capped, games },
                false => CheckNotice::Capped { games: self.capped },
            });
        }
        if self.may_be_partners() && !are_unchanged {
            notices.push(CheckNotice::SharedScores);
        }
        if 2 * self.all_opening > games {
            notices.push(CheckNotice::AllOpening { ended: self.all_opening, games });
        }
        if self.failed > 0 {
            let first = self.first_failure.as_ref();
            let first = first.map(|text| Vec::from_iter(text.lines().take(2)).join(" "));
            notices.push(CheckNotice::FailedGames { games: self.failed, first });
        }
        notices
    }

    /// The worst score of any game is only a guess at what a game that was given up would have cost.
    /// So a pass must not rest on many of those, or on any unless the user `asked` to count them.
    fn forfeit_notices(&self, prices: &Prices, asked: bool) -> Vec<CheckNotice> {
        let (all, [by_candidate, _]) = (self.forfeits(), self.forfeits);
        if all == 0 {
            return Vec::new();
        }
        let price = prices.forfeit_price();
        let candidate = self.on_trial().to_owned();
        let mut notices =
            vec![CheckNotice::Forfeits { all, by_candidate, candidate: candidate.clone(), price }];
        let is_guess = matches!(price, ForfeitPrice::WorstCost | ForfeitPrice::WorstScore);
        if is_guess && by_candidate > if asked { self.games / GAMES_FOR_A_GUESS } else { 0 } {
            let are_costs = price == ForfeitPrice::WorstCost;
            notices.push(CheckNotice::UnknownScores { candidate, are_costs });
        }
        notices
    }
}
