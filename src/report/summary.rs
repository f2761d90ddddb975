//! The ranking as data: `summary.json`, `standings.csv` and the library's result.

use std::path::PathBuf;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::curves::CurvePoint;
use crate::base::notice::Warning;
use crate::model::{Objective, RankBy, Scoring, WorkerTotals};
use crate::stats::{CrossPlay, FirstSeat, Kind, Pair, SeatAdvantage, Standing};

/// A tournament's ranking. It serialises as `summary.json`, and is read back from it with serde.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of this layout: 1.
    pub format: u32,
    /// The game's spec, where it is known.
    pub game: Option<String>,
    /// Solo, or two or more seats.
    pub kind: Kind,
    /// The games that the ranking rests on.
    pub games: u64,
    /// The agents, best first.
    pub standings: Vec<Standing>,
    /// By wins: the pairs that met, but past 20,000 only those among the best 100 agents, with the
    /// leader or of neighbours. Solo or by score: every pair, but with over 200 agents only
    /// those with the leader and those of neighbours.
    pub pairs: Vec<Pair>,
    /// Reasons to doubt the ranking.
    pub warnings: Vec<Warning>,
    /// What the results support, in sentences whose wording may change.
    pub findings: Vec<String>,
    /// The games that are still to be played.
    pub missing: u64,
    /// Agents that could not play.
    pub unranked: Vec<Unranked>,
    /// By wins: the agent whose rating is 0. Without one, the mean rating is.
    pub anchor: Option<String>,
    /// Two seats, by wins: how the first seat did.
    pub first_seat: Option<FirstSeat>,
    /// Solo or by score: whether scores are costs.
    pub lower_is_better: bool,
    /// Solo: whether scores were turned into shares of the best on their deal, where higher is better.
    pub relative: bool,
    /// The seats of a game, or of the largest table.
    pub seats: usize,
    /// What the standings are ordered by.
    pub rank_by: RankBy,
    /// Several seats: how each seat did, for each size of table.
    pub by_seat: Vec<SeatAdvantage>,
    /// With `cross_play`: the score of each agent beside each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cross_play: Vec<CrossPlay>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) slices: Vec<SubsetRanking>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) worst_deals: Vec<LostDeal>,
    #[serde(skip_serializing_if = "WorkerTotals::is_empty")]
    pub(crate) workers: WorkerTotals,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) curves: Vec<CurvePoint>,
}

/// An agent that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unranked {
    /// Its name.
    pub agent: String,
    /// Why it could not play.
    pub reason: String,
}

impl Summary {
    /// The standing of the agent with this name.
    pub fn standing(&self, agent: &str) -> Option<&Standing> {
        self.standings.iter().find(|standing| standing.agent == agent)
    }

    /// Without what only charts and pages use, so that it equals its JSON read back.
    pub(crate) fn published(&self) -> Self {
        let mut summary = self.clone();
        summary.standings.iter_mut().for_each(|standing| standing.spread.clear());
        summary.standings.iter_mut().for_each(|standing| standing.by_wins = None);
        summary.worst_deals.iter_mut().for_each(|lost| lost.replay = None);
        summary
    }

    /// What the standings are of.
    pub(crate) fn objective(&self) -> Objective {
        let Self { lower_is_better, relative, .. } = *self;
        let sides = if self.kind == Kind::Solo { 1 } else { self.seats.max(2) };
        let scoring = Scoring { lower_is_better, relative, ..Scoring::default() };
        Objective::new(sides, Some(self.rank_by), scoring)
    }

    /// Whether a smaller number in the standings is the better one.
    pub(super) fn ascending(&self) -> bool {
        self.objective().is_by_cost()
    }

    /// Whether the standings have ratings, and not means.
    pub(crate) fn is_rated(&self) -> bool {
        self.objective().is_by_wins()
    }

    pub(super) fn pools(&self) -> usize {
        self.standings.iter().filter_map(|standing| standing.pool).max().unwrap_or(0)
    }
}

/// The ranking of a task or a slice.
#[derive(Clone, Debug, PartialEq)]
pub struct SubsetRanking {
    /// Its task, in a suite.
    pub task: Option<String>,
    /// The value or the band of the column of `--by`, in a slice.
    pub value: Option<String>,
    /// A task's run folder.
    pub folder: Option<PathBuf>,
    pub summary: Summary,
}

impl Serialize for SubsetRanking {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let summary = &self.summary;
        let mut map = serializer.serialize_map(None)?;
        self.task.iter().try_for_each(|task| map.serialize_entry("task", task))?;
        self.value.iter().try_for_each(|value| map.serialize_entry("value", value))?;
        map.serialize_entry("kind", &summary.kind)?;
        map.serialize_entry("rank_by", &summary.rank_by)?;
        map.serialize_entry("games", &summary.games)?;
        map.serialize_entry("standings", &summary.standings)?;
        map.serialize_entry("pairs", &summary.pairs)?;
        map.serialize_entry("warnings", &summary.warnings)?;
        map.end()
    }
}

/// A solo deal on which an agent fell far behind another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostDeal {
    pub agent: String,
    pub against: String,
    /// None if its file named it with text, which is then the `input`.
    pub deal: Option<u32>,
    pub score: f64,
    pub other_score: f64,
    pub input: Option<String>,
    /// The command that replays it. Unlike the rest of a summary, it depends on the folder.
    #[serde(skip)]
    pub replay: Option<String>,
}
