//! Reasons to doubt a ranking, each with its remedy. There is one warning for each cause, however
//! many agents it touches.

use std::cmp::Reverse;

use super::{About, Summary, Warning};
use crate::base::format::{count, list, plural};
use crate::base::names::one_line;
use crate::import::is_given_deal;
use crate::model::Cause;
use crate::stats::{Kind, Ranking, Repeat, Zeros};

pub fn warnings(
    summary: &Summary,
    ranking: &Ranking,
    about: &About,
) -> Vec<Warning> {
    let found = [
        ("incomplete", incomplete(about)),
        ("unranked", unranked(summary)),
        ("forfeits", forfeited(summary, ranking, about)),
        ("few-distinct-games", repeats(summary, ranking, about)),
        ("few-deals", few_deals(ranking)),
        ("heavy-tail", heavy_tails(summary, ranking)),
        ("no-spread", constant(summary, ranking)),
        ("rankings-disagree", disagreement(summary, ranking)),
        ("not-connected", not_connected(summary)),
        ("non-transitive", cycles(summary, ranking)),
        ("capped", capped(summary, ranking, about)),
        ("no-share", shareless(summary, ranking)),
        ("zero-score", scoreless(summary, ranking, about)),
        ("not-reproducible", clocked(about)),
        ("skipped-rows", played_itself(ranking.self_play)),
    ];
    let skipped = about.skipped.iter().map(|sentence| ("skipped-rows", Some(sentence.clone())));
    let warning = |(code, message): (&str, Option<String>)| {
        Some(Warning { code: code.to_owned(), message: one_line(&message?) })
    };
    let given = about.warnings.iter().map(|(code, text)| (code.as_str(), Some(text.clone())));
    found.into_iter().chain(given).chain(skipped).filter_map(warning).collect()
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

fn forfeited(summary: &Summary, ranking: &Ranking, about: &About) -> Option<String> {
 let forfeits = &ranking.forfeits;
    // The list is cut short, so the worst come first.
    let mut standings: Vec<_> = summary.standings.iter().collect();
    standings.sort_by_key(|standing| Reverse(standing.faults));
    let agents = list(standings.into_iter().filter_map(|standing| {
        let causes = forfeits.get(standing.agent.as_str())?.iter();
        let causes: Vec<_> =
            causes.map(|(cause, &n)| format!("{}: {}", cause.name(), count(n))).collect();
        let faults = count(standing.faults);
        let games = plural(standing.games, "game");
        Some(format!("{} forfeited {faults} of {games} ({})", standing.agent, causes.join(", ")))
    }));
    let effect = match summary.kind {
        _ if summary.is_rated() => "A forfeit counts as a loss",
        _ if summary.relative => "A forfeit earns no share",
        _ if summary.lower_is_better => "A forfeit counts as the worst cost of any game",
        Kind::Solo if ranking.keeps_score_so_far => "A forfeit ends a game at its score so far",
        _ => "A forfeit counts as the worst score of any game",
    };
    let notes = about.folder.as_ref().map(|folder| format!(" (see forfeits.csv in {folder})"));
    let notes = notes.unwrap_or_default();
    let is_slow = forfeits.values().any(|causes| causes.contains_key(&Cause::Timeout));
    let limit = if is_slow && about.has_own_loop() { ", or raise --move-limit" } else { "" };
    (!agents.is_empty()).then(|| format!("{agents}. {effect}. Fix the cause{notes}{limit}."))
}

fn repeats(summary: &Summary, ranking: &Ranking, about: &About) -> Option<String> {
    let cases = list(ranking.repeats.iter().map(|repeat| describe_repeat(summary, repeat)));
    let remedy = if about.has_own_loop() {
        "Vary them with more random openings, such as --openings 4"
    } else {
        "Start the games from more positions"
    };
    (!cases.is_empty()).then(|| {
        format!(
            "The same games keep repeating for {cases}. A repeat says nothing new about other \
             positions, so the intervals count it once. {remedy}."
        )
    })
}

fn describe_repeat(summary: &Summary, repeat: &Repeat) -> String {
    let name = &summary.standings[repeat.agent].agent;
    let against = repeat.opponent.map(|row| format!(" against {}", summary.standings[row].agent));
    let unit = if repeat.deals == repeat.games { "distinct game" } else { "distinct deal" };
    let distinct = plural(repeat.distinct, unit);
    format!("{name}{} ({distinct} in {})", against.unwrap_or_default(), count(repeat.deals))
}

fn few_deals(ranking: &Ranking) -> Option<String> {
    let deals = ranking.few_deals?;
    let effect = if deals == 1 { "there are no intervals" } else { "the intervals are wide" };
    Some(format!(
        "The pairings share only {}, and an agent's luck on one follows it into each, so {effect}. \
         Play 10 deals or more.",
        plural(deals as u64, "deal")
    ))
}

fn heavy_tails(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let agents = list(ranking.heavy_tails.iter().map(|&row| &summary.standings[row].agent));
    let median = if summary.kind == Kind::Solo { ", or read the median and the IQM" } else { "" };
    (!agents.is_empty()).then(|| format!("{} Play many more deals{median}.", heavy_tail(&agents)))
}

/// What a heavy tail means, in the standings and in a verdict.
pub fn heavy_tail(agents: &str) -> String {
    format!(
        "The scores of {agents} have a heavy tail: a few extreme deals carry the mean, so its \
         interval may be too narrow."
    )
}

fn constant(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let standings = ranking.constant.iter().map(|&row| &summary.standings[row]);
    let agents = list(standings.filter(|standing| standing.faults == 0).map(|s| &s.agent));
    (!agents.is_empty()).then(|| {
        format!(
            "{agents} scored the same on every deal, so the interval has no width. A rare other \
             score may not have shown yet: n deals rule out only what is commoner than 3 in n."
        )
    })
}

fn disagreement(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let [upper, lower] = ranking.disagreement?.map(|row| &summary.standings[row].agent);
    let [shown, other] = if summary.is_rated() { ["wins", "score"] } else { ["score", "wins"] };
    Some(format!(
        "The two rankings disagree: {upper} is above {lower} by {shown}, but below it by {other}. \
         Winning more games is not scoring more; see the other ranking with report --rank-by {other}."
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

fn capped(summary: &Summary, ranking: &Ranking, about: &About) -> Option<String> {
    let capped = summary.standings.iter().filter(|standing| standing.capped > 0);
    let effect = if summary.is_rated() {
        "Such a game counts as a draw, which pulls ratings together".into()
    } else if summary.relative || summary.kind == Kind::Versus {
        "Such a game counts at its score so far".into()
    } else {
        let agents = list(capped.map(|s| format!("{} ({} capped)", s.agent, count(s.capped))));
        format!("Such a game keeps its score so far, so the mean is a lower bound for {agents}")
    };
    let capped = count(ranking.capped);
    let games = plural(summary.games, "game");
    let cap = if about.has_own_loop() { "--max-moves" } else { "the cap" };
    (ranking.capped > 0).then(|| {
        format!("{capped} of {games} reached the move cap. {effect}. Raise {cap} to play them out.")
    })
}

/// The agents that scored 0 or -1, each with its deals.
fn zeros(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let standings = &summary.standings;
    let cases =
        ranking.zeros.iter().map(|(row, zeros)| describe_zeros(&standings[*row].agent, zeros));
    Some(list(cases)).filter(|cases| !cases.is_empty())
}

/// As in `new scored 0 in 2 games (deals 3 and 8)`.
pub fn describe_zeros(agent: &str, zeros: &Zeros) -> String {
    let score = match (zeros.has_zero, zeros.has_minus_one) {
        (true, false) => "0",
        (false, true) => "-1",
        _ => "0 or less",
    };
    let deals = zeros.deals.iter().filter(|&&deal| is_given_deal(deal));
    let deals: Vec<_> = deals.map(u32::to_string).collect();
    let deals = match deals.len() as u64 {
        0 => String::new(),
        1 => format!(" (deal {})", deals[0]),
        named if named < zeros.games => format!(" (first on deals {})", list(deals)),
        _ => format!(" (deals {})", list(deals)),
    };
    format!("{agent} scored {score} in {}{deals}", plural(zeros.games, "game"))
}

/// What to do about scores that may stand for a wrong answer.
pub fn advise_on_zeros<'a>(mut all: impl Iterator<Item = &'a Zeros>) -> String {
    let (score, testers) =
        if all.any(|zeros| zeros.has_zero) { (0, "AtCoder") } else { (-1, "Topcoder") };
    format!(
        "That is how {testers}'s testers mark a wrong answer. Add --failure-score={score} to count \
         such games as forfeits, or --zero-is-real if it is a true score."
    )
}

fn shareless(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let cases = zeros(summary, ranking).filter(|_| summary.relative)?;
    Some(format!(
        "{cases}, which earns no share in a relative ranking. If such scores are valid, rank \
         without relative."
    ))
}

fn scoreless(summary: &Summary, ranking: &Ranking, about: &About) -> Option<String> {
    let applies = about.refereed && !summary.lower_is_better && !summary.relative;
    let cases = zeros(summary, ranking).filter(|_| applies)?;
    Some(format!("{cases}. {}", advise_on_zeros(ranking.zeros.iter().map(|(_, zeros)| zeros))))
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
