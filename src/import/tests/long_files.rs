//! Files that are read in several parts.

use super::{Imported, assert_refused_with, import};

const LONG: usize = 30_000;

fn table(headings: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{headings}\n"), |text, at| text + &row(at) + "\n")
}

/// A win or a loss, in no pattern.
fn won(game: usize) -> u32 {
    game.count_ones() % 2
}

#[test]
fn every_game_is_read_once_and_in_order() {
    let file = table("agent,seed,score", LONG, |at| format!("a{},{},{at}", at % 3, at / 3));
    let games = Vec::from_iter((0..LONG).map(|at| format!("a{} {at}", at % 3)));
    assert!(import(file).games() == games);
    let seats = table("match,bot,score", LONG, |at| format!("{},a{1},{1}", at / 3, at % 3));
    let imported = Imported::mapping("match=match").read(seats).unwrap();
    assert!(imported.games() == ["a0/a1/a2 0"; LONG / 3]);
}

#[test]
fn a_doubt_in_the_last_part_is_asked_about() {
    for (headings, usual, last, doubt) in [
        ("agent,score,secs", "a,4,1.5", "a,9,TIMEOUT", "--where 'secs != TIMEOUT'"),
        ("agent,score,exit_code", "a,4,0", "a,9,139", "--column status=exit_code"),
        ("agent,score,version", "a,4,1", "a,9,2", "--column agent=agent+version"),
        ("agent,points,return", "a,4,4", "a,4,5", "--column score=return"),
        ("p1,p2,result,n", "a,b,1,1", "a,b,1,50", "--column games=n"),
        ("p1,p2,p1_color,result", "a,b,white,1", "a,b,black,1", "--column first_result=result"),
        ("p1,p2,result", "a,b,0", "a,b,-1", "this row changes"),
    ] {
        assert_refused_with(
            &format!("{}{last}\n", table(headings, LONG, |_| usual.into())),
            &[doubt],
        );
    }
}

#[test]
fn a_copy_in_another_part_never_counts() {
    let game = |at| format!("a,b,{}", won(at % LONG));
    assert_refused_with(&table("p1,p2,result", 2 * LONG, game), &["there twice"]);
    let sides = |at| if at < LONG { game(at) } else { format!("b,a,{}", 1 - won(at - LONG)) };
    assert_refused_with(&table("p1,p2,result", 2 * LONG, sides), &["once from each side"]);
    let ids = table("game_id,p1,p2,result", LONG + 9, |at| format!("{},a,b,1", at % LONG));
    assert_eq!(import(ids).rows.len(), LONG);
}

#[test]
fn spellings_that_played_one_deal_in_different_parts_are_two_agents() {
    let row = |at| format!("{},{},1", ["net", "Net"][at / LONG], at % LONG);
    assert_eq!(import(table("agent,seed,score", 2 * LONG, row)).roster.agents(), ["net", "Net"]);
}
