//! Checking a suite: each of its games is checked separately.

use std::path::Path;

use super::request::CheckPlan;
use super::{CheckRequest, Finding};
use crate::base::error::{Result, bail};
use crate::base::notice::BaselineNotice;
use crate::config::Config;
use crate::jobs::suite::fill_lineup;
use crate::play::registry::Registry;
use crate::store::suite::{SuiteIndex, task_folder};

impl CheckRequest {
    pub(super) fn plan_suite(&self, registry: &Registry, mut config: Config) -> Result<CheckPlan> {
        if self.agents.is_none() {
            fill_lineup(registry, &mut config)?;
        }
        let stored = self.against.as_deref().map(stored_games).transpose()?;
        let mut plan = CheckPlan::default();
        for (game, task) in config.tasks() {
            let is_stored = stored.as_ref().is_some_and(|games| games.contains(&game));
            if stored.is_some() && !is_stored {
                plan.unplayed.push(not_stored().on_task(Some(&game)));
                continue;
            }
            let against = self.against.as_ref().map(|suite| task_folder(suite, &game));
            plan.add_task(&game, Self { against, ..self.clone() }.plan(registry, task)?);
        }
        let mut names = stored.unwrap_or_default();
        names.retain(|game| !config.suite.contains(game));
        if !names.is_empty() {
            plan.notices.push(BaselineNotice::OnlyStored { names }.into());
        }
        Ok(plan)
    }
}

impl CheckPlan {
    fn add_task(&mut self, game: &str, plan: Self) {
        for mut trial in plan.trials {
            trial.task = Some(game.into());
            self.trials.push(trial);
        }
        self.unplayed.extend(plan.unplayed.into_iter().map(|finding| finding.on_task(Some(game))));
        self.notices.extend(plan.notices.into_iter().map(|notice| notice.on_task(Some(game))));
    }
}

fn not_stored() -> Finding {
    Finding {
        name: "the agents against their stored run".into(),
        sentence: "nothing is stored; add this task with --update.".into(),
        ..Finding::default()
    }
}

fn stored_games(folder: &Path) -> Result<Vec<String>> {
    match SuiteIndex::find(folder)? {
        Some(index) => Ok(index.config.suite),
        None => {
            bail!("{}: there is no stored suite here; write one with --update", folder.display())
        }
    }
}
