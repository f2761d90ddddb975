//! Playing a tournament into a run folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::league::LeagueScheduler;
use super::{Setup, publish};
use crate::base::error::{Error, Result, bail};
use crate::base::interrupt;
use crate::base::names;
use crate::config::Place;
use crate::model::schedule::{GameSet, Schedule, Scheduler};
use crate::play::driver::{self, Ending, Sink};
use crate::play::registry::Registry;
use crate::report::{About, Report};
use crate::store::{Folder, LOGS, Manifest, Origin, Stored, Writer, check_continues};

/// What may happen to a run that is already in the folder.
#[derive(Clone, Debug, Default)]
pub enum Reuse {
    #[default]
    Refuse,
    Overwrite,
    /// Play what is missing, and these agents' games again.
    Resume(Vec<String>),
}

impl Reuse {
    /// Locks a folder, and returns the run in it unless that is to be refused.
    pub fn lock(&self, path: &Path) -> Result<(Folder, Option<Manifest>)> {
        let stored = || match Manifest::find(path)? {
            Some(_) if matches!(self, Self::Refuse) => bail!(
                "{}: it already holds a run; add --resume to continue it or --overwrite to replace it, or use another folder",
                path.display()
            ),
            stored => Ok(stored),
        };
        // Asked again under the lock, since another process may have just begun a run here.
        stored()?;
        Ok((Folder::lock(path)?, stored()?))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// None makes a new folder under `reports/`.
    pub out: Option<PathBuf>,
    pub reuse: Reuse,
    /// The user's wishes for the reports.
    pub asked: About,
}

pub type StatusLine = Box<dyn Fn(String)>;

/// A sink that shows how a run is going.
pub trait Observer: Sink {
    fn begin(&mut self, _setup: &Setup, _done: u64, _games: u64) {}
    fn end(&mut self) {}

    /// Where a league shows its standings.
    fn status_line(&self) -> StatusLine {
        Box::new(drop)
    }
}

impl Observer for () {}

/// A run that has stopped, finished or not, and has its reports.
pub struct Run {
    pub stored: Stored,
    pub report: Report,
    pub interrupted: bool,
}

impl Setup {
    pub fn run(
        mut self,
        registry: &Registry,
        destination: &Destination,
        threads: Option<usize>,
        skip_broken: bool,
        observer: &mut dyn Observer,
    ) -> Result<Run> {
        let locked =
            destination.out.as_ref().map(|path| destination.reuse.lock(path)).transpose()?;
        if let (Reuse::Resume(_), Some((_, Some(earlier)))) = (&destination.reuse, &locked) {
            self.continue_league(earlier);
        }
        self.check_league()?;
        if skip_broken {
            self = self.without_broken_bots(registry)?;
        } else {
            self.require_bots(
                "Try it with `topseed probe`, or add --skip-broken to rank the others.",
            )?;
        }
        publish::check_wishes(&self.manifest, &destination.asked)?;
        let _deferral = interrupt::defer();
        if interrupt::requested() {
            // The signal may be why a bot didn't start.
            bail!("interrupted before the first game");
        }
        let (folder, earlier) = match locked {
            Some(locked) => locked,
            None => (Folder::fresh(Path::new("reports"), self.label())?, None),
        };
        folder.check_held()?;
        let (kept, redo) = self.take_over(&folder, earlier, &destination.reuse)?;
        self.list_games(folder.path(), kept.as_ref())?;
        self.arena.log_to(&folder.path().join(LOGS));
        let origin = Origin { runs: kept.as_slice(), redo: &redo };
        let (mut writer, done) =
            Writer::open(&folder, self.manifest.clone(), &self.arena.metrics(), origin)?;
        let games = self.manifest.schedule()?.games_in(self.manifest.shard);
        observer.begin(&self, writer.games(), games);
        let mut scheduler = self.scheduler(folder.path(), done, observer)?;
        let mut settings = self.settings(threads);
        settings.recorded_deals = self.config().record.0;
        if writer.games() > 0 {
            settings.trial_games = 0;
        }
        let ending =
            driver::run(&mut *scheduler, &self.arena, &mut [&mut writer, observer], settings);
        observer.end();
        drop(self);
        writer.check_in_place()?;
        let resume = names::command_line(publish::resume_command(folder.path()));
        let saved = |error| {
            Error::new(format!("{error}\nFinished games are saved. To play the rest: {resume}"))
        };
        let had_games = writer.games() > 0;
        let ending = ending.map_err(|error| if had_games { saved(error) } else { error })?;
        let (stored, report) =
            publish::conclude_as(registry, writer, destination.asked.clone()).map_err(saved)?;
        Ok(Run { interrupted: ending == Ending::Interrupted, stored, report })
    }

    /// Chooses the games that are not `done`.
    fn scheduler(
        &self,
        folder: &Path,
        done: GameSet,
        observer: &dyn Observer,
    ) -> Result<Box<dyn Scheduler>> {
        if let Some(league) = self.manifest.league.clone() {
            return Ok(Box::new(LeagueScheduler::new(
                self,
                league,
                folder,
                done,
                observer.status_line(),
            )?));
        }
        let schedule = self.schedule.clone();
        let shard = self.manifest.shard;
        Ok(Box::new(self.games(move |id| !done.contains(id) && schedule.is_in(id, shard))))
    }

    fn label(&self) -> &str {
        let program = if self.config().host.is_some() { "host" } else { "referee" };
        self.config().game.as_ref().and_then(|game| game.split(':').next()).unwrap_or(program)
    }

    /// Continues or clears the folder's earlier run. Returns what is kept, and the agents to redo.
    fn take_over(
        &mut self,
        folder: &Folder,
        earlier: Option<Manifest>,
        reuse: &Reuse,
    ) -> Result<(Option<Stored>, Vec<usize>)> {
        let Reuse::Resume(names) = reuse else {
            earlier.map(|earlier| folder.clear(&earlier)).transpose()?;
            return Ok((None, Vec::new()));
        };
        let has_played =
            |name: &str| earlier.iter().any(|run| run.config.agent_index(name).is_some());
        if let Some((name, reason)) = self.manifest.unranked.iter().find(|bot| has_played(&bot.0)) {
            bail!(
                "the bot `{name}` is in the stored run, so it can't be skipped; mend it: {reason}"
            );
        }
        let agent = |name: &String| self.config().require_agent(name, &Place::named("--redo"));
        let redo = names.iter().map(agent).collect::<Result<_>>()?;
        let Some(earlier) = earlier else { return Ok((None, redo)) };
        let earlier = Stored::with(folder.path(), earlier)?;
        match self.continue_from(&earlier.manifest, names) {
            Ok(()) => Ok((Some(earlier), redo)),
            // A referee that has never given a result must be free to change.
            Err(_) if earlier.manifest.config.is_refereed() && earlier.games()? == 0 => {
                folder.clear(&earlier.manifest).map(|()| (None, redo))
            }
            Err(cause) => bail!(
                "{}: can't resume: {cause}; undo the change, or use --overwrite or another folder",
                folder.path().display()
            ),
        }
    }

    fn continue_from(&mut self, earlier: &Manifest, redo: &[String]) -> Result<()> {
        let wanted = &mut self.manifest;
        if wanted.shard.is_some() && wanted.shard != earlier.shard {
            let was =
                earlier.shard.map_or("the whole run".into(), |shard| format!("shard {shard}"));
            bail!("--shard differs from the stored run, which is {was}");
        }
        wanted.shard = earlier.shard;
        if wanted.seats > 2 {
            let names = wanted.config.agents.iter().map(|agent| agent.name.clone());
            let newcomers = names.filter(|name| earlier.config.agent_index(name).is_none());
            let latecomers = earlier.config.latecomers.iter().cloned().chain(newcomers);
            wanted.config.latecomers = latecomers.collect();
        }
        check_continues(earlier, wanted, redo)?;
        self.schedule = Arc::new(Schedule::new(&wanted.config, wanted.seats)?);
        if wanted.unranked.is_empty() {
            let is_still_out = |(name, _): &&(String, _)| wanted.config.agent_index(name).is_none();
            wanted.unranked = earlier.unranked.iter().filter(is_still_out).cloned().collect();
        }
        // A file that has appeared since is one that a command writes, and will change again.
        wanted.config.files.clone_from(&earlier.config.files);
        for agent in earlier.config.agents.iter().filter(|agent| !redo.contains(&agent.name)) {
            if let Some(index) = wanted.config.agent_index(&agent.name) {
                wanted.config.agents[index].files.clone_from(&agent.files);
            }
        }
        self.files.keep_only(&wanted.config);
        Ok(())
    }
}
