//! A suite's folder. Each of its tasks is an ordinary run, which `run` and `merge` handle.

use super::{AnyReport, ReportRequest, combine};
use crate::base::error::{Error, Result, bail};
use crate::config::{Config, Entrant, Place};
use crate::play::registry::Registry;
use crate::report::{CombinedReport, ReportOptions};
use crate::store::suite::SuiteIndex;
use crate::store::{Folder, LeagueOptions, Workspace, cant_resume};

/// Gives a suite with no agents those that all its games' default line-ups have. Versions
/// are pinned here, so that every task has the same.
pub fn fill_lineup(registry: &Registry, config: &mut Config) -> Result<()> {
    if !config.agents.is_empty() {
        return crate::versions::pin_all(config);
    }
    let place = config.places.of("game").clone();
    let games = config.suite.iter().map(|game| registry.rules(game, &place));
    let games: Vec<_> = games.collect::<Result<_>>()?;
    let mut shared = Vec::from_iter(games[0].lineup());
    shared.retain(|spec| games.iter().all(|game| game.lineup().iter().any(|own| own == *spec)));
    if shared.len() < 2 {
        return Err(place.error("these games have different default line-ups; name the agents"));
    }
    for spec in shared {
        config.add_agent(Entrant::parse(spec, Place::named("the default line-up"))?)?;
    }
    Ok(())
}

/// Refuses a workspace that can't hold this suite. Returns the league options of a command that was
/// killed before every task had stored them.
pub fn check_continues(workspace: &Workspace, index: &SuiteIndex) -> Result<Option<LeagueOptions>> {
    let root = workspace.root();
    root.check_room_for_reports()?;
    let Some(earlier) = SuiteIndex::find(root.path())?.filter(|_| workspace.is_resumed()) else {
        return Ok(None);
    };
    if let Some(game) = earlier.config.suite.iter().find(|game| !index.config.suite.contains(game))
    {
        let cause = Error::new(format!("`{game}` is in the stored suite, but not here"));
        return Err(cant_resume(root.path(), &cause));
    }
    Ok(earlier.pending)
}

/// Writes a suite's reports.
pub fn conclude(root: &Folder, index: &SuiteIndex, asked: ReportOptions) -> Result<CombinedReport> {
    let command = index.shown_command();
    let request =
        ReportRequest { options: ReportOptions { command, ..asked }, ..ReportRequest::default() };
    let AnyReport::Combined(report) = combine(&[root.path().to_owned()], request)? else {
        bail!("{}: its tasks are all one game; list each game once", root.path().display());
    };
    report.write(root)?;
    Ok(*report)
}
