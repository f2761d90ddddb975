//! A suite with its overall ranking, in the units that its report shows.

use serde::Serialize;

use super::tasks::Suite;
use crate::base::error::{Result, bail};
use crate::base::format::{decimals_for, number, plural, short};
use crate::report::{SubsetRanking, document};
use crate::stats::suite::{Statistic, SuitePair, SuiteRanking, SuiteStanding};
use crate::stats::{Difference, Interval};

pub struct RankedSuite {
    pub suite: Suite,
    /// More is better in it, so raw costs are negated.
    pub ranking: SuiteRanking,
    pub standings: Vec<StandingRow>,
    pub pairs: Vec<PairRow>,
    /// Whether the scores are costs that are not normalised.
    pub are_costs: bool,
}

/// One of the `standings` of `summary.json`.
#[derive(Serialize)]
pub struct StandingRow {
    pub rank: Option<usize>,
    pub agent: String,
    pub iqm: Option<f64>,
    /// The interval of the statistic that the suite is ranked by.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub tasks: usize,
    pub games: u64,
    pub ties: String,
    #[serde(skip)]
    pub value: Option<f64>,
}

/// One of the `pairs` of `summary.json`.
#[derive(Serialize)]
pub struct PairRow {
    pub a: String,
    pub b: String,
    pub p_improve: f64,
    /// The interval of `p_improve`.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub tasks: usize,
    /// `a`'s statistic less `b`'s.
    pub difference: Option<f64>,
    pub difference_low: Option<f64>,
    pub difference_high: Option<f64>,
    pub p_holm: Option<f64>,
    #[serde(skip)]
    pub lead: Option<Difference>,
}

impl RankedSuite {
    pub fn new(mut suite: Suite) -> Result<Self> {
        if suite.tasks.is_empty() {
            bail!("no task has a game among the agents to rank; name more of them, or play some");
        }
        let are_costs = suite.has_raw_costs()?;
        if suite.tasks.iter().all(|task| task.has_only_outcomes) {
            suite.tasks.iter_mut().for_each(|task| task.scores.has_runs = false);
        }
        let ranking =
            SuiteRanking::new(&Vec::from_iter(suite.tasks.iter().map(|task| &task.scores)));
        let sign = if are_costs { -1.0 } else { 1.0 };
        let standings = ranking.standings.iter().map(|own| StandingRow::new(own, sign)).collect();
        let pairs = ranking.pairs.iter().map(|pair| PairRow::new(pair, &ranking, sign)).collect();
        Ok(Self { suite, ranking, standings, pairs, are_costs })
    }

    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &SubsetRanking> + Clone {
        self.suite.tasks.iter().map(|task| &task.part)
    }

    pub fn games(&self) -> u64 {
        self.tasks().map(|task| task.summary.games).sum()
    }

    pub fn title(&self) -> String {
        document::title(self.suite.options.title.as_deref().unwrap_or("Suite"))
    }

    pub fn extent(&self) -> String {
        let tasks = plural(self.tasks().len() as u64, "task");
        let agents = plural(self.standings.len() as u64, "agent");
        let mut steps = self.suite.tasks.iter().filter_map(|task| task.step);
        let step = match steps.next() {
            Some(first) if steps.all(|step| step == first) => format!(" at step {}", short(first)),
            Some(_) => " at each task's last step that all agents reached".into(),
            None => String::new(),
        };
        let selection = self.suite.options.selection();
        format!("{tasks}, {agents}, {}{selection}{step}", plural(self.games(), "game"))
    }

    pub fn is_by_runs(&self) -> bool {
        self.ranking.statistic == Statistic::Iqm
    }

    /// What the agents are ranked by, within a sentence.
    pub fn statistic(&self) -> &'static str {
        if self.is_by_runs() { "IQM" } else { "mean score" }
    }

    /// What one observation of a task is.
    pub fn observation(&self) -> &'static str {
        if self.suite.tasks.iter().all(|task| task.scores.has_runs) { "run" } else { "deal" }
    }

    /// A normalised score, with as many digits as the narrowest interval justifies.
    pub fn score_text(&self) -> impl Fn(f64) -> String + Copy + use<> {
        let values = self.standings.iter().filter_map(|own| own.value);
        let largest = values.fold(0.0, |most, value| value.abs().max(most));
        let margins = self.standings.iter().filter_map(|own| Some((own.high? - own.low?) / 2.0));
        let decimals = decimals_for(margins.reduce(f64::min).unwrap_or(largest / 10.0));
        move |score| number(score, decimals)
    }
}

impl StandingRow {
    pub fn new(standing: &SuiteStanding, sign: f64) -> Self {
        let turned = |value: Option<f64>| value.map(|value| sign * value + 0.0);
        let [low, high] = ends(standing.interval).map(turned);
        let [low, high] = if sign < 0.0 { [high, low] } else { [low, high] };
        Self {
            rank: standing.rank,
            agent: standing.agent.clone(),
            iqm: turned(standing.iqm),
            low,
            high,
            mean: turned(standing.mean),
            median: turned(standing.median),
            tasks: standing.tasks,
            games: standing.games,
            ties: standing.ties.clone(),
            value: turned(standing.value),
        }
    }

    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }
}

impl PairRow {
    fn new(pair: &SuitePair, ranking: &SuiteRanking, sign: f64) -> Self {
        let [a, b] = pair.rows.map(|row| ranking.standings[row].agent.clone());
        let [low, high] = ends(pair.p_interval);
        let raw = pair.difference.map(|lead| lead.scaled(sign));
        let [difference_low, difference_high] = ends(raw.and_then(|raw| raw.interval));
        Self {
            a,
            b,
            p_improve: pair.p_improve,
            low,
            high,
            tasks: pair.tasks,
            difference: raw.map(|raw| raw.lead),
            difference_low,
            difference_high,
            p_holm: raw.and_then(|raw| raw.p),
            lead: pair.difference,
        }
    }
}

fn ends(interval: Option<Interval>) -> [Option<f64>; 2] {
    [interval.map(|own| own.low), interval.map(|own| own.high)]
}
