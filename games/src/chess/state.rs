//! A position, with the history that the repetition rule needs, and the ways a game ends.

use std::fmt;

use cozy_chess::{BitBoard, Board, Piece, Rank, Square, get_pawn_attacks};

use super::Move;

/// Half-moves without a capture or a pawn move that draw the game.
pub const FIFTY_MOVES: u8 = 100;

/// The rule that ended a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move has lost.
    Checkmate,
    /// The side to move has no move, and is not in check.
    Stalemate,
    /// The position has come up for the third time.
    Repetition,
    /// Each side has made fifty moves without a capture or a pawn move.
    FiftyMoves,
    /// The pieces that are left can never mate.
    InsufficientMaterial,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::Repetition => "threefold repetition",
            Self::FiftyMoves => "the fifty-move rule",
            Self::InsufficientMaterial => "insufficient material",
        })
    }
}

/// A position in chess.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) board: Board,
    pub(super) chess960: bool,
    pub(super) awaits_shuffle: bool,
    /// The earliest position that can still come up again.
    origin: Board,
    /// The moves since `origin`.
    history: Vec<PastMove>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PastMove {
    played: Move,
    /// The [`repetition_key`] of the position that it was played in.
    key: u64,
}

impl State {
    pub(super) fn new(board: Board, chess960: bool) -> Self {
        Self {
            ending: ending(&board, &[]),
            origin: board.clone(),
            board,
            chess960,
            awaits_shuffle: false,
            history: Vec::new(),
        }
    }

    pub(super) fn before_shuffle() -> Self {
        Self { awaits_shuffle: true, ..Self::new(Board::startpos(), true) }
    }

    /// The position as a FEN. In Chess960, castling rights are the rooks' files.
    pub fn fen(&self) -> String {
        super::fen::write(&self.board, self.chess960)
    }

    /// The first token of a game that starts here: the FEN, with underscores for its spaces.
    #[doc(hidden)]
    pub fn token(&self) -> String {
        self.fen().replace(' ', "_")
    }

    /// The rule that has ended the game, if one has.
    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// The number of the next move, as on a score sheet.
    pub fn move_number(&self) -> u32 {
        self.board.fullmove_number().into()
    }

    /// The half-moves since the last capture or pawn move.
    pub fn halfmove_clock(&self) -> u32 {
        self.board.halfmove_clock().into()
    }

    /// The earliest position that can still be repeated, and the moves since.
    #[doc(hidden)]
    pub fn history(&self) -> (Self, Vec<Move>) {
        let moves = self.history.iter().map(|past| past.played).collect();
        (Self::new(self.origin.clone(), self.chess960), moves)
    }

    /// The side to move, even after the end: 0 for White.
    #[doc(hidden)]
    #[inline]
    pub fn seat(&self) -> usize {
        self.board.side_to_move() as usize
    }

    pub(super) fn play(&mut self, played: Move) {
        let key = repetition_key(&self.board);
        self.board.play_unchecked(played.step);
        if self.board.halfmove_clock() == 0 {
            self.origin = self.board.clone();
            self.history.clear();
        } else {
            self.history.push(PastMove { played, key });
        }
        self.ending = ending(&self.board, &self.history);
    }
}

fn ending(board: &Board, history: &[PastMove]) -> Option<Ending> {
    let can_move = board.generate_moves(|_| true);
    let key = repetition_key(board);
    if !can_move && board.checkers().is_empty() {
        Some(Ending::Stalemate)
    } else if !can_move {
        Some(Ending::Checkmate)
    } else if board.halfmove_clock() >= FIFTY_MOVES {
        Some(Ending::FiftyMoves)
    } else if has_insufficient_material(board) {
        Some(Ending::InsufficientMaterial)
    } else if history.iter().filter(|past| past.key == key).count() >= 2 {
        Some(Ending::Repetition)
    } else {
        None
    }
}

/// Beside the kings there is one knight, or there are only bishops, all on one colour.
fn has_insufficient_material(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    if others == board.pieces(Piece::Bishop) {
        others.is_subset(BitBoard::DARK_SQUARES) || others.is_subset(BitBoard::LIGHT_SQUARES)
    } else {
        others == board.pieces(Piece::Knight) && others.len() == 1
    }
}

/// Equal for positions that count as the same: an en passant square matters only if it can be used.
fn repetition_key(board: &Board) -> u64 {
    if can_take_en_passant(board) { board.hash() } else { board.hash_without_ep() }
}

fn can_take_en_passant(board: &Board) -> bool {
    let Some(file) = board.en_passant() else { return false };
    let mover = board.side_to_move();
    let to = Square::new(file, Rank::Sixth.relative_to(mover));
    let pawns = get_pawn_attacks(to, !mover) & board.colored_pieces(mover, Piece::Pawn);
    pawns.into_iter().any(|from| board.is_legal(cozy_chess::Move { from, to, promotion: None }))
}
