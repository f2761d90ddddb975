//! Columns that could be read in two ways, judged by a table's first rows.

use std::collections::BTreeSet;

use super::columns::{Columns, Layout};
use super::headings::{AGENT, DEAL, GAMES, Headings, RUN, Role, SCORE, TASK};
use super::row::Row;
use super::seats::Seats;
use crate::base::error::{Result, bail};
use crate::base::format::list;
use crate::import::words;

/// Headings of columns that split results into kinds, which would be pooled.
const KINDS: &str = "seat side color colour position step steps timestep timesteps epoch \
                     iteration checkpoint version difficulty scenario benchmark problem dataset \
                     opponents variant";

/// Headings of columns that may say how many games a row stands for.
const COUNTS: &str = "n num weight freq frequency episodes numepisodes nepisodes trials";
/// Headings of columns that may tie several agents' rows into one game.
const MATCHES: &str = "gameid match matchid";

/// The rows that are studied.
#[derive(Clone, Copy)]
pub struct Sample<'a>(pub &'a [&'a Row]);

impl<'a> Sample<'a> {
    pub fn cells(self, column: usize) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn distinct(self, column: usize) -> usize {
        BTreeSet::from_iter(self.cells(column)).len()
    }

    pub fn has_numbers(self, column: usize) -> bool {
        let mut known = self.cells(column).filter(|cell| !words::is_missing(cell)).peekable();
        known.peek().is_none() || known.any(|cell| super::Numbers::new(b',').study(cell))
    }

    /// Whether `other` groups the rows in another way than `column` does.
    fn differs(self, column: usize, other: usize) -> bool {
        let pairs =
            BTreeSet::from_iter(self.0.iter().map(|row| (row.cell(column), row.cell(other))));
        self.distinct(other) > 1 && pairs.len() > self.distinct(column).min(self.distinct(other))
    }
}

impl Columns {
    /// Settles which column is the task. Returns a warning for each doubt that allows reading on.
    pub fn settle(&mut self, sample: Sample) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        self.settle_task(sample, &mut warnings)?;
        let headings = &self.headings;
        warnings.extend(rival(headings, DEAL, sample));
        warnings.extend(rival(headings, RUN, sample));
        match &self.layout {
            Layout::Solo { agent, .. } => {
                let rival_agent = rival(headings, AGENT, sample);
                if agent.is_some_and(|agent| headings.keys[agent] != "agent")
                    && rival_agent.is_some()
                {
                    return refuse_rivals(headings, AGENT, &headings.candidates(AGENT));
                }
                warnings.extend(rival_agent);
                warnings.extend(rival(headings, SCORE, sample));
                warnings.extend(headings.find(GAMES).map(|games| {
                    let games = headings.shown(games);
                    format!("each row counts as one game, whatever its {games}; give a row a game")
                }));
            }
            Layout::Wide(agents) => {
                let is_cross_table =
                    sample.0.first().is_some_and(|row| headings.headed(row.label()).is_some());
                if is_cross_table || !agents.iter().all(|&agent| sample.has_numbers(agent)) {
                    return Err(headings.refusal());
                }
                let agents = list(agents.iter().map(|&agent| headings.shown(agent)));
                warnings.push(format!(
                    "read {agents} as agents, a column each; if they are not, pass --column \
                     agent=HEADING --column score=HEADING"
                ));
            }
            Layout::Seats(seats) => warnings.extend(mirrored_totals(seats, sample)),
        }
        warnings.extend(self.ignored_columns(sample));
        Ok(warnings)
    }

    /// A warning for each column that has no role, but would change what the rows mean.
    fn ignored_columns(&self, sample: Sample) -> Vec<String> {
        let headings = &self.headings;
        let used = self.used();
        let ignored = |keys: &'static str| {
            let columns = headings.open(move |key| keys.split_whitespace().any(|own| own == key));
            columns.filter(|column| !used.contains(column))
        };
        let has_groups =
            |&column: &usize| (2..=sample.0.len() / 2).contains(&sample.distinct(column));
        let is_solo = !matches!(self.layout, Layout::Seats(_));
        let mut warnings = Vec::new();
        for column in ignored(KINDS).filter(has_groups) {
            warnings.push(format!(
                "pooled the games of every {}; to keep them apart, use --by, --where or {}",
                headings.shown(column),
                headings.flag("task", column)
            ));
        }
        for column in ignored(COUNTS).filter(|_| !headings.is_given("games")) {
            if sample.cells(column).any(|cell| words::number(cell) > Some(1.0)) {
                let flag = headings.flag("games", column);
                warnings.push(format!(
                    "each row counts as one game, whatever its {}; {}",
                    headings.shown(column),
                    if is_solo { "give a row a game".into() } else { format!("else pass {flag}") }
                ));
            }
        }
        for column in ignored(MATCHES).filter(|_| is_solo && self.deal.is_none()).filter(has_groups)
        {
            warnings.push(format!(
                "read each row as a solo game; to compare the rows that share a {}, pass {}",
                headings.shown(column),
                headings.flag("deal", column)
            ));
        }
        warnings
    }

    fn settle_task(&mut self, sample: Sample, warnings: &mut Vec<String>) -> Result<()> {
        let headings = &self.headings;
        if headings.is_given("task") {
            return Ok(());
        }
        let mut tasks = headings.candidates(TASK);
        tasks.retain(|&column| headings.keys[column] != "game" || !is_count(sample, column));
        if let Layout::Seats(_) = self.layout {
            // A map that is new for each game or pair is luck, as a deal is.
            let most = (sample.0.len() / 3).max(10);
            for column in tasks.extract_if(.., |&mut column| sample.distinct(column) > most) {
                warnings.push(format!(
                    "pooled the games of every {}, since few share one; else pass {} or {}",
                    headings.shown(column),
                    headings.flag("task", column),
                    headings.flag("deal", column)
                ));
            }
        }
        tasks.sort_by_key(|&column| sample.distinct(column) < 2);
        if tasks.iter().any(|&other| sample.differs(tasks[0], other)) {
            return refuse_rivals(headings, TASK, &tasks);
        }
        // In a wide table, a `game` that counts is the deal.
        if let Layout::Wide(_) = self.layout {
            self.deal = self.deal.or(self.task.filter(|task| !tasks.contains(task)));
        }
        self.task = tasks.first().copied();
        self.other_tasks =
            tasks.into_iter().skip(1).filter(|&at| sample.distinct(at) == 1).collect();
        Ok(())
    }
}

/// A warning, if every match's totals are there twice, once from each side.
fn mirrored_totals(seats: &Seats, sample: Sample) -> Option<String> {
    let (&[first, second], &[wins, losses]) = (&seats.names.columns[..], &seats.wins[..]) else {
        return None;
    };
    let rows = sample.0.iter().map(|row| [first, second, wins, losses].map(|at| row.cell(at)));
    let rows = BTreeSet::from_iter(rows);
    let has_totals = rows.iter().any(|row| words::number(row[2]) > Some(1.0));
    let is_mirrored = rows.iter().all(|&[a, b, won, lost]| rows.contains(&[b, a, lost, won]));
    (has_totals && is_mirrored).then(|| {
        "every match seems to be listed from both sides, and so counts twice; if so, keep one of \
         its rows"
            .into()
    })
}

/// Whether a column numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
fn is_count(sample: Sample, column: usize) -> bool {
    let stems = sample
        .cells(column)
        .map(|cell| cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
    let stems = BTreeSet::from_iter(stems);
    let is_generic =
        |stem: &&str| ["", "g", "game", "match"].contains(&&*super::headings::key(stem));
    stems.len() == 1 && stems.iter().all(is_generic)
}

/// A warning, if a second column could have a role and would give other results.
fn rival(headings: &Headings, role: Role, sample: Sample) -> Option<String> {
    let candidates = headings.candidates(role);
    let (&chosen, others) = candidates.split_first()?;
    let &other = others.iter().find(|&&other| match role.name {
        "score" => sample.has_numbers(other) && !sample.cells(other).eq(sample.cells(chosen)),
        _ => sample.differs(chosen, other),
    })?;
    Some(format!(
        "took {} as the {}, not {}; to choose, pass {} or {}",
        headings.shown(chosen),
        role.name,
        headings.shown(other),
        headings.flag(role.name, chosen),
        headings.flag(role.name, other)
    ))
}

pub fn refuse_rivals<T>(headings: &Headings, role: Role, columns: &[usize]) -> Result<T> {
    let flags: Vec<_> = columns.iter().map(|&column| headings.flag(role.name, column)).collect();
    bail!(
        "{} could each be the {}; choose with {}",
        list(columns.iter().map(|&column| headings.shown(column))),
        role.name,
        flags.join(" or ")
    )
}
