//! Agents from git: `build`, `NAME@REV` and the cache.

mod bisect;
#[cfg(target_os = "linux")]
mod isolation;
#[cfg(target_os = "linux")]
mod untracked;
mod workflow;

use std::fs;
use std::process::Command;

use crate::mock::referee;
use crate::support::{Outcome, Scratch};

/// A solo game, in which the agent scores about what its `strength.txt` says.
const REFEREE: &str = r#"echo "{\"scores\":[$(( $(eval "$1") + $2 % 7 ))]}""#;

/// A repository in `project/`, with a cache beside it.
pub struct Project(pub Scratch);

impl Project {
    pub fn empty() -> Self {
        let project = Self(Scratch::new());
        fs::create_dir(project.0.path("project")).unwrap();
        project.git("init -q -b main");
        project
    }

    /// `agent` is the config's value of `mine`.
    pub fn new(agent: &str) -> Self {
        let project = Self::empty();
        project.write("referee.sh", REFEREE);
        project.write(".gitignore", "/reports/\n/built.txt\n");
        project.configure(agent);
        project
    }

    fn configure(&self, agent: &str) {
        let game = "referee = 'sh referee.sh {agent} {seed}'\ngames = 4";
        self.write("topseed.toml", &format!("{game}\n[agents]\nmine = {agent}\n"));
    }

    pub fn write(&self, path: &str, text: &str) {
        self.0.write(&format!("project/{path}"), text);
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(["-c", "protocol.file.allow=always"]).args(shell_words::split(arguments).unwrap());
        let output = git.current_dir(self.0.path("project")).output().unwrap();
        Outcome::from(output).exits(0).stdout.trim().into()
    }

    /// Commits everything, and returns the hash.
    pub fn commit(&self) -> String {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
        self.git("rev-parse HEAD")
    }

    pub fn commit_strength(&self, strength: u32) -> String {
        self.write("strength.txt", &strength.to_string());
        self.commit()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.current_dir(self.0.path("project"));
        command
    }

    #[track_caller]
    pub fn topseed(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// Each agent's mean, less what the referee adds to it.
    #[track_caller]
    fn strengths(&self, flags: &str) -> Vec<u32> {
        let summary = self.topseed(&format!("run {flags} --formats none --json")).exits(0).json();
        let means = summary["standings"].as_array().unwrap().iter();
        means.map(|standing| standing["mean"].as_f64().unwrap() as u32 / 10 * 10).collect()
    }

    fn checkouts(&self) -> usize {
        let entries = fs::read_dir(self.0.path("cache/versions")).unwrap();
        entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count()
    }
}

const READER: &str = "'exec:cat strength.txt'";
/// Notes each build in a file outside the repository.
fn builder(project: &Project) -> String {
    let note = format!("echo built >> {}", project.0.path("builds").display());
    format!(
        "{{ kind = 'exec', command = 'cat built.txt', build = ['cp strength.txt built.txt', '{note}'] }}"
    )
}

const CHECK: &str = "check topseed.toml --candidate mine --tolerance 40%";

#[test]
fn a_version_reads_its_own_files_and_the_repository_is_left_as_it_was() {
    let project = Project::new(READER);
    project.commit_strength(100);
    project.write("strength.txt", "20");
    let state =
        || ["status --porcelain", "worktree list", "ls-files --stage"].map(|ask| project.git(ask));
    let before = state();
    project.topseed(&format!("{CHECK} --baseline mine@main")).exits(1);
    assert_eq!(state(), before);
    project.write("strength.txt", "100");
    let alike = project.topseed(&format!("{CHECK} --baseline mine@main --json")).exits(0).json();
    assert!(alike["checks"][0]["notices"].to_string().contains("played-alike"));
}

#[test]
fn a_version_is_as_its_config_was_and_never_reads_todays_files_by_an_absolute_path() {
    let project = Project::new(READER);
    let absolute = project.0.path("project").canonicalize().unwrap().join("strength.txt");
    project.configure(&format!("'exec:cat {}'", absolute.display()));
    project.commit_strength(100);
    project.configure("'exec:echo 50'");
    project.commit_strength(20);
    assert_eq!(project.strengths("topseed.toml --agent old=mine@HEAD~1"), [100, 50]);
}

#[test]
fn each_content_is_built_once_even_by_two_commands_and_the_working_tree_every_time() {
    let project = Project::new(READER);
    project.configure(&builder(&project));
    project.commit_strength(100);
    project.commit();
    let run = |revision| {
        let command = format!(
            "check topseed.toml --candidate a=mine@{revision} --baseline b=mine@{revision} --max-games 2"
        );
        project.command(&command).spawn().unwrap()
    };
    for child in [run("HEAD"), run("HEAD~1")] {
        Outcome::from(child.wait_with_output().unwrap()).exits(3);
    }
    assert_eq!(project.0.read("builds").lines().count(), 1);
    for strength in [20, 50] {
        project.write("strength.txt", &strength.to_string());
        assert_eq!(project.strengths("topseed.toml --agent mine@main"), [100, strength]);
    }
    assert_eq!(project.0.read("builds").lines().count(), 3);
}

#[test]
fn a_version_that_was_built_by_hand_takes_todays_build_and_no_other_does() {
    let agent = |build| format!("{{ kind = 'exec', command = './built.txt', build = '{build}' }}");
    let project = Project::new("'exec:./built.txt'");
    project.write("bot.sh", "#!/bin/sh\necho 100");
    project.commit();
    project.write("bot.sh", "#!/bin/sh\necho 20");
    project.configure(&agent("install bot.sh built.txt"));
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [100, 20]);

    let project = Project::new(READER);
    project.commit_strength(100);
    project.configure(
        "{ kind = 'exec', command = 'cat strength.txt', build = 'echo 20 > strength.txt' }",
    );
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [100, 20]);
}

#[test]
fn a_league_keeps_each_versions_commit_and_builds_it_again_from_that() {
    let project = Project::new(READER);
    project.configure(&builder(&project));
    let first = project.commit_strength(100);
    let league = "topseed.toml --resume --out ../league";
    project.strengths(&format!("{league} --agent v1=mine@HEAD"));
    assert_eq!(
        project.0.json("league/run.json")["config"]["agents"][1]["version"]["commit"],
        first
    );
    project.write("notes.md", "the same strength");
    project.commit();
    project
        .topseed(&format!("run {league} --agent v1=mine@HEAD"))
        .exits(2)
        .says("`v1` has changed");
    fs::remove_dir_all(project.0.path("cache")).unwrap();
    assert_eq!(
        project.strengths("--resume --out ../league --games 6 --agent v2=mine@HEAD"),
        [100; 3]
    );
}

#[test]
fn a_built_in_agent_and_a_suite_take_the_options_of_their_revision() {
    let project = Project::empty();
    let config = |agent| format!("game = ['tictactoe', 'connect4']\n[agents]\n'a@b' = '{agent}'");
    project.write("c.toml", &config("mcts:simulations=40"));
    project.commit();
    project.write("c.toml", &config("random"));
    project.topseed("check c.toml --candidate a@b --baseline a@b@main --tolerance 200").exits(1);
}

#[test]
fn a_submodule_is_at_the_commit_that_the_version_names() {
    let library = Project::empty();
    library.commit_strength(100);
    let project = Project::new("'exec:cat library/strength.txt'");
    project.git(&format!("submodule add -q {} library", library.0.path("project").display()));
    project.commit();
    project.write("library/strength.txt", "20");
    project.git("-C library commit -qam weaker");
    project.commit();
    assert_eq!(project.strengths("topseed.toml --agent mine@HEAD~1"), [100, 20]);
    project.git("submodule deinit -q library");
    project
        .topseed("check topseed.toml --candidate mine@HEAD --baseline mine@HEAD~1 --tolerance 40%")
        .exits(1);
}

#[test]
fn what_cannot_be_built_or_found_is_refused_with_its_fix() {
    let project =
        Project::new("{ kind = 'exec', command = 'echo 1', build = 'echo no compiler; false' }");
    project.commit();
    project.topseed(&format!("{CHECK} --baseline mine@main")).exits(2).says("no compiler");
    project.configure(READER);
    project.commit_strength(100);
    project.topseed(&format!("{CHECK} --baseline mine@HEAD~1")).exits(2).says("no compiler");
    assert_eq!(project.checkouts(), 0);
    project.topseed(&format!("{CHECK} --baseline mine@mian")).exits(2).says("`mian`");
    project.topseed(&format!("{CHECK} --baseline mine@--all")).exits(2).says("no revision");
    project
        .git(&format!("clone -q --depth 1 file://{} shallow", project.0.path("project").display()));
    let in_clone = "check shallow/topseed.toml --candidate mine --baseline mine@HEAD~1";
    project.topseed(in_clone).exits(2).says("--unshallow");

    let plain = Scratch::new();
    let game = referee("agent={agent}");
    plain.write("c.toml", format!("referee = {game:?}\n[agents]\nmine = 'exec:p 1'"));
    plain.topseed("check c.toml --candidate mine --baseline mine@main").exits(2).says("git init");
}

#[test]
fn the_cache_drops_what_was_used_longest_ago() {
    let project = Project::new(READER);
    let commits = [10, 20, 30].map(|strength| {
        project.write("weights.bin", &"w".repeat(900_000));
        project.commit_strength(strength)
    });
    let has = |strength: &str| {
        let entries = fs::read_dir(project.0.path("cache/versions")).unwrap();
        let mut files = entries
            .map(|entry| fs::read_to_string(entry.unwrap().path().join("tree/strength.txt")));
        files.any(|text| text.is_ok_and(|text| text == strength))
    };
    for commit in [0, 1, 0, 2].map(|index| &commits[index]) {
        let mut run = project.command(&format!("{CHECK} --baseline mine@{commit} --max-games 2"));
        Outcome::from(run.env("TOPSEED_CACHE_MB", "2").output().unwrap()).exits(3);
    }
    assert_eq!(["10", "20", "30"].map(has), [true, false, true]);
}

#[test]
fn no_link_path_or_build_leads_a_version_to_todays_files() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(READER);
    let outside = project.0.path("").canonicalize().unwrap();
    symlink(outside.join("project"), outside.join("alias")).unwrap();
    symlink(outside.join("project/strength.txt"), outside.join("project/link.txt")).unwrap();
    project.write("bin/bot", "#!/bin/sh\ncat \"${0%/*}/../strength.txt\"");
    fs::set_permissions(outside.join("project/bin/bot"), PermissionsExt::from_mode(0o755)).unwrap();
    let outside = outside.display();
    let shared = format!(
        "{{ kind = 'exec', command = 'cat {outside}/out', build = 'cp strength.txt {outside}/out' }}"
    );
    let install = format!("mkdir -p {outside}/tools; cp bin/bot {outside}/tools/installed");
    let shared = format!(
        "{shared}\ninstalled = {{ kind = 'exec', command = 'installed', build = '{install}' }}"
    );
    project.configure(&format!("'exec:cat link.txt'\nalias = 'exec:cat {outside}/alias/strength.txt'\nfound = 'exec:bot'\nshared = {shared}"));
    project.commit_strength(100);
    project.write("strength.txt", "20");
    for (agent, code) in [("mine", 1), ("alias", 1), ("found", 1), ("shared", 2), ("installed", 2)]
    {
        let mut check = project.command(&format!(
            "check topseed.toml --candidate {agent} --baseline {agent}@main --tolerance 40%"
        ));
        check.env(
            "PATH",
            format!("{outside}/project/bin:{outside}/tools:{}", std::env::var("PATH").unwrap()),
        );
        let outcome = Outcome::from(check.output().unwrap()).exits(code);
        assert_eq!(outcome.stderr.contains("outside its checkout"), code == 2);
    }
}

#[test]
fn a_replay_and_a_history_are_of_the_version_that_played() {
    let project = Project::new(READER);
    let old = project.commit_strength(100);
    project.commit_strength(20);
    let agents = "--candidate v=mine@HEAD~1 --baseline mine --max-games 4";
    project
        .topseed(&format!("check topseed.toml {agents} --out ../out --history ../h.csv"))
        .exits(3);
    assert_eq!(project.0.rows("h.csv")[0]["label"], old);
    let line = project.topseed("replay ../out 0").exits(0).stdout;
    let replayed =
        Command::new("sh").args(["-c", &line]).current_dir(project.0.path("project")).output();
    let score = &Outcome::from(replayed.unwrap()).json()["scores"][0];
    assert_eq!(score.to_string(), project.0.rows("out/results.csv")[0]["score"]);
}

#[test]
fn a_league_grows_by_one_version_for_each_commit() {
    let project = Project::new("'exec:cat strength.txt'\nrival = 'exec:echo 10'");
    for (strength, expected) in [(50, &["v50", "rival"][..]), (100, &["v100", "v50", "rival"])] {
        project.commit_strength(strength);
        let version = format!("--agent v{strength}=mine@HEAD --focus v{strength} --budget 12");
        let league =
            format!("run topseed.toml --resume --out ../league {version} --formats none --json");
        let summary = project.topseed(&league).exits(0).json();
        let standings = summary["standings"].as_array().unwrap().iter();
        assert_eq!(
            Vec::from_iter(standings.map(|standing| standing["agent"].as_str().unwrap())),
            expected
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_version_that_reads_a_changed_file_of_the_working_tree_is_refused() {
    use crate::support::TOPSEED;

    let project = Project::new(READER);
    let root = project.0.path("project").canonicalize().unwrap().display().to_string();
    project.write("inner.sh", &format!("cd {root}; cat strength.txt"));
    project.0.write("outer.sh", "cat \"${0%/*}/project/strength.txt\"");
    let agents = format!(
        "'exec:sh inner.sh'\nouter = 'exec:sh {root}/../outer.sh'\n\
         string = \"exec:sh -c 'cat {root}/strength.txt'\"\nbot = {:?}",
        format!("exec:sh -c \"exec '{TOPSEED}' agent $(cat {root}/kind.txt)\"")
    );
    project.configure(&agents);
    project.write("kind.txt", "mcts:simulations=9");
    project.commit_strength(100);
    let check = |agent| format!("check topseed.toml --candidate {agent} --baseline {agent}@main");
    project.write("inner.sh", "# Reworded\ncat strength.txt");
    project.topseed(&format!("{} --tolerance 40%", check("mine"))).exits(0);
    project.write("strength.txt", "20");
    for agent in ["mine", "outer", "string"] {
        project.topseed(&check(agent)).exits(2).says("strength.txt");
    }
    project.write("kind.txt", "random");
    project.topseed(&format!("{} --game tictactoe", check("bot"))).exits(2).says("kind.txt");
    project.commit();
    project.topseed("bisect topseed.toml --agent mine HEAD~1..").exits(2).says("strength.txt");
    project.topseed("run topseed.toml --agent mine@HEAD~1").exits(2).says("strength.txt");
}

#[test]
fn a_referee_may_read_the_changed_file_of_which_a_version_reads_its_own() {
    let project = Project::new(READER);
    project.write("referee.sh", &format!("cat strength.txt > /dev/null; {REFEREE}"));
    project.commit_strength(100);
    project.write("strength.txt", "100\n");
    project.topseed(&format!("{CHECK} --baseline mine@main")).exits(0);
}

/// A project whose `bot.sh` scores 1 without `models/net.bin`, which git doesn't have, and has been
/// made weaker since `main`. `ROOT` stands for the working tree.
fn with_untracked_model(agent: &str, model: &str) -> Project {
    let project = Project::new(READER);
    let root = project.0.path("project").canonicalize().unwrap().display().to_string();
    let bot = |divisor| format!("echo $(( $(cat {model} || echo {divisor}) / {divisor} ))");
    project.configure(&agent.replace("ROOT", &root));
    project.write("bot.sh", &bot(1).replace("ROOT", &root));
    project.commit();
    project.write("models/net.bin", "100");
    project.write("bot.sh", &bot(5).replace("ROOT", &root));
    project
}

#[cfg(target_os = "linux")]
#[test]
fn a_version_never_plays_without_an_untracked_file_that_it_needs() {
    let check = format!("{CHECK} --baseline mine@main");
    for (agent, model) in
        [("'exec:sh bot.sh models/net.bin'", "$1"), ("'exec:sh bot.sh'", "models/net.bin")]
    {
        with_untracked_model(agent, model).topseed(&check).exits(2).says("models/net.bin");
    }
    let past = with_untracked_model("'exec:sh bot.sh ./models/net.bin'", "$1");
    past.git("commit -qam weaker");
    past.topseed("bisect topseed.toml --agent mine HEAD~1..").exits(2).says("models/net.bin");
    with_untracked_model("'exec:sh bot.sh'", "ROOT/models/net.bin").topseed(&check).exits(1);
    let unread = with_untracked_model("'exec:sh bot.sh models/net.bin'", "strength.txt");
    unread.commit_strength(100);
    unread.git("rm -q --cached models/net.bin");
    unread.git("commit -qm untrack");
    unread.topseed(&check).exits(0);
}

#[test]
fn absolute_paths_lead_to_what_a_versions_build_made_and_else_to_a_shared_model() {
    let agent = "{ kind = 'exec', command = 'sh ROOT/built.txt ROOT/models/net.bin', build = 'cp bot.sh built.txt' }";
    let project = with_untracked_model(agent, "$1");
    for games in [4, 6] {
        let run = format!("topseed.toml --agent mine@main --games {games} --resume --out ../out");
        assert_eq!(project.strengths(&run), [100, 20]);
    }
    project.topseed(&format!("{CHECK} --baseline mine@main --worker env")).exits(1);
}

#[test]
fn a_version_shares_the_virtual_environment_of_the_working_tree() {
    let project = Project::new("'exec:env/bin/python strength.txt'");
    project.commit_strength(100);
    project.write("env/pyvenv.cfg", "");
    fs::create_dir(project.0.path("project/env/bin")).unwrap();
    project.write("env/bin/python", "#!/bin/sh\ncat $1");
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    fs::set_permissions(project.0.path("project/env/bin/python"), mode).unwrap();
    project.write("strength.txt", "20");
    for games in [4, 6] {
        let run = format!("topseed.toml --agent mine@main --games {games} --resume --out ../out");
        assert_eq!(project.strengths(&run), [100, 20]);
    }
}

#[test]
fn a_version_is_given_todays_inputs_though_they_have_changed() {
    let project = Project::empty();
    project.write("referee.sh", r#"eval "$1" < $2"#);
    let game = "referee = 'sh referee.sh {agent} {input}'\ninput = 'in/{deal}.txt'\ngames = 2";
    project.write("topseed.toml", &format!("{game}\n[agents]\nmine = 'exec:cat'"));
    project.write("in/0.txt", "10");
    project.write("in/1.txt", "50");
    project.commit();
    project.write("in/0.txt", "50");
    assert_eq!(project.strengths("topseed.toml --agent mine@main"), [50, 50]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_version_never_plays_without_its_node_packages() {
    let project = Project::new("'exec:sh bot.sh'");
    project.write("package.json", r#"{"dependencies": {"net": "1"}}"#);
    project.write("bot.sh", "cat node_modules/*/*.json || echo 1");
    project.commit();
    project.write("node_modules/net/package.json", "100");
    project.topseed(&format!("{CHECK} --baseline mine@main")).exits(2).says("node_modules");
}

#[cfg(target_os = "linux")]
#[test]
fn another_reader_of_a_changed_file_neither_hides_a_versions_read_nor_counts_as_one() {
    use std::sync::atomic::{AtomicBool, Ordering};

    let project = Project::new("'exec:cat strength.txt'\nleaky = 'exec:sh bot.sh'");
    let file = project.0.path("project").canonicalize().unwrap().join("strength.txt");
    project.write("bot.sh", &format!("cat {}", file.display()));
    project.commit_strength(100);
    project.write("strength.txt", "20");
    let is_over = AtomicBool::new(false);
    let codes = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                let _ = fs::read(&file);
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let codes = ["mine", "leaky"].map(|agent| {
            let check = CHECK.replace("mine", agent);
            project.topseed(&format!("{check} --baseline {agent}@main")).code
        });
        is_over.store(true, Ordering::Relaxed);
        codes
    });
    assert_eq!(codes, [Some(1), Some(2)]);
}
