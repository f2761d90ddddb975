//! Detecting undeclared teams: seats that always score alike while their scores vary.
//!
//! Agents in such seats share every score, so they would be ranked level and any candidate would pass.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::error::{Result, bail};
use crate::base::threads::lock;
use crate::model::schedule::Teams;
use crate::model::{End, GameResult};

/// Pairs of so many games alike, and so many of them with another score than the first, either of
/// which shows a team. The second is for games that are seldom won.
const EVIDENCE: [(u32, u32); 2] = [(12, 3), (40, 1)];
/// After so many games with one score, they are draws.
const MOST_GAMES: u32 = 2_000;
/// Games of other teams can't be resumed.
const OVERWRITE: &str = " (with --overwrite, if you gave --out)";

pub struct SharedScores {
    /// Most games show at once that no seats are alike, and then cost only this look.
    is_settled: AtomicBool,
    seen: Mutex<SeatHistory>,
    /// The teams that are played, whose own seats may well score alike.
    given: Option<Teams>,
}

struct SeatHistory {
    games: u32,
    /// The seats, in groups that have always scored alike.
    groups: Vec<Vec<usize>>,
    /// By seat, its first score and the games in which it had another.
    scores: Vec<(f64, u32)>,
}

impl SharedScores {
    pub fn new(seats: usize, given: Option<Teams>) -> Self {
        let seen = SeatHistory { games: 0, groups: vec![(0..seats).collect()], scores: Vec::new() };
        Self { is_settled: AtomicBool::new(false), seen: Mutex::new(seen), given }
    }

    /// Fails once the games show teams.
    #[inline]
    pub fn see(&self, game: &GameResult) -> Result<()> {
        if self.is_settled.load(Ordering::Relaxed) || matches!(game.end(), End::Forfeit(_)) {
            return Ok(());
        }
        let mut seen = lock(&self.seen);
        seen.add(game);
        let team = |seat: usize| self.given.as_ref().map_or(seat, |teams| teams.team_of(seat));
        let has_rivals =
            |group: &&Vec<usize>| group.iter().any(|&seat| team(seat) != team(group[0]));
        let mut suspects = seen.groups.iter().filter(has_rivals).peekable();
        if suspects.peek().is_none() || seen.games > MOST_GAMES {
            self.is_settled.store(true, Ordering::Relaxed);
        } else if suspects.any(|group| seen.has_varied(group[0])) {
            let teams = Teams::try_from(seen.groups.clone())?;
            match &self.given {
                // Teams that tie are no sign of other teams.
                Some(_) if teams.count() == 1 => return Ok(()),
                Some(given) => bail!(
                    "`teams` is {given}, but the seats that always score alike are {teams}; use --teams {teams} and start again{OVERWRITE}"
                ),
                None => {}
            }
            let apart =
                Teams::try_from(Vec::from_iter((0..game.seats.len()).map(|seat| vec![seat])))?;
            bail!(
                "some seats scored alike in all of {} games while their scores varied, so they seem to play \
                 together, and their agents can't be compared; say which are `teams`, with --teams {teams}, \
                 or if each plays for itself, with --teams {apart}, and start again{OVERWRITE}",
                seen.games
            );
        }
        Ok(())
    }
}

impl SeatHistory {
    fn add(&mut self, game: &GameResult) {
        let score = |seat: usize| game.seats[seat].score;
        self.games += 1;
        if self.scores.is_empty() {
            self.scores = game.seats.iter().map(|seat| (seat.score, 0)).collect();
        }
        for (seat, (first, others)) in self.scores.iter_mut().enumerate() {
            *others += u32::from(score(seat) != *first);
        }
        self.groups
            .iter_mut()
            .for_each(|group| group.sort_by(|&a, &b| score(a).total_cmp(&score(b))));
        let parts =
            self.groups.iter().flat_map(|group| group.chunk_by(|&a, &b| score(a) == score(b)));
        self.groups = parts.map(Vec::from).collect();
    }

    fn has_varied(&self, seat: usize) -> bool {
        EVIDENCE.iter().any(|&(games, others)| self.games >= games && self.scores[seat].1 >= others)
    }
}
