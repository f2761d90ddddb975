//! `topseed probe`.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Exit, flags, output, probe_host};
use crate::base::error::{Result, bail};
use crate::base::format::duration;
use crate::chess::uci::{EngineSettings, stops_on_request};
use crate::config::{Config, Entrant, Place};
use crate::external::protocol::BotRequest;
use crate::external::{BotError, Deadline, Handshake, Process};
use crate::model::Effort;
use crate::model::schedule::Schedule;
use crate::play::registry::Registry;
use crate::play::{Played, RulesArena, seeds};

const BOT: &str = "the bot";
/// Enough to see every phase of a game, without waiting for a good player to lose.
const MOST_MOVES: u32 = 300;
/// For an engine that is given no limit.
const ENGINE_MOVE_TIME: &str = "10ms";
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// Try an external bot, a chess engine or a host, and say what it gets wrong
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  topseed probe "exec:python3 bots/bot.py" --game connect4
  topseed probe uci:./engine,option.Hash=16 --clock 1+0.01
  topseed probe hosted:new.npz --host "python3 host.py""#)]
pub struct ProbeArgs {
    /// The bot, as exec:COMMAND, the engine, as uci:COMMAND, or a host's agent, as hosted:TEXT
    spec: String,
    /// The game to try it on [default for an engine: chess]
    #[arg(long, value_name = "SPEC")]
    game: Option<String>,
    /// The host to try
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["game", "clock"])]
    host: Option<String>,
    /// The time after which a hosted game has failed [default: 1m]
    #[arg(long, value_name = "TIME", requires = "host")]
    game_limit: Option<String>,
    /// Games to play, each twice [default: 4]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    /// The seed of the deals [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The time that the bot is told to think
    #[arg(long, value_name = "TIME")]
    move_time: Option<String>,
    /// The time after which it forfeits [default: 10s, or --move-time plus 1s]
    #[arg(long, value_name = "TIME")]
    move_limit: Option<String>,
    /// Each seat's seconds for the game, plus those for each move, such as 1+0.01
    #[arg(long, value_name = "BASE+INCREMENT")]
    clock: Option<String>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StepStatus {
    Ok,
    /// Allowed, but worth knowing.
    Note,
    Fault,
}

#[derive(Serialize)]
struct ProbeStep {
    name: &'static str,
    status: StepStatus,
    detail: String,
}

#[derive(Default, Serialize)]
pub(super) struct ProbeReport {
    pub ok: bool,
    pub us_per_move: Option<f64>,
    pub repeatable: Option<bool>,
    steps: Vec<ProbeStep>,
}

impl ProbeArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let bot = Entrant::parse(&self.spec, Place::named(&self.spec))?;
        let flags = flags::ConfigFlags::default()
            .with("games", self.games)
            .with("seed", self.seed)
            .with("move_time", self.move_time.clone())
            .with("move_limit", self.move_limit);
        if self.host.is_some() {
            let flags = flags.with("host", self.host).with("game_limit", self.game_limit);
            return probe_host::probe(&bot, &flags)?.show("The host", self.json);
        }
        if !bot.is_external() {
            bail!(
                "`{}` is not an external bot; write its command after exec:, as in \"exec:python3 bot.py\"",
                self.spec
            );
        }
        let Self { game, move_time, clock, .. } = self;
        let Some(game) = game.or_else(|| bot.is_engine().then(|| "chess".into())) else {
            bail!("name a game to try the bot on, as in --game connect4");
        };
        let needs_a_limit = bot.is_engine() && clock.is_none();
        let move_time = move_time.or_else(|| needs_a_limit.then(|| ENGINE_MOVE_TIME.into()));
        let rules = registry.rules(&game, &Place::named("--game"))?;
        let opponent = Entrant::named("the opponent", "random", Place::Unknown)?;
        let agents = [Entrant { name: BOT.into(), ..bot }, opponent]
            .into_iter()
            .take(rules.seats())
            .collect();
        let flags = flags.with("move_time", move_time).with("clock", clock);
        let mut config = flags.apply(Config {
            agents,
            // It then has one seat in each game, and the first in the first.
            gauntlet: (rules.seats() > 1).then(|| BOT.into()).into_iter().collect(),
            games: 4,
            max_moves: Some(MOST_MOVES),
            ..Config::default()
        })?;
        let arena = rules.arena(registry, &mut config)?;
        let mut findings = ProbeReport::default();
        findings.ok =
            findings.probe(arena.as_ref(), &config.schedule(rules.seats())?, config.seed).is_some();
        findings.show("The bot", self.json)
    }
}

fn explain(error: BotError) -> String {
    format!("{}: {}", error.cause.name(), error.in_full())
}

impl ProbeReport {
    /// Records a step. A fault returns None, since later steps would only repeat it.
    pub fn step(
        &mut self,
        name: &'static str,
        status: StepStatus,
        detail: impl Into<String>,
    ) -> Option<()> {
        self.steps.push(ProbeStep { name, status, detail: detail.into() });
        (status != StepStatus::Fault).then_some(())
    }

    fn probe(&mut self, arena: &dyn RulesArena, schedule: &Schedule, seed: u64) -> Option<()> {
        let began = Instant::now();
        if let Err(reason) = arena.prepare(&schedule.fixture(0), 0) {
            return self.step("start", StepStatus::Fault, reason);
        }
        self.step(
            "start",
            StepStatus::Ok,
            format!("ready after {}", duration(began.elapsed().as_secs_f64() * 1e6)),
        )?;
        let games = self.play(arena, schedule)?;
        match arena.engine(0) {
            Some(engine) => self.probe_engine(arena, schedule, &games, engine),
            None => self.probe_bot(arena, schedule, &games, seed),
        }
    }

    /// Plays the games again, and says whether they were the same.
    fn repeat(
        &mut self,
        arena: &dyn RulesArena,
        schedule: &Schedule,
        first: &[Played],
    ) -> Option<bool> {
        let second = self.play(arena, schedule)?;
        self.speed(first)?;
        self.repeatable =
            Some(first.iter().zip(&second).all(|(a, b)| a.result.trace == b.result.trace));
        self.repeatable
    }

    fn probe_engine(
        &mut self,
        arena: &dyn RulesArena,
        schedule: &Schedule,
        games: &[Played],
        engine: &EngineSettings,
    ) -> Option<()> {
        if engine.is_timed() {
            self.speed(games)?;
        } else if self.repeat(arena, schedule, games)? {
            self.step("repeat", StepStatus::Ok, "it plays the same moves at the same limit")?;
        } else {
            let causes = "threads, a book of its own, or tables that outlive `ucinewgame`";
            self.step("repeat", StepStatus::Note, format!("its moves vary; look for {causes}"))?;
        }
        let start = || arena.bots().processes.start(0, engine, &|| false);
        if start().is_ok_and(|mut process| stops_on_request(&mut process)) {
            self.step("stop", StepStatus::Ok, "it answers `stop` with a move")?;
        } else {
            let effect = "so it is restarted after a loss on time";
            self.step(
                "stop",
                StepStatus::Note,
                format!("it doesn't answer `stop` with a move, {effect}"),
            )?;
        }
        let mut process = match start() {
            Ok(process) => process,
            Err(error) => return self.step("exit", StepStatus::Fault, explain(error)),
        };
        process.close_input();
        match process.exits(&Deadline::new(EXIT_LIMIT, &|| false)) {
            true => self.step("exit", StepStatus::Ok, "it exits on `quit`"),
            false => {
                self.step("exit", StepStatus::Fault, "it keeps running after `quit`; exit on it")
            }
        }
    }

    fn probe_bot(
        &mut self,
        arena: &dyn RulesArena,
        schedule: &Schedule,
        games: &[Played],
        seed: u64,
    ) -> Option<()> {
        let bots = arena.bots();
        match self.repeat(arena, schedule, games)? {
            true => self.step("repeat", StepStatus::Ok, "it plays the same moves on the same seed")?,
            false => self.step("repeat", StepStatus::Note, "its moves vary on the same seed, so its games can't be reproduced; seed its generator from `seed` at each `start`")?,
        }
        let seed = seeds::agent(seed, 0, 0);
        let handshake = bots.handshake(0, seed);
        let start = || bots.processes.start(0, &handshake, &|| false);
        let next_game = |mut process: Process, extra: &[u8]| {
            let end = BotRequest::End { scores: vec![0.5; arena.seats()] }.line();
            let _ =
                process.send(&[extra, &end].concat(), &Deadline::new(bots.move_limit, &|| false));
            match handshake
                .new_game(&mut process, &Deadline::new(bots.move_limit.max(EXIT_LIMIT), &|| false))
            {
                Ok(()) => Ok(process),
                Err(error) => Err(error.ending(process)),
            }
        };
        let process = match start().and_then(|process| next_game(process, b"")) {
            Ok(process) => process,
            Err(error) => return self.step("reuse", StepStatus::Fault, format!("after `end` it must print nothing and await the next `start`, but it gave a {}", explain(error))),
        };
        self.step("reuse", StepStatus::Ok, "one process plays game after game")?;
        match start().and_then(|process| next_game(process, b"{\"type\":\"unknown\"}\n")) {
            Ok(_) => {
                self.step("unknown", StepStatus::Ok, "it ignores a message of an unknown type")?
            }
            Err(_) => self.step(
                "unknown",
                StepStatus::Note,
                "it doesn't ignore a message of an unknown type, which a later release may send",
            )?,
        }
        self.exit_on_closed_input(process)
    }

    pub(super) fn exit_on_closed_input(&mut self, mut process: Process) -> Option<()> {
        process.close_input();
        match process.exits(&Deadline::new(EXIT_LIMIT, &|| false)) {
            true => self.step("exit", StepStatus::Ok, "it exits when its input closes"),
            false => self.step(
                "exit",
                StepStatus::Fault,
                "it keeps running after its input has closed; exit at the end of input",
            ),
        }
    }

    fn play(&mut self, arena: &dyn RulesArena, schedule: &Schedule) -> Option<Vec<Played>> {
        let play = |id| {
            let played = match arena.play(&schedule.fixture(id), false, &AtomicBool::new(false)) {
                Ok(played) => played?,
                Err(error) => {
                    return self.step("moves", StepStatus::Fault, error.to_string()).and(None);
                }
            };
            if let Some(note) = played.note() {
                self.step("moves", StepStatus::Fault, note)?;
            }
            Some(played)
        };
        (0..schedule.games()).map(play).collect()
    }

    fn speed(&mut self, games: &[Played]) -> Option<()> {
        let mut effort = Effort::default();
        games.iter().for_each(|played| effort += played.effort_of(0));
        let micros = effort.micros_per_move();
        self.us_per_move = Some(micros);
        self.step(
            "moves",
            StepStatus::Ok,
            format!(
                "{} legal moves in {} games, {} per move",
                effort.moves,
                games.len(),
                duration(micros)
            ),
        )
    }

    fn show(&self, subject: &str, json: bool) -> Result<Exit> {
        if json {
            output::print_json(self)?
        } else {
            output::print(self.text(subject))?
        }
        Ok(if self.ok { Exit::Done } else { Exit::Failed })
    }

    fn text(&self, subject: &str) -> String {
        let line = |ProbeStep { name, status, detail }: &ProbeStep| {
            let detail = output::harmless(detail);
            format!("{:<6} {name:<8} {detail}\n", ["ok", "note", "FAULT"][*status as usize])
        };
        let verdict = if self.ok { "follows the protocol" } else { "has a fault" };
        format!("{}{subject} {verdict}.", self.steps.iter().map(line).collect::<String>())
    }
}
