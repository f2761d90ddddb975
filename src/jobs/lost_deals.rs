//! For a solo report: each deal's input file, and the games in which an agent fell furthest behind.

use super::publish::commands::replay_command;
use crate::base::limits::DEALS_IN_A_TABLE;
use crate::base::paths::{from_here, publishable};
use crate::config::Config;
use crate::model::schedule::{Fixture, Schedule};
use crate::play::Referee;
use crate::report::{DealInputs, LostDeal};
use crate::store::{Manifest, StoredRun};

/// The file that a referee reads for a game, if it reads one.
pub fn input_of(config: &Config, fixture: &Fixture) -> Option<String> {
    let words = config.referee.as_ref().filter(|_| config.input.is_some())?;
    let path = Referee::new(words, config).ok()?.input(fixture)?;
    Some(from_here(&path))
}

/// A solo run's input files, with its deals numbered from `first_deal`.
pub fn inputs(run: &Manifest, schedule: &Schedule, first_deal: u32) -> DealInputs {
    let config = &run.config;
    let words = config.referee.as_ref().filter(|_| config.input.is_some() && run.seats == 1);
    let Some(referee) = words.and_then(|words| Referee::new(words, config).ok()) else {
        return DealInputs::default();
    };
    let file = |deal: u64| {
        let fixture = schedule.fixtures_of(deal).next()?;
        let values = config.features_of(fixture.deal).map(|(_, value)| value).collect();
        Some((
            fixture.deal.wrapping_add(first_deal),
            (publishable(&referee.input_name(&fixture)?), values),
        ))
    };
    let files = (0..schedule.deals().min(DEALS_IN_A_TABLE as u64)).filter_map(file).collect();
    DealInputs { features: config.features.clone(), files }
}

/// Adds the input and the command that replays an agent's deal, if `run` has that game.
pub fn locate(lost: &mut LostDeal, run: &StoredRun, agent: usize, deal: u32) {
    let is_own = |fixture: &Fixture| fixture.agents().eq([agent]);
    let deal = Some(u64::from(deal)).filter(|&deal| deal < run.schedule.deals());
    let Some(fixture) = deal.and_then(|deal| run.schedule.fixtures_of(deal).find(is_own)) else {
        return;
    };
    if !run.schedule.is_in(fixture.id, run.manifest.shard) {
        return;
    }
    lost.deal = Some(fixture.deal);
    lost.input = input_of(&run.manifest.config, &fixture);
    lost.replay = replay_command(&run.path, fixture.id);
}
