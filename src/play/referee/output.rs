//! Finding the result in what a referee printed.

use serde::Deserialize;
use serde_json::Value;

use super::report::{ExternalResult, ExternalResultJson};
use super::retry::AttemptError;
use crate::base::notice::GameNotice;
use crate::config::{Config, Stream};
use crate::model::{Cause, Objective};

pub fn read(
    stdout: &str,
    stderr: &str,
    seats: usize,
    config: &Config,
) -> Result<ExternalResult, AttemptError> {
    let stdout = if config.score_from == Some(Stream::Stderr) { "" } else { stdout };
    let stderr = if config.score_from == Some(Stream::Stdout) { "" } else { stderr };
    let objective = Objective::new(seats, config.rank_by, config.scoring());
    let measure = objective.measure();
    let mut report = if let Some(games) = last_results(stdout) {
        from_games(games, seats, objective)?
    } else if let Some(score) = solo_score(stdout, stderr, seats, config)? {
        // Testers mark a wrong answer with 0 and a failed solution with -1. Neither is a low cost.
        let fault = match score {
            0.0 => Some(Cause::Illegal),
            -1.0 => Some(Cause::Crash),
            _ => None,
        };
        let fault = fault.filter(|_| config.lower_is_better && !config.zero_is_real);
        ExternalResult { scores: vec![score], faults: vec![fault], ..ExternalResult::default() }
    } else if let Some(scores) = integers(stdout, seats) {
        // CodinGame's referees give -1 to a bot that they remove. Another negative score is an
        // ordinary loss, unless it would pass for a low cost.
        let is_removed = |score: f64| score == -1.0 || score < 0.0 && config.lower_is_better;
        let faults =
            scores.iter().map(|&score| is_removed(score).then_some(Cause::Crash)).collect();
        ExternalResult { scores, measure, faults, ..ExternalResult::default() }
    } else {
        let example = format!(r#"{{"scores":{:?}}}"#, Vec::from_iter(1..=seats));
        let or_label = if seats == 1 { " or Score = 12" } else { "" };
        return Err(format!("it printed no result; end its output with {example}{or_label}").into());
    };
    report = report.checked(seats)?;
    let seed = stdout.lines().rev().find_map(|line| line.trim().strip_prefix("seed="));
    report.seed =
        report.seed.or(seed.and_then(|rest| rest.split_whitespace().next()).map(String::from));
    Ok(report)
}

/// The last JSON result, or list of results, that starts a line. It may span lines.
fn last_results(output: &str) -> Option<Vec<Value>> {
    output
        .rmatch_indices(['{', '['])
        .map(|(place, _)| place)
        .filter(|&place| place == 0 || output[..place].ends_with(['\n', '\u{feff}']))
        .filter(|&place| output[place..].trim_start_matches('[').trim_start().starts_with('{'))
        .take(100)
        .filter_map(|place| results_at(output, place))
        .reduce(|last, earlier| if earlier.end >= last.end { earlier } else { last })
        .map(|found| found.games)
}

struct FoundResult {
    games: Vec<Value>,
    /// Where it ends in the output. A list ends after the results in it.
    end: usize,
}

fn results_at(output: &str, place: usize) -> Option<FoundResult> {
    let mut values = serde_json::Deserializer::from_str(&output[place..]).into_iter::<Value>();
    let games = match values.next()?.ok()? {
        Value::Array(games) => games,
        game => vec![game],
    };
    let are_results = games.iter().all(|game| game.get("scores").or(game.get("ranks")).is_some());
    are_results.then(|| FoundResult { games, end: place + values.byte_offset() })
}

/// psyleague's scripts may play several games at a time. They count as one, by their mean result.
fn from_games(
    games: Vec<Value>,
    seats: usize,
    objective: Objective,
) -> Result<ExternalResult, String> {
    let games: Result<Vec<_>, _> = games.into_iter().map(ExternalResultJson::deserialize).collect();
    let mut games = games.map_err(|error| format!("its result is malformed: {error}"))?;
    if games.iter().any(|game| game.ranks_overrule_scores(objective)) {
        games.iter_mut().for_each(ExternalResultJson::drop_scores);
    }
    let reports = games
        .into_iter()
        .map(|game| ExternalResult::from_written(game, seats, objective.measure()));
    let mut reports = reports.collect::<Result<Vec<_>, _>>()?;
    let count = reports.len();
    let mut whole = reports.pop().ok_or("its list of games is empty")?;
    if reports.is_empty() {
        return Ok(whole);
    }
    if reports.iter().any(|report| report.measure != whole.measure) {
        return Err("only some games in its list have `scores`; give them to all or none".into());
    }
    for seat in 0..seats {
        let others: f64 = reports.iter().map(|report| report.scores[seat]).sum();
        whole.scores[seat] = (whole.scores[seat] + others) / count as f64;
        let fault = reports.iter().find_map(|report| report.faults[seat]);
        whole.faults[seat] = fault.or(whole.faults[seat]);
    }
    Ok(ExternalResult {
        scores: whole.scores,
        measure: whole.measure,
        faults: whole.faults,
        notices: vec![GameNotice::ListOfGames],
        ..ExternalResult::default()
    })
}

/// The last `Score = 1234`. Unless `score_from` says where to look, any other score must agree.
fn solo_score(
    stdout: &str,
    stderr: &str,
    seats: usize,
    config: &Config,
) -> Result<Option<f64>, AttemptError> {
    let labelled = |output, stream| labelled_scores(output).map(move |score| (score, stream));
    let mut scores = labelled(stdout, "output").chain(labelled(stderr, "error"));
    let Some((last, stream)) = scores.next_back().filter(|_| seats == 1) else { return Ok(None) };
    let others = scores.rev().map(|(score, stream)| (score, "Score = ", stream));
    let bare = integers(stdout, 1).map(|scores| (scores[0], "", "output"));
    match others.chain(bare).find(|&(score, ..)| score != last && config.score_from.is_none()) {
        Some((other, label, place)) => Err(AttemptError::Fatal(format!(
            "it printed `{label}{other}` on standard {place} but `Score = {last}` on standard {stream}, and one may be the solution's own; remove that one, or take the last `Score = ` of the scorer's stream with --score-from stdout or --score-from stderr"
        ))),
        None => Ok(Some(last)),
    }
}

fn labelled_scores(output: &str) -> impl DoubleEndedIterator<Item = f64> {
    output.lines().filter_map(|line| {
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
    use crate::model::schedule::Fixture;

    fn plainly(stdout: &str, stderr: &str, seats: usize) -> Result<ExternalResult, AttemptError> {
        read(stdout, stderr, seats, &Config::default())
    }

    fn outcome(stdout: &str, stderr: &str, seats: usize, lower_is_better: bool) -> (f64, End) {
        let config = Config { lower_is_better, ..Config::default() };
        let fixture = Fixture { agents: (0..seats as u16).collect(), ..Fixture::default() };
        let game = read(stdout, stderr, seats, &config).unwrap().into_played(&fixture, |_| "a");
        (game.result.value(0), game.result.end())
    }

    #[test]
    fn two_scores_are_never_chosen_between_in_silence() {
        for (stdout, stderr) in [
            ("Score = 0", "Score = 900"),
            ("0", "Score = 900"),
            ("", "Score = 0\nScore = 900"),
            ("Score = 900\n0", ""),
        ] {
            assert!(matches!(plainly(stdout, stderr, 1), Err(AttemptError::Fatal(_))), "{stdout}");
        }
        assert_eq!(plainly("Score = 7\n7", "Score = 7", 1).unwrap().scores, [7.0]);
        assert_eq!(plainly(r#"{"scores":[7]}"#, "Score = 900", 1).unwrap().scores, [7.0]);
        for (stream, score) in [(Stream::Stdout, 0.0), (Stream::Stderr, 900.0)] {
            let config = Config { score_from: Some(stream), ..Config::default() };
            assert_eq!(
                read("Score = 0", "Score = 1\nScore = 900", 1, &config).unwrap().scores,
                [score]
            );
        }
    }

    #[test]
    fn a_list_of_games_counts_as_one() {
        let win = r#"{"ranks":[0,1],"errors":[0,0]}"#;
        let loss = r#"{"ranks":[1,0],"errors":[0,0]}"#;
        for (list, points) in [
            (format!("[{win}]"), 1.0),
            (format!("[{win}, {loss}]"), 0.5),
            (format!("{loss}\n[\n{win},\n{win},\n{loss}\n]\n[done]"), 1.0),
        ] {
            assert_eq!(outcome(&list, "", 2, false), (points, End::Over), "{list}");
        }
    }

    #[test]
    fn a_metric_past_the_limit_is_named() {
        let metrics: Vec<_> = (100..=200).map(|number| format!(r#""m{number}":1"#)).collect();
        let output = format!(r#"{{"scores":[1],"metrics":{{{}}}}}"#, metrics.join(","));
        let dropped = GameNotice::DroppedMetrics { limit: 100, first: "m200".into() };
        assert_eq!(plainly(&output, "", 1).unwrap().notices, [dropped]);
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
            (r#"{"ranks":[0,1],"scores":[1,9]}"#, (1.0, End::Over)),
            ("warming up\r\n3\r\n9\r\nseed=5\r\n", (0.0, End::Over)),
            ("0\n-1\n", (1.0, crash)),
            ("-1000\n12\n", (0.0, End::Over)),
            ("-1\n-1\n", (0.5, crash)),
        ] {
            assert_eq!(outcome(stdout, "Score = 3", 2, false), expected, "{stdout}");
        }
        assert_eq!(outcome("4 5\n", "Score = 1234\ndone\n", 1, false), (1234.0, End::Over));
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
            assert!(plainly(stdout, "", 2).is_err(), "{stdout}");
        }
        assert!(plainly("Score = NaN", "", 1).is_err());
    }
}
