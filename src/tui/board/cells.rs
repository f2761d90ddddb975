//! Drawing tiles, marks and discs, whose cells are large enough for text.
//!
//! Colours are from the palette of 256, which every terminal has.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use topseed_games::{Cell, Look};

use super::{BoardWidget, Choices};
use crate::tui::text::printable;

/// From the tile 2 upward, as the background and the text.
const HEAT: [(u8, u8); 14] = [
    (255, 236),
    (223, 236),
    (215, 234),
    (209, 234),
    (203, 231),
    (160, 231),
    (229, 234),
    (228, 234),
    (227, 234),
    (220, 234),
    (214, 234),
    (135, 231),
    (63, 231),
    (31, 231),
];
const TRAY: Color = Color::Indexed(237);
const HOLLOW: Color = Color::Indexed(239);
const RACK: Color = Color::Indexed(25);
const DISCS: [Color; 3] = [Color::Indexed(17), Color::Indexed(196), Color::Indexed(226)];

/// The columns between tiles of this pitch.
pub fn tile_gap(pitch_height: u16) -> u16 {
    if pitch_height > 2 { 2 } else { 1 }
}

/// A seat's piece, to go before its name.
pub fn badge(look: Look, piece: &Cell) -> Span<'static> {
    let text = printable(&format!("{} ", piece.text));
    if look == Look::Discs { text.bold().fg(disc_colour(piece)) } else { text }
}

fn disc_colour(cell: &Cell) -> Color {
    DISCS[usize::from(cell.shade).min(2)]
}

/// Fills an area, with text in its middle.
pub fn label(text: Span, style: Style, area: Rect, screen: &mut Buffer) {
    for position in area.intersection(screen.area).positions() {
        screen[position].reset();
    }
    screen.set_style(area, style);
    let middle = Rect { y: area.y + area.height / 2, height: 1, ..area };
    Line::from(text).centered().render(middle, screen);
}

impl BoardWidget<'_> {
    pub(super) fn draw_tiles(&self, area: Rect, screen: &mut Buffer) {
        let (across, down) = (tile_gap(self.pitch.height), u16::from(self.pitch.height > 1));
        let (width, height) = (self.pitch.width - across, self.pitch.height - down);
        let place = |(x, y)| Rect::new(area.x + across + x, area.y + down + y, width, height);
        let cells = &self.pose.picture.cells;
        screen.set_style(area, Style::new().bg(TRAY));
        for index in 0..cells.len() {
            let dot = if self.colour { "" } else { "·" };
            label(dot.into(), Style::new().bg(HOLLOW), place(self.corner(index)), screen);
        }
        for (index, corner) in self.pieces() {
            let (back, fore) = HEAT[usize::from(cells[index].shade).min(HEAT.len()) - 1];
            let style = Style::new().bold().bg(Color::Indexed(back)).fg(Color::Indexed(fore));
            let style = if self.colour { style } else { style.reversed() };
            let mut tile = place(corner);
            // A merged tile swells into the gap round it.
            if self.pose.lit.contains(&index) {
                tile = tile.outer(Margin::new(1, across - 1));
            }
            label(printable(&cells[index].text), style, tile, screen);
        }
    }

    pub(super) fn draw_marks(&self, choices: Option<&Choices>, area: Rect, screen: &mut Buffer) {
        let (pitch, is_ruled) = (self.pitch, self.pitch.height > 1);
        for position in area.positions().filter(|_| is_ruled) {
            let (x, y) = (position.x - area.x, position.y - area.y);
            let side = |at, length| usize::from(at > 0) + usize::from(at + 1 == length);
            let joints = [["╭", "┬", "╮"], ["├", "┼", "┤"], ["╰", "┴", "╯"]];
            let symbol = match (x % pitch.width, y % pitch.height) {
                (0, 0) => joints[side(y, area.height)][side(x, area.width)],
                (0, _) => "│",
                (_, 0) => "─",
                _ => continue,
            };
            screen[position].set_symbol(symbol).set_style(Style::new().dim());
        }
        let rule = u16::from(is_ruled);
        for (index, cell) in self.pose.picture.cells.iter().enumerate() {
            let (x, y) = self.corner(index);
            let inside =
                Rect::new(area.x + x + 1, area.y + y + rule, pitch.width - 1, pitch.height - rule);
            let text = match choices {
                Some(choices) if choices.open.contains(&index) => index.to_string().dim(),
                // A wide blank only lines up text to share; the grid does that here.
                _ if cell.shade == 0 && is_ruled && !cell.text.is_ascii() => Span::default(),
                _ => printable(&cell.text),
            };
            let style = match choices.is_some_and(|choices| choices.cursor == index) {
                true if self.colour => Style::new().bg(RACK).fg(Color::Indexed(231)),
                true => Style::new().reversed(),
                false => Style::new(),
            };
            label(text, style, inside, screen);
        }
    }

    pub(super) fn draw_discs(&self, choices: Option<&Choices>, area: Rect, screen: &mut Buffer) {
        let (picture, pitch) = (&self.pose.picture, self.pitch);
        for column in 0..picture.columns {
            let place = Rect::new(area.x + self.corner(column).0, area.y, pitch.width, 1);
            let is_chosen = choices.is_some_and(|choices| choices.cursor == column);
            let style = if is_chosen { Style::new().reversed() } else { Style::new().dim() };
            label(column.to_string().into(), style, place, screen);
        }
        for (index, cell) in picture.cells.iter().enumerate() {
            let (x, y) = self.corner(index);
            let place = Rect::new(area.x + x, area.y + y + 1, pitch.width, pitch.height);
            let rows = match pitch.height {
                _ if !self.colour => {
                    label(printable(&cell.text), Style::new(), place, screen);
                    continue;
                }
                3 => &["▄▄▄", "█████", "▀▀▀"][..],
                2 => &["▄▄", "▀▀"],
                _ => &["●"],
            };
            for (row, line) in rows.iter().zip(place.rows()) {
                label(Span::raw(*row), Style::new().bg(RACK).fg(disc_colour(cell)), line, screen);
            }
        }
    }
}
