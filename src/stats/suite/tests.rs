use topseed_games::Rng;

use super::bootstrap::Cells;
use super::runs::{Iqm, iqm, probability_of_improvement, share_above_level};
use crate::stats::Interval;

#[test]
fn a_task_weighs_the_same_however_many_cells_it_has() {
    let few: [Cells; 2] = [&[0.0, 0.2], &[0.5, 1.0]];
    let many: [Cells; 2] = [&[0.0, 0.0, 0.0, 0.2, 0.2, 0.2], &[0.5, 1.0]];
    for tasks in [few, many] {
        assert!((iqm(&tasks) - 0.35).abs() < 1e-12);
        assert!((share_above_level(&tasks, 0.1) - 0.75).abs() < 1e-12);
    }
}

#[test]
fn a_tie_counts_half_towards_an_improvement() {
    let a: [Cells; 2] = [&[1.0, 2.0], &[5.0]];
    let b: [Cells; 2] = [&[1.0, 1.0, 3.0], &[5.0]];
    assert_eq!(probability_of_improvement(&a, &b, 100).value, 0.5);
    assert_eq!(probability_of_improvement(&[&[2.0]], &[&[1.0, 2.0]], 100).value, 0.75);
}

#[test]
fn one_run_of_a_task_or_runs_that_are_all_alike_give_no_interval() {
    for tasks in [[&[1.0][..], &[3.0, 4.0]], [&[0.1; 6], &[0.3; 6]], [&[0.1; 3], &[0.3; 3]]] {
        assert_eq!(Iqm::of(&tasks, 100).interval, None, "{tasks:?}");
    }
}

/// Five tasks with uniform scores, whose IQM is 0.7 plus `shift`.
fn draw(runs: usize, shift: f64, rng: &mut Rng) -> Vec<Vec<f64>> {
    let cells = |task| {
        let mut cells =
            Vec::from_iter((0..runs).map(|_| shift + f64::from(task) / 10.0 + rng.fraction()));
        cells.sort_by(f64::total_cmp);
        cells
    };
    (0..5).map(cells).collect()
}

/// The percentage of 1,000 intervals that hold the `truth`.
fn coverage(truth: f64, interval: impl Fn(&mut Rng) -> Option<Interval>) -> f64 {
    let mut rng = Rng::new(1);
    let intervals = (0..1000).filter_map(|_| interval(&mut rng));
    intervals.filter(|ends| (ends.low..ends.high).contains(&truth)).count() as f64 / 10.0
}

fn borrowed(tasks: &[Vec<f64>]) -> Vec<Cells<'_>> {
    tasks.iter().map(Vec::as_slice).collect()
}

#[test]
fn the_interval_of_an_iqm_covers_it_93_to_97_times_in_100() {
    for runs in [2, 3, 4, 5, 10] {
        let covered =
            coverage(0.7, |rng| Iqm::of(&borrowed(&draw(runs, 0.0, rng)), 10_000).interval);
        println!("{runs} runs: {covered}");
        assert!((93.0..=97.0).contains(&covered), "{covered}% with {runs} runs");
    }
}

#[test]
fn the_interval_of_a_probability_of_improvement_covers_it_93_to_97_times_in_100() {
    let covered = coverage(1.0 - 0.8 * 0.8 / 2.0, |rng| {
        let [a, b] = [0.2, 0.0].map(|shift| draw(5, shift, rng));
        probability_of_improvement(&borrowed(&a), &borrowed(&b), 10_000).percentiles()
    });
    println!("5 runs: {covered}");
    assert!((93.0..=97.0).contains(&covered), "{covered}%");
}
