//! The two sequential tests. Each keeps a few sums, so a look after every deal costs little.

mod paired;
mod pentanomial;

pub use self::paired::{Paired, Tolerance};
pub use self::pentanomial::Pentanomial;

/// ln 19: the log-likelihood ratio that decides, when either error may happen 5% of the time.
pub const BOUND: f64 = 2.944_438_979_166_440_3;

/// The points per game of an agent that is `elo` stronger than its opponent.
pub fn expected_points(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// Undoes [`expected_points`].
pub fn elo_of(points: f64) -> f64 {
    400.0 * (points / (1.0 - points)).log10()
}

/// A guess, rounded up to the two digits that it deserves.
pub fn roughly(count: f64) -> u64 {
    let step = 10_f64.powf((count.log10().floor() - 1.0).max(1.0));
    ((count / step).ceil().max(1.0) * step) as u64
}
