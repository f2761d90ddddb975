//! Standings of games with several seats, by mean score. Winning more hands is not winning more
//! chips, so either ranking also says where the other one disagrees.

use rustc_hash::FxHashMap;

use super::by_wins::{distinct_share, from_above, repeats};
use super::cells::links;
use super::fit::fit;
use super::groups::Partition;
use super::intervals::p_value;
use super::means::{Means, significant};
use super::places::places;
use super::ranking::{Ranking, rows};
use super::sample::{AgentSample, typical_size};
use super::standing::Pair;
use super::{seats, uneven_tables};
use crate::model::scoring::mean;
use crate::model::{
    AgentId, Fingerprint, Objective, Prices, RankBy, Score, Seating, VarietySource, VersusGames,
};

/// Ranks the agents with these `names`, in games that are arranged for them.
pub fn rank_by_score(
    games: &VersusGames,
    names: &[&str],
    objective: Objective,
    seating: Seating,
    luck: VarietySource,
) -> Ranking {
    let prices = games.prices(objective);
    let links = links(games, luck);
    let places = places(games, names.len(), objective.sides()).into_iter().zip(names);
    let mut standings: Vec<_> = places.map(|(places, name)| places.into_standing(name)).collect();
    standings.iter_mut().for_each(|standing| standing.rank_by = RankBy::Score);
    let scores = scores_by_deal(games, names.len(), &prices);
    let scale = typical_size(scores.iter().flatten().map(|score| score.value));
    let has_losses =
        games.games().any(|game| (0..game.seats.len()).any(|seat| game.value(seat, &prices) < 0.0));
    let samples = scores.into_iter().map(|own| AgentSample::new(own, scale, luck));
    let samples: Vec<_> =
        samples.map(|own| if has_losses { own.not_as_rate() } else { own }).collect();
    let adjustment = uneven_tables::adjust(games, &links, &samples, &prices, seating);
    let forfeits = forfeits(games, names.len());
    let (mut ranking, order) =
        Means { objective, luck, scale, samples, forfeits, guesses_prices: false, adjustment }
            .rank(standings);

    let row_of = rows(&order);
    let head_to_head = head_to_head(games, &prices);
    let mut contrary = Vec::new();
    for link in &links {
        let (rows, record) = from_above(link, &row_of);
        let own = &head_to_head[&[link.a as AgentId, link.b as AgentId]];
        let lead = if order[rows[0]] == link.a { own.total } else { -own.total + 0.0 };
        let lead = lead / record.games() as f64;
        let is_fair = seating == Seating::Unrecorded
            || link.is_seated_evenly()
            || link.seat_surplus() <= record.games() as f64 / 20.0;
        if objective.sign() * lead < 0.0 && is_fair {
            contrary.push((rows, own.p()));
        }
        if let Ok(index) = ranking.pairs.binary_search_by_key(&rows, |pair| pair.rows) {
            let pair = std::mem::take(&mut ranking.pairs[index]).with_record(record);
            ranking.pairs[index] = Pair { head_to_head: lead.is_finite().then_some(lead), ..pair };
        }
    }
    ranking.upsets = significant(contrary);
    Ranking {
        games: games.len() as u64,
        repeats: repeats(&links, &row_of),
        capped: games.games().filter(|game| game.capped).count() as u64,
        by_seat: seats::by_score(games, objective.sides(), distinct_share(&links), &prices),
        prices,
        ..ranking
    }
}

fn forfeits(games: &VersusGames, agents: usize) -> Vec<usize> {
    let mut forfeits = vec![0; agents];
    for game in games.games() {
        for (index, seat) in game.seats.iter().enumerate().filter(|(_, seat)| seat.is_ranked()) {
            forfeits[usize::from(seat.agent)] += usize::from(game.score(index).is_none());
        }
    }
    forfeits
}

/// Each agent's mean over its seats, on each deal that it played.
fn scores_by_deal(games: &VersusGames, agents: usize, prices: &Prices) -> Vec<Vec<Score>> {
    let mut all: Vec<Vec<Score>> = vec![Vec::new(); agents];
    let mut seats_so_far = vec![0.0; agents];
    for (deal, games) in (0..).zip(games.deals()) {
        for game in games.games() {
            for (index, seat) in game.seats.iter().enumerate().filter(|seat| seat.1.is_ranked()) {
                let agent = usize::from(seat.agent);
                let value = game.value(index, prices);
                let fingerprint = game.fingerprint.map(|whole| whole.for_side(index));
                if let Some(total) = all[agent].last_mut().filter(|total| total.deal == deal) {
                    total.value += value;
                    total.fingerprint = Fingerprint::join(total.fingerprint, fingerprint);
                } else {
                    all[agent].push(Score { deal, fingerprint, value });
                }
                seats_so_far[agent] += 1.0;
            }
        }
        for seat in games.games().flat_map(|game| game.seats).filter(|seat| seat.is_ranked()) {
            let agent = usize::from(seat.agent);
            let seats = std::mem::replace(&mut seats_so_far[agent], 0.0);
            if let Some(total) = all[agent].last_mut().filter(|_| seats > 0.0) {
                total.value /= seats;
            }
        }
    }
    all
}

/// One agent's score less another's, where they met. Each deal is one observation.
#[derive(Default)]
struct PairLead {
    deals: f64,
    total: f64,
    squares: f64,
}

impl PairLead {
    /// Tests whether their own games are even.
    fn p(&self) -> f64 {
        let scatter = (self.squares - self.total * self.total / self.deals).max(0.0);
        let error = (scatter * self.deals / (self.deals - 1.0)).sqrt();
        // No test of so many deals is surer than the sign test.
        p_value(self.total / error, self.deals - 1.0).max((1.0 - self.deals).exp2())
    }
}

/// By pair of agents, from the side of the lower number.
fn head_to_head(games: &VersusGames, prices: &Prices) -> FxHashMap<[AgentId; 2], PairLead> {
    let mut all = FxHashMap::<_, PairLead>::default();
    let mut leads = Vec::new();
    for deal in games.deals() {
        leads.clear();
        for game in deal.games() {
            for (index, own) in game.seats.iter().enumerate() {
                let rivals =
                    game.seats.iter().enumerate().filter(|(_, rival)| own.agent < rival.agent);
                leads.extend(rivals.map(|(other, rival)| {
                    (
                        [own.agent, rival.agent],
                        game.value(index, prices) - game.value(other, prices),
                    )
                }));
            }
        }
        leads.sort_by_key(|&(agents, _)| agents);
        for meetings in leads.chunk_by(|a, b| a.0 == b.0) {
            let lead: f64 = meetings.iter().map(|(_, lead)| lead).sum();
            let pair = all.entry(meetings[0].0).or_default();
            pair.deals += 1.0;
            pair.total += lead;
            pair.squares += lead * lead;
        }
    }
    all
}

/// Two rows that wins and score put in opposite orders: the first such pair that includes the
/// leader, or that this ranking separates.
pub fn disagreement(games: &VersusGames, names: &[&str], ranking: &Ranking) -> Option<[usize; 2]> {
    if !games.has_scores || games.has_bare_order {
        return None;
    }
    let other = match ranking.objective.is_by_wins() {
        true => mean_scores(games, names.len(), ranking.objective),
        false => strengths(games, names.len())?,
    };
    let merit = |name: &str| names.binary_search(&name).map_or(f64::NAN, |agent| other[agent]);
    let mut pairs = ranking.pairs.iter().filter(|pair| pair.rows[0] == 0 || pair.is_separated());
    let reversed = pairs.find(|pair| merit(&pair.a) + 1e-9 * merit(&pair.a).abs() < merit(&pair.b));
    reversed.map(|pair| pair.rows)
}

/// Turned so that more is better.
fn mean_scores(games: &VersusGames, agents: usize, by_wins: Objective) -> Vec<f64> {
    let objective = Objective::new(by_wins.sides(), Some(RankBy::Score), by_wins.scoring());
    let sign = objective.sign();
    let all = scores_by_deal(games, agents, &games.prices(objective));
    let means = all.iter().map(|scores| sign * mean(scores.iter().map(|score| score.value)));
    means.collect()
}

/// Strengths by wins, if the games connect everybody. A draw more for each pairing keeps those of
/// agents that swept others finite.
fn strengths(games: &VersusGames, agents: usize) -> Option<Vec<f64>> {
    let mut links = links(games, VarietySource::Chance);
    links.iter_mut().for_each(|link| link.record.draws += 1);
    let pools = Partition::pools(agents, &links);
    if pools.members.iter().filter(|pool| pool.len() > 1).count() != 1 {
        return None;
    }
    for link in &mut links {
        link.a = pools.index[link.a];
        link.b = pools.index[link.b];
    }
    let mut strengths = vec![f64::NAN; agents];
    for (&agent, strength) in pools.members[0].iter().zip(&fit(pools.members[0].len(), &links)) {
        // Rounded, so that level agents stay level.
        strengths[agent] = (strength * 1e7).round();
    }
    Some(strengths)
}
