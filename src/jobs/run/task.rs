//! One task of a run, from its folder's earlier games to its reports.

use std::sync::Arc;

use super::RunOptions;
use crate::base::error::{Error, Result, bail};
use crate::config::Place;
use crate::jobs::league::LeagueScheduler;
use crate::jobs::{Observer, Setup, publish, recheck};
use crate::model::schedule::{GameSet, Scheduler};
use crate::play::driver;
use crate::play::registry::Registry;
use crate::report::Report;
use crate::store::{
    self, Folder, InitialGames, LeagueBudget, LeagueOptions, Manifest, StoredRun, Workspace,
    Writer, cant_resume, check_continues,
};

pub struct RunTask {
    setup: Setup,
    folder: Folder,
    /// The run whose games are kept.
    earlier: Option<StoredRun>,
    /// The agents whose stored games are not.
    redo: Vec<usize>,
}

/// Gives each task its part of a command's league options. `is_stored` is false if the last command
/// was killed before all tasks had stored theirs.
pub fn hand_out(tasks: &mut [RunTask], orders: &LeagueOptions, is_stored: bool) {
    let leagues = tasks.iter().filter_map(|task| task.earlier.as_ref()?.manifest.league.as_ref());
    let unspent = leagues.clone().find_map(|league| league.budget.clone());
    let retired = leagues.map(|league| league.retired.clone()).next().unwrap_or_default();
    let asked =
        orders.budget.map(|games| LeagueBudget { games, focus: orders.focus.clone(), after: 0 });
    let is_repeat = is_stored && unspent.iter().any(|old| asked.iter().any(|new| old.is_like(new)));
    for RunTask { setup, earlier, .. } in tasks {
        let (budget, inherited) = match earlier {
            None => (asked.clone().or(unspent.clone()), &retired[..]),
            // The command that is repeated had finished with this task.
            Some(run) if is_repeat && run.manifest.complete && run.manifest.budget().is_none() => {
                (None, &[][..])
            }
            Some(_) => (asked.clone(), &[][..]),
        };
        let retire = [inherited, &orders.retire].concat();
        if budget.is_some() || !retire.is_empty() {
            let league = setup.manifest.become_league();
            (league.retired, league.budget) = (retire, budget);
        }
    }
}

impl RunTask {
    pub fn open(workspace: &mut Workspace, name: &str, setup: Setup) -> Result<Self> {
        let (folder, earlier) = workspace.task(name)?;
        Ok(Self { setup, folder, earlier, redo: Vec::new() })
    }

    /// Finds every reason not to start, and changes no file.
    pub fn prepare(
        self,
        registry: &Registry,
        options: &RunOptions,
        replaces_a_job: bool,
    ) -> Result<Self> {
        let Self { mut setup, folder, mut earlier, .. } = self;
        let RunOptions { orders, threads, .. } = options;
        if let Some(run) = &earlier {
            setup = setup.named_as_in(&run.manifest);
        }
        setup.continue_league(earlier.as_ref().map(|run| &run.manifest), orders)?;
        if options.skip_broken {
            setup = setup.without_broken_bots(registry)?;
        } else {
            setup.refuse_broken_bots(true)?;
        }
        publish::check_options(&setup.manifest, &options.asked)?;
        // A tuning has answered for the agents of its test.
        if store::TuningLog::found_in(folder.path()).is_none() || replaces_a_job {
            setup.refuse_searches_for_costs(earlier.as_ref().map(|run| &run.manifest))?;
        }
        let has_played = |name: &str| earlier.iter().any(|run| run.roster.find(name).is_some());
        if let Some((name, reason)) = setup.manifest.unranked.iter().find(|bot| has_played(&bot.0))
        {
            bail!(
                "the bot `{name}` is in the stored run, so it can't be skipped; fix it: {reason}"
            );
        }
        let agent = |name: &String| setup.config().require_agent(name, &Place::named("--redo"));
        let redo: Vec<_> = orders.redo.iter().map(agent).collect::<Result<_>>()?;
        if let Some(run) = &earlier {
            let continued = setup.continue_from(&run.manifest, &orders.redo);
            match continued {
                // A referee that has never given a result must be free to change.
                Err(_) if run.manifest.config.is_refereed() && run.games()? == 0 => earlier = None,
                _ => continued.map_err(|cause| cant_resume(folder.path(), &cause))?,
            }
        }
        setup.list_games(earlier.as_ref())?;
        folder.check_room_for(&setup.manifest)?;
        folder.check_room(setup.remote.as_ref().map(|_| store::WORKERS))?;
        if let Some(run) = &earlier {
            recheck::recheck(&setup, run, &orders.redo, *threads)?;
        }
        if replaces_a_job || earlier.is_some() && !redo.is_empty() {
            recheck::rehearse(&setup, *threads)?;
        }
        Ok(Self { setup, folder, earlier, redo })
    }

    /// Ends the task's processes, since it may not be played for hours.
    pub fn with_bots_dismissed(mut self, registry: &Registry) -> Result<Self> {
        if self.setup.config().agents.iter().any(|agent| agent.is_external()) {
            let fresh = Setup::new(registry, self.setup.config().clone())?;
            fresh.files.keep_only(self.setup.config());
            self.setup =
                Setup { manifest: self.setup.manifest, schedule: self.setup.schedule, ..fresh };
        }
        Ok(self)
    }

    /// Makes the folder hold the run that is to be played, with the games that are kept.
    pub fn store(&self) -> Result<()> {
        self.writer(InitialGames { runs: self.earlier.as_slice(), redo: &self.redo }).map(drop)
    }

    fn writer(&self, origin: InitialGames) -> Result<(Writer, GameSet)> {
        let Setup { manifest, arena, .. } = &self.setup;
        Writer::open(&self.folder, manifest.clone(), &arena.metrics(), origin)
    }

    /// Plays the missing games, and writes the reports. `saved` adds advice on resuming to an
    /// error.
    pub fn play(
        mut self,
        registry: &Registry,
        options: &RunOptions,
        is_stored: bool,
        observer: &mut dyn Observer,
        saved: impl Fn(Error) -> Error,
    ) -> Result<(StoredRun, Report)> {
        if is_stored {
            self.earlier = Some(StoredRun::open(self.folder.path())?);
        }
        let setup = &self.setup;
        setup.arena.log_to(&self.folder.logs(setup.config())?);
        let (mut writer, done) =
            self.writer(InitialGames { runs: self.earlier.as_slice(), redo: &self.redo })?;
        let games = setup.manifest.schedule()?.games_in(setup.manifest.shard);
        observer.begin(setup, writer.games(), games);
        let mut scheduler = self.scheduler(done, observer)?;
        let mut settings = setup.settings(options.threads);
        settings.recorded_deals = setup.config().record.0;
        if writer.games() > 0 {
            settings.trial_games = 0;
        }
        let ending =
            driver::run(&mut *scheduler, &setup.arena, &mut [&mut writer, observer], settings);
        observer.end();
        drop(self);
        writer.check_in_place()?;
        ending.map_err(|error| if writer.games() > 0 { saved(error) } else { error })?;
        publish::conclude_as(registry, writer, options.asked.clone()).map_err(saved)
    }

    /// Chooses the games that are not `done`.
    fn scheduler(&self, done: GameSet, observer: &dyn Observer) -> Result<Box<dyn Scheduler>> {
        let Self { setup, folder, .. } = self;
        if let Some(league) = setup.manifest.league.clone() {
            let show = observer.status_line();
            return Ok(Box::new(LeagueScheduler::new(setup, league, folder, done, show)?));
        }
        Ok(Box::new(setup.games(move |id| !done.contains(id))))
    }
}

impl Setup {
    fn continue_from(&mut self, earlier: &Manifest, redo: &[String]) -> Result<()> {
        let wanted = &mut self.manifest;
        if wanted.shard.is_some() && wanted.shard != earlier.shard {
            let was =
                earlier.shard.map_or("the whole run".into(), |shard| format!("shard {shard}"));
            bail!("--shard differs from the stored run, which is {was}");
        }
        wanted.shard = earlier.shard;
        wanted.config = wanted.config.continuing(&earlier.config, redo);
        check_continues(earlier, wanted, redo)?;
        self.schedule = Arc::new(wanted.config.schedule(wanted.seats)?);
        if wanted.unranked.is_empty() {
            let is_still_out = |(name, _): &&(String, _)| wanted.config.agent_index(name).is_none();
            wanted.unranked = earlier.unranked.iter().filter(is_still_out).cloned().collect();
        }
        self.files.keep_only(&wanted.config);
        Ok(())
    }
}
