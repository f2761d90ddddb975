//! Plots with a row for each agent: rank, colour and name down the left, and values along an axis.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{ARROW, AXIS_HEIGHT, Axes, Orientation};
use super::font::Font;
use super::palette::Palette;
use super::scale::AxisScale;
use super::{Area, DrawResult, px, width};
use crate::report::charts::{Axis, ChartEstimate, ChartRow, ScoreSpread, Ticks};
use crate::stats::Bound;

/// More rows than this are set closer.
const FEW_ROWS: usize = 14;

pub fn height(rows: usize) -> i32 {
    rows as i32 * px(if rows > FEW_ROWS { 22.0 } else { 34.0 })
}

/// A scale on which each row is at its index, from the top.
pub fn scale(rows: usize) -> AxisScale {
    AxisScale::between(rows as f64 - 0.5, -0.5)
}

/// Names the rows down the left of `area`, and returns how much of its width that took.
pub fn names<T>(area: &Area, rows: &[ChartRow<T>], palette: &Palette) -> DrawResult<i32> {
    let ranks = Font::NOTE.widest(rows.iter().map(|row| &row.rank));
    // A name with no rank beside it has nothing else to tell it by.
    let tenths = if rows.iter().any(ChartRow::is_agent) { 3 } else { 5 };
    let names = Font::LABEL.widest(rows.iter().map(|row| &row.name)).min(width(area) * tenths / 10);
    let has_dots = !palette.is_grey() && rows.iter().any(ChartRow::is_agent);
    let start = ranks + px(if has_dots { 22.0 } else { 8.0 });
    let fitted = Font::LABEL.fit_apart(rows.iter().map(|row| &row.name), names);
    for (index, (row, strip)) in rows.iter().zip(area.split_evenly((rows.len(), 1))).enumerate() {
        let y = super::height(&strip) / 2;
        strip.draw_text(&row.rank, &Font::NOTE.style(palette.muted, HPos::Right), (ranks, y))?;
        strip.draw_text(&fitted[index], &Font::LABEL.style(palette.ink, HPos::Left), (start, y))?;
        if has_dots && row.is_agent() {
            strip.draw(&Circle::new(
                (start - px(11.0), y),
                px(4.0),
                palette.agent(index).filled(),
            ))?;
        }
        if index > 0 && rows[index - 1].group != row.group {
            let style = palette.rule.stroke_width(px(1.0) as u32);
            strip.draw(&PathElement::new(vec![(0, 0), (width(area), 0)], style))?;
        }
    }
    Ok(start + Font::LABEL.widest(&fitted) + px(14.0))
}

pub fn intervals<'a>(
    area: &Area<'a>,
    axis: &Axis,
    rows: &[ChartRow<Option<ChartEstimate>>],
    palette: &'a Palette,
) -> DrawResult {
    let left = names(&area.margin(0, AXIS_HEIGHT, 0, 0), rows, palette)?;
    let figures: Vec<_> = rows
        .iter()
        .map(|row| row.data.as_ref().map_or("-".into(), |estimate| estimate.text.clone()))
        .collect();
    let figures_width = Font::LABEL.widest(&figures).min((width(area) - left) * 2 / 5);
    let right = figures_width + px(12.0);
    let plot = area.margin(0, 0, left, right);

    let estimates = rows.iter().filter_map(|row| row.data.as_ref());
    let values: Vec<_> = estimates.clone().flat_map(ChartEstimate::extent).collect();
    let [before, after] = [Bound::Upper, Bound::Lower].map(|bound| {
        let has_arrow = estimates.clone().any(|estimate| estimate.bound == Some(bound));
        if has_arrow { 1.2 * f64::from(ARROW) / f64::from(width(&plot)) } else { 0.0 }
    });
    let x = AxisScale::around(&values, &axis.ticks).padded(before, after);
    let mut y = scale(rows.len());
    y.ticks = (0..rows.len()).map(|row| (row as f64, String::new())).collect();
    let mut axes = Axes::with_grid(&plot, axis, x, y, 0, palette)?;
    if matches!(axis.ticks, Ticks::Chance) {
        axes.dashes(&[(0.5, f64::MIN), (0.5, f64::MAX)], px(4.0), palette.muted)?;
    }

    let style = Font::LABEL.style(palette.ink, HPos::Right);
    for (index, (row, figure)) in rows.iter().zip(&figures).enumerate() {
        let figure = Font::LABEL.fit(figure, figures_width);
        axes.text((f64::INFINITY, index as f64), (right, 0), &figure, &style)?;
        if let Some(estimate) = &row.data {
            let colour = if row.is_agent() { palette.agent(index) } else { palette.ink };
            axes.estimate(Orientation::Row(index as f64), estimate, colour)?;
        }
    }
    Ok(())
}

pub fn distributions<'a>(
    area: &Area<'a>,
    axis: &Axis,
    rows: &[ChartRow<ScoreSpread>],
    palette: &'a Palette,
) -> DrawResult {
    /// Half the height of a box, in rows.
    const HALF: f64 = 0.36;
    let left = names(&area.margin(0, AXIS_HEIGHT, 0, 0), rows, palette)?;
    let values: Vec<_> = rows.iter().flat_map(|row| row.data.sorted.clone()).collect();
    let x = AxisScale::around(&values, &axis.ticks);
    let plot = area.margin(0, 0, left, 0);
    let mut axes = Axes::with_grid(&plot, axis, x, scale(rows.len()), 0, palette)?;
    let radius = if rows.len() > FEW_ROWS || palette.is_grey() { 1.5 } else { 2.0 };
    for (index, row) in rows.iter().enumerate() {
        let ScoreSpread { sorted, median } = &row.data;
        let y = index as f64;
        let colour = if palette.is_grey() { palette.muted } else { palette.agent(index) };
        let quarter = sorted.len() / 4;
        let corners = [(sorted[quarter], y - HALF), (sorted[sorted.len() - 1 - quarter], y + HALF)];
        axes.rectangle(corners, 0, colour.mix(0.2))?;
        // Steps of the golden ratio scatter neighbours evenly.
        let offsets = (0..).map(|dot| (0.5 + f64::from(dot) * 0.618_034).fract() - 0.5);
        let heights = offsets.map(|offset| y + 1.6 * HALF * offset);
        let dots: Vec<_> = sorted.iter().copied().zip(heights).collect();
        axes.dots(&dots, radius, colour.mix(0.65))?;
        axes.line(&[(*median, y - HALF), (*median, y + HALF)], 2.0, palette.ink)?;
    }
    Ok(())
}
