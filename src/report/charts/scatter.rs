//! Strength against time per move, and the marks and labels that the sweeps' curves share with it.

use super::{Align, Axis, Canvas, Colour, MOST_ROWS, Pen, Plot, Point, Rect, Sheet, extent_of};
use crate::base::format::duration;
use crate::stats::{Bound, Standing};

pub const PLOT_HEIGHT: f64 = 400.0;

/// An agent's place on a plot of strength.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub row: usize,
    pub standing: &'a Standing,
    pub x: f64,
    pub y: f64,
}

impl Sheet<'_> {
    /// The mark of the agent in `row`, if it is on the same scale as the leader.
    pub(super) fn mark(&self, row: usize, x: f64) -> Option<Mark<'_>> {
        let standing = self.played.get(row).filter(|standing| standing.pool <= Some(1))?;
        Some(Mark { row, standing, x, y: standing.strength()? })
    }
}

pub fn against_time(sheet: &Sheet) -> Option<Canvas> {
    let timed =
        |row: usize| sheet.mark(row, sheet.played[row].us_per_move.filter(|&time| time > 0.0)?);
    let marks: Vec<_> = (0..sheet.played.len()).filter_map(timed).collect();
    if marks.len() < 2 {
        return None;
    }
    // Marks come best first, so an agent is on the frontier if it is faster than all before it.
    let mut fastest = f64::INFINITY;
    let faster = |mark: &&Mark| {
        let before = fastest;
        fastest = fastest.min(mark.x);
        mark.x < before
    };
    let frontier: Vec<_> = marks.iter().filter(faster).collect();

    let key = "Numbers are ranks. Rings mark the frontier: nobody is both faster and stronger.";
    let mut canvas = sheet.canvas("Strength against time", key, PLOT_HEIGHT);
    let time =
        Axis::logarithmic("Time per move", marks.iter().map(|mark| mark.x)).labelled(duration);
    let mut scatter = Scatter::new(&mut canvas, sheet, time, &marks);
    let points: Vec<_> = frontier.iter().map(|mark| scatter.plot.at(mark.x, mark.y)).collect();
    scatter.path(&points, Colour::RULE);
    for &point in &points {
        scatter.canvas.dot(point, 8.5, Colour::MUTED);
        scatter.canvas.dot(point, 7.25, Colour::PAPER);
    }
    marks.iter().rev().for_each(|mark| scatter.mark(mark, marks.len() <= MOST_ROWS));
    let others = marks.iter().filter(|mark| frontier.iter().all(|on| on.row != mark.row));
    for mark in frontier.iter().copied().chain(others).take(MOST_ROWS) {
        let rank = sheet.rank(mark.standing);
        let name = format!("{rank} {}", Pen::NOTE.fit(&mark.standing.agent, 170.0));
        let named = marks.len() <= 16 || frontier.iter().any(|on| on.row == mark.row);
        if !(named && scatter.label(mark, &name, Colour::INK)) {
            scatter.label(mark, &rank, Colour::INK);
        }
    }
    Some(canvas)
}

/// A plot of strength that remembers what is drawn on it, so that labels can keep clear.
pub struct Scatter<'a> {
    canvas: &'a mut Canvas,
    pub plot: Plot,
    marked: Vec<Point>,
    taken: Vec<Rect>,
    /// Lines and intervals, which a label may cross if it must.
    crossed: Vec<Rect>,
}

impl<'a> Scatter<'a> {
    pub(super) fn new(canvas: &'a mut Canvas, sheet: &Sheet, x: Axis, marks: &[Mark]) -> Self {
        let y = sheet
            .strength_axis("Mean score", marks.iter().flat_map(|mark| extent_of(mark.standing)));
        let plot = canvas.plot(x.padded(0.03, 0.03), y.padded(0.04, 0.04));
        Self { canvas, plot, marked: Vec::new(), taken: Vec::new(), crossed: Vec::new() }
    }

    pub fn path(&mut self, points: &[Point], colour: Colour) {
        self.canvas.path(points, 1.5, colour);
        for ends in points.windows(2) {
            let (across, down) = (ends[1].0 - ends[0].0, ends[1].1 - ends[0].1);
            let steps = (across.hypot(down) / 5.0).ceil().max(1.0);
            let along = |step| {
                (
                    ends[0].0 + across * f64::from(step) / steps,
                    ends[0].1 + down * f64::from(step) / steps,
                )
            };
            self.crossed.extend((0..steps as u32).map(|step| Rect::around(along(step), 3.0, 3.0)));
        }
    }

    pub fn mark(&mut self, mark: &Mark, with_interval: bool) {
        let (point, colour) = (self.plot.at(mark.x, mark.y), Colour::agent(mark.row));
        if let Some(interval) = mark.standing.interval().filter(|_| with_interval) {
            let [low, high] = [interval.low, interval.high].map(|end| self.plot.at(mark.x, end));
            self.canvas.whisker(low, high, self.plot.y.holds(interval.low), colour.faded(0.7));
            self.crossed.push(Rect::around((point.0, low.1.midpoint(high.1)), 9.0, low.1 - high.1));
        }
        match mark.standing.bound {
            None => self.canvas.dot(point, 4.5, colour),
            Some(bound) => {
                let down = if bound == Bound::Lower { -22.0 } else { 22.0 };
                self.canvas.bound(point, (0.0, down), colour);
                self.taken.push(Rect::around((point.0, point.1 + down / 2.0), 10.0, 24.0));
            }
        }
        self.marked.push(point);
        self.taken.push(Rect::around(point, 12.0, 12.0));
    }

    /// Writes `text` beside a mark, if there is a free place for it.
    pub fn label(&mut self, mark: &Mark, text: &str, colour: Colour) -> bool {
        let ((x, y), pen) = (self.plot.at(mark.x, mark.y), Pen { colour, ..Pen::NOTE });
        let (width, area) = (pen.width(text) + 2.0, self.plot.area);
        let (beside, corner) = (width / 2.0 + 11.0, width / 2.0 + 6.0);
        let offsets = [
            (beside, 0.0),
            (-beside, 0.0),
            (corner, 14.0),
            (-corner, -14.0),
            (0.0, -18.0),
            (0.0, 18.0),
            (corner, -14.0),
            (-corner, 14.0),
        ];
        let places =
            offsets.map(|(across, down)| Rect::around((x + across, y + down), width, 14.0));
        let hits =
            |rects: &[Rect], place: Rect| rects.iter().filter(|rect| rect.overlaps(place)).count();
        let inside = |place: &Rect| {
            place.left >= area.left
                && place.right <= area.right + 12.0
                && place.top >= area.top - 6.0
                && place.bottom <= area.bottom
        };
        let free = places.into_iter().filter(inside).filter(|&place| hits(&self.taken, place) == 0);
        // A label that lies as close to another mark as to its own would be read as that one's.
        let gap = |place: Rect, (x, y): Point| {
            (x - x.clamp(place.left, place.right)).hypot(y - y.clamp(place.top, place.bottom))
        };
        let rivals = |place| {
            self.marked
                .iter()
                .filter(|&&other| gap(place, other) < gap(place, (x, y)) + 3.0)
                .count()
        };
        let Some(place) = free.min_by_key(|&place| (rivals(place), hits(&self.crossed, place)))
        else {
            return false;
        };
        self.canvas.text(place.centre(), text, Align::Middle, pen);
        self.taken.push(place);
        true
    }
}
