//! The conformance check must catch each way to leak a secret, and a game that never ends.

use serde_json::{Value, json};
use topseed_games::{Game, NoChance, Picture, Rng, Turn, conformance};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    None,
    Undeclared,
    /// The view shows the pick, which `read_view` ignores.
    View,
    /// The view shows the pick, and `read_view` reads it.
    ViewAndReadView,
    Sees,
    Actions,
    Picture,
    RedealKeeps,
    RedealShifts,
    Endless,
    EndlessButCapped,
}

/// Seat 0 picks one of three in secret, and seat 1 guesses it. The state is their choices.
struct Guess(Flaw);

impl Game for Guess {
    type State = Vec<u8>;
    type Action = u8;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        2
    }
    fn start(&self) -> Vec<u8> {
        Vec::new()
    }
    fn turn(&self, picks: &Vec<u8>) -> Turn {
        if picks.len() == 2 { Turn::Over } else { Turn::Seat(picks.len()) }
    }
    fn actions(&self, picks: &Vec<u8>, out: &mut Vec<u8>) {
        out.extend((0..3).filter(|pick| self.0 != Flaw::Actions || !picks.contains(pick)));
    }
    fn play(&self, picks: &mut Vec<u8>, pick: u8) {
        picks.push(pick);
        if matches!(self.0, Flaw::Endless | Flaw::EndlessButCapped) && picks.len() == 2 {
            picks.clear();
        }
    }
    fn max_moves(&self) -> Option<u32> {
        (self.0 == Flaw::EndlessButCapped).then_some(100)
    }
    fn score(&self, picks: &Vec<u8>, seat: usize) -> f64 {
        f64::from(picks.len() == 2 && (picks[0] == picks[1]) == (seat == 1))
    }
    fn write_state(&self, picks: &Vec<u8>) -> Value {
        json!(picks)
    }
    fn read_state(&self, json: &Value) -> Result<Vec<u8>, String> {
        serde_json::from_value(json.clone()).map_err(|error| error.to_string())
    }
    fn has_secrets(&self) -> bool {
        self.0 != Flaw::Undeclared
    }
    fn view(&self, picks: &Vec<u8>, _: usize) -> Value {
        match self.0 {
            Flaw::View | Flaw::ViewAndReadView => json!(picks),
            _ => json!(picks.len()),
        }
    }
    fn read_view(&self, view: &Value, seat: usize, rng: &mut Rng) -> Result<Vec<u8>, String> {
        match self.0 {
            Flaw::ViewAndReadView => self.read_state(view),
            _ => Ok(vec![rng.below(3) as u8; seat]),
        }
    }
    fn sees(&self, picks: &Vec<u8>, _: usize) -> bool {
        self.0 == Flaw::Sees || !picks.is_empty()
    }
    fn redeal(&self, picks: &Vec<u8>, seat: usize, rng: &mut Rng) -> Vec<u8> {
        match self.0 {
            Flaw::RedealKeeps => picks.clone(),
            // Uniform, but an agent that knows its own stream can undo it.
            Flaw::RedealShifts => {
                picks.iter().map(|pick| (pick + rng.below(3) as u8) % 3).collect()
            }
            _ => self.read_view(&self.view(picks, seat), seat, rng).unwrap(),
        }
    }
    fn seat_picture(&self, picks: &Vec<u8>, _: usize) -> Picture {
        if self.0 == Flaw::Picture { self.picture(picks) } else { Picture::text("?") }
    }
}

#[test]
fn each_leak_is_named() {
    assert_eq!(conformance::check(&Guess(Flaw::None)), Ok(()));
    for (flaw, cause) in [
        (Flaw::Undeclared, "`has_secrets` is false"),
        (Flaw::View, "`view` leaks to seat 1"),
        (Flaw::ViewAndReadView, "`view` leaks to seat 1: it gives away the moves of seat 0"),
        (Flaw::Sees, "`sees` leaks"),
        (Flaw::Actions, "`actions` leaks to seat 1"),
        (Flaw::Picture, "`seat_picture` leaks to seat 1"),
        (Flaw::RedealKeeps, "`redeal` leaks to seat 1"),
        (Flaw::RedealShifts, "`redeal` leaks to seat 1"),
    ] {
        let message = conformance::check(&Guess(flaw)).unwrap_err();
        assert!(message.contains(cause), "{flaw:?}: {message}");
    }
}

#[test]
fn a_game_must_end_unless_it_has_a_cap() {
    assert!(conformance::check(&Guess(Flaw::Endless)).unwrap_err().contains("never ends"));
    assert_eq!(conformance::check(&Guess(Flaw::EndlessButCapped)), Ok(()));
}
