//! Against a stored run: today's games beside those that were played on the same deals.

use std::collections::BTreeMap;

use super::{CANDIDATE, Comparison, DealResult, Judge, Shortlist, Side, rows};
use crate::base::error::{Error, Result};
use crate::base::format::{count, plural, short};
use crate::jobs::check::basis::{Basis, fingerprint};
use crate::jobs::check::{Exhibit, Finding, Outcome};
use crate::model::{Fingerprint, GameResult};
use crate::play::Played;

/// A stored run's games: by deal and in today's order, with today's numbers for the agents.
pub type Deals = BTreeMap<u32, Vec<GameResult>>;

/// With no traces to compare, equal results could be chance until there are this many deals.
const DEALS_WITHOUT_TRACES: usize = 30;

pub struct Rematch {
    /// None for a round robin, in which one agent's gain is another's loss.
    comparison: Option<Comparison>,
    stored: Deals,
    agents: Vec<String>,
    basis: Basis,
    /// Whether a stored forfeit is a lost game like any other.
    pub counts_forfeits: bool,
    /// Why changed games can't be put down to the candidate, if something else has changed too.
    pub confounder: Option<Error>,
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
        stored: Deals,
        agents: Vec<String>,
        basis: Basis,
    ) -> Self {
        Self {
            comparison,
            stored,
            agents,
            basis,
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
            && self.deals == self.stored.len()
            && (!self.untraced || self.deals >= DEALS_WITHOUT_TRACES)
    }
}

/// Adds a deal's games to a comparison, and returns how much worse the candidate does today.
pub fn compare_with_stored<'a>(
    comparison: &mut Comparison,
    today: impl Iterator<Item = &'a GameResult> + Clone,
    stored: &[GameResult],
) -> f64 {
    let then = fingerprint(stored, CANDIDATE).map(|then| then.for_side(1));
    let now = fingerprint(today.clone(), CANDIDATE);
    comparison.add(DealResult {
        candidate: Side::of(today, CANDIDATE, comparison.basis),
        baseline: Side::of(stored.iter(), CANDIDATE, comparison.basis),
        games: stored.len() as u64,
        fingerprint: Fingerprint::join(now, then),
    })
}

/// What each seat got out of a game.
fn outcome(game: &GameResult, basis: Basis) -> impl Iterator<Item = f64> {
    (0..game.seats.len()).map(move |seat| basis.value(game, seat))
}

fn describe(agents: &[String], now: &GameResult, then: &GameResult, basis: Basis) -> String {
    let names: Vec<_> = now.agents().map(|agent| agents[usize::from(agent)].as_str()).collect();
    let who = names.join(if names.len() == 2 { " against " } else { ", " });
    let separator = if basis.is_by_wins() { "-" } else { " / " };
    let result = |game| outcome(game, basis).map(short).collect::<Vec<_>>().join(separator);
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

impl Judge for Rematch {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        let Some(stored) = deal[0].result.deal.and_then(|deal| self.stored.get(&deal)) else {
            return false;
        };
        let basis = self.basis;
        self.deals += 1;
        self.games += deal.len() as u64;
        for (now, then) in rows(deal).zip(stored) {
            let is_same = now.trace == then.trace
                && (now.is_forfeit() && then.is_forfeit() && !basis.is_by_wins()
                    || outcome(now, basis).eq(outcome(then, basis)));
            self.untraced |= now.trace.is_none();
            self.changed += u64::from(!is_same);
            if !is_same && shortlist.pinned.is_none() {
                let what = describe(&self.agents, now, then, basis);
                shortlist.pinned =
                    Some(Exhibit::new(now, &format!("the first that differs; {what}")));
            }
        }
        let forfeit = stored.iter().find(|row| row.is_forfeit() && !self.counts_forfeits);
        self.forfeit = forfeit.map(|row| row.id);
        let Some(comparison) = &mut self.comparison else {
            return self.changed > 0 || self.forfeit.is_some();
        };
        let regret = compare_with_stored(comparison, rows(deal), stored);
        let merit = |game| basis.scoring.sign() * basis.mean([game], CANDIDATE);
        let drops = rows(deal).zip(stored).map(|(now, then)| (merit(then) - merit(now), now, then));
        if let Some((_, now, then)) = drops.max_by(|a, b| a.0.total_cmp(&b.0)) {
            shortlist.offer(regret, now, || describe(&self.agents, now, then, basis));
        }
        // While nothing has changed, playing on can prove more than the test could.
        self.changed > 0 && (self.confounder.is_some() || comparison.is_settled())
            || self.forfeit.is_some()
    }

    fn comparison(&mut self) -> Option<&mut Comparison> {
        self.comparison.as_mut()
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
        if let Some(error) = self.confounder.as_ref().filter(|_| self.changed > 0) {
            return Err(error.clone());
        }
        let tested =
            self.comparison.as_ref().filter(|_| !self.is_unchanged() && self.forfeit.is_none());
        tested.map_or(Ok(()), Comparison::objection)
    }
}
