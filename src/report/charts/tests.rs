//! Tests of the chart files, down to their pixels.

use resvg::tiny_skia::Pixmap;

use super::*;

const BLUE: [u8; 3] = [0x00, 0x72, 0xb2];
const GREEN: [u8; 3] = [0x01, 0x73, 0x6a];
const ORANGE: [u8; 3] = [0xe6, 0x9f, 0x00];

fn row<T>(name: &str, data: T) -> ChartRow<T> {
    ChartRow { rank: "1".into(), name: name.into(), group: None, data }
}

fn chart(plot: Plot) -> Chart {
    Chart { name: "test".into(), title: "Title".into(), note: "Note".into(), plot }
}

/// An agent between 80 and 100, and one between 0 and 40.
fn intervals(name: &str) -> Chart {
    let rows = [(name, 80.0, 100.0), ("weak", 0.0, 40.0)].map(|(name, low, high)| {
        let interval = Some(Interval { low, high });
        row(
            name,
            Some(ChartEstimate { value: low.midpoint(high), interval, ..ChartEstimate::default() }),
        )
    });
    chart(Plot::Intervals(Axis::new("Score", Ticks::Linear), rows.into()))
}

fn image(chart: &Chart, theme: Theme) -> Pixmap {
    let png = chart.encode(Format::Png, &Style { theme, ..Style::default() }).unwrap();
    Pixmap::decode_png(&png).unwrap()
}

fn colours(image: &Pixmap) -> impl Iterator<Item = [u8; 3]> {
    image.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()])
}

/// The first and the last column of the longest level run of a colour.
fn longest_run(image: &Pixmap, colour: [u8; 3]) -> (f64, f64) {
    let width = image.width() as usize;
    let places: Vec<_> = colours(image).enumerate().filter(|pixel| pixel.1 == colour).collect();
    let run = places.chunk_by(|a, b| a.0 + 1 == b.0).max_by_key(|run| run.len()).unwrap();
    ((run[0].0 % width) as f64, (run[run.len() - 1].0 % width) as f64)
}

#[test]
fn intervals_are_drawn_in_their_agents_colours_and_in_proportion() {
    let image = image(&intervals("strong"), Theme::Light);
    assert_eq!(image.width(), 1600);
    let (at_80, at_100) = longest_run(&image, BLUE);
    let (at_0, at_40) = longest_run(&image, ORANGE);
    let unit = (at_100 - at_0) / 100.0;
    assert!(unit > 10.0);
    assert!((at_40 - at_0 - 40.0 * unit).abs() < 4.0);
    assert!((at_80 - at_0 - 80.0 * unit).abs() < 4.0);
}

#[test]
fn a_bar_is_split_by_its_counts() {
    let image = image(
        &chart(Plot::Bars(Bars {
            panels: vec!["Seat".into()],
            parts: vec!["Wins".into(), "Draws".into(), "Losses".into()],
            rows: vec![row("a", vec![vec![30, 0, 10]])],
        })),
        Theme::Light,
    );
    let (start, _) = longest_run(&image, GREEN);
    let (split, end) = longest_run(&image, [0xa6, 0x61, 0x1a]);
    assert!(((split - start) / (end - start) - 0.75).abs() < 0.005);
}

#[test]
fn a_cells_figure_is_in_its_middle() {
    let map = Heatmap {
        heading: "Tile",
        columns: vec!["2".into()],
        short_columns: None,
        diverging: false,
        rows: vec![row("a", vec![Some(1.0)])],
    };
    let image = image(&chart(Plot::Heatmap(map)), Theme::Light);
    let (start, end) = longest_run(&image, GREEN);
    let pixels: Vec<_> = colours(&image).collect();
    let lines =
        pixels.chunks(image.width() as usize).map(|line| &line[start as usize..end as usize]);
    let cell = lines.filter(|line| line[0] == GREEN);
    let white = cell.flat_map(|line| (0..line.len()).filter(|&x| line[x] == [0xff; 3]));
    let offsets: Vec<_> = white.map(|x| (x as f64 - (end - start) / 2.0).abs()).collect();
    assert!(offsets.len() > 100 && offsets.iter().all(|&offset| offset < 40.0));
}

#[test]
fn the_dark_theme_is_dark_and_the_print_theme_is_grey() {
    let chart = intervals("strong");
    let dark = image(&chart, Theme::Dark);
    let dark_pixels = colours(&dark).filter(|colour| colour[1] < 0x40).count();
    assert!((90..100).contains(&(100 * dark_pixels / dark.pixels().len())));
    let print = image(&chart, Theme::Print);
    assert!(colours(&print).all(|[red, green, blue]| red == green && green == blue));
    assert!(colours(&print).any(|colour| colour == [0; 3]));
}

/// Two names that were drawn as boxes, or not at all, would look the same.
#[test]
fn names_are_drawn_with_their_own_glyphs() {
    for [one, other] in [["a", "b"], ["Ж", "λ"], ["🐙", "🐢"], ["אב", "בא"]] {
        let one = image(&intervals(one), Theme::Light);
        assert!(one != image(&intervals(other), Theme::Light), "{other}");
    }
}

#[test]
fn arabic_letters_are_joined() {
    let letters = image(&intervals("\u{628}\u{62a}"), Theme::Light);
    assert!(letters == image(&intervals("\u{fe91}\u{fe96}"), Theme::Light));
}

#[test]
fn no_text_has_an_offset_that_would_move_only_its_first_letter() {
    let svg = intervals("مرحبا").narrow_svg(Theme::Light).unwrap();
    assert!(svg.contains("مرحبا") && !svg.contains("dy="));
}

#[test]
fn a_pdf_for_print_is_vectors_and_text_on_a_page_as_wide_as_a_column() {
    let style = Style { theme: Theme::Print, ..Style::default() };
    let pdf = intervals("strong").encode(Format::Pdf, &style).unwrap();
    let pdf = String::from_utf8_lossy(&pdf);
    assert!(pdf.contains("/MediaBox [0 0 240.9") && pdf.contains("/FontFile2"));
    assert!(!pdf.contains("/Subtype /Image"));
}

#[test]
fn a_charts_numbers_are_unrounded_and_its_names_are_no_formulas() {
    assert_eq!(
        intervals("=1+1").csv(),
        "rank,agent,Score,low,high,bound\n1,'=1+1,90,80,100,\n1,weak,20,0,40,\n"
    );
}
