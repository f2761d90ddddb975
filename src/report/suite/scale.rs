//! `--normalize`: how the tasks' scores are put on one scale.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::error::{Error, Result, bail};
use crate::base::limits::CONFIG_BYTES;
use crate::base::paths::from_here;
use crate::base::spreadsheet::from_cell;
use crate::base::text;
use crate::model::{RankBy, Results, Roster, Score};
use crate::report::About;
use crate::stats::suite::Scale;

#[derive(Clone, Debug, Default)]
pub enum Normalize {
    /// 0 and 1 are a task's worst and best run or deal.
    #[default]
    Range,
    None,
    /// Each task's scores that count as 0 and 1.
    File(PathBuf, BTreeMap<String, Scale>),
}

#[derive(Deserialize)]
struct Line {
    task: String,
    low: f64,
    high: f64,
}

impl Normalize {
    /// Reads the flag's value.
    pub fn parse(text: &str) -> Result<Self> {
        match text {
            "range" => Ok(Self::Range),
            "none" => Ok(Self::None),
            path if !Path::new(path).exists() => bail!(
                "--normalize {path}: there is no such file; give `range`, `none`, or a CSV with \
                 the headings task,low,high"
            ),
            path => Ok(Self::File(path.into(), read(Path::new(path))?)),
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Range => "range".into(),
            Self::None => "none".into(),
            Self::File(path, _) => from_here(path),
        }
    }

    /// What a normalised score means.
    pub(super) fn explanation(&self, observation: &str) -> String {
        match self {
            Self::Range => {
                format!("On each task, 0 is the worst score of a {observation} and 1 the best.")
            }
            Self::None => "Scores are not normalised.".into(),
            Self::File(..) => format!("Scores are normalised by {}.", self.name()),
        }
    }

    /// A task's scale, given that of its range. More is better on it, so raw costs are negated.
    pub(super) fn scale(&self, task: &str, range: Scale, are_costs: bool) -> Result<Scale> {
        match self {
            Self::Range => Ok(range),
            Self::None => Ok(Scale { zero: 0.0, one: if are_costs { -1.0 } else { 1.0 } }),
            Self::File(path, scales) => match scales.get(task) {
                Some(scale) if are_costs => {
                    Ok(Scale { zero: scale.zero.max(scale.one), one: scale.zero.min(scale.one) })
                }
                Some(&scale) => Ok(scale),
                None => {
                    bail!("{}: the task `{task}` is missing; add a line for it", path.display())
                }
            },
        }
    }
}

/// The scores that give a task its range: each agent's mean on each solo deal or run, or else every
/// side's score. Failures are left out, or they would squeeze the scale and so lighten the task.
pub(super) fn finished_scores(results: &Results, roster: &Roster, about: &About) -> Vec<f64> {
    let is_ranked =
        |agent| about.only.is_empty() || about.only.iter().any(|name| name == roster.name(agent));
    let mut finished = Vec::new();
    for (_, games) in (0..).zip(&results.solo).filter(|&(agent, _)| is_ranked(agent)) {
        let is_answer = |score: &&Score| {
            score.value.is_finite() && about.scoring.failure_score != Some(score.value)
        };
        let mut scores: Vec<_> = games.finished().filter(is_answer).collect();
        scores.sort_by(|a, b| a.deal.cmp(&b.deal).then(a.value.total_cmp(&b.value)));
        let deals = scores.chunk_by(|a, b| a.has_deal() && a.deal == b.deal);
        finished.extend(
            deals.map(|own| own.iter().map(|score| score.value).sum::<f64>() / own.len() as f64),
        );
    }
    for game in results.versus.games().filter(|_| about.rank_by == Some(RankBy::Score)) {
        let sides = (0..game.seats.len()).filter(|&side| is_ranked(game.seats[side].agent));
        finished.extend(sides.filter_map(|side| game.score(side)));
    }
    finished
}

fn read(path: &Path) -> Result<BTreeMap<String, Scale>> {
    let text = text::read(path, CONFIG_BYTES, "a file of scales")?;
    let first_line = text.lines().next().unwrap_or_default();
    let separator = b";\t".iter().copied().find(|&other| first_line.contains(char::from(other)));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let headings = reader.headers().into_iter().flatten().map(str::to_lowercase).collect();
    reader.set_headers(headings);
    let mut scales = BTreeMap::new();
    for (number, line) in (2..).zip(reader.deserialize()) {
        let refuse = |cause: &str| Error::new(format!("{}:{number}: {cause}", path.display()));
        let Ok(Line { task, low, high }) = line else {
            return Err(refuse("write a task and two numbers, under the headings task,low,high"));
        };
        if !(high - low).is_normal() {
            return Err(refuse("`low` and `high` must be two different numbers"));
        }
        if scales.insert(from_cell(&task).into(), Scale { zero: low, one: high }).is_some() {
            return Err(refuse("this task is listed twice; keep one line"));
        }
    }
    Ok(scales)
}
