//! The arena that gives each team's seats to one agent, and turns the seats' result into the teams'.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arena::{Arena, GameBatch, OnGameEnd};
use super::played::Played;
use super::queue::{GameQueue, NextGame, Ticket};
use super::team_guard::TeamGuard;
use crate::base::error::{Result, bail};
use crate::config::Config;
use crate::model::schedule::{Fixture, Teams};
use crate::model::{BySeat, Effort, Measure};

/// Wraps an arena of seats as one of teams, if the config has teams.
pub fn with_teams(arena: Arc<dyn Arena>, config: &Config) -> Result<Arc<dyn Arena>> {
    let seats = arena.seats();
    config.check_teams(seats)?;
    let rule = match &config.teams {
        Some(teams) if config.cross_play => TeamRule::CrossPlay(teams.clone()),
        Some(teams) if teams.has_partners() => {
            TeamRule::Teams(teams.clone(), TeamGuard::new(Some(teams.clone())))
        }
        None if seats > 1 => TeamRule::Undeclared(TeamGuard::new(None)),
        _ => return Ok(arena),
    };
    Ok(Arc::new(TeamArena { arena, rule }))
}

struct TeamArena {
    arena: Arc<dyn Arena>,
    rule: TeamRule,
}

enum TeamRule {
    Teams(Teams, TeamGuard),
    /// One team of two, whose seats have an agent each.
    CrossPlay(Teams),
    /// Each seat plays for itself, unless the games show otherwise.
    Undeclared(TeamGuard),
}

impl TeamRule {
    fn teams(&self) -> Option<&Teams> {
        if let Self::Teams(teams, _) = self { Some(teams) } else { None }
    }

    /// Turns a game of the seats into one of the sides.
    #[inline]
    fn conclude(&self, played: &mut Played) -> Result<()> {
        if let (Self::Teams(_, guard) | Self::Undeclared(guard), None) = (self, played.failure()) {
            guard.see(&played.result)?;
        }
        let (Self::Teams(teams, _) | Self::CrossPlay(teams)) = self else { return Ok(()) };
        if teams.count() == 1 && played.result.measure == Measure::Order {
            bail!("a co-operative game needs `scores`, as `ranks` can't tell agents apart");
        }
        if let Self::CrossPlay(_) = self {
            let score = teams.joined(played.result.clone()).seats[0].score;
            played.result.seats.iter_mut().for_each(|seat| seat.score = score);
            played.result.measure = Measure::Shared;
            return Ok(());
        }
        played.result = teams.joined(std::mem::take(&mut played.result));
        if !played.effort.is_empty() {
            let mut effort = BySeat::from_elem(Effort::default(), teams.count());
            played
                .effort
                .iter()
                .enumerate()
                .for_each(|(seat, &own)| effort[teams.team_of(seat)] += own);
            played.effort = effort;
        }
        for (seat, ..) in played.details.iter_mut().flat_map(|details| &mut details.counts) {
            *seat = teams.team_of(*seat);
        }
        Ok(())
    }
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide the inner arena's method")]
impl Arena for TeamArena {
    fn seats(&self) -> usize {
        self.rule.teams().map_or_else(|| self.arena.seats(), Teams::count)
    }

    fn metrics(&self) -> Vec<String> {
        self.arena.metrics()
    }

    fn is_timed(&self, agent: usize) -> bool {
        self.arena.is_timed(agent)
    }

    fn prepare(&self, fixture: &Fixture, side: usize) -> Result<(), String> {
        match self.rule.teams() {
            Some(teams) => self.arena.prepare(&teams.seated(fixture), teams.first_seat(side)),
            None => self.arena.prepare(fixture, side),
        }
    }

    fn restart_programs(&self) -> bool {
        self.arena.restart_programs()
    }

    fn log_to(&self, folder: &Path) {
        self.arena.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let mut played = match self.rule.teams() {
            Some(teams) => self.arena.play(&teams.seated(fixture), record, stop),
            None => self.arena.play(fixture, record, stop),
        };
        if let Ok(Some(played)) = &mut played {
            self.rule.conclude(played)?;
        }
        played
    }

    fn play_batch(&self, batch: GameBatch, finish: OnGameEnd) -> Result<()> {
        let seated = |teams: &Teams| batch.fixtures.iter().map(|game| teams.seated(game)).collect();
        let seated: Option<Vec<_>> = self.rule.teams().map(seated);
        let batch = GameBatch { fixtures: seated.as_deref().unwrap_or(batch.fixtures), ..batch };
        self.arena.play_batch(batch, &mut |played| {
            self.rule.conclude(played)?;
            finish(played)
        })
    }

    fn has_games_in_flight(&self) -> bool {
        self.arena.has_games_in_flight()
    }

    fn play_queue(&self, queue: &mut dyn GameQueue, stop: &AtomicBool) {
        self.arena.play_queue(&mut TeamQueue { queue, rule: &self.rule }, stop);
    }
}

struct TeamQueue<'a> {
    queue: &'a mut dyn GameQueue,
    rule: &'a TeamRule,
}

impl GameQueue for TeamQueue<'_> {
    fn next(&mut self, wait: bool) -> NextGame {
        match (self.queue.next(wait), self.rule.teams()) {
            (NextGame::Game(ticket), Some(teams)) => {
                NextGame::Game(Ticket { fixture: teams.seated(&ticket.fixture), ..ticket })
            }
            (next, _) => next,
        }
    }

    fn finish(&mut self, mut games: Vec<(Ticket, Result<Played>)>) {
        for (Ticket { fixture, .. }, played) in &mut games {
            if let Some(teams) = self.rule.teams() {
                let agents = (0..teams.count()).map(|team| fixture.agents[teams.first_seat(team)]);
                fixture.agents = agents.collect();
            }
            if let Ok(Err(error)) = played.as_mut().map(|played| self.rule.conclude(played)) {
                *played = Err(error);
            }
        }
        self.queue.finish(games);
    }

    fn widen(&mut self, games: usize) {
        self.queue.widen(games);
    }
}
