//! Games sorted by task and slice, and the report that they make: one game's, or a suite's.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use topseed_games::suggest;

use super::slices::Slices;
use crate::base::error::{Result, bail};
use crate::base::format::one_line;
use crate::base::limits::TASKS;
use crate::import::{Label, LabelTexts, Labels};
use crate::model::{AgentId, GameResult, Results, Roster};
use crate::report::{About, Normalize, Overview, Part, Report, Suite};

pub enum Ranked {
    Game(Box<Report>),
    /// A suite's report, or a history's.
    Several(Box<Overview>),
}

pub struct Tasks {
    /// The user's wishes, and what is true of every task.
    pub about: About,
    /// The tasks of a suite's folder of which no game has been played.
    pub unplayed: Vec<String>,
    pub games: usize,
    tasks: BTreeMap<Label, Task>,
    /// The tasks of run folders, which keep the order that they were named in.
    listed: Vec<Label>,
}

pub struct Task {
    pub about: About,
    results: Results,
    /// With `--by`, each game and its value. Bands are known only once all are in.
    sliced: Vec<(GameResult, Label)>,
    first_runs: FxHashMap<AgentId, Label>,
}

impl Tasks {
    pub fn new(about: About) -> Self {
        Self { about, unplayed: Vec::new(), games: 0, tasks: BTreeMap::new(), listed: Vec::new() }
    }

    /// The task of some run folders.
    pub fn list(&mut self, label: Label) -> &mut Task {
        if !self.listed.contains(&label) {
            self.listed.push(label);
        }
        self.task(label)
    }

    #[inline]
    fn task(&mut self, label: Label) -> &mut Task {
        self.tasks.entry(label).or_insert_with(|| Task {
            about: self.about.clone(),
            results: Results::default(),
            sliced: Vec::new(),
            first_runs: FxHashMap::default(),
        })
    }

    #[inline]
    pub fn push(&mut self, result: &GameResult, labels: Labels) {
        self.games += 1;
        if self.tasks.len() > TASKS {
            return;
        }
        // A file that names no task adds to the games of the folders beside it.
        let task = match self.listed[..] {
            [only] if labels.task == Label::default() => self.task(only),
            _ => self.task(labels.task),
        };
        task.results.push(result);
        if labels.run != Label::default() {
            task.see_run(result, labels.run);
        }
        if task.about.by.is_some() {
            task.sliced.push((result.clone(), labels.slice));
        }
    }

    pub fn rank(
        mut self,
        roster: &Roster,
        texts: &LabelTexts,
        normalize: Normalize,
    ) -> Result<Ranked> {
        if self.tasks.len() > TASKS {
            bail!(
                "there are more tasks than the limit of 1,000; if they are inputs of one game, \
                 name their column with --column deal=HEADING"
            );
        }
        self.tasks.values_mut().for_each(Task::slice_forfeits);
        let mut games = BTreeMap::new();
        for (_, value) in self.tasks.values().flat_map(|task| &task.sliced) {
            *games.entry(*value).or_default() += 1;
        }
        let slices = Slices::new(&games, texts)?;
        if self.tasks.len() + self.unplayed.len() > 1 {
            let suite = self.suite(roster, texts, &slices, normalize)?;
            return Ok(Ranked::Several(Box::new(suite.report()?)));
        }
        if !matches!(normalize, Normalize::Range) {
            bail!("--normalize: these games are of one task, which needs no scale; leave it out");
        }
        let Some(mut task) = self.tasks.into_values().next() else {
            bail!("there is no game to rank; play some first");
        };
        task.about.skipped.extend(self.about.skipped);
        let slices = task.slices(&slices, 1, roster)?;
        let report = Report::new(task.results, roster, task.about)?;
        Ok(Ranked::Game(Box::new(report.with_slices(slices))))
    }

    fn suite(
        self,
        roster: &Roster,
        texts: &LabelTexts,
        slices: &Slices,
        normalize: Normalize,
    ) -> Result<Suite> {
        let Self { about, unplayed, tasks, listed, .. } = self;
        let named = about.only.iter().map(|name| ("--only", name));
        for (flag, name) in named.chain(about.anchor.iter().map(|name| ("--anchor", name))) {
            if roster.find(name).is_none() {
                bail!(
                    "{flag}: unknown agent `{}`; {}",
                    one_line(name),
                    suggest(name, roster.agents())
                );
            }
        }
        let mut tasks = Vec::from_iter(tasks);
        tasks.sort_by_key(|&(label, _)| {
            let place = listed.iter().position(|&other| other == label).unwrap_or(usize::MAX);
            (place, natural_order(texts.task(label)))
        });
        let size = tasks.len();
        let mut suite = Suite::new(about, normalize, size);
        suite.unplayed = unplayed;
        for (label, task) in tasks {
            let name = texts.task(label);
            let parts = task.slices(slices, size, roster)?.into_iter();
            suite.slices.extend(parts.map(|part| Part { task: Some(name.into()), ..part }));
            let has_games = suite
                .add(name, task.results, roster, &task.about)
                .map_err(|error| error.at(name))?;
            if !has_games && task.about.missing > 0 {
                suite.unplayed.push(name.into());
            }
        }
        Ok(suite)
    }
}

/// Puts `level 9` before `level 10`.
fn natural_order(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}

impl Task {
    /// Notes whether some agent has several training runs.
    fn see_run(&mut self, result: &GameResult, run: Label) {
        let first = self.first_runs.entry(result.seats[0].agent).or_insert(run);
        self.about.has_runs |= *first != run;
    }

    /// Gives each forfeit that has no value the one that the other games of its deal agree on. A
    /// crash reports nothing of its input, and must not escape that input's slice.
    fn slice_forfeits(&mut self) {
        let mut values = FxHashMap::<u32, Option<Label>>::default();
        for (result, value) in self.sliced.iter().filter(|(_, value)| *value != Label::default()) {
            if let Some(deal) = result.deal {
                let agreed = values.entry(deal).or_insert(Some(*value));
                *agreed = agreed.filter(|agreed| agreed == value);
            }
        }
        for (result, value) in &mut self.sliced {
            if result.is_forfeit() && *value == Label::default() {
                *value = result.deal.and_then(|deal| *values.get(&deal)?).unwrap_or_default();
            }
        }
    }

    /// Its slices, as one of so many `tasks`.
    fn slices(&self, slices: &Slices, tasks: usize, roster: &Roster) -> Result<Vec<Part>> {
        let mut games = BTreeMap::<usize, Results>::new();
        for (result, value) in &self.sliced {
            games.entry(slices.of[value]).or_default().push(result);
        }
        // Thinking time is known only of the whole run.
        let (skipped, effort, folder) = Default::default();
        let about = About { skipped, effort, folder, missing: 0, ..self.about.clone() };
        let mut parts = Vec::new();
        for (slice, results) in games {
            if let Some((mut part, _)) = Part::rank(results, roster, &about)? {
                part.value = Some(slices.names[slice].clone());
                part.limit_pairs(tasks * slices.names.len());
                parts.push(part);
            }
        }
        Ok(parts)
    }
}
