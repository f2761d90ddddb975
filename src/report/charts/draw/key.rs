//! Placing a plot's legend. Curves may meet or cross, so names beside them would mislead.

use super::axes::{AXIS_HEIGHT, Pixel};
use super::font::Font;
use super::{Area, height, px, width};
use crate::report::charts::{Series, SeriesKind};

/// The length of the piece of line before a name.
pub const SAMPLE: i32 = px(22.0);
pub const GAP: i32 = px(6.0);

/// Short names stand to the right of the plot, and long ones below it, where they have more room.
pub struct Legend {
    /// Each named series' index, and its name.
    pub entries: Vec<(usize, String)>,
    entry_width: i32,
    /// None if it is to the right.
    columns_below: Option<i32>,
}

impl Legend {
    /// None if the plot needs no key.
    pub fn of(all: &[Series], width: i32) -> Option<Self> {
        let named = all.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        let (indices, names): (Vec<_>, Vec<_>) = named.map(|(at, own)| (at, &own.name)).unzip();
        let has_frontier = all.iter().any(|series| series.kind == SeriesKind::Frontier);
        let is_alone = matches!(all, [only] if only.kind != SeriesKind::Band);
        if is_alone || names.is_empty() || has_frontier {
            return None;
        }
        let names = Font::NOTE.fit_apart(names, width - SAMPLE - GAP);
        let entry_width = SAMPLE + GAP + Font::NOTE.widest(&names);
        let columns = ((width + 2 * GAP) / (entry_width + 2 * GAP)).max(1);
        let columns_below = (entry_width > width / 4).then_some(columns);
        Some(Self { entries: indices.into_iter().zip(names).collect(), entry_width, columns_below })
    }

    /// What it adds to the height of its chart.
    pub fn height(&self) -> i32 {
        let lines = |columns| (self.entries.len() as i32 + columns - 1) / columns;
        self.columns_below.map_or(0, |columns| GAP + lines(columns) * Font::NOTE.line())
    }

    /// Where each entry starts, and the part of `area` that is left for the plot.
    pub fn lay_out<'a>(&self, area: &Area<'a>) -> (Vec<Pixel>, Area<'a>) {
        let entries = 0..self.entries.len() as i32;
        let (line, pitch) = (Font::NOTE.line(), self.entry_width + 2 * GAP);
        if let Some(columns) = self.columns_below {
            let top = height(area) - self.height() + GAP + line / 2;
            let places = entries.map(|at| (at % columns * pitch, top + at / columns * line));
            return (places.collect(), area.margin(0, self.height(), 0, 0));
        }
        let line = line.min((height(area) - AXIS_HEIGHT) / entries.end);
        let places = entries.map(|at| (width(area) - self.entry_width, px(32.0) + at * line));
        (places.collect(), area.margin(0, 0, 0, pitch))
    }
}
