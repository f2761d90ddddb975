//! Parsing FEN. Opening books use forms that `cozy-chess` refuses, and it accepts a few invalid
//! ones.

use cozy_chess::{Board, Color, FenParseError, File, Piece, Rank, get_king_moves};

use super::state::FIFTY_MOVES;

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

pub fn write(board: &Board, chess960: bool) -> String {
    if chess960 { format!("{board:#}") } else { board.to_string() }
}

/// Reads a FEN, or EPD: its first four fields, then operations.
pub fn read(text: &str, chess960: bool) -> Result<Board, String> {
    let words: Vec<_> = text.split([' ', '\t', ';']).filter(|word| !word.is_empty()).collect();
    let [pieces, side, castling, en_passant, rest @ ..] = &words[..] else {
        return Err(format!("a position has at least four fields, as in `{START}`"));
    };
    let bare = parse(&format!("{pieces} {side} - - 0 1"))?;
    let kings_touch = get_king_moves(bare.king(Color::White)).has(bare.king(Color::Black));
    if kings_touch || pieces.split('/').count() != Rank::NUM {
        return Err(explain(FenParseError::InvalidBoard));
    }
    let castling: String = castling.chars().map(|right| rook_file(&bare, right)).collect();
    let halfmoves = counter(rest, 0, "hmvc")?.min(FIFTY_MOVES.into());
    let move_number = counter(rest, 1, "fmvn")?.max(1);
    let board =
        parse(&format!("{pieces} {side} {castling} {en_passant} {halfmoves} {move_number}"))?;
    if !chess960 && !Color::ALL.into_iter().all(|color| castles_as_usual(&board, color)) {
        return Err("the castling rights need a king or a rook that is off its usual square; \
                    correct them, or play `chess:chess960=true`"
            .into());
    }
    Ok(board)
}

fn parse(fen: &str) -> Result<Board, String> {
    Board::from_fen(fen, true).map_err(explain)
}

fn explain(error: FenParseError) -> String {
    let message = match error {
        FenParseError::InvalidSideToMove => "the side to move must be `w` or `b`",
        FenParseError::InvalidCastlingRights => {
            "the castling rights don't fit the kings and rooks; write `-` for none"
        }
        FenParseError::InvalidEnPassant => {
            "no pawn has just passed the en passant square; write `-` for none"
        }
        _ => {
            "the pieces are no legal position: it has 8 ranks of 8 squares, one king a side, no \
             pawn on a back rank, and only the side to move may be in check"
        }
    };
    message.into()
}

/// A castling right as its rook's file. `K` and `Q` stand for the outermost rooks.
fn rook_file(board: &Board, right: char) -> char {
    let color = if right.is_ascii_uppercase() { Color::White } else { Color::Black };
    let back_rank = Rank::First.relative_to(color).bitboard();
    let rooks = board.colored_pieces(color, Piece::Rook) & back_rank;
    let files = rooks.into_iter().map(|rook| rook.file());
    let king = board.king(color).file();
    let file = match right {
        'K' | 'k' => files.filter(|&file| file > king).max(),
        'Q' | 'q' => files.filter(|&file| file < king).min(),
        _ => None,
    };
    match file.map(char::from) {
        Some(letter) if color == Color::White => letter.to_ascii_uppercase(),
        Some(letter) => letter,
        None => right,
    }
}

fn castles_as_usual(board: &Board, color: Color) -> bool {
    let rights = board.castle_rights(color);
    let king_is_home = board.king(color).file() == File::E;
    rights.short.is_none_or(|rook| king_is_home && rook == File::H)
        && rights.long.is_none_or(|rook| king_is_home && rook == File::A)
}

/// A move counter: a FEN's field after the fourth, or an EPD operation. 0 if there is neither.
fn counter(words: &[&str], field: usize, operation: &str) -> Result<u16, String> {
    let mut fields = words.iter().take_while(|word| !word.starts_with(char::is_alphabetic));
    let operand = words.iter().skip_while(|&&word| word != operation).nth(1);
    let Some(word) = fields.nth(field).or(operand) else { return Ok(0) };
    word.parse().map_err(|_| format!("the move counter `{word}` must be from 0 to {}", u16::MAX))
}
