//! Points and curves between two axes.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{self, ARROW, AXIS_HEIGHT, Axes, DataPoint, Orientation};
use super::font::Font;
use super::key::{GAP, Legend, SAMPLE};
use super::labels::LabelPlacer;
use super::palette::Palette;
use super::scale::AxisScale;
use super::{Area, DrawResult, height, px, width};
use crate::report::charts::{Axis, Point, Scatter, Series, SeriesKind, Ticks};
use crate::stats::Bound;

const LONGEST_LABEL: i32 = px(185.0);

pub fn scatter<'a>(area: &Area<'a>, scatter: &Scatter, palette: &'a Palette) -> DrawResult {
    let mut axes = set_up(&key(area, &scatter.series, palette)?, scatter, palette)?;
    if let Some([good, bad]) = &scatter.thresholds {
        threshold(&mut axes, good, 1, palette.good)?;
        threshold(&mut axes, bad, -1, palette.bad)?;
    }
    // Grey bands that overlap would soon be as dark as their curves.
    let bands = scatter.series.iter().filter(|series| series.kind == SeriesKind::Band).count();
    let opacity = if palette.is_grey() { 0.32 / bands.max(2) as f64 } else { 0.16 };
    for (index, series) in scatter.series.iter().enumerate() {
        let edge =
            |end: usize| series.points.iter().map(move |point| (point.x, point.y.extent()[end]));
        if series.kind == SeriesKind::Band
            && series.points.iter().any(|point| point.y.interval.is_some())
        {
            axes.polygon(
                edge(0).chain(edge(2).rev()).collect(),
                colour(series, index, palette).mix(opacity),
            )?;
        }
    }
    let mut labels = LabelPlacer::within(axes.chart.plotting_area().get_pixel_range());
    for (index, series) in scatter.series.iter().enumerate() {
        line(&mut axes, &mut labels, series, index, palette)?;
    }
    for series in scatter.series.iter().rev() {
        let shown = match series.kind {
            SeriesKind::Line | SeriesKind::Band | SeriesKind::Level => 0,
            SeriesKind::Path => 1,
            _ => usize::MAX,
        };
        let marked = series.points.iter().rev().enumerate();
        for (_, point) in marked.filter(|(back, point)| *back < shown || !point.labels.is_empty()) {
            mark(&mut axes, &mut labels, point, palette)?;
        }
    }
    let points = scatter.series.iter().flat_map(|series| &series.points);
    let texts = points.clone().flat_map(|point| &point.labels);
    let mut texts = Font::NOTE.fit_apart(texts, LONGEST_LABEL).into_iter();
    for point in points {
        let own: Vec<_> = texts.by_ref().take(point.labels.len()).collect();
        label(&mut axes, &mut labels, place(point), &own, palette)?;
    }
    Ok(())
}

/// Draws the key, if there is one, and returns the rest of `area`.
fn key<'a>(area: &Area<'a>, all: &[Series], palette: &Palette) -> DrawResult<Area<'a>> {
    let Some(key) = Legend::of(all, width(area)) else { return Ok(area.clone()) };
    let (places, rest) = key.lay_out(area);
    for ((index, name), (x, y)) in key.entries.iter().zip(places) {
        let ends = vec![(x, y), (x + SAMPLE, y)];
        let style = colour(&all[*index], *index, palette).stroke_width(px(2.0) as u32);
        match dash(&all[*index], *index, palette) {
            Some(dash) => area.draw(&DashedPathElement::new(ends, dash, px(4.0), style))?,
            None => area.draw(&PathElement::new(ends, style))?,
        }
        area.draw_text(name, &Font::NOTE.style(palette.ink, HPos::Left), (x + SAMPLE + GAP, y))?;
    }
    Ok(rest)
}

/// The colour of a series' points, if they all have the same. Without colours, the dashes repeat
/// after four curves, so the later ones are lighter.
fn colour(series: &Series, index: usize, palette: &Palette) -> RGBColor {
    match &series.points[..] {
        _ if palette.is_grey() && index % 8 >= 4 => palette.rule,
        [first, rest @ ..] if rest.iter().all(|point| point.colour == first.colour) => {
            palette.agent(first.colour)
        }
        _ => palette.rule,
    }
}

/// Without colours, the length of its dashes tells a curve from the others.
fn dash(series: &Series, index: usize, palette: &Palette) -> Option<i32> {
    if series.kind == SeriesKind::Level {
        return Some(px(if palette.is_grey() { 14.0 - 3.0 * (index % 4) as f64 } else { 6.0 }));
    }
    [None, Some(10.0), Some(4.0), Some(0.5)][index % 4].filter(|_| palette.is_grey()).map(px)
}

fn set_up<'a>(area: &Area<'a>, scatter: &Scatter, palette: &'a Palette) -> DrawResult<Axes<'a>> {
    let points = scatter.series.iter().flat_map(|series| &series.points);
    let placed = scatter.series.iter().filter(|series| series.kind != SeriesKind::Level);
    let mut xs: Vec<_> = placed.flat_map(|series| &series.points).map(|point| point.x).collect();
    if let Ticks::Named(ticks) = &scatter.x.ticks {
        xs.extend(ticks.iter().map(|&(place, _)| place));
    }
    let mut ys: Vec<_> = points.flat_map(|point| point.y.extent()).collect();
    ys.extend(scatter.thresholds.iter().flatten().map(|&(level, _)| level));
    let x = AxisScale::around(&xs, &scatter.x.ticks).padded(0.03, 0.03);
    let y = AxisScale::around(&ys, &scatter.y.ticks).padded(0.05, 0.05);

    // Level text reads better than an axis's label on its side.
    let heading = Font::LABEL.fit(&axes::label(&scatter.y, &y), width(area));
    area.draw_text(&heading, &Font::LABEL.style(palette.ink, HPos::Left), (0, px(6.0)))?;
    let plot = area.margin(px(24.0), 0, 0, 0);
    let y = y.ticked_up(&scatter.y.ticks, height(&plot) - AXIS_HEIGHT);
    let left = Font::NOTE.widest(y.ticks.iter().map(|(_, label)| label)) + px(8.0);
    let below = with_short_names(&scatter.x, width(area) * 3 / 5);
    Axes::with_grid(&plot, &below, x, y, left, palette)
}

fn with_short_names(axis: &Axis, length: i32) -> Axis {
    let mut axis = axis.clone();
    if let Ticks::Named(ticks) = &mut axis.ticks {
        let room = (length / ticks.len().max(3) as i32 - px(16.0)).max(px(56.0));
        let fitted = Font::NOTE.fit_apart(ticks.iter().map(|(_, name)| name), room);
        ticks.iter_mut().zip(fitted).for_each(|((_, name), fitted)| *name = fitted);
    }
    axis
}

/// A named level, and a zone on the `side` of it that is 1 for above and -1 for below.
fn threshold(
    axes: &mut Axes,
    (level, name): &(f64, String),
    side: i32,
    colour: RGBColor,
) -> DrawResult {
    let left = (f64::MIN, *level);
    axes.rectangle([left, (f64::MAX, f64::from(side) * f64::MAX)], 0, colour.mix(0.1))?;
    axes.line(&[left, (f64::MAX, *level)], 1.5, colour)?;
    axes.text(left, (px(8.0), -side * px(12.0)), name, &Font::LABEL.style(colour, HPos::Left))
}

fn line(
    axes: &mut Axes,
    labels: &mut LabelPlacer,
    series: &Series,
    index: usize,
    palette: &Palette,
) -> DrawResult {
    if series.kind == SeriesKind::Dots || series.points.is_empty() {
        return Ok(());
    }
    let places: Vec<_> = match series.kind {
        SeriesKind::Level => [f64::MIN, f64::MAX].map(|x| (x, series.points[0].y.value)).into(),
        _ => series.points.iter().map(place).collect(),
    };
    let colour = colour(series, index, palette);
    match dash(series, index, palette) {
        Some(dash) => axes.dashes(&places, dash, colour)?,
        None => axes.line(&places, if colour == palette.rule { 1.5 } else { 2.0 }, colour)?,
    }
    for ends in places.windows(2) {
        labels.avoid_line(axes.pixel(ends[0]), axes.pixel(ends[1]));
    }
    if series.kind == SeriesKind::Frontier {
        axes.dots(&places, 8.5, palette.muted.into())?;
        axes.dots(&places, 7.25, palette.paper.into())?;
    }
    Ok(())
}

fn mark(axes: &mut Axes, labels: &mut LabelPlacer, point: &Point, palette: &Palette) -> DrawResult {
    let [low, centre, high] = point.y.extent().map(|y| axes.pixel((point.x, y)));
    labels.avoid_line(low, high);
    labels.avoid_mark(centre);
    if let Some(bound) = point.y.bound {
        let down = if bound == Bound::Lower { -ARROW } else { ARROW };
        labels.keep_clear((centre.0, centre.1 + down / 2), px(10.0), ARROW);
    }
    axes.estimate(Orientation::Column(point.x), &point.y, palette.agent(point.colour))
}

/// Writes the first of the `texts` that there is room for near its point.
fn label(
    axes: &mut Axes,
    labels: &mut LabelPlacer,
    point: DataPoint,
    texts: &[String],
    palette: &Palette,
) -> DrawResult {
    for text in texts {
        if let Some(label) = labels.place(axes.pixel(point), Font::NOTE.width(text)) {
            if let Some(line) = label.leader {
                axes.symbol(point, line.into(), 1.0, palette.muted)?;
            }
            return axes.text(
                point,
                label.centre,
                text,
                &Font::NOTE.style(palette.ink, HPos::Center),
            );
        }
    }
    Ok(())
}

fn place(point: &Point) -> DataPoint {
    (point.x, point.y.value)
}
