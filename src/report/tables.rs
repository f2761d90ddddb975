//! The tables, built once for the terminal, Markdown and HTML.

use std::collections::BTreeSet;

use super::units::Units;
use super::{Summary, seat_tables};
use crate::base::format::{count, duration, number, p_value, percent, short};
use crate::stats::{Kind, Pair, Standing, TileRate};

const MOST_TILES: usize = 7;
const MOST_METRICS: usize = 12;
const LOW_IS_BEST: [&str; 8] =
    ["#", "Mean place", "Losses", "Forfeits", "Capped", "Time/move", "Work/move", "Adjusted p"];

#[derive(Clone)]
pub struct Table {
    pub title: String,
    pub columns: Vec<Column>,
    /// How to read it.
    pub note: String,
    /// Whether the page can show one agent's [`record`] in its place.
    pub has_pairs: bool,
}

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    pub numeric: bool,
    /// Which end of a numeric column the page sorts to the top first.
    pub low_is_best: bool,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What a numeric column sorts by.
    pub key: Option<f64>,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&Column, &Cell)> {
        self.columns.iter().map(move |column| (column, &column.cells[row]))
    }
}

/// Builds a table with a row for each item. A column with nothing in it is left out.
pub struct Builder<'a, T> {
    items: &'a [T],
    columns: Vec<Column>,
    /// Whether the columns added next hold scores that are costs.
    has_costs: bool,
}

impl<'a, T> Builder<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        Self { items, columns: Vec::new(), has_costs: false }
    }

    fn column(&mut self, heading: &str, numeric: bool, cell: impl Fn(&T) -> Cell) {
        let cells: Vec<_> = self.items.iter().map(cell).collect();
        if cells.iter().any(|cell| !cell.text.is_empty()) {
            let low_is_best = self.has_costs || LOW_IS_BEST.contains(&heading);
            self.columns.push(Column { heading: heading.to_owned(), numeric, low_is_best, cells });
        }
    }

    pub fn text(&mut self, heading: &str, text: impl Fn(&T) -> &str) {
        self.column(heading, false, |item| Cell { text: text(item).to_owned(), key: None });
    }

    pub fn keyed(&mut self, heading: &str, cell: impl Fn(&T) -> Option<(f64, String)>) {
        let keyed = |(key, text)| Cell { text, key: Some(key) };
        self.column(heading, true, |item| cell(item).map(keyed).unwrap_or_default());
    }

    pub fn number(
        &mut self,
        heading: &str,
        value: impl Fn(&T) -> Option<f64>,
        show: impl Fn(f64) -> String,
    ) {
        self.keyed(heading, |item| value(item).map(|value| (value, show(value))));
    }

    pub fn count(&mut self, heading: &str, value: impl Fn(&T) -> u64) {
        self.keyed(heading, |item| Some((value(item) as f64, count(value(item)))));
    }

    pub fn finish(self, title: impl Into<String>, note: impl Into<String>) -> Table {
        Table { title: title.into(), columns: self.columns, note: note.into(), has_pairs: false }
    }
}

/// The first `most` agents' standings, in a table for each pool.
pub fn standings(summary: &Summary, most: usize) -> Vec<Table> {
    let shown = &summary.standings[..most.min(summary.standings.len())];
    let (units, pools) = (Units::of(summary), summary.pools());
    let table = |rows: &[Standing]| match rows[0].pool {
        _ if pools < 2 => standings_of(rows, units).finish("Standings", ""),
        Some(pool) => standings_of(rows, units).finish(format!("Standings: pool {pool}"), ""),
        None => standings_of(rows, units).finish("Without games", ""),
    };
    let mut tables: Vec<_> =
        shown.chunk_by(|a, b| pools < 2 || a.pool == b.pool).map(table).collect();
    if let Some(last) = tables.last_mut() {
        last.note = legend(summary) + &left_out(shown.len(), summary.standings.len());
    }
    tables
}

fn standings_of(rows: &[Standing], units: Units) -> Builder<'_, Standing> {
    let mut table = Builder::new(rows);
    table.keyed("#", |s| {
        let text = if s.unplaced { "-".into() } else { count(s.rank as u64) };
        (s.games > 0).then_some((s.rank as f64, text))
    });
    table.text("Agent", |s| &s.agent);
    table.has_costs = units.are_costs;
    // A bound can lie below the rating of an agent that ranks lower, so the ranks give the order.
    let sign = if units.are_costs { 1.0 } else { -1.0 };
    table.column(units.heading(), true, |s| Cell {
        text: units.strength(s),
        key: (s.games > 0).then_some(sign * s.rank as f64),
    });
    table.keyed("95% interval", |s| Some((s.low?, units.range(s.low?, s.high?))));
    table.text("Ties", |s| &s.ties);
    table.number("Median", |s| s.median, units.scores(rows, |s| s.median));
    table.number("IQM", |s| s.iqm, |iqm| units.value(iqm));
    table.number("Min", |s| s.min, units.scores(rows, |s| s.min));
    table.number("Max", |s| s.max, units.scores(rows, |s| s.max));
    table.has_costs = false;
    table.count("Games", |s| s.games);
    if rows.iter().any(|s| s.places.len() > 2) {
        table.count("Wins", |s| s.wins);
        table.number("Mean place", |s| s.mean_place, |place| number(place, 2));
    } else if units.kind == Kind::Versus {
        table.count("Wins", |s| s.wins);
        table.count("Draws", |s| s.draws);
        table.count("Losses", |s| s.losses);
        let points = |s: &Standing| s.as_first.points() + s.as_second.points();
        let share = |s: &Standing| (s.games > 0).then(|| points(s) / s.games as f64);
        table.number("Points", share, |share| percent(share, 1));
    }
    if rows.iter().any(|s| s.faults > 0) {
        table.count("Forfeits", |s| s.faults);
    }
    if rows.iter().any(|s| s.capped > 0) {
        table.count("Capped", |s| s.capped);
    }
    table.number("Time/move", |s| s.us_per_move, duration);
    table.number("Work/move", |s| s.work_per_move.filter(|&work| work > 0.0), short);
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
        (summary.ascending(), "Lower is better."),
        (any(|s| !s.ties.is_empty()), "Agents that share a letter under Ties are not separated."),
        (
            any(|s| s.bound.is_some()),
            "A rating after > or < is a 95% bound: a clean sweep can't show how wide a gap is.",
        ),
        (
            any(|s| s.unplaced && s.bound.is_some()),
            "An agent with no rank is not placed: its bound doesn't say where it stands.",
        ),
        (
            any(|s| s.pool.is_some() && s.elo.is_none()),
            "No chain of results puts an unrated agent above or below the rated ones.",
        ),
    ];
    let apply = sentences.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text);
    apply.collect::<Vec<_>>().join(" ")
}

fn left_out(shown: usize, all: usize) -> String {
    if shown == all {
        return String::new();
    }
    let [shown, all] = [shown, all].map(|rows| count(rows as u64));
    format!(" These are the first {shown} rows of {all}; summary.json has the rest.")
}

/// What stands beside the standings, for the first `most` agents: their places and the seats, or
/// the rates of the highest tiles and the other metrics' means.
pub fn metrics(summary: &Summary, most: usize, intervals: bool) -> Vec<Table> {
    let shown = &summary.standings[..most.min(summary.standings.len())];
    let left_out = left_out(shown.len(), summary.standings.len());

    let mut tiles = Builder::new(shown);
    tiles.text("Agent", |s| &s.agent);
    let reached = shown.iter().flat_map(|s| &s.tiles).map(|rate| rate.tile);
    for &tile in reached.collect::<BTreeSet<_>>().iter().rev().take(MOST_TILES).rev() {
        tiles.keyed(&tile.to_string(), |s| {
            let &TileRate { rate, low, high, .. } =
                s.tiles.iter().find(|rate| rate.tile == tile)?;
            let range = format!(" ({:.0}–{:.0})", (100.0 * low).floor(), (100.0 * high).ceil());
            Some((rate, percent(rate, 0) + if intervals { &range } else { "" }))
        });
    }
    let note = if intervals { format!("With 95% intervals.{left_out}") } else { left_out.clone() };
    let tiles = tiles.finish("Games that reached each tile", note);

    let mut means = Builder::new(shown);
    means.text("Agent", |s| &s.agent);
    let names: BTreeSet<_> = shown.iter().flat_map(|s| s.metrics.keys()).collect();
    for name in names.into_iter().take(MOST_METRICS) {
        means.number(name, |s| s.metrics.get(name).copied(), short);
    }
    let places = seat_tables::places(summary, shown, &left_out);
    let tables = [tiles, means.finish("Mean of each metric", left_out)].into_iter();
    let tables = tables.chain(places).chain(seat_tables::seats(summary));
    tables.filter(|table| table.columns.len() > 1).collect()
}

/// The first `most` pairs.
pub fn pairs(summary: &Summary, most: usize) -> Option<Table> {
    pairs_table(summary, &summary.pairs[..most.min(summary.pairs.len())])
}

/// The pairs of the agent in this row of the standings, from its own side and without its name.
pub fn record(summary: &Summary, row: usize) -> Option<Table> {
    let own = summary.pairs.iter().filter(|pair| pair.rows.contains(&row));
    let mut pairs: Vec<_> =
        own.map(|pair| if pair.rows[0] == row { pair.clone() } else { pair.reversed() }).collect();
    pairs.sort_by_key(|pair| pair.rows[1]);
    let mut table = pairs_table(summary, &pairs)?;
    table.columns.remove(0);
    Some(table)
}

fn pairs_table(summary: &Summary, shown: &[Pair]) -> Option<Table> {
    let units = Units::of(summary);
    let versus = summary.kind == Kind::Versus;
    let mut table = Builder::<Pair>::new(shown);
    table.text("Agent", |pair| &pair.a);
    table.text("Against", |pair| &pair.b);
    if versus {
        let [wins, draws, losses] = if summary.seats > 2 {
            ["Ahead", "Level", "Behind"]
        } else {
            ["Wins", "Draws", "Losses"]
        };
        table.count(wins, |pair| pair.wins);
        table.count(draws, |pair| pair.draws);
        table.count(losses, |pair| pair.losses);
        table.number("Points", Pair::share, |share| percent(share, 1));
        table.number("Lead when they met", |pair| pair.head_to_head, |lead| units.value(lead));
    }
    let heading = if summary.is_rated() { "Elo gap" } else { "Difference" };
    table.has_costs = units.are_costs;
    table.number(heading, |pair| pair.difference, |difference| units.value(difference));
    table.keyed("95% interval", |pair| Some((pair.low?, units.range(pair.low?, pair.high?))));
    table.number("Adjusted p", |pair| pair.p_holm, p_value);
    let (title, source) = if summary.is_rated() {
        ("Head to head", "The gap is between their ratings, which rest on all games.")
    } else if versus {
        ("Head to head", "The difference is of their mean scores against the field, deal by deal.")
    } else {
        ("Pair by pair", "Differences are over the deals that both agents played.")
    };
    let left_out = left_out(shown.len(), summary.pairs.len());
    let note = format!(
        "{source} A pair is separated when p, adjusted for the number of pairs, is below 0.05.{left_out}"
    );
    let table = Table { has_pairs: true, ..table.finish(title, note) };
    (table.columns.len() > 2).then_some(table)
}
