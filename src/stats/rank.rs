//! From tallied games to a [`Ranking`]: which agents are ranked, and in which way.

use std::collections::BTreeMap;

use topseed_games::suggest;

use super::by_score::{disagreement, rank_by_score};
use super::by_wins::{distinct_share, rank_by_wins};
use super::cells::links;
use super::cross_play::cross_play;
use super::cycles::Nash;
use super::ranking::Ranking;
use super::shared_scores::SharedScores;
use super::solo::rank_solo;
use super::suite::shares_of_points;
use super::zeros::ZeroScoreCounts;
use crate::base::error::{Error, Result, bail};
use crate::base::format::one_line;
use crate::model::{
    AgentId, BySeat, Cause, Objective, RankBy, Results, Roster, Scoring, Seating, VarietySource,
    VersusGames,
};

/// Among up to so many agents, a second ranking is cheap: by Nash where wins form a ring, or by the
/// other of wins and score where the two seem to disagree.
const MOST_AGENTS_WITH_BOTH_RANKINGS: usize = 300;

/// How to rank, and what is known of the games besides their results.
#[derive(Clone, Debug, Default)]
pub struct RankOptions {
    pub scoring: Scoring,
    /// With several seats, wins unless this says otherwise.
    pub rank_by: Option<RankBy>,
    /// Decides the kind of ranking when there are no games.
    pub solo: bool,
    pub luck: VarietySource,
    /// The user says that no seat has an advantage.
    pub seats_alike: bool,
    /// Whether the teams are declared, so that sides that always tie are still rivals.
    pub has_declared_teams: bool,
    /// Whether another program gave the scores, so that 0 or -1 may mark a wrong answer.
    pub has_outside_scores: bool,
    /// The agent whose rating is 0.
    pub anchor: Option<String>,
    /// Ranks only these agents, by the games among them.
    pub only: Vec<String>,
    /// Agents to leave out.
    pub excluded: Vec<String>,
    /// Whether games are still to be played, which may give the anchor its first.
    pub is_incomplete: bool,
    /// Whether the games are a league's, whose pairs may meet later.
    pub is_league: bool,
    /// Whether a ranking by wins keeps each agent's share of the points on each deal.
    pub keeps_observations: bool,
}

impl RankOptions {
    /// Finds a mistake in `--anchor` before any game is played.
    pub fn check_anchor(&self, roster: &Roster) -> Result<()> {
        let objective = Objective::new(if self.solo { 1 } else { 2 }, self.rank_by, self.scoring);
        self.anchor(roster, objective).map(drop)
    }

    fn objective(&self, results: &Results) -> Result<Objective> {
        let has_solo = !results.solo.is_empty() || !results.cross.is_empty();
        let has_versus = !results.versus.is_empty() || results.self_play > 0;
        if has_solo && has_versus {
            bail!("these results mix solo games with games of several seats; report them apart");
        }
        let is_solo = has_solo || self.solo && !has_versus;
        if let Some(rank_by) = self.rank_by.filter(|&rank_by| is_solo && rank_by != RankBy::Score) {
            bail!("--rank-by {rank_by}: a solo game has no winner; leave it out");
        }
        let sides = if is_solo { 1 } else { results.versus.most_seats().max(2) };
        let found = Scoring { lower_is_better: results.versus.has_costs, ..Scoring::default() };
        Ok(Objective::new(sides, self.rank_by, self.scoring.or(found)))
    }

    /// The agents to rank, in the order of their names.
    fn field(&self, roster: &Roster) -> Result<Vec<AgentId>> {
        let mut field: Vec<_> = match &self.only[..] {
            [] => (0..roster.agents().len() as AgentId).collect(),
            only => only.iter().map(|name| find(roster, name, "--only")).collect::<Result<_>>()?,
        };
        field.retain(|&id| self.excluded.iter().all(|agent| agent != roster.name(id)));
        field.sort_by_key(|&id| roster.name(id));
        field.dedup();
        Ok(field)
    }

    fn anchor(&self, roster: &Roster, objective: Objective) -> Result<Option<AgentId>> {
        let Some(name) = &self.anchor else { return Ok(None) };
        let anchor = find(roster, name, "--anchor")?;
        if objective.rank_by() != RankBy::Wins {
            bail!(
                "--anchor: a solo game, or a ranking by score or by Nash, has no ratings to anchor; leave it out"
            );
        }
        Ok(Some(anchor))
    }
}

pub fn rank(mut results: Results, roster: &Roster, options: &RankOptions) -> Result<Ranking> {
    let objective = options.objective(&results)?;
    let field = options.field(roster)?;
    let anchor = options.anchor(roster, objective)?;
    let anchor = field.iter().position(|&id| Some(id) == anchor);
    results.mark_failures(objective);
    let forfeits = forfeits(&results, roster, &field);
    let self_play = results.self_play;
    let mut ranking = if objective.is_solo() {
        solo(results, roster, &field, objective, options)?
    } else {
        versus(results.versus, roster, &field, anchor, objective, options)?
    };
    for standing in &mut ranking.standings {
        standing.faults = forfeits.get(&standing.agent).map_or(0, |causes| causes.values().sum());
    }
    if let Some(name) = &options.anchor {
        if ranking.row(name).is_some_and(|row| ranking.standings[row].games > 0) {
            ranking.anchor = Some(name.clone());
        } else if !options.is_incomplete {
            bail!(
                "--anchor: `{name}` has no games among the agents that are ranked; anchor one that has"
            );
        }
    }
    Ok(Ranking { forfeits, self_play, ..ranking })
}

fn solo(
    results: Results,
    roster: &Roster,
    field: &[AgentId],
    objective: Objective,
    options: &RankOptions,
) -> Result<Ranking> {
    let mut scores = results.solo.iter().flat_map(|games| &games.scores);
    if objective.is_by_share() && scores.any(|score| !score.has_deal()) {
        bail!(
            "a relative ranking compares scores deal by deal, but some games have no deal; add a `deal` column"
        );
    }
    let mut ranking = rank_solo(results.solo, roster, field, objective, options.luck);
    ranking.cross_play =
        cross_play(&results.cross, roster, &ranking.standings, &ranking.prices, options.luck);
    if options.has_outside_scores {
        ZeroScoreCounts::check_costs(&ranking.zeros(), objective)?;
    }
    ZeroScoreCounts::check_shares(&ranking.zeros(), objective)?;
    Ok(ranking)
}

fn versus(
    mut games: VersusGames,
    roster: &Roster,
    field: &[AgentId],
    anchor: Option<usize>,
    objective: Objective,
    options: &RankOptions,
) -> Result<Ranking> {
    if field.len() == 1 && !options.only.is_empty() {
        bail!("--only: agents that meet are ranked by the games among them; name at least two");
    }
    if games.has_overflowed() {
        bail!("these games have more seats in all than the limit of 2^32; report fewer at a time");
    }
    if !objective.is_by_wins() && games.has_bare_order {
        bail!("--rank-by score: some of these games give only who finished ahead; rank by wins");
    }
    games.arrange(field);
    let objective = Objective::new(games.most_seats().max(2), options.rank_by, objective.scoring());
    let seating = if options.seats_alike { Seating::Unrecorded } else { games.seating };
    let names: Vec<_> = field.iter().map(|&id| roster.name(id)).collect();
    let rank_by_objective = |objective: Objective, anchor| match objective.is_by_wins() {
        true => rank_by_wins(&games, &names, anchor, objective, seating, options.luck),
        false => rank_by_score(&games, &names, objective, seating, options.luck),
    };
    let mut ranking = rank_by_objective(objective, anchor);
    if options.keeps_observations && objective.is_by_wins() {
        ranking.observations = shares_of_points(&games, &names, &ranking.standings);
    }
    ranking.disagreement = disagreement(&games, &names, &ranking).filter(|&rows| {
        // That is a quick look, in which an uneven schedule counts as strength.
        let rank_by = objective.is_by_wins().then_some(RankBy::Score);
        let other = Objective::new(objective.sides(), rank_by, objective.scoring());
        names.len() > MOST_AGENTS_WITH_BOTH_RANKINGS || {
            let other = rank_by_objective(other, None);
            let [upper, lower] = rows.map(|row| other.row(&ranking.standings[row].agent));
            lower < upper
        }
    });
    if objective.is_by_wins() && !options.has_declared_teams && has_partners(&games) {
        ranking.has_shared_scores = true;
        ranking.standings.iter_mut().for_each(|standing| standing.unplaced = standing.games > 0);
    }
    let nash = |ranking: &Ranking| Nash::new(&games, &names, ranking, seating);
    if objective.rank_by() == RankBy::Nash {
        match nash(&ranking) {
            Ok(nash) => nash.rerank(&mut ranking, distinct_share(&links(&games, options.luck))),
            // A run that was stopped early must still get its reports, and so must a league.
            Err(error) if options.is_incomplete || options.is_league => {
                ranking.why_not_by_nash = Some(error.to_string());
                ranking.objective = Objective::new(objective.sides(), None, objective.scoring());
            }
            Err(error) => return Err(error),
        }
    } else if ranking.cycles.count > 0
        && names.len() <= MOST_AGENTS_WITH_BOTH_RANKINGS
        && let Ok(nash) = nash(&ranking)
    {
        nash.describe(&mut ranking);
    }
    if games.seating == Seating::Unrecorded {
        ranking.first_seat = None;
        ranking.by_seat.clear();
        ranking.standings.iter_mut().for_each(|standing| standing.forget_seats());
    }
    Ok(ranking)
}

/// Whether different agents sat in seats that share every score.
fn has_partners(games: &VersusGames) -> bool {
    let mut shared = SharedScores::default();
    for game in games.games() {
        let scores: Option<BySeat<_>> =
            (0..game.seats.len()).map(|seat| game.score(seat)).collect();
        let Some(scores) = scores else { continue };
        shared.see_scores(&scores, |[one, other]| game.seats[one].agent != game.seats[other].agent);
        if shared.are_ruled_out() {
            break;
        }
    }
    shared.are_shown()
}

fn find(roster: &Roster, name: &str, flag: &str) -> Result<AgentId> {
    roster.find(name).ok_or_else(|| {
        let advice = suggest(name, roster.agents());
        Error::new(format!("unknown agent `{}`; {advice}", one_line(name))).at(flag)
    })
}

/// The forfeits in games within `field`, by agent and cause.
fn forfeits(
    results: &Results,
    roster: &Roster,
    field: &[AgentId],
) -> BTreeMap<String, BTreeMap<Cause, u64>> {
    let mut ranked = vec![false; roster.agents().len()];
    field.iter().for_each(|&id| ranked[usize::from(id)] = true);
    let mut forfeits = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (&(agent, opponent, cause), &games) in &results.forfeits {
        if [agent].into_iter().chain(opponent).all(|id| ranked[usize::from(id)]) {
            let causes = forfeits.entry(roster.name(agent).to_owned()).or_default();
            *causes.entry(cause).or_default() += games;
        }
    }
    forfeits
}
