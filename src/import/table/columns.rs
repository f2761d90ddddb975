//! What a table's headings say that its columns hold.

use super::record::Record;
use crate::base::error::{Result, bail};
use crate::import::words::shown;

// Where a file has several headings from a list, the earliest in the list is used.
const AGENT: &[&str] = &[
    "agent",
    "player",
    "bot",
    "engine",
    "name",
    "agentname",
    "playername",
    "botname",
    "model",
    "algorithm",
    "solver",
    "strategy",
];
const SCORE: &[&str] = &["score", "points", "finalscore", "reward", "return", "result"];
const RESULT: &[&str] = &["result", "outcome", "gameresult"];
const DEAL: &[&str] =
    &["deal", "seed", "dealid", "gameseed", "pair", "pairid", "case", "testcase", "instance"];
/// A seat's heading is one of these alone, or with a noun before or after it: `player1`.
const SIDES: &[[&str; 2]] = &[
    ["first", "second"],
    ["white", "black"],
    ["0", "1"],
    ["1", "2"],
    ["one", "two"],
    ["a", "b"],
    ["home", "away"],
    ["x", "o"],
];
const SEAT_NOUNS: &[&str] =
    &["", "player", "agent", "bot", "engine", "team", "model", "name", "seat", "p"];

/// Where a game's outcome is.
#[derive(Clone, Copy)]
pub enum Outcome {
    Solo(usize),
    /// For the first seat.
    Result(usize),
    Winner(usize),
    /// One for each seat; the higher wins.
    Scores(usize, usize),
}

impl Outcome {
    pub fn column(self) -> usize {
        let (Self::Solo(at) | Self::Result(at) | Self::Winner(at) | Self::Scores(at, _)) = self;
        at
    }

    pub fn number_columns(self) -> Vec<usize> {
        match self {
            Self::Solo(score) => vec![score],
            Self::Scores(first, second) => vec![first, second],
            Self::Result(_) | Self::Winner(_) => Vec::new(),
        }
    }
}

pub struct Columns {
    pub first: usize,
    pub second: Option<usize>,
    pub outcome: Outcome,
    pub id: Option<usize>,
    pub deal: Option<usize>,
    pub moves: Option<usize>,
    /// Only in topseed's own files; elsewhere `end` may be a time.
    pub end: Option<usize>,
    pub fault: Option<usize>,
    pub trace: Option<usize>,
    /// The headings as they are compared.
    pub keys: Vec<String>,
    /// How many of them, from the left, may be something other than a metric.
    known: usize,
}

/// A heading without its letter case, spaces, punctuation or unit.
pub fn key(heading: &str) -> String {
    let words = heading.split(['(', '[']).next().unwrap_or(heading);
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Columns {
    /// The columns under `headings`, if they hold games.
    pub fn under(headings: &Record) -> Option<Self> {
        let keys: Vec<_> = headings.cells().map(key).collect();
        // A metric may have any name, even `seed` or `winner`.
        let trace = keys.iter().position(|key| key == "trace");
        let own = trace.and_then(|trace| Self::among(&keys, trace + 1));
        own.filter(Self::is_own).or_else(|| Self::among(&keys, keys.len()))
    }

    fn among(all_keys: &[String], known: usize) -> Option<Self> {
        let keys = Keys(&all_keys[..known]);
        let (first, second, outcome) = keys.game()?;
        let (fault, trace) = (keys.find(&["fault"]), keys.find(&["trace"]));
        Some(Self {
            first,
            second,
            outcome,
            id: keys.find(&["id"]),
            deal: keys.find(DEAL),
            moves: keys.find(&["moves", "plies"]),
            end: fault.or(trace).and(keys.find(&["end"])),
            fault,
            trace,
            keys: all_keys.to_vec(),
            known,
        })
    }

    /// Whether topseed wrote the file.
    pub fn is_own(&self) -> bool {
        self.end.is_some()
    }

    fn used(&self) -> Vec<usize> {
        let optional =
            [self.second, self.id, self.deal, self.moves, self.end, self.fault, self.trace];
        let mut used = self.outcome.number_columns();
        used.extend(optional.into_iter().flatten().chain([self.first, self.outcome.column()]));
        used
    }

    /// The columns that may be metrics, with their names.
    pub fn metrics<'a>(&self, headings: &'a Record) -> Vec<(usize, &'a str)> {
        let used = self.used();
        let metric = |column: usize| match headings.exact_cell(column) {
            heading if heading.is_empty() || used.contains(&column) => None,
            _ if self.keys[column] == "maxtile" => Some((column, "max_tile")),
            heading => {
                (column > self.trace?).then(|| (column, crate::base::names::from_cell(heading)))
            }
        };
        (0..headings.len()).filter_map(metric).collect()
    }

    /// Refuses headings that could be read in two ways.
    pub fn check(&self, headings: &Record) -> Result<()> {
        let keys = Keys(&self.keys[..self.known]);
        for column in self.used() {
            if keys.0.iter().filter(|&key| *key == keys.0[column]).count() > 1 {
                bail!("two columns are headed {}; rename one", shown(headings.cell(column)));
            }
        }
        let Some(second) = self.second.map(|column| &keys.0[column]) else { return Ok(()) };
        let third = second.replace('2', "3").replace('1', "2").replace("second", "third");
        if let Some(third) = keys.find(&[&third]).filter(|_| third != *second) {
            let third = shown(headings.cell(third));
            bail!("{third} is a third seat; only solo and two-seat games can be ranked");
        }
        let side = keys.find(&["color", "colour", "side", "seat"]);
        if let Some(side) = side.filter(|_| second == "opponent") {
            bail!(
                "with a {} column, a result could be the player's or the first seat's; put the \
                 names under `first` and `second`",
                shown(headings.cell(side))
            );
        }
        Ok(())
    }
}

struct Keys<'a>(&'a [String]);

impl Keys<'_> {
    fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.0.iter().position(|key| key == name))
    }

    /// A column for each seat, headed by a side and one of `nouns`.
    fn find_sides(&self, nouns: &[&str]) -> Option<(usize, usize)> {
        let headed = |side: &str, noun: &str| {
            let fits = |key: &String| {
                key.strip_prefix(noun) == Some(side) || key.strip_suffix(noun) == Some(side)
            };
            self.0.iter().position(|key| fits(key) && key.contains(char::is_alphabetic))
        };
        SIDES.iter().find_map(|[first, second]| {
            nouns.iter().find_map(|noun| headed(first, noun).zip(headed(second, noun)))
        })
    }

    fn game(&self) -> Option<(usize, Option<usize>, Outcome)> {
        let (agent, score) = (self.find(AGENT), self.find(SCORE));
        let opposed = agent.zip(self.find(&["opponent"]));
        let scores = self
            .find_sides(&["score", "points", "playerscore", "pscore"])
            .or(score.zip(self.find(&["opponentscore"])));
        let outcome = (self.find(RESULT).map(Outcome::Result))
            .or(self.find(&["winner"]).map(Outcome::Winner))
            .or(scores.map(|(first, second)| Outcome::Scores(first, second)));
        let solo = agent.zip(score).map(|(agent, score)| (agent, None, Outcome::Solo(score)));
        match self.find_sides(SEAT_NOUNS).or(opposed) {
            // Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
            Some(_) if solo.is_some() && outcome.is_none() && opposed.is_none() => solo,
            Some((first, second)) => {
                Some((first, Some(second), outcome.or(score.map(Outcome::Result))?))
            }
            None => solo,
        }
    }
}
