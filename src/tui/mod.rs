//! The terminal UI: playing a game, and watching one live or from a run.
//!
//! Only `terminal` touches the terminal. A [`TerminalView`] is given keys and the time,
//! and answers with a [`Scene`], so tests drive it with a clock of their own. Views hold no rules:
//! they draw pictures and send tokens.

mod adviser;
mod animation;
mod board;
mod controls;
mod live;
mod panel;
mod play;
mod record;
mod scene;
mod steering;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod watch;

use std::time::Instant;

use ratatui::crossterm::event::KeyCode;

pub use self::live::{LiveGame, LiveSetup};
pub use self::play::PlayView;
pub use self::record::GameRecord;
use self::scene::Scene;
pub use self::terminal::{ExitReason, is_available, show};
pub use self::watch::{SPEEDS, WatchView};

/// A full-screen view, such as playing or watching.
pub trait TerminalView {
    fn key(&mut self, key: KeyCode, now: Instant);
    /// Does what has come due. It is called many times a second.
    fn tick(&mut self, now: Instant);
    fn scene(&self, now: Instant) -> Scene;
}
