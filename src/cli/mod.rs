//! The command line: one file for each command.

mod agent;
mod bisect;
mod check;
mod events;
mod flags;
mod history_flags;
mod init;
mod inspect;
mod keywords;
mod list;
mod merge;
mod output;
#[cfg(feature = "tui")]
mod play;
mod probe;
mod progress;
mod reading_flags;
mod replay;
mod report;
mod report_flags;
mod resume_hint;
mod run;
mod submit;
mod train;
mod tune;
#[cfg(feature = "tui")]
mod watch;
mod worker_flags;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::keywords::Keywords;
use crate::base::error::{Error, Result};
use crate::base::{interrupt, invocation};
use crate::external;
use crate::jobs;
use crate::play::registry::Registry;

pub static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| Keywords::new(&Cli::command()));

/// The exit code of a command that ran. One that couldn't run returns an error, which is code 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Undecided = 3,
    Interrupted = interrupt::EXIT_CODE as isize,
}

/// Plays seeded games between agents on every core, ranks them, and catches strength regressions.
#[derive(Parser)]
#[command(name = "topseed", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  topseed run --game tictactoe\n  topseed init\n  topseed help run"
)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    Run(run::RunArgs),
    Report(report::ReportArgs),
    Check(Box<check::CheckArgs>),
    Bisect(bisect::BisectArgs),
    Tune(tune::TuneArgs),
    Replay(replay::ReplayArgs),
    Inspect(inspect::InspectArgs),
    List(list::ListArgs),
    Init(init::InitArgs),
    Probe(probe::ProbeArgs),
    Agent(agent::AgentArgs),
    Merge(merge::MergeArgs),
    Submit(submit::SubmitArgs),
    Train(train::TrainArgs),
    #[cfg(feature = "tui")]
    Play(play::PlayArgs),
    #[cfg(feature = "tui")]
    Watch(watch::WatchArgs),
    /// Play the games that arrive on standard input; --worker and --slurm start this
    #[command(hide = true)]
    Worker,
    /// Print a script that completes topseed's commands in a shell
    #[command(after_help = "Example:\n  source <(topseed completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of configs, for an editor
    #[command(after_help = "Example:\n  topseed schema > topseed.schema.json")]
    Schema,
}

impl CliCommand {
    fn execute(self, registry: &Registry) -> Result<Exit> {
        match self {
            Self::Run(args) => args.execute(registry),
            Self::Report(args) => args.execute(registry),
            Self::Check(args) => args.execute(registry),
            Self::Bisect(args) => args.execute(registry),
            Self::Tune(args) => args.execute(registry),
            Self::Replay(args) => args.execute(registry),
            Self::Inspect(args) => args.execute(registry),
            Self::List(args) => args.execute(registry),
            Self::Init(args) => args.execute(),
            Self::Probe(args) => args.execute(registry),
            Self::Agent(args) => args.execute(registry),
            Self::Merge(args) => args.execute(registry),
            Self::Submit(args) => args.execute(registry),
            Self::Train(args) => args.execute(),
            #[cfg(feature = "tui")]
            Self::Play(args) => args.execute(registry),
            #[cfg(feature = "tui")]
            Self::Watch(args) => args.execute(registry),
            Self::Worker => jobs::worker::serve(registry).map(|()| Exit::Done),
            Self::Schema => output::print_json(&crate::config::json_schema()).map(|()| Exit::Done),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut Cli::command(),
                    jobs::publish::program(),
                    &mut script,
                );
                output::print(String::from_utf8_lossy(&script)).map(|()| Exit::Done)
            }
        }
    }
}

impl Registry {
    /// Runs topseed's command line on this process's arguments, with this registry's games and
    /// agents. Return the result from `main`.
    pub fn main(&self) -> ExitCode {
        ExitCode::from(main(self))
    }
}

/// A flag that takes one value is refused a second time, since taking the last would drop the first
/// in silence. A switch may be repeated.
fn parse(arguments: Vec<OsString>) -> Result<CliCommand, clap::Error> {
    let repeatable = |flag: Arg| {
        let takes_nothing = flag.get_num_args().is_some_and(|count| !count.takes_values());
        let id = flag.get_id().clone();
        if takes_nothing || !flag.get_action().takes_values() {
            flag.overrides_with(id)
        } else {
            flag
        }
    };
    let cli = Cli::command().mut_subcommands(|command| command.mut_args(repeatable));
    Ok(Cli::from_arg_matches(&cli.try_get_matches_from(arguments)?)?.command)
}

/// Runs the command line, and returns its exit code.
pub fn main(registry: &Registry) -> u8 {
    let mut arguments = invocation::arguments();
    flags::keep_paths_apart(&mut arguments);
    let command = parse(arguments).unwrap_or_else(|error| error.exit());
    interrupt::install(|| {
        external::end_all();
        crate::versions::remove_lent_secrets();
    });
    let exit = command.execute(registry);
    external::end_all();
    exit_code(exit)
}

/// Runs a command for a script, in a process that lives on and handles its own signals.
pub fn call(registry: &Registry) -> u8 {
    match parse(invocation::arguments()) {
        Ok(command) => exit_code(command.execute(registry)),
        Err(error) => exit_code(Err(Error::new(without_usage(&error)))),
    }
}

/// What is wrong with the flags, on one line. clap's other paragraphs are about the command line.
fn without_usage(error: &clap::Error) -> String {
    let text = error.to_string().replace('\'', "`");
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words = cause.split_whitespace().map(|word| match word.starts_with('<') {
        true => word.rsplit('>').next().unwrap_or_default().to_owned(),
        false => format!(" {word}"),
    });
    words.collect::<String>().trim().to_owned()
}

fn exit_code(exit: Result<Exit>) -> u8 {
    match exit {
        Ok(exit) => exit as u8,
        // The signal has ended the bots, so the error is likely to be about that.
        Err(_) if interrupt::requested() => interrupt::EXIT_CODE,
        Err(error) => {
            output::error(&error);
            2
        }
    }
}
