//! What holds on seeded random boards of every size.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use topseed_games::blocks::{Board, Piece, Placement, ShellEvent};
use topseed_games::{Game, Rng, Turn, tokens};

use crate::{naive, rotatris, swiftris, tetris};

/// In hundredths, in the order of the evaluators.
const WEIGHTS: [[i64; 9]; 4] = [
    [-100, 100, -100, -100, -400, -100, 0, 0, 0],
    [-1263, 660, -922, -1977, -1308, -1049, -161, -2404, 0],
    [-218, 242, -217, -331, 95, -222, -81, -965, 127],
    [-268, 138, -241, -632, 203, -271, -43, -948, 89],
];

fn board_json(width: usize, height: usize, mut filled: impl FnMut(usize, usize) -> bool) -> Value {
    let row = |row| (0..width).map(|column| if filled(column, row) { '#' } else { '.' }).collect();
    json!((0..height).rev().map(row).collect::<Vec<String>>())
}

/// A stack with no full row: flat or ragged, solid or riddled, often with a shaft that clears lines.
fn random_stack(width: usize, height: usize, rng: &mut Rng) -> Value {
    let (peak, ragged) = (rng.below(height + 1), rng.pick(&[1, 3, 5, height]));
    let mut tops: Vec<_> = (0..width).map(|_| peak.saturating_sub(rng.below(ragged))).collect();
    let shaft = rng.below(width);
    tops[shaft] = rng.below(peak + 1);
    let gap = |row| if row < tops[shaft] { rng.below(width) } else { shaft };
    let gaps: Vec<_> = (0..height).map(gap).collect();
    let density = rng.pick(&[1.0, 1.0, 0.9, 0.5]);
    board_json(width, height, |c, r| r < tops[c] && c != gaps[r] && rng.fraction() < density)
}

fn assert_values_are_naive<G: Game<Action = Placement>>(
    game: &G,
    json: &Value,
    piece: Piece,
    board_of: fn(&G::State) -> &Board,
) {
    let state = game.read_state(json).unwrap();
    let (actions, mut values) = (tokens::legal(game, &state), Vec::new());
    (0..4).for_each(|evaluator| game.evaluate_moves(evaluator, &state, 0, &actions, &mut values));
    for (index, &action) in actions.iter().enumerate() {
        let mut after = state.clone();
        game.play(&mut after, action);
        let squares = piece.squares(action.rotation()).unwrap();
        let [half_rows, eroded] = naive::move_features(board_of(&state), squares, action.column());
        let features = naive::well_features(board_of(&after));
        for (evaluator, weights) in WEIGHTS.iter().enumerate() {
            let of_board: i64 =
                weights[2..].iter().zip(features).map(|(w, f)| 2 * w * f as i64).sum();
            let of_move = weights[0] * half_rows as i64 + 2 * weights[1] * eroded as i64;
            let expected = match game.turn(&after) {
                Turn::Over => [-1e6; 2],
                _ => [of_move + of_board, of_board].map(|sum| sum as f64 / 200.0),
            };
            let fast =
                [values[evaluator * actions.len() + index], game.evaluate(evaluator, &after, 0)];
            assert_eq!(fast, expected, "evaluator {evaluator}, {action} on {json}");
        }
    }
}

#[test]
fn placement_values_equal_a_cell_by_cell_count_in_wells_of_every_size() {
    let mut rng = Rng::new(0);
    for (width, height) in (4..=16).flat_map(|width| (4..=32).map(move |height| (width, height))) {
        let size = format!("width={width},height={height}");
        for _ in 0..3 {
            let (board, piece) = (random_stack(width, height, &mut rng), rng.pick(&Piece::ALL));
            let mut state = json!({"board": board, "piece": piece.to_string()});
            assert_values_are_naive(&tetris(&size), &state, piece, |state| state.board());
            state["next"] = json!("O");
            assert_values_are_naive(&swiftris(&size), &state, piece, |state| state.board());
        }
    }
}

/// A structure in which a shaft from the top is all that some shells lack, turned at random.
fn random_structure(size: usize, rng: &mut Rng) -> Value {
    let densities: Vec<_> = (0..size / 2).map(|_| rng.pick(&[1.0, 1.0, 0.8, 0.3])).collect();
    let (shaft, floor) = (rng.below(size), size - 1 - rng.below(size / 2));
    let turns = rng.below(4);
    board_json(size, size, |column, row| {
        let (c, r) = (0..turns).fold((column, row), |(c, r), _| (size - 1 - r, c));
        let shell = naive::shell(size, (c, r));
        shell == 0 || (!(c == shaft && r >= floor) && rng.fraction() < densities[shell])
    })
}

fn squares(board: &Board) -> BTreeSet<(usize, usize)> {
    naive::cells(board).filter(|&(column, row)| board.is_filled(column, row)).collect()
}

#[test]
fn rotatris_events_rebuild_the_board_and_never_lose_or_double_a_square() {
    let (mut rng, mut moves, mut multiple_clears) = (Rng::new(0), 0, 0);
    for size in (6..=20).step_by(2).flat_map(|size| [size; 300]) {
        let game = rotatris(&format!("size={size}"));
        let piece = if rng.below(2) == 0 { Piece::I } else { rng.pick(&Piece::ALL) };
        let json = json!({"board": random_structure(size, &mut rng), "piece": piece.to_string()});
        let Ok(state) = game.read_state(&json) else { continue };
        for action in tokens::legal(&game, &state) {
            let (mut after, events) = (state, game.events(&state, action));
            game.play(&mut after, action);
            if game.turn(&after) == Turn::Over {
                assert_eq!((after.board(), events.len()), (state.board(), 0));
                continue;
            }
            let turn = |at| (0..action.turns()).fold(at, |(c, r), _| (size - 1 - r, c));
            let mut field: BTreeSet<_> = squares(state.board()).into_iter().map(turn).collect();
            let (placement, before) = (action.placement(), field.len());
            let shape = piece.squares(placement.rotation()).unwrap();
            let at = |y| shape.map(|(dx, dy)| (placement.column() + dx, y + dy));
            let blocked = (0..size).rfind(|&y| at(y).iter().any(|square| field.contains(square)));
            field.extend(at(blocked.map_or(0, |y| y + 1)));
            for &event in &events {
                match event {
                    ShellEvent::Clear(shell) => {
                        let cleared = field.extract_if(.., |&at| naive::shell(size, at) == shell);
                        assert_eq!(cleared.count(), 8 * shell + 4, "{action} on {json}");
                    }
                    ShellEvent::Move { from, to } => {
                        assert!(field.remove(&from) && field.insert(to), "{action} on {json}");
                        assert_eq!(naive::shell(size, from), naive::shell(size, to) + 1);
                        moves += 1;
                    }
                    _ => unreachable!("{event:?}"),
                }
            }
            assert_eq!(field, squares(after.board()), "{action} on {json}");
            assert_eq!(before + 4, field.len() + game.score(&after, 0) as usize);
            assert_eq!(game.read_state(&game.write_state(&after)), Ok(after));
            let clears = events.iter().filter(|event| matches!(event, ShellEvent::Clear(_)));
            multiple_clears += usize::from(clears.count() > 1);
        }
    }
    assert!(moves > 1000 && multiple_clears > 10, "too few cases: {moves}, {multiple_clears}");
}

#[test]
fn rotatris_values_equal_a_cell_by_cell_count_at_every_size() {
    let (mut rng, mut live) = (Rng::new(0), 0);
    for size in (6..=20).step_by(2).flat_map(|size| [size; 300]) {
        let game = rotatris(&format!("size={size}"));
        let piece = rng.pick(&Piece::ALL).to_string();
        let json = json!({"board": random_structure(size, &mut rng), "piece": piece});
        let Ok(state) = game.read_state(&json) else { continue };
        let [mass, edges, buried] =
            naive::rotatris_features(state.board()).map(|count| count as f64);
        let values = [0, 1].map(|evaluator| game.evaluate(evaluator, &state, 0));
        assert_eq!(values, [-(mass + edges + 4.0 * buried), -mass], "{json}");

        let (actions, mut values) = (tokens::legal(&game, &state), Vec::new());
        game.evaluate_moves(0, &state, 0, &actions, &mut values);
        for (action, value) in actions.into_iter().zip(values) {
            let mut after = state;
            game.play(&mut after, action);
            assert_eq!(value, game.evaluate(0, &after, 0), "{action} on {json}");
            live += usize::from(game.turn(&after) != Turn::Over);
        }
    }
    assert!(live > 500, "too few cases: {live}");
}
