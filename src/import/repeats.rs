//! Games that would count twice: in a copy of a file, in a second file, or from the other side.
//! Such a copy may come anywhere, so these checks follow the games of all files.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Role::*;
use super::question::joined;
use super::words::shown;
use super::{Answer, Asked, GameLabels, Importer, Reading, RowGame, question};
use crate::base::notice::ImportNotice;
use crate::model::Seating;

/// Files of fewer rows may be alike by chance.
const ROWS_OF_A_COPY: usize = 10;
/// The most different games, and solo deals, that are followed.
const GAMES_FOLLOWED: usize = 3_000;
const DEALS_FOLLOWED: usize = 500_000;

#[derive(Default)]
pub struct SeenGames {
    /// Each file's name, a hash of the labels from its path, and a byte for each of its rows.
    files: Vec<(String, u64, Vec<u8>)>,
    /// By a hash of an agent, a deal and its labels: the first file that has it, and a score there.
    scores: FxHashMap<u64, (usize, f64)>,
    /// By a hash of all that a game says but its seats: its agents, and its count from each side.
    sides: FxHashMap<u64, ([u16; 2], [u32; 2])>,
    /// Of many games, only those are followed whose hash starts with so many zeros.
    zeros: u32,
    /// The games from each side, each as a short hash of its agents and a byte of that one.
    order: [Vec<(u16, u8)>; 2],
}

/// How a table's games could be there twice.
pub enum GameKeys {
    /// From the other side. Each row has a hash of the labels that its copy would share.
    Sides(Vec<u64>),
    /// As an agent's solo deal that another file has.
    Deals,
    None,
}

impl GameKeys {
    pub fn new(reading: &Reading, files: usize) -> Self {
        let are_replays = reading.table.options.ignored.contains(&"file".into());
        if reading.is_own() || reading.is_pgn() || reading.has(Match) {
            Self::None
        } else if reading.is_duel() {
            let labels =
                [reading.of(&[Deal, Task, Run, Step, Moves]), Vec::from_iter(reading.game_id())];
            Self::Sides(reading.table.groups(&labels.concat()).0)
        } else if files > 1 && !are_replays && !reading.is_seated() {
            Self::Deals
        } else {
            Self::None
        }
    }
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
        let labels = FxBuildHasher.hash_one((
            &table.file.fields,
            agent,
            table.headed("file").and(Some(&file)),
        ));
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
    /// Asks about an agent that has one deal in two files, with different scores.
    #[inline]
    pub fn see(
        &mut self,
        reading: &Reading,
        keys: &GameKeys,
        game: &RowGame,
        labels: GameLabels,
    ) -> Asked<()> {
        let Some(result) = &game.result else { return Ok(()) };
        match (keys, &result.seats[..], game.seats[0]) {
            (GameKeys::Sides(shared), seats @ [one, other], first) => {
                let low = usize::from(one.agent > other.agent);
                let agents = [seats[low].agent, seats[1 - low].agent];
                // The hash mixes low bits best, and round numbers differ only in their high ones.
                let [own, other] = [low, 1 - low].map(|at| seats[at].score.to_bits().swap_bytes());
                let starter = if reading.has(Starter) { low } else { 0 };
                let key = FxBuildHasher.hash_one((
                    agents,
                    own,
                    other,
                    game.times,
                    starter,
                    shared[first.row],
                ));
                self.order[low ^ first.place]
                    .push((FxBuildHasher.hash_one(agents) as u16, key as u8));
                if key.leading_zeros() >= self.zeros {
                    self.sides.entry(key).or_insert((agents, [0; 2])).1[low ^ first.place] += 1;
                }
                if self.sides.len() > GAMES_FOLLOWED {
                    self.zeros += 1;
                    self.sides.retain(|key, _| key.leading_zeros() >= self.zeros);
                }
            }
            (GameKeys::Deals, [seat], first) if result.deal.is_some() => {
                let (step, here) =
                    (labels.step.map(f64::to_bits), (self.files.len() - 1, seat.score));
                let key = FxBuildHasher.hash_one((
                    seat.agent,
                    result.deal,
                    labels.task,
                    labels.run,
                    step,
                ));
                let (file, score) = self.scores.get(&key).copied().unwrap_or(here);
                self.scores
                    .extend((self.scores.len() < DEALS_FOLLOWED).then_some((key, (file, score))));
                if file != here.0 && score.total_cmp(&here.1).is_ne() {
                    let (deal, other) = (shown(reading.cell(Deal, first.row)), &self.files[file].0);
                    return Err(question!(
                        "this agent has another score on deal {deal} in {other}"
                    )
                    .or([Agent, Run, Task].map(|role| reading.join(role, "file")))
                    .or([Answer::new(
                        "--ignore",
                        "file",
                        "they are replays of the deal",
                    )]));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// At the end of a file, asks if every game has appeared again from the other side.
    pub fn finish(&mut self, reading: &Reading) -> Asked<()> {
        let mut pairings = FxHashMap::<_, f64>::default();
        for (agents, [one, other]) in self.sides.values() {
            *pairings.entry(agents).or_default() += f64::from(one + other);
        }
        // The stronger of two may well win from either seat, so a likeness has to be beyond chance.
        // This is the squared difference between the two sides' counts, and what chance would give.
        let (mut found, mut by_chance) = (0.0, 0.0);
        for (agents, [one, other]) in self.sides.values() {
            let all = f64::from(one + other);
            found += f64::from(one.abs_diff(*other)).powi(2);
            by_chance += all * (1.0 - all / pairings[agents]);
        }
        let leeway = if reading.game_id().is_some() { 6.0 } else { 20.0 };
        if reading.is_duel() && !self.sides.is_empty() && leeway * found <= by_chance {
            // The evidence is each further result of a pairing; or each change of result, if both
            // sides have them in one order.
            self.order.iter_mut().for_each(|side| side.sort_by_key(|game| game.0));
            let [one, other] = &self.order;
            let changes = one.array_windows().filter(|[a, b]| a.0 == b.0 && a.1 != b.1);
            let surprises =
                if one == other { changes.count() } else { self.sides.len() - pairings.len() };
            let is_odd = surprises >= if reading.has(Score) { 3 } else { 6 };
            let is_paired = reading.seats.seating() == Seating::InOrder && reading.has(Deal);
            if is_odd && !is_paired || reading.seats.is_opposed() || reading.has_any(&[Wins, Games])
            {
                let once = Answer::new(
                    "--where",
                    joined(&reading[Agent], " < "),
                    "each game is listed twice",
                );
                let question =
                    question!("every game seems to be listed twice, once from each side");
                return Err(question.or([once, Answer::row_is_game()]));
            }
        }
        // Each player may have a file of its own games.
        if !reading.seats.is_opposed() {
            (self.sides, self.zeros, self.order) = Default::default();
        }
        Ok(())
    }
}
