//! A version that would play with today's code, or without a file that it needs, is refused. One that
//! keeps to its checkout is not.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{CHECK, Project, READER};
use crate::support::{Outcome, TOPSEED};

const BISECT: &str = "bisect topseed.toml --agent mine HEAD~1.. --tolerance 40%";
const SCRIPT: &str = "'exec:sh bot.sh'";

fn check() -> String {
    format!("{CHECK} --baseline mine@main")
}

impl Project {
    fn root(&self) -> PathBuf {
        self.0.path("project").canonicalize().unwrap()
    }

    /// `ROOT` stands for the working tree.
    fn write_bot(&self, script: &str) {
        self.write("bot.sh", &script.replace("ROOT", self.root().to_str().unwrap()));
    }

    /// Puts a script outside the repository, where [`Self::on_path`] finds it.
    fn install(&self, name: &str, script: &str) {
        let path = format!("bin/{name}");
        self.0.write(&path, format!("#!/bin/sh\n{script}"));
        fs::set_permissions(self.0.path(&path), PermissionsExt::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    fn on_path(&self, arguments: &str) -> Outcome {
        let path = format!("{}:{}", self.0.path("bin").display(), std::env::var("PATH").unwrap());
        self.command(arguments).env("PATH", path).output().unwrap().into()
    }

    /// Runs a test with private mounts, if this machine has them, and then without.
    fn with_and_without_mounts(&self, test: impl Fn()) {
        test();
        self.install("unshare", "exit 1");
        test();
    }

    /// Runs a test while another thread keeps reading some files.
    fn while_reading(&self, files: &[&str], test: impl Fn() + Sync) {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    files.iter().for_each(|file| drop(fs::read(self.root().join(file))));
                    std::thread::sleep(Duration::from_millis(1));
                }
            });
            let result = scope.spawn(&test).join();
            is_over.store(true, Ordering::Relaxed);
            result.unwrap();
        });
    }
}

/// A project whose referee tells `bot.sh` the deal, and whose `strength.txt` has fallen since `main`.
fn weakened(script: &str) -> Project {
    let project = Project::new(SCRIPT);
    project.write("referee.sh", &format!("export DEAL=$3; {}", super::REFEREE));
    let game = "referee = 'sh referee.sh {agent} {seed} {deal}'\ngames = 12";
    project.write("topseed.toml", &format!("{game}\n[agents]\nmine = {SCRIPT}"));
    project.write_bot(script);
    project.commit_strength(100);
    project.write("strength.txt", "20");
    project
}

#[test]
fn a_read_of_todays_file_in_a_late_deal_is_refused_by_every_job() {
    let project = weakened("if [ $DEAL -lt 2 ]; then echo 100; else cat ROOT/strength.txt; fi");
    let refuses = |command: &str| drop(project.on_path(command).exits(2).says("strength.txt"));
    project.with_and_without_mounts(|| refuses(&format!("{} --history ../h.csv", check())));
    assert!(!project.0.path("h.csv").exists());
    for _ in 0..2 {
        refuses(&format!("{} --out ../check --resume", check()));
        refuses("run topseed.toml --agent old=mine@main --out ../run --resume");
    }
    let is_tainted = |row: &&std::collections::BTreeMap<String, String>| {
        row["agent"] == "old" && row["score"].parse::<f64>().unwrap() < 100.0
    };
    assert_eq!(project.0.rows("run/results.csv").iter().find(is_tainted), None);
    refuses("run topseed.toml --agent old=mine@main --focus old --budget 20 --out ../league");
    refuses(&format!("{} --worker env", check()));
    project.commit();
    refuses(BISECT);
}

#[test]
fn a_slow_version_that_reads_its_own_file_and_later_todays_is_refused() {
    let project = weakened("cat strength.txt > /dev/null; sleep 0.6; cat ROOT/strength.txt");
    project.on_path(&check()).exits(2).says("strength.txt");
}

#[test]
fn a_process_that_reads_todays_file_only_after_many_games_is_refused_in_a_suite() {
    let project = Project::empty();
    let count = r#"n=$((n + 1)); [ $n != 60 ] || cat ROOT/strength.txt > /dev/null"#;
    let relay = format!(r#"while read -r line; do {count}; printf '%s\n' "$line"; done"#);
    project.write_bot(&format!("{relay} | '{TOPSEED}' agent random"));
    let games = "game = ['tictactoe', 'connect4']";
    project.write("topseed.toml", &format!("{games}\n[agents]\nmine = {SCRIPT}"));
    project.commit_strength(100);
    project.write("strength.txt", "20");
    let check = "check topseed.toml --candidate mine --baseline mine@main --threads 1";
    project.with_and_without_mounts(|| drop(project.on_path(check).exits(2).says("strength.txt")));
}

#[test]
fn another_reader_hides_no_read_of_a_path_that_is_computed() {
    let project = weakened("cat $(dirname ROOT)/project/strength.txt");
    project.while_reading(&["strength.txt"], || {
        project.with_and_without_mounts(|| {
            project.on_path(&check()).exits(2).says("strength.txt");
        });
    });
}

#[test]
fn what_an_editor_or_the_referee_reads_is_not_held_against_a_version() {
    let project = weakened("cat strength.txt");
    project.write("referee.sh", &format!(". ./rules.sh; {}", super::REFEREE));
    ["README.md", "rules.sh"].iter().for_each(|file| project.write(file, "# Old"));
    project.commit_strength(100);
    ["README.md", "rules.sh"].iter().for_each(|file| project.write(file, "# New"));
    project.write("strength.txt", "20");
    project.while_reading(&["strength.txt", "README.md"], || {
        project.with_and_without_mounts(|| drop(project.on_path(&check()).exits(1)));
    });
}

#[test]
fn a_program_that_was_installed_by_hand_is_refused_once_its_source_has_changed() {
    let agents = ["'exec:mybot'", "'exec:mybot strength.txt'", SCRIPT];
    for agent in agents {
        let project = Project::new(agent);
        project.write_bot("exec mybot");
        project.install("mybot", "cat $1 /dev/null > /dev/null; echo 20");
        project.write("bot.c", "int strength = 100;");
        project.write("README.md", "A bot");
        project.commit_strength(100);
        project.write("README.md", "A good bot");
        project.on_path(&check()).exits(0);
        project.write("bot.c", "int strength = 20;");
        project.on_path(&check()).exits(2).says("bot.c");
        project.commit();
        project.on_path(BISECT).exits(2).says("bot.c");
    }
}

#[test]
fn a_version_never_plays_without_an_untracked_file_whatever_its_name_and_place() {
    let cases = [
        ("net-$((3 + 4)).bin", "net-7.bin"),
        (".weights", ".weights"),
        ("models/*.bin", "models/net.bin"),
        ("tracked/*.bin", "tracked/net.bin"),
        ("node_modules/@x/y/index.js", "node_modules/@x/y/index.js"),
        ("linked/net.bin", "../store/net.bin"),
        ("committed-link/net.bin", "../store/net.bin"),
    ];
    for (name, file) in cases {
        let project = Project::new(SCRIPT);
        project.write("tracked/notes.md", "");
        symlink("../store", project.root().join("committed-link")).unwrap();
        project.write_bot(&format!("mkdir -p models; : > models/log; cat {name} || echo 1"));
        project.commit();
        project.commit();
        project.write(file, "100");
        symlink("../store", project.root().join("linked")).unwrap();
        let first_part = name.split(['/', '$']).next().unwrap();
        for command in [&check(), &check(), BISECT] {
            project.topseed(command).exits(2).says("looks for").says(first_part);
        }
    }
}

#[test]
fn weights_are_missed_in_a_late_deal_and_also_once_they_are_committed() {
    let project = weakened("[ $DEAL -lt 2 ] && echo 100 || cat models/net.bin || echo 1");
    project.write(".gitignore", "/reports/\n*.bin");
    project.commit();
    project.write("models/net.bin", "100");
    project.topseed(&check()).exits(2).says("net.bin");
    project.write("models/README.md", "");
    for added in ["README.md", "net.bin"] {
        project.git(&format!("add --force models/{added}"));
        project.topseed(&check()).exits(2).says("net.bin");
    }
}

#[test]
fn a_version_may_lack_new_modules_and_make_its_own_logs_and_caches() {
    let own_files = "mkdir -p logs; date >> logs/bot.log; [ -s table ] || echo 1 > table";
    let project = weakened(&format!("{own_files}; [ ! -e book.txt ] || exit; cat strength.txt"));
    project.write_bot(&format!("{own_files}; . ./helper.sh"));
    project.write("helper.sh", "cat strength.txt");
    project.write("logs/earlier.log", "");
    project.write("book.txt", "");
    project.topseed(&check()).exits(2).says("book.txt");
    project.git("add book.txt");
    for _ in 0..2 {
        project.topseed(&check()).exits(1);
    }
}

#[test]
fn a_shared_model_is_no_part_of_a_version_though_a_decoy_has_its_name() {
    let project = Project::new(READER);
    let model = project.root().join("models/net.bin");
    let command = format!("sh built.txt {}", model.display());
    project.configure(&format!(
        "{{ kind = 'exec', command = '{command}', build = 'cp bot.sh built.txt' }}"
    ));
    project.write_bot("cat $1");
    project.commit();
    project.write("models/net.bin", "100");
    project.write_bot("echo 20");
    for _ in 0..2 {
        project.topseed(&check()).exits(1);
    }
}

#[test]
fn a_version_that_starts_with_both_its_own_file_and_todays_is_refused() {
    let project = Project::empty();
    project.write_bot(&format!("cat kind.txt >&2; exec '{TOPSEED}' agent $(cat ROOT/kind.txt)"));
    project.write("topseed.toml", &format!("game = 'tictactoe'\n[agents]\nmine = {SCRIPT}"));
    project.write("kind.txt", "mcts:simulations=9");
    project.commit();
    project.write("kind.txt", "random");
    let check = "check topseed.toml --candidate mine --baseline mine@main";
    project.with_and_without_mounts(|| drop(project.on_path(check).exits(2).says("kind.txt")));
}

#[test]
fn a_blank_database_is_no_stand_in_for_an_untracked_one() {
    let project = weakened(": >> book.db; [ -s book.db ] && cat strength.txt || echo 20");
    project.write("book.db", "many openings");
    for _ in 0..2 {
        project.topseed(&check()).exits(2).says("book.db");
    }
}

#[test]
fn a_blank_file_is_no_stand_in_for_one_that_todays_agent_reads_but_a_new_log_is() {
    for name in ["values.txt", "learnt/values.json"] {
        let load = format!("mkdir -p learnt; [ -e {name} ] || : > {name}; grep -q many {name}");
        let project = weakened(&format!("{load} && cat strength.txt || echo 20"));
        project.write(name, "many values");
        project.topseed(&check()).exits(2).says(name);
    }
    let project = weakened("echo . >> out.txt; cat strength.txt");
    project.write("out.txt", &"earlier games\n".repeat(1000));
    project.topseed(&check()).exits(1);
}

#[test]
fn a_missing_file_is_seen_among_a_great_many_untracked_ones() {
    let project = weakened("[ -e 999.txt ] && cat strength.txt || echo 20");
    (0..1000).for_each(|number| project.write(&format!("{number}.txt"), "1"));
    project.topseed(&check()).exits(2).says("999.txt");
}

#[test]
fn a_version_may_look_for_logs_and_the_files_of_editors() {
    let project = weakened("cat debug.log .DS_Store bot.sh~ > /dev/null 2>&1; cat strength.txt");
    ["debug.log", ".DS_Store", "bot.sh~"].iter().for_each(|file| project.write(file, "1"));
    project.topseed(&check()).exits(1);
}

#[test]
fn a_version_may_fill_its_cache_while_other_games_end() {
    let fill = "[ -e cache/$DEAL ] || { sleep 0.$((DEAL % 2 * 3)); : > cache/$DEAL; }";
    let project = weakened(&format!("{fill}; cat strength.txt"));
    (0..12).for_each(|deal| project.write(&format!("cache/{deal}"), ""));
    project.topseed("run topseed.toml --agent old=mine@main --formats none --threads 4").exits(0);
}

#[test]
fn a_changed_referee_that_fails_without_an_answer_is_not_taken_for_the_version() {
    let project = weakened("cat strength.txt");
    let referee = r#"points=$(eval "$1"); [ "$points" ] && echo "{\"scores\":[$points]}""#;
    project.write("referee.sh", referee);
    let run = "run topseed.toml --agent old=mine@main --games 40 --formats none --threads 4";
    project.with_and_without_mounts(|| drop(project.on_path(run).exits(0)));
}

#[test]
fn an_agent_that_is_no_program_has_a_checkout_without_decoys() {
    let project = weakened("cat strength.txt");
    project.topseed(&check()).exits(1);
    project.topseed("run --game tictactoe --agent random --agent random@main --games 2").exits(0);
    assert_eq!(project.checkouts(), 2);
}

#[test]
fn the_cache_may_be_in_the_working_tree() {
    let project = weakened("cat strength.txt");
    project.write("notes.txt", "");
    for _ in 0..2 {
        let mut check = project.command(&check());
        check.env("TOPSEED_CACHE", project.root().join("cache"));
        Outcome::from(check.output().unwrap()).exits(1);
    }
}
