//! Getting the moves of one stored game.

use std::sync::atomic::AtomicBool;

use crate::base::error::{Result, bail};
use crate::config::Config;
use crate::model::{GameResult, MoveNote};
use crate::play::commentary::Openings;
use crate::play::registry::Registry;
use crate::store::{Sidecar, StoredRun};

/// The stored result of a game, with an entry for each seat.
pub fn row(run: &StoredRun, id: u64) -> Result<GameResult> {
    let (folder, last) = (run.path.display(), run.schedule.games().saturating_sub(1));
    let mut found = None;
    run.rows(|row| found = found.take().or_else(|| (row.id == id).then(|| row.clone())))?;
    match found {
        Some(row) => Ok(run.manifest.config.spread(row)),
        None if id > last => bail!("{folder}: there is no game {id}; use an id from 0 to {last}"),
        None => bail!(
            "{folder}: game {id} has not been played in this folder; resume the run, or merge its shards"
        ),
    }
}

/// Tells which moves of a game no agent chose. That needs the run's book, as it was then.
pub fn openings(registry: &Registry, run: &StoredRun) -> impl Fn(&GameResult) -> Openings + use<> {
    let stored = &run.manifest.config;
    let arena = stored.book.as_ref().and_then(|_| {
        let mut config = Config { agents: Vec::new(), ..stored.to_config() };
        let rules = registry.rules_of(stored).ok()?;
        let arena = rules.arena(registry, &mut config).ok()?;
        (config.book_contents == stored.book_contents).then_some(arena)
    });
    let random = if stored.book.is_none() { stored.openings } else { 0 };
    move |game| match &arena {
        Some(arena) => arena.openings(game.deal.unwrap_or(0)),
        None => Openings { book: 0, random },
    }
}

/// A game's tokens. If it had to be played again for them, its notes come too.
pub fn record(
    registry: &Registry,
    run: &StoredRun,
    row: &GameResult,
) -> Result<(String, Option<Vec<MoveNote>>)> {
    if let Some(record) = run.text(Sidecar::Moves, row.id)? {
        return Ok((record, None));
    }
    let (folder, id) = (run.path.display(), row.id);
    let unrecorded = format!("{folder}: the moves of game {id} were not recorded, and");
    let fix = "use `record = \"all\"` to keep every game";
    let mut names = row.agents().map(|agent| run.roster.name(agent));
    if let Some(name) = names.find(|name| run.manifest.timed.iter().any(|timed| timed == name)) {
        bail!("{unrecorded} it can't be played again, since `{name}` has a time budget; {fix}");
    }
    let mut config = run.manifest.config.to_config();
    config.restore_secrets()?;
    if let Some(cause) =
        row.agents().find_map(|agent| config.agents[usize::from(agent)].unplayable())
    {
        bail!("{unrecorded} it can't be played again: {cause}");
    }
    let rules = registry.rules_of(&config)?;
    let played = rules.arena(registry, &mut config)?.play(
        &run.manifest.config.seated(run.schedule.fixture(id)),
        true,
        &AtomicBool::new(false),
    )?;
    match played
        .as_ref()
        .filter(|played| played.result.trace == row.trace)
        .and_then(|played| Some((played.record()?, played.moves())))
    {
        Some((record, notes)) => Ok((record.to_owned(), Some(notes.into()))),
        None => bail!(
            "{unrecorded} playing it again gave another trace, so an agent has changed or doesn't repeat itself; {fix}"
        ),
    }
}
