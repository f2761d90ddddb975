//! `topseed train`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use topseed_games::twenty48::ntuple::Size;

use super::{Exit, flags, output, progress};
use crate::base::error::{Result, bail};
use crate::base::limits::{AGENTS_IN_A_RUN, GAMES_IN_A_RUN};
use crate::base::shell::command_line;
use crate::base::threads::all_cores;
use crate::base::{files, interrupt};
use crate::jobs::train::Training;

/// Learn an evaluator for 2048: an n-tuple network, for `eval=ntuple,weights=FILE`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed train 2048 --games 10000 --out small.weights
  topseed run --game 2048 --agent greedy:eval=ntuple,weights=small.weights
  topseed train 2048 --network large --games 30000 --restarts 10 --checkpoints 5 --out large.weights")]
pub struct TrainArgs {
    /// The game, which must be 2048 on its usual board
    game: String,
    /// The games to learn from
    #[arg(long, default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=GAMES_IN_A_RUN))]
    games: u64,
    /// The weights file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_enum, default_value_t = NetworkSize::Small)]
    /// The network to train
    network: NetworkSize,
    /// Play each game on from its middle up to N times. With 10, the large network learns far more
    /// in the same time
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=100))]
    restarts: u32,
    /// Save the weights N times along the way, beside --out, with a config that ranks them
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=AGENTS_IN_A_RUN as u64))]
    checkpoints: Option<u64>,
    /// Decides every deal
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// By default, one for each core. With 1, the same command gives the same weights
    #[arg(long, value_parser = flags::threads)]
    threads: Option<usize>,
    /// Replace files that are already there
    #[arg(long)]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum NetworkSize {
    /// Five tuples of four cells: trains in seconds
    Small,
    /// Four tuples of six cells: trains in minutes, in up to 800 MB, and plays far better
    Large,
}

/// A file to write once so many games are played.
struct PlannedSave {
    games: u64,
    path: PathBuf,
}

impl TrainArgs {
    pub fn execute(self) -> Result<Exit> {
        let saves = self.saves();
        self.check(&saves)?;
        let size = match self.network {
            NetworkSize::Small => Size::Small,
            NetworkSize::Large => Size::Large,
        };
        let mut training =
            Training::new(size, self.seed, self.restarts, self.threads.unwrap_or_else(all_cores))?;
        let began = Instant::now();
        let template = "{wide_bar} {human_pos}/{human_len} games, mean {msg}, {eta} left";
        let bar = progress::bar(self.games, template);
        let _deferral = interrupt::defer();
        let mut saved = Vec::new();
        for PlannedSave { games, path } in &saves {
            while training.games < *games && !interrupt::requested() {
                training.play_a_round(*games);
                bar.set_position(training.games);
                bar.set_message(format!("{:.0}", training.recent_mean()));
            }
            if training.games < *games {
                break;
            }
            training.save(path)?;
            let mean = training.recent_mean();
            let line = format!("{}: {games} games, recent mean {mean:.0}", path.display());
            bar.suspend(|| output::note(line));
            saved.push(path.as_path());
        }
        bar.finish_and_clear();
        let is_finished = saved.len() == saves.len();
        if !is_finished {
            // What was learnt is kept, but never in the place of other weights.
            let mut path = self.beside("interrupted");
            for number in 2.. {
                if self.overwrite || !path.exists() {
                    break;
                }
                path = self.beside(&format!("interrupted-{number}"));
            }
            training.save(&path)?;
            output::note(format!("Stopped after {} games: {}", training.games, path.display()));
        }
        if self.checkpoints.is_some() && !saved.is_empty() {
            self.write_sweep(&saved)?;
        }
        if !is_finished {
            return Ok(Exit::Interrupted);
        }
        let seconds = began.elapsed().as_secs_f64();
        output::print(format!(
            "Learnt from {} games and {} moves in {seconds:.1} s.\n{}",
            training.games,
            training.moves,
            self.next_step()
        ))?;
        Ok(Exit::Done)
    }

    /// The checkpoints, evenly spaced, the last of which is `--out`.
    fn saves(&self) -> Vec<PlannedSave> {
        let count = self.checkpoints.unwrap_or(1).min(self.games);
        let save = |number: u64| {
            let games = self.games * number / count;
            let path =
                if number == count { self.out.clone() } else { self.beside(&games.to_string()) };
            PlannedSave { games, path }
        };
        (1..=count).map(save).collect()
    }

    /// `net.weights` becomes `net-LABEL.weights`.
    fn beside(&self, label: &str) -> PathBuf {
        let mut name = self.out.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{label}"));
        self.out.with_file_name(name).with_added_extension(self.out.extension().unwrap_or_default())
    }

    fn sweep_path(&self) -> PathBuf {
        let mut name = self.out.file_stem().unwrap_or_default().to_owned();
        name.push("-checkpoints.toml");
        self.out.with_file_name(name)
    }

    /// Finds now what would otherwise lose the training at its end.
    fn check(&self, saves: &[PlannedSave]) -> Result<()> {
        if !["2048", "2048:size=4"].contains(&self.game.trim()) {
            bail!("`{}` can't be trained; use 2048, on its board of size 4", self.game);
        }
        let is_folder = self.out.to_string_lossy().ends_with(std::path::is_separator);
        if is_folder || self.out.file_name().is_none() {
            bail!("--out {}: this is a folder; name a file", self.out.display());
        }
        let sweep = self.checkpoints.map(|_| self.sweep_path());
        for path in saves.iter().map(|save| &save.path).chain(&sweep) {
            let Ok(metadata) = path.metadata() else { continue };
            if !metadata.is_file() {
                bail!("{}: this is not a plain file; use another --out", path.display());
            }
            if metadata.len() > 0 && !self.overwrite {
                bail!(
                    "{}: the file is already there; add --overwrite, or use another --out",
                    path.display()
                );
            }
        }
        files::create_folder(self.out.parent().unwrap_or(Path::new("")))?;
        files::Replacement::begin(&self.out).map(drop)
    }

    fn write_sweep(&self, saved: &[&Path]) -> Result<()> {
        let name = |path: &&Path| path.file_name().unwrap_or_default().display().to_string();
        let weights = toml::Value::from(saved.iter().map(name).collect::<Vec<_>>());
        let config = format!(
            "game = \"2048\"\ngames = 500\n\n[agents.net]\nkind = \"greedy\"\neval = \"ntuple\"\n\
             weights = {weights}\n"
        );
        files::replace(&self.sweep_path(), config)
    }

    fn next_step(&self) -> String {
        if self.checkpoints.is_some() {
            let sweep = self.sweep_path().display().to_string();
            return format!("Rank the checkpoints: topseed run {}", command_line([sweep]));
        }
        let agent = format!("learnt=greedy:eval=ntuple,weights={}", self.out.display());
        format!("Try it: topseed run --game 2048 --agent {}", command_line([agent]))
    }
}
