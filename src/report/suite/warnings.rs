//! Reasons to doubt a suite's figures.

use std::collections::BTreeMap;

use super::Ranked;
use crate::base::format::{list, plural};
use crate::base::names::one_line;
use crate::report::Warning;

/// With fewer cells to a task, a percentile bootstrap's intervals are too narrow.
const FEW_CELLS: usize = 5;

impl Ranked {
    pub(super) fn warnings(&self) -> Vec<Warning> {
        let own = [
            ("incomplete", self.unplayed()),
            ("unshared-tasks", self.unshared()),
            ("few-runs", self.few_cells()),
        ];
        let own = own.into_iter().filter_map(|(code, message)| Some((code, message?)));
        let skipped = self.suite.about.skipped.iter().map(|text| ("skipped-rows", text.clone()));
        let all = own.chain(self.of_tasks()).chain(skipped);
        all.map(|(code, text)| Warning { code: code.into(), message: one_line(&text) }).collect()
    }

    fn unplayed(&self) -> Option<String> {
        let tasks = list(&self.suite.unplayed);
        (!tasks.is_empty()).then(|| {
            format!("The suite is incomplete, with no game of {tasks}. Finish it with --resume.")
        })
    }

    fn unshared(&self) -> Option<String> {
        let left_out = self.tasks().enumerate().filter(|(task, _)| !self.common.contains(task));
        let left_out = list(left_out.map(|(_, task)| task.name()));
        let lacking = self.agents.iter().filter(|agent| agent.cells.len() < self.tasks().len());
        let lacking = list(lacking.map(|agent| &agent.name));
        let effect = if left_out.is_empty() {
            "have no place in the overall standings".into()
        } else {
            format!("the overall standings leave out {left_out}")
        };
        (!lacking.is_empty()).then(|| {
            format!(
                "{lacking} did not play every task, so {effect}. Each pair is compared on the \
                 tasks that both played; --only ranks fewer agents."
            )
        })
    }

    fn few_cells(&self) -> Option<String> {
        let ranked = self.agents.iter().filter_map(|agent| agent.on(&self.common));
        let counts: Vec<_> = ranked.flatten().map(<[f64]>::len).collect();
        if counts.iter().all(|&cells| cells == 1) {
            return Some(
                "Each task has one run or deal, so there are no intervals. If the tasks are \
                 inputs of one game, name their column with --column deal=HEADING."
                    .into(),
            );
        }
        let fewest = counts.into_iter().min().filter(|&fewest| fewest < FEW_CELLS)?;
        Some(format!(
            "A task has only {fewest} of the {FEW_CELLS} runs or deals that it takes for the \
             overall intervals to be wide enough; add more."
        ))
    }

    /// The first task's warning of each kind, and which other tasks have one.
    fn of_tasks(&self) -> impl Iterator<Item = (&str, String)> {
        let mut kinds = BTreeMap::<&str, Vec<_>>::new();
        for task in self.tasks() {
            for warning in &task.summary.warnings {
                kinds.entry(&warning.code).or_default().push((task.name(), &warning.message));
            }
        }
        kinds.into_iter().map(|(code, found)| {
            let (task, message) = &found[0];
            let mut text = format!("On {task}: {message}");
            if found.len() > 1 {
                let others = list(found[1..].iter().map(|(task, _)| task));
                let more = plural(found.len() as u64 - 1, "more task");
                text += &format!(" Likewise on {more}: {others}.");
            }
            (code, text)
        })
    }
}
