//! Chess books: EPD or FEN with a position on each line, and PGN.

use std::any::Any;
use std::ops::Range;

use topseed_games::Game;
use topseed_games::chess::{Chess, State};

use super::{ALREADY_OVER, Translate, lines};

const RESULTS: [&str; 4] = ["*", "1-0", "0-1", "1/2-1/2"];
/// The number of Chess960's start that is the usual one.
const USUAL_SHUFFLE: u16 = 518;

/// The openings of a chess book, and the way to read them. None if it is lines of tokens.
pub fn recognise<G: Game>(game: &G, text: &str) -> Option<(Vec<Range<usize>>, Translate)> {
    let chess = *(game as &dyn Any).downcast_ref::<Chess>()?;
    let first_word = text[lines(text).next()?].split_whitespace().next()?;
    if first_word.starts_with(['[', '{', ';', '%']) || first_word.starts_with("1.") {
        Some((games(text), Box::new(move |game| read_pgn(chess, game))))
    } else if first_word.contains('/') && !first_word.contains('_') {
        Some((lines(text).collect(), Box::new(move |line| read_epd(chess, line))))
    } else {
        None
    }
}

fn read_epd(chess: Chess, line: &str) -> Result<String, String> {
    let state = chess.position(line.trim())?;
    require_live(&state).map(|()| state.token())
}

fn require_live(state: &State) -> Result<(), String> {
    state.ending().map_or(Ok(()), |_| Err(ALREADY_OVER.into()))
}

fn read_pgn(chess: Chess, game: &str) -> Result<String, String> {
    let mut state = chess.start();
    let mut tokens = Vec::new();
    if let Some(fen) = pieces(game).find_map(|(_, piece)| piece.fen()) {
        state = chess.position(fen)?;
        tokens.push(state.token());
    } else if chess.is_chess960() {
        chess.resolve(&mut state, USUAL_SHUFFLE);
        tokens.push(USUAL_SHUFFLE.to_string());
    }
    for (_, piece) in pieces(game) {
        let word = match piece {
            Piece::Unclosed => return Err("a `{`, `(` or `[` is never closed; close it".into()),
            Piece::Word(word) if !RESULTS.contains(&word) => word,
            _ => continue,
        };
        // A move's number may be joined to it.
        let san = word.rsplit('.').next().unwrap_or(word);
        if san.is_empty() || san.starts_with('$') {
            continue;
        }
        require_live(&state)?;
        let Some(played) = state.read_san(san).or_else(|| state.read_uci(san)) else {
            return Err(format!("`{san}` is not a legal move at {}; correct it", state.fen()));
        };
        chess.play(&mut state, played);
        tokens.push(played.to_string());
    }
    require_live(&state).map(|()| tokens.join(" "))
}

/// The place of each game. One ends with its result, or where the next one's tags or moves begin.
fn games(text: &str) -> Vec<Range<usize>> {
    let mut starts = Vec::new();
    let mut has_ended = true;
    let mut has_moves = false;
    for (offset, piece) in pieces(text) {
        let is_a_beginning = match piece {
            Piece::Word(word) => word.starts_with("1.") && !word.starts_with("1.."),
            _ => true,
        };
        if has_ended || has_moves && is_a_beginning {
            starts.push(offset);
        }
        has_moves = matches!(piece, Piece::Word(_));
        has_ended = matches!(piece, Piece::Word(word) if RESULTS.contains(&word));
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

#[derive(Clone, Copy)]
enum Piece<'a> {
    /// Without its brackets.
    Tag(&'a str),
    Word(&'a str),
    Unclosed,
}

impl<'a> Piece<'a> {
    fn fen(self) -> Option<&'a str> {
        let Self::Tag(tag) = self else { return None };
        let (name, rest) = tag.split_once('"')?;
        name.trim().eq_ignore_ascii_case("FEN").then(|| rest.split('"').next())?
    }
}

/// PGN's tags and words, each with its offset. Comments and variations are left out.
fn pieces(text: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut rest = text;
    let mut variations = 0u32;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let offset = text.len() - rest.len();
            let Some(first) = rest.chars().next() else {
                return (std::mem::take(&mut variations) > 0).then_some((offset, Piece::Unclosed));
            };
            let length = match first {
                '{' => rest.find('}').map(|end| end + 1),
                '[' => tag_length(rest),
                ';' | '%' | '#' => Some(rest.find('\n').unwrap_or(rest.len())),
                '(' | ')' => Some(1),
                _ => Some(rest.find(ends_a_word).unwrap_or(rest.len())),
            };
            let (piece, after) = rest.split_at(length.unwrap_or(rest.len()));
            rest = after;
            match first {
                _ if length.is_none() => return Some((offset, Piece::Unclosed)),
                '(' => variations += 1,
                ')' => variations = variations.saturating_sub(1),
                '{' | ';' | '%' | '#' => {}
                _ if variations > 0 => {}
                '[' => return Some((offset, Piece::Tag(&piece[1..piece.len() - 1]))),
                _ => return Some((offset, Piece::Word(piece))),
            }
        }
    })
}

fn ends_a_word(character: char) -> bool {
    character.is_whitespace() || "{[;()".contains(character)
}

/// A `]` within the value doesn't end a tag.
fn tag_length(text: &str) -> Option<usize> {
    let line = text.lines().next()?;
    line.find("\"]").map(|end| end + 2).or_else(|| Some(line.rfind(']')? + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Result<String, String>> {
        let (openings, translate) = recognise(&Chess::default(), text).unwrap();
        openings.into_iter().map(|place| translate(&text[place])).collect()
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

    proptest::proptest! {
        #[test]
        fn no_book_panics(text in r#"1\.( |\n|[a-h][1-8]|[1.KNOxé=+*/{}()\[\]";-]|e4 |\[FEN ")*"#) {
            let game = Chess::default();
            for tokens in read(&text).into_iter().flatten() {
                assert!(topseed_games::tokens::replay(&game, &tokens).is_ok());
            }
        }
    }

    #[test]
    fn a_broken_or_finished_opening_is_refused() {
        for (text, cause) in [
            ("1. e4 e4", "`e4` is not a legal move"),
            ("1. e4 { e5", "never closed"),
            ("1. e4 ( 1. d4 * 1. c4", "never closed"),
            ("1. f3 e5 2. g4 Qh4# 0-1", "is over"),
            ("4k3/8/8/8/8/8/8/4K3 w - -", "is over"),
        ] {
            let refusal = read(text).into_iter().find_map(Result::err).unwrap();
            assert!(refusal.contains(cause), "{text}: {refusal}");
        }
    }
}
