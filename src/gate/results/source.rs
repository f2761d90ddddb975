//! Two agents' games, from a results file or a run folder.

use std::collections::BTreeMap;
use std::path::Path;

use topseed_games::suggest;

use super::BASELINE;
use crate::base::error::{Result, bail};
use crate::base::format::list;
use crate::config::{Config, Named};
use crate::gate::doubts::Doubts;
use crate::gate::judges::CANDIDATE;
use crate::import::{Importer, Label, Labels, Reading};
use crate::model::{GameResult, Roster, Scoring};
use crate::store::Stored;

/// The tasks that both agents played. Most results are of one.
pub struct Tasks {
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
}

pub struct Source {
    /// Its name, if the results have several.
    pub task: Option<String>,
    /// With the candidate as agent 0.
    pub rows: Vec<GameResult>,
    /// The default for two-seat games, whose results need no reading.
    pub scoring: Scoring,
    pub doubts: Doubts,
}

impl Tasks {
    pub fn read(
        path: &Path,
        reading: Reading,
        agents: &[Named; 2],
        asked: &Config,
    ) -> Result<Self> {
        let run = path.is_dir().then(|| Stored::open(path)).transpose()?;
        let mut config = run.as_ref().map(|run| run.manifest.config.clone()).unwrap_or_default();
        config.lower_is_better |= asked.lower_is_better;
        config.relative |= asked.relative;
        let mut importer = Importer::new(Reading {
            lower_is_better: config.lower_is_better,
            relative: config.relative,
            ..reading
        });
        let mut tasks = BTreeMap::<Label, Vec<GameResult>>::new();
        let mut keep = |row: &GameResult, labels: Labels| {
            let row = GameResult { metrics: Vec::new(), ..row.clone() };
            tasks.entry(labels.task).or_default().push(row);
        };
        let mut roster = Roster::default();
        if let Some(run) = &run {
            roster = run.roster.clone();
            importer.check_played_columns(&roster.metrics, run.manifest.seats == 1)?;
            run.rows(|row| {
                if let Some(labels) = importer.admit(row, &roster, Label::default()) {
                    keep(row, labels);
                }
            })?;
        } else {
            importer.pair_games = true;
            importer.read(&[path], &mut roster, &mut keep)?;
        }
        importer.reading.check_matched(tasks.len())?;

        let is_suite = tasks.len() > 1;
        let mut sources = Vec::new();
        let mut unshared = Vec::new();
        for (label, mut rows) in tasks {
            let task = is_suite.then(|| importer.labels.task(label).to_owned());
            select(&mut rows, &roster, agents)?;
            let has_played = |agent| rows.iter().any(|row| row.seat_of(agent).is_some());
            if is_suite && !(has_played(CANDIDATE) && has_played(BASELINE)) {
                unshared.extend(task);
            } else {
                sources.push(Source::new(task, rows, &config, run.as_ref()));
            }
        }
        if sources.is_empty() {
            let [candidate, baseline] = agents.each_ref().map(|agent| &agent.text);
            bail!(
                "{}: {candidate} and {baseline} have no task or game in common; name two that do",
                path.display()
            );
        }
        sources.sort_by(|a, b| a.task.cmp(&b.task));
        let mut warnings = importer.skipped();
        if !unshared.is_empty() {
            warnings.push(format!("not checked, since not both played them: {}", list(unshared)));
        }
        Ok(Self { sources, warnings })
    }
}

impl Source {
    fn new(
        task: Option<String>,
        rows: Vec<GameResult>,
        config: &Config,
        run: Option<&Stored>,
    ) -> Self {
        let mut doubts = Doubts::default();
        rows.iter().for_each(|row| doubts.see(row, config));
        if let Some(run) = run.filter(|run| config.is_refereed() && !run.manifest.complete) {
            doubts.failed = (2 * run.schedule.deals()).saturating_sub(doubts.games);
        }
        let solo = rows.iter().all(|row| row.is_solo());
        let scoring = if solo { config.scoring() } else { Scoring::default() };
        Self { task, rows, scoring, doubts }
    }
}

/// Keeps the games of these two agents alone, and numbers them by their roles.
fn select(rows: &mut Vec<GameResult>, roster: &Roster, agents: &[Named; 2]) -> Result<()> {
    let find = |Named { text, place }: &Named| {
        let unknown =
            || format!("the results have no `{text}`; {}", suggest(text, roster.agents()));
        roster.find(text).ok_or_else(|| place.error(unknown()))
    };
    let (candidate, baseline) = (find(&agents[0])?, find(&agents[1])?);
    if candidate == baseline {
        return Err(agents[1].place.error("this is the candidate too; name another agent"));
    }
    rows.retain(|row| row.agents().all(|agent| agent == candidate || agent == baseline));
    let role = |agent| if agent == candidate { CANDIDATE } else { BASELINE };
    rows.iter_mut().flat_map(|row| &mut row.seats).for_each(|seat| seat.agent = role(seat.agent));
    Ok(())
}
