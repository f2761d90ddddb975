//! Probing a bot or an engine.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::report::{EXIT_LIMIT, ProbeReport, StepStatus};
use crate::base::format::duration;
use crate::chess::uci::{EngineSettings, stops_on_request};
use crate::external::protocol::BotRequest;
use crate::external::{BotError, Deadline, Handshake, Process};
use crate::model::Effort;
use crate::model::schedule::Schedule;
use crate::play::{Played, RulesArena, seeds};

fn explain(error: BotError) -> String {
    format!("{}: {}", error.cause.name(), error.in_full())
}

impl ProbeReport {
    pub fn probe(&mut self, arena: &dyn RulesArena, schedule: &Schedule, seed: u64) -> Option<()> {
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
        match start() {
            Ok(process) => self
                .exit(process, ["it exits on `quit`", "it keeps running after `quit`; exit on it"]),
            Err(error) => self.step("exit", StepStatus::Fault, explain(error)),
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
}
