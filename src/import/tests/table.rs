use super::{assert_refused, import};
use crate::model::{Cause, End, GameResult, Trace};

const OWN_SOLO: &str = "id,deal,agent,score,moves,end,fault,trace";

#[test]
fn every_column_of_a_run_is_read() {
    let imported = import(format!(
        "{OWN_SOLO},max_tile,seed\n8,3,a,1.5,40,forfeit,timeout,t00000000000000ff,64,2\n"
    ));
    assert_eq!(imported.roster.metrics, ["max_tile", "seed"]);
    let row = GameResult {
        id: 8,
        deal: Some(3),
        moves: Some(40),
        trace: Some(Trace(255)),
        metrics: vec![64.0, 2.0],
        ..GameResult::stated([0], 1.5, End::Forfeit(Cause::Timeout))
    };
    assert_eq!(imported.rows, [row]);
}

#[test]
fn metrics_line_up_across_files_and_a_column_of_text_is_none() {
    let imported = import(format!("{OWN_SOLO},lines\n0,0,a,1,,over,,,5\n"))
        .read(format!("{OWN_SOLO},level,note,lines\n0,0,b,1,,over,,,,fine,7\n"))
        .unwrap();
    assert_eq!(imported.roster.metrics, ["lines", "level"]);
    assert_eq!(format!("{:?}", imported.rows[1].metrics), "[7.0, NaN]");
}

#[test]
fn a_runs_names_read_back_unchanged() {
    let cells = ["'=1+1", "a|b", r#""a,""b""""#, "\" x \"", "x", "X", "🐙", "total", "#1", "-"];
    let rows: String = cells.iter().map(|name| format!("0,0,{name},1,1,over,,\n")).collect();
    assert_eq!(
        import(format!("{OWN_SOLO}\n{rows}")).roster.agents(),
        ["=1+1", "a|b", "a,\"b\"", " x ", "x", "X", "🐙", "total", "#1", "-"]
    );
}

#[test]
fn a_table_as_people_save_it_reads_like_a_clean_one() {
    for file in [
        "first,second,result\na,\"b, c\",1\n\"b, c\",a,0.5\n",
        "White;Black;Result\r\na;b, c;1-0\r\n;;\r\nb, c;a;0,5",
        "Spring league\n\nPlayer 1\tPlayer 2\tOutcome\n a \tb, c\tWIN\nb, c\ta\tDraw\n",
        "sep=:\nresult:second:first\n1.0:b, c:a\n½-½:a:b, c\n",
        "p1, p2, result,\na, \"b, c\", Jan-00,\n\"b, c\" , a, 1/2-1/2,\n",
        "```\n| home | away | winner |\n|---|---|---|\n| a | b, c | A |\n| b, c | a | tie |\n```",
        "bot_a;bot_b;score_a;score_b\na;b, c;12;7\nb, c;a;3,5;3,5\n",
        "agent;opponent;score;note\na;b, c;1;\"two\nlines\"\nb, c;a;0.5\n",
        "first;second;result\na;b, c;1\n\u{feff}first;second;result\nb, c;a;=\n",
    ] {
        let imported = import(file);
        assert_eq!(imported.games(), ["a/b, c 1", "b, c/a 0.5"], "{file}");
        assert_eq!(imported.warnings(), [""; 0], "{file}");
    }
}

#[test]
fn numbers_are_read_by_the_convention_that_their_file_shows() {
    for scores in [
        ["1234", "-1234.5"],
        ["1,234", "-1,234.5"],
        ["1.234", "-1.234,5"],
        ["1\u{a0}234", "−1 234,5"],
        ["1'234", "-1.2345E+03"],
    ] {
        let file = format!("agent;score\na;{}\na;{}\n", scores[0], scores[1]);
        assert_eq!(import(&file).each(|row| row.value(0)), [1234.0, -1234.5], "{file}");
    }
    assert_eq!(import("agent,score\na,1.234\n").games(), ["a 1.234"]);
    assert_eq!(import("agent;score\na;1,234\na;0,125\n").games(), ["a 1.234", "a 0.125"]);
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (file, message) in [
        ("agent;score\na;7\na;1.234\n", "f:3: `1.234` could be 1.234 or 1234"),
        ("agent,score\na,\"1,234\"\n", "f:2: `1,234` could be 1234 or 1.234"),
        ("agent;score\na;1.5\na;2,5\n", "f:3: `2,5` has another decimal mark"),
        ("agent,score\na,inf\n", "f:2: `inf` is not a number"),
        ("agent,score\na,1\n,2\n", "f:3: an agent's name is missing"),
        ("agent,score,score\na,1,2\n", "f:2: two columns are headed `score`"),
        ("agent,score\n\"a,1\nb,2\n", "f:2: this line's quote is never closed"),
        ("agent,score\n\"a,1\n\"b\",2\n", "f:2: this line's quote is never closed"),
        ("first,second,result\na,b,0,5\n", "f:2: the row has 4 cells under 3 headings"),
        (
            "first,second,result\na,b,2-Jan\n",
            "f:2: can't read the result `2-Jan`, which looks like a date",
        ),
        ("first,second,result\na,b,0.5\na,b,-1\n", "f:2: can't read the result `0.5`"),
        ("agent,score,note\na,1,\"x\nb,2,y\nc,3,\"z\"\n", "f:2: this line's quote is never"),
        ("agent,score,note\n\n\na,1,\"x\nb,2,y", "f:4: this line's quote is never closed"),
        ("agent,score,note\r\n\r\na,1,\"x\r\ny\"\r\n\r\nb,x,", "f:6: `x` is not a number"),
        ("white,black,result\nB,a,B\n", "f:2: the result `B` is also a player's name"),
        ("p1,p2,result\n1,2,1\n1,2,2\n", "f:3: can't read the result `2`"),
        ("first,second,winner\na,b,1\n", "f:2: the winner `1` is neither player"),
        ("p1,p2,p3,result\na,b,c,1\n", "f:1: can't find results"),
        ("player,opponent,colour,result\na,b,black,1-0\n", "f:2: can't tell whose result"),
        ("agent,score,end,fault\na,1,forfeit,slow\n", "f:2: this forfeit's `fault` is `slow`"),
    ] {
        assert_refused(file, message);
    }
}

#[test]
fn a_result_that_names_no_colour_is_doubted_where_black_comes_first() {
    assert_refused("black,white,result\na,b,win\n", "f:2: can't tell whose result");
    let imported = import("black,white,result\na,b,1/2-1/2\na,b,1-0\na,b,black\n");
    assert_eq!(imported.games(), ["b/a 0.5", "b/a 1", "b/a 0"]);
}

#[test]
fn an_unclosed_quote_stops_at_the_line_limit() {
    let file = format!("agent,score\n\"a,1\n{}", "some agent,12345\n".repeat(70_000));
    assert_refused(&file, "f:2: the row is past the limit of 1 MB");
}

#[test]
fn totals_notes_and_rows_above_the_headings_are_counted() {
    let imported = import("z,9\nagent,score\na,1\nmean,2\nmean,3\nTotal,6\nAverage,2\nBy Calc\n");
    assert_eq!(imported.games(), ["a 1", "mean 2", "mean 3"]);
    assert_eq!(
        imported.warnings(),
        ["f: skipped 2 rows of totals (lines 6, 7)", "f: skipped 2 rows of notes (lines 1, 8)"]
    );
    assert_eq!(import("first,second,result\na,b,1\nTotal,,1\n").games(), ["a/b 1"]);
}

#[test]
fn an_agent_may_have_the_name_of_a_total() {
    let imported = import("agent,score\na,1\na,2\noverall,7\noverall,3\n");
    assert_eq!(imported.games(), ["a 1", "a 2", "overall 7", "overall 3"]);
    assert_eq!(import("agent,score\na,1\nb,2\noverall,7\n").games(), ["a 1", "b 2", "overall 7"]);
    assert_eq!(import("agent,score\na,1\nb,2\noverall,3\n").games(), ["a 1", "b 2"]);
    assert_eq!(import("agent,score\na,1\na,2\nTotal,3\nb,4\nTotal,4\n").rows.len(), 3);
}

#[test]
fn a_last_line_is_torn_only_if_it_is_cut_short() {
    let row = "0,0,a,120,9,forfeit,crash,t0123456789abcdef";
    for length in 1..=row.len() {
        let imported = import(format!("{OWN_SOLO}\n{row}\n{}", &row[..length]));
        // A refereed game has an empty trace.
        let whole = length == row.len() || row[..length].ends_with("crash,");
        assert_eq!(imported.rows.len(), 1 + usize::from(whole), "{length}");
        assert_eq!(imported.warnings().len(), usize::from(!whole), "{length}");
    }
    for cut in ["a,b,0.", "a,b,1/2-1", "a,\"b", "a,b"] {
        let imported = import(format!("first,second,result\na,b,1\n{cut}"));
        let warning = "f: skipped 1 game cut short by the end of the file (line 3)";
        assert_eq!(imported.warnings(), [warning], "{cut}");
    }
}
