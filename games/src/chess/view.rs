//! The board as viewers show it, with White at the bottom.

use cozy_chess::{Board, Color, File, Square};

use super::{Ending, Move, State};
use crate::{Cell, Look, Picture, Slide};

pub fn picture(state: &State) -> Picture {
    let cells = Square::ALL.map(|square| cell(&state.board, square.flip_rank()));
    let ply = 2 * u32::from(state.board.fullmove_number().saturating_sub(1)) + state.seat() as u32;
    Picture {
        ply: Some(ply),
        ..Picture::grid(Look::Chess, File::NUM, cells).captioned(caption(state))
    }
}

pub fn slides(state: &State, action: Move) -> Vec<Slide> {
    let cozy_chess::Move { from, to, .. } = action.step;
    if state.board.color_on(from) != state.board.color_on(to) {
        return vec![slide(from, to)];
    }
    let [king, rook] = if from < to { [File::G, File::F] } else { [File::C, File::D] };
    vec![slide(from, Square::new(king, from.rank())), slide(to, Square::new(rook, to.rank()))]
}

fn slide(from: Square, to: Square) -> Slide {
    Slide::new(from.flip_rank() as usize, to.flip_rank() as usize, false)
}

fn cell(board: &Board, square: Square) -> Cell {
    match board.piece_on(square).zip(board.color_on(square)) {
        Some((piece, Color::White)) => Cell::new(char::from(piece).to_ascii_uppercase(), 1),
        Some((piece, Color::Black)) => Cell::new(char::from(piece), 2),
        None => Cell::new(".", 0),
    }
}

fn caption(state: &State) -> String {
    const SIDES: [&str; 2] = ["White", "Black"];
    let mover = SIDES[state.seat()];
    match state.ending() {
        None if state.awaits_shuffle => "The back ranks are still to be shuffled".into(),
        None if state.board.checkers().is_empty() => format!("{mover} to move"),
        None => format!("{mover} to move, in check"),
        Some(Ending::Checkmate) => format!("{} wins by checkmate", SIDES[1 - state.seat()]),
        Some(ending) => format!("Draw by {ending}"),
    }
}
