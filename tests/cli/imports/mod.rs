//! The kinds of result files that people have, through `report` and `check --results`.

mod doubts;

use serde_json::Value;

use crate::support::{Outcome, Scratch};

fn run(command: &str, file: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("f.csv", file);
    scratch.topseed(command)
}

#[track_caller]
fn standings(file: &str, flags: &str) -> Vec<Value> {
    let summary = run(&format!("report f.csv --json {flags}"), file).exits(0).json();
    summary["standings"].as_array().unwrap().clone()
}

/// Each agent's wins, draws and losses, as `oak 2-1-0`.
#[track_caller]
fn records(file: &str, flags: &str) -> Vec<String> {
    let record = |s: &Value| {
        format!("{} {}-{}-{}", s["agent"].as_str().unwrap(), s["wins"], s["draws"], s["losses"])
    };
    standings(file, flags).iter().map(record).collect()
}

fn margin(standing: &Value) -> f64 {
    (standing["high"].as_f64().unwrap() - standing["low"].as_f64().unwrap()) / 2.0
}

#[test]
fn two_seat_files_of_many_layouts_give_the_right_record() {
    for (file, flags, record) in [
        ("black,white,score1,score2\noak,elm,40,24\nelm,oak,20,44\n", "", "oak 2-0-0"),
        ("p1,p2,white,result\noak,elm,oak,1-0\noak,elm,elm,0-1\n", "", "oak 2-0-0"),
        ("agent1,agent2,games,score1,score2\noak,elm,100,51,49\n", "", "oak 51-0-49"),
        ("home,away,score\noak,elm,1-0\nelm,oak,0-0\noak,elm,0-0\n", "", "oak 1-2-0"),
        ("home,away,score\noak,elm,2-1\nelm,oak,1-1\n", "", "oak 1-1-0"),
        ("model_a,model_b,winner\noak,elm,model_a\nelm,oak,tie (bothbad)\n", "", "oak 1-1-0"),
        ("white,black,white_won\noak,elm,1\nelm,oak,0\n", "--column result=white_won", "oak 2-0-0"),
        ("p1,p2,score1,score2\noak,elm,70,72\n", "--lower-is-better", "oak 1-0-0"),
    ] {
        assert_eq!(records(file, flags)[0], record, "{file}");
    }
}

#[test]
fn solo_files_of_many_layouts_give_the_right_leader() {
    for (file, flags, agent, mean) in [
        ("seed,oak,elm\n1,10,12\n2,11,16\n", "", "elm", 14.0),
        ("{\"agent\":\"oak\",\"score\":10}\n{\"agent\":\"elm\",\"score\":12}\n", "", "elm", 12.0),
        ("[{\"agent\":\"oak\",\"score\":10}, {\"agent\":\"elm\",\"score\":2}]", "", "oak", 10.0),
        ("#{\"t_start\": 1.0, \"env_id\": \"Maze\"}\nr,l,t\n12,40,0.1\n15,4,0.2\n", "", "f", 13.5),
        ("name,algorithm,reward\nr0,oak,3\nr1,oak,5\n", "--column agent=algorithm", "oak", 4.0),
        ("agent,score\noverall,9\noak,1\noverall,7\noak,2\n", "", "overall", 8.0),
        ("agent,score,end,fault\nq,1,forfeit,crash\nh,9,over,\n", "--lower-is-better", "h", 9.0),
    ] {
        let leader = &standings(file, flags)[0];
        assert_eq!((leader["agent"].as_str(), leader["mean"].as_f64()), (Some(agent), Some(mean)));
    }
}

#[test]
fn a_file_that_is_unclear_is_refused_with_the_flag_that_settles_it() {
    run("report f.csv", "white,black,white_won\noak,elm,1\n").exits(2).says("--column result=");
    let names = "name,algorithm,reward\nr0,oak,3\nr1,oak,5\nr2,elm,1\n";
    run("report f.csv", names).exits(2).says("--column agent=algorithm");
    run("report f.csv --column agnet=name", names).exits(2).says("did you mean `agent`");
}

/// Five training runs of twenty episodes, whose means are 10 apart.
fn training_runs(heading: &str) -> String {
    let rows = (0..100).map(|game| format!("oak,{},{},{}\n", game / 20, game % 20, game / 20 * 10));
    format!("agent,{heading},episode,score\n{}", rows.collect::<String>())
}

#[test]
fn a_run_or_a_repeated_seed_is_one_observation() {
    // Student's t with 4 degrees of freedom, times the standard error of 0, 10, 20, 30 and 40.
    let of_five = 2.776_445 * 50_f64.sqrt();
    for heading in ["seed", "run", "training_seed"] {
        assert!((margin(&standings(&training_runs(heading), "")[0]) - of_five).abs() < 1e-4);
    }
    let with_deals = training_runs("run").replace("episode", "seed");
    assert!((margin(&standings(&with_deals, "")[0]) - of_five).abs() < 1e-4);
    run("report f.csv --relative", &with_deals).exits(2).says("--column run=");
}

#[test]
fn a_run_column_that_only_counts_the_games_leaves_the_deals_paired() {
    let file = "run,agent,seed,score\n1,a,1,10\n2,a,2,50\n3,a,3,90\n4,b,3,89\n5,b,2,49\n6,b,1,9\n";
    let pair = &run("report f.csv --json", file).exits(0).json()["pairs"][0];
    // Unpaired, the margin would be about 90.
    assert!(margin(pair) < 2.0, "{pair}");
}

/// A candidate that is 10% worse on two levels, and alone on a third where scores are high.
fn levels() -> String {
    let mut file = String::from("agent,env,seed,score\n");
    for seed in 0..300 {
        for (level, usual) in [("cave", 100), ("maze", 1000)] {
            let score = f64::from(usual + seed % 7);
            file += &format!("old,{level},{seed},{score}\nnew,{level},{seed},{}\n", 0.9 * score);
        }
        file += &format!("new,peak,{seed},5000\n");
    }
    file
}

#[test]
fn tasks_are_never_pooled_in_silence() {
    let check = "check --results f.csv --candidate new --baseline old";
    run(check, &levels()).exits(1).prints("cave").prints("maze").says("peak");
    run(&format!("{check} --where env=maze"), &levels()).exits(1);
    let report = run("report f.csv --json", &levels()).exits(0).says("leave out peak").json();
    assert_eq!([&report["kind"], &report["standings"][0]["agent"]], ["suite", "old"]);
    assert_eq!(standings(&levels(), "--column task=")[0]["agent"], "new");
}

#[test]
fn costs_that_were_cut_short_never_pass_a_check() {
    let check = "check --results f.csv --candidate new --baseline old --lower-is-better";
    for (heading, whole, cut) in [("end", "over", "cap"), ("truncated", "False", "True")] {
        let rows = (0..60).map(|seed| {
            let (cost, end) = [(205, whole), (10, cut)][seed % 2];
            format!("new,{seed},{cost},{end}\nold,{seed},200,{whole}\n")
        });
        let file = format!("agent,seed,score,{heading}\n{}", rows.collect::<String>());
        let flag = format!("--column status={heading}");
        run(check, &file).exits(2).says(&flag);
        let told = run(&format!("{check} {flag}"), &file);
        assert!(!matches!(told.code, Some(0 | 2)), "{}", told.stderr);
    }
}

#[test]
fn a_small_file_of_too_many_games_is_refused_at_its_first_row() {
    let totals = "first,second,wins,losses\nnew,old,1500000,1500000\n";
    run("check --results f.csv --candidate new --baseline old", totals).exits(2).says("2,000,000");
}

#[test]
fn agents_with_different_runs_keep_their_own_means_and_can_be_checked() {
    let file =
        "agent,run,score\nold,0,10\nold,1,12\nold,2,17\nold,3,21\nnew,0,90\nnew,1,91\nnew,2,95\n";
    let means =
        Vec::from_iter(standings(file, "").iter().map(|standing| standing["mean"].as_f64()));
    assert_eq!(means, [Some(92.0), Some(15.0)]);
    run("check --results f.csv --candidate new --baseline old", file).exits(0);
    run("check --results f.csv --candidate old --baseline new", file).exits(1);
}
