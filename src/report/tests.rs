//! Tests of a report's files and text.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tempfile::TempDir;
use topseed_games::Rng;
use topseed_games::tictactoe::TicTacToe;
use topseed_games::tokens::Snapshot;

use super::*;
use crate::base::spreadsheet::from_cell;
use crate::model::{Cause, Effort, End, GameResult, RankBy, Scoring, Trace};
use crate::stats::tests::Games;
use crate::stats::{self, Interval, RankOptions};

const HOSTILE: [&str; 8] =
    ["=1+1", "<script>", "a|b", "a,\"b\"", "../x", "🐙", "</script><img src=x>", "[x](y) *z* &lt;"];

/// A round robin, or solo games, in which later names are stronger.
fn play(names: &[impl AsRef<str>], deals: u32, solo: bool) -> Games {
    let (mut games, mut rng) = (Games::default(), Rng::new(1));
    games.roster.metrics = if solo { vec!["max_tile".into(), "depth".into()] } else { Vec::new() };
    let agents = || names.iter().map(AsRef::as_ref).zip((1..).map(f64::from));
    for (deal, (name, skill)) in
        (0..deals).flat_map(|deal| agents().map(move |agent| (Some(deal), agent)))
    {
        if solo {
            let score = 1000.0 * skill * (0.2 + rng.fraction());
            games.solo(deal, name, score).metrics = vec![score / 8.0, rng.fraction()];
            continue;
        }
        for (other, rival) in agents().filter(|&(other, _)| other != name) {
            let halves = (0..2).filter(|_| rng.fraction() < skill / (skill + rival)).count();
            games.duel(deal, name, other, halves as f64 / 2.0);
        }
    }
    games
}

fn report(games: &Games) -> Report {
    report_as(games, ReportOptions::default(), Provenance::default())
}

fn report_as(games: &Games, options: ReportOptions, provenance: Provenance) -> Report {
    let ranking =
        stats::rank(games.results(), &games.roster, &provenance.rank_options(&options.rank));
    Report::new(ranking.unwrap(), &games.roster, options, provenance)
}

fn ranked(rank: RankOptions) -> ReportOptions {
    ReportOptions { rank, ..ReportOptions::default() }
}

fn scored(scoring: Scoring) -> ReportOptions {
    ranked(RankOptions { scoring, ..RankOptions::default() })
}

fn by_score(games: &Games) -> Report {
    let rank = RankOptions { rank_by: Some(RankBy::Score), ..RankOptions::default() };
    report_as(games, ranked(rank), Provenance::default())
}

fn sized(width: u32, height: u32) -> charts::Style {
    charts::Style { size: Some((width, height)), ..charts::Style::default() }
}

/// Timings and a sweep for everybody, so that every chart is drawn.
fn everything(names: &[impl AsRef<str>]) -> Provenance {
    let agents = || names.iter().map(|name| name.as_ref().to_owned()).zip(1..);
    let effort =
        |(name, n): (String, u64)| (name, Effort { moves: 10, nanos: 500 * n * n, work: n });
    let point = |(agent, n): (String, u64)| SweepPoint {
        label: agent.clone(),
        agent,
        value: Some(n as f64),
    };
    let name = names[1 % names.len()].as_ref().to_owned();
    Provenance {
        game: Some(name.clone()),
        folder: Some(name.clone()),
        clocked: vec![name.clone()],
        unranked: vec![(format!("{name}2"), name.clone())],
        effort: agents().map(effort).collect(),
        sweeps: vec![SweepCurve {
            option: name.clone(),
            name,
            points: agents().map(point).collect(),
        }],
        ..Provenance::default()
    }
}

/// Shots without end, each unlike the last.
fn endless(_: &GameResult, show: &mut dyn FnMut(Snapshot) -> bool) {
    let game = TicTacToe::default();
    let mut shot = Snapshot::still(&game, &topseed_games::Game::start(&game));
    for step in 0.. {
        shot.picture.caption = format!("</script>{step:0200}");
        if !show(shot.clone()) {
            break;
        }
    }
}

fn recordings(games: &Games) -> Recordings<'static> {
    let record = |row: &GameResult| Recording {
        row: row.clone(),
        openings: Default::default(),
        note: Some("<script>".into()),
    };
    Recordings {
        games: games.rows.iter().map(record).collect(),
        film: Some(&endless),
        ..Recordings::default()
    }
}

fn page(report: &Report, recorded: &Recordings) -> String {
    let replays = |budget| replays::replays(report, recorded, budget);
    render::html::page(&standings::page::document(report), std::path::Path::new("."), &replays)
        .unwrap()
}

struct ReportFolder(TempDir);

impl ReportFolder {
    fn of(report: &Report, recorded: &Recordings) -> Self {
        let folder = Self(TempDir::new().unwrap());
        report.write(&crate::store::Folder::lock(folder.0.path()).unwrap(), recorded).unwrap();
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn files(&self) -> BTreeSet<String> {
        let names = |folder: &'static str| {
            let files = fs::read_dir(self.0.path().join(folder)).into_iter().flatten().flatten();
            let files = files.filter(|entry| entry.path().is_file());
            files.map(move |entry| format!("{folder}{}", entry.file_name().display()))
        };
        names("")
            .chain(names("charts/"))
            .filter(|name| name != crate::store::own_files::LIST)
            .collect()
    }

    fn replays(&self) -> Vec<Value> {
        let page = self.read("report.html");
        let (_, data) = page.split_once("id=\"games\">").unwrap();
        serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
    }
}

fn message<'a>(report: &'a Report, code: &str) -> &'a str {
    let warning = report.summary.warnings.iter().find(|warning| warning.code == code);
    &warning.unwrap_or_else(|| panic!("no {code} in {:?}", report.summary.warnings)).message
}

#[test]
fn the_summary_has_the_promised_keys_for_its_kind() {
    let keys = |value: &Value| Vec::from_iter(value.as_object().unwrap().keys().cloned()).join(" ");
    let json = |solo| serde_json::to_value(report(&play(&["a", "b"], 9, solo)).summary()).unwrap();
    let (solo, versus) = (json(true), json(false));
    assert!(keys(&solo).starts_with("format game kind games standings pairs warnings"));
    assert_eq!([&solo["kind"], &versus["kind"]], ["solo", "versus"]);
    assert!(
        keys(&solo["standings"][0]).starts_with(
            "rank agent games mean low high median iqm faults us_per_move work_per_move"
        )
    );
    assert!(keys(&versus["standings"][0]).starts_with("rank agent games wins draws losses elo low high bound pool faults us_per_move work_per_move"));
    assert_eq!(keys(&solo["pairs"][0]), "a b difference low high p_holm");
    assert!(keys(&versus["pairs"][0]).starts_with("a b wins draws losses"));
}

#[test]
fn the_order_of_rows_changes_no_digit() {
    for solo in [false, true] {
        let mut games = play(&["d", "b", "a", "c", "e"], 30, solo);
        games
            .rows
            .iter_mut()
            .for_each(|row| row.deal = row.deal.filter(|&deal| deal > 4).map(|deal| deal / 2));
        let mut rows = games.rows.clone();
        Rng::new(2).shuffle(&mut rows);
        let mut shuffled = Games::default();
        shuffled.roster.metrics = games.roster.metrics.clone();
        for mut row in rows {
            for seat in &mut row.seats {
                seat.agent = shuffled.roster.enter(games.roster.name(seat.agent)).unwrap();
            }
            shuffled.rows.push(row);
        }
        assert_ne!(games.roster.agents(), shuffled.roster.agents());
        assert_eq!(report(&games).summary, report(&shuffled).summary);
    }
}

#[test]
fn hostile_names_stay_text_in_every_output_and_read_back_unchanged() {
    for solo in [false, true] {
        let games = play(&HOSTILE, 3, solo);
        let report = report_as(
            &games,
            ReportOptions { title: Some(HOSTILE[1].into()), ..ReportOptions::default() },
            everything(&HOSTILE),
        );
        let folder = ReportFolder::of(&report, &recordings(&games));
        let (csv, json) = (folder.read("standings.csv"), folder.read("summary.json"));
        let rows: Vec<_> =
            csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
        let json: Value = serde_json::from_str(&json).unwrap();
        for name in HOSTILE {
            assert!(report.text().contains(name));
            assert!(rows.iter().any(|row| from_cell(&row[1]) == name && !row[1].starts_with('=')));
            assert!(json["standings"].as_array().unwrap().iter().any(|row| row["agent"] == name));
        }
        let markdown = folder.read("report.md");
        assert!(
            !markdown.contains("<script")
                && !markdown.contains("<img")
                && !markdown.contains("[x]")
        );
        assert!(markdown.contains(r"| a\|b |") && markdown.contains(r"\[x\](y) \*z\* &amp;lt;"));
        let page = folder.read("report.html");
        assert!(
            page.contains("&lt;script&gt;") && !page.contains("<img") && !page.contains("<script>")
        );
        assert_eq!(page.matches("</script").count(), 4);
        for file in folder.files() {
            assert!(crate::store::report_files::is_report(&file), "{file}");
            if file.ends_with(".svg") {
                assert!(
                    !folder.read(&file).contains("<script") && !folder.read(&file).contains("<img")
                );
            }
        }
    }
}

#[test]
fn markdown_can_not_be_started_by_a_name() {
    let escaped = ["- x", "12. x", "# x", "    x", "a\nb", "http://x"].map(markdown::escape);
    assert_eq!(escaped, [r"\- x", r"12\. x", r"\# x", "x", "a b", r"http\://x"]);
}

#[test]
fn no_games_and_extreme_scores_still_make_a_report() {
    for scores in [
        &[][..],
        &[0.0],
        &[0.1; 7],
        &[f64::MAX, f64::MAX],
        &[f64::MIN, f64::MAX],
        &[0.0, 5e-324, 1e300],
    ] {
        let mut games = Games::default();
        games.roster.enter("absent").unwrap();
        for (deal, &score) in (0..).zip(scores) {
            games.solo(Some(deal), "a", score);
            games.solo(Some(deal), "b", score / 100.0);
        }
        let solo = ranked(RankOptions { solo: true, ..RankOptions::default() });
        let report = report_as(
            &games,
            ReportOptions { style: sized(200, 100), ..solo },
            everything(&["a", "b"]),
        );
        let folder = ReportFolder::of(&report, &Recordings::default());
        assert!(report.text().contains("no games"));
        for file in folder.files().iter().filter(|file| !file.ends_with(".png")) {
            let text = folder.read(file);
            assert!(!text.contains("NaN") && !text.contains("inf "), "{scores:?} in {file}");
        }
    }
    assert!(report(&Games::default()).text().contains("There are no games"));
}

#[test]
fn any_small_ragged_tournament_makes_a_sound_report() {
    let (names, mut rng) = (["a", "b", "c", "d", "e", "f", "g"], Rng::new(1));
    for round in 0..300 {
        let (mut games, solo) = (Games::default(), round % 3 == 0);
        let relative = solo && rng.below(3) == 0;
        let scores = [[0.0, 1.0, 1.0], [-3.5, 0.0, 0.1], [0.0, 7.0, 9e5]][rng.below(3)];
        for _ in 0..rng.below(24) {
            let deal = (relative || rng.below(5) > 0).then(|| rng.below(12) as u32);
            let (first, second) = (rng.pick(&names), rng.pick(&names));
            let row = match solo {
                true => games.solo(deal, first, rng.pick(&scores)),
                false => games.duel(deal, first, second, rng.pick(&[0.0, 0.5, 1.0, 1.0])),
            };
            row.end_by(rng.pick(&[End::Over, End::Over, End::Cap, End::Forfeit(Cause::Crash)]));
        }
        let scoring = Scoring { relative, lower_is_better: round % 2 == 0, ..Scoring::default() };
        let report = report_as(&games, scored(scoring), everything(&names));
        let page = page(&report, &Recordings::default()) + &report.text();
        assert!(!page.contains("NaN") && !page.contains("inf "), "{}", report.text());
        for standing in report.summary.standings.iter().filter(|standing| standing.elo.is_some()) {
            let around =
                |Interval { low, high }| Some(low) < standing.elo && standing.elo < Some(high);
            assert!(standing.interval().is_none_or(around), "{}", report.text());
            assert!(standing.bound.is_none() || standing.low.is_none());
        }
    }
}

#[test]
fn findings_say_who_is_ahead_and_what_a_tie_would_take() {
    let mut games = Games::default();
    games.deals("a", "b", &[0.0, 0.5, 1.0, 1.0, 1.0, 1.5, 1.5, 1.5, 2.0, 2.0]);
    assert_eq!(
        report(&games).summary.findings[0],
        "a and b are not separated: the gap is 70 Elo (95% interval -71 to 212). \
         If it is real, about 150 more games each would show it."
    );
    let mut games = Games::default();
    games.deals("a", "b", &[0.0, 2.0].repeat(10));
    assert!(report(&games).summary.findings[0].ends_with("no sign of which is better."));
    let mut games = Games::default();
    games.deals("a", "b", &[2.0, 1.5].repeat(20)).deals("b", "c", &[2.0; 10]);
    let findings = report(&games).summary.findings;
    assert!(findings[0].starts_with("a is ahead of b by 338 Elo"), "{findings:?}");
    assert_eq!(findings[1], "b won all 20 games against c.");
}

#[test]
fn with_costs_the_lower_mean_is_ahead() {
    let scoring = Scoring { lower_is_better: true, ..Scoring::default() };
    let report =
        report_as(&play(&["cheap", "dear"], 50, true), scored(scoring), Provenance::default());
    assert!(report.summary.findings[0].starts_with("cheap is ahead of dear by "));
    assert!(!report.summary.findings[0].contains('-') && report.text().contains("Lower is better"));
}

#[test]
fn warnings_name_the_agents_and_the_remedy() {
    let mut games = play(&["a", "b"], 20, true);
    games
        .rows
        .iter_mut()
        .for_each(|row| row.trace = Some(Trace(row.id * u64::from(row.seats[0].agent))));
    games.rows.iter_mut().step_by(2).for_each(|row| row.seats[0].score = 7.0);
    games.rows[0].end_by(End::Forfeit(Cause::Timeout));
    games.rows[1].end_by(End::Cap);
    let finish = crate::base::notice::HowToFinish::Command("topseed run --resume".into());
    let report = report_as(
        &games,
        ReportOptions::default(),
        Provenance { missing: 5, finish, ..Provenance::default() },
    );
    assert!(message(&report, "forfeits").starts_with("a forfeited 1 of 20 games (timeout: 1)"));
    assert!(message(&report, "capped").contains("counts at its score so far"));
    assert!(message(&report, "few-distinct-games").contains("for a (1 distinct game in 20)."));
    assert!(message(&report, "incomplete").ends_with("topseed run --resume"));
    let folder = ReportFolder::of(&report, &Recordings::default());
    for text in [report.text(), folder.read("report.md"), folder.read("report.html")] {
        assert!(text.contains("incomplete: 5 missing"));
    }
}

#[test]
fn only_keeps_the_games_among_its_agents_and_self_play_is_left_out() {
    let mut games = play(&["a", "b", "c"], 5, false);
    games.duel(None, "a", "c", 0.0).end_by(End::Forfeit(Cause::Crash));
    games.duel(None, "a", "a", 1.0);
    let report = report_as(
        &games,
        ranked(RankOptions { only: vec!["b".into(), "a".into()], ..RankOptions::default() }),
        Provenance::default(),
    );
    assert_eq!((report.summary.games, report.summary.standings.len()), (10, 2));
    assert_eq!(report.summary.standing("a").unwrap().faults, 0);
    assert!(message(&report, "skipped-rows").contains("1 game of an agent against itself"));
}

#[test]
fn an_unknown_anchor_gets_the_nearest_name() {
    let games = play(&["mcts", "random"], 5, false);
    let options = RankOptions { anchor: Some("mtcs".into()), ..RankOptions::default() };
    let error = stats::rank(games.results(), &games.roster, &options).unwrap_err().to_string();
    assert!(error.starts_with("--anchor: unknown agent `mtcs`; did you mean `mcts`?"), "{error}");
}

#[test]
fn the_page_shows_each_agents_best_and_worst_game_and_the_forfeits() {
    let mut games = Games::default();
    for (deal, score) in (0..).zip([5.0, 9.0, 1.0, 4.0]) {
        games.solo(Some(deal), "a", score);
    }
    games.rows[3].end_by(End::Forfeit(Cause::Crash));
    let replays = ReportFolder::of(&report(&games), &recordings(&games)).replays();
    let labels: Vec<_> = replays.iter().map(|game| &game["label"]).collect();
    assert_eq!(
        labels,
        ["Best of a: 9 (game 1)", "Worst of a: 1 (game 2)", "a scored 4 (game 3, forfeit: crash)"]
    );
    assert!(replays.iter().all(|game| game["cut"] == true));
}

#[test]
fn the_page_stays_under_five_megabytes_with_a_thousand_agents_and_endless_games() {
    let names: Vec<_> = (0..1000)
        .map(|agent| format!("{agent:\"<200}.")[..196].to_owned() + &agent.to_string())
        .collect();
    let games = play(&names, 3, true);
    let report = report_as(&games, ReportOptions::default(), everything(&names));
    let page = page(&report, &recordings(&games));
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
    assert!(page.contains("Best of"));
}

#[cfg(feature = "charts")]
#[test]
fn a_new_report_removes_its_own_stale_charts_and_no_file_of_the_user() {
    let options = ReportOptions { style: sized(640, 480), ..ReportOptions::default() };
    let folder = ReportFolder::of(
        &report_as(&play(&["a", "b"], 5, true), options, everything(&["a", "b"])),
        &Recordings::default(),
    );
    let png = fs::read(folder.0.path().join("charts/sweep-1.png")).unwrap();
    assert_eq!(png[16..24], [640_u32.to_be_bytes(), 480_u32.to_be_bytes()].concat());
    for name in ["charts/mine.png", "charts/sweep-mine.svg", "charts/means.txt"] {
        fs::write(folder.0.path().join(name), "").unwrap();
    }
    let versus = report(&play(&["a", "b"], 5, false));
    versus
        .write(&crate::store::Folder::lock(folder.0.path()).unwrap(), &Recordings::default())
        .unwrap();
    let files = folder.files();
    let charts: Vec<_> = files.iter().filter_map(|file| file.strip_prefix("charts/")).collect();
    assert_eq!(
        charts.join(" "),
        "head-to-head.png head-to-head.svg means.txt mine.png ratings.png ratings.svg \
         seats.png seats.svg sweep-mine.svg"
    );
}

#[test]
fn a_larger_table_shows_places_and_seats_and_says_when_score_and_wins_disagree() {
    let mut games = Games::default();
    for deal in 0..40 {
        let shark = if deal % 4 == 0 { 50.0 } else { -1.0 };
        let mut seats = [("steady", 1.0), ("shark", shark), ("idle", f64::from(deal % 3))];
        for _ in 0..3 {
            seats.rotate_left(1);
            games.table(Some(deal), &seats).seats[0].score += 0.5;
        }
    }
    let by_wins = report(&games);
    let by_score = by_score(&games);
    assert_eq!(by_wins.summary.standings[2].agent, "shark");
    assert_eq!(by_score.summary.standings[0].agent, "shark");
    assert!(message(&by_wins, "rankings-disagree").contains("above shark by wins"));
    assert!(message(&by_score, "rankings-disagree").contains("shark is above"));
    for report in [&by_wins, &by_score] {
        let folder = ReportFolder::of(report, &Recordings::default());
        for text in [report.text(), folder.read("report.md"), folder.read("report.html")] {
            for part in ["Mean place", "3rd", "3 of 3", "Seat 1 of 3 has an advantage"] {
                assert!(text.contains(part), "no {part} in {text}");
            }
        }
    }
    let json = serde_json::to_value(by_score.summary()).unwrap();
    assert_eq!((&json["kind"], &json["rank_by"]), (&"versus".into(), &"score".into()));
    assert_eq!((&json["seats"], &json["standings"][0]["elo"]), (&3.into(), &Value::Null));
}

#[test]
fn advice_names_only_flags_that_apply() {
    let mut games = play(&["a", "b"], 30, false);
    games.rows.iter_mut().for_each(|row| row.trace = Some(Trace(1)));
    games.rows[0].end_by(End::Forfeit(Cause::Timeout));
    games.rows[1].end_by(End::Cap);
    for (provenance, applies) in [
        (Provenance::default(), true),
        (Provenance { imported: true, ..Provenance::default() }, false),
        (Provenance { refereed: true, ..Provenance::default() }, false),
    ] {
        let report = report_as(&games, ReportOptions::default(), provenance);
        for code in ["forfeits", "capped", "few-distinct-games"] {
            assert_eq!(message(&report, code).contains("--"), applies, "{code}");
        }
    }
}

#[test]
fn a_score_of_0_is_named_with_its_deals_and_can_count_as_a_forfeit() {
    let mut games = play(&["a", "b"], 12, true);
    games.rows[6].seats[0].score = 0.0;
    games.rows[14].seats[0].score = 0.0;
    let provenance = Provenance { refereed: true, ..Provenance::default() };
    let refereed = |scoring| report_as(&games, scored(scoring), provenance.clone());
    let costs = Scoring { lower_is_better: true, ..Scoring::default() };
    let named = "a scored 0 in 2 games (deals 3 and 7)";
    assert!(message(&refereed(Scoring::default()), "zero-score").starts_with(named));
    let unasked = provenance.rank_options(&scored(costs).rank);
    let error = stats::rank(games.results(), &games.roster, &unasked).unwrap_err().to_string();
    assert!([named, "--failure-score=0", "--zero-is-real"].iter().all(|part| error.contains(part)));
    assert!(refereed(Scoring { zero_is_real: true, ..costs }).summary.warnings.is_empty());
    let charged = refereed(Scoring { failure_score: Some(0.0), ..costs });
    let a = charged.summary.standing("a").unwrap();
    assert_eq!((a.faults, a.max), (2, charged.summary.standing("b").unwrap().max));
}

#[test]
fn a_best_game_that_can_not_be_played_again_gives_way_to_the_best_recorded_one() {
    let mut games = Games::default();
    for (deal, score) in (0..).zip([5.0, 3.0, 9.0, 3.0]) {
        games.solo(Some(deal), "a", score);
    }
    let mut recorded = recordings(&games);
    recorded.unrecorded = recorded.games.split_off(2);
    recorded.play_again = Some(&|_| false);
    let replays = ReportFolder::of(&report(&games), &recorded).replays();
    let labels: Vec<_> = replays.iter().map(|game| &game["label"]).collect();
    assert_eq!(labels, ["Best recorded game of a: 5 (game 0)", "Worst of a: 3 (game 1)"]);
}

#[test]
fn the_forfeit_warning_names_the_worst_crashers_first() {
    let mut games = Games::default();
    for (crashes, name) in (1..).zip(["a", "b", "c", "d", "e", "f", "g"]) {
        for deal in 0..crashes {
            games
                .solo(Some(deal), name, 100.0 / f64::from(crashes))
                .end_by(End::Forfeit(Cause::Crash));
        }
    }
    let report = report(&games);
    assert!(message(&report, "forfeits").starts_with("g forfeited 7 of 7 games (crash: 7), f "));
}

#[test]
fn a_larger_table_has_charts_of_its_places_and_seats_and_by_score_of_its_leads() {
    let mut games = Games::default();
    for deal in 0..10 {
        let mut seats = [("a", 6.0), ("b", 2.0), ("c", 0.0)];
        for _ in 0..3 {
            seats.rotate_left(1);
            games.table(Some(deal), &seats).seats[0].score += 3.0;
        }
    }
    let report = by_score(&games);
    let charts = charts::standings::charts(&report);
    let csv = |name: &str| charts.iter().find(|chart| chart.name == name).unwrap().csv();
    assert!(csv("head-to-head").contains("\n1,a,,4,6\n2,b,-4,,2\n"));
    assert!(csv("places").starts_with("rank,agent,1st,2nd,3rd\n1,a,1,0,0\n2,b,0,0.66"));
    assert!(
        csv("seats").contains("\n,Seat 1 of 3,5.66")
            && csv("seats").contains("\n,Seat 3 of 3,2.66")
    );
}

#[test]
fn names_stay_text_in_latex() {
    let games = play(&["a_b & 50%", r"\input{x}", "[x]^~"], 3, false);
    let tex = render::latex::tables(&standings::page::document(&report(&games)));
    for cell in [
        r"& a\_b \& 50\% &",
        r"& \textbackslash{}input\{x\} &",
        r"& {[}x]\textasciicircum{}\textasciitilde{} &",
        "\\toprule\n\\# & Agent & Elo & 95\\% interval",
    ] {
        assert!(tex.contains(cell), "no {cell} in {tex}");
    }
}

#[test]
fn a_played_ladder_of_checkpoints_is_a_curve_in_the_summary() {
    for (solo, numbered) in [(true, true), (false, true), (true, false)] {
        let games = play(&["random", "early", "late"], 40, solo);
        let point = |(agent, step): (&str, f64)| SweepPoint {
            agent: agent.into(),
            label: step.to_string(),
            value: numbered.then_some(step),
        };
        let summary = |option: &str| {
            let points = [("early", 100.0), ("late", 500.0)].map(point).into();
            let sweeps = vec![SweepCurve { name: "net".into(), option: option.into(), points }];
            report_as(
                &games,
                ReportOptions::default(),
                Provenance { sweeps, ..Provenance::default() },
            )
            .summary
        };
        assert!(summary("depth").curves.is_empty());
        let summary = summary("step");
        let steps: Vec<_> = summary.curves.iter().map(|point| point.step).collect();
        assert_eq!(steps, if numbered { [100.0, 500.0] } else { [1.0, 2.0] });
        for (point, agent) in summary.curves.iter().zip(["early", "late"]) {
            let own = summary.standing(agent).unwrap();
            let share = (own.wins as f64 + own.draws as f64 / 2.0) / own.games as f64;
            let mean = own.mean.unwrap_or(share);
            assert!(point.agent == "net" && (point.mean - mean).abs() < 0.005, "{point:?}");
            assert!(point.low.unwrap() < mean && mean < point.high.unwrap(), "{point:?}");
        }
    }
}
