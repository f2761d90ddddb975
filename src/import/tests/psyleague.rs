use super::{assert_refused, import};

fn game(ranks: &str, errors: &str) -> String {
    format!("{{\"players\": [\"a\", \"b\"], \"ranks\": [{ranks}], \"errors\": [{errors}]}}\n")
}

#[test]
fn the_lower_rank_wins_and_an_agent_that_erred_forfeits_whatever_its_rank() {
    for (ranks, errors, points, forfeits) in [
        ("0, 1", "0, 0", 1.0, [false, false]),
        ("0, 0", "0, 0", 0.5, [false, false]),
        ("1, 0", "1, 0", 0.0, [true, false]),
        ("0, 1", "false, true", 1.0, [false, true]),
        ("0, 0", "1, 1", 0.5, [true, true]),
        ("0, 1", "1, 0", 0.0, [true, false]),
        ("0, 0", "1, 0", 0.0, [true, false]),
    ] {
        let row = &import(game(ranks, errors)).rows[0];
        assert_eq!((row.value(0), [0, 1].map(|agent| row.forfeited_by(agent))), (points, forfeits));
    }
}

#[test]
fn tables_of_any_size_share_a_file_and_a_torn_line_is_counted() {
    let three = r#"{"players": ["a", "b", "c"], "ranks": [0, 1, 2]}"#;
    let imported = import(format!("{}{three}\n{}", game("0, 1", ""), &three[..20]));
    assert_eq!(imported.games(), ["a/b 1", "a/b/c 1"]);
    assert_eq!(
        imported.warnings(),
        ["f: skipped 1 game cut short by the end of the file (line 3)"]
    );
}

#[test]
fn a_broken_line_is_refused() {
    assert_refused(&(game("0, 1", "") + &game("0, null", "")), "f:2: a player has no rank");
    assert_refused(&game("0", ""), "f:1: can't find results");
}

#[test]
fn games_may_be_in_a_list() {
    let file = format!("[{},{}]", game("0, 1", ""), game("1, 0", ""));
    assert_eq!(import(file).games(), ["a/b 1", "a/b 0"]);
}

#[test]
fn a_list_of_objects_within_a_game_is_no_list_of_games() {
    for list in [r#""player_data": [{}, {}]"#, r#""turns": [{"agent": "a", "score": 1}]"#] {
        let game = game("0, 1", "").replace('}', &format!(", {list}}}"));
        assert_eq!(import(game.repeat(2)).games(), ["a/b 1"; 2], "{list}");
    }
    let lone = game("0, 1", "").replace('}', r#", "player_data": [{}, {}]}"#);
    assert_eq!(import(lone).games(), ["a/b 1"]);
}
