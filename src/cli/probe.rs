//! `topseed probe`.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Exit, flags, output};
use crate::base::error::{Result, bail};
use crate::base::format::duration;
use crate::config::{Config, Entrant, Place};
use crate::external::protocol::Request;
use crate::external::{BotError, Deadline, Handshake, Process};
use crate::model::Effort;
use crate::model::schedule::Schedule;
use crate::play::registry::Registry;
use crate::play::{Played, RulesArena, seeds};

const BOT: &str = "the bot";
/// Enough to see every phase of a game, without waiting for a good player to lose.
const MOST_MOVES: u32 = 300;
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// Try an external bot, and say what it gets wrong
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  topseed probe "exec:python3 bots/bot.py" --game connect4"#)]
pub struct Args {
    /// The bot, as exec:COMMAND
    spec: String,
    /// The game to try it on
    #[arg(long, value_name = "SPEC")]
    game: String,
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
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Allowed, but worth knowing.
    Note,
    Fault,
}

#[derive(Serialize)]
struct Step {
    name: &'static str,
    status: Status,
    detail: String,
}

#[derive(Default, Serialize)]
struct Findings {
    ok: bool,
    us_per_move: Option<f64>,
    repeatable: Option<bool>,
    steps: Vec<Step>,
}

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let bot = Entrant::parse(&self.spec, Place::named(&self.spec))?;
        if !bot.is_external() {
            bail!(
                "`{}` is not an external bot; write its command after exec:, as in \"exec:python3 bot.py\"",
                self.spec
            );
        }
        let Self { game, games, seed, move_time, move_limit, .. } = self;
        let rules = registry.rules(&game, &Place::named("--game"))?;
        let opponent = Entrant::named("the opponent", "random", Place::Unknown)?;
        let agents = [Entrant { name: BOT.into(), ..bot }, opponent]
            .into_iter()
            .take(rules.seats())
            .collect();
        let flags = flags::ConfigFlags { games, seed, move_time, move_limit, ..Default::default() };
        let mut config = flags.apply(Config {
            agents,
            // It then has one seat in each game, and the first in the first.
            gauntlet: (rules.seats() > 1).then(|| BOT.into()).into_iter().collect(),
            games: 4,
            max_moves: Some(MOST_MOVES),
            ..Config::default()
        })?;
        let arena = rules.arena(registry, &mut config)?;
        let mut findings = Findings::default();
        findings.ok = findings
            .probe(arena.as_ref(), &Schedule::new(&config, rules.seats())?, config.seed)
            .is_some();
        if self.json {
            output::print_json(&findings)?
        } else {
            output::print(findings.text())?
        }
        Ok(if findings.ok { Exit::Done } else { Exit::Failed })
    }
}

fn explain(error: BotError) -> String {
    format!("{}: {}", error.cause.name(), error.in_full())
}

impl Findings {
    /// Records a step. A fault returns None, since later steps would only repeat it.
    fn step(
        &mut self,
        name: &'static str,
        status: Status,
        detail: impl Into<String>,
    ) -> Option<()> {
        self.steps.push(Step { name, status, detail: detail.into() });
        (status != Status::Fault).then_some(())
    }

    fn probe(&mut self, arena: &dyn RulesArena, schedule: &Schedule, seed: u64) -> Option<()> {
        let (began, bots) = (Instant::now(), arena.bots());
        if let Err(reason) = arena.prepare(&schedule.fixture(0), 0) {
            return self.step("start", Status::Fault, reason);
        }
        self.step(
            "start",
            Status::Ok,
            format!("ready after {}", duration(began.elapsed().as_secs_f64() * 1e6)),
        )?;
        let (first, second) = (self.play(arena, schedule)?, self.play(arena, schedule)?);
        self.speed(&first)?;
        let repeatable = first.iter().zip(&second).all(|(a, b)| a.result.trace == b.result.trace);
        self.repeatable = Some(repeatable);
        match repeatable {
            true => self.step("repeat", Status::Ok, "it repeats itself on the same seed")?,
            false => self.step("repeat", Status::Note, "it doesn't repeat itself on the same seed, so its games can't be reproduced; seed its generator from `seed` at each `start`")?,
        }
        let seed = seeds::agent(seed, 0, 0);
        let handshake = bots.handshake(0, seed);
        let start = || bots.processes.start(0, &handshake, &|| false);
        let next_game = |mut process: Process, extra: &[u8]| {
            let end = Request::End { scores: vec![0.5; arena.seats()] }.line();
            let _ =
                process.send(&[extra, &end].concat(), &Deadline::new(bots.move_limit, &|| false));
            match handshake
                .new_game(&mut process, &Deadline::new(bots.move_limit.max(EXIT_LIMIT), &|| false))
            {
                Ok(()) => Ok(process),
                Err(error) => Err(error.ending(process)),
            }
        };
        let mut process = match start().and_then(|process| next_game(process, b"")) {
            Ok(process) => process,
            Err(error) => return self.step("reuse", Status::Fault, format!("after `end` it must print nothing and await the next `start`, but it gave a {}", explain(error))),
        };
        self.step("reuse", Status::Ok, "one process plays game after game")?;
        match start().and_then(|process| next_game(process, b"{\"type\":\"unknown\"}\n")) {
            Ok(_) => self.step("unknown", Status::Ok, "it ignores a message of an unknown type")?,
            Err(_) => self.step(
                "unknown",
                Status::Note,
                "it doesn't ignore a message of an unknown type, which a later release may send",
            )?,
        }
        process.close_input();
        match process.exits(&Deadline::new(EXIT_LIMIT, &|| false)) {
            true => self.step("exit", Status::Ok, "it exits when its input closes"),
            false => self.step(
                "exit",
                Status::Fault,
                "it keeps running after its input has closed; exit at the end of input",
            ),
        }
    }

    fn play(&mut self, arena: &dyn RulesArena, schedule: &Schedule) -> Option<Vec<Played>> {
        let play = |id| {
            let played = match arena.play(&schedule.fixture(id), false, &AtomicBool::new(false)) {
                Ok(played) => played?,
                Err(error) => {
                    return self.step("moves", Status::Fault, error.to_string()).and(None);
                }
            };
            if let Some(note) = played.note() {
                self.step("moves", Status::Fault, note)?;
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
            Status::Ok,
            format!(
                "{} legal moves in {} games, {} per move",
                effort.moves,
                games.len(),
                duration(micros)
            ),
        )
    }

    fn text(&self) -> String {
        let line = |Step { name, status, detail }: &Step| {
            let detail = output::harmless(detail);
            format!("{:<6} {name:<8} {detail}\n", ["ok", "note", "FAULT"][*status as usize])
        };
        let verdict =
            if self.ok { "The bot follows the protocol." } else { "The bot has a fault." };
        self.steps.iter().map(line).collect::<String>() + verdict
    }
}
