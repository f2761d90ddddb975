//! The overall standings of a suite, and its pairs.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use super::chance::{self, TaskPair};
use super::runs::{Iqm, iqm};
use super::sum::{average, sum};
use super::task::{TaskScale, TaskScore, TaskScores};
use crate::model::scoring::mean;
use crate::stats::comparisons::{Comparisons, is_always_listed, tie_letters};
use crate::stats::intervals::p_value;
use crate::stats::{Difference, Estimate, Interval};

/// Past this many agents, only pairs with the leader or of neighbours are listed. All are tested.
const ALL_PAIRS_UP_TO: usize = 20;

/// What a suite's agents are ranked by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Statistic {
    /// The interquartile mean of the runs' scores.
    Iqm,
    /// The mean of the tasks' scores.
    Mean,
}

pub struct SuiteRanking {
    pub statistic: Statistic,
    /// The tasks that the standings rest on: those that compare all the agents.
    pub counted: Vec<usize>,
    /// Best first, or by name if no task counts.
    pub standings: Vec<SuiteStanding>,
    /// In the order of their rows.
    pub pairs: Vec<SuitePair>,
}

#[derive(Default)]
pub struct SuiteStanding {
    pub agent: String,
    /// None if no task counts, or if most of them don't place it. Agents whose order is open share
    /// the lowest of their ranks.
    pub rank: Option<usize>,
    /// The rows below it that might lead it, had its failed games widened their tasks' ranges.
    pub might_trail: Vec<usize>,
    /// The statistic that it is ranked by.
    pub value: Option<f64>,
    pub interval: Option<Interval>,
    pub iqm: Option<f64>,
    /// The mean and the median of its tasks' scores.
    pub mean: Option<f64>,
    pub median: Option<f64>,
    /// Agents that share a letter were tested, and are not separated.
    pub ties: String,
    /// The tasks that it played, and its games in them.
    pub tasks: usize,
    pub games: u64,
    /// By counted task, in rising order: its runs' scores, or else just its score.
    pub cells: Vec<Vec<f64>>,
    /// The IQM with its error.
    estimate: Option<Estimate>,
    is_unplaced: bool,
}

pub struct SuitePair {
    /// The upper one first.
    pub rows: [usize; 2],
    /// In the statistic. None if no task counts.
    pub difference: Option<Difference>,
    pub p_improve: f64,
    pub p_interval: Option<Interval>,
    /// The tasks that it rests on: the counted ones, or else those that both played.
    pub tasks: usize,
}

impl SuiteRanking {
    fn without_pairs(tasks: &[&TaskScores]) -> Self {
        let agents: BTreeSet<_> = tasks.iter().flat_map(|task| task.scores.keys()).collect();
        let counts =
            |&task: &usize| tasks[task].is_connected && tasks[task].scores.len() == agents.len();
        let counted: Vec<_> = (0..tasks.len()).filter(counts).collect();
        let has_runs = !counted.is_empty() && counted.iter().all(|&task| tasks[task].has_runs);
        let statistic = if has_runs { Statistic::Iqm } else { Statistic::Mean };
        let mut ranking = Self { statistic, counted, standings: Vec::new(), pairs: Vec::new() };
        let standings = agents.into_par_iter().map(|agent| ranking.standing(agent, tasks));
        let mut standings: Vec<_> = standings.collect();
        // Rounded far below any error, so that agents with one IQM are ordered by their means.
        let merit = |value: Option<f64>| value.map_or(0.0, |value| f64::from(value as f32));
        standings.sort_by(|a, b| {
            let by_mean = || merit(b.mean).total_cmp(&merit(a.mean));
            let by_value = merit(b.value).total_cmp(&merit(a.value));
            let exactly = || b.value.partial_cmp(&a.value).unwrap_or(std::cmp::Ordering::Equal);
            a.is_unplaced.cmp(&b.is_unplaced).then(by_value).then_with(by_mean).then_with(exactly)
        });
        let placed = standings.iter().take_while(|own| own.value.is_some() && !own.is_unplaced);
        let placed = &standings[..placed.count()];
        let counted: Vec<_> = ranking.counted.iter().map(|&task| tasks[task]).collect();
        let open = (0..placed.len())
            .into_par_iter()
            .map(|row| might_trail(placed, row, &counted, statistic));
        let open: Vec<_> = open.collect();
        let mut lowest = 0;
        for (row, (standing, open)) in standings.iter_mut().zip(open).enumerate() {
            lowest = lowest.max(*open.last().unwrap_or(&row));
            (standing.rank, standing.might_trail) = (Some(lowest + 1), open);
        }
        ranking.standings = standings;
        ranking
    }

    pub fn new(tasks: &[&TaskScores]) -> Self {
        let mut ranking = Self::without_pairs(tasks);
        let agents = ranking.standings.len();
        let comparisons =
            Comparisons::new(agents, |a, b| ranking.lead(tasks, [a, b]).map(p_of_lead));
        let is_tied = |a, b| {
            ranking.lead(tasks, [a, b]).is_some() && comparisons.separated(a, b) == Some(false)
        };
        let letters = tie_letters(agents, is_tied);
        let all = (0..agents).flat_map(|a| (a + 1..agents).map(move |b| [a, b]));
        let listed: Vec<_> =
            all.filter(|&[a, b]| agents <= ALL_PAIRS_UP_TO || is_always_listed([a, b])).collect();
        let pairs = listed
            .par_iter()
            .filter_map(|&rows| ranking.pair(tasks, rows, &comparisons, listed.len()));
        ranking.pairs = pairs.collect();
        ranking.standings.iter_mut().zip(letters).for_each(|(standing, ties)| standing.ties = ties);
        ranking
    }

    fn standing(&self, agent: &str, tasks: &[&TaskScores]) -> SuiteStanding {
        let counted: Vec<_> = self.counted.iter().map(|&task| tasks[task]).collect();
        let played = tasks.iter().filter_map(|task| task.scores.get(agent));
        SuiteStanding {
            agent: agent.into(),
            tasks: played.clone().count(),
            games: played.map(|score| score.games).sum(),
            ..if counted.is_empty() {
                SuiteStanding::default()
            } else {
                self.figures_on(agent, &counted, 1)
            }
        }
    }

    /// An agent's figures on some tasks that it played, by this ranking's statistic. So many
    /// `figures` share the time of one bootstrap.
    pub fn figures_on(&self, agent: &str, tasks: &[&TaskScores], figures: usize) -> SuiteStanding {
        let scores: Vec<_> = tasks.iter().map(|task| &task.scores[agent]).collect();
        let mut values: Vec<_> = scores.iter().map(|score| score.value).collect();
        values.sort_by(f64::total_cmp);
        let cells = scores.iter().map(|score| match self.statistic {
            Statistic::Iqm => score.cells(),
            Statistic::Mean => vec![score.value],
        });
        let cells: Vec<_> = cells.collect();
        let borrowed: Vec<_> = cells.iter().map(Vec::as_slice).collect();
        let (value, interval, estimate) = match self.statistic {
            Statistic::Iqm => {
                let Iqm { value, interval, estimate } = Iqm::of(&borrowed, figures);
                (value, interval, estimate)
            }
            Statistic::Mean => (mean(&values), interval_of_mean(&scores), None),
        };
        let is_bounded = tasks.iter().all(|task| task.is_bounded);
        let within_bounds =
            |Interval { low, high }| Interval { low: low.max(0.0), high: high.min(1.0) };
        SuiteStanding {
            value: Some(value),
            interval: if is_bounded { interval.map(within_bounds) } else { interval },
            iqm: Some(iqm(&borrowed)),
            mean: Some(mean(&values)),
            median: Some(values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])),
            is_unplaced: 2 * scores.iter().filter(|score| score.is_unplaced).count() > scores.len(),
            estimate,
            cells,
            ..SuiteStanding::default()
        }
    }

    /// The tasks on which two agents are compared.
    fn meetings<'a>(&self, tasks: &[&'a TaskScores], rows: [usize; 2]) -> Vec<TaskPair<'a>> {
        let [a, b] = rows.map(|row| &self.standings[row].agent);
        let meeting = |task: &'a TaskScores| Some((task, task.scores.get(a)?, task.scores.get(b)?));
        match &self.counted[..] {
            [] => tasks
                .iter()
                .filter(|task| task.is_connected)
                .filter_map(|task| meeting(task))
                .collect(),
            counted => counted.iter().filter_map(|&task| meeting(tasks[task])).collect(),
        }
    }

    /// None if the two can't be tested against each other.
    fn lead(&self, tasks: &[&TaskScores], rows: [usize; 2]) -> Option<Estimate> {
        let [a, b] = rows.map(|row| &self.standings[row]);
        let is_open = a.might_trail.contains(&rows[1]) || b.might_trail.contains(&rows[0]);
        let value = a.value.filter(|_| !a.is_unplaced && !b.is_unplaced && !is_open)? - b.value?;
        let lead = match self.statistic {
            Statistic::Iqm => sum(&[a.estimate?, b.estimate?]),
            Statistic::Mean => {
                let leads =
                    self.meetings(tasks, rows).into_iter().map(|(task, a, b)| task.lead(a, b));
                average(&leads.collect::<Option<Vec<_>>>()?)
            }
        };
        (value + lead.error).is_finite().then_some(Estimate { value, ..lead })
    }

    fn pair(
        &self,
        tasks: &[&TaskScores],
        rows: [usize; 2],
        comparisons: &Comparisons,
        figures: usize,
    ) -> Option<SuitePair> {
        let meetings = Some(self.meetings(tasks, rows)).filter(|meetings| !meetings.is_empty())?;
        let [a, b] = rows.map(|row| self.standings[row].value);
        let difference = a.zip(b).map(|(a, b)| match self.lead(tasks, rows) {
            Some(lead) => {
                let tested = comparisons.difference(rows[0], rows[1], lead);
                let is_bounded = meetings.iter().all(|(task, ..)| task.is_bounded);
                let most = if is_bounded { 1.0 } else { f64::INFINITY };
                let interval = tested.interval.filter(|_| lead.error > 0.0);
                let interval = interval.map(|Interval { low, high }| Interval {
                    low: low.max(-most),
                    high: high.min(most),
                });
                Difference { interval, ..tested }
            }
            None => Difference::untested(a - b, None),
        });
        let (p_improve, p_interval) = chance::of_improvement(&meetings, figures.div_ceil(10));
        Some(SuitePair { rows, difference, p_improve, p_interval, tasks: meetings.len() })
    }
}

/// A failed game is missing from its task's range. Had it widened that, a lead on the task would count
/// for less. These are the rows below `row` that would then pass it.
fn might_trail(
    standings: &[SuiteStanding],
    row: usize,
    tasks: &[&TaskScores],
    statistic: Statistic,
) -> Vec<usize> {
    let own = &standings[row];
    let ranges: Vec<_> = tasks.iter().map(|task| task.wider_ranges.get(&own.agent)).collect();
    if ranges.iter().all(Option::is_none) {
        return Vec::new();
    }
    // The worst case of a mean is the widest range of each task that it leads. An IQM has no known
    // one, since a range also decides which runs are cut, so several are tried.
    let (tops, choices): (&[f64], &[bool]) = match statistic {
        Statistic::Mean => (&[f64::INFINITY], &[false]),
        Statistic::Iqm => (&[1.25, 2.0, 4.0, f64::INFINITY], &[false, true]),
    };
    let passes = |other: &SuiteStanding, top: f64, widens_all: bool| {
        let range = |task: usize| {
            let is_widened = widens_all || mean(&own.cells[task]) > mean(&other.cells[task]);
            let range = ranges[task].filter(|_| is_widened).unwrap_or(&TaskScale::UNIT);
            TaskScale { one: range.one.min(top), ..*range }
        };
        let figure = |standing: &SuiteStanding| {
            let tasks = standing.cells.iter().zip((0..).map(range));
            let tasks =
                tasks.map(|(cells, range)| cells.iter().map(move |&cell| range.apply(cell)));
            let tasks: Vec<Vec<_>> = tasks.map(Iterator::collect).collect();
            match statistic {
                Statistic::Iqm => iqm(&Vec::from_iter(tasks.iter().map(Vec::as_slice))),
                Statistic::Mean => mean(tasks.concat()),
            }
        };
        figure(other) > figure(own) + 1e-9
    };
    let might_pass = |&other: &usize| {
        tops.iter().any(|&top| choices.iter().any(|&all| passes(&standings[other], top, all)))
    };
    (row + 1..standings.len()).filter(might_pass).collect()
}

/// Each side of the tasks' own intervals, added up as variances are (Zou and Donner 2008).
fn interval_of_mean(scores: &[&TaskScore]) -> Option<Interval> {
    let errors = scores.iter().map(|score| score.errors).collect::<Option<Vec<_>>>()?;
    let [below, above] =
        [0, 1].map(|side| average(&Vec::from_iter(errors.iter().map(|own| own[side]))));
    let interval =
        Interval { low: below.value - below.margin(), high: above.value + above.margin() };
    (interval.high - interval.low).is_normal().then_some(interval)
}

/// A t test, or a sign test where nothing varied.
fn p_of_lead(Estimate { value, error, freedom }: Estimate) -> f64 {
    match error {
        0.0 if value.abs() < 1e-12 => 1.0,
        0.0 => (-freedom).exp2(),
        _ => p_value(value / error, freedom),
    }
}
