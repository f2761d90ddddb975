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

/// Its first seat is to move for ever, and has no move.
struct Stuck;

impl topseed::Game for Stuck {
    type State = ();
    type Action = u8;
    type Chance = topseed::NoChance;

    fn seats(&self) -> usize {
        2
    }
    fn start(&self) {}
    fn turn(&self, _: &()) -> topseed::Turn {
        topseed::Turn::Seat(0)
    }
    fn actions(&self, _: &(), _: &mut Vec<u8>) {}
    fn play(&self, _: &mut (), _: u8) {}
    fn score(&self, _: &(), _: usize) -> f64 {
        0.5
    }
    fn write_state(&self, _: &()) -> topseed::Value {
        topseed::Value::Null
    }
    fn read_state(&self, _: &topseed::Value) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn a_seat_with_no_legal_action_is_a_bug_in_the_rules_and_nobodys_forfeit() {
    let registry = topseed::Registry::new().game("stuck", "", |_| Ok(Stuck));
    let error = Tournament::new("stuck").registry(registry).games(2).run().unwrap_err();
    assert!(error.to_string().contains("seat 0 is to move, but has no legal action"), "{error}");
}
