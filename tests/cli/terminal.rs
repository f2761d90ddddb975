//! `play` and `watch` without a terminal. `tests/terminal.sh` tries them in one.

use crate::support::Scratch;

#[test]
fn play_needs_a_terminal() {
    let outcome = Scratch::new().topseed("play 2048").exits(2).says("needs a terminal");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn watch_shows_the_game_that_run_plays() {
    for (flags, id) in [
        ("2048:size=3 --agent montecarlo:playouts=2", 2),
        ("swiftris --agent greedy --max-moves 12", 2),
        ("connect4 --agent random --agent mcts:simulations=20 --openings 3", 4),
        ("tictactoe:battle=true --agent a=random --agent b=random", 4),
        ("connect4 --agent random --agent greedy --max-moves 4", 4),
    ] {
        let scratch = Scratch::new();
        scratch.topseed(&format!("run --game {flags} --seed 7 --games 6 --out run")).exits(0);
        let replayed = scratch.topseed(&format!("replay run {id}")).exits(0).prints("deal 2:");
        let watched = scratch.topseed(&format!("watch {flags} --seed 7 --deal 2")).exits(0);
        let below_the_title = |text: &str| text.split_once('\n').unwrap().1.to_owned();
        assert_eq!(below_the_title(&watched.stdout), below_the_title(&replayed.stdout), "{flags}");
    }
}

#[test]
fn one_agent_plays_itself_with_the_chosen_marks() {
    let outcome = Scratch::new().topseed("watch tictactoe --agent minimax --marks 🐱🐶").exits(0);
    outcome.prints("minimax 1 against minimax 2").prints("🐶").prints("A draw after 9 moves");
}

#[test]
fn mistakes_are_named_before_the_screen_is_taken() {
    for (arguments, message) in [
        ("play shogi", "unknown game `shogi`"),
        ("play tictactoe --agent mtcs", "unknown agent `mtcs`"),
        ("play tictactoe --marks 🐱🐱", "the marks must differ"),
        ("play 2048 --two-players", "2048 has one seat"),
        ("watch 2048 --agent random --agent greedy", "2048 has one seat"),
        ("watch 2048 --speed nan", "use a number from 0.25 to 4096"),
        ("watch 2048 --agent exec:./missing", "can't start"),
    ] {
        Scratch::new().topseed(arguments).exits(2).says(message);
    }
}
