//! Each seat's clock in one game.

use std::time::Duration;

use topseed_agents::Clock;

use crate::config::TimeControl;

pub struct Clocks {
    control: TimeControl,
    /// How far a clock may go below zero.
    margin: Duration,
    left: Vec<Duration>,
    moves: Vec<u32>,
}

impl Clocks {
    pub fn new(control: TimeControl, margin: Duration, seats: usize) -> Self {
        let left = vec![control.base + control.increment; seats];
        Self { control, margin, left, moves: vec![0; seats] }
    }

    /// What the seat to move is told.
    pub fn reading(&self, seat: usize) -> Clock {
        let moves_to_go = self.control.moves.map(|period| period - self.moves[seat] % period);
        Clock::new(self.left.clone(), seat, self.control.increment, moves_to_go)
    }

    /// The longest that a seat's move may take.
    pub fn limit(&self, seat: usize) -> Duration {
        self.left[seat] + self.margin
    }

    pub fn press(&mut self, seat: usize, time: Duration) {
        self.left[seat] = self.left[seat].saturating_sub(time) + self.control.increment;
        self.moves[seat] += 1;
        if self.control.moves.is_some_and(|period| self.moves[seat].is_multiple_of(period)) {
            self.left[seat] += self.control.base;
        }
    }
}

#[test]
fn a_clock_starts_with_its_increment_and_stops_at_zero() {
    let ms = Duration::from_millis;
    let control = "3/1+0.1".to_owned().try_into().unwrap();
    let mut clocks = Clocks::new(control, ms(50), 2);
    assert_eq!(clocks.limit(0), ms(1150));
    for (time, left, moves_to_go) in [(300, 900, 2), (940, 100, 1), (30, 1170, 3)] {
        clocks.press(0, ms(time));
        let reading = clocks.reading(0);
        assert_eq!(reading.seats, [ms(left), ms(1100)]);
        assert_eq!(reading.moves_to_go, Some(moves_to_go));
    }
}
