//! Chess books: EPD or FEN with a position on each line, and PGN.

use std::any::Any;

use topseed_games::Game;
use topseed_games::chess::{Chess, Move, State};

use crate::base::pgn::{Lexer, MainLine, PgnPart, Word};

/// The number of Chess960's start that is the usual one.
const USUAL_SHUFFLE: u16 = 518;

#[derive(Clone, Copy)]
pub enum ChessBook {
    Epd(Chess),
    Pgn(Chess),
}

impl ChessBook {
    /// The format of a book with this first line. None if it is lines of tokens.
    pub fn recognise<G: Game>(game: &G, line: &str) -> Option<Self> {
        let chess = *(game as &dyn Any).downcast_ref::<Chess>()?;
        let word = line.split_whitespace().next()?;
        // In Chess960, a line of tokens begins with the number of its start.
        let is_numbered = word.starts_with("1.") || word == "1" && !chess.is_chess960();
        if word.starts_with(['[', '{', ';', '%']) || is_numbered {
            Some(Self::Pgn(chess))
        } else {
            (word.contains('/') && !word.contains('_')).then_some(Self::Epd(chess))
        }
    }

    /// An opening as tokens, with at most so many moves. It stops where the game ends.
    pub fn tokens(self, opening: &str, plies: usize) -> Result<String, String> {
        match self {
            Self::Pgn(chess) => read_pgn(chess, opening, plies),
            Self::Epd(chess) => {
                // After a `;` may come operations with the move counters, or any remark.
                let bare = opening.split(';').next().unwrap_or(opening);
                let state = chess.position(opening.trim()).or_else(|_| chess.position(bare.trim()));
                Ok(state?.token())
            }
        }
    }
}

enum Token<'a> {
    /// With the position, if it is the tag `FEN`.
    Tag(Option<&'a str>),
    Word(Word<'a>),
    Unclosed,
}

/// Passes on each token of PGN with its offset, for as long as `see` returns true.
fn scan<'a>(text: &'a str, mut see: impl FnMut(usize, Token<'a>) -> bool) {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let (mut lexer, mut main_line) = (Lexer::default(), MainLine::default());
    for mut rest in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        while !rest.is_empty() {
            let start = offset(rest);
            let goes_on = match lexer.next(&mut rest, 0) {
                Ok(None | Some(PgnPart::Comment(_))) => true,
                Ok(Some(PgnPart::Tag { name, value })) if !main_line.is_in_variation() => {
                    let is_fen = name.eq_ignore_ascii_case("FEN");
                    let bracket = text[..offset(name)].rfind('[').unwrap_or(start);
                    see(bracket, Token::Tag(is_fen.then(|| value.unwrap_or(""))))
                }
                Ok(Some(PgnPart::Movetext(mut moves))) => {
                    let mut words =
                        std::iter::from_fn(|| Some((offset(moves), main_line.next(&mut moves)?)));
                    words.all(|(start, word)| see(start, Token::Word(word)))
                }
                Ok(Some(PgnPart::Tag { .. })) | Err(_) => {
                    see(start, Token::Unclosed);
                    false
                }
            };
            if !goes_on {
                return;
            }
        }
    }
    if lexer.open_comment().is_some() || main_line.is_in_variation() {
        see(text.len(), Token::Unclosed);
    }
}

/// Passes on where each game of PGN begins, for as long as `found` returns true. A game ends with its
/// result, or where the next one's tags or first move begin.
pub fn find_games(text: &str, found: &mut dyn FnMut(usize) -> bool) {
    let (mut has_ended, mut has_moves) = (true, false);
    // Where a `1.` has followed moves. It begins a game, unless it is the `1.` of `1. ...`.
    let mut restart = None;
    scan(text, |offset, token| {
        let start = match token {
            _ if has_ended => Some(offset),
            Token::Tag(_) if has_moves => Some(offset),
            Token::Word(Word::Move(_)) => restart,
            _ => None,
        };
        let is_first_number = matches!(token, Token::Word(Word::Number("1") | Word::Move("1")));
        restart = (is_first_number && has_moves && !has_ended).then_some(offset);
        has_ended = matches!(token, Token::Word(Word::Result(_)));
        has_moves = matches!(token, Token::Word(_));
        start.is_none_or(&mut *found)
    });
}

fn read_pgn(chess: Chess, game: &str, plies: usize) -> Result<String, String> {
    let (mut fen, mut moves, mut is_unclosed) = (None, Vec::new(), false);
    scan(game, |_, token| {
        match token {
            Token::Tag(position) => fen = position.or(fen),
            Token::Word(Word::Move(word)) if !is_number_or_novelty(word) => moves.push(word),
            Token::Word(_) => {}
            Token::Unclosed => is_unclosed = true,
        }
        true
    });
    if is_unclosed {
        return Err("a `{` or a `(` in this game is never closed; close it".into());
    }
    let mut state = chess.start();
    let mut tokens = Vec::new();
    if let Some(fen) = fen {
        state = chess.position(fen)?;
        tokens.push(state.token());
    } else if chess.is_chess960() {
        chess.resolve(&mut state, USUAL_SHUFFLE);
        tokens.push(USUAL_SHUFFLE.to_string());
    }
    for word in moves.into_iter().take(plies) {
        if state.ending().is_some() {
            break;
        }
        let played = read_move(&state, word).ok_or_else(|| {
            format!("`{word}` is not a legal move at {}; correct it", state.fen())
        })?;
        chess.play(&mut state, played);
        tokens.push(played.to_string());
    }
    Ok(tokens.join(" "))
}

/// A move's number may lack its dot.
fn is_number_or_novelty(word: &str) -> bool {
    word.trim_end_matches('…').bytes().all(|byte| byte.is_ascii_digit())
        || ["N", "TN"].contains(&word)
}

/// Reads SAN (`Nf3`), UCI (`g1f3`) or long algebraic notation (`Ng1-f3`), with letters or figurines.
fn read_move(state: &State, word: &str) -> Option<Move> {
    let letter = |c: char| match "♔♕♖♗♘♚♛♜♝♞".chars().position(|figurine| figurine == c)
    {
        Some(place) => char::from(b"KQRBN"[place % 5]),
        None => c,
    };
    // An evaluation such as `+=` may be joined to the move.
    let word = word.trim_end_matches("e.p.").trim_end_matches(|c: char| !c.is_alphanumeric());
    let word: String = word.chars().map(letter).collect();
    state.read_uci(&word).or_else(|| state.read_san(&word)).or_else(|| {
        let squares = word.trim_start_matches(['K', 'Q', 'R', 'B', 'N']);
        let piece = &word[..word.len() - squares.len()];
        let played = state.read_uci(&squares.replace(['-', 'x', ':', '='], "").to_lowercase())?;
        state.san(played).starts_with(piece).then_some(played)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Result<String, String>> {
        let book = ChessBook::recognise(&Chess::default(), text).unwrap();
        let mut starts = Vec::new();
        find_games(text, &mut |start| {
            starts.push(start);
            true
        });
        starts.push(text.len());
        starts.windows(2).map(|pair| book.tokens(&text[pair[0]..pair[1]], usize::MAX)).collect()
    }

    #[test]
    fn pgn_is_read_without_its_comments_and_variations() {
        let text = r#"[Event "a ] b"]
            1. e4 {best [by test]} 1... e5 (1... c5 (1... e6) 2. Nf3) 2.Nf3!? $1 ; Bc4
            Nc6 1/2-1/2
            [FEN "4k3/8/8/8/8/8/8/4K2R b K - 0 1"][SetUp "1"] 1... Kd7 2. O-O
            [Event "no moves"] *
            1. d4 d5
            1. c4"#;
        let set_up = "4k3/8/8/8/8/8/8/4K2R_b_K_-_0_1 e8d7 e1g1";
        let expected = ["e2e4 e7e5 g1f3 b8c6", set_up, "", "d2d4 d7d5", "c2c4"];
        assert_eq!(read(text), expected.map(|tokens| Ok(tokens.into())));
    }

    #[test]
    fn every_usual_way_to_write_moves_gives_the_same_opening() {
        for text in [
            "1. e4 e5 2. Nf3 += *",
            "1. e4 = e5 +/- 2. Nf3± N",
            "1. e2-e4 e7-e5 2. Ng1-f3 *",
            "1. e4$1 e5$2$14 2. ♘f3 *",
            "1 e4 e5 2 Nf3 *",
            "1. e4 {c} 1. ... e5 2. Nf3 *",
            "1.e4(1.d4)1...e5{[%eval 0.2]}2.Nf3",
        ] {
            assert_eq!(read(text), [Ok("e2e4 e7e5 g1f3".into())], "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn no_book_panics(text in r#"1\.( |\n|[a-h][1-8]|[1.KNOxé$=+*/{}()\[\]";-]|e4 |\[FEN ")*"#) {
            let game = Chess::default();
            for tokens in read(&text).into_iter().flatten() {
                assert!(topseed_games::tokens::replay(&game, &tokens).is_ok());
            }
        }
    }

    #[test]
    fn a_broken_opening_is_refused() {
        for (text, cause) in [
            ("1. e4 e4", "`e4` is not a legal move"),
            ("1. Bg1-f3", "`Bg1-f3` is not a legal move"),
            ("1. e4 --", "`--` is not a legal move"),
            ("1. e4 { e5", "never closed"),
            ("1. e4 ( 1. d4 * 1. c4", "never closed"),
        ] {
            let refusal = read(text).into_iter().find_map(Result::err).unwrap();
            assert!(refusal.contains(cause), "{text}: {refusal}");
        }
    }
}
