//! The seven laws that every ranking and verdict obeys, over every objective and every outlet.
//!
//! `games::OBJECTIVES` and `outlets::OUTLETS` are the two sides of the table. The rates at which
//! intervals and verdicts err are measured in the library's own `simulation` modules.

mod cases;
mod floors;
mod games;
mod outlets;

use serde_json::Value;
use topseed::Rng;

use self::games::{Failure, Games, OBJECTIVES, Objective};
use self::outlets::{FIXED_SUITE, OUTLETS, Outlet, Story, width, with_file};

const DEALS: u32 = 12;

/// `a` is clearly better than `b`. Three seats need a third agent.
fn a_over_b(objective: Objective, seed: u64) -> Games {
    let agents = [("a", 14.0), ("b", 0.0), ("c", 5.0)];
    Games::even(objective, &agents[..objective.sides.max(2)], DEALS, seed)
}

fn each_objective() -> impl Iterator<Item = (Objective, u64)> {
    OBJECTIVES.into_iter().zip(1..)
}

fn outlets(games: &Games) -> impl Iterator<Item = &'static Outlet> {
    OUTLETS.iter().filter(|outlet| outlet.takes(games))
}

fn readers() -> impl Iterator<Item = &'static Outlet> {
    OUTLETS.iter().filter(|outlet| outlet.reads)
}

fn summary(games: &Games) -> Value {
    with_file(games.csv(None))
        .topseed(&format!("report r.csv {} --json", games.flags()))
        .exits(0)
        .json()
}

#[test]
fn law_1_every_outlet_tells_one_story() {
    for (objective, seed) in each_objective() {
        let games = a_over_b(objective, seed);
        let lead = (OUTLETS[0].tell)(&games).lead.unwrap();
        for outlet in outlets(&games) {
            let story = (outlet.tell)(&games);
            let case = format!("{}, {}: {story:?}", objective.name, outlet.name);
            assert!(
                story.lead > Some(0.0) && !story.is_behind && story.row.unwrap_or(0) == 0,
                "{case}"
            );
            if outlet.has_the_lead_of_a_report(objective) {
                assert!((story.lead.unwrap() - lead).abs() < 1e-6, "{case} for {lead}");
            }
        }
    }
}

#[test]
fn law_1_every_file_of_a_report_has_the_same_order() {
    for (objective, seed) in each_objective() {
        let agents = [("worst", 0.0), ("best", 24.0), ("middle", 12.0)];
        let games = Games::even(objective, &agents, 2 * DEALS, seed);
        let scratch = with_file(games.csv(None));
        let arguments = format!("report r.csv {} --out out --formats none", games.flags());
        let printed = scratch.topseed(&arguments).exits(0).prints("best is ahead of middle").stdout;
        let files = ["summary.json", "standings.csv", "standings.tex", "report.md"];
        for text in files.map(|name| scratch.read(&format!("out/{name}"))).iter().chain([&printed])
        {
            let places = ["best", "middle", "worst"].map(|agent| text.find(agent).unwrap());
            assert!(places.is_sorted(), "{}: {text}", objective.name);
        }
    }
}

/// `a` is level with `b` when they meet, but far worse than `b` against the others.
#[test]
fn law_1_a_check_of_two_among_many_gives_the_standings_and_passes_nothing_against_them() {
    for (objective, seed) in
        each_objective().filter(|(objective, _)| objective.sides == 2 && objective.name != "nash")
    {
        let mut games =
            Games::even(objective, &["a", "b", "c", "d"].map(|agent| (agent, 0.0)), 100, seed);
        for game in
            games.list.iter_mut().filter(|game| game.sides.iter().any(|side| side.agent > "b"))
        {
            game.sides
                .iter_mut()
                .filter(|side| side.agent == "b")
                .for_each(|side| side.score += 25.0);
        }
        let lead = (OUTLETS[0].tell)(&games).lead.unwrap();
        let scratch = with_file(games.csv(None));
        let check =
            format!("check --results r.csv --candidate a --baseline b {} --json", games.flags());
        let check =
            check + if objective.name == "score" { " --tolerance 12" } else { " --tolerance 100" };
        let verdict = scratch.topseed(&check).exits(3).json();
        let notices = verdict["checks"][0]["notices"].as_array().unwrap();
        assert_eq!(notices[0]["code"], "behind-in-standings");
        let figure = notices.iter().find(|notice| notice["code"] == "other-games").unwrap();
        let words = figure["message"].as_str().unwrap().split(' ');
        let said: f64 = words.filter_map(|word| word.parse().ok()).next().unwrap();
        assert!((said / lead - 1.0).abs() < 0.01, "{figure} for {lead}");
        let others = ["seat1!=c", "seat1!=d", "seat2!=c", "seat2!=d"].join(" --where ");
        scratch.topseed(&format!("{check} --where {others}")).exits(0);
    }
}

#[test]
fn law_2_forfeiting_the_best_game_of_a_task_lifts_no_other() {
    let mean = |end: &str| {
        let mut rows =
            format!("agent,task,deal,score,end,fault\na,x,9,900,{end}\nb,x,9,10,over,\n");
        for (task, deal) in
            ["x", "y"].into_iter().flat_map(|task| (0..9).map(move |deal| (task, deal)))
        {
            rows += &format!("a,{task},{deal},{},over,\nb,{task},{deal},{deal},over,\n", 5 + deal);
        }
        with_file(rows).topseed("report r.csv --json").exits(0).json()["standings"][0]["mean"]
            .as_f64()
    };
    assert_eq!(mean("forfeit,crash"), mean("over,"));
}

/// `a` is far ahead on x, but its best game there is so good that x counts for little. `b` leads on y.
#[test]
fn law_2_losing_the_score_that_set_a_range_wins_no_rank() {
    let standing = |column: &str, flags: &str, best: &str| {
        let mut rows = format!("agent,task,{column},score,end,fault\na,x,0,{best}\n");
        let [good, bad] = if flags.contains("lower") { [1000, 1100] } else { [1100, 1000] };
        for deal in 0..30 {
            let own = format!("a,x,{deal},{},over,\n", good + deal);
            rows += if deal > 0 { &own } else { "" };
            rows += &format!("b,x,{deal},{},over,\n", bad + deal);
            let (near, luck) = ((good + bad) / 2, 10 * deal);
            rows +=
                &format!("a,y,{deal},{},over,\nb,y,{deal},{},over,\n", near + luck, good + luck);
        }
        let scratch = with_file(rows);
        scratch.write("scales.csv", "task,low,high\nx,1000,1130\ny,0,9000");
        let summary = scratch.topseed(&format!("report r.csv {flags} --json")).exits(0).json();
        let mut standings = summary["standings"].as_array().unwrap().iter();
        let rank = standings.find(|own| own["agent"] == "a").unwrap()["rank"].as_u64();
        (rank, summary["pairs"][0]["p_holm"].is_number())
    };
    for (flags, best, failures) in [
        ("--failure-score=0", "90000,over,", ["NaN,over,", "0,over,", "0,forfeit,crash"]),
        ("--lower-is-better", "1,over,", ["NaN,over,", "1,cap,", "1,forfeit,crash"]),
    ] {
        assert_eq!(standing("deal", flags, best), (Some(2), true), "{flags}");
        for failure in failures {
            assert_eq!(standing("deal", flags, failure), (Some(2), false), "{flags} {failure}");
            assert!(standing("run", flags, failure).0 >= standing("run", flags, best).0);
        }
    }
    assert_eq!(standing("deal", "--normalize scales.csv", "NaN,over,").0, Some(1));
}

#[test]
fn law_2_failing_never_pays() {
    for (objective, seed) in each_objective() {
        // Just behind its rival, so that a small gain would change its place.
        let agents = [("a", 0.0), ("b", 3.0), ("c", 1.0)];
        let games = Games::even(objective, &agents[..objective.sides.max(2)], DEALS, seed);
        let mut failures = vec![Failure::Crash];
        if objective.sides == 1 {
            failures.extend([Failure::WrongAnswer, Failure::NotANumber, Failure::Capped]);
        }
        for outlet in outlets(&games) {
            let before = (outlet.tell)(&games);
            for (&failure, first) in failures.iter().zip(0..) {
                let failing = games.clone().failing(failure, first);
                if !outlet.takes(&failing) {
                    continue;
                }
                let after = (outlet.tell)(&failing);
                let case = format!(
                    "{}, {}, {failure:?}: {before:?} to {after:?}",
                    objective.name, outlet.name
                );
                assert!(after.row >= before.row && after.is_ahead <= before.is_ahead, "{case}");
                let has_fixed_units = outlet.is_exact || outlet.name == FIXED_SUITE;
                assert!(!has_fixed_units || after.lead <= before.lead, "{case}");
            }
        }
    }
}

/// Two copies of one agent, of which `a` gets the easy deals, the first seat or the weak opponent.
fn favoured_twin(objective: Objective, seed: u64) -> Games {
    let agents = [("a", 0.0), ("b", 0.0), ("weak", -12.0)];
    let mut rng = Rng::new(seed);
    Games::even(objective, &agents, 60, seed).only(|game| {
        let seat = |agent| game.sides.iter().position(|side| side.agent == agent);
        let is_easy = (game.deal < 30) == objective.are_costs;
        let is_favour = match (seat("a"), seat("b")) {
            (Some(_), None) if objective.sides == 1 => is_easy,
            (None, Some(_)) => objective.sides == 1 && !is_easy,
            (Some(own), Some(_)) => own == 0,
            _ => true,
        };
        is_favour || rng.fraction() < 0.3
    })
}

#[test]
fn law_3_the_schedule_is_not_strength() {
    let mut stories = Vec::new();
    for (objective, seed) in each_objective() {
        for seed in [seed, seed + 10, seed + 20] {
            let games = favoured_twin(objective, seed);
            let rankings = readers().filter(|outlet| !outlet.judges());
            stories.extend(
                rankings.map(|outlet| (objective.name, outlet.name, (outlet.tell)(&games))),
            );
        }
    }
    // The outlets share their games, so 18 sets of games have 2 or fewer such errors 94 times in 100.
    let all = stories.len();
    stories.retain(|(.., story)| story.is_ahead || story.is_behind);
    assert!(stories.len() <= all / 9, "{stories:#?}");
}

#[test]
fn law_3_a_favoured_twin_shows_no_gain_and_the_other_does_not_fail() {
    let mut errors = Vec::new();
    for (objective, seed) in each_objective() {
        let scratch = with_file(favoured_twin(objective, seed).csv(None));
        let flags = favoured_twin(objective, seed).flags();
        let margin = if objective.sides == 1 || flags.contains("score") { "3%" } else { "100" };
        for (question, wrong) in
            [("a --baseline b --bounds=0,", 0), ("b --baseline a --tolerance ", 1)]
        {
            let outcome = scratch
                .topseed(&format!("check --results r.csv {flags} --candidate {question}{margin}"));
            assert_ne!(outcome.code, Some(2), "{}", outcome.stderr);
            errors.extend((outcome.code == Some(wrong)).then_some(outcome.stdout));
        }
    }
    assert!(errors.len() <= 1, "{errors:#?}");
}

#[test]
fn law_3_an_agent_that_is_better_on_every_shared_deal_ranks_higher() {
    for (objective, seed) in each_objective().filter(|(objective, _)| objective.sides == 1) {
        let games = Games::even(objective, &[("a", 31.0), ("b", 0.0), ("c", 9.0)], 60, seed);
        let games = games
            .only(|game| game.sides[0].agent != "a" || (game.deal < 20) != objective.are_costs);
        for outlet in readers() {
            let story = (outlet.tell)(&games);
            assert!(story.lead > Some(0.0), "{}, {}: {story:?}", objective.name, outlet.name);
        }
    }
}

#[test]
fn law_4_copies_are_not_evidence() {
    for (objective, seed) in each_objective() {
        let games = a_over_b(objective, seed);
        let copies = Games { list: [&games.list[..]; 3].concat(), ..games.clone() };
        for outlet in readers() {
            let [once, thrice] = [&games, &copies].map(|games| (outlet.tell)(games).width.unwrap());
            assert!(
                thrice >= once * (1.0 - 1e-9),
                "{}, {}: {once} to {thrice}",
                objective.name,
                outlet.name
            );
        }
    }
}

#[test]
fn law_5_labels_do_not_matter() {
    let cases = each_objective().flat_map(|case| [(case, false), (case, true)]);
    for ((objective, seed), is_history) in cases {
        let games = a_over_b(objective, seed).failing(Failure::Crash, 1);
        // A history gets one failure, since it takes no mean that rests on many.
        let games =
            games.changed(|deal, side| _ = side.failure.take_if(|_| is_history && deal > 1));
        let rename = |_, side: &mut games::Side| {
            side.agent = if side.agent == "a" { "z" } else { side.agent }
        };
        let mut renamed = Games { agent: "z", ..games.clone() }.changed(rename);
        renamed.list.reverse();
        let opposite = Objective { are_costs: !objective.are_costs, ..objective };
        let negated =
            Games { objective: opposite, ..games.clone() }.changed(|_, side| side.score *= -1.0);
        // A share of a negative best is no share.
        let variants = [Some(renamed), (objective.name != "share").then_some(negated)];
        let outlets = outlets(&games).filter(|outlet| outlet.is_exact || outlet.reads);
        for outlet in outlets.filter(|outlet| (outlet.name == "history") == is_history) {
            let told = (outlet.tell)(&games);
            for variant in variants.iter().flatten() {
                let Story { lead, row, is_ahead, is_behind, .. } = (outlet.tell)(variant);
                let case = format!(
                    "{}, {}: {told:?} for {:?}",
                    objective.name, outlet.name, variant.objective
                );
                assert_eq!(
                    (row, is_ahead, is_behind),
                    (told.row, told.is_ahead, told.is_behind),
                    "{case}"
                );
                assert!((lead.unwrap() - told.lead.unwrap()).abs() < 1e-6, "{case}: {lead:?}");
            }
        }
    }
}

#[test]
fn law_6_no_interval_has_zero_width() {
    for (objective, seed) in each_objective() {
        let games = a_over_b(objective, seed).changed(|_, side| side.score = 50.0);
        for outlet in outlets(&games) {
            let story = (outlet.tell)(&games);
            assert!(
                story.width.is_none_or(|width| width > 1e-3),
                "{}, {}: {story:?}",
                objective.name,
                outlet.name
            );
        }
        for standing in summary(&games)["standings"].as_array().unwrap() {
            assert!(width(standing).unwrap() > 1e-3, "{}: {standing}", objective.name);
        }
    }
}

#[test]
fn law_6_a_tie_letter_comes_from_a_test() {
    for (objective, seed) in each_objective() {
        let agents = [("a", 0.0), ("b", 1.0), ("c", 0.0), ("once", 0.0)];
        let games = Games::even(objective, &agents, DEALS, seed).only(|game| {
            let has = |agent| game.sides.iter().any(|side| side.agent == agent);
            if has("once") { game.deal == 0 } else { !has("a") || game.deal % 2 == 0 }
        });
        let summary = summary(&games);
        let standings = summary["standings"].as_array().unwrap();
        let letters = |agent: &Value| {
            standings.iter().find(|own| own["agent"] == *agent).unwrap()["ties"].as_str().unwrap()
        };
        let mut tied = summary["pairs"].as_array().unwrap().clone();
        tied.retain(|pair| {
            letters(&pair["a"]).chars().any(|letter| letters(&pair["b"]).contains(letter))
        });
        assert!(!tied.is_empty(), "{}", objective.name);
        assert!(
            tied.iter().all(|pair| pair["p_holm"].as_f64() >= Some(0.05)),
            "{}: {tied:?}",
            objective.name
        );
    }
}

#[test]
fn law_6_no_sentence_puts_an_agent_ahead_of_one_that_clearly_beat_it() {
    for (objective, seed) in each_objective().filter(|(objective, _)| objective.sides == 2) {
        let agents = [("a", 20.0), ("b", 0.0), ("c", 0.0), ("d", 0.0), ("e", 0.0)];
        let mut games = Games::even(objective, &agents, 40, seed);
        for game in &mut games.list {
            if game.sides.iter().all(|side| ["a", "b"].contains(&side.agent)) {
                game.sides
                    .iter_mut()
                    .filter(|side| side.agent == "b")
                    .for_each(|side| side.score += 30.0);
            }
        }
        let summary = summary(&games);
        assert_eq!(summary["standings"][0]["agent"], "a");
        let findings = summary["findings"].to_string();
        assert!(
            !findings.contains("a is ahead of b") && !findings.contains("a is ahead of every"),
            "{findings}"
        );
    }
}

/// The flags in a message, each with its value if `=` joins it on.
fn flags_in(message: &str) -> Vec<&str> {
    let words = message.split_whitespace().map(|word| word.trim_end_matches([',', '.', ';']));
    words.filter(|word| word.starts_with("--")).collect()
}

#[test]
fn law_7_a_suggested_flag_is_accepted_and_settles_its_doubt() {
    let zero = |deal, side: &mut games::Side| side.score = if deal == 3 { 0.0 } else { side.score };
    let zero_cost = a_over_b(OBJECTIVES[1], 1).changed(zero);
    let always_first = |objective| a_over_b(objective, 1).only(|game| game.sides[0].agent == "b");
    let always_first = [OBJECTIVES[3], OBJECTIVES[4]].map(|objective| {
        let mut games = always_first(objective);
        games.list[0].sides[0].score = 500.0;
        games
    });
    for games in always_first.iter().chain([&zero_cost]) {
        for command in ["report r.csv", "check --results r.csv --candidate a --baseline b"] {
            let scratch = with_file(games.csv(None));
            let doubt = |flag: &str| {
                let outcome = scratch.topseed(&format!("{command} {} {flag}", games.flags()));
                assert!(flag.is_empty() || outcome.code != Some(2), "{flag}: {}", outcome.stderr);
                let text = outcome.stdout + &outcome.stderr;
                let doubts = text.lines().filter(|line| {
                    line.contains("--seats-alike") || line.contains("--zero-is-real")
                });
                doubts.collect::<String>()
            };
            let message = doubt("");
            assert!(!message.is_empty(), "{command}: {}", games.objective.name);
            for flag in flags_in(&message) {
                assert_eq!(doubt(flag), "", "{command} {flag}");
            }
        }
    }
}

#[test]
fn law_7_the_suggested_games_separate_agents_whose_gap_is_real() {
    let mut advised = 0;
    for (objective, seed) in each_objective().filter(|(objective, _)| objective.sides < 3) {
        let games = Games::even(objective, &[("a", 3.0), ("b", 0.0)], DEALS, seed);
        let findings = summary(&games)["findings"].to_string();
        let Some((before, _)) = findings.split_once(" more games each") else { continue };
        let more: usize = before.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap();
        // The further games go as these did, on new deals.
        let rounds = 1 + more.div_ceil(DEALS as usize * objective.sides) as u32;
        let mut grown = Games { list: Vec::new(), ..games.clone() };
        for round in 0..rounds {
            let again = games.list.iter().cloned();
            grown
                .list
                .extend(again.map(|game| games::Game { deal: game.deal + round * DEALS, ..game }));
        }
        let story = (OUTLETS[0].tell)(&grown);
        assert!(
            story.is_ahead || story.is_behind,
            "{}: {more} more gave {story:?}",
            objective.name
        );
        advised += 1;
    }
    assert!(advised >= 2, "only {advised} reports gave advice");
}

#[test]
fn law_7_the_suggested_games_settle_a_check() {
    for (objective, seed) in each_objective() {
        let games = a_over_b(objective, seed);
        let check = |games: &Games| {
            let command = format!(
                "check --results r.csv --candidate a --baseline b {} --json",
                games.flags()
            );
            with_file(games.csv(None)).topseed(&command).json()["checks"][0].take()
        };
        let open = check(&games);
        let [played, more] = ["games", "more_games"].map(|key| open[key].as_u64().unwrap() as u32);
        // The further games go as these did, on new deals.
        let again = |round| {
            games
                .list
                .iter()
                .cloned()
                .map(move |game| games::Game { deal: game.deal + round * DEALS, ..game })
        };
        let list = (0..=more.div_ceil(played)).flat_map(again).collect();
        assert_eq!(
            check(&Games { list, ..games.clone() })["verdict"],
            "pass",
            "{}: {open}",
            objective.name
        );
    }
}
