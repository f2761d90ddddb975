//! The searches play for their team.

use topseed_agents::Context;
use topseed_games::pig::Pig;
use topseed_games::{Game, NoChance, Turn, conformance, payoff};

use crate::{agent, options, scores};

/// Seat 0 takes 2 for the team, or hands over to seat 1, which then picks 0, 1 or 3 for it.
struct Relay;

impl Game for Relay {
    type State = Vec<u8>;
    type Action = u8;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        2
    }

    fn teams(&self) -> Vec<Vec<usize>> {
        vec![vec![0, 1]]
    }

    fn start(&self) -> Vec<u8> {
        Vec::new()
    }

    fn turn(&self, picks: &Vec<u8>) -> Turn {
        if picks.is_empty() || picks[..] == [0] { Turn::Seat(picks.len()) } else { Turn::Over }
    }

    fn actions(&self, picks: &Vec<u8>, out: &mut Vec<u8>) {
        out.extend(if picks.is_empty() { &[2, 0][..] } else { &[0, 1, 3] });
    }

    fn play(&self, picks: &mut Vec<u8>, pick: u8) {
        picks.push(pick);
    }

    fn score(&self, picks: &Vec<u8>, _seat: usize) -> f64 {
        picks.iter().sum::<u8>().into()
    }

    fn write_state(&self, picks: &Vec<u8>) -> serde_json::Value {
        picks.clone().into()
    }

    fn read_state(&self, json: &serde_json::Value) -> Result<Vec<u8>, String> {
        serde_json::from_value(json.clone()).map_err(|error| error.to_string())
    }
}

#[test]
fn in_a_co_operative_game_a_search_trusts_its_partner() {
    for spec in ["minimax:depth=2", "expectimax:depth=2", "mcts:simulations=300,exploration=1"] {
        let make = agent(&Relay, spec);
        assert_eq!(scores(&Relay, &[&make, &make], 3), [3.0; 3], "{spec}");
    }
}

#[test]
fn in_pig_a_partners_win_is_the_teams_and_a_search_leaves_it_to_the_partner() {
    let pig = Pig::new(&mut options("seats=4,teams=2,target=20")).unwrap();
    conformance::check(&pig).unwrap();
    let state = |json| pig.read_state(&json).unwrap();
    let won = state(serde_json::json!({"banked": [0, 0, 20, 0], "turn_points": 0, "seat": 2}));
    assert_eq!([0, 1, 2, 3].map(|seat| payoff(&pig, &won, seat)), [1.0, 0.0, 1.0, 0.0]);

    let close = state(serde_json::json!({"banked": [0, 0, 19, 0], "turn_points": 2, "seat": 0}));
    for spec in ["mcts:simulations=500", "montecarlo:playouts=200"] {
        let mut context = Context::new(1);
        agent(&pig, spec)().choose(&pig, &close, &mut context).unwrap();
        assert!(context.notes().eval > Some(0.7), "{spec}");
    }
}
