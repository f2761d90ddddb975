//! A chess board, with its ranks and files named.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::BoardWidget;
use super::cells::label;
use crate::tui::text::printable;

/// The columns that the ranks' numbers take.
pub const MARGIN: u16 = 2;
const FILES: usize = 8;
/// Light, then dark. Both sides' pieces must show on each.
const SQUARES: [Color; 2] = [Color::Indexed(180), Color::Indexed(137)];
const WHITE: Color = Color::Indexed(231);
const BLACK: Color = Color::Indexed(16);

impl BoardWidget<'_> {
    pub(super) fn draw_chess(&self, area: Rect, screen: &mut Buffer) {
        let cells = &self.pose.picture.cells;
        let pitch = self.pitch;
        let square = |(x, y)| Rect::new(area.x + MARGIN + x, area.y + y, pitch.width, pitch.height);
        let dot = if self.colour { "" } else { "·" };
        for index in 0..cells.len() {
            let shade = SQUARES[(index + index / FILES) % 2];
            label(dot.into(), Style::new().bg(shade), square(self.corner(index)), screen);
        }
        for (index, corner) in self.pieces() {
            let place = square(corner);
            let x = place.x + (place.width - 1) / 2;
            let y = place.y + place.height / 2;
            let letter = &cells[index].text;
            let text = figure(letter).filter(|_| self.colour).unwrap_or(letter);
            let side = if cells[index].shade == 1 { WHITE } else { BLACK };
            screen.set_span(x, y, &printable(text).style(Style::new().bold().fg(side)), 1);
        }
        for (index, file) in ('a'..='h').enumerate() {
            let below = Rect { y: area.bottom() - 1, height: 1, ..square(self.corner(index)) };
            label(file.to_string().into(), Style::new().dim(), below, screen);
        }
        for (row, rank) in ('1'..='8').rev().enumerate() {
            let beside = Rect { x: area.x, width: 1, ..square(self.corner(row * FILES)) };
            label(rank.to_string().into(), Style::new().dim(), beside, screen);
        }
    }
}

/// The solid figure for a piece's letter, which takes either side's colour.
fn figure(letter: &str) -> Option<&'static str> {
    let index =
        ["k", "q", "r", "b", "n", "p"].iter().position(|k| k.eq_ignore_ascii_case(letter))?;
    Some(["♚", "♛", "♜", "♝", "♞", "♟"][index])
}
