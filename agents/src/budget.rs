//! A search's budget: a fixed count, which is reproducible, or a time, which isn't.

use std::time::{Duration, Instant};

use topseed_games::{OptionError, Options};

use crate::Context;

/// A search's limit for each move, as its options give it.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The user's count, if they gave one.
    pub given: Option<u32>,
    time: Option<Duration>,
    usual: u32,
}

/// One move's budget.
#[derive(Clone, Copy)]
pub enum MoveBudget {
    Count(u32),
    Deadline(Instant),
}

impl Budget {
    /// Reads the option `count`, which goes up to `most`, and its alternative `time`.
    pub fn read(
        options: &mut Options,
        count: &'static str,
        about: &str,
        usual: u32,
        most: u32,
    ) -> Result<Self, OptionError> {
        let given = options.optional_within(count, about, &usual, 1..=most)?;
        let time = options.optional("time", &format!("Time per move, in place of `{count}`"))?;
        if given.is_some() && time.is_some() {
            let message = format!("`{count}` and `time` are both budgets; keep one");
            return Err(OptionError::new("time", message));
        }
        Ok(Self { given, time, usual })
    }

    /// The time per move, if that is what limits the search.
    pub fn time(&self, move_time: Option<Duration>) -> Option<Duration> {
        self.time.or(move_time.filter(|_| self.given.is_none()))
    }

    pub fn start(&self, context: &Context) -> MoveBudget {
        let deadline =
            self.time(context.move_time).and_then(|time| Instant::now().checked_add(time));
        deadline.map_or(MoveBudget::Count(self.given.unwrap_or(self.usual)), MoveBudget::Deadline)
    }
}

impl MoveBudget {
    pub fn is_deadline(&self) -> bool {
        matches!(self, Self::Deadline(_))
    }

    #[inline]
    pub fn ends_within(&self, time: Duration) -> bool {
        matches!(self, Self::Deadline(deadline) if Instant::now() + time >= *deadline)
    }
}
