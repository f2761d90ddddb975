use super::bootstrap::Cells;
use super::runs::{Iqm, iqm, probability_of_improvement, share_above_level};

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

/// Five tasks with uniform scores, whose IQM is their middle.
#[test]
fn the_interval_of_two_to_four_runs_covers_the_true_iqm() {
    let mut rng = topseed_games::Rng::new(1);
    for runs in 2..=4 {
        let covers = |_: &usize| {
            let mut cells =
                |task| Vec::from_iter((0..runs).map(|_| f64::from(task) / 10.0 + rng.fraction()));
            let tasks: Vec<_> = (0..5).map(&mut cells).collect();
            let interval =
                Iqm::of(&Vec::from_iter(tasks.iter().map(Vec::as_slice)), 10_000).interval.unwrap();
            (interval.low..interval.high).contains(&0.7)
        };
        let covered = (0..300).filter(covers).count();
        assert!(covered >= 279, "{covered} of 300 with {runs} runs");
    }
}
