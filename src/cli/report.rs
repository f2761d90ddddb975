//! `topseed report`.

use std::path::{Path, PathBuf};

use super::reading_flags::ReadingFlags;
use super::report_flags::ReportFlags;
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::config;
use crate::jobs::{AnyReport, ReportRequest, combine, publish};
use crate::model::{RankBy, Scoring};
use crate::play::registry::Registry;
use crate::report::{History, Normalize, Recordings, ReportOptions};
use crate::stats::RankOptions;
use crate::store::suite::SuiteIndex;
use crate::store::{Folder, Manifest, StoredRun, history};

/// Rank run folders or other tools' result files (CSV, JSON, PGN), or show a history, and write reports
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed report reports/league --anchor random --size 1200x700
  topseed report games.pgn --out reports/chess
  topseed report scores.csv --column score=reward --by map")]
pub struct ReportArgs {
    /// Run folders or result files. One run folder has its own reports rewritten
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the reports and charts here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Rank only this agent; repeat for more
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Solo scores are costs
    #[arg(long)]
    lower_is_better: bool,
    /// Rank solo scores as shares of the best on their deal
    #[arg(long)]
    relative: bool,
    /// With several seats, rank by wins, mean score or Nash average [default: as the run did, or wins]
    #[arg(long, value_name = "wins|score|nash", value_parser = config::rank_by)]
    rank_by: Option<RankBy>,
    /// Count solo games with this score, such as 0 or -1, as forfeits
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true, value_parser = failure_score)]
    failure_score: Option<f64>,
    /// Solo scores of 0 and -1 are real scores, and don't mean a wrong answer
    #[arg(long)]
    zero_is_real: bool,
    /// No seat has an advantage, so don't correct for uneven seats
    #[arg(long)]
    seats_alike: bool,
    /// Give standings for each value of this column or metric
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// How a suite's tasks are put on one scale; FILE has task,low,high [default: range]
    #[arg(long, value_name = "range|none|FILE")]
    normalize: Option<String>,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    shown: ReportFlags,
}

fn failure_score(text: &str) -> Result<f64> {
    config::value("failure_score", text)
}

impl ReportArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let folder = match &self.paths[..] {
            [folder] if folder.is_dir() => Some(folder.as_path()),
            _ => None,
        };
        // A selection of a folder's games leaves the folder's own reports alone.
        let whole = folder.filter(|_| self.reading.is_empty());
        let out = self.out.as_deref().or(whole);
        let out = out.map(|out| lock(out, whole)).transpose()?;
        let out = out.as_ref();
        let ranked = match whole.zip(out) {
            Some((run, out)) if !SuiteIndex::exists(run) => self.rewrite_run(registry, run, out)?,
            _ => {
                let ranked = self.rank()?;
                match (&ranked, out) {
                    (AnyReport::Game(report), Some(out)) => {
                        report.write(out, &Recordings::default())?
                    }
                    (AnyReport::Combined(report), Some(out)) => report.write(out)?,
                    (_, None) => {}
                }
                ranked
            }
        };
        match ranked {
            AnyReport::Game(report) => output::print_report(&report, self.json)?,
            AnyReport::Combined(report) => output::print_combined(&report, self.json)?,
        }
        if let Some(out) = out {
            output::note(format!("Charts and report.html are in {}", out.path().display()));
        }
        Ok(Exit::Done)
    }

    fn scoring(&self) -> Scoring {
        Scoring {
            lower_is_better: self.lower_is_better,
            relative: self.relative,
            failure_score: self.failure_score,
            zero_is_real: self.zero_is_real,
        }
    }

    /// Whether the games are to be ranked in another way than a run ranks its own.
    fn reranks(&self) -> bool {
        self.shown.clone().options().rank.anchor.is_some()
            || !self.only.is_empty()
            || self.rank_by.is_some()
            || self.seats_alike
            || self.scoring() != Scoring::default()
            || self.by.is_some()
            || self.normalize.is_some()
            || !self.reading.is_empty()
    }

    fn request(&self) -> Result<ReportRequest> {
        let shown = self.shown.clone().options();
        let rank = RankOptions {
            only: self.only.clone(),
            scoring: self.scoring(),
            rank_by: self.rank_by,
            seats_alike: self.seats_alike,
            ..shown.rank
        };
        let conditions = self.reading.conditions.clone();
        let options = ReportOptions {
            by: self.by.clone(),
            conditions,
            command: publish::as_typed(),
            rank,
            ..shown
        };
        let normalize = self.normalize.as_deref().map(Normalize::parse).transpose()?;
        Ok(ReportRequest {
            options,
            reading: self.reading.reading()?,
            normalize: normalize.unwrap_or_default(),
        })
    }

    fn rank(&self) -> Result<AnyReport> {
        let mut request = self.request()?;
        if self.paths.iter().any(|path| history::is_history(path)) {
            return self.show_history(&request.options);
        }
        if let [folder] = &self.paths[..]
            && let Some(index) = SuiteIndex::find(folder)?
        {
            let own = request.options.command.filter(|_| self.reranks());
            let commands = index.shown_command().into_iter().chain(own);
            request.options.command =
                commands.filter(|line| !line.is_empty()).reduce(|a, b| a + "\n" + &b);
        }
        combine(&self.paths, request)
    }

    fn show_history(&self, options: &ReportOptions) -> Result<AnyReport> {
        let Self { by, normalize, rank_by, .. } = self;
        let has_settings = by.is_some()
            || normalize.is_some()
            || rank_by.is_some()
            || self.seats_alike
            || options.rank.anchor.is_some();
        if has_settings || !self.reading.is_empty() || self.scoring() != Scoring::default() {
            bail!("a history holds no games to rank again; leave out the flags for that");
        }
        let mut entries = Vec::new();
        for path in &self.paths {
            entries.extend(history::read(path)?);
        }
        let lacks = |name: &&String| entries.iter().all(|entry| entry.agent != **name);
        if let Some(name) = self.only.iter().find(lacks) {
            bail!("--only: the history has no agent `{name}`; name one that it has");
        }
        entries.retain(|entry| self.only.is_empty() || self.only.contains(&entry.agent));
        Ok(AnyReport::Combined(Box::new(History::new(entries).report(options))))
    }

    fn rewrite_run(&self, registry: &Registry, folder: &Path, out: &Folder) -> Result<AnyReport> {
        let run = StoredRun::open(folder)?;
        let mut asked = self.request()?.options;
        // A run's own command says enough, unless it is ranked in another way here.
        asked.command = asked.command.filter(|_| self.reranks());
        let (mut report, shown) = publish::rank_stored(&run, run.tally()?, asked)?;
        if (self.by.is_some() || self.normalize.is_some())
            && let AnyReport::Game(sliced) = self.rank()?
        {
            report = report.with_slices(sliced.summary().slices.clone());
        }
        publish::write(registry, &run, &report, shown, out)?;
        Ok(AnyReport::Game(Box::new(report)))
    }
}

/// A run's folder takes only that run's reports, and not while it is being played.
fn lock(out: &Path, run: Option<&Path>) -> Result<Folder> {
    let holds_a_run = Manifest::exists(out) || SuiteIndex::exists(out);
    if holds_a_run && run.and_then(|run| run.canonicalize().ok()) != out.canonicalize().ok() {
        bail!(
            "--out {}: it holds another run, whose reports would be replaced; use another folder",
            out.display()
        );
    }
    let folder = Folder::lock(out)?;
    folder.check_room_for_reports()?;
    Ok(folder)
}
