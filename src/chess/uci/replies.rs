//! Parsing an engine's `info` and `bestmove` lines.

use crate::model::LEAST_MATE;

/// The eval of a mate, less one for each half-move until it. It is beyond any score that
/// adjudication can be set to.
pub const MATE: f64 = 10_000.0;

#[derive(Default)]
pub struct SearchInfo {
    pub nodes: u64,
    depth: u32,
    score: Option<EngineScore>,
    /// A score that the search has only bounded, which serves where there is no exact one.
    bound: Option<EngineScore>,
}

#[derive(Clone, Copy)]
pub struct EngineScore {
    pub pawns: f64,
    pub depth: u32,
}

impl SearchInfo {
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
                "depth" => self.depth = number(words.next()).unwrap_or(self.depth),
                "cp" => score = number(words.next()).map(pawns),
                "mate" => score = number(words.next()).map(mate),
                "lowerbound" | "upperbound" => is_bound = true,
                _ => {}
            }
        }
        if let Some(pawns) = score.filter(|_| is_best_line) {
            let score = Some(EngineScore { pawns, depth: self.depth });
            *(if is_bound { &mut self.bound } else { &mut self.score }) = score;
        }
    }

    /// The engine's last score for itself.
    pub fn score(&self) -> Option<EngineScore> {
        self.score.or(self.bound)
    }
}

fn number<T: std::str::FromStr>(word: Option<&str>) -> Option<T> {
    word?.parse().ok()
}

fn pawns(centipawns: i32) -> f64 {
    (f64::from(centipawns) / 100.0).clamp(1.0 - LEAST_MATE, LEAST_MATE - 1.0)
}

fn mate(moves: i32) -> f64 {
    let half_moves = 2.0 * f64::from(moves.clamp(-500, 500));
    if moves > 0 { MATE - (half_moves - 1.0) } else { -MATE - half_moves }
}

#[test]
fn the_score_is_the_last_exact_one_of_the_best_line() {
    let mut search = SearchInfo::default();
    for (line, pawns) in [
        ("Engine 1.0 by its authors", None),
        ("info depth 1 score cp 90 lowerbound", Some(0.9)),
        ("info depth 1 multipv 1 score cp -12 nodes 20 pv e2e4", Some(-0.12)),
        ("info depth 1 multipv 2 score cp -700 nodes 41 pv g2g4", Some(-0.12)),
        ("info depth 2 score cp 300 upperbound", Some(-0.12)),
        ("info string score cp 5 bestmove a2a3", Some(-0.12)),
        ("info score mate -3", Some(6.0 - MATE)),
        ("info\tscore mate 2\r", Some(MATE - 3.0)),
    ] {
        assert_eq!(search.read(line.as_bytes()), None);
        assert_eq!(search.score().map(|score| score.pawns), pawns, "{line}");
    }
    assert_eq!(search.nodes, 41);
    assert_eq!(search.read(b"bestmove e2e4 ponder e7e5").as_deref(), Some("e2e4"));
}
