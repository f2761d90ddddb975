//! One ranking of several run folders and result files.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::overlap::{KnownGames, Overlap, Part};
use crate::base::error::{Result, bail};
use crate::import::{Importer, Label, Reading};
use crate::model::{GameResult, Luck, RankBy, Results, Roster, Scoring};
use crate::report::{About, Report};
use crate::store::{Stored, check_same_games};

#[derive(Default)]
struct Combination {
    importer: Importer,
    roster: Roster,
    results: Results,
    about: About,
    known: KnownGames,
}

/// `asked` has the user's wishes.
pub fn combine(paths: &[PathBuf], reading: Reading, asked: About) -> Result<Report> {
    let Scoring { lower_is_better, relative, .. } = asked.scoring;
    let importer = Importer::new(Reading { lower_is_better, relative, ..reading });
    let mut all = Combination { importer, about: asked, ..Combination::default() };
    let (folders, files): (Vec<_>, Vec<_>) = distinct(paths).partition(|path| path.is_dir());
    let runs: Vec<_> = folders.into_iter().map(|path| Stored::open(path)).collect::<Result<_>>()?;
    runs.iter().try_for_each(|run| check_alike(&runs[0], run))?;
    let mut overlap = Overlap::default();
    let runs = overlap.parts(runs)?;
    runs.iter().try_for_each(|part| all.add(part))?;
    all.about.missing = overlap.missing;
    all.about.warnings.extend(overlap.warnings);
    all.about.imported = !files.is_empty();
    if runs.is_empty() && all.about.rank_by == Some(RankBy::Score) {
        all.about.luck = Luck::Chance;
    }
    let files: Vec<_> = files.into_iter().map(PathBuf::as_path).collect();
    if files.is_empty() {
        all.importer.check_played_columns(&all.roster.metrics, all.about.solo)?;
    }
    let mut tasks = FxHashSet::default();
    all.importer.read(&files, &mut all.roster, &mut |row, labels| {
        tasks.insert(labels.task);
        all.results.push(row);
    })?;
    if tasks.len() > 1 {
        bail!("these games are of several tasks; pick one with --where, or pass --column task=");
    }
    all.about.skipped = all.importer.skipped();
    all.about.skipped.extend(all.known.skipped());
    Report::new(all.results, &all.roster, all.about)
}

/// Each path once, since overlapping patterns in a shell easily name one twice.
fn distinct(paths: &[PathBuf]) -> impl Iterator<Item = &PathBuf> {
    let mut seen = FxHashSet::default();
    paths.iter().filter(move |path| path.canonicalize().ok().is_none_or(|real| seen.insert(real)))
}

/// Runs on other seeds are more games of the same kind.
fn check_alike(first: &Stored, run: &Stored) -> Result<()> {
    let mut reseeded = run.manifest.clone();
    reseeded.config.seed = first.manifest.config.seed;
    if let Err(cause) = check_same_games(&first.manifest, &reseeded) {
        let (run, first) = (run.path.display(), first.path.display());
        bail!("{run}: its games are not like those stored in {first}: {cause}; report them apart");
    }
    Ok(())
}

fn add_unseen(list: &mut Vec<String>, names: &[String]) {
    let unseen: Vec<_> = names.iter().filter(|name| !list.contains(name)).cloned().collect();
    list.extend(unseen);
}

impl Combination {
    fn add(&mut self, part: &Part) -> Result<()> {
        let run = &part.run;
        let agents = part.names.iter().map(|name| self.roster.enter(name));
        let agents: Vec<_> = agents.collect::<Result<_>>()?;
        add_unseen(&mut self.roster.metrics, &run.roster.metrics);
        let column = |name| run.roster.metrics.iter().position(|own| own == name);
        let columns: Vec<_> = self.roster.metrics.iter().map(column).collect();
        self.known.each_new(part, |row| {
            let metric = |column: &Option<usize>| column.map_or(f64::NAN, |own| row.metrics[own]);
            let mut row = GameResult {
                deal: row.deal.map(|deal| deal.wrapping_add(part.first_deal)),
                metrics: columns.iter().map(metric).collect(),
                ..row.clone()
            };
            for seat in &mut row.seats {
                seat.agent = agents[usize::from(seat.agent)];
            }
            if self.importer.admit(&row, &self.roster, Label::default()).is_some() {
                self.results.push(&row);
            }
        })?;
        self.describe(part)
    }

    fn describe(&mut self, part: &Part) -> Result<()> {
        let about = &mut self.about;
        let manifest = &part.run.manifest;
        for (name, effort) in part.names.iter().zip(part.run.effort()?) {
            *about.effort.entry(name.clone()).or_default() += effort;
        }
        about.game.clone_from(&manifest.config.game);
        about.solo = manifest.seats == 1;
        about.refereed = manifest.config.is_refereed();
        about.scoring = about.scoring.or(manifest.config.scoring());
        about.luck = manifest.config.luck(manifest.seats);
        about.rank_by = about.rank_by.or(manifest.config.rank_by);
        about.warnings.extend(manifest.warnings.clone());
        add_unseen(&mut about.clocked, &manifest.timed);
        Ok(())
    }
}
