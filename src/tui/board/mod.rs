//! Drawing a picture, as large as the window allows.

mod blocks;
mod cells;
mod chess;

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget, Wrap};
use topseed_games::{Look, Picture};
use unicode_width::UnicodeWidthStr;

pub use self::blocks::block_colour;
pub use self::cells::badge;
use super::animation::Pose;
use super::text::printable;

/// The room for a picture that is only a caption: at least, and at most.
const CAPTION: [Size; 2] = [Size::new(16, 6), Size::new(44, 18)];

/// The cells or columns that a person may pick, and the one that they point at.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    pub open: Vec<usize>,
    pub cursor: usize,
}

pub struct BoardWidget<'a> {
    pose: &'a Pose,
    /// From one cell to the next: columns, and rows or for blocks half rows.
    pitch: Size,
    size: Size,
    colour: bool,
}

impl<'a> BoardWidget<'a> {
    /// The largest drawing that fits in `room`.
    pub fn fit(pose: &'a Pose, room: Size, colour: bool) -> Option<Self> {
        let fits = |size: Size| size.width <= room.width && size.height <= room.height;
        if pose.picture.cells.is_empty() {
            let [least, most] = CAPTION;
            let size = Size::new(most.width.min(room.width), most.height.min(room.height));
            return fits(least).then_some(Self { pose, pitch: size, size, colour });
        }
        let (pitch, mut size) = scales(&pose.picture).into_iter().find(|&(_, size)| fits(size))?;
        // A floor, if there is a row for it.
        size.height += u16::from(pose.picture.look == Look::Blocks && size.height < room.height);
        Some(Self { pose, pitch, size, colour })
    }

    pub fn smallest(picture: &Picture) -> Size {
        let smallest = scales(picture).pop().filter(|_| !picture.cells.is_empty());
        smallest.map_or(CAPTION[0], |(_, size)| size)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn is_cramped(&self) -> bool {
        self.pitch.height == 1
    }

    pub fn draw(&self, choices: Option<&Choices>, area: Rect, screen: &mut Buffer) {
        let picture = &self.pose.picture;
        match picture.look {
            _ if picture.cells.is_empty() => {
                let lines = picture.caption.lines().map(|line| Line::from(printable(line)));
                let text = Paragraph::new(lines.collect::<Vec<_>>());
                text.wrap(Wrap { trim: false }).render(area, screen);
            }
            Look::Blocks => self.draw_blocks(area, screen),
            Look::Tiles => self.draw_tiles(area, screen),
            Look::Discs => self.draw_discs(choices, area, screen),
            Look::Chess => self.draw_chess(area, screen),
            _ => self.draw_marks(choices, area, screen),
        }
    }

    /// The corner of a cell, from the first one's.
    fn corner(&self, index: usize) -> (u16, u16) {
        let columns = self.pose.picture.columns;
        ((index % columns) as u16 * self.pitch.width, (index / columns) as u16 * self.pitch.height)
    }

    /// Each cell that isn't empty, with its corner now: on its way, if it slides.
    fn pieces(&self) -> impl Iterator<Item = (usize, (u16, u16))> {
        let Pose { picture, slides, progress, .. } = self.pose;
        let between = move |from: u16, to: u16| {
            (f64::from(from) + (f64::from(to) - f64::from(from)) * progress).round() as u16
        };
        let filled = (0..picture.cells.len()).filter(|&index| picture.cells[index].shade > 0);
        filled.map(move |index| {
            let slide =
                slides.iter().find(|slide| slide.from == index && slide.to < picture.cells.len());
            let (from, to) =
                (self.corner(index), self.corner(slide.map_or(index, |slide| slide.to)));
            (index, (between(from.0, to.0), between(from.1, to.1)))
        })
    }
}

/// The pitches at which a picture can be drawn, the largest first, each with the size that it gives.
fn scales(picture: &Picture) -> Vec<(Size, Size)> {
    let (columns, rows) = (picture.columns, picture.cells.len().div_ceil(picture.columns));
    let text = picture.cells.iter().map(|cell| cell.text.width()).max().unwrap_or(0);
    let pitches: &[(usize, usize)] = match picture.look {
        Look::Blocks => &[(4, 4), (2, 2), (1, 1)],
        Look::Tiles => &[(14, 6), (10, 4), (8, 2), (6, 2), (6, 1)],
        Look::Discs => &[(7, 3), (4, 2), (3, 1)],
        Look::Chess => &[(7, 3), (3, 1)],
        _ => &[(9, 4), (5, 2), (3, 1)],
    };
    let size = |width: usize, height: usize| {
        let clamped = |length| u16::try_from(length).unwrap_or(u16::MAX);
        Size::new(clamped(width), clamped(height))
    };
    let scale = |&(width, height): &(usize, usize)| {
        let width = if picture.look == Look::Blocks { width } else { width.max(text + 1) };
        let (across, down) = (columns * width, rows * height);
        let whole = match picture.look {
            Look::Blocks => size(across + 2, down.div_ceil(2)),
            Look::Tiles => size(
                across + cells::tile_gap(height as u16) as usize,
                down + usize::from(height > 1),
            ),
            Look::Discs => size(across, down + 1),
            Look::Chess => size(across + usize::from(chess::MARGIN), down + 1),
            _ => size(across + 1, down + usize::from(height > 1)),
        };
        (size(width, height), whole)
    };
    pitches.iter().map(scale).collect()
}
