//! Whether stored games are games of another config too.

use std::collections::BTreeMap;

use super::Manifest;
use crate::base::error::{Result, bail};
use crate::base::format::plural;
use crate::base::names::command_line;
use crate::config::{Effect, Entrant, KEYS, Key, RULES_KEYS, Time};
use crate::model::AgentId;

/// The settings that decide how a game between given agents goes, as text to compare and to show.
pub fn settings(Manifest { config, rules, seats, .. }: &Manifest) -> Vec<(&'static str, String)> {
    let value = |key: &Key| match key.name {
        "game" => rules.clone(),
        "book" => config
            .book_contents
            .as_ref()
            .map(|book| format!("{} ({})", plural(book.openings, "opening"), book.hash)),
        _ => key.show(config),
    };
    let keys = KEYS.iter().filter(|key| key.effect == Effect::DecidesGames);
    let mut settings: Vec<_> =
        keys.map(|key| (key.name, value(key).unwrap_or_else(|| "none".into()))).collect();
    settings.insert(RULES_KEYS.len(), ("seats", seats.to_string()));
    settings
}

/// Refuses, naming the difference, unless both runs play the same game by the same rules on the
/// same deals. The agents may differ.
pub fn check_same_games(stored: &Manifest, wanted: &Manifest) -> Result<()> {
    for ((key, was), (_, is)) in settings(stored).into_iter().zip(settings(wanted)) {
        if was != is {
            bail!("`{key}` is {was} in the stored run, but {is} here");
        }
    }
    if stored.config.game.is_some()
        && let Some(file) = changed_file(&stored.config.files, &wanted.config.files)
    {
        bail!("the game's file {file} has changed");
    }
    Ok(())
}

/// Refuses, naming the difference, unless every game of `stored` is a game of `wanted`, apart from
/// those of the agents named in `redo`.
pub fn check_continues(stored: &Manifest, wanted: &Manifest, redo: &[String]) -> Result<()> {
    check_same_games(stored, wanted)?;
    let (old, new) = (&stored.config, &wanted.config);
    if let Some(file) = changed_file(&old.files, &new.files) {
        let owner = if old.host.is_some() { "host" } else { "referee" };
        bail!("the {owner}'s file {file} has changed");
    }
    if old.move_limit() != new.move_limit()
        && redo.is_empty()
        && (old.host.is_some() || old.agents.iter().any(Entrant::is_external))
    {
        let [was, is] = [old, new].map(|config| String::from(Time(config.move_limit())));
        bail!(
            "`move_limit` is {was} in the stored run, but {is} here (to change it, --redo the bots that it affects)"
        );
    }
    // With more seats, a latecomer's deals could hide that the others have fewer.
    let has_fewer_games = match stored.seats {
        _ if wanted.league.is_some() => false,
        1 | 2 => stored.schedule()?.deals() > wanted.schedule()?.deals(),
        _ => old.games > new.games,
    };
    if has_fewer_games {
        bail!("`games` is {} in the stored run, but only {} here", old.games, new.games);
    }
    for agent in &old.agents {
        let name = &agent.name;
        let Some(now) = new.agent_index(name).map(|index| &new.agents[index]) else {
            bail!("the agent `{name}` is in the stored run, but not here");
        };
        if let Some(change) = change(agent, now).filter(|_| !redo.contains(name)) {
            bail!(
                "the agent `{name}` has changed: {change} (`run --redo {}` plays its games again)",
                command_line([name])
            );
        }
    }
    // A league lists its games, so it can keep any.
    if wanted.league.is_some() { Ok(()) } else { check_pairings(stored, wanted) }
}

/// Whether the tables of `stored` are still among those of `wanted`.
pub fn keeps_pairings(stored: &Manifest, wanted: &Manifest) -> bool {
    check_pairings(stored, wanted).is_ok()
}

fn change(was: &Entrant, is: &Entrant) -> Option<String> {
    if was.spec() != is.spec() {
        Some(format!("it was {} and is now {}", was.spec(), is.spec()))
    } else if was.dir != is.dir {
        Some("its `dir` is another".into())
    } else if was.env != is.env {
        Some("its `env` is another".into())
    } else {
        changed_file(&was.files, &is.files).map(|file| format!("its file {file} is not the same"))
    }
}

/// A file that a command names but that didn't exist at first is one that it writes, not its code.
pub fn changed_file<'a>(
    was: &'a BTreeMap<String, String>,
    is: &BTreeMap<String, String>,
) -> Option<&'a str> {
    was.iter().find(|(file, hash)| is.get(*file) != Some(hash)).map(|(file, _)| file.as_str())
}

fn check_pairings(stored: &Manifest, wanted: &Manifest) -> Result<()> {
    /// Tables of more seats change from deal to deal, so one deal might agree by chance.
    const MIXED_DEALS: u64 = 32;
    let agents = &stored.config.agents;
    let renumbered: Vec<_> =
        agents.iter().map(|old| wanted.config.agent_index(&old.name)).collect();
    let before = stored.schedule()?;
    let after = wanted.schedule()?;
    let deals = if stored.seats > 2 { MIXED_DEALS } else { 1 };
    for fixture in (0..deals).flat_map(|deal| before.fixtures_of(deal)) {
        let result =
            fixture.result().renumbered(|agent| Some(renumbered[usize::from(agent)]? as AgentId));
        if result.and_then(|result| after.id_of(&result)).is_some() {
            continue;
        }
        if stored.seats > 2 {
            bail!("the tables differ, because `gauntlet` or the order in which agents joined does");
        }
        let names: Vec<_> = fixture.agents().map(|agent| agents[agent].name.as_str()).collect();
        bail!("`gauntlet` leaves out {}, which the stored run has played", names.join(" against "));
    }
    Ok(())
}
