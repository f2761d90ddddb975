//! Seats that play together. One agent takes all the seats of a team.
//!
//! Only an arena sees single seats. Schedules, stored results and rankings treat each team as one
//! seat, so to them a co-operative game is a solo game.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Fixture;
use crate::base::error::{Error, Result, bail};
use crate::model::scoring::mean;
use crate::model::{BySeat, GameResult, Measure, SeatResult};

/// Each team's seats. Every seat from 0 to the last is in one, and teams are in the order of their
/// first seats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<usize>>")]
pub struct Teams(Vec<Vec<usize>>);

impl From<Teams> for Vec<Vec<usize>> {
    fn from(teams: Teams) -> Self {
        teams.0
    }
}

impl Teams {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn seats(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Whether some seats play together, and not each for itself.
    pub fn has_partners(&self) -> bool {
        self.count() < self.seats()
    }

    pub fn team_of(&self, seat: usize) -> usize {
        self.0.iter().position(|team| team.contains(&seat)).unwrap_or(0)
    }

    pub fn first_seat(&self, team: usize) -> usize {
        self.0[team][0]
    }

    /// By seat, from values by team.
    fn for_seats<T: Copy>(&self, by_team: &[T]) -> BySeat<T> {
        (0..self.seats()).map(|seat| by_team[self.team_of(seat)]).collect()
    }

    /// The game with each team's agent in all its seats.
    pub fn seated(&self, fixture: &Fixture) -> Fixture {
        Fixture { agents: self.for_seats(&fixture.agents), ..*fixture }
    }

    /// The teams' result, from the seats'. A team has its seats' mean score, and the fault of any.
    pub fn joined(&self, game: GameResult) -> GameResult {
        let team = |seats: &Vec<usize>| {
            let mut results = seats.iter().map(|&seat| game.seats[seat]);
            let first = game.seats[seats[0]];
            // Measuring from the first keeps a shared score exact.
            let score = first.score + mean(results.clone().map(|seat| seat.score - first.score));
            SeatResult { score, fault: results.find_map(|seat| seat.fault), ..first }
        };
        let measure = if self.count() == 1 { Measure::Score } else { game.measure };
        GameResult { seats: self.0.iter().map(team).collect(), measure, ..game }
    }

    /// The teams' result as it is shown, with each seat having its team's.
    pub fn spread(&self, game: &GameResult) -> GameResult {
        let measure = if self.count() == 1 { Measure::Shared } else { game.measure };
        GameResult { seats: self.for_seats(&game.seats), measure, ..game.clone() }
    }
}

impl TryFrom<Vec<Vec<usize>>> for Teams {
    type Error = Error;

    fn try_from(mut teams: Vec<Vec<usize>>) -> Result<Self> {
        let mut seats = teams.concat();
        seats.sort_unstable();
        if teams.is_empty()
            || teams.iter().any(Vec::is_empty)
            || !seats.iter().copied().eq(0..seats.len())
        {
            bail!(
                "`teams` must have each seat once, counting from 0, as in 0,2/1,3 or [[0, 2], [1, 3]]"
            );
        }
        teams.iter_mut().for_each(|team| team.sort_unstable());
        teams.sort_unstable();
        Ok(Self(teams))
    }
}

impl FromStr for Teams {
    type Err = Error;

    /// Reads `0,2/1,3`, or the same as nested lists.
    fn from_str(text: &str) -> Result<Self> {
        let team = |team: &str| team.split(',').map(|seat| seat.trim().parse().ok()).collect();
        let teams: Option<Vec<Vec<usize>>> =
            serde_json::from_str(text).ok().or_else(|| text.split('/').map(team).collect());
        teams.unwrap_or_default().try_into()
    }
}

impl Display for Teams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let team = |team: &Vec<usize>| Vec::from_iter(team.iter().map(usize::to_string)).join(",");
        f.write_str(&Vec::from_iter(self.0.iter().map(team)).join("/"))
    }
}
