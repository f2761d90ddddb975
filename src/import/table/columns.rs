//! The proposal: a table's layout and a role for each column, from its headings alone.

use std::ops::{Deref, Index, IndexMut};

use strum::{EnumCount, IntoEnumIterator};

use super::headings::Headings;
use super::seats::Seats;
use crate::import::role::{Role, SeatRole, is_among, mentions};

const RESULTS: [Role; 3] = [Role::Result, Role::FirstResult, Role::StarterResult];
const WINNERS: [Role; 3] = [Role::Winner, Role::WinnerFrom0, Role::WinnerFrom1];

/// Headings, with their roles. With no `seats` and no `agents`, a row is one agent's score.
pub struct Columns {
    pub headings: Headings,
    pub seats: Option<Seats>,
    /// In a wide table, a column of scores for each agent.
    pub agents: Vec<usize>,
    roles: [Option<usize>; Role::COUNT],
    /// These are only in topseed's own files; elsewhere `end` may be a time.
    pub end: Option<usize>,
    pub fault: Option<usize>,
    pub trace: Option<usize>,
}

impl Deref for Columns {
    type Target = Headings;

    fn deref(&self) -> &Headings {
        &self.headings
    }
}

impl Index<Role> for Columns {
    type Output = Option<usize>;

    fn index(&self, role: Role) -> &Option<usize> {
        &self.roles[role as usize]
    }
}

impl IndexMut<Role> for Columns {
    fn index_mut(&mut self, role: Role) -> &mut Option<usize> {
        &mut self.roles[role as usize]
    }
}

impl Columns {
    pub fn propose(headings: Headings) -> Self {
        let [end, fault, trace] = ["end", "fault", "trace"].map(|key| headings.keyed(key));
        let (end, roles) = (fault.or(trace).and(end), [None; Role::COUNT]);
        let seats = Seats::candidates(&headings).into_iter().next();
        let mut this = Self { headings, seats: None, agents: Vec::new(), roles, end, fault, trace };
        Role::iter().for_each(|role| this[role] = this.candidates(role).first().copied());
        match seats.filter(|seats| !this.are_settings(seats)) {
            Some(seats) => this.seat(seats),
            None => this.unseat(),
        }
        this
    }

    /// Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
    fn are_settings(&self, seats: &Seats) -> bool {
        let has_outcome = self.result().or(self.winner()).is_some() || !seats.scores.is_empty();
        let has_agent = self[Role::Agent].is_some_and(|agent| !seats.names.contains(&agent));
        let is_told = self.is_given(Role::Agent) && !self.is_given("first") && !seats.is_opposed();
        is_told || has_agent && self[Role::Score].is_some() && !has_outcome
    }

    /// Takes away the roles that only games of several seats have.
    pub fn unseat(&mut self) {
        self.seats = None;
        for role in [RESULTS, WINNERS, [Role::Wins, Role::Draws, Role::Losses]].concat() {
            self[role] = None;
        }
        self[Role::Games] = self.given(Role::Games);
        let seat = self.given(Role::Starter).or(self.keyed("seat side color colour"));
        self[Role::Starter] = self[Role::Match].and(seat);
        self[Role::Rank] = self[Role::Match].and(self[Role::Rank]);
    }

    fn seat(&mut self, mut seats: Seats) {
        let is_told = [RESULTS, WINNERS].concat().iter().any(|&role| self.given(role).is_some());
        let has_told_numbers = self.given("score1").or(self.given("rank1")).is_some();
        for role in [Role::Result, Role::Winner] {
            let is_name = self[role].is_some_and(|column| seats.names.contains(&column));
            let is_overruled = is_told || has_told_numbers && role == Role::Result;
            self[role] = self[role].filter(|_| !is_name && (!is_overruled || self.is_given(role)));
        }
        if let (Some(wins), Some(losses)) = (self[Role::Wins].take(), self[Role::Losses].take()) {
            seats.wins = vec![wins, losses];
        }
        let is_stated = self.result().or(self.winner()).is_some() || seats.has_side("winner");
        if is_stated && self[Role::Games].is_none() {
            // Beside each game's result, wins are a running total.
            seats.wins.clear();
        }
        let has_numbers = seats.scores.len() + seats.ranks.len() + seats.wins.len() > 0;
        if !(is_stated || has_numbers || self.is_given(Role::Result)) || self.is_given(Role::Score)
        {
            self[Role::Result] = self[Role::Score].or(self[Role::Result]);
        }
        if !self.is_given(Role::Starter) && seats.names.len() == 2 && !seats.has_side("white") {
            let mut starters = self.open(|key| is_starter(key, &seats)).into_iter();
            self[Role::Starter] = starters.find(|column| !seats.names.contains(column));
        }
        self[Role::Status] = self[Role::Status].filter(|_| seats.statuses.is_empty());
        [Role::Agent, Role::Score, Role::Rank].into_iter().for_each(|role| self[role] = None);
        self.seats = Some(seats);
    }

    #[inline]
    pub fn result(&self) -> Option<usize> {
        RESULTS.into_iter().find_map(|role| self[role])
    }

    #[inline]
    pub fn winner(&self) -> Option<usize> {
        WINNERS.into_iter().find_map(|role| self[role])
    }

    /// The columns of the agents' names.
    #[inline]
    pub fn players(&self) -> &[usize] {
        self.seats.as_ref().map_or(self[Role::Agent].as_slice(), |seats| &seats.names)
    }

    /// The columns of those of these roles that have one.
    pub fn of(&self, roles: &[Role]) -> Vec<usize> {
        roles.iter().filter_map(|&role| self[role]).collect()
    }

    /// Whether a row is one agent's score.
    pub fn is_long(&self) -> bool {
        self.seats.is_none() && self.agents.is_empty()
    }

    /// Whether topseed wrote the file.
    pub fn is_own(&self) -> bool {
        self.end.is_some()
    }

    /// Whether the headings give both the players and how they did.
    pub fn is_complete(&self) -> bool {
        let Some(seats) = &self.seats else {
            let has_agent = self[Role::Agent].is_some() || self.is_given(Role::Agent);
            return has_agent && self[Role::Score].or(self[Role::Rank]).is_some()
                || !self.is_long();
        };
        let is_stated =
            self.result().is_some() || !seats.wins.is_empty() || seats.has_side("winner");
        let has_numbers = seats.scores.len() + seats.ranks.len() > 0;
        self.winner().is_some() || has_numbers || is_stated && seats.names.len() == 2
    }

    /// Each role that has a column.
    pub fn roles(&self) -> Vec<(String, usize)> {
        let lists =
            self.seats.iter().flat_map(|s| [&s.names, &s.scores, &s.ranks, &s.wins, &s.statuses]);
        let mut roles = Vec::new();
        for (role, columns) in SeatRole::iter().zip(lists) {
            roles.extend(
                columns.iter().enumerate().map(|(seat, &column)| (role.name(seat), column)),
            );
        }
        roles.extend(Role::iter().filter_map(|role| Some((role.to_string(), self[role]?))));
        roles
    }

    /// The columns that have no role, and that no flag has named.
    pub fn unused(&self) -> Vec<usize> {
        let mut used = Vec::from_iter(self.roles().into_iter().map(|(_, column)| column));
        used.extend([self.end, self.fault, self.trace].iter().flatten().chain(&self.agents));
        self.open(|_| true).into_iter().filter(|column| !used.contains(column)).collect()
    }

    /// The reading, in one line.
    pub fn describe(&self) -> String {
        let mut parts = vec![match &self.seats {
            _ if self.is_own() => return "topseed's own results".into(),
            Some(seats) if seats.wins.is_empty() => "games with opponents".into(),
            Some(_) => "match totals".into(),
            None if !self.is_long() => format!("a column each for {}", self.shown(&self.agents)),
            None if self[Role::Match].is_some() => "a row for each seat".into(),
            None => "solo games".into(),
        }];
        parts.extend(self.roles().iter().map(|(role, at)| format!("{role}={}", self.names[*at])));
        let unused = self.unused();
        parts.extend(unused.first().map(|_| format!("ignoring {}", self.shown(&unused))));
        parts.join(", ")
    }
}

/// Whether a heading may say who moved first, or which colour a player had.
fn is_starter(key: &str, seats: &Seats) -> bool {
    const KEYS: &str = "firstplayer firstmover firstmove starter startingplayer startplayer \
                        whiteplayer swap swapped reversed seat";
    let mut endings = "white black first starts started color colour side".split(' ');
    let is_mark = seats.seat_beside(key, "color colour side mark symbol seat").is_some();
    (is_among(key, KEYS) || endings.any(|end| key.ends_with(end)) || is_mark)
        && !mentions(key, "win won los")
}
