use super::*;
use crate::tui::GameRecord;

/// A stored game of tic-tac-toe, which needs no other thread.
fn replay() -> Rig<WatchView> {
    let start = Registry::new().arena("tictactoe", Vec::new()).unwrap().session();
    let mut record = GameRecord::new("title".into(), vec!["a".into(), "b".into()], start);
    "4 0 3 2 5".split(' ').for_each(|token| record.push(token, None).unwrap());
    record.ending = Some("a wins".into());
    let now = Instant::now();
    Rig { view: WatchView::stored(record, now), now }
}

#[test]
fn moves_come_at_the_chosen_speed_until_a_pause() {
    let mut rig = replay();
    rig.wait(999).shows("move  0 of 5").wait(1).shows("move  1 of 5");
    rig.types("+").wait(499).shows("move  1 of 5").wait(1).shows("move  2 of 5");
    rig.types(" ").wait(60_000).shows("Paused").shows("move  2 of 5");
    rig.types(" -").wait(60_000).shows("move  3 of 5");
}

#[test]
fn a_replay_steps_back_and_jumps() {
    let mut rig = replay();
    let second = rig.press(KeyCode::Right).press(KeyCode::Right).screen();
    rig.press(KeyCode::End).shows("a wins").press(KeyCode::Left).shows("move  4 of 5");
    assert_eq!(rig.types("2").press(KeyCode::Enter).screen(), second);
    rig.press(KeyCode::Home).press(KeyCode::Left).shows("move  0 of 5");
    rig.types(&"9".repeat(30)).press(KeyCode::Enter).shows("a wins");
}

#[test]
fn every_game_is_watched_to_its_end_with_the_time_per_move() {
    for game in GAMES.iter().filter(|&&game| game != "2048:size=8") {
        let mut rig = watch(game, "random");
        rig.press(KeyCode::End).until(" after").shows("time  ").shows("mean  ");
        assert!(rig.view.record().ending.is_some(), "{game}");
    }
}

#[test]
fn a_single_step_plays_one_move() {
    let mut rig = watch("2048", "random");
    rig.press(KeyCode::Right).until("move  1").wait(60_000).shows("Paused");
    assert_eq!(rig.view.record().moves(), 1);
}

#[test]
fn a_panic_is_shown_as_a_forfeit_without_its_control_characters() {
    let mut rig = watch("sum", "panicky");
    rig.until("forfeited").shows("panic:").shows("[2Jno");
    assert!(!rig.screen().contains('\x1b'));
}
