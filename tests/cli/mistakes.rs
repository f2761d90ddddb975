//! Bad input exits 2 before any game, with the place, the cause and the fix.

use crate::support::Scratch;

#[track_caller]
fn refuses(scratch: &Scratch, command: &str, words: &[&str]) {
    let outcome =
        words.iter().fold(scratch.topseed(command).exits(2), |outcome, words| outcome.says(words));
    assert_eq!(outcome.stdout, "");
    assert!(!scratch.path("reports").exists(), "{command}");
}

#[test]
fn a_mistake_in_a_config_shows_its_line() {
    let list = |count: usize| format!("{:?}", Vec::from_iter(1..=count));
    let sweep = format!(
        "[agents]\nm = {{ kind = 'mcts', simulations = {0}, exploration = {0} }}",
        list(32)
    );
    let checks = "[[check]]\nagent = 'random'\nmax_losses = 0\n".repeat(1001);
    for (lines, words) in [
        (&*checks, &["c.toml:3002", "limit of 1,000"][..]),
        ("gmes = 5", &["c.toml:2", "did you mean `games`", "2 | gmes = 5"]),
        ("games = 0", &["c.toml:2", "from 1"]),
        ("games = 2.5", &["c.toml:2", "whole number"]),
        ("games = [1]", &["c.toml:2", "one value"]),
        ("games = 1000000000", &["c.toml:2", "limit of 1,000,000,000"]),
        ("seed = -1", &["c.toml:2", "`seed`"]),
        ("move_time = 15", &["c.toml:2", "such as 15ms"]),
        ("move_time = 15ms", &["c.toml:2", "double quotes"]),
        ("record = “all”", &["c.toml:2", "straight quotes"]),
        ("referee = 'x {agent}'", &["c.toml:2", "keep one"]),
        ("input = 'in.txt'", &["c.toml:2", "needs a `referee`"]),
        ("lower_is_better = true", &["c.toml:2", "solo games"]),
        ("gauntlet = ['rando']", &["c.toml:2", "did you mean `random`"]),
        ("[agents]\na = 'random'", &["c.toml:2", "at least two agents"]),
        ("[agents]\na = 'mtcs'", &["c.toml:3", "did you mean `mcts`"]),
        ("[agents]\na = 'heuristic'", &["c.toml:3", "can't play connect4"]),
        ("[agents]\na = 'random'\na = 'mcts'", &["c.toml:4", "duplicate"]),
        ("[agents]\na = 'random'\ngames = 5", &["c.toml:4", "move it above"]),
        ("[agents.a]\nkind = 'mcts'\nsimulatons = 5", &["c.toml:4", "did you mean `simulations`"]),
        ("[agents]\na = { kind = 'mcts', simulations = [] }", &["c.toml:3", "empty list"]),
        ("[agents]\na = { kind = 'mcts', simulations = [5, 5] }", &["c.toml:3", "named `a-5`"]),
        ("[agents]\nv1.2 = 'random'", &["c.toml:3", "write the name as \"v1.2\""]),
        ("[agents]\na = { simulations = 5 }", &["c.toml:3", "no `kind`"]),
        ("[agents]\na = { kind = 'exec', comand = 'x' }", &["c.toml:3", "did you mean `command`"]),
        (
            "[agents]\na = { kind = 'exec', command = 'x {w}', params = { v = 1 } }",
            &["c.toml:3", "{w}"],
        ),
        ("[agents]\n\"a\\tb\" = 'random'", &["c.toml:3", "control character"]),
        (&sweep, &["c.toml:3", "limit of 1,000"]),
        (&"#".repeat(1 << 20), &["c.toml", "limit of 1 MB"]),
    ] {
        let scratch = Scratch::new();
        scratch.write("c.toml", format!("game = 'connect4'\n{lines}\n"));
        refuses(&scratch, "run c.toml", words);
    }
}

#[test]
fn a_mistake_in_a_flag_names_the_flag() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    let long_name = format!("run --game 2048 --agent {}=random", "x".repeat(201));
    for (command, words) in [
        ("run", &["--game"][..]),
        ("run missing.toml", &["missing.toml", "check the path"]),
        ("run --game conect4", &["--game", "did you mean `connect4`"]),
        ("run --game 2048:size=9", &["--game", "from 2 to 8"]),
        ("run --game 2048 --games 0", &["--games", "from 1"]),
        ("run --game 2048 --threads 0", &["--threads"]),
        ("run --game 2048 --shard 3/2", &["--shard", "1/4"]),
        ("run --game 2048 --resume", &["--out"]),
        ("run --resume --out leegue", &["leegue", "no run to resume"]),
        ("run --game 2048 --gauntlet random", &["--gauntlet", "two-seat"]),
        ("run --game 2048 --agent random --agent random", &["--agent", "two agents are named"]),
        ("run --game 2048 --agent greedy:eval=line", &["--agent", "did you mean `lines`"]),
        ("run --game 2048 --agent mcts:simulations=0", &["--agent", "from 1"]),
        ("run --game 2048 --agent mcts:5", &["--agent", "key=value"]),
        ("run --game 2048 --agent exec:", &["--agent", "empty"]),
        ("run --game 2048 --out file/run", &["file/run", "a file is in the way"]),
        (&long_name, &["limit of 200"]),
        ("inspect tictactoe --moves '4 4'", &["token 2", "0 1 2 3 5"]),
        ("inspect 2048 --moves left", &["token 1", "2@0"]),
        ("inspect 2048 --state {", &["--state", "not JSON"]),
        ("inspect 2048 --agent random", &["chance is due"]),
        ("replay . 0", &["not a run folder"]),
        ("report file", &["file"]),
    ] {
        refuses(&scratch, command, words);
    }
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let text = "# Café\r\ngame = \"tictactoe\"\r\ngames = 4\r\n[agents]\r\n\"é\" = \"random\"\r\nb = \"random\"";
    let utf16 =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let windows = text.chars().map(|character| character as u8).collect();
    let results = [text.into(), format!("\u{feff}{text}").into_bytes(), utf16, windows].map(
        |bytes: Vec<u8>| {
            let scratch = Scratch::new();
            scratch.write("c.toml", bytes);
            scratch.topseed("run c.toml --out run").exits(0);
            scratch.read("run/results.csv")
        },
    );
    assert!(results[0].contains("é,b") && results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_second_value_for_a_flag_is_refused_and_a_second_switch_is_not() {
    let scratch = Scratch::new();
    for (command, flag) in [
        ("check --results bad.csv --results good.csv --candidate a --baseline b", "--results"),
        ("check --game pig --candidate random --candidate greedy --baseline greedy", "--candidate"),
        ("run --game pig --games 2 --games 4", "--games"),
        ("report r.csv --by map --by size", "--by"),
    ] {
        scratch.topseed(command).exits(2).says(flag).says("multiple times");
    }
    let run = "run --game 2048:size=2 --agent random --games 2 --formats none";
    scratch.topseed(&format!("{run} --json --json --relative --relative")).exits(0);
}
