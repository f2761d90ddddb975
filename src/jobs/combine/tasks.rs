//! Games sorted by task and slice, and the report that they make: one game's, or a suite's.

use std::collections::BTreeMap;
use std::mem::take;

use topseed_games::suggest;

use super::checkpoints::Checkpoints;
use super::rankings;
use super::sliced_games::SlicedGames;
use super::slices::Slices;
use crate::base::error::{Error, Result, bail};
use crate::base::format::one_line;
use crate::base::limits::TASKS;
use crate::base::notice::Notice;
use crate::import::{GameLabels, Importer, LabelId, LabelTexts};
use crate::model::{Counts, GameResult, Results, Roster};
use crate::report::{
    CombinedReport, DealKind, DealTable, Normalize, Provenance, Report, ReportOptions,
    SubsetRanking, Suite,
};
use crate::stats::{self, RankOptions};

pub enum AnyReport {
    Game(Box<Report>),
    /// A suite's report, or a history's.
    Combined(Box<CombinedReport>),
}

pub struct GamesByTask {
    pub options: ReportOptions,
    /// Whether some of the games are from a file.
    pub imported: bool,
    /// The tasks of a suite's folder of which no game has been played.
    pub unplayed: Vec<String>,
    pub games: usize,
    tasks: BTreeMap<LabelId, TaskGames>,
    /// The tasks of run folders, which keep the order that they were named in.
    listed: Vec<LabelId>,
    /// Empty without `--by`.
    sliced: SlicedGames,
}

pub struct TaskGames {
    pub rank: RankOptions,
    pub provenance: Provenance,
    checkpoints: Checkpoints,
    results: Results,
    /// An agent's counts over the games that have one value.
    pub sliced_counts: Vec<(LabelId, String, Counts)>,
}

impl GamesByTask {
    pub fn new(options: ReportOptions) -> Self {
        Self {
            options,
            imported: false,
            unplayed: Vec::new(),
            games: 0,
            tasks: BTreeMap::new(),
            listed: Vec::new(),
            sliced: SlicedGames::default(),
        }
    }

    /// The task of some run folders.
    pub fn list(&mut self, label: LabelId) -> &mut TaskGames {
        if !self.listed.contains(&label) {
            self.listed.push(label);
        }
        self.task(label)
    }

    #[inline]
    fn task(&mut self, label: LabelId) -> &mut TaskGames {
        self.tasks.entry(label).or_insert_with(|| TaskGames {
            rank: self.options.rank.clone(),
            provenance: Provenance { imported: self.imported, ..Provenance::default() },
            checkpoints: Checkpoints::default(),
            results: Results::default(),
            sliced_counts: Vec::new(),
        })
    }

    #[inline]
    pub fn push(&mut self, result: &GameResult, labels: GameLabels) {
        self.games += 1;
        if self.tasks.len() > TASKS {
            return;
        }
        // A file that names no task adds to the games of the folders beside it.
        let task = match self.listed[..] {
            [only] if labels.task == LabelId::default() => only,
            _ => labels.task,
        };
        self.task(task).results.push(result);
        if self.options.by.is_some() {
            self.sliced.push(result, task, labels.slice);
        }
    }

    pub fn rank(
        mut self,
        roster: &Roster,
        importer: &Importer,
        normalize: Normalize,
    ) -> Result<AnyReport> {
        if self.tasks.len() > TASKS {
            bail!(
                "there are more tasks than the limit of 1,000; if they are inputs of one game, \
                 name their column with --column deal=HEADING"
            );
        }
        let texts = &importer.labels;
        let mut checkpoints = Checkpoints::by_task(importer.every_step());
        for (&label, task) in &mut self.tasks {
            task.checkpoints = checkpoints.remove(&label).unwrap_or_default();
            task.provenance.step = importer.ranked_step(label);
            if importer.has_runs(label) {
                task.provenance.deals = DealKind::TrainingRun;
            }
            task.rank = task.provenance.rank_options(&task.rank);
        }
        self.sliced.slice_forfeits();
        let slices = Slices::new(&self.sliced.counts(), texts)?;
        if self.tasks.len() + self.unplayed.len() > 1 {
            let mut suite = self.suite(roster, texts, &slices, normalize)?;
            suite.notices = importer.notices();
            return Ok(AnyReport::Combined(Box::new(suite.report()?)));
        }
        if !matches!(normalize, Normalize::Range) {
            bail!("--normalize: these games are of one task, which needs no scale; leave it out");
        }
        let Some((label, mut task)) = self.tasks.into_iter().next() else {
            bail!("there is no game to rank; play some first");
        };
        task.provenance.notices.extend(importer.notices());
        let deals = DealTable::new(&task.results, roster, task.rank.scoring.failure_score);
        let ranking = stats::rank(take(&mut task.results), roster, &task.rank)?;
        let steps = rankings::of_steps(take(&mut task.checkpoints), roster, &task.rank)?;
        // The slices are tallied only now, so that no game is in memory twice.
        let games = self.sliced.tallied(&slices).remove(&label).unwrap_or_default();
        let slices = task.slices(games, &slices, 1, roster)?;
        let name = (label != LabelId::default()).then(|| texts.text(label));
        let report = Report::new(ranking, roster, self.options, task.provenance).with_deals(deals);
        Ok(AnyReport::Game(Box::new(report.with_slices(slices).with_curves(name, &steps))))
    }

    fn suite(
        self,
        roster: &Roster,
        texts: &LabelTexts,
        slices: &Slices,
        normalize: Normalize,
    ) -> Result<Suite> {
        let Self { options, unplayed, tasks, listed, sliced, .. } = self;
        let named = options.rank.only.iter().map(|name| ("--only", name));
        for (flag, name) in named.chain(options.rank.anchor.iter().map(|name| ("--anchor", name))) {
            if roster.find(name).is_none() {
                bail!(
                    "{flag}: unknown agent `{}`; {}",
                    one_line(name),
                    suggest(name, roster.agents())
                );
            }
        }
        let mut tasks = Vec::from_iter(tasks);
        tasks.sort_by_key(|&(label, _)| {
            let place = listed.iter().position(|&other| other == label).unwrap_or(usize::MAX);
            (place, natural_order(texts.task(label)))
        });
        let size = tasks.len();
        let mut suite = Suite::new(options, normalize, size);
        suite.unplayed = unplayed;
        for (label, task) in &mut tasks {
            let name = texts.task(*label);
            let at_task = |error: Error| error.at(name);
            let (results, checkpoints) = (take(&mut task.results), take(&mut task.checkpoints));
            match rankings::of_task(results, checkpoints, roster, &task.rank).map_err(at_task)? {
                Some(rankings) => suite.add(name, rankings, &task.provenance).map_err(at_task)?,
                None if task.provenance.missing > 0 => suite.unplayed.push(name.into()),
                None => {}
            }
        }
        let mut sliced = sliced.tallied(slices);
        for (label, task) in tasks {
            let (name, games) = (texts.task(label), sliced.remove(&label).unwrap_or_default());
            let parts = task.slices(games, slices, size, roster)?.into_iter();
            suite
                .slices
                .extend(parts.map(|part| SubsetRanking { task: Some(name.into()), ..part }));
        }
        Ok(suite)
    }
}

/// Puts `level 9` before `level 10`.
fn natural_order(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}

impl TaskGames {
    /// Ranks its `games` of each slice, as one of so many `tasks`.
    fn slices(
        &self,
        games: BTreeMap<usize, Results>,
        slices: &Slices,
        tasks: usize,
        roster: &Roster,
    ) -> Result<Vec<SubsetRanking>> {
        // Thinking time is known only of the whole run.
        let (effort, counts, folder) = Default::default();
        let mut provenance =
            Provenance { effort, counts, folder, missing: 0, ..self.provenance.clone() };
        provenance.notices.retain(|notice| notice.code() != Notice::SKIPPED_ROWS);
        let mut parts = Vec::new();
        let mut counts = BTreeMap::<_, BTreeMap<String, Counts>>::new();
        for (value, agent, own) in &self.sliced_counts {
            let of_slice = counts.entry(slices.of(*value)).or_default();
            of_slice.entry(agent.clone()).or_default().add_all(own);
        }
        for (slice, results) in games {
            provenance.counts = counts.remove(&Some(slice)).unwrap_or_default();
            if let Some(ranking) = rankings::of_players(results, roster, &self.rank)? {
                let mut part = SubsetRanking::new(ranking, &provenance);
                part.value = Some(slices.names[slice].clone());
                part.limit_pairs(tasks * slices.names.len());
                parts.push(part);
            }
        }
        Ok(parts)
    }
}
