//! The sentence that gives the rank of the agent of `--focus`.

use crate::base::format::{list, plural};
use crate::report::Summary;
use crate::stats::Standing;

/// An agent's place, and the agents that it is not yet separated from.
pub fn placing(summary: &Summary, agent: &str) -> Option<String> {
    let own = summary.standing(agent)?;
    let mut rivals: Vec<_> = summary
        .standings
        .iter()
        .filter(|other| other.agent != agent && is_open(summary, own, other))
        .collect();
    rivals.sort_by_key(|rival| rival.rank.abs_diff(own.rank));
    let open = match rivals[..] {
        [] => "It is separated from every other agent.".into(),
        _ => {
            format!("That is still open against {}.", list(rivals.iter().map(|rival| &rival.agent)))
        }
    };
    let agents = summary.standings.len();
    let place = match own.unplaced {
        true => "is not placed yet".into(),
        false => format!("stands at rank {} of {agents}", own.rank),
    };
    Some(format!("{agent} {place}, after {}. {open}", plural(own.games, "game")))
}

fn is_open(summary: &Summary, own: &Standing, other: &Standing) -> bool {
    let names = [&own.agent, &other.agent];
    let pair =
        summary.pairs.iter().find(|pair| names.contains(&&pair.a) && names.contains(&&pair.b));
    match pair.and_then(|pair| pair.p_holm) {
        Some(p_holm) => p_holm >= 0.05,
        // With no test of their own, only ranges that don't overlap separate them.
        None => {
            let [own_low, own_high] = range(own);
            let [other_low, other_high] = range(other);
            own.pool != other.pool || (own_low <= other_high && other_low <= own_high)
        }
    }
}

/// Where an agent's true strength is, as far as is known.
fn range(standing: &Standing) -> [f64; 2] {
    use crate::stats::Bound::{Lower, Upper};

    let bound = |side| standing.elo.filter(|_| standing.bound == Some(side));
    [
        standing.low.or(bound(Lower)).unwrap_or(f64::NEG_INFINITY),
        standing.high.or(bound(Upper)).unwrap_or(f64::INFINITY),
    ]
}
