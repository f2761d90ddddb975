//! Axes with round ticks, as many as have room for their labels.

use super::{Align, Canvas, Colour, Pen, Point, Rect};
use crate::base::format::{decimals_for, number, short};

/// The height of a horizontal axis's ticks and label.
pub const AXIS_HEIGHT: f64 = 42.0;

/// The least and the greatest of some values; 0 and 0 if there are none.
pub fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let both = values.filter(|value| value.is_finite()).map(|value| (value, value));
    both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

#[derive(Clone, Debug)]
enum Scale {
    Linear,
    /// With where zero is drawn, if there is a zero to draw.
    Log {
        zero: Option<f64>,
    },
    /// Ticks at given places only.
    Marked {
        log: bool,
        marks: Vec<(f64, String)>,
    },
}

/// A range of values with a label.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    scale: Scale,
    /// The ends; for a logarithmic axis, as powers of ten.
    ends: (f64, f64),
    show: Option<fn(f64) -> String>,
}

impl Axis {
    pub fn linear(label: &str, values: impl Iterator<Item = f64>) -> Self {
        // Far larger values would overflow the arithmetic of a layout.
        let (least, most) = range(values.map(|value| value.clamp(-1e300, 1e300)));
        let size = least.abs().max(most.abs());
        let spread = most - least > (size * 1e-9).max(1e-300);
        let pad = if spread { 0.06 * (most - least) } else { (0.1 * size).max(1.0) };
        Self {
            label: label.into(),
            scale: Scale::Linear,
            ends: (least - pad, most + pad),
            show: None,
        }
    }

    /// Zero gets a place of its own, before the least positive value.
    pub fn logarithmic(label: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let (least, most) = range(values.clone().filter(|&value| value > 0.0).map(f64::log10));
        let has_zero = values.into_iter().any(|value| value == 0.0);
        let zero = has_zero.then(|| least.floor() - 0.12 * (most - least).max(2.0));
        let least = zero.unwrap_or(least);
        let pad = (0.06 * (most - least)).max((0.8 - (most - least)) / 2.0);
        let (label, ends) = (format!("{label}, log scale"), (least - pad, most + pad));
        Self { label, scale: Scale::Log { zero }, ends, show: None }
    }

    /// An axis with a tick at each mark; logarithmic if they grow by factors.
    pub fn marked(label: &str, marks: Vec<(f64, String)>) -> Self {
        let values = marks.iter().map(|&(value, _)| value);
        let (least, most) = range(values.clone());
        let log = least > 0.0 && most >= 16.0 * least;
        let axis = if log { Self::logarithmic(label, values) } else { Self::linear(label, values) };
        Self { scale: Scale::Marked { log, marks }, ..axis }
    }

    /// The same axis, with its ticks written by `show`.
    pub fn labelled(self, show: fn(f64) -> String) -> Self {
        Self { show: Some(show), ..self }
    }

    /// The same axis, with this share of its length added at each end.
    pub fn padded(self, before: f64, after: f64) -> Self {
        let length = self.ends.1 - self.ends.0;
        Self { ends: (self.ends.0 - before * length, self.ends.1 + after * length), ..self }
    }

    /// Whether a value has a place. A log axis has none below zero.
    pub fn holds(&self, value: f64) -> bool {
        match self.scale {
            Scale::Log { zero } => value > 0.0 || value == 0.0 && zero.is_some(),
            Scale::Linear | Scale::Marked { .. } => true,
        }
    }

    /// How far along a value is, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let place = match self.scale {
            Scale::Linear | Scale::Marked { log: false, .. } => value,
            _ if !self.holds(value) => self.ends.0,
            Scale::Log { zero: Some(zero) } if value == 0.0 => zero,
            Scale::Log { .. } | Scale::Marked { log: true, .. } => value.log10(),
        };
        ((place - self.ends.0) / (self.ends.1 - self.ends.0)).clamp(0.0, 1.0)
    }

    /// The most round ticks that fit in `length`, given the `room` that each label takes.
    fn ticks(&self, length: f64, room: impl Fn(&str) -> f64) -> Vec<(f64, String)> {
        let apart = |a: &(f64, String), b: &(f64, String)| {
            (self.share(b.0) - self.share(a.0)) * length >= room(&a.1).midpoint(room(&b.1))
        };
        let mut choices = match &self.scale {
            Scale::Linear => self.linear_ticks(),
            Scale::Log { zero } => self.log_ticks(zero.is_some()),
            Scale::Marked { marks, .. } => {
                vec![marks.clone(), marks.iter().step_by(2).cloned().collect(), marks.clone()]
            }
        };
        let fitting = choices.iter().position(|ticks| ticks.is_sorted_by(apart));
        let mut ticks = choices.swap_remove(fitting.unwrap_or(choices.len() - 1));
        ticks.dedup_by(|later, earlier| !apart(earlier, later));
        ticks
    }

    /// Choices of ticks, densest first.
    fn linear_ticks(&self) -> Vec<Vec<(f64, String)>> {
        let (low, high) = self.ends;
        let unit = 10_f64.powf((high - low).log10().floor() - 1.0);
        let every = |step: f64| {
            let decimals = decimals_for(step * 10.01);
            let tick = |index: i64| {
                let value = index as f64 * step;
                (value, self.show.map_or_else(|| number(value, decimals), |show| show(value)))
            };
            ((low / step).ceil() as i64..=(high / step).floor() as i64).map(tick).collect()
        };
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].map(|factor| factor * unit);
        let sensible = |step: &f64| (2.0..=11.0).contains(&((high - low) / step));
        steps.into_iter().filter(sensible).map(every).collect()
    }

    fn log_ticks(&self, zero: bool) -> Vec<Vec<(f64, String)>> {
        let (low, high) = self.ends;
        let first = if let Scale::Log { zero: Some(zero) } = self.scale { zero + 0.2 } else { low };
        let with = |factors: &[f64]| {
            let powers = (low.floor() as i32..=high.floor() as i32).map(|power| 10_f64.powi(power));
            let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
            let within = values.filter(|value| (first..=high).contains(&value.log10()));
            let tick = |value| (value, self.show.unwrap_or(short)(value));
            zero.then_some(0.0).into_iter().chain(within).map(tick).collect()
        };
        let dense = (high - low < 3.5).then(|| with(&[1.0, 2.0, 5.0]));
        let middling = (high - low < 3.5).then(|| with(&[1.0, 3.0]));
        dense.into_iter().chain(middling).chain([with(&[1.0])]).collect()
    }
}

/// Two axes in place on a canvas.
pub struct Plot {
    pub area: Rect,
    x: Axis,
    pub y: Axis,
}

impl Plot {
    /// Where a pair of values is on the canvas.
    pub fn at(&self, x: f64, y: f64) -> Point {
        let Rect { left, bottom, .. } = self.area;
        (left + self.x.share(x) * self.area.width(), bottom - self.y.share(y) * self.area.height())
    }
}

impl Canvas {
    /// Draws two axes and their grid in the free area.
    pub fn plot(&mut self, x: Axis, y: Axis) -> Plot {
        let mut area = self.area;
        let label = Pen::LABEL.fit(&y.label, area.width());
        self.text((area.left, area.top + 6.0), &label, Align::Start, Pen::LABEL);
        area.top += 24.0;
        area.bottom -= AXIS_HEIGHT;
        let ticks = y.ticks(area.height(), |_| 30.0);
        area.left += 8.0 + ticks.iter().map(|(_, text)| Pen::NOTE.width(text)).fold(0.0, f64::max);
        for (value, text) in ticks {
            let down = area.bottom - y.share(value) * area.height();
            self.line((area.left, down), (area.right, down), 1.0, Colour::GRID);
            self.text((area.left - 8.0, down), &text, Align::End, Pen::NOTE);
        }
        self.axis_below(area, &x);
        Plot { area, x, y }
    }

    /// Draws an axis along the bottom of `area`, with its grid lines across it.
    pub fn axis_below(&mut self, area: Rect, axis: &Axis) {
        let width = self.size.0;
        let inside = |x: f64, half: f64| x.min(width - half - 4.0).max(half + 4.0);
        for (value, text) in axis.ticks(area.width(), |text| Pen::NOTE.width(text) + 16.0) {
            let x = area.left + axis.share(value) * area.width();
            self.line((x, area.top), (x, area.bottom), 1.0, Colour::GRID);
            self.line((x, area.bottom), (x, area.bottom + 4.0), 1.0, Colour::RULE);
            let x = inside(x, Pen::NOTE.width(&text) / 2.0);
            self.text((x, area.bottom + 15.0), &text, Align::Middle, Pen::NOTE);
        }
        self.line((area.left, area.bottom), (area.right, area.bottom), 1.0, Colour::RULE);
        let label = Pen::LABEL.fit(&axis.label, self.area.width());
        let x = inside(area.centre().0, Pen::LABEL.width(&label) / 2.0);
        self.text((x, area.bottom + 37.0), &label, Align::Middle, Pen::LABEL);
    }
}
