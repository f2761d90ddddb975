//! `--by` and `--where`, and the deals on which an agent lost most.

use serde_json::Value;

use crate::support::Scratch;

const SIZES: &str = "agent,seed,size,score\n\
    a,1,9,10\nb,1,9,4\na,2,9,12\nb,2,9,6\na,3,19,1\nb,3,19,5\na,4,19,3\nb,4,19,9\n";

/// Each slice's value and leader, as `9 a`.
fn leaders(summary: &Value) -> Vec<String> {
    let slices = summary["slices"].as_array().unwrap().iter();
    let words = slices.map(|slice| [&slice["value"], &slice["standings"][0]["agent"]]);
    words.map(|words| words.map(|word| word.as_str().unwrap()).join(" ")).collect()
}

#[test]
fn a_files_games_are_sliced_and_selected_by_any_column() {
    let scratch = Scratch::new();
    scratch.write("f.csv", SIZES);
    let report = |flags: &str| scratch.topseed(&format!("report f.csv --json {flags}"));
    assert_eq!(leaders(&report("--by size").exits(0).json()), ["9 a", "19 b"]);
    let large = report("--where 'size > 9' --where 'seed != 4'").exits(0).json();
    assert_eq!([&large["games"], &large["standings"][0]["mean"]], [2.0, 5.0]);
    report("--where 'size > 99'").exits(2).says("no game has `size > 99`");
    report("--by sise").exits(2).says("`sise`");
    scratch.write("f.csv", SIZES.replace("size", "map"));
    assert_eq!(leaders(&report("--by map").exits(0).json()), ["9 a", "19 b"]);
}

#[test]
fn a_slice_by_task_has_its_name_once() {
    let scratch = Scratch::new();
    scratch.write("f.csv", SIZES.replace("size", "task"));
    let text = scratch.topseed("report f.csv --by task").exits(0).stdout;
    assert!(text.contains("By task: 19\n"), "{text}");
}

#[test]
fn psyleagues_test_data_are_columns() {
    let scratch = Scratch::new();
    let game = |ranks: &str, size: u32| {
        format!(
            "{{\"players\":[\"a\",\"b\"],\"ranks\":[{ranks}],\"test_data\":{{\"size\":{size}}}}}\n"
        )
    };
    scratch.write("games", game("0,1", 9) + &game("1,0", 19));
    let summary = scratch.topseed("report games --by size --json").exits(0).json();
    assert_eq!(leaders(&summary), ["9 a", "19 b"]);
}

#[test]
fn games_that_wait_on_disk_are_sliced_as_they_are_selected() {
    let scratch = Scratch::new();
    let row = |game: u32| {
        let (agent, seed) = (["a", "b"][game as usize % 2], game / 2);
        format!("{agent},{seed},{},{}\n", 9 + seed % 3, game * 37 % 101)
    };
    let rows: String = (0..12_000).map(row).collect();
    scratch.write("f.csv", format!("agent,seed,size,score\n{rows}"));
    let report =
        |flags: &str| scratch.topseed(&format!("report f.csv --json {flags}")).exits(0).json();
    let slice = &report("--by size")["slices"][2];
    assert_eq!(slice["games"], 4_000);
    assert_eq!(slice["standings"], report("--where 'size > 10'")["standings"]);
}

#[test]
fn a_runs_games_are_sliced_and_selected_by_a_metric() {
    let scratch = Scratch::new();
    let run = "run --game 2048 --agent random --agent greedy --games 30 --formats none --out run";
    scratch.topseed(run).exits(0);
    let report =
        |flags: &str| scratch.topseed(&format!("report run --json --formats none {flags}"));
    let bands = report("--by moves").exits(0).json();
    let games =
        bands["slices"].as_array().unwrap().iter().map(|slice| slice["games"].as_u64().unwrap());
    assert_eq!((games.len(), games.sum::<u64>()), (5, 60));
    let rows = scratch.rows("run/results.csv");
    let high = rows.iter().filter(|row| row["max_tile"].parse::<u32>().unwrap() >= 256).count();
    assert_eq!(report("--where 'max_tile >= 256'").exits(0).json()["games"], high);
    report("--by max_til").exits(2).says("did you mean `max_tile`");
}

#[test]
fn the_deals_that_an_agent_lost_by_most_come_with_their_inputs() {
    let scratch = Scratch::new();
    scratch.write(
        "f.csv",
        "agent,case,score\na,x.txt,9\nb,x.txt,1\na,y.txt,9\nb,y.txt,7\na,z.txt,2\nb,z.txt,3\n",
    );
    for (flags, inputs) in
        [("", ["z.txt", "x.txt", "y.txt"]), ("--lower-is-better", ["z.txt", "x.txt", "y.txt"])]
    {
        let summary = scratch.topseed(&format!("report f.csv --json {flags}")).exits(0).json();
        let lost = summary["worst_deals"].as_array().unwrap();
        assert_eq!(Vec::from_iter(lost.iter().map(|deal| &deal["input"])), inputs);
        assert_eq!(lost[1]["agent"], if flags.is_empty() { "b" } else { "a" });
    }
}

#[test]
fn a_lost_deals_command_replays_that_game() {
    let scratch = Scratch::new();
    let run =
        "run --game 2048 --agent greedy --agent random --games 6 --formats none --json --out run";
    let summary = scratch.topseed(run).exits(0).json();
    let lost = summary["worst_deals"].as_array().unwrap().last().unwrap();
    let report = scratch.read("run/report.md");
    let command = report.split('|').map(str::trim).rfind(|cell| cell.contains(" replay ")).unwrap();
    let game = scratch.topseed(&format!("{} --json", &command["topseed ".len()..])).exits(0).json();
    assert_eq!([&game["deal"], &game["scores"][0]], [&lost["deal"], &lost["score"]]);
}

#[test]
fn a_failed_check_names_the_inputs_on_which_the_candidate_lost_most() {
    let scratch = Scratch::new();
    let rows = (0..200).map(|case| {
        let score = if case == 77 { 700 } else { 800 + case % 9 };
        format!("old,in{case}.txt,1000\nnew,in{case}.txt,{score}\n")
    });
    scratch.write("f.csv", format!("agent,case,score\n{}", rows.collect::<String>()));
    let check = "check --results f.csv --candidate new --baseline old";
    scratch.topseed(check).exits(1).prints("Its input is in77.txt");
}

/// `fast` costs less wherever it doesn't crash, and crashes on most large inputs.
#[cfg(unix)]
#[test]
fn a_crash_stays_in_its_deals_slice_and_a_slice_has_no_time() {
    let scratch = Scratch::new();
    scratch.write(
        "referee.sh",
        r#"case "$1 $2" in
            "fast "[579]|"fast "1[1-9]) [ $(($2 % 2)) = 1 ] && echo '{"scores":[0],"errors":[1]}' && exit;;
        esac
        cost=$((20 + $2 % 3)); [ "$1" = fast ] && cost=$((cost - 1))
        [ "$1 $2" = "slow 1" ] && cost=40
        echo "{\"scores\":[$cost],\"metrics\":{\"large\":$(($2 % 2))}}""#,
    );
    let run = "run --referee 'sh referee.sh {agent} {deal}' --agent fast=exec:fast --agent slow=exec:slow";
    scratch.topseed(&format!("{run} --games 20 --formats none --out out")).exits(0);
    let report = |flags: &str| {
        scratch
            .topseed(&format!("report out --lower-is-better --json --formats none {flags}"))
            .exits(0)
            .json()
    };
    let sliced = report("--by large");
    assert_eq!(leaders(&sliced), ["0 fast", "1 slow"]);
    for standings in [&sliced["slices"][1]["standings"], &report("--where large=1")["standings"]] {
        assert_eq!([&standings[1]["games"], &standings[1]["faults"]], [10, 8]);
    }
    scratch
        .topseed("run --game 2048:size=3 --agent random --games 9 --formats none --out timed")
        .exits(0);
    let timed = scratch.topseed("report timed --by end --json --formats none").exits(0).json();
    assert!(timed["standings"][0]["us_per_move"].is_number());
    assert!(timed["slices"][0]["standings"][0]["us_per_move"].is_null());
}
