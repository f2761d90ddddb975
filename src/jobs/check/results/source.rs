//! Two agents' games, from a results file or a run folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use topseed_games::suggest;

use crate::base::error::{Result, bail};
use crate::base::notice::{BaselineNotice, CheckNotice, Notice};
use crate::base::spool::Spool;
use crate::config::{AgentReference, BookOrder, Config};
use crate::import::{GameLabels, ImportOptions, Importer, LabelId};
use crate::jobs::check::Finding;
use crate::jobs::check::audit::GameAudit;
use crate::jobs::check::conclusion::Conclusion;
use crate::jobs::check::judges::{BASELINE, CANDIDATE};
use crate::jobs::deal_features::DealFeatures;
use crate::jobs::input_of;
use crate::model::{AgentId, GameResult, Objective, Prices, Results, Roster, VarietySource};
use crate::store::StoredRun;
use crate::store::suite::{SuiteIndex, task_folder};

/// Any agent but the two, at a table of three or more.
const BYSTANDER: AgentId = 2;

/// The tasks that both agents played. Most results are of one.
#[derive(Default)]
pub struct SharedTasks {
    pub sources: Vec<ResultsSource>,
    /// The tasks that only the baseline played.
    pub unplayed: Vec<Finding>,
    pub warnings: Vec<String>,
}

pub struct ResultsSource {
    /// The file or folder, for messages.
    pub place: String,
    /// Where its games can be replayed from.
    pub folder: Option<PathBuf>,
    /// Its name, if the results have several.
    pub task: Option<String>,
    /// The candidate's and the baseline's.
    pub names: [String; 2],
    pub rows: ComparedGames,
    /// All the games of the task, if other agents have some.
    pub field: Option<(Results, Rc<Roster>)>,
    /// From all the games of the task, as in its report.
    pub prices: Prices,
    pub luck: VarietySource,
    pub audit: GameAudit,
    /// Whether each deal is a training run.
    pub has_runs: bool,
    /// Whether the test takes the deals by number, as a check that plays them does.
    pub keeps_deal_order: bool,
    /// Those that a run folder keeps of its games.
    pub notices: Vec<Notice>,
    /// By deal, its input file or its name.
    pub inputs: BTreeMap<u32, String>,
    /// The candidate's games that were left out of the file for having no result.
    pub unscored: u64,
}

/// The two agents' solo games, or those in which they met.
pub struct ComparedGames {
    /// Other agents' games too.
    all: Spool<GameResult>,
    agents: [AgentId; 2],
    objective: Objective,
    pub count: u64,
}

impl ComparedGames {
    /// With the agents numbered by their roles, and wrong answers marked.
    pub fn iter(&self) -> impl Iterator<Item = GameResult> + Clone {
        self.all.iter().filter_map(|row| {
            let mut row = by_roles(row, self.agents)?;
            self.objective.mark_failure(&mut row);
            Some(row)
        })
    }
}

/// All the games of one task, as they were read.
#[derive(Default)]
struct ReadTask {
    rows: Spool<GameResult>,
    agents: BTreeSet<AgentId>,
    /// The most seats of any game.
    sides: usize,
}

impl SharedTasks {
    pub fn read(
        path: &Path,
        reading: ImportOptions,
        agents: &[AgentReference; 2],
        asked: &Config,
    ) -> Result<Self> {
        let Some(suite) = SuiteIndex::find(path)? else {
            let path = if reading.has_roles() { path } else { StoredRun::in_place_of(path) };
            return Self::read_one(path, reading, agents, asked);
        };
        let mut all = Self::default();
        for game in &suite.config.suite {
            let one = Self::read_one(&task_folder(path, game), reading.clone(), agents, asked)?;
            let named = |source| ResultsSource { task: Some(game.clone()), ..source };
            all.sources.extend(one.sources.into_iter().map(named));
            all.warnings.extend(one.warnings.iter().map(|warning| format!("on {game}, {warning}")));
        }
        Ok(all)
    }

    /// A file, or the folder of one game.
    fn read_one(
        path: &Path,
        reading: ImportOptions,
        agents: &[AgentReference; 2],
        asked: &Config,
    ) -> Result<Self> {
        let run = path.is_dir().then(|| StoredRun::open(path)).transpose()?;
        let mut config =
            run.as_ref().map(|run| run.manifest.config.to_config()).unwrap_or_default();
        config.lower_is_better |= asked.lower_is_better;
        config.relative |= asked.relative;
        config.zero_is_real |= asked.zero_is_real;
        config.failure_score = asked.failure_score.or(config.failure_score);
        config.rank_by = asked.rank_by.or(config.rank_by);
        let mut importer = Importer::new(ImportOptions {
            lower_is_better: config.lower_is_better,
            relative: config.relative,
            by_score: config.rank_by == Some(crate::model::RankBy::Score),
            ..reading
        });
        let mut tasks = BTreeMap::<LabelId, ReadTask>::new();
        let mut games = 0;
        let mut keep = |row: &GameResult, labels: GameLabels| {
            let task = tasks.entry(labels.task).or_default();
            task.agents.extend(row.agents());
            task.sides = task.sides.max(row.seats.len());
            task.rows.push(row.without_metrics());
        };
        let mut roster = Roster::default();
        if let Some(run) = &run {
            roster = run.roster.clone();
            importer.check_played_columns(&roster.metrics, &[run.manifest.seats])?;
            // A crash reports no metrics, and must not escape a selection by them.
            let picks_games = !importer.reading.conditions.is_empty();
            let features =
                if picks_games { DealFeatures::of(run)? } else { DealFeatures::default() };
            run.rows(|row| {
                games += 1;
                let row = &*features.complete(row);
                if row.is_cross_play() {
                    return;
                }
                let self_play = config.cross_play.then(|| row.as_solo());
                let row = self_play.as_ref().unwrap_or(row);
                if let Some(labels) = importer.admit(row, &roster, LabelId::default()) {
                    keep(row, labels);
                }
            })?;
        } else {
            importer.pair_games = true;
            importer.read(&[path], &mut roster, &mut keep)?;
        }
        importer.reading.check_matched(tasks.len())?;

        let names = agents.clone().map(|agent| agent.text);
        let [candidate, baseline] = &names;
        let stored_notices =
            Vec::from_iter(run.iter().flat_map(|run| Notice::stored(&run.manifest.warnings)));
        let roster = Rc::new(roster);
        let is_suite = tasks.len() > 1;
        let mut sources = Vec::new();
        let mut unplayed = Vec::new();
        let mut unshared = Vec::new();
        let input = |row: &GameResult| match &run {
            Some(run) => input_of(&run.manifest.config, &run.schedule.fixture(row.id)),
            None => importer.deal_name(row.deal?).map(String::from),
        };
        for (label, all) in tasks {
            let task = is_suite.then(|| importer.labels.task(label).to_owned());
            let compared = find_both(&roster, agents)?;
            let [has_candidate, has_baseline] = compared.map(|agent| all.agents.contains(&agent));
            let objective = Objective::new(all.sides, config.rank_by, config.scoring());
            let rows = ComparedGames { all: all.rows, agents: compared, objective, count: 0 };
            if is_suite && has_baseline && !has_candidate {
                unplayed.push(missing_task(&names).on_task(task.as_deref()));
            } else if is_suite && !has_baseline || rows.iter().next().is_none() {
                unshared.extend(task);
            } else {
                let is_other = |&agent| !names.iter().any(|name| name == roster.name(agent));
                let field = all
                    .agents
                    .iter()
                    .any(is_other)
                    .then(|| (tallied(rows.all.iter()), roster.clone()));
                let mut source = ResultsSource::new(path, names.clone(), rows, &config, input)?;
                source.has_runs = importer.has_runs(label);
                source.keeps_deal_order = run.as_ref().is_some_and(has_testable_order);
                source.notices.clone_from(&stored_notices);
                source.unscored = importer.unscored(candidate);
                source.audit.failed = run.as_ref().map_or(0, |run| failed(run, games, &source));
                source.folder = run.as_ref().map(|run| run.path.clone());
                sources.push(ResultsSource { task, field, ..source });
            }
        }
        if sources.is_empty() {
            bail!(
                "{}: {candidate} and {baseline} have no task or game in common; name two that do",
                path.display()
            );
        }
        sources.sort_by(|a, b| a.task.cmp(&b.task));
        unplayed.sort_by(|a, b| a.task.cmp(&b.task));
        let mut warnings = importer.skipped();
        warnings.extend(stored_notices.iter().map(ToString::to_string));
        if !unshared.is_empty() {
            warnings.push(BaselineNotice::UnsharedTasks { tasks: unshared }.to_string());
        }
        Ok(Self { sources, unplayed, warnings })
    }
}

pub fn tallied(rows: impl Iterator<Item = GameResult>) -> Results {
    let mut results = Results::default();
    rows.for_each(|row| results.push(&row));
    results
}

impl ResultsSource {
    /// `input` names a game's deal.
    fn new(
        path: &Path,
        names: [String; 2],
        mut rows: ComparedGames,
        config: &Config,
        input: impl Fn(&GameResult) -> Option<String>,
    ) -> Result<Self> {
        let (place, objective) = (path.display().to_string(), rows.objective);
        let mut audit = GameAudit::new(names.clone(), config, objective);
        let (mut prices, mut inputs) = (Prices::new(objective), BTreeMap::new());
        for row in rows.all.iter() {
            prices.see(&row);
            let Some(mut row) = by_roles(row, rows.agents) else { continue };
            if objective.is_by_share() && row.deal.is_none() {
                bail!("{place}: --relative compares scores deal by deal; add a `deal` column");
            }
            objective.check_readable(&row).map_err(|error| error.at(&place))?;
            objective.mark_failure(&mut row);
            audit.see(&row);
            if let Some(deal) = row.deal.filter(|deal| !inputs.contains_key(deal)) {
                inputs.extend(input(&row).map(|input| (deal, input)));
            }
            rows.count += 1;
        }
        Ok(Self {
            place,
            folder: None,
            task: None,
            names,
            rows,
            field: None,
            luck: config.luck(objective.sides()),
            prices,
            audit,
            has_runs: false,
            keeps_deal_order: false,
            notices: Vec::new(),
            unscored: 0,
            inputs,
        })
    }
}

/// Deals that are drawn from the seed come in a random order, but input files and an unshuffled book
/// may run from easy to hard. A check's own games have no other order than the one that it stopped by.
fn has_testable_order(run: &StoredRun) -> bool {
    let config = &run.manifest.config;
    let has_sorted_book = config.book.is_some() && config.book_order != BookOrder::Random;
    run.manifest.is_check || config.input.is_none() && !has_sorted_book
}

/// The games for which a referee gave no result, in a run that holds these many `games`.
fn failed(run: &StoredRun, games: u64, source: &ResultsSource) -> u64 {
    if !run.manifest.config.is_refereed() || run.manifest.complete {
        return 0;
    }
    let missing = run.schedule.games().saturating_sub(games);
    match run.manifest.seats {
        1 | 2 => missing.min((2 * run.schedule.deals()).saturating_sub(source.audit.games)),
        _ => missing,
    }
}

fn missing_task([candidate, baseline]: &[String; 2]) -> Finding {
    let finding = Finding { name: format!("{candidate} against {baseline}"), ..Finding::default() };
    let notice =
        CheckNotice::MissingTask { candidate: candidate.clone(), baseline: baseline.clone() };
    Conclusion::new(candidate, finding, vec![notice]).weigh()
}

/// The candidate and the baseline.
fn find_both(roster: &Roster, agents: &[AgentReference; 2]) -> Result<[AgentId; 2]> {
    let find = |AgentReference { text, place }: &AgentReference| {
        let unknown =
            || format!("the results have no `{text}`; {}", suggest(text, roster.agents()));
        roster.find(text).ok_or_else(|| place.error(unknown()))
    };
    let candidate = find(&agents[0])?;
    let baseline = find(&agents[1])?;
    if candidate == baseline {
        return Err(agents[1].place.error("this is the candidate too; name another agent"));
    }
    Ok([candidate, baseline])
}

/// With the agents numbered by their roles, if it is a solo game of either or one in which they met.
fn by_roles(mut row: GameResult, [candidate, baseline]: [AgentId; 2]) -> Option<GameResult> {
    for seat in &mut row.seats {
        seat.agent = match seat.agent {
            agent if agent == candidate => CANDIDATE,
            agent if agent == baseline => BASELINE,
            _ => BYSTANDER,
        };
    }
    let present = [CANDIDATE, BASELINE].iter().filter(|&&role| row.seat_of(role).is_some()).count();
    (present == row.seats.len().min(2)).then_some(row)
}
