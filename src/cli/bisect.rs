//! `topseed bisect`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::flags::{self, ConfigFlags};
use super::worker_flags::WorkerFlags;
use super::{Exit, output, resume_hint};
use crate::base::error::{Error, Result, bail};
use crate::base::format::plural;
use crate::config::{Config, Criteria, Place};
use crate::jobs::bisect::{Bisect, BisectVerdict, BisectWatcher};
use crate::play::registry::Registry;
use crate::store::IfFolderExists;
use crate::versions::{self, Commit, Repository, abbreviated};

const NOTE_EVERY: Duration = Duration::from_secs(10);

/// Find the first commit at which an agent is weaker: exit 1 if there is one, 0 if not, 3 if unclear
#[derive(clap::Args)]
#[command(after_help = "Example:
  topseed bisect topseed.toml --agent mine v1.0..main --tolerance 30")]
pub struct BisectArgs {
    /// A config file, and the range of commits. --agent names the agent
    #[arg(value_name = "[CONFIG] OLD..NEW", required = true)]
    operands: Vec<String>,
    /// The drop to look for: Elo, or with scores, points or a percentage [default: 20 Elo, or 5%]
    #[arg(long, value_name = "N|N%", allow_hyphen_values = true)]
    tolerance: Option<String>,
    /// The games after which it stops, over all commits of one game [default: 100,000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_games: Option<String>,
    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads)]
    threads: Option<usize>,
    /// Save the games and the chart here [default: a new folder under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the bisection that is in --out
    #[arg(long)]
    overwrite: bool,
    /// Continue the bisection that is in --out
    #[arg(long, requires = "out", conflicts_with = "overwrite")]
    resume: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    flags: ConfigFlags,
}

impl BisectArgs {
    pub fn execute(mut self, registry: &Registry) -> Result<Exit> {
        let registry = &self.workers.apply(registry, self.threads)?;
        let (file, range) = match &self.operands[..] {
            [range] => (None, range),
            [file, range] => (Some(Path::new(file)), range),
            _ => bail!("give a config and one range of commits, as in topseed.toml v1.0..main"),
        };
        let Some((start, end)) = range
            .split_once("..")
            .filter(|(start, end)| !start.is_empty() && !end.starts_with('.'))
        else {
            bail!(
                "`{range}` is not a range of commits; write OLD..NEW after the config, as in v1.0..main"
            );
        };
        let [agent] = &self.flags.take("agents")[..] else {
            bail!("name the one agent to bisect, as in --agent mine");
        };
        let mut config = self.flags.config(file)?;
        let agent = agent_name(agent, &mut config)?;
        let mut criteria = Criteria::default();
        for (key, text) in [("tolerance", &self.tolerance), ("max_games", &self.max_games)] {
            let place = Place::named(format!("--{}", key.replace('_', "-")));
            text.as_ref().map_or(Ok(()), |text| criteria.set(key, text, place))?;
        }
        let end = if end.is_empty() { "HEAD" } else { end };
        let commits = Repository::around(&versions::home(&config))?.line_of_commits(start, end)?;

        let bisect = Bisect {
            registry,
            config,
            task: None,
            agent,
            commits,
            criteria,
            threads: self.threads,
        };
        let reuse = IfFolderExists::from_flags(self.resume, self.overwrite);
        let bisected = bisect.run(self.out.as_deref(), reuse, &mut BisectLog(Instant::now()))?;
        if self.json {
            output::print_json(&bisected)?
        } else {
            output::print(bisected.to_string())?
        }
        bisected.warnings.iter().for_each(|warning| output::warn(&warning.message));
        let is_open = bisected.commit.is_none() && bisected.verdict != BisectVerdict::NoDrop;
        if bisected.is_interrupted {
            resume_hint::print(&bisected.folder);
        } else if is_open && bisected.games + 16 > bisect.most_games() {
            let folder = bisected.folder.display();
            output::note(format!(
                "To continue, raise --max-games, and use --out {folder} with --resume."
            ));
        } else {
            output::note(format!("The games and a chart are in {}.", bisected.folder.display()));
        }
        Ok(match bisected.verdict {
            _ if bisected.is_interrupted => Exit::Interrupted,
            BisectVerdict::Drop => Exit::Failed,
            BisectVerdict::NoDrop => Exit::Done,
            BisectVerdict::Inconclusive => Exit::Undecided,
        })
    }
}

/// The name of the config's agent, or else of this spec, which joins the config.
fn agent_name(text: &str, config: &mut Config) -> Result<String> {
    if config.agent(text).is_none() && (config.agents.is_empty() || text.contains([':', '='])) {
        let agent = flags::agent("--agent", text)?;
        let name = agent.name.clone();
        return config.add_agent(agent).map(|()| name);
    }
    Ok(config.agents[config.require_agent(text, &Place::named("--agent"))?].name.clone())
}

/// Prints a bisection's progress now and then. It holds the time of the last line.
struct BisectLog(Instant);

impl BisectWatcher for BisectLog {
    fn advance(&mut self, task: Option<&str>, games: u64, open_commits: usize) {
        if self.0.elapsed() >= NOTE_EVERY {
            self.0 = Instant::now();
            let open = plural(open_commits as u64, "commit");
            let task = task.map(|task| format!("{task}: ")).unwrap_or_default();
            output::note(format!("{task}{open} open after {}", plural(games, "game")));
        }
    }

    fn skipped(&mut self, commit: &Commit, cause: &Error) {
        output::warn(format!("skipping {}: {cause}", abbreviated(&commit.hash)));
    }
}
