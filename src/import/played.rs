//! The games of a run folder, as `--by` and `--where` see them.

use topseed_games::suggest;

use super::words::shown;
use super::{GameLabels, Importer, LabelId};
use crate::base::error::{Result, bail};
use crate::model::{GameResult, Roster};

const COLUMNS: [&str; 5] = ["id", "deal", "moves", "end", "task"];
const SOLO_COLUMNS: [&str; 2] = ["agent", "score"];
const SEATED_COLUMNS: [&str; 3] = ["first", "second", "result"];

fn cell(result: &GameResult, roster: &Roster, task: &str, column: &str) -> Option<String> {
    if let Some(metric) = roster.metrics.iter().position(|metric| metric == column) {
        return result.metrics.get(metric).filter(|value| !value.is_nan()).map(f64::to_string);
    }
    Some(match column {
        "id" => result.id.to_string(),
        "deal" => result.deal?.to_string(),
        "moves" => result.moves?.to_string(),
        "end" => result.end().cells()[0].into(),
        "task" => task.into(),
        "agent" | "first" => roster.name(result.seats[0].agent).into(),
        "second" => roster.name(result.seats.get(1)?.agent).into(),
        "score" | "result" => result.value(0).to_string(),
        _ => return None,
    })
}

impl Importer {
    /// Refuses a column that none of some runs has. They have these metrics and `seats`.
    pub fn check_played_columns(&self, metrics: &[String], seats: &[usize]) -> Result<()> {
        if let Some((role, _)) = self.reading.mapping.given().next() {
            bail!("--column {role}: this is for files, and a run folder's columns are known");
        }
        if self.reading.at.is_some() || self.reading.records.is_some() {
            bail!("--at and --records are for files, and these are run folders; leave them out");
        }
        let mut known = COLUMNS.to_vec();
        known.extend(SOLO_COLUMNS.iter().filter(|_| seats.contains(&1)));
        known.extend(SEATED_COLUMNS.iter().filter(|_| seats.iter().any(|&seats| seats > 1)));
        known.extend(metrics.iter().map(String::as_str));
        match self.reading.columns().find(|column| !known.contains(&column.as_str())) {
            Some(column) => {
                bail!("the games have no column {}; {}", shown(column), suggest(column, &known))
            }
            None => Ok(()),
        }
    }

    /// The labels of a run folder's game, unless `--where` leaves it out.
    pub fn admit(
        &mut self,
        result: &GameResult,
        roster: &Roster,
        task: LabelId,
    ) -> Option<GameLabels> {
        let name = self.labels.text(task);
        let cell = |column: &String| cell(result, roster, name, column).unwrap_or_default();
        let mut conditions = self.reading.conditions.iter();
        conditions.all(|condition| condition.admits(condition.columns().map(cell))).then_some(())?;
        let slice = self.reading.by.as_ref().map(cell).unwrap_or_default();
        Some(GameLabels { task, slice: self.labels.label(&slice), ..GameLabels::default() })
    }
}
