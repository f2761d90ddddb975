//! Several files are one set of games. These checks ask if two of them hold the same games, or give
//! one name to two agents.

use std::ffi::OsStr;
use std::hash::BuildHasher;
use std::path::PathBuf;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Role::*;
use super::variance::ScoresByKind;
use super::words::shown;
use super::{Answer, Asked, GameLabels, Reading, question};
use crate::model::{BySeat, GameResult};

/// Files are compared by their first games. With too few, they may be alike by chance.
const FEWEST_COMPARED: usize = 10;
const MOST_COMPARED: usize = 1_000;
/// Results are too varied to recur by chance where the log of their probability is below minus this.
const SURPRISE: f64 = 12.0;
const DEALS_FOLLOWED: usize = 500_000;

#[derive(Default)]
pub struct FileOverlap {
    earlier: Vec<FileDigest>,
    current: FileDigest,
    /// By a hash of an agent, a deal and its labels: the first file that has it, and a score there.
    deals: FxHashMap<u64, (usize, f64)>,
    /// The solo scores that have no deal, by agent and file.
    scores: ScoresByKind,
    /// The readings in which the files don't hold one agent's games.
    answers: Vec<Answer>,
}

#[derive(Default)]
struct FileDigest {
    path: PathBuf,
    count: usize,
    /// A hash of its first games that doesn't depend on their order.
    sum: u64,
    is_pgn: bool,
    games: Vec<GameHashes>,
    /// Which details it has. Those of two files compare only if this is the same.
    details: [bool; 3],
    /// Whether a column names the agents of its solo games.
    has_names: bool,
}

struct GameHashes {
    /// With their task, run and step.
    players: u32,
    result: u8,
    /// The deal and the moves.
    details: u8,
}

impl FileDigest {
    #[inline]
    fn add(&mut self, game: &GameResult, labels: GameLabels) {
        self.count += 1;
        if self.count > MOST_COMPARED {
            return;
        }
        let mut seats = BySeat::from_iter(game.agents().zip(0..));
        seats.sort_unstable();
        let agents = BySeat::from_iter(seats.iter().map(|seat| seat.0));
        let players = FxBuildHasher.hash_one((agents, labels.setting())) as u32;
        let result = FxBuildHasher.hash_one(game.value(seats[0].1).to_string());
        let details = FxBuildHasher.hash_one((game.deal, game.moves, game.trace.map(|own| own.0)));
        self.sum = self.sum.wrapping_add(result.wrapping_mul(players.into()));
        self.games.push(GameHashes { players, result: result as u8, details: details as u8 });
    }

    /// Whether one file is the start of another, beyond chance, or is the table of a PGN file.
    fn repeats(&self, other: &Self) -> bool {
        let has_other_form = (self.is_pgn, self.details) != (other.is_pgn, other.details);
        let shared = &self.games[..self.games.len().min(other.games.len())];
        let is_same = |(one, two): (&GameHashes, &GameHashes)| {
            (one.players, one.result) == (two.players, two.result)
                && (one.details == two.details || has_other_form)
        };
        if self.is_pgn != other.is_pgn && (self.count, self.sum) == (other.count, other.sum) {
            return self.count > 0;
        } else if shared.len() < FEWEST_COMPARED || !shared.iter().zip(&other.games).all(is_same) {
            return false;
        }
        let mut shares = [0.0_f64; 256];
        shared
            .iter()
            .for_each(|game| shares[usize::from(game.result)] += 1.0 / shared.len() as f64);
        let surprise: f64 = shared.iter().map(|game| -shares[usize::from(game.result)].ln()).sum();
        self.count == other.count || surprise > SURPRISE
    }

    /// If it names just one agent for several games: that agent, and the file's name.
    fn only_agent(&self) -> Option<(u32, &OsStr)> {
        let (first, others) = self.games.split_first()?;
        let is_one = !others.is_empty() && others.iter().all(|game| game.players == first.players);
        (self.has_names && is_one).then_some(first.players).zip(self.path.file_name())
    }
}

impl FileOverlap {
    /// Notes a row's game. Asks about an agent that has one deal in two files, with different scores.
    pub fn add(
        &mut self,
        reading: &Reading,
        row: usize,
        game: &GameResult,
        labels: GameLabels,
    ) -> Asked<()> {
        self.current.add(game, labels);
        if !game.is_solo() || reading.is_own() {
            return Ok(());
        }
        let agent = FxBuildHasher.hash_one((game.seats[0].agent, labels.setting()));
        let (file, score) = (self.earlier.len(), game.seats[0].score);
        // The files that a pattern gives one name are meant to be one agent's.
        self.current.has_names = reading.one(Agent).is_some_and(|own| own.place.is_some());
        if let Some(deal) = game.deal {
            let key = FxBuildHasher.hash_one((agent, deal));
            let first = self.deals.get(&key).copied().unwrap_or((file, score));
            self.deals.extend((self.deals.len() < DEALS_FOLLOWED).then_some((key, first)));
            if first.0 != file && first.1.total_cmp(&score).is_ne() {
                let (deal, other) =
                    (shown(reading.cell(Deal, row)), self.earlier[first.0].path.display());
                let question = question!("this agent has another score on deal {deal} in {other}");
                return Err(question.or(by_file(reading)));
            }
        } else if self.current.has_names && !game.is_forfeit() {
            self.scores.add(agent, file, score, 1.0);
        }
        Ok(())
    }

    /// At the end of a file, asks if it repeats an earlier one.
    pub fn end_file(&mut self, reading: &Reading) -> Asked<()> {
        let details = [Deal, Moves, Trace].map(|role| reading.has(role));
        let (path, is_pgn) = (reading.table.file.path.clone(), reading.is_pgn());
        let file = FileDigest { path, is_pgn, details, ..std::mem::take(&mut self.current) };
        if let Some(other) = self.earlier.iter().find(|other| file.repeats(other)) {
            let shorter = if other.count < file.count { other } else { &file }.path.display();
            let question = question!(
                "it has the same games as {}; leave out the shorter file",
                other.path.display()
            );
            return Err(question.or([
                Answer::new(
                    "--where",
                    format!("file != {shorter}"),
                    format!("{shorter} is a copy"),
                ),
                Answer::new("--ignore", "file", "they are alike by chance"),
            ]));
        }
        self.earlier.push(file);
        self.answers = by_file(reading).into();
        Ok(())
    }

    /// After the last file, asks if one name may stand for another agent or run in each.
    pub fn check_names(&self) -> Asked<()> {
        let (mut met, mut only) =
            (FxHashSet::default(), self.earlier.iter().filter_map(FileDigest::only_agent));
        let question = if self.scores.differ(1e-3) {
            question!("an agent of one name scores quite otherwise from file to file")
        } else if only.any(|agent| !met.insert(agent)) {
            question!("files of one name, in several folders, each hold one agent of the same name")
        } else {
            return Ok(());
        };
        Err(question.or(self.answers.clone()))
    }
}

fn by_file(reading: &Reading) -> [Answer; 4] {
    let [agent, run, task] = [Agent, Run, Task].map(|role| reading.join(role, "file"));
    [agent, run, task, Answer::new("--ignore", "file", "the files hold one agent's games")]
}
