//! The games of a run folder, as `--by` and `--where` see them.

use std::borrow::Cow;

use topseed_games::suggest;

use super::condition::Fields;
use super::importer::Importer;
use super::labels::{Label, Labels};
use super::words::shown;
use crate::base::error::{Result, bail};
use crate::model::{GameResult, Roster};

const COLUMNS: [&str; 5] = ["id", "deal", "moves", "end", "task"];
const SOLO_COLUMNS: [&str; 2] = ["agent", "score"];
const SEATED_COLUMNS: [&str; 3] = ["first", "second", "result"];

struct PlayedGame<'a> {
    result: &'a GameResult,
    roster: &'a Roster,
    task: &'a str,
}

impl Fields for PlayedGame<'_> {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let Self { result, roster, task } = *self;
        if let Some(metric) = roster.metrics.iter().position(|metric| metric == name) {
            let value = result.metrics.get(metric).filter(|value| !value.is_nan())?;
            return Some(value.to_string().into());
        }
        Some(match name {
            "id" => result.id.to_string().into(),
            "deal" => result.deal?.to_string().into(),
            "moves" => result.moves?.to_string().into(),
            "end" => result.end().cells()[0].into(),
            "task" => task.into(),
            "agent" | "first" => roster.name(result.seats[0].agent).into(),
            "second" => roster.name(result.seats.get(1)?.agent).into(),
            "score" | "result" => result.value(0).to_string().into(),
            _ => return None,
        })
    }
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
    pub fn admit(&mut self, result: &GameResult, roster: &Roster, task: Label) -> Option<Labels> {
        let game = PlayedGame { result, roster, task: self.labels.text(task) };
        self.reading.wants(&game).then_some(())?;
        let slice = self.reading.slice_of(&game).into_owned();
        Some(Labels { task, slice: self.labels.label(&slice), ..Labels::default() })
    }
}
