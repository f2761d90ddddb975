//! Teams that a tournament sets, in a game that declares none. Such a game's payoffs and evaluators
//! are those of single seats, so the searches add them up by team themselves.

use std::sync::Arc;

use topseed_games::{Game, Options, team_means, team_payoff};

/// Each team's seats.
#[derive(Clone, Debug)]
pub struct GivenTeams(pub Arc<[Vec<usize>]>);

impl GivenTeams {
    /// None if the tournament sets no teams, or the game has its own.
    pub fn read<G: Game>(game: &G, options: &Options) -> Option<Self> {
        let teams = options.teams();
        (!teams.is_empty() && game.teams().is_empty()).then(|| Self(teams.into()))
    }

    pub fn are_cooperative(&self) -> bool {
        self.0.len() == 1
    }

    /// What a state is worth to a seat's team.
    pub fn payoff<G: Game>(&self, game: &G, state: &G::State, seat: usize) -> f64 {
        team_payoff(game, &self.0, state, seat).unwrap_or_default()
    }

    /// The mean of an evaluator's `value` over a team's seats. Where the team plays to finish ahead,
    /// it is measured from the other teams'.
    pub fn value<G: Game>(&self, game: &G, seat: usize, value: impl Fn(usize) -> f64) -> f64 {
        let (own, others) = team_means(&self.0, seat, value).unwrap_or_default();
        match others.is_empty() || game.scores_are_payoffs() {
            true => own,
            false => own - others.iter().sum::<f64>() / others.len() as f64,
        }
    }
}
