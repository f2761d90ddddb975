//! The mock as a host. An agent's text is its strength.
//!
//! `seats=N` and `payoffs=yes` describe its game, and with `timeless=yes` it tells no times. Its
//! fault comes at `at=start`, at `at=N`, the process's game N, or `with=STRENGTH` at the table;
//! `error=yes` makes that an error reply. With `stubborn=yes` it keeps its first agents. With
//! `twice=MS` it follows every third result with a wrong one after that time, and `ids=yes` has
//! it repeat each game's id. With `flight=N` it takes N games at once, and answers the newest first.

use std::io;

use super::{Mock, between, mix};

impl Mock {
    pub fn host(&self) {
        let mut agents = String::new();
        let mut games = 0;
        let (sender, lines) = std::sync::mpsc::channel();
        let mut direct =
            self.get("flight").is_none().then(|| io::stdin().lines().map(Result::unwrap));
        if direct.is_none() {
            std::thread::spawn(move || {
                io::stdin().lines().try_for_each(|line| sender.send(line.unwrap()))
            });
        }
        let mut waiting = Vec::new();
        let mut next = || match &mut direct {
            Some(direct) => direct.next(),
            None => {
                waiting.extend(lines.try_iter());
                waiting.pop().or_else(|| lines.recv().ok())
            }
        };
        while let Some(line) = next() {
            self.note(&line);
            if line.contains(r#""type":"game""#) {
                self.hosted_game(&line, &agents, games);
                games += 1;
                continue;
            }
            if agents.is_empty() || self.get("stubborn").is_none() {
                agents = between(&line, r#""agents":{"#, &['}']).into();
            }
            if self.get("at") == Some("start") {
                self.misbehave("");
            }
            let seats = self.get("seats").unwrap_or("2");
            let rank_by = self.get("payoffs").map_or("", |_| r#","rank_by":"score""#);
            let flight =
                self.get("flight").map_or(String::new(), |most| format!(r#","in_flight":{most}"#));
            println!(r#"{{"ready":true,"seats":{seats},"obeys":["openings"]{rank_by}{flight}}}"#);
        }
    }

    fn hosted_game(&self, line: &str, agents: &str, games: u64) {
        let seed: u64 = between(line, r#""seed":"#, &[',']).parse().unwrap();
        let names = between(line, r#""agents":["#, &[']']).split(',');
        let texts: Vec<_> =
            names.map(|name| between(agents, &format!("{name}:\""), &['"'])).collect();
        if self.get("at") == Some(&games.to_string())
            || texts.contains(&self.get("with").unwrap_or("-"))
        {
            if self.get("error").is_some() {
                return println!(r#"{{"error":"the board caught fire"}}"#);
            }
            self.misbehave("");
        }
        let score =
            |(text, seat): (&&str, u64)| text.parse::<u64>().unwrap() + mix(seed + seat) % 10;
        let scores: Vec<_> = texts.iter().zip(0..).map(score).collect();
        let mut reply = format!(r#""scores":{scores:?},"moves":{}"#, 2 * scores.len());
        if self.get("timeless").is_none() {
            reply += &format!(r#","micros":{:?}"#, vec![100; scores.len()]);
        }
        if line.contains(r#""record":true"#) {
            reply += r#","record":[{"move":"up","picture":"the <board>"},7]"#;
        }
        let id = self.get("ids").map(|_| format!(r#""id":{},"#, between(line, r#""id":"#, &[','])));
        let id = id.unwrap_or_default();
        println!("{{{id}{reply}}}");
        if let Some(delay) = self.get("twice").filter(|_| games % 3 == 1) {
            std::thread::sleep(std::time::Duration::from_millis(delay.parse().unwrap()));
            println!(r#"{{{id}"scores":[77,77]}}"#);
        }
    }
}
