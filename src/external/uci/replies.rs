//! What an engine prints while it searches.

/// Beyond any score that adjudication can be set to.
const MATE: i32 = 1_000_000;

#[derive(Default)]
pub struct Search {
    pub nodes: u64,
    score: Option<i32>,
    /// A score that the search has only bounded, which serves where there is no exact one.
    bound: Option<i32>,
}

impl Search {
    /// Takes a line, and returns the move if it is the `bestmove`. Other lines are no fault.
    pub fn read(&mut self, line: &[u8]) -> Option<String> {
        let line = String::from_utf8_lossy(line);
        let mut words = line.split_ascii_whitespace();
        match words.next()? {
            "bestmove" => return Some(words.next().unwrap_or_default().into()),
            "info" => self.read_info(words),
            _ => {}
        }
        None
    }

    fn read_info<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        let mut score = None;
        let mut is_bound = false;
        let mut is_best_line = true;
        while let Some(word) = words.next().filter(|&word| word != "string") {
            match word {
                "nodes" => self.nodes = number(words.next()).unwrap_or(self.nodes),
                "multipv" => is_best_line = words.next() == Some("1"),
                "cp" => score = number(words.next()).map(|score: i32| score.clamp(-MATE, MATE)),
                "mate" => score = number(words.next()).map(mate),
                "lowerbound" | "upperbound" => is_bound = true,
                _ => {}
            }
        }
        if score.is_some() && is_best_line {
            *(if is_bound { &mut self.bound } else { &mut self.score }) = score;
        }
    }

    /// The engine's last score for itself.
    pub fn centipawns(&self) -> Option<i32> {
        self.score.or(self.bound)
    }
}

fn number<T: std::str::FromStr>(word: Option<&str>) -> Option<T> {
    word?.parse().ok()
}

fn mate(moves: i32) -> i32 {
    if moves > 0 { MATE } else { -MATE }
}

#[test]
fn the_score_is_the_last_exact_one_of_the_best_line() {
    let mut search = Search::default();
    for (line, centipawns) in [
        ("Engine 1.0 by its authors", None),
        ("info depth 1 score cp 90 lowerbound", Some(90)),
        ("info depth 1 multipv 1 score cp -12 nodes 20 pv e2e4", Some(-12)),
        ("info depth 1 multipv 2 score cp -700 nodes 41 pv g2g4", Some(-12)),
        ("info depth 2 score cp 300 upperbound", Some(-12)),
        ("info string score cp 5 bestmove a2a3", Some(-12)),
        ("info score mate -3", Some(-MATE)),
        ("info\tscore mate 2\r", Some(MATE)),
    ] {
        assert_eq!(search.read(line.as_bytes()), None);
        assert_eq!(search.centipawns(), centipawns, "{line}");
    }
    assert_eq!(search.nodes, 41);
    assert_eq!(search.read(b"bestmove e2e4 ponder e7e5").as_deref(), Some("e2e4"));
}
