//! The driver's guarantees, on an arena whose games do what a test tells them.

use std::path::Path;
use std::sync::Barrier;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use super::pool::ORDERED_BACKLOG;
use super::*;
use crate::model::GameResult;
use crate::model::schedule::{Fixture, OneRound};

/// Calls a function for each game.
struct Scripted<F>(F);

impl<F: Fn(u64) + Send + Sync> Arena for Scripted<F> {
    fn seats(&self) -> usize {
        1
    }

    fn log_to(&self, _: &Path) {}

    fn play(&self, fixture: &Fixture, _: bool, _: &AtomicBool) -> Result<Option<Played>> {
        self.0(fixture.id);
        Ok(Some(Played { result: fixture.result(), ..Played::default() }))
    }
}

#[derive(Default)]
struct Ids {
    ids: Vec<u64>,
    needs_order: bool,
    enough: Option<usize>,
}

impl Sink for Ids {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.ids.push(game.result.id);
        Ok(())
    }

    fn needs_order(&self) -> bool {
        self.needs_order
    }

    fn has_enough(&self) -> bool {
        Some(self.ids.len()) == self.enough
    }
}

fn fixtures(ids: std::ops::Range<u64>) -> impl Iterator<Item = Fixture> {
    ids.map(|id| Fixture { id, deal: id as u32, ..Fixture::default() })
}

fn drive(
    scheduler: &mut dyn Scheduler,
    sink: &mut Ids,
    game: impl Fn(u64) + Send + Sync + 'static,
) -> Result<DriverEnd> {
    let arena: Arc<dyn Arena> = Arc::new(Scripted(game));
    run(
        scheduler,
        &arena,
        &mut [sink],
        DriverSettings { threads: 3, recorded_deals: 0, trial_games: 0 },
    )
}

#[test]
fn games_arrive_in_order_on_many_threads() {
    let mut sink = Ids { needs_order: true, ..Ids::default() };
    let ending = drive(&mut OneRound::of(fixtures(0..50_000)), &mut sink, |_| {});
    assert_eq!(ending, Ok(DriverEnd::Finished));
    assert!(sink.ids.into_iter().eq(0..50_000));
}

#[test]
fn a_game_that_hangs_holds_back_no_finished_game_and_is_left_behind() {
    // Games that share a batch with the hung one may never start, but those before it count.
    let mut sink = Ids { enough: Some(40_000), ..Ids::default() };
    let hang = |id| {
        if id == 5_001 {
            std::thread::sleep(Duration::from_secs(3600));
        }
    };
    let ending = drive(&mut OneRound::of(fixtures(0..50_000)), &mut sink, hang);
    assert_eq!(ending, Ok(DriverEnd::Stopped));
    sink.ids.sort_unstable();
    assert!(sink.ids.iter().copied().take_while(|&id| id <= 5_001).eq(0..5_001));
}

#[test]
fn games_wait_behind_a_slow_one_only_up_to_the_backlog() {
    let started = Arc::new(AtomicU64::new(0));
    let started_meanwhile = Arc::new(AtomicU64::new(0));
    let seen = started_meanwhile.clone();
    let game = move |id| {
        started.fetch_add(1, SeqCst);
        if id == 0 {
            while started.load(SeqCst) < ORDERED_BACKLOG as u64 {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(400));
            seen.store(started.load(SeqCst), SeqCst);
        }
    };
    let mut sink = Ids { needs_order: true, ..Ids::default() };
    drive(&mut OneRound::of(fixtures(0..20_000)), &mut sink, game).unwrap();
    assert!(started_meanwhile.load(SeqCst) <= ORDERED_BACKLOG as u64 + 3);
    assert!(sink.ids.into_iter().eq(0..20_000));
}

#[test]
fn a_panic_ends_the_run_after_the_games_before_it() {
    let mut sink = Ids { needs_order: true, ..Ids::default() };
    let ending = drive(&mut OneRound::of(fixtures(0..1000)), &mut sink, |id| assert_ne!(id, 7));
    assert!(ending.unwrap_err().to_string().contains("panicked"));
    assert!(sink.ids.into_iter().eq(0..7));
}

#[test]
fn a_panic_in_the_schedule_is_an_error() {
    let broken = fixtures(0..1000).inspect(|fixture| assert_ne!(fixture.id, 700));
    let ending = drive(&mut OneRound::of(broken), &mut Ids::default(), |_| {});
    assert!(ending.unwrap_err().to_string().contains("the scheduler panicked"));
}

#[test]
fn every_thread_of_several_pools_plays() {
    const THREADS: usize = 150;
    let all_began = Barrier::new(THREADS);
    let game = move |id| _ = (id < THREADS as u64).then(|| all_began.wait());
    let arena: Arc<dyn Arena> = Arc::new(Scripted(game));
    let mut sink = Ids { needs_order: true, ..Ids::default() };
    let settings = DriverSettings { threads: THREADS, recorded_deals: 0, trial_games: 0 };
    run(&mut OneRound::of(fixtures(0..5_000)), &arena, &mut [&mut sink], settings).unwrap();
    assert!(sink.ids.into_iter().eq(0..5_000));
}

#[test]
fn a_scheduler_has_seen_a_whole_round_before_it_chooses_the_next() {
    /// Each round doubles the games.
    struct Doubling(u64);
    impl Scheduler for Doubling {
        fn next_round(&mut self) -> Result<Option<Round>> {
            let round = fixtures(self.0..2 * self.0 + 1);
            Ok((self.0 < 100).then(|| Box::new(round) as Round))
        }
        fn see(&mut self, _: &GameResult) {
            self.0 += 1;
        }
    }
    let mut sink = Ids { needs_order: true, ..Ids::default() };
    drive(&mut Doubling(0), &mut sink, |_| {}).unwrap();
    assert!(sink.ids.into_iter().eq(0..127));
}
