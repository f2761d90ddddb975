//! Opening books.

use crate::support::Scratch;

const RUN: &str =
    "run --formats none --game connect4 --agent a=random --agent b=random --book book.txt";
const BOOK: &str = "# Two moves each\n0 0\n1 1\n\n2 2\n3 3\n4 4\n5 5\n";

/// The first move of each game.
fn first_moves(scratch: &Scratch, flags: &str) -> String {
    scratch.topseed(&format!("{RUN} --out run --overwrite {flags}")).exits(0);
    scratch.column("run/moves.csv", "moves").iter().map(|moves| &moves[..1]).collect()
}

#[test]
fn each_opening_is_dealt_once_in_a_seeded_order_with_both_colours() {
    let scratch = Scratch::new();
    scratch.write("book.txt", BOOK);
    let in_order = "001122334455";
    assert_eq!(first_moves(&scratch, "--games 12 --book-order sequential"), in_order);
    let dealt = first_moves(&scratch, "--games 12");
    let mut pairs: Vec<_> = dealt.as_bytes().chunks(2).collect();
    pairs.sort();
    assert_eq!(pairs.concat(), in_order.as_bytes());
    assert_ne!(dealt, in_order);
    assert_ne!(dealt, first_moves(&scratch, "--games 12 --seed 2"));
    assert_eq!(dealt.repeat(2), first_moves(&scratch, "--games 24 --threads 3"));
}

#[test]
fn a_book_that_is_too_short_is_a_warning() {
    let scratch = Scratch::new();
    scratch.write("book.txt", BOOK);
    assert!(!scratch.topseed(&format!("{RUN} --games 12")).exits(0).stderr.contains("book"));
    scratch.topseed(&format!("{RUN} --games 14")).exits(0).says("only 6 openings for 7 deals");
}

#[test]
fn random_openings_follow_the_books() {
    let scratch = Scratch::new();
    scratch.write("book.txt", "3 3");
    let run =
        "run --formats none --game connect4 --agent a=greedy --agent b=greedy --book book.txt";
    scratch.topseed(&format!("{run} --openings 1 --max-moves 3 --games 20 --out run")).exits(0);
    let mut games = scratch.column("run/moves.csv", "moves");
    games.dedup();
    assert!(games.len() > 3 && games.iter().all(|moves| moves.starts_with("3 3 ")), "{games:?}");
}

#[test]
fn a_book_is_beside_its_config_and_a_resumed_run_notices_another() {
    let scratch = Scratch::new();
    scratch.write("match/book.txt", BOOK);
    scratch.write(
        "match/c.toml",
        "game = 'connect4'\nbook = 'book.txt'\nagents = ['random', 'greedy']",
    );
    scratch.topseed("run --formats none match/c.toml --games 12 --out whole").exits(0);
    scratch.topseed("run --formats none match/c.toml --games 4 --out grown").exits(0);
    scratch.topseed("run --formats none --resume --games 12 --out grown").exits(0);
    assert_eq!(scratch.read("whole/results.csv"), scratch.read("grown/results.csv"));
    scratch.write("match/book.txt", BOOK.replace("5 5", "6 6"));
    scratch
        .topseed("run --formats none --resume --out grown")
        .exits(2)
        .says("`book` is 6 openings");
}

#[test]
fn a_mistake_in_a_book_is_named_with_its_line() {
    let scratch = Scratch::new();
    scratch.topseed(RUN).exits(2).says("book.txt: can't read it");
    for (book, message) in [
        ("# nothing\n", "book.txt: the book has no openings"),
        ("0 0\n\n1 7\n", "book.txt:3: `7` is not a legal move"),
    ] {
        scratch.write("book.txt", book);
        scratch.topseed(RUN).exits(2).says(message);
    }
}

#[test]
fn an_opening_stops_short_of_the_games_end_and_at_book_plies() {
    let scratch = Scratch::new();
    let first_game = |game: &str, book: &str, flags: &str| {
        scratch.write("book", book);
        let run = "run --formats none --agent a=random --agent b=random --book book --games 2";
        scratch
            .topseed(&format!("{run} --game {game} --max-moves 1 {flags} --out run --overwrite"))
            .exits(0);
        scratch.column("run/moves.csv", "moves").remove(0)
    };
    assert_eq!(first_game("connect4", "0 1 0 1 0 1 0", ""), "0 1 0 1 0 1");
    assert_eq!(first_game("connect4", "0 1 0 1 0 1 0", "--book-plies 3"), "0 1 0");
    let repeats = "1. Nc3 Nc6 2. Nb1 Nb8 3. Nc3 Nc6 4. Nb1 Nb8 5. d4 d5 *";
    assert_eq!(first_game("chess", repeats, ""), "b1c3 b8c6 c3b1 c6b8 b1c3 b8c6 c3b1");
    assert_eq!(first_game("chess", repeats, "--book-plies 2"), "b1c3 b8c6");
    let remarked = first_game("chess", "4k3/8/8/8/8/8/8/R3K3 w - - ; 1.e4", "");
    assert!(remarked.starts_with("4k3/8/8/8/8/8/8/R3K3_w_-_-_0_1 "), "{remarked}");
}

#[test]
fn a_book_with_too_many_openings_is_refused() {
    let scratch = Scratch::new();
    scratch.write("book.txt", "0\n".repeat(10_000_001));
    scratch.topseed(RUN).exits(2).says("limit of 10,000,000 openings");
}
