//! The entries that a run or a check adds to a history file. Their hashes tell which estimates are
//! comparable.

use siphasher::sip::SipHasher13;

use super::check::GAMES_FOR_A_GUESS;
use crate::base::format::clip;
use crate::base::paths::publishable;
use crate::base::shell::command_line;
use crate::config::{AgentSpec, Config, Entrant, masked};
use crate::report::Report;
use crate::stats::{Bound, Standing};
use crate::store::Manifest;
use crate::store::history::{HistoryEntry, Quantity};

/// The name of a run's game, or else the command that plays it.
pub fn game_name(config: &Config) -> String {
    let command = config.referee.as_ref().or(config.host.as_ref());
    let of_command = |words: &Vec<String>| match &words[..] {
        // The Python package's host is given its game's name.
        [_, _, module, _, _, name] if module == "topseed._worker" => name.clone(),
        _ => publishable(&command_line(words)),
    };
    config.task_name().or(command.map(of_command)).unwrap_or_default()
}

/// Whether over a tenth of an agent's solo games are forfeits that count as the run's worst score. If
/// it failed on the hardest deals, its mean would look better than that of a version that finished them.
pub fn rests_on_guesses(report: &Report, standing: &Standing) -> bool {
    report.prices().are_solo_guesses() && standing.faults > standing.games / GAMES_FOR_A_GUESS
}

/// An entry for each agent that has a sound estimate.
pub fn of_run(manifest: &Manifest, report: &Report) -> Vec<HistoryEntry> {
    let (config, summary) = (&manifest.config, report.summary());
    let measure = match (summary.is_rated(), summary.objective().is_by_cost()) {
        (true, _) => Quantity::Elo,
        (false, false) => Quantity::Score,
        (false, true) => Quantity::Cost,
    };
    let has_opponents = !summary.objective().is_solo() || config.relative;
    let entries = summary.standings.iter().filter_map(|standing| {
        let standing = standing.by_wins.as_deref().unwrap_or(standing);
        let agent = &config.agents[config.agent_index(&standing.agent)?];
        let others = config.agents.iter().filter(|other| has_opponents && other.name != agent.name);
        let estimate = standing.strength().filter(|_| !rests_on_guesses(report, standing))?;
        let bound = |side| (standing.bound == Some(side)).then_some(estimate);
        let entry = matchup(manifest, agent, others);
        Some(HistoryEntry {
            measure,
            estimate,
            low: standing.low.or(bound(Bound::Lower)),
            high: standing.high.or(bound(Bound::Upper)),
            games: standing.games,
            settings: hash([
                entry.settings.as_str(),
                summary.anchor.as_deref().unwrap_or_default(),
            ]),
            ..entry
        })
    });
    entries.collect()
}

/// An entry with the agents and the rules filled in, but no estimate yet.
pub fn matchup<'a>(
    manifest: &Manifest,
    agent: &Entrant,
    opponents: impl Iterator<Item = &'a Entrant> + Clone,
) -> HistoryEntry {
    let config = &manifest.config;
    let mut builds: Vec<_> = opponents.clone().map(build).collect();
    builds.sort();
    // A key that a later release adds is `none` here, and so leaves old series unbroken.
    let rules =
        config.settings().into_iter().filter(|(key, value)| *key != "seed" && value != "none");
    let mut rules: Vec<_> = rules.map(|(key, value)| format!("{key}={value}")).collect();
    rules.extend(config.files.values().cloned());
    rules.extend(config.gauntlet.iter().cloned());
    rules.extend(config.relative.then(|| "relative".into()));
    rules.extend(config.failure_score.map(|score| format!("failure_score={score}")));
    rules.extend(config.move_limit.map(|limit| format!("move_limit={}", String::from(limit))));
    HistoryEntry {
        label: agent.version.as_ref().map(|version| version.commit.clone()).unwrap_or_default(),
        agent: agent.name.clone(),
        game: game_name(config),
        against: clip(&Vec::from_iter(opponents.map(|other| other.name.as_str())).join(" "), 100),
        build: build(agent),
        opponents: match &builds[..] {
            [] => String::new(),
            [only] => only.clone(),
            several => hash(several),
        },
        settings: hash(rules),
        ..HistoryEntry::default()
    }
}

/// A file counts by its content, so that a copy of a bot is the same build.
fn build(agent: &Entrant) -> String {
    let mut spec = AgentSpec::of(agent).to_string();
    let mut files = Vec::from_iter(&agent.files);
    files.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    for (path, content) in files {
        spec = spec.replace(path, content);
    }
    let env = masked(&agent.env).into_iter().map(|(key, value)| format!("{key}={value}"));
    hash([spec].into_iter().chain(agent.dir.clone()).chain(env))
}

/// A short hash. It starts with a letter, so that a spreadsheet doesn't take it for a number.
pub fn hash(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let texts: String = texts.into_iter().map(|text| format!("{}\n", text.as_ref())).collect();
    format!("h{:010x}", SipHasher13::new().hash(texts.as_bytes()) >> 24)
}
