//! Tokens: actions and chance outcomes as text. A token is parsed by finding the legal action or
//! outcome that prints as it.

use std::fmt::{self, Display, Write};

use crate::{Frame, Game, Picture, Remark, Turn};

/// The legal actions of the seat to move; none when no seat is.
pub fn legal<G: Game>(game: &G, state: &G::State) -> Vec<G::Action> {
    let mut actions = Vec::new();
    if let Turn::Seat(_) = game.turn(state) {
        game.actions(state, &mut actions);
    }
    actions
}

/// The outcomes of the chance event that is due; none when none is.
pub fn outcomes<G: Game>(game: &G, state: &G::State) -> Vec<(G::Chance, f64)> {
    let mut outcomes = Vec::new();
    if game.turn(state) == Turn::Chance {
        game.chances(state, &mut outcomes);
    }
    outcomes
}

/// The legal action that `token` names.
pub fn action<G: Game>(game: &G, state: &G::State, token: &str) -> Option<G::Action> {
    legal(game, state).into_iter().find(|action| prints_as(action, token))
}

/// Whether a value prints as `token`. It stops at the first difference, and allocates nothing.
fn prints_as(value: &impl Display, token: &str) -> bool {
    struct UnmatchedText<'a>(&'a [u8]);
    impl Write for UnmatchedText<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = self.0.strip_prefix(text.as_bytes()).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    let mut rest = UnmatchedText(token.as_bytes());
    write!(rest, "{value}").is_ok() && rest.0.is_empty()
}

/// The possible chance outcome that `token` names.
pub fn chance<G: Game>(game: &G, state: &G::State, token: &str) -> Option<G::Chance> {
    let mut possible = outcomes(game, state).into_iter().map(|(chance, _)| chance);
    possible.find(|chance| prints_as(chance, token))
}

/// Applies an action or a chance outcome, or says which tokens would do.
pub fn apply<G: Game>(game: &G, state: &mut G::State, token: &str) -> Result<(), String> {
    if let Some(action) = action(game, state, token) {
        game.play(state, action);
        return Ok(());
    }
    if let Some(chance) = chance(game, state, token) {
        game.resolve(state, chance);
        return Ok(());
    }
    if let Some(position) = game.set_up(token).filter(|_| *state == game.start()) {
        *state = position;
        return Ok(());
    }
    let (cause, valid): (_, Vec<_>) = match game.turn(state) {
        Turn::Over => return Err(format!("`{token}` comes after the end of the game; remove it")),
        Turn::Seat(_) => {
            ("a legal move", legal(game, state).iter().map(ToString::to_string).collect())
        }
        Turn::Chance => (
            "an outcome of the chance event that is due",
            outcomes(game, state).iter().map(|(chance, _)| chance.to_string()).collect(),
        ),
    };
    Err(format!("`{token}` is not {cause}; use one of: {}", valid.join(" ")))
}

/// The state after a record of tokens, separated by white space.
pub fn replay<G: Game>(game: &G, record: &str) -> Result<G::State, String> {
    let mut state = game.start();
    record.split_whitespace().try_for_each(|token| apply(game, &mut state, token))?;
    Ok(state)
}

/// Counts the sequences of exactly `depth` tokens, actions and chance outcomes alike. A finished
/// game is not continued.
pub fn perft<G: Game>(game: &G, state: &G::State, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let (actions, outcomes) = (legal(game, state), outcomes(game, state));
    if depth == 1 {
        return (actions.len() + outcomes.len()) as u64;
    }
    let below = |step: &dyn Fn(&mut G::State)| {
        let mut after = state.clone();
        step(&mut after);
        perft(game, &after, depth - 1)
    };
    let played = actions.iter().map(|&action| below(&|state| game.play(state, action)));
    let drawn = outcomes.iter().map(|&(chance, _)| below(&|state| game.resolve(state, chance)));
    played.chain(drawn).sum()
}

/// What a viewer shows for one token of a game.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The action or chance outcome; empty for the start.
    pub token: String,
    /// The seat that played it; none for chance and the start.
    pub seat: Option<usize>,
    /// The animation that leads to the picture.
    pub frames: Vec<Frame>,
    /// The state after the token.
    pub picture: Picture,
    /// Each seat's score after the token.
    pub scores: Vec<f64>,
    /// The token in words.
    pub remark: Remark,
    /// Why the game is over, if it is.
    pub end: Option<Remark>,
}

impl Snapshot {
    /// A picture from elsewhere than a game's rules, with no scores.
    pub fn new(token: String, seat: Option<usize>, picture: Picture) -> Self {
        let remark = match seat {
            _ if token.is_empty() => Remark::default(),
            Some(_) => Remark::of_move(&token),
            None => Remark::of_chance(&token),
        };
        Self { token, seat, remark, ..Self::showing(picture, Vec::new()) }
    }

    /// A state with no token before it.
    pub fn still<G: Game>(game: &G, state: &G::State) -> Self {
        let end = (game.turn(state) == Turn::Over).then(|| game.describe_end(state));
        Self { end, ..Self::showing(game.picture(state), scores(game, state)) }
    }

    pub fn showing(picture: Picture, scores: Vec<f64>) -> Self {
        Self {
            token: String::new(),
            seat: None,
            frames: Vec::new(),
            picture,
            scores,
            remark: Remark::default(),
            end: None,
        }
    }

    /// Like [`apply`], and returns what a viewer shows for it.
    pub fn of<G: Game>(game: &G, state: &mut G::State, token: &str) -> Result<Self, String> {
        let seat = if let Turn::Seat(seat) = game.turn(state) { Some(seat) } else { None };
        let seat = seat.filter(|_| game.set_up(token).is_none());
        let action = action(game, state, token);
        let frames = action.map(|action| game.animate(state, action)).unwrap_or_default();
        let remark = match action {
            Some(action) => Some(game.describe_move(state, action)),
            None => chance(game, state, token).map(|chance| game.describe_chance(state, chance)),
        };
        apply(game, state, token)?;
        let remark = remark.unwrap_or_default();
        Ok(Self { token: token.to_owned(), seat, frames, remark, ..Self::still(game, state) })
    }
}

/// Every seat's score.
pub fn scores<G: Game>(game: &G, state: &G::State) -> Vec<f64> {
    (0..game.seats()).map(|seat| game.score(state, seat)).collect()
}
