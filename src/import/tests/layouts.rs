//! Tables that are laid out in other ways than topseed's own.

use super::{Imported, assert_refused_with, import};
use crate::import::{Condition, ImportOptions};
use crate::model::{Measure, Seating};

#[test]
fn a_win_a_draw_and_a_loss_read_alike_in_every_notation() {
    for (headings, [win, draw, loss]) in [
        ("home,away,score", ["2-1", "0-0", "0:3"]),
        ("home,away,score", ["1-0", "0-0", "0-1"]),
        ("home,away,home_goals,away_goals", ["2,1", "1,1", "0,1"]),
        ("p1,p2,result", ["1", "0", "-1"]),
        ("white,black,result", ["W+3.5", "0", "B+R"]),
        ("white,black,winner", ["W", "None", "B"]),
        ("model_a,model_b,winner", ["model_a", "tie (bothbad)", "B"]),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie", ["1,0,0", "0,0,1", "0,1,0"]),
        ("player1,player2,winner", ["1", "0", "2"]),
        ("player0,player1,winner", ["0", "-1", "1"]),
        ("p1,p2,result,winner", ["mate,oak", "stalemate,draw", "time,elm"]),
        ("p1,p2,winner,score1,score2", ["oak,3,1", ",2,2", "elm,0,1"]),
        ("p1,p2,rank1,rank2", ["1,2", "1,1", "2,1"]),
    ] {
        let file = format!("{headings}\noak,elm,{win}\noak,elm,{draw}\noak,elm,{loss}\n");
        assert_eq!(import(&file).games(), ["oak/elm 1", "oak/elm 0.5", "oak/elm 0"], "{file}");
    }
}

#[test]
fn scores_go_to_their_owners_in_any_order_of_columns() {
    for (file, scores) in [
        ("black,white,score1,score2\noak,elm,40,24\n", [24.0, 40.0]),
        ("black,white,score\noak,elm,40-24\n", [24.0, 40.0]),
        ("black,white,white_score,black_score\noak,elm,24,40\n", [24.0, 40.0]),
        ("p2,p1,score1,score2\noak,elm,24,40\n", [24.0, 40.0]),
        ("p1,p2,white,black,score1,score2\noak,elm,elm,oak,40,24\n", [24.0, 40.0]),
        ("agent,opponent,score,opponent_score\nelm,oak,24,40\n", [24.0, 40.0]),
        ("first,second,result,score1,score2\nelm,oak,0,24,40\n", [24.0, 40.0]),
    ] {
        let imported = import(file);
        assert_eq!(imported.games(), ["elm/oak 0"], "{file}");
        assert_eq!(imported.scores(), [scores], "{file}");
        assert_eq!(imported.rows[0].measure, Measure::Score, "{file}");
    }
}

#[test]
fn a_column_may_say_who_moved_first() {
    for file in [
        "engine1,engine2,white,result\noak,elm,oak,1-0\noak,elm,elm,0-1\n",
        "p1,p2,first_player,winner\noak,elm,p1,oak\noak,elm,p2,p1\n",
        "p1,p2,p2_color,winner\noak,elm,black,white\noak,elm,white,black\n",
        "agent,opponent,colour,result\noak,elm,white,win\noak,elm,black,win\n",
    ] {
        assert_eq!(import(file).games(), ["oak/elm 1", "elm/oak 0"], "{file}");
    }
    let unclear = "p1,p2,starter,result\noak,elm,elm,1\n";
    assert_refused_with(
        unclear,
        &["--column first_result=result", "--column starter_result=result"],
    );
    assert_eq!(Imported::mapping("starter=").read(unclear).unwrap().games(), ["oak/elm 1"]);
}

#[test]
fn a_row_may_be_a_matchs_totals() {
    for (headings, cells) in [
        ("wins,draws,losses", "2,1,1"),
        ("games,wins1,wins2", "4,2,1"),
        ("games,score1,score2", "4,2.5,1.5"),
        ("games,score", "4,2.5-1.5"),
        ("games,score", "4,0.625"),
    ] {
        let imported = import(format!("p1,p2,{headings}\na,b,{cells}\n"));
        assert_eq!(imported.games(), ["a/b 1", "a/b 1", "a/b 0.5", "a/b 0"], "{headings}");
    }
    assert_refused_with(
        "p1,p2,games,score1,score2\na,b,10,900,80\n",
        &["f:2", "totals of 10 games"],
    );
    assert_refused_with("p1,p2,wins,losses\na,b,99999999,1\n", &["limit of 20,000,000"]);
    assert_refused_with("agent,wins,losses\na,9,1\n", &["the opponent is missing"]);
}

#[test]
fn three_or_more_seats_are_placed_by_scores_ranks_or_a_winner() {
    let imported = import("seat1,seat2,seat3,score1,score2,score3\na,b,c,5,9,1\na,b,,3,2,\n");
    assert_eq!(imported.games(), ["a/b/c 0.5", "a/b 1"]);
    assert_eq!(imported.scores(), [vec![5.0, 9.0, 1.0], vec![3.0, 2.0]]);
    let imported = import("player1,player2,player3,place1,place2,place3\na,b,a,3,1,2\n");
    assert_eq!(imported.games(), ["a/b/a 0"]);
    assert_eq!(imported.rows[0].measure, Measure::Order);
    assert_eq!(import("p0,p1,p2,winner\na,b,c,b\n").games(), ["a/b/c 0.25"]);
}

#[test]
fn a_seat_with_a_fault_is_last_whatever_its_score() {
    let headings = "id,deal,seat1,seat2,seat3,score1,score2,score3,moves,end,fault,trace";
    let imported = import(format!("{headings}\n0,0,a,b,c,9,1,2,5,forfeit,seat1:timeout,\n"));
    assert_eq!(imported.games(), ["a/b/c 0"]);
    assert_eq!(imported.scores(), [[9.0, 1.0, 2.0]]);
    assert_refused_with(&format!("{headings}\n0,0,a,b,c,9,1,2,5,forfeit,crash,\n"), &["seat2:"]);
}

#[test]
fn the_lowest_of_several_scores_wins_where_they_are_costs() {
    let costs =
        Imported::reading(ImportOptions { lower_is_better: true, ..ImportOptions::default() });
    assert_eq!(costs.read("p1,p2,score1,score2\na,b,70,72\n").unwrap().games(), ["a/b 1"]);
}

#[test]
fn a_wide_table_has_a_column_for_each_agent() {
    let imported = import("Results\nseed,oak,elm,mean\n1,10,12,11\n2,11,,11\nTotal,21,12,22\n");
    assert_eq!(imported.games(), ["oak 10", "elm 12", "oak 11"]);
    assert_eq!(imported.each(|row| row.deal), [Some(1), Some(1), Some(2)]);
    assert_eq!(import("game,oak,elm\npong,1,2\n").tasks(), ["pong", "pong"]);
    assert_eq!(import("game,oak,elm\n4,1,2\n").each(|row| row.deal), [Some(4); 2]);
    assert_refused_with("seed,who,value\n1,oak,2\n", &["--column agent=who --column score=value"]);
}

#[test]
fn a_monitors_log_is_one_agent_on_its_environment() {
    let imported = import("#{\"t_start\": 1.5, \"env_id\": \"Maze\"}\nr,l,t\n12.5,40,0.1\n");
    assert_eq!(imported.games(), ["f 12.5"]);
    assert_eq!(imported.tasks(), ["Maze"]);
}

#[test]
fn a_refusal_says_what_was_found_and_which_flag_reads_the_file() {
    let file = "white,black,opening,white_won,black_won\noak,elm,1,True,0\n";
    assert_refused_with(file, &["the result is missing", "--column result="]);
    for column in ["result=white_won", "result=black_won"] {
        assert_eq!(Imported::mapping(column).read(file).unwrap().games(), ["oak/elm 1"]);
    }
    let error = Imported::mapping("result=white_wom").read(file).err().unwrap();
    assert!(error.to_string().contains("did you mean `white_won`"), "{error}");
    let mapped = Imported::mapping("first=red second=blue").read("red,blue,winner\na,b,blue\n");
    assert_eq!(mapped.unwrap().games(), ["a/b 0"]);
}

#[test]
fn two_columns_for_one_role_are_never_chosen_between_in_silence() {
    let runs = "name,algorithm,reward\nr0,oak,3\nr1,oak,2\nr2,elm,1\n";
    assert_refused_with(runs, &["--column agent=name", "--column agent=algorithm"]);
    assert_eq!(Imported::mapping("agent=algorithm").read(runs).unwrap().roster.agents().len(), 2);
    assert_refused_with("agent,reward,return\na,1,2\n", &["--column score=return"]);
    assert_refused_with("p1,p2,result,winner\na,b,1,b\n", &["disagree", "--column winner=winner"]);
    let late = format!("agent,env,level,score\n{}a,y,1,1\n", "a,x,1,1\na,x,2,1\n".repeat(25_000));
    assert_refused_with(&late, &["f:50002", "--column task=env+level"]);
}

#[test]
fn an_ignored_column_that_would_change_the_meaning_is_asked_about() {
    for (file, flag) in [
        ("p1,p2,n,result\na,b,10,1\n", "--column games=n"),
        ("match,bot,score\n1,a,5\n1,b,3\n2,a,2\n2,b,7\n", "--column deal=match"),
        ("agent,opponent,wins,losses\na,b,5,3\nb,a,3,5\n", "agent < opponent"),
    ] {
        assert_refused_with(file, &[flag]);
    }
    assert_eq!(import("agent,task_name,score\na,x,1\na,y,2\n").tasks(), ["x", "y"]);
}

#[test]
fn a_game_column_is_the_task_unless_it_counts() {
    for (games, tasks) in [
        (["2048", "tetris"], ["2048", "tetris"]),
        (["1", "2"], ["", ""]),
        (["Game 9", "Game 10"], ["", ""]),
    ] {
        let file = format!("game,agent,score\n{},a,1\n{},a,2\n", games[0], games[1]);
        assert_eq!(import(file).tasks(), tasks);
    }
}

#[test]
fn conditions_choose_games_by_any_column() {
    let only = |condition| {
        let conditions = vec![Condition::parse(condition).unwrap()];
        Imported::reading(ImportOptions { conditions, ..ImportOptions::default() })
    };
    let table = "agent,score,Board size\na,1,9\na,2,19\n";
    assert_eq!(only("board_size > 9").read(table).unwrap().games(), ["a 2"]);
    assert!(only("bord > 9").read(table).err().unwrap().to_string().contains("`bord`"));
    let league = r#"{"players":["a","b"],"ranks":[0,1],"test_data":{"size":9}}
                    {"players":["a","b"],"ranks":[1,0],"test_data":{"size":19}}"#;
    assert_eq!(only("size > 9").read(league).unwrap().games(), ["a/b 0"]);
}

#[test]
fn a_file_says_whether_its_columns_are_seats() {
    for (file, seating) in [
        ("white,black,result\na,b,1\n", Seating::InOrder),
        ("model_a,model_b,winner\na,b,a\n", Seating::AsListed),
        ("first,second,wins,losses\na,b,3,1\n", Seating::Unrecorded),
    ] {
        assert_eq!(import(file).rows[0].seating, seating, "{file}");
    }
}

#[test]
fn a_small_file_of_too_many_games_is_refused_before_most_are_kept() {
    let file = format!("p1,p2,wins,losses\n{}", "a,b,300000,0\n".repeat(70));
    let (path, mut kept) = (std::path::Path::new("f"), 0);
    let Imported { mut importer, mut roster, .. } = Imported::default();
    let read = importer.read_from(path, file.as_bytes(), &mut roster, &mut |_, _| kept += 1);
    assert!(read.unwrap_err().to_string().contains("limit of 20,000,000"));
    assert_eq!(kept, 300_000);
}
