//! The replacement for `draw` in a build without the feature `charts`.

use super::{Chart, Format, Style, Theme};
use crate::base::error::{Result, bail};

impl Chart {
    pub fn encode(&self, _: Format, _: &Style) -> Result<Vec<u8>> {
        bail!("this build draws no charts; build it with the feature `charts`")
    }

    pub fn narrow_svg(&self, _: Theme) -> Result<String> {
        Ok(String::new())
    }
}

pub fn dark_mode_css() -> String {
    String::new()
}
