//! The keys with which a person picks a move in a turn-based game. They follow from the picture and
//! the legal moves, so a game needs no controls of its own.

use ratatui::crossterm::event::KeyCode;
use topseed_games::{Look, Picture};

use super::board::Choices;
use super::scene::{Keys, Menu};

const DIRECTIONS: [(KeyCode, &str); 4] = [
    (KeyCode::Up, "up"),
    (KeyCode::Right, "right"),
    (KeyCode::Down, "down"),
    (KeyCode::Left, "left"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum ControlScheme {
    /// An arrow key is a move.
    Directions,
    /// Moves are the numbers of `count` cells or columns, with `columns` of them in a row.
    Grid {
        columns: usize,
        count: usize,
    },
    List,
}

pub struct Controls {
    scheme: ControlScheme,
    legal: Vec<String>,
    cursor: usize,
}

impl Controls {
    /// A cursor on the board stays where it was in the `previous` turn.
    pub fn new(picture: &Picture, legal: Vec<String>, previous: Option<&Self>) -> Self {
        let scheme = scheme(picture, &legal);
        let cursor = match (scheme, previous) {
            (ControlScheme::Grid { .. }, Some(previous)) if previous.scheme == scheme => {
                previous.cursor
            }
            (ControlScheme::Grid { count, .. }, _) => count / 2,
            _ => 0,
        };
        Self { scheme, legal, cursor }
    }

    /// Returns the legal move that the key picks, if any.
    pub fn key(&mut self, key: KeyCode) -> Option<String> {
        let token = match (self.scheme, key) {
            (ControlScheme::Directions, _) => {
                DIRECTIONS.iter().find(|(arrow, _)| *arrow == key)?.1.into()
            }
            (ControlScheme::Grid { .. }, KeyCode::Enter | KeyCode::Char(' ')) => {
                self.cursor.to_string()
            }
            (ControlScheme::Grid { .. }, KeyCode::Char(digit @ '0'..='9')) => digit.into(),
            (ControlScheme::Grid { .. }, KeyCode::Char(letter)) => {
                words(&self.legal).find(|word| word.starts_with(letter))?.clone()
            }
            (ControlScheme::List, KeyCode::Enter | KeyCode::Char(' ')) => {
                self.legal.get(self.cursor)?.clone()
            }
            _ => {
                self.cursor = self.moved(key).unwrap_or(self.cursor);
                return None;
            }
        };
        self.legal.contains(&token).then(|| {
            self.point_at(&token);
            token
        })
    }

    pub fn point_at(&mut self, token: &str) {
        let place = match self.scheme {
            ControlScheme::Grid { .. } => token.parse().ok(),
            _ => self.legal.iter().position(|known| known == token),
        };
        self.cursor = place.unwrap_or(self.cursor);
    }

    pub fn choices(&self) -> Option<Choices> {
        matches!(self.scheme, ControlScheme::Grid { .. })
            .then(|| Choices { open: numbers(&self.legal).collect(), cursor: self.cursor })
    }

    pub fn menu(&self) -> Option<Menu> {
        (self.scheme == ControlScheme::List)
            .then(|| Menu { moves: self.legal.clone(), cursor: self.cursor })
    }

    pub fn keys(&self) -> Keys {
        match self.scheme {
            ControlScheme::Directions => Keys::of(&[("←↑↓→", "slide")]),
            ControlScheme::List => Keys::of(&[("↑↓", "choose"), ("enter", "play")]),
            ControlScheme::Grid { columns, count } => {
                let arrows = if count > columns { "←↑↓→" } else { "←→" };
                let digits = format!("enter 0-{}", count.min(10) - 1);
                let keys = Keys::of(&[(arrows, "choose"), (&digits, "play")]);
                words(&self.legal).fold(keys, |keys, word| keys.and(&word[..1], word))
            }
        }
    }

    fn moved(&self, key: KeyCode) -> Option<usize> {
        let (columns, count) = match self.scheme {
            ControlScheme::Grid { columns, count } => (columns, count),
            _ => (1, self.legal.len()),
        };
        let (at, last) = (self.cursor, count.checked_sub(1)?);
        match key {
            KeyCode::Left if at % columns > 0 => Some(at - 1),
            KeyCode::Right if at % columns + 1 < columns => Some(at + 1),
            KeyCode::Up => at.checked_sub(columns),
            KeyCode::Down => Some(at + columns),
            KeyCode::PageUp => Some(at.saturating_sub(10)),
            KeyCode::PageDown => Some(last.min(at + 10)),
            KeyCode::Home => Some(0),
            KeyCode::End => Some(last),
            _ => None,
        }
        .filter(|&to| to <= last)
    }
}

fn scheme(picture: &Picture, legal: &[String]) -> ControlScheme {
    let Picture { look, columns, cells, .. } = picture;
    let is_direction = |token: &String| DIRECTIONS.iter().any(|(_, name)| name == token);
    let is_open = |number: usize| cells.get(number).is_some_and(|cell| cell.shade == 0);
    // One move that is a word, such as `attack`, can have its first letter as its key.
    let has_a_key =
        |word: &String| word.starts_with(|c: char| c.is_ascii_lowercase() && !"hq".contains(c));
    let is_grid = !cells.is_empty()
        && numbers(legal).all(is_open)
        && words(legal).count() <= 1
        && words(legal).all(has_a_key);
    match look {
        Look::Tiles if legal.iter().all(is_direction) => ControlScheme::Directions,
        Look::Discs if is_grid && numbers(legal).all(|number| number < *columns) => {
            ControlScheme::Grid { columns: *columns, count: *columns }
        }
        Look::Marks if is_grid => ControlScheme::Grid { columns: *columns, count: cells.len() },
        _ => ControlScheme::List,
    }
}

fn number(token: &str) -> Option<usize> {
    token.parse().ok().filter(|number: &usize| number.to_string() == token)
}

fn numbers(legal: &[String]) -> impl Iterator<Item = usize> {
    legal.iter().filter_map(|token| number(token))
}

fn words(legal: &[String]) -> impl Iterator<Item = &String> {
    legal.iter().filter(|token| number(token).is_none())
}
