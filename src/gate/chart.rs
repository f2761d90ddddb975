//! The path of a sequential test between its bounds.

use super::{BOUND, Finding};
use crate::base::format::signed;
use crate::base::names::clip;
use crate::report::chart_files::Chart;
use crate::report::charts::{Align, Axis, Canvas, Colour, Format, Pen, Rect};

pub fn draw(finding: &Finding, name: &str) -> Chart {
    let points = || finding.path.iter().map(|&(games, llr)| (games as f64, llr));
    let title = clip(&finding.name, 200);
    let mut canvas = Canvas::new(&title, &finding.headline(), Format::WIDE, 340.0);
    let games = Axis::linear("Games", points().map(|point| point.0).chain([0.0, 10.0]));
    let heights = points().map(|point| point.1).chain([-BOUND, BOUND]);
    let plot = canvas.plot(games, Axis::linear("Log-likelihood ratio", heights).padded(0.06, 0.06));

    let Rect { left, right, top, bottom } = plot.area;
    for (bound, edge, word, colour) in
        [(BOUND, top, "Pass", Colour::GOOD), (-BOUND, bottom, "Fail", Colour::BAD)]
    {
        let level = plot.at(0.0, bound).1;
        let zone = Rect { top: level.min(edge), bottom: level.max(edge), ..plot.area };
        canvas.rect(zone, colour.faded(0.1));
        canvas.line((left, level), (right, level), 1.5, colour);
        let (at, label) = ((left + 8.0, level - 12.0 * bound.signum()), signed(bound, 2));
        canvas.text(at, &format!("{word} at {label}"), Align::Start, Pen { colour, ..Pen::LABEL });
    }
    let path: Vec<_> =
        [(0.0, 0.0)].into_iter().chain(points()).map(|(x, y)| plot.at(x, y)).collect();
    canvas.path(&path, 2.0, Colour::agent(0));
    canvas.dot(path[path.len() - 1], 4.5, Colour::agent(0));
    canvas.finish(name)
}
