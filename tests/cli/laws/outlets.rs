//! Each way in which topseed says how one agent does against another.

use serde_json::Value;

use super::games::{Failure, Game, Games, Objective, Side};
use crate::mock::referee;
use crate::support::{Outcome, Scratch};

/// What an outlet says of the agent against its rival.
#[derive(Clone, Debug, Default)]
pub struct Story {
    /// Positive if the agent is ahead, also by cost.
    pub lead: Option<f64>,
    /// Of the lead's interval.
    pub width: Option<f64>,
    /// Whether it is shown to be ahead, or passes.
    pub is_ahead: bool,
    /// Whether it is shown to be behind, or fails.
    pub is_behind: bool,
    /// Its place in the table, from 0.
    pub row: Option<usize>,
}

/// A new outlet joins [`OUTLETS`].
pub struct Outlet {
    pub name: &'static str,
    /// Whether it reads a file. Otherwise it plays the games, on a schedule of its own.
    pub reads: bool,
    /// Whether its lead is of exactly these games, in the objective's units.
    pub is_exact: bool,
    pub tell: fn(&Games) -> Story,
}

const STORED_CHECK: &str = "check against a stored run";
const FEATURE_SLICE: &str = "slice by a feature of the inputs";
pub const FIXED_SUITE: &str = "suite on a fixed scale";

pub const OUTLETS: [Outlet; 15] = [
    Outlet { name: "report", reads: true, is_exact: true, tell: report },
    Outlet { name: "slice", reads: true, is_exact: true, tell: slice },
    Outlet { name: "suite", reads: true, is_exact: false, tell: suite },
    Outlet { name: FIXED_SUITE, reads: true, is_exact: false, tell: suite_on_a_fixed_scale },
    Outlet { name: "check of a file", reads: true, is_exact: true, tell: check_of_file },
    Outlet { name: "run", reads: false, is_exact: true, tell: run },
    Outlet { name: "history", reads: false, is_exact: true, tell: history },
    Outlet { name: "league", reads: false, is_exact: false, tell: league },
    Outlet { name: FEATURE_SLICE, reads: false, is_exact: true, tell: slice_by_feature },
    Outlet { name: "tuning", reads: false, is_exact: false, tell: tuning },
    Outlet { name: "live check", reads: false, is_exact: false, tell: live_check },
    Outlet { name: "check of a run", reads: false, is_exact: true, tell: check_of_run },
    Outlet { name: STORED_CHECK, reads: false, is_exact: true, tell: stored_check },
    Outlet { name: "check of a commit", reads: false, is_exact: false, tell: check_of_commit },
    Outlet { name: "check by bisection", reads: false, is_exact: false, tell: bisection },
];

impl Outlet {
    /// The mock referee's table has no game with an agent in two seats, no NaN and no cap.
    pub fn takes(&self, games: &Games) -> bool {
        let failures = [None, Some(Failure::Crash), Some(Failure::WrongAnswer)];
        // With opponents, a stored run has other games than those of the two against each other.
        let most_sides = if self.name == STORED_CHECK { 1 } else { 2 };
        self.reads
            || games.objective.sides <= most_sides
                && games.sides().all(|side| failures.contains(&side.failure))
    }

    /// Whether its lead is the report's of these games. At a larger table, a check looks only at the
    /// two agents that it compares. Checks and histories give Elo in place of Nash averages.
    pub fn has_the_lead_of_a_report(&self, Objective { sides, name, .. }: Objective) -> bool {
        let gives_elo = self.judges() || self.name == "history";
        self.is_exact && !(self.judges() && sides > 2 || gives_elo && name == "nash")
    }

    /// Whether it gives a verdict, and not a ranking.
    pub fn judges(&self) -> bool {
        self.name.contains("check")
    }
}

pub fn with_file(text: String) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("r.csv", text);
    scratch
}

fn report(games: &Games) -> Story {
    let summary =
        with_file(games.csv(None)).topseed(&format!("report r.csv {} --json", games.flags()));
    of_ranking(&summary.exits(0).json(), games)
}

/// The games are one slice, beside another in which the rival is far ahead.
fn slice(games: &Games) -> Story {
    let mut all =
        Games::even(games.objective, &[(games.agent, 0.0), (games.rival, 40.0), ("x", 0.0)], 4, 0);
    all.list.iter_mut().for_each(|game| game.deal += 1000);
    all.list.extend(games.list.iter().cloned());
    let size = |deal: u32| if deal < 1000 { "large" } else { "small" }.to_owned();
    let scratch = with_file(all.csv(Some(("size", &size))));
    let summary = scratch.topseed(&format!("report r.csv {} --by size --json", games.flags()));
    of_ranking(&summary.exits(0).json()["slices"][0], games)
}

/// The same as a run, whose input files have a 1 for these games and a 2 for the others.
fn slice_by_feature(games: &Games) -> Story {
    let agents = Vec::from_iter(
        games.agents().into_iter().map(|agent| (agent, 40.0 * f64::from(agent == games.rival))),
    );
    let mut all = Games::even(games.objective, &agents, 4, 0);
    all.list.iter_mut().for_each(|game| game.deal += games.deals());
    all.list.extend(games.list.iter().cloned());
    let (scratch, referee) = with_referee(&all);
    for deal in 0..all.deals() {
        scratch.write(&format!("in/{deal}"), if deal < games.deals() { "1" } else { "2" });
    }
    play_in(&scratch, &referee, &all, "--input in/{deal} --features N");
    let summary = scratch.topseed("report out --by N --formats none --json");
    of_ranking(&summary.exits(0).json()["slices"][0], games)
}

fn suite(games: &Games) -> Story {
    suite_with(games, "")
}

fn suite_on_a_fixed_scale(games: &Games) -> Story {
    suite_with(games, "--normalize scales.csv")
}

/// Odd and even deals are two tasks.
fn suite_with(games: &Games, flags: &str) -> Story {
    let task = |deal: u32| ["cave", "maze"][deal as usize % 2].to_owned();
    let scratch = with_file(games.csv(Some(("task", &task))));
    scratch.write("scales.csv", "task,low,high\ncave,0,1\nmaze,0,2");
    let summary =
        scratch.topseed(&format!("report r.csv {} {flags} --json", games.flags())).exits(0).json();
    let [own, other] =
        [games.agent, games.rival].map(|agent| &summary["standings"][row(&summary, agent)]);
    let lead = own["mean"].as_f64().zip(other["mean"].as_f64()).map(|(own, other)| own - other);
    let letters = |standing: &Value| standing["ties"].as_str().unwrap().to_owned();
    let is_tied = letters(own).chars().any(|letter| letters(other).contains(letter));
    let is_tested = own["low"].is_number() && other["low"].is_number();
    Story {
        lead,
        width: width(own),
        is_ahead: is_tested && !is_tied && lead > Some(0.0),
        is_behind: is_tested && !is_tied && lead < Some(0.0),
        row: Some(row(&summary, games.agent)),
    }
}

fn check_of_file(games: &Games) -> Story {
    check_results(&with_file(games.csv(None)), "r.csv", games)
}

fn check_results(scratch: &Scratch, path: &str, games: &Games) -> Story {
    let tolerance = tolerance(games);
    let roles = format!("--candidate {} --baseline {}", games.agent, games.rival);
    of_check(
        &scratch.topseed(&format!(
            "check --results {path} {roles} {tolerance} {} --json",
            games.flags()
        )),
        games,
    )
}

fn run(games: &Games) -> Story {
    of_ranking(&play(games, "").1, games)
}

fn history(games: &Games) -> Story {
    let entries = play(games, "--history h.csv --label v1").0.rows("h.csv");
    let estimate = |agent: &str| {
        let entry = entries.iter().find(|entry| entry["agent"] == agent)?;
        entry["estimate"].parse::<f64>().ok()
    };
    let gap = estimate(games.agent).zip(estimate(games.rival)).map(|(own, other)| own - other);
    Story { lead: gap.map(|gap| sign(games) * gap), ..Story::default() }
}

fn league(games: &Games) -> Story {
    of_ranking(&play(games, &format!("--budget {}", games.list.len())).1, games)
}

/// The rival is the start, and the agent is the only other value. Twins draw.
fn tuning(games: &Games) -> Story {
    let agent = games.agent;
    let mut values =
        games.clone().changed(|_, side| side.agent = if side.agent == agent { "1" } else { "0" });
    for (deal, agent) in (0..games.deals()).flat_map(|deal| [(deal, "0"), (deal, "1")]) {
        let twins = vec![Side { agent, score: 100.0, failure: None }; 2];
        values.list.extend((games.objective.sides == 2).then_some(Game { deal, sides: twins }));
    }
    let (scratch, referee) = with_referee(&values);
    let range = "n = { min = 0, max = 1, start = 0 }";
    scratch.write(
        "t.toml",
        format!("[agents]\nm = {{ kind = 'exec', command = 'p {{n}}', params = {{ {range} }} }}"),
    );
    let tune = format!("tune t.toml {referee} --agent m --budget {} --json", 5 * games.deals());
    let gain = scratch.topseed(&tune).exits(0).json();
    Story {
        lead: gain["difference"].as_f64().or(gain["low"].as_f64()),
        width: width(&gain),
        is_ahead: gain["improved"] == true,
        is_behind: gain["high"].as_f64().is_some_and(|high| high < 0.0),
        row: None,
    }
}

fn live_check(games: &Games) -> Story {
    let (scratch, referee) = with_referee(games);
    let tolerance = tolerance(games);
    let roles = format!("--candidate {} --baseline {}", spec(games.agent), spec(games.rival));
    let limit = 2 * games.deals();
    of_check(
        &scratch
            .topseed(&format!("check {referee} {roles} {tolerance} --max-games {limit} --json")),
        games,
    )
}

/// The rival is the stored version of the agent.
fn stored_check(games: &Games) -> Story {
    let (scratch, referee) = with_referee(games);
    let command = |agent: &str| {
        let (deals, tolerance) = (games.deals(), tolerance(games));
        format!(
            "check {referee} --agent 'mine=exec:p {agent}' --games {deals} {tolerance} --against base --forfeits count"
        )
    };
    scratch.topseed(&format!("{} --update", command(games.rival))).exits(0);
    of_check(&scratch.topseed(&format!("{} --json", command(games.agent))), games)
}

/// A repository in which the rival is the agent's commit before, and the flags that compare the two.
fn with_commits(games: &Games) -> (Scratch, String) {
    let (scratch, referee) = with_referee(games);
    let [old, new] =
        [games.rival, games.agent].map(|agent| format!("[agents]\nmine = 'exec:p {agent}'"));
    scratch.commit_versions("c.toml", &[&old, &new]);
    let (limit, tolerance) = (2 * games.deals(), tolerance(games));
    (scratch, format!("{referee} {tolerance} --max-games {limit} --json"))
}

fn check_of_commit(games: &Games) -> Story {
    let (scratch, flags) = with_commits(games);
    let roles = "--candidate mine --baseline mine@main~1";
    of_check(&scratch.topseed(&format!("check c.toml {roles} {flags}")), games)
}

fn bisection(games: &Games) -> Story {
    let (scratch, flags) = with_commits(games);
    let outcome = scratch.topseed(&format!("bisect c.toml --agent mine main~1..main {flags}"));
    of_verdict(&outcome, &outcome.json(), games)
}

fn check_of_run(games: &Games) -> Story {
    check_results(&play(games, "").0, "out", games)
}

/// A percentage of a negative mean would be refused.
fn tolerance(games: &Games) -> &'static str {
    let Objective { sides, flags, .. } = games.objective;
    if sides == 1 && flags.is_empty() || flags.contains("score") { "--tolerance 2" } else { "" }
}

fn spec(agent: &str) -> String {
    format!("'{agent}=exec:p {agent}'")
}

/// A folder with the games as a referee's table, and the flags that play them.
fn with_referee(games: &Games) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("table.txt", games.table());
    let (seats, teams) = match (games.objective.sides, games.objective.has_teams) {
        (1, false) => ("agent={agent}", ""),
        (1, true) => ("first={first} second={second}", "--teams 0,1"),
        (_, false) => ("first={first} second={second}", ""),
        (_, true) => {
            ("first={seat1} second={seat2} third={seat3} fourth={seat4}", "--teams 0,2/1,3")
        }
    };
    let command =
        referee(&format!("{seats} deal={{deal}} table=table.txt deals={}", games.deals()));
    (scratch, format!(r#"--referee "{command}" {teams} {}"#, games.flags()))
}

fn play(games: &Games, flags: &str) -> (Scratch, Value) {
    let (scratch, referee) = with_referee(games);
    let summary = play_in(&scratch, &referee, games, flags);
    (scratch, summary)
}

fn play_in(scratch: &Scratch, referee: &str, games: &Games, flags: &str) -> Value {
    let agents: String =
        games.agents().iter().map(|agent| format!(" --agent {}", spec(agent))).collect();
    let each = games.deals() as usize * games.objective.sides;
    let each = if flags.contains("--budget") { String::new() } else { format!("--games {each}") };
    let arguments = format!("run {referee}{agents} {each} {flags} --out out --formats none --json");
    scratch.topseed(&arguments).exits(0).json()
}

/// Turns a difference of means or ratings into a lead.
fn sign(games: &Games) -> f64 {
    let is_by_cost = games.objective.are_costs
        && (games.objective.sides == 1) != games.objective.flags.contains("score")
        && !games.objective.flags.contains("relative");
    if is_by_cost { -1.0 } else { 1.0 }
}

fn row(summary: &Value, agent: &str) -> usize {
    summary["standings"].as_array().unwrap().iter().position(|own| own["agent"] == agent).unwrap()
}

pub fn width(figure: &Value) -> Option<f64> {
    Some(figure["high"].as_f64()? - figure["low"].as_f64()?)
}

fn of_ranking(summary: &Value, games: &Games) -> Story {
    let [own, other] = [games.agent, games.rival].map(|agent| row(summary, agent));
    let figure = |row: usize| {
        let standing = &summary["standings"][row];
        let key = if games.objective.name == "nash" { "nash" } else { "elo" };
        standing["mean"].as_f64().or(standing[key].as_f64())
    };
    let lead = figure(own).zip(figure(other)).map(|(own, other)| sign(games) * (own - other));
    let names = [games.agent, games.rival].map(Value::from);
    let mut pairs = summary["pairs"].as_array().unwrap().iter();
    let pair = pairs.find(|pair| names.contains(&pair["a"]) && names.contains(&pair["b"]));
    let pair = pair.unwrap_or(&Value::Null);
    if let Some((lead, difference)) = lead.zip(pair["difference"].as_f64()) {
        let from_above = if own < other { lead } else { -lead };
        assert!(
            (sign(games) * difference - from_above).abs() < 1e-6,
            "the pair and the table differ: {summary}"
        );
    }
    let is_separated = pair["p_holm"].as_f64().is_some_and(|p| p < 0.05);
    Story {
        lead,
        width: width(pair),
        is_ahead: is_separated && own < other,
        is_behind: is_separated && own > other,
        row: Some(own),
    }
}

fn of_check(outcome: &Outcome, games: &Games) -> Story {
    assert_ne!(outcome.code, Some(2), "{}", outcome.stderr);
    of_verdict(outcome, &outcome.json()["checks"][0], games)
}

fn of_verdict(outcome: &Outcome, check: &Value, games: &Games) -> Story {
    // A check gives shares as percentages.
    let unit = if games.objective.flags.contains("relative") { 0.01 } else { 1.0 };
    Story {
        lead: check["difference"].as_f64().map(|difference| unit * sign(games) * difference),
        width: width(check),
        is_ahead: outcome.code == Some(0),
        is_behind: outcome.code == Some(1),
        row: None,
    }
}
