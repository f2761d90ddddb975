//! The columns of a game of several seats: a name for each seat, and what else each has.

use super::Columns;
use crate::base::limits::SEATS;
use crate::import::Role;
use crate::import::words::{is_among, key};
use crate::model::Seating;

/// Ways to tell seats apart. A heading is one of these, alone or beside nouns: `player1_name`.
const SIDES: &str = "first second third fourth, white black, \
                     0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16, \
                     1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17, one two three four, a b c d, \
                     home away, x o, red blue, left right, winner loser";
const COUNTED: &str = "first 0 1 one a";
const OPPONENT: &str = "opponent opponentname opp";

#[derive(Default)]
pub struct SeatColumns {
    pub names: Vec<usize>,
    /// What the headings call the seats, such as `white` or `1`.
    pub sides: Vec<String>,
    keys: Vec<String>,
}

/// Whether `text` is empty, or made of nouns for a player.
fn is_nouns(text: &str) -> bool {
    let mut rests = Role::Agent.nouns().split(' ').filter_map(|noun| text.strip_prefix(noun));
    text.is_empty() || text.len() < 24 && rests.any(is_nouns)
}

/// What `key` has before and after `word`, for each place that it has it.
fn around<'a>(key: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    key.match_indices(word).map(move |(at, _)| (&key[..at], &key[at + word.len()..]))
}

/// Every set of columns whose headings differ only in a side. `fits` takes the rest of a heading,
/// and its first side.
pub fn sets(headings: &Columns, fits: impl Fn(&str, &str) -> bool) -> Vec<Vec<usize>> {
    let mut sets = Vec::new();
    let firsts = headings.open(|key| key.contains(char::is_alphabetic));
    for sides in SIDES.split(", ").map(|sides| Vec::from_iter(sides.split(' '))) {
        let places = firsts.iter().flat_map(|&first| around(&headings.keys[first], sides[0]));
        for (before, after) in
            places.filter(|(one, other)| fits(&format!("{one}{other}"), sides[0]))
        {
            // Beside `a` and `b`, a bare `c` is more likely something else.
            let most = if [before, sides[0], after].concat() == "a" { 2 } else { usize::MAX };
            let keys = sides.iter().take(most).map(|side| [before, side, after].concat());
            sets.push(Vec::from_iter(keys.map_while(|key| headings.keyed(&key))));
        }
    }
    sets.into_iter().filter(|set| set.len() > 1).take(50).collect()
}

impl SeatColumns {
    /// Each set of columns that could hold the players' names, the likeliest first.
    pub fn candidates(headings: &Columns) -> Vec<Self> {
        let agent = headings.candidates(Role::Agent).first().copied();
        let opponent = headings.keyed(OPPONENT);
        let mut sets = sets(headings, |rest, _| is_nouns(rest));
        sets.extend(agent.zip(opponent).map(|pair| <[_; 2]>::from(pair).into()));
        let given = |seat| headings.given(Role::Agent, Some(seat));
        if headings.are_given(Role::Agent) || given(1).is_some() {
            let first =
                headings.keyed("first").or(agent).filter(|_| !headings.are_given(Role::Agent));
            let names = [given(0).or(first), given(1).or(headings.keyed("second")).or(opponent)];
            sets =
                vec![names.into_iter().chain((2..SEATS).map(given)).map_while(|at| at).collect()];
        }
        let seats = |names: Vec<usize>| {
            let keys = Vec::from_iter(names.iter().map(|&name| headings.keys[name].clone()));
            Self { names, sides: sides_of(&keys), keys }
        };
        let mut all = Vec::from_iter(sets.into_iter().filter(|names| names.len() > 1).map(seats));
        // `score1` is `player1`'s, also where other columns say who was White.
        all.sort_by_key(|own| (own.has_side("winner"), own.named(headings, Role::Score).is_none()));
        all
    }

    /// A column of a role for each seat, or none.
    pub fn columns(&self, headings: &Columns, role: Role) -> Vec<usize> {
        let numbered = || {
            let nouns = || role.nouns().split(' ');
            let is_noun =
                |rest: &str| nouns().filter_map(|noun| rest.strip_suffix(noun)).any(is_nouns);
            let sets = sets(headings, |rest, side| is_noun(rest) && is_among(side, COUNTED));
            let mut columns = sets.into_iter().find(|set| set.len() == self.names.len())?;
            // Under `black,white,score1,score2`, the numbers count the columns.
            if self.is_reversed() && !self.has_side(COUNTED) && !headings.are_given(Role::Agent) {
                columns.reverse();
            }
            Some(columns)
        };
        let given = (0..self.names.len()).map(|seat| headings.given(role, Some(seat))).collect();
        let own = || self.named(headings, role).or_else(numbered);
        if headings.are_given(role) { given } else { own() }.unwrap_or_default()
    }

    /// The columns whose headings join a role's noun to each seat's own word, as `red_score` does.
    fn named(&self, headings: &Columns, role: Role) -> Option<Vec<usize>> {
        role.nouns().split(' ').find_map(|noun| {
            let columns = |seat| headings.open(|key| self.seat_beside(key, noun) == Some(seat));
            (0..self.names.len()).map(|seat| columns(seat).first().copied()).collect()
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
            let is_initial =
                |text: &str| text.len() == 1 && key.starts_with(text) && side.len() == 1;
            let fits =
                |(before, after)| (is_initial(before) || is_nouns(before)) && is_nouns(after);
            *key == word || !side.is_empty() && around(&word, side).any(fits)
        };
        let is_opponent = self.is_opposed() && is_among(&word, OPPONENT);
        is_opponent.then_some(1).or_else(|| self.sides.iter().zip(&self.keys).position(fits))
    }

    pub fn has_side(&self, sides: &str) -> bool {
        self.sides.iter().any(|side| is_among(side, sides))
    }

    /// Whether a row is written from one player's side, as under `agent,opponent`.
    pub fn is_opposed(&self) -> bool {
        self.keys.get(1).is_some_and(|key| is_among(key, OPPONENT))
    }

    /// Whether the second seat's column is left of the first's.
    pub fn is_reversed(&self) -> bool {
        self.names.len() > 1 && self.names[1] < self.names[0]
    }

    /// What the headings say of the order of play.
    pub fn seating(&self) -> Seating {
        match () {
            () if self.names.is_empty() || self.has_side("winner") => Seating::Unrecorded,
            () if self.is_opposed() || self.has_side("a left") => Seating::AsListed,
            () => Seating::InOrder,
        }
    }
}

/// The sides in some headings, such as `1` and `2` in `build1` and `build2`; or else all of them.
fn sides_of(keys: &[String]) -> Vec<String> {
    let found = SIDES.split(", ").find_map(|sides| {
        sides.split(' ').flat_map(|side| around(&keys[0], side)).find_map(|(before, after)| {
            let own = keys.iter().map(|key| key.strip_prefix(before)?.strip_suffix(after));
            own.map(|side| side.filter(|side| is_among(side, sides)).map(String::from)).collect()
        })
    });
    found.unwrap_or_else(|| keys.to_vec())
}
