//! The scripts and options of the two Slurm jobs: the array that plays, and the merge.

use std::path::Path;

use super::options::SbatchOptions;
use super::slurm::{JobId, SlurmJob, ranges};
use super::{FROZEN_CONFIG, SHARDS, SLURM_LOGS, SubmitArgs};
use crate::base::error::Result;
use crate::base::invocation;
use crate::base::shell::command_line;

pub struct SlurmScripts<'a> {
    args: &'a SubmitArgs,
    /// The run folder's absolute path.
    out: String,
    /// This program, quoted for a script.
    topseed: String,
    pub options: SbatchOptions,
}

impl<'a> SlurmScripts<'a> {
    pub fn new(args: &'a SubmitArgs, out: &Path, options: SbatchOptions) -> Result<Self> {
        let topseed = invocation::executable()?;
        let topseed = command_line([topseed.to_string_lossy()]);
        Ok(Self { args, out: out.to_string_lossy().into_owned(), topseed, options })
    }

    /// What a dry run shows.
    pub fn text(&self, shards: &[u32]) -> String {
        if shards.is_empty() {
            return self.merge(None).text();
        }
        let cluster = self.options.clusters.as_ref().map(|_| "ARRAY_CLUSTER".into());
        let array = JobId { id: "ARRAY_JOB_ID".into(), cluster };
        format!("{}\n{}", self.array(shards).text(), self.merge(Some(&array)).text())
    }

    pub fn array(&self, shards: &[u32]) -> SlurmJob {
        let SubmitArgs { shards: count, threads, .. } = self.args;
        let throttle = self.options.throttle.map(|tasks| format!("%{tasks}")).unwrap_or_default();
        // The count is a literal: Slurm's own count shrinks when only some tasks are submitted again.
        let shard = format!(
            "--shard \"$SLURM_ARRAY_TASK_ID/{count}\" --out \"{SHARDS}/$SLURM_ARRAY_TASK_ID\""
        );
        let arguments = format!("run {FROZEN_CONFIG} {shard} --threads {threads} --resume");
        let mut job = self.job(&arguments, "%A_%a.log", self.options.clusters.as_ref());
        job.options.push(format!("--array={}{throttle}", ranges(shards)));
        job.options.push(format!("--cpus-per-task={threads}"));
        job
    }

    pub fn merge(&self, array: Option<&JobId>) -> SlurmJob {
        // A job can wait only for one of its own cluster.
        let cluster = array.and_then(|array| array.cluster.as_ref());
        let cluster = cluster.or(self.options.clusters.as_ref());
        let arguments = format!("merge {SHARDS} --out . --overwrite");
        let mut job = self.job(&arguments, "%j_merge.log", cluster);
        // With `afterok`, one dead shard would leave the merge waiting for good.
        job.options.extend(array.map(|array| format!("--dependency=afterany:{}", array.id)));
        job.options.push("--cpus-per-task=1".into());
        job.options.extend(self.options.wait.then(|| "--wait".into()));
        job
    }

    /// Later options win: the user's come after our defaults, and before what the scripts rely on.
    fn job(&self, arguments: &str, log: &str, clusters: Option<&String>) -> SlurmJob {
        let mut options = vec!["--job-name=topseed".into(), format!("--output={SLURM_LOGS}/{log}")];
        options.extend(self.args.resources.options());
        options.extend(clusters.map(|names| format!("--clusters={names}")));
        options.extend_from_slice(&self.options.for_both);
        options.push(format!("--chdir={}", self.out));
        options.push("--parsable".into());
        let folder = command_line([&self.out]);
        let script =
            format!("#!/bin/sh\ncd {folder} || exit 2\nexec {} {arguments}\n", self.topseed);
        SlurmJob { options, script }
    }
}
