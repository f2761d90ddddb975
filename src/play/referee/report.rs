//! A game's result as another program states it, and its JSON form, which hosts use too.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::base::format::{clip, one_line};
use crate::base::notice::GameNotice;
use crate::base::paths::publishable;
use crate::external::protocol::end_of;
use crate::model::schedule::Fixture;
use crate::model::{BySeat, Cause, Effort, Measure, MoveNote, Objective, SeatCount, Trace};
use crate::play::{GameDetails, Played};

const MOST_METRICS: usize = 100;
/// Far beyond any real score, and small enough that sums of squares stay finite.
const LARGEST_SCORE: f64 = 1e100;

#[derive(Debug, Default, PartialEq)]
pub struct ExternalResult {
    /// By seat.
    pub scores: Vec<f64>,
    pub measure: Measure,
    /// By seat, or empty.
    pub faults: Vec<Option<Cause>>,
    /// By seat, what is known of its fault.
    pub notes: Vec<Option<String>>,
    /// Whether the score is the one that marks a wrong answer. That is no fault in the results,
    /// since `failure_score` may be changed for a later report.
    pub is_wrong_answer: bool,
    /// Text to append to the note of any fault, such as the referee's last output.
    pub remark: String,
    pub metrics: BTreeMap<String, f64>,
    pub capped: bool,
    pub moves: Option<u32>,
    pub trace: Option<Trace>,
    pub effort: BySeat<Effort>,
    pub record: Option<String>,
    pub move_notes: Vec<MoveNote>,
    pub counts: Vec<SeatCount>,
    /// The seed that the referee says it used.
    pub seed: Option<String>,
    pub wall_time: Option<Duration>,
    pub notices: Vec<GameNotice>,
}

/// The JSON form. Keys that some programs use with another meaning are read leniently.
#[derive(Deserialize)]
pub struct ExternalResultJson {
    scores: Option<Vec<f64>>,
    ranks: Option<Vec<f64>>,
    #[serde(alias = "errors")]
    faults: Option<Vec<Value>>,
    metrics: Option<BTreeMap<String, Value>>,
    moves: Option<u32>,
    trace: Option<Value>,
    #[serde(default)]
    notes: Value,
    #[serde(default)]
    seed: Value,
    #[serde(default)]
    test_data: Value,
}

impl ExternalResultJson {
    /// Whether it is rated by wins, and has `ranks` that put the seats in another order than its
    /// `scores` do. The ranks then decide, as they do in an imported file.
    pub fn ranks_overrule_scores(&self, objective: Objective) -> bool {
        let (Some(scores), Some(ranks)) = (&self.scores, &self.ranks) else { return false };
        let seats = || scores.iter().map(|score| score * objective.score_sign()).zip(ranks);
        objective.is_by_wins()
            && seats().any(|a| seats().any(|b| a.0.partial_cmp(&b.0) != b.1.partial_cmp(a.1)))
    }

    pub fn drop_scores(&mut self) {
        self.scores = None;
    }
}

impl ExternalResult {
    pub fn forfeit(cause: Cause, note: String) -> Self {
        let notes = vec![Some(note)];
        Self { scores: vec![0.0], faults: vec![Some(cause)], notes, ..Self::default() }
    }

    /// `measure` is what the game's own scores are.
    pub fn from_written(
        written: ExternalResultJson,
        seats: usize,
        measure: Measure,
    ) -> Result<Self, String> {
        let (scores, measure) = match (written.scores, written.ranks) {
            (Some(scores), _) => (scores, measure),
            (None, Some(ranks)) if seats > 1 => {
                (ranks.iter().map(|rank| -rank).collect(), Measure::Order)
            }
            (None, Some(_)) => {
                return Err("a solo game needs `scores`, as `ranks` can't tell agents apart".into());
            }
            (None, None) => return Err("its result has no `scores`".into()),
        };
        let mut metrics = written.metrics.into_iter().flatten().filter_map(metric);
        let notes = written.notes.as_array().into_iter().flatten();
        let seed =
            [&written.seed, &written.test_data["seed"]].into_iter().find(|seed| !seed.is_null());
        let report = Self {
            scores,
            measure,
            faults: written.faults.iter().flatten().map(fault).collect(),
            notes: notes.map(|note| note.as_str().map(|text| end_of(text).to_owned())).collect(),
            metrics: metrics.by_ref().take(MOST_METRICS).collect(),
            moves: written.moves,
            trace: written.trace.and_then(|trace| Trace::from_cell(text(&trace).as_bytes())),
            seed: seed.map(text),
            notices: Vec::from_iter(
                metrics
                    .next()
                    .map(|(first, _)| GameNotice::DroppedMetrics { limit: MOST_METRICS, first }),
            ),
            ..Self::default()
        };
        report.checked(seats)
    }

    pub fn checked(mut self, seats: usize) -> Result<Self, String> {
        if self.faults.is_empty() {
            self.faults = vec![None; seats];
        }
        if self.scores.len() != seats || self.faults.len() != seats {
            return Err(format!(
                "its result must list one entry for each seat, and the game has {seats}"
            ));
        }
        match self.scores.iter().find(|score| score.is_nan() || score.abs() > LARGEST_SCORE) {
            Some(score) => {
                Err(format!("{score:e} can't be a score; keep scores within ±{LARGEST_SCORE:e}"))
            }
            None => Ok(self),
        }
    }

    pub fn has_fault(&self) -> bool {
        self.faults.iter().any(Option::is_some)
    }

    /// `name` gives the agent in a seat.
    pub fn into_played<'a>(self, fixture: &Fixture, name: impl Fn(usize) -> &'a str) -> Played {
        let note = self.note(name);
        let mut result = fixture.result();
        for (index, seat) in result.seats.iter_mut().enumerate() {
            seat.score = self.scores[index];
            seat.fault = self.faults[index];
        }
        result.measure = self.measure;
        result.capped = self.capped;
        result.moves = self.moves;
        result.trace = self.trace;
        result.metrics = self.metrics.values().copied().collect();
        let details = GameDetails {
            metrics: Some(self.metrics.into_keys().collect()),
            note,
            record: self.record,
            moves: self.move_notes,
            counts: self.counts,
            wall_time: self.wall_time,
            notices: self.notices,
            ..GameDetails::default()
        };
        Played { result, effort: self.effort, details: Some(Box::new(details)) }
    }

    fn note<'a>(&self, name: impl Fn(usize) -> &'a str) -> Option<String> {
        let mut forfeits = Vec::new();
        for (seat, fault) in self.faults.iter().enumerate() {
            let Some(cause) = fault else { continue };
            let note = self.notes.get(seat).and_then(Option::as_ref);
            let note = note.map(|text| format!(": {}", text.trim().replace('\n', " | ")));
            let note = note.unwrap_or_default();
            forfeits.push(format!("{} forfeited by {}{note}", name(seat), cause.name()));
        }
        if forfeits.is_empty() && self.is_wrong_answer {
            forfeits.push(format!("{} gave a wrong answer, scored {}", name(0), self.scores[0]));
        }
        (!forfeits.is_empty())
            .then(|| one_line(&publishable(&(forfeits.join(" and ") + &self.remark))))
    }
}

fn fault(written: &Value) -> Option<Cause> {
    match written {
        Value::Null | Value::Bool(false) => None,
        Value::Number(count) if count.as_f64() == Some(0.0) => None,
        Value::String(name) if name.is_empty() => None,
        Value::String(name) => Cause::named(name.as_bytes()).or(Some(Cause::Crash)),
        _ => Some(Cause::Crash),
    }
}

fn metric((name, value): (String, Value)) -> Option<(String, f64)> {
    let value = value.as_f64().or(value.as_bool().map(f64::from))?;
    let name = clip(one_line(&name).trim(), 60);
    (!name.is_empty()).then_some((name, value))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
