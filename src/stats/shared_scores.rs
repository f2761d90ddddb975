//! Detecting undeclared teams: seats that always score alike while their scores vary.
//!
//! Rivals in such seats share every score, so they would be ranked level and any candidate would pass.

use crate::model::{BySeat, GameResult};

/// Partners show in so many games alike, if so many of those have another score than the most
/// common one. The second pair is for games that are seldom won.
const EVIDENCE: [(u64, u64); 2] = [(12, 3), (40, 1)];
/// With so many different scores, enough games have varied.
const MOST_SCORES: usize = 4;

#[derive(Clone, Default)]
pub struct SharedScores {
    games: u64,
    /// The pairs of seats that have scored alike in every game.
    pairs: Vec<AlikeSeats>,
}

#[derive(Clone, Default)]
struct AlikeSeats {
    /// The later seat first.
    seats: [usize; 2],
    /// Their first few different scores, each with its games.
    scores: Vec<(f64, u64)>,
    has_held_rivals: bool,
}

impl SharedScores {
    /// Adds a game, unless it was forfeited. `are_rivals` is asked of two seats.
    pub fn see(&mut self, game: &GameResult, are_rivals: impl Fn([usize; 2]) -> bool) {
        if !self.are_ruled_out() && !game.is_forfeit() {
            let scores: BySeat<_> = (0..game.seats.len()).map(|seat| game.score(seat)).collect();
            self.see_scores(&scores, are_rivals);
        }
    }

    /// Adds the scores of a game that nobody forfeited.
    pub fn see_scores(&mut self, scores: &[f64], are_rivals: impl Fn([usize; 2]) -> bool) {
        if self.games == 0 {
            let all = (0..scores.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
            self.pairs = all.map(|seats| AlikeSeats { seats, ..AlikeSeats::default() }).collect();
        }
        self.games += 1;
        self.pairs.retain(|pair| {
            scores.get(pair.seats[0]).is_some_and(|&it| it == scores[pair.seats[1]])
        });
        for pair in &mut self.pairs {
            pair.add(scores[pair.seats[0]]);
            pair.has_held_rivals |= are_rivals(pair.seats);
        }
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// Whether every two seats have had different scores.
    pub fn are_ruled_out(&self) -> bool {
        self.games > 0 && self.pairs.is_empty()
    }

    /// Whether rivals have always tied. At a score that never varies, those are draws.
    pub fn have_rivals_tied(&self) -> bool {
        self.of_rivals().next().is_some()
    }

    /// Whether rivals have always tied at varying scores, however few the games.
    pub fn are_suspected(&self) -> bool {
        self.of_rivals().any(|pair| pair.varied_games() > 0)
    }

    /// Whether they have done so in enough games to be taken for partners.
    pub fn are_shown(&self) -> bool {
        let varied = self.of_rivals().map(AlikeSeats::varied_games).max().unwrap_or(0);
        EVIDENCE.iter().any(|&(games, least)| self.games >= games && varied >= least)
    }

    /// So many `seats`, in groups that have always scored alike.
    pub fn groups(&self, seats: usize) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); seats];
        for seat in 0..seats {
            let first = self.pairs.iter().find(|pair| pair.seats[0] == seat);
            groups[first.map_or(seat, |pair| pair.seats[1])].push(seat);
        }
        groups.retain(|group| !group.is_empty());
        groups
    }

    fn of_rivals(&self) -> impl Iterator<Item = &AlikeSeats> {
        self.pairs.iter().filter(|pair| pair.has_held_rivals)
    }
}

impl AlikeSeats {
    fn add(&mut self, score: f64) {
        match self.scores.iter().position(|&(known, _)| known == score) {
            Some(known) => self.scores[known].1 += 1,
            None if self.scores.len() < MOST_SCORES => self.scores.push((score, 1)),
            None => {}
        }
    }

    /// The games with another score than the most common one.
    fn varied_games(&self) -> u64 {
        let games = self.scores.iter().map(|&(_, games)| games);
        games.clone().sum::<u64>() - games.max().unwrap_or(0)
    }
}

#[test]
fn partners_are_suspected_at_once_and_shown_by_enough_games_in_any_order() {
    for (games, varied, is_shown) in
        [(11, 5, false), (12, 3, true), (39, 2, false), (40, 1, true), (500, 0, false)]
    {
        for first in [0, games - varied] {
            let mut shared = SharedScores::default();
            for game in 0..games {
                let score = f64::from((first..first + varied).contains(&game));
                shared.see_scores(&[score, 7.0, score, 8.0], |_| true);
            }
            assert_eq!((shared.are_suspected(), shared.are_shown()), (varied > 0, is_shown));
            assert_eq!(shared.groups(4), [vec![0, 2], vec![1], vec![3]]);
        }
    }
}
