//! The chart of a sequential test's log-likelihood ratio (LLR) between its bounds.

use super::Finding;
use crate::base::format::{clip, signed};
use crate::report::charts::{Axis, Chart, Plot, Point, Scatter, Series, SeriesKind, Ticks};

pub fn llr(finding: &Finding) -> Chart {
    let mut points = vec![Point::at(0.0, 0.0)];
    points.extend(finding.path.iter().map(|&(games, llr)| Point::at(games as f64, llr)));
    let [fails, passes] = finding.bounds;
    let pass = (passes, format!("Pass at {}", signed(passes, 2)));
    let fail = (fails, format!("Fail at {}", signed(fails, 2)));
    let plot = Plot::Scatter(Scatter {
        x: Axis::new("Games", Ticks::Count),
        y: Axis::new("Log-likelihood ratio", Ticks::Linear),
        series: vec![Series::new("", SeriesKind::Path, points)],
        thresholds: Some([pass, fail]),
    });
    Chart { name: "llr".into(), title: clip(&finding.name, 200), note: finding.headline(), plot }
}
