//! One way to read a table: a layout, and a role for each column.
//!
//! 1. This module and [`seats`] propose it, from the headings alone.
//! 2. The [`filter`] leaves out the rows that are no games.
//! 3. [`rivals`], [`wide`], [`checks`], [`suspicions`] and [`trend`] test it against the other rows.
//! 4. It turns those rows into [`games`].

mod checks;
mod counts;
mod faults;
mod filter;
mod games;
mod outcome;
mod pooling;
mod rivals;
mod seats;
mod suggestions;
mod suspicions;
mod trend;
mod wide;

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use strum::{EnumCount, IntoEnumIterator};

pub use self::filter::RowFilter;
pub use self::games::{RowGame, RowSeat};
use self::outcome::ResultNotation;
use self::seats::SeatColumns;
use super::Role::{self, *};
use super::numbers::{NumberFormat, is_number};
use super::question::{joined, listed};
use super::table::{Groups, LIST_NUMBER};
use super::words::{self, is_among, is_any, key, shown};
use super::{Answer, Asked, FileFormat, Question, TextColumn, TextTable, question};
use crate::base::limits::SEATS;
use crate::base::notice::SkipReason;
use crate::base::spreadsheet::from_cell;
use crate::model::{self, Cause, End, Measure, Seating};

/// Headings of columns that may tell one game from another.
const GAME_IDS: &str = "match matchid gameid gameno gameidx battle battleid duel table uuid \
                        listnumber";
/// Headings of columns that number the games.
const EPISODES: &str = "episode ep episodeid episodeidx evalepisode game round index idx i id no";
/// The columns of PGN that have a role without a flag.
const PGN_ROLES: &str = "white black result movetext movehash deal plycount termination variant";
const STARTERS: &str = "firstplayer firstmover firstmove starter startingplayer startplayer \
                        whiteplayer swap swapped flip flipped reversed seat";

/// About so many rows of a long table are enough to show a pattern.
const ROWS_TESTED: usize = 10_000;

pub type Columns<'a> = Vec<&'a TextColumn>;

pub struct Reading<'a> {
    pub table: &'a TextTable,
    /// The columns of each role: none, one, or one for each seat. A wide table has a score for each
    /// agent.
    roles: [Columns<'a>; Role::COUNT],
    pub seats: SeatColumns<'a>,
    /// The columns that may take a role by their headings.
    open: Columns<'a>,
    /// These are learnt from the rows.
    pub numbers: NumberFormat,
    notation: ResultNotation,
}

impl<'a> Reading<'a> {
    pub fn propose(table: &'a TextTable) -> Self {
        let (roles, seats, numbers, notation) = Default::default();
        let mut this = Self { table, open: open_columns(table), roles, seats, numbers, notation };
        Role::iter().for_each(|role| this.set(role, this.candidates(role).first().copied()));
        if !this.has(Ending) || !this.has(Fault) && !this.has(Trace) {
            // Elsewhere than in topseed's own files, `end` may be a time.
            this.clear(&[Ending, Fault]);
        }
        match this.possible_seats().into_iter().next().filter(|seats| !this.are_settings(seats)) {
            Some(seats) => this.seat(seats),
            None => this.unseat(),
        }
        this
    }

    /// The reading of a table that has only games left, if the rows bear it out.
    pub fn settle(table: &'a TextTable) -> Asked<Self> {
        let mut this = Self::propose(table);
        this.settle_roles()?;
        if !this.is_complete() {
            return Err(this.ask_for_missing().on_line(table.heading_line));
        }
        let metrics = this.metrics().into_iter().map(|(column, _)| column);
        let numeric = this.of(&[Score, Step, Result]).into_iter().chain(metrics);
        this.numbers = NumberFormat::new(table.format, numeric.flat_map(TextColumn::texts));
        this.learn_notation();
        let is_doubted = !this.is_own() && table.len() > 0;
        let doubt = is_doubted.then(|| this.doubt_of_rows().or_else(|| this.doubt_of_columns()));
        doubt.flatten().map_or(Ok(this), Err)
    }

    /// Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
    fn are_settings(&self, seats: &SeatColumns<'a>) -> bool {
        let has_outcome = self.has_any(&[Result, Winner]) || !self.by_seat(seats, Score).is_empty();
        let has_agent = self.one(Agent).is_some_and(|agent| !seats.names.contains(&agent));
        let is_told = self.is_given(Agent) && !self.are_given(Agent) && !seats.is_opposed();
        is_told || has_agent && self.has(Score) && !has_outcome
    }

    /// Takes away the roles that only games of several seats have.
    fn unseat(&mut self) {
        self.seats = SeatColumns::default();
        self.clear(&[Result, Winner, Wins, Draws, Losses]);
        self.set(Games, self.given(Games, None));
        let seat = self.given(Starter, None).or(self.keyed("seat side color colour"));
        self.set(Starter, self.one(Match).and(seat));
        self.set(Rank, self.one(Match).and(self.one(Rank)));
    }

    fn seat(&mut self, seats: SeatColumns<'a>) {
        let told = |roles: [Role; 3]| roles.into_iter().find_map(|role| self.given(role, None));
        let result = told([Result, FirstResult, StarterResult]);
        let winner = told([Winner, WinnerFrom0, WinnerFrom1]);
        let has_told_numbers = self.given(Score, Some(0)).or(self.given(Rank, Some(0))).is_some();
        let is_free = |own: &_| result.or(winner).is_none() && !seats.names.contains(own);
        self.set(
            Result,
            result.or(self.one(Result).filter(|own| is_free(own) && !has_told_numbers)),
        );
        self.set(Winner, winner.or(self.one(Winner).filter(is_free)));
        let termination = self.keyed("termination").filter(|_| self.is_pgn());
        let (score, status) = (self.one(Score), self.one(Status).or(termination));
        let (totals, has_wins) = (self.of(&[Wins, Losses]), self.has(Wins));
        for role in [Score, Rank, Wins, Status] {
            self[role] = self.by_seat(&seats, role);
        }
        (self[Agent], self[Losses], self.seats) = (seats.names.clone(), Vec::new(), seats);
        let is_stated = self.has(Result) || self.names_winner();
        if is_stated && !self.has(Games) {
            // Beside each game's result, wins are a running total.
            self[Wins].clear();
        } else if totals.len() == 2 || has_wins && self.has(Games) && self.has(Draws) {
            self[Wins] = totals;
        }
        let has_outcome = is_stated || self.has_any(&[Score, Rank, Wins]) || self.is_given(Result);
        if !has_outcome || self.is_given(Score) {
            self.set(Result, score.or(self.one(Result)));
        }
        if !self.is_given(Starter) && self.is_duel() && !self.seats.has_side("white") {
            self.set(Starter, self.open.iter().copied().find(|own| self.may_be_starter(own)));
        }
        if !self.has(Status) {
            self.set(Status, status);
        }
    }

    /// Whether a heading may say who moved first, or which colour a player had.
    fn may_be_starter(&self, column: &TextColumn) -> bool {
        let mut endings = "white black first starts started color colour side".split(' ');
        let mark = self.seats.seat_beside(&column.key, "color colour side mark symbol seat");
        (column.is(STARTERS) || endings.any(|end| column.key.ends_with(end)) || mark.is_some())
            && !column.mentions("win won los")
            && !self[Agent].contains(&column)
    }

    /// Whether `--column` or the path says which column has a role, or that none has.
    pub fn is_given(&self, role: Role) -> bool {
        self.table.options.mapping.0.contains_key(&(role, None))
    }

    /// The same for the first seat's column of a role, as by `first=` or `score1=`.
    fn are_given(&self, role: Role) -> bool {
        self.table.options.mapping.0.contains_key(&(role, Some(0)))
    }

    fn given(&self, role: Role, seat: Option<usize>) -> Option<&'a TextColumn> {
        self.table.headed(self.table.options.mapping.0.get(&(role, seat))?)
    }

    /// The open columns that fit.
    fn open(&self, fits: impl Fn(&TextColumn) -> bool) -> Columns<'a> {
        those(&self.open, fits)
    }

    /// The first open column whose key is one of these.
    fn keyed(&self, keys: &str) -> Option<&'a TextColumn> {
        self.open.iter().copied().find(|column| column.is(keys))
    }

    /// Every column that could have a role, the likeliest first.
    fn candidates(&self, role: Role) -> Columns<'a> {
        if self.is_given(role) {
            return Vec::from_iter(self.given(role, None));
        }
        role.keys().split_whitespace().flat_map(|key| self.open(|own| own.key == key)).collect()
    }

    /// The columns that have no role, and that no flag has named.
    fn unused(&self) -> Columns<'a> {
        let used = [self.roles.concat(), Vec::from_iter(self.by())].concat();
        self.open(|column| !used.contains(&column))
    }

    /// The column of `--by`.
    pub fn by(&self) -> Option<&'a TextColumn> {
        self.table.headed(self.table.options.by.as_ref()?)
    }

    /// A column that may number the games.
    pub fn game_id(&self) -> Option<&'a TextColumn> {
        self.keyed(GAME_IDS).or(self.keyed("id game episode")).filter(|id| !self[Task].contains(id))
    }

    /// Each column that holds a metric, with its name.
    pub fn metrics(&self) -> Vec<(&'a TextColumn, &'a str)> {
        let trace = self.one(Trace).filter(|_| !self.is_pgn());
        let metric = |column: &'a TextColumn| {
            let is_own =
                trace.is_some_and(|own| column.place > own.place) && !column.key.is_empty();
            let name =
                column.is("maxtile").then_some("max_tile").or(is_own.then_some(&column.name))?;
            let has_numbers = column.is_numeric() || column.values().next().is_none();
            (has_numbers && !self[Score].contains(&column)).then_some((column, from_cell(name)))
        };
        self.table.columns.iter().filter_map(metric).collect()
    }

    fn set(&mut self, role: Role, column: Option<&'a TextColumn>) {
        self[role] = Vec::from_iter(column);
    }

    fn clear(&mut self, roles: &[Role]) {
        roles.iter().for_each(|&role| self[role].clear());
    }

    /// The column of a role, if it has just one.
    #[inline]
    pub fn one(&self, role: Role) -> Option<&'a TextColumn> {
        if let [only] = self[role][..] { Some(only) } else { None }
    }

    /// A row's cell of a role, which may have no column.
    #[inline]
    pub fn cell(&self, role: Role, row: usize) -> &'a str {
        self.one(role).map_or("", |column| column.cell(row))
    }

    pub fn has(&self, role: Role) -> bool {
        !self[role].is_empty()
    }

    pub fn has_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.has(role))
    }

    pub fn of(&self, roles: &[Role]) -> Columns<'a> {
        roles.iter().flat_map(|&role| self[role].iter().copied()).collect()
    }

    pub fn groups(&self, roles: &[Role]) -> Groups {
        self.table.groups(&self.of(roles))
    }

    /// Whether a row names the players of a game of several seats.
    pub fn is_seated(&self) -> bool {
        self[Agent].len() > 1
    }

    pub fn is_duel(&self) -> bool {
        self[Agent].len() == 2
    }

    /// Whether a row is one agent's score.
    pub fn is_long(&self) -> bool {
        !self.is_seated() && self[Score].len() < 2
    }

    /// Whether topseed wrote the file.
    pub fn is_own(&self) -> bool {
        self.has(Ending)
    }

    pub fn is_pgn(&self) -> bool {
        self.table.format == FileFormat::Pgn
    }

    fn names_winner(&self) -> bool {
        self.has(Winner) || self.seats.has_side("winner")
    }

    /// Whether the headings give both the players and how they did.
    pub fn is_complete(&self) -> bool {
        let has_numbers = self.has_any(&[Score, Rank]);
        if !self.is_seated() {
            return has_numbers && (self.has(Agent) || self.is_given(Agent) || !self.is_long());
        }
        let is_stated = self.has_any(&[Result, Wins]) || self.names_winner();
        self.has(Winner) || has_numbers || is_stated && self.is_duel()
    }

    /// The answer that adds a heading to the column that a role has.
    pub fn join(&self, role: Role, heading: &str) -> Answer {
        let own = self.one(role).map(|column| column.name.clone() + "+");
        Answer::column(role, &(own.unwrap_or_default() + heading))
    }

    /// The reading, in one line.
    pub fn describe(&self) -> String {
        let mut line = String::from(match () {
            () if self.is_own() => return "topseed's own results".into(),
            () if self.is_pgn() => return "PGN".into(),
            () if self.has(Wins) => "match totals",
            () if self.is_seated() => "games with opponents",
            () if !self.is_long() => "a column for each agent",
            () if self.has(Match) => "a row for each seat",
            () => "solo games",
        });
        for role in Role::public().filter(|&role| self.has(role)) {
            line += &format!(", {role}={}", joined(&self[role], "/"));
        }
        let unused = those(&self.unused(), |column| column.name != LIST_NUMBER);
        if unused.is_empty() { line } else { format!("{line}, ignoring {}", listed(&unused)) }
    }
}

fn is_id(column: &TextColumn) -> bool {
    column.is(EPISODES) || column.is(GAME_IDS)
}

/// The columns that fit.
fn those<'a>(columns: &[&'a TextColumn], fits: impl Fn(&TextColumn) -> bool) -> Columns<'a> {
    columns.iter().copied().filter(|column| fits(column)).collect()
}

/// The columns that no flag has settled.
fn open_columns(table: &TextTable) -> Columns<'_> {
    let (options, columns) = (&table.options, &table.columns);
    let named = options.mapping.given().map(|(_, heading)| heading).chain(&options.ignored);
    let parts = named.flat_map(|heading| heading.split('+').map(str::trim).chain([&**heading]));
    let taken = Vec::from_iter(parts.filter_map(|heading| table.headed(heading)));
    // `--column task=` settles the columns that are headed as tasks.
    let emptied =
        options.mapping.0.iter().filter(|((_, seat), own)| seat.is_none() && own.is_empty());
    // In topseed's own files, the metrics follow the trace, and may have any name.
    let is_end = |own: &[TextColumn]| own.iter().map(|own| &own.key).eq(["end", "fault", "trace"]);
    let metrics = columns.windows(3).position(is_end).filter(|&at| at >= 4).map(|at| at + 3);
    let is_open = |column: &&TextColumn| {
        let is_emptied = emptied.clone().any(|((role, _), _)| column.is(role.keys()));
        !(column.key.is_empty() || taken.contains(column) || is_emptied)
            && (table.format != FileFormat::Pgn || column.is(PGN_ROLES))
            && (metrics.is_none() || column.place < metrics || column.is("score1 score2"))
    };
    columns.iter().filter(is_open).collect()
}

impl<'a> Index<Role> for Reading<'a> {
    type Output = Columns<'a>;

    fn index(&self, role: Role) -> &Columns<'a> {
        &self.roles[role as usize]
    }
}

impl<'a> IndexMut<Role> for Reading<'a> {
    fn index_mut(&mut self, role: Role) -> &mut Columns<'a> {
        &mut self.roles[role as usize]
    }
}
