//! A suite's learning curves: each task's, and the overall score against the step.

use super::ranked::{RankedSuite, StandingRow};
use super::scale::Normalize;
use crate::report::charts::Chart;
use crate::report::curves::charts::{self, CurveAgent};
use crate::report::curves::{CurvePoint, Curves};
use crate::report::document::shown_of;

/// The tasks that get a chart.
const MOST_TASKS: usize = 60;

impl RankedSuite {
    /// The statistic that the suite is ranked by, at each step that an agent has on every counted
    /// task. The scale is that of the standings.
    pub(super) fn overall_curves(&self) -> Curves {
        let tasks: Vec<_> =
            self.ranking.counted.iter().map(|&task| &self.suite.tasks[task]).collect();
        let Some(first) = tasks.first() else { return Curves::default() };
        let sign = if self.are_costs { -1.0 } else { 1.0 };
        let mut points = Vec::new();
        for agent in self.standings.iter().map(|standing| &standing.agent) {
            for &(step, _) in &first.steps {
                let at_step = tasks.iter().map(|task| {
                    let (_, scores) = task.steps.iter().find(|(own, _)| *own == step)?;
                    scores.score(agent).map(|_| scores)
                });
                let Some(at_step) = at_step.collect::<Option<Vec<_>>>() else { continue };
                let standing = self.ranking.figures_on(agent, &at_step, first.steps.len());
                let StandingRow { value, low, high, .. } = StandingRow::new(&standing, sign);
                points.extend(value.map(|mean| CurvePoint {
                    agent: agent.clone(),
                    task: None,
                    step,
                    mean,
                    low,
                    high,
                }));
            }
        }
        Curves { points, are_grouped: first.curves.are_grouped }
    }

    /// A sentence on why the tasks have curves and the whole suite has none.
    pub(super) fn missing_curves(&self, overall: &Curves) -> Option<String> {
        let has_curves = self.suite.tasks.iter().any(|task| !task.curves.points.is_empty());
        (has_curves && overall.points.is_empty() && !self.ranking.counted.is_empty()).then(|| {
            "There is no overall learning curve, since the tasks have no step in common.".into()
        })
    }

    pub(super) fn curve_charts(&self, overall: &Curves) -> Vec<Chart> {
        let agents: Vec<_> = self.standings.iter().map(|own| own.agent.as_str()).collect();
        let tasks: Vec<_> =
            self.suite.tasks.iter().filter(|task| !task.curves.points.is_empty()).collect();
        let is_fixed = |name: &str| {
            tasks.iter().flat_map(|task| &task.curves.points).all(|point| point.agent != name)
        };
        let learners = self.standings.iter().map(|own| CurveAgent {
            name: &own.agent,
            score: own.value.filter(|_| is_fixed(&own.agent)),
        });
        let whole = charts::plot(overall, &Vec::from_iter(learners), self.overall_axis()).map(
            |(plot, key)| {
                let is_beyond = |point: &CurvePoint| !(0.0..=1.0).contains(&point.mean);
                let is_range = matches!(self.suite.normalize, Normalize::Range);
                let beyond = match is_range && overall.points.iter().any(is_beyond) {
                    true => {
                        " That scale is set at the ranked step, so other steps can lie outside it."
                    }
                    false => "",
                };
                let key = format!(
                    "{key} {}{beyond} {}",
                    self.scale_note(),
                    shown_of(MOST_TASKS, tasks.len(), "tasks' own curves")
                );
                self.chart("curves", "Learning curves", &key, plot)
            },
        );
        let own = tasks.iter().zip(1..=MOST_TASKS).filter_map(|(task, number)| {
            let (plot, key) = charts::of_task(&task.curves, &task.part.summary, &agents)?;
            Some(Chart {
                name: format!("curves-{number}"),
                title: task.part.name(),
                note: format!("Learning curves. {key}"),
                plot,
            })
        });
        whole.into_iter().chain(own).collect()
    }
}
