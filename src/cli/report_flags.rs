//! The flags that `run` and `report` share, for how results are shown.

use crate::report::ReportOptions;
use crate::report::charts::{Format, Style, Theme};
use crate::stats::RankOptions;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// Rate this agent 0, in place of the mean
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    anchor: Option<String>,
    /// The reports' title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The charts' size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// The charts' files: any of svg, png, pdf and csv (their numbers), or none
    #[arg(long, value_name = "LIST", value_parser = formats, default_value = "svg,png")]
    formats: Formats,
    /// The charts' colours
    #[arg(long, value_enum, default_value = "light", ignore_case = true)]
    theme: Theme,
}

/// clap would take a field written as a `Vec` for a repeated flag.
type Formats = Vec<Format>;

impl ReportFlags {
    pub fn options(self) -> ReportOptions {
        let style = Style { formats: self.formats, theme: self.theme, size: self.size };
        let rank = RankOptions { anchor: self.anchor, ..RankOptions::default() };
        ReportOptions { rank, title: self.title, style, ..ReportOptions::default() }
    }
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', '×']);
    let sides = sides.and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height) = sides.ok_or("write a width and a height, as in 1200x700")?;
    if [width, height].iter().any(|side| !(100..=8000).contains(side)) {
        return Err("it is past the limits; give each side 100 to 8000 pixels".into());
    }
    Ok((width, height))
}

fn formats(text: &str) -> Result<Formats, String> {
    let text = text.to_lowercase();
    if text.trim() == "none" {
        return Ok(Vec::new());
    }
    let names: Vec<_> = text.split(',').map(str::trim).collect();
    if let Some(name) =
        names.iter().find(|&&name| Format::ALL.iter().all(|format| format.extension() != name))
    {
        return Err(format!(
            "`{name}` is not a format; list some of svg, png, pdf and csv, or write none alone"
        ));
    }
    Ok(Format::ALL.into_iter().filter(|format| names.contains(&format.extension())).collect())
}
