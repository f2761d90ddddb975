//! The colours of each theme. Agents' colours are from Okabe and Ito's and Paul Tol's palettes for
//! colour-blind readers.

use plotters::prelude::*;

use crate::report::charts::Theme;

pub struct Palette {
    pub paper: RGBColor,
    pub ink: RGBColor,
    pub muted: RGBColor,
    pub rule: RGBColor,
    pub grid: RGBColor,
    pub good: RGBColor,
    pub bad: RGBColor,
    agents: &'static [u32],
}

const LIGHT: Palette = Palette {
    paper: rgb(0xffffff),
    ink: rgb(0x1f2328),
    muted: rgb(0x59636e),
    rule: rgb(0xaab2bb),
    grid: rgb(0xe6e9ed),
    good: rgb(0x01736a),
    bad: rgb(0xa6611a),
    agents: &[
        0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0x999933, 0x882255,
        0x555555,
    ],
};

const DARK: Palette = Palette {
    paper: rgb(0x14171a),
    ink: rgb(0xe8ebee),
    muted: rgb(0xa2abb5),
    rule: rgb(0x66707b),
    grid: rgb(0x2c3238),
    good: rgb(0x3cc9b8),
    bad: rgb(0xe8a04c),
    agents: &[
        0x3d9be0, 0xf0b030, 0x20bd90, 0xdd8cba, 0x9ad6f7, 0xf07830, 0x9a8cf0, 0xbbbb55, 0xd0608f,
        0xaaaaaa,
    ],
};

const PRINT: Palette = Palette {
    paper: rgb(0xffffff),
    ink: rgb(0x000000),
    muted: rgb(0x333333),
    rule: rgb(0x808080),
    grid: rgb(0xdddddd),
    good: rgb(0x222222),
    bad: rgb(0x222222),
    agents: &[0x000000],
};

const fn rgb(hex: u32) -> RGBColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    RGBColor(red, green, blue)
}

impl Palette {
    pub fn of(theme: Theme) -> &'static Self {
        match theme {
            Theme::Light => &LIGHT,
            Theme::Dark => &DARK,
            Theme::Print => &PRINT,
        }
    }

    pub fn is_grey(&self) -> bool {
        self.good == self.bad
    }

    /// The colour of the agent in this row of the standings.
    pub fn agent(&self, row: usize) -> RGBColor {
        rgb(self.agents[row % self.agents.len()])
    }

    /// A share's colour, which deepens from 0 or, if `diverging`, both ways from a half.
    pub fn shade(&self, share: f64, diverging: bool) -> RGBAColor {
        let diverges = diverging && !self.is_grey();
        let colour = if diverges && share < 0.5 { self.bad } else { self.good };
        let depth = if diverges { (2.0 * share - 1.0).abs() } else { share };
        if depth < 0.04 {
            self.grid.mix(if diverges { 0.8 } else { 0.35 })
        } else {
            colour.mix((4.0 + 96.0 * depth).round() / 100.0)
        }
    }

    /// The text colour, dark or light, with the most contrast on this fill.
    pub fn text_on(&self, fill: RGBAColor) -> RGBColor {
        let paper = brightness(self.paper.rgb());
        let from_paper = (brightness(fill.rgb()) - paper).abs() * fill.alpha();
        let between = (brightness(self.ink.rgb()) - paper).abs();
        if from_paper > between / 2.0 { self.paper } else { self.ink }
    }

    fn colours(&self) -> impl Iterator<Item = RGBColor> {
        let named = [self.paper, self.ink, self.muted, self.rule, self.grid, self.good, self.bad];
        named.into_iter().chain(self.agents.iter().copied().map(rgb))
    }
}

fn brightness((red, green, blue): (u8, u8, u8)) -> f64 {
    0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue)
}

/// Rules that turn a page's light charts dark, so that the page needn't hold them twice.
pub fn dark_mode_css() -> String {
    let mut css = String::new();
    for (light, dark) in LIGHT.colours().map(hex).zip(DARK.colours().map(hex)) {
        css += &format!(
            "[fill=\"{light}\"] {{ fill: {dark} }} [stroke=\"{light}\"] {{ stroke: {dark} }}\n"
        );
    }
    css
}

fn hex(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}
