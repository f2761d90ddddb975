//! Finding the warnings that apply to a suite.

use std::collections::BTreeMap;

use super::ranked::RankedSuite;
use crate::base::notice::{Notice, SuiteNotice, Warning};

impl RankedSuite {
    pub(super) fn warnings(&self) -> Vec<Warning> {
        let own =
            [self.unplayed(), self.unshared(), self.single_observations(), self.unknown_range()];
        let notices = own.into_iter().flatten().chain(self.of_tasks());
        let notices = notices.map(Notice::Suite).chain(self.suite.notices.iter().cloned());
        notices.map(|notice| Warning::from(&notice)).collect()
    }

    fn unplayed(&self) -> Option<SuiteNotice> {
        let tasks = self.suite.unplayed.clone();
        (!tasks.is_empty()).then_some(SuiteNotice::Unplayed { tasks })
    }

    fn unshared(&self) -> Option<SuiteNotice> {
        let lacking = self.standings.iter().filter(|standing| standing.tasks < self.tasks().len());
        let agents: Vec<_> = lacking.map(|standing| standing.agent.clone()).collect();
        let left_out =
            self.tasks().enumerate().filter(|(task, _)| !self.ranking.counted.contains(task));
        let tasks = left_out.map(|(_, task)| task.name()).collect();
        (!agents.is_empty()).then_some(SuiteNotice::UnsharedTasks { agents, tasks })
    }

    fn single_observations(&self) -> Option<SuiteNotice> {
        let tasks = self.ranking.counted.iter().map(|&task| &self.suite.tasks[task].scores);
        let agents = self.standings.iter().map(|standing| &standing.agent);
        let agents =
            agents.filter(|agent| tasks.clone().any(|task| task.has_one_observation(agent)));
        let agents: Vec<_> = agents.cloned().collect();
        (!agents.is_empty())
            .then_some(SuiteNotice::SingleObservations { agents, are_runs: self.is_by_runs() })
    }

    fn unknown_range(&self) -> Option<SuiteNotice> {
        let standings = &self.ranking.standings;
        let pairs = standings.iter().filter_map(|own| {
            Some([own, &standings[*own.might_trail.last()?]].map(|own| own.agent.clone()))
        });
        let pairs: Vec<_> = pairs.collect();
        (!pairs.is_empty()).then_some(SuiteNotice::UnknownRange { pairs })
    }

    /// The first task's warning of each kind, and which other tasks have one.
    fn of_tasks(&self) -> impl Iterator<Item = SuiteNotice> {
        let mut kinds = BTreeMap::<&str, Vec<_>>::new();
        for task in self.tasks() {
            for warning in &task.summary.warnings {
                kinds.entry(&warning.code).or_default().push((task.name(), warning));
            }
        }
        kinds.into_values().map(|found| SuiteNotice::OfTasks {
            task: found[0].0.clone(),
            warning: found[0].1.clone(),
            others: found[1..].iter().map(|(task, _)| task.clone()).collect(),
        })
    }
}
