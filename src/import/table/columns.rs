//! The proposal: a table's layout and a role for each column, from its headings alone.

use std::ops::{Index, IndexMut};

use strum::{EnumCount, IntoEnumIterator};

use super::headings::Headings;
use super::seats::Seats;
use crate::base::format::list;
use crate::import::role::{Role, is_among, mentions};

/// Where a row has its games.
pub enum Layout {
    /// One agent's score. With no column for the agent, the file holds one.
    Solo,
    /// A column of scores for each agent.
    Wide(Vec<usize>),
    Seats(Seats),
}

pub struct Columns {
    pub headings: Headings,
    pub layout: Layout,
    roles: [Option<usize>; Role::COUNT],
    /// These are only in topseed's own files; elsewhere `end` may be a time.
    pub end: Option<usize>,
    pub fault: Option<usize>,
    pub trace: Option<usize>,
}

impl Index<Role> for Columns {
    type Output = Option<usize>;

    #[inline]
    fn index(&self, role: Role) -> &Option<usize> {
        &self.roles[role as usize]
    }
}

impl IndexMut<Role> for Columns {
    fn index_mut(&mut self, role: Role) -> &mut Option<usize> {
        &mut self.roles[role as usize]
    }
}

pub const RESULTS: [Role; 3] = [Role::Result, Role::FirstResult, Role::StarterResult];
pub const WINNERS: [Role; 3] = [Role::Winner, Role::WinnerFrom0, Role::WinnerFrom1];

impl Columns {
    pub fn propose(headings: Headings) -> Self {
        let mut roles = [None; Role::COUNT];
        Role::iter()
            .for_each(|role| roles[role as usize] = headings.candidates(role).first().copied());
        let [end, fault, trace] = ["end", "fault", "trace"].map(|key| headings.keyed(key));
        let seats = Seats::candidates(&headings).into_iter().next();
        let mut columns = Self {
            headings,
            layout: Layout::Solo,
            roles,
            end: fault.or(trace).and(end),
            fault,
            trace,
        };
        match seats.filter(|seats| !columns.are_settings(seats)) {
            Some(seats) => columns.seat(seats),
            None => columns.unseat(),
        }
        columns
    }

    /// Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
    fn are_settings(&self, seats: &Seats) -> bool {
        let has_outcome =
            self[Role::Result].or(self[Role::Winner]).is_some() || !seats.scores.is_empty();
        let has_agent = self[Role::Agent].is_some_and(|agent| !seats.names.contains(&agent));
        let is_told = self.headings.is_given(Role::Agent) && !self.headings.is_given("first");
        (is_told && !seats.is_opposed()) || has_agent && self[Role::Score].is_some() && !has_outcome
    }

    fn unseat(&mut self) {
        let seated = [Role::Starter, Role::Games, Role::Wins, Role::Draws, Role::Losses];
        for role in RESULTS.into_iter().chain(WINNERS).chain(seated) {
            self[role] = self.headings.given(role).filter(|_| seated[..2].contains(&role));
        }
        if self[Role::Match].is_none() {
            self[Role::Rank] = None;
        } else if !self.headings.is_given(Role::Starter) {
            let seat = self.headings.open(|key| is_among(key, "seat side color colour")).next();
            self[Role::Starter] = seat;
        }
    }

    fn seat(&mut self, mut seats: Seats) {
        let is_told =
            |roles: &[Role]| roles.iter().any(|&role| self.headings.given(role).is_some());
        let [result, winner] = [RESULTS, WINNERS].map(|roles| is_told(&roles));
        let numbers =
            ["score1", "rank1", "wins1"].iter().any(|role| self.headings.given(role).is_some());
        for role in [Role::Result, Role::Winner] {
            let is_name = self[role].is_some_and(|column| seats.names.contains(&column));
            if is_name
                || (result || winner || numbers && role == Role::Result)
                    && !self.headings.is_given(role)
            {
                self[role] = None;
            }
        }
        if let (Some(wins), Some(losses)) = (self[Role::Wins].take(), self[Role::Losses].take()) {
            seats.wins = vec![wins, losses];
        }
        let is_stated = self.result().or(self.winner()).is_some() || seats.has_side("winner");
        if is_stated && self[Role::Games].is_none() {
            // Beside each game's result, wins are a running total.
            seats.wins.clear();
        }
        let has_numbers =
            [&seats.scores, &seats.ranks, &seats.wins].iter().any(|at| !at.is_empty());
        if !is_stated && !has_numbers && !self.headings.is_given(Role::Result)
            || self.headings.given(Role::Score).is_some()
        {
            self[Role::Result] = self[Role::Score];
        }
        if !self.headings.is_given(Role::Starter)
            && seats.names.len() == 2
            && !seats.has_side("white")
        {
            let mut starters = self.headings.open(|key| is_starter(key, &seats));
            let starter = starters.find(|column| !seats.names.contains(column));
            drop(starters);
            self[Role::Starter] = starter;
        }
        self[Role::Status] = self[Role::Status].filter(|_| seats.statuses.is_empty());
        [Role::Agent, Role::Score, Role::Rank].into_iter().for_each(|role| self[role] = None);
        self.layout = Layout::Seats(seats);
    }

    /// Takes these columns for agents, each with its scores.
    pub fn widen(&mut self, agents: Vec<usize>) {
        self.unseat();
        self[Role::Status] = None;
        self.layout = Layout::Wide(agents);
    }

    #[inline]
    pub fn result(&self) -> Option<usize> {
        RESULTS.into_iter().find_map(|role| self[role])
    }

    #[inline]
    pub fn winner(&self) -> Option<usize> {
        WINNERS.into_iter().find_map(|role| self[role])
    }

    #[inline]
    pub fn seats(&self) -> Option<&Seats> {
        if let Layout::Seats(seats) = &self.layout { Some(seats) } else { None }
    }

    /// The columns of the agents' names.
    #[inline]
    pub fn names(&self) -> &[usize] {
        self.seats().map_or(self[Role::Agent].as_slice(), |seats| &seats.names)
    }

    /// Whether the headings give both the players and how they did.
    pub fn is_complete(&self) -> bool {
        match &self.layout {
            Layout::Solo => {
                self[Role::Score].or(self[Role::Rank]).is_some()
                    && (self[Role::Agent].is_some() || self.headings.is_given(Role::Agent))
            }
            Layout::Wide(_) => true,
            Layout::Seats(seats) => {
                let is_duel = seats.names.len() == 2;
                self.winner().is_some()
                    || !(seats.scores.is_empty() && seats.ranks.is_empty())
                    || is_duel
                        && (self.result().is_some()
                            || !seats.wins.is_empty()
                            || seats.has_side("winner"))
            }
        }
    }

    /// Whether topseed wrote the file.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.end.is_some()
    }

    /// Each role that has a column.
    pub fn roles(&self) -> Vec<(String, usize)> {
        let mut roles = Vec::new();
        for (role, columns) in self.seats().into_iter().flat_map(Seats::roles) {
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
        used.extend([self.end, self.fault, self.trace].into_iter().flatten());
        if let Layout::Wide(agents) = &self.layout {
            used.extend(agents);
        }
        self.headings.open(|_| true).filter(|column| !used.contains(column)).collect()
    }

    /// The reading, in one line.
    pub fn describe(&self) -> String {
        let headings = &self.headings;
        let named = |columns: &[usize]| list(columns.iter().map(|&column| headings.shown(column)));
        let layout = match &self.layout {
            _ if self.is_own() => return "topseed's own results".into(),
            Layout::Wide(agents) => format!("a column each for {}", named(agents)),
            Layout::Solo if self[Role::Match].is_some() => "a row for each seat".into(),
            Layout::Solo => "solo games".into(),
            Layout::Seats(seats) if seats.wins.is_empty() => "games with opponents".into(),
            Layout::Seats(_) => "match totals".into(),
        };
        let roles = self
            .roles()
            .into_iter()
            .map(|(role, column)| format!("{role}={}", headings.names[column]));
        let ignored = Some(self.unused()).filter(|unused| !unused.is_empty());
        let ignored =
            ignored.map(|unused| format!("; ignored {}", named(&unused))).unwrap_or_default();
        format!("{layout} ({}){ignored}", Vec::from_iter(roles).join(", "))
    }
}

/// Whether a heading may say who moved first, or which colour a player had.
fn is_starter(key: &str, seats: &Seats) -> bool {
    const KEYS: &str = "firstplayer firstmover firstmove starter startingplayer startplayer \
                        whiteplayer swap swapped reversed seat";
    let mut endings = "white black first starts started color colour side".split(' ');
    let fits = is_among(key, KEYS)
        || endings.any(|ending| key.ends_with(ending))
        || seats.seat_beside(key, "color colour side mark symbol seat").is_some();
    fits && !mentions(key, "win won los")
}
