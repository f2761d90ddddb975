//! Against a stored run: today's games beside those that were played on the same deals.

use std::collections::BTreeMap;

use super::{CANDIDATE, Comparison, Judge, Shortlist, mean_score, rows};
use crate::base::error::Result;
use crate::base::format::{count, plural, short};
use crate::gate::{Exhibit, Finding, Outcome};
use crate::model::GameResult;
use crate::play::Played;

/// With no traces to compare, equal results could be chance until there are this many deals.
const DEALS_WITHOUT_TRACES: usize = 30;

pub struct Rematch {
    /// None for a round robin, in which one agent's gain is another's loss.
    comparison: Option<Comparison>,
    /// By deal and in today's order, with today's numbers for the agents and the stored ids.
    stored: BTreeMap<u32, Vec<GameResult>>,
    agents: Vec<String>,
    deals: usize,
    games: u64,
    changed: u64,
    untraced: bool,
    /// The id of a stored game that was forfeited.
    forfeit: Option<u64>,
}

impl Rematch {
    pub fn new(
        comparison: Option<Comparison>,
        stored: BTreeMap<u32, Vec<GameResult>>,
        agents: Vec<String>,
    ) -> Self {
        let (deals, games, changed, untraced, forfeit) = Default::default();
        Self { comparison, stored, agents, deals, games, changed, untraced, forfeit }
    }

    fn is_unchanged(&self) -> bool {
        self.changed == 0
            && self.deals == self.stored.len()
            && (!self.untraced || self.deals >= DEALS_WITHOUT_TRACES)
    }
}

fn describe(agents: &[String], now: &GameResult, then: &GameResult) -> String {
    let names: Vec<_> = now.agents().map(|agent| agents[usize::from(agent)].as_str()).collect();
    let result = |row: &GameResult| match row.is_solo() {
        true => short(row.value(0)),
        false => format!("{}-{}", row.value(0), row.value(1)),
    };
    let (who, id) = (names.join(" against "), then.id);
    format!("{who} ended at {}, and stored game {id} at {}", result(now), result(then))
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

impl Judge for Rematch {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        let Some(stored) = deal[0].result.deal.and_then(|deal| self.stored.get(&deal)) else {
            return false;
        };
        self.deals += 1;
        self.games += deal.len() as u64;
        for (now, then) in rows(deal).zip(stored) {
            self.untraced |= now.trace.is_none();
            self.changed += u64::from((now.trace, now.value(0)) != (then.trace, then.value(0)));
            if self.changed > 0 && shortlist.pinned.is_none() {
                let what = format!("the first that differs; {}", describe(&self.agents, now, then));
                shortlist.pinned = Some(Exhibit::new(now, &what));
            }
        }
        self.forfeit = stored.iter().find(|row| row.is_forfeit()).map(|row| row.id);
        let Some(comparison) = &mut self.comparison else {
            return self.changed > 0 || self.forfeit.is_some();
        };
        let regret = comparison.add(rows(deal), mean_score(stored.iter()), mean_score(rows(deal)));
        let drop = |(now, then): &(&GameResult, &GameResult)| {
            then.value_of(CANDIDATE) - now.value_of(CANDIDATE)
        };
        if let Some((now, then)) = rows(deal).zip(stored).max_by(|a, b| drop(a).total_cmp(&drop(b)))
        {
            shortlist.offer(regret, now, || describe(&self.agents, now, then));
        }
        // While nothing has changed, playing on can prove more than the test could.
        self.changed > 0 && comparison.is_settled() || self.forfeit.is_some()
    }

    fn llr(&self) -> Option<f64> {
        self.comparison.as_ref().map(Comparison::llr)
    }

    fn conclude(&self) -> Finding {
        let mut finding = match &self.comparison {
            Some(comparison) => comparison.conclude(),
            None => Finding { games: self.games, ..untestable_round_robin() },
        };
        let who = if self.comparison.is_some() { &self.agents[0] } else { "the round robin" };
        let games = plural(self.games, "game");
        if let Some(id) = self.forfeit {
            let sentence = format!("{who} can't be judged, since stored game {id} was forfeited.");
            finding.overrule(Outcome::Inconclusive, sentence);
            finding.evidence = vec!["Store a run without forfeits, with --update.".into()];
            finding.spoiled = true;
        } else if self.is_unchanged() {
            let same = if self.untraced { "results" } else { "moves" };
            let sentence = format!("{who} is unchanged, with the stored {same} in all {games}.");
            finding.overrule(Outcome::Pass, sentence);
            (finding.unchanged, finding.evidence) = (true, Vec::new());
        } else if self.comparison.is_none() && self.changed > 0 {
            finding.sentence = format!("{who} differs from its stored run within {games}.");
        } else {
            finding.evidence.push(format!("Changed: {} of {games}.", count(self.changed)));
            if self.changed == 0 && self.deals < self.stored.len() {
                let stored = count(self.stored.values().map(Vec::len).sum::<usize>() as u64);
                let fix = format!(
                    "All {stored} stored games could show that it is unchanged; raise --max-games."
                );
                finding.evidence.push(fix);
            } else if finding.more_games.is_some() && self.deals == self.stored.len() {
                let fix = "The stored deals are the budget. Raise `games` and --update with the old code, or accept the change with --update.";
                finding.evidence.push(fix.into());
            }
        }
        finding
    }

    fn objection(&self) -> Result<()> {
        let tested =
            self.comparison.as_ref().filter(|_| !self.is_unchanged() && self.forfeit.is_none());
        tested.map_or(Ok(()), Comparison::objection)
    }
}
