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
pub const SCRIPT: &str = "'exec:sh bot.sh'";

pub fn check() -> String {
    format!("{CHECK} --baseline mine@main")
}

impl Project {
    pub fn root(&self) -> PathBuf {
        self.0.path("project").canonicalize().unwrap()
    }

    /// `ROOT` stands for the working tree.
    pub fn write_bot(&self, script: &str) {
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
pub fn weakened(script: &str) -> Project {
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
    refuses(&format!("{} --history ../h.csv", check()));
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
    project.on_path(check).exits(2).says("strength.txt");
}

#[test]
fn another_reader_hides_no_read_of_a_path_that_is_computed() {
    let project = weakened("cat $(dirname ROOT)/project/strength.txt");
    project.while_reading(&["strength.txt"], || {
        project.on_path(&check()).exits(2).says("strength.txt");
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
        project.on_path(&check()).exits(1);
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
    project.on_path(check).exits(2).says("kind.txt");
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
    project.on_path(run).exits(0);
}

#[test]
fn an_agent_that_is_no_program_shares_the_checkout_of_one_that_is() {
    let project = weakened("cat strength.txt");
    project.topseed(&check()).exits(1);
    project.topseed("run --game tictactoe --agent random --agent random@main --games 2").exits(0);
    assert_eq!(project.checkouts(), 1);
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

#[test]
fn one_read_of_a_file_that_others_open_all_the_time_is_refused() {
    let project = weakened("cat strength.txt; [ $DEAL != 37 ] || cat ROOT/strength.txt >&2");
    let run = "run topseed.toml --agent old=mine@main --games 40 --formats none";
    project.while_reading(&["strength.txt"], || {
        project.topseed(run).exits(2).says("strength.txt");
    });
}

#[test]
fn a_program_that_the_versions_own_code_starts_is_refused_once_its_source_has_changed() {
    let project = Project::new("'exec:sh bot.py'");
    project.write("bot.py", "mybot");
    project.write("engine.c", "int strength = 100;");
    project.commit();
    project.install("mybot", "echo 20");
    project.write("bot.py", "mybot # Reworded");
    project.on_path(&check()).exits(0);
    project.write("engine.c", "int strength = 20;");
    project.on_path(&check()).exits(2).says("engine.c").says("bin/mybot");

    // A program that is older than the commit was not made from later code.
    let program = fs::File::options().write(true).open(project.0.path("bin/mybot")).unwrap();
    program.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    drop(program);
    project.on_path(&check()).exits(0);
}

#[test]
fn a_library_that_pip_installed_from_the_project_is_refused_once_its_source_has_changed() {
    let project = Project::new("'exec:sh bot.py'");
    let library = project.0.path("env/lib/python3/site-packages");
    project.write("bot.py", &format!("cat {}/engine.so", library.display()));
    project.write("lib.rs", "const STRENGTH: u8 = 100;");
    project.commit();
    project.write("lib.rs", "const STRENGTH: u8 = 20;");
    let write = |name: &str, text: &str| {
        project.0.write(&format!("env/lib/python3/site-packages/{name}"), text);
    };
    write("engine.so", "20");
    write("engine.dist-info/RECORD", "engine.so,,");
    project.topseed(&check()).exits(0);
    write("engine.dist-info/direct_url.json", &format!("file://{}", project.root().display()));
    project.topseed(&check()).exits(2).says("lib.rs");
}

#[test]
fn an_installed_copy_of_a_changed_file_is_refused() {
    let project = weakened("cat ROOT/../share/strength.txt");
    project.0.write("share/strength.txt", "100");
    project.topseed(&check()).exits(0);
    project.0.write("share/strength.txt", "20");
    project.topseed(&check()).exits(2).says("share/strength.txt");
}

#[test]
fn a_server_that_runs_in_the_working_tree_is_refused_and_another_is_not() {
    for (folder, code) in [("project", 2), ("", 1)] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let project =
            weakened(&format!("bash -c ': <> /dev/tcp/127.0.0.1/{port}'; cat strength.txt"));
        let mut server = std::process::Command::new("sleep");
        server.arg("600").current_dir(project.0.path(folder));
        let mut server = server.stdin(std::os::fd::OwnedFd::from(listener)).spawn().unwrap();
        let outcome = project.topseed(&check());
        server.kill().and_then(|()| server.wait()).unwrap();
        let outcome = outcome.exits(code);
        assert_eq!(outcome.stderr.contains(&format!("port {port}")), code == 2);
    }
}

#[test]
fn a_version_never_plays_without_a_file_beside_the_project() {
    let project = weakened("[ -e ../models/net.bin ] && cat strength.txt || echo 20");
    project.0.write("models/net.bin", "1");
    project.topseed(&check()).exits(2).says("../models");

    let far = weakened("true");
    let name = far.0.path("").file_name().unwrap().to_str().unwrap().to_owned();
    far.write_bot(&format!("cat ../../{name}/net.bin || echo 20"));
    far.commit();
    far.0.write("net.bin", "100");
    far.topseed(&check()).exits(2).says("net.bin");
}

#[test]
fn another_working_tree_leaves_the_decoys_of_a_version_in_play() {
    let wait = "[ $DEAL = 0 ] || [ \"$OTHER\" ] || until [ -e ROOT/../go ]; do sleep 0.02; done";
    let look = "[ $DEAL = 0 ] || [ -e net.txt ]; cat strength.txt";
    let project = weakened(&format!("[ $DEAL = 0 ] || : > ROOT/../begun; {wait}; {look}"));
    project.git("clone -q . ../other");
    project.write("net.txt", "1");
    let flags = "--agent old=mine@main --formats none --threads 1";
    let mut first = project.command(&format!("run topseed.toml {flags}"));
    let first = first.stderr(std::process::Stdio::piped()).spawn().unwrap();
    while !project.0.path("begun").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let mut other = project.command(&format!("run ../other/topseed.toml {flags} --games 1"));
    Outcome::from(other.env("OTHER", "1").output().unwrap()).exits(0);
    project.0.write("go", "");
    Outcome::from(first.wait_with_output().unwrap()).exits(2).says("net.txt");
}

#[test]
fn without_a_trace_the_paths_in_a_versions_command_and_scripts_are_checked() {
    let untraced = |project: &Project| {
        Outcome::from(project.command(&check()).env("TOPSEED_TRACE", "0").output().unwrap())
    };
    untraced(&weakened("cat strength.txt")).exits(1);
    untraced(&weakened("cat ROOT/strength.txt")).exits(2).says("strength.txt");
    let project = Project::new("'exec:sh bot.sh --net=net.bin'");
    project.write_bot("echo 1");
    project.commit();
    project.write("net.bin", "100");
    untraced(&project).exits(2).says("net.bin");
}

#[test]
fn a_version_is_traced_for_root_in_a_container() {
    if !rustix::process::geteuid().is_root() {
        return;
    }
    let project = weakened("cat $(dirname ROOT)/project/strength.txt");
    let without_admin = format!("setpriv --bounding-set -sys_admin '{TOPSEED}' {}", check());
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &without_admin]).current_dir(project.root());
    shell.env("TOPSEED_CACHE", project.0.path("cache"));
    Outcome::from(shell.output().unwrap()).exits(2).says("strength.txt");
}

/// As `weakened`, for an agent that `bot.sh` builds.
pub fn weakened_build(script: &str) -> Project {
    let project = weakened(script);
    project
        .configure("{ kind = 'exec', command = 'cat built.txt', build = 'sh bot.sh > built.txt' }");
    project.commit_strength(100);
    project.write("strength.txt", "20");
    project
}

#[test]
fn a_build_that_reads_a_changed_file_of_the_working_tree_is_refused_and_not_kept() {
    let project = weakened_build("cat ROOT/strength.txt");
    for _ in 0..2 {
        project.topseed(&check()).exits(2).says("strength.txt");
    }
    project.write("strength.txt", "100");
    project.topseed(&check()).exits(0);
    project.write("strength.txt", "20");
    project.topseed(&check()).exits(1);
}

#[test]
fn a_builds_python_imports_the_versions_modules() {
    let project = weakened_build("python3 -B -c 'import net; print(net.STRENGTH)'");
    project.write("src/net.py", "STRENGTH = 100");
    project.commit();
    project.write("src/net.py", "STRENGTH = 20");
    let mut check = project.command(&check());
    Outcome::from(check.env("PYTHONPATH", project.root().join("src")).output().unwrap()).exits(1);
}

#[test]
fn a_traced_build_leaves_no_daemon() {
    let daemon = "setsid sh -c 'echo $$ > ROOT/../id; exec sleep 600' > /dev/null & ";
    let project = weakened_build(&format!("{daemon} until [ -s ROOT/../id ]; do :; done; echo 1"));
    let versions = "--candidate a=mine@main --baseline b=mine@main --max-games 2";
    project.topseed(&format!("check topseed.toml {versions}")).exits(3);
    let command = fs::read(format!("/proc/{}/cmdline", project.0.read("id").trim()));
    assert!(command.unwrap_or_default().is_empty());
}

#[test]
fn a_library_that_every_build_installs_in_one_place_is_refused_once_its_source_has_changed() {
    let project = Project::new("{ kind = 'exec', command = 'sh built.txt', build = 'sh make.sh' }");
    project.write_bot("cat ROOT/../engine.so");
    project.write("make.sh", "cp bot.sh built.txt; tail -n 1 lib.c > engine.so; cp engine.so $TO");
    project.write("lib.c", "// Strength\n100");
    project.commit();
    project.write("lib.c", "// Strength\n20");
    let mut check = project.command(&check());
    Outcome::from(check.env("TO", project.0.path("")).output().unwrap()).exits(2).says("lib.c");
}

#[test]
fn classes_that_were_compiled_by_hand_are_refused_once_their_source_has_changed() {
    let project = Project::new("'exec:sh bot.py'");
    project.write("bot.py", &format!("cat {}/out/Bot.class", project.root().display()));
    project.write("Bot.java", "int strength = 100;");
    project.commit();
    project.write("Bot.java", "int strength = 20;");
    project.write("out/Bot.class", "20");
    project.topseed(&check()).exits(2).says("Bot.java");
}

#[test]
fn weights_that_lay_untracked_at_a_commit_are_still_missed_once_they_are_added() {
    let project = weakened("cat net.bin || echo 20");
    project.write("net.bin", "100");
    // A commit's time is in whole seconds.
    std::thread::sleep(Duration::from_millis(1100));
    project.git("commit -qam later");
    project.write_bot("echo 20");
    project.git("add net.bin");
    project.topseed(&check()).exits(2).says("net.bin");
}

#[test]
fn a_version_shares_an_untracked_env_file_but_not_one_that_a_later_commit_adds() {
    let project = weakened("[ ! -e .env ] || . ./.env; echo $(($(cat strength.txt) * ${KEY:-0}))");
    project.write(".env", "KEY=2");
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [200, 40]);
    project.git("add .env");
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [40, 0]);
}

#[test]
fn a_file_that_a_version_puts_in_place_of_a_decoy_is_judged_alike_by_every_command() {
    for (table, code) in [("many values", 1), ("many others", 2), ("", 2)] {
        let save = format!("[ -e t.dat ] || {{ echo {table} > $$; mv $$ t.dat; }}");
        let project =
            weakened(&format!("{save}; grep -q many t.dat && cat strength.txt || echo 20"));
        project.write("t.dat", "many values\n");
        for _ in 0..2 {
            project.topseed(&check()).exits(code);
        }
    }
}

#[test]
fn a_version_may_remove_an_untracked_folder_and_fill_it_again() {
    let rmtree = "python3 -c 'import shutil, sys; shutil.rmtree(sys.argv[1])'";
    for (remove, folder) in [("rm -r", "work"), (rmtree, "work"), (rmtree, "work/inner")] {
        let fill = format!("mkdir {folder}; cp strength.txt {folder}; cat {folder}/strength.txt");
        let project = weakened(&format!("{remove} {folder} || exit; {fill}"));
        project.write(&format!("{folder}/strength.txt"), "20");
        assert_eq!(
            project.strengths("topseed.toml --agent mine@main --threads 1 --games 2"),
            [100, 20]
        );
    }
}

#[test]
fn a_command_that_starts_trips_no_decoy_of_another_in_a_cache_in_the_working_tree() {
    let wait = "[ \"$OTHER\" ] || until [ -e ROOT/../go ]; do sleep 0.02; done";
    let project = weakened(&format!("[ $DEAL = 0 ] || {{ : > ROOT/../begun; {wait}; }}; echo 1"));
    project.write("plot.py", "");
    let run = |folder: &str| {
        let flags = format!("--agent old=mine@main --formats none --out ../{folder}");
        let mut run = project.command(&format!("run topseed.toml {flags}"));
        run.env("TOPSEED_CACHE", project.root().join("cache"));
        run
    };
    let first = run("first").spawn().unwrap();
    crate::mock::watch::wait_until("it plays", || project.0.path("begun").exists());
    let other = run("other").env("OTHER", "1").output().unwrap();
    project.0.write("go", "");
    for output in [first.wait_with_output().unwrap(), other] {
        Outcome::from(output).exits(0);
    }
}

#[test]
fn a_versions_script_finds_the_virtual_environment_unless_uv_would_change_it() {
    let project =
        weakened("[ ! -e .venv ] || . .venv/activate; echo $(($(cat strength.txt) * ON))");
    project.write(".venv/pyvenv.cfg", "");
    project.write(".venv/CACHEDIR.TAG", "");
    project.write(".venv/activate", "ON=1");
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [100, 20]);

    let project = weakened("mkdir -p .venv; cp strength.txt .venv/pyvenv.cfg; cat strength.txt");
    ["uv.lock", ".venv/pyvenv.cfg"].iter().for_each(|file| project.write(file, ""));
    let versions = "--candidate a=mine@main --baseline b=mine@main --max-games 2";
    project.topseed(&format!("check topseed.toml {versions}")).exits(3);
    assert_eq!(project.0.read("project/.venv/pyvenv.cfg"), "");
}

#[test]
fn a_version_never_plays_without_a_program_in_the_folder_of_a_build_tool() {
    let project = Project::new("'exec:sh bot.py'");
    project.write("bot.py", "sh target/engine || echo 1");
    project.commit();
    project.write("target/CACHEDIR.TAG", "");
    project.write("target/engine", "echo 20");
    project.topseed(&check()).exits(2).says("target");
}

#[test]
fn a_version_may_take_a_while_to_make_its_table() {
    let project = weakened("[ -e t.dat ] || { sleep 0.6; echo 1 > t.dat; }; cat strength.txt");
    project.write("t.dat", "1\n");
    project.topseed(&check()).exits(1);
}
