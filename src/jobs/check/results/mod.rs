//! One look at games that were played elsewhere.

mod samples;
mod source;

use std::path::Path;

use self::samples::{Sample, Samples};
use self::source::{Source, Tasks};
use super::forfeits::Forfeits;
use super::judges::{BASELINE, CANDIDATE, Comparison, Duel, Shortlist};
use super::{Finding, Outcome, Request, Saving, Verdict, saving};
use crate::base::error::{Result, bail};
use crate::base::format::{count, plural};
use crate::base::limits::SEATS;
use crate::config::{Config, ForfeitRule, Named};
use crate::import::Reading;
use crate::model::{AgentId, GameResult};

/// A match that is stopped leaves a few games unfinished: one in so many is no cause for doubt.
const GAMES_FOR_AN_UNFINISHED: u64 = 50;

impl Request {
    /// Judges a results file or a run folder. `config` says only how scores are read.
    pub fn judge_results(
        &self,
        path: &Path,
        reading: Reading,
        agents: &[Named; 2],
        config: &Config,
    ) -> Result<Verdict> {
        let Tasks { sources, unplayed, warnings } = Tasks::read(path, reading, agents, config)?;
        let tasks = sources.len();
        let mut findings = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let mut finding = self.judge_source(source, tasks)?;
            if let Some(folder) = &source.folder {
                saving::add_replays(&mut finding, folder);
            }
            if let Saving::In(root, _) = &self.saving {
                saving::add_chart(&mut finding, &saving::folder_of(root, index, tasks))?;
            }
            findings.push(finding.on_task(source.task.as_deref()));
        }
        findings.extend(unplayed);
        Ok(Verdict::new(findings, warnings))
    }

    /// One of so many `tasks`.
    fn judge_source(&self, source: &Source, tasks: usize) -> Result<Finding> {
        let Source { names, rows, basis, .. } = source;
        let samples = Samples::of(rows, *basis);
        if samples.all.is_empty() {
            let [candidate, baseline] = names;
            let file = source.path.display();
            bail!(
                "{file}: {candidate} and {baseline} have no game or deal in common; name two that do"
            );
        }
        let games_per_deal = if samples.are_pairs {
            2
        } else if basis.seats > 2 {
            basis.seats
        } else {
            1
        };
        let mut fresh =
            Comparison::head_to_head(names.clone(), &self.criteria, *basis, games_per_deal)?;
        fresh.share_risk(tasks);
        let (whole, shortlist) = compare(&fresh, samples.all.iter());
        whole.objection()?;
        let mut finding = whole.conclude();
        if !basis.is_solo() && !samples.are_pairs {
            weigh_seats(&mut finding, rows);
        }
        note_replays(&mut finding, &samples, basis.seats);
        weigh_gaps(&mut finding, source, &samples);
        self.weigh_forfeits(&mut finding, source, || {
            let is_gift = |row: &&GameResult| row.forfeited_by(BASELINE);
            let earned = samples.all.iter().filter(|sample| !sample.iter().any(is_gift));
            compare(&fresh, earned).0.outcome()
        });
        source.doubts.apply(&mut finding);
        finding.exhibits = shortlist.exhibits(finding.outcome);
        for exhibit in &mut finding.exhibits {
            exhibit.set_input(exhibit.deal.and_then(|deal| source.inputs.get(&deal).cloned()));
        }
        finding.matchup =
            Some(super::history::of_results(names, source.task.as_deref(), *basis).into());
        Ok(finding)
    }

    /// Unless a user has chosen a rule, forfeits count, but nobody passes by one. `earned` gives
    /// the outcome without the baseline's.
    fn weigh_forfeits(&self, finding: &mut Finding, source: &Source, earned: impl Fn() -> Outcome) {
        let [candidate, baseline] = &source.names;
        let by = |agent| source.rows.iter().filter(|row| row.forfeited_by(agent)).count() as u64;
        let forfeits = Forfeits { by_candidate: by(CANDIDATE), by_others: by(BASELINE) };
        let rule = self.criteria.forfeits;
        if rule == Some(ForfeitRule::Fail) && forfeits.by_candidate + forfeits.by_others > 0 {
            let culprit = if forfeits.by_candidate > 0 { candidate } else { baseline };
            return forfeits.rule(finding, candidate, culprit, source.rows.len() as u64);
        }
        forfeits.weigh(finding, candidate, source.basis, rule.is_some());
        if rule.is_none() && forfeits.by_others > 0 && earned() != Outcome::Pass {
            let sentence = format!("{candidate} passes only thanks to forfeits.");
            finding.withhold_pass("With them", sentence);
        }
    }
}

fn compare<'a>(
    fresh: &Comparison,
    samples: impl Iterator<Item = &'a Sample<'a>>,
) -> (Comparison, Shortlist) {
    let mut duel = Duel(fresh.clone());
    let mut shortlist = Shortlist::default();
    samples.for_each(|sample| duel.add(sample.iter().copied(), &mut shortlist));
    (duel.0, shortlist)
}

/// Unless the two took turns in the seats, nothing cancels the advantage of one.
fn weigh_seats(finding: &mut Finding, rows: &[GameResult]) {
    if rows.iter().all(|row| row.seats.len() == 2) {
        let first = rows.iter().filter(|row| row.seats[0].agent == CANDIDATE).count() as u64;
        let note =
            format!("The games are not in pairs; the candidate sat first in {}.", count(first));
        finding.evidence.insert(0, note);
    }
    let [own, other] = [CANDIDATE, BASELINE].map(|agent| games_by_seat(rows, agent));
    let in_common: f64 = own.iter().zip(other).map(|(own, other)| own.min(other)).sum();
    if 2.0 * in_common < rows.len() as f64 {
        let sentence = "the seats are so uneven that strength is mixed up with the seat's; \
                        play games with the seats swapped.";
        finding.withhold_pass("As they sat", sentence.into());
    }
}

/// A game in which an agent has several seats is shared out among them.
fn games_by_seat(rows: &[GameResult], agent: AgentId) -> [f64; SEATS] {
    let mut games = [0.0; SEATS];
    for row in rows {
        let share = 1.0 / row.seats_of(agent).count() as f64;
        row.seats_of(agent).for_each(|seat| games[seat] += share);
    }
    games
}

fn note_replays(finding: &mut Finding, samples: &Samples, seats: usize) {
    let usual = if samples.are_pairs || seats == 1 { 2 } else { 1 };
    if seats <= 2 && samples.all.iter().any(|sample| sample.len() > usual) {
        finding.evidence.push(format!(
            "Replays of a deal or a run are averaged, so {} count as {}.",
            plural(finding.games, "game"),
            plural(samples.all.len() as u64, "observation")
        ));
    }
}

/// The games that are missing may be the very ones on which the candidate broke.
fn weigh_gaps(finding: &mut Finding, source: &Source, samples: &Samples) {
    let [candidate, baseline] = &source.names;
    let unmatched = source.rows.len() as u64 - finding.games;
    if unmatched > 0 {
        let games = plural(unmatched, "game");
        finding.evidence.push(format!("Left out for want of a partner: {games}."));
    }
    let allowed = if source.basis.is_solo() { 0 } else { finding.games / GAMES_FOR_AN_UNFINISHED };
    let gap = if samples.unanswered > 0 {
        format!("no score on {} that {baseline} played", plural(samples.unanswered, "deal"))
    } else if source.unscored > allowed {
        format!("no result in {}", plural(source.unscored, "game"))
    } else {
        return;
    };
    let sentence = format!("{candidate} has {gap}, which could hide a fault.");
    finding.withhold_pass("On the others", sentence);
    finding.evidence.push(format!(
        "Since {candidate} has {gap}, it can't pass. Play them, or leave them out of the results."
    ));
}
