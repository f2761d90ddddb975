//! A time control, as engine matches write it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

const MOST_SECONDS: f64 = 1e6;

/// `[MOVES/]SECONDS[+INCREMENT]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TimeControl {
    /// The moves after which `base` is added again.
    pub moves: Option<u32>,
    pub base: Duration,
    pub increment: Duration,
}

impl TimeControl {
    fn read(text: &str) -> Option<Self> {
        let (moves, times) = match text.split_once('/') {
            Some((moves, times)) => (Some(moves.trim().parse().ok().filter(|&n| n > 0)?), times),
            None => (None, text),
        };
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        let base = match base.split_once(':') {
            Some((minutes, rest)) => 60 * seconds(minutes)? + seconds(rest)?,
            None => seconds(base)?,
        };
        let increment = seconds(increment)?;
        let is_usable = !(base + increment).is_zero() && base.as_secs_f64() <= MOST_SECONDS;
        is_usable.then_some(Self { moves, base, increment })
    }
}

/// To the microsecond, so that a value prints as it was written.
fn seconds(text: &str) -> Option<Duration> {
    let seconds: f64 = text.trim().parse().ok()?;
    let micros = (seconds * 1e6).round() as u64;
    (0.0..=MOST_SECONDS).contains(&seconds).then(|| Duration::from_micros(micros))
}

impl TryFrom<String> for TimeControl {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::read(&text).ok_or_else(|| {
            Error::new(format!(
                "`clock` can't be `{text}`; write the seconds for the game, plus those for each \
                 move, as in 10+0.1 (above 0, and up to the limit of 1,000,000)"
            ))
        })
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> Self {
        let [base, increment] =
            [control.base, control.increment].map(|time| time.as_micros() as f64 / 1e6);
        let moves = control.moves.map(|moves| format!("{moves}/")).unwrap_or_default();
        if increment == 0.0 {
            format!("{moves}{base}")
        } else {
            format!("{moves}{base}+{increment}")
        }
    }
}

#[test]
fn a_time_control_has_one_standard_spelling() {
    let spelled = |text: &str| TimeControl::read(text).map(String::from);
    for (text, standard) in
        [("10+0.1", "10+0.1"), ("60+0", "60"), ("40/1:30 + 0.08", "40/90+0.08"), ("0+1", "0+1")]
    {
        assert_eq!(spelled(text).as_deref(), Some(standard));
    }
    for text in ["", "0", "0+0", "-1+2", "1+", "10s", "nan", "inf", "1e30", "0/10", "1+2+3"] {
        assert_eq!(spelled(text), None, "{text}");
    }
}
