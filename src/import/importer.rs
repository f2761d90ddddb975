//! Reading result files in turn, as one set of games.

use std::io::{Cursor, Read};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::deals::DealNumbers;
use super::file_import::{FileImport, FileTally, GameSink};
use super::repeats::SeenGames;
use super::spellings::{Spellings, alike};
use super::table::{self, RowWriter};
use super::{
    Answer, Asked, GameLabels, ImportOptions, InputFile, LabelId, LabelTexts, Question, Role,
    question,
};
use super::{csv, json, pgn, runs, steps, words};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::base::notice::{ImportNotice, Notice};
use crate::base::pgn::is_tag;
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
    pub(super) seen: SeenGames,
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
        let (files, reading) = (self.files.clone(), self.reading.clone());
        for (file, number) in files.iter().zip(1..) {
            let tally = FileTally::default();
            let import = FileImport { importer: self, file, roster, sink, tally };
            let mut read = table::read(import, |rows| parse(file, &reading, rows));
            if number == files.len() {
                read = read.and_then(|()| self.hand_on_held(roster, sink));
            }
            // An error in decoding has its place already.
            let path = file.name();
            let place = |doubt: &str| (!doubt.starts_with(&format!("{path}:"))).then_some(path);
            read.map_err(|question| Question { file: place(&question.doubt), ..question })?;
        }
        Ok(())
    }

    /// Picks each task's step, and makes each run one observation.
    fn hand_on_held(&mut self, roster: &Roster, sink: GameSink) -> Asked<()> {
        let Self { reading, held, labels, .. } = self;
        if let Some(column) = reading.ignored.iter().find(|&name| !self.ignored.contains(name)) {
            return Err(question!("--ignore: no file has a column `{column}`; check it"));
        } else if reading.at.is_some() && held.iter().all(|(_, labels)| labels.step.is_none()) {
            return Err(question!("--at: no column is the step; give --column step=HEADING"));
        }
        held.sort_by_key(|(_, labels)| labels.task);
        let (selections, mut unshared) = (steps::select(held, reading.at, roster)?, 0);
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

/// Tells a file's format from its first megabyte, and writes its rows.
fn parse(file: &InputFile, reading: &ImportOptions, rows: &mut RowWriter) -> Asked<()> {
    let (mut head, mut rest) = (Vec::new(), file.text()?);
    let read = rest.by_ref().take(LINE_BYTES as u64).read_to_end(&mut head);
    read.map_err(|error| Error::io("read", &file.path, &error))?;
    let (start, text) = (String::from_utf8_lossy(&head), Cursor::new(&head).chain(rest));
    if let Some((above, _)) = start.split_once("\0\0\0\0") {
        return Err(question!(
            "line {} has a run of zero bytes, as a crash or a full disk leaves in a file; remove \
             them, as with `tr -d '\\0'`, and check the games beside them",
            above.matches('\n').count() + 1
        ));
    } else if words::trim(&start).is_empty() {
        return Err(question!("the file is empty; give one that holds results"));
    }
    // The first line that belongs to a format decides.
    let lines = || start.lines().take(PREAMBLE_LINES);
    let other = lines().position(|line| is_tag(line) || json::starts(line));
    match csv::find_head(&start, other, file, reading) {
        Some(head) => csv::read(text, &start, head, rows),
        None if other.is_some() && !start.lines().any(is_tag) => json::read(text, reading, rows),
        None => pgn::read(Box::new(text), reading, rows),
    }
}
