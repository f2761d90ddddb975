//! `topseed check`.

mod exports;
mod gauge;

use std::path::{Path, PathBuf};

use self::exports::Exports;
use self::gauge::LlrGauge;
use super::flags::{self, ConfigFlags};
use super::history_flags::HistoryFlags;
use super::reading_flags::ReadingFlags;
use super::worker_flags::{self, WorkerFlags};
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::base::format::{clip, plural};
use crate::config::{AgentReference, Config, Criteria, Place};
use crate::jobs::check::{CheckRequest, Finding, Outcome, SaveOptions, Verdict};
use crate::play::registry::Registry;
use crate::store::IfFolderExists;
use crate::store::{MANIFEST, suite};

const USES: &str =
    "topseed check CONFIG --candidate NAME --baseline NAME@REV     # two versions in git
       topseed check [CONFIG] --candidate SPEC --baseline SPEC       # two agents side by side
       topseed check [CONFIG] --against DIR [--update]               # against a stored run
       topseed check CONFIG                                          # its [[check]] tables
       topseed check --results FILE --candidate NAME --baseline NAME # games played elsewhere";

const HEAD_TO_HEAD: &str = "Two agents, or two versions in git";
const STORED_RUN: &str = "Against a stored run";
const ELSEWHERE: &str = "Games played elsewhere";
const TEST: &str = "The test (each overrides the config's [[check]] tables)";
const OUTPUT: &str = "Output";

/// Gate a change: exit 0 if no agent is weaker, 1 if one is, 3 if the games can't tell
#[derive(clap::Args)]
#[command(override_usage = USES, after_help = "Examples:
  topseed check topseed.toml --candidate mine --baseline mine@main
  topseed check --game connect4 --candidate 'exec:./new-bot' --baseline 'exec:./old-bot'
  topseed check league.toml --against baseline --update   # store today's games
  topseed check league.toml --against baseline            # compare with them
  topseed check league.toml                               # its [[check]] tables
  topseed check --results games.pgn --candidate dev --baseline main --bounds=0,5")]
pub struct CheckArgs {
    /// A config file
    config: Option<PathBuf>,
    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads)]
    threads: Option<usize>,

    /// The agent to test: a spec, NAME@REV, or a name in the config or the results
    #[arg(help_heading = HEAD_TO_HEAD)]
    #[arg(long, value_name = "SPEC", requires = "baseline", allow_hyphen_values = true)]
    candidate: Option<String>,
    /// The agent that it must be no weaker than
    #[arg(help_heading = HEAD_TO_HEAD)]
    #[arg(long, value_name = "SPEC", requires = "candidate", allow_hyphen_values = true)]
    baseline: Option<String>,

    /// Compare each agent with itself in this stored run
    #[arg(help_heading = STORED_RUN)]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["candidate", "baseline"])]
    against: Option<PathBuf>,
    /// Write the stored run, in place of checking against it
    #[arg(help_heading = STORED_RUN)]
    #[arg(long, requires = "against", conflicts_with_all = ["candidate", "out", "max_games", "history"])]
    update: bool,

    /// Judge the finished games in a CSV, JSON or PGN file, or in a run folder
    #[arg(help_heading = ELSEWHERE)]
    #[arg(long, value_name = "FILE", requires = "candidate", conflicts_with = "against")]
    results: Option<PathBuf>,
    /// No seat has an advantage, so who sat where doesn't matter
    #[arg(help_heading = ELSEWHERE, long, requires = "results")]
    seats_alike: bool,
    #[command(flatten, next_help_heading = ELSEWHERE)]
    reading: ReadingFlags,

    /// The drop that must not pass: Elo, or with scores, points or a percentage [default: 20 Elo, or 5%]
    #[arg(help_heading = TEST, long, value_name = "N|N%", allow_hyphen_values = true)]
    tolerance: Option<String>,
    /// Test for a gain: LOW should fail, and HIGH pass. In the units of --tolerance
    #[arg(help_heading = TEST)]
    #[arg(long, value_name = "LOW,HIGH", conflicts_with = "tolerance", allow_hyphen_values = true)]
    bounds: Option<String>,
    /// The Elo scale of --tolerance and --bounds, with two seats [default: logistic]
    #[arg(help_heading = TEST, long, value_name = "logistic|normalized")]
    elo_model: Option<String>,
    /// The rate of false passes [default: 0.05]
    #[arg(help_heading = TEST, long, value_name = "RATE", allow_negative_numbers = true)]
    alpha: Option<String>,
    /// The rate of false fails, for all the comparisons together [default: 0.05]
    #[arg(help_heading = TEST, long, value_name = "RATE", allow_negative_numbers = true)]
    beta: Option<String>,
    /// Whether a forfeit ends the check, or counts as a lost game [default: fail]
    #[arg(help_heading = TEST, long, value_name = "fail|count")]
    forfeits: Option<String>,
    /// The games after which a check is inconclusive [default: 20,000 for a comparison]
    #[arg(help_heading = TEST, long, value_name = "N", allow_negative_numbers = true)]
    max_games: Option<String>,

    /// The exit code of an inconclusive check, in place of 3
    #[arg(help_heading = OUTPUT, long, value_name = "pass|fail", hide_possible_values = true)]
    inconclusive: Option<InconclusiveAs>,
    /// Save the games and the test's chart here [default: under reports/, if a check names any games]
    #[arg(help_heading = OUTPUT, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace a run that is in --out, or that --update finds
    #[arg(help_heading = OUTPUT, long)]
    overwrite: bool,
    /// Continue the interrupted or inconclusive check that is in --out
    #[arg(help_heading = OUTPUT, long, requires = "out", conflicts_with_all = ["overwrite", "results"])]
    resume: bool,
    /// Print the verdict as JSON
    #[arg(help_heading = OUTPUT, long)]
    json: bool,
    #[command(flatten, next_help_heading = OUTPUT)]
    exports: Exports,
    #[command(flatten, next_help_heading = OUTPUT)]
    history: HistoryFlags,

    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    flags: ConfigFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InconclusiveAs {
    Pass,
    Fail,
}

impl CheckArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let registry = &self.workers.apply(registry, self.threads)?;
        if self.results.is_none() && !self.reading.is_empty() {
            bail!("--column and --where say how to read --results; add that, or leave them out");
        }
        let (request, config) = (self.request()?, self.config()?);
        if let Some(path) = self.against.as_ref().filter(|_| self.update) {
            return self.store(registry, &request, config, path);
        }
        let inputs = self.config.iter().chain(&self.results).chain(self.history.path());
        self.exports.check_room(inputs)?;
        let history_file = self.history.open()?;
        let verdict = match (&self.results, &request.agents) {
            (Some(path), Some(agents)) => {
                request.judge_results(path, self.reading.reading()?, agents, &config)?
            }
            (_, agents) => {
                if agents.is_some() && self.flags.has("games") && config.input.is_none() {
                    output::warn(
                        "a comparison plays until it decides, whatever --games says; limit it with --max-games",
                    );
                }
                request.run(registry, config, &mut LlrGauge::new())?
            }
        };
        worker_flags::note_totals(registry);
        self.publish(&verdict)?;
        let history = history_file.map(|file| file.append(verdict.history())).transpose()?;
        if let Some(history) = history.flatten() {
            self.exports.append_markdown(&history.markdown())?;
        }
        Ok(match verdict.checks.iter().map(|check| self.counted(check)).max() {
            Some(Outcome::Pass) => Exit::Done,
            Some(Outcome::Fail) => Exit::Failed,
            _ => Exit::Undecided,
        })
    }

    fn request(&self) -> Result<CheckRequest> {
        let named = |flag: &str, text: &Option<String>| {
            let text = text.clone()?;
            Some(AgentReference {
                place: Place::named(format!("{flag} {}", clip(&text, 80))),
                text,
            })
        };
        let agents = named("--candidate", &self.candidate).zip(named("--baseline", &self.baseline));
        let reuse = IfFolderExists::from_flags(self.resume, self.overwrite);
        Ok(CheckRequest {
            agents: agents.map(Into::into),
            against: self.against.clone(),
            criteria: self.criteria()?,
            seats_alike: self.seats_alike,
            threads: self.threads,
            saving: self
                .out
                .clone()
                .map_or(SaveOptions::IfNeeded, |out| SaveOptions::In(out, reuse)),
        })
    }

    fn criteria(&self) -> Result<Criteria> {
        let mut criteria = Criteria::default();
        for (flag, text) in [
            ("--tolerance", &self.tolerance),
            ("--bounds", &self.bounds),
            ("--elo-model", &self.elo_model),
            ("--alpha", &self.alpha),
            ("--beta", &self.beta),
            ("--forfeits", &self.forfeits),
            ("--max-games", &self.max_games),
        ] {
            if let Some(text) = text {
                criteria.set(&flag[2..].replace('-', "_"), text, Place::named(flag))?;
            }
        }
        Ok(criteria)
    }

    /// With neither a config nor a game, a stored run is played again as it describes itself.
    fn config(&self) -> Result<Config> {
        let folder = self.against.as_ref().filter(|_| !self.flags.names_a_game());
        let mut stored =
            folder.iter().flat_map(|path| [MANIFEST, suite::FILE].map(|file| path.join(file)));
        let path = self.config.clone().or(stored.find(|file| file.exists()));
        self.flags.config(path.as_deref())
    }

    fn store(
        &self,
        registry: &Registry,
        request: &CheckRequest,
        config: Config,
        path: &Path,
    ) -> Result<Exit> {
        let (games, notices) =
            request.update(registry, config, path, self.overwrite, &mut LlrGauge::new())?;
        let warnings = Vec::from_iter(notices.iter().map(ToString::to_string));
        let path = path.display().to_string();
        if self.json {
            output::print_json(
                &serde_json::json!({ "stored": path, "games": games, "warnings": warnings }),
            )?;
        } else {
            output::print(format!(
                "Stored {} in {path}; commit that folder.",
                plural(games, "game")
            ))?;
        }
        warnings.iter().for_each(output::warn);
        Ok(Exit::Done)
    }

    /// A check's outcome as the exit code counts it.
    fn counted(&self, check: &Finding) -> Outcome {
        match (check.outcome, self.inconclusive) {
            (Outcome::Inconclusive, Some(InconclusiveAs::Pass)) if !check.is_withheld => {
                Outcome::Pass
            }
            (Outcome::Inconclusive, Some(InconclusiveAs::Fail)) => Outcome::Fail,
            (outcome, _) => outcome,
        }
    }

    fn publish(&self, verdict: &Verdict) -> Result<()> {
        if self.json {
            output::print_json(verdict)?
        } else {
            output::print(verdict.to_string())?
        }
        verdict.warnings.iter().for_each(output::warn);
        self.exports.write(verdict, |check| self.counted(check))
    }
}
