use serde_json::json;
use topseed_games::chess::{Chess, Ending, State};
use topseed_games::{Game, Rng, Turn, conformance, tokens};

use crate::options;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";

fn chess960() -> Chess {
    Chess::new(&mut options("chess960=true")).unwrap()
}

fn after(fen: &str, moves: &str) -> State {
    let game = Chess::default();
    let mut state = game.position(fen).unwrap();
    for token in moves.split_whitespace() {
        tokens::apply(&game, &mut state, token).unwrap();
    }
    state
}

#[test]
fn perft_agrees_with_the_published_counts() {
    for (fen, depth, count) in [
        (START, 5, 4_865_609),
        (KIWIPETE, 4, 4_085_603),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674_624),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
        ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 4, 3_894_594),
    ] {
        assert_eq!(tokens::perft(&Chess::default(), &after(fen, ""), depth), count, "{fen}");
    }
}

#[test]
fn perft_agrees_with_the_published_counts_for_chess960() {
    let game = chess960();
    for (fen, count) in [
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 326_672),
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w KQkq - 2 9", 326_672),
        ("2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe - 1 9", 667_366),
        ("b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE - 1 9", 273_318),
    ] {
        assert_eq!(tokens::perft(&game, &game.position(fen).unwrap(), 4), count, "{fen}");
    }
}

#[test]
fn both_variants_conform() {
    assert_eq!(conformance::check(&Chess::default()), Ok(()));
    assert_eq!(conformance::check(&chess960()), Ok(()));
}

#[test]
fn chess960_deals_its_start_and_castles_onto_the_rook() {
    let game = chess960();
    assert_eq!(tokens::outcomes(&game, &game.start()).len(), 960);
    assert_eq!(tokens::replay(&game, "518").unwrap().fen(), START.replace("KQkq", "HAha"));
    let castling = "e2e4 e7e5 g1f3 g8f6 f1e2 f8e7";
    assert!(tokens::replay(&game, &format!("518 {castling} e1h1")).is_ok());
    assert!(tokens::replay(&game, &format!("518 {castling} e1g1")).is_err());
    assert!(after(START, castling).read_uci("e1g1").is_some());
    assert!(after(START, castling).read_uci("e1h1").is_none());
}

#[test]
fn each_rule_ends_the_game() {
    use Ending::*;
    let shuffle = "g1f3 g8f6 f3g1 f6g8";
    for (fen, moves, ending) in [
        (START, "f2f3 e7e5 g2g4 d8h4", Some(Checkmate)),
        ("7k/8/6K1/8/8/8/8/5Q2 w - -", "f1f7", Some(Stalemate)),
        (START, &format!("{shuffle} g1f3 g8f6 f3g1"), None),
        (START, &format!("{shuffle} {shuffle}"), Some(Repetition)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 98 80", "a1a2", None),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", Some(FiftyMoves)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", Some(Checkmate)),
        ("7k/8/6K1/8/8/8/P7/8 w - - 99 80", "a2a3", None),
        ("7k/8/8/8/8/8/r7/K7 w - -", "a1a2", Some(InsufficientMaterial)),
        ("7k/8/8/8/8/8/8/KN6 w - -", "", Some(InsufficientMaterial)),
        ("7k/8/8/8/8/8/8/KB6 w - -", "", Some(InsufficientMaterial)),
        ("b6k/8/8/8/8/8/8/KB1B4 w - -", "", Some(InsufficientMaterial)),
        ("1b5k/8/8/8/8/8/8/KB6 w - -", "", None),
        ("n6k/8/8/8/8/8/8/KB6 w - -", "", None),
        ("7k/8/8/8/8/8/8/KNN5 w - -", "", None),
    ] {
        let state = after(fen, moves);
        assert_eq!(state.ending(), ending, "{fen}: {moves}");
        assert_eq!(Chess::default().turn(&state) == Turn::Over, ending.is_some());
        let is_drawn = tokens::scores(&Chess::default(), &state) == [0.5, 0.5];
        assert_eq!(is_drawn, ending != Some(Checkmate));
    }
}

#[test]
fn a_position_repeats_only_with_the_same_rights() {
    let there_and_back_twice = "e8d8 e1d1 d8e8 d1e1 e8d8 e1d1 d8e8 d1e1";
    for (fen, repeats) in [
        ("4k3/8/8/8/8/8/P7/4K3 w - -", true),
        ("4k3/8/8/8/1p6/8/P7/4K3 w - -", false),
        // A bishop that reaches the en passant square, and a pinned pawn, can't take.
        ("4k3/8/8/8/1b6/8/P2P4/4K3 w - -", true),
        ("4k3/8/8/8/8/8/P7/4K2R w K -", false),
    ] {
        let ending = after(fen, &format!("a2a4 {there_and_back_twice}")).ending();
        assert_eq!(ending == Some(Ending::Repetition), repeats, "{fen}");
    }
    let pinned =
        after("4k3/8/8/8/4p3/8/3P4/K3R3 w - -", "d2d4 e8d8 a1b1 d8e8 b1a1 e8d8 a1b1 d8e8 b1a1");
    assert_eq!(pinned.ending(), Some(Ending::Repetition));
}

#[test]
fn positions_are_read_as_books_write_them() {
    let bare = START.trim_end_matches(" 0 1");
    for (suffix, counters) in [
        ("", "0 1"),
        (";", "0 1"),
        ("  0 0 ", "0 1"),
        (" 3", "3 1"),
        (" 140 90", "100 90"),
        (" 3 7; c0 \"x\";", "3 7"),
        (" bm e4; ce 12; hmvc 3; fmvn 7;", "3 7"),
        (" ce 12;", "0 1"),
    ] {
        assert_eq!(after(&format!("{bare}{suffix}"), "").fen(), format!("{bare} {counters}"));
    }
}

#[test]
fn a_bad_position_is_refused_with_its_cause() {
    for (fen, cause) in [
        ("e2e4 e7e5", "four fields"),
        ("7k/8/8/8/8/8/KQ6 w - -", "8 ranks"),
        ("8/8/8/8/8/8/8/Kk5R w - -", "no legal position"),
        ("8/8/8/8/8/8/8/K7 w - -", "one king"),
        ("7k/8/8/8/8/8/8/K7 x - -", "side to move"),
        ("7k/8/8/8/8/8/8/K7 w K -", "castling rights don't fit"),
        ("6k1/8/8/8/8/8/8/1K5R w K -", "chess960=true"),
        ("7k/8/8/8/8/8/8/K7 w - e6", "en passant"),
        ("7k/8/8/8/8/8/8/K7 w - - -1 1", "counter `-1`"),
    ] {
        let message = Chess::default().position(fen).unwrap_err();
        assert!(message.contains(cause), "{fen}: {message}");
    }
}

#[test]
fn a_written_state_is_its_fen_and_what_repetition_needs() {
    let game = Chess::default();
    assert_eq!(game.write_state(&game.start()), json!({ "fen": START }));
    let mut written = game.write_state(&after(START, "g1f3"));
    assert_eq!(written["history"], json!({ "fen": START, "moves": ["g1f3"] }));
    written["fen"] = START.into();
    assert!(game.read_state(&written).unwrap_err().contains("leads to"));
    assert!(game.read_state(&json!({})).unwrap_err().contains("fen"));
}

#[test]
fn a_record_may_begin_with_a_position() {
    let game = Chess::default();
    let token = after(KIWIPETE, "").token();
    assert_eq!(tokens::replay(&game, &format!("{token} e1g1")), Ok(after(KIWIPETE, "e1g1")));
    assert!(tokens::replay(&game, &format!("e2e4 {token}")).is_err());
}

#[test]
fn san_names_moves_as_pgn_does() {
    for (fen, token, san) in [
        (KIWIPETE, "e1g1", "O-O"),
        (KIWIPETE, "e1c1", "O-O-O"),
        (KIWIPETE, "d5e6", "dxe6"),
        ("3r3k/4P3/8/8/8/8/8/K7 w - -", "e7d8q", "exd8=Q+"),
        ("7k/8/8/8/8/8/8/KN3N2 w - -", "b1d2", "Nbd2"),
        ("7k/8/6K1/8/8/8/8/R7 w - -", "a1a8", "Ra8#"),
    ] {
        let state = after(fen, "");
        assert_eq!(state.san(state.read_uci(token).unwrap()), san);
    }
    let state = after(KIWIPETE, "");
    assert_eq!(state.read_san("0-0!?"), state.read_uci("e1g1"));
    for wrong in ["e6", "Kh1", "Nf3", "", "é4"] {
        assert_eq!(state.read_san(wrong), None, "{wrong}");
    }
}

#[test]
fn every_legal_move_is_read_back_from_both_notations() {
    for game in [Chess::default(), chess960()] {
        let mut rng = Rng::new(1);
        for _ in 0..20 {
            let mut state = game.start();
            if game.turn(&state) == Turn::Chance {
                let number = game.draw(&state, rng.word());
                game.resolve(&mut state, number);
            }
            while state.ending().is_none() {
                let legal = tokens::legal(&game, &state);
                for &action in &legal {
                    assert_eq!(state.read_san(&state.san(action)), Some(action));
                    assert_eq!(state.read_uci(&action.to_string()), Some(action));
                }
                game.play(&mut state, rng.pick(&legal));
            }
        }
    }
}

#[test]
fn material_is_counted_in_centipawns_and_an_earlier_mate_is_better() {
    let value = |fen, moves| Chess::default().evaluate(0, &after(fen, moves), 0);
    assert_eq!(value("r6k/8/8/8/8/8/PP6/KQ6 b - -", ""), 600.0);
    let early = value("7k/8/6K1/8/8/8/8/R7 w - - 0 30", "a1a8");
    let late = value("7k/8/6K1/8/8/8/8/R7 w - - 0 31", "a1a8");
    assert!(early > late && late > 100_000.0);
}

#[test]
fn the_picture_has_white_at_the_bottom() {
    let picture = Chess::default().picture(&after("7k/8/6K1/8/8/8/8/R7 w - -", "a1a8")).to_string();
    assert!(picture.starts_with("R . . . . . . k\n"), "{picture}");
    assert!(picture.ends_with(". . . . . . . .\nWhite wins by checkmate\n"), "{picture}");
}
