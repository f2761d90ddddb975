//! Runs of three or more seats, and scores that say more than the result.

use std::collections::BTreeSet;
use std::fs;

use crate::mock;
use crate::mock::watch::wait_until;
use crate::support::Scratch;

const PIG: &str = "run --game pig:seats=4,target=20 --agent a=random --agent b=greedy \
                   --agent c=mcts:simulations=5 --agent d=montecarlo:playouts=1 --agent e=random";
const THREE: &str = "first={seat1} second={seat2} third={seat3}";

fn first_line(scratch: &Scratch, path: &str) -> String {
    scratch.read(path).lines().next().unwrap().into()
}

/// A run of bots with these strengths. A negative one fails.
fn refereed(options: &str, strengths: &[i32], flags: &str) -> String {
    let agents =
        strengths.iter().map(|strength| format!(" --agent 's{strength}=exec:x {strength}'"));
    format!(r#"run --referee "{}"{} {flags}"#, mock::referee(options), String::from_iter(agents))
}

/// Each line without its id, which moves when a run grows.
fn games(scratch: &Scratch, path: &str) -> BTreeSet<String> {
    scratch.read(path).lines().map(|line| line.split_once(',').unwrap().1.into()).collect()
}

#[test]
fn four_seats_give_the_same_bytes_on_any_threads_in_shards_and_after_a_kill() {
    let scratch = Scratch::new();
    let run = format!("{PIG} --games 2000 --record all");
    scratch.topseed(&format!("{run} --threads 1 --out whole")).exits(0);
    assert_eq!(scratch.json("whole/run.json")["format"], 2);
    assert_eq!(
        first_line(&scratch, "whole/results.csv"),
        "id,deal,seat1,seat2,seat3,seat4,score1,score2,score3,score4,moves,end,fault,trace"
    );
    assert_eq!(first_line(&scratch, "whole/moves.csv"), "deal,seat1,seat2,seat3,seat4,moves");

    for shard in 1..=3 {
        scratch
            .topseed(&format!("{run} --threads 3 --shard {shard}/3 --out parts/{shard}"))
            .exits(0);
    }
    scratch.topseed("merge parts --out merged").exits(0);
    scratch.expect_same_games("whole", "merged");

    let size =
        |run| fs::metadata(scratch.path(run).join("results.csv")).map_or(0, |file| file.len());
    for quarter in 1..=3 {
        let mut doomed = scratch.start(&format!("{run} --threads 2 --out killed --resume"));
        let target = size("whole") * quarter / 4;
        wait_until("it has got that far", || size("killed") >= target || doomed.has_ended());
    }
    scratch.topseed(&format!("{run} --out killed --resume")).exits(0);
    scratch.expect_same_games("whole", "killed");
}

#[test]
fn a_four_seat_run_grows_by_games_and_by_agents_and_keeps_every_game() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{PIG} --games 40 --out whole")).exits(0);
    scratch.topseed(&format!("{PIG} --games 12 --out grown")).exits(0);
    scratch.topseed("run --resume --out grown --games 40").exits(0);
    scratch.expect_same_games("whole", "grown");

    scratch.topseed("run --resume --out grown --agent new=greedy").exits(0).prints("new");
    let before = games(&scratch, "whole/results.csv");
    let after = games(&scratch, "grown/results.csv");
    assert!(after.is_superset(&before));
    assert!(after.difference(&before).all(|game| game.contains(",new,")));
    let against_a = after.difference(&before).filter(|game| game.contains(",a,"));
    assert!(against_a.count().abs_diff(40) <= 4);

    scratch.topseed("run grown/run.json --out again").exits(0);
    scratch.expect_same_games("grown", "again");
    scratch.topseed(&format!("{PIG} --agent new=greedy --games 40 --out grown --resume")).exits(0);
    scratch.expect_same_games("grown", "again");
    scratch.topseed("run --resume --out grown --games 20").exits(2).says("`games`");
    scratch.topseed("run --resume --out grown --gauntlet new").exits(0);
    assert_eq!(games(&scratch, "grown/results.csv"), after);
}

#[test]
fn each_seat_of_a_referee_keeps_its_own_score_and_fault() {
    let scratch = Scratch::new();
    scratch.topseed(&refereed(THREE, &[5, -1, -2], "--games 3 --out run")).exits(0);
    let rows = scratch.rows("run/results.csv");
    assert_eq!(rows.len(), 3);
    for row in rows {
        let mut faults = Vec::new();
        for seat in 1..=3 {
            let score = &row[&format!("score{seat}")];
            assert_eq!(row[&format!("seat{seat}")], format!("s{score}"));
            faults.extend(score.starts_with('-').then(|| format!("seat{seat}:timeout")));
        }
        assert_eq!((&row["end"][..], &row["fault"]), ("forfeit", &faults.join(" ")));
    }
    let summary = scratch.json("run/summary.json");
    assert_eq!(
        scratch.topseed("report run --json").exits(0).json()["standings"],
        summary["standings"]
    );

    scratch.write("run/results.csv", scratch.read("run/results.csv").replace("seat2:", "seat4:"));
    scratch.topseed("report run").exits(2).says("its end or fault is unknown");
}

#[test]
fn a_referees_command_must_name_every_seat_and_at_most_sixteen() {
    let scratch = Scratch::new();
    for (options, cause) in [
        ("a={seat1} b={seat3}", "has {seat3} but no {seat2}"),
        ("a={seat1} b={seat17}", "{seat1} to {seat16}"),
        ("a={agent} b={seat1}", "{agent} alone"),
        ("a={first}", "{first} and {second}"),
    ] {
        scratch.topseed(&refereed(options, &[1, 2], "")).exits(2).says(cause);
    }
}

#[test]
fn two_seats_gain_score_columns_with_the_first_scores_that_say_more_than_the_result() {
    let scratch = Scratch::new();
    let duel = "first={first} second={second}";
    let plain = "id,deal,first,second,result,moves,end,fault,trace";
    scratch.topseed(&refereed(duel, &[0, 1], "--games 2 --out grown")).exits(0);
    assert_eq!(first_line(&scratch, "grown/results.csv"), plain);

    scratch.topseed(&refereed(duel, &[0, 1, 7], "--games 2 --out grown --resume")).exits(0);
    scratch.topseed(&refereed(duel, &[0, 1, 7], "--games 2 --out whole")).exits(0);
    scratch.expect_same_games("whole", "grown");
    assert_eq!(scratch.json("grown/run.json")["format"], 1);
    assert_eq!(first_line(&scratch, "grown/results.csv"), format!("{plain},score1,score2"));
    assert_eq!(scratch.column("grown/results.csv", "score1"), ["0", "1", "0", "7", "1", "7"]);
}

#[test]
fn a_run_that_began_without_scores_never_takes_its_results_for_them() {
    let scratch = Scratch::new();
    let duel = "first={first} second={second}";
    scratch.topseed(&refereed(duel, &[0, 1], "--games 2 --out old")).exits(0);
    scratch.write(
        "old/run.json",
        scratch.read("old/run.json").replace(r#""keeps_scores": true,"#, ""),
    );
    scratch.topseed(&refereed(duel, &[0, 1, 7], "--games 2 --out old --resume")).exits(0);
    assert!(first_line(&scratch, "old/results.csv").ends_with(",trace"));
}

#[test]
fn games_of_any_seats_are_replayed_watched_and_probed() {
    let scratch = Scratch::new();
    let agents = "--game kuhn:seats=3 --agent a=random --agent b=mcts";
    scratch.topseed(&format!("run {agents} --gauntlet a --games 3 --record 0 --out run")).exits(0);
    let replayed = scratch.topseed("replay run 0").exits(0).prints("a, b 2, b 3\n").stdout;
    let seats = "--agent a=random --agent b=mcts --agent b=mcts";
    let watched = scratch.topseed(&format!("watch kuhn:seats=3 {seats}")).exits(0).stdout;
    assert_eq!(replayed.split_once('\n').unwrap().1, watched.split_once('\n').unwrap().1);
    let row = &scratch.rows("run/results.csv")[0];
    assert!(
        replayed
            .contains(&format!("wins ({} : {} : {})", row["score1"], row["score2"], row["score3"]))
    );

    let probe = format!(r#"probe "{}" --game kuhn:seats=4"#, mock::bot(""));
    scratch.topseed(&probe).exits(0).prints("follows the protocol");
}

#[test]
fn bots_play_at_four_seats_and_one_bot_may_hold_several() {
    let scratch = Scratch::new();
    let steady = mock::bot("diary=diary");
    let crashing = mock::bot("do=crash seat=2");
    let agents = format!(r#"--agent "steady={steady}" --agent "crashing={crashing}""#);
    let run = format!("run --game pig:seats=4,target=20 --max-moves 60 {agents} --games 8");
    scratch.topseed(&format!("{run} --threads 1 --out one")).exits(0);
    scratch.topseed(&format!("{run} --threads 3 --out three")).exits(0);
    scratch.expect_same_games("one", "three");
    for row in scratch.rows("one/results.csv") {
        let fault = if row["seat3"] == "crashing" { "seat3:crash" } else { "" };
        assert_eq!(row["fault"], fault);
    }
    assert!(scratch.count("diary", r#""seat":3,"seed""#) > 0);
}
