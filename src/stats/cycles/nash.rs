//! Nash averaging (Balduzzi et al. 2018): each agent's expected share against the field's equilibrium.
//!
//! A rating rewards beating whoever is common. The equilibrium weighs copies of an agent as one, so
//! adding them changes nothing.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use topseed_games::Rng;

use super::equilibrium::{best_first, equilibrium};
use crate::base::error::{Error, Result, bail};
use crate::model::scoring::mean;
use crate::model::{Seating, VersusGames};
use crate::stats::cells::each_meeting;
use crate::stats::comparisons::{Comparisons, tie_letters};
use crate::stats::difference::{Difference, Estimate};
use crate::stats::intervals::{Interval, p_value};
use crate::stats::ranking::Ranking;
use crate::stats::standing::Pair;

const MOST_AGENTS: usize = 1_000;
/// The search for the equilibrium starts among so many of the agents with the most points.
const FIRST_TRIED: usize = 20;
const RESAMPLES: usize = 100;
/// The resamples whose own equilibrium is found, at least. It is all of them among few contenders.
const FEWEST_SOLVED: usize = 8;
const FEW_CONTENDERS: f64 = 30.0;

/// The games among the *players*: the agents that have enough of them. A number here is a player's.
pub struct Nash {
    /// Each player's row in the ranking by wins.
    rows: Vec<usize>,
    deals: Vec<Vec<PairPoints>>,
    /// Each pair's share of the points, less a half.
    payoffs: DMatrix<f64>,
    weights: DVector<f64>,
    /// The deals of the player that has fewest.
    fewest_deals: usize,
}

/// The points of a player that sat before another in one game.
#[derive(Clone, Copy)]
struct PairPoints {
    earlier: u16,
    later: u16,
    points: f32,
}

impl Nash {
    /// `ranking` is by wins, of games that are arranged for `names`.
    pub fn new(
        games: &VersusGames,
        names: &[&str],
        ranking: &Ranking,
        seating: Seating,
    ) -> Result<Self> {
        let plays =
            |row: &usize| ranking.standings[*row].games > 0 && !ranking.too_few.contains(row);
        let rows: Vec<_> = (0..names.len()).filter(plays).collect();
        if !(2..=MOST_AGENTS).contains(&rows.len()) {
            bail!(
                "a Nash ranking takes 2 to 1,000 agents with games; rank by wins, or choose some with --only"
            );
        }
        let mut players = vec![None; names.len()];
        for (player, &row) in (0..).zip(&rows) {
            let agent = names.binary_search(&ranking.standings[row].agent.as_str());
            agent.iter().for_each(|&agent| players[agent] = Some(player));
        }
        let (deals, fewest_deals) = points_by_deal(games, &players, rows.len(), seating);
        let payoffs = payoffs(rows.len(), deals.iter().map(|deal| (deal, 1.0)));
        if let Some(entry) = payoffs.iter().position(|payoff| payoff.is_nan()) {
            let [a, b] = [entry / rows.len(), entry % rows.len()]
                .map(|player| &ranking.standings[rows[player]].agent);
            bail!(
                "a Nash ranking needs the games of every pair, but {a} and {b} never met; play them, \
                 or report with --rank-by wins"
            );
        }
        let mut likely = best_first(&payoffs.column_sum());
        likely.truncate(FIRST_TRIED);
        let weights = equilibrium(&payoffs, &likely).ok_or_else(|| {
            Error::new("no equilibrium was found for these games; report with --rank-by wins")
        })?;
        Ok(Self { rows, deals, payoffs, weights, fewest_deals })
    }

    /// Writes each player's Nash average and weight into its standing.
    pub fn describe(&self, ranking: &mut Ranking) {
        // Rounded to the solver's precision, so that level agents are level.
        let rounded = |value: f64| (value * 1e6).round() / 1e6;
        let gains = &self.payoffs * &self.weights;
        for (player, &row) in self.rows.iter().enumerate() {
            ranking.standings[row].nash = Some(rounded(0.5 + gains[player].min(0.0)));
            ranking.standings[row].weight = Some(rounded(self.weights[player]));
        }
    }

    /// Turns the ranking by wins into one by Nash averages. `distinct` is the share of the deals that
    /// are no repeats.
    pub fn rerank(&self, ranking: &mut Ranking, distinct: f64) {
        self.describe(ranking);
        let mut order: Vec<_> = (0..ranking.standings.len()).collect();
        // Level agents keep the order of their ratings. Losing a game can raise a weight.
        let merit = |row: usize| ranking.standings[row].nash.unwrap_or(-1.0);
        order.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let players: Vec<_> =
            order.iter().filter_map(|row| self.rows.binary_search(row).ok()).collect();
        ranking.reorder(&order);

        let errors = ranking.confounded.is_empty().then(|| self.errors(distinct));
        let averages: Vec<_> =
            ranking.standings.iter().filter_map(|standing| standing.nash).collect();
        let estimate = |a: usize, b: Option<usize>| {
            let value = averages.get(a)? - b.map_or(Some(&0.0), |b| averages.get(b))?;
            Some(errors.as_ref()?.estimate(value, players[a], b.map(|b| players[b])))
        };
        let comparisons = Comparisons::new(players.len(), |a, b| {
            estimate(a, Some(b)).map(|lead| p_value(lead.value / lead.error, lead.freedom))
        });
        let difference = |[a, b]: [usize; 2]| match estimate(a, Some(b)) {
            Some(lead) => Some(comparisons.difference(a, b, lead)),
            None => Some(Difference::untested(averages.get(a)? - averages.get(b)?, None)),
        };
        let mut letters =
            tie_letters(players.len(), |a, b| comparisons.separated(a, b) == Some(false))
                .into_iter();
        for (row, standing) in ranking.standings.iter_mut().enumerate() {
            standing.by_wins = Some(Box::new(standing.clone()));
            let interval =
                estimate(row, None).and_then(|own| Interval::around(own.value, own.margin()));
            standing.set_interval(
                interval.map(|own| Interval { low: own.low.max(0.0), high: own.high.min(1.0) }),
            );
            standing.ties = letters.next().unwrap_or_default();
            standing.rank = row + 1;
            standing.rank_by = ranking.objective.rank_by();
            standing.unplaced = standing.nash.is_none() && standing.games > 0;
            standing.elo = standing.elo.filter(|_| standing.bound.is_none());
            (standing.bound, standing.pool) = (None, None);
        }
        for pair in &mut ranking.pairs {
            *pair = Pair::new(&ranking.standings, pair.rows, difference(pair.rows), 1.0)
                .with_record(pair.record());
        }
        ranking.steps = (1..players.len()).map(|row| difference([row - 1, row])).collect();
        ranking.behind_leader = (0..players.len())
            .map(|row| (row > 0).then(|| comparisons.separated(0, row))?)
            .collect();
    }

    /// A bootstrap over the deals.
    fn errors(&self, distinct: f64) -> ResampleShifts {
        let gains = &self.payoffs * &self.weights;
        // Those that a resample could well give weight to.
        let reach = 1.0
            / (self.fewest_deals as f64
                * self.weights.iter().filter(|&&own| own > 1e-6).count() as f64)
                .sqrt();
        let contenders: Vec<_> =
            (0..gains.len()).filter(|&player| gains[player] > -reach / 2.0).collect();
        let affordable = RESAMPLES as f64 * (FEW_CONTENDERS / contenders.len() as f64).powi(3);
        let solved = (affordable as usize).max(FEWEST_SOLVED);
        let resample = |number: usize| {
            let mut rng = Rng::keyed([number as u64, 5, 0, 0]);
            let mut counts = vec![0.0; self.deals.len()];
            (0..self.deals.len()).for_each(|_| counts[rng.below(self.deals.len())] += 1.0);
            let payoffs = payoffs(self.rows.len(), self.deals.iter().zip(counts));
            let payoffs =
                payoffs.zip_map(&self.payoffs, |own, all| if own.is_nan() { all } else { own });
            let weights = (number < solved).then(|| equilibrium(&payoffs, &contenders)).flatten();
            (&payoffs * &self.weights - &gains, weights.map(|weights| &payoffs * weights - &gains))
        };
        let (fixed, solved): (Vec<_>, Vec<_>) =
            (0..RESAMPLES).into_par_iter().map(resample).unzip();
        ResampleShifts {
            shifts: [fixed, solved.into_iter().flatten().collect()],
            deals: self.fewest_deals as f64 * distinct,
            distinct,
        }
    }
}

/// How far each resample moves each player's average: against the same equilibrium, and against its
/// own. Those in an equilibrium always get a half against it, so the second alone would show no doubt.
struct ResampleShifts {
    shifts: [Vec<DVector<f64>>; 2],
    deals: f64,
    distinct: f64,
}

impl ResampleShifts {
    /// Of a player's average, or of its difference from another's.
    fn estimate(&self, value: f64, player: usize, other: Option<usize>) -> Estimate {
        let variance = |shifts: &Vec<DVector<f64>>| {
            let shift = |all: &DVector<f64>| all[player] - other.map_or(0.0, |other| all[other]);
            shifts.iter().map(|all| shift(all).powi(2)).sum::<f64>() / shifts.len().max(1) as f64
        };
        let variance = self.shifts.iter().map(variance).fold(0.0, f64::max);
        let freedom = self.deals - 1.0;
        let error = (variance * self.deals / freedom.max(1.0) / self.distinct).sqrt();
        // As with ratings, deals that all end alike still leave some doubt.
        Estimate { value, error: error.max(0.375 / self.deals), freedom }
    }
}

/// Also returns the deals of the player that has fewest. `players` is by agent.
fn points_by_deal(
    games: &VersusGames,
    players: &[Option<u16>],
    count: usize,
    seating: Seating,
) -> (Vec<Vec<PairPoints>>, usize) {
    let mut deals = Vec::new();
    let mut played = vec![(0, usize::MAX); count];
    for deal in games.deals() {
        let mut all = Vec::new();
        each_meeting(deal, |meeting| {
            let [Some(a), Some(b)] = meeting.agents.map(|agent| players[usize::from(agent)]) else {
                return;
            };
            let points = meeting.record.points() as f32;
            all.push(
                match seating == Seating::Unrecorded || meeting.seats.own < meeting.seats.other {
                    true => PairPoints { earlier: a, later: b, points },
                    false => PairPoints { earlier: b, later: a, points: 1.0 - points },
                },
            );
            for player in [a, b] {
                let (count, last) = &mut played[usize::from(player)];
                *count += usize::from(std::mem::replace(last, deals.len()) != deals.len());
            }
        });
        deals.extend((!all.is_empty()).then_some(all));
    }
    (deals, played.iter().map(|&(count, _)| count).min().unwrap_or(0))
}

/// From deals that each count so many times. A pair's two orders of seats weigh alike, however often
/// each was played. NaN where a pair has no games.
fn payoffs<'a>(
    players: usize,
    deals: impl Iterator<Item = (&'a Vec<PairPoints>, f64)>,
) -> DMatrix<f64> {
    let mut totals = DMatrix::from_element(players, players, [0.0; 2]);
    for (deal, times) in deals.filter(|&(_, times)| times > 0.0) {
        for &PairPoints { earlier, later, points } in deal {
            let [lead, games] = &mut totals[(usize::from(earlier), usize::from(later))];
            *lead += times * (f64::from(points) - 0.5);
            *games += times;
        }
    }
    DMatrix::from_fn(players, players, |a, b| {
        let orders = [(totals[(a, b)], 1.0), (totals[(b, a)], -1.0)].into_iter();
        let leads = orders
            .filter(|([_, games], _)| *games > 0.0)
            .map(|([lead, games], sign)| sign * lead / games);
        if a == b { 0.0 } else { mean(leads) }
    })
}
