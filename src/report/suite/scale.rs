//! `--normalize`: how the tasks' scores are put on one scale.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::error::{Error, Result, bail};
use crate::base::invocation;
use crate::base::limits::CONFIG_BYTES;
use crate::base::paths::from_here;
use crate::base::spreadsheet::from_cell;
use crate::base::text;
use crate::stats::suite::TaskScale;

#[derive(Clone, Debug, Default)]
pub enum Normalize {
    /// 0 and 1 are a task's worst and best run or deal.
    #[default]
    Range,
    None,
    /// Each task's scores that count as 0 and 1.
    File(PathBuf, BTreeMap<String, TaskScale>),
}

#[derive(Deserialize)]
struct ScaleRow {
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
            // A script's dict is a temporary file, whose folder would say nothing.
            Self::File(path, _) if invocation::is_call() => {
                path.file_name().unwrap_or_default().to_string_lossy().into()
            }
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
    pub(super) fn scale(&self, task: &str, range: TaskScale, are_costs: bool) -> Result<TaskScale> {
        match self {
            Self::Range => Ok(range),
            Self::None => Ok(TaskScale { zero: 0.0, one: if are_costs { -1.0 } else { 1.0 } }),
            Self::File(path, scales) => match scales.get(task) {
                Some(scale) if are_costs => Ok(TaskScale {
                    zero: scale.zero.max(scale.one),
                    one: scale.zero.min(scale.one),
                }),
                Some(&scale) => Ok(scale),
                None => {
                    bail!("{}: the task `{task}` is missing; add a line for it", path.display())
                }
            },
        }
    }
}

fn read(path: &Path) -> Result<BTreeMap<String, TaskScale>> {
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
        let Ok(ScaleRow { task, low, high }) = line else {
            return Err(refuse("write a task and two numbers, under the headings task,low,high"));
        };
        if !(high - low).is_normal() {
            return Err(refuse("`low` and `high` must be two different numbers"));
        }
        if scales.insert(from_cell(&task).into(), TaskScale { zero: low, one: high }).is_some() {
            return Err(refuse("this task is listed twice; keep one line"));
        }
    }
    Ok(scales)
}
