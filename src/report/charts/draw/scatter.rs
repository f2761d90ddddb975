//! Points and curves between two axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{self, ARROW, AXIS_HEIGHT, Along, Axes, Place};
use super::font::Font;
use super::labels::Labels;
use super::palette::Palette;
use super::scale::Scale;
use super::{Area, Drawn, height, px, width};
use crate::report::charts::{Axis, Point, Scatter, Series, SeriesKind, Ticks};
use crate::stats::Bound;

const LONGEST_LABEL: i32 = px(185.0);

pub fn scatter<'a>(area: &Area<'a>, scatter: &Scatter, palette: &'a Palette) -> Drawn {
    // Several curves are named at their right ends.
    let curves = scatter.series.iter().filter(|series| {
        scatter.series.len() > 1
            && !series.name.is_empty()
            && matches!(series.kind, SeriesKind::Curve | SeriesKind::Path)
    });
    let room_for_names = if curves.clone().next().is_some() { 0.3 } else { 0.0 };
    let mut axes = set_up(area, scatter, room_for_names, palette)?;
    if let Some([good, bad]) = &scatter.thresholds {
        threshold(&mut axes, good, 1, palette.good)?;
        threshold(&mut axes, bad, -1, palette.bad)?;
    }
    let mut labels = Labels::within(axes.chart.plotting_area().get_pixel_range());
    for (index, series) in scatter.series.iter().enumerate() {
        line(&mut axes, &mut labels, series, index, palette)?;
    }
    for series in scatter.series.iter().rev() {
        let shown = if series.kind == SeriesKind::Path { 1 } else { usize::MAX };
        for point in series.points.iter().rev().take(shown) {
            mark(&mut axes, &mut labels, point, palette)?;
        }
    }
    for series in curves {
        let name = Font::NOTE.fit(&series.name, width(area) / 5);
        let choices = series.points.iter().rev().map(|point| (point, name.clone()));
        label(&mut axes, &mut labels, choices.collect(), palette)?;
    }
    for point in scatter.series.iter().flat_map(|series| &series.points) {
        let choices = point.labels.iter().map(|text| (point, Font::NOTE.fit(text, LONGEST_LABEL)));
        label(&mut axes, &mut labels, choices.collect(), palette)?;
    }
    Ok(())
}

fn set_up<'a>(
    area: &Area<'a>,
    scatter: &Scatter,
    room_for_names: f64,
    palette: &'a Palette,
) -> Drawn<Axes<'a>> {
    let points = scatter.series.iter().flat_map(|series| &series.points);
    let xs: Vec<_> = points.clone().map(|point| point.x).collect();
    let mut ys: Vec<_> = points.flat_map(|point| point.y.extent()).collect();
    ys.extend(scatter.thresholds.iter().flatten().map(|&(level, _)| level));
    let x = Scale::around(&xs, &scatter.x.ticks).padded(0.03, 0.03 + room_for_names);
    let y = Scale::around(&ys, &scatter.y.ticks).padded(0.05, 0.05);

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
        ticks.iter_mut().for_each(|(_, name)| *name = Font::NOTE.fit(name, room));
    }
    axis
}

/// A named level, and a zone on the `side` of it that is 1 for above and -1 for below.
fn threshold(axes: &mut Axes, (level, name): &(f64, String), side: i32, colour: RGBColor) -> Drawn {
    let left = (f64::MIN, *level);
    axes.rectangle([left, (f64::MAX, f64::from(side) * f64::MAX)], 0, colour.mix(0.1))?;
    axes.line(&[left, (f64::MAX, *level)], 1.5, colour)?;
    axes.text(left, (px(8.0), -side * px(12.0)), name, &Font::LABEL.style(colour, HPos::Left))
}

fn line(
    axes: &mut Axes,
    labels: &mut Labels,
    series: &Series,
    index: usize,
    palette: &Palette,
) -> Drawn {
    let Some(first) = series.points.first().filter(|_| series.kind != SeriesKind::Dots) else {
        return Ok(());
    };
    let places: Vec<_> = series.points.iter().map(place).collect();
    let has_one_colour = series.points.iter().all(|point| point.colour == first.colour);
    let colour = if has_one_colour { palette.agent(first.colour) } else { palette.rule };
    if palette.is_grey() && index > 0 {
        axes.dashes(&places, px([10.0, 4.0, 0.5][(index - 1) % 3]), colour)?;
    } else {
        axes.line(&places, if has_one_colour { 2.0 } else { 1.5 }, colour)?;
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

fn mark(axes: &mut Axes, labels: &mut Labels, point: &Point, palette: &Palette) -> Drawn {
    let [low, centre, high] = point.y.extent().map(|y| axes.pixel((point.x, y)));
    labels.avoid_line(low, high);
    labels.avoid_mark(centre);
    if let Some(bound) = point.y.bound {
        let down = if bound == Bound::Lower { -ARROW } else { ARROW };
        labels.keep_clear((centre.0, centre.1 + down / 2), px(10.0), ARROW);
    }
    axes.estimate(Along::Column(point.x), &point.y, palette.agent(point.colour))
}

/// Writes the first text that there is room for beside its point.
fn label(
    axes: &mut Axes,
    labels: &mut Labels,
    choices: Vec<(&Point, String)>,
    palette: &Palette,
) -> Drawn {
    for (point, text) in choices {
        if let Some(offset) = labels.place(axes.pixel(place(point)), Font::NOTE.width(&text)) {
            return axes.text(
                place(point),
                offset,
                &text,
                &Font::NOTE.style(palette.ink, HPos::Center),
            );
        }
    }
    Ok(())
}

fn place(point: &Point) -> Place {
    (point.x, point.y.value)
}
