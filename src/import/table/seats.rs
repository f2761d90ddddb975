//! The columns of a game of several seats: who sat where, and how it ended.

use super::headings::{AGENT, DRAWS, GAMES, Headings, LOSSES, RESULT, SCORE, WINNER, WINS};
use crate::base::error::{Result, bail};
use crate::base::limits::SEATS;
use crate::model::Seating;

/// Ways to tell seats apart. A heading is one of these, alone or beside a noun: `player1`.
const SIDES: [&str; 9] = [
    "first second third fourth",
    "white black",
    "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16",
    "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17",
    "one two three four",
    "a b c d",
    "home away",
    "x o",
    "winner loser",
];
const NAME_NOUNS: &[&str] =
    &["", "player", "agent", "bot", "engine", "team", "model", "name", "seat", "p"];
const SCORE_NOUNS: &[&str] = &["score", "points", "goals", "reward", "playerscore", "pscore"];
const RANK_NOUNS: &[&str] = &["rank", "place"];
const WIN_NOUNS: &[&str] = &["wins", "winner"];

/// A column for each seat.
#[derive(Clone, Default)]
pub struct Sided {
    pub columns: Vec<usize>,
    /// What the headings call the seats; none if they are not from [`SIDES`].
    pub sides: Vec<&'static str>,
}

impl Sided {
    /// Whether the sides count the seats, and so need no others to be understood.
    fn is_counted(&self) -> bool {
        !matches!(self.sides[..], ["white" | "home" | "x" | "winner", ..])
    }

    /// Whether the second seat's column is left of the first's.
    pub fn is_reversed(&self) -> bool {
        matches!(self.columns[..], [first, second] if second < first)
    }
}

fn beside(headings: &Headings, side: &str, noun: &str) -> Option<usize> {
    let mut fitting = headings.open(|key| {
        key.contains(char::is_alphabetic)
            && (key.strip_prefix(noun) == Some(side) || key.strip_suffix(noun) == Some(side))
    });
    fitting.next()
}

/// Every set of columns that are headed by sides and one of `nouns`.
fn sets(headings: &Headings, nouns: &[&str]) -> Vec<Sided> {
    let mut sets = Vec::new();
    for sides in SIDES {
        for noun in nouns {
            let found = sides.split(' ').map_while(|side| beside(headings, side, noun));
            // Beside `a` and `b`, a bare `c` is more likely something else.
            let most = if noun.is_empty() && sides.starts_with('a') { 2 } else { usize::MAX };
            let columns: Vec<_> = found.take(most).collect();
            if columns.len() >= 2 {
                sets.push(Sided { sides: sides.split(' ').take(columns.len()).collect(), columns });
            }
        }
    }
    sets
}

/// The columns of the players' names; none in a solo table.
pub fn names(headings: &Headings) -> Sided {
    let sets = sets(headings, NAME_NOUNS);
    let first = headings.given("first");
    let second = headings.given("second");
    if first.or(second).is_some() {
        let first = first.or(headings.keyed("first")).or(headings.find(AGENT));
        let second = second.or(headings.keyed("second")).or(headings.keyed("opponent"));
        let others = (3..=SEATS).map(|seat| headings.given(&format!("seat{seat}")));
        let columns = [first, second].into_iter().chain(others).map_while(|column| column);
        return Sided { columns: columns.collect(), sides: Vec::new() };
    }
    if headings.is_given("first") || headings.is_given("second") {
        return Sided::default();
    }
    // `score1` is `player1`'s, also where other columns say who was White.
    let scores = self::sets(headings, SCORE_NOUNS);
    let scored = sets.iter().find(|set| scores.iter().any(|scores| scores.sides == set.sides));
    let opposed = headings.find(AGENT).zip(headings.keyed("opponent"));
    let opposed =
        opposed.map(|columns| Sided { columns: <[_; 2]>::from(columns).into(), sides: vec![] });
    scored.or(sets.first()).cloned().or(opposed).unwrap_or_default()
}

#[derive(Clone)]
pub struct Seats {
    pub names: Sided,
    /// The first seat's result.
    pub result: Option<usize>,
    pub winner: Option<usize>,
    /// These three have a column for each seat, or none.
    pub scores: Vec<usize>,
    pub ranks: Vec<usize>,
    pub wins: Vec<usize>,
    pub draws: Option<usize>,
    pub games: Option<usize>,
    /// Says who moved first, where that is not always the first column's player.
    pub starter: Option<usize>,
}

impl Seats {
    /// None unless the headings give both the players and how they did.
    pub fn under(headings: &Headings, names: Sided) -> Option<Self> {
        let mut seats = Self {
            result: headings.find(RESULT).filter(|_| headings.given("winner").is_none()),
            winner: headings.find(WINNER).filter(|_| headings.given("result").is_none()),
            scores: by_seat(headings, &names, "score", SCORE_NOUNS),
            ranks: by_seat(headings, &names, "rank", RANK_NOUNS),
            wins: by_seat(headings, &names, "wins", WIN_NOUNS),
            draws: headings.find(DRAWS),
            games: headings.find(GAMES),
            starter: starter(headings, &names),
            names,
        };
        if let Some((wins, losses)) = headings.find(WINS).zip(headings.find(LOSSES)) {
            seats.wins = vec![wins, losses];
        }
        let is_stated = seats.result.or(seats.winner).is_some();
        if is_stated && seats.games.is_none() {
            // Beside each game's result, wins are a running total.
            seats.wins.clear();
        }
        let has_numbers =
            [&seats.scores, &seats.ranks, &seats.wins].iter().any(|at| !at.is_empty());
        if headings.is_given("score") || !(is_stated || has_numbers) {
            seats.result = Some(headings.find(SCORE)?);
        }
        Some(seats)
    }

    pub fn seating(&self, headings: &Headings) -> Seating {
        match self.names.sides[..] {
            _ if !self.wins.is_empty() => Seating::Unrecorded,
            ["winner", ..] => Seating::Unrecorded,
            _ if self.starter.is_some() || headings.is_given("first") => Seating::InOrder,
            [] | ["a", ..] => Seating::AsListed,
            _ => Seating::InOrder,
        }
    }

    pub fn used(&self) -> Vec<usize> {
        let single = [self.result, self.winner, self.draws, self.games, self.starter];
        let lists = [&self.names.columns[..], &self.scores, &self.ranks, &self.wins].concat();
        single.into_iter().flatten().chain(lists).collect()
    }

    /// Refuses seats whose results can't be told.
    pub fn check(&self, headings: &Headings) -> Result<()> {
        let count = self.names.columns.len();
        if count > SEATS {
            bail!("there are more seats than the limit of {SEATS}; remove some columns");
        }
        if count > 2 && self.scores.is_empty() && self.ranks.is_empty() && self.winner.is_none() {
            bail!(
                "{} is a third seat, which one result can't place; give each seat a column, as \
                 `rank1` or `score1`, or name the `winner`",
                headings.shown(self.names.columns[2])
            );
        }
        let scores = sets(headings, SCORE_NOUNS);
        if let Some(scores) = scores.iter().find(|set| set.columns == self.scores)
            && scores.sides != self.names.sides
            && !scores.is_counted()
            && (scores.is_reversed() || self.starter.is_some())
            && by_heading(headings, &self.names, SCORE_NOUNS).is_none()
        {
            bail!(
                "can't tell whose score {} is; say so with --column score1=HEADING --column \
                 score2=HEADING",
                headings.shown(scores.columns[0])
            );
        }
        Ok(())
    }
}

/// A number for each seat, in the order of `names`.
fn by_seat(headings: &Headings, names: &Sided, role: &str, nouns: &[&str]) -> Vec<usize> {
    let count = names.columns.len();
    if headings.is_given(&format!("{role}1")) {
        let given = (1..=count).map(|seat| headings.given(&format!("{role}{seat}")));
        return given.collect::<Option<_>>().unwrap_or_default();
    }
    if let Some(columns) = by_heading(headings, names, nouns) {
        return columns;
    }
    let mut sets = sets(headings, nouns);
    sets.retain(|set| set.columns.len() >= count);
    let same_sides = sets.iter().find(|set| set.sides == names.sides);
    let Some(set) = same_sides.or(sets.first()) else { return Vec::new() };
    let mut columns = set.columns[..count].to_vec();
    // Under `black,white,score1,score2`, the numbers count the columns.
    if names.is_reversed() && !names.is_counted() && set.is_counted() {
        columns.reverse();
    }
    columns
}

/// Columns that repeat the names' headings, as `red_score` and `blue_score` do.
fn by_heading(headings: &Headings, names: &Sided, nouns: &[&str]) -> Option<Vec<usize>> {
    nouns.iter().find_map(|noun| {
        let keys = names.columns.iter().map(|&column| headings.keys[column].as_str());
        let mut columns: Vec<_> = keys.map(|key| beside(headings, key, noun)).collect();
        if *noun == "score" && headings.keys[names.columns[1]] == "opponent" {
            columns[0] = columns[0].or(headings.find(SCORE));
        }
        columns.into_iter().collect()
    })
}

fn starter(headings: &Headings, names: &Sided) -> Option<usize> {
    const KEYS: &str = "firstplayer firstmover firstmove starter startingplayer startplayer \
                        whiteplayer swap swapped reversed seat";
    const ENDINGS: [&str; 8] =
        ["white", "black", "first", "starts", "started", "color", "colour", "side"];
    if headings.is_given("starter") || names.columns.len() > 2 {
        return headings.given("starter");
    }
    let fitting = headings.open(|key| {
        KEYS.split(' ').any(|known| known == key) || ENDINGS.iter().any(|end| key.ends_with(end))
    });
    let says_order = matches!(names.sides[..], ["white" | "first", ..]);
    fitting.filter(|_| !says_order).find(|column| !names.columns.contains(column))
}
