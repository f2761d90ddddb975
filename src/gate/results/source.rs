//! Two agents' games, from a results file or a run folder.

use std::path::Path;

use topseed_games::suggest;

use super::BASELINE;
use crate::base::error::Result;
use crate::config::{Config, Named};
use crate::gate::doubts::Doubts;
use crate::gate::judges::CANDIDATE;
use crate::import::Importer;
use crate::model::{GameResult, Roster, Scoring};
use crate::store::Stored;

pub struct Source {
    /// With the candidate as agent 0.
    pub rows: Vec<GameResult>,
    /// The default for two-seat games, whose results need no reading.
    pub scoring: Scoring,
    pub doubts: Doubts,
    pub warnings: Vec<String>,
}

impl Source {
    pub fn read(path: &Path, agents: &[Named; 2], asked: &Config) -> Result<Self> {
        let (mut rows, mut importer) = (Vec::new(), Importer::default());
        let mut keep =
            |row: &GameResult| rows.push(GameResult { metrics: Vec::new(), ..row.clone() });
        let run = path.is_dir().then(|| Stored::open(path)).transpose()?;
        let (mut roster, mut config) = (Roster::default(), Config::default());
        if let Some(run) = &run {
            run.rows(keep)?;
            (roster, config) = (run.roster.clone(), run.manifest.config.clone());
        } else {
            importer.pair_games = true;
            importer.read(path, &mut roster, &mut keep)?;
        }
        config.lower_is_better |= asked.lower_is_better;
        config.relative |= asked.relative;
        select(&mut rows, &roster, agents)?;
        let mut doubts = Doubts::default();
        rows.iter().for_each(|row| doubts.see(row, &config));
        if let Some(run) = run.filter(|run| config.referee.is_some() && !run.manifest.complete) {
            doubts.failed = (2 * run.schedule.deals()).saturating_sub(doubts.games);
        }
        let solo = rows.iter().all(|row| row.is_solo());
        let scoring = if solo { config.scoring() } else { Scoring::default() };
        Ok(Self { rows, scoring, doubts, warnings: importer.skipped() })
    }
}

/// Keeps the games of these two agents alone, and numbers them by their roles.
fn select(rows: &mut Vec<GameResult>, roster: &Roster, agents: &[Named; 2]) -> Result<()> {
    let find = |Named { text, place }: &Named| {
        let unknown =
            || format!("the results have no `{text}`; {}", suggest(text, roster.agents()));
        roster.find(text).ok_or_else(|| place.error(unknown()))
    };
    let (candidate, baseline) = (find(&agents[0])?, find(&agents[1])?);
    if candidate == baseline {
        return Err(agents[1].place.error("this is the candidate too; name another agent"));
    }
    rows.retain(|row| row.agents().all(|agent| agent == candidate || agent == baseline));
    let role = |agent| if agent == candidate { CANDIDATE } else { BASELINE };
    rows.iter_mut().flat_map(|row| &mut row.seats).for_each(|seat| seat.agent = role(seat.agent));
    Ok(())
}
