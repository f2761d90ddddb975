//! Contest inputs: their features, and what solutions printed for them.

use crate::mock::{self, referee};
use crate::support::Scratch;

/// Four inputs of one number each. The solution `weak` crashes on the third.
fn contest(scratch: &Scratch, flags: &str) {
    for (deal, size) in [10, 10, 20, 30].into_iter().enumerate() {
        scratch.write(&format!("in/{deal}"), size.to_string());
    }
    let solution = |options| format!("exec:'{}' solution {options}", mock::program().display());
    let agents = format!(
        r#"--agent "strong={}" --agent "weak={}""#,
        solution("strength=3"),
        solution("strength=1 do=crash at=20")
    );
    let scorer = referee("answer={output} as=stdout");
    scratch.topseed(&format!(r#"run --referee "{scorer}" {agents} --input in/{{deal}} --formats none --out run {flags}"#)).exits(0);
}

#[test]
fn features_belong_to_every_game_of_their_deal_even_if_they_are_named_later() {
    let scratch = Scratch::new();
    contest(&scratch, "--games 3");
    contest(&scratch, "--games 4 --resume --features N");
    assert_eq!(
        scratch.column("run/results.csv", "N"),
        ["10", "10", "10", "10", "20", "20", "30", "30"]
    );
    let resumed = scratch.read("run/results.csv");
    contest(&scratch, "--games 4 --overwrite --features N");
    assert_eq!(scratch.read("run/results.csv"), resumed);
    let summary = scratch
        .topseed("report run --where N>=20 --formats none --out large --json")
        .exits(0)
        .json();
    assert_eq!(
        (summary["games"].as_u64(), summary["standings"][1]["faults"].as_u64()),
        (Some(4), Some(1))
    );
    // The solution multiplies its strength by the input, and so does the scorer.
    let deals = "deal,input,N,strong,weak\n0,in/0,10,300,100\n1,in/1,10,300,100\n2,in/2,20,1200,\n3,in/3,30,2700,900\n";
    assert_eq!(scratch.read("run/deals.csv"), deals);
    assert_eq!(scratch.column("large/deals.csv", "input"), ["in/2", "in/3"]);
    scratch.topseed("run --resume --out run --features N,K").exits(2).says("`K`");
}

#[test]
fn outputs_are_kept_and_go_with_their_run() {
    let scratch = Scratch::new();
    contest(&scratch, "--games 4 --keep-outputs");
    assert_eq!(scratch.read("run/outputs/strong/0003.txt"), "90");
    assert!(scratch.read("run/outputs/weak/0002.err").contains("about to crash"));
    contest(&scratch, "--games 4 --redo weak");
    assert!(
        !scratch.path("run/outputs/weak").exists() && scratch.path("run/outputs/strong").exists()
    );
    scratch.write("run/outputs/mine.txt", "");
    contest(&scratch, "--games 4 --overwrite");
    assert!(
        !scratch.path("run/outputs/strong").exists()
            && scratch.path("run/outputs/mine.txt").exists()
    );
}

#[test]
fn a_merged_run_has_the_outputs_of_its_shards() {
    let scratch = Scratch::new();
    for shard in [1, 2] {
        contest(&scratch, &format!("--games 4 --keep-outputs --shard {shard}/2"));
        std::fs::rename(scratch.path("run"), scratch.path(&format!("part-{shard}"))).unwrap();
    }
    contest(&scratch, "--games 4 --keep-outputs");
    let whole = scratch.snapshot("run/outputs");
    scratch.topseed("merge part-1 --out run --overwrite").exits(3);
    scratch.topseed("merge part-2 --out run --resume").exits(0);
    assert_eq!(scratch.snapshot("run/outputs"), whole);
}

#[cfg(unix)]
#[test]
fn outputs_and_features_come_back_from_workers() {
    let [here, there] = ["", "--worker env --worker env"].map(|flags| {
        let scratch = Scratch::new();
        contest(&scratch, &format!("--games 4 --keep-outputs --features N {flags}"));
        (scratch.snapshot("run/outputs"), scratch.read("run/results.csv"))
    });
    assert_eq!(here, there);
}
