//! Joining the shards of one run.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;

use rustc_hash::FxHashMap;

use super::{Folder, InitialGames, StoredRun, Writer, check_continues};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::model::schedule::{GameSet, Shard};
use crate::model::{BySeat, GameResult};
use crate::play::referee::outputs;

/// No more of the shards that lack games are looked for.
pub const MOST_LACKING: usize = 200;

/// Refuses parts that are not of one run, or that disagree about a game. Returns those that hold a
/// game which the ones before them lack, so that a repeated shard's time isn't counted twice.
pub fn check(mut parts: Vec<StoredRun>) -> Result<Vec<StoredRun>> {
    parts.sort_by_key(|part| {
        (!part.manifest.complete, part.manifest.shard.map_or(u32::MAX, |shard| shard.number))
    });
    let Some(first) = parts.first().cloned() else {
        bail!("there is nothing to merge; name the shards' folders")
    };
    if let Some(league) = parts.iter().find(|part| part.manifest.league.is_some()) {
        bail!(
            "{}: a league has no shards; to rank it with other runs, use `report`",
            league.path.display()
        );
    }
    let mut fingerprints = FxHashMap::default();
    let mut useful = Vec::new();
    for part in parts {
        check_part_of(&first, &part)?;
        check_part_of(&part, &first)?;
        let (mut news, mut conflict) = (false, None);
        part.rows(|row| match fingerprints.insert(row.id as u32, fingerprint(row)) {
            None => news = true,
            Some(known) if known != fingerprint(row) => conflict = conflict.or(Some(row.id)),
            _ => {}
        })?;
        if let Some(id) = conflict {
            bail!(
                "{}: its result for game {id} conflicts with another folder's; keep only one copy of each shard",
                part.path.display()
            );
        }
        if news || useful.is_empty() {
            useful.push(part);
        }
    }
    Ok(useful)
}

fn check_part_of(run: &StoredRun, part: &StoredRun) -> Result<()> {
    let (agents, own) = (run.roster.agents(), part.roster.agents());
    let checked = check_continues(&run.manifest, &part.manifest, &[]).and_then(|()| {
        match agents == own || agents.len() != own.len() {
            true => Ok(()),
            false => Err(Error::new("its agents are in another order")),
        }
    });
    let (config, own_config) = (&run.manifest.config, &part.manifest.config);
    let changed = agents.iter().find_map(|agent| own_config.check_sources(config, agent).err());
    if let (Ok(()), Some(change)) = (&checked, changed) {
        bail!(
            "{} and {} were played with different files: {change}; `run --resume` the older one, which checks that its games still stand, and merge again",
            run.path.display(),
            part.path.display()
        );
    }
    checked.map_err(|cause| {
        Error::new(format!(
            "{}: this is not a part of the run stored in {}: {cause}; leave one of them out, or if the run has grown, --resume this one",
            part.path.display(),
            run.path.display()
        ))
    })
}

/// A hash of how a game went.
pub fn fingerprint(row: &GameResult) -> u32 {
    let seats: BySeat<_> = row.seats.iter().map(|seat| seat.score.to_bits()).collect();
    let result = (seats, row.value(0).to_bits(), row.moves, row.end().cells(), row.trace);
    BuildHasherDefault::<DefaultHasher>::default().hash_one(result) as u32
}

/// Writes checked parts into `folder` as one run. Returns it with the shards that still lack games.
pub fn join(parts: &[StoredRun], folder: &Folder) -> Result<(Writer, Vec<Shard>)> {
    let mut manifest = parts[0].manifest.clone();
    (manifest.shard, manifest.complete) = (None, false);
    let (writer, done) = Writer::open(
        folder,
        manifest,
        &parts[0].roster.metrics,
        InitialGames { runs: parts, redo: &[] },
    )?;
    parts.iter().try_for_each(|part| copy_outputs(part, folder))?;
    Ok((writer, lacking(parts.iter(), &done)))
}

/// Copies what `keep_outputs` has kept of a part's games.
fn copy_outputs(part: &StoredRun, folder: &Folder) -> Result<()> {
    let config = &part.manifest.config;
    if !config.keep_outputs || part.path == folder.path() {
        return Ok(());
    }
    part.try_rows(|game| {
        let agent = &config.agents[usize::from(game.seats[0].agent)].name;
        for name in outputs::names(agent, game.deal.unwrap_or(0)) {
            let Ok(mut kept) = File::open(part.path.join(&name)) else { continue };
            // The run has claimed all these names.
            let path = folder.path().join(name);
            path.parent().map_or(Ok(()), files::create_folder)?;
            files::replace_with(&path, |out| io::copy(&mut kept, out).map(drop))?;
        }
        Ok(())
    })
}

/// The shards with a game that is not `done`, if any of these parts of one run is a shard.
pub fn lacking<'a>(parts: impl Iterator<Item = &'a StoredRun>, done: &GameSet) -> Vec<Shard> {
    let shards = parts.filter_map(|part| Some((part.manifest.shard?.count, &part.schedule)));
    let Some((count, schedule)) = shards.max_by_key(|&(count, _)| count) else { return Vec::new() };
    let mut numbers = BTreeSet::new();
    for id in (0..schedule.games()).filter(|&id| !done.contains(id)) {
        numbers.insert(schedule.shard_of(id, count));
        if numbers.len() == MOST_LACKING.min(count as usize) {
            break;
        }
    }
    numbers.into_iter().map(|number| Shard { number, count }).collect()
}
