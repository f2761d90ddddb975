//! The tables of places and of seats, for games of three or more seats or ranked by score.

use super::units::FigureFormat;
use crate::base::format::percent;
use crate::report::Summary;
use crate::report::document::{Table, TableBuilder};

/// How often each agent took each place.
pub fn places(summary: &Summary) -> Option<Table> {
    let mut table = TableBuilder::new(&summary.standings);
    table.text("Agent", |s| &s.agent);
    for place in 0..summary.seats {
        table.number(&ordinal(place + 1), |s| s.share_of_place(place), |share| percent(share, 1));
    }
    let sizes_differ = summary.by_seat.iter().any(|seat| seat.seats != summary.seats);
    let caveat = if sizes_differ {
        " The tables differ in size, so compare ratings, not places."
    } else {
        ""
    };
    let note = format!("Level seats share their places.{caveat}");
    (summary.seats > 2 && summary.games > 0).then(|| table.finish("Places", note))
}

/// The table of each seat's advantage. With two seats by wins, a finding gives it instead.
pub fn seats(summary: &Summary) -> Option<Table> {
    if summary.by_seat.is_empty() || summary.first_seat.is_some() {
        return None;
    }
    let units = FigureFormat::of(summary);
    let show = |score| if summary.is_rated() { percent(score, 1) } else { units.value(score) };
    let mut table = TableBuilder::new(&summary.by_seat);
    table.keyed("Seat", |seat| {
        let key = 100 * seat.seats + seat.seat;
        Some((key as f64, format!("{} of {}", seat.seat, seat.seats)))
    });
    table.number(
        if summary.is_rated() { "Ahead of" } else { "Mean" },
        |seat| Some(seat.score),
        show,
    );
    table.interval(|seat| seat.low.zip(seat.high), show);
    table.count("Games", |seat| seat.games);
    let note = if summary.is_rated() {
        "The share of the other seats that each finished ahead of, whoever sat in it. 50% is no advantage."
    } else {
        "The mean score of each seat, whoever sat in it. The intervals leave out luck that a whole table shares."
    };
    Some(table.finish("Seats", note))
}

/// `1st` to `16th`.
pub fn ordinal(place: usize) -> String {
    format!("{place}{}", ["st", "nd", "rd"].get(place - 1).unwrap_or(&"th"))
}
