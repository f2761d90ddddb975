//! `submit`, against a stand-in for Slurm. `tests/slurm.sh` uses the real one.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{Outcome, Scratch};

const TOURNAMENT: &str = "--game tictactoe --agent '$(touch x)=random' --agent heuristic";
const OUT: &str = "it's a $run";

/// Keeps job N as `jobs/N.sh`, with its options in `jobs/N.options`. It refuses a merge job while
/// the file `full` exists.
const SBATCH: &str = r#"#!/bin/sh
case "$*" in *--partition=none*) echo "invalid partition" >&2; exit 1;; esac
case "$*" in *_merge.log*) [ -e full ] && echo "job limit" >&2 && exit 1;; esac
id=1; while [ -e "jobs/$id.sh" ]; do id=$((id + 1)); done
mkdir -p jobs; cat > "jobs/$id.sh"; printf '%s\n' "$@" > "jobs/$id.options"
case "$*" in *--quiet*) ;; *--clusters=*) echo "$id;b";; *) echo "$id";; esac
case "$*" in *--wait*) exit 3;; esac
"#;
/// The queue is the file `queue`, which any of its variables hides.
const SQUEUE: &str = "#!/bin/sh\nenv | grep -q ^SQUEUE_ || cat queue || true\n";
const SCONTROL: &str = "#!/bin/sh\necho 'MaxArraySize  = 10'\n";

fn cluster() -> Scratch {
    let scratch = Scratch::new();
    for (name, script) in [("sbatch", SBATCH), ("squeue", SQUEUE), ("scontrol", SCONTROL)] {
        // Written by another process: a file that a forked test still holds open can't be run.
        let write = ["-c", r#"printf %s "$1" > "$0""#, name, script];
        Command::new("sh").args(write).current_dir(scratch.path("")).status().unwrap();
        std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    scratch
}

fn submit(scratch: &Scratch, flags: &str) -> Outcome {
    let path = format!("{}:{}", scratch.path("").display(), std::env::var("PATH").unwrap());
    let games = if flags.contains("--games") { "" } else { "--games 12" };
    let arguments =
        format!("submit {TOURNAMENT} {games} --out {} {flags}", shell_words::quote(OUT));
    scratch
        .command(&arguments)
        .env("PATH", path)
        .env("SQUEUE_PARTITION", "other")
        .output()
        .unwrap()
        .into()
}

fn run_job(scratch: &Scratch, job: u32, task: u32) -> Outcome {
    let mut command = Command::new("sh");
    command
        .arg(scratch.path(&format!("jobs/{job}.sh")))
        .env("SLURM_ARRAY_TASK_ID", task.to_string());
    command.current_dir(scratch.path("jobs")).output().unwrap().into()
}

#[test]
fn submitting_again_reruns_only_what_is_missing() {
    let scratch = cluster();
    scratch.topseed(&format!("run {TOURNAMENT} --games 12 --out whole")).exits(0);
    submit(&scratch, "--shards 4 --threads 2 --partition cpu --time 5 -- --qos=low").exits(0);
    let [array, merge] = [1, 2].map(|job| scratch.read(&format!("jobs/{job}.options")));
    for option in ["--array=1-4", "--cpus-per-task=2", "--partition=cpu", "--time=5", "--qos=low"] {
        assert!(array.lines().any(|line| line == option), "{array}");
    }
    assert!(merge.contains("--dependency=afterany:1\n") && merge.contains("--qos=low"));
    assert!(scratch.path(OUT).join("slurm").is_dir());
    for task in [1, 3, 4] {
        run_job(&scratch, 1, task).exits(0);
    }
    scratch.write(&format!("{OUT}/shards/4/results.csv"), "");
    run_job(&scratch, 2, 0).exits(3).says("--shard 2/4, --shard 4/4");
    submit(&scratch, "--shards 4").exits(0);
    assert!(scratch.read("jobs/3.options").contains("--array=2,4\n"));
    for (job, task) in [(3, 2), (3, 4), (4, 0)] {
        run_job(&scratch, job, task).exits(0);
    }
    scratch.expect_same_games("whole", OUT);
    submit(&scratch, "--shards 4").exits(0).prints("Nothing is missing");
    submit(&scratch, "--shards 5").exits(2).says("use --shards 4");
    submit(&scratch, "--shards 4 --seed 2").exits(2).says("`seed`");
    submit(&scratch, "--shards 4 --games 20 --dry-run").exits(0).prints("--array=1-4");
    assert!(!scratch.path("jobs/5.sh").exists());
}

#[test]
fn a_dry_run_prints_the_scripts_and_touches_nothing() {
    let scratch = cluster();
    let shown = submit(&scratch, "--shards 3 --threads 2 --dry-run").exits(0);
    shown.prints(r#"--shard "$SLURM_ARRAY_TASK_ID/3""#).prints("--threads 2").prints("afterany");
    assert!(!scratch.path(OUT).exists() && !scratch.path("jobs").exists());
}

#[test]
fn a_refusal_is_explained_and_binds_no_later_attempt() {
    let scratch = cluster();
    submit(&scratch, "--shards 10").exits(2).says("MaxArraySize is 10").says("at most 9");
    submit(&scratch, "--shards 9 --partition none").exits(2).says("invalid partition");
    submit(&scratch, "--shards 2").exits(0);
    let mut elsewhere = scratch.command(&format!("submit {TOURNAMENT} --shards 2 --out other"));
    Outcome::from(elsewhere.env("PATH", "nowhere").output().unwrap()).exits(2).says("--dry-run");
}

#[test]
fn a_throttle_goes_to_the_array_alone_and_outlasts_a_second_submission() {
    let scratch = cluster();
    submit(&scratch, "--shards 4 -- --array=1-4%2").exits(0);
    assert_eq!(scratch.count("jobs/1.options", "--array"), 1);
    assert_eq!(scratch.count("jobs/1.options", "--array=1-4%2\n"), 1);
    assert_eq!(scratch.count("jobs/2.options", "--array"), 0);
    run_job(&scratch, 1, 2).exits(0);
    submit(&scratch, "--shards 4 -- --array=1-4%2").exits(0);
    assert_eq!(scratch.count("jobs/3.options", "--array=1,3-4%2\n"), 1);
}

#[test]
fn quiet_and_wait_are_no_refusal_and_the_wait_is_for_the_merge() {
    let scratch = cluster();
    submit(&scratch, "--shards 2 -- --quiet --wait").exits(3).says("Games are missing");
    assert_eq!(scratch.count("jobs/1.options", "--wait"), 0);
    assert_eq!(scratch.count("jobs/2.options", "--wait"), 1);
    run_job(&scratch, 1, 1).exits(0);
}

#[test]
fn the_merge_follows_the_array_to_its_cluster() {
    let scratch = cluster();
    submit(&scratch, "--shards 2 -- --clusters=a,b").exits(0);
    assert_eq!(scratch.count("jobs/1.options", "--clusters=a,b\n"), 1);
    assert_eq!(scratch.count("jobs/2.options", "--clusters"), 1);
    assert_eq!(scratch.count("jobs/2.options", "--clusters=b\n"), 1);
}

#[test]
fn an_array_that_is_still_queued_is_never_queued_again() {
    let scratch = cluster();
    scratch.write("full", "");
    submit(&scratch, "--shards 2").exits(2).says("job limit").says("only the merge job");
    std::fs::remove_file(scratch.path("full")).unwrap();
    scratch.write("queue", "1\n");
    submit(&scratch, "--shards 2 --games 20").exits(2).says("smaller run");
    submit(&scratch, "--shards 2").exits(0).prints("array 1 is already in the queue");
    assert_eq!(scratch.count("jobs/2.options", "--dependency=afterany:1\n"), 1);
    scratch.write("queue", "1\n2\n");
    submit(&scratch, "--shards 2").exits(2).says("scancel 1 2");
    assert!(!scratch.path("jobs/3.sh").exists());
}

#[test]
fn a_suite_is_an_array_and_a_merge_for_each_game() {
    let scratch = cluster();
    submit(&scratch, "--game tictactoe:battle=true --shards 1")
        .exits(0)
        .prints("rank the suite with");
    (1..=4).for_each(|job| drop(run_job(&scratch, job, 1).exits(0)));
    let report = format!("report {} --formats none --json", shell_words::quote(OUT));
    let summary = scratch.topseed(&report).exits(0).json();
    assert_eq!((&summary["kind"], &summary["games"]), (&"suite".into(), &24.into()));
}
