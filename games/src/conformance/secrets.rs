//! Checks that no seat is shown hidden information.
//!
//! A game says what is hidden in three ways: by `view`, by `redeal` and by `sees`. A leak in one of
//! them shows as a disagreement with the others.

use std::collections::{BTreeMap, HashSet};

use super::{GAMES, TOKENS_PER_GAME, visit};
use crate::tokens::{legal, outcomes};
use crate::{Game, Rng, Turn};

const REDEALS: u64 = 4;
/// How many of the events that may come next are tried.
const ALTERNATIVES: usize = 32;

/// The events of one source that one seat is said not to see.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unseen {
    viewer: usize,
    /// The seat that moves, or none for chance.
    mover: Option<usize>,
}

/// What the random games have shown so far.
#[derive(Default)]
struct SecretEvidence {
    /// Whether the viewer's next view ever left it in doubt about the event. Once is enough, since
    /// a hidden move may at times give itself away, as by stepping out of a fog.
    kept_secret: BTreeMap<Unseen, bool>,
    redealt: bool,
}

pub fn check<G: Game>(game: &G) -> Result<(), String> {
    if !game.has_secrets() {
        return visit(game, GAMES, TOKENS_PER_GAME, |state, _| check_open(game, state));
    }
    let mut evidence = SecretEvidence::default();
    visit(game, GAMES, TOKENS_PER_GAME, |state, _| {
        evidence.note_unseen_events(game, state);
        match game.turn(state) {
            Turn::Seat(seat) => evidence.check_redeals(game, state, seat),
            _ => Ok(()),
        }
    })?;
    evidence.conclude()
}

fn check_open<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    let whole = game.write_state(state);
    for seat in 0..game.seats() {
        require!(
            game.view(state, seat) == whole && game.sees(state, seat),
            "`view` or `sees` hides something from seat {seat}, but `has_secrets` is false, so \
             agents would get the whole state; return true from it"
        );
    }
    Ok(())
}

impl SecretEvidence {
    fn note_unseen_events<G: Game>(&mut self, game: &G, state: &G::State) {
        let mover = if let Turn::Seat(seat) = game.turn(state) { Some(seat) } else { None };
        let successors = successors(game, state);
        if successors.len() < 2 {
            return;
        }
        for viewer in (0..game.seats()).filter(|&seat| mover != Some(seat)) {
            if !game.sees(state, viewer) {
                let views: HashSet<_> =
                    successors.iter().map(|after| game.view(after, viewer)).collect();
                let kept = self.kept_secret.entry(Unseen { viewer, mover }).or_default();
                *kept |= views.len() < successors.len();
            }
        }
    }

    fn check_redeals<G: Game>(
        &mut self,
        game: &G,
        state: &G::State,
        seat: usize,
    ) -> Result<(), String> {
        let view = game.view(state, seat);
        for seed in 0..REDEALS {
            let read = game.read_view(&view, seat, &mut Rng::new(seed));
            let read = read.map_err(|why| format!("`read_view` refuses {view}: {why}"))?;
            check_alike(game, state, &read, seat, "read_view")?;
            let dealt = game.redeal(state, seat, &mut Rng::new(seed));
            check_alike(game, state, &dealt, seat, "redeal")?;
            require!(
                game.redeal(&read, seat, &mut Rng::new(seed)) == dealt,
                "`redeal` leaks to seat {seat}: with one random stream, its result depends on \
                 what the seat can't see; deal from the seat's view alone"
            );
            self.redealt |= dealt != *state;
        }
        Ok(())
    }

    fn conclude(&self) -> Result<(), String> {
        if let Some((unseen, _)) = self.kept_secret.iter().find(|(_, kept)| !**kept) {
            let events = unseen
                .mover
                .map_or("chance outcomes".into(), |seat| format!("moves of seat {seat}"));
            return Err(format!(
                "`view` leaks to seat {}: it gives away the {events} that `sees` hides; leave \
                 them out of it, or have `sees` show them if they are no secret",
                unseen.viewer
            ));
        }
        require!(
            self.redealt || self.kept_secret.is_empty(),
            "`view` or `redeal` leaks: dealing again never changes a state, so agents would get \
             the true one"
        );
        require!(
            !self.redealt || !self.kept_secret.is_empty(),
            "`sees` leaks: it shows every move and chance outcome to every seat, though `view` \
             hides some"
        );
        Ok(())
    }
}

/// Checks that the seat to move can't tell `state` from the one that `method` dealt for it.
fn check_alike<G: Game>(
    game: &G,
    state: &G::State,
    dealt: &G::State,
    seat: usize,
    method: &str,
) -> Result<(), String> {
    require!(game.turn(dealt) == Turn::Seat(seat), "`{method}` changes whose turn it is");
    let before = game.view(state, seat);
    let after = game.view(dealt, seat);
    require!(
        before == after,
        "`view` leaks to seat {seat}, or `{method}` changes what it sees: {before} becomes {after}"
    );
    require!(
        legal(game, state) == legal(game, dealt),
        "`actions` leaks to seat {seat}: its legal moves depend on what it can't see"
    );
    require!(
        game.seat_picture(state, seat) == game.seat_picture(dealt, seat),
        "`seat_picture` leaks to seat {seat}: it depends on what the seat can't see"
    );
    Ok(())
}

/// The different states that the next event can lead to.
fn successors<G: Game>(game: &G, state: &G::State) -> HashSet<G::State> {
    let mut successors = HashSet::new();
    for action in legal(game, state).into_iter().take(ALTERNATIVES) {
        let mut after = state.clone();
        game.play(&mut after, action);
        successors.insert(after);
    }
    for (chance, _) in outcomes(game, state).into_iter().take(ALTERNATIVES) {
        let mut after = state.clone();
        game.resolve(&mut after, chance);
        successors.insert(after);
    }
    successors
}
