//! The tables of one game's ranking.

use std::collections::BTreeSet;

use super::seat_tables;
use super::units::FigureFormat;
use crate::base::format::{count, duration, number, one_line, p_value, percent, short, signed};
use crate::report::Summary;
use crate::report::document::{
    CellLink, ColumnKind, Importance, Section, Table, TableBuilder, TableCell, shown_of,
};
use crate::stats::{Kind, Pair, Record, Standing, TileRate};

const MOST_TILES: usize = 7;
const MOST_COUNTS: usize = 4;
const MOST_METRICS: usize = 12;
pub const MOST_PAIRS: usize = 200;
/// The rows of all the agents' records, which is about what a page has room for.
pub const MOST_RECORD_ROWS: usize = 8_000;

/// The standings, in a table for each pool, of at most so many rows.
pub fn standings(summary: &Summary, most: usize) -> Vec<Table> {
    let (units, pools) = (FigureFormat::of(summary), summary.pools());
    let parts: Vec<_> = summary.standings.chunk_by(|a, b| pools < 2 || a.pool == b.pool).collect();
    let tables = parts.iter().zip(1..).map(|(rows, place)| {
        let title = match rows[0].pool {
            _ if pools < 2 => String::new(),
            Some(pool) => format!("Pool {pool}"),
            None => "Without games".into(),
        };
        let note = if place == parts.len() { legend(summary) } else { String::new() };
        standings_of(TableBuilder::first(most, rows), units).finish(title, note)
    });
    tables.collect()
}

fn standings_of(
    mut table: TableBuilder<'_, Standing>,
    units: FigureFormat,
) -> TableBuilder<'_, Standing> {
    let rows = table.items();
    let costs = units.are_costs;
    let rank = |s: &Standing| {
        let text = if s.unplaced { "-".into() } else { count(s.rank as u64) };
        (s.games > 0).then_some((s.rank as f64, text))
    };
    table.keyed("#", rank).low_is_best(true);
    table.text("Agent", |s| &s.agent);
    // A bound can lie below the rating of an agent that ranks lower, so the ranks give the order.
    table
        .column(units.heading(), ColumnKind::HighIsBest, |s| TableCell {
            key: (s.games > 0).then_some(if costs { s.rank as f64 } else { -(s.rank as f64) }),
            ..TableCell::text(units.strength(s))
        })
        .low_is_best(costs);
    table.interval(|s| s.low.zip(s.high), |end| units.value(end));
    table.text("Ties", |s| &s.ties);
    table.number("Nash", |s| s.nash.filter(|_| !units.are_nash), |share| percent(share, 1));
    table.number("Weight", |s| s.weight, |weight| percent(weight, 1));
    table.number("Elo", |s| s.elo.filter(|_| units.are_nash), |elo| signed(elo, 0));
    table.number("Median", |s| s.median, units.scores(rows, |s| s.median)).low_is_best(costs);
    table.number("IQM", |s| s.iqm, |iqm| units.value(iqm)).low_is_best(costs).minor();
    table.number("Min", |s| s.min, units.scores(rows, |s| s.min)).low_is_best(costs).minor();
    table.number("Max", |s| s.max, units.scores(rows, |s| s.max)).low_is_best(costs).minor();
    table.count("Games", |s| s.games);
    if rows.iter().any(|s| s.places.len() > 2) {
        table.count("Wins", |s| s.wins);
        table.number("Mean place", |s| s.mean_place, |place| number(place, 2)).low_is_best(true);
    } else if units.kind == Kind::Versus {
        table.count("Wins", |s| s.wins);
        table.count("Draws", |s| s.draws);
        table.count("Losses", |s| s.losses).low_is_best(true);
        let points = |s: &Standing| s.wins as f64 + s.draws as f64 / 2.0;
        let share = |s: &Standing| (s.games > 0).then(|| points(s) / s.games as f64);
        table.number("Points", share, |share| percent(share, 1));
    }
    if rows.iter().any(|s| s.faults > 0) {
        table.column("Forfeits", ColumnKind::LowIsBest, |s| TableCell {
            links: Vec::from_iter((s.faults > 0).then(|| CellLink::ForfeitOf(s.agent.clone()))),
            ..TableCell::number(s.faults as f64, count(s.faults))
        });
    }
    if rows.iter().any(|s| s.capped > 0) {
        table.count("Capped", |s| s.capped).low_is_best(true);
    }
    table.number("Time/move", |s| s.us_per_move, duration).low_is_best(true);
    let work = |s: &Standing| s.work_per_move.filter(|&work| work > 0.0);
    table.number("Work/move", work, short).low_is_best(true).minor();
    let counted: BTreeSet<_> = rows.iter().flat_map(|s| s.counts.keys()).collect();
    for name in counted.into_iter().take(MOST_COUNTS) {
        let heading = format!("{}/game", one_line(name));
        table.number(&heading, |s| s.counts.get(name).copied(), short).low_is_best(true);
    }
    table
}

fn legend(summary: &Summary) -> String {
    let any = |test: fn(&Standing) -> bool| summary.standings.iter().any(test);
    let anchored =
        summary.anchor.as_ref().map(|anchor| format!("Ratings are relative to {anchor}."));
    let sentences = [
        (anchored.is_some(), anchored.as_deref().unwrap_or_default()),
        (summary.relative, "Each score counts as a share of the best on its deal."),
        (summary.seats > 1 && !summary.is_rated(), "A mean score depends on the field."),
        (
            any(|s| s.nash.is_some()),
            "Nash is the share of the points against the mix of agents that none beats, with these weights.",
        ),
        (summary.ascending(), "Lower is better."),
        (any(|s| !s.ties.is_empty()), "Agents that share a letter under Ties are not separated."),
        (
            any(|s| s.bound.is_some()),
            "A rating after > or < is a 95% bound: winning or losing every game can't show how wide a gap is.",
        ),
        (
            any(|s| s.unplaced),
            "An agent with no rank is not placed: its games don't say where it stands.",
        ),
        (
            FigureFormat::of(summary).are_ratings && any(|s| s.unplaced && s.elo.is_none()),
            "No chain of results puts an unrated agent above or below the rated ones.",
        ),
    ];
    let apply = sentences.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text);
    apply.collect::<Vec<_>>().join(" ")
}

/// What stands beside the standings: the places and the seats, or the rates of the highest tiles
/// and the other metrics' means.
pub fn metrics(summary: &Summary) -> Vec<Table> {
    let tables = [tiles(&summary.standings), metric_means(&summary.standings)].into_iter();
    let tables = tables.chain(seat_tables::places(summary)).chain(seat_tables::seats(summary));
    tables.filter(|table| table.columns.len() > 1).collect()
}

fn tiles(standings: &[Standing]) -> Table {
    let mut table = TableBuilder::new(standings);
    table.text("Agent", |s| &s.agent);
    let reached = standings.iter().flat_map(|s| &s.tiles).map(|rate| rate.tile);
    for &tile in reached.collect::<BTreeSet<_>>().iter().rev().take(MOST_TILES).rev() {
        table.column(&tile.to_string(), ColumnKind::HighIsBest, |s| {
            let Some(&TileRate { rate, low, high, .. }) =
                s.tiles.iter().find(|rate| rate.tile == tile)
            else {
                return TableCell::default();
            };
            let aside = format!("({:.0}–{:.0})", (100.0 * low).floor(), (100.0 * high).ceil());
            TableCell { aside, ..TableCell::number(rate, percent(rate, 0)) }
        });
    }
    table.finish("Games that reached each tile", "")
}

fn metric_means(standings: &[Standing]) -> Table {
    let mut table = TableBuilder::new(standings);
    table.text("Agent", |s| &s.agent);
    let names: BTreeSet<_> = standings.iter().flat_map(|s| s.metrics.keys()).collect();
    for &name in names.iter().take(MOST_METRICS) {
        table.number(name, |s| s.metrics.get(name).copied(), short);
    }
    table.finish("Mean of each metric", shown_of(MOST_METRICS, names.len(), "metrics"))
}

/// The pairs, and each agent's record against the others.
pub fn pairs(summary: &Summary) -> Option<Section> {
    let units = FigureFormat::of(summary);
    let mut table = pairs_table(summary, units, TableBuilder::first(MOST_PAIRS, &summary.pairs))?;
    let mut records = Vec::new();
    let mut rows = 0;
    for (row, standing) in summary.standings.iter().enumerate() {
        let own = summary.pairs.iter().filter(|pair| pair.rows.contains(&row));
        let own = own.map(|pair| if pair.rows[0] == row { pair.clone() } else { pair.reversed() });
        let mut pairs: Vec<_> = own.collect();
        pairs.sort_by_key(|pair| pair.rows[1]);
        rows += pairs.len();
        if rows > MOST_RECORD_ROWS {
            break;
        }
        let record = pairs_table(summary, units, TableBuilder::new(&pairs));
        records.extend(record.map(|record| (standing.agent.clone(), record)));
    }
    let agents = BTreeSet::from_iter(summary.pairs.iter().flat_map(|pair| pair.rows)).len();
    if !units.are_ratings && 2 * summary.pairs.len() < agents * agents.saturating_sub(1) {
        table.add_note("Not every pair is compared.");
    }
    Some(Section { level: Importance::Detail, table, records, agents })
}

fn pairs_table(
    summary: &Summary,
    units: FigureFormat,
    mut table: TableBuilder<Pair>,
) -> Option<Table> {
    let versus = summary.kind == Kind::Versus;
    let value = |value| units.value(value);
    table.text("Agent", |pair| &pair.a);
    table.text("Against", |pair| &pair.b);
    if versus {
        record_columns(&mut table, summary.seats, Pair::record);
        table
            .number("Lead when they met", |pair| pair.head_to_head, value)
            .low_is_best(units.are_costs);
    }
    let heading = if units.are_ratings { "Elo gap" } else { "Difference" };
    table.number(heading, |pair| pair.difference, value).low_is_best(units.are_costs);
    table.interval(|pair| pair.low.zip(pair.high), value);
    table.number("Adjusted p", |pair| pair.p_holm, p_value).low_is_best(true);
    let (title, source) = if units.are_nash {
        ("Head to head", "The difference is of their Nash averages, which rest on all games.")
    } else if units.are_ratings {
        ("Head to head", "The gap is between their ratings, which rest on all games.")
    } else if versus {
        ("Head to head", "The difference is of their mean scores against the field, deal by deal.")
    } else {
        (
            "Pair by pair",
            "Differences are of their means, deal by deal where they played the same deals.",
        )
    };
    let note = format!(
        "{source} A pair is separated when p, adjusted for the number of pairs, is below 0.05."
    );
    Some(table.finish(title, note)).filter(|table| table.columns.len() > 2)
}

/// Wins, draws, losses and points, in games of at most so many `seats`.
pub fn record_columns<T>(table: &mut TableBuilder<T>, seats: usize, record: impl Fn(&T) -> Record) {
    let [wins, draws, losses] =
        if seats > 2 { ["Ahead", "Level", "Behind"] } else { ["Wins", "Draws", "Losses"] };
    table.count(wins, |item| record(item).wins);
    table.count(draws, |item| record(item).draws);
    table.count(losses, |item| record(item).losses).low_is_best(true);
    let share = |item: &T| Some(record(item).share()).filter(|share| share.is_finite());
    table.number("Points", share, |share| percent(share, 1));
}
