//! The sink that collects the totals that a report needs.

use std::collections::BTreeMap;

use super::Manifest;
use super::extremes::Extremes;
use super::layout::metric_heading;
use super::move_notes::add_counts;
use crate::base::error::{Result, bail};
use crate::base::limits::METRICS_IN_A_FILE;
use crate::model::{Counts, Effort, GameResult, Results, Roster, WorkerTotals};
use crate::play::Played;
use crate::play::driver::Sink;

/// The viewer's games are chosen among so many of the earliest.
const MOST_RECORDED: u64 = 20_000;
const MOST_FORFEITS: usize = 200;

pub struct Tally {
    /// A metric is added when a game first has it.
    pub roster: Roster,
    pub results: Results,
    /// By agent.
    pub effort: Vec<Effort>,
    /// By agent.
    pub counts: Vec<Counts>,
    pub games: u64,
    pub workers: WorkerTotals,
    /// The first of each code.
    pub warnings: BTreeMap<String, String>,
    /// The metrics that every game has, where stored games have brought others.
    pub(super) usual_metrics: Option<Vec<String>>,
    recorded_deals: u32,
    recorded: BTreeMap<u64, GameResult>,
    forfeits: BTreeMap<u64, GameResult>,
    extremes: Extremes,
}

impl Tally {
    /// `metrics` are those that every game has.
    pub fn new(manifest: &Manifest, metrics: &[String]) -> Result<Self> {
        let mut roster = manifest.roster()?;
        roster.metrics = metrics.iter().map(|name| metric_heading(name)).collect();
        Ok(Self {
            effort: vec![Effort::default(); roster.agents().len()],
            counts: vec![Counts::default(); roster.agents().len()],
            extremes: Extremes::new(roster.agents().len()),
            roster,
            results: Results::default(),
            games: 0,
            workers: WorkerTotals::default(),
            warnings: manifest.warnings.clone(),
            usual_metrics: None,
            recorded_deals: manifest.config.record.0,
            recorded: BTreeMap::new(),
            forfeits: BTreeMap::new(),
        })
    }

    /// Adds a result whose metrics are in the order of the roster's.
    #[inline]
    pub fn add(&mut self, result: &GameResult) {
        self.results.push(result);
        self.games += 1;
        self.extremes.add(result);
        if result.id < MOST_RECORDED && result.deal.is_some_and(|deal| deal < self.recorded_deals) {
            self.recorded.insert(result.id, result.clone());
        }
        if result.is_forfeit() {
            self.forfeits.insert(result.id, result.clone());
            if self.forfeits.len() > MOST_FORFEITS {
                self.forfeits.pop_last();
            }
        }
    }

    /// Takes the games that a viewer may show, by id: the earliest recorded ones and forfeits, and
    /// the extremes.
    pub fn take_viewable(&mut self) -> BTreeMap<u64, GameResult> {
        self.recorded.append(&mut self.forfeits);
        self.recorded.extend(self.extremes.games().map(|game| (game.id, game.clone())));
        std::mem::take(&mut self.recorded)
    }
}

impl Sink for Tally {
    #[inline]
    fn take(&mut self, game: &Played) -> Result<()> {
        if game.failure().is_some() {
            return Ok(());
        }
        if let Some(worker) = game.worker() {
            self.workers.see(worker, &game.result);
        }
        for (agent, &effort) in game.result.agents().zip(&game.effort) {
            self.effort[usize::from(agent)] += effort;
        }
        add_counts(&mut self.counts, &game.result, game.counts());
        for notice in game.notices() {
            self.warnings.entry(notice.code().into()).or_insert_with(|| notice.to_string());
        }
        match game.metric_names().or(self.usual_metrics.as_deref()) {
            None => self.add(&game.result),
            Some(names) => {
                add_columns(&mut self.roster.metrics, names)?;
                self.add(&in_columns(&game.result, names, &self.roster.metrics));
            }
        }
        Ok(())
    }
}

/// Adds a column for each metric that has none.
pub fn add_columns(columns: &mut Vec<String>, metrics: &[String]) -> Result<()> {
    for heading in metrics.iter().map(|name| metric_heading(name)) {
        if !columns.contains(&heading) {
            columns.push(heading);
        }
    }
    if columns.len() > METRICS_IN_A_FILE {
        bail!(
            "the games have reported more metrics than the limit of 1,000; use the same names in every game"
        );
    }
    Ok(())
}

/// A result whose metrics have these `names`, with a value for each of `columns` instead.
pub fn in_columns(result: &GameResult, names: &[String], columns: &[String]) -> GameResult {
    let headings: Vec<_> = names.iter().map(|name| metric_heading(name)).collect();
    let places = columns.iter().map(|column| headings.iter().position(|own| own == column));
    let metrics = places.map(|place| place.map_or(f64::NAN, |place| result.metrics[place]));
    GameResult { metrics: metrics.collect(), ..result.clone() }
}
