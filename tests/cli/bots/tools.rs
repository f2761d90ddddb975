//! `probe`, `agent` and `init`.

use std::fs::File;

use crate::mock;
use crate::support::{Outcome, Scratch, TOPSEED, project};

fn probe(options: &str, flags: &str) -> Outcome {
    Scratch::new().topseed(&format!(r#"probe "{}" --game connect4 {flags}"#, mock::bot(options)))
}

#[test]
fn probe_passes_a_sound_bot_and_says_whether_it_repeats_itself() {
    probe("", "").exits(0).prints("per move").prints("follows the protocol");
    for (options, repeatable) in [("", true), ("play=unseeded", false)] {
        let findings = probe(options, "--json").exits(0).json();
        assert_eq!(findings["repeatable"], repeatable);
        assert!(findings["us_per_move"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn probe_names_each_fault() {
    for (options, step, detail) in [
        ("do=crash at=start", "start", "about to crash"),
        ("do=cheat seat=1", "moves", "`nowhere`"),
        ("do=chatter at=2", "moves", "debug prints"),
        ("do=chatter at=end", "reuse", "thinking hard"),
        ("do=quit at=end", "reuse", "await the next `start`"),
        ("do=hang at=exit", "exit", "keeps running"),
    ] {
        probe(options, "").exits(1).prints(&format!("FAULT  {step}")).prints(detail);
    }
    Scratch::new().topseed("probe mcts --game connect4").exits(2).says("exec:");
}

#[test]
fn a_served_agent_plays_as_it_does_in_process() {
    let general = ["random", "montecarlo:playouts=2", "mcts:simulations=8", "expectimax:depth=1"];
    for (game, special) in [
        ("2048", "greedy"),
        ("2048:size=3", "expectimax:depth=2"),
        ("tictactoe", "heuristic"),
        ("tictactoe:battle=true", "minimax:depth=2"),
        ("connect4", "minimax:depth=2"),
        ("tetris:width=6,height=6", "greedy"),
        ("swiftris:width=6,height=6", "greedy"),
        ("rotatris:size=6", "greedy"),
    ] {
        let scratch = Scratch::new();
        for (out, server) in
            [("own", String::new()), ("served", format!("exec:'{TOPSEED}' agent "))]
        {
            let agents = general.iter().chain([&special]).enumerate();
            let agents: String =
                agents.map(|(n, spec)| format!(r#" --agent "a{n}={server}{spec}""#)).collect();
            let flags = "--games 4 --openings 1 --max-moves 40";
            scratch.topseed(&format!("run --game {game}{agents} {flags} --out {out}")).exits(0);
        }
        scratch.expect_same_games("own", "served");
    }
}

fn serve(spec: &str, input: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("input", input);
    let input = File::open(scratch.path("input")).unwrap();
    scratch.command(&format!("agent {spec}")).stdin(input).output().unwrap().into()
}

const START: &str = r#"{"type":"start","protocol":1,"game":"tictactoe","seat":0,"seed":1,"x":0}"#;

#[test]
fn a_served_agent_plays_from_any_state_and_ignores_what_it_does_not_know() {
    let request = r#"{"type":"move","state":{"board":["XX.","OO.","..."]}}"#;
    let served = serve("minimax", &format!("{START}\n{{\"type\":\"news\"}}\n\n{request}\n"));
    assert_eq!(
        served.exits(0).stdout,
        "{\"ready\":true}\n{\"move\":\"2\",\"eval\":1.0,\"depth\":10}\n"
    );
}

#[test]
fn a_served_agent_explains_bad_input() {
    let with_state = |state| format!("{START}\n{{\"type\":\"move\",\"state\":{state}}}");
    for (input, cause) in [
        ("hello".into(), "standard input:1: this is not a message"),
        (r#"{"type":"move","state":{}}"#.into(), "send `start` first"),
        (START.replace(":1,\"game", ":2,\"game"), "protocol 2"),
        (START.replace("tictactoe", "shogi"), "shogi"),
        (START.replace("\"seat\":0", "\"seat\":7"), "no seat 7"),
        (with_state("5"), "standard input:2"),
        (with_state(r#"{"board":["XXX","OO.","..."]}"#), "turn"),
    ] {
        serve("mcts", &input).exits(2).says(cause);
    }
    serve("mtcs", "").exits(2).says("mcts");
    serve("exec:cat", "").exits(2).says("built-in");
}

#[test]
fn init_writes_a_project_and_overwrites_nothing() {
    let scratch = Scratch::new();
    let path = if cfg!(windows) { r#""my bot\topseed.toml""# } else { "'my bot/topseed.toml'" };
    scratch.topseed("init 'my bot'").exits(0).says(&format!("topseed run {path}"));
    for bot in ["bots/bot.py", "bots/bot.js"] {
        assert_eq!(
            scratch.read(&format!("my bot/{bot}")),
            std::fs::read_to_string(project(&format!("agents/{bot}"))).unwrap()
        );
    }
    assert!(scratch.read("my bot/.github/workflows/topseed.yml").contains("topseed check"));
    let config = scratch.read("my bot/topseed.toml");
    let python = config.lines().find(|line| line.starts_with("mine = ")).unwrap();
    scratch.write(
        "my bot/topseed.toml",
        config.replace(python, &format!("mine = {:?}", mock::bot(""))),
    );
    let before = scratch.snapshot("my bot");
    scratch.topseed("init 'my bot'").exits(0).prints("kept");
    assert!(scratch.snapshot("my bot") == before);
    scratch.topseed("run 'my bot/topseed.toml' --games 2").exits(0).prints("mine");
}
