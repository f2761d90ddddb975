//! Reading result files in turn, as one set of games.

use std::io::{Cursor, Read};
use std::path::Path;

use super::intake::{Intake, Ledger, Sink};
use super::labels::{Label, LabelTexts, Labels};
use super::paths::InputFile;
use super::reading::Reading;
use super::role::{Role, is_role};
use super::words::{self, shown};
use super::{pgn, runs, spellings, steps, table};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::base::notice::{ImportNotice, Notice};
use crate::base::text;
use crate::model::{GameResult, Roster};

#[derive(Default)]
pub struct Importer {
    pub reading: Reading,
    /// In a two-seat file with no deals, gives a common deal to games that come in pairs with
    /// colours swapped. Such a file's games are held in memory until it ends.
    pub pair_games: bool,
    pub labels: LabelTexts,
    ledger: Ledger,
    /// The games of training runs and steps, which can be sorted out only once all are in.
    held: Vec<(GameResult, Labels)>,
    tasks_with_runs: Vec<Label>,
    ranked_steps: Vec<(Label, f64)>,
}

impl Importer {
    pub fn new(reading: Reading) -> Self {
        Self { reading, ..Self::default() }
    }

    /// Hands every finished game in these files to `sink`. A path may be a pattern with roles in it.
    pub fn read(&mut self, paths: &[&Path], roster: &mut Roster, sink: Sink) -> Result<()> {
        let files = InputFile::all(paths)?;
        self.ledger.has_several_files = files.len() > 1;
        let mut held = Vec::new();
        for file in &files {
            self.check_path_fields(file)?;
            self.read_file(file, text::open(&file.path)?, roster, &mut |result, labels| match (
                labels.run == Label::default(),
                labels.step,
            ) {
                (true, None) => sink(result, labels),
                _ => held.push((result.clone(), labels)),
            })?;
        }
        self.held = held;
        if let Some(file) = files.last() {
            self.ledger.check_sides(&file.path)?;
            self.hand_on_held(&file.path, roster, sink)?;
        }
        Ok(())
    }

    /// Reads one file from any source, such as bytes, in its order. `path` names it in messages.
    #[cfg(any(test, fuzzing))]
    pub fn read_from(
        &mut self,
        path: &Path,
        source: impl Read,
        roster: &mut Roster,
        sink: Sink,
    ) -> Result<()> {
        self.read_file(&InputFile::new(path), source, roster, sink)
    }

    fn check_path_fields(&self, file: &InputFile) -> Result<()> {
        let is_used = |name: &String| {
            let mut named = self.reading.columns().chain(&self.reading.ignored);
            is_role(name) || Role::headed(name).is_some() || named.any(|text| text.contains(name))
        };
        if let Some((name, _)) = file.fields.iter().find(|(name, _)| !is_used(name)) {
            bail!(
                "{{{name}}} in the path is no role; use {{agent}}, {{task}}, {{run}}, {{step}} or \
                 {{deal}}, or * for a part that changes nothing"
            );
        }
        Ok(())
    }

    fn read_file(
        &mut self,
        file: &InputFile,
        source: impl Read,
        roster: &mut Roster,
        sink: Sink,
    ) -> Result<()> {
        let path = &file.path;
        let mut rest = text::decode(path, source)?;
        let mut head = Vec::new();
        let read = rest.by_ref().take(LINE_BYTES as u64).read_to_end(&mut head);
        read.map_err(|error| Error::io("read", path, &error))?;
        let start = String::from_utf8_lossy(&head).into_owned();
        let text = Box::new(Cursor::new(head).chain(rest));
        check_is_text(&start).map_err(|error| error.at(path.display()))?;
        let Self { reading, pair_games, labels, ledger, .. } = self;
        let mut intake =
            Intake::new(file, &start, reading, *pair_games, labels, ledger, roster, sink);
        // The first line that belongs to a format decides.
        let mut lines = start.lines().take(PREAMBLE_LINES).enumerate();
        let first = lines.find(|(_, line)| pgn::is_tag(line) || table::json::starts(line));
        let header = table::csv::find_head(&start, first.map(|(above, _)| above), &intake);
        match (header, first) {
            (Some(header), _) => table::csv::read(text, &start, header, &mut intake)?,
            (None, Some(_)) if !start.lines().any(pgn::is_tag) => {
                table::json::read(text, &mut intake)?
            }
            _ if intake.is_copy("")? => {}
            _ => pgn::read(text, &mut intake)?,
        }
        intake.finish()
    }

    /// Picks each task's step, and makes each run one observation.
    fn hand_on_held(&mut self, path: &Path, roster: &Roster, sink: Sink) -> Result<()> {
        let Self { reading, held, ledger, .. } = self;
        if let Some(column) = reading.ignored.iter().find(|&name| !ledger.ignored.contains(name)) {
            bail!("--ignore: no file has a column {}; name one that it has", shown(column));
        }
        held.sort_by_key(|(_, labels)| labels.task);
        let mut counts = Vec::new();
        let selections = steps::select(held, reading.at, roster);
        let selections = selections.map_err(|question| question.error(path.display(), |_| None))?;
        for (games, (step, selected)) in held.chunk_by(|a, b| a.1.task == b.1.task).zip(selections)
        {
            let task = games[0].1.task;
            counts.extend(selected);
            self.ranked_steps.extend(step.map(|step| (task, step)));
        }
        if reading.at.is_some() && held.iter().all(|(_, labels)| labels.step.is_none()) {
            bail!("--at: no column holds the step; name it with --column step=HEADING");
        }
        for &(task, step) in &self.ranked_steps {
            let line = format!("{} at step {step}", self.labels.text(task));
            reading.announce.inspect(|say| say(&format!("Ranked {}.", line.trim_start())));
        }
        let games = runs::keep_shared_deals(held, &mut counts, &self.labels)
            .map_err(|error| error.at(path.display()))?;
        ledger.notices.extend((games > 0).then_some(ImportNotice::UnsharedDeals { games }));
        self.tasks_with_runs = runs::make_deals(held, &self.labels, &mut ledger.deals)?;
        if !self.tasks_with_runs.is_empty() && reading.relative {
            bail!(
                "--relative compares scores deal by deal, but here each run is one observation; \
                 leave it out, or pass --column run= to ignore the runs"
            );
        }
        let ranked = held.iter().zip(counts).filter(|(_, counts)| *counts);
        ranked.for_each(|((result, labels), _)| sink(result, *labels));
        if self.ranked_steps.is_empty() {
            self.held = Vec::new();
        }
        Ok(())
    }

    /// The games of all steps, for learning curves. None unless the files have steps.
    pub fn every_step(&self) -> &[(GameResult, Labels)] {
        &self.held
    }

    /// The step at which a task was ranked.
    pub fn ranked_step(&self, task: Label) -> Option<f64> {
        self.ranked_steps.iter().find(|(own, _)| *own == task).map(|&(_, step)| step)
    }

    /// Whether a task's deals stand for training runs.
    pub fn has_runs(&self, task: Label) -> bool {
        self.tasks_with_runs.contains(&task)
    }

    /// The text that a file gave as a deal, if that was no small number.
    pub fn deal_name(&self, deal: u32) -> Option<&str> {
        self.ledger.deals.name(deal)
    }

    /// What was left out, or not taken at its word.
    pub fn notices(&self) -> Vec<Notice> {
        self.ledger.notices.iter().cloned().map(Notice::from).collect()
    }

    /// The [notices](Self::notices), as sentences.
    pub fn skipped(&self) -> Vec<String> {
        self.notices().iter().map(Notice::to_string).collect()
    }

    /// How many of an agent's games were left out as unfinished.
    pub fn unscored(&self, agent: &str) -> u64 {
        let alike = self.ledger.unfinished.iter().filter(|(name, _)| spellings::alike(name, agent));
        alike.map(|(_, count)| count).sum()
    }
}

fn check_is_text(start: &str) -> Result<()> {
    if let Some(line) = start.lines().position(|line| line.contains("\0\0\0\0")) {
        bail!(
            "line {} has a run of zero bytes, as a crash or a full disk leaves in a file; remove \
             them, as with `tr -d '\\0'`, and check the games beside them",
            line + 1
        );
    }
    if words::trim(start).is_empty() {
        bail!("the file is empty; give one that holds results");
    }
    Ok(())
}
