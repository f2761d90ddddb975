//! Heuristic playouts, eight at once.
//!
//! A seat wins if it can, else blocks, and else moves at random, but not under a cell where the
//! other would win. Every step is branch-free arithmetic on arrays, which the compiler vectorises.

use multiversion::multiversion;

use super::{BOARD, BOTTOM, CELLS, COLUMNS, DIRECTIONS, STRIDE, State};
use crate::Rng;

pub const LANES: usize = 8;

/// The cells that would complete a line of `pieces`, taken or not.
#[inline(always)]
fn threats(pieces: u64) -> u64 {
    let mut cells = pieces << 1 & pieces << 2 & pieces << 3;
    for &step in &DIRECTIONS[1..] {
        let two_before = pieces << step & pieces << (2 * step);
        let two_after = pieces >> step & pieces >> (2 * step);
        cells |= two_before & (pieces << (3 * step) | pieces >> step);
        cells |= two_after & (pieces >> (3 * step) | pieces << step);
    }
    cells & BOARD
}

/// Those of `cells` that are `wanted`, or all of them if none is.
#[inline(always)]
fn prefer(cells: u64, wanted: u64) -> u64 {
    if cells & wanted == 0 { cells } else { cells & wanted }
}

/// Steps a xorshift generator, and returns the cells from a random column on.
#[inline(always)]
fn from_a_random_column(random: &mut u64) -> u64 {
    *random ^= *random << 7;
    *random ^= *random >> 9;
    let column = ((*random & 0xffff) * COLUMNS as u64) >> 16;
    u64::MAX << (column * STRIDE as u64)
}

/// The points of the seat to move in `count` playouts, which is at most [`LANES`], of a live game.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn playouts(start: &State, count: usize, rng: &mut Rng) -> f64 {
    let mut random: [u64; LANES] = std::array::from_fn(|_| rng.word() | 1);
    let mut taken = [start.mover | start.waiter; LANES];
    let mut mover = [start.mover; LANES];
    let mut own_threats = [threats(start.mover); LANES];
    let mut other_threats = [threats(start.waiter); LANES];
    let mut live: [u64; LANES] = std::array::from_fn(|lane| u64::from(lane < count));
    // The wins less the losses of the seat that moves first.
    let mut lead = 0;
    let mut sign = 1;
    for _ in start.plies..CELLS {
        let mut wins = 0;
        let mut left = 0;
        for lane in 0..LANES {
            let open = (taken[lane] + BOTTOM) & BOARD;
            let win = live[lane] & u64::from(open & own_threats[lane] != 0);
            live[lane] ^= win;
            wins += win;
            left |= live[lane];
            let careful = prefer(prefer(open, other_threats[lane]), !(other_threats[lane] >> 1));
            let drawn = prefer(careful, from_a_random_column(&mut random[lane]));
            let piece = drawn & drawn.wrapping_neg();
            own_threats[lane] = other_threats[lane];
            other_threats[lane] = threats(mover[lane] | piece);
            mover[lane] ^= taken[lane];
            taken[lane] |= piece;
        }
        lead += sign * wins as i64;
        sign = -sign;
        if left == 0 {
            break;
        }
    }
    (count as i64 + lead) as f64 / 2.0
}

#[cfg(test)]
mod tests {
    use super::super::{Connect4, has_line};
    use super::*;
    use crate::{Game, tokens};

    fn after(columns: &[u8]) -> State {
        let mut state = State::default();
        columns.iter().for_each(|&column| Connect4.play(&mut state, column));
        state
    }

    #[test]
    fn a_threat_is_an_empty_cell_that_completes_a_line() {
        let mut rng = Rng::new(1);
        for _ in 0..200 {
            let mut state = State::default();
            while !state.is_over() {
                let empty = BOARD & !(state.mover | state.waiter);
                let cells = (0..64).map(|bit| 1 << bit).filter(|cell| empty & cell != 0);
                let winning: u64 = cells.filter(|cell| has_line(state.mover | cell)).sum();
                assert_eq!(threats(state.mover) & empty, winning);
                let column = rng.pick(&tokens::legal(&Connect4, &state));
                state.drop(column);
            }
        }
    }

    #[test]
    fn seeded_playouts_stay_the_same_on_every_instruction_set() {
        let totals = Connect4.search_playouts(&[State::default()], 0, 1001, &mut Rng::new(1));
        assert_eq!(totals, [523.0]);
    }

    #[test]
    fn a_win_is_taken_one_threat_is_blocked_and_two_are_not() {
        let rng = &mut Rng::new(1);
        assert_eq!(playouts(&after(&[0, 1, 0, 1, 0, 1]), 5, rng), 5.0);
        assert_eq!(playouts(&after(&[2, 2, 3, 3, 4]), 8, rng), 0.0);
        let blocked: f64 = (0..50).map(|_| playouts(&after(&[0, 3, 0, 3, 0]), 8, rng)).sum();
        assert!((200.0..360.0).contains(&blocked), "{blocked}");
    }
}
