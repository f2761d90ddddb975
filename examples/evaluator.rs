//! An evaluator of your own for the built-in 2048, which every search can then use:
//!
//!     cargo run --release --example evaluator -- run --game 2048 --agent expectimax:eval=room

use topseed::games::twenty48::{State, Twenty48};
use topseed::{Evaluate, Game, Registry, Turn};

/// The score, and a bonus for each empty cell.
struct Room {
    bonus: f64,
}

impl Evaluate<Twenty48> for Room {
    fn evaluate(&self, game: &Twenty48, state: &State, seat: usize) -> f64 {
        if game.turn(state) == Turn::Over {
            return 0.0;
        }
        let empty = match state.bitboard() {
            Some(board) => (0..16).filter(|cell| board >> (4 * cell) & 15 == 0).count(),
            None => state.tiles().iter().filter(|&&tile| tile == 0).count(),
        };
        game.score(state, seat) + self.bonus * empty as f64
    }
}

fn main() -> std::process::ExitCode {
    Registry::new()
        .evaluator("room", "The score, and empty cells", |_, options| {
            Ok(Room { bonus: options.get("bonus", "The worth of an empty cell", 20.0)? })
        })
        .main()
}
