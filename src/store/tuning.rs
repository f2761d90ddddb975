//! What a tuning keeps of its search, so that it can go on after a kill.
//!
//! Each step's observation is enough: the candidates follow from those before.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Folder, Manifest, check_continues};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::MEGABYTE;
use crate::base::{files, text};
use crate::stats::adaptive::Observation;

const FILE: &str = "tune.json";
/// The game and the agents, in the form of a `run.json`.
const CONFIG_FILE: &str = "tune-config.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Content {
    format: u32,
    ranges: Vec<String>,
    budget: u64,
    steps: Vec<Observation>,
}

pub struct TuningLog {
    folder: Folder,
    content: Content,
}

impl TuningLog {
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn remove(folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        match Self::exists(folder) {
            true => std::fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error)),
            false => Ok(()),
        }
    }

    /// Begins a log, or continues the folder's if it is of the same search.
    pub fn open(
        folder: Folder,
        manifest: &Manifest,
        ranges: Vec<String>,
        budget: u64,
    ) -> Result<Self> {
        let mut log =
            Self { folder, content: Content { format: FORMAT, ranges, budget, steps: Vec::new() } };
        let path = log.folder();
        if Self::exists(path) {
            let stored = read(&path.join(FILE))?;
            if let Err(cause) = log.check_same(&stored, manifest) {
                bail!(
                    "{}: can't resume: {cause}; undo the change, or use --overwrite or another folder",
                    path.display()
                );
            }
            log.content = stored;
        } else {
            manifest.write_file(&path.join(CONFIG_FILE))?;
            log.save()?;
        }
        Ok(log)
    }

    fn check_same(&self, stored: &Content, manifest: &Manifest) -> Result<()> {
        let earlier = Manifest::read_file(&self.folder().join(CONFIG_FILE))?;
        if stored.budget != self.content.budget {
            bail!("the stored tuning has a --budget of {}", stored.budget);
        }
        if stored.ranges != self.content.ranges {
            bail!("the stored tuning searches {}", stored.ranges.join(", and "));
        }
        if earlier.config.agent_names() != manifest.config.agent_names() {
            bail!("the stored tuning has other agents");
        }
        check_continues(&earlier, manifest, &[])
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn steps(&self) -> &[Observation] {
        &self.content.steps
    }

    pub fn add(&mut self, step: Observation) -> Result<()> {
        self.content.steps.push(step);
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::replace_with(&self.folder().join(FILE), |out| {
            serde_json::to_writer_pretty(&mut *out, &self.content)?;
            writeln!(out)
        })
    }
}

fn read(path: &Path) -> Result<Content> {
    match serde_json::from_str::<Content>(&text::read(path, 16 * MEGABYTE, FILE)?) {
        Ok(content) if content.format <= FORMAT => Ok(content),
        Ok(_) => bail!("{}: a newer topseed wrote it; upgrade topseed", path.display()),
        Err(error) => {
            bail!("{}: it is damaged: {error}; restore it, or use --overwrite", path.display())
        }
    }
}
