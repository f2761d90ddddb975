//! What the results support, in words, and no more than that.

use super::Summary;
use super::units::Units;
use crate::base::format::{count, list, percent};
use crate::stats::{FirstSeat, Gap, Kind, Ranking};

/// Neighbours further down the table are left to its letters.
const MOST_STEPS: usize = 8;
/// Past this factor, an estimate of the games needed is mostly noise.
const MOST_GROWTH: f64 = 100.0;

pub fn findings(summary: &Summary, ranking: &Ranking) -> Vec<String> {
    if summary.games == 0 {
        return vec!["There are no games to rank.".into()];
    }
    let steps = ranking.steps.iter().take(MOST_STEPS).enumerate();
    let mut findings = Vec::from_iter(leader(summary, ranking));
    if summary.kind == Kind::Solo
        && !ranking.steps.is_empty()
        && summary.pairs.iter().all(|pair| pair.p_holm.is_none())
    {
        findings = vec![
            "No two agents are known to have played two deals in common, so none can be tested \
             against another. Play them on the same deals, and keep the deal or seed of each game."
                .into(),
        ];
    } else {
        findings.extend(steps.filter_map(|(row, &gap)| step(summary, row, gap)));
    }
    findings.extend(summary.first_seat.map(|seat| first_seat(summary, seat)));
    findings
}

fn leader(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let played = summary.standings.iter().filter(|standing| standing.games > 0).count();
    let name = &summary.standings.first().filter(|_| played > 2)?.agent;
    let others = summary.standings.iter().zip(&ranking.behind_leader);
    let rivals: Vec<_> = others.filter(|&(_, &behind)| behind == Some(false)).collect();
    if ranking.behind_leader.iter().filter(|&&behind| behind == Some(true)).count() == played - 1 {
        return Some(format!("{name} is ahead of every other agent."));
    }
    let names = list(rivals.iter().map(|(standing, _)| &standing.agent));
    (rivals.len() > 1)
        .then(|| format!("{name} leads the table, but is not separated from {names}."))
}

/// The agent in `row` against the next one.
fn step(summary: &Summary, row: usize, gap: Option<Gap>) -> Option<String> {
    let (upper, lower) = (&summary.standings[row], &summary.standings[row + 1]);
    let (a, b) = (&upper.agent, &lower.agent);
    let Some(gap) = gap else {
        let pair = summary.pairs.iter().find(|pair| pair.rows == [row, row + 1])?;
        let (winner, loser) = if pair.wins > 0 { (a, b) } else { (b, a) };
        return Some(match pair.record().games() {
            0 => format!("{a} and {b} have too few deals in common to be compared."),
            1 => format!("{winner} won its only game against {loser}."),
            games => format!("{winner} won all {} games against {loser}.", count(games)),
        });
    };
    // On their common deals alone, the lower agent may be the better one.
    let flipped = gap.difference != 0.0 && (gap.difference > 0.0) == summary.ascending();
    let (a, b) = if flipped { (b, a) } else { (a, b) };
    let (units, sign) = (Units::of(summary), if gap.difference < 0.0 { -1.0 } else { 1.0 });
    let mut size = units.size(gap.difference.abs());
    if summary.kind == Kind::Versus {
        size += " Elo";
    } else if summary.relative {
        size += " of the best";
    }
    if flipped {
        size += " on their common deals";
    }
    if let Some(interval) = gap.interval {
        let (one, other) = (sign * interval.low, sign * interval.high);
        let [low, high] = [one.min(other), one.max(other)].map(|end| units.size(end));
        size += &format!(" (95% interval {low} to {high})");
    }
    if gap.separated() {
        return Some(format!("{a} is ahead of {b} by {size}."));
    }
    if gap.interval.is_some_and(|interval| interval.low == 0.0 && interval.high == 0.0) {
        return Some(format!("{a} and {b} scored the same on every common deal."));
    }
    let by_itself = gap.interval.is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0);
    let several = by_itself && summary.standings.len() > 2;
    let allowance = if several { " once all the comparisons are allowed for" } else { "" };
    let outlook = outlook(gap, upper.games.min(lower.games));
    Some(format!("{a} and {b} are not separated{allowance}: the gap is {size}. {outlook}"))
}

fn outlook(gap: Gap, games: u64) -> String {
    if gap.growth > MOST_GROWTH {
        return format!("It could take over {MOST_GROWTH} times the games to show so small a gap.");
    }
    let more = ((gap.growth - 1.0) * games as f64).max(games as f64 / 2.0).max(10.0);
    let step = 10_f64.powf(more.log10().floor() - 1.0);
    let more = count(((more / step).ceil() * step) as u64);
    format!("If it is real, about {more} more games each would show it.")
}

fn first_seat(summary: &Summary, seat: FirstSeat) -> String {
    let [score, low, high] = [seat.score, seat.low, seat.high].map(|share| percent(share, 1));
    let uneven = summary.standings.iter().map(|s| s.as_first.games().abs_diff(s.as_second.games()));
    let verdict = if 2 * uneven.sum::<u64>() > summary.games {
        "Agents did not share the seats evenly, so their strength is mixed up with the seat's"
    } else if seat.low > 0.5 {
        "Moving first is an advantage"
    } else if seat.high < 0.5 {
        "Moving second is an advantage"
    } else {
        "Neither seat has a clear advantage"
    };
    format!("{verdict}: the first seat took {score} of the points (95% interval {low} to {high}).")
}
