//! A referee's command, and what it becomes for one game.

use std::path::Path;

use super::template::{SEAT_NAMES, Template, seat_of};
use crate::base::error::Result;
use crate::base::shell::{command_line, in_folder};
use crate::config::{Config, Entrant};
use crate::external::{Program, traces};
use crate::model::schedule::Fixture;
use crate::play::seeds;

/// Where a command for pasting keeps a solution's answer.
const PASTED_ANSWER: &str = "answer.txt";

pub struct RefereeCommand {
    words: Vec<Template>,
    input: Option<Template>,
    pub seats: usize,
}

impl RefereeCommand {
    pub fn parse(words: &[String], config: &Config) -> Result<Self> {
        let place = config.places.of("referee");
        let words = words.iter().map(|word| Template::parse(word, place)).collect::<Result<_>>()?;
        let input = config.input.as_ref().map(|path| parse_input(path, config)).transpose()?;
        let command = Self { words, input, seats: 0 };
        if command.uses("input") && command.input.is_none() {
            return Err(
                place.error(r#"{input} needs the key `input`, as in input = "in/{deal:04}.txt""#)
            );
        }
        let seats = command.count_seats().map_err(|cause| place.error(cause))?;
        Ok(Self { seats, ..command })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.uses(name))
    }

    /// Whether topseed runs the agent itself, and the referee only scores its output.
    pub fn scores_answers(&self) -> bool {
        self.uses("output")
    }

    /// The seats that the command has placeholders for.
    fn count_seats(&self) -> Result<usize, String> {
        let names = ["first", "second"].into_iter().chain(SEAT_NAMES);
        let filled: Vec<_> = names.filter(|name| self.uses(name)).filter_map(seat_of).collect();
        let seats = filled.iter().max().map_or(0, |last| last + 1);
        let is_valid = match (self.uses("agent"), self.scores_answers()) {
            (true, true) => false,
            (true, false) | (false, true) => seats == 0,
            (false, false) => seats > usize::from(self.uses("first")),
        };
        match (0..seats).find(|seat| !filled.contains(seat)) {
            None if is_valid => Ok(seats.max(1)),
            Some(seat) if !self.uses("second") => Err(format!(
                "the referee's command has {{seat{seats}}} but no {{seat{}}}; pass it every seat's agent",
                seat + 1
            )),
            _ => Err("the referee's command needs {first} and {second}, or {seat1} to {seatN} for more seats; for a solo game, {agent} alone or {output} alone".into()),
        }
    }

    /// The path of a game's input, from the config's folder.
    pub fn input(&self, fixture: &Fixture, config: &Config) -> Option<String> {
        Some(self.input.as_ref()?.fill(|name| value(name, fixture, config)))
    }

    /// `answer` fills `{output}`.
    pub fn program(&self, fixture: &Fixture, answer: &Path, config: &Config) -> Program {
        let words = self.words.iter().map(|word| {
            word.fill(|name| match name {
                "input" => self.input(fixture, config).unwrap_or_default(),
                "output" => answer.display().to_string(),
                _ => value(name, fixture, config),
            })
        });
        let seated = fixture.agents().filter(|_| !self.scores_answers());
        let traces = traces(seated.filter_map(|agent| config.agents.get(agent)));
        Program {
            words: words.collect(),
            folder: config.base.clone(),
            traces,
            ..Program::default()
        }
    }

    /// A game's command, ready to paste into a shell.
    pub fn line(&self, fixture: &Fixture, config: &Config) -> String {
        let input = self.input(fixture, config).map(|path| format!(" < {}", command_line([path])));
        let input = input.unwrap_or_default();
        let referee = self.program(fixture, Path::new(PASTED_ANSWER), config);
        let mut line = command_line(referee.words) + &input;
        if self.scores_answers() {
            let solution = solution_line(&config.agents[usize::from(fixture.agents[0])]);
            line = format!("{solution}{input} > {PASTED_ANSWER} && {line}");
        }
        in_folder(&config.base.to_string_lossy(), line)
    }
}

fn parse_input(path: &str, config: &Config) -> Result<Template> {
    let place = config.places.of("input");
    let template = Template::parse(path, place)?;
    if template.uses("input") || template.uses("output") {
        return Err(place.error("{input} and {output} are for the referee's command; use {deal}"));
    }
    Ok(template)
}

/// What fills a placeholder that names no file.
fn value(name: &str, fixture: &Fixture, config: &Config) -> String {
    match name {
        "deal" => fixture.deal.to_string(),
        "seed" => seeds::referee(config.seed, fixture.deal).to_string(),
        _ => {
            let agent = seat_of(name).and_then(|seat| fixture.agents().nth(seat));
            agent.map(|agent| command_line(config.agents[agent].launch_words())).unwrap_or_default()
        }
    }
}

fn solution_line(agent: &Entrant) -> String {
    // The values of `env` are never shown, so the shell has to have them.
    let names = agent.env.keys().chain(agent.env_hashes.keys());
    let variables = names.map(|name| format!("{0}=\"${0}\" ", command_line([name])));
    let line = variables.collect::<String>() + &command_line(&agent.command);
    match &agent.checkout {
        Some(checkout) => {
            let imports = command_line([checkout.python_path.to_string_lossy()]);
            let path = format!("export PYTHONPATH={imports}${{PYTHONPATH:+:$PYTHONPATH}}");
            let line = format!("{path} && {line}");
            in_folder(&agent.folder().to_string_lossy(), line)
        }
        None => in_folder(agent.dir.as_deref().unwrap_or_default(), line),
    }
}
