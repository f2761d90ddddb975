//! The schedule that a config asks for.

use super::Config;
use crate::base::error::{Error, Result};
use crate::base::limits::GAMES_IN_A_RUN;
use crate::model::AgentId;
use crate::model::schedule::{Lineup, Schedule};

impl Config {
    pub fn schedule(&self, seats: usize) -> Result<Schedule> {
        let place = self.places.of("gauntlet");
        let gauntlet =
            self.gauntlet.iter().map(|name| Ok(self.require_agent(name, place)? as AgentId));
        let latecomers = self.latecomers.iter().filter_map(|name| self.agent_index(name));
        let lineup = Lineup {
            names: self.agents.iter().map(|agent| agent.name.clone()).collect(),
            gauntlet: gauntlet.collect::<Result<_>>()?,
            latecomers: latecomers.map(|agent| agent as AgentId).collect(),
            games: self.games,
        };
        if seats == 1 && !self.gauntlet.is_empty() {
            return Err(
                place.error("a gauntlet needs a two-seat game, or one with more seats; remove it")
            );
        }
        let schedule = Schedule::new(&lineup, seats);
        match schedule.games() {
            0 => Err(self.nobody_plays(seats)),
            1..=GAMES_IN_A_RUN => Ok(schedule),
            games => Err(self.places.of("games").error(format!(
                "{games} games in all is past the limit of 1,000,000,000; lower `games`"
            ))),
        }
    }

    fn nobody_plays(&self, seats: usize) -> Error {
        if !self.gauntlet.is_empty() {
            let message =
                "every agent is in the gauntlet, so none is left to play; add an opponent";
            return self.places.of("gauntlet").error(message);
        }
        let needed = if seats == 1 { "an agent" } else { "at least two agents" };
        self.places.of("agents").error(format!("this game needs {needed}; add one with --agent"))
    }
}
