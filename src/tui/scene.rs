//! The content of the screen, and its layout in a window of any size.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::animation::Pose;
use super::board::{BoardWidget, Choices};
use super::text::printable;

const GAP: u16 = 3;
/// The columns left free at the window's two sides together, if they can be spared.
const MARGINS: u16 = 4;
const NARROWEST_PANEL: u16 = 20;
const WIDEST_PANEL: u16 = 30;
/// The rows that the panel needs, and those that it likes.
const LOWEST_PANEL: u16 = 12;
const USUAL_PANEL: u16 = 18;

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub pose: Pose,
    pub choices: Option<Choices>,
    pub panel: Vec<Line<'static>>,
    pub menu: Option<Menu>,
    pub keys: Keys,
}

/// The legal moves as a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Menu {
    pub moves: Vec<String>,
    pub cursor: usize,
}

/// Keys, each with what it does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys(Vec<[Span<'static>; 2]>);

impl Keys {
    pub fn of(keys: &[(&str, &str)]) -> Self {
        keys.iter().fold(Self::default(), |keys, (key, action)| keys.and(key, action))
    }

    pub fn and(mut self, key: &str, action: &str) -> Self {
        self.0.push([printable(key).bold(), printable(&format!(" {action}")).dim()]);
        self
    }

    /// As many on a line as fit.
    fn lines(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines: Vec<Line> = Vec::new();
        for spans in self.0.iter().cloned() {
            let needed = 2 + spans.iter().map(Span::width).sum::<usize>();
            match lines.last_mut().filter(|line| line.width() + needed <= width.into()) {
                Some(line) => line.extend([Span::raw("  ")].into_iter().chain(spans)),
                None => lines.push(spans.into_iter().collect()),
            }
        }
        lines
    }
}

impl Scene {
    /// Returns whether it fits. If not, the screen says so.
    pub fn draw(&self, screen: &mut Buffer, colour: bool) -> bool {
        let fits = self.arrange(screen, colour).is_some();
        if !fits {
            let least = BoardWidget::smallest(&self.pose.picture);
            let width = least.width.saturating_add(GAP + NARROWEST_PANEL);
            let height = least.height.max(LOWEST_PANEL + self.keys.lines(width).len() as u16);
            let text =
                format!("The window is too small. Make it {width}x{height}, or press q to quit.");
            Paragraph::new(text).wrap(Wrap { trim: true }).render(screen.area, screen);
        }
        if !colour {
            for cell in &mut screen.content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
        fits
    }

    fn arrange(&self, screen: &mut Buffer, colour: bool) -> Option<()> {
        let window = screen.area;
        let width = window.width.checked_sub(GAP + NARROWEST_PANEL)?;
        let key_lines = self.keys.lines(window.width);
        let height = window.height.checked_sub(key_lines.len() as u16)?;
        if height < LOWEST_PANEL {
            return None;
        }
        let fitted = |height| BoardWidget::fit(&self.pose, Size::new(width, height), colour);
        // A well of 24 rows has full-size squares in a window of 24 only with the keys beside it.
        let (board, keys_beside) = match (fitted(height), fitted(window.height)) {
            (Some(board), Some(taller)) if board.is_cramped() && !taller.is_cramped() => {
                (taller, true)
            }
            (Some(board), _) => (board, false),
            (None, taller) => (taller?, true),
        };
        let [above, foot] = split_off(window, if keys_beside { 0 } else { key_lines.len() });
        let size = board.size();
        let panel_width =
            (window.width - size.width - GAP - MARGINS).clamp(NARROWEST_PANEL, WIDEST_PANEL);
        let whole = above.centered(
            Constraint::Length(size.width + GAP + panel_width),
            Constraint::Length(size.height.max(USUAL_PANEL)),
        );
        board.draw(self.choices.as_ref(), Rect::from((whole.as_position(), size)), screen);
        let x = whole.x + size.width + GAP;
        let mut side = Rect::new(x, whole.y, panel_width, above.bottom() - whole.y);
        if keys_beside {
            let lines = self.keys.lines(side.width);
            let [rest, corner] = split_off(side, lines.len());
            Paragraph::new(lines).render(corner, screen);
            side = rest;
        } else {
            Paragraph::new(key_lines).centered().render(foot, screen);
        }
        self.draw_panel(side, screen);
        Some(())
    }

    fn draw_panel(&self, area: Rect, screen: &mut Buffer) {
        let width = usize::from(area.width);
        // Wrapping at words leaves about a quarter of each row unused.
        let rows = |line: &Line| {
            if line.width() <= width { 1 } else { line.width().div_ceil(width * 3 / 4) }
        };
        let height = |lines: &[Line]| lines.iter().map(rows).sum::<usize>();
        let room = usize::from(area.height).saturating_sub(if self.menu.is_some() { 3 } else { 0 });
        let mut lines = self.panel.clone();
        if height(&lines) > room {
            lines.retain(|line| line.width() > 0);
        }
        // The news is at the end, so the title goes first.
        while height(&lines) > room && lines.len() > 1 {
            lines.remove(0);
        }
        if let Some(Menu { moves, cursor }) = &self.menu {
            let room = usize::from(area.height).saturating_sub(height(&lines));
            let first = cursor.saturating_sub(room / 2).min(moves.len().saturating_sub(room));
            lines.extend(moves.iter().enumerate().skip(first).take(room).map(|(at, token)| {
                Line::from(match at == *cursor {
                    true => printable(&format!("> {token} ")).reversed(),
                    false => printable(&format!("  {token}")),
                })
            }));
        }
        Paragraph::new(lines).wrap(Wrap { trim: false }).render(area, screen);
    }
}

/// An area without its last rows, and those rows.
fn split_off(area: Rect, rows: usize) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(1), Constraint::Length(rows as u16)]).areas(area)
}
