//! The timer and the keys of a falling piece. The piece itself knows where it may go.

use std::time::Instant;

use ratatui::crossterm::event::KeyCode;
use topseed_games::blocks::falling::{Falling, Input, Reaction};

use super::scene::Keys;

pub struct Steering {
    pub piece: Box<dyn Falling>,
    /// When the next tick comes; none during a pause.
    due: Option<Instant>,
}

impl Steering {
    pub fn new(piece: Box<dyn Falling>, now: Instant) -> Self {
        Self { due: Some(now + piece.tick_length()), piece }
    }

    pub fn is_paused(&self) -> bool {
        self.due.is_none()
    }

    /// Returns the move to play, if the piece has landed.
    pub fn key(&mut self, key: KeyCode, now: Instant) -> Option<String> {
        let input = match key {
            KeyCode::Char('p') => {
                self.due = self.is_paused().then(|| now + self.piece.tick_length());
                return None;
            }
            _ if self.is_paused() => return None,
            KeyCode::Left => Input::Left,
            KeyCode::Right => Input::Right,
            KeyCode::Up => Input::RotateClockwise,
            KeyCode::Char('z') => Input::RotateAnticlockwise,
            KeyCode::Down => Input::Tick,
            KeyCode::Char(' ') => Input::Drop,
            KeyCode::Char('a') => Input::TurnAnticlockwise,
            KeyCode::Char('d') => Input::TurnClockwise,
            _ => return None,
        };
        self.send(input, now)
    }

    /// Like `key`, for a tick of the timer. Missed ticks are skipped.
    pub fn tick(&mut self, now: Instant) -> Option<String> {
        self.due.filter(|&due| now >= due)?;
        self.send(Input::Tick, now)
    }

    pub fn keys(&self) -> Keys {
        let mut keys = vec![("←→", "move"), ("↑ z", "rotate"), ("↓", "down"), ("space", "drop")];
        keys.extend(self.piece.can_turn().then_some(("a d", "turn")));
        keys.push(("p", if self.is_paused() { "resume" } else { "pause" }));
        Keys::of(&keys)
    }

    fn send(&mut self, input: Input, now: Instant) -> Option<String> {
        match self.piece.input(input) {
            Reaction::Nothing | Reaction::Moved => {}
            Reaction::Restarted => self.due = Some(now + self.piece.tick_length()),
            Reaction::Play(token) => return Some(token),
        }
        None
    }
}
