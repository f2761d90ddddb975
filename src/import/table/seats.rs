//! The columns of a game of several seats: a name for each seat, and what else each has.

use super::headings::Headings;
use crate::base::limits::SEATS;
use crate::import::role::{Role, SeatRole, is_among, key};
use crate::model::Seating;

/// Ways to tell seats apart. A heading is one of these, alone or beside nouns: `player1_name`.
const SIDES: [&str; 11] = [
    "first second third fourth",
    "white black",
    "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16",
    "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17",
    "one two three four",
    "a b c d",
    "home away",
    "x o",
    "red blue",
    "left right",
    "winner loser",
];
const OPPONENT: &str = "opponent opponentname opp";

#[derive(Clone, Default)]
pub struct Seats {
    pub names: Vec<usize>,
    /// What the headings call the seats, such as `white` or `1`.
    pub sides: Vec<String>,
    keys: Vec<String>,
    /// These have a column for each seat, or none.
    pub scores: Vec<usize>,
    pub ranks: Vec<usize>,
    pub wins: Vec<usize>,
    pub statuses: Vec<usize>,
}

/// Whether `text` is empty, or made of nouns for a player.
fn is_nouns(text: &str) -> bool {
    let mut nouns = SeatRole::Seat.nouns().split_ascii_whitespace();
    text.is_empty()
        || text.len() < 24 && nouns.any(|noun| text.strip_prefix(noun).is_some_and(is_nouns))
}

/// What `key` has before and after `word`, for each place that it has it.
fn around<'a>(key: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    key.match_indices(word).map(move |(at, _)| (&key[..at], &key[at + word.len()..]))
}

/// Every set of columns whose headings differ only in a side, with those sides. `fits` takes the
/// rest of the heading.
pub fn sets(headings: &Headings, fits: impl Fn(&str) -> bool) -> Vec<(Vec<usize>, Vec<String>)> {
    let mut sets = Vec::new();
    for sides in SIDES.map(|sides| Vec::from_iter(sides.split(' '))) {
        for first in headings.open(|key| key.contains(char::is_alphabetic)) {
            for (before, after) in around(&headings.keys[first], sides[0]) {
                let rest = format!("{before}{after}");
                // Beside `a` and `b`, a bare `c` is more likely something else.
                let most = if !fits(&rest) {
                    0
                } else if rest.is_empty() && sides[0] == "a" {
                    2
                } else {
                    usize::MAX
                };
                let found = sides
                    .iter()
                    .take(most)
                    .map_while(|side| headings.keyed(&format!("{before}{side}{after}")));
                let columns = Vec::from_iter(found);
                if columns.len() >= 2 {
                    let sides = sides.iter().take(columns.len()).map(|&side| side.to_owned());
                    sets.push((columns.clone(), sides.collect()));
                }
            }
        }
    }
    sets
}

impl Seats {
    /// Each set of columns that could hold the players' names, the likeliest first.
    pub fn candidates(headings: &Headings) -> Vec<Self> {
        let agent = headings.candidates(Role::Agent).first().copied();
        let opponent = headings.open(|key| is_among(key, OPPONENT)).next();
        if headings.is_given("first") || headings.is_given("second") {
            let given = |seat| headings.given(SeatRole::Seat.name(seat));
            let first = given(0)
                .or(headings.keyed("first").or(agent).filter(|_| !headings.is_given("first")));
            let second = given(1).or(headings.keyed("second")).or(opponent);
            let names =
                [first, second].into_iter().chain((2..SEATS).map(given)).map_while(|name| name);
            let names = Vec::from_iter(names);
            return Vec::from_iter(
                (names.len() > 1).then(|| Self::new(headings, names, Vec::new())),
            );
        }
        let mut sets = sets(headings, is_nouns);
        sets.extend(
            agent.zip(opponent).map(|(agent, opponent)| (vec![agent, opponent], Vec::new())),
        );
        let mut all = Vec::from_iter(
            sets.into_iter().take(20).map(|(names, sides)| Self::new(headings, names, sides)),
        );
        // `score1` is `player1`'s, also where other columns say who was White.
        all.sort_by_key(|seats| {
            (seats.has_side("winner"), seats.own_columns(headings, SeatRole::Score).is_none())
        });
        all
    }

    fn new(headings: &Headings, names: Vec<usize>, mut sides: Vec<String>) -> Self {
        let keys = Vec::from_iter(names.iter().map(|&name| headings.keys[name].clone()));
        if sides.is_empty() {
            sides = sides_of(&keys);
        }
        let mut seats = Self { names, sides, keys, ..Self::default() };
        [seats.scores, seats.ranks, seats.wins, seats.statuses] =
            [SeatRole::Score, SeatRole::Rank, SeatRole::Wins, SeatRole::Status]
                .map(|role| seats.columns(headings, role));
        seats
    }

    /// A column of a role for each seat, or none.
    fn columns(&self, headings: &Headings, role: SeatRole) -> Vec<usize> {
        let count = self.names.len();
        if headings.is_given(role.name(0)) {
            return (0..count)
                .map(|seat| headings.given(role.name(seat)))
                .collect::<Option<_>>()
                .unwrap_or_default();
        }
        self.own_columns(headings, role).unwrap_or_else(|| {
            // Under `black,white,score1,score2`, the numbers count the columns.
            let is_noun = |rest: &str| {
                role.nouns().split(' ').any(|noun| rest.strip_suffix(noun).is_some_and(is_nouns))
            };
            let mut sets = sets(headings, is_noun).into_iter();
            let set = sets.find(|(columns, sides)| columns.len() == count && is_counted(&sides[0]));
            let mut columns = set.unwrap_or_default().0;
            if self.is_reversed()
                && !self.sides.iter().any(|side| is_counted(side))
                && !headings.is_given("first")
            {
                columns.reverse();
            }
            columns
        })
    }

    /// The columns whose headings join a role's noun to each seat's own word, as `red_score` does.
    fn own_columns(&self, headings: &Headings, role: SeatRole) -> Option<Vec<usize>> {
        role.nouns().split(' ').find_map(|noun| {
            let column =
                |seat| headings.open(|key| self.seat_beside(key, noun) == Some(seat)).next();
            (0..self.names.len()).map(column).collect()
        })
    }

    /// The seat that a key speaks of beside one of `nouns`.
    pub fn seat_beside(&self, key: &str, nouns: &str) -> Option<usize> {
        let mut splits = nouns.split_ascii_whitespace().flat_map(|noun| around(key, noun));
        splits.find_map(|(before, after)| match format!("{before}{after}") {
            own if self.is_opposed() && (own.is_empty() || is_among(&own, "my own")) => Some(0),
            word => self.seat_called(&word),
        })
    }

    /// The seat that a word such as `model_a`, `P1` or `white` stands for.
    pub fn seat_called(&self, word: &str) -> Option<usize> {
        let word = key(word);
        let fits = |(side, key): (&String, &String)| {
            *key == word
                || around(&word, side).any(|(before, after)| {
                    let is_initial =
                        before.len() == 1 && key.starts_with(before) && side.len() == 1;
                    !side.is_empty() && (is_initial || is_nouns(before)) && is_nouns(after)
                })
        };
        let is_opponent = self.is_opposed() && is_among(&word, OPPONENT);
        is_opponent.then_some(1).or_else(|| self.sides.iter().zip(&self.keys).position(fits))
    }

    pub fn has_side(&self, sides: &str) -> bool {
        self.sides.iter().any(|side| is_among(side, sides))
    }

    /// Whether a row is written from one player's side, as under `agent,opponent`.
    pub fn is_opposed(&self) -> bool {
        is_among(&self.keys[1], OPPONENT)
    }

    /// Whether the second seat's column is left of the first's.
    pub fn is_reversed(&self) -> bool {
        self.names[1] < self.names[0]
    }

    /// What the headings say of the order of play.
    pub fn seating(&self) -> Seating {
        match () {
            () if self.has_side("winner") => Seating::Unrecorded,
            () if self.is_opposed() || self.has_side("a left") => Seating::AsListed,
            () => Seating::InOrder,
        }
    }

    /// The columns of each role.
    pub fn roles(&self) -> [(SeatRole, &[usize]); 5] {
        [
            (SeatRole::Seat, &self.names),
            (SeatRole::Score, &self.scores),
            (SeatRole::Rank, &self.ranks),
            (SeatRole::Wins, &self.wins),
            (SeatRole::Status, &self.statuses),
        ]
    }
}

fn is_counted(side: &str) -> bool {
    is_among(side, "first 0 1 one a")
}

/// The sides in headings that a user has chosen, such as `1` and `2` in `build1` and `build2`.
fn sides_of(keys: &[String]) -> Vec<String> {
    for sides in SIDES {
        for (before, after) in sides.split(' ').flat_map(|side| around(&keys[0], side)) {
            let side = |key: &String| {
                let side = key.strip_prefix(before)?.strip_suffix(after)?;
                is_among(side, sides).then(|| side.to_owned())
            };
            if let Some(sides) = keys.iter().map(side).collect() {
                return sides;
            }
        }
    }
    keys.to_vec()
}
