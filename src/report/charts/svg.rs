//! A canvas as SVG. Text stays text, and nothing has an id, so several can share a page.

use super::canvas::{Align, Canvas, Colour, Shape};
use crate::base::format::escape_markup;

pub fn svg(canvas: &Canvas) -> String {
    let ((width, height), (across, down)) = (canvas.svg_pixels, canvas.size);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {across:.1} {down:.1}\" role=\"img\" stroke-linecap=\"round\" \
         font-family=\"DejaVu Sans,Verdana,Helvetica,Arial,sans-serif\">\n\
         <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
        escape_markup(&canvas.title)
    );
    svg.extend(canvas.shapes.iter().map(|shape| element(shape) + "\n"));
    svg + "</svg>\n"
}

fn element(shape: &Shape) -> String {
    match *shape {
        Shape::Rect(rect, colour) => {
            let (x, y, width, height) = (rect.left, rect.top, rect.width(), rect.height());
            let fill = paint("fill", colour);
            format!(
                r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {fill}/>"#
            )
        }
        Shape::Dot { centre: (x, y), radius, colour } => {
            format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {}/>"#, paint("fill", colour))
        }
        Shape::Line { from: (x, y), to: (to_x, to_y), width, colour } => {
            let stroke = paint("stroke", colour);
            format!(
                r#"<path d="M{x:.1} {y:.1}L{to_x:.1} {to_y:.1}" stroke-width="{width}" {stroke}/>"#
            )
        }
        Shape::Text { at: (x, y), ref text, align, pen } => {
            let anchor = match align {
                Align::Start => "",
                Align::Middle => r#" text-anchor="middle""#,
                Align::End => r#" text-anchor="end""#,
            };
            let weight = if pen.bold { r#" font-weight="bold""# } else { "" };
            let (size, fill, text) = (pen.size, paint("fill", pen.colour), escape_markup(text));
            format!(
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" {fill}{anchor}{weight}>{text}</text>"#
            )
        }
    }
}

fn paint(attribute: &str, Colour([red, green, blue], opacity): Colour) -> String {
    let colour = format!(r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##);
    if opacity < 1.0 { format!(r#"{colour} opacity="{opacity:.2}""#) } else { colour }
}
