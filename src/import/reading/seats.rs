//! The columns of a game of several seats: a name for each seat, and what else each has.

use super::pooling::VERSIONS;
use super::*;

/// Ways to tell seats apart. A heading is one of these, alone or beside nouns: `player1_name`.
const SIDES: &str = "first second third fourth, white black, \
                     0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16, \
                     1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17, one two three four, a b c d, \
                     home away, x o, red blue green yellow, left right, winner loser";
const COUNTED: &str = "first 0 1 one a";
const OPPONENT: &str = "opponent opponentname opponenttype opponentagent opp against vs versus \
                        enemy rival adversary";

#[derive(Default)]
pub struct SeatColumns<'a> {
    pub names: Columns<'a>,
    /// What the headings call the seats, such as `white` or `1`.
    pub sides: Vec<&'a str>,
}

/// Whether `text` is empty, or made of nouns for a player.
fn is_nouns(text: &str) -> bool {
    let mut rests = Agent.nouns().split(' ').filter_map(|noun| text.strip_prefix(noun));
    text.is_empty() || text.len() < 24 && rests.any(is_nouns)
}

/// What `key` has before and after `word`, for each place that it has it.
fn around<'a>(key: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    key.match_indices(word).map(move |(at, _)| (&key[..at], &key[at + word.len()..]))
}

impl<'a> Reading<'a> {
    /// Every set of columns whose headings differ only in a side. `fits` takes the rest of a
    /// heading, and its first side.
    pub(super) fn sets(&self, fits: impl Fn(&str, &str) -> bool) -> Vec<Columns<'a>> {
        let mut sets = Vec::new();
        let firsts = self.open(|column| column.key.contains(char::is_alphabetic));
        for sides in SIDES.split(", ").map(|sides| Vec::from_iter(sides.split(' '))) {
            let places = firsts.iter().flat_map(|first| around(&first.key, sides[0]));
            for (before, after) in places.filter(|own| fits(&[own.0, own.1].concat(), sides[0])) {
                // Beside `a` and `b`, a bare `c` is more likely something else.
                let most = if [before, sides[0], after].concat() == "a" { 2 } else { usize::MAX };
                let keys = sides.iter().take(most).map(|side| [before, side, after].concat());
                sets.push(Vec::from_iter(keys.map_while(|key| self.keyed(&key))));
            }
        }
        sets.into_iter().filter(|set| set.len() > 1).take(50).collect()
    }

    /// Each set of columns that could hold the players' names, the likeliest first.
    pub(super) fn possible_seats(&self) -> Vec<SeatColumns<'a>> {
        let (agent, opponent) = (self.candidates(Agent).first().copied(), self.keyed(OPPONENT));
        let mut sets = self.sets(|rest, _| is_nouns(rest));
        sets.extend(agent.zip(opponent).map(|(agent, opponent)| vec![agent, opponent]));
        let given = |seat| self.given(Agent, Some(seat));
        if self.are_given(Agent) || given(1).is_some() {
            let first = self.keyed("first").or(agent).filter(|_| !self.are_given(Agent));
            let two = [given(0).or(first), given(1).or(self.keyed("second")).or(opponent)];
            sets =
                vec![two.into_iter().chain((2..SEATS).map(given)).map_while(|own| own).collect()];
        }
        let mut all =
            Vec::from_iter(sets.into_iter().filter(|set| set.len() > 1).map(SeatColumns::new));
        // `score1` is `player1`'s, also where other columns say who was White.
        all.sort_by_key(|own| (own.has_side("winner"), self.by_side(own, Score).is_none()));
        all
    }

    /// A column of a role for each seat, or none.
    pub(super) fn by_seat(&self, seats: &SeatColumns, role: Role) -> Columns<'a> {
        let numbered = || {
            let nouns = || role.nouns().split(' ');
            let is_noun =
                |rest: &str| nouns().filter_map(|own| rest.strip_suffix(own)).any(is_nouns);
            let sets = self.sets(|rest, side| is_noun(rest) && is_among(side, COUNTED));
            let mut columns = sets.into_iter().find(|set| set.len() == seats.names.len())?;
            // Under `black,white,score1,score2`, the numbers count the columns.
            if seats.is_reversed() && !seats.has_side(COUNTED) && !self.are_given(Agent) {
                columns.reverse();
            }
            Some(columns)
        };
        let given = (0..seats.names.len()).map(|seat| self.given(role, Some(seat))).collect();
        let own = || self.by_side(seats, role).or_else(numbered);
        if self.are_given(role) { given } else { own() }.unwrap_or_default()
    }

    /// The columns whose headings join a role's noun to each seat's own word, as `red_score` does.
    fn by_side(&self, seats: &SeatColumns, role: Role) -> Option<Columns<'a>> {
        role.nouns().split(' ').find_map(|noun| {
            let columns = |seat| self.open(|own| seats.seat_beside(&own.key, noun) == Some(seat));
            (0..seats.names.len()).map(|seat| columns(seat).first().copied()).collect()
        })
    }
}

impl<'a> SeatColumns<'a> {
    /// The sides are `1` and `2` in `build1` and `build2`; or else the whole headings.
    fn new(names: Columns<'a>) -> Self {
        let keys = || names.iter().map(|&name| &*name.key);
        let sides = SIDES.split(", ").find_map(|sides| {
            sides.split(' ').flat_map(|own| around(&names[0].key, own)).find_map(
                |(before, after)| {
                    let own = keys().map(|key| key.strip_prefix(before)?.strip_suffix(after));
                    own.map(|side| side.filter(|side| is_among(side, sides))).collect()
                },
            )
        });
        Self { sides: sides.unwrap_or_else(|| keys().collect()), names }
    }

    /// The seat that a key speaks of beside one of `nouns`.
    pub fn seat_beside(&self, key: &str, nouns: &str) -> Option<usize> {
        let mut splits = nouns.split_ascii_whitespace().flat_map(|noun| around(key, noun));
        splits.find_map(|(before, after)| match format!("{before}{after}") {
            own if self.is_opposed() && (own.is_empty() || is_among(&own, "my own")) => Some(0),
            word => self.seat_called(&word),
        })
    }

    /// The seat whose column it is, as `p1_depth` and `version1` are the first's.
    pub fn owner(&self, column: &TextColumn) -> Option<usize> {
        let words = Vec::from_iter(column.name.split(['_', ' ', '.', '-']));
        let mut ends = (1..words.len()).flat_map(|at| [words[..at].concat(), words[at..].concat()]);
        let seat = ends.find_map(|end| self.seat_called(&end));
        seat.or_else(|| self.seat_beside(&column.key, VERSIONS))
    }

    /// The seat that a word such as `model_a`, `P1` or `white` stands for.
    pub fn seat_called(&self, word: &str) -> Option<usize> {
        let word = key(word);
        let fits = |(side, name): (&&str, &&TextColumn)| {
            let is_initial =
                |own: &str| own.len() == 1 && side.len() == 1 && name.key.starts_with(own);
            let fits = |(start, end)| (is_initial(start) || is_nouns(start)) && is_nouns(end);
            name.key == word || !side.is_empty() && around(&word, side).any(fits)
        };
        let is_opponent = self.is_opposed() && is_among(&word, OPPONENT);
        is_opponent.then_some(1).or_else(|| self.sides.iter().zip(&self.names).position(fits))
    }

    pub fn has_side(&self, sides: &str) -> bool {
        self.sides.iter().any(|side| is_among(side, sides))
    }

    /// Whether a row is written from one player's side, as under `agent,opponent`.
    pub fn is_opposed(&self) -> bool {
        self.names.get(1).is_some_and(|name| name.is(OPPONENT))
    }

    /// Whether the second seat's column is left of the first's.
    pub fn is_reversed(&self) -> bool {
        matches!(self.names[..], [one, other, ..] if other.place.is_some() && other.place < one.place)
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
