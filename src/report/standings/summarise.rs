//! From a [`Ranking`] to the [`Summary`] that is published of it.

use serde_json::Value;

use super::{findings, lost_deals, warnings};
use crate::report::{Provenance, Summary, Unranked};
use crate::stats::{Kind, Ranking, Standing};

pub fn summarise(mut ranking: Ranking, provenance: &Provenance) -> Summary {
    let objective = ranking.objective;
    let kind = if objective.is_solo() { Kind::Solo } else { Kind::Versus };
    for standing in &mut ranking.standings {
        add_effort(standing, provenance);
        add_swept_values(standing, provenance);
    }

    let warnings = warnings::warnings(&ranking, provenance);
    let unranked = provenance.unranked.iter().cloned();
    let mut summary = Summary {
        format: 1,
        game: provenance.game.clone(),
        kind,
        games: ranking.games,
        standings: std::mem::take(&mut ranking.standings),
        pairs: std::mem::take(&mut ranking.pairs),
        warnings,
        findings: Vec::new(),
        missing: provenance.missing,
        workers: provenance.workers.clone(),
        unranked: unranked.map(|(agent, reason)| Unranked { agent, reason }).collect(),
        anchor: ranking.anchor.clone(),
        first_seat: ranking.first_seat,
        lower_is_better: objective.scoring().lower_is_better && !objective.is_by_wins(),
        relative: objective.is_by_share(),
        seats: objective.sides(),
        rank_by: objective.rank_by(),
        by_seat: std::mem::take(&mut ranking.by_seat),
        cross_play: std::mem::take(&mut ranking.cross_play),
        slices: Vec::new(),
        worst_deals: Vec::new(),
        curves: Vec::new(),
    };
    summary.findings = findings::findings(&summary, &ranking, provenance.deals);
    if kind == Kind::Solo {
        summary.worst_deals = lost_deals::find(&summary, &ranking.observations);
    }
    summary
}

/// Numbers, `true` and `false` are not quoted.
fn add_swept_values(standing: &mut Standing, provenance: &Provenance) {
    for (option, text) in provenance.swept.get(&standing.agent).into_iter().flatten() {
        let value =
            text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        standing.sweep.insert(option.clone(), value.unwrap_or_else(|| text.as_str().into()));
    }
}

fn add_effort(standing: &mut Standing, provenance: &Provenance) {
    if let Some(counts) = provenance.counts.get(&standing.agent) {
        standing.counts = counts.per_game(standing.games);
    }
    if let Some(effort) = provenance.effort.get(&standing.agent).filter(|effort| effort.moves > 0) {
        standing.us_per_move = Some(effort.micros_per_move());
        standing.work_per_move = Some(effort.work as f64 / effort.moves as f64);
    }
}
