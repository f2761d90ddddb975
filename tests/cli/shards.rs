//! Splitting a run, and merging its parts.

use std::collections::BTreeMap;

use crate::mock;
use crate::support::Scratch;

const RUN: &str =
    "run --game connect4 --agent a=random --agent b=greedy --agent c=mcts:simulations=5 --games 22";

/// A run in `whole`, and its shards in `parts/1` and on.
fn sharded(run: &str, count: u32) -> Scratch {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{run} --out whole")).exits(0);
    for n in 1..=count {
        scratch
            .topseed(&format!("{run} --shard {n}/{count} --threads {n} --out parts/{n}"))
            .exits(0);
    }
    scratch
}

#[test]
fn shards_share_each_pairing_evenly_and_merge_in_any_order_even_repeated() {
    let scratch = sharded(RUN, 3);
    for n in 1..=3 {
        let mut deals = BTreeMap::<_, Vec<_>>::new();
        for row in scratch.rows(&format!("parts/{n}/results.csv")) {
            deals
                .entry([row["first"].clone(), row["second"].clone()])
                .or_default()
                .push(row["deal"].clone());
        }
        assert_eq!(deals.values().map(Vec::len).sum::<usize>(), 22);
        for ([first, second], own) in &deals {
            assert!((3..=4).contains(&own.len()));
            assert_eq!(*own, deals[&[second.clone(), first.clone()]]);
        }
    }
    for parts in ["parts", "parts/3 parts/1 parts/2", "parts/2 parts/2 parts/3 parts/1 parts/3"] {
        scratch.topseed(&format!("merge {parts} --out out --overwrite")).exits(0);
        scratch.expect_same_games("whole", "out");
        for (file, column) in [("timings", "moves"), ("timings", "work"), ("standings", "elo")] {
            let [whole, merged] =
                ["whole", "out"].map(|run| scratch.column(&format!("{run}/{file}.csv"), column));
            assert_eq!(whole, merged);
        }
    }
    scratch.topseed("merge parts --out out").exits(2).says("already holds a run");
    scratch.topseed("merge parts --out parts/1 --overwrite").exits(2).says("one of the parts");
}

#[test]
fn a_shard_with_no_games_merges_too() {
    let scratch = sharded("run --game swiftris --agent random --games 2", 3);
    scratch.topseed("merge parts --out out").exits(0);
    scratch.expect_same_games("whole", "out");
}

#[test]
fn missing_games_name_their_shards_and_can_be_added_later() {
    let scratch = sharded(RUN, 3);
    let torn = scratch.read("parts/3/results.csv");
    scratch.write("parts/3/results.csv", &torn[..torn.len() - 3]);
    let merged = scratch.topseed("merge parts/1 parts/3 --out out --json").exits(3);
    assert_eq!(merged.json()["games"], 43);
    merged.says(": --shard 2/3, --shard 3/3\n");
    assert_eq!(scratch.json("out/run.json")["complete"], false);
    scratch.topseed("merge parts/2 --out out --resume").exits(3).says("--shard 3/3");
    scratch.topseed("run --resume --out out").exits(0).says("65 of 66");
    scratch.expect_same_games("whole", "out");
}

#[test]
fn foreign_and_conflicting_shards_are_refused() {
    let scratch = sharded(RUN, 2);
    for (run, difference) in [
        (format!("{RUN} --seed 2"), "`seed`"),
        (RUN.replace("22", "24"), "`games`"),
        (format!("{RUN} --agent d=random"), "`d`"),
        (RUN.replace("simulations=5", "simulations=6"), "simulations=6"),
    ] {
        scratch.topseed(&format!("{run} --shard 2/2 --out foreign --overwrite")).exits(0);
        scratch
            .topseed("merge parts/1 foreign --out out")
            .exits(2)
            .says("foreign")
            .says(difference);
    }
    scratch.topseed(&RUN.replace("22", "24 --shard 2/2 --out grown")).exits(0);
    let stale = "parts/1: this is not a part of the run stored in grown: `games` is 24";
    scratch.topseed("merge parts/1 grown --out out").exits(2).says(stale);
    scratch.topseed(&format!("{RUN} --shard 2/2 --out copy")).exits(0);
    scratch.write("copy/results.csv", scratch.read("copy/results.csv").replacen("over", "cap", 1));
    scratch.topseed("merge parts copy --out out").exits(2).says("conflicts");
    scratch.topseed("merge parts nowhere --out out").exits(2).says("not a run folder");
    assert!(!scratch.path("out").exists());
}

#[test]
fn shards_grow_even_when_their_games_cannot_be_reproduced() {
    let bot = mock::bot("play=unseeded");
    let (scratch, run) =
        (Scratch::new(), format!(r#"run --game 2048 --agent random --agent "bot={bot}" --resume"#));
    let grow = |flags: &str| {
        for n in 1..=3 {
            scratch.topseed(&format!("{run} {flags} --shard {n}/3 --out parts/{n}")).exits(0);
        }
        scratch.topseed("merge parts --out out --overwrite").exits(0);
    };
    grow("--games 4");
    let before = scratch.read("out/results.csv");
    grow("--games 8");
    assert!(scratch.read("out/results.csv").starts_with(&before));
    grow("--games 8 --agent greedy");
    assert_eq!(scratch.rows("out/results.csv").len(), 24);
}

#[test]
fn awkward_names_survive_resuming_and_merging() {
    let long = "🐙".repeat(200);
    let names =
        ["=1+1", "'@a", "-x", " a,\"b\" ", "../up", "$(touch x);'", "#1", "é", "\u{feff}id", &long];
    let agent = |name: &&str| {
        format!("{} = {:?}\n", serde_json::json!(name), mock::bot("do=cheat at=2 seat=0"))
    };
    let scratch = Scratch::new();
    scratch.write(
        "a.toml",
        format!("game = 'tictactoe'\n[agents]\n{}", names.iter().map(agent).collect::<String>()),
    );
    let run = "run a.toml --gauntlet -x --gauntlet =1+1";
    scratch.topseed(&format!("{run} --games 4 --out whole")).exits(0);
    for n in 1..=2 {
        scratch.topseed(&format!("{run} --games 2 --shard {n}/2 --out parts/{n}")).exits(0);
    }
    scratch.topseed("merge parts --out out").exits(0);
    let summary =
        scratch.topseed("run --resume --out out --games 4 --redo -x --json").exits(0).json();
    scratch.expect_same_games("whole", "out");
    assert_eq!(scratch.rows("out/forfeits.csv").len(), 64);
    let standings = summary["standings"].as_array().unwrap();
    assert!(names.iter().all(|name| standings.iter().any(|standing| standing["agent"] == *name)));
    assert_eq!(scratch.snapshot("whole/logs").len(), names.len());
}
