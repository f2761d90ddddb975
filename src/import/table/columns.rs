//! What a table's columns hold.

use super::headings::{AGENT, DEAL, Headings, RESULT, RUN, SCORE, TASK, WINNER};
use super::row::Row;
use super::seats::{self, Seats};
use super::summaries::is_summary;
use crate::base::error::{Result, bail};
use crate::base::names;

/// Where a row has its games.
pub enum Layout {
    /// With no agent's column, the file holds one agent.
    Solo {
        agent: Option<usize>,
        score: usize,
    },
    /// A column of solo scores for each agent.
    Wide(Vec<usize>),
    Seats(Seats),
}

pub struct Columns {
    pub headings: Headings,
    pub layout: Layout,
    pub id: Option<usize>,
    pub deal: Option<usize>,
    pub task: Option<usize>,
    /// Columns that could be the task too, but have one value in the first rows.
    pub other_tasks: Vec<usize>,
    pub run: Option<usize>,
    pub moves: Option<usize>,
    /// Only in topseed's own files; elsewhere `end` may be a time.
    pub end: Option<usize>,
    pub fault: Option<usize>,
    pub trace: Option<usize>,
}

impl Columns {
    /// The columns under `headings`, if each row is a game, or a total of games.
    pub fn under(headings: Headings) -> Option<Self> {
        let names = seats::names(&headings);
        let agent = headings.find(AGENT);
        let score = headings.find(SCORE).filter(|_| agent.is_some() || headings.is_given("agent"));
        let solo = score.map(|score| Layout::Solo { agent, score });
        // Beside `agent` and `score`, columns such as `a` and `b` are settings, not seats.
        let has_outcome = headings.find(RESULT).or(headings.find(WINNER)).is_some();
        let may_be_settings = solo.is_some() && !names.sides.is_empty();
        let layout = match names.columns.len() {
            0 | 1 => solo,
            _ if may_be_settings && headings.is_given("agent") => solo,
            _ => match Seats::under(&headings, names) {
                Some(seats) if may_be_settings && !has_outcome && seats.result == score => solo,
                seats => seats.map(Layout::Seats),
            },
        };
        Self::new(headings, layout?)
    }

    /// The columns under `headings`, if each row is a deal and every other column an agent.
    pub fn wide_under(headings: Headings) -> Option<Self> {
        if headings.find(AGENT).or(headings.find(SCORE)).is_some() {
            return None;
        }
        let mut columns = Self::new(headings, Layout::Wide(Vec::new()))?;
        columns.deal.or(columns.task).or(columns.run)?;
        let used = columns.used();
        let headings = &columns.headings;
        let others = headings.open(|key| !is_summary(key) && !is_remark(key));
        let agents: Vec<_> = others.filter(|column| !used.contains(column)).collect();
        (agents.len() >= 2).then_some(())?;
        columns.layout = Layout::Wide(agents);
        Some(columns)
    }

    fn new(headings: Headings, layout: Layout) -> Option<Self> {
        let fault = headings.keyed("fault");
        let trace = headings.keyed("trace");
        headings.absent().is_none().then(|| Self {
            layout,
            id: headings.keyed("id"),
            deal: headings.find(DEAL),
            task: headings.find(TASK),
            other_tasks: Vec::new(),
            run: headings.find(RUN),
            moves: headings.keyed("moves").or(headings.keyed("plies")),
            end: fault.or(trace).and(headings.keyed("end")),
            fault,
            trace,
            headings,
        })
    }

    /// Whether topseed wrote the file.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.end.is_some()
    }

    /// Whether a row's faults name their seats, as with three or more they must.
    #[inline]
    pub fn has_seat_faults(&self, row: &Row) -> bool {
        matches!(&self.layout, Layout::Seats(seats) if seats.names.columns.len() > 2)
            && self.is_own()
            && !row.optional(self.fault).is_empty()
    }

    /// The columns of scores.
    pub fn scores(&self) -> Vec<usize> {
        match &self.layout {
            Layout::Solo { score, .. } => vec![*score],
            Layout::Wide(agents) => agents.clone(),
            Layout::Seats(seats) => seats.scores.clone(),
        }
    }

    pub fn used(&self) -> Vec<usize> {
        let mut used = match &self.layout {
            Layout::Solo { agent, score } => agent.iter().copied().chain([*score]).collect(),
            Layout::Wide(agents) => agents.clone(),
            Layout::Seats(seats) => seats.used(),
        };
        let labels = [self.id, self.deal, self.task, self.run];
        let details = [self.moves, self.end, self.fault, self.trace];
        used.extend(labels.into_iter().chain(details).flatten());
        used
    }

    /// The columns that may be metrics, with their names.
    pub fn metrics(&self) -> Vec<(usize, &str)> {
        let used = self.used();
        let mut metrics = Vec::new();
        for column in (0..self.headings.row.len()).filter(|column| !used.contains(column)) {
            let heading = self.headings.row.exact_cell(column);
            if self.headings.keys[column] == "maxtile" {
                metrics.push((column, "max_tile"));
            } else if !heading.is_empty() && self.trace.is_some_and(|trace| column > trace) {
                metrics.push((column, names::from_cell(heading)));
            }
        }
        metrics
    }

    /// Refuses headings that could be read in two ways.
    pub fn check(&self) -> Result<()> {
        if let Some(&column) = self.used().iter().find(|&&at| self.headings.is_repeated(at)) {
            bail!("two columns are headed {}; rename one", self.headings.shown(column));
        }
        match &self.layout {
            Layout::Seats(seats) => seats.check(&self.headings),
            _ => Ok(()),
        }
    }
}

/// Whether a column of a wide table is about its row, and so no agent's.
fn is_remark(key: &str) -> bool {
    const KEYS: &str = "note notes remark remarks comment comments description date time timestamp";
    key.starts_with("unnamed") || KEYS.split(' ').any(|remark| remark == key)
}
