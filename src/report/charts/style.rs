//! The options for charts: theme, size and file formats.

#[derive(Clone, Debug)]
pub struct Style {
    /// With none, no chart is drawn.
    pub formats: Vec<Format>,
    pub theme: Theme,
    /// Each chart's width and height in pixels.
    pub size: Option<(u32, u32)>,
}

impl Default for Style {
    fn default() -> Self {
        Self { formats: vec![Format::Svg, Format::Png], theme: Theme::Light, size: None }
    }
}

impl Style {
    /// Whether there are to be charts. A build without the feature has none.
    pub fn draws(&self) -> bool {
        cfg!(feature = "charts") && !self.formats.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Pdf,
    /// The chart's numbers.
    Csv,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Svg, Self::Png, Self::Pdf, Self::Csv];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Csv => "csv",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Theme {
    Light,
    Dark,
    /// Grey, and as wide as a journal's column
    Print,
}
