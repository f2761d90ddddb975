//! Each seat's clock in one game.

use std::time::Duration;

use topseed_agents::Clock;

use crate::config::TimeControl;

pub struct Clocks {
    /// None for a seat that is not on a clock.
    seats: Vec<Option<SeatClock>>,
    /// How far a clock may go below zero.
    margin: Duration,
}

#[derive(Clone, Copy)]
struct SeatClock {
    control: TimeControl,
    left: Duration,
    moves: u32,
}

impl Clocks {
    pub fn new(controls: impl Iterator<Item = Option<TimeControl>>, margin: Duration) -> Self {
        let start = |control: TimeControl| SeatClock {
            control,
            left: control.base + control.increment,
            moves: 0,
        };
        Self { seats: controls.map(|control| control.map(start)).collect(), margin }
    }

    /// The clocks as the seat to move is told them. A seat without a clock is shown with the
    /// mover's time.
    pub fn reading(&self, seat: usize) -> Option<Clock> {
        let own = self.seats[seat]?;
        let all = self.seats.iter().map(|clock| clock.unwrap_or(own));
        let moves_to_go = own.control.moves.map(|period| period - own.moves % period);
        Some(Clock::new(all.map(|clock| (clock.left, clock.control.increment)), seat, moves_to_go))
    }

    /// The longest that a seat's move may take.
    pub fn limit(&self, seat: usize) -> Option<Duration> {
        Some(self.seats[seat]?.left + self.margin)
    }

    pub fn press(&mut self, seat: usize, time: Duration) {
        let Some(SeatClock { control, left, moves }) = &mut self.seats[seat] else { return };
        *left = left.saturating_sub(time) + control.increment;
        *moves += 1;
        if control.moves.is_some_and(|period| moves.is_multiple_of(period)) {
            *left += control.base;
        }
    }
}

#[test]
fn a_clock_starts_with_its_increment_and_stops_at_zero() {
    let ms = Duration::from_millis;
    let controls = ["3/1+0.1", "2"].map(|control| control.to_owned().try_into().ok());
    let mut clocks = Clocks::new(controls.into_iter(), ms(50));
    assert_eq!(clocks.limit(0), Some(ms(1150)));
    for (time, left, moves_to_go) in [(300, 900, 2), (940, 100, 1), (30, 1170, 3)] {
        clocks.press(0, ms(time));
        let reading = clocks.reading(0).unwrap();
        assert_eq!(reading.seats, [ms(left), ms(2000)]);
        assert_eq!(reading.moves_to_go, Some(moves_to_go));
    }
}
