//! An axis range for plotters. All charts use this one type, so that plotters' generic code is
//! compiled once.
//!
//! Unlike plotters' own, it gives zero a place on a log axis, and has only as many ticks as there is
//! room to label.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use super::font::Font;
use super::px;
use crate::base::format::{decimals_for, duration, number, short};
use crate::report::charts::Ticks;

type Tick = (f64, String);

#[derive(Clone)]
pub struct AxisScale {
    /// The ends; if `log`, as powers of ten.
    start: f64,
    end: f64,
    pub log: bool,
    /// Where a log scale puts zero, if there is one to draw.
    zero: Option<f64>,
    pub ticks: Vec<Tick>,
}

impl AxisScale {
    pub fn between(start: f64, end: f64) -> Self {
        Self { start, end, log: false, zero: None, ticks: Vec::new() }
    }

    /// A scale with some room on both sides of the values.
    pub fn around(values: &[f64], ticks: &Ticks) -> Self {
        // Far larger values would overflow the arithmetic of a layout.
        let (least, most) = range(values.iter().map(|value| value.clamp(-1e300, 1e300)));
        match ticks {
            Ticks::Log | Ticks::Time => Self::logarithmic(values),
            Ticks::Named(_) if least > 0.0 && most >= 16.0 * least => Self::logarithmic(values),
            Ticks::Count => Self::linear(0.0, most.max(10.0)),
            Ticks::Chance => Self::linear(least.min(0.5), most.max(0.5)),
            _ => Self::linear(least, most),
        }
    }

    fn linear(least: f64, most: f64) -> Self {
        let size = least.abs().max(most.abs());
        let differ = most - least > (size * 1e-9).max(1e-300);
        let pad = if differ { 0.06 * (most - least) } else { (0.1 * size).max(1.0) };
        Self::between(least - pad, most + pad)
    }

    fn logarithmic(values: &[f64]) -> Self {
        let (least, most) = range(values.iter().map(|value| value.log10()));
        let zero = values.contains(&0.0).then(|| least.floor() - 0.12 * (most - least).max(2.0));
        let least = zero.unwrap_or(least);
        let pad = (0.06 * (most - least)).max((0.8 - (most - least)) / 2.0);
        Self { log: true, zero, ..Self::between(least - pad, most + pad) }
    }

    /// The same scale, with these shares of its length added at its ends.
    pub fn padded(self, before: f64, after: f64) -> Self {
        let length = self.end - self.start;
        Self { start: self.start - before * length, end: self.end + after * length, ..self }
    }

    /// Whether a value has a place. A log scale has none below zero.
    pub fn holds(&self, value: f64) -> bool {
        !self.log || value > 0.0 || value == 0.0 && self.zero.is_some()
    }

    /// Gives a horizontal axis as many round ticks as fit in `length`, with `gap` between their
    /// labels.
    pub fn ticked_across(self, ticks: &Ticks, length: i32, font: Font, gap: i32) -> Self {
        self.ticked(ticks, length, &|label| font.width(label) + gap)
    }

    pub fn ticked_up(self, ticks: &Ticks, length: i32) -> Self {
        self.ticked(ticks, length, &|_| px(30.0))
    }

    fn ticked(mut self, ticks: &Ticks, length: i32, room: &dyn Fn(&str) -> i32) -> Self {
        let are_apart = |a: &Tick, b: &Tick| {
            let distance = self.map(&b.0, (0, length)) - self.map(&a.0, (0, length));
            distance >= room(&a.1).midpoint(room(&b.1))
        };
        let mut choices = self.choices(ticks);
        let fitting = choices.iter().position(|ticks| ticks.is_sorted_by(are_apart));
        let mut chosen = choices.swap_remove(fitting.unwrap_or(choices.len() - 1));
        chosen.dedup_by(|later, earlier| !are_apart(earlier, later));
        self.ticks = chosen;
        self
    }

    /// Sets of ticks, the densest first.
    fn choices(&self, ticks: &Ticks) -> Vec<Vec<Tick>> {
        match ticks {
            Ticks::Named(named) => vec![named.clone()],
            Ticks::Log => self.log_choices(short),
            Ticks::Time => self.log_choices(duration),
            Ticks::Chance => [1, 2, 5, 10, 25, 50].map(|step| self.percent_ticks(step)).into(),
            _ => [11, 8, 5, 3].map(|most| self.linear_ticks(most, ticks)).into(),
        }
    }

    fn linear_ticks(&self, most: usize, ticks: &Ticks) -> Vec<Tick> {
        let mut values = RangedCoordf64::from(self.start..self.end).key_points(most);
        if matches!(ticks, Ticks::Count) {
            values.retain(|value| *value >= 0.0 && value.fract() == 0.0);
        }
        let step = if let [first, second, ..] = values[..] {
            second - first
        } else {
            self.end - self.start
        };
        let labelled = values.into_iter().map(|value| match ticks {
            Ticks::Percent => (value, number(100.0 * value, decimals_for(step * 1001.0)) + "%"),
            Ticks::Large if step >= 100.0 && value != 0.0 => {
                let (size, unit) = [(1e9, "B"), (1e6, "M")]
                    .into_iter()
                    .find(|(size, _)| step >= size / 10.0)
                    .unwrap_or((1e3, "k"));
                (value, short(value / size) + unit)
            }
            _ => (value, number(value, decimals_for(step * 10.01))),
        });
        labelled.collect()
    }

    fn percent_ticks(&self, step: usize) -> Vec<Tick> {
        let all = (0..=100).step_by(step).map(|n| (f64::from(n) / 100.0, format!("{n}%")));
        all.filter(|(share, _)| (self.start..=self.end).contains(share)).collect()
    }

    fn log_choices(&self, show: fn(f64) -> String) -> Vec<Vec<Tick>> {
        let all: [&[f64]; 3] = [&[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]];
        let skipped = if self.end - self.start < 3.5 { 0 } else { 2 };
        all[skipped..].iter().map(|factors| self.log_ticks(factors, show)).collect()
    }

    fn log_ticks(&self, factors: &[f64], show: fn(f64) -> String) -> Vec<Tick> {
        let first = self.zero.map_or(self.start, |zero| zero + 0.2);
        let powers = (first.floor() as i32..=self.end as i32).map(|power| 10_f64.powi(power));
        let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
        let within = values.filter(|value| (first..=self.end).contains(&value.log10()));
        let zero = self.zero.map(|_| 0.0);
        zero.into_iter().chain(within).map(|value| (value, show(value))).collect()
    }

    pub fn label(&self, value: f64) -> String {
        let tick = self.ticks.iter().find(|(place, _)| *place == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

impl Ranged for AxisScale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let place = match self.zero {
            _ if !self.log => value,
            _ if !self.holds(value) => self.start,
            Some(zero) if value == 0.0 => zero,
            _ => value.log10(),
        };
        let share = ((place - self.start) / (self.end - self.start)).clamp(0.0, 1.0);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_minor = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_minor).map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        if self.log { 10_f64.powf(self.start)..10_f64.powf(self.end) } else { self.start..self.end }
    }
}

/// The least and the greatest finite value; 0 and 0 if there is none.
fn range(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    finite.clone().reduce(f64::min).zip(finite.reduce(f64::max)).unwrap_or_default()
}
