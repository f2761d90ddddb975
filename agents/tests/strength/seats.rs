//! Three or more seats, payoffs and secrets.

use serde_json::{Value, json};
use topseed_agents::Context;
use topseed_games::kuhn::Kuhn;
use topseed_games::pig::Pig;
use topseed_games::{Game, NoChance, Turn, tokens};

use super::{agent, mean, options, scores};

const SEARCHES: [&str; 5] =
    ["greedy", "montecarlo:playouts=50", "mcts:simulations=200", "expectimax", "minimax"];

fn choice<G: Game>(game: &G, spec: &str, record: &str, seed: u64) -> String {
    let state = tokens::replay(game, record).unwrap();
    agent(game, spec)().choose(game, &state, &mut Context::new(seed)).unwrap().to_string()
}

#[test]
fn every_search_wins_more_than_its_share_of_pig_against_three_random_seats() {
    let game = Pig::new(&mut options("seats=4,target=40")).unwrap();
    let random = agent(&game, "random");
    for spec in SEARCHES.into_iter().chain(["mcts:simulations=200,eval=lead"]) {
        let won = mean(&scores(&game, &[&agent(&game, spec), &random, &random, &random], 300));
        assert!(won > 0.4, "{spec} wins {won}");
    }
}

#[test]
fn a_kuhn_seats_choice_is_the_same_whatever_card_the_opponent_holds() {
    let game = Kuhn::default();
    for spec in SEARCHES.into_iter().chain(["random", "mcts:simulations=3", "minimax:guesses=1"]) {
        for [weaker, stronger] in [["1 0", "1 2"], ["0 1 bet", "2 1 bet"], ["0 1 pass", "2 1 pass"]]
        {
            for seed in 0..20 {
                let choices = [weaker, stronger].map(|record| choice(&game, spec, record, seed));
                assert_eq!(choices[0], choices[1], "{spec} after {weaker}");
            }
        }
    }
}

/// A call with the middle card wins as often as it loses, so it beats a fold. An agent that trusted
/// one guess at the other card would fold half the time.
#[test]
fn searches_weigh_every_card_that_the_opponent_may_hold() {
    let game = Kuhn::default();
    for spec in SEARCHES {
        for (record, right) in [("2 1 bet", "bet"), ("1 0 bet", "pass"), ("1 2 bet", "bet")] {
            let agreeing = (0..40).filter(|&seed| choice(&game, spec, record, seed) == right);
            assert!(agreeing.count() >= 37, "{spec} after {record}");
        }
    }
}

/// A tree of moves, given by the scores at its ends. Seats move in order.
struct Endings {
    payoffs: bool,
    endings: &'static [(&'static str, [f64; 3])],
}

impl Game for Endings {
    type State = String;
    type Action = char;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        3
    }
    fn start(&self) -> String {
        String::new()
    }
    fn turn(&self, moves: &String) -> Turn {
        let is_over = self.endings.iter().any(|(ending, _)| ending == moves);
        if is_over { Turn::Over } else { Turn::Seat(moves.len()) }
    }
    fn actions(&self, _: &String, out: &mut Vec<char>) {
        out.extend(['a', 'b']);
    }
    fn play(&self, moves: &mut String, action: char) {
        moves.push(action);
    }
    fn score(&self, moves: &String, seat: usize) -> f64 {
        self.endings.iter().find(|(ending, _)| ending == moves).map_or(0.0, |end| end.1[seat])
    }
    fn scores_are_payoffs(&self) -> bool {
        self.payoffs
    }
    fn write_state(&self, moves: &String) -> Value {
        json!(moves)
    }
    fn read_state(&self, json: &Value) -> Result<String, String> {
        Ok(json.as_str().unwrap_or_default().into())
    }
}

#[test]
fn searches_play_for_the_score_where_it_is_a_payoff_and_else_for_the_place() {
    let endings = &[("a", [1.0, 0.0, 0.0]), ("b", [5.0, 9.0, 9.0])];
    for spec in SEARCHES {
        assert_eq!(choice(&Endings { payoffs: false, endings }, spec, "", 0), "a", "{spec}");
        assert_eq!(choice(&Endings { payoffs: true, endings }, spec, "", 0), "b", "{spec}");
    }
}

#[test]
fn mcts_expects_a_seat_to_serve_itself_and_minimax_expects_the_worst() {
    let endings = &[("a", [2.0, 0.0, 0.0]), ("ba", [3.0, 3.0, 0.0]), ("bb", [0.0, 1.0, 3.0])];
    let game = Endings { payoffs: true, endings };
    assert_eq!(choice(&game, "mcts", "", 0), "b");
    assert_eq!(choice(&game, "minimax", "", 0), "a");
}
