//! An opening book: where each deal starts.
//!
//! A book may have millions of openings, so only its text is kept, and one is read when it is dealt.

#[cfg(feature = "chess")]
mod chess;

use std::ops::Range;
use std::path::{Path, PathBuf};

use topseed_agents::Event;
use topseed_games::{Game, Turn, tokens};

use crate::base::error::{Error, Result, bail};
use crate::base::limits::BOOK_BYTES;
use crate::base::names::{clip, one_line};
use crate::base::text;
use crate::config::{BookContents, BookOrder, Config};
use crate::model::Trace;
use crate::play::seeds;

/// Checking more would delay the start. A later mistake ends the run when it is dealt.
const CHECKED_OPENINGS: usize = 100_000;

pub struct Book {
    path: PathBuf,
    text: String,
    /// Each opening's place in the text, in the order of the deals.
    openings: Vec<Range<usize>>,
    /// Turns an opening's text into tokens, having checked them. None if it is tokens already.
    translate: Option<Translate>,
}

type Translate = Box<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

pub struct Opening<G: Game> {
    /// A position in place of the game's start, with its token.
    pub position: Option<(String, G::State)>,
    pub events: Vec<Event<G>>,
}

impl Book {
    /// Reads the config's book, if it has one, and notes in the config what the book holds.
    pub fn load<G: Game>(game: &G, config: &mut Config) -> Result<Option<Self>> {
        let Some(path) = config.book.clone() else { return Ok(None) };
        let text = text::read(&path, BOOK_BYTES, "a book")
            .map_err(|error| config.places.of("book").blame(error))?;
        let mut book = Self::new(game, &path, text);
        if book.is_empty() {
            bail!("{}: the book has no openings; write one on each line", path.display());
        }
        let mut hash = Trace::EMPTY;
        hash.extend(book.text.as_bytes());
        config.book_contents =
            Some(BookContents { openings: book.openings.len() as u64, hash: hash.to_string() });
        if config.book_order == BookOrder::Random {
            seeds::book(config.seed).shuffle(&mut book.openings);
        }
        book.check(game)?;
        Ok(Some(book))
    }

    #[cfg_attr(not(feature = "chess"), expect(unused_variables, reason = "chess has formats"))]
    pub fn new<G: Game>(game: &G, path: &Path, text: String) -> Self {
        #[cfg(feature = "chess")]
        if let Some((openings, translate)) = chess::recognise(game, &text) {
            return Self { path: path.into(), text, openings, translate: Some(translate) };
        }
        Self { path: path.into(), openings: lines(&text).collect(), text, translate: None }
    }

    pub fn is_empty(&self) -> bool {
        self.openings.is_empty()
    }

    pub fn check<G: Game>(&self, game: &G) -> Result<()> {
        let mut places: Vec<_> = self.openings.iter().take(CHECKED_OPENINGS).collect();
        places.sort_by_key(|place| place.start);
        places.into_iter().try_for_each(|place| {
            let text = &self.text[place.clone()];
            let checked = match &self.translate {
                Some(translate) => translate(text).map(drop),
                None => Opening::read(game, text).map(drop),
            };
            checked.map_err(|cause| self.blame(place, &cause))
        })
    }

    /// A book that is too short starts again.
    pub fn opening<G: Game>(&self, game: &G, deal: u32) -> Result<Opening<G>> {
        let place = &self.openings[deal as usize % self.openings.len()];
        let text = &self.text[place.clone()];
        let opening = match &self.translate {
            Some(translate) => translate(text).and_then(|tokens| Opening::read(game, &tokens)),
            None => Opening::read(game, text),
        };
        opening.map_err(|cause| self.blame(place, &cause))
    }

    fn blame(&self, place: &Range<usize>, cause: &str) -> Error {
        let line = 1 + self.text[..place.start].matches('\n').count();
        Error::new(one_line(&clip(cause, 400))).at(format!("{}:{line}", self.path.display()))
    }
}

/// The place of each line that is neither blank nor a `#` comment.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let content = line.trim_start();
        (!content.is_empty() && !content.starts_with('#')).then(|| end - line.len()..end)
    })
}

const ALREADY_OVER: &str = "the game is over after this opening; remove it";

impl<G: Game> Opening<G> {
    fn read(game: &G, record: &str) -> Result<Self, String> {
        let mut opening = Self { position: None, events: Vec::new() };
        let mut state = game.start();
        for token in record.split_whitespace() {
            let action = tokens::action(game, &state, token).map(Event::Action);
            match action.or_else(|| tokens::chance(game, &state, token).map(Event::Chance)) {
                Some(event) => {
                    event.apply(game, &mut state);
                    opening.events.push(event);
                }
                None => {
                    tokens::apply(game, &mut state, token)?;
                    opening.position = Some((token.into(), state.clone()));
                    opening.events.clear();
                }
            }
        }
        if game.turn(&state) == Turn::Over { Err(ALREADY_OVER.into()) } else { Ok(opening) }
    }
}
