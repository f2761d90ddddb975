//! Playing a run or a league into a workspace. A single game is a suite of one task.
//!
//! There are three steps, and all tasks finish one before any starts the next. So an error in the
//! last task removes nothing, and an interrupted job has stored what each task still has to play.
//!
//! 1. Prepare: find every reason to refuse, and change nothing.
//! 2. Store: write what each task is to play.
//! 3. Play.

mod task;

use std::path::{Path, PathBuf};

use self::task::RunTask;
use super::{Observer, Setup, publish, suite};
use crate::base::error::{Error, Result, bail};
use crate::base::interrupt;
use crate::base::shell::command_line;
use crate::play::registry::Registry;
use crate::report::charts::Format;
use crate::report::{CombinedReport, Report, ReportOptions};
use crate::store::report_files::is_report;
use crate::store::suite::{SuiteIndex, task_name};
use crate::store::{IfFolderExists, JobKind, LeagueOptions, StoredRun, Workspace};

/// In a larger suite, the tasks' own PNG charts would take most of the time and of the disk.
const MOST_TASKS_WITH_PNG: usize = 100;

/// What to play.
pub struct RunRequest {
    /// None for a single game.
    pub suite: Option<SuiteIndex>,
    /// One for each game, in order.
    pub setups: Vec<Setup>,
}

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub orders: LeagueOptions,
    pub threads: Option<usize>,
    pub skip_broken: bool,
    /// The reports' options.
    pub asked: ReportOptions,
}

impl RunOptions {
    /// The options of one among so many tasks.
    fn of_a_task(&self, tasks: usize) -> Self {
        let mut own = self.clone();
        let formats = &mut own.asked.style.formats;
        if tasks > MOST_TASKS_WITH_PNG && formats.contains(&Format::Svg) {
            formats.retain(|&format| format != Format::Png);
        }
        own
    }
}

/// A run that has stopped, finished or not, and has its reports.
pub struct EndedRun {
    pub path: PathBuf,
    /// Those that were reached, of which there is at least one.
    pub tasks: Vec<(StoredRun, Report)>,
    /// A suite's own report.
    pub combined: Option<CombinedReport>,
    pub is_complete: bool,
    pub is_interrupted: bool,
}

impl RunRequest {
    pub fn of_one_game(setup: Setup) -> Self {
        Self { suite: None, setups: vec![setup] }
    }

    /// The workspace at `out`, or else a new one.
    pub fn workspace(&self, out: Option<&Path>, reuse: IfFolderExists) -> Result<Workspace> {
        let config = self.setups[0].config();
        let program = if config.host.is_some() { "host" } else { "referee" };
        let game = config.game.as_ref().and_then(|game| game.split(':').next());
        match self.suite {
            Some(_) => Workspace::at(out, "suite", JobKind::Suite, reuse),
            None => Workspace::at(out, game.unwrap_or(program), JobKind::Run, reuse),
        }
    }

    pub fn play(
        self,
        registry: &Registry,
        workspace: &mut Workspace,
        options: &RunOptions,
        observer: &mut dyn Observer,
    ) -> Result<EndedRun> {
        let Self { mut suite, setups } = self;
        let mut options = options.clone();
        let mut names = vec![String::new()];
        let mut is_stored = true;
        if let Some(index) = &suite {
            if let Some(pending) = suite::check_continues(workspace, index)? {
                options.orders.add_earlier(pending);
                is_stored = false;
            }
            names = index.config.suite.iter().map(|game| task_name(game)).collect();
        }
        let mut tasks = Vec::new();
        for (name, setup) in names.iter().zip(setups) {
            tasks.push(RunTask::open(workspace, name, setup)?);
        }
        task::hand_out(&mut tasks, &options.orders, is_stored);
        for (number, task) in std::mem::take(&mut tasks).into_iter().enumerate() {
            let task = task.prepare(registry, &options, workspace.replaces_a_job())?;
            tasks.push(if number == 0 { task } else { task.with_bots_dismissed(registry)? });
        }

        let _deferral = interrupt::defer();
        if interrupt::requested() {
            // The signal may be why a bot didn't start.
            bail!("interrupted before the first game");
        }
        workspace.begin()?;
        if let Some(index) = &mut suite {
            index.pending = Some(options.orders.clone());
            workspace.write_index(index)?;
            tasks.iter().try_for_each(RunTask::store)?;
            index.pending = None;
            workspace.write_index(index)?;
        }
        play_tasks(registry, workspace, suite.as_ref(), tasks, &options, observer)
    }
}

fn play_tasks(
    registry: &Registry,
    workspace: &Workspace,
    suite: Option<&SuiteIndex>,
    tasks: Vec<RunTask>,
    options: &RunOptions,
    observer: &mut dyn Observer,
) -> Result<EndedRun> {
    let path = workspace.root().path().to_owned();
    let resume = command_line(publish::resume_command(&path));
    let saved = |error: Error| match error.to_string().contains("--overwrite") {
        // Its own advice is to start again.
        true => error,
        false => {
            Error::new(format!("{error}\nFinished games are saved. To play the rest: {resume}"))
        }
    };
    let count = tasks.len();
    let of_a_task = options.of_a_task(count);
    let mut ended = Vec::new();
    for (number, task) in tasks.into_iter().enumerate() {
        if let Some(index) = suite {
            observer.announce(number + 1, count, &index.config.suite[number]);
        }
        ended.push(task.play(registry, &of_a_task, suite.is_some(), observer, saved)?);
        if interrupt::requested() {
            break;
        }
    }
    let conclude = |index| suite::conclude(workspace.root(), index, options.asked.clone());
    let combined = match suite.map(conclude).transpose() {
        // There may be no game to rank yet.
        Err(_) if interrupt::requested() => workspace.root().remove(is_report).map(|()| None)?,
        combined => combined.map_err(saved)?,
    };
    let is_complete = ended.iter().filter(|(run, _)| run.manifest.complete).count() == count;
    for (run, _) in ended.iter_mut().filter(|_| is_complete) {
        if run.manifest.league.as_mut().and_then(|league| league.budget.take()).is_some() {
            run.manifest.write(&run.path).map_err(saved)?;
        }
    }
    let is_interrupted = interrupt::requested() && !is_complete;
    Ok(EndedRun { path, tasks: ended, combined, is_complete, is_interrupted })
}

#[test]
fn the_tasks_of_a_large_suite_get_png_charts_only_in_place_of_svg() {
    let mut options = RunOptions::default();
    assert_eq!(options.of_a_task(100).asked.style.formats, [Format::Svg, Format::Png]);
    assert_eq!(options.of_a_task(101).asked.style.formats, [Format::Svg]);
    options.asked.style.formats = vec![Format::Png];
    assert_eq!(options.of_a_task(101).asked.style.formats, [Format::Png]);
}
