//! Floors: limits on one agent's own results. They are tested once, after a fixed number of deals,
//! since repeated tests would inflate the error rates.

use std::collections::{BTreeMap, BTreeSet};

use topseed_agents::Notes;

use super::deal::{DealScores, fingerprint};
use super::{CANDIDATE, Conclusion, Judge, Shortlist, heavy_tails, rows, seat_name};
use crate::base::error::Result;
use crate::base::format::{count, duration, percent, plural, short};
use crate::base::notice::{CheckNotice, EvidenceSource};
use crate::config::{Floor, FloorLimit};
use crate::jobs::check::audit::GAMES_FOR_A_GUESS;
use crate::jobs::check::{Finding, Outcome};
use crate::model::scoring::{LOSS, mean};
use crate::model::{Effort, GameResult, Objective, Prices, Scoring, VarietySource};
use crate::play::Played;
use crate::stats::sequential::{DistinctDeals, UNSEEN, roughly};
use crate::stats::{Interval, is_skewed, t_interval, widened_for_skew, wilson};

const LEAST_DEALS: f64 = 30.0;

impl FloorLimit {
    /// How far a value is on the wrong side.
    fn shortfall(self, value: f64) -> f64 {
        match self {
            Self::AtLeast(limit) => limit - value,
            Self::AtMost(limit) => value - limit,
        }
    }

    fn judge(self, Interval { low, high }: Interval) -> Outcome {
        match [low, high].map(|end| self.shortfall(end) > 0.0) {
            [false, false] => Outcome::Pass,
            [true, true] => Outcome::Fail,
            _ => Outcome::Inconclusive,
        }
    }

    fn describe(self, show: impl Fn(f64) -> String) -> String {
        match self {
            Self::AtLeast(limit) => format!("at least {}", show(limit)),
            Self::AtMost(limit) => format!("at most {}", show(limit)),
        }
    }
}

/// What one floor makes of the games.
struct FloorResult {
    outcome: Outcome,
    /// Follows the agent's name.
    claim: String,
    /// How many times the games so far it would take.
    growth: Option<f64>,
}

/// The games that count for a floor.
#[derive(Clone, Copy, Default)]
struct FloorCounts {
    games: u64,
    /// The sum over the deals of the square of their hits.
    squares: u64,
    /// The games that lack the floor's metric, or were forfeited short of its level.
    unknown: u64,
    /// The games with too many names of counts, where part of the floor's count may be among the rest.
    overfull: u64,
    /// The games that have the metric.
    reported: u64,
}

pub struct Floors {
    agent: String,
    prices: Prices,
    floors: Vec<(Floor, FloorCounts)>,
    /// The metrics that every game has.
    metrics: Vec<String>,
    planned_games: u64,
    games: u64,
    /// Those of each deal.
    scores: Vec<DealScores>,
    effort: Effort,
    /// The games that the agent forfeited.
    forfeits: u64,
    /// Each count that has a floor, by name and deal: each game's amount, and whether it was forfeited.
    counts: BTreeMap<String, Vec<Vec<(f64, bool)>>>,
    deals: DistinctDeals,
}

impl Floors {
    pub fn new(
        agent: &str,
        floors: &[Floor],
        objective: Objective,
        luck: VarietySource,
        metrics: Vec<String>,
        planned_games: u64,
    ) -> Self {
        // A floor is on the agent's own scores, which have no others to be a share of.
        let scoring = Scoring { relative: false, ..objective.scoring() };
        let objective = Objective::new(objective.sides(), Some(objective.rank_by()), scoring);
        Self {
            agent: agent.into(),
            prices: Prices::new(objective),
            floors: floors.iter().map(|floor| (floor.clone(), FloorCounts::default())).collect(),
            metrics,
            planned_games,
            games: 0,
            scores: Vec::new(),
            effort: Effort::default(),
            forfeits: 0,
            counts: BTreeMap::new(),
            deals: DistinctDeals::new(luck),
        }
    }

    /// The mean value on each deal.
    fn values(&self) -> Vec<f64> {
        self.scores.iter().map(|scores| scores.mean(None, &self.prices).value).collect()
    }

    /// The mean and its interval, with each distinct deal counted once.
    fn mean(&self, values: &[f64]) -> (f64, Option<Interval>) {
        let (mean, interval) = t_interval(values);
        let inflation = self.deals.inflation();
        let worth = self.scores.len() as f64 / inflation;
        if values.iter().all(|&score| score == 0.0 || score == 1.0) {
            return (mean, interval.map(|_| wilson(mean * worth, worth)));
        }
        // Scores that never vary still leave rare failures open.
        let is_constant = values.iter().all(|&value| value == values[0]);
        let margin = interval.map(|interval| match is_constant {
            true => UNSEEN * mean.abs() / worth,
            false => (interval.high - mean) * inflation.sqrt(),
        });
        let interval = margin.and_then(|margin| Interval::around(mean, margin));
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let widened = |interval| widened_for_skew(interval, mean, values);
        (mean, if is_skewed(&sorted) { interval.map(widened) } else { interval })
    }

    /// A count's mean on each deal. Against an upper limit, a forfeit counts as the most of any game,
    /// since giving up must not save anything.
    fn counted(&self, name: &str, limit: FloorLimit) -> Vec<f64> {
        let deals = &self.counts[name];
        let most = deals.iter().flatten().map(|&(amount, _)| amount).fold(f64::MIN, f64::max);
        let priced = |&(amount, is_forfeit): &(f64, bool)| match limit {
            FloorLimit::AtMost(_) if is_forfeit => most,
            _ => amount,
        };
        deals.iter().map(|games| mean(games.iter().map(priced))).collect()
    }

    /// A ruling must hold whatever the games that lack its metric would have said.
    fn rule(&self, floor: &Floor, hits: FloorCounts) -> FloorResult {
        let mut ruling = self.rule_as_counted(floor, hits);
        if hits.unknown > 0 {
            let otherwise = FloorCounts { games: hits.games + hits.unknown, ..hits };
            ruling.claim += &format!(", with no final figure in {}", plural(hits.unknown, "game"));
            if self.rule_as_counted(floor, otherwise).outcome != ruling.outcome {
                (ruling.outcome, ruling.growth) = (Outcome::Inconclusive, None);
            }
        }
        ruling
    }

    /// How many independent games a rate is worth. The games of a deal tend to go the same way.
    fn independent_games(&self, hits: FloorCounts) -> f64 {
        let (games, deals) = (self.games as f64, self.scores.len() as f64);
        let rate = hits.games as f64 / games;
        let scatter = hits.squares as f64 - (hits.games as f64).powi(2) / deals;
        match rate * (1.0 - rate) {
            0.0 => deals,
            variance => (games * games * variance / scatter.max(0.0)).clamp(deals, games),
        }
    }

    fn rule_as_counted(&self, floor: &Floor, counted: FloorCounts) -> FloorResult {
        let hits = counted.games;
        let (games, over) = (self.games as f64, plural(self.games, "game"));
        match floor {
            Floor::Mean(limit) => self.rule_on_mean(&self.values(), "", *limit),
            Floor::Count { name, limit, .. } => {
                self.rule_on_mean(&self.counted(name, *limit), &format!(" {name} a game"), *limit)
            }
            Floor::Rate { metric, level, limit, .. } => {
                let reached = format!("reached a {metric} of {}", short(*level));
                let claim = format!("{reached} in {} of {over}", count(hits));
                match *limit {
                    FloorLimit::AtLeast(1.0) => {
                        self.tally(claim + ", and must in all", self.games - hits, 0)
                    }
                    FloorLimit::AtMost(0.0) => self.tally(claim + ", and must in none", hits, 0),
                    limit => {
                        let (rate, show) = (hits as f64 / games, |rate| percent(rate, 1));
                        let claim = format!("{reached} at a rate of {}", show(rate));
                        let worth = self.independent_games(counted) / self.deals.inflation();
                        self.estimate(claim, rate, Some(wilson(rate * worth, worth)), limit, &show)
                    }
                }
            }
            Floor::Losses(most) => {
                let claim =
                    format!("lost {} of {over}, and may lose {}", count(hits), count(*most));
                self.tally(claim, hits, *most)
            }
            Floor::TimePerMove(_) if self.effort.moves == 0 => {
                let claim = format!("had no move timed in {over}; a host must report `micros`");
                FloorResult { outcome: Outcome::Inconclusive, claim, growth: None }
            }
            Floor::TimePerMove(most) => {
                let mean = self.effort.micros_per_move();
                let most = most.as_secs_f64() * 1e6;
                let outcome = if mean <= most { Outcome::Pass } else { Outcome::Fail };
                let (mean, most) = (duration(mean), duration(most));
                let claim = format!("took {mean} a move over {over}, and may take {most}");
                FloorResult { outcome, claim, growth: None }
            }
        }
    }

    /// `values` are the deals' means.
    fn rule_on_mean(&self, values: &[f64], unit: &str, limit: FloorLimit) -> FloorResult {
        let (mean, interval) = self.mean(values);
        let worth = self.scores.len() as f64 / self.deals.inflation();
        let claim = format!("has a mean of {}{unit}", short(mean));
        let mut ruling = self.estimate(claim, mean, interval, limit, &short);
        if worth.round() < LEAST_DEALS {
            ruling.outcome = Outcome::Inconclusive;
            ruling.claim += &format!(", but a mean is judged only from {LEAST_DEALS} deals on");
            let least = LEAST_DEALS / worth;
            ruling.growth = Some(least.max(ruling.growth.unwrap_or(0.0)));
        }
        ruling
    }

    /// A claim about the agent's true figure.
    fn estimate(
        &self,
        claim: String,
        value: f64,
        interval: Option<Interval>,
        limit: FloorLimit,
        show: &dyn Fn(f64) -> String,
    ) -> FloorResult {
        let range =
            |Interval { low, high }| format!(" (95% interval {} to {})", show(low), show(high));
        let (range, over) = (interval.map(range).unwrap_or_default(), plural(self.games, "game"));
        let varied = interval.filter(|_| self.deals.are_enough());
        let growth = |Interval { low, high }| ((high - low) / 2.0 / limit.shortfall(value)).powi(2);
        FloorResult {
            outcome: varied.map_or(Outcome::Inconclusive, |interval| limit.judge(interval)),
            claim: format!("{claim}{range} over {over}, and needs {}", limit.describe(show)),
            growth: varied.map(growth).filter(|growth| growth.is_finite()),
        }
    }

    /// A claim about the games played, since no sample proves "never".
    fn tally(&self, mut claim: String, slips: u64, allowed: u64) -> FloorResult {
        let outcome = match slips > allowed {
            true => Outcome::Fail,
            false if self.games < self.planned_games => Outcome::Inconclusive,
            false => Outcome::Pass,
        };
        if slips == 0 {
            let limit = 1.0 - 0.05_f64.powf(1.0 / self.games as f64);
            claim += &format!(" (at 95%, exceptions are rarer than {})", percent(limit, 1));
        }
        FloorResult { outcome, claim, growth: Some(self.planned_games as f64 / self.games as f64) }
    }
}

/// The value of a metric in a game. The score and the moves count as metrics.
fn measure(played: &Played, usual: &[String], metric: &str, prices: &Prices) -> Option<f64> {
    let (row, names) = (&played.result, played.metric_names().unwrap_or(usual));
    match (names.iter().position(|name| name == metric), metric) {
        (Some(place), _) => row.metrics.get(place).copied(),
        (None, "score") => Some(prices.mean([row], CANDIDATE)),
        (None, "moves") => row.moves.map(f64::from),
        _ => None,
    }
}

/// The candidate's total of a count in a game, if it gave any.
fn count_of(played: &Played, wanted: &str) -> Option<f64> {
    let is_own =
        |seat: usize| played.result.seats.get(seat).is_some_and(|seat| seat.agent == CANDIDATE);
    let own = played.counts().iter().filter(|(seat, name, _)| name == wanted && is_own(*seat));
    own.map(|(_, _, amount)| *amount).reduce(|total, amount| total + amount)
}

/// The number of seats that finished ahead of the candidate.
fn seats_ahead(row: &GameResult) -> usize {
    let own = row.seat_of(CANDIDATE).unwrap_or(0);
    (0..row.seats.len()).filter(|&other| row.points_between(own, other) == LOSS).count()
}

fn describe(agent: &str, row: &GameResult, prices: &Prices) -> String {
    let score = prices.mean([row], CANDIDATE);
    let result = match row.seats.len() {
        1 => return format!("{agent} scored {}", short(score)),
        _ if !prices.objective().is_by_wins() => format!("scored {}", short(score)),
        2 => ["lost", "drew", "won"][(2.0 * row.value_of(CANDIDATE)) as usize].into(),
        _ => format!("took place {}", 1 + seats_ahead(row)),
    };
    format!("{agent} {result} from {}", seat_name(row))
}

impl Judge for Floors {
    fn see(&mut self, deal: &[Played], shortlist: &mut Shortlist) -> bool {
        rows(deal).for_each(|game| self.prices.see(game));
        self.scores.push(DealScores::of(rows(deal), CANDIDATE, self.prices.objective()));
        self.deals.see(fingerprint(rows(deal)));
        let names = self.floors.iter().filter_map(|(floor, _)| {
            if let Floor::Count { name, .. } = floor { Some(name) } else { None }
        });
        for name in BTreeSet::from_iter(names) {
            let games = deal.iter().map(|played| {
                (count_of(played, name).unwrap_or(0.0), played.result.forfeited_by(CANDIDATE))
            });
            self.counts.entry(name.clone()).or_default().push(games.collect());
        }
        let before: Vec<_> = self.floors.iter().map(|(_, hits)| hits.games).collect();
        for played in deal {
            let row = &played.result;
            let score = self.prices.mean([row], CANDIDATE);
            self.games += 1;
            self.forfeits += u64::from(row.forfeited_by(CANDIDATE));
            self.effort += played.effort_of(CANDIDATE);
            let mut regret = 0.0;
            for (floor, hits) in &mut self.floors {
                match floor {
                    Floor::Mean(limit) => regret += limit.shortfall(score).max(0.0),
                    Floor::Rate { metric, level, limit, .. } => {
                        let value = measure(played, &self.metrics, metric, &self.prices);
                        let reached = value.is_some_and(|value| value >= *level);
                        // A game that was given up might have gone on to reach the level.
                        let is_open = matches!(limit, FloorLimit::AtMost(_))
                            && !reached
                            && row.forfeited_by(CANDIDATE);
                        hits.unknown += u64::from(value.is_none() || is_open);
                        hits.reported += u64::from(value.is_some());
                        hits.games += u64::from(reached);
                        regret += f64::from(reached == matches!(limit, FloorLimit::AtMost(_)));
                    }
                    Floor::Losses(_) => {
                        hits.games += u64::from(seats_ahead(row) > 0);
                        regret += seats_ahead(row) as f64;
                    }
                    Floor::Count { name, limit, .. } => {
                        let amount = count_of(played, name);
                        hits.games += u64::from(amount.is_some());
                        hits.overfull += u64::from(count_of(played, Notes::OTHER_COUNTS).is_some());
                        regret += limit.shortfall(amount.unwrap_or(0.0)).max(0.0);
                    }
                    Floor::TimePerMove(_) => {}
                }
            }
            shortlist.offer(regret, row, || describe(&self.agent, row, &self.prices));
        }
        for ((_, hits), before) in self.floors.iter_mut().zip(before) {
            hits.squares += (hits.games - before).pow(2);
        }
        false
    }

    fn prices(&self) -> &Prices {
        &self.prices
    }

    fn conclude(&self) -> Conclusion {
        let (agent, games) = (&self.agent, self.games);
        let finding =
            Finding { name: format!("the floors of {agent}"), games, ..Finding::default() };
        let floors = self.floors.iter().filter(|_| games > 0);
        let mut rulings: Vec<_> = floors.map(|(floor, hits)| self.rule(floor, *hits)).collect();
        rulings.sort_by_key(|ruling| std::cmp::Reverse(ruling.outcome));
        let Some((worst, others)) = rulings.split_first() else {
            let sentence = format!("{agent} finished no deal.");
            return Conclusion::new(agent, Finding { sentence, ..finding }, Vec::new());
        };
        let line =
            |ruling: &FloorResult| format!("{}: it {}.", ruling.outcome.word(), ruling.claim);
        let evidence = others.iter().map(line).collect();
        let mut notices = Vec::new();
        if worst.outcome == Outcome::Inconclusive && self.deals.repeat_notably() {
            let (distinct, deals) = (self.deals.distinct, self.deals.all);
            notices.push(CheckNotice::RepeatedGames { distinct, deals, llr: None });
        } else if worst.outcome == Outcome::Inconclusive {
            let open = rulings.iter().filter(|ruling| ruling.outcome == Outcome::Inconclusive);
            let growth = open.filter_map(|ruling| ruling.growth).reduce(f64::max);
            let more = growth.map(|growth| roughly(((growth - 1.0) * games as f64).max(1.0)));
            let supply = if games < self.planned_games {
                EvidenceSource::Budget
            } else {
                EvidenceSource::Config
            };
            notices.extend(more.map(|more| CheckNotice::NeedsMore { has: games, more, supply }));
        }
        let sentence = format!("{agent} {}.", worst.claim);
        let finding = Finding { outcome: worst.outcome, sentence, evidence, ..finding };
        let mut conclusion = Conclusion::new(agent, finding, notices);
        if self.floors.iter().any(|(floor, _)| matches!(floor, Floor::Mean(_))) {
            conclusion.add(heavy_tails([(agent, &self.values())].into_iter()));
        }
        let is_most =
            |floor: &Floor| matches!(floor, Floor::Count { limit: FloorLimit::AtMost(_), .. });
        if self.forfeits > games / GAMES_FOR_A_GUESS
            && self.floors.iter().any(|(floor, _)| is_most(floor))
        {
            conclusion
                .add([CheckNotice::UnknownScores { candidate: agent.clone(), are_costs: true }]);
        }
        conclusion
    }

    fn objection(&self) -> Result<()> {
        for (floor, hits) in self.floors.iter().filter(|_| self.games > 0) {
            let (Floor::Count { name, place, .. }, agent) = (floor, &self.agent) else { continue };
            if hits.overfull > 0 {
                return Err(place.error(format!(
                    "the counts of {agent} have more names than the limit of {} in {}, so its \
                     `{name}` is not known; use fewer names",
                    Notes::MOST_COUNTS,
                    plural(hits.overfull, "game")
                )));
            }
            if hits.games == 0 {
                return Err(place.error(format!(
                    "{agent} never counted `{name}`; use a name from its `counts`"
                )));
            }
        }
        match self.floors.iter().find(|(floor, hits)| {
            matches!(floor, Floor::Rate { .. }) && hits.reported == 0 && self.games > 0
        }) {
            Some((Floor::Rate { metric, place, .. }, _)) => Err(place.error(format!(
                "the referee never reported `{metric}`; use one of its metrics, or `score`"
            ))),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Place;
    use crate::model::Trace;

    /// Judges a rate of `mem` over deals, each with the value in each of its games.
    fn judge(limit: FloorLimit, deals: impl Iterator<Item = Vec<Option<f64>>>) -> Outcome {
        let floor = Floor::Rate { metric: "mem".into(), level: 1.0, limit, place: Place::Unknown };
        let solo = Objective::new(1, None, Scoring::default());
        let mut floors =
            Floors::new("mine", &[floor], solo, VarietySource::Positions, vec!["mem".into()], 0);
        for (values, deal) in deals.zip(0..) {
            let game = |value: Option<f64>| {
                let (metrics, trace) = (Vec::from_iter(value), Some(Trace(deal)));
                Played {
                    result: GameResult {
                        metrics,
                        trace,
                        ..GameResult::stated([0], 0.0, Default::default())
                    },
                    ..Played::default()
                }
            };
            floors.see(&Vec::from_iter(values.into_iter().map(game)), &mut Shortlist::default());
        }
        floors.conclude().weigh().outcome
    }

    #[test]
    fn games_that_go_the_same_way_on_a_deal_count_as_one() {
        let alike = (0..40).map(|deal| vec![Some(f64::from(deal % 2)); 16]);
        let mixed = (0..40).map(|_| [Some(0.0), Some(1.0)].repeat(8));
        assert_eq!(judge(FloorLimit::AtLeast(0.4), alike), Outcome::Inconclusive);
        assert_eq!(judge(FloorLimit::AtLeast(0.4), mixed), Outcome::Pass);
    }

    #[test]
    fn a_metric_that_is_mostly_missing_proves_no_rate() {
        let known_in = |games| (0..100).map(move |deal| vec![(deal < games).then_some(0.0)]);
        assert_eq!(judge(FloorLimit::AtMost(0.1), known_in(2)), Outcome::Inconclusive);
        assert_eq!(judge(FloorLimit::AtMost(0.1), known_in(99)), Outcome::Pass);
    }
}
