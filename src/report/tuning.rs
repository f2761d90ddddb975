//! The path of each value that a tuning searched, as a table and as charts.

use super::chart_files;
use super::charts::{
    Axis, Chart, Estimate, Plot, Point, Scatter, Series, SeriesKind, Style, Ticks,
};
use crate::base::error::Result;
use crate::base::names;
use crate::config::Range;
use crate::store::Folder;
use crate::store::own_files::TUNING_PATH;

/// The files that [`write()`] makes.
pub fn files(ranges: &[Range]) -> Vec<String> {
    let mut files = vec![TUNING_PATH.into()];
    for (index, range) in ranges.iter().enumerate() {
        files.extend(chart_files::paths(&chart(index, range, Vec::new()), &Style::default()));
    }
    files
}

/// `path` has the games so far at each step, with each range's value then.
pub fn write(folder: &Folder, ranges: &[Range], path: &[(u64, Vec<f64>)]) -> Result<()> {
    folder.write(TUNING_PATH, |out| {
        let mut file = csv::Writer::from_writer(out);
        file.write_field("games")?;
        file.write_record(ranges.iter().map(|range| names::to_cell(&range.name).into_owned()))?;
        path.iter().try_for_each(|step| file.serialize(step))?;
        file.flush()
    })?;
    for (index, range) in ranges.iter().enumerate() {
        let points = path.iter().map(|(games, values)| point(*games, values[index]));
        let chart = chart(index, range, points.collect());
        chart_files::add(folder, &chart, &Style::default())?;
    }
    Ok(())
}

fn chart(index: usize, range: &Range, points: Vec<Point>) -> Chart {
    let plot = Plot::Scatter(Scatter {
        x: Axis::new("Games", Ticks::Count),
        y: Axis::new(&range.name, if range.is_log { Ticks::Log } else { Ticks::Linear }),
        series: vec![Series::new("", SeriesKind::Path, points)],
        thresholds: None,
    });
    let note = format!("Searched {range}. The result is the mean of the last quarter.");
    Chart {
        name: format!("path-{}", index + 1),
        title: format!("The path of {}", range.name),
        note,
        plot,
    }
}

fn point(games: u64, value: f64) -> Point {
    Point { x: games as f64, y: Estimate { value, ..Estimate::default() }, ..Point::default() }
}
