//! The ranking of some of the games: a task's, or a slice's.

use std::path::PathBuf;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::document::Table;
use super::tables;
use super::{About, Summary, rank};
use crate::base::error::Result;
use crate::base::format::one_line;
use crate::model::{AgentId, RankBy, Results, Roster, Score};

/// The pairs that the tasks of a suite list in all, and likewise the slices of a report.
const MOST_PAIRS: usize = 50_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its task, in a suite.
    pub task: Option<String>,
    /// The value or the band of the column of `--by`, in a slice.
    pub value: Option<String>,
    /// A task's run folder.
    pub folder: Option<PathBuf>,
    pub summary: Summary,
}

/// Each standing's mean on each deal, or with ratings its share of the points there.
pub type Observations = Vec<Vec<Score>>;

impl Part {
    /// Ranks the agents that have games here. There is no ranking if none of them is wanted.
    pub fn rank(
        results: Results,
        roster: &Roster,
        about: &About,
    ) -> Result<Option<(Self, Observations)>> {
        let mut only: Vec<_> = players(&results).map(|id| roster.name(id).to_owned()).collect();
        only.retain(|name| about.only.is_empty() || about.only.contains(name));
        let is_solo = !results.solo.is_empty();
        if only.len() < if is_solo { 1 } else { 2 } {
            return Ok(None);
        }
        let is_rated = !is_solo && about.rank_by != Some(RankBy::Score);
        let anchor = about.anchor.clone().filter(|anchor| is_rated && only.contains(anchor));
        let about = About { only, anchor, keeps_observations: true, ..about.clone() };
        let (summary, observations) = rank::summarise(results, roster, &about)?;
        let folder = about.folder.map(PathBuf::from);
        Ok((summary.games > 0)
            .then_some((Self { task: None, value: None, folder, summary }, observations)))
    }

    /// Keeps only the pairs with the leader and of neighbours, if so many `parts` of its size would
    /// list too many.
    pub fn limit_pairs(&mut self, parts: usize) {
        let pairs = &mut self.summary.pairs;
        if pairs.len() * parts > MOST_PAIRS {
            pairs.retain(|pair| pair.rows[0] == 0 || pair.rows[0] + 1 == pair.rows[1]);
            pairs.shrink_to_fit();
        }
    }

    pub fn name(&self) -> String {
        let names: Vec<_> = self.task.iter().chain(&self.value).map(String::as_str).collect();
        one_line(&names.join(", "))
    }

    /// The first `most` agents' standings, under a title that starts with `heading`.
    pub fn tables(&self, heading: &str, most: usize) -> Vec<Table> {
        let mut tables = tables::standings(&self.summary, most);
        for table in &mut tables {
            let pool =
                if table.title.is_empty() { String::new() } else { format!(": {}", table.title) };
            table.title = format!("{heading} {}{pool}", self.name());
        }
        tables
    }
}

/// The agents that have games.
fn players(results: &Results) -> impl Iterator<Item = AgentId> {
    let solo = (0..).zip(&results.solo).filter(|(_, games)| !games.scores.is_empty());
    let seats = results.versus.games().flat_map(|game| game.seats);
    let agents = solo.map(|(agent, _)| agent).chain(seats.map(|seat| seat.agent));
    let mut seen = rustc_hash::FxHashSet::default();
    agents.filter(move |&agent| seen.insert(agent))
}

impl Serialize for Part {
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
