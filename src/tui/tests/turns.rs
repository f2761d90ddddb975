use super::*;

const ARROWS: [KeyCode; 4] = [KeyCode::Left, KeyCode::Down, KeyCode::Right, KeyCode::Up];

fn record(rig: &Rig<PlayView>) -> String {
    rig.view.live.record.tokens().collect::<Vec<_>>().join(" ")
}

#[test]
fn tiles_slide_then_merge_then_rest() {
    let mut rig = play("2048");
    for arrow in ARROWS.into_iter().cycle() {
        if rig.wait(1000).press(arrow).view.live.record.now().scores() != [0.0] {
            break;
        }
    }
    let boards = [0, 50, 100, 100].map(|millis| rig.wait(millis).drawn(80, 24, true));
    assert!(boards.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(rig.wait(1000).drawn(80, 24, true), boards[3]);
}

#[test]
fn play_goes_on_past_the_milestone_to_the_end() {
    let (mut rig, mut notices) = (play("2048"), 0);
    for arrow in ARROWS.into_iter().cycle().take(1000) {
        notices += rig.press(arrow).wait(1000).screen().matches("You made 16! Play on.").count();
    }
    assert!(notices > 1);
    rig.shows("Final score");
}

#[test]
fn two_people_mark_cells_with_the_cursor_or_a_digit() {
    let mut rig = play("tictactoe:marks=🐱🐶");
    rig.press(KeyCode::Enter).shows("Player 2 to move").press(KeyCode::Enter).types("49a");
    rig.press(KeyCode::Up).press(KeyCode::Up).press(KeyCode::Left).press(KeyCode::Enter);
    rig.types("3251").shows("Player 1 wins after 5 moves").shows("🐶  Player 2");
    assert_eq!(record(&rig), "4 0 3 2 5");
}

#[test]
fn only_a_battle_has_a_key_to_attack() {
    let mut rig = play("tictactoe:battle=true");
    rig.shows("a attack").types("a").shows("last  attack: ");
    assert!(rig.screen().replace(' ', "").contains("attacksleft:❌0,⭕1"));
    assert!(!play("tictactoe").types("a").screen().contains("attack"));
}

#[test]
fn discs_drop_into_the_chosen_column_unless_it_is_full() {
    let mut rig = play("connect4");
    rig.press(KeyCode::Right).press(KeyCode::Down).press(KeyCode::Enter).types("44444470");
    assert_eq!(record(&rig), "4 4 4 4 4 4 0");
}

#[test]
fn keys_play_nothing_while_the_agent_is_to_move() {
    let mut rig = play_against("tictactoe", "minimax", [false, true]);
    rig.types("012").shows("minimax is thinking").until("Player to move");
    assert_eq!(record(&rig), "0 4");
}

#[test]
fn a_hint_moves_the_cursor_and_plays_nothing() {
    let mut rig = play_against("tictactoe", "minimax", [false; 2]);
    rig.types("0314h").until("Hint: 2");
    assert_eq!(record(&rig), "0 3 1 4");
    rig.press(KeyCode::Enter).shows("Player 1 wins");
}

#[test]
fn a_game_without_a_picture_is_played_from_a_list_that_scrolls() {
    let mut rig = play("sum");
    rig.shows(r#"{"sum":0}"#).press(KeyCode::Down).shows("> 2").press(KeyCode::Enter);
    rig.shows(r#"{"sum":2}"#).press(KeyCode::End).shows("> 30").press(KeyCode::Enter);
    rig.press(KeyCode::End).press(KeyCode::Enter).shows("Final score 62");
}

#[test]
fn a_failed_hint_does_not_end_the_game() {
    let mut rig = play_against("sum", "panicky", [false; 2]);
    rig.types("h").until("No hint from panicky").press(KeyCode::Enter).shows(r#"{"sum":1}"#);
}

#[test]
fn a_person_is_shown_no_other_seats_card() {
    let mut rig = play_against("kuhn:seats=3", "random", [false, true]);
    assert_eq!(rig.screen().matches('?').count(), 2);
    let record = &rig.view.live.record;
    assert_eq!(record.step(0).seen[1..], ["?", "?"]);
    assert!(record.film(0).iter().skip(1).all(|shot| shot.picture.cells[1].text == "?"));
    rig.types("h").until("Hint: ");
    assert!(!watch("kuhn:seats=3", "random").screen().contains('?'));
}
