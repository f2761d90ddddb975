//! A plotters chart with its mesh, and the few kinds of series that all plots are made of.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::font::Font;
use super::palette::Palette;
use super::scale::AxisScale;
use super::{Area, DrawResult, MARGIN, px, width};
use crate::report::charts::{Axis, ChartEstimate};
use crate::stats::Bound;

/// The height of a level axis's ticks and label.
pub const AXIS_HEIGHT: i32 = px(42.0);
/// The length of the arrow from a bound.
pub const ARROW: i32 = px(22.0);

/// A place in the data's units.
pub type DataPoint = (f64, f64);
/// A place or a distance in the layout's units.
pub type Pixel = (i32, i32);

pub struct Axes<'a> {
    pub chart: ChartContext<'a, SVGBackend<'a>, Cartesian2d<AxisScale, AxisScale>>,
    palette: &'a Palette,
}

/// The direction in which an estimate's values grow, and where it stands on the other axis.
#[derive(Clone, Copy)]
pub enum Orientation {
    Row(f64),
    Column(f64),
}

impl Orientation {
    fn place(self, value: f64) -> DataPoint {
        match self {
            Self::Row(y) => (value, y),
            Self::Column(x) => (x, value),
        }
    }

    /// Turns a shape whose first coordinate grows with the values.
    fn turn(self, shape: &[Pixel]) -> Vec<Pixel> {
        match self {
            Self::Row(_) => shape.to_vec(),
            Self::Column(_) => shape.iter().map(|&(forward, aside)| (aside, -forward)).collect(),
        }
    }
}

impl<'a> Axes<'a> {
    /// Axes with no mesh yet. `builder` has the room for their labels.
    pub fn new(
        builder: &mut ChartBuilder<SVGBackend<'a>>,
        x: AxisScale,
        y: AxisScale,
        palette: &'a Palette,
    ) -> DrawResult<Self> {
        Ok(Self { chart: builder.build_cartesian_2d(x, y)?, palette })
    }

    /// Axes with a grid, the labelled axis `below`, and `left` of room for the other's ticks.
    pub fn with_grid(
        area: &Area<'a>,
        below: &Axis,
        x: AxisScale,
        y: AxisScale,
        left: i32,
        palette: &'a Palette,
    ) -> DrawResult<Self> {
        let length = width(area) - left;
        let label = Font::LABEL.fit(&label(below, &x), length + 2 * MARGIN);
        let x = x.ticked_across(&below.ticks, length, Font::NOTE, px(16.0));
        let mut builder = ChartBuilder::on(area);
        builder.x_label_area_size(AXIS_HEIGHT).y_label_area_size(left);
        let mut axes = Self::new(&mut builder, x, y, palette)?;
        axes.mesh(&label, Font::NOTE, true)?;
        Ok(axes)
    }

    /// Draws the ticks' labels and the level axis's, and if `ruled` the grid and the axes' lines.
    pub fn mesh(&mut self, label: &str, font: Font, ruled: bool) -> DrawResult {
        let x = self.chart.as_coord_spec().x_spec().clone();
        let y = self.chart.as_coord_spec().y_spec().clone();
        let opacity = if ruled { 1.0 } else { 0.0 };
        self.chart
            .configure_mesh()
            .bold_line_style(self.palette.grid.mix(opacity).stroke_width(px(1.0) as u32))
            .axis_style(self.palette.rule.mix(opacity).stroke_width(px(1.0) as u32))
            .set_all_tick_mark_size(px(4.0))
            .label_style(font.style(self.palette.muted, HPos::Center))
            .axis_desc_style(Font::LABEL.style(self.palette.ink, HPos::Center))
            .x_desc(label)
            .x_label_formatter(&|&value| x.label(value))
            .y_label_formatter(&|&value| y.label(value))
            .draw()
    }

    pub fn pixel(&self, place: DataPoint) -> Pixel {
        self.chart.backend_coord(&place)
    }

    pub fn line(&mut self, places: &[DataPoint], width: f64, colour: RGBColor) -> DrawResult {
        let style = colour.stroke_width(px(width) as u32);
        self.chart.draw_series(LineSeries::new(places.iter().copied(), style)).map(drop)
    }

    pub fn dashes(&mut self, places: &[DataPoint], dash: i32, colour: RGBColor) -> DrawResult {
        let style = colour.stroke_width(px(1.5) as u32);
        self.chart
            .draw_series(DashedLineSeries::new(places.to_vec(), dash, px(4.0), style))
            .map(drop)
    }

    pub fn dots(&mut self, places: &[DataPoint], radius: f64, colour: RGBAColor) -> DrawResult {
        let dots = places.iter().map(|&place| Circle::new(place, px(radius), colour.filled()));
        self.chart.draw_series(dots).map(drop)
    }

    pub fn polygon(&mut self, corners: Vec<DataPoint>, colour: RGBAColor) -> DrawResult {
        self.chart.draw_series([Polygon::new(corners, colour.filled())]).map(drop)
    }

    pub fn rectangle(
        &mut self,
        corners: [DataPoint; 2],
        inset: i32,
        colour: RGBAColor,
    ) -> DrawResult {
        let inset = inset as u32;
        let mut rectangle = Rectangle::new(corners, colour.filled());
        rectangle.set_margin(inset, inset, inset, inset);
        self.chart.draw_series([rectangle]).map(drop)
    }

    pub fn text(
        &mut self,
        place: DataPoint,
        offset: Pixel,
        text: &str,
        style: &TextStyle,
    ) -> DrawResult {
        let text = Text::new(text.to_owned(), offset, style);
        self.chart.draw_series([EmptyElement::at(place) + text]).map(drop)
    }

    /// A line whose points are offsets from `place`.
    pub fn symbol(
        &mut self,
        place: DataPoint,
        shape: Vec<Pixel>,
        width: f64,
        colour: RGBColor,
    ) -> DrawResult {
        let path = PathElement::new(shape, colour.stroke_width(px(width) as u32));
        self.chart.draw_series([EmptyElement::at(place) + path]).map(drop)
    }

    /// A dot on its interval, or for a bound an open dot with an arrow.
    pub fn estimate(
        &mut self,
        along: Orientation,
        estimate: &ChartEstimate,
        colour: RGBColor,
    ) -> DrawResult {
        if let Some(interval) = estimate.interval {
            self.interval(along, interval.low, interval.high, colour)?;
        }
        let place = along.place(estimate.value);
        let Some(bound) = estimate.bound else { return self.dots(&[place], 4.5, colour.into()) };
        let tip = if bound == Bound::Lower { ARROW } else { -ARROW };
        let barb = tip * 3 / 4;
        let arrow = [(0, 0), (tip, 0), (barb, tip / 5), (tip, 0), (barb, -tip / 5)];
        self.symbol(place, along.turn(&arrow), 2.0, colour)?;
        self.dots(&[place], 5.0, colour.into())?;
        self.dots(&[place], 3.0, self.palette.paper.into())
    }

    /// A line with a bar across each end, or an arrowhead where it runs off a log scale.
    fn interval(
        &mut self,
        along: Orientation,
        low: f64,
        high: f64,
        colour: RGBColor,
    ) -> DrawResult {
        const BAR: [Pixel; 2] = [(0, -px(4.0)), (0, px(4.0))];
        const ARROWHEAD: [Pixel; 3] = [(px(6.0), -px(4.0)), (0, 0), (px(6.0), px(4.0))];
        let scales = self.chart.as_coord_spec();
        let is_whole = match along {
            Orientation::Row(_) => scales.x_spec().holds(low),
            Orientation::Column(_) => scales.y_spec().holds(low),
        };
        let ends = [along.place(low), along.place(high)];
        self.line(&ends, 2.0, colour)?;
        let [from, to] = ends.map(|end| self.pixel(end));
        // Around a dot, the bars of a short one would only make it look square.
        if is_whole && (to.0 - from.0) + (from.1 - to.1) <= px(10.0) {
            return Ok(());
        }
        self.symbol(ends[0], along.turn(if is_whole { &BAR } else { &ARROWHEAD }), 1.5, colour)?;
        self.symbol(ends[1], along.turn(&BAR), 1.5, colour)
    }
}

pub fn label(axis: &Axis, scale: &AxisScale) -> String {
    if scale.log { format!("{}, log scale", axis.label) } else { axis.label.clone() }
}
