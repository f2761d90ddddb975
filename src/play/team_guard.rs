//! Stopping a job whose games show other teams than the declared ones.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::error::{Result, bail};
use crate::base::threads::lock;
use crate::model::GameResult;
use crate::model::schedule::Teams;
use crate::stats::SharedScores;

/// After so many games with one score, they are draws.
const MOST_GAMES: u64 = 2_000;
/// Games of other teams can't be resumed.
const OVERWRITE: &str = " (with --overwrite, if you gave --out)";

pub struct TeamGuard {
    /// Most games show at once that no seats are alike, and then cost only this look.
    is_settled: AtomicBool,
    shared: Mutex<SharedScores>,
    /// The teams that are played, whose own seats may well score alike.
    given: Option<Teams>,
}

impl TeamGuard {
    pub fn new(given: Option<Teams>) -> Self {
        Self { is_settled: AtomicBool::new(false), shared: Mutex::default(), given }
    }

    /// Fails once the games show teams.
    #[inline]
    pub fn see(&self, game: &GameResult) -> Result<()> {
        if self.is_settled.load(Ordering::Relaxed) || game.is_forfeit() {
            return Ok(());
        }
        let mut shared = lock(&self.shared);
        let team = |seat: usize| self.given.as_ref().map_or(seat, |teams| teams.team_of(seat));
        shared.see(game, |[one, other]| team(one) != team(other));
        if !shared.have_rivals_tied() || shared.games() > MOST_GAMES {
            self.is_settled.store(true, Ordering::Relaxed);
        } else if shared.are_shown() {
            let seats = game.seats.len();
            let teams = Teams::try_from(shared.groups(seats))?;
            match &self.given {
                // Teams that tie are no sign of other teams.
                Some(_) if teams.count() == 1 => return Ok(()),
                Some(given) => bail!(
                    "`teams` is {given}, but the seats that always score alike are {teams}; use --teams {teams} and start again{OVERWRITE}"
                ),
                None => {}
            }
            let apart = Teams::try_from(Vec::from_iter((0..seats).map(|seat| vec![seat])))?;
            bail!(
                "some seats scored alike in all of {} games while their scores varied, so they seem to play \
                 together, and their agents can't be compared; say which are `teams`, with --teams {teams}, \
                 or if each plays for itself, with --teams {apart}, and start again{OVERWRITE}",
                shared.games()
            );
        }
        Ok(())
    }
}
