//! `topseed report`.

use std::path::{Path, PathBuf};

use super::reading_flags::ReadingFlags;
use super::report_flags::ReportFlags;
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::config;
use crate::model::{RankBy, Scoring};
use crate::play::registry::Registry;
use crate::report::{About, Recordings};
use crate::store::{Folder, Manifest, Stored, check_takes_reports};
use crate::tournament::{combine, publish};

/// Rank run folders or other tools' result files (CSV, PGN, psyleague), and write reports
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed report reports/league --anchor random --size 1200x700
  topseed report games.pgn --out reports/chess")]
pub struct Args {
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
    /// With several seats, rate by wins or rank by mean score [default: as the run did, or wins]
    #[arg(long, value_name = "wins|score", value_parser = config::rank_by)]
    rank_by: Option<RankBy>,
    /// Count solo games with this score, such as 0 or -1, as forfeits
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true, value_parser = failure_score)]
    failure_score: Option<f64>,
    /// Solo scores of 0 and -1 are true scores, and mark no wrong answer
    #[arg(long)]
    zero_is_real: bool,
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

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let scoring = Scoring {
            lower_is_better: self.lower_is_better,
            relative: self.relative,
            failure_score: self.failure_score,
            zero_is_real: self.zero_is_real,
        };
        let Self { paths, out, only, rank_by, json, reading, shown, .. } = self;
        let mut asked = About { only, scoring, rank_by, ..shown.about() };
        // A run's own command says enough, unless it is ranked in another way here.
        let reranks = asked.anchor.is_some()
            || !asked.only.is_empty()
            || rank_by.is_some()
            || scoring != Scoring::default();
        asked.command =
            (reranks || paths.len() > 1 || !paths[0].is_dir()).then(publish::as_typed).flatten();
        let (report, out) = match &paths[..] {
            [folder] if folder.is_dir() && reading.is_empty() => {
                let (run, out) = (Stored::open(folder)?, out.unwrap_or_else(|| folder.clone()));
                let _lock = lock(&out, Some(folder))?;
                let (report, shown) = publish::rank_stored(&run, run.tally()?, asked)?;
                publish::write(registry, &run, &report, shown, &out)?;
                (report, Some(out))
            }
            _ => {
                let report = combine(&paths, reading.reading()?, asked)?;
                if let Some(out) = &out {
                    let _lock = lock(out, None)?;
                    report.write(out, &Recordings::default())?;
                }
                (report, out)
            }
        };
        output::print_report(&report, json)?;
        if let Some(out) = out {
            output::note(format!("Charts and report.html are in {}", out.display()));
        }
        Ok(Exit::Done)
    }
}

/// A run's folder takes only that run's reports, and not while it is being played.
fn lock(out: &Path, run: Option<&Path>) -> Result<Option<Folder>> {
    if !Manifest::exists(out) {
        return check_takes_reports(out).map(|()| None);
    }
    if run.and_then(|run| run.canonicalize().ok()) != out.canonicalize().ok() {
        bail!(
            "--out {}: it holds another run, whose reports would be replaced; use another folder",
            out.display()
        );
    }
    Folder::lock(out).map(Some)
}
