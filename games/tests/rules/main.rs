//! The rules of the games of turns, against answers from independent programs.

#[cfg(feature = "chess")]
mod chess;
mod conformance;
mod connect4;
mod kuhn;
mod options;
mod pig;
mod remarks;
mod secrets;
mod tictactoe;
mod twenty48;

use topseed_games::{Game, Options, Rng, Turn, tokens};

fn options(text: &str) -> Options {
    Options::parse(text).unwrap()
}

/// The rows of a CSV file without quotes, below its headings.
fn rows(csv: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect())
}

fn agrees_with_the_reference_games<G: Game>(game: &G, name: &str) {
    let mut checked = 0;
    for row in rows(include_str!("../data/playthroughs.csv")).filter(|row| row[0] == name) {
        let mut state = game.start();
        for (token, count) in row[1].split(' ').zip(row[3].split(' ')) {
            assert_eq!(tokens::legal(game, &state).len().to_string(), count, "{row:?}");
            tokens::apply(game, &mut state, token).unwrap();
        }
        assert_eq!(game.turn(&state), Turn::Over, "{row:?}");
        let first: f64 = row[2].parse().unwrap();
        assert_eq!(tokens::scores(game, &state), [first, 1.0 - first], "{row:?}");
        checked += 1;
    }
    for row in rows(include_str!("../data/perft.csv")).filter(|row| row[0] == name) {
        let state = tokens::replay(game, row[1]).unwrap();
        assert_eq!(
            tokens::perft(game, &state, row[2].parse().unwrap()).to_string(),
            row[3],
            "{row:?}"
        );
        checked += 1;
    }
    assert!(checked > 100);
}

/// Checks the first seat's shares of wins, draws and losses over random playouts.
fn random_play_gives<G: Game>(game: &G, expected: [f64; 3]) {
    const GAMES: u32 = 200_000;
    let (mut rng, mut counts) = (Rng::new(1), [0; 3]);
    for _ in 0..GAMES {
        let mut state = game.start();
        game.playout(&mut state, &mut rng);
        counts[(2.0 - 2.0 * game.score(&state, 0)) as usize] += 1;
    }
    for (count, share) in counts.into_iter().zip(expected) {
        let error = (share * (1.0 - share) / f64::from(GAMES)).sqrt();
        let measured = f64::from(count) / f64::from(GAMES);
        assert!((measured - share).abs() < 4.0 * error, "{counts:?} against {expected:?}");
    }
}
