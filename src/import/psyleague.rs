//! psyleague's games file: one JSON object for each game, with a list of its players.

use std::borrow::Cow;
use std::io::Read;

use serde::Deserialize;
use serde_json::Value;

use super::intake::{Fields, Game, Intake};
use super::json;
use super::pairing::Clues;
use super::skips::Reason;
use crate::base::error::{Result, bail};
use crate::base::limits::SEATS;
use crate::model::{BySeat, Cause, GameResult, Measure};

#[derive(Deserialize)]
struct Entry {
    players: Vec<String>,
    /// Lower is better.
    ranks: Vec<f64>,
    #[serde(default)]
    scores: Vec<f64>,
    #[serde(default)]
    errors: Vec<Flag>,
    #[serde(default)]
    test_data: Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`errors` holds something other than numbers")]
enum Flag {
    Count(f64),
    Set(bool),
}

/// Whether the start of a JSON file is psyleague's.
pub fn holds_games(start: &str) -> bool {
    start.contains("\"players\"") && start.contains("\"ranks\"")
}

pub fn read(text: Box<dyn Read + '_>, layout: json::Layout, intake: &mut Intake) -> Result<()> {
    let path = intake.path;
    let torn = json::read(path, text, layout, &mut |entry: Entry, line| entry.add(line, intake))?;
    if let Some(line) = torn {
        intake.skip(Reason::Torn, line);
    }
    Ok(())
}

impl Entry {
    fn add(&self, line: u64, intake: &mut Intake) -> Result<()> {
        let mut result = self.result().map_err(|error| intake.at(line, error))?;
        if !(2..=SEATS).contains(&self.players.len()) {
            intake.skip_game(Reason::TableSize, line);
            return Ok(());
        }
        let names: BySeat<&str> = self.players.iter().map(String::as_str).collect();
        let mapping = &intake.reading().mapping;
        let deal = self.text(mapping.heading("deal").or(Some("seed")));
        let task = self.text(mapping.heading("task"));
        let run = self.text(mapping.heading("run"));
        let game = Game {
            line,
            id: None,
            names: &names,
            exact_names: false,
            deal: &deal,
            task: &task,
            run: &run,
            clues: Clues::default(),
            fields: self,
        };
        intake.add(&game, Some(&mut result))
    }

    /// As for a referee, a player with an error has forfeited, whatever its rank.
    fn result(&self) -> Result<GameResult> {
        if self.ranks.len() != self.players.len() {
            bail!("`players` and `ranks` differ in length; give each player a rank");
        }
        let mut result = GameResult::scored(self.ranks.iter().map(|rank| -rank), Measure::Order);
        for (seat, flag) in result.seats.iter_mut().zip(&self.errors) {
            let erred = match *flag {
                Flag::Count(count) => count != 0.0,
                Flag::Set(set) => set,
            };
            seat.fault = erred.then_some(Cause::Crash);
        }
        result.keep_scores(&self.scores, Measure::Score);
        Ok(result)
    }

    fn text(&self, key: Option<&str>) -> Cow<'_, str> {
        key.and_then(|key| self.field(key)).unwrap_or_default()
    }
}

impl Fields for Entry {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let key = name.strip_prefix("test_data.").unwrap_or(name);
        let players = (key == "players").then(|| self.players.len().to_string());
        self.test_data.get(key).map(json::cell).or(players).map(Cow::from)
    }
}
