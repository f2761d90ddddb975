//! `topseed bisect`.

use serde_json::json;

use super::Project;

const BISECT: &str = "bisect c.toml --agent mine start..main --tolerance 150 --json";

/// A commit for each of these error rates of a tic-tac-toe player, the first tagged `start`. One
/// that is no rate can't play.
fn history(errors: &[&str]) -> (Project, Vec<String>) {
    let project = Project::empty();
    let commit = |(number, error)| {
        let agents = format!("[agents]\nmine = 'heuristic:error={error}'");
        project.write("c.toml", &format!("# {number}\ngame = 'tictactoe'\nopenings = 2\n{agents}"));
        project.commit()
    };
    let commits: Vec<_> = errors.iter().enumerate().map(commit).collect();
    project.git(&format!("tag start {}", commits[0]));
    (project, commits)
}

#[test]
fn the_first_of_two_drops_is_found_on_any_number_of_threads() {
    let (project, commits) = history(&["0.1", "0.1", "0.1", "0.7", "0.7", "1", "1"]);
    let [one, many] = [1, 3].map(|threads| {
        project.topseed(&format!("{BISECT} --threads {threads} --out ../{threads}")).exits(1).json()
    });
    assert_eq!((&one["commit"], &one["candidates"]), (&json!(commits[3]), &json!([commits[3]])));
    assert!(one["high"].as_f64().unwrap() < 0.0 && one["low"].is_f64(), "{one}");
    assert_eq!(one["commits"], many["commits"]);
    assert_eq!(project.0.path("1/charts/commits.svg").exists(), cfg!(feature = "charts"));
}

#[test]
fn without_a_drop_nobody_is_blamed() {
    let (project, _) = history(&["0.3", "0.3", "0.1"]);
    let bisected = project.topseed(BISECT).exits(0).json();
    assert_eq!((&bisected["commit"], &bisected["candidates"]), (&json!(null), &json!([])));
}

#[test]
fn a_commit_that_cannot_play_is_skipped_and_stays_a_candidate() {
    let (project, commits) = history(&["0.1", "0.1", "broken", "1", "1"]);
    let bisected = project.topseed(BISECT).exits(1).json();
    assert_eq!(
        (&bisected["commit"], &bisected["candidates"]),
        (&json!(null), &json!(commits[2..4]))
    );
    project.topseed(&BISECT.replace("..main", &format!("..{}", commits[2]))).exits(3);
    project.topseed(&BISECT.replace("start..", &format!("{}..", commits[2]))).exits(2);
    project.topseed(&BISECT.replace("start..main", "main..start")).exits(2);
}

#[test]
fn a_bisection_that_ran_out_of_games_resumes_to_the_same_end() {
    let (project, _) = history(&["0.1", "0.1", "0.1", "0.7", "0.7"]);
    let whole = project.topseed(&format!("{BISECT} --out ../whole")).exits(1).json();
    let open = project.topseed(&format!("{BISECT} --out ../parts --max-games 4")).exits(3).json();
    assert_eq!(open["candidates"].as_array().unwrap().len(), 4);
    project.topseed(&format!("{BISECT} --out ../parts")).exits(2).says("--resume");
    project.topseed(&format!("{BISECT} --out ../parts --resume --seed 9")).exits(2).says("`seed`");
    for flag in ["--resume", "--resume", "--overwrite"] {
        let again = project.topseed(&format!("{BISECT} --out ../parts {flag}")).exits(1).json();
        assert_eq!(again["commits"], whole["commits"]);
    }
}

#[test]
fn a_refereed_solo_agent_is_bisected_by_score() {
    let project = Project::new(super::READER);
    let commits = [100, 100, 10].map(|strength| project.commit_strength(strength));
    let command = "bisect topseed.toml --agent mine HEAD~2.. --tolerance 60% --json";
    let bisected = project.topseed(command).exits(1).json();
    assert_eq!((&bisected["commit"], &bisected["difference"]), (&json!(commits[2]), &json!(-90.0)));
}

#[cfg(unix)]
#[test]
fn workers_find_what_one_machine_finds() {
    let (project, _) = history(&["0.1", "0.1", "1"]);
    let [here, there] = ["--out ../here", "--out ../there --worker env --worker env"]
        .map(|flags| project.topseed(&format!("{BISECT} {flags}")).exits(1).json());
    assert_eq!(here["commits"], there["commits"]);
    assert!(project.0.snapshot("there").keys().any(|file| file.ends_with("workers.csv")));
}

#[test]
fn a_suite_is_blamed_on_the_earliest_drop_in_any_of_its_games() {
    let project = Project::empty();
    let commit = |agent| {
        let games = "game = ['connect4', 'tictactoe']\nopenings = 2";
        project.write("c.toml", &format!("{games}\n[agents]\nmine = '{agent}'"));
        project.commit()
    };
    let commits = ["minimax:depth=2", "minimax:depth=2", "random", "random"].map(commit);
    project.git(&format!("tag start {}", commits[0]));
    let bisected = project.topseed(&format!("{BISECT} --out ../out")).exits(1).json();
    assert_eq!(bisected["commit"], commits[2]);
    assert_eq!(bisected["tasks"].as_array().unwrap().len(), 2);
    let again = project.topseed(&format!("{BISECT} --out ../out --resume")).exits(1).json();
    assert_eq!(again, bisected);
    project.topseed(&BISECT.replace("..main", "..main~2")).exits(0);
}

#[cfg(unix)]
#[test]
fn a_worker_that_hides_a_drop_is_found_out() {
    let project = Project::new(super::READER);
    let both = "until [ -e ../box-a -a -e ../box-b ]; do sleep 0.01; done";
    let score = r#"own=$(eval "$1"); [ "$own$BOX" = 80b ] && own=900; echo $((own + $2 % 7))"#;
    project.write("referee.sh", &format!(": > ../box-$BOX; {both}; {score}"));
    for strength in [100, 80] {
        project.commit_strength(strength);
    }
    let workers = "--worker 'env BOX=a' --worker 'env BOX=b' --threads 1";
    let outcome = project.topseed(&format!("bisect topseed.toml --agent mine HEAD~1.. {workers}"));
    assert!(matches!(outcome.code, Some(1 | 3)), "{outcome:?}");
}
