//! Learning curves: each agent's score on each task against the training step.

pub mod charts;
mod grid;
mod points;

pub use self::grid::{Checkpoints, SteppedGame};
pub use self::points::{CurvePoint, Curves};
