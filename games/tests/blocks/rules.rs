//! Single moves: reference cases, worked examples, and how they are shown.

use serde_json::{Value, json};
use topseed_games::blocks::ShellEvent;
use topseed_games::{Game, conformance, tokens};

use crate::{after, board, evaluator, move_value, rotatris, rows, swiftris, tetris};

fn assert_reference_moves<G: Game>(lines: &str, new: fn(&str) -> G) {
    assert_eq!(lines.lines().count(), 150);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let game = new(case["game"].as_str().unwrap().split_once(':').unwrap().1);
        let state = game.read_state(&case["state"]).unwrap();
        assert_eq!(tokens::legal(&game, &state).len(), case["legal"], "{line}");
        let played = after(&game, &case["state"], case["move"].as_str().unwrap());
        for field in ["board", "score", "over"] {
            assert_eq!(played[field], case[field], "{field} of {line}");
        }
    }
}

#[test]
fn every_reference_move_agrees() {
    assert_reference_moves(include_str!("../data/moves-tetris.jsonl"), tetris);
    assert_reference_moves(include_str!("../data/moves-swiftris.jsonl"), swiftris);
    assert_reference_moves(include_str!("../data/moves-rotatris.jsonl"), rotatris);
}

#[test]
fn wells_of_ordinary_and_extreme_sizes_conform() {
    for size in ["", "width=4,height=4", "width=16,height=4", "width=4,height=32"] {
        assert_eq!(conformance::check(&tetris(size)), Ok(()), "{size}");
        assert_eq!(conformance::check(&swiftris(size)), Ok(()), "{size}");
    }
    assert_eq!(conformance::check(&tetris("width=16,height=32")), Ok(()));
}

#[test]
fn games_in_which_random_play_rarely_scores_conform() {
    assert_eq!(conformance::check(&swiftris("width=16,height=32")), Ok(()));
    for size in ["", "size=6", "size=20"] {
        assert_eq!(conformance::check(&rotatris(size)), Ok(()), "{size}");
    }
}

fn opening_actions<G: Game>(game: &G, record: &str) -> Vec<String> {
    let state = tokens::replay(game, record).unwrap();
    tokens::legal(game, &state).iter().map(ToString::to_string).collect()
}

#[test]
fn each_piece_has_its_number_of_actions_in_order() {
    let pieces = ["I", "O", "T", "S", "Z", "J", "L"];
    let drawn = tokens::outcomes(&tetris(""), &tetris("").start());
    assert_eq!(drawn.iter().map(|(piece, _)| piece.to_string()).collect::<Vec<_>>(), pieces);
    let in_a_well = pieces.map(|piece| opening_actions(&tetris(""), piece).len());
    assert_eq!(in_a_well, [17, 9, 34, 17, 17, 34, 34]);
    let on_the_core = pieces.map(|piece| opening_actions(&rotatris(""), piece).len());
    assert_eq!(on_the_core, [28, 12, 56, 28, 28, 56, 56]);
    assert_eq!(opening_actions(&swiftris("width=4"), "I O"), ["0:0", "0:1", "0:2", "0:3", "1:0"]);
    assert_eq!(opening_actions(&rotatris(""), "O")[..4], ["0:0:3", "0:0:4", "0:0:5", "1:0:3"]);
}

#[test]
fn a_tetris_move_is_valued_by_its_nine_features() {
    let game = tetris("width=6,height=6");
    let state = json!({"board": board("...... .#.... ##.... #.#..# ####.# #.##.#"), "piece": "L"});
    let played = after(&game, &state, "3:3");
    assert_eq!(played["board"], board("...... ...... .#.... ##.... #.#### #.####"));
    let values =
        ["dellacherie", "bcts", "dt10", "dt20"].map(|name| move_value(&game, name, &state, "3:3"));
    assert_eq!(values, [-34.0, -412.69, -80.71, -109.53]);
    let by_its_board = game.evaluate(0, &game.read_state(&played).unwrap(), 0);
    assert_eq!(by_its_board, -14.0 - 8.0 - 4.0 * 2.0 - 4.0);
}

#[test]
fn sticking_out_loses_before_clearing_in_tetris_and_after_it_in_swiftris() {
    let (size, stack) = ("width=4,height=4", board(".... .... ###. .###"));
    let lost = after(&tetris(size), &json!({"board": stack, "piece": "I", "score": 3}), "0:3");
    assert_eq!(lost, json!({"board": stack, "piece": null, "score": 3, "over": true}));
    let saved = after(&swiftris(size), &json!({"board": stack, "piece": "I", "next": "O"}), "0:3");
    assert_eq!((&saved["over"], &saved["lines"]), (&json!(false), &json!(1)));
}

#[test]
fn a_swiftris_move_that_still_sticks_out_after_clearing_is_void() {
    let stack = board("###. .### .### .###");
    let state = json!({"board": stack, "piece": "I", "next": "O", "score": 490, "lines": 7});
    let void = json!({"board": stack, "piece": null, "next": null, "score": 490, "level": 1, "lines": 7, "over": true});
    assert_eq!(after(&swiftris("width=4,height=4"), &state, "0:3"), void);
}

fn cascade() -> Value {
    json!({"board": board(".... #... ##.. ###. .###"), "piece": "T", "next": "O", "score": 490})
}

#[test]
fn a_swiftris_cascade_scores_its_second_round_at_the_new_level() {
    let (game, left) = (swiftris("width=4,height=5"), board(".... .... .... .... ...#"));
    let expected = json!({"board": left, "piece": "O", "next": null, "score": 530, "level": 2, "lines": 3, "over": false});
    assert_eq!(after(&game, &cascade(), "2:2"), expected);
    assert_eq!(move_value(&game, "dellacherie", &cascade(), "2:2"), -2.0 + 6.0 - 10.0 - 4.0);
    assert_eq!(move_value(&game, "dt10", &cascade(), "2:2"), -22.24);
}

/// Each frame's rows, and its slides as cell indices.
fn frames<G: Game>(game: &G, state: &Value, token: &str) -> Vec<(String, Vec<(usize, usize)>)> {
    let state = game.read_state(state).unwrap();
    let frames = game.animate(&state, tokens::action(game, &state, token).unwrap());
    let slides = |slides: &[topseed_games::Slide]| slides.iter().map(|s| (s.from, s.to)).collect();
    frames.iter().map(|frame| (rows(&frame.picture), slides(&frame.slides))).collect()
}

#[test]
fn a_swiftris_cascade_is_shown_round_by_round() {
    let game = swiftris("width=4,height=5");
    let expected = [
        (".... #..T ##TT ###T .###", vec![]),
        (".... #..# .... .... .###", vec![(4, 16), (7, 15)]),
        (".... .... .... ...# ####", vec![]),
        (".... .... .... ...# ....", vec![(15, 19)]),
    ];
    assert_eq!(
        frames(&game, &cascade(), "2:2"),
        expected.map(|(rows, slides)| (rows.into(), slides))
    );
    let picture = game.picture(&game.read_state(&cascade()).unwrap());
    assert_eq!(picture.caption, "to place: T, then O, level 1, lines 0");
}

#[test]
fn a_rotatris_shell_collapses_by_corners_then_columns_then_rows() {
    let game = rotatris("size=8");
    let before = board("........ .###.... .###.... ..####.. ..####.. .#####.. ......#. ........");
    let json = json!({"board": before, "piece": "J"});
    let state = game.read_state(&json).unwrap();
    assert_eq!(tokens::legal(&game, &state).len(), 104);
    let played = after(&game, &json, "0:0:4");
    let left = board("........ ..#..... .#####.. ...##... ...##... ..#..#.. ........ ........");
    assert_eq!((&played["board"], &played["score"]), (&left, &json!(12)));

    let events = game.events(&state, tokens::action(&game, &state, "0:0:4").unwrap());
    let from = [(1, 6), (6, 1), (3, 6), (4, 6), (6, 5), (1, 2)];
    let to = [(2, 5), (5, 2), (3, 5), (4, 5), (5, 5), (2, 2)];
    let moves = from.into_iter().zip(to).map(|(from, to)| ShellEvent::Move { from, to });
    assert_eq!(events, [ShellEvent::Clear(1)].into_iter().chain(moves).collect::<Vec<_>>());
    let slides: Vec<_> = frames(&game, &json, "0:0:4").iter().map(|frame| frame.1.len()).collect();
    assert_eq!(slides, [0, 0, 1, 1, 1, 1, 1, 1]);

    assert_eq!(move_value(&game, "mass", &json, "0:0:4"), -10.0);
    assert_eq!(move_value(&game, "tidy", &json, "0:0:4"), -36.0);
    assert_eq!(evaluator(&game, "tidy"), 0);
}

#[test]
fn a_rotatris_turn_is_shown_before_the_piece_lands() {
    let state = json!({"board": board("...... ...... ..###. ..##.. ...... ......"), "piece": "O"});
    let shown = frames(&rotatris("size=6"), &state, "1:0:3");
    assert!(shown[0].1.contains(&(16, 8)), "{shown:?}");
    assert_eq!(shown[1..], [("...OO. ..#OO. ..##.. ..##.. ...... ......".into(), vec![])]);
}
