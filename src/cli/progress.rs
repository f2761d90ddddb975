//! A run's progress: a bar with the time left, and warnings as they arise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{events, output};
use crate::base::error::Result;
use crate::base::format::clip;
use crate::base::invocation;
use crate::jobs::{Observer, Setup, StatusLine};
use crate::model::{AgentId, DistinctGames, GameResult, VarietySource};
use crate::play::Played;
use crate::play::driver::Sink;

/// Trouble repeats itself, and the report sums it up.
const MOST_WARNINGS: usize = 10;

pub struct RunProgress {
    bar: ProgressBar,
    names: Vec<String>,
    /// Dropped when the games begin, which calls off the note about slow bots.
    _starting: Option<Sender<()>>,
    games: u64,
    warnings: usize,
    openings: u32,
    /// The games that ended within their opening.
    all_opening: u64,
    have_forfeited: BTreeSet<AgentId>,
    /// The codes of the referee's warnings so far.
    shown: BTreeSet<&'static str>,
    /// Until it has been shown.
    short_book: Option<String>,
    /// Each pairing's early games and their number; None once a repeat has been reported, and
    /// where the game's own cards or dice repeat at their true odds.
    early: Option<BTreeMap<Vec<AgentId>, (DistinctGames, u64)>>,
}

impl RunProgress {
    pub fn new(setup: &Setup) -> Self {
        let (starting, begun) = mpsc::channel();
        if setup.config().agents.iter().any(|agent| agent.is_external()) {
            std::thread::spawn(move || {
                if begun.recv_timeout(Duration::from_secs(4)) == Err(RecvTimeoutError::Timeout) {
                    output::note(
                        "Waiting for the bots to answer `start` or `uci`; each has 30 s, and must flush its output.",
                    );
                }
            });
        }
        Self { _starting: Some(starting), ..Self::of(setup) }
    }

    fn of(setup: &Setup) -> Self {
        Self {
            bar: ProgressBar::hidden(),
            names: Vec::new(),
            _starting: None,
            games: 0,
            warnings: 0,
            openings: setup.config().openings,
            all_opening: 0,
            have_forfeited: BTreeSet::new(),
            shown: BTreeSet::new(),
            short_book: setup
                .config()
                .short_book(setup.schedule.deals())
                .map(|notice| notice.to_string()),
            early: (setup.config().luck(setup.manifest.seats) == VarietySource::Positions)
                .then(BTreeMap::new),
        }
    }

    /// A short run's report gives its warnings soon enough.
    fn is_long(&self) -> bool {
        self.bar.elapsed() > Duration::from_secs(5)
    }

    fn warn(&mut self, text: &str) {
        self.warnings += 1;
        if self.warnings <= MOST_WARNINGS {
            self.bar.suspend(|| output::warn(text));
        }
    }

    fn watch_for_repeats(&mut self, result: &GameResult) {
        let Some(early) = &mut self.early else { return };
        let mut agents: Vec<_> = result.agents().collect();
        agents.sort_unstable();
        let (variety, games) = early.entry(agents.clone()).or_default();
        variety.see(result.trace);
        *games += 1;
        if variety.too_few_for(*games / agents.len() as u64).is_some() {
            let names: Vec<_> =
                agents.iter().map(|&agent| self.names[usize::from(agent)].as_str()).collect();
            let who = names.join(" against ");
            self.early = None;
            self.warn(&format!("the games of {who} keep repeating, so more of them prove little; vary them with --openings"));
        }
    }
}

/// A bar on standard error, drawn only if that is a terminal.
pub fn bar(length: u64, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length).with_style(style);
    if invocation::is_call() {
        events::follow(&bar);
    }
    bar
}

impl Sink for RunProgress {
    fn take(&mut self, game: &Played) -> Result<()> {
        let result = &game.result;
        self.games += 1;
        self.all_opening += u64::from(result.is_all_opening(self.openings));
        if result.deal < Some(DistinctGames::TELLING_DEALS) {
            self.watch_for_repeats(result);
        }
        if let Some(failure) = game.failure() {
            self.warn(failure.lines().next().unwrap_or(failure));
        }
        // A short run's report says it soon enough.
        if self.short_book.is_some()
            && self.is_long()
            && let Some(warning) = self.short_book.take()
        {
            self.warn(&warning);
        }
        for notice in game.notices() {
            if self.is_long() && self.shown.insert(notice.code()) {
                self.warn(&notice.to_string());
            }
        }
        if let Some(note) = game.note()
            && result.faults().any(|(agent, _)| self.have_forfeited.insert(agent))
        {
            self.warn(&format!("game {}: {}", result.id, clip(note, 700)));
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.bar.set_position(self.games);
        Ok(())
    }
}

impl Observer for RunProgress {
    fn announce(&mut self, number: usize, tasks: usize, game: &str) {
        output::note(format!("Task {number} of {tasks}: {game}"));
    }

    fn begin(&mut self, setup: &Setup, done: u64, games: u64) {
        *self = Self::of(setup);
        self.names = setup.config().agent_names().into_iter().map(String::from).collect();
        if done > 0 {
            output::note(format!("Resuming: {done} of {games} games are already played."));
        }
        // A short run's report says it soon enough, and a vast one has too many pairings to follow.
        if setup.schedule.deals() <= DistinctGames::TELLING_DEALS.into()
            || setup.schedule.games_per_deal() > 10_000
        {
            self.early = None;
        }
        self.bar = bar(
            games - done,
            "{wide_bar} {human_pos}/{human_len} games, {elapsed} so far, {eta} left{msg}",
        );
    }

    fn status_line(&self) -> StatusLine {
        let bar = self.bar.clone();
        Box::new(move |text| bar.set_message(format!("\n{text}")))
    }

    fn end(&mut self) {
        self.bar.finish_and_clear();
        if 10 * self.all_opening > self.games {
            output::warn(format!(
                "{} of {} games ended before any agent had moved; lower --openings",
                self.all_opening, self.games
            ));
        }
    }
}
