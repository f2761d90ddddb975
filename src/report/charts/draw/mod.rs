//! Charts as SVG, drawn by plotters.
//!
//! Its coordinates are whole numbers, so a chart is laid out at four units to the pixel.

mod axes;
mod convert;
mod font;
mod key;
mod labels;
mod palette;
mod rows;
mod scale;
mod scatter;
mod shares;

pub use palette::dark_mode_css;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use self::font::Font;
use self::key::Legend;
use self::palette::Palette;
use super::{Chart, Format, Plot, Style, Theme};
use crate::base::error::{Error, Result};
use crate::base::format::one_line;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;

const MARGIN: i32 = px(18.0);
const WIDE: u32 = 800;
const NARROW: u32 = 420;
/// In a column of 85 mm, this width makes the labels 8 points high.
const COLUMN: u32 = 390;
const COLUMN_INCHES: f32 = 85.0 / 25.4;

/// Pixels as units of the layout.
const fn px(pixels: f64) -> i32 {
    (4.0 * pixels) as i32
}

impl Chart {
    /// The chart as a file.
    pub fn encode(&self, format: Format, style: &Style) -> Result<Vec<u8>> {
        let is_column = style.theme == Theme::Print && style.size.is_none();
        let zoom = if is_column {
            4
        } else if style.size.is_none() {
            2
        } else {
            1
        };
        let dpi = if is_column { COLUMN as f32 / COLUMN_INCHES } else { 96.0 };
        match format {
            Format::Svg => Ok(self.svg(style)?.into_bytes()),
            Format::Png => convert::png(&self.svg(style)?, zoom, Palette::of(style.theme).paper),
            Format::Pdf => convert::pdf(&self.svg(style)?, dpi),
            Format::Csv => Ok(self.csv().into_bytes()),
        }
    }

    fn svg(&self, style: &Style) -> Result<String> {
        let width = match (style.theme, style.size) {
            (Theme::Print, _) => COLUMN,
            (_, Some((width, _))) => width.clamp(NARROW, WIDE),
            (_, None) => WIDE,
        };
        self.lay_out(style.theme, width, style.size)
    }

    /// The chart for a phone's screen.
    pub fn narrow_svg(&self, theme: Theme) -> Result<String> {
        self.lay_out(theme, NARROW, None)
    }

    /// The chart is as high as it needs at this width, and then stretched and scaled to `size`.
    fn lay_out(&self, theme: Theme, width: u32, size: Option<(u32, u32)>) -> Result<String> {
        let palette = Palette::of(theme);
        let room = px(width.into()) - 2 * MARGIN;
        let title = Font::TITLE.wrap(&self.title, room);
        let note = Font::NOTE.wrap(&self.note, room);
        let headings =
            title.len() as i32 * Font::TITLE.line() + note.len() as i32 * Font::NOTE.line();
        let height = (headings + plot_height(&self.plot, theme, room) + 2 * MARGIN) / px(1.0) + 8;
        let (across, down) = size.unwrap_or((width, height as u32));
        let scale =
            f64::min(f64::from(across) / f64::from(width), f64::from(down) / f64::from(height));
        let units = [across, down].map(|side| px(f64::from(side) / scale) as u32);

        let mut drawing = String::new();
        let root = SVGBackend::with_string(&mut drawing, units.into()).into_drawing_area();
        draw(root, &title, &note, &self.plot, palette)
            .map_err(|error| Error::new(format!("can't draw the chart {}: {error}", self.name)))?;
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{across}\" height=\"{down}\" \
             viewBox=\"0 0 {} {}\" role=\"img\" stroke-linecap=\"round\" stroke-linejoin=\"round\" \
             font-family=\"DejaVu Sans,Verdana,Helvetica,Arial,sans-serif\">\n<title>{}</title>\n{}",
            units[0],
            units[1],
            escape_markup(&one_line(&self.title)),
            tidy(&drawing),
        ))
    }
}

fn plot_height(plot: &Plot, theme: Theme, width: i32) -> i32 {
    match plot {
        Plot::Intervals(_, rows) => rows::height(rows.len()) + axes::AXIS_HEIGHT,
        Plot::Distributions(_, rows) => {
            rows::height(rows.len()) + px(8.0) * rows.len().min(14) as i32 + axes::AXIS_HEIGHT
        }
        Plot::Heatmap(map) | Plot::Leads { map, .. } => {
            rows::height(map.rows.len()) + shares::header(map, width) + shares::LEGEND
        }
        Plot::Bars(bars) => rows::height(bars.rows.len()) + shares::PANEL_HEADER + shares::LEGEND,
        Plot::Scatter(scatter) => {
            let key = Legend::of(&scatter.series, width).map_or(0, |key| key.height());
            key + px(if theme == Theme::Print { 300.0 } else { 400.0 })
        }
    }
}

fn draw<'a>(
    root: Area<'a>,
    title: &[String],
    note: &[String],
    plot: &Plot,
    palette: &'a Palette,
) -> DrawResult {
    root.fill(&palette.paper)?;
    let mut area = root.margin(MARGIN - px(4.0), MARGIN, MARGIN, MARGIN);
    for (lines, font, colour) in
        [(title, Font::TITLE, palette.ink), (note, Font::NOTE, palette.muted)]
    {
        for line in lines {
            area.draw_text(line, &font.style(colour, HPos::Left), (0, font.line() / 2))?;
            area = area.margin(font.line(), 0, 0, 0);
        }
    }
    let area = area.margin(px(12.0), 0, 0, 0);
    match plot {
        Plot::Intervals(axis, rows) => rows::intervals(&area, axis, rows, palette),
        Plot::Distributions(axis, rows) => rows::distributions(&area, axis, rows, palette),
        Plot::Heatmap(map) => shares::heatmap(&area, map, palette),
        Plot::Leads { map, lower_is_better } => {
            shares::leads(&area, map, *lower_is_better, palette)
        }
        Plot::Bars(bars) => shares::bars(&area, bars, palette),
        Plot::Scatter(scatter) => scatter::scatter(&area, scatter, palette),
    }
}

/// What plotters wrote after its opening tag, without the attributes that say nothing. Users' text
/// can't match these patterns, since its quotes are escaped.
fn tidy(drawing: &str) -> String {
    let (_, elements) = drawing.split_once('\n').unwrap_or_default();
    let lines = elements.lines().map(|line| without_dy(line).unwrap_or_else(|| line.into()) + "\n");
    lines
        .collect::<String>()
        .replace(r#" opacity="1""#, "")
        .replace(r#" stroke="none""#, "")
        .replace(r#" stroke-width="1""#, "")
        .replace(r#" font-family="DejaVu Sans""#, "")
        // Only fills are translucent, and `opacity` would cost each of them a layer in a PDF.
        .replace(r#" opacity=""#, r#" fill-opacity=""#)
}

/// A text's opening tag with its `dy` added to its `y`. resvg would move only the first letter of
/// text that runs from right to left.
fn without_dy(tag: &str) -> Option<String> {
    let value = |name: &str| tag.split_once(&format!(" {name}=\""))?.1.split('"').next();
    let y = value("y")?;
    let dy = value("dy")?;
    let ems = match dy {
        // This centres digits and capitals.
        "0.5ex" => 0.36,
        "-0.5ex" => -0.27,
        _ => dy.strip_suffix("em")?.parse().ok()?,
    };
    let moved = y.parse::<f64>().ok()? + ems * value("font-size")?.parse::<f64>().ok()?;
    Some(tag.replace(&format!(" y=\"{y}\" dy=\"{dy}\""), &format!(" y=\"{moved:.0}\"")))
}

fn width(area: &Area) -> i32 {
    let columns = area.get_pixel_range().0;
    columns.end - columns.start
}

fn height(area: &Area) -> i32 {
    let rows = area.get_pixel_range().1;
    rows.end - rows.start
}

/// Text that stays text in XML, also as a value in double quotes.
fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
