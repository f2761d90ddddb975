//! How well games of 10 ms spread over workers. Run it with `cargo bench --bench workers`, on Linux.
//!
//! This program is also the topseed that is measured, and the launcher of its simulated workers.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{env, fs, thread};

use topseed::games::tictactoe::TicTacToe;
use topseed::{Agent, Context, Fault, Game, Registry, Value, json, serde_json, tokens};

const GAME: Duration = Duration::from_millis(10);
const ONE_WAY: Duration = Duration::from_millis(25);
const SIMULATED_WORKERS: usize = 200;
const MARK: &str = "@topseed ";

/// Computes for the length of a game, in its first move.
#[derive(Clone, Default)]
struct Thinker {
    has_thought: bool,
}

impl<G: Game> Agent<G> for Thinker {
    fn choose(&mut self, game: &G, state: &G::State, _: &mut Context) -> Result<G::Action, Fault> {
        let began = Instant::now();
        while !self.has_thought && began.elapsed() < GAME {}
        self.has_thought = true;
        Ok(tokens::legal(game, state)[0])
    }
}

fn main() -> ExitCode {
    match env::args().nth(1).as_deref() {
        Some("run" | "worker") => return topseed(),
        Some("simulate") => simulate_a_worker(),
        _ => measure(),
    }
    ExitCode::SUCCESS
}

fn topseed() -> ExitCode {
    let thinker = |_: &TicTacToe, _: &mut _| Ok(Thinker::default());
    let code = Registry::new().agent("thinker", "Thinks for 10 ms", thinker).main();
    if env::args().nth(1).as_deref() == Some("run") {
        fs::write("stat", fs::read("/proc/self/stat").unwrap()).unwrap();
    }
    code
}

/// The seconds that a run takes on these workers.
fn run(folder: &Path, games: usize, launcher: &str, workers: usize) -> f64 {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args("run --game tictactoe --agent thinker --agent random --threads 1".split(' '));
    command.args("--record 0 --formats none --out out --overwrite --games".split(' '));
    command.arg(games.to_string()).args(["--worker", launcher].repeat(workers));
    let began = Instant::now();
    let output = command.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    began.elapsed().as_secs_f64()
}

fn measure() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let [one, two] = [1, 2].map(|workers| run(folder, 1000, "env", workers));
    println!(
        "1,000 games: {one:.2} s on one worker and {two:.2} s on two, {:.2} times as fast",
        one / two
    );

    let program = env::current_exe().unwrap();
    let mut worker = Command::new(&program)
        .arg("worker")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let hello = io::BufReader::new(worker.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    worker.wait().unwrap();
    fs::write(folder.join("hello"), hello + "\n").unwrap();
    let launcher = format!("'{}' simulate", program.display());
    let seconds = run(folder, 2000 * SIMULATED_WORKERS, &launcher, SIMULATED_WORKERS);
    let spans = fs::read_to_string(folder.join("spans")).unwrap();
    let spans: Vec<[f64; 3]> =
        spans.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let end = spans.iter().map(|[_, last, _]| *last).fold(0.0, f64::max);
    let present: f64 = spans.iter().map(|[joined, ..]| end - joined).sum();
    let busy: f64 = spans.iter().map(|[.., busy]| busy).sum();
    // The 14th and 15th fields are its own processor time, in hundredths of a second.
    let stat = fs::read_to_string(folder.join("stat")).unwrap();
    let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    let cores = ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0 / seconds;
    println!(
        "{} simulated workers, 50 ms away: busy {:.1}% of the time from joining to the last game; the judge used {cores:.2} cores for {seconds:.1} s",
        spans.len(),
        100.0 * busy / present
    );
}

/// A worker of one thread that plays nothing, but answers when a real one's answer would arrive.
fn simulate_a_worker() {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    io::stdout().write_all(&fs::read("hello").unwrap()).unwrap();
    let replies = [(); 2].map(|()| {
        let (sender, due) = mpsc::channel::<(Duration, Value)>();
        thread::spawn(move || {
            due.iter().try_for_each(|(time, reply)| {
                thread::sleep(time.saturating_sub(now()));
                io::stdout().write_all(format!("{MARK}{reply}\n").as_bytes())
            })
        });
        sender
    });
    let [at_once, after_games] = &replies;
    let (joined, mut free, mut busy) = (now(), Duration::ZERO, Duration::ZERO);
    for line in io::stdin().lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line[MARK.len()..]).unwrap();
        let arrival = now() + ONE_WAY;
        for (asked, answer) in [("Load", "Loaded"), ("Prepare", "Prepared"), ("Unload", "Unloaded")]
        {
            if let Some(arena) = request[asked].get("arena") {
                at_once.send((arrival + ONE_WAY, json!({ answer: { "arena": arena } }))).unwrap();
            }
        }
        if request == "Ping" {
            at_once.send((arrival + ONE_WAY, json!("Pong"))).unwrap();
        }
        for game in request["Play"]["games"].as_array().into_iter().flatten() {
            (free, busy) = (free.max(arrival) + GAME, busy + GAME);
            let seats = [0, 1].map(|seat| json!([game["agents"][seat], 0.5_f64.to_bits(), null]));
            let played = json!({
                "seats": seats, "measure": "Score", "capped": false, "moves": 9,
                "trace": game["serial"], "metrics": [], "effort": [[5, 0, 0], [4, 0, 0]],
            });
            let reply =
                json!({ "game": game["serial"], "micros": GAME.as_micros(), "played": played });
            after_games.send((free + ONE_WAY, json!({ "Played": reply }))).unwrap();
        }
    }
    let span = json!([joined, free, busy].map(|time| time.as_secs_f64()));
    let mut spans = fs::File::options().create(true).append(true).open("spans").unwrap();
    spans.write_all(format!("{span}\n").as_bytes()).unwrap();
}
