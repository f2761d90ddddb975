//! Finding the first weaker commit from noisy comparisons, each with the start of the range.
//!
//! There is one hypothesis for each commit, that it and all after it are weaker, and one that none
//! is. Every game adds to its commit's log-likelihood ratio, and so to the weight of every
//! hypothesis. The next games go to the commit that halves that weight.

use std::ops::Range;

/// A commit is blamed at this probability, if that of no drop at all is also below the next.
const SURE_OF_COMMIT: f64 = 0.94;
const DOUBT_OF_DROP: f64 = 0.04;
const SURE_OF_NO_DROP: f64 = 0.97;
/// The candidates that are left have this much of the probability of a drop.
const CANDIDATES: f64 = 0.99;
/// A commit that is built already is played on while it tells this share of what the best would.
const GOOD_ENOUGH: f64 = 0.7;
/// A commit that splits off less probability than this is not worth playing.
const NEGLIGIBLE: f64 = 0.005;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommitState {
    #[default]
    Untried,
    Playing,
    /// It has no more deals that would say something new.
    Spent,
    /// It can't be built or played.
    Skipped,
}

/// The evidence on each commit after the start, in order.
pub struct Bisection {
    pub states: Vec<CommitState>,
    /// Each commit's log-likelihood ratio of "weaker than the start by the tolerance" against
    /// "equal to it".
    pub llrs: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    NoDrop,
    /// One commit, or one and the skipped ones just before it.
    Among(Range<usize>),
}

impl Bisection {
    pub fn new(commits: usize) -> Self {
        Self { states: vec![CommitState::Untried; commits], llrs: vec![0.0; commits] }
    }

    /// The deals of a commit's next round, after it has had these many.
    pub fn round_after(deals: u64) -> u64 {
        (deals / 4).clamp(16, 1000)
    }

    /// The probability that each commit is the first weaker one, and last that none is. Beforehand,
    /// no drop is as likely as a drop.
    fn probabilities(&self) -> Vec<f64> {
        let mut logs = vec![(self.llrs.len() as f64).ln()];
        logs.extend(self.llrs.iter().rev().scan(0.0, |sum, llr| {
            *sum += llr;
            Some(*sum)
        }));
        let highest = logs.iter().copied().fold(f64::MIN, f64::max);
        let weights = logs.iter().rev().map(|log| (log - highest).exp());
        let total: f64 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }

    /// Whether some commit is weaker than the start, whichever was first.
    pub fn has_drop(&self) -> bool {
        self.probabilities()[self.llrs.len()] <= DOUBT_OF_DROP
    }

    /// The answer, once there is one.
    pub fn location(&self) -> Option<Location> {
        let probabilities = self.probabilities();
        if probabilities[self.llrs.len()] >= SURE_OF_NO_DROP {
            return Some(Location::NoDrop);
        }
        let tested =
            (0..self.llrs.len()).filter(|&commit| self.states[commit] != CommitState::Skipped);
        let mut groups =
            tested.scan(0, |first, last| Some(std::mem::replace(first, last + 1)..last + 1));
        let is_sure = |group: &Range<usize>| {
            probabilities[group.clone()].iter().sum::<f64>() >= SURE_OF_COMMIT
        };
        groups.find(is_sure).filter(|_| self.has_drop()).map(Location::Among)
    }

    /// The commits that are not ruled out.
    pub fn candidates(&self) -> Vec<usize> {
        match self.location() {
            Some(Location::NoDrop) => Vec::new(),
            Some(Location::Among(commits)) => commits.collect(),
            None => {
                let mut probabilities = self.probabilities();
                probabilities.pop();
                let mut sorted = probabilities.clone();
                sorted.sort_by(f64::total_cmp);
                let mut spare = (1.0 - CANDIDATES) * sorted.iter().sum::<f64>();
                let least = sorted.into_iter().find(|probability| {
                    spare -= probability;
                    spare < 0.0
                });
                let is_open =
                    |&commit: &usize| least.is_some_and(|least| probabilities[commit] >= least);
                (0..probabilities.len()).filter(is_open).collect()
            }
        }
    }

    /// The commit to play next, after `current`. None if there is an answer, or no game would help.
    pub fn next(&self, current: Option<usize>) -> Option<usize> {
        if self.location().is_some() {
            return None;
        }
        let weaker = self.probabilities().into_iter().scan(0.0, |sum, probability| {
            *sum += probability;
            Some(*sum)
        });
        let is_playable = |state| matches!(state, CommitState::Untried | CommitState::Playing);
        let splits =
            weaker.zip(&self.states).enumerate().filter(|(_, (_, state))| is_playable(**state));
        let splits: Vec<_> =
            splits.map(|(commit, (weaker, _))| (commit, weaker.min(1.0 - weaker))).collect();
        let best_of = |is_wanted: &dyn Fn(usize) -> bool| {
            splits.iter().filter(|split| is_wanted(split.0)).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let best = best_of(&|_| true).filter(|best| best.1 >= NEGLIGIBLE)?;
        let same = best_of(&|commit| Some(commit) == current);
        let built = best_of(&|commit| self.states[commit] == CommitState::Playing);
        let cheap = same.into_iter().chain(built).find(|split| split.1 >= GOOD_ENOUGH * best.1);
        Some(cheap.unwrap_or(best).0)
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;
    use crate::stats::sequential::{Pentanomial, expected_points};

    const COMMITS: usize = 16;
    const TOLERANCE: f64 = 40.0;

    /// Made-up games of commits, of which those from `first_weaker` on have lost the tolerance.
    struct SimulatedCommits {
        first_weaker: usize,
        rng: Rng,
        games: u64,
    }

    impl SimulatedCommits {
        fn new(first_weaker: usize, seed: u64) -> Self {
            Self { first_weaker, rng: Rng::new(seed), games: 0 }
        }

        fn test() -> Pentanomial {
            Pentanomial::logistic([-TOLERANCE, 0.0], 2)
        }

        /// A pair of games, with 30% draws.
        fn play(&mut self, commit: usize, test: &mut Pentanomial) {
            let mean = expected_points(if commit >= self.first_weaker { -TOLERANCE } else { 0.0 });
            let luck = [self.rng.fraction(), self.rng.fraction()];
            let points =
                luck.map(|luck| if luck < 0.3 { 0.5 } else { f64::from(luck < mean + 0.15) });
            test.add(points[0].midpoint(points[1]), 1.0);
            self.games += 2;
        }

        /// The commit that is blamed, or `COMMITS` for none.
        fn bisect(&mut self) -> usize {
            let mut bisection = Bisection::new(COMMITS);
            let mut tests = vec![(Self::test(), 0); COMMITS];
            let mut current = None;
            while let Some(commit) = bisection.next(current) {
                let (test, deals) = &mut tests[commit];
                let round = Bisection::round_after(*deals);
                (0..round).for_each(|_| self.play(commit, test));
                *deals += round;
                (bisection.llrs[commit], bisection.states[commit]) =
                    (-test.llr(), CommitState::Playing);
                current = Some(commit);
            }
            match bisection.location().unwrap() {
                Location::NoDrop => COMMITS,
                Location::Among(commits) => commits.start,
            }
        }

        /// The same by `git bisect run`: a check of the last commit, and one for each halving.
        /// Five checks that each err 2% of the time are all right 90% of the time.
        fn bisect_with_checks(&mut self) -> usize {
            let mut fails = |commit| {
                let mut test = Self::test();
                while test.llr().abs() < 49_f64.ln() {
                    (0..2).for_each(|_| self.play(commit, &mut test));
                }
                test.llr() < 0.0
            };
            if !fails(COMMITS - 1) {
                return COMMITS;
            }
            Vec::from_iter(0..COMMITS - 1).partition_point(|&commit| !fails(commit))
        }
    }

    /// The percentage of right answers, and the mean games.
    fn measure(
        runs: u64,
        first_weaker: fn(u64) -> usize,
        find: fn(&mut SimulatedCommits) -> usize,
    ) -> (f64, u64) {
        let mut histories =
            Vec::from_iter((0..runs).map(|run| SimulatedCommits::new(first_weaker(run), run)));
        let right = histories.iter_mut().map(|history| find(history) == history.first_weaker);
        let right = right.filter(|&is_right| is_right).count();
        let games: u64 = histories.iter().map(|history| history.games).sum();
        (100.0 * right as f64 / runs as f64, games / runs)
    }

    #[test]
    fn a_drop_is_pinned_nine_times_in_ten_with_fewer_games_than_checks_take() {
        let anywhere = |run| run as usize % COMMITS;
        let (right, games) = measure(1600, anywhere, SimulatedCommits::bisect);
        let (right_by_checks, games_of_checks) =
            measure(160, anywhere, SimulatedCommits::bisect_with_checks);
        println!("{right}% in {games} games; by checks, {right_by_checks}% in {games_of_checks}");
        assert!(right >= 90.0 && games <= games_of_checks, "{right}, {games}, {games_of_checks}");
    }

    #[test]
    fn without_a_drop_a_commit_is_blamed_at_most_one_time_in_twenty() {
        let (right, games) = measure(1600, |_| COMMITS, SimulatedCommits::bisect);
        println!("{right}% in {games} games");
        assert!(right >= 95.0, "{right}");
    }

    #[test]
    fn skipped_commits_stay_candidates_and_a_skipped_end_proves_nothing() {
        let mut bisection = Bisection::new(4);
        bisection.states[1] = CommitState::Skipped;
        bisection.llrs = vec![-9.0, 0.0, 9.0, 0.0];
        assert_eq!(bisection.candidates(), [1, 2]);
        bisection.states[3] = CommitState::Skipped;
        bisection.llrs = vec![0.0, 0.0, -9.0, 0.0];
        assert_eq!((bisection.location(), bisection.next(None)), (None, None));
        assert_eq!(bisection.candidates(), [3]);
    }
}
