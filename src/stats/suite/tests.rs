use super::*;

#[test]
fn a_task_weighs_the_same_however_many_cells_it_has() {
    let few: [Cells; 2] = [&[0.0, 0.2], &[0.5, 1.0]];
    let many: [Cells; 2] = [&[0.0, 0.0, 0.0, 0.2, 0.2, 0.2], &[0.5, 1.0]];
    for tasks in [few, many] {
        assert!((iqm(&tasks).value - 0.35).abs() < 1e-12);
        assert!((share_above_level(&tasks, 0.1) - 0.75).abs() < 1e-12);
        assert!((mean_and_median(&tasks)[0] - 0.425).abs() < 1e-12);
    }
}

#[test]
fn a_tie_counts_half_towards_an_improvement() {
    let a: [Cells; 2] = [&[1.0, 2.0], &[5.0]];
    let b: [Cells; 2] = [&[1.0, 1.0, 3.0], &[5.0]];
    assert_eq!(probability_of_improvement(&a, &b).value, 0.5);
    assert_eq!(probability_of_improvement(&[&[2.0]], &[&[1.0, 2.0]]).value, 0.75);
}

#[test]
fn one_cell_for_each_task_gives_no_interval() {
    assert_eq!(iqm(&[&[1.0], &[3.0]]), Figure { value: 2.0, interval: None });
}
