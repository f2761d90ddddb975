//! Tests of the views, on ratatui's test back end and a simulated clock.

mod falling;
mod turns;
mod watching;

use std::time::{Duration, Instant};

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::KeyCode;
use ratatui::style::Color;
use serde_json::{Value, json};
use topseed_agents::{Agent, Context, Fault};
use topseed_games::{Game, NoChance, Turn};

use super::{LiveGame, LiveSetup, PlayView, TerminalView, WatchView};
use crate::config::{Config, Entrant, Place};
use crate::play::registry::Registry;

/// A game with no picture of its own: add 1 to 30 until the sum passes 50.
struct Sum;

impl Game for Sum {
    type State = u8;
    type Action = u8;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        1
    }

    fn start(&self) -> u8 {
        0
    }

    fn turn(&self, sum: &u8) -> Turn {
        if *sum > 50 { Turn::Over } else { Turn::Seat(0) }
    }

    fn actions(&self, _: &u8, out: &mut Vec<u8>) {
        out.extend(1..=30);
    }

    fn play(&self, sum: &mut u8, more: u8) {
        *sum += more;
    }

    fn score(&self, sum: &u8, _: usize) -> f64 {
        (*sum).into()
    }

    fn write_state(&self, sum: &u8) -> Value {
        json!({ "sum": sum })
    }

    fn read_state(&self, json: &Value) -> Result<u8, String> {
        serde_json::from_value(json["sum"].clone()).map_err(|error| error.to_string())
    }
}

#[derive(Clone)]
struct Panicky;

impl Agent<Sum> for Panicky {
    fn choose(&mut self, _: &Sum, _: &u8, _: &mut Context) -> Result<u8, Fault> {
        panic!("oh\x1b[2Jno")
    }
}

const GAMES: [&str; 13] = [
    "pig:seats=8",
    "kuhn:seats=4",
    "2048",
    "2048:size=2",
    "2048:size=8",
    "tictactoe",
    "tictactoe:battle=true",
    "connect4",
    "tetris",
    "tetris:width=16,height=32",
    "swiftris",
    "rotatris",
    "sum",
];

/// A game of one agent, which sits wherever `is_seated` says, and in any further seats.
fn live(game: &str, agent: &str, is_seated: [bool; 2]) -> LiveGame {
    let registry = Registry::new().game("sum", "", |_| Ok(Sum));
    let registry = registry.agent("panicky", "", |_: &Sum, _| Ok(Panicky));
    let agents = vec![Entrant::parse(agent, Place::Unknown).unwrap()];
    let mut config = Config { agents, ..Config::default() };
    let rules = registry.rules(game, &Place::Unknown).unwrap();
    let arena = rules.arena(&registry, &mut config).unwrap();
    let seats = is_seated.into_iter().chain(std::iter::repeat(true)).take(rules.seats());
    let seats = seats.map(|seated| seated.then_some(0)).collect();
    LiveGame::start(LiveSetup { arena, config, deal: 0, seats }).unwrap()
}

struct Rig<V> {
    view: V,
    now: Instant,
}

fn play(game: &str) -> Rig<PlayView> {
    play_against(game, "greedy", [false; 2])
}

fn play_against(game: &str, agent: &str, is_seated: [bool; 2]) -> Rig<PlayView> {
    let now = Instant::now();
    Rig { view: PlayView::new(live(game, agent, is_seated), 0, Some("16"), now), now }
}

fn watch(game: &str, agent: &str) -> Rig<WatchView> {
    let now = Instant::now();
    Rig { view: WatchView::live(live(game, agent, [true; 2]), None, now), now }
}

impl<V: TerminalView> Rig<V> {
    fn press(&mut self, key: KeyCode) -> &mut Self {
        self.view.key(key, self.now);
        self
    }

    fn types(&mut self, letters: &str) -> &mut Self {
        letters.chars().fold(self, |rig, letter| rig.press(KeyCode::Char(letter)))
    }

    fn wait(&mut self, millis: u64) -> &mut Self {
        self.now += Duration::from_millis(millis);
        self.view.tick(self.now);
        self
    }

    /// Lets the agents' thread and the animations run until the screen has this text.
    #[track_caller]
    fn until(&mut self, text: &str) -> &mut Self {
        let began = Instant::now();
        while !self.screen().contains(text) {
            assert!(began.elapsed().as_secs() < 60, "no {text:?} in:\n{}", self.screen());
            self.wait(50);
        }
        self
    }

    fn drawn(&self, width: u16, height: u16, colour: bool) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let scene = self.view.scene(self.now);
        terminal.draw(|frame| _ = scene.draw(frame.buffer_mut(), colour)).unwrap();
        terminal.backend().buffer().clone()
    }

    fn screen(&self) -> String {
        text_of(&self.drawn(80, 24, true))
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "no {text:?} in:\n{}", self.screen());
        self
    }
}

fn text_of(screen: &Buffer) -> String {
    let rows = screen.content.chunks(screen.area.width.max(1).into());
    rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>() + "\n").collect()
}

#[test]
fn every_game_fits_80_by_24_with_its_keys() {
    for game in GAMES {
        play(game).shows("q quit").shows("h hint");
        watch(game, "random").shows("q quit").shows("space pause");
    }
}

#[test]
fn a_window_of_any_size_gets_the_game_or_a_size_that_will_do() {
    for game in GAMES {
        let rig = play(game);
        for (width, height) in (0..100).step_by(7).flat_map(|x| (0..40).map(move |y| (x, y))) {
            let screen = text_of(&rig.drawn(width, height, true));
            if width > 14 && height > 6 {
                assert!(screen.contains("quit"), "{game}:\n{screen}");
            }
        }
        let message = text_of(&rig.drawn(80, 3, true));
        let size = message.split_once("too small. Make it ").unwrap().1.split(',').next().unwrap();
        let (width, height) = size.split_once('x').unwrap();
        let screen = text_of(&rig.drawn(width.parse().unwrap(), height.parse().unwrap(), true));
        assert!(screen.contains("q quit"), "{game}:\n{screen}");
    }
}

#[test]
fn without_colour_there_is_none_and_discs_still_differ() {
    let is_plain = |screen: Buffer| {
        screen.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
    };
    assert!(!is_plain(play("2048").drawn(80, 24, true)));
    assert!(GAMES.iter().all(|game| is_plain(play(game).drawn(80, 24, false))));
    let screen = text_of(&play("connect4").types("01").drawn(80, 24, false));
    assert!(screen.contains("X      O      ."), "{screen}");
}
