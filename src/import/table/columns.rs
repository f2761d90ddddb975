//! The proposal: a table's layout and a role for each column, from its headings alone.

use std::ops::{Index, IndexMut};

use strum::IntoEnumIterator;

use super::{Columns, SeatColumns, TableHeader};
use crate::import::ImportOptions;
use crate::import::Role::{self, *};
use crate::import::words::{is_among, mentions};

/// Headings of columns that may tell one game from another.
pub const GAME_IDS: &str = "match matchid gameid gameno gameidx battle battleid duel table uuid";

impl Index<Role> for Columns {
    type Output = Vec<usize>;

    fn index(&self, role: Role) -> &Vec<usize> {
        &self.roles[role as usize]
    }
}

impl IndexMut<Role> for Columns {
    fn index_mut(&mut self, role: Role) -> &mut Vec<usize> {
        &mut self.roles[role as usize]
    }
}

impl Columns {
    pub fn propose(head: &TableHeader, reading: &ImportOptions) -> Self {
        let mut this = Self::new(head, reading);
        Role::iter().for_each(|role| this.set(role, this.candidates(role).first().copied()));
        if !this.has(Ending) || !this.has(Fault) && !this.has(Trace) {
            // Elsewhere than in topseed's own files, `end` may be a time.
            this.clear(&[Ending, Fault]);
        }
        let likeliest = SeatColumns::candidates(&this).into_iter().next();
        match likeliest.filter(|seats| !this.are_settings(seats)) {
            Some(seats) => this.seat(seats),
            None => this.unseat(),
        }
        this
    }

    pub fn set(&mut self, role: Role, column: Option<usize>) {
        self[role] = Vec::from_iter(column);
    }

    pub fn clear(&mut self, roles: &[Role]) {
        roles.iter().for_each(|&role| self[role].clear());
    }

    /// Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
    fn are_settings(&self, seats: &SeatColumns) -> bool {
        let has_outcome =
            self.has(Result) || self.has(Winner) || !seats.columns(self, Score).is_empty();
        let has_agent = self.one(Agent).is_some_and(|agent| !seats.names.contains(&agent));
        let is_told = self.is_given(Agent) && !self.are_given(Agent) && !seats.is_opposed();
        is_told || has_agent && self.has(Score) && !has_outcome
    }

    /// Takes away the roles that only games of several seats have.
    pub fn unseat(&mut self) {
        self.seats = SeatColumns::default();
        self.clear(&[Result, Winner, Wins, Draws, Losses]);
        self.set(Games, self.given(Games, None));
        let seat = self.given(Starter, None).or(self.keyed("seat side color colour"));
        self.set(Starter, self.one(Match).and(seat));
        self.set(Rank, self.one(Match).and(self.one(Rank)));
    }

    fn seat(&mut self, seats: SeatColumns) {
        let told = |roles: [Role; 3]| roles.into_iter().find_map(|role| self.given(role, None));
        let result = told([Result, FirstResult, StarterResult]);
        let winner = told([Winner, WinnerFrom0, WinnerFrom1]);
        let has_told_numbers = self.given(Score, Some(0)).or(self.given(Rank, Some(0))).is_some();
        let is_free = |at: &usize| result.or(winner).is_none() && !seats.names.contains(at);
        self.set(Result, result.or(self.one(Result).filter(|at| is_free(at) && !has_told_numbers)));
        self.set(Winner, winner.or(self.one(Winner).filter(is_free)));
        let termination = self.keyed("termination").filter(|_| self.is_pgn);
        let (score, status) = (self.one(Score), self.one(Status).or(termination));
        let totals = self.of(&[Wins, Losses]);
        for role in [Score, Rank, Wins, Status] {
            self[role] = seats.columns(self, role);
        }
        (self[Agent], self[Losses], self.seats) = (seats.names.clone(), Vec::new(), seats);
        let is_stated = self.has(Result) || self.has(Winner) || self.seats.has_side("winner");
        if is_stated && !self.has(Games) {
            // Beside each game's result, wins are a running total.
            self[Wins].clear();
        } else if totals.len() == 2 {
            self[Wins] = totals;
        }
        let has_numbers = !self.of(&[Score, Rank, Wins]).is_empty();
        if !(is_stated || has_numbers || self.is_given(Result)) || self.is_given(Score) {
            self.set(Result, score.or(self.one(Result)));
        }
        if !self.is_given(Starter) && self[Agent].len() == 2 && !self.seats.has_side("white") {
            let mut starters = self.open(|key| is_starter(key, &self.seats)).into_iter();
            self.set(Starter, starters.find(|column| !self[Agent].contains(column)));
        }
        if !self.has(Status) {
            self.set(Status, status);
        }
    }

    /// The column of a role, if it has just one.
    #[inline]
    pub fn one(&self, role: Role) -> Option<usize> {
        if let [only] = self[role][..] { Some(only) } else { None }
    }

    #[inline]
    pub fn has(&self, role: Role) -> bool {
        !self[role].is_empty()
    }

    /// The columns of these roles.
    pub fn of(&self, roles: &[Role]) -> Vec<usize> {
        roles.iter().flat_map(|&role| self[role].iter().copied()).collect()
    }

    /// Whether a row names the players of a game of several seats.
    #[inline]
    pub fn is_seated(&self) -> bool {
        self[Agent].len() > 1
    }

    /// Whether a row is one agent's score.
    #[inline]
    pub fn is_long(&self) -> bool {
        !self.is_seated() && self[Score].len() < 2
    }

    /// Whether topseed wrote the file.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.has(Ending)
    }

    /// Whether the headings give both the players and how they did.
    pub fn is_complete(&self) -> bool {
        let has_numbers = self.has(Score) || self.has(Rank);
        if !self.is_seated() {
            return has_numbers && (self.has(Agent) || self.is_given(Agent) || !self.is_long());
        }
        let is_stated = self.has(Result) || self.has(Wins) || self.seats.has_side("winner");
        self.has(Winner) || has_numbers || is_stated && self[Agent].len() == 2
    }

    /// A column that may number the games.
    pub fn game_id(&self) -> Option<usize> {
        self.keyed(GAME_IDS).or(self.keyed("id game episode")).filter(|id| !self[Task].contains(id))
    }

    /// The columns that have no role, and that no flag has named.
    pub fn unused(&self) -> Vec<usize> {
        let is_unused = |&at: &usize| !self.roles.concat().contains(&at) && Some(at) != self.by;
        self.open(|_| true).into_iter().filter(is_unused).collect()
    }

    /// The reading, in one line.
    pub fn describe(&self) -> String {
        let mut line = String::from(match () {
            () if self.is_own() => return "topseed's own results".into(),
            () if self.is_pgn => return "PGN".into(),
            () if self.has(Wins) => "match totals",
            () if self.is_seated() => "games with opponents",
            () if !self.is_long() => "a column for each agent",
            () if self.has(Match) => "a row for each seat",
            () => "solo games",
        });
        for role in Role::public().filter(|&role| self.has(role)) {
            line += &format!(", {role}={}", self.headings(&self[role], "/"));
        }
        let unused = self.unused();
        if unused.is_empty() { line } else { format!("{line}, ignoring {}", self.shown(&unused)) }
    }
}

/// Whether a heading may say who moved first, or which colour a player had.
fn is_starter(key: &str, seats: &SeatColumns) -> bool {
    const KEYS: &str = "firstplayer firstmover firstmove starter startingplayer startplayer \
                        whiteplayer swap swapped reversed seat";
    let mut endings = "white black first starts started color colour side".split(' ');
    let is_mark = seats.seat_beside(key, "color colour side mark symbol seat").is_some();
    (is_among(key, KEYS) || endings.any(|end| key.ends_with(end)) || is_mark)
        && !mentions(key, "win won los")
}
