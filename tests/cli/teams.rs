//! Teams and co-operative games.

use serde_json::{Value, json};

use crate::mock::referee;
use crate::support::Scratch;

const PIG: &str = "--game pig:seats=4,teams=2,target=30";

/// Two seats share the first seat's strength plus twice the second's, and the deal's luck.
fn co_operative(scratch: &Scratch) -> String {
    let mut table = String::new();
    for deal in 0..10 {
        for (first, second) in [10, 20].into_iter().flat_map(|first| [(first, 10), (first, 20)]) {
            let score = first + 2 * second + deal;
            table += &format!("{deal} {first} {second}\t{}\n", json!({"scores": [score, score]}));
        }
    }
    scratch.write("table.txt", table);
    let command = referee("first={first} second={second} deal={deal} table=table.txt deals=10");
    format!(r#"--referee "{command}""#)
}

const WEAK: &str = "'weak=exec:p 10'";
const STRONG: &str = "'strong=exec:p 20'";

fn figures(list: &Value, keys: &[&str]) -> Value {
    let row = |row: &Value| Value::from_iter(keys.iter().map(|&key| row[key].clone()));
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_game_that_declares_teams_gives_each_to_one_agent_and_replays_every_seat() {
    let scratch = Scratch::new();
    let run =
        format!("run {PIG} --agent random --agent expectimax --games 60 --record 1 --formats none");
    let summary = scratch.topseed(&format!("{run} --out out --json")).exits(0).json();
    assert_eq!((&summary["seats"], &summary["games"]), (&json!(2), &json!(60)));
    assert_eq!(summary["standings"][0]["agent"], "expectimax");
    assert!(summary["pairs"][0]["p_holm"].as_f64().unwrap() < 0.05);
    for id in [0, 58] {
        let game = scratch.topseed(&format!("replay out {id} --json")).exits(0).json();
        assert_eq!(game["agents"], json!(["random", "expectimax", "random", "expectimax"]));
        scratch.topseed(&format!("replay out {id}")).exits(0).prints("random 3");
    }
    scratch.topseed(&format!("{run} --out one --threads 1")).exits(0);
    assert_eq!(scratch.read("one/results.csv"), scratch.read("out/results.csv"));
    scratch.topseed("run --resume --out out --games 62 --formats none").exits(0);
    scratch.topseed("run --resume --out out --teams 0,1/2,3").exits(2).says("`teams`");
}

#[test]
fn checks_leagues_and_tunings_play_in_teams() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("check {PIG} --candidate random --baseline expectimax")).exits(1);
    let league = format!("run {PIG} --agent random --agent greedy --agent expectimax --budget 40");
    let summary = scratch.topseed(&format!("{league} --formats none --json")).exits(0).json();
    assert_eq!((&summary["seats"], &summary["games"]), (&json!(2), &json!(40)));
    let agent = "[agents]\nm = { kind = 'montecarlo', playouts = { min = 1, max = 3 } }";
    scratch.write("t.toml", agent);
    let tuned = scratch.topseed(&format!("tune t.toml {PIG} --agent m --budget 200 --out tuned"));
    assert_ne!(tuned.code, Some(2), "{}", tuned.stderr);
    assert_eq!(scratch.json("tuned/summary.json")["seats"], 2);
}

#[test]
fn a_fault_of_one_seat_is_its_teams() {
    let scratch = Scratch::new();
    let result = "{`scores`:[9,1,9,1],`faults`:[null,null,`timeout`,null]}";
    let command = referee(&format!(
        "first={{seat1}} second={{seat2}} third={{seat3}} fourth={{seat4}} 'say={result}'"
    ));
    let run =
        format!(r#"run --referee "{command}" --teams 0,2/1,3 --agent {WEAK} --agent {STRONG}"#);
    let summary =
        scratch.topseed(&format!("{run} --games 4 --formats none --json")).exits(0).json();
    assert_eq!(figures(&summary["standings"], &["faults", "wins"]), json!([[2, 2], [2, 2]]));
    assert_eq!(summary["first_seat"]["wins"], 0);
}

#[test]
fn seats_that_always_score_alike_stop_a_check_until_their_team_is_named() {
    let scratch = Scratch::new();
    let check = format!("check {} --candidate {WEAK} --baseline {STRONG}", co_operative(&scratch));
    scratch.topseed(&check).exits(2).says("--teams 0,1,").says("--teams 0/1");
    let verdict = scratch.topseed(&format!("{check} --teams 0,1 --json")).exits(1).json();
    assert_eq!(verdict["checks"][0]["difference"], -30.0);
    assert_ne!(scratch.topseed(&format!("{check} --teams 0/1 --max-games 40")).code, Some(2));
    scratch.topseed(&format!("{check} --teams 0,1 --cross-play")).exits(1);

    let draws =
        "run --game tictactoe --agent a=minimax --agent b=minimax --games 50 --formats none";
    scratch.topseed(draws).exits(0);
}

#[test]
fn no_tolerance_passes_partners_before_they_stop_the_check() {
    let scratch = Scratch::new();
    let game = co_operative(&scratch);
    let check = format!("check {game} --candidate {WEAK} --baseline {STRONG} --tolerance 400");
    scratch.topseed(&check).exits(2).says("--teams 0,1,");
    let short = scratch.topseed(&format!("{check} --max-games 10 --out out"));
    short.exits(3).prints("seem to play together");
    let stored = "check --results out --candidate weak --baseline strong --tolerance 400";
    scratch.topseed(stored).exits(3).prints("seem to play together");
    scratch.topseed(&format!("{check} --teams 0/1")).exits(0);
}

#[test]
fn the_advice_of_a_run_that_undeclared_teams_stop_works() {
    let scratch = Scratch::new();
    let agents = format!("--agent {WEAK} --agent {STRONG} --games 20 --formats none --out out");
    let run = format!("run {} {agents}", co_operative(&scratch));
    let stopped = scratch.topseed(&run).exits(2).says("--teams 0,1,").says("--overwrite");
    assert!(!stopped.stderr.contains("--resume"), "{}", stopped.stderr);
    scratch.topseed(&format!("{run} --teams 0,1 --overwrite")).exits(0);
}

#[test]
fn cross_play_ranks_by_self_play_and_gives_every_pair() {
    let scratch = Scratch::new();
    let run = format!(
        "run {} --agent {WEAK} --agent {STRONG} --teams 0,1 --cross-play",
        co_operative(&scratch)
    );
    let summary = scratch
        .topseed(&format!("{run} --games 10 --out out --formats svg --json"))
        .exits(0)
        .json();
    assert_eq!(
        figures(&summary["standings"], &["agent", "mean"]),
        json!([["strong", 64.5], ["weak", 34.5]])
    );
    let matrix = json!([
        ["strong", "strong", 64.5],
        ["strong", "weak", 44.5],
        ["weak", "strong", 54.5],
        ["weak", "weak", 34.5]
    ]);
    assert_eq!(figures(&summary["cross_play"], &["a", "b", "mean"]), matrix);
    assert_eq!(scratch.path("out/charts/cross-play.svg").exists(), cfg!(feature = "charts"));
    let stored = scratch.topseed("report out --formats none --json").exits(0).json();
    assert_eq!(stored["cross_play"], summary["cross_play"]);
    scratch.write("copy.csv", scratch.read("out/results.csv"));
    let of_file = scratch.topseed("report copy.csv --json").exits(0).json();
    assert_eq!(figures(&of_file["standings"], &["unplaced"]), json!([[true], [true]]));
    for path in ["out", "out/results.csv"] {
        let check = format!("check --results {path} --candidate weak --baseline strong --json");
        assert_eq!(scratch.topseed(&check).exits(1).json()["checks"][0]["difference"], -30.0);
    }
}

#[test]
fn stored_games_in_which_the_two_were_partners_pass_nobody() {
    let scratch = Scratch::new();
    let check = |path: &str| {
        scratch
            .topseed(&format!("check --results {path} --candidate a --baseline b --tolerance 300"))
    };
    let write = |tables: [&str; 2]| {
        let game = |deal: usize| {
            let [one, other] = [deal % 3, deal % 5];
            tables.map(|table| format!("{deal},{table},{one},{other},{one},{other}\n")).concat()
        };
        let headings = "deal,seat1,seat2,seat3,seat4,score1,score2,score3,score4\n";
        scratch.write("r.csv", headings.to_owned() + &String::from_iter((0..60).map(game)));
    };
    write(["a,a,b,b", "b,b,a,a"]);
    check("r.csv").exits(3).prints("seem to play together");
    write(["a,b,a,b", "b,a,b,a"]);
    check("r.csv").exits(0);

    let agents = "--agent 'a=exec:p 10' --agent 'b=exec:p 20' --teams 0/1 --games 20";
    let run = format!("run {} {agents} --formats none --out out", co_operative(&scratch));
    for command in [&run, "report out --formats none"] {
        let summary = scratch.topseed(&format!("{command} --json")).exits(0).stdout;
        assert!(!summary.contains("shared-scores"), "{summary}");
    }
    check("out").exits(0);
    // A run that was stored without the key may never have been looked at for teams.
    let mut stored = scratch.json("out/run.json");
    stored["config"].as_object_mut().unwrap().remove("teams");
    scratch.write("out/run.json", stored.to_string());
    check("out").exits(3).prints("seem to play together");
    scratch.topseed("report out --formats none --json").exits(0).prints("shared-scores");
}

#[test]
fn teams_must_have_each_seat_once() {
    let scratch = Scratch::new();
    for teams in ["'0,2'", "[[0, 2], [1]]", "[0, 1, 2, 3]", "[[0, 1], [1, 2, 3]]", "[[]]", "'a'"] {
        scratch.write("c.toml", format!("game = 'pig:seats=4'\nteams = {teams}"));
        scratch.topseed("run c.toml").exits(2).says("c.toml:2").says("`teams`");
    }
    scratch.topseed(&format!("run {PIG} --cross-play")).exits(2).says("co-operative");
}

#[test]
fn teams_that_part_partners_are_refused() {
    let scratch = Scratch::new();
    let check = format!("check {PIG} --teams 0,1/2,3 --candidate random --baseline greedy");
    scratch.topseed(&check).exits(2).says("0,2/1,3");

    let line =
        |deal: u32, seats| format!("{deal} {seats}\t{}\n", json!({"scores": [deal, 9, deal, 9]}));
    let lines = (0..4).flat_map(|deal| [line(deal, "10 10 20 20"), line(deal, "20 20 10 10")]);
    scratch.write("table.txt", String::from_iter(lines));
    let seats = "first={seat1} second={seat2} third={seat3} fourth={seat4}";
    let command = referee(&format!("{seats} deal={{deal}} table=table.txt deals=4"));
    let roles = format!("--candidate {WEAK} --baseline {STRONG}");
    let check = format!(r#"check --referee "{command}" --teams 0,1/2,3 {roles}"#);
    scratch.topseed(&check).exits(2).says("--teams 0,2/1,3");
}

#[test]
fn a_history_of_a_nash_ranking_records_ratings() {
    let scratch = Scratch::new();
    let run =
        format!("run {PIG} --agent random --agent expectimax --games 40 --formats none --label v1");
    for rank_by in ["wins", "nash"] {
        scratch
            .topseed(&format!("{run} --rank-by {rank_by} --history {rank_by}.csv --out {rank_by}"))
            .exits(0);
    }
    for column in ["measure", "estimate", "low", "high"] {
        let cells =
            |path| Vec::from_iter(scratch.rows(path).into_iter().map(|row| row[column].clone()));
        assert_eq!(cells("nash.csv"), cells("wins.csv"));
    }
}

#[test]
fn a_suite_ranks_teams_by_wins_or_by_nash_as_its_tasks_do() {
    let scratch = Scratch::new();
    let games = "--game pig:seats=4,target=20 --game kuhn:seats=4 --teams 0,2/1,3";
    let run = format!("run {games} --agent random --agent greedy --games 100 --formats none");
    for rank_by in ["wins", "nash"] {
        let summary = scratch.topseed(&format!("{run} --rank-by {rank_by} --json")).exits(0).json();
        let share = |task: usize, agent: &Value| {
            let standings = summary["tasks"][task]["standings"].as_array().unwrap();
            let own = standings.iter().find(|own| own["agent"] == *agent).unwrap();
            let [wins, draws] = ["wins", "draws"].map(|key| own[key].as_f64().unwrap());
            assert_eq!(own["games"], 100);
            own["nash"].as_f64().unwrap_or((wins + draws / 2.0) / 100.0)
        };
        for standing in summary["standings"].as_array().unwrap() {
            let mean = share(0, &standing["agent"]).midpoint(share(1, &standing["agent"]));
            assert!((standing["mean"].as_f64().unwrap() - mean).abs() < 1e-6, "{summary}");
            assert!(standing["low"].as_f64() < Some(mean), "{standing}");
        }
    }
}

/// In one team, both seats of tic-tac-toe get the mean of a win and a loss, whatever they play.
#[test]
fn the_searches_play_for_teams_that_only_the_key_sets() {
    let evals_in = |game: &str, agent: &str| {
        let scratch = Scratch::new();
        let run = format!("run --game {game} --agent a={agent} --agent b={agent} --games 2");
        scratch.topseed(&format!("{run} --formats none --out out")).exits(0);
        let game = scratch.topseed("replay out 0 --json").exits(0).json();
        Vec::from_iter(
            game["notes"].as_array().unwrap().iter().filter_map(|note| note["eval"].as_f64()),
        )
    };
    for agent in
        ["greedy:eval=score", "minimax:eval=score", "expectimax:eval=score", "montecarlo", "mcts"]
    {
        let evals = evals_in("tictactoe --teams 0,1", agent);
        assert!(evals.len() > 3 && evals.iter().all(|&eval| eval == 0.5), "{agent}: {evals:?}");
    }
}
