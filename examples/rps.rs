//! A game of simultaneous moves: they are turns in a row, and the earlier ones are secret.
//!
//!     cargo run --release --example rps -- run --game rps

use topseed::{Game, NoChance, Registry, Rng, Turn, Value, json, serde_json};

const ROUNDS: usize = 3;

/// Rock-paper-scissors. The throws are 0, 1 and 2, and each beats the one before it.
struct Rps;

impl Game for Rps {
    /// The throws so far: seat 0's and seat 1's in each round.
    type State = Vec<u8>;
    type Action = u8;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        2
    }

    fn start(&self) -> Vec<u8> {
        Vec::new()
    }

    fn turn(&self, throws: &Vec<u8>) -> Turn {
        if throws.len() < 2 * ROUNDS { Turn::Seat(throws.len() % 2) } else { Turn::Over }
    }

    fn actions(&self, _: &Vec<u8>, out: &mut Vec<u8>) {
        out.extend(0..3);
    }

    fn play(&self, throws: &mut Vec<u8>, throw: u8) {
        throws.push(throw);
    }

    fn score(&self, throws: &Vec<u8>, seat: usize) -> f64 {
        let rounds = throws.chunks_exact(2);
        rounds.filter(|round| round[seat] == (round[1 - seat] % 3 + 1) % 3).count() as f64
    }

    fn write_state(&self, throws: &Vec<u8>) -> Value {
        json!(throws)
    }

    fn read_state(&self, json: &Value) -> Result<Vec<u8>, String> {
        serde_json::from_value(json.clone()).map_err(|error| error.to_string())
    }

    fn has_secrets(&self) -> bool {
        true
    }

    /// The rounds that are complete.
    fn view(&self, throws: &Vec<u8>, _seat: usize) -> Value {
        json!(throws[..throws.len() / 2 * 2])
    }

    /// When seat 1 is to move, seat 0 has thrown something.
    fn read_view(&self, view: &Value, seat: usize, rng: &mut Rng) -> Result<Vec<u8>, String> {
        let mut throws = self.read_state(view)?;
        throws.extend((seat == 1).then(|| rng.pick(&[0, 1, 2])));
        Ok(throws)
    }

    /// Only the throw that completes a round is made in the open.
    fn sees(&self, throws: &Vec<u8>, _seat: usize) -> bool {
        throws.len() % 2 == 1
    }
}

fn registry() -> Registry {
    Registry::new().game("rps", "Rock-paper-scissors, in three rounds", |_| Ok(Rps))
}

fn main() -> std::process::ExitCode {
    registry().main()
}

#[test]
fn it_conforms_and_no_search_beats_random_from_the_second_seat() {
    topseed::conformance::check(&Rps).unwrap();
    for agent in [
        "greedy",
        "montecarlo:playouts=5",
        "mcts:simulations=20",
        "expectimax:depth=1",
        "minimax:depth=2",
    ] {
        let tournament = topseed::Tournament::new("rps").registry(registry());
        let summary = tournament.agent("random").agent(agent).games(800).run().unwrap();
        let record = &summary.standing(agent).unwrap().as_second;
        // Of 400 games, with a standard deviation of 17.
        assert!(record.wins.abs_diff(record.losses) < 55, "{agent}: {record:?}");
    }
}
