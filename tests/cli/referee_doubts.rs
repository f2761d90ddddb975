//! Referees whose output could be misread, or blamed on the wrong agent.

use crate::mock;
use crate::referee::{DUEL, SOLO, run};
use crate::support::{Outcome, Scratch};

fn codes(outcome: &Outcome) -> Vec<String> {
    let warnings = outcome.json()["warnings"].as_array().unwrap().clone();
    warnings.iter().map(|warning| warning["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_solutions_own_score_is_not_taken_for_the_scorers() {
    let scratch = Scratch::new();
    let arguments = run(SOLO, "as=stdout 'mutter=Score = 900'", "--games 1 --resume");
    scratch.topseed(&arguments).exits(2).says("`Score = 900`").says("--score-from stdout");
    scratch.topseed(&format!("{arguments} --score-from stdout")).exits(0);
    assert_eq!(scratch.column("out/results.csv", "score"), ["2", "5"]);
    scratch.topseed(&format!("{arguments} --score-from stderr")).exits(2).says("`score_from`");
}

#[test]
fn a_solution_that_makes_the_tester_fail_forfeits_the_deals_that_others_can_play() {
    for (fault, cause) in [("crash", "crash"), ("quit", "crash"), ("hang", "timeout")] {
        let scratch = Scratch::new();
        let options = format!("as=stderr do={fault} at=1 for=5");
        let flags = "--games 2 --game-limit 1s --relative --json";
        let summary = scratch.topseed(&run(SOLO, &options, flags)).exits(0).json();
        assert_eq!(scratch.column("out/results.csv", "fault"), ["", "", "", cause]);
        assert_eq!(summary["standings"][0]["agent"], "low");
        let note = &scratch.column("out/forfeits.csv", "note")[0];
        assert!(note.contains("for low") && note.ends_with(&format!("about to {fault}")), "{note}");
    }
}

#[test]
fn a_shard_that_has_only_the_crashing_solution_gives_the_same_forfeit() {
    let scratch = Scratch::new();
    let play = |flags: &str| scratch.topseed(&run(SOLO, "do=crash for=5", flags)).exits(0);
    play("--games 1 --out whole");
    play("--games 1 --shard 1/2 --out parts/1");
    play("--games 1 --shard 2/2 --out parts/2");
    scratch.topseed("merge parts --out merged").exits(0);
    scratch.expect_same_games("whole", "merged");
}

#[test]
fn a_solo_deal_that_fails_for_everyone_is_nobodys_loss() {
    let scratch = Scratch::new();
    scratch.topseed(&run(SOLO, "do=crash at=1", "--games 2")).exits(3);
    assert_eq!(scratch.column("out/results.csv", "end"), ["over"; 2]);
}

#[test]
fn two_faults_in_one_game_keep_their_kinds() {
    let scratch = Scratch::new();
    let result = "'say={`scores`:[0,0],`faults`:[`timeout`,`illegal`]}'";
    let counts = "low forfeited 2 of 2 games (timeout: 1, illegal: 1)";
    scratch.topseed(&run(DUEL, result, "--games 2")).exits(0).says(counts);
    scratch.topseed("report out").exits(0).says(counts);
    scratch.topseed("merge out --out merged").exits(0).says(counts);
}

#[test]
fn psyleagues_errors_decide_a_game_refereed_or_imported_and_its_list_is_a_result() {
    let scratch = Scratch::new();
    let game = "{`players`:[`a`,`b`],`ranks`:[0,1],`errors`:[1,0]}";
    let played = scratch.topseed(&run(DUEL, &format!("'say=[{game}]'"), "--games 2")).exits(0);
    assert_eq!(scratch.column("out/results.csv", "result"), ["0", "0"], "{}", played.stderr);
    scratch.write("games.jsonl", game.replace('`', "\"") + "\n");
    let imported = scratch.topseed("report games.jsonl --json").exits(0).json();
    let standings = imported["standings"].as_array().unwrap();
    let a = standings.iter().find(|standing| standing["agent"] == "a").unwrap();
    assert_eq!([&a["losses"], &a["faults"]], [1, 1]);
}

#[test]
fn a_referee_that_plays_another_seed_is_noticed_then_and_later() {
    let scratch = Scratch::new();
    let code = "ignored-seed".to_owned();
    let play = |options| scratch.topseed(&run(DUEL, options, "--games 2 --overwrite --json"));
    assert!(!codes(&play("seed={seed} as=integers")).contains(&code));
    assert!(
        codes(&play("seed={seed} 'say={`ranks`:[0,1],`test_data`:{`seed`:7}}'")).contains(&code)
    );
    assert!(codes(&play("seed={seed} 'say=1;0;seed=7'").says("seed=7 in game")).contains(&code));
    assert!(codes(&scratch.topseed("report out --json")).contains(&code));
    assert!(codes(&scratch.topseed("run --resume --out out --json")).contains(&code));
}

#[test]
fn wall_times_are_kept_beside_the_results_through_a_resume() {
    let scratch = Scratch::new();
    scratch.topseed(&run(DUEL, "", "--games 2")).exits(0);
    let before = scratch.read("out/wall-times.csv");
    scratch.topseed("run --resume --out out --games 4").exits(0);
    assert!(scratch.read("out/wall-times.csv").starts_with(&before));
    assert_eq!(scratch.column("out/wall-times.csv", "deal"), ["0", "0", "1", "1"]);
    let seconds = scratch.column("out/wall-times.csv", "seconds");
    assert!(seconds.iter().all(|seconds| seconds.parse::<f64>().is_ok()), "{seconds:?}");
}

#[test]
fn a_scorer_is_given_the_answer_of_a_solution_that_topseed_runs() {
    let scratch = Scratch::new();
    let scorer = mock::referee("case={input} answer={output} as=stdout diary=diary");
    let solution = |options| format!("exec:'{}' solution {options}", mock::program().display());
    let steady = solution("strength=2");
    let shaky = solution("strength=5 do=crash at=10");
    let keys = "input = 'in/{deal}.txt'\ngames = 2";
    let agents = format!("[agents]\nsteady = {steady:?}\nshaky = {shaky:?}");
    scratch.write("my contest/a.toml", format!("referee = {scorer:?}\n{keys}\n{agents}"));
    scratch.write("my contest/in/0.txt", "1");
    scratch.write("my contest/in/1.txt", "10");
    scratch.topseed("run 'my contest/a.toml' --out out").exits(0).says("about to crash");
    // The scorer multiplies by the input once more.
    assert_eq!(scratch.column("out/results.csv", "score"), ["2", "5", "200", "0"]);
    assert_eq!(scratch.column("out/results.csv", "fault"), ["", "", "", "crash"]);
    assert_eq!(scratch.count("my contest/diary", "case=in/1.txt"), 1);
    assert_eq!(scratch.column("out/timings.csv", "moves"), ["2", "2"]);
    if cfg!(unix) {
        let command = scratch.topseed("replay out 2").exits(0).stdout;
        let mut shell = std::process::Command::new("sh");
        let pasted = shell.args(["-c", &command]).current_dir(scratch.path("")).output().unwrap();
        assert!(pasted.stdout.ends_with(b"Score = 200\n"), "{command}");
    }
}

#[test]
fn a_solution_that_never_stops_printing_forfeits_without_waiting_for_the_game_limit() {
    let scratch = Scratch::new();
    let scorer = mock::referee("answer={output} as=stdout");
    let endless = format!("exec:'{}' solution do=ramble", mock::program().display());
    let keys = "input = 'in'\ngames = 1\ngame_limit = '10days'";
    scratch.write("a.toml", format!("referee = {scorer:?}\n{keys}\nagents = [{endless:?}]"));
    scratch.write("in", "1");
    scratch.topseed("run a.toml --out out --formats none").exits(0).says("limit of 100 MB");
    assert_eq!(scratch.column("out/results.csv", "fault"), ["protocol"]);
}

#[test]
fn mistakes_with_input_and_output_are_named() {
    for (seats, mistake) in [
        ("{input} {output}", "{input} needs the key `input`"),
        ("{agent} {output}", "{agent} alone or {output} alone"),
        ("{first} {second} {output}", "{agent} alone or {output} alone"),
    ] {
        Scratch::new().topseed(&run(seats, "", "")).exits(2).says(mistake);
    }
}

#[cfg(unix)]
#[test]
fn a_fault_that_a_suspend_may_have_caused_has_its_game_played_again() {
    use rustix::process::Signal;

    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("hold")).unwrap();
    let options = "do=wait while=hold diary=diary 'say={`scores`:[0],`faults`:[`timeout`]}'";
    let running = scratch.start(&run(SOLO, options, "--games 1 --threads 1"));
    mock::watch::wait_until("the referee plays", || scratch.count("diary", "misbehaves") > 0);
    running.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(700));
    std::fs::remove_dir(scratch.path("hold")).unwrap();
    running.signal(Signal::CONT);
    running.outcome().exits(0);
    assert!(scratch.count("diary", r#"arguments ["agent=p 2""#) > 1);
}

#[test]
fn a_wrong_answer_leaves_the_words_of_the_scorer_and_the_solution() {
    let scratch = Scratch::new();
    scratch.write("in", "1");
    let scorer = crate::mock::referee("answer={output} as=stdout mutter=overweight");
    let solution = |strength| {
        format!("exec:'{}' solution strength={strength}", crate::mock::program().display())
    };
    let agents = format!(r#"--agent "wrong={}" --agent "right={}""#, solution(0), solution(5));
    let flags = "--input in --games 1 --failure-score 0 --formats none --out run";
    scratch.topseed(&format!(r#"run --referee "{scorer}" {agents} {flags}"#)).exits(0);
    assert_eq!(scratch.column("run/forfeits.csv", "agent"), ["wrong"]);
    let note = scratch.column("run/forfeits.csv", "note").remove(0);
    assert!(
        ["overweight", "Score = 0", "Score = 900"].iter().all(|words| note.contains(words)),
        "{note}"
    );
}

#[cfg(unix)]
#[test]
fn a_second_score_on_one_stream_stops_a_run_and_the_suggested_flag_resumes_it() {
    let scratch = Scratch::new();
    scratch.write("referee", "test $2 -lt 3 || echo Score = 900; echo Score = $((100 * $1 + $2))");
    let run = "run --referee 'sh referee {agent} {deal}' --agent exec:5 --games 5 --threads 1 --formats none --out out --resume";
    scratch.topseed(run).exits(2).says("`Score = 900`").says("--score-from stdout");
    scratch.topseed(&format!("{run} --score-from stderr")).exits(2).says("no result");
    scratch.topseed(&format!("{run} --score-from stdout")).exits(0);
    assert_eq!(scratch.column("out/results.csv", "score"), ["500", "501", "502", "503", "504"]);
}

#[cfg(unix)]
#[test]
fn a_stored_doubt_withholds_a_pass_after_a_resume() {
    let scratch = Scratch::new();
    scratch.write("referee", "echo Score = $((100 * $1 + $2 % 7))");
    let check = "check --referee 'sh referee {agent} {deal}' --candidate exec:5 --baseline exec:2 --out c --resume --json";
    scratch.topseed(&format!("{check} --max-games 4")).exits(3);
    let mut stored = scratch.json("c/run.json");
    stored["warnings"] = serde_json::json!({"two-scores": "The referee's output has two scores."});
    scratch.write("c/run.json", stored.to_string());
    let verdict = scratch.topseed(&format!("{check} --max-games 80")).exits(3).json();
    assert_eq!(verdict["checks"][0]["notices"][0]["code"], "two-scores");
}

#[test]
fn ranks_and_scores_that_disagree_tell_one_story_refereed_or_imported() {
    let scratch = Scratch::new();
    let game = "{`players`:[`a`,`b`],`ranks`:[0,1],`scores`:[3,9]}";
    scratch.topseed(&run(DUEL, &format!("'say={game}'"), "--games 2")).exits(0);
    assert_eq!(scratch.column("out/results.csv", "result"), ["1", "1"]);
    scratch.write("games.jsonl", game.replace('`', "\"") + "\n");
    for (flags, first) in [("", "a"), ("--rank-by score", "b")] {
        let imported = scratch.topseed(&format!("report games.jsonl --json {flags}")).exits(0);
        assert_eq!(imported.json()["standings"][0]["agent"], first);
    }
}
