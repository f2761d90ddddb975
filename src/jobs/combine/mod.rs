//! One report of several run folders and result files.

mod checkpoints;
mod overlap;
mod rankings;
mod sliced_games;
mod slices;
mod tasks;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use self::overlap::{CombinedRun, FolderOverlap, KnownGames};
pub use self::tasks::AnyReport;
use self::tasks::{GamesByTask, TaskGames};
use super::deal_features::DealFeatures;
use super::history::game_name;
use super::{lost_deals, publish};
use crate::base::error::{Result, bail};
use crate::base::notice::Notice;
use crate::base::paths::from_here;
use crate::import::{GameLabels, ImportOptions, Importer, LabelId, is_given_deal};
use crate::model::{GameResult, RankBy, Roster, Scoring, VarietySource};
use crate::report::{LostDeal, Normalize, ReportOptions};
use crate::store::suite::{SuiteIndex, task_folder};
use crate::store::{Manifest, StoredRun};

/// What a user has asked of a report, and of the reading of its games.
#[derive(Default)]
pub struct ReportRequest {
    pub options: ReportOptions,
    pub reading: ImportOptions,
    pub normalize: Normalize,
}

struct Combination {
    importer: Importer,
    roster: Roster,
    tasks: GamesByTask,
    parts: Vec<CombinedRun>,
}

pub fn combine(
    paths: &[PathBuf],
    ReportRequest { options, reading, normalize }: ReportRequest,
) -> Result<AnyReport> {
    let Scoring { lower_is_better, relative, .. } = options.rank.scoring;
    let (by, by_score) = (options.by.clone(), options.rank.rank_by == Some(RankBy::Score));
    let mut all = Combination {
        importer: Importer::new(ImportOptions {
            lower_is_better,
            relative,
            by,
            by_score,
            ..reading
        }),
        roster: Roster::default(),
        tasks: GamesByTask::new(options),
        parts: Vec::new(),
    };
    let paths = all.expand_suites(paths)?;
    let (folders, mut files): (Vec<_>, Vec<_>) = distinct(&paths).partition(|path| path.is_dir());
    files.retain(|file| !folders.iter().any(|folder| StoredRun::has_games_in(folder, file)));
    all.tasks.imported = !files.is_empty();
    if folders.is_empty() && by_score {
        all.tasks.options.rank.luck = VarietySource::Chance;
    }
    for runs in by_game(folders)? {
        all.add_task(runs)?;
    }
    if files.is_empty() {
        let seats = Vec::from_iter(all.parts.iter().map(|part| part.run.manifest.seats));
        all.importer.check_played_columns(&all.roster.metrics, &seats)?;
    }
    all.importer.read(&files, &mut all.roster, &mut |row, labels| all.tasks.push(row, labels))?;
    all.importer.reading.check_matched(all.tasks.games)?;
    let mut ranked = all.tasks.rank(&all.roster, &all.importer, normalize)?;
    if let AnyReport::Game(report) = &mut ranked {
        report.lost_deals().iter_mut().for_each(|lost| locate(lost, &all.parts, &all.importer));
        // A training run stands in for a deal, but is no game to look at.
        report.lost_deals().retain(|lost| lost.deal.is_some() || lost.input.is_some());
    }
    Ok(ranked)
}

/// Each path once, since overlapping patterns in a shell easily name one twice.
fn distinct(paths: &[PathBuf]) -> impl Iterator<Item = &Path> {
    let mut seen = FxHashSet::default();
    let paths = paths.iter().map(PathBuf::as_path);
    paths.filter(move |path| path.canonicalize().ok().is_none_or(|real| seen.insert(real)))
}

/// The runs of each game, or of each program that plays one.
fn by_game(folders: Vec<&Path>) -> Result<Vec<Vec<StoredRun>>> {
    let game =
        |run: &StoredRun| run.manifest.rules.clone().unwrap_or(game_name(&run.manifest.config));
    let mut tasks: Vec<Vec<StoredRun>> = Vec::new();
    for folder in folders {
        let run = StoredRun::open(folder)?;
        match tasks.iter_mut().find(|runs| game(&runs[0]) == game(&run)) {
            Some(runs) => {
                check_alike(&runs[0], &run)?;
                runs.push(run);
            }
            None => tasks.push(vec![run]),
        }
    }
    Ok(tasks)
}

/// Runs on other seeds are more games of the same kind.
fn check_alike(first: &StoredRun, run: &StoredRun) -> Result<()> {
    let reseeded = run.manifest.config.with_seed(first.manifest.config.seed);
    if let Err(cause) = reseeded.check_same_game(&first.manifest.config) {
        let (run, first) = (run.path.display(), first.path.display());
        bail!("{run}: its games are not like those stored in {first}: {cause}; report them apart");
    }
    Ok(())
}

fn add_unseen(list: &mut Vec<String>, names: &[String]) {
    let unseen: Vec<_> = names.iter().filter(|name| !list.contains(name)).cloned().collect();
    list.extend(unseen);
}

/// Says where a lost deal is: in a run folder, or under its name in a file.
fn locate(lost: &mut LostDeal, parts: &[CombinedRun], importer: &Importer) {
    let Some(deal) = lost.deal else { return };
    if !is_given_deal(deal) {
        lost.deal = None;
        lost.input = importer.deal_name(deal).map(String::from);
    }
    for part in parts {
        let agent = part.names.iter().position(|name| *name == lost.agent);
        if let Some(agent) = agent.filter(|_| lost.replay.is_none()) {
            lost_deals::locate(lost, &part.run, agent, deal.wrapping_sub(part.first_deal));
        }
    }
}

impl Combination {
    /// Puts the folders of its tasks in place of each suite's.
    fn expand_suites(&mut self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut expanded = Vec::new();
        let mut played = Vec::new();
        for path in paths {
            let Some(index) = SuiteIndex::find(path)? else {
                let is_plain = self.importer.reading.has_roles();
                expanded.push(if is_plain { path } else { StoredRun::in_place_of(path) }.into());
                continue;
            };
            add_unseen(&mut self.tasks.unplayed, &index.config.suite);
            for game in index.config.suite {
                let folder = task_folder(path, &game);
                if Manifest::exists(&folder) {
                    expanded.push(folder);
                    played.push(game);
                }
            }
        }
        self.tasks.unplayed.retain(|game| !played.contains(game));
        Ok(expanded)
    }

    fn add_task(&mut self, runs: Vec<StoredRun>) -> Result<()> {
        let task = self.importer.labels.label(&game_name(&runs[0].manifest.config));
        if let [only] = &runs[..] {
            self.tasks.list(task).provenance.folder = Some(from_here(&only.path));
        }
        let mut overlap = FolderOverlap::default();
        let mut known = KnownGames::default();
        for part in overlap.parts(runs)? {
            let own = self.tasks.list(task);
            describe(own, &part)?;
            // Thinking time is known only of all the games.
            if !self.importer.reading.conditions.is_empty() {
                own.provenance.effort.clear();
            }
            self.add(&part, task, &mut known)?;
            self.parts.push(part);
        }
        let provenance = &mut self.tasks.list(task).provenance;
        provenance.missing = overlap.missing;
        provenance
            .notices
            .extend(overlap.notices.into_iter().chain(known.notice()).map(Notice::from));
        Ok(())
    }

    fn add(&mut self, part: &CombinedRun, task: LabelId, known: &mut KnownGames) -> Result<()> {
        let run = &part.run;
        let agents = part.names.iter().map(|name| self.roster.enter(name));
        let agents: Vec<_> = agents.collect::<Result<_>>()?;
        add_unseen(&mut self.roster.metrics, &run.roster.metrics);
        let column = |name| run.roster.metrics.iter().position(|own| own == name);
        let columns: Vec<_> = self.roster.metrics.iter().map(column).collect();
        let picks_games =
            !self.importer.reading.conditions.is_empty() || self.tasks.options.by.is_some();
        let features = if picks_games { DealFeatures::of(run)? } else { DealFeatures::default() };
        let (mut slices, picks_counts) = (FxHashMap::default(), picks_games && run.has_counts()?);
        let adapted = |row: &GameResult| {
            let metric = |column: &Option<usize>| column.map_or(f64::NAN, |own| row.metrics[own]);
            let metrics = columns.iter().map(metric).collect();
            let mut row = GameResult { metrics, ..row.without_metrics() };
            row.seats.iter_mut().for_each(|seat| seat.agent = agents[usize::from(seat.agent)]);
            row
        };
        known.each_new(part, |row| {
            let labels = self.importer.admit(&adapted(&features.complete(row)), &self.roster, task);
            slices.extend(labels.filter(|_| picks_counts).map(|labels| (row.id, labels.slice)));
            self.push(adapted(row), labels, part);
        })?;
        let slice_of =
            |id| if picks_games { slices.get(&id).copied() } else { Some(LabelId::default()) };
        let task = self.tasks.list(task);
        for (slice, counts) in run.counts_by(slice_of)? {
            for (name, counts) in part.names.iter().zip(counts) {
                task.provenance.counts.entry(name.clone()).or_default().add_all(&counts);
                task.sliced_counts.push((slice, name.clone(), counts));
            }
        }
        Ok(())
    }

    /// A game with no labels is not wanted.
    fn push(&mut self, mut row: GameResult, labels: Option<GameLabels>, part: &CombinedRun) {
        if let Some(labels) = labels {
            row.deal = row.deal.map(|deal| deal.wrapping_add(part.first_deal));
            self.tasks.push(&row, labels);
        }
    }
}

fn describe(task: &mut TaskGames, part: &CombinedRun) -> Result<()> {
    let manifest = &part.run.manifest;
    task.rank = publish::rank_options(manifest, &task.rank);
    let provenance = &mut task.provenance;
    for (name, effort) in part.names.iter().zip(part.run.effort()?) {
        *provenance.effort.entry(name.clone()).or_default() += effort;
    }
    let inputs = super::lost_deals::inputs(manifest, &part.run.schedule, part.first_deal);
    if provenance.inputs.features.is_empty() || provenance.inputs.features == inputs.features {
        provenance.inputs.features = inputs.features;
        provenance.inputs.files.extend(inputs.files);
    }
    provenance.has_clocks |= manifest.config.has_clocks();
    provenance.game.clone_from(&manifest.config.game);
    provenance.refereed = manifest.config.is_refereed();
    provenance.deals = publish::deal_kind(&manifest.config);
    for notice in Notice::stored(&manifest.warnings) {
        if provenance.notices.iter().all(|earlier| earlier.code() != notice.code()) {
            provenance.notices.push(notice);
        }
    }
    add_unseen(&mut provenance.clocked, &manifest.timed);
    Ok(())
}
