//! Standings of games with several seats, by mean score. Winning more hands is not winning more
//! chips, so either ranking also says where the other one disagrees.

use rustc_hash::FxHashMap;

use super::by_wins::{distinct_share, from_above, repeats, rows};
use super::cells::links;
use super::fit::fit;
use super::groups::Partition;
use super::means::{self, Sample};
use super::places::places;
use super::{Pair, Ranking, seats};
use crate::model::{AgentId, Fingerprint, Luck, RankBy, Score, VersusGames};

/// Ranks the agents with these `names`, in games that are arranged for them. `sign` is 1 where
/// more is better, and else -1.
pub fn rank_by_score(games: &VersusGames, names: &[&str], sign: f64, luck: Luck) -> Ranking {
    let worst = worst_score(games, sign);
    let seats = games.most_seats().max(2);
    let mut standings = Vec::new();
    let mut samples = Vec::new();
    let scores = scores_by_deal(games, names.len(), worst);
    for ((places, scores), name) in
        places(games, names.len(), seats).into_iter().zip(scores).zip(names)
    {
        let mut standing = places.into_standing(name);
        standing.rank_by = RankBy::Score;
        samples.push(Sample::new(scores, luck, &mut standing));
        standings.push(standing);
    }
    let order = means::order(&standings, &forfeits(games, names.len()), sign);
    let row_of = rows(&order);
    let mut ranking = means::rank(standings.into_iter().zip(samples).collect(), &order, sign, luck);

    let links = links(games, luck);
    let head_to_head = head_to_head(games, worst);
    for link in &links {
        let (rows, record) = from_above(link, &row_of);
        if let Ok(index) = ranking.pairs.binary_search_by_key(&rows, |pair| pair.rows) {
            let lead = head_to_head[&rows.map(|row| order[row] as AgentId)] / record.games() as f64;
            let pair = std::mem::take(&mut ranking.pairs[index]).with_record(record);
            ranking.pairs[index] = Pair { head_to_head: lead.is_finite().then_some(lead), ..pair };
        }
    }
    Ranking {
        games: games.len() as u64,
        seats,
        repeats: repeats(&links, &row_of),
        capped: games.games().filter(|game| game.capped).count() as u64,
        by_seat: seats::by_score(games, seats, distinct_share(&links), worst),
        ..ranking
    }
}

/// What a forfeit counts as. Giving up must never pay, and a hand left early has lost no chips.
fn worst_score(games: &VersusGames, sign: f64) -> f64 {
    let scores = games.games().flat_map(|game| (0..game.seats.len()).map(move |i| game.score(i)));
    scores.flatten().min_by(|a, b| (sign * a).total_cmp(&(sign * b))).unwrap_or(0.0)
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
fn scores_by_deal(games: &VersusGames, agents: usize, worst: f64) -> Vec<Vec<Score>> {
    let mut all: Vec<Vec<Score>> = vec![Vec::new(); agents];
    let mut seats_so_far = vec![0.0; agents];
    for (deal, games) in (0..).zip(games.deals()) {
        for game in games.games() {
            for (index, seat) in game.seats.iter().enumerate().filter(|seat| seat.1.is_ranked()) {
                let agent = usize::from(seat.agent);
                let value = game.score(index).unwrap_or(worst);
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

/// For two agents, the sum of the first one's score less the other's, where they met.
fn head_to_head(games: &VersusGames, worst: f64) -> FxHashMap<[AgentId; 2], f64> {
    let mut leads = FxHashMap::default();
    for game in games.games() {
        for (index, own) in game.seats.iter().enumerate() {
            for (other, rival) in game.seats.iter().enumerate() {
                let lead = game.score(index).unwrap_or(worst) - game.score(other).unwrap_or(worst);
                *leads.entry([own.agent, rival.agent]).or_default() += lead;
            }
        }
    }
    leads
}

/// Two rows that the other way of ranking puts the other way round: the first such pair that
/// holds the leader, or that this ranking separates.
pub fn disagreement(
    games: &VersusGames,
    names: &[&str],
    ranking: &Ranking,
    rank_by: RankBy,
) -> Option<[usize; 2]> {
    let other = match rank_by {
        _ if !games.has_scores || games.has_bare_order => return None,
        RankBy::Wins => mean_scores(games, names.len()),
        RankBy::Score => strengths(games, names.len())?,
    };
    let merit = |name: &str| names.binary_search(&name).map_or(f64::NAN, |agent| other[agent]);
    let mut pairs = ranking.pairs.iter().filter(|pair| pair.rows[0] == 0 || pair.is_separated());
    let reversed = pairs.find(|pair| merit(&pair.a) + 1e-9 * merit(&pair.a).abs() < merit(&pair.b));
    reversed.map(|pair| pair.rows)
}

/// Turned so that more is better.
fn mean_scores(games: &VersusGames, agents: usize) -> Vec<f64> {
    let sign = if games.has_costs { -1.0 } else { 1.0 };
    let all = scores_by_deal(games, agents, worst_score(games, sign));
    let means = all.iter().map(|scores| {
        sign * scores.iter().map(|score| score.value).sum::<f64>() / scores.len() as f64
    });
    means.collect()
}

/// Strengths by wins, if the games connect everybody. A draw more for each pairing keeps those of
/// agents that swept others finite.
fn strengths(games: &VersusGames, agents: usize) -> Option<Vec<f64>> {
    let mut links = links(games, Luck::Chance);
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
