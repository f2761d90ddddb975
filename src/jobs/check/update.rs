//! `--update`: storing a baseline, with warnings about what it can't show.

use std::path::Path;

use super::baseline::{Baseline, judged};
use super::judges::{ComparedDeal, Comparison, StoredGames};
use super::{CheckRequest, CheckWatcher};
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::base::format::clip;
use crate::base::interrupt;
use crate::base::notice::{BaselineNotice, GameNotice, Notice};
use crate::config::Config;
use crate::jobs::Setup;
use crate::jobs::suite::fill_lineup;
use crate::model::Objective;
use crate::model::scoring::mean;
use crate::play::Played;
use crate::play::driver::{self, DriverEnd, Sink};
use crate::play::registry::Registry;
use crate::stats::sequential::roughly;
use crate::store::suite::{SuiteIndex, task_name};
use crate::store::{
    self, Folder, IfFolderExists, InitialGames, JobKind, StoredRun, Workspace, Writer,
};

/// The sink that insists on a result for every game.
struct AllFinish<'a> {
    watcher: &'a mut dyn CheckWatcher,
    objective: Objective,
    counts_forfeits: bool,
    games: u64,
}

impl Sink for AllFinish<'_> {
    fn take(&mut self, game: &Played) -> Result<()> {
        let is_wrong = game.result.is_solo() && self.objective.is_failure(game.result.score(0));
        let is_refused = (is_wrong || game.result.is_forfeit()) && !self.counts_forfeits;
        if game.failure().is_some() || is_refused {
            let usual = if is_wrong { "it ended at the failure score" } else { "it was forfeited" };
            let cause = clip(game.failure().or(game.note()).unwrap_or(usual), 2000);
            let id = game.result.id;
            bail!(
                "nothing was stored, since a baseline must finish every game; fix game {id}: {cause}"
            );
        }
        self.games += 1;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.watcher.advance(self.games, None);
        Ok(())
    }

    /// The same game is named on any number of threads.
    fn needs_order(&self) -> bool {
        true
    }
}

impl CheckRequest {
    /// Plays the config and stores it at `path`. Returns the number of games, and warnings.
    pub fn update(
        &self,
        registry: &Registry,
        config: Config,
        path: &Path,
        overwrite: bool,
        watcher: &mut dyn CheckWatcher,
    ) -> Result<(u64, Vec<Notice>)> {
        let mut config = Config { latecomers: Vec::new(), cross_play: false, ..config };
        if config.is_suite() {
            fill_lineup(registry, &mut config)?;
        }
        // It never begins: the old baseline stays until the new one is whole.
        let job = if config.is_suite() { JobKind::Suite } else { JobKind::Run };
        let mut workspace = Workspace::open(path, job, IfFolderExists::Overwrite)?;
        store::baseline::check_replaceable(workspace.root(), overwrite)?;
        let mut runs = Vec::new();
        for (name, config) in runs_to_store(&config) {
            let (folder, _) = workspace.task(&name)?;
            let setup = Setup::new(registry, config)?;
            self.table_trials(registry, &setup, false)?;
            self.comparison(&setup, &StoredGames::new(1))?;
            store::baseline::check_replaceable(&folder, overwrite)?;
            setup.require_bots()?;
            runs.push((folder, setup));
        }
        let scratch = files::temporary_folder()?;
        let _deferral = interrupt::defer();
        let mut played = Vec::new();
        for (number, (_, setup)) in runs.iter().enumerate() {
            watcher.begin("the baseline", setup.schedule.games());
            let run = self.play_into(&scratch.path().join(number.to_string()), setup, watcher);
            watcher.end();
            let run = run?;
            if let Some(notice) = run.manifest.warnings.get(GameNotice::ODD_WORKER) {
                bail!("nothing was stored. {notice}");
            }
            played.push(run);
        }
        let mut warnings = Vec::new();
        for ((folder, setup), run) in runs.iter().zip(played) {
            store::baseline::write(&run, folder)?;
            let task = setup.config().task_name().filter(|_| config.is_suite());
            let advice = self.advice(registry, setup, &Baseline::open(folder.path())?)?;
            warnings.extend(
                advice.into_iter().map(|advice| Notice::from(advice).on_task(task.as_deref())),
            );
        }
        if config.is_suite() {
            store::baseline::write_index(&SuiteIndex::new(config, Vec::new()), workspace.root())?;
        }
        Ok((runs.iter().map(|(_, setup)| setup.schedule.games()).sum(), warnings))
    }

    fn play_into(
        &self,
        path: &Path,
        setup: &Setup,
        watcher: &mut dyn CheckWatcher,
    ) -> Result<StoredRun> {
        let folder = Folder::lock(path)?;
        let (mut writer, _) = Writer::open(
            &folder,
            setup.manifest.clone(),
            &setup.arena.metrics(),
            InitialGames::default(),
        )?;
        let mut all_finish = AllFinish {
            watcher,
            objective: setup.objective(),
            counts_forfeits: self.criteria.counts_forfeits(),
            games: 0,
        };
        let sinks: &mut [&mut dyn Sink] = &mut [&mut all_finish, &mut writer];
        let settings = setup.settings(self.threads);
        if driver::run(&mut setup.games(|_| true), &setup.arena, sinks, settings)?
            == DriverEnd::Interrupted
        {
            bail!("interrupted; nothing was stored");
        }
        Ok(writer.close(|_, _| Ok(()))?.0)
    }

    fn advice(
        &self,
        registry: &Registry,
        whole: &Setup,
        baseline: &Baseline,
    ) -> Result<Vec<BaselineNotice>> {
        let judged = judged(whole);
        let mut advice = Vec::new();
        let mut short_of_games = Vec::new();
        let mut games_needed = 0;
        for &agent in &judged {
            let setup = Setup::new(registry, baseline.part(whole, agent)?)?;
            let stored = baseline.deals(&setup)?;
            let mut comparison = self.comparison(&setup, &stored)?;
            comparison.share_risk(judged.len());
            for games in stored.deals() {
                comparison.add(
                    ComparedDeal::against_stored(games.iter(), &games, setup.objective()),
                    games.iter(),
                );
            }
            let name = &comparison.names[0];
            let needed = deals_for_a_harmless_change(&comparison);
            let objection = comparison.objection().err().map(|error| error.to_string());
            if let Some(cause) = objection.or(comparison.repeats().map(|notice| notice.to_string()))
            {
                advice.push(BaselineNotice::Untestable { agent: name.clone(), cause });
            } else if needed > comparison.observations() as f64 {
                short_of_games.push(name.clone());
                games_needed =
                    games_needed.max(roughly(setup.schedule.games_for(needed as u64) as f64));
            }
        }
        if !short_of_games.is_empty() {
            let margin = self.criteria.describe(whole.objective());
            advice.push(BaselineNotice::TooSmall {
                agents: short_of_games,
                margin,
                games: games_needed,
            });
        }
        if judged.is_empty() {
            advice.push(BaselineNotice::RoundRobin);
        }
        if !whole.manifest.timed.is_empty() {
            advice.push(BaselineNotice::NotReproducible { agents: whole.manifest.timed.clone() });
        }
        Ok(advice)
    }
}

/// The folder and the config of each run: one, or one for each game of a suite.
fn runs_to_store(config: &Config) -> Vec<(String, Config)> {
    if !config.is_suite() {
        return vec![(String::new(), config.clone())];
    }
    config.tasks().into_iter().map(|(game, task)| (task_name(&game), task)).collect()
}

fn deals_for_a_harmless_change(comparison: &Comparison) -> f64 {
    let scores = comparison.values(1);
    let centre = mean(scores.iter().copied());
    let variance = mean(scores.iter().map(|score| (score - centre).powi(2)));
    let risks = comparison.sequential.risks;
    comparison.paired().map_or(0.0, |test| test.deals_for_a_harmless_change(variance, risks))
}
