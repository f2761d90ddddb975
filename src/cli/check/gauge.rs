//! A check's progress towards its bounds: a gauge on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::base::format::{clip, count, one_line, signed};
use crate::cli::{output, progress, resume_hint};
use crate::jobs::check::{CheckWatcher, Finding, TestProgress};

const LOG_EVERY: Duration = Duration::from_secs(10);
const CELLS: usize = 9;

pub struct LlrGauge {
    bar: ProgressBar,
    name: String,
    most_games: u64,
    shown: Instant,
}

impl LlrGauge {
    pub fn new() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            name: String::new(),
            most_games: 0,
            shown: Instant::now(),
        }
    }
}

/// As in `LLR +1.02 [-----#---], Elo +12 ± 20, pairs 3/41/97/52/7, `.
fn describe(
    TestProgress { llr, bounds: [fails, passes], estimate, pentanomial }: TestProgress,
) -> String {
    let share = ((llr - fails) / (passes - fails)).clamp(0.0, 1.0);
    let place = (share * (CELLS - 1) as f64).round() as usize;
    let track: String = (0..CELLS).map(|cell| if cell == place { '#' } else { '-' }).collect();
    let pairs = pentanomial.map(|counts| counts.map(|count| count.to_string()).join("/"));
    let pairs = pairs.map(|counts| format!("pairs {counts}, ")).unwrap_or_default();
    format!("LLR {} [{track}], {estimate}, {pairs}", signed(llr, 2))
}

impl CheckWatcher for LlrGauge {
    fn begin(&mut self, name: &str, most_games: u64) {
        let bar = progress::bar(most_games, "{wide_msg}");
        *self = Self { bar, name: clip(&one_line(name), 120), most_games, shown: Instant::now() };
    }

    fn advance(&mut self, games: u64, progress: Option<TestProgress>) {
        self.bar.set_position(games);
        let live = !self.bar.is_hidden() && stderr().is_terminal();
        if self.shown.elapsed() < if live { Duration::from_millis(50) } else { LOG_EVERY } {
            return;
        }
        self.shown = Instant::now();
        let standing = progress.map(describe).unwrap_or_default();
        let most = count(self.most_games);
        let line = format!("{standing}{} of {most} games: {}", count(games), self.name);
        if live { self.bar.set_message(line) } else { output::note(line) }
    }

    fn end(&mut self) {
        self.bar.finish_and_clear();
    }

    fn interrupted(&mut self, standing: &Finding, folder: Option<&Path>) {
        output::note(format!("Interrupted. So far, {}", standing.sentence));
        folder.into_iter().for_each(resume_hint::print);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_shows_the_llr_between_its_bounds_the_elo_and_the_pairs() {
        let progress = TestProgress {
            llr: 1.0,
            bounds: [-5.0, 3.0],
            estimate: "Elo +12 ± 20".into(),
            pentanomial: Some([3, 41, 97, 52, 7]),
        };
        assert_eq!(describe(progress), "LLR +1.00 [------#--], Elo +12 ± 20, pairs 3/41/97/52/7, ");
    }
}
