//! A host's reply to `game`: a referee's JSON, plus times, counts and the game's record.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::record;
use crate::base::limits::NOTED_MOVES;
use crate::external::protocol::{self, end_of};
use crate::model::{BySeat, Effort, MoveNote, Objective, SeatCount};
use crate::play::referee::report::{ExternalResult, ExternalResultJson};

/// A year, which is far beyond any game.
const MOST_MICROS: f64 = 3.2e13;

#[derive(Deserialize)]
struct HostFields {
    id: Option<u64>,
    error: Option<String>,
    /// By seat, the time of all its moves.
    micros: Option<Vec<f64>>,
    /// By seat, how many moves that was.
    turns: Option<Vec<u32>>,
    #[serde(default)]
    end: Value,
    #[serde(default)]
    record: Value,
    #[serde(default)]
    counts: Value,
}

pub struct HostReply {
    /// That of the game which it answers, if the host repeats ids.
    pub id: Option<u64>,
    /// The game's result, or the host's own account of why there is none.
    pub outcome: Result<ExternalResult, String>,
    /// Whether its counts were only in its record, so that a game without one would have none.
    pub counts_need_record: bool,
}

impl HostReply {
    /// Converts the reply. A record that was requested only for its counts is dropped.
    pub fn into_outcome(self, is_recorded: bool) -> Result<ExternalResult, String> {
        let mut report = self.outcome?;
        if self.counts_need_record && !is_recorded && !report.has_fault() {
            (report.record, report.move_notes) = (None, Vec::new());
        }
        Ok(report)
    }
}

pub fn read(line: &[u8], seats: usize, objective: Objective) -> Result<HostReply, String> {
    let extras: HostFields = parse(line)?;
    if let Some(error) = extras.error.as_deref().filter(|error| !error.is_empty()) {
        return Ok(HostReply {
            id: extras.id,
            outcome: Err(end_of(error).into()),
            counts_need_record: false,
        });
    }
    let mut written: ExternalResultJson = parse(line)?;
    if written.ranks_overrule_scores(objective) {
        written.drop_scores();
    }
    let mut report = ExternalResult::from_written(written, seats, objective.measure())?;
    report.effort = extras.effort(seats, report.moves)?;
    report.capped = extras.end == "cap";
    (report.record, report.move_notes) = record::read(&extras.record, seats);
    let totals = extras.counts.as_array().map(|by_seat| {
        let note = |(seat, counts)| record::move_note(seat, &json!({ "counts": counts }));
        Vec::from_iter(by_seat.iter().take(seats).enumerate().map(note))
    });
    report.counts = add_counts(totals.as_ref().unwrap_or(&report.move_notes));
    report.move_notes.truncate(NOTED_MOVES);
    let counts_need_record = totals.is_none() && !report.counts.is_empty();
    Ok(HostReply { id: extras.id, outcome: Ok(report), counts_need_record })
}

/// Going by way of a `Value` is several times slower, but says better what is wrong with a line.
fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    if let (Some(b'{'), Ok(parsed)) = (line.first(), serde_json::from_slice(line)) {
        return Ok(parsed);
    }
    let json = Value::Object(protocol::object(line, r#"{"scores":[...]}"#)?);
    T::deserialize(json).map_err(|error| format!("its result is malformed: {error}"))
}

fn add_counts(notes: &[MoveNote]) -> Vec<SeatCount> {
    let mut totals = BTreeMap::new();
    for MoveNote { seat, counts, .. } in notes {
        for (name, amount) in counts {
            *totals.entry((*seat, name)).or_default() += amount;
        }
    }
    totals.into_iter().map(|((seat, name), total)| (seat, name.clone(), total)).collect()
}

impl HostFields {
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

    fn by_wins() -> Objective {
        Objective::new(2, None, Default::default())
    }

    #[test]
    fn ranks_overrule_only_scores_that_disagree() {
        let scores =
            |line: &str| read(line.as_bytes(), 2, by_wins()).unwrap().outcome.unwrap().scores;
        assert_eq!(scores(r#"{"ranks":[1,2],"scores":[1,9]}"#), [-1.0, -2.0]);
        assert_eq!(scores(r#"{"ranks":[2,1],"scores":[1,9]}"#), [1.0, 9.0]);
    }

    fn effort(extras: &str) -> Result<Vec<(u64, u64)>, String> {
        let line = format!(r#"{{"scores":[1,0],{extras}}}"#);
        let report = read(line.as_bytes(), 2, by_wins())?.outcome?;
        Ok(report.effort.iter().map(|effort| (effort.moves, effort.nanos)).collect())
    }

    #[test]
    fn a_seats_time_is_spread_over_its_turns() {
        assert_eq!(effort(r#""micros":[1.5,2],"turns":[7,0]"#).unwrap(), [(7, 1500), (0, 2000)]);
        assert_eq!(effort(r#""micros":[1,2],"moves":5"#).unwrap(), [(3, 1000), (2, 2000)]);
        assert_eq!(effort(r#""micros":[1,2]"#).unwrap(), [(1, 1000), (1, 2000)]);
    }

    #[test]
    fn steps_have_notes_and_their_counts_add_up_unless_the_totals_are_given() {
        let steps = r#"[{"seat":null,"move":6},{"seat":1,"move":"a","eval":2,"counts":{"n":3}},"b",{"move":"c","note":"hi","counts":{"n":4}}]"#;
        let report = |more: &str| {
            let line = format!(r#"{{"scores":[1,0],"record":{steps}{more}}}"#);
            read(line.as_bytes(), 2, by_wins()).unwrap().outcome.unwrap()
        };
        let notes = report("").move_notes;
        let notes = Vec::from_iter(notes.iter().map(|note| (note.seat, note.eval, &*note.note)));
        assert_eq!(notes, [(1, Some(2.0), ""), (0, None, ""), (1, None, "hi")]);
        assert_eq!(report("").counts, [(1, "n".into(), 7.0)]);
        assert_eq!(report(r#","counts":[{"n":9},null]"#).counts, [(0, "n".into(), 9.0)]);
    }

    #[test]
    fn times_that_fit_no_seat_are_refused() {
        for extras in [r#""micros":[1]"#, r#""micros":[1,-2]"#, r#""micros":[1,2],"turns":[1]"#] {
            assert!(effort(extras).is_err(), "{extras}");
        }
    }
}
