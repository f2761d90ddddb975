//! Watching a game, live or stored. Either is a [`GameRecord`] and a position in it; a live record
//! also grows.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;

use super::animation::{Animation, Pose};
use super::scene::{Keys, Scene};
use super::{GameRecord, LiveGame, TerminalView, panel};
use crate::base::error::Result;
use crate::base::format::{count, short};

/// In moves a second.
pub const SPEEDS: RangeInclusive<f64> = 0.25..=4096.0;
/// Above this speed animations are hurried.
const EASY_SPEED: f64 = 4.0;
/// Above this speed they would last less than a frame.
const BLURRED_SPEED: f64 = 30.0;
/// The longest that one tick waits for agents, in all.
const PATIENCE: Duration = Duration::from_millis(10);

enum WatchSource {
    Stored(GameRecord),
    Live(Box<LiveGame>),
}

pub struct WatchView {
    source: WatchSource,
    /// The moves shown so far.
    shown: usize,
    /// The move to go to, as soon as it has been played.
    wanted: usize,
    /// When `shown` last changed.
    moved: Instant,
    speed: f64,
    is_paused: bool,
    /// The digits typed so far of a move to go to.
    typed: Option<usize>,
    animation: Animation,
}

impl WatchView {
    pub fn live(live: LiveGame, speed: Option<f64>, now: Instant) -> Self {
        Self::new(WatchSource::Live(Box::new(live)), speed, now)
    }

    pub fn stored(record: GameRecord, now: Instant) -> Self {
        Self::new(WatchSource::Stored(record), None, now)
    }

    fn new(source: WatchSource, speed: Option<f64>, now: Instant) -> Self {
        let usual = if source.record().names.len() == 1 { EASY_SPEED } else { 1.0 };
        let (speed, animation) = (speed.unwrap_or(usual), Animation::none(now));
        Self {
            source,
            shown: 0,
            wanted: 0,
            moved: now,
            speed,
            is_paused: false,
            typed: None,
            animation,
        }
    }

    pub fn record(&self) -> &GameRecord {
        self.source.record()
    }

    /// Fails if a live game stopped because its rules are broken.
    pub fn check_rules(&self) -> Result<()> {
        match &self.source {
            WatchSource::Stored(_) => Ok(()),
            WatchSource::Live(live) => live.check_rules(),
        }
    }

    fn go_to(&mut self, moves: usize) {
        (self.wanted, self.is_paused) = (moves, true);
    }

    /// Shows the wanted move, or as much as the agents have played on the way to it.
    fn catch_up(&mut self, now: Instant) {
        if let WatchSource::Live(live) = &mut self.source {
            let began = Instant::now();
            while live.record.moves() < self.wanted
                && PATIENCE.checked_sub(began.elapsed()).is_some_and(|left| live.advance(left))
            {
            }
        }
        let record = self.source.record();
        let reached = self.wanted.min(record.moves());
        if record.ending.is_some() {
            self.wanted = reached;
        }
        if reached == self.shown {
            return;
        }
        let speed = if self.is_paused { EASY_SPEED } else { self.speed };
        self.animation = if reached == self.shown + 1 && speed <= BLURRED_SPEED {
            Animation::of_shots(record.film(reached), (speed / EASY_SPEED).max(1.0), now)
        } else {
            Animation::none(now)
        };
        (self.shown, self.moved) = (reached, now);
    }

    fn notices(&self, now: Instant) -> Vec<String> {
        let record = self.record();
        let is_last = self.shown == record.moves() && self.animation.is_over(now);
        let status = match &record.ending {
            Some(ending) if is_last => Some(ending.clone()),
            _ if self.wanted > self.shown && (self.is_paused || self.is_late(now)) => {
                Some("Thinking…".into())
            }
            _ => self.is_paused.then(|| "Paused".into()),
        };
        let typed = self.typed.map(|moves| format!("Enter goes to move {}", count(moves as u64)));
        status.into_iter().chain(typed).collect()
    }

    /// Whether the next move is so overdue that a viewer would wonder.
    fn is_late(&self, now: Instant) -> bool {
        (now - self.moved).as_secs_f64() > 1.0 / self.speed + 0.3
    }
}

impl WatchSource {
    fn record(&self) -> &GameRecord {
        match self {
            Self::Stored(record) => record,
            Self::Live(live) => &live.record,
        }
    }
}

impl TerminalView for WatchView {
    fn key(&mut self, key: KeyCode, now: Instant) {
        let leap = (self.record().moves() / 10).max(10);
        match (key, self.typed.take()) {
            (KeyCode::Char(digit @ '0'..='9'), typed) => {
                let digit = digit as usize - '0' as usize;
                self.typed = Some(typed.unwrap_or(0) % 100_000_000 * 10 + digit);
            }
            (KeyCode::Backspace, Some(typed @ 10..)) => self.typed = Some(typed / 10),
            (KeyCode::Enter, Some(typed)) => self.go_to(typed),
            (KeyCode::Char(' ' | 'p'), _) => {
                (self.is_paused, self.wanted, self.moved) = (!self.is_paused, self.shown, now);
            }
            (KeyCode::Right, _) => self.go_to(self.shown + 1),
            (KeyCode::Left, _) => self.go_to(self.shown.saturating_sub(1)),
            (KeyCode::PageDown, _) => self.go_to(self.shown + leap),
            (KeyCode::PageUp, _) => self.go_to(self.shown.saturating_sub(leap)),
            (KeyCode::Home, _) => self.go_to(0),
            (KeyCode::End, _) => self.go_to(usize::MAX),
            (KeyCode::Up | KeyCode::Char('+' | '='), _) => {
                self.speed = SPEEDS.end().min(self.speed * 2.0);
            }
            (KeyCode::Down | KeyCode::Char('-'), _) => {
                self.speed = SPEEDS.start().max(self.speed / 2.0);
            }
            _ => {}
        }
        self.catch_up(now);
    }

    fn tick(&mut self, now: Instant) {
        if !self.is_paused && self.wanted == self.shown && self.animation.is_over(now) {
            let due = (now - self.moved).as_secs_f64() * self.speed;
            // Time lost to a slow agent or a long animation isn't made up.
            self.wanted += due.min((self.speed / BLURRED_SPEED).ceil()) as usize;
        }
        self.catch_up(now);
    }

    fn scene(&self, now: Instant) -> Scene {
        let record = self.record();
        let resting = || Pose::still(record.after(self.shown).still().picture);
        let pose = self.animation.pose(now).unwrap_or_else(resting);
        let speed = format!("{} a second", short(self.speed));
        let keys = Keys::of(&[
            ("space", if self.is_paused { "resume" } else { "pause" }),
            ("←→", "step"),
            ("+ -", "speed"),
            ("home end", "jump"),
            ("0-9", "go to"),
            ("q", "quit"),
        ]);
        let notices = self.notices(now);
        let panel = panel::describe(record, self.shown, Some(speed), &pose.picture, &notices);
        Scene { pose, panel, choices: None, menu: None, keys }
    }
}
