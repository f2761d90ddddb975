//! Text, and fitting it to a width.
//!
//! DejaVu Sans is wider than the fonts that a viewer may use for an SVG in its place, so what fits
//! by its measures fits there too.

use std::sync::Once;

use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use super::px;
use crate::base::format::one_line;
use crate::base::names::shorten;
use crate::report::charts::distinct::shorten_apart;

const FAMILY: &str = "DejaVu Sans";
/// plotters divides a size by this when it writes text,
const WRITTEN_EM: f64 = 1.24;
/// and by this, the height of DejaVu's line, when it measures text.
const MEASURED_EM: f64 = 1.164;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: i32,
    weight: FontStyle,
}

impl Font {
    pub const TITLE: Self = Self { size: px(17.0), weight: FontStyle::Bold };
    pub const LABEL: Self = Self::plain(px(13.0));
    pub const NOTE: Self = Self::plain(px(12.0));

    pub const fn plain(size: i32) -> Self {
        Self { size, weight: FontStyle::Normal }
    }

    fn describe(self, em: f64) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            let _ = register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular());
            let _ = register_font(FAMILY, FontStyle::Bold, dejavu::sans::bold());
        });
        FontDesc::new(FontFamily::Name(FAMILY), f64::from(self.size) * em, self.weight)
    }

    /// A style that centres text vertically.
    pub fn style(self, colour: RGBColor, align: HPos) -> TextStyle<'static> {
        self.describe(WRITTEN_EM).color(&colour).pos(Pos::new(align, VPos::Center))
    }

    /// The distance between lines.
    pub fn line(self) -> i32 {
        self.size * 3 / 2
    }

    pub fn width(self, text: &str) -> i32 {
        let (measured, _) = self.describe(MEASURED_EM).box_size(text).unwrap_or_default();
        // DejaVu has only a narrow box for these.
        let wide = text.chars().filter(|character| character.width() == Some(2)).count();
        measured as i32 + wide as i32 * self.size * 3 / 5
    }

    pub fn widest<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> i32 {
        texts.into_iter().map(|text| self.width(text)).max().unwrap_or(0)
    }

    /// One line of text, shortened from its middle, since the names in a sweep differ at their ends.
    pub fn fit(self, text: &str, width: i32) -> String {
        let text = one_line(text);
        if self.width(&text) <= width {
            return text;
        }
        let lengths: Vec<_> = (1..text.chars().count()).collect();
        let longest =
            lengths.partition_point(|&length| self.width(&shorten(&text, length)) <= width);
        shorten(&text, longest)
    }

    /// Like [`fit`](Self::fit), but different names stay different.
    pub fn fit_apart<'a>(
        self,
        names: impl IntoIterator<Item = &'a String>,
        width: i32,
    ) -> Vec<String> {
        shorten_apart(&Vec::from_iter(names.into_iter().map(String::as_str)), |name| {
            self.fit(name, width)
        })
    }

    /// Breaks text between words into lines of at most `width`.
    pub fn wrap(self, text: &str, width: i32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in one_line(text).split_whitespace() {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= width => {
                    line.extend([" ", word])
                }
                _ => lines.push(self.fit(word, width)),
            }
        }
        lines
    }
}
