use std::collections::HashMap;

use serde_json::json;
use topseed_games::pig::{Pig, State};
use topseed_games::{Game, Turn, conformance, payoff, tokens};

fn game(text: &str) -> Pig {
    Pig::new(&mut super::options(text)).unwrap()
}

#[test]
fn conforms() {
    for options in ["", "seats=3,target=30", "seats=8,target=1"] {
        assert_eq!(conformance::check(&game(options)), Ok(()), "{options}");
    }
}

#[test]
fn a_turn_starts_with_a_roll_and_ends_with_a_one_or_a_hold() {
    let game = game("seats=3");
    let state = tokens::replay(&game, "roll 6 roll 6 hold roll 5 roll 1 roll 3 roll 5").unwrap();
    assert_eq!(
        game.write_state(&state),
        json!({"banked": [12, 0, 0], "turn_points": 8, "seat": 2})
    );
    assert_eq!(game.picture(&state).to_string(), "12  0  0\n .  . +8\nfirst to 100\n");
    assert!(tokens::replay(&game, "hold").unwrap_err().ends_with("use one of: roll"));
}

#[test]
fn reaching_the_target_wins_at_once() {
    let game = game("seats=3,target=10");
    let state = tokens::replay(&game, "roll 1 roll 4 roll 6").unwrap();
    assert_eq!(game.turn(&state), Turn::Over);
    assert_eq!(tokens::scores(&game, &state), [0.0, 1.0, 0.0]);
    assert_eq!([0, 1, 2].map(|seat| payoff(&game, &state, seat)), [0.25, 1.0, 0.25]);
}

#[test]
fn impossible_states_are_refused() {
    for (banked, turn_points, seat, cause) in [
        (vec![0], 0, 0, "2 numbers"),
        (vec![0, 0], 0, 2, "0 to 1"),
        (vec![0, 100], 0, 0, "reached 100"),
        (vec![90, 0], 10, 0, "reached 100"),
        (vec![65535, 0], 65535, 0, "reached 100"),
    ] {
        let json = json!({"banked": banked, "turn_points": turn_points, "seat": seat});
        assert!(game("").read_state(&json).unwrap_err().contains(cause), "{json}");
    }
}

/// Every state that can be reached, each with the indices of those that follow it.
fn graph(game: &Pig) -> Vec<(State, Vec<usize>)> {
    let mut graph = vec![(game.start(), Vec::new())];
    let mut indices = HashMap::from([(game.start(), 0)]);
    let mut next = 0;
    while let Some(&(state, _)) = graph.get(next) {
        let mut successors = Vec::new();
        for action in tokens::legal(game, &state) {
            successors.push(state);
            game.play(successors.last_mut().unwrap(), action);
        }
        for (face, _) in tokens::outcomes(game, &state) {
            successors.push(state);
            game.resolve(successors.last_mut().unwrap(), face);
        }
        for after in successors {
            let index = *indices.entry(after).or_insert(graph.len());
            if index == graph.len() {
                graph.push((after, Vec::new()));
            }
            graph[next].1.push(index);
        }
        next += 1;
    }
    graph
}

/// The first seat's chance of winning under the best play, by value iteration.
fn best_play(game: &Pig) -> f64 {
    let graph = graph(game);
    let total = |index: usize| graph[index].0.banked(0) + graph[index].0.banked(1);
    let mut order: Vec<_> = (0..graph.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse((total(index), index)));
    let mut values = vec![0.5; graph.len()];
    // Banked points never fall, so states of one total depend only on each other and on higher ones.
    for layer in order.chunk_by(|&a, &b| total(a) == total(b)) {
        let mut change = 1.0;
        while change > 1e-9 {
            change = 0.0;
            for &index in layer {
                let (state, successors) = &graph[index];
                let after = successors.iter().map(|&next| values[next]);
                let value = match game.turn(state) {
                    Turn::Over => game.score(state, 0),
                    Turn::Chance => after.sum::<f64>() / 6.0,
                    Turn::Seat(0) => after.fold(0.0, f64::max),
                    Turn::Seat(_) => after.fold(1.0, f64::min),
                };
                change = f64::max(change, (value - values[index]).abs());
                values[index] = value;
            }
        }
    }
    values[0]
}

#[test]
fn the_best_play_gives_the_known_chances() {
    for (target, expected) in [(20, 0.615559), (100, 0.530593)] {
        let value = best_play(&game(&format!("target={target}")));
        assert!((value - expected).abs() < 1e-6, "{value} at {target}");
    }
}
