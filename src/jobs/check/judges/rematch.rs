//! `--against`: compares today's games with the stored games of the same deals.

use super::{CANDIDATE, ComparedDeal, Comparison, Conclusion, Judge, Shortlist, StoredGames, rows};
use crate::base::error::{Error, Result};
use crate::base::format::{count, plural, short};
use crate::base::notice::CheckNotice;
use crate::jobs::check::{Exhibit, Finding, Outcome};
use crate::model::{GameResult, Objective, Prices};
use crate::play::Played;

/// With no traces to compare, equal results could be chance until there are this many deals.
const DEALS_WITHOUT_TRACES: u64 = 30;

pub struct RematchJudge {
    /// None for a round robin, in which one agent's gain is another's loss.
    comparison: Option<Comparison>,
    stored: StoredGames,
    agents: Vec<String>,
    /// Those of a round robin. A comparison has its own.
    prices: Prices,
    /// Whether a stored forfeit is a lost game like any other.
    pub counts_forfeits: bool,
    /// Something else that has changed too, so that changed games can't be blamed on the candidate.
    pub confounder: Option<Error>,
    deals: u64,
    games: u64,
    changed: u64,
    untraced: bool,
    /// The id of a stored game that was forfeited.
    forfeit: Option<u64>,
}

impl RematchJudge {
    pub fn new(
        comparison: Option<Comparison>,
        stored: StoredGames,
        agents: Vec<String>,
        objective: Objective,
    ) -> Self {
        Self {
            comparison,
            stored,
            agents,
            prices: Prices::new(objective),
            counts_forfeits: false,
            confounder: None,
            deals: 0,
            games: 0,
            changed: 0,
            untraced: false,
            forfeit: None,
        }
    }

    fn is_unchanged(&self) -> bool {
        self.changed == 0
            && self.games == self.stored.count()
            && (!self.untraced || self.deals >= DEALS_WITHOUT_TRACES)
    }
}

/// What each seat got out of a game.
fn outcome(game: &GameResult, objective: Objective) -> impl Iterator<Item = f64> {
    let seats = 0..game.seats.len();
    seats.map(move |seat| if objective.is_by_wins() { game.value(seat) } else { game.score(seat) })
}

fn describe(
    agents: &[String],
    now: &GameResult,
    then: &GameResult,
    objective: Objective,
) -> String {
    let names: Vec<_> = now.agents().map(|agent| agents[usize::from(agent)].as_str()).collect();
    let who = names.join(if names.len() == 2 { " against " } else { ", " });
    let separator = if objective.is_by_wins() { "-" } else { " / " };
    let result = |game| outcome(game, objective).map(short).collect::<Vec<_>>().join(separator);
    format!("{who} ended at {}, and stored game {} at {}", result(now), then.id, result(then))
}

fn untestable_round_robin() -> Finding {
    let advice = "One agent's gain is another's loss there. Name the agents to judge in \
                  `gauntlet`, or accept the change with --update.";
    Finding {
        name: "the round robin against its stored run".into(),
        sentence: "the round robin can't be shown to equal its stored run.".into(),
        evidence: vec![advice.into()],
        ..Finding::default()
    }
}

impl Judge for RematchJudge {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        let Some(stored) = deal[0].result.deal.and_then(|deal| self.stored.deal(deal)) else {
            return false;
        };
        let objective = self.prices.objective();
        self.deals += 1;
        self.games += deal.len() as u64;
        for (now, then) in rows(deal).zip(&stored) {
            let is_same = now.trace == then.trace
                && now.is_forfeit() == then.is_forfeit()
                && (now.is_forfeit() && !objective.is_by_wins()
                    || outcome(now, objective).eq(outcome(then, objective)));
            self.untraced |= now.trace.is_none();
            self.changed += u64::from(!is_same);
            if !is_same && shortlist.pinned.is_none() {
                let what = describe(&self.agents, now, then, objective);
                shortlist.pinned =
                    Some(Exhibit::new(now, &format!("the first that differs; {what}")));
            }
        }
        let forfeit = stored.iter().find(|row| row.is_forfeit() && !self.counts_forfeits);
        self.forfeit = forfeit.map(|row| row.id);
        let Some(comparison) = &mut self.comparison else {
            return self.changed > 0 || self.forfeit.is_some();
        };
        let both = ComparedDeal::against_stored(rows(deal), &stored, objective);
        let [today, then] = comparison.add(both, rows(deal).chain(&stored));
        let regret = objective.sign() * (then - today);
        let merit = |game| objective.sign() * comparison.prices.mean([game], CANDIDATE);
        let drops =
            rows(deal).zip(&stored).map(|(now, then)| (merit(then) - merit(now), now, then));
        if let Some((_, now, then)) = drops.max_by(|a, b| a.0.total_cmp(&b.0)) {
            shortlist.offer(regret, now, || describe(&self.agents, now, then, objective));
        }
        // While nothing has changed, playing on can prove more than the test could.
        self.changed > 0 && (self.confounder.is_some() || comparison.is_settled())
            || self.forfeit.is_some()
    }

    fn comparison(&mut self) -> Option<&mut Comparison> {
        self.comparison.as_mut()
    }

    fn prices(&self) -> &Prices {
        self.comparison.as_ref().map_or(&self.prices, |comparison| &comparison.prices)
    }

    fn conclude(&self) -> Conclusion {
        let who = if self.comparison.is_some() { &self.agents[0] } else { "the round robin" };
        let mut conclusion = match &self.comparison {
            Some(comparison) => comparison.conclude(),
            None => {
                let finding = Finding { games: self.games, ..untestable_round_robin() };
                Conclusion::new(who, finding, Vec::new())
            }
        };
        let games = plural(self.games, "game");
        if let Some(game) = self.forfeit {
            conclusion.add([CheckNotice::StoredForfeit { game }]);
        } else if self.is_unchanged() {
            let same = if self.untraced { "results" } else { "moves" };
            let finding = Finding {
                outcome: Outcome::Pass,
                sentence: format!("{who} is unchanged, with the stored {same} in all {games}."),
                evidence: Vec::new(),
                unchanged: true,
                ..conclusion.finding
            };
            return Conclusion::new(who, finding, Vec::new());
        } else if self.comparison.is_none() && self.changed > 0 {
            conclusion.finding.sentence =
                format!("{who} differs from its stored run within {games}.");
        } else {
            conclusion
                .finding
                .evidence
                .push(format!("Changed: {} of {games}.", count(self.changed)));
            let stored = self.stored.count();
            if self.changed == 0 && self.games < stored {
                conclusion.add([CheckNotice::StoredGamesLeft { stored }]);
            }
        }
        conclusion
    }

    fn objection(&self) -> Result<()> {
        if let Some(error) = self.confounder.as_ref().filter(|_| self.changed > 0) {
            return Err(error.clone());
        }
        let tested =
            self.comparison.as_ref().filter(|_| !self.is_unchanged() && self.forfeit.is_none());
        tested.map_or(Ok(()), Comparison::objection)
    }
}
