//! How strong each agent is: ratings or means with their intervals, and the scores behind a mean.

use super::axis::AXIS_HEIGHT;
use super::rows::Rows;
use super::{Canvas, Colour, Pen, Rect, Sheet, extent_of};
use crate::stats::{Bound, Standing};

pub fn intervals(sheet: &Sheet) -> Option<Canvas> {
    let (agents, summary) = (sheet.top(), &sheet.report.summary);
    agents.iter().find_map(Standing::strength)?;
    let has = |bound| agents.iter().any(|standing| standing.bound == Some(bound));
    let (upper, lower) = (has(Bound::Upper), has(Bound::Lower));
    let key = [
        (agents.iter().any(|standing| standing.low.is_some()), "Bars are 95% intervals. "),
        (upper || lower, "An arrow starts at a 95% bound. "),
        (summary.pools() > 1, "Each pool has its own zero. "),
    ];
    let key: String =
        key.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect();
    let subject = if summary.is_rated() { "Ratings" } else { "Mean scores" };
    let mut canvas = sheet.canvas_for_rows(subject, &key, AXIS_HEIGHT);

    let mut rows = Rows::new(&mut canvas, sheet, 0.0, AXIS_HEIGHT);
    let figures: Vec<_> = agents.iter().map(|standing| sheet.units.strength(standing)).collect();
    rows.figures(&mut canvas, &figures, Pen::LABEL);
    let arrow = |drawn: bool| if drawn { 24.0 / rows.area.width() } else { 0.0 };
    let axis = sheet.strength_axis("Mean score", agents.iter().flat_map(extent_of));
    let axis = axis.padded(arrow(upper), arrow(lower));
    canvas.axis_below(rows.area, &axis);
    let x = |value| rows.area.left + axis.share(value) * rows.area.width();
    for (row, standing) in agents.iter().enumerate() {
        let (y, colour) = (rows.y(row), Colour::agent(row));
        canvas.line((rows.area.left, y), (rows.area.right, y), 1.0, Colour::GRID.faded(0.6));
        if let Some(interval) = standing.interval() {
            canvas.whisker(
                (x(interval.low), y),
                (x(interval.high), y),
                axis.holds(interval.low),
                colour,
            );
        }
        match (standing.strength(), standing.bound) {
            (Some(value), None) => canvas.dot((x(value), y), 4.5, colour),
            (Some(value), Some(Bound::Lower)) => canvas.bound((x(value), y), (22.0, 0.0), colour),
            (Some(value), Some(Bound::Upper)) => canvas.bound((x(value), y), (-22.0, 0.0), colour),
            (None, _) => {}
        }
    }
    Some(canvas)
}

/// Dots as well as a box, because scores often come in clumps that a box alone would hide.
pub fn distribution(sheet: &Sheet) -> Option<Canvas> {
    let agents = sheet.top();
    agents.iter().find_map(|standing| standing.median)?;
    let dots = if agents.iter().all(|standing| standing.spread.len() as u64 == standing.games) {
        "Each dot is a game"
    } else {
        "Dots are games at evenly spaced ranks"
    };
    let key = format!("{dots}; the box holds the middle half, and the bar is the median.");
    let extra = AXIS_HEIGHT + 8.0 * agents.len().min(14) as f64;
    let mut canvas = sheet.canvas_for_rows("Score distributions", &key, extra);
    let rows = Rows::new(&mut canvas, sheet, 0.0, AXIS_HEIGHT);
    let scores = agents.iter().flat_map(|standing| standing.spread.iter().copied());
    let axis = sheet.strength_axis("Score", scores);
    canvas.axis_below(rows.area, &axis);
    let x = |value| rows.area.left + axis.share(value) * rows.area.width();
    let half = (rows.pitch * 0.36).min(28.0);
    for (row, Standing { spread, median, .. }) in agents.iter().enumerate() {
        let (y, colour) = (rows.y(row), Colour::agent(row));
        let quarter = spread.len() / 4;
        let (left, right) = (x(spread[quarter]), x(spread[spread.len() - 1 - quarter]));
        canvas.rect(Rect { left, right, top: y - half, bottom: y + half }, colour.faded(0.2));
        for (index, &score) in spread.iter().enumerate() {
            // Steps of the golden ratio scatter neighbours evenly.
            let offset = (0.5 + index as f64 * 0.618_034).fract() - 0.5;
            let radius = if agents.len() > 14 { 1.3 } else { 1.9 };
            canvas.dot((x(score), y + 1.6 * half * offset), radius, colour.faded(0.65));
        }
        if let Some(median) = median.map(x) {
            canvas.line((median, y - half), (median, y + half), 2.0, Colour::INK);
        }
    }
    Some(canvas)
}
