//! What a plug-in's own code does wrong, outside its moves, is neither lost nor fatal.

use std::time::Duration;

use topseed::games::connect4::{Connect4, State};
use topseed::{
    Agent, Context, Event, Fault, Game, Picture, Registry, Tournament, Turn, Value, tokens,
};

const DAWDLE: Duration = Duration::from_millis(30);

#[derive(Clone)]
enum Flawed {
    PanicsAtTheEnd,
    ThinksInObserve,
}

impl Agent<Connect4> for Flawed {
    fn choose(&mut self, game: &Connect4, state: &State, _: &mut Context) -> Result<u8, Fault> {
        Ok(tokens::legal(game, state)[0])
    }

    fn observe(&mut self, _: Event<Connect4>) {
        if matches!(self, Self::ThinksInObserve) {
            std::thread::sleep(DAWDLE);
        }
    }

    fn finish(&mut self, _: &[f64]) {
        assert!(!matches!(self, Self::PanicsAtTheEnd), "nothing to save");
    }
}

fn against_random(agent: Flawed) -> Tournament {
    let registry = Registry::new().agent("flawed", "", move |_, _| Ok(agent.clone()));
    Tournament::new("connect4").registry(registry).agent("flawed").agent("random").games(2)
}

#[test]
fn a_panic_in_finish_is_a_forfeit() {
    let folder = tempfile::tempdir().unwrap();
    let summary = against_random(Flawed::PanicsAtTheEnd).out(folder.path()).run().unwrap();
    assert_eq!(summary.standing("flawed").unwrap().faults, 2);
    let notes = std::fs::read_to_string(folder.path().join("forfeits.csv")).unwrap();
    assert!(notes.contains("nothing to save"), "{notes}");
}

#[test]
fn time_in_observe_is_counted_and_held_to_the_move_limit() {
    let short = || against_random(Flawed::ThinksInObserve).set("max_moves", 4);
    let summary = short().run().unwrap();
    let micros = summary.standing("flawed").unwrap().us_per_move.unwrap();
    assert!(micros >= 2.0 * DAWDLE.as_micros() as f64, "{micros}");
    let summary = short().set("move_limit", "29ms").set("openings", 2).run().unwrap();
    assert_eq!(summary.standing("flawed").unwrap().faults, 2);
}

/// One forced move, and no picture of it.
struct Undrawable;

impl Game for Undrawable {
    type State = bool;
    type Action = u8;
    type Chance = topseed::NoChance;

    fn seats(&self) -> usize {
        1
    }
    fn start(&self) -> bool {
        false
    }
    fn turn(&self, &is_over: &bool) -> Turn {
        if is_over { Turn::Over } else { Turn::Seat(0) }
    }
    fn actions(&self, _: &bool, out: &mut Vec<u8>) {
        out.push(0);
    }
    fn play(&self, is_over: &mut bool, _: u8) {
        *is_over = true;
    }
    fn score(&self, _: &bool, _: usize) -> f64 {
        1.0
    }
    fn write_state(&self, &is_over: &bool) -> Value {
        is_over.into()
    }
    fn read_state(&self, json: &Value) -> Result<bool, String> {
        Ok(json == true)
    }
    fn picture(&self, _: &bool) -> Picture {
        panic!("out of paint")
    }
}

#[test]
fn a_panic_in_picture_shows_in_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let registry = Registry::new().game("undrawable", "", |_| Ok(Undrawable));
    let tournament = Tournament::new("undrawable").registry(registry).agent("random").games(2);
    tournament.out(folder.path()).run().unwrap();
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("out of paint"));
}
