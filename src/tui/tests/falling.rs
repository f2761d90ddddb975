use super::*;

impl Rig<PlayView> {
    /// The falling piece's highest row, from the top.
    fn row(&self) -> usize {
        let picture = self.view.scene(self.now).pose.picture;
        picture.cells.iter().position(|cell| (1..8).contains(&cell.shade)).unwrap()
            / picture.columns
    }
}

#[test]
fn a_piece_falls_one_row_every_600_ms() {
    for game in ["tetris", "swiftris", "rotatris"] {
        let mut rig = play(game);
        let top = rig.row();
        let rows = [599, 1, 599, 1].map(|millis| rig.wait(millis).row() - top);
        assert_eq!(rows, [0, 1, 1, 2], "{game}");
    }
}

#[test]
fn late_ticks_are_not_made_up() {
    let mut rig = play("tetris");
    let top = rig.row();
    assert_eq!([5000, 0, 599, 1].map(|millis| rig.wait(millis).row() - top), [1, 1, 1, 2]);
}

#[test]
fn down_restarts_the_timer_and_a_sideways_move_does_not() {
    let mut rig = play("tetris");
    let top = rig.row();
    assert_eq!(rig.wait(500).press(KeyCode::Down).wait(599).row(), top + 1);
    assert_eq!(rig.press(KeyCode::Left).wait(1).row(), top + 2);
}

#[test]
fn a_pause_stops_the_clock_and_the_keys_and_resuming_restarts_the_timer() {
    let mut rig = play("swiftris");
    let top = rig.row();
    let paused = rig.wait(500).types("p").shows("Paused").screen();
    assert_eq!(rig.wait(60_000).press(KeyCode::Left).types(" zh").wait(600).screen(), paused);
    assert_eq!(rig.types("p").wait(599).row(), top);
    assert_eq!(rig.wait(1).row(), top + 1);
}

#[test]
fn the_next_piece_enters_after_the_landing_with_a_whole_tick() {
    let mut rig = play("swiftris");
    assert!(rig.shows("then ").types("  ").wait(49).row() > 15);
    assert_eq!(rig.view.live.record.moves(), 1);
    let top = rig.wait(1).row();
    assert!(top < 4);
    assert_eq!([599, 1].map(|millis| rig.wait(millis).row() - top), [0, 1]);
}

#[test]
fn the_tick_shortens_with_the_level() {
    let mut live = live("swiftris", "greedy", [true; 2]);
    while live.record.now().state()["level"] != 2 {
        assert!(live.advance(Duration::from_secs(60)));
    }
    live.setup.seats = vec![None];
    let now = Instant::now();
    let mut rig = Rig { view: PlayView::new(live, 0, None, now), now };
    let top = rig.row();
    assert_eq!([499, 1].map(|millis| rig.wait(millis).row() - top), [0, 1]);
}

#[test]
fn turns_of_the_block_are_part_of_the_move() {
    play("rotatris").types("aad ").shows("last  1:0:");
}

#[test]
fn a_hint_shows_where_the_piece_would_land() {
    let mut rig = play("tetris");
    rig.types("h").until("Hint: ");
    assert_eq!(rig.screen().matches('▒').count(), 8);
}

#[test]
fn an_untended_game_ends_and_keeps_its_entry_rows() {
    let mut rig = play("tetris:width=4,height=4");
    rig.until("Final score");
    assert_eq!(rig.view.scene(rig.now).pose.picture.cells.len(), 4 * 8);
}
