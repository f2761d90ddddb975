//! Checks of three or more seats, and of rankings by score.

use std::fmt::Write;

use topseed::{Agent, Check, Context, Fault, Outcome, Registry};
use topseed_games::kuhn::{Action, Kuhn, State};

use super::replay_exhibits;
use crate::mock::referee;
use crate::support::Scratch;

fn pig(seats: usize, mine: &str) -> String {
    let agents = format!("mine = '{mine}'\nsteady = 'greedy'\nwild = 'random'");
    format!(
        "game = 'pig:seats={seats},target=30'\ngames = 900\ngauntlet = 'mine'\n[agents]\n{agents}\n"
    )
}

const SOUND: &str = "montecarlo:playouts=6";

#[test]
fn the_candidate_takes_one_seat_in_every_rotation_and_the_baseline_the_others() {
    let scratch = Scratch::new();
    let referee = referee("first={seat1} second={seat2} third={seat3}");
    let agents = "--candidate a=exec:a --baseline b=exec:b";
    let command = format!(r#"check --referee "{referee}" {agents} --max-games 7 --out r"#);
    scratch.topseed(&command).exits(3).prints("6 games");
    let rows = scratch.rows("r/results.csv");
    let table = |row: usize| ["seat1", "seat2", "seat3"].map(|seat| &*rows[row][seat]).concat();
    assert_eq!([0, 1, 2, 3].map(table), ["abb", "bab", "bba", "abb"]);
}

#[test]
fn more_seats_fail_a_weaker_candidate_and_pass_an_equal_or_stronger_one() {
    let scratch = Scratch::new();
    for game in ["pig:seats=3,target=30", "pig:seats=4,target=30 --rank-by score"] {
        let check = |candidate, baseline| {
            scratch.topseed(&format!(
                "check --game {game} --candidate a={candidate} --baseline b={baseline}"
            ))
        };
        replay_exhibits(&scratch, &check("random", SOUND).exits(1));
        check(SOUND, "random").exits(0);
        check("random", "random").exits(0);
    }
}

#[test]
fn a_stored_run_of_more_seats_passes_unchanged_games_and_tests_changed_ones() {
    let scratch = Scratch::new();
    scratch.write("old.toml", pig(4, SOUND));
    scratch.write("worse.toml", pig(4, "random"));
    scratch.topseed("check old.toml --against base --update").exits(0);
    scratch.topseed("check old.toml --against base").exits(0).prints("mine is unchanged");
    for ranking in ["wins", "score"] {
        let failed =
            scratch.topseed(&format!("check worse.toml --against base --rank-by {ranking}"));
        replay_exhibits(&scratch, &failed.exits(1).prints("mine is weaker than its stored run"));
    }
    scratch.write("fewer.toml", pig(4, SOUND).replace("wild = 'random'", ""));
    scratch.topseed("check fewer.toml --against base").exits(2).says("--update");
}

#[test]
fn floors_of_more_seats_are_in_points_or_in_score_as_the_ranking_is() {
    let scratch = Scratch::new();
    for (floor, flags, code) in [
        ("min_mean = 0.1", "", 0),
        ("min_mean = 0.8", "", 1),
        ("min_mean = 3", "", 2),
        ("max_losses = 100", "", 1),
        ("max_losses = 900", "", 0),
        ("min_mean = -3", "--rank-by score", 0),
        ("min_mean = 300", "--rank-by score", 1),
    ] {
        scratch.write("c.toml", format!("{}[[check]]\nagent = 'mine'\n{floor}", pig(3, "random")));
        scratch.topseed(&format!("check c.toml {flags}")).exits(code);
    }
}

#[test]
fn results_of_more_seats_compare_the_two_wherever_they_met() {
    let scratch = Scratch::new();
    let check = |seatings: &[&str], flags: &str| {
        let mut file = String::from("seat1,seat2,seat3,score1,score2,score3\n");
        for (game, names) in seatings.iter().cycle().take(600).enumerate() {
            let score = |name| match name {
                // It is ahead of b in two games of three, and far behind in the third.
                "a" => {
                    if game / 3 % 3 == 0 {
                        "-20"
                    } else {
                        "6"
                    }
                }
                "b" => "5",
                _ => "9",
            };
            writeln!(file, "{names},{}", Vec::from_iter(names.split(',').map(score)).join(","))
                .unwrap();
        }
        scratch.write("r.csv", file);
        scratch.topseed(&format!("check --results r.csv --candidate a --baseline b {flags}"))
    };
    let rotated = ["a,b,c", "c,a,b", "b,c,a"];
    let by_wins = check(&rotated, "--json").exits(0).json();
    assert_eq!(by_wins["checks"][0]["games"], 600);
    assert!((119.0..119.2).contains(&by_wins["checks"][0]["difference"].as_f64().unwrap()));
    check(&rotated, "--rank-by score --tolerance 1").exits(1).prints("-7.71 in mean score");
    check(&["a,b,c"], "").exits(3).prints("mixed up with the seat's");
    scratch.write("r.csv", "player1,player2,player3,rank1,rank2,rank3\na,b,c,1,2,3\n");
    let by_score = "check --results r.csv --candidate a --baseline b --rank-by score";
    scratch.topseed(by_score).exits(2).says("only who finished ahead");
}

/// Kuhn poker's equilibrium, or else a player that always bets.
#[derive(Clone)]
struct Player {
    is_sound: bool,
}

impl Agent<Kuhn> for Player {
    fn choose(&mut self, _: &Kuhn, state: &State, context: &mut Context) -> Result<Action, Fault> {
        let history = state.history();
        let card = state.card(history.len() % 2);
        let bets = match (history.last(), card) {
            _ if !self.is_sound => true,
            (None, _) => false,
            (_, Some(2)) => true,
            (Some(Action::Bet), Some(1)) | (Some(Action::Pass), Some(0)) => {
                context.rng.below(3) == 0
            }
            _ => false,
        };
        Ok(if bets { Action::Bet } else { Action::Pass })
    }
}

#[test]
fn at_kuhn_the_equilibrium_passes_against_always_bet_though_it_wins_fewer_hands() {
    let registry = Registry::new()
        .agent("equilibrium", "", |_, _| Ok(Player { is_sound: true }))
        .agent("bettor", "", |_, _| Ok(Player { is_sound: false }));
    let kuhn = Check::new("kuhn").registry(registry);
    let outcome = |check: Check| check.run().unwrap().outcome;
    let check = kuhn.clone().compare("equilibrium", "bettor");
    assert_eq!(outcome(check.clone()), Outcome::Pass);
    assert_eq!(outcome(check.clone().bounds(0.0, 0.1)), Outcome::Pass);
    assert_eq!(outcome(check.set("rank_by", "wins")), Outcome::Fail);
    assert_eq!(outcome(kuhn.compare("bettor", "equilibrium").tolerance(0.1)), Outcome::Fail);
}
