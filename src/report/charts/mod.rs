//! Charts, each laid out once as a list of shapes and written as both SVG and PNG.
//!
//! To draw one more in the same style, make a [`Canvas`], ask it for a [`Plot`] with two [`Axis`]
//! values, add lines, dots and text, and call [`Canvas::finish`].
//!
//! Every agent is labelled in place, with its rank: no legend can cover data, colour is never the
//! only clue, and a name that the font lacks can still be looked up in the table.

mod axis;
mod canvas;
mod font;
mod grids;
mod png;
mod rows;
mod scatter;
mod strength;
mod svg;
mod sweeps;

pub use axis::{Axis, Plot};
pub use canvas::{Align, Canvas, Colour, Format, Pen, Point, Rect};

use super::Report;
use super::chart_files::{Chart, sweep_name};
use super::units::Units;
use crate::base::format::count;
use crate::stats::{Kind, Standing};

/// More rows than this can't be read.
const MOST_ROWS: usize = 40;

/// The report's charts, at the size that was asked for.
pub fn files(report: &Report) -> Vec<Chart> {
    let format = report.about.size.map_or(Format::WIDE, Format::Pixels);
    draw(report, format).into_iter().map(|(name, canvas)| canvas.finish(name)).collect()
}

/// Each chart as SVG for a wide screen and for a narrow one.
pub fn inline(report: &Report) -> Vec<[String; 2]> {
    let both = draw(report, Format::WIDE).into_iter().zip(draw(report, Format::NARROW));
    both.map(|((_, wide), (_, narrow))| [svg::svg(&wide), svg::svg(&narrow)]).collect()
}

fn draw(report: &Report, format: Format) -> Vec<(String, Canvas)> {
    let all = &report.summary.standings;
    let played = &all[..all.iter().take_while(|standing| standing.games > 0).count()];
    if played.is_empty() {
        return Vec::new();
    }
    let sheet = Sheet { report, format, played, units: Units::of(&report.summary) };
    let own = match report.summary.kind {
        Kind::Versus => [
            (
                if report.summary.is_rated() { "ratings" } else { "means" },
                strength::intervals(&sheet),
            ),
            ("head-to-head", Some(grids::head_to_head(&sheet))),
            ("seats", Some(grids::seats(&sheet))),
        ],
        Kind::Solo => [
            ("means", strength::intervals(&sheet)),
            ("distribution", strength::distribution(&sheet)),
            ("tiles", grids::tiles(&sheet)),
        ],
    };
    let named = own.into_iter().chain([("time", scatter::against_time(&sheet))]);
    let named = named.filter_map(|(name, canvas)| Some((name.to_owned(), canvas?)));
    named.chain((1..).map(sweep_name).zip(sweeps::curves(&sheet))).collect()
}

/// What all the charts of a report share.
struct Sheet<'a> {
    report: &'a Report,
    format: Format,
    /// The standings of the agents that have games.
    played: &'a [Standing],
    units: Units,
}

impl Sheet<'_> {
    /// The agents that get a row.
    fn top(&self) -> &[Standing] {
        &self.played[..self.played.len().min(MOST_ROWS)]
    }

    /// A canvas headed by what it shows and how to read it, or by the user's title.
    fn canvas(&self, subject: &str, key: &str, height: f64) -> Canvas {
        let (about, extent) = (&self.report.about, self.report.extent());
        let (title, context) = match (&about.title, &about.game) {
            (Some(_), _) => (self.report.title(), format!("{subject}. {extent}")),
            (None, Some(_)) => (subject.to_owned(), format!("{}: {extent}", self.report.title())),
            (None, None) => (subject.to_owned(), extent),
        };
        Canvas::new(&title, &format!("{context}. {key}"), self.format, height)
    }

    /// A canvas with room for a row for each of the top agents, and `extra` height.
    fn canvas_for_rows(&self, subject: &str, key: &str, extra: f64) -> Canvas {
        let rows = self.top().len();
        let cut = format!("The first {rows} of {} are shown. ", count(self.played.len() as u64));
        let key = format!("{}{key}", if rows < self.played.len() { &cut } else { "" });
        self.canvas(subject, &key, extra + rows as f64 * if rows > 14 { 22.0 } else { 34.0 })
    }

    /// An agent's rank, after its pool's number if there are several.
    fn rank(&self, standing: &Standing) -> String {
        match standing.pool.filter(|_| self.played.last().is_some_and(|last| last.pool > Some(1))) {
            Some(pool) => format!("{pool}.{}", standing.rank),
            None => standing.rank.to_string(),
        }
    }

    /// An axis for means, scores or ratings; logarithmic where the means span decades.
    fn strength_axis(&self, what: &str, values: impl Iterator<Item = f64> + Clone) -> Axis {
        let summary = &self.report.summary;
        if summary.is_rated() {
            return Axis::linear("Elo rating", values);
        }
        if summary.relative {
            let label = format!("{what} as a share of the deal's best");
            return Axis::linear(&label, values)
                .labelled(|share| crate::base::format::short(100.0 * share) + "%");
        }
        let label =
            format!("{what}{}", if summary.ascending() { " (lower is better)" } else { "" });
        let means = self.played.iter().filter_map(|standing| standing.mean);
        let (least, most) = axis::range(means);
        let never_negative = self.played.iter().all(|standing| standing.min >= Some(0.0));
        if never_negative && most >= 20.0 * if least > 0.0 { least } else { 5.0 } {
            return Axis::logarithmic(&label, values);
        }
        Axis::linear(&label, values)
    }
}

/// An agent's strength and the ends of its interval, where they are known.
fn extent_of(standing: &Standing) -> impl Iterator<Item = f64> + Clone + use<> {
    [standing.strength(), standing.low, standing.high].into_iter().flatten()
}
