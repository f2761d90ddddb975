//! The charts of games with several seats: who beat whom, the places, and the seats.

use super::parts::{chart, rows, top};
use super::{Axis, Bars, Chart, ChartEstimate, ChartRow, Heatmap, Plot, Ticks};
use crate::base::format::percent;
use crate::report::Report;
use crate::report::standings::seat_tables::ordinal;
use crate::report::standings::units::FigureFormat;
use crate::stats::{Interval, Pair, Record, SeatAdvantage};

pub fn head_to_head(report: &Report) -> Chart {
    let summary = &report.summary;
    let value = |pair: &Pair| if summary.is_rated() { pair.share() } else { pair.head_to_head };
    let agents = top(summary).len();
    let mut rows = rows(summary, |_| vec![None; agents]);
    for pair in summary.pairs.iter().filter(|pair| pair.rows[1] < agents) {
        let [a, b] = pair.rows;
        rows[a].data[b] = value(pair);
        rows[b].data[a] = value(&pair.reversed());
    }
    let map = Heatmap::of_pairs("Opponent", true, rows);
    let (key, plot) = if !summary.is_rated() {
        let key = "The row's mean score minus the column's, in the games in which they met.";
        (key, Plot::Leads { map, lower_is_better: summary.ascending() })
    } else if summary.seats > 2 {
        ("How often the row finished ahead of the column; level counts half.", Plot::Heatmap(map))
    } else {
        ("The row's share of the points against the column.", Plot::Heatmap(map))
    };
    chart(report, "head-to-head", "Head to head", key, plot)
}

pub fn places(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    let places = 0..summary.seats;
    let plot = Plot::Heatmap(Heatmap {
        heading: "Place",
        columns: places.clone().map(|place| ordinal(place + 1)).collect(),
        short_columns: Some(places.clone().map(|place| (place + 1).to_string()).collect()),
        diverging: false,
        rows: rows(summary, |standing| {
            places.clone().map(|place| standing.share_of_place(place)).collect()
        }),
    });
    let key = "How often each agent took each place. Level seats share their places.";
    (summary.seats > 2).then(|| chart(report, "places", "Places", key, plot))
}

pub fn seats(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    if summary.seats == 2 && summary.is_rated() {
        return Some(results_by_seat(report));
    }
    (!summary.by_seat.is_empty()).then(|| seat_advantages(report))
}

fn results_by_seat(report: &Report) -> Chart {
    let plot = Plot::Bars(Bars {
        panels: vec!["First seat".into(), "Second seat".into()],
        parts: vec!["Wins".into(), "Draws".into(), "Losses".into()],
        rows: rows(&report.summary, |standing| {
            vec![outcomes(standing.as_first), outcomes(standing.as_second)]
        }),
    });
    let key = "Each bar is all of an agent's games in that seat.";
    chart(report, "seats", "Results by seat", key, plot)
}

fn outcomes(record: Record) -> Vec<u64> {
    vec![record.wins, record.draws, record.losses]
}

fn seat_advantages(report: &Report) -> Chart {
    let summary = &report.summary;
    let units = FigureFormat::of(summary);
    let row = |seat: &SeatAdvantage| ChartRow {
        rank: String::new(),
        name: format!("Seat {} of {}", seat.seat, seat.seats),
        group: Some(seat.seats),
        data: Some(ChartEstimate {
            value: seat.score,
            interval: seat.low.zip(seat.high).map(|(low, high)| Interval { low, high }),
            bound: None,
            text: if summary.is_rated() { percent(seat.score, 1) } else { units.value(seat.score) },
        }),
    };
    let (axis, par) = if summary.is_rated() {
        (Axis::new("Other seats finished ahead of", Ticks::Percent), " 50% is no advantage.")
    } else {
        (Axis::new("Mean score", Ticks::Linear), "")
    };
    let key = format!("Each seat, whoever sat in it. Bars are 95% intervals.{par}");
    let plot = Plot::Intervals(axis, summary.by_seat.iter().map(row).collect());
    chart(report, "seats", "Seat advantage", &key, plot)
}
