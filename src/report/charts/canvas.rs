//! A chart as a list of shapes, and the look that all charts share.

use super::{Chart, png, svg};
use crate::base::names::one_line;

const MARGIN: f64 = 18.0;

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [u8; 3], pub f32);

impl Colour {
    pub const PAPER: Self = Self::hex(0xffffff);
    pub const INK: Self = Self::hex(0x1f2328);
    pub const MUTED: Self = Self::hex(0x59636e);
    pub const RULE: Self = Self::hex(0xaab2bb);
    pub const GRID: Self = Self::hex(0xe6e9ed);
    pub const GOOD: Self = Self::hex(0x01736a);
    pub const BAD: Self = Self::hex(0xa6611a);

    const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue], 1.0)
    }

    /// The colour of the agent in this row of the standings, from Okabe and Ito's and Paul Tol's
    /// palettes for colour-blind readers.
    pub fn agent(row: usize) -> Self {
        const PALETTE: [u32; 10] = [
            0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0x999933,
            0x882255, 0x555555,
        ];
        Self::hex(PALETTE[row % PALETTE.len()])
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self(self.0, opacity)
    }
}

/// Which part of a text is at its point. It is always centred vertically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Start,
    Middle,
    End,
}

/// How text is written.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
}

impl Pen {
    pub const TITLE: Self = Self { size: 17.0, bold: true, colour: Colour::INK };
    pub const LABEL: Self = Self { size: 13.0, bold: false, colour: Colour::INK };
    pub const NOTE: Self = Self { size: 12.0, bold: false, colour: Colour::MUTED };
}

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn around((x, y): Point, width: f64, height: f64) -> Self {
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Rect(Rect, Colour),
    Dot {
        centre: Point,
        radius: f64,
        colour: Colour,
    },
    Line {
        from: Point,
        to: Point,
        width: f64,
        colour: Colour,
    },
    /// The point is on the baseline.
    Text {
        at: Point,
        text: String,
        align: Align,
        pen: Pen,
    },
}

/// A chart's size.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// This wide and as high as it needs. The PNG has twice the pixels each way.
    Width(f64),
    /// Exactly this size, with the text scaled to suit.
    Pixels((u32, u32)),
}

impl Format {
    pub const WIDE: Self = Self::Width(800.0);
    pub const NARROW: Self = Self::Width(420.0);
}

/// A chart being drawn. Coordinates run right and down.
pub struct Canvas {
    /// What is still free to draw in.
    pub area: Rect,
    pub(super) title: String,
    pub(super) size: (f64, f64),
    pub(super) svg_pixels: (u32, u32),
    pub(super) png_pixels: (u32, u32),
    pub(super) shapes: Vec<Shape>,
}

impl Canvas {
    /// A canvas with its headings drawn, and at least `height` free below them.
    pub fn new(title: &str, subtitle: &str, format: Format, height: f64) -> Self {
        let width = match format {
            Format::Width(width) => width,
            Format::Pixels((width, _)) => f64::from(width).clamp(420.0, 800.0),
        };
        let lines = |pen: Pen, text: &str| {
            pen.wrap(&one_line(text), width - 2.0 * MARGIN).into_iter().map(move |line| (pen, line))
        };
        let lines: Vec<_> = lines(Pen::TITLE, title).chain(lines(Pen::NOTE, subtitle)).collect();
        let headings: f64 = lines.iter().map(|(pen, _)| 1.5 * pen.size).sum();
        let height = (headings + height + 2.0 * MARGIN + 8.0).ceil();
        let (svg_pixels, zoom) = match format {
            Format::Width(_) => ((width as u32, height as u32), 2),
            Format::Pixels(pixels) => (pixels, 1),
        };
        let (across, down) = (f64::from(svg_pixels.0), f64::from(svg_pixels.1));
        let scale = (across / width).min(down / height);
        let size = (across / scale, down / scale);
        let mut canvas = Self {
            area: Rect {
                left: MARGIN,
                top: MARGIN - 4.0,
                right: size.0 - MARGIN,
                bottom: size.1 - MARGIN,
            },
            title: one_line(title),
            size,
            svg_pixels,
            png_pixels: (svg_pixels.0 * zoom, svg_pixels.1 * zoom),
            shapes: Vec::new(),
        };
        for (pen, line) in lines {
            canvas.text((MARGIN, canvas.area.top + 0.75 * pen.size), &line, Align::Start, pen);
            canvas.area.top += 1.5 * pen.size;
        }
        canvas.area.top += 12.0;
        canvas
    }

    pub fn rect(&mut self, rect: Rect, colour: Colour) {
        self.shapes.push(Shape::Rect(rect, colour));
    }

    pub fn dot(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.shapes.push(Shape::Dot { centre, radius, colour });
    }

    pub fn line(&mut self, from: Point, to: Point, width: f64, colour: Colour) {
        self.shapes.push(Shape::Line { from, to, width, colour });
    }

    /// A line through all the points.
    pub fn path(&mut self, points: &[Point], width: f64, colour: Colour) {
        points.windows(2).for_each(|ends| self.line(ends[0], ends[1], width, colour));
    }

    pub fn text(&mut self, (x, y): Point, text: &str, align: Align, pen: Pen) {
        let at = (x, y + 0.36 * pen.size);
        self.shapes.push(Shape::Text { at, text: one_line(text), align, pen });
    }

    /// An interval: a line with a bar across each end, or an arrowhead where `from` is off the axis.
    pub fn whisker(&mut self, from: Point, to: Point, is_whole: bool, colour: Colour) {
        let (across, down) = if from.1 == to.1 { (0.0, 4.0) } else { (4.0, 0.0) };
        self.line(from, to, 2.0, colour);
        // Around a dot, the ends of a short one would only make it look square.
        let long = (to.0 - from.0).hypot(to.1 - from.1) > 12.0;
        for (tip, setback) in [(from, if is_whole { 0.0 } else { 1.5 }), (to, 0.0)] {
            let (x, y) = (tip.0 + setback * down, tip.1 - setback * across);
            if setback > 0.0 {
                self.path(&[(x - across, y - down), tip, (x + across, y + down)], 1.5, colour);
            } else if long {
                self.line((x - across, y - down), (x + across, y + down), 1.5, colour);
            }
        }
    }

    /// A bound: an open dot, and an arrow from it by `(across, down)`.
    pub fn bound(&mut self, (x, y): Point, (across, down): Point, colour: Colour) {
        let barb = |side: f64| {
            (x + 0.75 * across + 0.2 * side * down, y + 0.75 * down + 0.2 * side * across)
        };
        let tip = (x + across, y + down);
        self.line((x, y), tip, 2.0, colour);
        self.path(&[barb(1.0), tip, barb(-1.0)], 2.0, colour);
        self.dot((x, y), 5.0, colour);
        self.dot((x, y), 3.0, Colour::PAPER);
    }

    /// The chart as SVG and PNG, to be saved under `name`.
    pub fn finish(self, name: impl Into<String>) -> Chart {
        Chart { name: name.into(), svg: svg::svg(&self), png: png::png(&self), title: self.title }
    }
}
