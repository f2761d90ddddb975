//! Evaluating positions, and choosing the best of the evaluated moves.

use std::sync::Arc;

use topseed_games::{
    Evaluate, Game, OptionError, Options, Rng, Turn, evaluate_one_by_one, payoff, suggest,
    team_means,
};

use crate::teams::GivenTeams;

/// Values closer than this are equal: sums of the same probabilities differ by rounding.
pub const TIE: f64 = 1e-9;

/// One of a game's evaluators, one added from outside, or `score`, which every game has.
pub enum ChosenEvaluator<G: Game> {
    Score,
    Own(usize),
    Added(Arc<dyn Evaluate<G>>),
    /// Another judge, added up over a team.
    Team(GivenTeams, Box<Self>),
}

impl<G: Game> Clone for ChosenEvaluator<G> {
    fn clone(&self) -> Self {
        match self {
            Self::Score => Self::Score,
            Self::Own(index) => Self::Own(*index),
            Self::Added(evaluator) => Self::Added(Arc::clone(evaluator)),
            Self::Team(teams, judge) => Self::Team(teams.clone(), judge.clone()),
        }
    }
}

impl<G: Game> ChosenEvaluator<G> {
    /// Reads the option `eval`, whose default is the game's first evaluator.
    pub fn read(game: &G, options: &mut Options) -> Result<Self, OptionError> {
        let usual = game.evaluators().first().map_or("score", |evaluator| evaluator.name);
        let name = options.get("eval", "The evaluator", usual.to_owned())?;
        Self::named(game, &name, options)
    }

    pub fn named(game: &G, name: &str, options: &mut Options) -> Result<Self, OptionError> {
        let judge = Self::of_a_seat(game, name, options)?;
        Ok(match GivenTeams::read(game, options) {
            Some(teams) => Self::Team(teams, Box::new(judge)),
            None => judge,
        })
    }

    /// An added evaluator reads its own options from among the agent's.
    fn of_a_seat(game: &G, name: &str, options: &mut Options) -> Result<Self, OptionError> {
        if let Some(added) = options.evaluators().iter().find(|added| added.name == name) {
            return added.clone().build(game, options).map(Self::Added);
        }
        let mut names: Vec<_> = game.evaluators().iter().map(|evaluator| evaluator.name).collect();
        match names.iter().position(|&known| known == name) {
            Some(index) => Ok(Self::Own(index)),
            None if name == "score" => Ok(Self::Score),
            None => {
                names.extend(options.evaluators().iter().map(|added| added.name.as_str()));
                names.push("score");
                let fix = suggest(name, &names);
                Err(OptionError::new("eval", format!("this game has no evaluator `{name}`; {fix}")))
            }
        }
    }

    /// Whether its values are on a scale of its own, and not that of payoffs.
    #[inline]
    pub fn is_evaluator(&self) -> bool {
        match self {
            Self::Team(_, judge) => !matches!(**judge, Self::Score),
            judge => !matches!(judge, Self::Score),
        }
    }

    /// The seats of `seat`'s team, if it has partners.
    pub fn team_of(&self, game: &G, seat: usize) -> Vec<usize> {
        let teams = if let Self::Team(teams, _) = self { teams.0.to_vec() } else { game.teams() };
        teams.into_iter().find(|team| team.contains(&seat)).unwrap_or_default()
    }

    #[inline]
    pub fn state(&self, game: &G, state: &G::State, seat: usize) -> f64 {
        match self {
            Self::Score if maximises_score(game) || game.turn(state) == Turn::Over => {
                payoff(game, state, seat)
            }
            Self::Score => lead(game, &game.teams(), state, seat),
            Self::Own(index) => game.evaluate(*index, state, seat),
            Self::Added(evaluator) => finite(evaluator.evaluate(game, state, seat)),
            Self::Team(teams, judge) => judge.for_team(teams, game, state, seat),
        }
    }

    #[cold]
    fn for_team(&self, teams: &GivenTeams, game: &G, state: &G::State, seat: usize) -> f64 {
        let is_for_score = teams.are_cooperative() || game.scores_are_payoffs();
        match self {
            Self::Score if is_for_score || game.turn(state) == Turn::Over => {
                teams.payoff(game, state, seat)
            }
            Self::Score => lead(game, &teams.0, state, seat),
            _ => teams.value(game, seat, |seat| self.state(game, state, seat)),
        }
    }

    /// Appends the value of each action.
    #[inline]
    pub fn moves(
        &self,
        game: &G,
        state: &G::State,
        seat: usize,
        actions: &[G::Action],
        out: &mut Vec<f64>,
    ) {
        match self {
            Self::Own(index) => game.evaluate_moves(*index, state, seat, actions, out),
            Self::Added(evaluator) => {
                let first = out.len();
                evaluator.evaluate_moves(game, state, seat, actions, out);
                assert_eq!(out.len(), first + actions.len(), "an action needs exactly one value");
                for &value in &out[first..] {
                    finite(value);
                }
            }
            Self::Score | Self::Team(..) => {
                evaluate_one_by_one(game, state, actions, out, |after| {
                    self.state(game, after, seat)
                });
            }
        }
    }

    /// The evaluator's own way to average over chance and one last move, if it has one.
    #[inline]
    pub fn next_move(&self, game: &G, state: &G::State) -> Option<f64> {
        match self {
            Self::Score | Self::Team(..) => None,
            Self::Own(index) => game.evaluate_next_move(*index, state),
            Self::Added(evaluator) => evaluator.evaluate_next_move(game, state).map(finite),
        }
    }
}

/// A forfeit shows the mistake, where a search on such values would just play badly.
#[inline]
fn finite(value: f64) -> f64 {
    assert!(value.is_finite(), "the evaluator gave {value}; its values must be finite");
    value
}

/// Whether a seat plays for its score, and not to finish ahead of others.
#[inline]
pub fn maximises_score<G: Game>(game: &G) -> bool {
    game.seats() == 1 || game.scores_are_payoffs() || game.teams().len() == 1
}

/// A lead in points over each other seat or team counts by its size, but never for as much as a win.
#[inline]
fn lead<G: Game>(game: &G, teams: &[Vec<usize>], state: &G::State, seat: usize) -> f64 {
    if let Some((own, others)) = team_means(teams, seat, |seat| game.score(state, seat)) {
        return others.iter().map(|other| squash(own - other, 1.0)).sum::<f64>()
            / others.len() as f64;
    }
    let own = game.score(state, seat);
    let over = |other: usize| squash(own - game.score(state, other), 1.0);
    match game.seats() {
        2 => over(1 - seat),
        seats => {
            let others = (0..seats).filter(|&other| other != seat);
            others.map(over).sum::<f64>() / (seats - 1) as f64
        }
    }
}

/// Maps an advantage into the open range from 0 to 1, with `scale` going to 0.75.
pub fn squash(advantage: f64, scale: f64) -> f64 {
    if advantage == 0.0 { 0.5 } else { 0.5 + 0.5 * advantage / (advantage.abs() + scale) }
}

/// The seat to move. Agents are only asked when there is one.
#[inline]
pub fn mover<G: Game>(game: &G, state: &G::State) -> usize {
    if let Turn::Seat(seat) = game.turn(state) { seat } else { 0 }
}

/// The index of the best value. A solo game takes the first of equals. With more seats one is drawn,
/// so that deterministic searches don't play one game over and over.
#[inline]
pub fn best<G: Game>(game: &G, values: &[f64], rng: &mut Rng) -> usize {
    let highest =
        values.iter().fold(f64::MIN, |most, &value| if value > most { value } else { most });
    let mut equals = (0..values.len()).filter(|&index| values[index] >= highest - TIE);
    let skipped = if game.seats() == 1 { 0 } else { rng.below(equals.clone().count()) };
    equals.nth(skipped).unwrap_or(0)
}
