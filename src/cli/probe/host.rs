//! `topseed probe --host`.

use std::time::{Duration, Instant};

use super::report::{ProbeReport, StepStatus};
use crate::base::error::{Result, bail};
use crate::base::format::{duration, plural};
use crate::cli::flags::ConfigFlags;
use crate::config::{Config, Entrant, WrittenDuration};
use crate::model::Effort;
use crate::model::schedule::Schedule;
use crate::play::{Arena, Host, Played};

const GAME_LIMIT: Duration = Duration::from_secs(60);

/// Has the host play one agent against itself.
pub fn probe(agent: &Entrant, flags: &ConfigFlags) -> Result<ProbeReport> {
    let usual =
        Config { games: 4, game_limit: Some(WrittenDuration(GAME_LIMIT)), ..Config::default() };
    let mut config = flags.apply(usual)?;
    if !agent.is_hosted() {
        bail!("`{}` is not one of a host's agents; write hosted:TEXT", agent.name);
    }
    config.agents =
        ["one", "other"].map(|name| Entrant { name: name.into(), ..agent.clone() }).into();
    let words = config.host.clone().unwrap_or_default();
    let mut findings = ProbeReport::default();
    let began = Instant::now();
    let host = match Host::start(&words, &mut config) {
        Ok(host) => host,
        Err(error) => {
            findings.step("start", StepStatus::Fault, error.to_string());
            return Ok(findings);
        }
    };
    let time = duration(began.elapsed().as_secs_f64() * 1e6);
    let seats = plural(host.seats() as u64, "seat");
    findings.step("start", StepStatus::Ok, format!("ready after {time}, with {seats}"));
    // Every seat gets an agent of its own here, also in a game of teams.
    (config.teams, config.cross_play) = (None, false);
    let schedule = config.schedule(host.seats())?;
    findings.ok = findings
        .host_games(&host, &schedule)
        .and_then(|()| findings.host_restart(&words, config))
        .and_then(|()| findings.host_exit(&host))
        .is_some();
    Ok(findings)
}

impl ProbeReport {
    fn host_games(&mut self, host: &Host, schedule: &Schedule) -> Option<()> {
        let first = self.host_play(host, 0..schedule.games(), schedule)?;
        // In another order, since a game must not depend on those before it.
        let second = self.host_play(host, (0..schedule.games()).rev(), schedule)?;
        self.step(
            "games",
            StepStatus::Ok,
            format!("{} gave results", plural(first.len() as u64, "game")),
        )?;
        let mut effort = Effort::default();
        first.iter().flat_map(|game| &game.effort).for_each(|&spent| effort += spent);
        self.us_per_move = (effort.moves > 0).then(|| effort.micros_per_move());
        let is_same = |(a, b): (&Played, &Played)| {
            a.result.seats == b.result.seats && a.result.trace == b.result.trace
        };
        let repeatable = first.iter().zip(second.iter().rev()).all(is_same);
        self.repeatable = Some(repeatable);
        match repeatable {
            true => self.step("repeat", StepStatus::Ok, "it plays the same games on the same seed"),
            false => self.step("repeat", StepStatus::Note, "its games vary on the same seed, so they can't be reproduced; seed the game from `seed`, and each agent from `agent_seeds`"),
        }
    }

    fn host_play(
        &mut self,
        host: &Host,
        ids: impl Iterator<Item = u64>,
        schedule: &Schedule,
    ) -> Option<Vec<Played>> {
        let play = |id| match host.play_once(&schedule.fixture(id)) {
            Ok(played) => Some(played),
            Err(trouble) => self.step("games", StepStatus::Fault, trouble).and(None),
        };
        ids.map(play).collect()
    }

    fn host_restart(&mut self, words: &[String], mut config: Config) -> Option<()> {
        config.agents.iter_mut().for_each(|agent| agent.name += " again");
        let played = Host::start(words, &mut config).and_then(|host| {
            let fixture = config.schedule(host.seats())?.fixture(0);
            Ok(host.play_once(&fixture))
        });
        match played.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(_) => self.step("agents", StepStatus::Ok, "a second `start` gives it new agents"),
            Err(trouble) => {
                let detail = format!("a second `start` must replace its agents, but {trouble}");
                self.step("agents", StepStatus::Fault, detail)
            }
        }
    }

    fn host_exit(&mut self, host: &Host) -> Option<()> {
        match host.processes.take(&|| false) {
            Ok(process) => self.exit_on_closed_input(process),
            Err(error) => self.step("exit", StepStatus::Fault, error.in_full()),
        }
    }
}
