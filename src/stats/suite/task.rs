//! Each agent's score on one task. It comes from the task's own standings, so the two agree, and it
//! has the same corrections for an uneven schedule.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sum::sum;
use crate::model::scoring::mean;
use crate::model::{RankBy, Score, VersusGames};
use crate::stats::fit::{ELO, expected};
use crate::stats::{Estimate, Interval, LEVEL, Pair, Ranking, Standing, t_quantile, wilson};

/// Past this many pairs in a task, a lead's error comes from the two agents' own.
const MOST_LEADS: usize = 5_000;

/// The scores that count as 0 and 1.
#[derive(Clone, Copy, Debug)]
pub struct TaskScale {
    pub zero: f64,
    pub one: f64,
}

impl TaskScale {
    /// Changes nothing.
    pub const UNIT: Self = Self { zero: 0.0, one: 1.0 };

    /// The scale from the worst of some scores to the best. None unless two of them differ.
    pub fn of(scores: impl IntoIterator<Item = f64>, are_costs: bool) -> Option<Self> {
        let widen = |(low, high): (f64, f64), score: f64| (low.min(score), high.max(score));
        let (low, high) = scores.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let scale =
            if are_costs { Self { zero: high, one: low } } else { Self { zero: low, one: high } };
        (low < high).then_some(scale)
    }

    /// Where 0 and 1 are the same score, everything is half way.
    pub fn apply(self, score: f64) -> f64 {
        // Halves, since the difference of two finite scores may overflow.
        let span = self.one / 2.0 - self.zero / 2.0;
        if span == 0.0 { 0.5 } else { (score / 2.0 - self.zero / 2.0) / span + 0.0 }
    }

    /// What a difference between two scores becomes.
    fn stretch(self, difference: f64) -> f64 {
        let span = self.one / 2.0 - self.zero / 2.0;
        if span == 0.0 { 0.0 } else { difference / 2.0 / span }
    }
}

/// The scores of a task's agents, on a scale where more is better.
pub struct TaskScores {
    pub(super) scores: BTreeMap<String, TaskScore>,
    /// By the rows of the upper agent and the lower, with whether the task separates them.
    leads: FxHashMap<[usize; 2], (Estimate, bool)>,
    /// The pairs of rows whose strength can't be told from their seats.
    confounded: FxHashSet<[usize; 2]>,
    pub(super) is_rated: bool,
    pub(super) has_opponents: bool,
    /// Whether an observation is a training run, and says more than won or lost.
    pub has_runs: bool,
    /// Whether no score can lie outside 0 to 1.
    pub(super) is_bounded: bool,
    /// Whether its games compare every agent with every other, directly or not.
    pub is_connected: bool,
    /// By agent, the range that the task might have had if that agent had not failed.
    pub wider_ranges: BTreeMap<String, TaskScale>,
}

pub struct TaskScore {
    row: usize,
    pub value: f64,
    /// The value, with the error that gives the lower end of its interval, and with the upper one's.
    pub errors: Option<[Estimate; 2]>,
    /// Its mean on each deal or run, in their order.
    pub observations: Vec<Score>,
    pub games: u64,
    pub is_unplaced: bool,
}

impl TaskScores {
    /// A ranking by wins must have no anchor, and must have kept its observations.
    pub fn new(ranking: &Ranking, scale: TaskScale) -> Self {
        let Ranking { standings, objective, .. } = ranking;
        let score = match objective.rank_by() {
            RankBy::Score => Self::of_means,
            RankBy::Wins => Self::of_ratings,
            RankBy::Nash => Self::of_nash_averages,
        };
        let mut task = score(ranking, scale);
        // Where the seat may be all of a score, the task gives no interval, and nor must the suite.
        let confounded: FxHashSet<_> = ranking.confounded.iter().flatten().collect();
        for score in task.scores.values_mut().filter(|score| confounded.contains(&score.row)) {
            score.errors = score.errors.filter(|_| standings[score.row].low.is_some());
        }
        Self {
            has_opponents: !objective.is_solo(),
            confounded: ranking.confounded.iter().copied().collect(),
            ..task
        }
    }

    fn of_means(ranking: &Ranking, scale: TaskScale) -> Self {
        let Ranking { standings, pairs, .. } = ranking;
        let observations = ranking.observations.clone();
        let values = observations.iter().flatten().map(|score| score.value);
        let is_rate = values.clone().all(|value| value == 0.0 || value == 1.0);
        let worst = values.map(|value| scale.apply(value)).fold(0.0, f64::min);
        let freedoms: Vec<_> = observations.iter().map(|own| own.len() as f64 - 1.0).collect();
        let mut task = Self::empty(standings, false);
        task.is_connected &= standings.iter().any(|own| own.mean.is_some_and(f64::is_finite));
        task.is_bounded = is_rate
            && [0.0, 1.0].map(|end| scale.apply(end)).iter().all(|end| (0.0..=1.0).contains(end));
        for (row, (standing, mut observations)) in standings.iter().zip(observations).enumerate() {
            // An agent that only ever failed has no mean, which must not spare it the task.
            let on_scale = |score: f64| if score.is_nan() { worst } else { scale.apply(score) };
            observations.iter_mut().for_each(|score| score.value = on_scale(score.value));
            let value = on_scale(standing.mean.unwrap_or(f64::NAN));
            let ends =
                standing.interval().map_or([value; 2], |ends| [ends.low, ends.high].map(on_scale));
            // Wilson's interval of a rate rests on the normal distribution.
            let freedom =
                if is_rate && freedoms[row] > 0.0 { f64::INFINITY } else { freedoms[row] };
            task.add(standing, row, observations, value, errors(value, ends, freedom));
        }
        for pair in pairs.iter().filter(|_| pairs.len() <= MOST_LEADS) {
            let freedom = freedoms[pair.rows[0]].min(freedoms[pair.rows[1]]);
            task.add_lead(pair, freedom, |margin| scale.stretch(margin).abs());
        }
        task
    }

    /// The share of the points that each rating expects against the whole field. The
    /// `observations` are the shares that were really taken.
    fn of_ratings(ranking: &Ranking, scale: TaskScale) -> Self {
        let Ranking { standings, pairs, .. } = ranking;
        let observations = ranking.observations.clone();
        let played = standings.iter().take_while(|standing| standing.games > 0).count();
        let field = RatedField::new(&standings[..played], pairs, &ranking.too_few);
        let mut task = Self::empty(standings, true);
        task.is_bounded = scale.zero == 0.0 && scale.one == 1.0;
        let mut shares: Vec<f64> = Vec::new();
        for (row, (standing, observations)) in
            standings[..played].iter().zip(observations).enumerate()
        {
            // A bound says less than a rating, so the table's order has the last word.
            let above = shares.last().copied().filter(|_| !standing.unplaced).unwrap_or(1.0);
            // Rounded as the ratings are, so that an even schedule gives exactly the share taken.
            let share = ((field.share(row, 0.0) * 1e9).round() / 1e9).min(above);
            shares.push(share);
            let Interval { low, high } = field.interval(row, share, observations.len());
            let [value, low, high] = [share, low, high].map(|share| scale.apply(share));
            task.add(standing, row, observations, value, errors(value, [low, high], f64::INFINITY));
        }
        for pair in pairs.iter().filter(|_| pairs.len() <= MOST_LEADS) {
            // The lead keeps its ratio to its error, so a suite of one task would test as that does.
            let [upper, lower] = pair.rows;
            let slope = match pair.difference {
                Some(elo) if elo.abs() > 1.0 => (shares[upper] - shares[lower]) / elo,
                _ => (field.share(upper, 1.0) - field.share(upper, 0.0)) * field.centring(),
            };
            task.add_lead(pair, f64::INFINITY, |margin| scale.stretch(slope * margin).abs());
        }
        task
    }

    /// The share of the points that each agent expects against the task's equilibrium.
    fn of_nash_averages(ranking: &Ranking, scale: TaskScale) -> Self {
        let Ranking { standings, pairs, .. } = ranking;
        let observations = ranking.observations.clone();
        let mut task = Self::empty(standings, true);
        task.is_bounded = scale.zero == 0.0 && scale.one == 1.0;
        for (row, (standing, observations)) in standings.iter().zip(observations).enumerate() {
            // An agent with too few games has no average, and only the share that it took.
            let taken = || mean(observations.iter().map(|score| score.value));
            let value = scale.apply(standing.nash.unwrap_or_else(|| taken().min(0.5)));
            let errors = standing.interval().and_then(|Interval { low, high }| {
                errors(value, [low, high].map(|share| scale.apply(share)), f64::INFINITY)
            });
            task.add(standing, row, observations, value, errors);
        }
        for pair in pairs.iter().filter(|_| pairs.len() <= MOST_LEADS) {
            task.add_lead(pair, f64::INFINITY, |margin| scale.stretch(margin).abs());
        }
        task
    }

    fn empty(standings: &[Standing], is_rated: bool) -> Self {
        Self {
            scores: BTreeMap::new(),
            leads: FxHashMap::default(),
            is_rated,
            has_opponents: false,
            confounded: FxHashSet::default(),
            has_runs: false,
            is_bounded: false,
            wider_ranges: BTreeMap::new(),
            is_connected: standings.iter().all(|own| own.pool <= Some(1)),
        }
    }

    fn add(
        &mut self,
        standing: &Standing,
        row: usize,
        observations: Vec<Score>,
        value: f64,
        errors: Option<[Estimate; 2]>,
    ) {
        let Standing { games, unplaced: is_unplaced, .. } = *standing;
        // One deal shows nothing of its luck.
        let errors = errors.filter(|_| observations.len() != 1);
        if games > 0 {
            let score = TaskScore { row, value, errors, observations, games, is_unplaced };
            self.scores.insert(standing.agent.clone(), score);
        }
    }

    fn add_lead(&mut self, pair: &Pair, freedom: f64, on_scale: impl Fn(f64) -> f64) {
        let Some((own, other)) = self.scores.get(&pair.a).zip(self.scores.get(&pair.b)) else {
            return;
        };
        let margin = pair.low.zip(pair.high).map(|(low, high)| on_scale(high / 2.0 - low / 2.0));
        if let Some(margin) = margin.filter(|margin| margin.is_finite() && freedom >= 1.0) {
            let lead = Estimate {
                value: own.value - other.value,
                error: margin / t_quantile(freedom),
                freedom,
            };
            self.leads.insert(pair.rows, (lead, pair.p_holm.is_some_and(|p| p < LEVEL)));
        }
    }

    pub fn score(&self, agent: &str) -> Option<f64> {
        self.scores.get(agent).map(|score| score.value)
    }

    pub fn interval(&self, agent: &str) -> Option<Interval> {
        let [below, above] = self.scores.get(agent)?.errors?;
        Some(Interval { low: below.value - below.margin(), high: above.value + above.margin() })
    }

    pub fn has_one_observation(&self, agent: &str) -> bool {
        self.scores.get(agent).is_some_and(|score| score.observations.len() < 2)
    }

    pub fn is_finite(&self) -> bool {
        self.scores.values().all(|score| mean(score.cells()).is_finite() && score.value.is_finite())
    }

    /// How far `a` is ahead of `b`, if the error of that is known.
    pub(super) fn lead(&self, a: &TaskScore, b: &TaskScore) -> Option<Estimate> {
        let value = a.value - b.value;
        let rows = [a.row.min(b.row), a.row.max(b.row)];
        if self.confounded.contains(&rows) {
            return None;
        }
        if let Some((lead, _)) = self.leads.get(&rows) {
            return Some(Estimate { value, ..*lead });
        }
        let [own, other] = [a.errors?, b.errors?];
        let apart = sum(&if value > 0.0 { [own[0], other[1]] } else { [own[1], other[0]] });
        // One side's luck is the others' bad luck.
        let agents = self.scores.len() as f64;
        let shared = if self.has_opponents { (agents / (agents - 1.0)).sqrt() } else { 1.0 };
        Some(Estimate { value, error: shared * apart.error, ..apart })
    }

    /// Whether the task's own report separates the two, with `a` ahead.
    pub fn shows_ahead(&self, a: &str, b: &str) -> bool {
        let rows = self.scores.get(a).zip(self.scores.get(b)).map(|(a, b)| [a.row, b.row]);
        rows.and_then(|rows| self.leads.get(&rows)).is_some_and(|&(_, is_separated)| is_separated)
    }
}

impl TaskScore {
    /// Its observations in rising order, moved so that their mean is its score.
    pub fn cells(&self) -> Vec<f64> {
        let mut cells: Vec<_> = self.observations.iter().map(|score| score.value).collect();
        if cells.is_empty() {
            return vec![self.value];
        }
        let shift = self.shift();
        cells.iter_mut().for_each(|cell| *cell += shift);
        cells.sort_by(f64::total_cmp);
        cells
    }

    /// The correction to its mean for an uneven schedule. A rounding error counts as 0, so that it
    /// breaks no ties.
    pub(super) fn shift(&self) -> f64 {
        let values: Vec<_> = self.observations.iter().map(|score| score.value).collect();
        let shift = self.value - mean(&values);
        if shift.abs() > 1e-9 * self.value.abs().max(1.0) { shift } else { 0.0 }
    }
}

/// None of a single observation.
fn errors(value: f64, [one, other]: [f64; 2], freedom: f64) -> Option<[Estimate; 2]> {
    let margins = [value - one.min(other), one.max(other) - value].map(|margin| margin.max(0.0));
    (freedom >= 1.0).then(|| {
        margins.map(|margin| Estimate { value, error: margin / t_quantile(freedom), freedom })
    })
}

/// The agents of a ranking by wins.
struct RatedField<'a> {
    standings: &'a [Standing],
    /// The rows whose ratings rest on too few games to measure others by.
    too_few: &'a [usize],
    /// The share of the points in each pairing that has no finite difference, by its rows.
    sweeps: FxHashMap<[usize; 2], f64>,
}

impl<'a> RatedField<'a> {
    fn new(standings: &'a [Standing], pairs: &[Pair], too_few: &'a [usize]) -> Self {
        let is_sweep = |pair: &&Pair| {
            !pair.low.zip(pair.high).is_some_and(|(low, high)| (high - low).is_finite())
        };
        let has_rating =
            |row: usize| standings[row].elo.is_some() && standings[row].bound.is_none();
        let sweeps =
            pairs.iter().filter(is_sweep).filter(|pair| !pair.rows.into_iter().all(has_rating));
        Self {
            standings,
            too_few: if standings.len() > too_few.len() + 1 { too_few } else { &[] },
            sweeps: sweeps.filter_map(|pair| Some((pair.rows, pair.share()?))).collect(),
        }
    }

    /// What the agent in `row` expects against the others, were it `gain` Elo stronger.
    fn share(&self, row: usize, gain: f64) -> f64 {
        let against = |other: usize| {
            if let Some(share) = self.sweeps.get(&[row.min(other), row.max(other)]) {
                return if row < other { *share } else { 1.0 - share };
            }
            let ratings = self.standings[row].elo.zip(self.standings[other].elo);
            ratings.map_or(0.5, |(own, other)| expected((own + gain - other) / ELO))
        };
        let others = (0..self.standings.len())
            .filter(|other| *other != row && !self.too_few.contains(other));
        mean(others.map(against))
    }

    /// A rating's interval is about the mean rating, which it is part of. This makes it one about
    /// the others'.
    fn centring(&self) -> f64 {
        let rated = self.standings.iter().filter(|own| own.low.is_some()).count().max(2) as f64;
        rated / (rated - 1.0)
    }

    /// The rating's interval as shares. Where sweeps count too, it is at least Wilson's.
    fn interval(&self, row: usize, share: f64, deals: usize) -> Interval {
        let Standing { elo, low, high, .. } = self.standings[row];
        let moved = |end: Option<f64>| {
            let gain = end.zip(elo).map_or(0.0, |(end, elo)| self.centring() * (end - elo));
            share + self.share(row, gain) - self.share(row, 0.0)
        };
        let rated = Interval { low: moved(low), high: moved(high) };
        if low.is_some() && self.sweeps.keys().all(|rows| !rows.contains(&row)) {
            return rated;
        }
        let deals = deals.max(1) as f64;
        let counted = wilson(share * deals, deals);
        Interval { low: rated.low.min(counted.low), high: rated.high.max(counted.high) }
    }
}

/// Each standing's share of the points on each deal. `games` are arranged for the agents `names`.
pub fn shares_of_points(
    games: &VersusGames,
    names: &[&str],
    standings: &[Standing],
) -> Vec<Vec<Score>> {
    let mut shares = vec![Vec::new(); names.len()];
    let mut points = Vec::new();
    for (number, deal) in (0..).zip(games.deals()) {
        points.clear();
        for seats in deal.games().map(|game| game.seats) {
            for seat in seats.iter().filter(|seat| seat.is_ranked()) {
                let rivals = seats.iter().filter(|rival| rival.is_ranked());
                points.extend(rivals.filter(|rival| rival.agent != seat.agent).map(|rival| {
                    (seat.agent, crate::model::points([rival.ahead, seat.ahead].map(f64::from)))
                }));
            }
        }
        points.sort_by_key(|&(agent, _)| agent);
        for own in points.chunk_by(|a, b| a.0 == b.0) {
            let value = mean(own.iter().map(|(_, points)| points));
            shares[usize::from(own[0].0)].push(Score { deal: number, fingerprint: None, value });
        }
    }
    let own = |standing: &Standing| match names.binary_search(&standing.agent.as_str()) {
        Ok(agent) => std::mem::take(&mut shares[agent]),
        Err(_) => Vec::new(),
    };
    standings.iter().map(own).collect()
}
