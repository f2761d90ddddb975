//! Forfeits in games that were played elsewhere: they count, but nobody passes by one.

use super::BASELINE;
use crate::base::format::plural;
use crate::gate::judges::CANDIDATE;
use crate::gate::{Finding, Outcome};
use crate::model::{GameResult, Scoring};

/// Scores them as the standings do, since a game that is given up has run up few costs.
pub fn charge(rows: &mut [GameResult], scoring: Scoring) {
    let worst = rows.iter().map(|row| row.value(0)).fold(f64::MIN, f64::max);
    for seat in rows.iter_mut().flat_map(|row| &mut row.seats).filter(|seat| seat.fault.is_some()) {
        seat.score = scoring.forfeit(seat.score, worst);
    }
}

/// A pass must not rest on the baseline's forfeits, nor on costs that are unknown. `earned` gives
/// the outcome without the former.
pub fn weigh(
    finding: &mut Finding,
    candidate: &str,
    rows: &[GameResult],
    scoring: Scoring,
    earned: impl FnOnce() -> Outcome,
) {
    let forfeits @ 1.. = rows.iter().filter(|row| row.is_forfeit()).count() as u64 else { return };
    let worth = match scoring {
        Scoring { relative: true, .. } => "with no share",
        Scoring { lower_is_better: true, .. } => "at the worst cost of any game",
        _ => "as scored",
    };
    finding.evidence.push(format!("Counted {worth}: {}.", plural(forfeits, "forfeit")));
    let has_forfeited = |agent| rows.iter().any(|row| row.forfeited_by(agent));
    let doubt = if scoring.sign() < 0.0 && has_forfeited(CANDIDATE) {
        "forfeited games, whose true costs are unknown"
    } else if has_forfeited(BASELINE) && earned() != Outcome::Pass {
        "passes only thanks to forfeits"
    } else {
        return;
    };
    finding.withhold_pass("With them", format!("{candidate} {doubt}."));
}
