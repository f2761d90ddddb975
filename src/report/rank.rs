//! From tallied games to a [`Summary`]: which agents are ranked, and in which way.

use serde_json::Value;
use topseed_games::suggest;

use super::warnings::{self, Forfeits};
use super::{About, Observations, Summary, Unranked, findings, lost_deals};
use crate::base::error::{Error, Result, bail};
use crate::base::names::one_line;
use crate::model::{AgentId, RankBy, Results, Roster, Scoring, VersusGames};
use crate::stats::{self, Kind, Ranking, Standing};

pub fn summarise(
    mut results: Results,
    roster: &Roster,
    about: &About,
) -> Result<(Summary, Observations)> {
    let kind = kind(&results, about)?;
    let field = field(roster, about)?;
    let rank_by = match kind {
        Kind::Solo => RankBy::Score,
        Kind::Versus => about.rank_by.unwrap_or_default(),
    };
    let anchor = anchor(roster, &field, about, rank_by)?;
    let scoring = match kind {
        Kind::Solo => about.scoring,
        Kind::Versus => {
            let has_costs = about.scoring.lower_is_better || results.versus.has_costs;
            Scoring { lower_is_better: has_costs && rank_by == RankBy::Score, ..Scoring::default() }
        }
    };
    if let Some(score) = scoring.failure_score {
        results.forfeit_solo_games(score);
    }
    let forfeits = forfeits(&results, roster, &field);
    let self_play = results.self_play;
    let mut ranking = match kind {
        Kind::Solo => rank_solo(results, roster, &field, about)?,
        Kind::Versus => rank_versus(results.versus, roster, &field, anchor, about, scoring)?,
    };
    for standing in &mut ranking.standings {
        add_costs(standing, &forfeits, about);
        add_swept_values(standing, about);
    }

    let unranked = about.unranked.iter().cloned();
    let mut summary = Summary {
        format: 1,
        game: about.game.clone(),
        kind,
        games: ranking.games,
        standings: std::mem::take(&mut ranking.standings),
        pairs: std::mem::take(&mut ranking.pairs),
        warnings: Vec::new(),
        findings: Vec::new(),
        missing: about.missing,
        unranked: unranked.map(|(agent, reason)| Unranked { agent, reason }).collect(),
        anchor: about.anchor.clone(),
        first_seat: ranking.first_seat,
        lower_is_better: scoring.lower_is_better,
        relative: scoring.relative,
        seats: ranking.seats,
        rank_by,
        by_seat: std::mem::take(&mut ranking.by_seat),
        slices: Vec::new(),
        worst_deals: Vec::new(),
    };
    if let Some(name) = &about.anchor
        && summary.standing(name).is_none_or(|standing| standing.games == 0)
    {
        if about.missing == 0 {
            bail!(
                "--anchor: `{name}` has no games among the agents that are ranked; anchor one that has"
            );
        }
        // A run that was stopped early must still get its reports.
        summary.anchor = None;
    }
    summary.warnings = warnings::warnings(&summary, &ranking, about, &forfeits, self_play);
    summary.findings = findings::findings(&summary, &ranking);
    if kind == Kind::Solo {
        summary.worst_deals = lost_deals::find(&summary, &ranking.observations);
    }
    Ok((summary, ranking.observations))
}

/// Finds a mistake in `--anchor` before any game is played.
pub fn check_anchor(roster: &Roster, about: &About) -> Result<()> {
    let rank_by = if about.solo { RankBy::Score } else { about.rank_by.unwrap_or_default() };
    anchor(roster, &[], about, rank_by).map(drop)
}

fn rank_solo(
    results: Results,
    roster: &Roster,
    field: &[AgentId],
    about: &About,
) -> Result<Ranking> {
    let mut scores = results.solo.iter().flat_map(|games| &games.scores);
    if about.scoring.relative && scores.any(|score| !score.has_deal()) {
        bail!(
            "a relative ranking compares scores deal by deal, but some games have no deal; add a `deal` column"
        );
    }
    Ok(stats::rank_solo(results.solo, roster, field, about.scoring, about.luck))
}

fn rank_versus(
    mut games: VersusGames,
    roster: &Roster,
    field: &[AgentId],
    anchor: Option<usize>,
    about: &About,
    scoring: Scoring,
) -> Result<Ranking> {
    if field.len() == 1 && !about.only.is_empty() {
        bail!("--only: agents that meet are ranked by the games among them; name at least two");
    }
    if games.has_overflowed() {
        bail!("these games have more seats in all than the limit of 2^32; report fewer at a time");
    }
    let rank_by = about.rank_by.unwrap_or_default();
    if rank_by == RankBy::Score && games.has_bare_order {
        bail!("--rank-by score: some of these games give only who finished ahead; rank by wins");
    }
    games.arrange(field);
    let names: Vec<_> = field.iter().map(|&id| roster.name(id)).collect();
    let mut ranking = match rank_by {
        RankBy::Wins => stats::rank_by_wins(&games, &names, anchor, about.luck),
        RankBy::Score => stats::rank_by_score(&games, &names, scoring.sign(), about.luck),
    };
    if about.keeps_observations && rank_by == RankBy::Wins {
        ranking.observations = stats::suite::shares_of_points(&games, &names, &ranking.standings);
    }
    ranking.disagreement = stats::disagreement(&games, &names, &ranking, rank_by);
    Ok(ranking)
}

fn kind(results: &Results, about: &About) -> Result<Kind> {
    let has_solo = !results.solo.is_empty();
    let has_versus = !results.versus.is_empty() || results.self_play > 0;
    if has_solo && has_versus {
        bail!("these results mix solo games with games of several seats; report them apart");
    }
    let is_solo = has_solo || about.solo && !has_versus;
    if is_solo && about.rank_by == Some(RankBy::Wins) {
        bail!("--rank-by wins: a solo game has no winner; leave it out");
    }
    Ok(if is_solo { Kind::Solo } else { Kind::Versus })
}

fn find(roster: &Roster, name: &str, flag: &str) -> Result<AgentId> {
    roster.find(name).ok_or_else(|| {
        let advice = suggest(name, roster.agents());
        Error::new(format!("unknown agent `{}`; {advice}", one_line(name))).at(flag)
    })
}

/// The agents to rank, in the order of their names.
fn field(roster: &Roster, about: &About) -> Result<Vec<AgentId>> {
    let mut field = match &about.only[..] {
        [] => (0..roster.agents().len() as AgentId).collect(),
        only => only.iter().map(|name| find(roster, name, "--only")).collect::<Result<Vec<_>>>()?,
    };
    field.retain(|&id| about.unranked.iter().all(|(agent, _)| agent != roster.name(id)));
    field.sort_by_key(|&id| roster.name(id));
    field.dedup();
    Ok(field)
}

/// The anchor's place in the field.
fn anchor(
    roster: &Roster,
    field: &[AgentId],
    about: &About,
    rank_by: RankBy,
) -> Result<Option<usize>> {
    let Some(name) = &about.anchor else { return Ok(None) };
    let anchor = find(roster, name, "--anchor")?;
    if rank_by == RankBy::Score {
        bail!(
            "--anchor: a solo game, or a ranking by score, has no ratings to anchor; leave it out"
        );
    }
    Ok(field.iter().position(|&id| id == anchor))
}

/// The forfeits in games within `field`.
fn forfeits<'a>(results: &Results, roster: &'a Roster, field: &[AgentId]) -> Forfeits<'a> {
    let mut ranked = vec![false; roster.agents().len()];
    field.iter().for_each(|&id| ranked[usize::from(id)] = true);
    let mut forfeits = Forfeits::new();
    for (&(agent, opponent, cause), &games) in &results.forfeits {
        if [agent].into_iter().chain(opponent).all(|id| ranked[usize::from(id)]) {
            *forfeits.entry(roster.name(agent)).or_default().entry(cause).or_default() += games;
        }
    }
    forfeits
}

/// Numbers, `true` and `false` are not quoted.
fn add_swept_values(standing: &mut Standing, about: &About) {
    for (option, text) in about.swept.get(&standing.agent).into_iter().flatten() {
        let value =
            text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        standing.sweep.insert(option.clone(), value.unwrap_or_else(|| text.as_str().into()));
    }
}

fn add_costs(standing: &mut Standing, forfeits: &Forfeits, about: &About) {
    standing.faults =
        forfeits.get(standing.agent.as_str()).map_or(0, |causes| causes.values().sum());
    if let Some(effort) = about.effort.get(&standing.agent).filter(|effort| effort.moves > 0) {
        standing.us_per_move = Some(effort.micros_per_move());
        standing.work_per_move = Some(effort.work as f64 / effort.moves as f64);
    }
}
