//! A suite in a folder. Each of its games is an ordinary run, which `run` and `merge` see to.

use std::path::{Path, PathBuf};

use super::{Ranked, Reuse, Wishes, combine};
use crate::base::error::{Result, bail};
use crate::base::names::command_line;
use crate::config::{Config, Entrant, Place};
use crate::play::registry::Registry;
use crate::report::{About, Overview};
use crate::store::suite::Index;
use crate::store::{Manifest, check_takes_reports};

/// Gives a suite with no agents those that all its games' default line-ups have.
pub fn fill_lineup(registry: &Registry, config: &mut Config) -> Result<()> {
    if !config.agents.is_empty() {
        return Ok(());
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

/// Makes a folder ready for a suite. One that is resumed keeps its index until it is concluded,
/// since the tasks may yet refuse the change.
pub fn take_over(folder: &Path, index: &Index, reuse: &Reuse) -> Result<()> {
    let path = folder.display();
    if Manifest::exists(folder) {
        bail!("{path}: it holds a run of one game, which can't become a suite; use another folder");
    }
    check_takes_reports(folder)?;
    match (Index::find(folder)?, reuse) {
        (None, _) => {}
        (Some(earlier), Reuse::Overwrite) => earlier.clear(folder)?,
        (Some(_), Reuse::Refuse) => bail!(
            "{path}: it already holds a suite; add --resume to continue it or --overwrite to \
             replace it, or use another folder"
        ),
        (Some(earlier), Reuse::Resume(_)) => {
            let mut games = earlier.config.suite.iter();
            if let Some(game) = games.find(|game| !index.config.suite.contains(game)) {
                bail!(
                    "{path}: can't resume: `{game}` is in the stored suite, but not here; list it \
                     again, or use --overwrite or another folder"
                );
            }
            return Ok(());
        }
    }
    index.write(folder)
}

/// Writes a suite's index and its reports.
pub fn conclude(folder: &Path, index: &Index, asked: About) -> Result<Overview> {
    index.write(folder)?;
    let command = (!index.command.is_empty()).then(|| command_line(&index.command));
    let wishes = Wishes { about: About { command, ..asked }, ..Wishes::default() };
    let Ranked::Several(report) = combine(&[PathBuf::from(folder)], wishes)? else {
        bail!("{}: its tasks are all one game; list each game once", folder.display());
    };
    report.write(folder)?;
    Ok(*report)
}
