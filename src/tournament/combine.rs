//! One ranking of several run folders and result files.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::base::error::{Result, bail};
use crate::base::format::plural;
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
    /// A hash of each game so far that another run could hold too.
    known: FxHashSet<u64>,
    repeats: u64,
}

/// `asked` has the user's wishes.
pub fn combine(paths: &[PathBuf], reading: Reading, asked: About) -> Result<Report> {
    let Scoring { lower_is_better, relative, .. } = asked.scoring;
    let importer = Importer::new(Reading { lower_is_better, relative, ..reading });
    let mut all = Combination { importer, about: asked, ..Combination::default() };
    let (folders, files): (Vec<_>, Vec<_>) = distinct(paths).partition(|path| path.is_dir());
    let runs: Vec<_> = folders.into_iter().map(|path| Stored::open(path)).collect::<Result<_>>()?;
    let first_deals = first_deals(&runs);
    for run in &runs {
        check_alike(&runs[0], run)?;
        let may_repeat = runs.iter().filter(|other| seed(other) == seed(run)).count() > 1;
        all.add(run, first_deals[&seed(run)], may_repeat)?;
    }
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
    all.about.skipped.extend((all.repeats > 0).then(|| {
        format!(
            "Left out {} that another of these runs holds too. For more games, use another seed.",
            plural(all.repeats, "game")
        )
    }));
    Report::new(all.results, &all.roster, all.about)
}

/// Each path once, since overlapping patterns in a shell easily name one twice.
fn distinct(paths: &[PathBuf]) -> impl Iterator<Item = &PathBuf> {
    let mut seen = FxHashSet::default();
    paths.iter().filter(move |path| path.canonicalize().ok().is_none_or(|real| seen.insert(real)))
}

fn seed(run: &Stored) -> u64 {
    run.manifest.config.seed
}

/// Where each seed's deals begin: a deal's number means the same luck only under the same seed.
fn first_deals(runs: &[Stored]) -> BTreeMap<u64, u32> {
    let mut deals = BTreeMap::<u64, u32>::new();
    for run in runs {
        let most = deals.entry(seed(run)).or_default();
        *most = (*most).max(run.schedule.deals() as u32);
    }
    let mut next = 0_u32;
    for deals in deals.values_mut() {
        (*deals, next) = (next, next.wrapping_add(*deals));
    }
    deals
}

/// Runs on other seeds are more games of the same kind.
fn check_alike(first: &Stored, run: &Stored) -> Result<()> {
    let mut reseeded = run.manifest.clone();
    reseeded.config.seed = seed(first);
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
    fn add(&mut self, run: &Stored, first_deal: u32, may_repeat: bool) -> Result<()> {
        let agents = run.roster.agents().iter().map(|name| self.roster.enter(name));
        let agents: Vec<_> = agents.collect::<Result<_>>()?;
        add_unseen(&mut self.roster.metrics, &run.roster.metrics);
        let column = |name| run.roster.metrics.iter().position(|own| own == name);
        let columns: Vec<_> = self.roster.metrics.iter().map(column).collect();
        let mut games = 0;
        run.rows(|row| {
            let metric = |column: &Option<usize>| column.map_or(f64::NAN, |own| row.metrics[own]);
            let mut row = GameResult {
                deal: row.deal.map(|deal| deal.wrapping_add(first_deal)),
                metrics: columns.iter().map(metric).collect(),
                ..row.clone()
            };
            for seat in &mut row.seats {
                seat.agent = agents[usize::from(seat.agent)];
            }
            games += 1;
            if may_repeat && self.is_repeat(&row) {
                self.repeats += 1;
            } else if self.importer.admit(&row, &self.roster, Label::default()).is_some() {
                self.results.push(&row);
            }
        })?;
        self.describe(run, games)
    }

    /// With no trace, an equal result may be another game's.
    fn is_repeat(&mut self, row: &GameResult) -> bool {
        let game = (row.deal, Vec::from_iter(row.agents()), row.trace);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(game);
        row.trace.is_some() && !self.known.insert(hash)
    }

    fn describe(&mut self, run: &Stored, games: u64) -> Result<()> {
        let (about, manifest) = (&mut self.about, &run.manifest);
        for (name, effort) in run.roster.agents().iter().zip(run.effort()?) {
            *about.effort.entry(name.clone()).or_default() += effort;
        }
        about.game.clone_from(&manifest.config.game);
        about.solo = manifest.seats == 1;
        about.refereed = manifest.config.referee.is_some();
        about.scoring = about.scoring.or(manifest.config.scoring());
        about.luck = manifest.config.luck(manifest.seats);
        about.rank_by = about.rank_by.or(manifest.config.rank_by);
        about.missing += run.schedule.games_in(manifest.shard).saturating_sub(games);
        about.warnings.extend(manifest.warnings.clone());
        add_unseen(&mut about.clocked, &manifest.timed);
        Ok(())
    }
}
