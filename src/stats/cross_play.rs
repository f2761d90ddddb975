//! Cross-play: each agent's mean score with each partner in a co-operative game.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::sample::{AgentSample, typical_size};
use super::standing::Standing;
use crate::model::{AgentId, Prices, Roster, Score, SoloGames, VarietySource};

/// The score of two agents that played together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrossPlay {
    /// The agent in the first seat.
    pub a: String,
    /// Its partner.
    pub b: String,
    /// Their games.
    pub games: u64,
    /// Their mean score.
    pub mean: Option<f64>,
    /// The lower end of its 95% interval.
    pub low: Option<f64>,
    /// The upper end of that interval.
    pub high: Option<f64>,
}

/// Every pair that has games, in the order of the standings, which are those of self-play.
pub fn cross_play(
    pairs: &BTreeMap<[AgentId; 2], SoloGames>,
    roster: &Roster,
    standings: &[Standing],
    prices: &Prices,
    luck: VarietySource,
) -> Vec<CrossPlay> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut prices = prices.clone();
    for games in pairs.values() {
        let scores = games.scores.iter().enumerate();
        scores.for_each(|(game, score)| prices.see_score(None, score.value, games.end(game)));
    }
    let scale =
        typical_size(pairs.values().flat_map(|games| &games.scores).map(|score| score.value));
    let mut all = Vec::new();
    for own in standings {
        for partner in standings {
            let [a, b] = [own, partner].map(|standing| standing.agent.clone());
            if a == b {
                all.push(CrossPlay {
                    a,
                    b,
                    games: own.games,
                    mean: own.mean,
                    low: own.low,
                    high: own.high,
                });
            } else if let Some(games) =
                roster.find(&a).zip(roster.find(&b)).and_then(|(a, b)| pairs.get(&[a, b]))
            {
                let values = games.scores.iter().enumerate().map(|(game, &score)| Score {
                    value: prices.value_of_score(None, score.value, games.end(game)),
                    ..score
                });
                let AgentSample { mean, interval, .. } =
                    AgentSample::new(values.collect(), scale, luck);
                let (low, high) = interval.map(|interval| (interval.low, interval.high)).unzip();
                all.push(CrossPlay { a, b, games: games.scores.len() as u64, mean, low, high });
            }
        }
    }
    all
}
