//! Shares, as shaded cells and stacked bars: head to head, by seat, and the tiles reached.

use super::rows::{Rows, widest};
use super::{Align, Canvas, Colour, Pen, Rect, Sheet};
use crate::base::format::percent;
use crate::stats::Record;

const HEADER: f64 = 40.0;
const LEGEND: f64 = 28.0;
const TILE_WIDTH: f64 = 36.0;

pub fn head_to_head(sheet: &Sheet) -> Canvas {
    let key = "The row's share of the points against the column.";
    let mut canvas = sheet.canvas_for_rows("Head to head", key, HEADER + LEGEND);
    let rows = Rows::new(&mut canvas, sheet, HEADER, LEGEND);
    let agents = sheet.top();
    let room = rows.area.width() / agents.len() as f64 - 6.0;
    let named = |standing| format!("{} {}", sheet.rank(standing), standing.agent);
    let mut headings: Vec<_> = agents.iter().map(named).collect();
    if widest(&headings, Pen::NOTE) > room {
        headings = agents.iter().map(|standing| sheet.rank(standing)).collect();
    }
    let grid = Grid::new(&mut canvas, rows, "Opponent", &headings);
    for row in 0..agents.len() {
        canvas.dot(grid.cell(row, row).centre(), 1.5, Colour::RULE);
    }
    for pair in sheet
        .report
        .summary
        .pairs
        .iter()
        .filter(|pair| pair.rows[1] < agents.len() && pair.share().is_some())
    {
        let ([a, b], share) = (pair.rows, pair.record().share());
        for (row, column, share) in [(a, b, share), (b, a, 1.0 - share)] {
            let (colour, depth) = diverging(share);
            grid.shade(&mut canvas, (row, column), share, colour, depth);
        }
    }
    let (x, y) = (grid.rows.area.centre().0, grid.rows.area.bottom + 20.0);
    for step in (0..=10).map(f64::from) {
        let (colour, depth) = diverging(step / 10.0);
        canvas.rect(Rect::around((x + 14.0 * (step - 5.0), y), 13.0, 12.0), tint(colour, depth));
    }
    canvas.text((x - 83.0, y), "0%", Align::End, Pen::NOTE);
    canvas.text((x + 83.0, y), "100%", Align::Start, Pen::NOTE);
    canvas
}

/// A colour and its depth, by how far a share is from even.
fn diverging(share: f64) -> (Colour, f64) {
    (if share >= 0.5 { Colour::GOOD } else { Colour::BAD }, (2.0 * share - 1.0).abs())
}

fn tint(colour: Colour, depth: f64) -> Colour {
    if depth < 0.04 { Colour::GRID.faded(0.5) } else { colour.faded(0.04 + 0.96 * depth as f32) }
}

pub fn tiles(sheet: &Sheet) -> Option<Canvas> {
    let all = &sheet.top().iter().find(|standing| !standing.tiles.is_empty())?.tiles;

    let key = "The share of games that reached each tile.";
    let mut canvas = sheet.canvas_for_rows("Tiles reached", key, HEADER);
    let rows = Rows::new(&mut canvas, sheet, HEADER, 0.0);
    let skipped = all.len().saturating_sub(((rows.area.width() / TILE_WIDTH) as usize).min(10));
    let headings: Vec<_> = all[skipped..].iter().map(|rate| rate.tile.to_string()).collect();
    let grid = Grid::new(&mut canvas, rows, "Tile", &headings);
    for (row, standing) in sheet.top().iter().enumerate() {
        for (column, rate) in standing.tiles.iter().skip(skipped).enumerate() {
            grid.shade(&mut canvas, (row, column), rate.rate, Colour::GOOD, rate.rate);
        }
    }
    Some(canvas)
}

struct Grid {
    rows: Rows,
    /// One column's width.
    pitch: f64,
}

impl Grid {
    fn new(canvas: &mut Canvas, rows: Rows, label: &str, headings: &[String]) -> Self {
        let grid = Self { pitch: rows.area.width() / headings.len() as f64, rows };
        let area = grid.rows.area;
        canvas.text((area.centre().0, area.top - 32.0), label, Align::Middle, Pen::LABEL);
        let needed = widest(headings, Pen::NOTE) + 4.0;
        let pen = Pen { size: (12.0 * grid.pitch / needed).floor().clamp(9.0, 12.0), ..Pen::NOTE };
        let every = ((widest(headings, pen) + 2.0) / grid.pitch).ceil().max(1.0) as usize;
        for (column, heading) in headings.iter().enumerate().step_by(every) {
            canvas.text(
                (grid.cell(0, column).centre().0, area.top - 11.0),
                heading,
                Align::Middle,
                pen,
            );
        }
        grid
    }

    fn cell(&self, row: usize, column: usize) -> Rect {
        let x = self.rows.area.left + (column as f64 + 0.5) * self.pitch;
        let gap = (self.pitch / 12.0).min(2.0);
        Rect::around((x, self.rows.y(row)), self.pitch - gap, self.rows.pitch - gap)
    }

    /// Shades a cell by `depth`, and writes its `share` if there is room.
    fn shade(
        &self,
        canvas: &mut Canvas,
        (row, column): (usize, usize),
        share: f64,
        colour: Colour,
        depth: f64,
    ) {
        let cell = self.cell(row, column);
        canvas.rect(cell, tint(colour, depth));
        let ink = if depth > 0.72 { Colour::PAPER } else { Colour::INK };
        let (text, pen) = (percent(share, 0), Pen { colour: ink, ..Pen::NOTE });
        if self.pitch >= 44.0 {
            canvas.text(cell.centre(), &text, Align::Middle, pen);
        } else if self.pitch >= 22.0 {
            canvas.text(
                cell.centre(),
                text.trim_end_matches('%'),
                Align::Middle,
                Pen { size: 10.0, ..pen },
            );
        }
    }
}

pub fn seats(sheet: &Sheet) -> Canvas {
    let outcomes = [("Wins", Colour::GOOD), ("Draws", Colour::GRID), ("Losses", Colour::BAD)];
    let key = "Each bar is all of an agent's games in that seat.";
    let mut canvas = sheet.canvas_for_rows("Results by seat", key, 22.0 + LEGEND);
    let rows = Rows::new(&mut canvas, sheet, 22.0, LEGEND);
    let (width, half) = ((rows.area.width() - 16.0) / 2.0, (rows.pitch * 0.39).min(24.0));
    for (seat, heading) in ["First seat", "Second seat"].into_iter().enumerate() {
        let start = rows.area.left + seat as f64 * (width + 16.0);
        canvas.text(
            (start + width / 2.0, rows.area.top - 12.0),
            heading,
            Align::Middle,
            Pen::LABEL,
        );
        for (row, standing) in sheet.top().iter().enumerate() {
            let record @ Record { wins, draws, losses } =
                [standing.as_first, standing.as_second][seat];
            let (mut left, y) = (start, rows.y(row));
            for (games, (_, colour)) in
                [wins, draws, losses].into_iter().zip(outcomes).filter(|part| part.0 > 0)
            {
                let share = games as f64 / record.games() as f64;
                let bar =
                    Rect { left, right: left + share * width, top: y - half, bottom: y + half };
                canvas.rect(bar, colour);
                let ink = if colour == Colour::GRID { Colour::INK } else { Colour::PAPER };
                let (text, pen) = (percent(share, 0), Pen { size: 11.0, colour: ink, ..Pen::NOTE });
                if pen.width(&text) + 4.0 <= bar.width() {
                    canvas.text(bar.centre(), &text, Align::Middle, pen);
                }
                left = bar.right;
            }
        }
    }
    for (index, (name, colour)) in outcomes.into_iter().enumerate() {
        let (x, y) = (rows.area.centre().0 - 100.0 + 74.0 * index as f64, rows.area.bottom + 20.0);
        canvas.rect(Rect::around((x, y), 12.0, 12.0), colour);
        canvas.text((x + 11.0, y), name, Align::Start, Pen::NOTE);
    }
    canvas
}
