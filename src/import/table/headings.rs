//! Finding the column that has a role: by `--column`, or else by its heading.

use topseed_games::suggest;

use super::row::Row;
use super::seats;
use crate::base::error::Error;
use crate::base::format::list;
use crate::import::Mapping;
use crate::import::words::shown;

/// A role, with the headings that stand for it. The earliest that a file has is used.
#[derive(Clone, Copy)]
pub struct Role {
    pub name: &'static str,
    keys: &'static str,
}

const fn role(name: &'static str, keys: &'static str) -> Role {
    Role { name, keys }
}

pub const AGENT: Role = role(
    "agent",
    "agent player bot engine name agentname playername botname model algorithm solver strategy \
     algo policy method",
);
pub const SCORE: Role = role("score", "score points finalscore reward return result");
pub const RESULT: Role = role("result", "result outcome gameresult");
pub const WINNER: Role = role("winner", "winner");
pub const DEAL: Role = role("deal", "deal seed dealid gameseed pair pairid case testcase instance");
pub const TASK: Role = role(
    "task",
    "task env environment game level map taskname taskid envname envid gamename levelname levelid \
     mapname mapid",
);
pub const RUN: Role = role("run", "run runid trainingseed trainseed");
pub const GAMES: Role = role("games", "games numgames ngames gamesplayed totalgames matches count");
pub const WINS: Role = role("wins", "wins");
pub const DRAWS: Role = role("draws", "draws ties drawn draw tie isdraw winnertie");
pub const LOSSES: Role = role("losses", "losses");

#[derive(Clone, Default)]
pub struct Headings {
    pub row: Row,
    /// The headings as they are compared.
    pub keys: Vec<String>,
    /// The same, but empty where a column can take no other role.
    open: Vec<String>,
    pub mapping: Mapping,
}

/// A heading without its letter case, spaces, punctuation or unit.
pub fn key(heading: &str) -> String {
    let words = heading.split(['(', '[']).next().unwrap_or(heading);
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Headings {
    pub fn new(row: Row, mapping: &Mapping) -> Self {
        let keys: Vec<_> = row.cells().map(key).collect();
        let mut headings = Self { row, open: keys.clone(), keys, mapping: mapping.clone() };
        for (_, heading) in mapping.given() {
            if let Some(column) = headings.headed(heading) {
                headings.open[column].clear();
            }
        }
        // In topseed's own files, the metrics follow the trace, and may have any name.
        let own_end = headings.open.windows(3).position(|keys| keys == ["end", "fault", "trace"]);
        if let Some(end) = own_end.filter(|&end| end >= 4) {
            let is_metric = |key: &&mut String| *key != "score1" && *key != "score2";
            headings.open[end + 3..].iter_mut().filter(is_metric).for_each(String::clear);
        }
        headings
    }

    /// The column that a user means by `heading`.
    pub fn headed(&self, heading: &str) -> Option<usize> {
        self.row.cells().position(|cell| cell == heading).or_else(|| {
            let wanted = key(heading);
            self.keys.iter().position(|key| *key == wanted && !key.is_empty())
        })
    }

    pub fn is_given(&self, role: &str) -> bool {
        self.mapping.heading(role).is_some()
    }

    /// The column that `--column` gives a role.
    pub fn given(&self, role: &str) -> Option<usize> {
        self.headed(self.mapping.heading(role).filter(|heading| !heading.is_empty())?)
    }

    /// A heading of `--column` that is not among these.
    pub fn absent(&self) -> Option<(&String, &String)> {
        self.mapping.given().find(|(_, heading)| self.headed(heading).is_none())
    }

    /// The columns with no given role whose key `fits`.
    pub fn open(&self, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.open.len()).filter(move |&at| !self.open[at].is_empty() && fits(&self.open[at]))
    }

    pub fn keyed(&self, wanted: &str) -> Option<usize> {
        self.open(|key| key == wanted).next()
    }

    /// Every column that could have a role, the likeliest first.
    pub fn candidates(&self, role: Role) -> Vec<usize> {
        if self.is_given(role.name) {
            return Vec::from_iter(self.given(role.name));
        }
        role.keys.split(' ').filter_map(|key| self.keyed(key)).collect()
    }

    pub fn find(&self, role: Role) -> Option<usize> {
        self.candidates(role).first().copied()
    }

    pub fn is_repeated(&self, column: usize) -> bool {
        self.open(|key| key == self.open[column]).count() > 1
    }

    /// A column's heading, for a message.
    pub fn shown(&self, column: usize) -> String {
        shown(self.row.cell(column))
    }

    /// The flag that gives a column a role.
    pub fn flag(&self, role: &str, column: usize) -> String {
        let assignment = format!("{role}={}", self.shown(column).trim_matches('`'));
        crate::base::names::command_line(["--column", &assignment])
    }

    /// Each role that has a column.
    fn found(&self) -> Vec<(&'static str, usize)> {
        let seats = ["first", "second"].into_iter().zip(seats::names(self).columns);
        let roles = [AGENT, SCORE, RESULT, WINNER, DEAL, TASK, RUN, GAMES, WINS, LOSSES];
        let others = roles.into_iter().filter_map(|role| Some((role.name, self.find(role)?)));
        seats.chain(others).collect()
    }

    /// How likely a line is to be its file's headings.
    pub fn likeness(&self) -> [usize; 2] {
        [self.found().len(), self.row.filled().count()]
    }

    /// Why these headings hold no games: what was found, what is missing, and the flag for it.
    pub fn refusal(&self) -> Error {
        let headings: Vec<_> = self.row.filled().collect();
        if let Some((role, heading)) = self.absent() {
            let fix = suggest(heading, &headings);
            return Error::new(format!("--column {role}={heading}: no column is headed so; {fix}"));
        }
        let found = self.found();
        let has = |wanted: &str| found.iter().any(|(role, _)| *role == wanted);
        let missing = if has("first") {
            "the result is missing; name its column with --column result=HEADING, for the first \
             seat's, or --column winner=HEADING, or --column score1=HEADING and score2=HEADING"
        } else if has("wins") {
            "the opponent is missing, and totals need one; name it with --column first=HEADING \
             --column second=HEADING, or rank by one column with --column score=HEADING"
        } else if has("agent") && !has("winner") {
            "the score is missing; name its column with --column score=HEADING"
        } else if has("winner") || has("result") {
            "the players are missing; name their columns with --column first=HEADING --column \
             second=HEADING"
        } else if has("score") {
            "the agent is missing; name its column with --column agent=HEADING, or pass --column \
             agent= if the file holds one agent"
        } else {
            "the agents and the result are missing; name them with --column agent=HEADING \
             --column score=HEADING, or first=, second= and result=. With a column for each \
             agent, pass --column deal=HEADING"
        };
        let roles = found.iter().map(|&(role, at)| format!("{role} in {}", self.shown(at)));
        let roles = if found.is_empty() { "no role".to_owned() } else { list(roles) };
        Error::new(format!(
            "can't find results under the headings {}: found {roles}, but {missing}",
            list(headings.into_iter().map(shown))
        ))
    }
}
