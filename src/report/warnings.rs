//! Reasons to doubt a ranking, each with its remedy. There is one warning for each cause, however
//! many agents it touches.

use std::collections::BTreeMap;

use super::{About, Summary, Warning};
use crate::base::format::{count, list, plural};
use crate::base::names::one_line;
use crate::model::Cause;
use crate::stats::{Kind, Ranking};

/// Each agent's forfeits, by cause.
pub type Forfeits<'a> = BTreeMap<&'a str, BTreeMap<Cause, u64>>;

pub fn warnings(
    summary: &Summary,
    ranking: &Ranking,
    about: &About,
    forfeits: &Forfeits,
    self_play: u64,
) -> Vec<Warning> {
    let found = [
        ("incomplete", incomplete(about)),
        ("unranked", unranked(summary)),
        ("forfeits", forfeited(summary, about, forfeits)),
        ("few-distinct-games", repeats(summary, ranking)),
        ("few-deals", few_deals(ranking)),
        ("not-connected", not_connected(summary)),
        ("non-transitive", cycles(summary, ranking)),
        ("capped", capped(summary, ranking)),
        ("no-share", shareless(ranking)),
        ("zero-cost", costless(summary, about)),
        ("not-reproducible", clocked(about)),
        ("skipped-rows", played_itself(self_play)),
    ];
    let skipped = about.skipped.iter().map(|sentence| ("skipped-rows", Some(sentence.clone())));
    let warning = |(code, message): (&str, Option<String>)| {
        Some(Warning { code: code.to_owned(), message: one_line(&message?) })
    };
    found.into_iter().chain(skipped).filter_map(warning).collect()
}

fn incomplete(about: &About) -> Option<String> {
    let remedy = match &about.resume {
        Some(command) => format!("Finish it with: {command}"),
        None => "Finish it with --resume, or merge its other shards.".into(),
    };
    let missing = plural(about.missing, "game");
    (about.missing > 0).then(|| {
        format!(
            "The run is incomplete, with {missing} missing, so the ranking may change. {remedy}"
        )
    })
}

fn unranked(summary: &Summary) -> Option<String> {
    let agents = list(summary.unranked.iter().map(|unranked| &unranked.agent));
    (!agents.is_empty()).then(|| {
        format!(
            "{agents} could not play; topseed probe says what a bot gets wrong. To add one that is \
             mended, run with --resume and the config or --agent that names it."
        )
    })
}

fn forfeited(summary: &Summary, about: &About, forfeits: &Forfeits) -> Option<String> {
    let agents = list(summary.standings.iter().filter_map(|standing| {
        let causes = forfeits.get(standing.agent.as_str())?.iter();
        let causes: Vec<_> =
            causes.map(|(cause, &n)| format!("{}: {}", cause.name(), count(n))).collect();
        let (faults, games) = (count(standing.faults), plural(standing.games, "game"));
        Some(format!("{} forfeited {faults} of {games} ({})", standing.agent, causes.join(", ")))
    }));
    let effect = match summary.kind {
        Kind::Versus => "A forfeit counts as a loss",
        Kind::Solo if summary.relative => "A forfeit earns no share",
        Kind::Solo if summary.lower_is_better => "A forfeit counts as the worst cost of any game",
        Kind::Solo => "A forfeit ends a game at its score so far",
    };
    let notes = about.folder.as_ref().map(|folder| format!(" (see forfeits.csv in {folder})"));
    let slow = forfeits.values().any(|causes| causes.contains_key(&Cause::Timeout));
    let limit = if slow { ", or raise --move-limit" } else { "" };
    let notes = notes.unwrap_or_default();
    (!agents.is_empty()).then(|| format!("{agents}. {effect}. Fix the cause{notes}{limit}."))
}

fn repeats(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let name = |row: usize| &summary.standings[row].agent;
    let cases = list(ranking.repeats.iter().map(|repeat| {
        let against = repeat.opponent.map(|row| format!(" against {}", name(row)));
        let (distinct, games) =
            (plural(repeat.distinct as u64, "distinct game"), count(repeat.games));
        format!("{}{} ({distinct} in {games})", name(repeat.agent), against.unwrap_or_default())
    }));
    (!cases.is_empty()).then(|| {
        format!(
            "The same games keep repeating for {cases}, so the intervals overstate the evidence. \
             Vary them with random openings, such as --openings 2."
        )
    })
}

fn few_deals(ranking: &Ranking) -> Option<String> {
    let deals = plural(ranking.few_deals? as u64, "deal");
    Some(format!(
        "The pairings share only {deals}, and an agent's luck on one follows it into each. So the \
         intervals may be much too narrow, and a lead mere luck. Use --games 20 or more."
    ))
}

fn not_connected(summary: &Summary) -> Option<String> {
    let pools = summary.pools();
    (pools > 1).then(|| {
        format!(
            "The agents form {pools} pools with no games between them. Each pool has its own zero, \
             so ratings compare only within one. Play some games across the pools."
        )
    })
}

fn cycles(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let rings = ranking.cycles.examples.iter().map(|ring| {
        let [a, b, c] = ring.map(|row| &summary.standings[row].agent);
        format!("{a} beats {b}, which beats {c}, which beats {a}")
    });
    let rings = rings.collect::<Vec<_>>().join("; ");
    let all = match ranking.cycles.count {
        0 => return None,
        n if n == ranking.cycles.examples.len() as u64 => String::new(),
        n => format!(" ({} such cycles in all)", count(n)),
    };
    Some(format!("{rings}{all}. One rating can't describe that: read the head-to-head results."))
}

fn capped(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let capped = summary.standings.iter().filter(|standing| standing.capped > 0);
    let effect = match summary.kind {
        Kind::Versus => "Such a game counts as a draw, which pulls ratings together".into(),
        Kind::Solo if summary.relative => "Such a game counts at its score so far".into(),
        Kind::Solo => {
            let agents = list(capped.map(|s| format!("{} ({} capped)", s.agent, count(s.capped))));
            format!("Such a game keeps its score so far, so the mean is a lower bound for {agents}")
        }
    };
    let (capped, games) = (count(ranking.capped), plural(summary.games, "game"));
    (ranking.capped > 0).then(|| {
        format!("{capped} of {games} reached the move cap. {effect}. Raise --max-moves to play them out.")
    })
}

fn shareless(ranking: &Ranking) -> Option<String> {
    let games = plural(ranking.shareless, "game");
    (ranking.shareless > 0).then(|| {
        format!(
            "{games} scored zero or less, which earns no share in a relative ranking. \
             If such scores are valid, rank without relative."
        )
    })
}

fn costless(summary: &Summary, about: &About) -> Option<String> {
    let free = summary.standings.iter().filter(|standing| standing.min == Some(0.0));
    let agents = list(free.map(|standing| &standing.agent));
    (about.refereed && summary.ascending() && !agents.is_empty()).then(|| {
        format!(
            "{agents} scored 0, which counts as the best of costs, but is how AtCoder's testers \
             score a wrong answer. If so, rank with --relative, where it earns nothing."
        )
    })
}

fn clocked(about: &About) -> Option<String> {
    let agents = list(&about.clocked);
    (!agents.is_empty()).then(|| {
        format!(
            "{agents} played on a time budget, so the same seed gives other games on another run. \
             A count budget, such as simulations, playouts or depth, repeats exactly."
        )
    })
}

fn played_itself(games: u64) -> Option<String> {
    (games > 0).then(|| {
        let games = plural(games, "game");
        format!("Left out {games} of an agent against itself. To rate both sides, name them apart.")
    })
}
