//! Moves, in the two notations: UCI's for tokens, and standard algebraic (SAN) for PGN.

use std::fmt;

use cozy_chess::{File, Piece, Square, util};

use super::State;

/// A move. It prints as in UCI: `e2e4`, `e7e8q`, and `e1g1` to castle. In Chess960 the king
/// castles by moving onto its rook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// As the generator has it, where castling always ends on the rook.
    pub(super) step: cozy_chess::Move,
    written_to: Square,
}

impl Move {
    #[inline]
    pub(super) fn new(state: &State, step: cozy_chess::Move) -> Self {
        let board = &state.board;
        let castles = board.colors(board.side_to_move()).has(step.to);
        let written_to = if castles && !state.chess960 {
            let file = if step.to.file() == File::H { File::G } else { File::C };
            Square::new(file, step.to.rank())
        } else {
            step.to
        };
        Self { step, written_to }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        cozy_chess::Move { to: self.written_to, ..self.step }.fmt(f)
    }
}

impl State {
    /// The legal move that a token names.
    pub fn read_uci(&self, token: &str) -> Option<Move> {
        let step = match self.chess960 {
            true => token.parse().ok()?,
            false => util::parse_uci_move(&self.board, token).ok()?,
        };
        self.legal(step).filter(|found| found.to_string() == token)
    }

    /// The legal move that `san` names, such as `Nf3`, `exd8=Q+` or `O-O`.
    pub fn read_san(&self, san: &str) -> Option<Move> {
        let san = san.trim_end_matches(['+', '#', '!', '?']).replace('0', "O");
        let step = util::parse_san_move(&self.board, &san).ok()?;
        // The parser would take `d5` for `exd5`, and `Kh1` for castling.
        let board = &self.board;
        let is_plain = match board.piece_on(step.from)? {
            Piece::Pawn => san.starts_with(char::from(step.from.file())),
            _ => san.starts_with('O') == board.colors(board.side_to_move()).has(step.to),
        };
        self.legal(step).filter(|_| is_plain)
    }

    /// A legal move in standard algebraic notation.
    pub fn san(&self, legal: Move) -> String {
        util::display_san_move(&self.board, legal.step).to_string()
    }

    fn legal(&self, step: cozy_chess::Move) -> Option<Move> {
        let is_live = self.ending().is_none() && !self.awaits_shuffle;
        (is_live && self.board.is_legal(step)).then(|| Move::new(self, step))
    }
}
