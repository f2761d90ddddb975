//! The conformance check: tests that a game follows the rules of the [`Game`] trait.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::tokens::{legal, outcomes};
use crate::{Evaluator, Game, Rng, Turn, payoff};

const GAMES: u64 = 30;
const TOKENS_PER_GAME: usize = 500;
/// A random game that lasts longer is taken to be endless.
const LONGEST_GAME: u32 = 1_000_000;

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod sampling;
mod secrets;

/// Plays seeded random games and returns the first broken rule, with the moves that lead to it.
///
/// It checks that tokens are distinct, JSON round-trips, probabilities sum to 1, a live seat has a
/// move, the rules are deterministic, games end, no seat is shown what it may not see, evaluators
/// have the right sign, and every overridden fast path agrees with the plain rules.
///
/// ```
/// # use topseed_games::{conformance, connect4::Connect4};
/// assert_eq!(conformance::check(&Connect4::default()), Ok(()));
/// ```
pub fn check<G: Game>(game: &G) -> Result<(), String> {
    require!(game.seats() > 0, "`seats` is 0; a game needs at least one");
    require!(game.start() == game.start(), "`start` varies; leave luck to `Turn::Chance`");
    let names: Vec<_> = game.metrics(&game.start()).iter().map(|metric| metric.0).collect();
    require!(BTreeSet::from_iter(&names).len() == names.len(), "two metrics have one name");
    // The later checks rely on the plain rules.
    visit(game, GAMES, TOKENS_PER_GAME, |state, _| check_state(game, state))?;
    secrets::check(game)?;
    if game.max_moves().is_none() && !game.has_very_long_games() {
        (0..GAMES).try_for_each(|seed| catching_panics(|| check_ending(game, seed)))?;
    }
    visit(game, 2, 7, |state, tokens| match tokens % 3 {
        0 => sampling::check(game, state),
        _ => Ok(()),
    })
}

fn check_ending<G: Game>(game: &G, seed: u64) -> Result<(), String> {
    let mut state = game.start();
    let mut rng = Rng::new(seed);
    for _ in 0..LONGEST_GAME {
        match game.turn(&state) {
            Turn::Over => return Ok(()),
            Turn::Chance => {
                let chance = game.draw(&state, rng.word());
                game.resolve(&mut state, chance);
            }
            Turn::Seat(_) => {
                let action = rng.pick(&legal(game, &state));
                game.play(&mut state, action);
            }
        }
    }
    Err("the game never ends: random play goes on for a million turns; have `turn` return \
         `Turn::Over`, or give the game a `max_moves`"
        .into())
}

fn catching_panics(check: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(check))
        .unwrap_or_else(|_| Err("the game panicked, as shown above".into()))
}

/// Checks the states of some random games. `check` also hears how many tokens led to each.
fn visit<G: Game>(
    game: &G,
    games: u64,
    longest: usize,
    mut check: impl FnMut(&G::State, usize) -> Result<(), String>,
) -> Result<(), String> {
    for seed in 0..games {
        let mut record = Vec::new();
        let play = || {
            let mut state = game.start();
            let mut rng = Rng::new(seed);
            while record.len() < longest {
                check(&state, record.len())?;
                match game.turn(&state) {
                    Turn::Over => break,
                    Turn::Chance => {
                        let chance = game.draw(&state, rng.word());
                        record.push(chance.to_string());
                        apply_twice(&mut state, "resolve", |state| game.resolve(state, chance))?;
                    }
                    Turn::Seat(_) => {
                        let action = rng.pick(&legal(game, &state));
                        record.push(action.to_string());
                        apply_twice(&mut state, "play", |state| game.play(state, action))?;
                    }
                }
            }
            Ok(())
        };
        catching_panics(play)
            .map_err(|cause| format!("after the moves \"{}\": {cause}", record.join(" ")))?;
    }
    Ok(())
}

fn apply_twice<S: Clone + Eq>(
    state: &mut S,
    method: &str,
    apply: impl Fn(&mut S),
) -> Result<(), String> {
    let mut twin = state.clone();
    apply(state);
    apply(&mut twin);
    require!(*state == twin, "`{method}` varies; leave luck to `Turn::Chance`");
    Ok(())
}

fn check_state<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    let json = game.write_state(state);
    let read =
        game.read_state(&json).map_err(|why| format!("`read_state` refuses {json}: {why}"))?;
    require!(read == *state, "`read_state` reads {json} as a different state");
    for seat in 0..game.seats() {
        require!(game.score(state, seat).is_finite(), "the score of seat {seat} is not finite");
    }
    let names = |state| game.metrics(state).iter().map(|metric| metric.0).collect::<Vec<_>>();
    let start = game.start();
    require!(names(state) == names(&start), "`metrics` has other names than at the start");
    let picture = game.picture(state);
    require!(
        picture.cells.len().is_multiple_of(picture.columns),
        "the picture's last row is short"
    );
    if game.seats() == 2 && !game.scores_are_payoffs() && game.teams().len() != 1 {
        check_sides(game, state)?;
    }
    match game.turn(state) {
        Turn::Over => Ok(()),
        Turn::Chance => check_chance(game, state),
        Turn::Seat(seat) => check_seat(game, state, seat),
    }
}

fn check_sides<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    let lead = if game.turn(state) == Turn::Over { payoff(game, state, 0) - 0.5 } else { 0.0 };
    for (index, Evaluator { name, .. }) in game.evaluators().iter().enumerate() {
        let [own, other] = [0, 1].map(|seat| game.evaluate(index, state, seat));
        require!(
            (own + other).abs() <= 1e-9 * own.abs().max(1.0),
            "`{name}` gives the seats {own} and {other}; one must be minus the other"
        );
        require!(lead == 0.0 || lead * own > 0.0, "`{name}` doesn't favour the winner");
    }
    Ok(())
}

fn check_tokens(tokens: impl Iterator<Item = String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for token in tokens {
        let plain = !token.is_empty() && !token.contains(char::is_whitespace);
        require!(plain, "the token {token:?} is empty or holds white space");
        require!(seen.insert(token.clone()), "the token `{token}` is listed twice");
    }
    Ok(())
}

fn check_seat<G: Game>(game: &G, state: &G::State, seat: usize) -> Result<(), String> {
    require!(seat < game.seats(), "`turn` names seat {seat}, but seats count from 0");
    let actions = legal(game, state);
    require!(!actions.is_empty(), "seat {seat} has no action; add a pass, or end the game");
    check_tokens(actions.iter().map(ToString::to_string))?;
    let mut twice = actions.clone();
    game.actions(state, &mut twice);
    require!(twice == actions.repeat(2), "`actions` must append, and always in the same order");
    for (index, evaluator) in game.evaluators().iter().enumerate() {
        let mut values = Vec::new();
        game.evaluate_moves(index, state, seat, &actions, &mut values);
        let sound = values.len() == actions.len() && values.iter().all(|value| value.is_finite());
        require!(sound, "`{}` doesn't give one finite value for each action", evaluator.name);
    }
    for frame in game.animate(state, actions[0]) {
        let cells = frame.picture.cells.len();
        let inside = frame.slides.iter().all(|slide| slide.from.max(slide.to) < cells);
        require!(inside, "`animate` slides a cell that isn't in the picture");
    }
    Ok(())
}

fn check_chance<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    let outcomes = outcomes(game, state);
    require!(!outcomes.is_empty(), "chance is due, but `chances` lists no outcome");
    let changes = |&(chance, _): &(G::Chance, f64)| {
        let mut after = state.clone();
        game.resolve(&mut after, chance);
        after != *state
    };
    require!(outcomes.iter().any(changes), "`resolve` changes nothing, so chance is due for ever");
    check_tokens(outcomes.iter().map(|(chance, _)| chance.to_string()))?;
    let total: f64 = outcomes.iter().map(|(_, probability)| probability).sum();
    require!((total - 1.0).abs() < 1e-9, "the probabilities of `chances` sum to {total}, not 1");
    require!(outcomes.iter().all(|outcome| outcome.1 > 0.0), "a probability is not above 0");
    for (index, evaluator) in game.evaluators().iter().enumerate() {
        let Some(fast) = game.evaluate_next_move(index, state) else { continue };
        let best_after = |chance| {
            let mut after = state.clone();
            game.resolve(&mut after, chance);
            let mut values = Vec::new();
            game.evaluate_moves(index, &after, 0, &legal(game, &after), &mut values);
            values.into_iter().reduce(f64::max).unwrap_or_else(|| game.evaluate(index, &after, 0))
        };
        let plain: f64 = outcomes.iter().map(|&(chance, p)| p * best_after(chance)).sum();
        require!(
            (fast - plain).abs() <= 1e-5 * plain.abs().max(1.0),
            "`evaluate_next_move` gives {fast} for `{}`, but the plain rules give {plain}",
            evaluator.name
        );
    }
    Ok(())
}
