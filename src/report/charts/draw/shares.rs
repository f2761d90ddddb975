//! Shares, as shaded cells and as stacked bars.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::Axes;
use super::font::Font;
use super::palette::Palette;
use super::scale::AxisScale;
use super::{Area, DrawResult, height, px, rows, width};
use crate::base::format::{decimals_for, number, percent, signed};
use crate::report::charts::{Bars, Heatmap, Ticks};

const HEADER: i32 = px(40.0);
const LONGEST_UPRIGHT: i32 = px(130.0);
pub const PANEL_HEADER: i32 = px(22.0);
pub const LEGEND: i32 = px(28.0);
const SWATCH: i32 = px(12.0);

/// How a heatmap's values are shown.
struct Shading<'a> {
    /// The values at the worst and the best end of the shades.
    ends: [f64; 2],
    text: &'a dyn Fn(f64) -> String,
}

pub fn heatmap<'a>(area: &Area<'a>, map: &Heatmap, palette: &'a Palette) -> DrawResult {
    cells(area, map, &Shading { ends: [0.0, 1.0], text: &|share| percent(share, 0) }, palette)
}

pub fn leads<'a>(
    area: &Area<'a>,
    map: &Heatmap,
    lower_is_better: bool,
    palette: &'a Palette,
) -> DrawResult {
    let leads = map.rows.iter().flat_map(|row| &row.data).flatten();
    if !map.diverging {
        let [least, most] =
            [f64::min, f64::max].map(|end| leads.clone().copied().reduce(end).unwrap_or(0.0));
        let most = if most > least { most } else { least + 1.0 };
        let ends = if lower_is_better { [most, least] } else { [least, most] };
        let decimals = decimals_for(most - least);
        return cells(
            area,
            map,
            &Shading { ends, text: &|score| number(score, decimals) },
            palette,
        );
    }
    let largest = leads.map(|lead| lead.abs()).fold(0.0, f64::max);
    let largest = if largest > 0.0 { largest.min(1e300) } else { 1.0 };
    let best = if lower_is_better { -largest } else { largest };
    let decimals = decimals_for(largest);
    cells(
        area,
        map,
        &Shading { ends: [-best, best], text: &|lead| signed(lead, decimals) },
        palette,
    )
}

/// The length of the columns' names, if they must stand upright in a plot of this `width`.
fn upright_length(map: &Heatmap, width: i32) -> Option<i32> {
    let widest = Font::NOTE.widest(&map.columns);
    let least_pitch = width * 6 / 10 / map.columns.len().max(1) as i32;
    let need_turning = map.short_columns.is_none() && widest * 3 / 4 + px(4.0) > least_pitch;
    need_turning.then_some(widest.min(LONGEST_UPRIGHT))
}

/// The height above the cells.
pub fn header(map: &Heatmap, width: i32) -> i32 {
    upright_length(map, width).map_or(HEADER, |length| length + px(28.0))
}

fn cells<'a>(area: &Area<'a>, map: &Heatmap, key: &Shading, palette: &'a Palette) -> DrawResult {
    let [worst, best] = key.ends;
    let header = header(map, width(area));
    let left = rows::names(&area.margin(header, LEGEND, 0, 0), &map.rows, palette)?;
    let plot = area.margin(0, 0, left, 0);
    let pitch = width(&plot) / map.columns.len() as i32;
    let upright = upright_length(map, width(area));
    let are_long = Font::NOTE.widest(&map.columns) > pitch - px(6.0);
    let headings = map.short_columns.as_ref().filter(|_| are_long).unwrap_or(&map.columns);
    let shrunk = Font::NOTE.size * pitch / (Font::NOTE.widest(headings) + px(4.0));
    let font = Font::plain(shrunk.clamp(px(9.0), Font::NOTE.size));
    let level = font.fit_apart(headings.iter().filter(|_| upright.is_none()), pitch.max(px(32.0)));
    let ticks = Ticks::Named((0..).map(f64::from).zip(level).collect());
    let x = AxisScale::between(-0.5, map.columns.len() as f64 - 0.5);
    let x = x.ticked_across(&ticks, width(&plot), font, px(2.0));

    let mut builder = ChartBuilder::on(&plot);
    builder.top_x_label_area_size(header).margin_bottom(LEGEND);
    let mut axes = Axes::new(&mut builder, x, rows::scale(map.rows.len()), palette)?;
    axes.mesh(map.heading, font, false)?;
    if let Some(length) = upright {
        let font = Font::plain(pitch.min(Font::NOTE.size));
        let style = font.style(palette.muted, HPos::Left).transform(FontTransform::Rotate270);
        for (x, name) in (0..).map(f64::from).zip(font.fit_apart(&map.columns, length)) {
            axes.text((x, -0.5), (0, -px(5.0)), &name, &style)?;
        }
    }
    for (y, row) in (0..).map(f64::from).zip(&map.rows) {
        for (x, value) in (0..).map(f64::from).zip(&row.data) {
            let Some(value) = *value else {
                axes.dots(&[(x, y)], 1.5, palette.rule.into())?;
                continue;
            };
            let fill = palette.shade((value - worst) / (best - worst), map.diverging);
            let inset = (pitch / 24).min(px(1.0));
            axes.rectangle([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)], inset, fill)?;
            if let Some((figure, font)) = cell_figure((key.text)(value), pitch) {
                axes.text(
                    (x, y),
                    (0, 0),
                    &figure,
                    &font.style(palette.text_on(fill), HPos::Center),
                )?;
            }
        }
    }
    let shades = (0..=10).map(|step| palette.shade(f64::from(step) / 10.0, map.diverging));
    ramp(&plot, &(key.text)(worst), shades.collect(), &(key.text)(best), palette)
}

/// As much of a figure as a cell of this width has room for.
fn cell_figure(figure: String, width: i32) -> Option<(String, Font)> {
    if width >= px(44.0) && Font::NOTE.width(&figure) < width {
        return Some((figure, Font::NOTE));
    }
    let figure = figure.replace(['%', '+'], "");
    let font = Font::plain(px(10.0));
    (width >= px(22.0) && font.width(&figure) < width).then_some((figure, font))
}

pub fn bars<'a>(area: &Area<'a>, bars: &Bars, palette: &'a Palette) -> DrawResult {
    /// Half the height of a bar, in rows.
    const HALF: f64 = 0.39;
    let left = rows::names(&area.margin(PANEL_HEADER, LEGEND, 0, 0), &bars.rows, palette)?;
    let plot = area.margin(0, 0, left, 0);
    let worst = bars.parts.len().max(2) as f64 - 1.0;
    let fills: Vec<_> =
        (0..bars.parts.len()).map(|part| palette.shade(1.0 - part as f64 / worst, true)).collect();
    let font = Font::plain(px(11.0));
    let gap = px(32.0) / bars.panels.len() as i32;
    let panels = plot.margin(0, LEGEND, 0, -gap).split_evenly((1, bars.panels.len()));
    for (index, (heading, panel)) in bars.panels.iter().zip(&panels).enumerate() {
        let length = width(panel) - gap;
        let mut builder = ChartBuilder::on(panel);
        builder.top_x_label_area_size(PANEL_HEADER).margin_right(gap);
        let x = AxisScale::between(0.0, 1.0);
        let mut axes = Axes::new(&mut builder, x, rows::scale(bars.rows.len()), palette)?;
        axes.mesh(&Font::LABEL.fit(heading, length), Font::NOTE, false)?;
        for (y, row) in (0..).map(f64::from).zip(&bars.rows) {
            let counts = &row.data[index];
            let total: u64 = counts.iter().sum();
            let mut start = 0.0;
            for (&count, &fill) in counts.iter().zip(&fills).filter(|(count, _)| **count > 0) {
                let share = count as f64 / total as f64;
                axes.rectangle([(start, y - HALF), (start + share, y + HALF)], 0, fill)?;
                let figure = percent(share, 0);
                if f64::from(font.width(&figure) + px(4.0)) <= share * f64::from(length) {
                    let style = font.style(palette.text_on(fill), HPos::Center);
                    axes.text((start + share / 2.0, y), (0, 0), &figure, &style)?;
                }
                start += share;
            }
        }
    }
    match &bars.parts[..] {
        [first, _, _, _, .., last] => ramp(&plot, first, fills, last, palette),
        parts => legend(
            &plot,
            fills.into_iter().zip(parts.iter().map(String::as_str)).collect(),
            palette,
        ),
    }
}

/// A legend that names only its ends.
fn ramp(
    area: &Area,
    first: &str,
    fills: Vec<RGBAColor>,
    last: &str,
    palette: &Palette,
) -> DrawResult {
    let mut entries = vec![(TRANSPARENT, first)];
    entries.extend(fills.into_iter().map(|fill| (fill, "")));
    entries.push((TRANSPARENT, last));
    legend(area, entries, palette)
}

/// Swatches and their names, centred along the bottom of `area`.
fn legend(area: &Area, entries: Vec<(RGBAColor, &str)>, palette: &Palette) -> DrawResult {
    let widths = entries.iter().map(|&(fill, name)| {
        let swatch = if fill.alpha() > 0.0 { SWATCH + px(1.0) } else { 0 };
        let text = if name.is_empty() { 0 } else { Font::NOTE.width(name) + px(10.0) };
        (swatch, text + if swatch > 0 && text > 0 { px(8.0) } else { 0 })
    });
    let mut x = (width(area) - widths.clone().map(|(swatch, text)| swatch + text).sum::<i32>()) / 2;
    let y = height(area) - px(8.0);
    let style = Font::NOTE.style(palette.muted, HPos::Left);
    for (&(fill, name), (swatch, text)) in entries.iter().zip(widths) {
        area.draw(&Rectangle::new(
            [(x, y - SWATCH / 2), (x + SWATCH, y + SWATCH / 2)],
            fill.filled(),
        ))?;
        if text > 0 {
            area.draw_text(name, &style, (x + swatch + px(5.0), y))?;
        }
        x += swatch + text;
    }
    Ok(())
}
