//! A game's clocks, as an agent sees them.

use std::time::Duration;

/// Without `moves_to_go`, the moves that the time left is spread over.
const USUAL_MOVES_TO_GO: u32 = 20;

/// The clocks as a move begins. An agent forfeits if the move takes longer than it has left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clock {
    /// The agent's own time.
    pub left: Duration,
    /// Every seat's time.
    pub seats: Vec<Duration>,
    /// What is added after each move.
    pub increment: Duration,
    /// Each seat's increment, since agents may have clocks of their own.
    pub increments: Vec<Duration>,
    /// The moves until the game's time is added again, in a time control such as `40/60`.
    pub moves_to_go: Option<u32>,
}

impl Clock {
    /// The clocks as `seat` sees them, from each seat's time and increment.
    pub fn new(
        seats: impl IntoIterator<Item = (Duration, Duration)>,
        seat: usize,
        moves_to_go: Option<u32>,
    ) -> Self {
        let (seats, increments): (Vec<_>, Vec<_>) = seats.into_iter().unzip();
        let own = |times: &[Duration]| times.get(seat).copied().unwrap_or_default();
        Self { left: own(&seats), increment: own(&increments), seats, increments, moves_to_go }
    }

    /// A time for this move that leaves enough for the rest. From 1 ms on it is a whole number
    /// of milliseconds.
    pub fn share(&self) -> Duration {
        let moves = self.moves_to_go.unwrap_or(USUAL_MOVES_TO_GO);
        let share = (self.left / moves.saturating_add(1) + self.increment / 2).min(self.left / 2);
        match share.as_millis() {
            whole @ 1.. => Duration::from_millis(whole as u64),
            _ => share,
        }
    }
}
