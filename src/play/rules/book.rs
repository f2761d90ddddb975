//! An opening book: where each deal starts.
//!
//! A book may have millions of openings, so only its text is kept, and one is read when it is dealt.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use topseed_agents::Event;
use topseed_games::{Game, Turn, tokens};

use crate::base::error::{Error, Result, bail};
use crate::base::format::{clip, one_line};
use crate::base::limits::{BOOK_BYTES, LINE_BYTES, OPENINGS_IN_A_BOOK};
use crate::base::text;
use crate::base::threads::lock;
#[cfg(feature = "chess")]
use crate::chess::book::ChessBook;
use crate::config::{BookContents, BookOrder, Config};
use crate::model::Trace;
use crate::play::seeds;

/// Checking more would delay the start. A later mistake ends the run when it is dealt.
const CHECKED_OPENINGS: usize = 100_000;

pub struct Book {
    path: PathBuf,
    text: Arc<String>,
    /// Each opening's place in the text, in the order of the deals.
    openings: Vec<Range<u32>>,
    /// The most moves to take from an opening.
    plies: usize,
    /// None for lines of tokens.
    #[cfg(feature = "chess")]
    chess: Option<ChessBook>,
}

pub struct Opening<G: Game> {
    /// A position in place of the game's start, with its token.
    pub position: Option<(String, G::State)>,
    pub events: Vec<Event<G>>,
}

impl Book {
    /// Reads the config's book, if it has one, and notes in the config what the book holds.
    pub fn load<G: Game>(game: &G, config: &mut Config) -> Result<Option<Self>> {
        let Some(path) = config.book.clone() else { return Ok(None) };
        let text = read_shared(&path).map_err(|error| config.places.of("book").blame(error))?;
        let mut book = Self::new(game, &path, text)?;
        book.plies = config.book_plies.map_or(usize::MAX, |plies| plies as usize);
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
    pub fn new<G: Game>(game: &G, path: &Path, text: Arc<String>) -> Result<Self> {
        let mut book = Self {
            path: path.into(),
            openings: Vec::new(),
            plies: usize::MAX,
            #[cfg(feature = "chess")]
            chess: lines(&text)
                .next()
                .and_then(|line| ChessBook::recognise(game, part(&text, &line))),
            text: text.clone(),
        };
        book.openings = book.find_openings();
        let path = path.display();
        match book.openings.len() {
            0 => bail!("{path}: the book has no openings; write one on each line"),
            1..=OPENINGS_IN_A_BOOK => Ok(book),
            _ => {
                bail!("{path}: the book is past the limit of 10,000,000 openings; use a part of it")
            }
        }
    }

    /// Stops at one more than the limit.
    fn find_openings(&self) -> Vec<Range<u32>> {
        #[cfg(feature = "chess")]
        if let Some(chess) = self.chess {
            let mut games: Vec<Range<u32>> = Vec::new();
            let mut begin = |start: usize| {
                games.iter_mut().rev().take(1).for_each(|last| last.end = start as u32);
                games.push(start as u32..self.text.len() as u32);
                games.len() <= OPENINGS_IN_A_BOOK
            };
            if chess.split(&self.text, &mut begin) {
                return games;
            }
        }
        lines(&self.text).take(OPENINGS_IN_A_BOOK + 1).collect()
    }

    pub fn check<G: Game>(&self, game: &G) -> Result<()> {
        let mut places: Vec<_> = self.openings.iter().take(CHECKED_OPENINGS).collect();
        places.sort_by_key(|place| place.start);
        places.into_iter().try_for_each(|place| self.read(game, place).map(drop))
    }

    /// A book that is too short starts again.
    pub fn opening<G: Game>(&self, game: &G, deal: u32) -> Result<Opening<G>> {
        self.read(game, &self.openings[deal as usize % self.openings.len()])
    }

    fn read<G: Game>(&self, game: &G, place: &Range<u32>) -> Result<Opening<G>> {
        let text = part(&self.text, place);
        let read = || {
            if text.trim_end_matches(['\r', '\n']).len() > LINE_BYTES {
                return Err("this opening is past the limit of 1 MB; shorten it".into());
            }
            #[cfg(feature = "chess")]
            if let Some(chess) = self.chess {
                return Opening::read(game, &chess.tokens(text, self.plies)?, self.plies);
            }
            Opening::read(game, text, self.plies)
        };
        read().map_err(|cause| {
            let start = place.end as usize - text.trim_start().len();
            let line = 1 + self.text[..start].matches('\n').count();
            Error::new(one_line(&clip(&cause, 400))).at(format!("{}:{line}", self.path.display()))
        })
    }
}

/// The checks of one job, and the tasks of a suite, share one copy of a book.
fn read_shared(path: &Path) -> Result<Arc<String>> {
    type BookStamp = (PathBuf, u64, SystemTime);
    static LAST: Mutex<Option<(BookStamp, Weak<String>)>> = Mutex::new(None);
    let file = path.metadata().ok();
    let version = file.and_then(|file| Some((path.to_owned(), file.len(), file.modified().ok()?)));
    let mut last = lock(&LAST);
    let same = last.as_ref().filter(|(read, _)| Some(read) == version.as_ref());
    if let Some(text) = same.and_then(|(_, text)| text.upgrade()) {
        return Ok(text);
    }
    let text = Arc::new(text::read(path, BOOK_BYTES, "a book")?);
    *last = version.map(|version| (version, Arc::downgrade(&text)));
    Ok(text)
}

fn part<'a>(text: &'a str, place: &Range<u32>) -> &'a str {
    &text[place.start as usize..place.end as usize]
}

/// The place of each line that is neither blank nor a `#` comment.
fn lines(text: &str) -> impl Iterator<Item = Range<u32>> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len() as u32;
        let content = line.trim_start();
        (!content.is_empty() && !content.starts_with('#')).then(|| end - line.len() as u32..end)
    })
}

impl<G: Game> Opening<G> {
    /// Takes at most so many moves, and stops short of a move that ends the game.
    fn read(game: &G, record: &str, mut plies: usize) -> Result<Self, String> {
        let mut opening = Self { position: None, events: Vec::new() };
        let mut state = game.start();
        for token in record.split_whitespace() {
            let action = tokens::action(game, &state, token).map(Event::Action);
            match action.or_else(|| tokens::chance(game, &state, token).map(Event::Chance)) {
                Some(Event::Action(_)) if plies == 0 => break,
                Some(event) => {
                    plies -= usize::from(matches!(event, Event::Action(_)));
                    event.apply(game, &mut state);
                    opening.events.push(event);
                }
                None => {
                    tokens::apply(game, &mut state, token)?;
                    opening.position = Some((token.into(), state.clone()));
                    opening.events.clear();
                }
            }
            if game.turn(&state) == Turn::Over {
                let last =
                    opening.events.iter().rposition(|event| matches!(event, Event::Action(_)));
                opening
                    .events
                    .truncate(last.ok_or("the game is over in this position; remove it")?);
                break;
            }
        }
        Ok(opening)
    }
}
