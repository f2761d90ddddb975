//! Learning curves: each agent's score on each task against the training step.

pub mod charts;
mod points;

pub use self::points::{CurvePoint, Curves, StepRankings};
