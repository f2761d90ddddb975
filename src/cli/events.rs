//! Messages and progress as JSON lines on standard error, for the Python package.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::{Value, json};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

pub fn send(event: &Value) {
    let _ = io::stderr().write_all(format!("{event}\n").as_bytes());
}

/// Sends a bar's position for as long as the bar lives.
pub fn follow(bar: &ProgressBar) {
    let followed = bar.downgrade();
    std::thread::spawn(move || {
        while let Some(bar) = followed.upgrade().filter(|bar| !bar.is_finished()) {
            send(&json!({ "done": bar.position(), "total": bar.length() }));
            drop(bar);
            std::thread::sleep(PROGRESS_EVERY);
        }
    });
}
