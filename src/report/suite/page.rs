//! A suite's tables, sentences and `summary.json`.

use serde_json::json;

use super::{Pair, Ranked, Standing};
use crate::base::format::{count, decimals_for, number, percent, plural};
use crate::base::names::{clip, one_line};
use crate::report::document::{Document, Level, Table, TableBuilder};
use crate::report::{Overview, Part, slices};

const MOST_ROWS: usize = 100;
/// The tasks that have a table of their own in the pages, and in the terminal.
const MOST_TASKS: usize = 60;
const MOST_PRINTED_TASKS: usize = 6;
/// The rows of the tasks' tables, in all.
const MOST_TASK_ROWS: usize = 1_200;

impl Ranked {
    pub(super) fn overview(self) -> Overview {
        let about = &self.suite.about;
        let standings = self.standings();
        let warnings = self.warnings();
        let findings = self.findings();
        let mut summary = json!({
            "format": 1,
            "kind": "suite",
            "games": self.games(),
            "normalize": self.suite.normalize.name(),
            "lower_is_better": self.are_costs,
            "standings": standings,
            "pairs": self.pairs,
            "tasks": Vec::from_iter(self.tasks()),
            "warnings": warnings,
            "findings": findings,
            "missing": self.tasks().map(|task| task.summary.missing).sum::<u64>(),
        });
        if !self.suite.slices.is_empty() {
            summary["slices"] = json!(self.suite.slices);
        }
        let mut document = Document {
            title: self.title(),
            extent: self.extent(),
            warnings,
            findings,
            charts: self.charts(),
            style: about.style.clone(),
            command: about.command.clone(),
            ..Document::default()
        };
        let tables = [Some(self.overall(&standings)), Some(self.grid()), self.improvements()];
        document.add(Level::Main, tables.into_iter().flatten());
        document.add(Level::Supporting, slices::tables(&self.suite.slices, about.by.as_deref()));
        let rows = MOST_TASK_ROWS / self.tasks().len().min(MOST_TASKS);
        let is_brief = self.suite.slices.is_empty() && self.tasks().len() <= MOST_PRINTED_TASKS;
        let level = if is_brief { Level::Supporting } else { Level::Detail };
        document
            .add(level, self.tasks().take(MOST_TASKS).flat_map(|task| task.tables("Task", rows)));
        Overview::new(summary, document)
    }

    pub(super) fn title(&self) -> String {
        clip(&one_line(self.suite.about.title.as_deref().unwrap_or("Suite")), 300)
    }

    pub(super) fn extent(&self) -> String {
        let tasks = plural(self.tasks().len() as u64, "task");
        let agents = plural(self.agents.len() as u64, "agent");
        format!("{tasks}, {agents}, {}", plural(self.games(), "game"))
    }

    /// A normalised score, with the digits that the narrowest interval earns.
    pub(super) fn score_text(&self) -> impl Fn(f64) -> String + Copy + use<> {
        let figures = self.agents.iter().filter_map(|agent| agent.iqm);
        let largest = figures.clone().fold(0.0, |most, iqm| iqm.value.abs().max(most));
        let margins =
            figures.filter_map(|iqm| iqm.interval).map(|ends| (ends.high - ends.low) / 2.0);
        let margin = margins.filter(|&margin| margin > largest * 1e-9).reduce(f64::min);
        let decimals = decimals_for(margin.unwrap_or(largest / 10.0));
        move |score| number(score, decimals)
    }

    fn overall(&self, standings: &[Standing]) -> Table {
        let text = self.score_text();
        let mut table = TableBuilder::new(&standings[..standings.len().min(MOST_ROWS)]);
        table.number("#", |s| s.rank.map(|rank| rank as f64), |rank| number(rank, 0));
        table.text("Agent", |s| &s.agent);
        table.number("IQM", |s| s.iqm, text);
        table.keyed("95% interval", |s| {
            Some((s.low?, format!("{} to {}", text(s.low?), text(s.high?))))
        });
        table.number("Mean", |s| s.mean, text);
        table.number("Median", |s| s.median, text);
        table.count("Tasks", |s| s.tasks as u64);
        table.count("Games", |s| s.games);
        let mut note = format!(
            "The IQM is the mean of the middle half of an agent's scores, over {}. {}",
            plural(self.common.len() as u64, "task"),
            self.suite.normalize.explanation()
        );
        if self.are_costs {
            note += " Lower is better.";
        }
        if standings.len() > MOST_ROWS {
            note += " summary.json has the other agents.";
        }
        table.finish("Overall", note)
    }

    fn grid(&self) -> Table {
        let tasks: Vec<&Part> = self.tasks().collect();
        let agents: Vec<_> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
        slices::grid("Task", "Task", &tasks, &agents)
    }

    fn improvements(&self) -> Option<Table> {
        self.pairs.first()?;
        let mut table = TableBuilder::<Pair>::new(&self.pairs[..self.pairs.len().min(45)]);
        table.text("Agent", |pair| &pair.a);
        table.text("Against", |pair| &pair.b);
        table.number("Probability", |pair| Some(pair.p_improve), |chance| percent(chance, 1));
        table.keyed("95% interval", |pair| Some((pair.low?, range(pair)?)));
        table.count("Tasks", |pair| pair.tasks as u64);
        let note = "The chance that a run or deal of the agent scores better than one of the \
                    other, on a task that both played.";
        Some(table.finish("Probability of improvement", note))
    }

    fn findings(&self) -> Vec<String> {
        let is_top = |pair: &&Pair| pair.a == self.agents[0].name && pair.b == self.agents[1].name;
        let Some(pair @ Pair { a, b, .. }) = self.pairs.iter().find(is_top) else {
            return Vec::new();
        };
        let range = range(pair).map(|range| format!(" ({range})")).unwrap_or_default();
        let doubt = match pair.low {
            Some(low) if low <= 0.5 => ", so the two are not separated",
            _ => "",
        };
        let chance = percent(pair.p_improve, 1);
        let mut findings = vec![format!(
            "{a} has the best IQM. It improves on {b} with a probability of {chance}{range}{doubt}."
        )];
        let lost = self.tasks().filter(|task| {
            let mut pairs = task.summary.pairs.iter();
            pairs.any(|pair| pair.a == *b && pair.b == *a && pair.p_holm.is_some_and(|p| p < 0.05))
        });
        let lost: Vec<_> = lost.map(Part::name).collect();
        if !lost.is_empty() {
            let all = count(pair.tasks as u64);
            let names = crate::base::format::list(&lost);
            findings.push(format!("{b} is ahead of it on {} of {all} tasks: {names}.", lost.len()));
        }
        findings
    }
}

fn range(pair: &Pair) -> Option<String> {
    Some(format!("{} to {}", percent(pair.low?, 1), percent(pair.high?, 1)))
}
