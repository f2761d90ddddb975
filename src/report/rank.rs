//! From a [`Ranking`] to the [`Summary`] that is published of it.

use serde_json::Value;

use super::{About, Observations, Summary, Unranked, findings, lost_deals, warnings};
use crate::base::error::Result;
use crate::model::{Results, Roster};
use crate::stats::{self, Kind, RankOptions, Standing};

pub fn summarise(
    results: Results,
    roster: &Roster,
    about: &About,
) -> Result<(Summary, Observations)> {
    let mut ranking = stats::rank(results, roster, &options(about))?;
    let objective = ranking.objective;
    let kind = if objective.is_solo() { Kind::Solo } else { Kind::Versus };
    for standing in &mut ranking.standings {
        add_effort(standing, about);
        add_swept_values(standing, about);
    }

    let warnings = warnings::warnings(&ranking, about);
    let unranked = about.unranked.iter().cloned();
    let mut summary = Summary {
        format: 1,
        game: about.game.clone(),
        kind,
        games: ranking.games,
        standings: std::mem::take(&mut ranking.standings),
        pairs: std::mem::take(&mut ranking.pairs),
        warnings,
        findings: Vec::new(),
        missing: about.missing,
        unranked: unranked.map(|(agent, reason)| Unranked { agent, reason }).collect(),
        anchor: ranking.anchor.clone(),
        first_seat: ranking.first_seat,
        lower_is_better: objective.scoring().lower_is_better && !objective.is_by_wins(),
        relative: objective.is_by_share(),
        seats: objective.sides(),
        rank_by: objective.rank_by(),
        by_seat: std::mem::take(&mut ranking.by_seat),
        slices: Vec::new(),
        worst_deals: Vec::new(),
    };
    summary.findings = findings::findings(&summary, &ranking);
    if kind == Kind::Solo {
        summary.worst_deals = lost_deals::find(&summary, &ranking.observations);
    }
    Ok((summary, ranking.observations))
}

/// Finds a mistake in `--anchor` before any game is played.
pub fn check_anchor(roster: &Roster, about: &About) -> Result<()> {
    options(about).check_anchor(roster)
}

fn options(about: &About) -> RankOptions {
    RankOptions {
        scoring: about.scoring,
        rank_by: about.rank_by,
        solo: about.solo,
        luck: about.luck,
        seats_alike: about.seats_alike,
        has_outside_scores: !about.has_own_loop(),
        anchor: about.anchor.clone(),
        only: about.only.clone(),
        excluded: about.unranked.iter().map(|(agent, _)| agent.clone()).collect(),
        is_incomplete: about.missing > 0,
        keeps_observations: about.keeps_observations,
    }
}

/// Numbers, `true` and `false` are not quoted.
fn add_swept_values(standing: &mut Standing, about: &About) {
    for (option, text) in about.swept.get(&standing.agent).into_iter().flatten() {
        let value =
            text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        standing.sweep.insert(option.clone(), value.unwrap_or_else(|| text.as_str().into()));
    }
}

fn add_effort(standing: &mut Standing, about: &About) {
    if let Some(effort) = about.effort.get(&standing.agent).filter(|effort| effort.moves > 0) {
        standing.us_per_move = Some(effort.micros_per_move());
        standing.work_per_move = Some(effort.work as f64 / effort.moves as f64);
    }
}
