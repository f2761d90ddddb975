//! Games that would count twice: in a copy of a file, in a second file, or from the other side.
//! Such a copy may come anywhere, so these checks follow all the games.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::table::{RowGame, RowReader, TableRow};
use super::words::shown;
use super::{Answer, Asked, GameLabels, Role, question};
use crate::model::{GameResult, Seating};

/// Files of fewer rows may be alike by chance.
const ROWS_OF_A_COPY: usize = 10;
/// The most different games, and solo deals, that are followed.
const GAMES_FOLLOWED: usize = 3_000;
const DEALS_FOLLOWED: usize = 500_000;

#[derive(Default)]
pub struct SeenGames {
    /// Each file's name, a hash of the labels from its path, and a byte for each of its first rows.
    files: Vec<(String, u64, Vec<u8>)>,
    /// Whether a solo deal that two files have would be a doubt.
    pub compares_files: bool,
    /// By a hash of an agent, a deal and its labels: the first file that has it, and a score there.
    scores: FxHashMap<u64, (usize, f64)>,
    /// By a hash of all that a game says but its seats: its agents, and its count from each side.
    sides: FxHashMap<u64, ([u16; 2], [u32; 2])>,
    /// Of many games, only those are followed whose hash starts with so many zeros.
    zeros: u32,
    /// The games from each side, each as a short hash of its agents and a byte of that one.
    order: [Vec<(u16, u8)>; 2],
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

impl SeenGames {
    /// Starts a file with these first `rows`. If they are all of it, returns an earlier file that
    /// has the same. Refuses one that starts as another does, as a log does with its older copy.
    pub fn start(
        &mut self,
        file: &str,
        labels: u64,
        rows: &[u8],
        is_whole: bool,
    ) -> Asked<Option<String>> {
        let mut copied = None;
        for (other, _, own) in self.files.iter().filter(|(_, own, _)| *own == labels) {
            let shared = &own[..own.len().min(rows.len())];
            if shared.len() < ROWS_OF_A_COPY || !rows.starts_with(shared) {
                continue;
            } else if own == rows && is_whole {
                copied.get_or_insert(other.clone());
            } else if FxHashSet::from_iter(shared).len() > 3 {
                let fix = "leave out the shorter file";
                return Err(question!("it starts with the same games as {other}; {fix}"));
            }
        }
        self.files.push((file.into(), labels, rows.into()));
        Ok(copied)
    }

    #[inline]
    pub fn see(
        &mut self,
        reader: &RowReader,
        row: &TableRow,
        game: &RowGame,
        labels: GameLabels,
    ) -> Asked<()> {
        let Some(result) = &game.result else { return Ok(()) };
        if let (Some(shared), [one, other]) = (&reader.mirror_columns, &result.seats[..]) {
            let low = usize::from(one.agent > other.agent);
            let agents = [one.agent.min(other.agent), one.agent.max(other.agent)];
            // The hash mixes low bits best, and round numbers differ only in their high ones.
            let [own, other] =
                [low, 1 - low].map(|at| result.seats[at].score.to_bits().swap_bytes());
            let starter = reader.columns.one(Role::Starter).map_or(0, |_| low);
            let game_but_seats = (agents, own, other, game.times, starter, row.group(shared));
            let key = FxBuildHasher.hash_one(game_but_seats);
            let side = low ^ usize::from(game.is_swapped);
            self.order[side].push((FxBuildHasher.hash_one(agents) as u16, key as u8));
            if key.leading_zeros() >= self.zeros {
                let (_, counts) = self.sides.entry(key).or_insert((agents, [0; 2]));
                counts[side] += 1;
            }
            if self.sides.len() > GAMES_FOLLOWED {
                self.zeros += 1;
                self.sides.retain(|key, _| key.leading_zeros() >= self.zeros);
            }
        } else if self.compares_files && result.is_solo() && result.deal.is_some() {
            self.compare_files(reader, row, result, labels)?;
        }
        Ok(())
    }

    /// Asks about an agent that has one deal in two files, with different scores.
    fn compare_files(
        &mut self,
        reader: &RowReader,
        row: &TableRow,
        result: &GameResult,
        labels: GameLabels,
    ) -> Asked<()> {
        let (columns, seat, step) =
            (&reader.columns, result.seats[0], labels.step.map(f64::to_bits));
        let key = FxBuildHasher.hash_one((seat.agent, result.deal, labels.task, labels.run, step));
        let here = (self.files.len() - 1, seat.score);
        let (file, score) = self.scores.get(&key).copied().unwrap_or(here);
        self.scores.extend((self.scores.len() < DEALS_FOLLOWED).then_some((key, (file, score))));
        if file == here.0 || score.total_cmp(&here.1).is_eq() {
            return Ok(());
        }
        let (deal, other) = (shown(row.of(&columns[Role::Deal])), &self.files[file].0);
        let question = question!("this agent has another score on deal {deal} in {other}");
        let question = question
            .or([Role::Agent, Role::Run, Role::Task].map(|role| columns.join(role, "file")));
        Err(question.or([Answer::new("--ignore", "file", "they are replays of the deal")]))
    }

    /// At the end of a file, asks if every game has appeared again from the other side.
    pub fn check_sides(&mut self, reader: &RowReader) -> Asked<()> {
        let columns = &reader.columns;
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
        let leeway = if columns.game_id().is_some() { 6.0 } else { 20.0 };
        let is_mirrored = !self.sides.is_empty() && leeway * found <= by_chance;
        // The evidence is each further result of a pairing; or each change of result, if both sides
        // have them in one order.
        let mut surprises = self.sides.len() - pairings.len();
        if is_mirrored {
            self.order.iter_mut().for_each(|side| side.sort_by_key(|game| game.0));
            let [one, other] = &self.order;
            let changes = one.array_windows().filter(|[a, b]| a.0 == b.0 && a.1 != b.1);
            surprises = if one == other { changes.count() } else { surprises };
        }
        let is_odd = surprises >= if columns.has(Role::Score) { 3 } else { 6 };
        let is_paired = columns.seats.seating() == Seating::InOrder && columns.has(Role::Deal);
        let is_sided = columns.seats.is_opposed();
        let has_totals = columns.has(Role::Wins) || columns.has(Role::Games);
        if reader.mirror_columns.is_some()
            && is_mirrored
            && (is_odd && !is_paired || is_sided || has_totals)
        {
            let order = columns.headings(&columns[Role::Agent], " < ");
            let once = Answer::new("--where", order, "each game is listed twice");
            let question = question!("every game seems to be listed twice, once from each side");
            return Err(question.or([once, Answer::row_is_game()]));
        }
        // Each player may have a file of its own games.
        if !is_sided {
            (self.sides, self.zeros, self.order) = Default::default();
        }
        Ok(())
    }
}
