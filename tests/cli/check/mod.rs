//! `topseed check`, in each of its forms.

mod cases;
mod doubts;
mod files;
mod flags;
mod seats;
mod suites;

use std::fmt::Write;

use crate::mock::{bot, referee};
use crate::support::{Outcome, Scratch, project};

const WEAKER: &str =
    "check --game tictactoe --candidate new=heuristic:error=0.5 --baseline old=heuristic:error=0.1";

fn solo(agent: &str) -> String {
    format!("game = '2048:size=3'\ngames = 300\n[agents]\nmine = '{agent}'\nidle = 'random'\n")
}

fn gauntlet(error: f64) -> String {
    let agents = format!("mine = 'heuristic:error={error}'\nrival = 'heuristic:error=0.3'");
    format!("game = 'tictactoe'\ngames = 1000\ngauntlet = 'mine'\n[agents]\n{agents}\n")
}

/// The codes of a check's notices.
fn codes(check: &serde_json::Value) -> Vec<&str> {
    let notices = check["notices"].as_array().unwrap().iter();
    notices.map(|notice| notice["code"].as_str().unwrap()).collect()
}

/// Runs every `replay` command of a verdict. Each must show moves that were kept.
#[track_caller]
fn replay_exhibits(scratch: &Scratch, outcome: &Outcome) {
    let commands = outcome.stdout.lines().filter_map(|line| line.trim().strip_prefix("topseed "));
    let replays: Vec<_> = commands.map(|command| scratch.topseed(command).exits(0)).collect();
    assert!(!replays.is_empty(), "{}", outcome.stdout);
    assert!(replays.iter().all(|replay| !replay.stderr.contains("not recorded")));
}

#[test]
fn a_regression_fails_and_its_worst_games_can_be_replayed() {
    let scratch = Scratch::new();
    let outcome = scratch.topseed(&format!("{WEAKER} --record 0")).exits(1);
    assert!(outcome.stdout.starts_with("Failed: new is weaker than old, at -"));
    replay_exhibits(&scratch, &outcome);
    let solo = "check --game 2048:size=3 --candidate random --baseline greedy --record 0";
    replay_exhibits(&scratch, &scratch.topseed(solo).exits(1));
    scratch.topseed(&format!("{solo} --lower-is-better")).exits(2).says("highest score");
    scratch.topseed(&format!("{solo} --relative")).exits(1);
}

#[test]
fn a_stronger_or_identical_candidate_passes_and_leaves_no_files() {
    let scratch = Scratch::new();
    for (game, strong, weak) in [
        ("tictactoe", "heuristic:error=0.1", "heuristic:error=0.5"),
        ("2048:size=3", "greedy", "random"),
    ] {
        for candidate in [strong, weak] {
            scratch
                .topseed(&format!("check --game {game} --candidate {candidate} --baseline {weak}"))
                .exits(0);
        }
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
fn the_verdict_is_the_same_on_any_number_of_threads() {
    let command = "check --game connect4 --candidate mcts:simulations=12 --baseline mcts:simulations=8 --json";
    let [one, many] = [1, 7]
        .map(|threads| Scratch::new().topseed(&format!("{command} --threads {threads}")).json());
    let check = &one["checks"][0];
    assert_eq!(
        (&check["llr"], &check["games"]),
        (&many["checks"][0]["llr"], &many["checks"][0]["games"])
    );
    let pairs =
        check["pentanomial"].as_array().unwrap().iter().map(|count| count.as_u64().unwrap());
    assert_eq!(check["games"], 2 * pairs.sum::<u64>());
}

#[test]
fn a_spent_budget_is_inconclusive_unless_told_otherwise() {
    let scratch = Scratch::new();
    let short = format!("{WEAKER} --max-games 21");
    scratch.topseed(&short).exits(3).prints("over 20 games").prints("more games");
    scratch.topseed(&format!("{short} --inconclusive pass")).exits(0);
    scratch.topseed(&format!("{short} --inconclusive fail")).exits(1);
}

#[test]
fn repeated_games_are_inconclusive_until_openings_vary_them() {
    let (scratch, same) = (Scratch::new(), bot("play=first"));
    let command = format!(r#"check --game connect4 --candidate "a={same}" --baseline "b={same}""#);
    scratch.topseed(&command).exits(3).prints("--openings");
    scratch.topseed(&format!("{command} --openings 4")).exits(0);
}

#[test]
fn nobody_passes_by_a_forfeit() {
    let (scratch, crasher) = (Scratch::new(), bot("do=crash at=1"));
    for game in ["tictactoe", "2048 --lower-is-better"] {
        let check = |agents: String| {
            scratch.topseed(&format!("check --game {game} {agents} --inconclusive pass"))
        };
        let failed = check(format!(r#"--candidate "a={crasher}" --baseline random"#)).exits(1);
        replay_exhibits(&scratch, &failed.prints("a forfeited"));
        check(format!(r#"--baseline "a={crasher}" --candidate random"#))
            .exits(3)
            .prints("can't be judged");
    }
    let update = format!(r#"check --game 2048 --agent "a={crasher}" --against base --update"#);
    scratch.topseed(&update).exits(2).says("nothing was stored");
    scratch
        .topseed(&format!(r#"run --game 2048 --games 2 --agent "a={crasher}" --out base"#))
        .exits(0);
    scratch
        .topseed("check --game 2048 --agent a=greedy --against base --inconclusive pass")
        .exits(3);
}

#[test]
fn a_referee_is_gated_and_its_failures_never_pass() {
    let scratch = Scratch::new();
    let check = |options: &str, strength: u8| {
        let referee = referee(&format!("agent={{agent}} seed={{seed}} deal={{deal}} {options}"));
        let agents = format!("--candidate 'exec:bot {strength}' --baseline 'exec:bot 20'");
        scratch.topseed(&format!(
            r#"check --referee "{referee}" {agents} --tolerance 20% --inconclusive pass"#
        ))
    };
    check("", 30).exits(0);
    check("", 5).exits(1);
    check("do=crash at=3", 30).exits(3).prints("no result for 2 games");
    check("do=crash", 30).exits(2).says("the first games all failed");
}

#[test]
fn a_stored_run_passes_unchanged_agents_and_tests_changed_ones() {
    for (old, same_game_worse) in [(solo("greedy"), solo("random")), (gauntlet(0.1), gauntlet(0.5))]
    {
        let scratch = Scratch::new();
        scratch.write("old.toml", old);
        scratch.write("worse.toml", same_game_worse);
        scratch.topseed("check old.toml --against base").exits(2).says("--update");
        scratch.topseed("check old.toml --against base --update").exits(0).says("would do");
        scratch.topseed("check old.toml --against base").exits(0).prints("mine is unchanged");
        let failed = scratch.topseed("check worse.toml --against base --record 0").exits(1);
        replay_exhibits(&scratch, &failed.prints("the first that differs"));
        scratch.topseed("check old.toml --against base --seed 2").exits(2).says("`seed` is 1");
        scratch.topseed("check old.toml --against base --games 8").exits(0).says("`games` is");
        scratch.topseed("check worse.toml --against base --update").exits(0);
        scratch.topseed("check old.toml --against base").exits(0).prints("mine is no weaker");
    }
}

#[test]
fn a_stored_run_that_waits_on_disk_is_compared_to_its_last_game() {
    let scratch = Scratch::new();
    let check =
        "check --game tictactoe --agent a=random --agent b=random --games 12000 --against base";
    scratch.topseed(&format!("{check} --update")).exits(0);
    scratch.topseed(check).exits(0).prints("all 12,000 games");
    let stored = scratch.read("base/results.csv");
    let (before, _) = stored.rsplit_once(',').unwrap();
    scratch.write("base/results.csv", format!("{before},t0000000000000000\n"));
    scratch.topseed(check).exits(3).prints("Game 11999, deal 5999");
}

#[test]
fn what_a_stored_run_cannot_judge_does_not_pass() {
    let scratch = Scratch::new();
    scratch.write("c.toml", gauntlet(0.1));
    scratch.topseed("check c.toml --against base --update").exits(0);
    let newcomer = "--agent extra=random --gauntlet mine --gauntlet extra";
    scratch
        .topseed(&format!("check c.toml --against base {newcomer}"))
        .exits(3)
        .prints("extra is not in");
    scratch
        .topseed("check c.toml --against base --max-games 8")
        .exits(3)
        .prints("All 1,000 stored");
    scratch.write("c.toml", gauntlet(0.1).replace("0.3", "0.9"));
    scratch.topseed("check c.toml --against base").exits(2).says("`rival` has changed");

    let all = "check --game tictactoe --agent random --against all --agent";
    scratch.topseed(&format!("{all} a=heuristic --update")).exits(0).says("`gauntlet`");
    scratch.topseed(&format!("{all} a=heuristic")).exits(0).prints("unchanged");
    scratch.topseed(&format!("{all} a=minimax")).exits(3).prints("`gauntlet`");
}

#[test]
fn update_writes_two_stable_files_and_spares_what_is_not_a_baseline() {
    let scratch = Scratch::new();
    scratch.write("c.toml", solo("random"));
    let [first, second] = [1, 3].map(|threads| {
        scratch
            .topseed(&format!("check c.toml --against base --update --threads {threads}"))
            .exits(0);
        assert_eq!(std::fs::read_dir(scratch.path("base")).unwrap().count(), 2);
        scratch.topseed("report base").exits(0);
        scratch.read("base/run.json") + &scratch.read("base/results.csv")
    });
    assert_eq!(first, second);
    scratch.topseed("check --against base").exits(0);
    scratch.topseed("check --against base --out base --overwrite").exits(2);

    scratch.write("mine/results.csv", "precious");
    scratch.topseed("check c.toml --against mine --update --overwrite").exits(2);
    assert_eq!(scratch.read("mine/results.csv"), "precious");
    scratch.topseed("run c.toml --out whole --games 2").exits(0);
    scratch.topseed("check c.toml --against whole --update").exits(2).says("--overwrite");
    scratch.topseed("check c.toml --against whole --update --overwrite").exits(0);
}

#[test]
fn floors_pass_fail_or_stay_open() {
    let scratch = Scratch::new();
    for (config, floor, code) in [
        (solo("random"), "min_mean = 50", 0),
        (solo("random"), "min_mean = 5000", 1),
        (solo("random"), "max_mean = 5000", 0),
        (solo("random").replace("300", "20"), "min_mean = 50", 3),
        (solo("random"), "min_rate = { max_tile = 8, rate = 0.5 }", 0),
        (solo("random"), "min_rate = { max_tile = 32, rate = 1 }", 1),
        (solo("random"), "min_mean = 50\nmax_time_per_move = '1ns'", 1),
        (solo("random"), "max_time_per_move = '1h'", 0),
        (gauntlet(0.5), "max_losses = 0", 1),
        (gauntlet(0.0).replace("heuristic:error=0'", "minimax'"), "max_losses = 0", 0),
    ] {
        scratch.write("c.toml", format!("{config}[[check]]\nagent = 'mine'\n{floor}\n"));
        scratch.topseed("check c.toml").exits(code);
    }
    scratch.topseed("check c.toml --max-games 40").exits(3);
}

#[test]
fn a_malformed_table_is_refused_before_any_game_by_check_and_by_run() {
    let scratch = Scratch::new();
    for (table, complaint) in [
        (
            "agent = 'mine'\nmin_maen = 1",
            "c.toml:8: unknown key `min_maen`; did you mean `min_mean`",
        ),
        ("agent = 'mine'", "no floor"),
        ("agent = 'mine'\nmin_rate = { max_tlie = 8, rate = 0.5 }", "did you mean `max_tile`"),
        ("candidate = 'mine'", "no `baseline`"),
        ("candidate = 'mien'\nbaseline = 'idle'", "did you mean `mine`"),
        ("candidate = 'mine'\nbaseline = 'idle'\ntolerance = -1", "c.toml:9: `tolerance`"),
        ("candidate = 'mine'\nbaseline = 'idle'\nbounds = [5, 0]", "the lower first"),
        ("candidate = 'mine'\nbaseline = 'idle'\nbounds = [1, '5%']", "c.toml:9: `bounds`"),
        ("candidate = 'mine'\nbaseline = 'idle'\nalpha = 5", "c.toml:9: `alpha`"),
        ("candidate = 'mine'\nbaseline = 'idle'\nforfeits = 'skip'", "`fail` or `count`"),
        ("candidate = 'mine'\nbaseline = 'idle'\nelo_model = 'normalized'", "two seats"),
    ] {
        scratch.write("c.toml", format!("{}[[check]]\n{table}\n", solo("random")));
        scratch.topseed("check c.toml").exits(2).says(complaint);
        scratch.topseed("run c.toml").exits(2).says(complaint);
    }
    assert!(!scratch.path("reports").exists());
}

#[test]
fn a_results_file_gives_the_llr_of_fishtest() {
    let scratch = Scratch::new();
    let mut cases = csv::Reader::from_path(project("tests/data/sprt.csv")).unwrap();
    for case in cases.deserialize().skip(1) {
        let (counts, [elo0, elo1], llr): ([usize; 5], [f64; 2], f64) = case.unwrap();
        scratch.write("r.csv", flags::pairs(counts));
        let command = format!(
            "check --results r.csv --candidate a --baseline b --bounds={elo0},{elo1} --json"
        );
        let code = if llr.abs() < 19_f64.ln() { 3 } else { i32::from(llr < 0.0) };
        let check = &scratch.topseed(&command).exits(code).json()["checks"][0];
        assert!((check["llr"].as_f64().unwrap() - llr).abs() < 1e-6, "{check}");
        assert_eq!(check["pentanomial"], serde_json::json!(counts));
    }
}

#[test]
fn a_pgn_is_paired_and_a_pass_cannot_rest_on_forfeits() {
    let scratch = Scratch::new();
    let check = |termination: &str| {
        let game = |white, black, result| {
            format!(
                "[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n[Termination \"{termination}\"]\n\n{result}\n\n"
            )
        };
        scratch.write("g.pgn", (game("a", "b", "1-0") + &game("b", "a", "0-1")).repeat(60));
        scratch.topseed("check --results g.pgn --candidate a --baseline b --inconclusive pass")
    };
    check("normal").exits(0).prints("0 / 0 / 0 / 0 / 60");
    check("abandoned").exits(3).prints("thanks to forfeits");
}

#[test]
fn a_forfeit_is_never_a_cheap_game_in_a_results_file() {
    let (scratch, mut file) = (Scratch::new(), String::from("deal,agent,score,end,fault\n"));
    for deal in 0..800 {
        let whole = format!("{},over,", 95 + deal % 11);
        let shaky = if deal % 2 == 0 { &whole } else { "0,forfeit,crash" };
        writeln!(file, "{deal},sound,{whole}\n{deal},shaky,{shaky}").unwrap();
    }
    scratch.write("r.csv", file);
    let check = |agents| {
        scratch.topseed(&format!(
            "check --results r.csv --lower-is-better --inconclusive pass {agents}"
        ))
    };
    check("--candidate shaky --baseline sound").exits(1).prints("at the worst cost");
    check("--candidate shaky --baseline sound --tolerance 20%").exits(3).prints("are unknown");
    check("--candidate shaky --baseline sound --tolerance 1%").exits(1);
    check("--candidate shaky --baseline sound --relative").exits(1);
    check("--candidate sound --baseline shaky").exits(0).prints("Passed");
}

#[test]
fn replays_of_a_deal_are_no_new_evidence() {
    let scratch = Scratch::new();
    for games in ["a,b,1,7\nb,a,0,7\n", "a,b,1,7\na,b,1,8\n"] {
        scratch.write("r.csv", format!("first,second,result,seed\n{}", games.repeat(100)));
        let checked = scratch.topseed("check --results r.csv --candidate a --baseline b");
        checked.exits(3).prints("so 200 games count as");
    }
}

#[test]
fn the_order_of_a_files_rows_changes_no_verdict() {
    let scratch = Scratch::new();
    let solo = (0..1300).map(|n| match n % 13 {
        0..3 => format!("b,{}\n", 1000 + n * 37 % 500),
        _ => format!("a,{}\n", 850 + n * 37 % 500),
    });
    let replayed = (0..2000).map(|n| {
        let lost = u8::from(n >= 200);
        format!("a,b,{},{}\nb,a,{lost},{1}\n", 1 - lost, n % 200)
    });
    for (headings, mut rows) in [
        ("agent,score", solo.collect::<Vec<_>>()),
        ("first,second,result,deal", replayed.collect()),
    ] {
        let mut llrs = Vec::new();
        for _ in 0..2 {
            scratch.write("r.csv", format!("{headings}\n{}", rows.concat()));
            let checked =
                scratch.topseed("check --results r.csv --candidate a --baseline b --json");
            llrs.push(checked.exits(1).json()["checks"][0]["llr"].clone());
            rows.sort_by_key(|row| std::cmp::Reverse((row.len(), row.clone())));
        }
        assert_eq!(llrs[0], llrs[1]);
    }
}

#[test]
fn a_seats_advantage_passes_nobody() {
    let scratch = Scratch::new();
    let check = |games: &str| {
        scratch.write("r.csv", format!("first,second,result\n{}", games.repeat(200)));
        scratch.topseed("check --results r.csv --candidate a --baseline b")
    };
    check("a,b,1\na,b,1\na,b,0\n").exits(3).prints("mixed up with the seat's");
    check("a,b,1\na,b,1\nb,a,0.5\n").exits(0);
}

#[test]
fn a_run_folder_is_doubted_as_the_same_games_played_here_are() {
    let scratch = Scratch::new();
    let check = |run: &str, code| {
        let agents =
            if run.contains("--referee") { ["'exec:p 0'", "'exec:p 5'"] } else { ["random"; 2] };
        let agents = format!("--agent a={} --agent b={}", agents[0], agents[1]);
        scratch.topseed(&format!("run {run} {agents} --games 120 --out r --overwrite")).exits(code);
        scratch.topseed("check --results r --candidate a --baseline b --inconclusive pass")
    };
    check("--game tictactoe --openings 9", 0).exits(3).prints("lower `openings`");
    check("--game connect4 --max-moves 4", 0).exits(3).prints("120 of 120 games");
    let costs = |options| {
        let referee = referee(&format!("agent={{agent}} deal={{deal}} {options}"));
        format!(r#"--lower-is-better --referee "{referee}""#)
    };
    check(&costs(""), 2).exits(2).says("a scored 0 in 120 games");
    check(&(costs("do=crash at=7") + " --zero-is-real"), 3)
        .exits(3)
        .prints("no result for 2 games");
}

#[test]
fn many_opponents_do_not_make_up_for_repeated_games() {
    let scratch = Scratch::new();
    let agents = (0..6).map(|n| {
        format!("r{n} = {:?}\n", bot(if n % 2 == 0 { "play=first" } else { "play=last" }))
    });
    let floor = "[[check]]\nagent = 'r0'\nmin_mean = 0.1";
    let agents: String = agents.collect();
    scratch.write("c.toml", format!("game = 'tictactoe'\ngames = 60\n[agents]\n{agents}{floor}"));
    scratch.topseed("check c.toml").exits(3).prints("1 distinct deal in 30");
}

#[test]
fn a_share_of_a_negative_mean_asks_for_an_absolute_tolerance() {
    let scratch = Scratch::new();
    let rows = (1..400).map(|deal| format!("a,{deal},-{0}\nb,{deal},-{0}\n", 1 + deal % 9));
    scratch.write("r.csv", format!("agent,deal,score\n{}", rows.collect::<String>()));
    let command = "check --results r.csv --candidate a --baseline b";
    scratch.topseed(command).exits(2).says("absolute tolerance");
    scratch.topseed(&format!("{command} --tolerance 1")).exits(0);
}

#[test]
fn exports_keep_names_as_text_and_markdown_appends() {
    let scratch = Scratch::new();
    scratch.write("summary.md", "Earlier step");
    let command = WEAKER.replace("new=", "'<b>&*'=")
        + " --junit ci/junit.xml --markdown summary.md --out games";
    scratch.topseed(&command).exits(1);
    let (xml, markdown) = (scratch.read("ci/junit.xml"), scratch.read("summary.md"));
    assert!(xml.contains(r#"failures="1""#) && !xml.contains("<b>"), "{xml}");
    assert!(markdown.starts_with("Earlier step\n## ") && markdown.contains(r"&lt;b&gt;&amp;\*"));
    assert_eq!(scratch.path("games/charts/llr.png").exists(), cfg!(feature = "charts"));
    scratch.topseed(&command).exits(2).says("--overwrite");
}

#[test]
fn the_library_gives_the_verdict_of_the_command() {
    let check = topseed::Check::new("tictactoe");
    let verdict =
        check.compare("new=heuristic:error=0.5", "old=heuristic:error=0.1").run().unwrap();
    assert_eq!(verdict.outcome, topseed::Outcome::Fail);
    assert!(verdict.checks[0].exhibits.iter().all(|game| game.replay.is_none()));
    Scratch::new().topseed(WEAKER).prints(verdict.to_string().lines().next().unwrap());
}

#[test]
fn games_that_end_within_their_opening_pass_nobody() {
    let (scratch, game) = (Scratch::new(), "--game tictactoe --openings 50");
    scratch
        .topseed(&format!("check {game} --candidate random --baseline minimax --inconclusive pass"))
        .exits(3)
        .prints("lower `openings`");
    scratch.write("c.toml", "[[check]]\nagent = 'minimax'\nmax_losses = 0");
    scratch.topseed(&format!("check c.toml {game}")).exits(3).prints("lower `openings`");
    scratch
        .topseed(&format!("run {game} --games 2"))
        .exits(0)
        .says("20 of 20 games ended before any agent had moved");
}
