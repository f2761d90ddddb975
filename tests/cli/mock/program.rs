//! Programs that misbehave on request: `mock bot|engine|referee [KEY=VALUE]...`.
//!
//! For all:
//! - `do=FAULT` is one of those in `misbehave`. It happens whenever these allow it:
//!   `once=FILE` (only if the file is missing, which it then makes), `while=FILE` (only if it exists).
//! - `roll=FOLDER` keeps a locked file there for as long as the process lives.
//! - `children=yes` leaves two sleeping children, one of them outside its process group.
//! - `diary=FILE` appends what the process is given, each line after its id.
//!
//! A bot plays a move picked by its seed, or `play=first|last|unseeded`. Its fault comes at `at=N`,
//! its move N of each game (default 0), or at `at=start|end|exit`; `seat=N` keeps it to one seat.
//! With `deaf=yes` it says that it is ready, and never reads. `load=MS` delays its start.
//!
//! An engine moves a knight out and back, or plays `line=e2e4/e7e5/...`, and reports `score=CP`.
//! Its fault comes at `at=N`, its move N of each game, or at `at=uci`. `do=ponder` waits for `stop`.
//!
//! A referee takes `agent=` or `first=` to `fourth=`, and `seed=` and `deal=`. An agent's command
//! ends in its strength. `as=` picks the form of the result. `at=N` keeps the fault to one deal, and
//! `for=N` to one strength. `say=TEXT` is printed as the result, with a backtick for a quote and
//! `;` for a newline, and `mutter=TEXT` on standard error. With `answer=FILE`, the strength is in that file.
//! With `table=FILE deals=N`, the result follows the deal modulo N, the agents and a tab in that file.
//!
//! `mock solution strength=N` prints N times the number that it reads. `at=N` keeps its fault to that input.

mod host;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

struct Mock(BTreeMap<String, String>);

fn main() {
    let option = |word: String| word.split_once('=').map(|(key, value)| (key.into(), value.into()));
    let mock = Mock(env::args().skip(2).filter_map(option).collect());
    let _presence = mock.get("roll").map(enter_roll);
    if mock.get("children").is_some() {
        mock.leave_children();
    }
    mock.note(&format!("arguments {:?}", env::args().skip(2).collect::<Vec<_>>()));
    mock.note(&format!("environment {:?}", env::vars_os().collect::<Vec<_>>()));
    match env::args().nth(1).as_deref() {
        Some("bot") => mock.bot(),
        Some("engine") => mock.engine(),
        Some("host") => mock.host(),
        Some("referee") => mock.referee(),
        Some("solution") => mock.solution(),
        _ => hang(),
    }
}

/// The file gets its name only once it is locked.
fn enter_roll(folder: &str) -> File {
    fs::create_dir_all(folder).unwrap();
    let path = Path::new(folder).join(process::id().to_string());
    let file = File::create(path.with_extension("new")).unwrap();
    file.lock().unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
    file
}

/// Not for ever, so that a failing test leaves nothing behind for long.
fn hang() -> ! {
    thread::sleep(Duration::from_secs(120));
    process::exit(9)
}

/// The text between `before` and the next of the characters `ends`.
fn between<'a>(line: &'a str, before: &str, ends: &[char]) -> &'a str {
    line.split_once(before).and_then(|(_, rest)| rest.split(ends).next()).unwrap_or_default()
}

fn mix(number: u64) -> u64 {
    number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31)
}

impl Mock {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    fn note(&self, text: &str) {
        let Some(path) = self.get("diary") else { return };
        let mut file = File::options().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{} {text}\n", process::id()).as_bytes()).unwrap();
    }

    fn leave_children(&self) {
        let roll = self.get("roll").unwrap();
        for leaves_the_group in [false, true] {
            let mut command = Command::new(env::current_exe().unwrap());
            command.args(["sleeper", &format!("roll={roll}")]);
            if leaves_the_group {
                #[cfg(target_os = "linux")]
                std::os::unix::process::CommandExt::process_group(&mut command, 0);
            }
            let entry = Path::new(roll).join(command.spawn().unwrap().id().to_string());
            while !entry.exists() {
                thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// Does what `do` asks, if it is due. `answer` is what should be printed next.
    fn misbehave(&self, answer: &str) {
        let Some(fault) = self.get("do") else { return };
        if self.get("while").is_some_and(|path| !Path::new(path).exists())
            || self.get("once").is_some_and(|path| File::create_new(path).is_err())
        {
            return;
        }
        eprintln!("about to {fault}");
        self.note("misbehaves");
        match fault {
            "crash" => process::exit(7),
            "blab" => panic!("refused: {:?}", env::args().nth(3)),
            "quit" => process::exit(0),
            "hang" => hang(),
            "spin" => {
                let start = std::time::Instant::now();
                while start.elapsed().as_secs() < 20 {}
            }
            "dawdle" => thread::sleep(Duration::from_secs(4)),
            "wait" => {
                while Path::new(self.get("while").unwrap()).exists() {
                    thread::sleep(Duration::from_millis(5));
                }
            }
            "chatter" => println!("thinking hard"),
            "binary" => io::stdout().write_all(b"\xff\xfe\x00\x1b[2J\n").unwrap(),
            "cheat" => println!(r#"{{"move":"nowhere"}}"#),
            "repeat" => io::stdout().write_all(format!("{answer}\n{answer}\n").as_bytes()).unwrap(),
            "flood" => (0..12_000).for_each(|_| eprintln!("{}", "x".repeat(999))),
            "ramble" => while io::stdout().write_all(&[b'x'; 1 << 16]).is_ok() {},
            "babble" => while io::stdout().write_all(&[b'\n'; 1 << 16]).is_ok() {},
            "mumble" => {
                print!("{answer}");
                io::stdout().flush().unwrap();
                hang()
            }
            _ => panic!("unknown fault {fault}"),
        }
    }

    fn bot(&self) {
        if self.get("deaf").is_some() {
            println!(r#"{{"ready":true}}"#);
            hang();
        }
        if let Some(milliseconds) = self.get("load") {
            thread::sleep(Duration::from_millis(milliseconds.parse().unwrap()));
        }
        let (mut luck, mut moves, mut seat) = (0, 0, String::new());
        let reach = |moment: &str, seat: &str, answer: &str| {
            if self.get("at").unwrap_or("0") == moment && self.get("seat").is_none_or(|s| s == seat)
            {
                self.misbehave(answer);
            }
        };
        for line in io::stdin().lines().map(Result::unwrap) {
            self.note(&line);
            let (moment, answer) = match between(&line, r#""type":""#, &['"']) {
                "start" => {
                    seat = between(&line, r#""seat":"#, &[',', '}']).into();
                    luck = between(&line, r#""seed":"#, &[',', '}']).parse().unwrap();
                    moves = 0;
                    ("start".into(), r#"{"ready":true}"#.into())
                }
                "move" => {
                    (luck, moves) = (mix(luck), moves + 1);
                    ((moves - 1).to_string(), self.choose(&line, luck))
                }
                "end" => ("end".into(), String::new()),
                _ => continue,
            };
            reach(&moment, &seat, &answer);
            if !answer.is_empty() {
                println!("{answer}");
            }
        }
        reach("exit", &seat, "");
    }

    fn engine(&self) {
        let script = self.get("line").unwrap_or("g1f3/g8f6/f3g1/f6g8");
        let script: Vec<_> = script.split('/').collect();
        let mut ply = 0;
        let mut moves = 0;
        let mut answer = String::new();
        println!("Mock 1.0, a banner");
        for line in io::stdin().lines().map(Result::unwrap) {
            self.note(&line);
            match line.split(' ').next().unwrap() {
                "uci" => {
                    if self.get("at") == Some("uci") {
                        self.misbehave("");
                    }
                    println!("option name Threads type spin default 1 min 1 max 8");
                    println!("option name Hash type spin default 16 min 1 max 64");
                    println!("option name Eval File type string default\r\nuciok\r");
                }
                "isready" => println!("readyok"),
                "ucinewgame" => moves = 0,
                "position" => ply = between(&line, "moves", &[]).matches(' ').count(),
                "go" => {
                    answer = format!("bestmove {}", script[ply % script.len()]);
                    let is_due = self.get("at").unwrap_or("0") == moves.to_string();
                    moves += 1;
                    if line == "go infinite" || is_due && self.get("do") == Some("ponder") {
                        continue;
                    }
                    if is_due {
                        self.misbehave(&answer);
                    }
                    println!("info depth 1 score cp {} nodes 7", self.get("score").unwrap_or("0"));
                    println!("{answer} ponder a2a3");
                }
                "stop" => println!("{answer}"),
                "quit" => return,
                _ => {}
            }
        }
    }

    /// `bytes=N` pads the reply to that length.
    fn choose(&self, line: &str, luck: u64) -> String {
        let legal: Vec<_> = between(line, r#""legal":["#, &[']']).split(r#"",""#).collect();
        let index = match self.get("play") {
            Some("first") => 0,
            Some("last") => legal.len() - 1,
            Some("unseeded") => RandomState::new().hash_one(0) as usize,
            _ => luck as usize,
        };
        let reply = format!(r#"{{"move":"{}""#, legal[index % legal.len()].trim_matches('"'));
        // `say=` adds fields to the reply, with a ` for each quote.
        let reply = reply
            + &self.get("say").map_or(String::new(), |say| format!(",{}", say.replace('`', "\"")));
        let bytes = self.get("bytes").map_or(0, |bytes| bytes.parse::<usize>().unwrap());
        format!("{reply}{}}}", " ".repeat(bytes.saturating_sub(reply.len() + 1)))
    }

    fn solution(&self) {
        let input = io::read_to_string(io::stdin()).unwrap();
        if self.get("at").is_none_or(|at| at == input) {
            self.misbehave("");
        }
        eprintln!("Score = 900");
        let strength: i64 = self.get("strength").unwrap().parse().unwrap();
        print!("{}", strength * input.parse::<i64>().unwrap());
    }

    fn referee(&self) {
        let number = |key| self.get(key).map_or(0, |text| text.parse::<u64>().unwrap());
        let (deal, seed) = (number("deal"), number("seed"));
        let scale = io::read_to_string(io::stdin()).unwrap().trim().parse().unwrap_or(1);
        let answer = self.get("answer").map(|path| fs::read_to_string(path).unwrap());
        let commands = ["agent", "first", "second", "third", "fourth"].map(|key| self.get(key));
        if let Some(path) = self.get("table") {
            let names =
                commands.into_iter().flatten().map(|command| command.rsplit(' ').next().unwrap());
            let key = format!("{} {}\t", deal % number("deals"), Vec::from_iter(names).join(" "));
            let table = fs::read_to_string(path).unwrap();
            return println!("{}", table.lines().find_map(|line| line.strip_prefix(&key)).unwrap());
        }
        let strengths: Vec<i64> = commands
            .into_iter()
            .flatten()
            .chain(answer.as_deref())
            .map(|command| command.rsplit(' ').next().unwrap().parse().unwrap_or(0))
            .collect();
        let scores: Vec<_> = (0..strengths.len())
            .map(|seat| {
                scale
                    * (strengths[seat] + (mix(seed + seat as u64) % 10) as i64 * seed.min(1) as i64)
            })
            .collect();
        if self.get("at").is_none_or(|at| at == deal.to_string())
            && self.get("for").is_none_or(|strength| strength == strengths[0].to_string())
        {
            self.misbehave("");
        }
        if let Some(text) = self.get("mutter") {
            eprintln!("{text}");
        }
        if let Some(text) = self.get("say") {
            return println!("{}", text.replace('`', "\"").replace(';', "\n"));
        }
        // A negative strength stands for an agent that fails.
        let failed: Vec<_> = strengths.iter().map(|&strength| u8::from(strength < 0)).collect();
        println!("playing deal {deal}");
        match self.get("as").unwrap_or("scores") {
            "scores" => {
                let faults = failed.iter().map(|&failed| ["null", r#""timeout""#][failed as usize]);
                let faults = faults.collect::<Vec<_>>().join(",");
                println!(r#"{{"scores":{scores:?},"faults":[{faults}]}}"#);
            }
            "metrics" => {
                let late =
                    ["", r#","late":0.5"#, r#","=early":true,"score":7"#][deal.min(8) as usize / 4];
                println!(
                    r#"{{"scores":{scores:?},"trace":"{seed}","metrics":{{"depth":{deal}{late}}}}}"#
                );
            }
            "ranks" => {
                let ahead_of = |own| scores.iter().filter(|&other| other > own).count();
                let ranks: Vec<_> = scores.iter().map(ahead_of).collect();
                println!(r#"{{"ranks":{ranks:?},"errors":{failed:?}}}"#);
            }
            "integers" => {
                scores.iter().for_each(|score| println!("{score}"));
                println!("seed={seed}");
            }
            "stdout" => println!("Score = {}", scores[0]),
            "stderr" => eprintln!("Score = {}", scores[0]),
            form => panic!("unknown form {form}"),
        }
    }
}
