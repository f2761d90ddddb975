//! Prints topseed's speed beside that of its peers. It reads `/proc`, so it needs Linux.
//!
//! This one program also plays every other part: run again with a `ROLE`, it is topseed's command
//! line, a bot or a referee.

mod boards;
mod harness;
mod roles;
mod searches;

use std::process::ExitCode;

/// Each side is measured this many times, in turn, and its best is kept: noise only ever slows.
const ROUNDS: usize = 5;

/// The least of each side's costs.
fn side_by_side(mut ours: impl FnMut() -> f64, mut theirs: impl FnMut() -> f64) -> (f64, f64) {
    (0..ROUNDS).fold((f64::MAX, f64::MAX), |best, _| (best.0.min(ours()), best.1.min(theirs())))
}

fn row(work: &str, ours: String, theirs: String, outcome: String) {
    println!("| {work} | {ours} | {theirs} | {outcome} |");
}

/// A row for two costs in seconds, as rates.
fn rates(work: &str, unit: &str, peer: &str, (ours, theirs): (f64, f64)) {
    let rate = |cost: f64| format!("{:.2}M {unit}/s", 1e-6 / cost);
    row(work, rate(ours), format!("{peer}: {}", rate(theirs)), format!("{:.2}×", theirs / ours));
}

fn main() -> ExitCode {
    if let Some(exit) = roles::play() {
        return exit;
    }
    let only = std::env::args().nth(1);
    println!("| Work | topseed | Beside | Result |\n|---|---|---|---|");
    let parts: [(&str, fn()); 9] = [
        ("mcts", searches::mcts),
        ("playouts", searches::playouts),
        ("boards", boards::compare),
        ("run", harness::random_games),
        ("threads", harness::threads),
        ("memory", harness::memory),
        ("start", harness::start_up),
        ("bot", harness::round_trip),
        ("referee", harness::referee),
    ];
    parts
        .iter()
        .filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name))
        .for_each(|(_, part)| part());
    ExitCode::SUCCESS
}
