//! The sides and the schedule that a config asks for.

use super::Config;
use crate::base::error::{Error, Result};
use crate::base::limits::GAMES_IN_A_RUN;
use crate::model::schedule::{Fixture, Lineup, Schedule, Teams};
use crate::model::{AgentId, GameResult, Measure};

impl Config {
    /// The teams, if each is one agent in several seats.
    fn joined_teams(&self) -> Option<&Teams> {
        self.teams.as_ref().filter(|teams| teams.has_partners() && !self.cross_play)
    }

    /// The number of sides in a game of this many `seats`: one for each seat, or for each team.
    pub fn sides(&self, seats: usize) -> usize {
        self.joined_teams().map_or(seats, Teams::count)
    }

    /// Whether all of so many `seats` or sides play together, as a solo game's one seat does.
    pub fn is_one_team(&self, seats: usize) -> bool {
        self.teams.as_ref().map_or(seats, Teams::count) == 1
    }

    /// A scheduled game with an agent for each seat.
    pub fn seated(&self, fixture: Fixture) -> Fixture {
        self.joined_teams().map_or(fixture.clone(), |teams| teams.seated(&fixture))
    }

    /// A result with an entry for each seat, to show its moves.
    pub fn spread(&self, game: GameResult) -> GameResult {
        self.joined_teams().map(|teams| teams.spread(&game)).unwrap_or(game)
    }

    /// What the scores of stored games of several sides are.
    pub fn stored_measure(&self) -> Measure {
        if self.cross_play { Measure::Shared } else { self.objective(2).measure() }
    }

    /// Takes the teams that a game declares. Any others would seat partners against each other.
    pub fn default_teams(&mut self, declared: Vec<Vec<usize>>) -> Result<()> {
        if declared.is_empty() {
            return Ok(());
        }
        let declared = Teams::try_from(declared).map_err(|error| error.at("the game"))?;
        if let Some(given) =
            self.teams.as_ref().filter(|&given| *given != declared && declared.has_partners())
        {
            let message =
                format!("`teams` is {given}, but the game's own are {declared}; leave it out");
            return Err(self.places.of("teams").error(message));
        }
        self.teams.get_or_insert(declared);
        Ok(())
    }

    pub fn check_teams(&self, seats: usize) -> Result<()> {
        if let Some(teams) = self.teams.as_ref().filter(|teams| teams.seats() != seats) {
            return Err(self.places.of("teams").error(format!(
                "`teams` is {teams}, but the game's seats are 0 to {}; put each in one team",
                seats - 1
            )));
        }
        if self.cross_play && (seats != 2 || !self.is_one_team(seats)) {
            return Err(self.refusal(
                "cross_play",
                "needs a co-operative game of two seats, as with `teams = [[0, 1]]`",
            ));
        }
        if self.cross_play && self.relative {
            return Err(self.refusal("relative", "has no best score on a deal for `cross_play`"));
        }
        Ok(())
    }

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
            is_cross_play: self.cross_play,
        };
        if self.is_one_team(seats) && !self.gauntlet.is_empty() {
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
