//! Describing a dropped piece in words.

use super::canvas::is_piece;
use super::{Piece, Placement};
use crate::remark::column_name;
use crate::{Frame, Game, Picture, Remark, Turn};

pub(super) const NO_ROOM: &str = "the last piece did not fit";

/// `cleared` is how many of `unit` the piece cleared.
pub(super) fn dropped(piece: Piece, placement: Placement, cleared: u64, unit: &str) -> Remark {
    let drop = format!("dropped the {piece} piece at {}", column_name(placement.column()));
    Remark::new(match cleared {
        0 => drop,
        1 => format!("{drop}, and cleared 1 {unit}"),
        _ => format!("{drop}, and cleared {cleared} {unit}s"),
    })
}

/// Plays a move, and marks what is left of its piece. `describe` is given the state after it.
pub(super) fn of_move<G: Game>(
    game: &G,
    state: &G::State,
    action: G::Action,
    describe: impl FnOnce(&G::State) -> Remark,
) -> Remark {
    let mut after = state.clone();
    game.play(&mut after, action);
    let remark = describe(&after);
    if game.turn(&after) == Turn::Over {
        return remark;
    }
    remark.marking(remains(&game.animate(state, action), &game.picture(&after)))
}

/// Follows a piece through a move's `frames`, to the cells that are left of it in the `last` picture.
fn remains(frames: &[Frame], last: &Picture) -> Vec<usize> {
    let mut cells: Vec<usize> = Vec::new();
    for Frame { picture, slides } in frames {
        cells.retain(|&cell| picture.cells[cell].shade > 0);
        cells.extend((0..picture.cells.len()).filter(|&cell| is_piece(&picture.cells[cell])));
        for cell in &mut cells {
            *cell = slides.iter().find(|slide| slide.from == *cell).map_or(*cell, |slide| slide.to);
        }
    }
    cells.retain(|&cell| last.cells[cell].shade > 0);
    cells
}
