//! Falling-block games: [`Tetris`], [`Swiftris`] and [`Rotatris`].
//!
//! All three drop the same pieces straight down onto the same [`Board`], and differ in what clears
//! and how the rest settles. Columns count from 0 at the left, and rows from 0 at the bottom.
//!
//! ```
//! # use topseed_games::blocks::Tetris;
//! # use topseed_games::{Options, tokens};
//! let game = Tetris::new(&mut Options::parse("width=4")?)?;
//! let state = tokens::replay(&game, "O 0:0 I 0:3")?;
//! assert_eq!([0, 1, 2, 3].map(|column| state.board().column_height(column)), [2, 2, 0, 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod canvas;
#[doc(hidden)]
pub mod falling;
mod features;
mod piece;
mod remarks;
mod rotatris;
mod shells;
mod state;
mod surface;
mod swiftris;
mod tetris;
mod well;

pub use board::Board;
pub use piece::{Piece, Placement};
pub use rotatris::{Rotatris, TurnedPlacement};
pub use shells::ShellEvent;
pub use state::State;
pub use swiftris::{Swiftris, SwiftrisState};
pub use tetris::Tetris;

/// What every evaluator gives a finished game. No live board of any size comes near it.
const LOST: f64 = -1e6;
