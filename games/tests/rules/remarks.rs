//! What the games say about their moves and endings, and the cells that they mark.

use topseed_games::blocks::{Rotatris, Swiftris, Tetris};
use topseed_games::connect4::Connect4;
use topseed_games::kuhn::Kuhn;
use topseed_games::tictactoe::TicTacToe;
use topseed_games::tokens::{self, Snapshot};
use topseed_games::{Game, Remark};

use super::options;

fn last_shot<G: Game>(game: &G, record: &str) -> Snapshot {
    let (earlier, last) = record.rsplit_once(' ').unwrap();
    Snapshot::of(game, &mut tokens::replay(game, earlier).unwrap(), last).unwrap()
}

#[test]
fn the_last_disc_and_the_winning_line_are_marked() {
    let shot = last_shot(&Connect4::default(), "0 0 1 1 3 3 2");
    assert_eq!(shot.remark, Remark::new("dropped a disc in the 3rd column").marking([37]));
    assert_eq!(shot.end, Some(Remark::new("four in a row").marking(35..39)));
    let shot = last_shot(&TicTacToe::default(), "2 0 6 1 4");
    assert_eq!(shot.remark, Remark::new("marked the centre").marking([4]));
    assert_eq!(shot.end, Some(Remark::new("three in a row").marking([2, 4, 6])));
    assert_eq!(last_shot(&TicTacToe::default(), "2 0").end, None);
}

#[test]
fn an_attack_says_what_it_did() {
    let battle = TicTacToe::new(&mut options("battle=true")).unwrap();
    let corners = Remark::new("the attack took the four corners").marking([2, 6, 8]);
    assert_eq!(last_shot(&battle, "0 4 attack corners").remark, corners);
}

#[test]
fn what_is_left_of_a_piece_is_marked_where_it_fell() {
    let tetris = Tetris::new(&mut options("width=4,height=4")).unwrap();
    let swiftris = Swiftris::new(&mut options("width=4,height=4")).unwrap();
    let text = "dropped the I piece at the 4th column, and cleared 1 line";
    let expected = Remark::new(text).marking([7, 11, 15]);
    assert_eq!(last_shot(&tetris, "T 1:0 I 0:3").remark, expected);
    assert_eq!(last_shot(&swiftris, "T I 1:0 O 0:3").remark, expected);
    let lost = last_shot(&tetris, "I 0:0 I 0:0");
    assert!(lost.remark.cells.is_empty());
    assert_eq!(lost.end, Some(Remark::new("the last piece did not fit")));
}

#[test]
fn rotatris_shows_its_core_and_its_turns() {
    let shot = last_shot(&Rotatris::new(&mut options("size=8")).unwrap(), "O 3:0:3");
    let text = "turned the field clockwise, then dropped the O piece at the 4th column";
    assert_eq!(shot.remark, Remark::new(text).marking([11, 12, 19, 20]));
    let core = (0..64).filter(|&cell| shot.picture.cells[cell].shade == 9);
    assert_eq!(core.collect::<Vec<_>>(), [27, 28, 35, 36]);
}

#[test]
fn a_pass_after_a_bet_is_a_fold() {
    let shot = last_shot(&Kuhn::default(), "0 2 bet pass");
    assert_eq!(shot.remark, Remark::new("folded").marking([3]));
    assert_eq!(shot.end, Some(Remark::new("nobody called the bet").marking([0])));
}

#[cfg(feature = "chess")]
#[test]
fn a_chess_move_is_told_in_algebraic_notation() {
    let shot = last_shot(&topseed_games::chess::Chess::default(), "f2f3 e7e5 g2g4 d8h4");
    assert_eq!(shot.remark, Remark::new("played Qh4#").marking([3, 39]));
    assert_eq!(shot.end, Some(Remark::new("checkmate")));
}
