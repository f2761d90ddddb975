//! A suite's document and `summary.json`.

use serde_json::json;

use super::ranked::{PairRow, RankedSuite};
use super::tasks::Suite;
use crate::base::error::Result;
use crate::base::format::{number, p_value, percent, plural};
use crate::report::curves::{CurvePoint, Curves};
use crate::report::document::{Document, Importance, Table, TableBuilder, shown_of};
use crate::report::standings::slices;
use crate::report::standings::tables::MOST_PAIRS;
use crate::report::{CombinedReport, SubsetRanking};

/// The tasks that have a table of their own in the pages, and in the terminal.
const MOST_TASKS: usize = 100;
const MOST_PRINTED_TASKS: usize = 6;
/// The rows of the tasks' tables, in all.
const MOST_TASK_ROWS: usize = 2_000;
/// With more pairs than this, their table is a detail.
const FEW_PAIRS: usize = 15;

impl Suite {
    pub fn report(self) -> Result<CombinedReport> {
        let ranked = RankedSuite::new(self)?;
        let overall = ranked.overall_curves();
        let document = ranked.document(&overall);
        let mut summary = json!({
            "format": 1,
            "kind": "suite",
            "games": ranked.games(),
            "normalize": ranked.suite.normalize.name(),
            "lower_is_better": ranked.are_costs,
            "rank_by": ranked.ranking.statistic,
            "standings": ranked.standings,
            "pairs": ranked.pairs,
            "tasks": Vec::from_iter(ranked.tasks()),
            "warnings": document.warnings,
            "findings": document.findings,
            "missing": ranked.tasks().map(|task| task.summary.missing).sum::<u64>(),
        });
        if !ranked.suite.slices.is_empty() {
            summary["slices"] = json!(ranked.suite.slices);
        }
        let curves: Vec<_> =
            ranked.suite.tasks.iter().flat_map(|task| &task.curves.points).collect();
        if !curves.is_empty() {
            summary["curves"] = json!(curves);
            let statistic = if ranked.is_by_runs() { "iqm" } else { "mean" };
            let point = |CurvePoint { agent, step, mean, low, high, .. }| json!({ "agent": agent, "step": step, statistic: mean, "low": low, "high": high });
            summary["overall_curves"] = overall.points.into_iter().map(point).collect();
        }
        Ok(CombinedReport::new(summary, document))
    }
}

impl RankedSuite {
    fn document(&self, overall: &Curves) -> Document {
        let Suite { options, slices, records, .. } = &self.suite;
        let mut charts = self.curve_charts(overall);
        let place = usize::from(!overall.points.is_empty());
        charts.splice(place..place, self.charts());
        let mut document = Document {
            title: self.title(),
            extent: self.extent(),
            findings: self.findings().into_iter().chain(self.missing_curves(overall)).collect(),
            warnings: self.warnings(),
            charts,
            style: options.style.clone(),
            command: options.command.clone(),
            ..Document::default()
        };
        let agents: Vec<_> = self.standings.iter().map(|own| own.agent.as_str()).collect();
        let tasks: Vec<&SubsetRanking> = self.tasks().collect();
        document.add(Importance::Main, self.overall());
        let mut grid = slices::grid("Task", "Task", &tasks, &agents);
        grid.add_note(&shown_of(MOST_TASKS, tasks.len(), "tasks' own tables"));
        document.add(Importance::Main, [grid]);
        let level =
            if self.pairs.len() <= FEW_PAIRS { Importance::Main } else { Importance::Detail };
        document.add(level, self.improvements());
        document.sections.extend(records.section(&agents));
        document.add(Importance::Supporting, slices::tables(slices, options.by.as_deref()));
        let rows = MOST_TASK_ROWS / tasks.len().min(MOST_TASKS);
        let is_brief = slices.is_empty() && tasks.len() <= MOST_PRINTED_TASKS;
        let level = if is_brief { Importance::Supporting } else { Importance::Detail };
        document
            .add(level, tasks.iter().take(MOST_TASKS).flat_map(|task| task.tables("Task", rows)));
        document
    }

    fn overall(&self) -> Option<Table> {
        self.ranking.counted.first()?;
        let text = self.score_text();
        let costs = self.are_costs;
        let mut table = TableBuilder::new(&self.standings);
        table
            .number("#", |s| s.rank.map(|rank| rank as f64), |rank| number(rank, 0))
            .low_is_best(true);
        table.text("Agent", |s| &s.agent);
        table
            .number(if self.is_by_runs() { "IQM" } else { "Mean" }, |s| s.value, text)
            .low_is_best(costs);
        table.interval(|s| s.low.zip(s.high), text);
        table.text("Ties", |s| &s.ties);
        if self.is_by_runs() {
            table.number("Mean", |s| s.mean, text).low_is_best(costs);
        }
        table.number("Median", |s| s.median, text).low_is_best(costs);
        table.count("Tasks", |s| s.tasks as u64);
        table.count("Games", |s| s.games);
        let tasks = plural(self.ranking.counted.len() as u64, "task");
        let mut note = match self.is_by_runs() {
            true => {
                format!("The IQM is the mean of the middle half of an agent's runs, over {tasks}.")
            }
            false => format!("The mean and the median are of an agent's scores on {tasks}."),
        };
        note += &format!(" {}", self.scale_note());
        if costs {
            note += " Lower is better.";
        }
        if self.standings.iter().any(|s| !s.ties.is_empty()) {
            note += " Agents that share a letter under Ties are not separated.";
        }
        Some(table.finish("Overall", note))
    }

    fn improvements(&self) -> Option<Table> {
        self.pairs.first()?;
        let text = self.score_text();
        let chance = |chance| percent(chance, 1);
        let mut table = TableBuilder::<PairRow>::first(MOST_PAIRS, &self.pairs);
        table.text("Agent", |pair| &pair.a);
        table.text("Against", |pair| &pair.b);
        table.number("Probability", |pair| Some(pair.p_improve), chance);
        table.interval(|pair| pair.low.zip(pair.high), chance);
        table.number("Gap", |pair| pair.difference, text).low_is_best(self.are_costs);
        table.number("Adjusted p", |pair| pair.p_holm, p_value).low_is_best(true);
        table.count("Tasks", |pair| pair.tasks as u64);
        let mut note = format!(
            "The chance that the agent scores better than the other, on a random task and {}. \
             The gap and its p are of their {}s.",
            self.observation(),
            self.statistic()
        );
        let agents = self.standings.len();
        if !self.ranking.counted.is_empty() && self.pairs.len() < agents * (agents - 1) / 2 {
            note += " Only pairs with the leader or of neighbours are listed.";
        }
        Some(table.finish("Probability of improvement", note))
    }
}
