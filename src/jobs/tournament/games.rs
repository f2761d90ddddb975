//! Each game's result, as the library hands it back.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::error::Result;
use crate::model::{GameResult, Roster};
use crate::play::Played;
use crate::play::driver::Sink;
use crate::store::{StoredRun, metric_heading};

/// One game of a [`Tournament`](crate::Tournament): a line of `results.csv`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayedGame {
    /// Its place in the schedule, from 0, as `topseed replay` takes it.
    pub id: u64,
    /// Games with the same deal had the same luck.
    pub deal: u32,
    /// The agents' names, by seat.
    pub agents: Vec<String>,
    /// The scores, by seat: 1, 0.5 or 0 where two seats just win, draw or lose. Any other score
    /// stays as it was at a forfeit.
    pub scores: Vec<f64>,
    /// By seat, how the agent forfeited: `timeout`, `crash`, `illegal`, `protocol` or `panic`.
    pub faults: Vec<Option<String>>,
    /// The seat that finished ahead of all the others. None in a draw, and in a solo game.
    pub winner: Option<usize>,
    /// Whether `max_moves` stopped it.
    pub capped: bool,
    /// Its moves, unless a referee didn't say.
    pub moves: Option<u32>,
    /// The game's metrics, such as `max_tile`.
    pub metrics: BTreeMap<String, f64>,
}

impl PlayedGame {
    fn new(result: &GameResult, roster: &Roster, metrics: &[String]) -> Self {
        let seats = 0..result.seats.len();
        let is_winner = |&seat: &usize| {
            let mut others = seats.clone().filter(|&other| other != seat);
            !result.is_solo() && others.all(|other| result.points_between(seat, other) == 1.0)
        };
        let metrics = metrics.iter().cloned().zip(result.metrics.iter().copied());
        Self {
            id: result.id,
            deal: result.deal.unwrap_or(0),
            agents: result.agents().map(|agent| roster.name(agent).into()).collect(),
            scores: if result.seats.len() == 2 && !result.has_telling_scores() {
                vec![result.points_between(0, 1), result.points_between(1, 0)]
            } else {
                result.seats.iter().map(|seat| seat.score).collect()
            },
            faults: result.seats.iter().map(|seat| Some(seat.fault?.name().into())).collect(),
            winner: seats.clone().find(is_winner),
            capped: result.capped,
            moves: result.moves,
            metrics: metrics.filter(|(_, value)| !value.is_nan()).collect(),
        }
    }
}

/// The sink that keeps every game.
pub struct GameCollector {
    roster: Roster,
    games: Vec<PlayedGame>,
}

impl GameCollector {
    pub fn new(roster: Roster) -> Self {
        Self { roster, games: Vec::new() }
    }

    pub fn read(run: &StoredRun) -> Result<Self> {
        let mut games = Vec::new();
        run.rows(|result| games.push(PlayedGame::new(result, &run.roster, &run.roster.metrics)))?;
        Ok(Self { roster: run.roster.clone(), games })
    }

    pub fn in_order(mut self) -> Vec<PlayedGame> {
        self.games.sort_by_key(|game| game.id);
        self.games
    }
}

impl Sink for GameCollector {
    fn take(&mut self, game: &Played) -> Result<()> {
        if game.failure().is_none() {
            let own: Option<Vec<_>> = game
                .metric_names()
                .map(|names| names.iter().map(|name| metric_heading(name)).collect());
            let metrics = own.as_ref().unwrap_or(&self.roster.metrics);
            self.games.push(PlayedGame::new(&game.result, &self.roster, metrics));
        }
        Ok(())
    }
}
