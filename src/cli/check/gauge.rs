//! A check's progress towards its bounds: a gauge on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::base::format::{count, signed};
use crate::base::names::{clip, one_line};
use crate::cli::{output, progress};
use crate::gate::{BOUND, Watcher};

const LOG_EVERY: Duration = Duration::from_secs(10);
const CELLS: usize = 21;

pub struct Gauge {
    bar: ProgressBar,
    name: String,
    most_games: u64,
    shown: Instant,
}

impl Gauge {
    pub fn new() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            name: String::new(),
            most_games: 0,
            shown: Instant::now(),
        }
    }
}

fn needle(llr: f64) -> String {
    let place =
        ((llr / BOUND).clamp(-1.0, 1.0).midpoint(1.0) * (CELLS - 1) as f64).round() as usize;
    let track: String = (0..CELLS).map(|cell| if cell == place { '#' } else { '-' }).collect();
    format!("fail [{track}] pass, LLR {}, ", signed(llr, 2))
}

impl Watcher for Gauge {
    fn begin(&mut self, name: &str, most_games: u64) {
        let bar = progress::bar(most_games, "{wide_msg}");
        *self = Self { bar, name: clip(&one_line(name), 120), most_games, shown: Instant::now() };
    }

    fn advance(&mut self, games: u64, llr: Option<f64>) {
        self.bar.set_position(games);
        let live = !self.bar.is_hidden() && stderr().is_terminal();
        if self.shown.elapsed() < if live { Duration::from_millis(50) } else { LOG_EVERY } {
            return;
        }
        self.shown = Instant::now();
        let (needle, most) = (llr.map(needle).unwrap_or_default(), count(self.most_games));
        let line = format!("{needle}{} of {most} games: {}", count(games), self.name);
        if live { self.bar.set_message(line) } else { output::note(line) }
    }

    fn end(&mut self) {
        self.bar.finish_and_clear();
    }
}
