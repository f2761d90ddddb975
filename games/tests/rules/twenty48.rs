use serde_json::json;
use topseed_games::twenty48::{State, Twenty48};
use topseed_games::{Game, Rng, Turn, conformance, tokens};

fn game(size: usize) -> Twenty48 {
    Twenty48::new(&mut crate::options(&format!("size={size}"))).unwrap()
}

fn board(text: &str) -> Vec<Vec<u64>> {
    text.split('/').map(|row| row.split(' ').map(|tile| tile.parse().unwrap()).collect()).collect()
}

fn state(game: &Twenty48, text: &str) -> State {
    game.read_state(&json!({ "board": board(text) })).unwrap()
}

#[test]
fn conforms() {
    for size in 2..=5 {
        conformance::check(&game(size)).unwrap();
    }
}

#[test]
fn slides_and_their_events_agree_with_the_original_game() {
    let mut checked = 0;
    for row in crate::rows(include_str!("../data/moves-2048.csv")) {
        let game = game(row[0].parse().unwrap());
        let mut state = state(&game, row[1]);
        let action = tokens::action(&game, &state, row[2]);
        assert_eq!(action.is_some().to_string(), row[5], "{row:?}");
        checked += 1;
        let Some(action) = action else { continue };
        let (before, slides) = (state.tiles(), game.animate(&state, action).remove(0).slides);
        game.play(&mut state, action);
        assert_eq!(state.tiles(), board(row[3]).concat(), "{row:?}");
        assert_eq!(game.score(&state, 0).to_string(), row[4], "{row:?}");

        let mut rebuilt = vec![0; before.len()];
        slides.iter().for_each(|slide| rebuilt[slide.to] += before[slide.from]);
        let merged = slides.iter().filter(|slide| slide.merged).map(|slide| before[slide.from]);
        assert_eq!((rebuilt, merged.sum::<u64>().to_string()), (state.tiles(), row[4].into()));
    }
    assert_eq!(checked, 600);
}

#[test]
fn tiles_merge_past_four_bits() {
    let game = game(4);
    let mut state = state(&game, "16384 16384 32768 65536/0 0 0 0/0 0 0 0/0 0 0 0");
    for token in "left 2@12 left 4@13 left".split(' ') {
        tokens::apply(&game, &mut state, token).unwrap();
    }
    assert_eq!((state.tiles()[0], game.score(&state, 0)), (131072, 229376.0));

    let mut packed = self::state(&game, "16384 16384 0 0/16384 16384 0 0/0 0 0 0/0 0 0 0");
    for token in "left 2@15 up".split(' ') {
        tokens::apply(&game, &mut packed, token).unwrap();
    }
    assert_eq!(game.metrics(&packed), [("max_tile", 65536.0)]);
}

#[test]
fn a_full_board_is_over_only_without_a_merge() {
    let game = game(4);
    let turn = |last_row| game.turn(&state(&game, &format!("2 4 2 4/4 2 4 2/2 4 2 4/{last_row}")));
    assert_eq!(turn("4 2 4 2"), Turn::Over);
    assert_eq!(turn("4 2 8 8"), Turn::Seat(0));
    assert_eq!(turn("4 2 8 4"), Turn::Seat(0));
}

#[test]
fn a_lost_board_is_valued_below_the_worst_live_one() {
    let game = game(4);
    let value = |text| game.evaluate(0, &state(&game, text), 0);
    let jumble = "65536 2 65536 2/2 65536 2 65536/65536 2 65536 2/2 65536 2 2";
    assert!(value("2 4 2 4/4 2 4 2/2 4 2 4/4 2 4 2") < value(jumble));
}

#[test]
fn one_draw_gives_the_same_value_on_any_board() {
    let (game, mut rng) = (game(4), Rng::new(3));
    let crowded = json!({"board": board("2 4 8 16/4 8 16 2/0 0 2 4/8 2 4 8"), "spawns": 1});
    let crowded = game.read_state(&crowded).unwrap();
    for word in std::iter::repeat_with(|| rng.word()).take(200) {
        let value = |state| game.draw(state, word).to_string().remove(0);
        assert_eq!(value(&crowded), value(&game.start()));
    }
}

#[test]
fn random_play_averages_1095_on_the_scalar_and_the_vector_path() {
    const GAMES: u32 = 40_000;
    let (game, mut rng) = (game(4), Rng::new(1));
    let half_dealt = |_| {
        let mut state = game.start();
        game.resolve(&mut state, game.draw(&game.start(), rng.word()));
        state
    };
    let starts: Vec<_> = (0..GAMES).map(half_dealt).collect();
    let scalar = game.playouts(&[game.start()], 0, GAMES, &mut rng)[0];
    let vector = game.playouts(&starts, 0, 10, &mut rng).iter().sum();
    for (total, games) in [(scalar, f64::from(GAMES)), (vector, f64::from(10 * GAMES))] {
        assert!((total / games - 1095.4).abs() < 3.5 * 535.0 / games.sqrt(), "{}", total / games);
    }
}

#[test]
fn vector_playouts_average_what_plain_ones_do_on_other_boards() {
    for (size, games) in [(2, 20_000), (3, 20_000), (5, 2_000), (6, 200)] {
        let (game, mut rng) = (game(size), Rng::new(1));
        let mut start = game.start();
        game.resolve(&mut start, game.draw(&game.start(), rng.word()));
        let plain = game.playouts(&vec![start; games], 0, 1, &mut rng);
        let vector = game.vector_playouts(&vec![start; games], 0, 1, &mut rng);
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / games as f64;
        let (expected, measured) = (mean(&plain), mean(&vector));
        let variance = mean(&plain.iter().map(|x| (x - expected).powi(2)).collect::<Vec<_>>());
        let error = (2.0 * variance / games as f64).sqrt();
        assert!((measured - expected).abs() < 3.5 * error, "{size}: {measured}, not {expected}");
    }
}

#[test]
fn the_shortcut_over_a_spawn_and_a_move_gives_the_very_number_of_the_plain_rules_on_a_grid() {
    for size in [2, 3, 5, 6, 7, 8] {
        let (game, mut rng) = (game(size), Rng::new(2));
        let mut state = game.start();
        for _ in 0..600 {
            if game.turn(&state) == Turn::Over {
                state = game.start();
            } else if game.turn(&state) != Turn::Chance {
                let action = rng.pick(&tokens::legal(&game, &state));
                game.play(&mut state, action);
                let best_after = |(spawn, probability): (_, f64)| {
                    let (mut after, mut values) = (state, Vec::new());
                    game.resolve(&mut after, spawn);
                    game.evaluate_moves(0, &after, 0, &tokens::legal(&game, &after), &mut values);
                    let best = values.into_iter().reduce(f64::max);
                    probability * best.unwrap_or(game.evaluate(0, &after, 0))
                };
                let plain: f64 = tokens::outcomes(&game, &state).into_iter().map(best_after).sum();
                let is_lost = plain < -0.999e10;
                assert_eq!(game.evaluate_next_move(0, &state), (!is_lost).then_some(plain));
            } else {
                let spawn = game.draw(&state, rng.word());
                game.resolve(&mut state, spawn);
            }
        }
    }
}

#[test]
fn a_playout_is_the_very_game_that_the_plain_rules_draw_from_its_stream() {
    let outgrowing = ["16384 16384 2/16384 16384 0/0 0 0", "32768 32768 0/2 0 0/0 0 0"];
    let starts = (2..=5).map(|size| (size, game(size).start()));
    for (size, start) in starts.chain(outgrowing.map(|text| (3, state(&game(3), text)))) {
        let game = game(size);
        for seed in 0..30 {
            let (mut fast, mut plain, mut rng) = (start, start, Rng::new(seed));
            game.playout(&mut fast, &mut rng.clone());
            while game.turn(&plain) != Turn::Over {
                if game.turn(&plain) == Turn::Chance {
                    let spawn = game.draw(&plain, rng.word());
                    game.resolve(&mut plain, spawn);
                } else {
                    let action = rng.pick(&tokens::legal(&game, &plain));
                    game.play(&mut plain, action);
                }
            }
            assert_eq!(fast, plain);
        }
    }
}

#[test]
fn impossible_states_are_refused() {
    let refusal = |state| game(2).read_state(&state).unwrap_err();
    assert!(refusal(json!({"board": [[2, 3], [0, 0]]})).contains("3 is not a tile"));
    assert!(refusal(json!({"board": [[1, 0], [0, 0]]})).contains("1 is not a tile"));
    assert!(refusal(json!({"board": [[2], [0]]})).contains("2 rows of 2"));
    assert!(refusal(json!({"board": [[2, 4], [4, 2]], "spawns": 1})).contains("at most 0"));
    assert!(refusal(json!({"board": [[1u64 << 63, 0], [0, 0]]})).contains("limit"));
}

#[test]
fn the_shortcut_over_a_spawn_and_a_move_is_exact_on_boards_of_any_size_and_fullness() {
    let mut rng = Rng::new(1);
    for size in [2, 3, 5, 6, 7, 8] {
        let game = game(size);
        for _ in 0..400 {
            // With few empty cells and many kinds of tile, many moves are illegal.
            let (emptiness, kinds) = (rng.fraction().powi(3), 1 + rng.below(20));
            let mut tile = |_| u64::from(rng.fraction() > emptiness) << (1 + rng.below(kinds));
            let mut rows =
                Vec::from_iter((0..size).map(|_| Vec::from_iter((0..size).map(&mut tile))));
            rows[rng.below(size)][rng.below(size)] = 0;
            let state = game.read_state(&json!({"board": rows, "spawns": 1})).unwrap();
            let Some(fast) = game.evaluate_next_move(0, &state) else { continue };
            let mut plain = 0.0;
            for (spawn, probability) in tokens::outcomes(&game, &state) {
                let (mut after, mut values) = (state, Vec::new());
                game.resolve(&mut after, spawn);
                game.evaluate_moves(0, &after, 0, &tokens::legal(&game, &after), &mut values);
                let best = values.into_iter().reduce(f64::max);
                plain += probability * best.unwrap_or_else(|| game.evaluate(0, &after, 0));
            }
            assert_eq!(fast, plain, "{rows:?}");
        }
    }
}
