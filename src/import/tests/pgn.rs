use super::{Imported, assert_refused, import};
use crate::model::{Cause, End};

const WIN: &str = "[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n";
const DRAW: &str = "[White \"b\"]\n[Black \"a\"]\n[Result \"1/2-1/2\"]\n";

#[test]
fn games_are_told_apart_however_they_are_laid_out() {
    for file in [
        format!("{WIN}\n1. e4 {{good}} e5 1-0\n\n{DRAW}\n1/2-1/2\n"),
        format!("{WIN}{DRAW}"),
        format!("{WIN}1. e4 1-0{DRAW}"),
        format!("{WIN}{DRAW}").replace('\n', " "),
        format!("A title\n{WIN}{DRAW}").replace('\n', " \r\n\r\n").replace("White", "white"),
        format!(
            "{WIN}\n1. e4 {{ compare\n{WIN}}} ; not {{ open\n% nor {{\n1-0\n{DRAW}\n1. d4 {{cu"
        ),
    ] {
        let imported = import(&file);
        assert_eq!(imported.games(), ["a/b 1", "b/a 0.5"], "{file}");
        assert_eq!(imported.each(|row| (row.id, row.deal)), [(0, None), (1, None)]);
        assert_eq!(imported.warnings(), [""; 0], "{file}");
    }
}

#[test]
fn a_games_trace_is_its_moves_and_its_starting_position() {
    let trace = |rest: &str| import(format!("{WIN}{rest}\n")).rows[0].trace;
    let plain = trace("1. e4 e5 2. Nf3 1-0");
    assert_eq!(trace("1.e4! {+0.3} 1... e5 $1 (1... c5 (1... e6)) ; best\n2. Nf3"), plain);
    assert_ne!(trace("1. e4 e5 2. Nc3 1-0"), plain);
    assert_ne!(trace("[FEN \"x\"] 1. e4 e5 2. Nf3 1-0"), plain);
    assert_eq!([plain.is_some(), trace("{no moves} 1-0").is_some()], [true, false]);
}

#[test]
fn a_tag_may_give_the_deal_or_the_task() {
    let file = format!("{WIN}[Deal \"7\"] [Variant \"atomic\"]");
    assert_eq!(import(&file).rows[0].deal, Some(7));
    assert_eq!(Imported::mapping("task=variant").read(&file).unwrap().tasks(), ["atomic"]);
}

#[test]
fn a_name_may_hold_quotes_and_brackets() {
    let file = r#"[White "a \"b\" \\ {c}"] [Black "d "e" [f]"] [Result "0-1"]"#;
    assert_eq!(import(file).roster.agents(), [r#"a "b" \ {c}"#, r#"d "e" [f]"#]);
}

#[test]
fn a_termination_is_a_forfeit_by_the_loser_only() {
    let end = |game, why| import(format!("{game}[Termination \"{why}\"]\n")).rows[0].end();
    assert_eq!(end(WIN, "Time forfeit"), End::Forfeit(Cause::Timeout));
    assert_eq!(end(WIN, "stalled connection"), End::Forfeit(Cause::Timeout));
    assert_eq!(end(WIN, "illegal move"), End::Forfeit(Cause::Illegal));
    assert_eq!(end(WIN, "abandoned"), End::Forfeit(Cause::Crash));
    assert_eq!(end(WIN, "adjudication"), End::Over);
    assert_eq!(end(DRAW, "time forfeit"), End::Over);
}

#[test]
fn unfinished_nameless_and_torn_games_are_counted() {
    let (unfinished, nameless) = (WIN.replace("1-0", "*"), WIN.replace("\"a\"", "\"?\""));
    let imported = import(format!("{unfinished}{nameless}{WIN}1-0\n[White \"a\"]\n[Black \"b"));
    assert_eq!(imported.games(), ["a/b 1"]);
    assert_eq!(
        imported.warnings(),
        [
            "f: skipped 1 unfinished game, with no result (line 1)",
            "f: skipped 1 game with a player's name missing (line 4)",
            "f: skipped 1 game cut short by the end of the file (line 11)"
        ]
    );
}

#[test]
fn an_unclosed_comment_never_hides_a_game() {
    let message = "f:4: this line's comment runs into the next game";
    assert_refused(&format!("{WIN}1. e4 {{oops 1-0\n{DRAW}1. d4 {{book}} 1/2-1/2\n"), message);
    assert_refused(&format!("{WIN}1. e4 {{oops 1-0\n{DRAW}1. d4 1/2-1/2\n"), message);
    let endless = format!("{WIN}{{\n{}", "a line of comment\n".repeat(70_000));
    assert_refused(&endless, "f:4: this line's comment is past the limit of 1 MB");
}

#[test]
fn a_broken_tag_or_result_is_refused() {
    assert_refused(&format!("{WIN}[White a]\n"), "f:4: can't read this tag");
    assert_refused(&WIN.replace("1-0", "2-0"), "f:1: can't read the result `2-0`");
}
