//! The simulations of one move, counted against its limit.

use std::time::Instant;

use crate::Context;
use crate::budget::MoveBudget;

/// Under a deadline, the most that are begun before their pace is known.
const FIRST_SIMULATIONS: u32 = 64;

pub struct SimulationCount {
    limit: MoveBudget,
    began: Instant,
    done: u32,
    /// Under a deadline, an estimate that each look at the clock renews.
    most: u32,
    /// The count at which the clock and the stop flag are next read.
    next_look: u32,
}

impl SimulationCount {
    #[inline]
    pub fn new(limit: MoveBudget) -> Self {
        let most = if let MoveBudget::Count(count) = limit { count } else { FIRST_SIMULATIONS };
        Self { limit, began: Instant::now(), done: 0, most, next_look: 1 }
    }

    #[inline]
    pub fn left(&self) -> u32 {
        self.most.saturating_sub(self.done)
    }

    #[inline]
    pub fn add(&mut self, simulations: u32, context: &mut Context) {
        self.done = self.done.saturating_add(simulations);
        context.work += u64::from(simulations);
        if self.done >= self.next_look {
            self.look(context);
        }
    }

    fn look(&mut self, context: &Context) {
        let now = Instant::now();
        let each = (now - self.began).as_secs_f64().max(1e-9) / f64::from(self.done);
        if context.should_stop() {
            self.most = self.done;
        } else if let MoveBudget::Deadline(deadline) = self.limit {
            // By rounding, slow simulations end as often before the deadline as after it.
            let room = ((deadline - now).as_secs_f64() / each).round() as u32;
            self.most = self.done.saturating_add(room);
        }
        // About every 50 µs, however long a simulation takes.
        let pace = (50e-6 / each) as u32;
        self.next_look = self.done.saturating_add(pace.clamp(1, 1024)).min(self.most);
    }
}
