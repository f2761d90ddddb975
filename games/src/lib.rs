//! The [`Game`] trait, the built-in games and their evaluators. This crate knows no agent.

pub mod blocks;
#[cfg(feature = "chess")]
pub mod chess;
pub mod conformance;
pub mod connect4;
mod evaluate;
mod game;
pub mod kuhn;
mod notation;
mod options;
mod picture;
pub mod pig;
mod remark;
mod rng;
pub mod tictactoe;
pub mod tokens;
pub mod twenty48;

pub use evaluate::{AddedEvaluator, Evaluate};
pub use game::{
    Batching, Evaluator, Game, NoChance, PLAYOUT_LIMIT, Turn, evaluate_one_by_one, payoff,
    playouts_one_by_one, team_means, team_payoff,
};
pub use options::{DeclaredOption, OptionError, OptionValue, Options, suggest};
pub use picture::{Cell, Frame, Look, Picture, Slide};
pub use remark::Remark;
pub use rng::Rng;
