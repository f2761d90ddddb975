//! Where to find the games behind a report's lost deals.

use super::publish::program;
use crate::base::names::command_line;
use crate::model::schedule::Fixture;
use crate::play::Referee;
use crate::report::LostDeal;
use crate::store::Stored;

/// Adds the input and the command that replays an agent's deal, if `run` has that game.
pub fn locate(lost: &mut LostDeal, run: &Stored, agent: usize, deal: u32) {
    let is_own = |fixture: &Fixture| fixture.agents().eq([agent]);
    let deal = Some(u64::from(deal)).filter(|&deal| deal < run.schedule.deals());
    let Some(fixture) = deal.and_then(|deal| run.schedule.fixtures_of(deal).find(is_own)) else {
        return;
    };
    if !run.schedule.is_in(fixture.id, run.manifest.shard) {
        return;
    }
    let config = &run.manifest.config;
    let referee = config.referee.as_ref().and_then(|words| Referee::new(words, config).ok());
    let input = referee.and_then(|referee| referee.input(&fixture));
    let folder = run.path.display().to_string();
    lost.deal = Some(fixture.deal);
    lost.input = input.map(|path| path.display().to_string());
    lost.replay = Some(command_line([program(), "replay".into(), folder, fixture.id.to_string()]));
}
