//! What a check compares agents by, and what their games are worth in those terms.

use crate::base::error::{Result, bail};
use crate::config::Config;
use crate::model::scoring::mean;
use crate::model::{AgentId, Fingerprint, GameResult, Luck, Measure, RankBy, Scoring};

#[derive(Clone, Copy, Debug)]
pub struct Basis {
    pub seats: usize,
    /// By score in a solo game.
    pub rank_by: RankBy,
    pub scoring: Scoring,
    pub luck: Luck,
}

impl Basis {
    pub fn of(config: &Config, seats: usize) -> Self {
        let luck = config.luck(seats);
        if seats == 1 {
            return Self { seats, rank_by: RankBy::Score, scoring: config.scoring(), luck };
        }
        let rank_by = config.rank_by.unwrap_or_default();
        let lower_is_better = config.lower_is_better && rank_by == RankBy::Score;
        Self { seats, rank_by, scoring: Scoring { lower_is_better, ..Scoring::default() }, luck }
    }

    pub fn is_solo(self) -> bool {
        self.seats == 1
    }

    pub fn is_by_wins(self) -> bool {
        self.rank_by == RankBy::Wins
    }

    /// Refuses a game that gives only who finished ahead, where scores are needed.
    pub fn check_readable(self, game: &GameResult) -> Result<()> {
        let has_points = game.seats.len() == 2 && !self.scoring.lower_is_better;
        if !self.is_solo() && !self.is_by_wins() && game.measure == Measure::Order && !has_points {
            bail!(
                "`rank_by` is `score`, but game {} gives only who finished ahead; rank by wins",
                game.id
            );
        }
        Ok(())
    }

    /// A seat's points or score.
    pub fn value(self, game: &GameResult, seat: usize) -> f64 {
        if self.is_by_wins() { game.value(seat) } else { game.score(seat) }
    }

    /// An agent's points or score in each seat that it had.
    pub fn values<'a>(
        self,
        games: impl IntoIterator<Item = &'a GameResult>,
        agent: AgentId,
    ) -> impl Iterator<Item = f64> {
        let of_game = move |game: &'a GameResult| {
            game.seats_of(agent).map(move |seat| self.value(game, seat))
        };
        games.into_iter().flat_map(of_game)
    }

    pub fn mean<'a>(self, games: impl IntoIterator<Item = &'a GameResult>, agent: AgentId) -> f64 {
        mean(self.values(games, agent))
    }

    /// The worst score that was played for, in these games or `before` them.
    pub fn worst<'a>(
        self,
        games: impl IntoIterator<Item = &'a GameResult>,
        before: Option<f64>,
    ) -> Option<f64> {
        let seats = games.into_iter().flat_map(|game| &game.seats);
        let scores = seats.filter(|seat| seat.fault.is_none()).map(|seat| seat.score);
        scores.chain(before).reduce(|a, b| self.scoring.worst([a, b].into_iter()))
    }

    /// Scores a game's forfeits and wrong answers as the standings do.
    pub fn charge(self, game: &mut GameResult, worst: Option<f64>) {
        self.scoring.mark_failure(game);
        for seat in game.seats.iter_mut().filter(|seat| seat.fault.is_some()) {
            let worst = self.scoring.worst(worst.into_iter().chain([seat.score]));
            seat.score =
                if self.is_solo() { self.scoring.forfeit(seat.score, worst) } else { worst };
        }
    }
}

/// Tells one side's games on a deal from those on another, whatever their order.
pub fn fingerprint<'a>(
    games: impl IntoIterator<Item = &'a GameResult>,
    agent: AgentId,
) -> Option<Fingerprint> {
    let of_game = |game: &GameResult| {
        let side = game.seat_of(agent).unwrap_or(game.seats.len());
        Some(Fingerprint::of(game)?.for_side(side))
    };
    games.into_iter().map(of_game).reduce(Fingerprint::join).flatten()
}
