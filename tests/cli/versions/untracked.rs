//! A version never plays, nor is built, with a default in place of an untracked file of today's. Its
//! logs and outputs are its own.

use super::Project;
use super::isolation::{SCRIPT, check, weakened, weakened_build};
use crate::support::{Outcome, TOPSEED};

#[test]
fn fresh_weights_are_no_stand_in_for_trained_ones_however_they_are_saved() {
    let scripts = [
        "[ -e NET ] || echo 010 > NET; cat NET > /dev/null",
        "[ -e NET ] || echo 010 > NET",
        "if [ -e NET ]; then cat NET > /dev/null; else echo 010 > $$; mv -T $$ NET; fi",
        "cat NET > /dev/null; echo 010 > NET",
        "if [ -e NET ]; then cat NET > /dev/null; fi; echo 010 >> NET",
    ];
    for (script, name) in scripts.iter().zip(["net.json", "net.bin", "models/net"].iter().cycle()) {
        let project =
            weakened(&format!("mkdir -p models; {}; echo 10", script.replace("NET", name)));
        project.write(name, "900\n");
        project.write_bot("echo 500");
        for _ in 0..2 {
            project.topseed(&format!("{} --threads 1", check())).exits(2).says(name);
        }
    }
}

#[test]
fn fresh_weights_are_no_stand_in_among_a_great_many_untracked_files() {
    let project = weakened("[ -e data/net ] || echo 10 > data/net; cat data/net");
    (0..1001).for_each(|number| project.write(&format!("data/{number}"), "1"));
    project.write("data/net", "90\n");
    project.topseed(&check()).exits(2).says("data/net");
}

#[test]
fn a_versions_output_and_its_scratch_files_may_differ_from_todays() {
    let scripts = [
        "[ -e out.csv ] || echo heading > out.csv; echo $$ >> out.csv",
        "echo $$ > out.csv; cat out.csv > /dev/null",
        "echo $$ > $$; mv -T $$ out.csv",
    ];
    for script in scripts {
        let project = weakened(&format!("{script}; cat strength.txt"));
        project.write("out.csv", "earlier games");
        for _ in 0..2 {
            project.topseed(&check()).exits(1);
        }
    }
}

#[test]
fn a_build_never_does_without_an_untracked_file_even_one_that_comes_after_it() {
    for look in ["cat local.mk > /dev/null", "[ -e local.mk ]"] {
        let temporary = "[ -e part.o ]; echo 1 > part.o; cat part.o > /dev/null; rm part.o";
        let project = weakened_build(&format!("{look}; {temporary}; cat strength.txt"));
        project.write("part.o", "");
        project.topseed(&check()).exits(1);
        project.write("local.mk", "FAST = 1");
        project.topseed(&check()).exits(2).says("local.mk");
    }
}

#[test]
fn without_a_trace_the_paths_in_all_the_code_that_a_version_reaches_are_checked() {
    let cases = [
        ("cat ROOT/strength.txt", 2),
        ("cat $HOME/project/strength.txt", 2),
        ("cd ~/project; cat strength.txt", 2),
        ("cd $HOME; cd project; cat strength.txt", 2),
        ("cat $BOT_FOLDER/strength.txt", 2),
        ("name=strength; cat ROOT/$name.txt", 2),
        ("cat ROOT/referee.sh > /dev/null; cat strength.txt", 1),
        ("cat target/net.bin", 2),
        ("cat target/*.bin", 2),
        ("cat ROOT/target/net.bin > /dev/null; cat strength.txt", 1),
        ("# Made by train.sh, from target/net.bin\ncat strength.txt", 1),
    ];
    for (script, code) in cases {
        let project = weakened(". ./inner.sh");
        project.write("inner.sh", &script.replace("ROOT", project.root().to_str().unwrap()));
        project
            .write("train.sh", &format!("cat {}/strength.txt net.bin", project.root().display()));
        project.commit_strength(100);
        project.write("strength.txt", "20");
        // This folder gets no link, like all on a system without access times.
        ["target/CACHEDIR.TAG", "target/net.bin"].iter().for_each(|file| project.write(file, "1"));
        let mut check = project.command(&check());
        check.env("BOT_FOLDER", project.root());
        check.env("TOPSEED_TRACE", "0").env("HOME", project.root().parent().unwrap());
        Outcome::from(check.output().unwrap()).exits(code);
    }
}

/// A tic-tac-toe bot that runs one script as it starts, and another each time that a game has ended.
fn lasting_bot(at_start: &str, at_end: &str) -> Project {
    let project = Project::empty();
    let hear = format!(r#"case $line in *'"end"'*) {at_end};; esac; printf '%s\n' "$line""#);
    let relay = format!("while read -r line; do {hear}; done | '{TOPSEED}' agent random");
    project.write_bot(&format!("{at_start}; {relay}"));
    project.write("topseed.toml", &format!("game = 'tictactoe'\n[agents]\nmine = {SCRIPT}"));
    project.commit();
    project
}

#[test]
fn a_file_that_is_written_after_each_game_is_refused_only_if_a_new_process_reads_it() {
    let (load, add) = ("[ ! -e f.txt ] || cat f.txt > /dev/null", "echo $$ >> f.txt");
    let cases = [
        (load, add, 2),
        (load, "echo $$ > f.txt", 2),
        ("[ -e f.txt ] || echo heading > f.txt", add, 0),
        ("[ -e f.txt ]", "echo $$ > f.txt", 0),
        (load, "[ -e f.txt ] || echo table > f.txt", 0),
    ];
    for (at_start, at_end, code) in cases {
        let project = lasting_bot(at_start, at_end);
        project.write("f.txt", "table\n");
        project.0.read("project/f.txt");
        let agents = "--agent old=mine@main --games 4 --threads 1 --formats none";
        project.topseed(&format!("run topseed.toml {agents}")).exits(code);
    }
}

#[test]
fn a_listing_of_regular_files_misses_the_weights_that_todays_agent_reads() {
    let project =
        weakened("cat $(find models -type f -name '*.json') /dev/null | grep . || echo 1");
    project.write("models/e10.json", "100");
    project.topseed(&check()).exits(2).says("e10.json");
}

#[test]
fn a_build_misses_what_makes_wildcard_would_find_but_not_new_code_or_what_compilers_leave() {
    let project = weakened_build("cat Makefile > /dev/null; [ -e old.d ]; cat strength.txt");
    project.write("Makefile", "-include $(wildcard *.mk $(EXTRA))\nbot: $(wildcard *.c)");
    project.commit_strength(100);
    project.write("strength.txt", "20");
    ["new.c", "old.d"].iter().for_each(|file| project.write(file, "1"));
    project.topseed(&check()).exits(1);
    project.write("local.mk", "FAST = 1");
    project.topseed(&check()).exits(2).says("local.mk");
}

#[test]
fn a_builds_default_is_no_stand_in_for_a_file_that_has_been_tuned_since() {
    let builds = [
        ("sh make.sh", "[ -e w.txt ] || cp default.txt w.txt", "w.txt"),
        ("test -e w.txt || echo 10 > w.txt", "", "w.txt"),
        ("sh make.sh", "cat code.c; [ -e w.json ] || echo 10 > w.json", "w.json"),
    ];
    for (trace, (build, script, file)) in builds.iter().flat_map(|&it| [("0", it), ("1", it)]) {
        let project = Project::new(&format!(
            "{{ kind = 'exec', command = 'cat {file}', build = '{build}' }}"
        ));
        project.write("make.sh", script);
        project.write("default.txt", "10");
        project.write("code.c", "");
        project.commit();
        let check = || {
            Outcome::from(project.command(&check()).env("TOPSEED_TRACE", trace).output().unwrap())
        };
        check().exits(0);
        project.write(file, "90");
        project.write("code.c", "Changed");
        check().exits(2).says(file);
    }
}

#[test]
fn a_build_gets_todays_env_file_and_can_neither_change_nor_keep_it() {
    let project = weakened_build("[ -e .env ] && . ./.env; echo $(($(cat strength.txt) * KEY))");
    for (key, strengths) in [(2, [200, 40]), (3, [300, 60])] {
        project.write(".env", &format!("KEY={key}"));
        assert_eq!(project.strengths("topseed.toml --agent mine@main"), strengths);
    }
    let project = weakened_build("echo KEY=0 > .env; echo 1");
    project.write(".env", "KEY=secret");
    let versions = "--candidate a=mine@main --baseline b=mine@main --max-games 2";
    project.topseed(&format!("check topseed.toml {versions}")).exits(3);
    assert_eq!(project.0.read("project/.env"), "KEY=secret");
}

#[test]
fn versions_share_no_folder_of_cargos() {
    let cached = "$CARGO_TARGET_DIR/bot";
    let make = format!("mkdir -p $CARGO_TARGET_DIR; [ -s {cached} ] || cp strength.txt {cached}");
    let project = weakened(&format!("{make}; cat {cached}"));
    let mut check = project.command(&format!("{} --threads 1", check()));
    Outcome::from(check.env("CARGO_TARGET_DIR", project.0.path("all")).output().unwrap()).exits(1);
}

#[test]
fn a_table_may_differ_once_todays_build_has_been_seen_to_make_it() {
    let build = "[ -e t.bin ] || expr $(cat strength.txt) + 0 > t.bin";
    let project =
        Project::new(&format!("{{ kind = 'exec', command = 'cat t.bin', build = '{build}' }}"));
    project.commit_strength(100);
    project.write("strength.txt", "20");
    project.write("t.bin", "20");
    project.topseed(&check()).exits(2).says("t.bin");
    std::fs::remove_file(project.root().join("t.bin")).unwrap();
    for _ in 0..2 {
        project.topseed(&check()).exits(1);
    }
}

#[test]
fn a_committed_program_that_make_may_take_for_up_to_date_is_refused() {
    let project = weakened_build("cat Makefile > /dev/null; [ -e bot ]; cat strength.txt");
    project.write("Makefile", "bot: bot.c");
    project.write("bot", "\x7fELF");
    project.commit();
    project.topseed(&check()).exits(2).says("git rm --cached");
}

#[test]
fn a_file_that_a_referee_hands_over_by_a_relative_path_is_refused() {
    let cases = [
        ("echo 50 > in$$; export F=in$$", "cat $F || echo 1", 2),
        ("echo 50 > in$$; export F=$PWD/in$$", "cat $F || echo 1", 0),
        ("read size < map.txt", "cat map.txt", 2),
        ("read move < move.txt || :", "echo 1 > move.txt; echo 50", 2),
        ("echo 1 > notes.txt", "echo 1 > notes.txt; echo 50", 0),
    ];
    for (referee, bot, code) in cases {
        let project = weakened(bot);
        project.write("referee.sh", &format!("{referee}; {}", super::REFEREE));
        project.write("map.txt", "50");
        project.commit();
        project.write("map.txt", "60");
        let run =
            project.topseed("run topseed.toml --agent old=mine@main --games 2 --formats none");
        assert_eq!(run.exits(code).stderr.contains("referee both use"), code == 2);
    }
}

#[test]
fn a_version_forgets_what_it_has_learnt_once_todays_agent_has() {
    let project = weakened("echo . >> memory.txt; expr $(wc -l < memory.txt) '*' 100");
    let strengths = || project.strengths("topseed.toml --agent mine@main --games 1 --threads 1");
    strengths();
    std::fs::remove_file(project.root().join("memory.txt")).unwrap();
    assert_eq!(strengths(), [100, 100]);
}

#[test]
fn a_build_that_is_interrupted_keeps_no_copy_of_a_secret() {
    let project = weakened_build("echo $PWD/inner/.env > ROOT/../copy; sleep 60");
    project.write("inner/notes.md", "");
    project.commit();
    project.write("inner/.env", "KEY=secret");
    let mut check = project.command(&check()).spawn().unwrap();
    let copy = || std::fs::read_to_string(project.0.path("copy")).unwrap_or_default();
    crate::mock::watch::wait_until("it builds", || copy().ends_with('\n'));
    assert!(std::path::Path::new(copy().trim()).exists());
    let id = rustix::process::Pid::from_child(&check);
    rustix::process::kill_process(id, rustix::process::Signal::TERM).unwrap();
    check.wait().unwrap();
    assert!(!std::path::Path::new(copy().trim()).exists());
}

#[test]
fn a_version_may_compile_its_own_python_modules() {
    let compile = "mkdir -p __pycache__; [ -e PYC ] || cp strength.txt PYC; cat PYC";
    let project = weakened(&compile.replace("PYC", "__pycache__/bot.cpython-312.pyc"));
    for _ in 0..2 {
        project.topseed(&format!("{} --threads 1", check())).exits(1);
    }
}

#[test]
fn without_a_trace_weights_that_todays_agent_saves_again_are_not_taken_for_a_log() {
    let project = lasting_bot("[ ! -e q.txt ] || cat q.txt > /dev/null", "echo $$ > q.txt");
    project.write("q.txt", "learnt");
    let mut run = project.command("run topseed.toml --agent old=mine@main --threads 1 --games 20");
    Outcome::from(run.env("TOPSEED_TRACE", "0").output().unwrap()).exits(2).says("q.txt");
}
