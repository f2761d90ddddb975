//! Games that are listed twice, once from each side. The two rows may be far apart, or in two files.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Role::*;
use super::question::joined;
use super::{Answer, Asked, GameLabels, Reading, RowGame, TextColumn, question};
use crate::model::{AgentId, Seating};

const PAIRS_FOLLOWED: usize = 500;

/// For two agents, the games that list each first, as hashes of all but the seats.
#[derive(Default)]
pub struct GamesBySide(FxHashMap<[AgentId; 2], [Vec<u16>; 2]>);

impl GamesBySide {
    /// Notes a game, which has an `id` if a column numbers the games.
    #[inline]
    pub fn add(
        &mut self,
        reading: &Reading,
        id: Option<&TextColumn>,
        game: &RowGame,
        labels: GameLabels,
    ) {
        let is_followed =
            reading.is_duel() && !(reading.is_own() || reading.is_pgn() || reading.has(Match));
        let Some(result) = game.result.as_ref().filter(|_| is_followed) else { return };
        let low = usize::from(result.seats[0].agent > result.seats[1].agent);
        let (seats, first) = ([low, 1 - low].map(|at| result.seats[at]), game.seats[0]);
        let agents = seats.map(|seat| seat.agent);
        if self.0.len() < PAIRS_FOLLOWED || self.0.contains_key(&agents) {
            // The hash mixes low bits best, and round numbers differ only in their high ones.
            let scores = seats.map(|own| own.score.to_bits().swap_bytes());
            let (id, starter) =
                (id.map(|id| id.cell(first.row)), reading.has(Starter).then_some(low));
            let details = (labels.setting(), result.deal, result.moves, game.times);
            let key = FxBuildHasher.hash_one((scores, details, starter, id));
            self.0.entry(agents).or_default()[low ^ first.place].push(key as u16);
        }
    }

    /// At the end of a file, asks if every game has appeared again from the other side.
    pub fn check(&mut self, reading: &Reading) -> Asked<()> {
        // The stronger of two may well win from either seat, so a likeness has to be beyond chance.
        // This is the squared difference between the two sides' counts, and what chance would give.
        let (mut found, mut by_chance, mut surprises) = (0.0, 0.0, 0);
        for [one, other] in self.0.values() {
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
        let are_alike = reading.is_duel() && !self.0.is_empty() && leeway * found <= by_chance;
        let is_paired = reading.seats.seating() == Seating::InOrder && reading.has(Deal);
        let is_odd = !is_paired && surprises >= if reading.has(Score) { 3 } else { 6 };
        if are_alike && (is_odd || reading.seats.is_opposed() || reading.has_any(&[Wins, Games])) {
            let once =
                Answer::new("--where", joined(&reading[Agent], " < "), "each game is listed twice");
            let question = question!("every game seems to be listed twice, once from each side");
            return Err(question.or([once, Answer::row_is_game()]));
        }
        // Each player may have a file of its own games.
        self.0.retain(|_, _| reading.seats.is_opposed());
        Ok(())
    }
}
