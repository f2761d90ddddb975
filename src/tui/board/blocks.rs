//! Falling blocks. A character is two square dots, one above the other, so a tall well fits a low
//! window.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::BoardWidget;

/// The seven pieces, a square that has landed, and Rotatris's core.
const COLOURS: [u8; 9] = [44, 220, 135, 77, 203, 33, 208, 246, 240];
const HINT: Color = Color::Indexed(29);

pub fn block_colour(shade: u8) -> Color {
    Color::Indexed(COLOURS[usize::from(shade).clamp(1, COLOURS.len()) - 1])
}

impl BoardWidget<'_> {
    pub(super) fn draw_blocks(&self, area: Rect, screen: &mut Buffer) {
        let (cells, side) = (&self.pose.picture.cells, self.pitch.width);
        let (width, height) = (area.width - 2, self.corner(cells.len() - 1).1 + side);
        let inside = Rect::new(area.x + 1, area.y, width, height.div_ceil(2));
        self.draw_well(area, inside, screen);
        let mut dots = vec![vec![None; width.into()]; usize::from(height) + 1];
        let mut fill = |(x, y): (u16, u16), colour| {
            for row in &mut dots[y.into()..(y + side).into()] {
                row[x.into()..(x + side).into()].fill(Some(colour));
            }
        };
        self.pose
            .lit
            .iter()
            .filter(|&&index| index < cells.len())
            .for_each(|&index| fill(self.corner(index), HINT));
        self.pieces().for_each(|(index, corner)| fill(corner, block_colour(cells[index].shade)));
        for position in inside.positions() {
            let (x, y) =
                (usize::from(position.x - inside.x), 2 * usize::from(position.y - inside.y));
            let (symbol, fore, back) = match (dots[y][x], dots[y + 1][x]) {
                (None, None) => continue,
                (Some(HINT), Some(HINT)) => ("▒", HINT, Color::Reset),
                (Some(top), None) => ("▀", top, Color::Reset),
                (None, Some(bottom)) => ("▄", bottom, Color::Reset),
                (Some(top), Some(bottom)) if self.colour && top != bottom => ("▀", top, bottom),
                (Some(top), Some(_)) => ("█", top, Color::Reset),
            };
            screen[position].reset();
            screen[position].set_symbol(symbol).set_fg(fore).set_bg(back);
        }
    }

    /// The walls, the floor, and a dot in each cell. The entry rows, which are blank, have none.
    fn draw_well(&self, area: Rect, inside: Rect, screen: &mut Buffer) {
        let (picture, faint) = (&self.pose.picture, Style::new().dim());
        let blank = picture.cells.iter().rposition(|cell| cell.text == " ");
        let first = blank.map_or(0, |index| (index / picture.columns + 1) * picture.columns);
        for y in inside.y + self.corner(first).1 / 2..inside.bottom() {
            screen.set_string(area.x, y, "│", faint);
            screen.set_string(inside.right(), y, "│", faint);
        }
        if area.height > inside.height {
            let floor = format!("╰{}╯", "─".repeat(inside.width.into()));
            screen.set_string(area.x, inside.bottom(), floor, faint);
        }
        for index in (first..picture.cells.len()).filter(|_| !self.is_cramped()) {
            let (x, y) = self.corner(index);
            screen.set_string(inside.x + x + self.pitch.width / 2, inside.y + y / 2, "·", faint);
        }
    }
}
