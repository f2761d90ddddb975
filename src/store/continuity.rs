//! Checking that a new config still schedules every stored game, so that the run can be resumed.

use super::Manifest;
use crate::base::error::{Result, bail};
use crate::model::AgentId;

/// Refuses, naming the difference, unless both runs play the same game on the same deals.
pub fn check_same_games(stored: &Manifest, wanted: &Manifest) -> Result<()> {
    wanted.config.check_same_game(&stored.config)
}

/// Refuses, naming the difference, unless every game of `stored` is a game of `wanted`, apart from
/// those of the agents named in `redo`.
pub fn check_continues(stored: &Manifest, wanted: &Manifest, redo: &[String]) -> Result<()> {
    let (old, new) = (&stored.config, &wanted.config);
    new.check_same_play(old, redo)?;
    // With more seats, a latecomer's deals could hide that the others have fewer.
    let has_fewer_games = match stored.seats {
        _ if wanted.league.is_some() => false,
        1 | 2 => stored.schedule()?.deals() > wanted.schedule()?.deals(),
        _ => old.games > new.games,
    };
    if has_fewer_games {
        bail!("`games` is {} in the stored run, but only {} here", old.games, new.games);
    }
    // A league lists its games, so it can keep any.
    if wanted.league.is_some() { Ok(()) } else { check_pairings(stored, wanted) }
}

/// Whether the tables of `stored` are still among those of `wanted`.
pub fn keeps_pairings(stored: &Manifest, wanted: &Manifest) -> bool {
    check_pairings(stored, wanted).is_ok()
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
