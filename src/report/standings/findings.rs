//! A ranking's findings: sentences that claim only what is statistically supported.

use super::units::FigureFormat;
use crate::base::format::{count, list, percent};
use crate::model::RankBy;
use crate::model::scoring::mean;
use crate::report::{DealKind, Summary};
use crate::stats::{Difference, FirstSeat, Pair, Ranking, SeatAdvantage, z_for};

/// Neighbours further down the table are left to its letters.
const MOST_STEPS: usize = 8;
/// Past this factor, an estimate of the games needed is mostly noise.
const MOST_GROWTH: f64 = 100.0;
const UNEVEN: &str = "Agents did not share the seats evenly, so this mixes the seat's advantage with the agents' strength";

pub fn findings(summary: &Summary, ranking: &Ranking, deals: DealKind) -> Vec<String> {
    if summary.games == 0 {
        return vec!["There are no games to rank.".into()];
    }
    let steps = ranking.steps.iter().take(MOST_STEPS).enumerate();
    let mut findings = Vec::from_iter(leader(summary, ranking));
    findings.extend(steps.filter_map(|(row, &gap)| step(summary, ranking, row, gap, deals)));
    findings.extend(adjustment(ranking).map(String::from));
    match summary.first_seat {
        Some(seat) => findings.push(first_seat(summary, seat)),
        None => {
            let tables = summary.by_seat.chunk_by(|a, b| a.seats == b.seats);
            findings.extend(tables.filter_map(|seats| best_seat(summary, seats)));
        }
    }
    findings
}

fn adjustment(ranking: &Ranking) -> Option<&'static str> {
    (ranking.is_adjusted && ranking.confounded.is_empty()).then_some(match ranking.objective {
        objective if objective.is_solo() => {
            "The agents did not play the same deals, so each mean is what it would have been on all of them."
        }
        objective if objective.is_by_wins() => {
            "The agents did not share the seats evenly, so the figures allow for each seat's advantage."
        }
        _ => "Opponents or seats were uneven, so each mean is what it would have been against all, in every seat.",
    })
}

/// As in `b beat a in their own games, 240 to 80`, if the lower of two rows clearly did better there.
fn upset(summary: &Summary, ranking: &Ranking, rows: [usize; 2]) -> Option<String> {
    let pair =
        summary.pairs.iter().find(|pair| pair.rows == rows && ranking.upsets.contains(&rows));
    let Pair { a, b, wins, losses, .. } = pair?;
    Some(match ranking.objective {
        objective if objective.is_by_wins() => {
            format!("{b} beat {a} in their own games, {} to {}", count(*losses), count(*wins))
        }
        objective if objective.is_solo() => {
            format!("{b} did better than {a} on the deals that they share")
        }
        _ => format!("{b} did better than {a} in their own games"),
    })
}

fn leader(summary: &Summary, ranking: &Ranking) -> Option<String> {
    let played = summary.standings.iter().filter(|standing| standing.games > 0).count();
    let name = &summary.standings.first().filter(|_| played > 2)?.agent;
    let others = summary.standings.iter().zip(&ranking.behind_leader);
    let rivals: Vec<_> = others.filter(|&(_, &behind)| behind == Some(false)).collect();
    if ranking.behind_leader.iter().filter(|&&behind| behind == Some(true)).count() == played - 1 {
        let upsets = ranking.upsets.iter().filter(|rows| rows[0] == 0);
        let upsets = list(upsets.filter_map(|&rows| upset(summary, ranking, rows)));
        return Some(match upsets.is_empty() {
            true => format!("{name} is ahead of every other agent."),
            false => format!("{name} does best against the field as a whole, but {upsets}."),
        });
    }
    let names = list(rivals.iter().map(|(standing, _)| &standing.agent));
    (rivals.len() > 1)
        .then(|| format!("{name} leads the table, but is not separated from {names}."))
}

/// The agent in `row` against the next one.
fn step(
    summary: &Summary,
    ranking: &Ranking,
    row: usize,
    gap: Option<Difference>,
    deals: DealKind,
) -> Option<String> {
    let upper = &summary.standings[row];
    let lower = &summary.standings[row + 1];
    let a = &upper.agent;
    let b = &lower.agent;
    if lower.unplaced || upper.pool != lower.pool {
        return None;
    }
    if summary.rank_by == RankBy::Nash && gap.is_some_and(|gap| gap.lead == 0.0) {
        return Some(format!("{a} and {b} are level against the equilibrium."));
    }
    let Some(gap) = gap.filter(|gap| gap.p.is_some()) else {
        if gap.is_some() {
            return Some(format!("The gap from {a} down to {b} may come of their seats alone."));
        }
        let pair = summary.pairs.iter().find(|pair| pair.rows == [row, row + 1])?;
        let (winner, loser) = if pair.wins > 0 { (a, b) } else { (b, a) };
        return Some(match pair.record().games() {
            games if games == 0 || !summary.is_rated() => {
                format!("{a} and {b} have too few deals to be compared.")
            }
            _ if summary.seats > 2 => format!("{winner} always finished ahead of {loser}."),
            1 => format!("{winner} won its only game against {loser}."),
            games => format!("{winner} won all {} games against {loser}.", count(games)),
        });
    };
    let units = FigureFormat::of(summary).showing(gap.interval);
    let mut size = units.size(gap.lead);
    if units.are_nash {
        size += " of the points against the equilibrium";
    } else if units.are_ratings {
        size += " Elo";
    } else if summary.relative {
        size += " of the best";
    }
    if let Some(interval) = gap.interval {
        let [low, high] = [interval.low, interval.high].map(|end| units.size(end));
        size += &format!(" (95% interval {low} to {high})");
    }
    if let Some(upset) = upset(summary, ranking, [row, row + 1]) {
        return Some(format!(
            "Against the field as a whole, the gap from {a} down to {b} is {size}, but {upset}."
        ));
    }
    if gap.is_separated() {
        return Some(format!("{a} is ahead of {b} by {size}."));
    }
    let by_itself = gap.interval.is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0);
    let several = by_itself && summary.standings.len() > 2;
    let allowance = if several { " once all the comparisons are allowed for" } else { "" };
    let mut repeating = ranking.repeats.iter().map(|repeat| (repeat.agent, repeat.opponent));
    let outlook = if repeating.any(|who| who == (row, Some(row + 1)) || who == (row, None)) {
        "More games would mostly repeat these.".into()
    } else {
        let observations = |row: usize| ranking.observations.get(row).map(|own| own.len() as u64);
        let games = upper.games.min(lower.games);
        let counted =
            observations(row).min(observations(row + 1)).filter(|_| deals != DealKind::Luck);
        outlook(gap, counted.unwrap_or(games), deals)
    };
    Some(format!("{a} and {b} are not separated{allowance}: the gap is {size}. {outlook}"))
}

/// What would tell two agents apart, of which each has so many `observations`.
fn outlook(gap: Difference, observations: u64, deals: DealKind) -> String {
    let (things, each, fewest) = match deals {
        DealKind::Luck => ("games", " each", 10.0),
        DealKind::InputFile => ("inputs", "", 10.0),
        DealKind::TrainingRun => ("runs", " each", 2.0),
    };
    let Some(growth) = gap.interval.and(gap.growth) else {
        return format!(
            "It takes more {} to tell.",
            if deals == DealKind::Luck { "deals" } else { things }
        );
    };
    if gap.lead == 0.0 {
        return "These games give no sign of which is better.".into();
    }
    if growth > MOST_GROWTH {
        return format!(
            "If it is real, it could take over {MOST_GROWTH} times the {things} to show."
        );
    }
    let so_far = observations as f64;
    let more = ((growth - 1.0) * so_far).max(so_far / 2.0).max(fewest);
    let step = 10_f64.powf(more.log10().floor() - 1.0).max(1.0);
    let more = count(((more / step).ceil() * step) as u64);
    format!("If it is real, about {more} more {things}{each} would show it.")
}

fn first_seat(summary: &Summary, seat: FirstSeat) -> String {
    let [score, low, high] = [seat.score, seat.low, seat.high].map(|share| percent(share, 1));
    let verdict = if are_seats_uneven(summary) {
        UNEVEN
    } else if seat.low > 0.5 {
        "Moving first is an advantage"
    } else if seat.high < 0.5 {
        "Moving second is an advantage"
    } else {
        "Neither seat has a clear advantage"
    };
    format!("{verdict}: the first seat took {score} of the points (95% interval {low} to {high}).")
}

fn are_seats_uneven(summary: &Summary) -> bool {
    let uneven = summary.standings.iter().map(|s| s.as_first.games().abs_diff(s.as_second.games()));
    2 * uneven.sum::<u64>() > summary.games
}

/// The best of the `seats` at tables of one size.
fn best_seat(summary: &Summary, seats: &[SeatAdvantage]) -> Option<String> {
    let sign = if summary.ascending() { -1.0 } else { 1.0 };
    let best = seats.iter().max_by(|a, b| (sign * a.score).total_cmp(&(sign * b.score)))?;
    let low = best.low?;
    let high = best.high?;
    // One of several seats is bound to be the best, so its lead must be the wider.
    let allowance = z_for(0.05 / seats.len() as f64) / z_for(0.05);
    let par = mean(seats.iter().map(|seat| seat.score));
    let is_clear = (best.score - par).abs() > allowance * (best.score - low).max(high - best.score);
    let verdict = if are_seats_uneven(summary) {
        format!("{UNEVEN}: seat {}", best.seat)
    } else if is_clear {
        format!("Seat {} of {} has an advantage: it", best.seat, best.seats)
    } else {
        format!("None of {} seats has a clear advantage: the best, seat {},", best.seats, best.seat)
    };
    let figures = [best.score, low, high];
    Some(if summary.is_rated() {
        let [score, low, high] = figures.map(|share| percent(share, 1));
        format!("{verdict} finished ahead of {score} of the others (95% interval {low} to {high}).")
    } else {
        let [score, low, high] = figures.map(|score| FigureFormat::of(summary).value(score));
        format!("{verdict} scored {score} a game (95% interval {low} to {high}).")
    })
}
