//! Games that would count twice: in a copy of a file, in a second file, or from the other side.
//! Such a copy may come anywhere, so these checks follow the games of all files.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Role::*;
use super::moments::Moments;
use super::question::joined;
use super::words::shown;
use super::{Answer, Asked, GameLabels, Importer, Reading, RowGame, TextColumn, question};
use crate::base::notice::ImportNotice;
use crate::model::{AgentId, Seating};

/// Files of fewer rows may be alike by chance.
const ROWS_OF_A_COPY: usize = 10;
/// The most pairs of opponents, and solo deals, that are followed.
const PAIRS_FOLLOWED: usize = 500;
const DEALS_FOLLOWED: usize = 500_000;

#[derive(Default)]
pub struct SeenGames {
    /// Each file's name, a hash of the labels from its path, and a byte for each of its rows.
    files: Vec<(String, u64, Vec<u8>)>,
    /// By a hash of an agent, a deal and its labels: the first file that has it, and a score there.
    scores: FxHashMap<u64, (usize, f64)>,
    /// By a hash of an agent and its labels: its scores that have no deal, in this file and in
    /// the first that had any.
    moments: FxHashMap<u64, Moments>,
    first_moments: FxHashMap<u64, (usize, Moments)>,
    pub compares_files: bool,
    /// For two agents, the games that list each first, as hashes of all but the seats.
    sides: FxHashMap<[AgentId; 2], [Vec<u16>; 2]>,
}

/// The readings of files that give one agent unlike scores.
fn by_file(reading: &Reading, together: &str) -> [Answer; 4] {
    let [agent, run, task] = [Agent, Run, Task].map(|role| reading.join(role, "file"));
    [agent, run, task, Answer::new("--ignore", "file", together)]
}

/// Whether a list is two copies of an irregular one, in turn or item by item. Returns the period at
/// which originals and copies take turns.
pub fn twice<T: Eq + Copy>(items: &[T]) -> Option<usize> {
    // Many items differ from both their neighbours, and no pattern repeats.
    let is_irregular = |items: &[T]| {
        let is_periodic = |period: usize| items[period..] == items[..items.len() - period];
        let lone = items.chunk_by(T::eq).filter(|same| same.len() == 1).count();
        lone >= 8 && !(1..=1_000.min(items.len() / 2)).any(is_periodic)
    };
    let (first, second) = items.split_at(items.len() / 2);
    let is_doubled = items.chunks(2).all(|pair| pair.get(1) == pair.first())
        && is_irregular(&Vec::from_iter(items.iter().copied().step_by(2)));
    (first == second && is_irregular(first)).then_some(first.len()).or(is_doubled.then_some(1))
}

impl Importer {
    /// Takes a file's next rows, and says whether it is a copy of an earlier file. Refuses one that
    /// only starts as another does, as a log does with its older copy.
    pub(super) fn is_copy(&mut self, reading: &Reading, rows: Range<usize>) -> Asked<bool> {
        let (table, files, is_first) = (reading.table, &mut self.seen.files, rows.start == 0);
        let (file, is_unnamed) = (table.file.name(), !reading.has(Agent));
        if let Some(clash) = table.file.clash.as_deref().filter(|_| is_unnamed && reading.is_long())
        {
            return Err(clash.clone());
        }
        let agent = (is_unnamed && reading.is_long()).then_some(&table.file.agent);
        let path = table.headed("file").and(Some(&file));
        let labels = FxBuildHasher.hash_one((&table.file.fields, agent, path));
        files.extend(is_first.then(|| (file.clone(), labels, Vec::new())));
        let Some(((.., own), others)) = files.split_last_mut() else { return Ok(false) };
        own.extend(table.copies().0[rows].iter().map(|&key| (key >> 56) as u8));
        if !is_first && table.is_last && twice(own).is_some() {
            return Err(question!("every row is there twice; remove the copies"));
        }
        for (earlier, _, other) in others.iter().filter(|other| is_first && other.1 == labels) {
            let shared = &other[..other.len().min(own.len())];
            if shared.len() < ROWS_OF_A_COPY || !own.starts_with(shared) {
                continue;
            } else if other == own && table.is_last {
                self.notices.push(ImportNotice::CopiedFile { file, earlier: earlier.clone() });
                return Ok(true);
            } else if FxHashSet::from_iter(shared).len() > 3 {
                return Err(question!(
                    "it starts with the same games as {earlier}; leave out the shorter file"
                ));
            }
        }
        Ok(false)
    }
}

impl SeenGames {
    /// Notes a game, which has an `id` if a column numbers the games. Asks about an agent that has
    /// one deal in two files, with different scores.
    #[inline]
    pub fn see(
        &mut self,
        reading: &Reading,
        id: Option<&TextColumn>,
        game: &RowGame,
        labels: GameLabels,
    ) -> Asked<()> {
        let is_followed = !(reading.is_own() || reading.is_pgn() || reading.has(Match));
        let Some(result) = game.result.as_ref().filter(|_| is_followed) else { return Ok(()) };
        // The hash mixes low bits best, and round numbers differ only in their high ones.
        let (bits, first) = (|number: f64| number.to_bits().swap_bytes(), game.seats[0]);
        let labels = (result.deal, labels.task, labels.run, labels.step.map(bits));
        if let [one, other] = result.seats[..]
            && reading.is_duel()
        {
            let low = usize::from(one.agent > other.agent);
            let seats = [low, 1 - low].map(|at| result.seats[at]);
            let agents = seats.map(|seat| seat.agent);
            if self.sides.len() < PAIRS_FOLLOWED || self.sides.contains_key(&agents) {
                let (scores, id) =
                    (seats.map(|own| bits(own.score)), id.map(|id| id.cell(first.row)));
                let starter = reading.has(Starter).then_some(low);
                let key =
                    FxBuildHasher.hash_one((scores, labels, starter, id, game.times, result.moves));
                self.sides.entry(agents).or_default()[low ^ first.place].push(key as u16);
            }
        } else if let [seat] = result.seats[..]
            && self.compares_files
        {
            let key = FxBuildHasher.hash_one((seat.agent, labels));
            if result.deal.is_none() {
                // The files that a pattern gives one name are meant to be one agent's.
                let is_named = reading.one(Agent).is_some_and(|own| own.place.is_some());
                if is_named && !result.is_forfeit() && self.moments.len() < DEALS_FOLLOWED {
                    self.moments.entry(key).or_default().add(seat.score);
                }
                return Ok(());
            }
            let here = self.files.len() - 1;
            let (file, score) = self.scores.get(&key).copied().unwrap_or((here, seat.score));
            self.scores
                .extend((self.scores.len() < DEALS_FOLLOWED).then_some((key, (file, score))));
            if file != here && score.total_cmp(&seat.score).is_ne() {
                let (deal, other) = (shown(reading.cell(Deal, first.row)), &self.files[file].0);
                let question = question!("this agent has another score on deal {deal} in {other}");
                return Err(question.or(by_file(reading, "they are replays of the deal")));
            }
        }
        Ok(())
    }

    /// At the end of a file, asks if an agent has scored quite otherwise in an earlier one.
    pub fn finish(&mut self, reading: &Reading) -> Asked<()> {
        for (key, own) in self.moments.drain() {
            let here = (self.files.len() - 1, own);
            let (file, first) = self.first_moments.get(&key).copied().unwrap_or(here);
            if own.is_far_from(first) {
                let other = &self.files[file].0;
                let question = question!("an agent of this name scores quite otherwise in {other}");
                return Err(question.or(by_file(reading, "the files hold one agent's games")));
            } else if self.first_moments.len() < DEALS_FOLLOWED {
                self.first_moments.entry(key).or_insert(here);
            }
        }
        self.check_sides(reading)
    }

    /// Asks if every game has appeared again from the other side.
    fn check_sides(&mut self, reading: &Reading) -> Asked<()> {
        // The stronger of two may well win from either seat, so a likeness has to be beyond chance.
        // This is the squared difference between the two sides' counts, and what chance would give.
        let (mut found, mut by_chance, mut surprises) = (0.0, 0.0, 0);
        for [one, other] in self.sides.values() {
            let mut counts = FxHashMap::<_, [f64; 2]>::default();
            one.iter().for_each(|key| counts.entry(key).or_default()[0] += 1.0);
            other.iter().for_each(|key| counts.entry(key).or_default()[1] += 1.0);
            for [own, mirrored] in counts.values() {
                found += (own - mirrored).powi(2);
                by_chance +=
                    (own + mirrored) * (1.0 - (own + mirrored) / (one.len() + other.len()) as f64);
            }
            // Each further result is evidence; or each change of result, if both have one order.
            surprises +=
                if one == other { one.chunk_by(u16::eq).count() } else { counts.len() } - 1;
        }
        let leeway = if reading.game_id().is_some() { 6.0 } else { 20.0 };
        let are_alike = reading.is_duel() && !self.sides.is_empty() && leeway * found <= by_chance;
        let is_paired = reading.seats.seating() == Seating::InOrder && reading.has(Deal);
        let is_odd = !is_paired && surprises >= if reading.has(Score) { 3 } else { 6 };
        if are_alike && (is_odd || reading.seats.is_opposed() || reading.has_any(&[Wins, Games])) {
            let once =
                Answer::new("--where", joined(&reading[Agent], " < "), "each game is listed twice");
            let question = question!("every game seems to be listed twice, once from each side");
            return Err(question.or([once, Answer::row_is_game()]));
        }
        // Each player may have a file of its own games.
        self.sides.retain(|_, _| reading.seats.is_opposed());
        Ok(())
    }
}
