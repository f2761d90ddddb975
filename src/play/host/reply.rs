//! A host's reply to `game`: a referee's JSON, and what only a host can tell.

use serde::Deserialize;
use serde_json::Value;

use super::record;
use crate::external::protocol::{self, end_of};
use crate::model::{BySeat, Effort, Measure};
use crate::play::referee::report::{Report, Written};

/// A year, which is far beyond any game.
const MOST_MICROS: f64 = 3.2e13;

#[derive(Deserialize)]
struct Extras {
    id: Option<u64>,
    error: Option<String>,
    /// By seat, the time of all its moves.
    micros: Option<Vec<f64>>,
    /// By seat, how many moves that was.
    turns: Option<Vec<u32>>,
    #[serde(default)]
    end: Value,
}

pub struct Reply {
    /// That of the game which it answers, if the host repeats ids.
    pub id: Option<u64>,
    /// The game's result, or the host's own account of why there is none.
    pub outcome: Result<Report, String>,
}

pub fn read(line: &[u8], seats: usize, measure: Measure) -> Result<Reply, String> {
    let json = Value::Object(protocol::object(line, r#"{"scores":[...]}"#)?);
    let malformed = |error| format!("its result is malformed: {error}");
    let extras = Extras::deserialize(&json).map_err(malformed)?;
    if let Some(error) = extras.error.as_deref().filter(|error| !error.is_empty()) {
        return Ok(Reply { id: extras.id, outcome: Err(end_of(error).into()) });
    }
    let written = Written::deserialize(&json).map_err(malformed)?;
    let mut report = Report::from_written(written, seats, measure)?;
    report.effort = extras.effort(seats, report.moves)?;
    report.capped = extras.end == "cap";
    report.record = record::to_text(&json["record"], seats);
    Ok(Reply { id: extras.id, outcome: Ok(report) })
}

impl Extras {
    /// Without `turns`, the seats are taken to have moved in turn.
    fn effort(&self, seats: usize, moves: Option<u32>) -> Result<BySeat<Effort>, String> {
        let Some(micros) = &self.micros else { return Ok(BySeat::new()) };
        if micros.len() != seats || self.turns.as_ref().is_some_and(|turns| turns.len() != seats) {
            return Err("`micros` and `turns` must list one entry for each seat".into());
        }
        if let Some(time) = micros.iter().find(|time| !(0.0..=MOST_MICROS).contains(*time)) {
            return Err(format!("{time} can't be a time in `micros`"));
        }
        let turns = |seat: usize| match (&self.turns, moves) {
            (Some(turns), _) => turns[seat].into(),
            (None, Some(moves)) => {
                u64::from(moves).saturating_sub(seat as u64).div_ceil(seats as u64)
            }
            (None, None) => 1,
        };
        let effort =
            |seat| Effort { moves: turns(seat), nanos: (micros[seat] * 1e3) as u64, work: 0 };
        Ok((0..seats).map(effort).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effort(extras: &str) -> Result<Vec<(u64, u64)>, String> {
        let line = format!(r#"{{"scores":[1,0],{extras}}}"#);
        let report = read(line.as_bytes(), 2, Measure::Score)?.outcome?;
        Ok(report.effort.iter().map(|effort| (effort.moves, effort.nanos)).collect())
    }

    #[test]
    fn a_seats_time_is_spread_over_its_turns() {
        assert_eq!(effort(r#""micros":[1.5,2],"turns":[7,0]"#).unwrap(), [(7, 1500), (0, 2000)]);
        assert_eq!(effort(r#""micros":[1,2],"moves":5"#).unwrap(), [(3, 1000), (2, 2000)]);
        assert_eq!(effort(r#""micros":[1,2]"#).unwrap(), [(1, 1000), (1, 2000)]);
    }

    #[test]
    fn times_that_fit_no_seat_are_refused() {
        for extras in [r#""micros":[1]"#, r#""micros":[1,-2]"#, r#""micros":[1,2],"turns":[1]"#] {
            assert!(effort(extras).is_err(), "{extras}");
        }
    }
}
