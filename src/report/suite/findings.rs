//! A suite's findings, as sentences.

use super::ranked::{PairRow, RankedSuite};
use crate::base::format::{count, list, percent, plural};
use crate::stats::{Difference, LEVEL, Record, Separation, z_for};

/// Neighbours further down the table are left to its letters.
const MOST_STEPS: usize = 5;

impl RankedSuite {
    pub(super) fn findings(&self) -> Vec<String> {
        if self.ranking.counted.is_empty() {
            return vec![
                "There is no overall rank, since no task compares all the agents. Play them on the \
                 same tasks, or rank fewer with --only."
                    .into(),
            ];
        }
        let placed = self.standings.iter().take_while(|standing| standing.rank.is_some()).count();
        let steps = self.ranking.pairs.iter().zip(&self.pairs);
        let steps =
            steps.filter(|(pair, _)| pair.rows[0] + 1 == pair.rows[1] && pair.rows[1] < placed);
        let mut findings = Vec::new();
        for (place, (_, pair)) in steps.take(MOST_STEPS).enumerate() {
            findings.extend(pair.lead.map(|lead| self.step(pair, lead, place == 0)));
            if place == 0 {
                findings.extend(pair.low.map(|_| self.chance(pair)));
                findings.extend(self.lost_tasks(pair));
            }
        }
        let unplaced = list(self.standings[placed..].iter().map(|standing| &standing.agent));
        if !unplaced.is_empty() {
            findings.push(format!(
                "There is no rank for {unplaced}, whose games give no rank on most tasks."
            ));
        }
        findings
    }

    /// An agent against the next one down.
    fn step(&self, pair: &PairRow, lead: Difference, is_top: bool) -> String {
        let PairRow { a, b, .. } = pair;
        let text = self.score_text();
        let mut size = text(lead.lead);
        if let Some(interval) = lead.interval {
            size += &format!(" (95% interval {} to {})", text(interval.low), text(interval.high));
        }
        let statistic = self.statistic();
        let tasks = plural(pair.tasks as u64, "task");
        let best = if is_top {
            format!("{a} has the best {statistic} over {tasks}")
        } else {
            format!("{a} has a better {statistic} than {b}")
        };
        let versus = if is_top { format!(" than {b}'s") } else { String::new() };
        if let Some(upset) = self.suite.records.between(a, b).and_then(|record| upset(a, b, record))
        {
            return format!("{best}: {size} better{versus}. But {upset}.");
        }
        let is_one_sided = pair.low > Some(0.5) || pair.high.is_some_and(|high| high < 0.5);
        let more = match self.observation() {
            _ if !is_top => "",
            "run" => " It takes more runs to tell; more episodes of these runs would not.",
            _ => " It takes more deals to tell.",
        };
        let is_clear_alone = lead.interval.is_some_and(|own| own.low > 0.0 || own.high < 0.0);
        let among = if is_clear_alone { " once all the comparisons are allowed for" } else { "" };
        match lead.separation() {
            Separation::Ahead | Separation::Behind if is_top => {
                format!("{best}, and is ahead of {b} by {size}.")
            }
            Separation::Ahead | Separation::Behind => format!("{a} is ahead of {b} by {size}."),
            Separation::NotSeparated if is_one_sided => {
                format!(
                    "The gap between the {statistic}s of {a} and {b} could be luck{among}: it is {size}.{more}"
                )
            }
            Separation::NotSeparated => {
                format!(
                    "{a} and {b} are not separated{among}: the gap in {statistic} is {size}.{more}"
                )
            }
            Separation::Untested => {
                let over = if is_top { format!(" over {b}") } else { String::new() };
                format!("{best}, by {size}{over}. That gap can't be tested.")
            }
        }
    }

    /// The probability of improvement, from the side that it favours.
    fn chance(&self, pair: &PairRow) -> String {
        let (better, worse, turn): (_, _, fn(f64) -> f64) = match pair.p_improve < 0.5 {
            true => (&pair.b, &pair.a, |chance| 1.0 - chance),
            false => (&pair.a, &pair.b, |chance| chance),
        };
        let ends = pair.low.zip(pair.high).map(|(low, high)| [turn(low), turn(high)]);
        let ends =
            ends.map(|[one, other]| [one.min(other), one.max(other)].map(|end| percent(end, 1)));
        format!(
            "On a random task and {}, {better} scores better than {worse} with a probability of {}{}.",
            self.observation(),
            percent(turn(pair.p_improve), 1),
            ends.map(|[low, high]| format!(" ({low} to {high})")).unwrap_or_default()
        )
    }

    /// The tasks whose own reports put the second ahead of the first.
    fn lost_tasks(&self, PairRow { a, b, .. }: &PairRow) -> Option<String> {
        let tasks = self.suite.tasks.iter();
        let shared = tasks.filter(|task| task.scores.score(a).and(task.scores.score(b)).is_some());
        let lost = shared.clone().filter(|task| {
            let record = task.part.summary.pairs.iter().find(|pair| pair.a == *b && pair.b == *a);
            task.scores.shows_ahead(b, a)
                && record.is_none_or(|pair| upset(b, a, pair.record()).is_none())
        });
        let lost: Vec<_> = lost.map(|task| task.part.name()).collect();
        let [some, all] = [lost.len(), shared.count()].map(|tasks| count(tasks as u64));
        (!lost.is_empty())
            .then(|| format!("{b} is ahead of {a} on {some} of {all} tasks: {}.", list(&lost)))
    }
}

/// As in `b beat a in their own games, 240 to 80`, if `a`'s record against `b` clearly says so.
fn upset(a: &str, b: &str, Record { wins, losses, .. }: Record) -> Option<String> {
    let is_clear = losses as f64 - wins as f64 > z_for(LEVEL) * ((wins + losses) as f64).sqrt();
    let [wins, losses] = [wins, losses].map(count);
    is_clear.then(|| format!("{b} beat {a} in their own games, {losses} to {wins}"))
}
