//! `run`, and what it leaves in its folder.

use std::collections::BTreeSet;
use std::process::Stdio;

use crate::support::{Scratch, project};

const LEAGUE: &str =
    "run --game connect4 --agent random --agent m=mcts:simulations=30 --agent greedy --games 60";

#[test]
fn every_shipped_config_runs() {
    let paths = std::fs::read_dir(project("configs")).unwrap().map(|entry| entry.unwrap().path());
    let configs: Vec<_> = paths.filter(|path| path.is_file()).collect();
    assert!(configs.len() >= 8);
    for config in configs {
        let scratch = Scratch::new();
        let output =
            scratch.command("run --games 2 --max-moves 6 --json").arg(&config).output().unwrap();
        let summary = crate::support::Outcome::from(output).exits(0).json();
        assert!(summary["standings"].as_array().unwrap().len() >= 2, "{config:?}");
    }
}

#[test]
fn a_run_leaves_every_file_in_a_new_folder_under_reports() {
    let scratch = Scratch::new();
    for _ in 0..2 {
        scratch
            .topseed("run --game 2048 --games 3 --max-moves 20")
            .exits(0)
            .prints("expectimax")
            .says("reports");
    }
    let folders: Vec<_> = std::fs::read_dir(scratch.path("reports"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(folders.len(), 2);
    let first_line = |file| {
        std::fs::read_to_string(folders[0].join(file)).unwrap().lines().next().unwrap().to_owned()
    };
    assert_eq!(first_line("results.csv"), "id,deal,agent,score,moves,end,fault,trace,max_tile");
    assert_eq!(first_line("moves.csv"), "deal,agent,moves");
    assert_eq!(first_line("timings.csv"), "agent,moves,micros,work");
    for file in [
        "run.json",
        "standings.csv",
        "summary.json",
        "report.md",
        "report.html",
        "charts/means.svg",
        "charts/means.png",
    ] {
        assert!(folders[0].join(file).is_file(), "{file}");
    }
}

#[test]
fn json_is_the_summary_and_report_gives_it_again() {
    let scratch = Scratch::new();
    let mut printed = scratch.topseed(&format!("{LEAGUE} --out run --json")).exits(0).json();
    assert_eq!(printed, scratch.json("run/summary.json"));
    assert_eq!(printed, scratch.topseed("report run --json").exits(0).json());
    assert_eq!((printed["kind"].take(), printed["games"].take()), ("versus".into(), 180.into()));
    let imported = scratch.topseed("report run/results.csv --json").exits(0).json();
    assert_eq!(imported["pairs"], printed["pairs"]);
    assert_eq!(imported["standings"][0]["low"], printed["standings"][0]["low"]);
    let manifest = scratch.json("run/run.json");
    assert_eq!(
        (&manifest["format"], &manifest["complete"], &manifest["reproducible"]),
        (&1.into(), &true.into(), &true.into())
    );
}

#[test]
fn results_are_the_same_bytes_on_any_number_of_threads_and_change_with_the_seed() {
    let solo = "run --game 2048 --agent random --agent montecarlo:playouts=2 --games 12";
    let quick = "run --game tictactoe --agent a=random --agent b=random --games 60000";
    for run in [LEAGUE, solo, quick] {
        let scratch = Scratch::new();
        let files = |flags: &str| {
            scratch.topseed(&format!("{run} {flags} --out run --overwrite")).exits(0);
            scratch.read("run/results.csv") + &scratch.read("run/moves.csv")
        };
        let one = files("--threads 1");
        assert!(one == files("--threads 2") && one == files("--threads 7"), "{run}");
        assert!(one != files("--seed 2"), "{run}");
    }
}

#[test]
fn adding_or_renaming_an_agent_changes_no_other_game() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{LEAGUE} --out few")).exits(0);
    scratch
        .topseed(&format!(
            "{} --out more",
            LEAGUE.replace("--agent random", "--agent montecarlo:playouts=2 --agent x=random")
        ))
        .exits(0);
    let traces = |run| BTreeSet::from_iter(scratch.column(run, "trace"));
    assert!(traces("few/results.csv").len() > 100);
    assert!(traces("few/results.csv").is_subset(&traces("more/results.csv")));
}

#[test]
fn every_game_and_agent_has_its_golden_trace() {
    let (scratch, mut traces) = (Scratch::new(), String::new());
    let listing = scratch.topseed("list --json").exits(0).json();
    let games =
        listing["games"].as_array().unwrap().iter().map(|game| game["name"].as_str().unwrap());
    for game in games.chain([
        "tictactoe:battle=true",
        "2048:size=3",
        "pig:seats=3,target=20",
        "kuhn:seats=4",
    ]) {
        let name = game.split(':').next().unwrap();
        let agents = listing["agents"].as_array().unwrap().iter();
        let fitting = agents.filter(|agent| {
            !["exec", "uci"].contains(&agent["name"].as_str().unwrap())
                && agent["games"].as_array().unwrap().contains(&name.into())
        });
        let flags: String =
            fitting.map(|agent| format!(" --agent {}", agent["name"].as_str().unwrap())).collect();
        let gauntlet = if ["tictactoe", "connect4", "pig", "kuhn", "chess"].contains(&name) {
            "--gauntlet random"
        } else {
            ""
        };
        // Random playouts of chess are long.
        let moves = if name == "chess" { 3 } else { 25 };
        scratch.topseed(&format!("run --game {game}{flags} {gauntlet} --games 1 --max-moves {moves} --openings 1 --out run --overwrite")).exits(0);
        scratch
            .read("run/results.csv")
            .lines()
            .skip(1)
            .for_each(|line| traces += &format!("{game},{line}\n"));
    }
    let actual = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("golden-traces.txt");
    std::fs::write(&actual, &traces).unwrap();
    assert!(
        traces == std::fs::read_to_string(project("tests/data/golden-traces.txt")).unwrap(),
        "seeded games have changed; compare with {actual:?}"
    );
}

#[test]
fn a_deal_gives_everyone_the_same_luck_and_opening() {
    let scratch = Scratch::new();
    scratch
        .topseed(
            "run --game tetris --agent random --agent greedy --games 2 --max-moves 9 --out solo",
        )
        .exits(0);
    let pieces: Vec<String> = scratch
        .column("solo/moves.csv", "moves")
        .iter()
        .map(|moves| moves.split(' ').step_by(2).collect())
        .collect();
    assert!(
        pieces[0] == pieces[1] && pieces[2] == pieces[3] && pieces[0] != pieces[2],
        "{pieces:?}"
    );
    assert_eq!(scratch.column("solo/results.csv", "end"), ["cap"; 4]);
    assert_eq!(scratch.column("solo/results.csv", "moves"), ["9"; 4]);

    scratch.topseed(&format!("{LEAGUE} --openings 4 --record 5 --out pairs")).exits(0);
    let rows = scratch.rows("pairs/moves.csv");
    let openings: BTreeSet<_> = rows.iter().map(|row| (&row["deal"], &row["moves"][..7])).collect();
    assert_eq!((rows.len(), openings.len()), (30, 5));
}

#[test]
fn a_capped_two_seat_game_is_a_draw() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{LEAGUE} --max-moves 4 --out run")).exits(0).says("max");
    assert!(scratch.column("run/results.csv", "result").iter().all(|result| result == "0.5"));
}

#[test]
fn sweeps_gauntlets_and_flags_shape_the_run() {
    let scratch = Scratch::new();
    scratch.write(
        "league.toml",
        "game = 'connect4'\ngames = 50\ngauntlet = ['r']\n[agents]\nr = 'random'\n\
         uct = { kind = 'mcts', time = ['1ms', '2ms'], solver = false, exploration = [0.7, 1.0] }\n",
    );
    scratch
        .topseed("run league.toml --game tictactoe --games 3 --agent greedy --out run")
        .exits(0)
        .says("time budget");
    let names = ["r", "uct-1ms-0.7", "uct-1ms-1.0", "uct-2ms-0.7", "uct-2ms-1.0", "greedy"];
    assert_eq!(scratch.column("run/timings.csv", "agent"), names);
    let rows = scratch.rows("run/results.csv");
    assert_eq!(rows.len(), 5 * 4);
    assert!(rows.iter().all(|row| row["first"] == "r" || row["second"] == "r"));
    assert_eq!(scratch.json("run/run.json")["reproducible"], false);
    assert!(scratch.path("run/charts/sweep-1.png").exists());
}

#[test]
fn a_run_that_repeats_its_games_says_so_early_and_in_its_report() {
    let scratch = Scratch::new();
    let run = "run --game connect4 --agent greedy --agent minimax:depth=1 --games 100 --json";
    let summary = scratch.topseed(run).exits(0).says("keep repeating").json();
    assert_eq!(summary["warnings"][0]["code"], "few-distinct-games");
    assert!(!scratch.topseed(&format!("{run} --openings 4")).exits(0).stderr.contains("warning"));
}

#[test]
fn awkward_names_read_back_unchanged() {
    let (scratch, names) = (
        Scratch::new(),
        ["=1+1", "<script>", "a|b", "a,\"b\"", "../x", "🐙", "-x", " pad ", "'=q"],
    );
    let flags: String = names
        .iter()
        .map(|name| format!(" --agent {}", shell_words::quote(&format!("{name}=random"))))
        .collect();
    scratch.topseed(&format!("run --game tictactoe --games 4 --out run{flags}")).exits(0);
    for source in ["run", "run/results.csv"] {
        let summary = scratch.topseed(&format!("report {source} --json")).exits(0).json();
        let read: BTreeSet<_> = summary["standings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["agent"].as_str().unwrap())
            .collect();
        assert_eq!(read, names.into());
    }
    for file in ["results.csv", "moves.csv", "timings.csv", "standings.csv"] {
        let rows = scratch.rows(&format!("run/{file}"));
        let cells = rows
            .iter()
            .flatten()
            .filter(|(heading, _)| ["first", "second", "agent"].contains(&heading.as_str()));
        cells.for_each(|(_, cell)| {
            assert!(!cell.starts_with(['=', '+', '-', '@']), "{file}: {cell}")
        });
    }
}

#[test]
fn replay_shows_recorded_games_and_plays_others_again() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{LEAGUE} --record all --out all")).exits(0);
    scratch.topseed(&format!("{LEAGUE} --record 0 --out none")).exits(0);
    let recorded = scratch.topseed("replay all 99").exits(0).prints("1. greedy plays ").stdout;
    assert_eq!(scratch.topseed("replay none 99").exits(0).says("played again").stdout, recorded);
    scratch.topseed("replay none 180").exits(2).says("from 0 to 179");

    scratch.write("none/run.json", scratch.read("none/run.json").replace("\"30\"", "\"3\""));
    scratch.topseed("replay none 101").exits(2).says("another trace");
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let scratch = Scratch::new();
    for command in ["list", "completions bash", LEAGUE] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            scratch.command(command).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(status.code(), Some(0), "{command}");
    }
}
