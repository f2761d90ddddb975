//! Ending a game of chess early, when the engines' scores say how it will end.

use crate::config::{Config, DrawRule, ResignRule};
use crate::model::scoring::{DRAW, LOSS, WIN};

#[derive(Default)]
pub struct Adjudicator {
    resign: Option<ResignRule>,
    draw: Option<DrawRule>,
    /// By seat, its moves in a row with a score past that for resigning.
    behind: [u32; 2],
    ahead: [u32; 2],
    /// The half-moves in a row with a level score.
    level: u32,
}

impl Adjudicator {
    pub fn new(config: &Config) -> Option<Self> {
        let adjudicator = Self { resign: config.resign, draw: config.draw, ..Self::default() };
        (config.resign.is_some() || config.draw.is_some()).then_some(adjudicator)
    }

    /// Takes a move's score, if its player gave one, and the position after it. Returns each
    /// seat's points if the game is decided.
    pub fn see(&mut self, seat: usize, centipawns: Option<i32>, fen: &str) -> Option<[f64; 2]> {
        let resigns = self.resigns(seat, centipawns);
        let is_drawn = self.is_drawn(centipawns, fen);
        match seat {
            0 if resigns => Some([LOSS, WIN]),
            _ if resigns => Some([WIN, LOSS]),
            _ => is_drawn.then_some([DRAW; 2]),
        }
    }

    fn resigns(&mut self, seat: usize, centipawns: Option<i32>) -> bool {
        let Some(ResignRule { moves, score, both }) = self.resign else { return false };
        extend(&mut self.behind[seat], centipawns.is_some_and(|own| own <= -(score as i32)));
        extend(&mut self.ahead[seat], centipawns.is_some_and(|own| own >= score as i32));
        self.behind[seat] >= moves && (!both || self.ahead[1 - seat] >= moves)
    }

    fn is_drawn(&mut self, centipawns: Option<i32>, fen: &str) -> bool {
        let Some(DrawRule { after, moves, score }) = self.draw else { return false };
        let counter = |field| fen.split(' ').nth(field).and_then(|count| count.parse::<u32>().ok());
        let is_progress = counter(4) == Some(0);
        if is_progress {
            self.level = 0;
        }
        extend(&mut self.level, centipawns.is_some_and(|own| own.unsigned_abs() <= score));
        self.level >= 2 * moves && counter(5) > Some(after)
    }
}

fn extend(streak: &mut u32, goes_on: bool) {
    *streak = if goes_on { *streak + 1 } else { 0 };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The half-move, from 1, at which the game is decided. `pawn_move` is one such half-move.
    fn ruling(config: &Config, scores: &[i32], pawn_move: usize) -> Option<(usize, [f64; 2])> {
        let mut adjudicator = Adjudicator::new(config).unwrap();
        scores.iter().zip(1..).find_map(|(&score, ply)| {
            let fen = format!("- - - - {} {}", u8::from(ply != pawn_move), ply / 2 + 1);
            Some((ply, adjudicator.see((ply - 1) % 2, Some(score), &fen)?))
        })
    }

    #[test]
    fn an_engine_resigns_after_a_streak_of_its_own_scores() {
        let resign = ResignRule { moves: 2, score: 600, both: false };
        let mut config = Config { resign: Some(resign), ..Config::default() };
        let scores = [0, -600, 0, -599, 0, -600, 600, -900, 700, -900];
        assert_eq!(ruling(&config, &scores, 0), Some((8, [WIN, LOSS])));
        config.resign = Some(ResignRule { both: true, ..resign });
        assert_eq!(ruling(&config, &scores, 0), Some((10, [WIN, LOSS])));
        assert_eq!(ruling(&config, &[-700; 9], 0), None);
    }

    #[test]
    fn a_draw_waits_for_its_move_and_starts_again_after_a_pawn_move() {
        let draw = DrawRule { after: 3, moves: 2, score: 20 };
        let config = Config { draw: Some(draw), ..Config::default() };
        assert_eq!(ruling(&config, &[-20; 12], 0), Some((6, [DRAW; 2])));
        assert_eq!(ruling(&config, &[20; 12], 5), Some((8, [DRAW; 2])));
        assert_eq!(ruling(&config, &[21; 12], 0), None);
    }
}
