//! A `Tournament` without a folder, beside the same one with a folder.

use topseed::Tournament;

use crate::mock;
use crate::support::Scratch;

fn refereed(options: &str) -> Tournament {
    let referee = mock::referee(&format!("agent={{agent}} deal={{deal}} {options}"));
    Tournament::new("")
        .set("referee", referee)
        .agent("low=exec:p 2")
        .agent("high=exec:p 5")
        .games(12)
}

#[test]
fn a_referees_metrics_are_ranked_as_in_a_stored_run() {
    let scratch = Scratch::new();
    let tournament = refereed("seed={seed} as=metrics");
    let in_memory = tournament.clone().run().unwrap();
    assert!(in_memory.standings[0].metrics.contains_key("late"));
    assert_eq!(in_memory.standings, tournament.out(scratch.path("out")).run().unwrap().standings);
}

#[test]
fn a_failed_game_is_missing_and_the_others_are_ranked() {
    let summary = refereed("do=crash at=3").run().unwrap();
    assert_eq!((summary.games, summary.missing), (22, 2));
    assert_eq!(summary.warnings[0].code, "incomplete");
    let error = refereed("do=crash").run().unwrap_err();
    assert!(error.to_string().contains("the first games all failed"), "{error}");
}
