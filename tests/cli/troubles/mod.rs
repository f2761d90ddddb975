//! Every job that writes a folder, through every trouble that it can meet there.

mod jobs;

use std::fs;

use self::jobs::{JOBS, expect_same_job, files};
use crate::mock;
use crate::mock::watch::wait_until;

#[test]
fn a_job_killed_at_each_of_its_files_ends_as_one_that_never_stopped() {
    for job in JOBS {
        let scratch = job.scratch("");
        job.finish(&scratch, "whole", "");
        let mut names = Vec::from_iter(files(&scratch, "whole").into_keys());
        let written = |name: &String| fs::metadata(scratch.path("whole").join(name))?.modified();
        names.sort_by_key(|name| written(name).unwrap());
        for name in names {
            if !job.has_spent_its_budget(&scratch, "out") {
                let mut doomed = scratch.start(&job.line("out", job.resume));
                let path = scratch.path("out").join(&name);
                wait_until(&format!("it writes {name}"), || path.exists() || doomed.has_ended());
            }
        }
        // It also tidies up after the last kill.
        let flags =
            if job.has_spent_its_budget(&scratch, "out") { job.replace } else { job.resume };
        job.finish(&scratch, "out", flags);
        expect_same_job(&scratch, "whole", "out");
    }
}

#[cfg(unix)]
#[test]
fn a_job_that_fills_the_disk_at_any_size_says_so_and_can_go_on() {
    for job in JOBS {
        let scratch = job.scratch("");
        job.finish(&scratch, "whole", "");
        let largest = files(&scratch, "whole").values().map(Vec::len).max().unwrap();
        // A block has 512 bytes or 1,024, by the shell.
        for blocks in [0, 1, 2, 4, 16].into_iter().filter(|blocks| blocks * 1024 < largest) {
            let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
            let mut command = crate::resume::after(&limit, &scratch, &job.line("out", job.resume));
            let outcome = crate::support::Outcome::from(command.output().unwrap());
            outcome.exits(2).says("free some space");
        }
        job.finish(&scratch, "out", job.resume);
        expect_same_job(&scratch, "whole", "out");
    }
}

#[test]
fn a_job_that_cannot_start_changes_nothing_and_one_that_can_replaces_all() {
    for job in JOBS {
        let scratch = job.scratch("");
        job.finish(&scratch, "whole", "");
        job.finish(&scratch, "out", "--seed 2");
        let before = files(&scratch, "out");
        job.configure(&scratch, "exec:./typo");
        for (folder, flags) in [("out", job.replace), ("out", job.resume), ("new", "")] {
            scratch.topseed(&job.line(folder, flags)).exits(2);
        }
        assert!(files(&scratch, "out") == before);
        assert!(!scratch.path("new").exists());
        job.configure(&scratch, &mock::bot(""));
        job.finish(&scratch, "out", job.replace);
        expect_same_job(&scratch, "whole", "out");
    }
}

#[test]
fn a_second_writer_is_refused_and_the_first_ends_whole() {
    for job in JOBS {
        let scratch = job.scratch("do=wait while=hold diary=diary");
        fs::create_dir(scratch.path("hold")).unwrap();
        let first = scratch.start(&job.line("out", ""));
        wait_until("it plays", || scratch.count("diary", "misbehaves") > 0);
        for flags in [job.resume, job.replace] {
            scratch.topseed(&job.line("out", flags)).exits(2).says("another topseed");
        }
        scratch.topseed("report out").exits(2);
        fs::remove_dir(scratch.path("hold")).unwrap();
        let first = first.outcome();
        fs::remove_file(scratch.path("diary")).unwrap();
        assert_eq!(job.finish(&scratch, "whole", "").code, first.code, "{first:?}");
        let games = |folder| {
            files(&scratch, folder).into_iter().filter(|file| file.0.ends_with("results.csv"))
        };
        assert!(games("out").eq(games("whole")));
    }
}

#[test]
fn no_file_of_the_user_is_replaced_or_removed() {
    const LIKE_OURS: [&str; 11] = [
        "notes.md",
        "report.md",
        "moves.csv",
        "choices.csv",
        "path.csv",
        "tune-config.json",
        "logs/rival.log",
        "logs/host.log",
        "logs/bot.log",
        "charts/tiles.svg",
        "charts/llr.svg",
    ];
    for job in JOBS {
        // The bot first writes to its log when it is dismissed.
        let scratch = job.scratch("do=chatter at=exit");
        job.finish(&scratch, "out", "");
        let own = files(&scratch, "out");
        for (number, name) in own.keys().enumerate() {
            let folder = format!("taken-{number}");
            scratch.write(&format!("{folder}/{name}"), "mine");
            let outcome = scratch.topseed(&job.line(&folder, job.replace));
            // A report does without this one.
            if name == "deals.csv" {
                outcome.exits(0);
                assert_eq!(scratch.read(&format!("{folder}/{name}")), "mine");
                continue;
            }
            outcome.exits(2);
            assert_eq!(files(&scratch, &folder), [(name.clone(), b"mine".into())].into());
        }
        let folders = own.keys().filter_map(|name| name.strip_suffix("run.json")).chain([""]);
        let mut added =
            Vec::from_iter(folders.flat_map(|up| LIKE_OURS.map(|name| format!("{up}{name}"))));
        added.retain(|name| !own.contains_key(name));
        added.iter().for_each(|name| scratch.write(&format!("out/{name}"), "mine"));
        for flags in [job.resume, job.replace] {
            // A name that the job may need is refused.
            let outcome = scratch.topseed(&job.line("out", flags));
            let is_in_the_way = |name: &String| outcome.stderr.contains(&format!("out/{name}:"));
            assert_eq!(outcome.code == Some(2), added.iter().any(is_in_the_way), "{outcome:?}");
            assert!(added.iter().all(|name| scratch.read(&format!("out/{name}")) == "mine"));
        }
    }
}

#[test]
fn an_agent_that_changed_in_a_file_that_its_command_does_not_name_is_refused() {
    for job in JOBS {
        let scratch = job.scratch("do=cheat while=edited");
        job.finish(&scratch, "out", "");
        let before = files(&scratch, "out");
        scratch.write("edited", "");
        scratch.topseed(&job.line("out", job.resume)).exits(2).says("bot");
        assert!(files(&scratch, "out") == before);
    }
}

#[test]
fn an_agent_that_never_repeats_itself_can_go_on() {
    for job in JOBS {
        let scratch = job.scratch("play=unseeded");
        job.finish(&scratch, "out", "");
        job.finish(&scratch, "out", job.resume);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_bot_outlives_a_job_that_is_killed() {
    for job in JOBS {
        let scratch = job.scratch("do=hang roll=roll children=yes diary=diary");
        let doomed = scratch.start(&job.line("out", ""));
        wait_until("it hangs", || scratch.count("diary", "misbehaves") > 0);
        drop(doomed);
        scratch.expect_no_survivor(3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn nor_does_a_bot_that_has_no_environment() {
    let scratch = JOBS[0].scratch("");
    let bot = mock::bot("do=hang roll=roll diary=diary").replace("exec:", "exec:env -i ");
    JOBS[0].configure(&scratch, &bot);
    let doomed = scratch.start(&JOBS[0].line("out", ""));
    wait_until("it hangs", || scratch.count("diary", "misbehaves") > 0);
    drop(doomed);
    scratch.expect_no_survivor(1);
}
