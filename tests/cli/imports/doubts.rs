//! Files that could be misread. Each is read exactly, or asks; every command that a question offers
//! works when pasted, and one of them gives the right result.

use std::fmt::Write;

use serde_json::Value;

use self::Right::{Asks, Reads, Refuses};
use crate::support::{Outcome, Scratch, project};

/// A result is `oak 2-1-0` for wins, draws and losses, or `oak 6x350` for games and their mean.
enum Right {
    Reads(&'static str),
    /// Part of the right command, and its result.
    Asks(&'static str, &'static str),
    /// Part of the cause.
    Refuses(&'static str),
}

/// In a suite, the first task's.
#[track_caller]
fn assert_has(outcome: Outcome, result: &str, case: &str) {
    assert_eq!(outcome.code, Some(0), "{case}\n{}", outcome.stderr);
    let summary = outcome.json();
    let ranked = if summary["kind"] == "suite" { &summary["tasks"][0] } else { &summary };
    let results = |s: &Value| {
        let (agent, mean) = (s["agent"].as_str().unwrap(), s["mean"].as_f64().unwrap_or(f64::NAN));
        let record = format!("{agent} {}-{}-{}", s["wins"], s["draws"], s["losses"]);
        let faults = format!("{agent} {} forfeits", s["faults"]);
        [record, format!("{agent} {}x{mean:.0}", s["games"]), faults]
    };
    let all = Vec::from_iter(ranked["standings"].as_array().unwrap().iter().flat_map(results));
    assert!(all.iter().any(|own| own == result), "{case}\nno {result} in {all:?}");
}

#[track_caller]
fn assert_right(scratch: &Scratch, arguments: &str, right: &Right, case: &str) {
    let outcome = scratch.topseed(&format!("report {arguments} --json"));
    let case = format!("{case}\n{}", outcome.stderr);
    if let Reads(result) = right {
        return assert_has(outcome, result, &case);
    }
    assert_eq!(outcome.code, Some(2), "{case}");
    let commands = outcome.stderr.lines().filter(|line| line.starts_with("  "));
    let commands =
        Vec::from_iter(commands.filter_map(|line| Some(&line[line.find(" report ")?..])));
    match right {
        Asks(flags, result) => {
            let right = commands.iter().find(|command| command.contains(flags)).expect(&case);
            assert_has(scratch.topseed(right), result, &case);
        }
        Refuses(cause) => assert!(outcome.stderr.contains(cause), "{case}"),
        Reads(_) => {}
    }
    for command in commands {
        let pasted = scratch.topseed(command);
        assert_eq!(pasted.code, Some(0), "{case}{command}\n{}", pasted.stderr);
    }
}

/// Tries every case, and fails at the end if any has.
fn assert_all<T>(cases: &[T], check: impl Fn(&T)) {
    let fails = |case| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(case)));
    assert_eq!(cases.iter().filter(|case| fails(case).is_err()).count(), 0);
}

fn assert_files(cases: &[(String, Right)]) {
    assert_all(cases, |(file, right)| {
        let scratch = Scratch::new();
        scratch.write("f.csv", file);
        assert_right(&scratch, "f.csv", right, &String::from_iter(file.chars().take(120)));
    });
}

/// A table with so many rows.
fn table(headings: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{headings}\n"), |text, at| text + &row(at) + "\n")
}

/// Rows that are written with spaces between them.
fn rows(text: &str) -> String {
    text.replace(' ', "\n").replace('~', " ") + "\n"
}

/// A number below `limit` that looks random.
fn luck(at: usize, limit: usize) -> usize {
    let mix = |x: u64| (x ^ (x >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix(at as u64 + 1))) >> 40) as usize % limit
}

#[test]
fn each_sample_file_is_read_or_asked_about() {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/import"), ".");
    let cases = [
        ("black-first.csv", Asks("first=black", "weak 41-0-159")),
        ("colour-column-ignored.csv", Reads("birch 36-0-4")),
        ("rank-beats-result.csv", Reads("fir 7-0-1")),
        ("mirrored-rows.csv", Asks("--where", "fir 14-0-6")),
        ("count-column.csv", Asks("games=n", "oak 170-0-11")),
        ("null-reward-dropped.jsonl", Reads("safe 7-0-3")),
        ("case-merged.csv", Reads("net-B 30x100")),
        ("same-name/*/*/*.csv", Reads("alpha 7x200")),
        ("rival-columns.csv", Asks("score=return", "new 150x69")),
        ("pooled-step.csv", Reads("slow 30x396")),
        ("pooled-step.csv --at 500000", Reads("fast 30x299")),
        ("unknown-run-column.csv", Asks("run=trial", "ppo 300x213")),
        ("duels-read-as-solo.json", Asks("match=row", "ace 6-0-2")),
        ("standings-as-games.csv", Refuses("totals need opponents")),
        ("common-headings.csv", Reads("fir 1-1-1")),
        ("seat-wins-words.csv", Reads("birch 2-1-1")),
        ("nested-cases.json", Asks("agent=", "nested-cases 6x350")),
        ("odd-winner-blocks-file.csv", Asks("winner != CRASHED", "birch 2-0-1")),
        ("seat-number-result.csv", Asks("winner=result", "fir 4-1-1")),
        ("blank-first-heading.csv", Asks("deal=", "greedy 5x11")),
        ("data-row-as-headings.csv", Reads("birch 2-0-1")),
        ("totals-as-one-game.csv", Asks("first=build1", "r7 225-14-161")),
        ("totals-fail-seat-rule.csv", Reads("birch 610-90-300")),
        ("winner-column-as-seat.csv", Reads("birch 150-0-30")),
        ("cross-table.csv", Refuses("cross table")),
        ("second-table.csv", Refuses("second table starts at line 6")),
        ("damaged-pgn.pgn", Refuses("zero bytes")),
    ];
    assert_all(&cases, |(arguments, right)| assert_right(&scratch, arguments, right, arguments));
    for file in ["totals-fail-seat-rule.csv", "winner-column-as-seat.csv"] {
        scratch
            .topseed(&format!("check --results {file} --candidate birch --baseline cedar"))
            .exits(0);
    }
}

#[test]
fn whose_result_it_is_is_never_guessed() {
    assert_files(&[
        (
            rows("Black,White,Result oak,elm,1-0 elm,oak,0-1 oak,elm,1-0"),
            Asks("first=Black", "oak 3-0-0"),
        ),
        (rows("away,home,result oak,elm,W oak,elm,W elm,oak,W"), Asks("first=away", "oak 2-0-1")),
        (rows("HomeTeam,AwayTeam,FTR oak,elm,H elm,oak,A oak,elm,D"), Asks("=FTR", "oak 2-1-0")),
        (
            rows("bot_a,bot_b,a_plays,winner oak,elm,X,X oak,elm,O,O oak,elm,O,X"),
            Asks("starter=a_plays", "oak 2-0-1"),
        ),
        (
            rows("agent,opponent,winner oak,elm,black oak,elm,black oak,elm,white"),
            Asks("first=opponent", "oak 2-0-1"),
        ),
        (
            rows("agent,opponent,side,result oak,elm,white,1-0 oak,elm,black,0-1"),
            Asks("starter_result", "oak 2-0-0"),
        ),
        (
            rows("p1,p2,swapped,result oak,elm,0,1 oak,elm,1,1 oak,elm,1,0"),
            Asks("first_result", "oak 2-0-1"),
        ),
        (
            rows("player1,player2,winner oak,elm,0 elm,oak,1 oak,elm,0"),
            Asks("winner_from_0", "oak 3-0-0"),
        ),
        (
            rows("p1,p2,result,score1,score2 oak,elm,0,9,2 elm,oak,1,1,5"),
            Asks("--ignore result", "oak 2-0-0"),
        ),
        (
            rows("p1,p2,p1_color,winner a,b,white,white a,b,black,black a,b,blck,black"),
            Asks("!= blck", "a 2-0-0"),
        ),
        (
            rows("p1,p2,p1_color,winner a,b,weiss,white a,b,schwarz,black"),
            Refuses("who played as `white`"),
        ),
        (
            rows("white,black,result,perspective a,b,win,black a,b,win,white b,a,loss,white"),
            Asks("perspective=perspective", "a 2-0-1"),
        ),
        (
            rows("white,black,result,side a,b,1,b b,a,1,a a,b,0,a"),
            Asks("perspective=side", "a 1-0-2"),
        ),
        (rows("p1,p2,result,pov a,b,win,p2 a,b,win,p2"), Asks("perspective=pov", "b 2-0-0")),
        (
            rows("white,black,result,to_move a,b,1-0,black a,b,1-0,white"),
            Asks("--ignore to_move", "a 2-0-0"),
        ),
        (rows("p1,p2,loser oak,elm,elm elm,oak,elm"), Asks("result=loser", "oak 2-0-0")),
        (rows("agent,opponent,lost oak,elm,0 oak,elm,0"), Asks("result=lost", "oak 2-0-0")),
        (rows("p1,p2,result,outcome oak,elm,1,loss"), Asks("result=outcome", "oak 0-0-1")),
        (rows("seed,oak,elm,winner 1,3,9,oak 2,5,7,oak"), Asks("--lower-is-better", "oak 2x4")),
        (rows("p1,p2,wins,losses oak,elm,,4"), Refuses("not a count")),
        (rows("p1;p2;wins;losses oak;elm;1,200;4"), Refuses("thousands separators")),
        (rows("player0,player1,result oak,elm,0 elm,oak,1"), Asks("winner_from_0", "oak 2-0-0")),
        (rows("winner,loser,reason oak,elm,mate oak,elm,draw"), Asks("result=reason", "oak 1-1-0")),
        (rows("p1,p2,winner oak,elm,oak oak,elm, elm,oak,"), Asks("draws=winner", "oak 1-2-0")),
        (
            rows("p1,p2,p1_rank,p2_rank,p1_score,p2_score oak,elm,40,3,2,1 elm,oak,3,40,0,1"),
            Reads("oak 2-0-0"),
        ),
        (
            rows("loser,winner,loser_score,winner_score elm,oak,72,68 elm,oak,70,69"),
            Reads("oak 2-0-0"),
        ),
        (
            rows("white,black,result oak,elm,+/- elm,oak,-/+ oak,elm,1/2-1/2"),
            Reads("elm 2 forfeits"),
        ),
        (
            rows("p1,p2,result oak,elm,Player~2~wins elm,oak,P1~won oak,elm,oak~wins"),
            Reads("oak 1-0-2"),
        ),
        (
            rows("p1,p2,p3,score1,score2,score3,winner a,b,c,3,20,9,a b,c,a,9,8,1,a"),
            Asks("--lower-is-better", "a 0 forfeits"),
        ),
        (
            rows("candidate,baseline,candidate_pts,baseline_pts oak,elm,3,1 elm,oak,1,2"),
            Asks("score1=candidate_pts", "oak 2-0-0"),
        ),
        (
            rows(
                "seed,agent1,agent2,winner 1,2.5,1.5,agent1 2,3.5,1.1,agent1 3,0.5,4.2,agent2 4,6.5,2,agent1 5,7.5,2,agent1",
            ),
            Asks("match=row", "agent1 4-0-1"),
        ),
    ]);
}

#[test]
fn no_game_counts_twice_and_no_count_as_one() {
    let results = b"1012011021101201012110021101120102110121";
    let game =
        |at: usize| format!("oak,elm,{}", ["0", "1", "0.5"][usize::from(results[at] - b'0')]);
    let games = table("first,second,result", 40, game);
    let flipped =
        |at: usize| format!("elm,oak,{}", ["1", "0", "0.5"][usize::from(results[at] - b'0')]);
    let record = "oak 20-8-12";
    assert_files(&[
        (games.clone(), Reads(record)),
        (games.repeat(2), Reads(record)),
        (table("first,second,result", 80, |at| game(at / 2)), Reads(record)),
        (
            table(
                "first,second,result",
                80,
                |at| if at < 40 { game(at) } else { flipped(at - 40) },
            ),
            Asks("--where", record),
        ),
        (
            rows("game_id,p1,p2,winner 1,oak,elm,oak 2,oak,elm,oak 2,oak,elm,oak 3,elm,oak,elm"),
            Reads("oak 2-0-1"),
        ),
        (
            rows("player,opponent,colour,result oak,elm,white,win elm,oak,black,loss"),
            Asks("--where", "oak 1-0-0"),
        ),
        (
            rows("bot,opponent,wins,losses,draws oak,elm,7,2,1 elm,oak,2,7,1"),
            Asks("--where", "oak 7-1-2"),
        ),
        (
            rows("p1,p2,winner,tally oak,elm,oak,30 oak,elm,elm,4 oak,elm,draw,6 elm,oak,oak,20"),
            Asks("games=tally", "oak 50-6-4"),
        ),
        (
            rows("bot,opponent,result oak,elm,win elm,oak,loss Oak,elm,win elm,Oak,loss"),
            Asks("--where", "oak 2-0-0"),
        ),
        // An even split between the seats, in a file that is sorted by result, is no copy.
        (
            table("first,second,result", 120, |at| {
                let [one, other] = [["oak", "elm"], ["oak", "ash"], ["elm", "ash"]][at / 40];
                let won = usize::from(at % 40 < 30);
                [format!("{one},{other},{won}"), format!("{other},{one},{}", 1 - won)][at % 2]
                    .clone()
            }),
            Reads("oak 60-0-20"),
        ),
        (rows("p1,p2,result,count oak,elm,1,30 oak,elm,0.5,6 oak,elm,0,4"), Reads("oak 30-6-4")),
        (
            rows("p1,p2,games,result oak,elm,1,1 oak,elm,2,1 oak,elm,3,0"),
            Asks("--ignore games", "oak 2-0-1"),
        ),
        (rows("p1,p2,games,win_rate oak,elm,200,62.5%"), Asks("result=win_rate", "oak 125-0-75")),
        (
            rows(
                "game,ply,p1,p2,result 1,1,oak,elm,1 1,2,oak,elm,1 1,3,oak,elm,1 2,1,oak,elm,0 2,2,oak,elm,0",
            ),
            Asks("ply = 1", "oak 1-0-1"),
        ),
        (
            rows("agent,episode,t,reward oak,1,0,1 oak,1,1,1 oak,1,2,1 oak,2,0,1 oak,2,1,1"),
            Refuses("one move"),
        ),
        (
            table("agent,opponent,result", 79, |at| {
                if at % 2 == 0 { flipped(at / 2) } else { game(at / 2) }
            }),
            Asks("--where", record),
        ),
        (rows("p1,p2,score1,score2 a,b,1,0 a,b,2,0 a,b,2,1 a,b,2,2"), Refuses("last row")),
        (rows("white,black,score a,b,6.5-3.5 a,c,4-6"), Asks("games=score", "a 10-1-9")),
        (rows("p1,p2,result a,b,3-1"), Asks("games=result", "a 3-0-1")),
        (rows("p1,p2,score a,b,3-1 a,c,2-0 b,c,1-1"), Asks("games=score", "a 5-0-1")),
        (rows("home,away,score a,b,3-1 a,c,2-0 b,c,1-1"), Reads("a 2-0-0")),
        (rows("p1,p2,result a,b,7-3 a,c,4-6"), Asks("match=row", "a 1-0-1")),
        (rows("p1,p2,score1,score2 a,b,6.5,3.5"), Asks("games=score1+score2", "a 6-1-3")),
        (rows("p1,p2,score1,score2 a,b,0.5,0.5 a,b,1,0"), Reads("a 1-1-0")),
        (rows("black,white,score1,score2 a,b,40,24.5 a,b,30,36.5"), Reads("a 1-0-1")),
        (rows("p1,p2,games,p2_win_rate a,b,10,0.8"), Asks("result=p2_win_rate", "b 8-0-2")),
        (rows("white,black,result a,b,6½-3½"), Asks("games=result", "a 6-1-3")),
        (rows("name,elo,score a,1600,22 b,1500,15"), Refuses("standings")),
        (rows("name,mu,sigma,score a,30,2,24 b,25,3,16"), Refuses("standings")),
        (rows("p1,p2,result,status a,b,1,ok b,a,0,ok a,b,0,incomplete"), Reads("a 2-0-0")),
        (rows("rank,bot,points 1,a,22 2,b,15"), Refuses("standings")),
        (rows("J1,J2,%win_J1,%win_J2 a,b,0.6,0.4"), Refuses("not rates")),
        (rows("n_games,nn_wins,classical_wins,draws 10,0,10,0"), Refuses("two agents' names")),
        (rows("p1,p2,W,D,L oak,elm,5,2,1"), Asks("wins=W", "oak 5-2-1")),
        (rows("p1,p2,winner,repeats a,b,a,30 a,b,b,4"), Asks("games=repeats", "a 30-0-4")),
        (rows("name,played,points oak,10,22 elm,10,7"), Refuses("write a row for each game")),
        (rows("agent,score,count oak,10,3 oak,20,1 elm,5,4"), Asks("games=count", "oak 4x12")),
        (
            rows("p1,p2,wins,losses oak,elm,6,4 oak,elm,13,7 oak,elm,19,11 oak,elm,25,15"),
            Refuses("last row"),
        ),
    ]);
}

#[test]
fn a_failure_is_never_dropped() {
    assert_files(&[
        (
            rows("agent,seed,score,status oak,1,9,OK oak,2,0,TLE elm,1,5,OK elm,2,6,OK"),
            Reads("oak 1 forfeits"),
        ),
        (
            rows("agent,seed,score,error oak,1,9, oak,2,,KeyError:~x elm,1,5, elm,2,6,"),
            Reads("oak 1 forfeits"),
        ),
        (
            rows("agent,seed,score,error oak,1,9,0.25 oak,2,7,1.5 elm,1,5,0.1"),
            Reads("oak 0 forfeits"),
        ),
        (
            rows("agent,seed,score,timed_out oak,1,9,False oak,2,90,True elm,1,5,False"),
            Asks("status=timed_out", "oak 1 forfeits"),
        ),
        (
            rows("solver,case,score,verdict oak,1,9,AC oak,2,90,WA elm,1,5,AC"),
            Asks("status=verdict", "oak 1 forfeits"),
        ),
        (rows("bot,score,exit_code a,0,139 a,-5,0"), Asks("status=exit_code", "a 1 forfeits")),
        (rows("seed,oak,elm 1,9,5 2,timeout,6 3,NaN,7 4,,8"), Reads("oak 2 forfeits")),
        (
            rows(
                "p1,p2,score1,score2,status1,status2 oak,elm,9,1,INVALID,DONE oak,elm,2,1,DONE,DONE",
            ),
            Reads("oak 1-0-1"),
        ),
        (
            rows("p1,p2,score1,score2,disqualified oak,elm,3,9,elm oak,elm,2,1,"),
            Asks("status=disq", "oak 2-0-0"),
        ),
        (
            rows("p1,p2,score1,score2,timeout1,timeout2 oak,elm,9,1,1,0 oak,elm,2,1,0,0"),
            Asks("status1=timeout1", "oak 1-0-1"),
        ),
        (rows("bot,score,completed a,99,False a,5,True"), Asks("status=completed", "a 1 forfeits")),
        (rows("bot,score,completed a,9,false a,5,false"), Asks("--ignore completed", "a 2x7")),
        (rows("bot,score,secs a,9,1.5 a,5,2.5 a,7,TIMEOUT"), Asks("secs != TIMEOUT", "a 2x7")),
        (rows("p1,p2,result,is_valid a,b,1,0 a,b,0,1"), Asks("is_valid != 0", "a 0-0-1")),
        (rows("p1,p2,winner,finished a,b,draw,no a,b,a,yes"), Asks("finished != no", "a 1-0-0")),
        (rows("p1,p2,winner,finished a,b,*,no a,b,a,yes"), Reads("a 1-0-0")),
        (rows("p1,p2,score1,score2,played a,b,0,0,no a,b,2,1,yes"), Asks("!= no", "a 1-0-0")),
        (rows("seed,oak,elm,valid 1,3,4,True 2,5,1,False"), Asks("status=valid", "oak 1 forfeits")),
        (rows("p1,p2,winner,void a,b,a,true a,b,b,false"), Asks("void != true", "a 0-0-1")),
        (rows("p1,p2,score1,score2 oak,elm,,1 oak,elm,2,1"), Reads("oak 1-0-1")),
        (
            rows("p1,p2,winner,status oak,elm,oak,ok oak,elm,,ERROR"),
            Asks("status != ERROR", "oak 1-0-0"),
        ),
        (
            "[{\"agent\":\"oak\",\"score\":NaN},\n{\"agent\":\"oak\",\"score\":3}]".into(),
            Reads("oak 1 forfeits"),
        ),
    ]);
}

#[test]
fn runs_versions_and_steps_are_never_pooled() {
    let score = |at: usize, base: usize| base + at % 2 * 2;
    assert_files(&[
        (
            table("algo,lr,seed,return", 40, |at| {
                format!("ppo,0.{},{},{}", 1 + at / 20, at % 20, score(at, at / 20 * 100))
            }),
            Asks("agent=algo+lr", "ppo 0.2 20x101"),
        ),
        (
            table("algo,lr,seed,return", 40, |at| {
                format!("ppo,0.{},{at},{}", 1 + at / 30, 9 + at / 30)
            }),
            Asks("agent=algo+lr", "ppo 0.2 10x10"),
        ),
        (
            table("bot,version,seed,score", 40, |at| {
                format!("oak,v{},{at},{}", at / 20, score(at, at / 20 * 100))
            }),
            Asks("agent=bot+version", "oak v1 20x101"),
        ),
        (
            table("agent,job,episode,reward", 60, |at| {
                format!("ppo,j{},{},{}", at / 20, at % 20, score(at, 9))
            }),
            Asks("run=job", "ppo 60x10"),
        ),
        (
            table("agent,seed,episode,reward,length", 60, |at| {
                format!("ppo,{},{},{},{}", at / 20, at % 20, score(at, 9), luck(at, 30))
            }),
            Reads("ppo 60x10"),
        ),
        (
            table("agent,seed,score,size,seconds", 40, |at| {
                format!("a{},{},{},{},0.{at}", at / 20, at % 20, score(at, 9), at % 4)
            }),
            Reads("a1 20x10"),
        ),
        (
            table("algo,run,global_step,return", 30, |at| {
                format!("ppo,{},{},{}", at / 10, at % 10 * 1000 + luck(at, 9), at % 10 * 10)
            }),
            Reads("ppo 3x90"),
        ),
        (
            table("agent,iteration,score", 20, |at| format!("oak,{at},{}", score(at, 9))),
            Asks("--ignore iteration", "oak 20x10"),
        ),
        (
            table("agent,seed,frames,score", 20, |at| {
                format!("oak,{at},{},{}", luck(at, 900), score(at, 9))
            }),
            Asks("--ignore frames", "oak 20x10"),
        ),
        (
            table("agent,seed,secs,return", 20, |at| {
                format!("oak,{},{},{}", at / 10, at % 10 * 60, at % 10)
            }),
            Asks("step=secs", "oak 2x9"),
        ),
        (
            rows(
                "agent,env,run,step,return a,x,1,1,5 a,x,1,5,5 a,x,1,9,5 a,x,2,1,7 a,x,2,5,1 a,y,1,1,1 a,y,1,9,1 a,y,2,1,2",
            ),
            Asks("--at 1", "a 2x6"),
        ),
        (rows("agent,run,step,return ppo,1,1,5 ppo,1,9,50 ppo,2,1,7"), Asks("--at 1", "ppo 2x6")),
        (
            rows("agent,run,step,return ppo,1,51,5 ppo,1,99,50 dqn,1,48,7 dqn,1,101,30"),
            Reads("dqn 1x30"),
        ),
        (
            rows("p1,p1_sims,p2,winner oak,1,elm,elm oak,9,elm,oak oak,1,elm,elm oak,9,elm,oak"),
            Asks("first=p1+p1_sims", "oak 9 2-0-0"),
        ),
        (rows("agent,is_eval,score a,0,1 a,0,1 a,0,1 a,1,9 a,1,7"), Asks("+is_eval", "a 1 2x8")),
        (
            rows(
                r#"{"bot":"a","seed":1,"episodes":[{"reward":1},{"reward":1}]} {"bot":"a","seed":2,"episodes":[{"reward":5},{"reward":5}]}"#,
            ),
            Asks("run=outer.seed", "a 4x3"),
        ),
        (
            rows(
                r#"{"bot":"a","games":[{"score":1}],"run":1} {"bot":"a","games":[{"score":5}],"run":2}"#,
            ),
            Refuses("f.csv:2: `run` follows the games"),
        ),
        (
            table("agent,episode,reward", 100, |at| format!("a,{at},{}", at.min(80))),
            Asks("step=episode", "a 5x80"),
        ),
        (
            table("agent,episode,reward", 100, |at| format!("a,{at},{}", score(at, 9))),
            Reads("a 100x10"),
        ),
        (rows("env,agent,score pong,a,1 ,b,2 qbert,a,900 ,b,800"), Refuses("name the task")),
        (rows("seed,map_size,oak,elm 1,90,5,4 2,190,7,4"), Asks("--ignore map_size", "oak 2x6")),
        (rows("seed,oak,elm -,-,- 1,10,1 2,20,1 3,30,1"), Reads("oak 3x20")),
        (rows("agent,run,step,score a,1,1,5 A,1,2,7 a,2,1,5 a,2,2,9"), Reads("a 2x8")),
        (rows("seed,oak,elm 1,10,1 2,20,1 Max,20,1 Std~dev,7,0"), Reads("oak 2x15")),
        (rows("agent,step,score a,100,1 a,200,2 a,300,3 b,100,1 b,200,2 b,400,4"), Reads("a 1x2")),
        (rows("agent,step,score a,100,1 a,400,4 b,350,3 b,1000,9"), Refuses("same steps")),
        (table("epoch,oak,elm", 5, |at| format!("{at},{},3", at * 10)), Reads("oak 1x40")),
        (
            rows(
                "agent,seed,step,return random,1,0,5 random,2,0,7 ppo,1,0,5 ppo,1,9,50 ppo,2,0,5 ppo,2,9,70",
            ),
            Reads("ppo 2x60"),
        ),
        (
            rows(
                "agent,seed,score oak,1,10 oak,2,20 oak,mean,15 oak,std,7 elm,1,3 elm,2,5 elm,mean,4",
            ),
            Reads("oak 2x15"),
        ),
        (
            rows(
                "engine1,engine2,version1,version2,result oak,elm,1,1,1 oak,elm,2,1,0 oak,elm,1,1,1 oak,elm,2,1,0",
            ),
            Asks("engine1+version1", "oak 2 0-0-2"),
        ),
    ]);
}

#[test]
fn a_table_of_another_shape_is_read_or_named() {
    let seat = |at: usize| (at / 2, ["oak", "elm", "ash"][(at / 2 + at % 2) % 3], 1 - at % 2);
    let long = |headings| {
        table(headings, 12, |at| format!("{},{},{}", seat(at).0, seat(at).1, seat(at).2))
    };
    assert_files(&[
        (long("game_id,player,score"), Asks("match=game_id", "oak 2-0-2")),
        (long("round,bot,points"), Asks("match=round", "oak 2-0-2")),
        (long("match,player,rank"), Asks("match=match", "oak 2-0-2")),
        (rows("seed,N,oak,elm,time 1,9,10,20,0.1 2,7,12,22,0.3"), Asks("--ignore N", "oak 2x11")),
        (rows("seed,length,kills,time 1,9,10,0.1 2,7,12,0.3"), Refuses("agents are missing")),
        (rows("Method;Mean~reward;Std oak;1,5;0,2 elm;12,25;1"), Asks("score=Mean reward", "elm 1x12")),
        (rows("Engine,Games,Wins,Losses,Score oak,10,7,3,70% elm,10,3,7,30%"), Refuses("totals need opponents")),
        (rows(",oak,elm,Total oak,,3,3 elm,1,,1"), Refuses("cross table")),
        (rows("agent,score oak,1 elm,2  agent,time oak,50 elm,60"), Refuses("second table")),
        (rows("white,black,result oak,elm,1 oak,BYE,1"), Reads("oak 1-0-0")),
        (r#"{"agent":{"0":"oak","1":"oak"},"score":{"0":1,"1":3}}"#.into(), Reads("oak 2x2")),
        (r#"{"columns":["bot","points"],"index":[0,1],"data":[["oak",1],["oak",3]]}"#.into(), Reads("oak 2x2")),
        (r#"{"columns":["bot","score","score"],"data":[["oak",1,9]]}"#.into(), Refuses("one heading")),
        (r#"[["oak",1],["elm",2]]"#.into(), Refuses("f.csv:1: this is a list of lists")),
        (r#"{"games":[["oak","elm",1]]}"#.into(), Refuses("f.csv:1: this is a list of lists")),
        (r#"{"agent":"oak","score":1,"score":9}"#.into(), Refuses("f.csv:1: the key `score` is repeated")),
        (r#"{"games":[{"bot":"a:b","eval":{"n":1,"n":2},"score":9}]}"#.into(), Refuses("`n` is repeated")),
        (r#"{"p1":{"0":"a"},"p2":{"0":"b"},"games":{"0":10},"result":{"0":0.7}}"#.into(), Reads("a 7-0-3")),
        (r#"[{"agent":"oak","scores":[1,2,6]},{"agent":"elm","scores":[1,1,1]}]"#.into(), Reads("oak 3x3")),
        (r#"{"model":"oak","episodes":[{"seed":1,"reward":4},{"seed":2,"reward":6}]}"#.into(), Reads("oak 2x5")),
        (r#"[{"bot":"oak","games":[{"score":4},{"score":6}]},{"bot":"elm","games":[{"score":1}]}]"#.into(), Reads("oak 2x5")),
        (r#"{"a":"#.repeat(200) + "1" + &"}".repeat(200), Refuses("f.csv:1: lists and objects are nested deeper")),
        (r#"{"warmup":[{"bot":"oak","score":1}],"final":[{"bot":"oak","score":9}]}"#.into(), Asks("--records final", "oak 1x9")),
        (r#"{"players":[{"name":"oak","elo":1}],"games":[{"white":"oak","black":"elm","result":"1-0"}]}"#.into(), Reads("oak 1-0-0")),
        (rows(r#"{"players":[{"name":"oak","score":3},{"name":"elm","score":1}]} {"players":[{"name":"elm","score":2},{"name":"oak","score":2}]}"#), Reads("oak 1-1-0")),
    ]);
}

#[test]
fn a_path_gives_roles_and_files_never_become_one_agent_unasked() {
    let scratch = Scratch::new();
    for (at, folder) in
        ["ppo/Ant_v2_1", "ppo/Ant_v2_2", "dqn/Ant_v2_1", "dqn/Ant_v2_2"].iter().enumerate()
    {
        let mut log = String::from("#{\"t_start\": 1.0, \"env_id\": \"Ant\"}\nr,l,t\n");
        (0..5).for_each(|episode| writeln!(log, "{},9,1", at * 100 + episode).unwrap());
        scratch.write(&format!("logs/{folder}/0.monitor.csv"), log);
    }
    for (file, base) in [("old.csv", 10), ("new.csv", 50), ("copy.csv", 50)] {
        scratch.write(file, table("bot,seed,score", 21, |at| format!("mine,{at},{}", base + at)));
    }
    scratch.write("older.csv", table("bot,seed,score", 15, |at| format!("mine,{at},{}", 50 + at)));
    scratch.write("oak.csv", rows("bot,opponent,result oak,elm,win oak,elm,win oak,elm,loss"));
    scratch.write("elm.csv", rows("bot,opponent,result elm,oak,loss elm,oak,loss elm,oak,win"));
    scratch
        .write("size.csv", rows("bot,seed,size,score oak,1,big,5 oak,2,, elm,1,big,4 elm,2,big,4"));
    let cases = [
        ("oak.csv elm.csv", Asks("--where", "oak 2-0-1")),
        ("size.csv --where size=big", Reads("oak 1 forfeits")),
        ("'logs/{agent}/{task}_{run}/0.monitor.csv'", Reads("ppo 10x52")),
        ("'logs/{algo}/*/*.csv'", Reads("dqn 10x252")),
        ("'logs/{agnet}/*/*.csv'", Refuses("no role")),
        ("logs/*/*/0.monitor.csv", Asks("logs/{agent}/{run}", "ppo 10x52")),
        ("old.csv new.csv", Asks("agent=bot+file", "mine new.csv 21x60")),
        ("new.csv older.csv", Refuses("shorter file")),
        ("new.csv copy.csv", Asks("file != copy.csv", "mine 21x60")),
        ("new.csv --ignore sede", Refuses("--ignore")),
        ("new.csv --at 5", Refuses("--at")),
    ];
    assert_all(&cases, |(arguments, right)| assert_right(&scratch, arguments, right, arguments));
}

/// A JSON object for each row of a table, a line each.
fn json_lines(table: &str) -> String {
    let mut lines = table.lines().map(|line| line.split(','));
    let headings = lines.next().unwrap();
    let cell = |cell: &str| serde_json::from_str(cell).unwrap_or(Value::from(cell));
    let record = |cells| Value::from_iter(headings.clone().zip(Iterator::map(cells, cell)));
    String::from_iter(lines.map(|cells| format!("{}\n", record(cells))))
}

fn pgn(count: usize, game: impl Fn(usize) -> ([&'static str; 3], String)) -> String {
    String::from_iter((0..count).map(game).map(|([white, black, result], rest)| {
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n{rest}\n\n")
    }))
}

#[test]
fn a_measurement_is_no_agent_and_a_mean_is_no_game() {
    assert_files(&[
        (
            rows("seed,lines,pieces,holes 1,40,110,7 2,60,170,3"),
            Asks("agent= --column score=lines", "f 2x50"),
        ),
        (rows("seed,fitness,energy 1,4,1 2,6,3"), Asks("score=fitness", "f 2x5")),
        (rows("seed,speed,distance 1,4,1 2,6,3"), Asks("score=speed", "f 2x5")),
        (table("seed,loot,grip", 9, |at| format!("{at},5,{at}.37")), Asks("score=loot", "f 9x5")),
        (table("seed,loot,lap", 9, |at| format!("{at},500,{at}")), Asks("score=loot", "f 9x500")),
        (table("seed,oak,random", 9, |at| format!("{at},500,{at}")), Reads("oak 9x500")),
        (table("seed,oak,elm", 9, |at| format!("{at},1'500,900")), Reads("oak 9x1500")),
        (rows("seed,train,test 1,4,3 2,6,5"), Asks("score=test", "f 2x4")),
        (rows("seed,ours,theirs 1,4,1 2,6,3"), Reads("ours 2x5")),
        (rows("seed,old,new,gain 1,1,4,3 2,3,6,3"), Asks("--ignore gain", "new 2x5")),
        (rows("seed,kills,deaths 1,4,1 2,6,3"), Asks("score=kills", "f 2x5")),
        (rows("seed,oak,elm,rounds 1,4,1,30 2,6,3,41"), Asks("--ignore rounds", "oak 2x5")),
        (rows("seed,mcts,ismcts,atlas,bfs 1,4,1,2,2 2,6,3,2,2"), Reads("mcts 2x5")),
        (rows("agent,games,score oak,100,51 elm,100,40"), Refuses("write a row for each game")),
        (
            rows("agent,seed,n_episodes,reward oak,1,50,4 oak,2,50,6 elm,1,50,3 elm,2,50,1"),
            Asks("--ignore n_episodes", "oak 2x5"),
        ),
        (rows("agent,run,episodes,reward oak,1,50,4 oak,2,50,6"), Reads("oak 2x5")),
    ]);
}

#[test]
fn a_trap_is_the_same_in_any_format() {
    let duel = |at: usize| {
        let names = [["oak", "elm"], ["oak", "ash"], ["elm", "ash"]][at % 3];
        (
            names,
            usize::from(!at.is_multiple_of(3) || !at.is_multiple_of(4)) ^ usize::from(at % 5 == 4),
        )
    };
    let sorted_sides = table("home,away,result", 120, |at| {
        let ([one, other], won) = duel(at % 60);
        if at < 60 { format!("{one},{other},{won}") } else { format!("{other},{one},{}", 1 - won) }
    });
    let tables = [
        (rows("black,white,outcome oak,elm,win oak,elm,win"), Asks("first=black", "oak 2-0-0")),
        (
            rows("bot1,bot2,bot1_side,winner oak,elm,O,O oak,elm,X,X oak,elm,O,X"),
            Reads("oak 2-0-1"),
        ),
        (rows("p1,p2,result,freq oak,elm,1,9 oak,elm,0,2"), Asks("games=freq", "oak 9-0-2")),
        (rows("agent,seed,score,reward a,1,1,7 a,2,2,9"), Asks("score=reward", "a 2x8")),
        (rows("agent,score,reward a,1'000,7'000 a,2'000,9'000"), Asks("=reward", "a 2x8000")),
        (rows("bot,seed,score Net,1,4 net,1,90 Net,2,6 net,2,70"), Reads("Net 2x5")),
        (rows("team,won,drawn,lost,points oak,7,1,2,22 elm,2,1,7,7"), Refuses("")),
        (rows("player,wins,losses,score oak,7,3,7 elm,3,7,3"), Refuses("totals need opponents")),
        (rows("loser,winner,loser_rank,winner_rank elm,oak,1,2 elm,oak,1,2"), Reads("oak 2-0-0")),
        (
            table("model,rep,episode,return", 40, |at| format!("a,{},{},4", at / 20, at % 20)),
            Asks("run=rep", "a 40x4"),
        ),
        (
            table("agent,seed,epoch,return", 12, |at| {
                format!("a,{},{},{}", at / 4, at % 4, at % 4)
            }),
            Reads("a 3x3"),
        ),
        (sorted_sides, Asks("--where", "oak 29-0-11")),
    ];
    assert_all(&tables, |(table, right)| {
        let lines = json_lines(table);
        let list = format!("{{\"results\": [{}]}}", lines.trim().replace('\n', ",\n"));
        for file in [table.clone(), table.replace(',', ";"), lines, list] {
            let scratch = Scratch::new();
            scratch.write("f", &file);
            assert_right(&scratch, "f", right, &String::from_iter(file.chars().take(120)));
        }
    });
}

#[test]
fn pgn_is_checked_as_a_table_is() {
    let result = |at: usize| ["1-0", "0-1"][usize::from(at % 4 == 3)];
    let games = pgn(12, |at| (["oak", "elm", result(at)], format!("1. a{at}")));
    let ended = |why: &'static str, result: &'static str| {
        pgn(1, |_| (["oak", "elm", result], format!("[Termination \"{why}\"]")))
    };
    let moved = |tag, moves: &str| games.clone() + &pgn(1, |_| (["oak", "elm", tag], moves.into()));
    let variant = |at: usize| format!("[Variant \"{}\"]", ["atomic", "horde"][at % 2]);
    assert_files(&[
        (moved("1-0", "1. e4 0-1"), Asks("result=Movetext", "oak 9-0-4")),
        (moved("1-0", "1. e4 0-1"), Asks("result=Result", "oak 10-0-3")),
        (moved("*", "1. e4 1-0"), Asks("result=Movetext", "oak 10-0-3")),
        (moved("", "1. e4 1-0"), Reads("oak 10-0-3")),
        (moved("+/-", "1-0"), Reads("oak 10-0-3")),
        (moved("1-0", "1. e4 (1. d4 0-1) {0-1} 1-0"), Reads("oak 10-0-3")),
        (pgn(8, |at| (["oak", "elm", "1-0"], variant(at))), Asks("task=Variant", "oak 4-0-0")),
        (games.repeat(2), Reads("oak 9-0-3")),
        (games.clone() + &ended("time forfeit", "0-1"), Reads("oak 1 forfeits")),
        (games.clone() + &ended("abandoned", "*"), Reads("oak 9-0-3")),
        (games.clone() + &ended("Failsafe won by resignation", "0-1"), Reads("oak 0 forfeits")),
        (games.clone() + &ended("", "-/+"), Reads("oak 1 forfeits")),
        (moved("-/+", "*"), Reads("oak 1 forfeits")),
        (games.clone() + &ended("", "void"), Asks("Result != void", "oak 9-0-3")),
        (games.clone() + &pgn(1, |_| (["Oak", "oak", "1-0"], String::new())), Reads("Oak 1-0-0")),
    ]);
}

#[test]
fn a_doubt_that_shows_late_in_a_long_file_is_not_missed() {
    const LONG: usize = 21_000;
    let won = |at: usize| usize::from(luck(at, 3) > 0);
    let game = |at: usize| format!("oak,elm,{}", won(at));
    let seat = |game: usize, seat: usize| format!("{game},{},{}", ["oak", "elm"][seat], 1 - seat);
    let late = |at: usize, usual: &'static str, odd: &'static str| [usual, odd][at / LONG];
    assert_files(&[
        (
            table("agent,seed,score,verdict", LONG + 1, |at| {
                format!("a,{at},4,{}", late(at, "AC", "TLE"))
            }),
            Asks("status=verdict", "a 1 forfeits"),
        ),
        (
            table("agent,score,version", LONG + 2, |at| format!("a,4,{}", late(at, "v1", "v2"))),
            Asks("agent=agent+version", "a v2 2x4"),
        ),
        (
            table("p1,p2,result", LONG + 1, |at| {
                format!("a,b,{}", late(at, ["1", "0"][won(at)], "-1"))
            }),
            Refuses("f.csv:21002: this row changes"),
        ),
        (
            table("p1,p2,result", 2 * LONG, |at| match at.checked_sub(LONG) {
                Some(at) => format!("elm,oak,{}", 1 - won(at)),
                None => game(at),
            }),
            Refuses("once from each side"),
        ),
        (
            table("agent,points,return", LONG + 1, |at| format!("a,{at},{}", at % LONG)),
            Refuses("f.csv:21002: `points` and `return`"),
        ),
        (
            table("agent,seed,case,score", LONG + 1, |at| format!("a,{at},c{},4", at % LONG)),
            Asks("deal=seed", "a 21001x4"),
        ),
        (
            table("agent,score,log", LONG, |at| format!("a,4,{at}.txt")) + "a,9,TIMEOUT\n",
            Asks("log != TIMEOUT", "a 21000x4"),
        ),
        (
            table("p1,p2,result,outcome", LONG, |at| format!("{},{}", game(at), won(at)))
                + "oak,elm,1,0\n",
            Refuses("f.csv:21002: `result` and `outcome` disagree"),
        ),
        (
            pgn(LONG + 1, |at| (["oak", "elm", "1-0"], late(at, "1-0", "0-1").into())),
            Asks("result=Movetext", "oak 21000-0-1"),
        ),
        // cutechess writes this tag only where a game ended badly.
        (
            pgn(LONG + 1, |at| {
                (["oak", "elm", "1-0"], late(at, "", "[Termination \"time forfeit\"]").into())
            }),
            Reads("elm 1 forfeits"),
        ),
        (table("p1,p2,result", 2 * LONG, |at| game(at % LONG)), Reads("oak 14109-0-6891")),
        (
            table("game_id,p1,p2,result", LONG + 9, |at| format!("{},oak,elm,1", at % LONG)),
            Reads("oak 21000-0-0"),
        ),
        (
            table("match,bot,score", LONG, |at| seat(at / 2, at % 2)),
            Asks("match=match", "oak 10500-0-0"),
        ),
        (
            json_lines(&table("agent,score", LONG, |_| "a,4".into()))
                + r#"{"agent":"a","error":"crash"}"#,
            Reads("a 1 forfeits"),
        ),
        // Chance alone makes the two sides of many games much alike.
        (
            table("p1,p2,result", LONG, |at| {
                let (one, gap) = (luck(at, 5), 1 + luck(at + LONG, 4));
                format!("a{one},a{},{}", (one + gap) % 5, luck(at + 2 * LONG, 2))
            }),
            Reads("a0 0 forfeits"),
        ),
    ]);
}

#[test]
fn a_column_of_costs_is_offered_with_the_flag_that_ranks_the_lowest_first() {
    let file = "solver,instance,cost\noak,1,10\nelm,1,30\noak,2,20\nelm,2,50\n";
    assert_files(&[(file.into(), Asks("score=cost --lower-is-better", "oak 2x15"))]);
}

#[test]
fn no_draw_drops_out_of_match_totals() {
    let totals = |heading: &str| rows(&format!("a,b,wins,{heading},losses oak,elm,30,160,10"));
    assert_files(&[
        (totals("tied"), Reads("oak 30-160-10")),
        (totals("undecided"), Asks("draws=undecided", "oak 30-160-10")),
        (totals("played"), Asks("games=played", "oak 30-120-10")),
        (rows("a,b,wins,losses,played oak,elm,30,10,40"), Reads("oak 30-0-10")),
        (rows("a,b,wins,losses,seconds oak,elm,30,10,7"), Reads("oak 30-0-10")),
        (rows("a,b,wins,losses,depth oak,elm,30,10,7"), Reads("oak 30-0-10")),
        (rows("a,b,score_a,score_b,discs oak,elm,40,24,64"), Reads("oak 1-0-0")),
        (rows("a,b,winner,qty oak,elm,oak,30 oak,elm,elm,4"), Asks("games=qty", "oak 30-0-4")),
        (rows("a,b,games,wins,draws oak,elm,10,6,1"), Reads("oak 6-1-3")),
        (rows("winner,loser,wins oak,elm,30 elm,oak,12"), Asks("games=wins", "oak 30-0-12")),
        (rows("a,b,score_a,score_b,rounds oak,elm,13,7,20"), Asks("games=rounds", "oak 13-0-7")),
    ]);
}

#[test]
fn an_unused_column_that_changes_the_results_is_asked_about() {
    let settings = |wins: [usize; 2]| {
        table("agent,eval,opponent,result", 40, |at| {
            format!("oak,e{},elm,{}", at / 20, usize::from(at % 20 < wins[at / 20]))
        })
    };
    let zero_sum = table("seed,oak,elm", 8, |at| format!("{at},{}", ["1,-1", "-1,1"][at / 6]));
    assert_files(&[
        (settings([18, 6]), Asks("first=agent+eval", "oak e0 18-0-2")),
        (settings([12, 10]), Reads("oak 22-0-18")),
        (
            rows("agent,eval,opponent,agent_wins,opponent_wins a,x,b,90,10 a,y,b,55,45"),
            Asks("first=agent+eval", "a x 90-0-10"),
        ),
        (
            rows("p1,p1_sims,p2,winner oak,1,elm,p2 oak,9,elm,p1 oak,1,elm,p2 oak,9,elm,p1"),
            Asks("first=p1+p1_sims", "oak 9 2-0-0"),
        ),
        (rows("agent,against,result oak,elm,win oak,elm,loss"), Reads("oak 1-0-1")),
        (rows("bot,other,result oak,elm,1 elm,oak,0 elm,ash,1"), Asks("second=other", "oak 2-0-0")),
        (rows("bot,seed,score,level a,1,90,3 b,1,10,1"), Asks("--ignore level", "a 1x90")),
        (rows("bot,score,level a,9,1 a,7,1 b,1,1 a,5,2 b,2,2"), Asks("task=level", "a 2x8")),
        (rows("bot,seed,score,level a,1,9,1 b,1,1,1 a,1,7,2 b,1,2,2"), Reads("a 1x9")),
        (
            table("bot,seed,wall_time,score", 20, |at| {
                format!("a,{},{},{}", at / 10, at % 10 * 99 + at / 10, at % 10)
            }),
            Asks("step=wall_time", "a 2x9"),
        ),
        (
            rows(
                r#"{"p1":"a","p2":"b","winner":"a"} {"p1":"a","p2":"b","winner":null,"error":"timeout"}"#,
            ),
            Asks("error != timeout", "a 1-0-0"),
        ),
        (zero_sum, Asks("match=row", "oak 6-0-2")),
        (rows("agent,score,total_reward a,9,1 a,7,3"), Asks("score=total_reward", "a 2x2")),
        (rows("agent,score,max_reward a,9,1 a,7,3"), Reads("a 2x8")),
        (rows("a,b,points_a,points_b,score_a,score_b x,y,3,0,1,2"), Asks("--ignore", "x 1-0-0")),
        (rows("a,b,rank_a,rank_b,score_a,score_b x,y,2,1,9,3"), Asks("--ignore rank", "x 1-0-0")),
        (rows("white,black,me,result a,b,a,win b,a,a,win"), Asks("perspective=me", "a 2-0-0")),
        (rows("a,b,flip,result x,y,0,1-0 x,y,1,0-1"), Asks("starter_result", "x 2-0-0")),
        (rows("player1,player2,winner a,b,black a,b,black"), Asks("first=player2", "a 2-0-0")),
        (rows("white,black,result~(black) a,b,1 a,b,1"), Reads("b 2-0-0")),
        (rows("p1,p2,winner,end a,b,draw,ok a,b,,timeout"), Asks("end != timeout", "a 0-1-0")),
        (rows("p1,p2,score1,score2,status a,b,2,0,done a,b,0,0,scheduled"), Reads("a 1-0-0")),
        (rows("bot,seed,split,score a,1,x,1 a,2,x,1 a,1,y,9 a,2,y,7"), Asks("split = y", "a 2x8")),
        (
            table("bot,epoch,score", 6, |at| format!("a,{},4", 1_700_000_000 + at)),
            Asks("--ignore epoch", "a 6x4"),
        ),
        (rows("bot,score net,9 net,10 net,11 Net,89 Net,90 Net,91"), Reads("Net 3x90")),
    ]);
}

#[test]
fn a_row_of_data_is_never_taken_for_the_headings() {
    let games = "elm,oak,loss elm,oak,draw elm,oak,win oak,elm,win";
    assert_files(&[
        (rows(&format!("p1,p2,verdict {games}")), Asks("result=verdict", "oak 2-1-1")),
        (rows(&format!("us,them,outcome {games}")), Asks("first=us", "oak 2-1-1")),
        (rows(games), Refuses("f.csv:1: the file has no headings")),
        (rows("pairing,winner oak~vs~elm,oak"), Refuses("share a cell")),
        (rows("p1,p2,result a,b,1 p2,p1,result a,b,1 a,b,0"), Refuses("second table")),
        (rows("No,Name,R1,R2,Points 1,oak,+2,+2,2 2,elm,-1,-1,0"), Refuses("standings")),
        (rows("bot,seed,score oak,1,4 oak,2,6 oak~Total,,10 elm,1,3"), Reads("oak 2x5")),
    ]);
}

#[test]
fn games_within_a_record_are_never_one_game_unasked() {
    let tests = r#"[{"bot":"oak","score":30,"tests":[{"score":10},{"score":20}]}]"#;
    let games = r#"[{"p1":"a","p2":"b","winner":"a","sets":[{"winner":"a"},{"winner":"b"}]}]"#;
    let by_index = r#"{"0":{"bot":"oak","score":5},"1":{"bot":"oak","score":7}}"#;
    assert_files(&[
        (tests.into(), Asks("--records tests", "oak 2x15")),
        (tests.into(), Asks("--ignore tests", "oak 1x30")),
        (games.into(), Asks("--records sets", "a 1-0-1")),
        (by_index.into(), Reads("oak 2x6")),
        (by_index.replace("\"0", "\"game_0").replace("\"1", "\"game_1"), Reads("oak 2x6")),
        (tests.replace("tests", "moves"), Reads("oak 1x30")),
        (r#"[{"bot":"a","rewards":[1,2,3],"mean_reward":2}]"#.into(), Reads("a 3x2")),
        (r#"[{"bot":"a","rewards":[1,2,3],"reward":6}]"#.into(), Reads("a 1x6")),
        (r#"[{"bot":"a","seed":1,"rewards":[1,2,3]}]"#.into(), Asks("score=reward", "a 3x2")),
        (
            r#"{"results":[{"bot":"a","score":3},{"bot":"b","score":1}]}~"#.repeat(2).replace('~', "\n"),
            Asks("match=list_number", "a 2-0-0"),
        ),
    ]);
}

#[test]
fn files_are_pooled_only_if_they_can_hold_different_games_of_one_agent() {
    let scratch = Scratch::new();
    for (folder, base) in [("a", 10), ("b", 90), ("c", 11)] {
        let scores = table("bot,score", 6, |at| format!("best,{}", base + at % 3 * 2));
        scratch.write(&format!("{folder}/r.csv"), scores);
    }
    for (at, file) in ["dqn/pong", "dqn/qbert", "ppo/pong", "ppo/qbert"].iter().enumerate() {
        scratch.write(&format!("logs/{file}.csv"), format!("seed,reward\n1,{at}\n2,{at}\n"));
    }
    scratch.write("titled.csv", rows("Run~A seed,score 1,4 2,6 Run~B seed,score 1,9 2,7"));
    scratch.topseed("run --game 2048:size=2 --agent random --games 7 --out run").exits(0);
    let cases = [
        ("a/r.csv b/r.csv", Asks("agent=bot+file", "best b/r.csv 6x92")),
        ("a/r.csv c/r.csv", Asks("--ignore file", "best 12x12")),
        ("logs/*/*.csv", Asks("logs/{agent}/{task}", "ppo 2x2")),
        ("'logs/{agent}/{task}.csv' --column agent=", Reads("ppo 2x2")),
        ("titled.csv --column agent=", Refuses("second table starts at line 5")),
    ];
    assert_all(&cases, |(arguments, right)| assert_right(&scratch, arguments, right, arguments));
    scratch.write("more.csv", scratch.read("c/r.csv"));
    for (paths, games) in [("a/r.csv more.csv", 12), ("run run/results.csv", 7)] {
        let summary = scratch.topseed(&format!("report {paths} --json")).exits(0).json();
        assert_eq!(summary["standings"][0]["games"], games, "{paths}");
    }
}

#[test]
fn the_same_games_in_two_formats_count_once() {
    let scratch = Scratch::new();
    let game = |at: usize| {
        let [white, black] = [["oak", "elm"], ["elm", "oak"]][at % 2];
        [white, black, ["1-0", "0-1", "1/2-1/2"][luck(at, 3)]]
    };
    let row = |at: usize| format!("{},{at}", game(at).join(","));
    scratch.write("all.csv", table("white,black,result,seed", 30, row));
    scratch.write("next.csv", table("white,black,result,seed", 30, |at| row(at + 30)));
    scratch.write("all.pgn", pgn(30, |at| (game(at), format!("1. a{at}"))));
    scratch.write("start.pgn", pgn(20, |at| (game(at), format!("1. a{at}"))));
    let games = |arguments: &str| {
        scratch.topseed(&format!("report {arguments} --json")).exits(0).json()["games"].clone()
    };
    scratch.write("back.pgn", pgn(30, |at| (game(29 - at), format!("1. a{at}"))));
    for copy in ["all.pgn", "start.pgn", "back.pgn"] {
        let flag = format!("--where 'file != {copy}'");
        scratch.topseed(&format!("report all.csv {copy}")).exits(2).says(&flag);
        assert_eq!(games(&format!("all.csv {copy} {flag}")), 30);
    }
    assert_eq!(games("next.csv all.pgn"), 60);
}

#[test]
fn a_log_of_episodes_is_ranked_by_its_last_few() {
    let monitor = |score: fn(usize) -> usize| {
        table("#{\"t_start\": 1.0}\nr,l,t", 200, |at| {
            format!("{},9,{}", score(at), at * 4 + at % 3)
        })
    };
    let learning = |at: usize| at.min(100) + at % 2;
    assert_files(&[
        (monitor(learning), Asks("step=t", "f 10x100")),
        (monitor(learning), Asks("--ignore t", "f 200x75")),
        (monitor(|at| 50 + at % 3), Reads("f 200x51")),
        (table("bot,score", 200, |at| format!("a,{}", learning(at))), Asks("step=row", "a 11x101")),
        (table("bot,score", 41, |at| format!("a,{at}")), Reads("a 41x20")),
        (
            table("bot,step,score", 200, |at| format!("a,{},7", at * 100 + at % 2 * 40)),
            Reads("a 10x7"),
        ),
        (table("bot,step,score", 200, |at| format!("a,{},{at}", at * 100)), Reads("a 1x199")),
    ]);
}

#[test]
fn agents_that_share_only_a_seed_may_have_played_each_other() {
    let of_three = table("seed,bot,score", 24, |at| {
        format!(
            "{},{},{}",
            at / 2,
            ["oak", "elm", "ash"][(at / 2 + at % 2) % 3],
            luck(at, 9) + at % 2 * 9
        )
    });
    let duel = |score: fn(usize) -> usize| {
        table("seed,bot,score", 80, |at| {
            format!("{},{},{}", at / 2, ["oak", "elm"][at % 2], score(at))
        })
    };
    let discs = |at: usize| [40 + at / 2 % 20, 24 - at / 2 % 20 - at % 3][at % 2];
    assert_files(&[
        (of_three, Asks("match=seed", "oak 4-0-4")),
        (duel(discs), Asks("match=seed", "oak 40-0-0")),
        (duel(|at| at / 2 % 5 + at % 2), Reads("oak 40x2")),
    ]);
}

#[test]
fn a_summary_is_no_game_and_a_null_is_no_gap() {
    let games = "bot,seed,score oak,1,4 oak,2,6 elm,1,1 elm,2,3";
    let nulls = rows(r#"{"seed":1,"oak":9,"elm":5} {"seed":2,"oak":null,"elm":6}"#);
    let episodes = r#"{"bot":"a","score":4,"rewards":[2,4,6]}"#;
    assert_files(&[
        (rows(&format!("{games}  Summary oak,2,5 elm,2,2")), Asks("row < 5", "oak 2x5")),
        (rows(&format!("{games} Next~day oak,3,4 oak,4,6 elm,3,2")), Reads("oak 4x5")),
        (rows("a,b,wins,losses x,y,6,3 x,y,5,4 Summary x,y,11,7"), Asks("row < 3", "x 11-0-7")),
        (rows(&format!("{games} Summary mean,,3.5")), Reads("oak 2x5")),
        (rows(r#"{"seed":1,"oak":null,"elm":5}"#), Asks("status=", "oak 1 forfeits")),
        (
            r#"{"bot":"a","score":4,"eval":{"rewards":[2,4,6]}}"#.into(),
            Asks("--records eval.rewards", "a 3x4"),
        ),
        (nulls.clone(), Asks("status=", "oak 1 forfeits")),
        (nulls, Asks("score=", "oak 1x9")),
        (rows(r#"{"seed":1,"oak":9,"elm":5} {"seed":2,"elm":6}"#), Reads("oak 1x9")),
        (episodes.into(), Asks("--records rewards", "a 3x4")),
        (episodes.into(), Asks("--ignore rewards", "a 1x4")),
        (
            table("p1,p2,backend,result", 40, |at| format!("a,b,k{},{}", at / 20, at / 20)),
            Asks("task=backend", "b 20-0-0"),
        ),
    ]);
    let scratch = Scratch::new();
    scratch.write("f.json", r#"[{"bot":"a","games":[{"score":1}]}]"#);
    assert_right(&scratch, "f.json --records gmes", &Refuses("no list under"), "a mistyped key");
}
