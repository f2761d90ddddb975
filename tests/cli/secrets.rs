//! No agent learns what its seat may not see.

use serde_json::{Value, json};

use crate::mock;
use crate::support::{Scratch, TOPSEED};

const AGENTS: [&str; 6] =
    ["random", "greedy", "montecarlo:playouts=2", "mcts:simulations=4", "expectimax", "minimax"];

#[test]
fn a_kuhn_seats_choice_is_the_same_whatever_card_the_opponent_holds() {
    let scratch = Scratch::new();
    for agent in AGENTS {
        let choices = |moves: &str| {
            let flags = format!("--moves '{moves}' --agent {agent} --repeat 100 --json");
            scratch.topseed(&format!("inspect kuhn {flags}")).exits(0).json()["choices"].take()
        };
        assert_eq!(choices("1 0"), choices("1 2"), "{agent}");
        assert_eq!(choices("0 1 bet"), choices("2 1 bet"), "{agent}");
    }
}

#[test]
fn a_bot_is_told_its_own_card_the_moves_and_the_chips() {
    let scratch = Scratch::new();
    let bot = mock::bot("diary=diary play=last");
    let agents = format!(r#"--agent "bot={bot}" --agent random --gauntlet bot"#);
    scratch
        .topseed(&format!("run --game kuhn:seats=3 {agents} --games 12 --threads 1 --out run"))
        .exits(0);
    let diary = scratch.read("diary");
    let messages =
        diary.lines().filter_map(|line| serde_json::from_str(&line[line.find('{')?..]).ok());
    let messages: Vec<Value> = messages.collect();
    let of_type =
        |kind: &'static str| messages.iter().filter(move |message| message["type"] == kind);

    // It bets or answers a bet at its first turn, so it moves once in each game.
    let records = scratch.column("run/moves.csv", "moves");
    assert_eq!(of_type("move").count(), records.len());
    for (id, (message, record)) in of_type("move").zip(&records).enumerate() {
        let tokens: Vec<_> = record.split(' ').collect();
        let card = tokens[id % 3];
        let history = &tokens[3..3 + id % 3];
        assert_eq!(
            message["state"],
            json!({"card": card.parse::<u8>().unwrap(), "history": history})
        );
        assert_eq!(message["last"], json!([&[card], history].concat()));
    }
    let told = of_type("end").filter_map(|message| message["scores"][0].as_f64());
    let told: Vec<_> = told.map(|chips| chips.to_string()).collect();
    assert!(told.ends_with(&scratch.column("run/results.csv", "score1")), "{told:?}");
}

#[test]
fn a_served_agent_plays_from_its_view_as_it_does_in_process() {
    let scratch = Scratch::new();
    let run = "run --game kuhn:seats=3 --games 60 --agent b=random";
    scratch.topseed(&format!("{run} --agent a=mcts:simulations=9 --out inside")).exits(0);
    let served = format!(r#"--agent "a=exec:'{TOPSEED}' agent mcts:simulations=9""#);
    scratch.topseed(&format!("{run} {served} --out served")).exits(0);
    scratch.expect_same_games("inside", "served");
}
