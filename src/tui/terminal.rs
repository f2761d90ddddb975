//! The event loop on the real terminal, which is restored on every kind of exit.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{panic, thread};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::crossterm::{cursor, execute, terminal};

use super::TerminalView;
use crate::base::error::{Error, Result};
use crate::base::interrupt;

const FRAME: Duration = Duration::from_millis(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitReason {
    Quit,
    Interrupted,
}

pub fn is_available() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb
}

/// Shows a view until the person leaves it.
pub fn show(view: &mut dyn TerminalView, colour: bool) -> Result<ExitReason> {
    let _deferral = interrupt::defer();
    restore_before_a_panic_prints();
    let left = take_over().and_then(|()| run(view, colour));
    restore();
    left.map_err(|error| {
        Error::new(format!("can't use the terminal: {error}; try again in another one"))
    })
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), terminal::EnterAlternateScreen)
}

/// These fail only if the terminal is gone.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), terminal::LeaveAlternateScreen, cursor::Show);
    }
}

/// An agent's panic, on its own thread, is only a forfeit: the screen stays.
fn restore_before_a_panic_prints() {
    let (usual, drawing) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == drawing {
            restore();
        }
        usual(panic);
    }));
}

fn run(view: &mut dyn TerminalView, colour: bool) -> io::Result<ExitReason> {
    // Dropping it would panic if the terminal has been closed. `restore` does that work.
    let mut terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?);
    let (events, mut drawn, mut fits) = (events(), None, true);
    while !interrupt::requested() {
        // A game that can't be seen waits.
        if fits {
            view.tick(Instant::now());
        }
        let scene = view.scene(Instant::now());
        if drawn.as_ref() != Some(&scene) {
            terminal.draw(|frame| fits = scene.draw(frame.buffer_mut(), colour))?;
            drawn = Some(scene);
        }
        match events.recv_timeout(FRAME).ok().transpose()? {
            Some(Event::Resize(..)) => drawn = None,
            Some(Event::Key(key)) if key.kind != KeyEventKind::Release => {
                let code = key.code.as_char().map(|letter| letter.to_ascii_lowercase());
                let code = code.map_or(key.code, KeyCode::Char);
                match (code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                    (KeyCode::Char('c'), true) => break,
                    (KeyCode::Char('q'), _) => return Ok(ExitReason::Quit),
                    (_, false) if fits => view.key(code, Instant::now()),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(ExitReason::Interrupted)
}

/// Reading has a thread of its own because it never returns once the terminal has been closed.
fn events() -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::sync_channel(0);
    thread::spawn(move || while sender.send(event::read()).is_ok() {});
    events
}
