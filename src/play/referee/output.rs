//! The four ways in which a referee can state a result.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::base::names::{clip, one_line};
use crate::model::{Cause, GameResult, Measure, Trace};

const MOST_METRICS: usize = 100;
/// Far beyond any real score, and small enough that sums of squares stay finite.
const LARGEST_SCORE: f64 = 1e100;

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    /// By seat.
    scores: Vec<f64>,
    measure: Measure,
    faults: Vec<Option<Cause>>,
    metrics: BTreeMap<String, f64>,
    moves: Option<u32>,
    trace: Option<Trace>,
}

#[derive(Deserialize)]
struct Written {
    scores: Option<Vec<f64>>,
    ranks: Option<Vec<f64>>,
    #[serde(alias = "errors")]
    faults: Option<Vec<Value>>,
    metrics: Option<BTreeMap<String, Value>>,
    moves: Option<u32>,
    trace: Option<Value>,
}

impl Report {
    pub fn read(
        stdout: &str,
        stderr: &str,
        seats: usize,
        lower_is_better: bool,
    ) -> Result<Self, String> {
        let measure = if lower_is_better && seats > 1 { Measure::Cost } else { Measure::Score };
        // A tester's standard output is the solution's own, so its standard error comes first.
        let score = || [stderr, stdout].into_iter().find_map(labelled_score).filter(|_| seats == 1);
        let mut report = if let Some(json) = last_result_object(stdout) {
            Self::from_json(json, seats, measure)?
        } else if let Some(score) = score() {
            // -1 is a usual mark for a failed solution, and must not pass for a low cost.
            let fault = (lower_is_better && score == -1.0).then_some(Cause::Crash);
            Self { scores: vec![score], faults: vec![fault], ..Self::default() }
        } else if let Some(scores) = integers(stdout, seats) {
            let faults =
                scores.iter().map(|&score| (score < 0.0).then_some(Cause::Crash)).collect();
            Self { scores, measure, faults, ..Self::default() }
        } else {
            let example = if seats == 1 {
                r#"{"scores":[12]} or Score = 12"#
            } else {
                r#"{"scores":[12,7]}"#
            };
            return Err(format!("it printed no result; end its output with {example}"));
        };
        if report.faults.is_empty() {
            report.faults = vec![None; seats];
        }
        if report.scores.len() != seats || report.faults.len() != seats {
            return Err(format!(
                "its result must list one entry for each seat, and the command has {seats}"
            ));
        }
        match report.scores.iter().find(|score| score.is_nan() || score.abs() > LARGEST_SCORE) {
            Some(score) => {
                Err(format!("{score:e} can't be a score; keep scores within ±{LARGEST_SCORE:e}"))
            }
            None => Ok(report),
        }
    }

    fn from_json(json: Value, seats: usize, measure: Measure) -> Result<Self, String> {
        let written = Written::deserialize(json)
            .map_err(|error| format!("its result is malformed: {error}"))?;
        let (scores, measure) = match (written.scores, written.ranks) {
            (Some(scores), _) => (scores, measure),
            (None, Some(ranks)) if seats > 1 => {
                (ranks.iter().map(|rank| -rank).collect(), Measure::Order)
            }
            _ => {
                return Err("a solo game needs `scores`, as `ranks` can't tell agents apart".into());
            }
        };
        let fault = |fault: &Value| match fault {
            Value::Null | Value::Bool(false) => None,
            Value::Number(count) if count.as_f64() == Some(0.0) => None,
            Value::String(name) if name.is_empty() => None,
            _ => {
                fault.as_str().and_then(|name| Cause::named(name.as_bytes())).or(Some(Cause::Crash))
            }
        };
        let metric = |(name, value): (String, Value)| {
            let value = value.as_f64().or(value.as_bool().map(f64::from))?;
            Some((clip(one_line(&name).trim(), 60), value)).filter(|(name, _)| !name.is_empty())
        };
        let text = |trace: Value| trace.as_str().map_or_else(|| trace.to_string(), String::from);
        Ok(Self {
            scores,
            measure,
            faults: written.faults.iter().flatten().map(fault).collect(),
            metrics: written
                .metrics
                .into_iter()
                .flatten()
                .filter_map(metric)
                .take(MOST_METRICS)
                .collect(),
            moves: written.moves,
            trace: written.trace.and_then(|trace| Trace::from_cell(text(trace).as_bytes())),
        })
    }

    /// Each seat that failed, and how.
    pub fn faults(&self) -> impl Iterator<Item = (usize, Cause)> {
        self.faults.iter().enumerate().filter_map(|(seat, fault)| Some((seat, (*fault)?)))
    }

    /// Fills in a game's row, and returns it with the names of its metrics.
    pub fn into_row(self, row: GameResult) -> (GameResult, Vec<String>) {
        let mut result =
            GameResult { measure: self.measure, moves: self.moves, trace: self.trace, ..row };
        for (index, seat) in result.seats.iter_mut().enumerate() {
            seat.score = self.scores[index];
            seat.fault = self.faults[index];
        }
        let names = self.metrics.keys().cloned().collect();
        result.metrics = self.metrics.into_values().collect();
        (result, names)
    }
}

/// The last JSON object with a result in it that starts a line. It may span lines.
fn last_result_object(output: &str) -> Option<Value> {
    let starts = output.rmatch_indices('{').map(|(place, _)| place);
    let starts =
        starts.filter(|&place| place == 0 || output[..place].ends_with(['\n', '\u{feff}']));
    let object = |place: usize| {
        serde_json::Deserializer::from_str(&output[place..]).into_iter::<Value>().next()?.ok()
    };
    starts
        .take(100)
        .filter_map(object)
        .find(|json| json.get("scores").or(json.get("ranks")).is_some())
}

/// The last `Score = 1234`.
fn labelled_score(output: &str) -> Option<f64> {
    output.lines().rev().find_map(|line| {
        let value = line.trim().strip_prefix("Score")?.trim_start().strip_prefix('=')?;
        value.split_whitespace().next()?.trim_end_matches(',').parse().ok()
    })
}

/// One integer for each seat. CodinGame's referees follow them with lines such as `seed=1`.
fn integers(output: &str, seats: usize) -> Option<Vec<f64>> {
    let lines = output.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let last = lines.skip_while(|line| line.contains('=')).take(seats);
    let mut scores: Vec<_> = last
        .map(|line| line.parse::<i64>().ok().map(|score| score as f64))
        .collect::<Option<_>>()?;
    scores.reverse();
    (scores.len() == seats).then_some(scores)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::End;

    fn outcome(stdout: &str, stderr: &str, seats: usize, lower_is_better: bool) -> (f64, End) {
        let (row, _) = Report::read(stdout, stderr, seats, lower_is_better)
            .unwrap()
            .into_row(GameResult::stated(0..seats as u16, 0.0, End::Over));
        (row.value(0), row.end())
    }

    #[test]
    fn each_kind_of_output_gives_its_result() {
        let (crash, timeout) = (End::Forfeit(Cause::Crash), End::Forfeit(Cause::Timeout));
        for (stdout, expected) in [
            ("turn 1\n{\"scores\":[12,7]}\n", (1.0, End::Over)),
            ("{\n  \"scores\": [\n 1,\n 1\n ]\n}\n", (0.5, End::Over)),
            (r#"{"scores":[12,7],"faults":["timeout",null]}"#, (0.0, timeout)),
            (r#"{"ranks":[1,0],"errors":[0,0],"test_data":{}}"#, (0.0, End::Over)),
            (r#"{"ranks":[0,1],"errors":[0,1]}"#, (1.0, crash)),
            ("warming up\r\n3\r\n9\r\nseed=5\r\n", (0.0, End::Over)),
            ("0\n-1\n", (1.0, crash)),
            ("-1\n-1\n", (0.5, crash)),
        ] {
            assert_eq!(outcome(stdout, "Score = 3", 2, false), expected, "{stdout}");
        }
        assert_eq!(
            outcome("4\n", "Score = 1\nScore = 1234\ndone\n", 1, false),
            (1234.0, End::Over)
        );
        assert_eq!(outcome("Score = 9\n", "Score = 2\n", 1, false).0, 2.0);
        assert_eq!(outcome("Score = 0.25\n", "", 1, true), (0.25, End::Over));
    }

    #[test]
    fn lower_is_better_turns_scores_round_but_not_ranks_or_faults() {
        assert_eq!(outcome("Score = -1.0", "", 1, true).1, End::Forfeit(Cause::Crash));
        assert_eq!(outcome("3\n9\n", "", 2, true).0, 1.0);
        assert_eq!(outcome("-1\n9\n", "", 2, true).0, 0.0);
        assert_eq!(outcome(r#"{"ranks":[0,1]}"#, "", 2, true).0, 1.0);
    }

    #[test]
    fn output_that_is_no_result_is_refused() {
        for stdout in ["", "7\n", "1\n2\nException\n", r#"{"scores":[1]}"#, r#"{"scores":[1,"x"]}"#]
        {
            assert!(Report::read(stdout, "", 2, false).is_err(), "{stdout}");
        }
        assert!(Report::read("Score = NaN", "", 1, false).is_err());
    }
}
