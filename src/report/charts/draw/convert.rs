//! From SVG to PNG and PDF.

use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use plotters::style::RGBColor;
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{FontResolver, Options, Tree};

use crate::base::error::{Error, Result};

static BUILT_IN_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let emoji = epaint_default_fonts::NOTO_EMOJI_REGULAR;
    let mut fonts = Database::new();
    for bytes in [dejavu::sans::regular(), dejavu::sans::bold(), emoji] {
        fonts.load_font_source(Source::Binary(Arc::new(bytes)));
    }
    fonts.into()
});

/// Listing the system's fonts is slow, so it waits for a character that the built-in ones lack.
static ALL_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::clone(&BUILT_IN_FONTS);
    fonts.load_system_fonts();
    fonts.into()
});

/// `paper` is the background.
pub fn png(svg: &str, zoom: u32, paper: RGBColor) -> Result<Vec<u8>> {
    let tree = parse(svg)?;
    let size = tree.size().to_int_size();
    let image = Pixmap::new(size.width() * zoom, size.height() * zoom);
    let mut image = image.ok_or_else(|| failure("it is too large"))?;
    image.fill(Color::from_rgba8(paper.0, paper.1, paper.2, u8::MAX));
    resvg::render(&tree, Transform::from_scale(zoom as f32, zoom as f32), &mut image.as_mut());
    encode_opaque(&image).map_err(failure)
}

/// `Pixmap::encode_png` copies and converts every pixel, which an opaque image doesn't need.
fn encode_opaque(image: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.data())?;
    writer.finish()?;
    Ok(bytes)
}

pub fn pdf(svg: &str, dpi: f32) -> Result<Vec<u8>> {
    svg2pdf::to_pdf(&parse(svg)?, Default::default(), svg2pdf::PageOptions { dpi }).map_err(failure)
}

fn parse(svg: &str) -> Result<Tree> {
    let search = FontResolver::default_fallback_selector();
    let mut options = Options { fontdb: BUILT_IN_FONTS.clone(), ..Options::default() };
    options.font_resolver.select_fallback = Box::new(move |character, tried, fonts| {
        search(character, tried, fonts).or_else(|| {
            *fonts = ALL_FONTS.clone();
            search(character, tried, fonts)
        })
    });
    Tree::from_str(svg, &options).map_err(failure)
}

fn failure(cause: impl Display) -> Error {
    Error::new(format!("can't convert a chart: {cause}; use --formats svg"))
}
