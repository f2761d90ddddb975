//! The table of jobs. A new job joins every test of this folder with one row.

use std::collections::BTreeMap;

use crate::mock;
use crate::support::{Outcome, Scratch};

pub struct Job {
    pub name: &'static str,
    /// The value of `game` in `job.toml`, whose agents are `uct`, `rival` and the program `bot`.
    games: &'static str,
    /// It ends in the flag that names the folder.
    command: &'static str,
    /// The flags that go on with the job in the folder, and those that replace it.
    pub resume: &'static str,
    pub replace: &'static str,
}

const ONE: &str = "'tictactoe'";
const TWO: &str = "['tictactoe', 'connect4']";
/// In place of a game: inputs, solutions whose outputs are kept, and a scorer.
const CONTEST: &str = "";
const RUN: &str = "run job.toml --formats csv --out";
const LEAGUE: &str = "run job.toml --formats csv --budget 24 --out";
const CHECK: &str = "check job.toml --candidate bot --baseline rival --max-games 8 --out";
const BISECT: &str = "bisect job.toml --agent bot main~1..main --max-games 8 --out";
const COMMIT: &str = "check job.toml --candidate bot --baseline bot@main~1 --max-games 8 --out";
const BASELINE: &str = "check job.toml --gauntlet bot --update --against";

pub const JOBS: &[Job] = &[
    Job::new("run", ONE, RUN),
    Job::new("suite", TWO, RUN),
    Job::new("run with outputs", CONTEST, RUN),
    Job::new("league", ONE, LEAGUE),
    Job::new("suite league", TWO, LEAGUE),
    Job::new("tune", ONE, "tune job.toml --agent uct --budget 200 --out"),
    Job::new("check", ONE, CHECK),
    Job::new("suite check", TWO, CHECK),
    Job::new("check of a commit", ONE, COMMIT),
    Job::new("bisection of checks", ONE, BISECT),
    #[cfg(unix)]
    Job::new("run on workers", ONE, "run job.toml --formats csv --worker env --worker env --out"),
    Job { resume: "", replace: "", ..Job::new("baseline", ONE, BASELINE) },
    Job { resume: "", replace: "", ..Job::new("suite baseline", TWO, BASELINE) },
];

impl Job {
    const fn new(name: &'static str, games: &'static str, command: &'static str) -> Self {
        Self { name, games, command, resume: "--resume", replace: "--overwrite" }
    }

    /// A scratch folder with the job's config, in which the mock bot has these options.
    pub fn scratch(&self, bot_options: &str) -> Scratch {
        println!("the job: {}", self.name);
        let scratch = Scratch::new();
        self.configure(&scratch, &mock::bot(bot_options));
        scratch
    }

    pub fn configure(&self, scratch: &Scratch, bot: &str) {
        if self.games == CONTEST {
            return configure_contest(scratch, bot);
        }
        // A version runs in a checkout of its own.
        let absolute =
            |bot: String, key| bot.replace(key, &format!("{key}{}", scratch.path("").display()));
        let has_versions = [BISECT, COMMIT].contains(&self.command);
        let keys = [" while=", " diary=", " roll="].into_iter().filter(|_| has_versions);
        let bot = keys.fold(bot.to_owned(), absolute);
        let uct = "{ kind = 'mcts', simulations = 4, exploration = { min = 0.1, max = 3.0 } }";
        let agents = format!("[agents]\nuct = {uct}\nrival = 'random'\nbot = {bot:?}");
        let keys = format!("game = {}\ngames = 6\nmove_limit = '1h'", self.games);
        let config = format!("{keys}\n{agents}");
        match has_versions {
            true => scratch.commit_versions("job.toml", &[&config, &config]),
            false => scratch.write("job.toml", config),
        }
    }

    pub fn line(&self, folder: &str, flags: &str) -> String {
        format!("{} {folder} {flags} --threads 2", self.command)
    }

    /// Takes the job to its end, which for a check may be any verdict.
    #[track_caller]
    pub fn finish(&self, scratch: &Scratch, folder: &str, flags: &str) -> Outcome {
        let outcome = scratch.topseed(&self.line(folder, flags));
        let is_verdict = self.name.contains("check") && matches!(outcome.code, Some(1 | 3));
        if is_verdict { outcome } else { outcome.exits(0) }
    }

    /// Whether it is a league whose command has ended, so that repeating it would add games.
    pub fn has_spent_its_budget(&self, scratch: &Scratch, folder: &str) -> bool {
        let files = files(scratch, folder);
        let mut runs = files.iter().filter(|(name, _)| name.ends_with("run.json"));
        self.command == LEAGUE
            && files.contains_key("report.html")
            && runs.all(|(_, run)| !String::from_utf8_lossy(run).contains(r#""after""#))
    }
}

/// The agent `bot` is the mock solution with that bot's options.
fn configure_contest(scratch: &Scratch, bot: &str) {
    (0..3).for_each(|deal| scratch.write(&format!("in/{deal}"), (deal + 1).to_string()));
    let [bot, rival] =
        [bot, &mock::bot("")].map(|it| it.replace("' bot ", "' solution strength=2 "));
    let scorer = mock::referee("answer={output} as=stdout");
    let keys = "input = 'in/{deal}'\nkeep_outputs = true\ngame_limit = '1h'";
    let agents = format!("[agents]\nrival = {rival:?}\nbot = {bot:?}");
    scratch.write("job.toml", format!("referee = {scorer:?}\n{keys}\n{agents}"));
}

/// Every file of a folder that may not exist, by its path within.
pub fn files(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let all =
        if scratch.path(folder).exists() { scratch.snapshot(folder) } else { BTreeMap::new() };
    all.into_iter().map(|(path, bytes)| (path[folder.len() + 1..].into(), bytes)).collect()
}

/// Two folders have the same files, with the same games in them.
#[track_caller]
pub fn expect_same_job(scratch: &Scratch, expected: &str, actual: &str) {
    // A kill loses the last second's totals, and a time chart needs them.
    let is_steady = |name: &str| !name.ends_with("workers.csv") && !name.contains("charts/time.");
    let [expected, actual] = [expected, actual].map(|folder| {
        let mut files = files(scratch, folder);
        files.retain(|name, _| is_steady(name));
        files
    });
    assert_eq!(Vec::from_iter(actual.keys()), Vec::from_iter(expected.keys()));
    let lines = |bytes| -> Vec<String> {
        String::from_utf8_lossy(bytes)
            .lines()
            .filter(|line| is_steady(line))
            .map(Into::into)
            .collect()
    };
    let games = ["results.csv", "moves.csv", "choices.csv", "path.csv", ".txt", ".err"];
    for (name, bytes) in
        expected.iter().filter(|file| games.iter().any(|end| file.0.ends_with(end)))
    {
        assert_eq!(lines(&actual[name]), lines(bytes), "{name}");
    }
}
