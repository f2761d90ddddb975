//! Learning curves.

use serde_json::Value;

use crate::support::{Scratch, project};

const SCALES: &str = "task,low,high\ncave,0,100\nmaze,-20,20\nreef,0,5000\n";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn points<'a>(curves: &'a Value, agent: &str) -> Vec<&'a Value> {
    curves.as_array().unwrap().iter().filter(|point| point["agent"] == agent).collect()
}

fn with_suite() -> Scratch {
    let scratch = Scratch::new();
    for file in ["curves.csv", "curves-expected.csv"] {
        scratch.write(file, std::fs::read(project("tests/data/suites").join(file)).unwrap());
    }
    scratch.write("scales.csv", SCALES);
    scratch
}

/// The expected figures are rliable 1.2.0's, with 3,000 resamples for the intervals.
#[test]
fn the_overall_curves_agree_with_rliable() {
    let scratch = with_suite();
    let summary =
        scratch.topseed("report curves.csv --normalize scales.csv --json").exits(0).json();
    let expected = scratch.rows("curves-expected.csv");
    assert_eq!(summary["overall_curves"].as_array().unwrap().len(), expected.len());
    for row in expected {
        let own = points(&summary["overall_curves"], &row["agent"]);
        let point =
            own.iter().find(|point| number(&point["step"]).to_string() == row["step"]).unwrap();
        let point = super::unstretched(point, "iqm", &row["stretch"]);
        for (key, allowed) in [("iqm", 1e-9), ("low", 0.006), ("high", 0.006)] {
            let error = number(&point[key]) - row[key].parse::<f64>().unwrap();
            assert!(error.abs() < allowed, "{key} of {point} should be {}", row[key]);
        }
    }
}

#[test]
fn a_point_of_a_curve_is_what_the_report_at_that_step_says() {
    let scratch = with_suite();
    let summary = scratch.topseed("report curves.csv --json").exits(0).json();
    let early = scratch.topseed("report curves.csv --at 200000 --json").exits(0).json();
    assert_eq!(summary["curves"].as_array().unwrap().len(), 2 * 3 * 4);
    for task in early["tasks"].as_array().unwrap() {
        for standing in task["standings"].as_array().unwrap() {
            let mut own = points(&summary["curves"], standing["agent"].as_str().unwrap());
            own.retain(|point| point["task"] == task["task"] && point["step"] == 200_000.0);
            for key in ["mean", "low", "high"] {
                assert_eq!(own[0][key], standing[key]);
            }
        }
    }
    let leader = &summary["standings"][0];
    let last = points(&summary["overall_curves"], leader["agent"].as_str().unwrap()).pop().unwrap();
    assert_eq!(last["iqm"], leader["iqm"]);
}

#[test]
fn a_curve_ends_with_its_shortest_run_and_a_failed_run_stays_in_it() {
    let scratch = Scratch::new();
    let mut rows = String::from("agent,run,step,return\n");
    for (run, step) in (0..3).flat_map(|run| (1..=4).map(move |step| (run, step))) {
        let score = 10 * step + run;
        rows += &format!("whole,{run},{step},{score}\n");
        rows += &if (run, step) == (0, 2) {
            "fails,0,2,NaN\n".into()
        } else {
            format!("fails,{run},{step},{score}\n")
        };
        if run > 0 || step < 3 {
            rows += &format!("stops,{run},{step},{score}\n");
        }
    }
    scratch.write("f.csv", rows);
    let curves = &scratch.topseed("report f.csv --at 2 --json").exits(0).json()["curves"];
    let means =
        |agent| Vec::from_iter(points(curves, agent).iter().map(|point| number(&point["mean"])));
    assert_eq!(means("whole"), [11.0, 21.0, 31.0, 41.0]);
    assert_eq!(means("stops"), [11.0, 21.0]);
    assert!(means("fails")[1] < 21.0);
}

#[test]
fn runs_that_log_at_steps_of_their_own_are_grouped() {
    let scratch = Scratch::new();
    let row = |n: u32| format!("a,{},{},{}\n", n % 3, 10 + 7 * n, n % 3 * 100 + n / 30);
    scratch
        .write("f.csv", format!("agent,run,step,return\n{}", String::from_iter((0..900).map(row))));
    let summary = scratch.topseed("report f.csv --json").exits(0).json();
    let own = points(&summary["curves"], "a");
    assert!((50..=100).contains(&own.len()), "{}", own.len());
    // The runs lie near 0, 100 and 200, so a point that lacked one would be far off.
    assert!(own.iter().all(|point| (100.0..130.0).contains(&number(&point["mean"]))));
}

#[cfg(feature = "charts")]
#[test]
fn a_fixed_agent_is_a_level_beside_the_curves_and_beside_a_sweep() {
    let scratch = with_suite();
    let fixed = ["cave,0,,30", "maze,0,,-5", "reef,0,,900"].map(|row| format!("human,{row}\n"));
    scratch.write("curves.csv", scratch.read("curves.csv") + &fixed.concat());
    scratch.topseed("report curves.csv --out out --formats csv").exits(0);
    let level = |file: &str, agent: &str| {
        let mut rows = scratch.rows(file);
        rows.retain(|row| row["agent"] == agent);
        assert_eq!(rows.len(), 1, "{file}");
        rows.remove(0)
    };
    assert_eq!(level("out/charts/curves-1.csv", "human")["Mean score"], "30");
    assert_eq!(level("out/charts/curves.csv", "human")["Step"], "");

    let agents = "[agents]\nmcts = { kind = \"mcts\", simulations = [2, 8] }\nrandom = { kind = \"random\" }\n";
    scratch.write("ladder.toml", format!("game = \"tictactoe\"\ngames = 20\n{agents}"));
    scratch.topseed("run ladder.toml --out ladder --formats csv").exits(0);
    assert_eq!(level("ladder/charts/sweep-1.csv", "random")["simulations"], "");
}

#[test]
fn agents_that_training_runs_do_not_separate_are_told_to_add_runs() {
    let scratch = Scratch::new();
    let game = |n: u32| {
        let (run, has_won) = (n % 3, n / 6 % 10 < 3 + 3 * (n % 3));
        let seats = if n.is_multiple_of(2) { "a,b" } else { "b,a" };
        format!("{seats},{run},{n},{}\n", u8::from(has_won == (n.is_multiple_of(2))))
    };
    scratch.write(
        "f.csv",
        format!("first,second,run,episode,result\n{}", String::from_iter((0..600).map(game))),
    );
    let summary = scratch.topseed("report f.csv --json").exits(0).json();
    let finding = summary["findings"][0].as_str().unwrap();
    let runs = finding.split(" more runs").next().unwrap().rsplit(' ').next().unwrap();
    assert!(runs.parse::<u32>().is_ok_and(|runs| runs < 200), "{finding}");
}
