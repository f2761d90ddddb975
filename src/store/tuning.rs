//! A tuning's stored state, from which it can be resumed.
//!
//! Only each step's result is stored, since the candidates can be computed from the earlier
//! results.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::own_files::{TUNING as FILE, TUNING_CONFIG as CONFIG_FILE};
use super::versioned::VersionedFile;
use super::{Folder, Manifest, cant_resume, check_continues};
use crate::base::error::{Result, bail};
use crate::model::AgentId;
use crate::stats::adaptive::StepResult;

const FORMAT: u64 = 2;
const JSON: VersionedFile = VersionedFile { name: FILE, newest_format: FORMAT };

#[derive(Serialize, Deserialize)]
struct TuningJson {
    format: u64,
    ranges: Vec<String>,
    budget: u64,
    steps: Vec<StepResult>,
    #[serde(default)]
    samples: BTreeMap<usize, Vec<SampleGame>>,
    /// Empty until the search has ended.
    #[serde(default)]
    found: Vec<TunedValue>,
}

/// What the search made of one range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TunedValue {
    pub name: String,
    pub min: f64,
    pub max: f64,
    pub is_log: bool,
    pub start: f64,
    pub found: f64,
    /// The games before each step and after the last, with the value then.
    pub path: Vec<(u64, f64)>,
}

/// A stored game, with enough of its result to tell whether it goes the same way again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SampleGame {
    pub id: u64,
    pub deal: u32,
    pub agents: Vec<AgentId>,
    pub trace: Option<u64>,
    /// Each seat's score or points.
    pub values: Vec<f64>,
    /// Empty if they say no more than the points.
    pub scores: Vec<f64>,
    pub is_forfeit: bool,
}

pub struct TuningLog {
    folder: Folder,
    content: TuningJson,
}

impl TuningLog {
    /// A log with no steps, and no file yet.
    pub fn new(folder: Folder, ranges: Vec<String>, budget: u64) -> Result<Self> {
        folder.check_room([FILE, CONFIG_FILE])?;
        Ok(Self {
            folder,
            content: TuningJson {
                format: FORMAT,
                ranges,
                budget,
                steps: Vec::new(),
                samples: BTreeMap::new(),
                found: Vec::new(),
            },
        })
    }

    /// Takes on the folder's steps, if they are of the same search. Returns its game and agents.
    pub fn resume(&mut self, manifest: &Manifest) -> Result<Option<Manifest>> {
        let path = self.folder.path();
        if !path.join(FILE).exists() {
            return Ok(None);
        }
        let stored = JSON.read(&path.join(FILE))?;
        let earlier = Manifest::read_file(&path.join(CONFIG_FILE))?;
        self.check_same(&stored, &earlier, manifest).map_err(|cause| cant_resume(path, &cause))?;
        self.content = stored;
        Ok(Some(earlier))
    }

    /// Writes the files of a search that has none.
    pub fn begin(&self, manifest: &Manifest) -> Result<()> {
        self.folder.claim([FILE, CONFIG_FILE])?;
        if self.folder.path().join(FILE).exists() {
            return Ok(());
        }
        manifest.write_file(&self.folder.path().join(CONFIG_FILE))?;
        self.save()
    }

    fn check_same(
        &self,
        stored: &TuningJson,
        earlier: &Manifest,
        manifest: &Manifest,
    ) -> Result<()> {
        if stored.budget != self.content.budget {
            bail!("the stored tuning has a --budget of {}", stored.budget);
        }
        if stored.ranges != self.content.ranges {
            bail!("the stored tuning searches {}", stored.ranges.join(", and "));
        }
        if earlier.config.agent_names() != manifest.config.agent_names() {
            bail!("the stored tuning has other agents");
        }
        check_continues(earlier, manifest, &[])
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Whether the search picks opponents by step number, as one stored in format 1 must go on
    /// doing.
    pub fn takes_opponents_by_step(&self) -> bool {
        self.content.format == 1
    }

    pub fn steps(&self) -> &[StepResult] {
        &self.content.steps
    }

    /// By step, the games that a resumed search plays again to notice a changed agent.
    pub fn samples(&self) -> &BTreeMap<usize, Vec<SampleGame>> {
        &self.content.samples
    }

    pub fn add(&mut self, step: StepResult, samples: Option<Vec<SampleGame>>) -> Result<()> {
        self.content.samples.extend(samples.map(|games| (self.content.steps.len(), games)));
        self.content.steps.push(step);
        self.save()
    }

    pub fn conclude(&mut self, found: Vec<TunedValue>) -> Result<()> {
        self.content.found = found;
        self.save()
    }

    /// What the search in a folder has found, if it holds one that has ended.
    pub fn found_in(folder: &Path) -> Option<Vec<TunedValue>> {
        Some(JSON.read::<TuningJson>(&folder.join(FILE)).ok()?.found)
            .filter(|found| !found.is_empty())
    }

    fn save(&self) -> Result<()> {
        self.folder.write(FILE, |out| {
            serde_json::to_writer_pretty(&mut *out, &self.content)?;
            writeln!(out)
        })
    }
}
