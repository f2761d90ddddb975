//! Describing a dropped piece in words.

use super::canvas::is_piece;
use super::{Piece, Placement};
use crate::remark::column_name;
use crate::{Frame, Picture, Remark};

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

/// Follows a piece through a move's `frames`, to the cells that are left of it in the `last` picture.
pub(super) fn remains(frames: &[Frame], last: &Picture) -> Vec<usize> {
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
