//! What a tuning adds to the report of its test: the gain, the values found, and their paths.

use super::chart_files;
use super::charts::{Axis, Chart, Plot, Point, Scatter, Series, SeriesKind, Style, Ticks};
use super::document::{Document, Importance, Section, Table, TableBuilder};
use crate::base::error::Result;
use crate::base::spreadsheet::to_cell;
use crate::store::own_files::TUNING_PATH;
use crate::store::{Folder, TunedValue};

#[derive(Clone, Debug)]
pub struct TuningResult {
    /// What the test showed, in a sentence.
    pub gain: String,
    pub values: Vec<TunedValue>,
}

impl TuningResult {
    /// Puts the result before all that the test's own document has.
    pub(super) fn lead(&self, document: &mut Document) {
        document.findings.insert(0, self.gain.clone());
        document.sections.insert(0, Section::new(Importance::Main, self.table()));
        document.charts.splice(..0, self.values.iter().enumerate().map(chart));
    }

    fn table(&self) -> Table {
        let mut table = TableBuilder::new(&self.values);
        table.text("Option", |value| &value.name);
        table.number("Start", |value| Some(value.start), |start| start.to_string());
        table.number("Found", |value| Some(value.found), |found| found.to_string());
        table.number("Min", |value| Some(value.min), |min| min.to_string());
        table.number("Max", |value| Some(value.max), |max| max.to_string());
        table.finish(
            "Values",
            "The standings below are of the test, on deals that the search never saw.",
        )
    }
}

/// The files that a tuning of so many `values` adds to those of a run.
pub fn files(values: usize) -> Vec<String> {
    let charts = (0..values).map(|index| chart((index, &TunedValue::default())));
    let charts =
        charts.flat_map(|chart| Vec::from_iter(chart_files::paths(&chart, &Style::default())));
    charts.chain([TUNING_PATH.into()]).collect()
}

/// Writes each value, step by step.
pub fn write_path(folder: &Folder, values: &[TunedValue]) -> Result<()> {
    folder.write(TUNING_PATH, |out| {
        let mut file = csv::Writer::from_writer(out);
        file.write_field("games")?;
        file.write_record(values.iter().map(|value| to_cell(&value.name).into_owned()))?;
        for (step, (games, _)) in values.iter().take(1).flat_map(|first| &first.path).enumerate() {
            file.serialize((games, Vec::from_iter(values.iter().map(|value| value.path[step].1))))?;
        }
        file.flush()
    })
}

fn chart((index, value): (usize, &TunedValue)) -> Chart {
    let TunedValue { name, min, max, found, .. } = value;
    let points = value.path.iter().map(|&(games, value)| Point::at(games as f64, value));
    let plot = Plot::Scatter(Scatter {
        x: Axis::new("Games", Ticks::Count),
        y: Axis::new(name, if value.is_log { Ticks::Log } else { Ticks::Linear }),
        series: vec![
            Series::new("", SeriesKind::Line, points.collect()),
            Series::new(
                "found",
                SeriesKind::Level,
                vec![Point { colour: 1, ..Point::at(0.0, *found) }],
            ),
        ],
        thresholds: None,
    });
    Chart {
        name: format!("path-{}", index + 1),
        title: format!("The path of {name}"),
        note: format!(
            "Searched from {min} to {max}. The value found, {found}, is the mean of the last quarter."
        ),
        plot,
    }
}
