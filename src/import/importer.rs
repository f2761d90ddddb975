//! Reading result files in turn, as one set of games.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::deals::DealNumbers;
use super::file_import::{FileImport, GameSink};
use super::file_overlap::FileOverlap;
use super::sides::GamesBySide;
use super::spellings::{Spellings, alike};
use super::{Answer, Asked, GameLabels, ImportOptions, InputFile, LabelId, LabelTexts, Question};
use super::{Role, TableWriter, TextTable, formats, question, runs, steps};
use crate::base::error::{Result, bail};
use crate::base::notice::{ImportNotice, Notice};
use crate::model::{GameResult, Roster};

#[derive(Default)]
pub struct Importer {
    pub reading: ImportOptions,
    /// In a two-seat file with no deals, gives a common deal to games that come in pairs with
    /// colours swapped. Such a file's games are held in memory until it ends.
    pub pair_games: bool,
    pub labels: LabelTexts,
    pub(super) files: Vec<InputFile>,
    /// Whether the games are only counted, to see that they are within the limits.
    pub(super) only_counts: bool,
    pub(super) deals: DealNumbers,
    pub(super) spellings: Spellings,
    pub(super) sides: GamesBySide,
    /// None unless there are several files to compare.
    pub(super) overlap: Option<FileOverlap>,
    pub(super) notices: Vec<ImportNotice>,
    /// The count of games with no result, by name.
    pub(super) unfinished: FxHashMap<String, u64>,
    /// The headings of `--ignore` that some file has, and the readings that have been announced.
    pub(super) ignored: FxHashSet<String>,
    pub(super) announced: FxHashSet<String>,
    /// Whether the first game was solo, and its file.
    pub(super) kind: Option<(bool, String)>,
    pub(super) rows: u64,
    /// All the games, and those that are kept in memory. A large one counts as several.
    pub(super) games: [u64; 2],
    /// The games of training runs and steps, which can be sorted out only once all are in.
    pub(super) held: Vec<(GameResult, GameLabels)>,
    pub(super) tasks_with_runs: Vec<LabelId>,
    pub(super) ranked_steps: FxHashMap<LabelId, f64>,
}

impl Importer {
    pub fn new(reading: ImportOptions) -> Self {
        Self { reading, ..Self::default() }
    }

    /// Hands every finished game in these files to `sink`. A path may be a pattern with roles in it.
    pub fn read(&mut self, paths: &[&Path], roster: &mut Roster, sink: GameSink) -> Result<()> {
        self.files = InputFile::all(paths)?;
        let named = Vec::from_iter(self.reading.columns().chain(&self.reading.ignored));
        let is_role = |name: &str| Role::named(name).is_some() || Role::headed(name).is_some();
        let mut names = self.files.iter().flat_map(|file| &file.fields).map(|(name, _)| name);
        if let Some(name) =
            names.find(|&name| !is_role(name) && !named.iter().any(|own| own.contains(name)))
        {
            bail!(
                "{{{name}}} in the path is no role; use {{agent}}, {{task}}, {{run}}, {{step}} or \
                 {{deal}}, or * for a part that changes nothing"
            );
        }
        self.read_files(roster, sink).map_err(|question| self.try_answers(question).error(paths))
    }

    /// Reads a file that is in memory. `path` names it in messages.
    #[cfg(any(test, fuzzing))]
    pub fn read_from(
        &mut self,
        path: &Path,
        bytes: &[u8],
        roster: &mut Roster,
        sink: GameSink,
    ) -> Result<()> {
        self.files = vec![InputFile { content: Some(bytes.into()), ..InputFile::new(path) }];
        self.read_files(roster, sink).map_err(|question| self.try_answers(question).error(&[]))
    }

    pub(super) fn read_files(&mut self, roster: &mut Roster, sink: GameSink) -> Asked<()> {
        let files = self.files.clone();
        let are_compared = files.len() > 1 && !self.reading.ignored.contains(&"file".into());
        self.overlap = are_compared.then(FileOverlap::default);
        for (file, number) in files.iter().zip(1..) {
            let table = TextTable::new(file, &self.reading);
            let mut import =
                FileImport { importer: self, roster, sink, progress: Default::default() };
            let mut read =
                formats::read(&mut TableWriter::new(table, &mut |part| import.take(part)));
            if number == files.len() {
                read = read.and_then(|()| self.hand_on_held(roster, sink));
            }
            read.map_err(|question| question.in_file(file.name()))?;
        }
        Ok(())
    }

    /// Picks each task's step, and makes each run one observation.
    fn hand_on_held(&mut self, roster: &Roster, sink: GameSink) -> Asked<()> {
        self.overlap.iter().try_for_each(FileOverlap::check_names)?;
        let Self { reading, held, labels, .. } = self;
        if let Some(column) = reading.ignored.iter().find(|&name| !self.ignored.contains(name)) {
            return Err(question!("--ignore: no file has a column `{column}`; check it"));
        } else if reading.at.is_some() && held.iter().all(|(_, labels)| labels.step.is_none()) {
            return Err(question!("--at: no column is the step; give --column step=HEADING"));
        }
        held.sort_by_key(|(_, labels)| labels.task);
        let (selections, mut unshared) = (steps::select(held, reading, roster)?, 0);
        let tasks = held.chunk_by_mut(|a, b| a.1.task == b.1.task);
        for (games, (step, mut counts)) in tasks.zip(selections) {
            let task = games[0].1.task;
            if let Some(step) = step {
                let line = format!("{} at step {step}", labels.text(task));
                reading.announce.inspect(|say| say(&format!("Ranked {}.", line.trim_start())));
                self.ranked_steps.insert(task, step);
            }
            if let Some(games) = runs::make_deals(games, &mut counts, labels, &mut self.deals)? {
                self.tasks_with_runs.push(task);
                unshared += games;
            }
            let ranked = games.iter().zip(counts).filter(|(_, counts)| *counts);
            ranked.for_each(|((result, labels), _)| sink(result, *labels));
        }
        if !self.tasks_with_runs.is_empty() && reading.relative {
            let doubt = "--relative compares scores deal by deal, but here each run is one \
                         observation; leave it out, or pass --column run= to ignore the runs";
            return Err(Question::new(doubt).or([Answer::column("run", "")]));
        }
        self.notices
            .extend((unshared > 0).then_some(ImportNotice::UnsharedDeals { games: unshared }));
        if self.ranked_steps.is_empty() {
            self.held = Vec::new();
        }
        Ok(())
    }

    /// The games of all steps, for learning curves. None unless the files have steps.
    pub fn every_step(&self) -> &[(GameResult, GameLabels)] {
        &self.held
    }

    /// The step at which a task was ranked.
    pub fn ranked_step(&self, task: LabelId) -> Option<f64> {
        self.ranked_steps.get(&task).copied()
    }

    /// Whether a task's deals stand for training runs.
    pub fn has_runs(&self, task: LabelId) -> bool {
        self.tasks_with_runs.contains(&task)
    }

    /// The text that a file gave as a deal, if that was no small number.
    pub fn deal_name(&self, deal: u32) -> Option<&str> {
        self.deals.name(deal)
    }

    /// What was left out, or not taken at its word.
    pub fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }

    /// The [notices](Self::notices), as sentences.
    pub fn skipped(&self) -> Vec<String> {
        self.notices().iter().map(Notice::to_string).collect()
    }

    /// How many of an agent's games were left out as unfinished.
    pub fn unscored(&self, agent: &str) -> u64 {
        self.unfinished.iter().filter(|(name, _)| alike(name, agent)).map(|(_, count)| count).sum()
    }
}
