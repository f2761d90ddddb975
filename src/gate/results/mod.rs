//! One look at games that were played elsewhere.

mod forfeits;
mod samples;
mod source;

use std::path::Path;

use self::samples::Sample;
use self::source::{Source, Tasks};
use super::judges::{CANDIDATE, Comparison, Duel, Shortlist};
use super::{Finding, Request, Saving, Verdict, saving};
use crate::base::error::{Result, bail};
use crate::base::format::{count, plural};
use crate::config::{Config, Named};
use crate::import::Reading;
use crate::model::{AgentId, GameResult};

const BASELINE: AgentId = 1;

impl Request {
    /// Judges a results file or a run folder. `config` says only how solo scores are read.
    pub fn judge_results(
        &self,
        path: &Path,
        reading: Reading,
        agents: &[Named; 2],
        config: &Config,
    ) -> Result<Verdict> {
        let Tasks { sources, warnings } = Tasks::read(path, reading, agents, config)?;
        let findings = sources.into_iter().map(|source| self.judge_task(path, source, agents));
        Ok(Verdict::new(findings.collect::<Result<_>>()?, warnings))
    }

    fn judge_task(&self, path: &Path, source: Source, agents: &[Named; 2]) -> Result<Finding> {
        let Source { task, mut rows, scoring, doubts } = source;
        let (names, file) = (agents.clone().map(|agent| agent.text), path.display());
        let solo = rows.iter().all(|row| row.is_solo());
        if scoring.relative && rows.iter().any(|row| row.deal.is_none()) {
            bail!("{file}: --relative compares scores deal by deal; add a `deal` column");
        }
        forfeits::charge(&mut rows, scoring);
        samples::arrange(&mut rows);
        let mut samples = if solo { samples::solo(&rows) } else { samples::pairs(&rows) };
        let unpaired = !solo && 4 * samples.len() <= rows.len();
        if unpaired {
            samples = samples::singles(&rows);
        }
        let matched = samples.iter().flatten().flatten().count() as u64;
        samples::drop_replays(&mut samples);
        if samples.is_empty() {
            let [candidate, baseline] = &names;
            bail!(
                "{file}: {candidate} and {baseline} have no game or deal in common; name two that do"
            );
        }
        let fresh = match solo {
            true => Comparison::solo(names, &self.margin, scoring)?,
            false => Comparison::versus(names, &self.margin)?,
        };
        let (whole, shortlist) = compare(&fresh, samples.iter(), solo);
        whole.objection()?;
        let mut finding = whole.conclude();
        if unpaired {
            weigh_seats(&mut finding, &samples);
        }
        for (games, reason) in [
            (rows.len() as u64 - matched, "for want of a partner"),
            (matched - finding.games, "as replays of a deal, which counts once"),
        ] {
            let sentence = || format!("Left out {reason}: {}.", plural(games, "game"));
            finding.evidence.extend((games > 0).then(sentence));
        }
        forfeits::weigh(&mut finding, &agents[0].text, &rows, scoring, || {
            let is_gift = |row: &&GameResult| row.forfeited_by(BASELINE);
            let earned = samples.iter().filter(|sample| !sample.iter().flatten().any(is_gift));
            compare(&fresh, earned, solo).0.outcome()
        });
        doubts.apply(&mut finding);
        finding.exhibits = shortlist.exhibits(finding.outcome);
        if path.is_dir() {
            saving::add_replays(&mut finding, path);
        }
        if let Saving::In(folder, _) = &self.saving {
            saving::add_chart(&mut finding, folder)?;
        }
        if let Some(task) = task {
            finding.name = format!("{task}: {}", finding.name);
            finding.sentence = format!("on {task}, {}", finding.sentence);
        }
        Ok(finding)
    }
}

/// Without pairs, nothing cancels the advantage of a seat.
fn weigh_seats(finding: &mut Finding, singles: &[Sample]) {
    let first =
        singles.iter().filter(|sample| sample[0][0].seats[0].agent == CANDIDATE).count() as u64;
    finding.pentanomial = None;
    finding.evidence[0] = format!(
        "The games are not in pairs, so each counts alone; the candidate sat first in {}.",
        count(first)
    );
    if 4 * first.min(finding.games - first) < finding.games {
        let sentence = "the seats are so uneven that strength is mixed up with the seat's; \
                        play games with the seats swapped.";
        finding.withhold_pass("As they sat", sentence.into());
    }
}

fn compare<'a>(
    fresh: &Comparison,
    samples: impl Iterator<Item = &'a Sample<'a>>,
    solo: bool,
) -> (Comparison, Shortlist) {
    let (mut duel, mut shortlist) = (Duel(fresh.clone()), Shortlist::default());
    for sample in samples {
        match solo {
            true => duel.add_solo(&sample[0], &sample[1], &mut shortlist),
            false => duel.add_match(sample.concat().into_iter(), &mut shortlist),
        }
    }
    (duel.0, shortlist)
}
