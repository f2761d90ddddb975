//! An opening book: where each deal starts.
//!
//! A book may have millions of openings, so only its text is kept, and one is read when it is dealt.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use topseed_agents::Event;
use topseed_games::{Game, Turn, tokens};

use crate::base::error::{Error, Result, bail};
use crate::base::format::{clip, one_line};
use crate::base::limits::{BOOK_BYTES, LINE_BYTES, MEGABYTE, OPENINGS_IN_A_BOOK};
use crate::base::text;
use crate::base::threads::lock;
#[cfg(feature = "chess")]
use crate::chess::book::{ChessBook, find_games};
use crate::config::{BookContents, BookOrder, Config};
use crate::model::Trace;
use crate::play::seeds;

/// Checking more would delay the start. A later mistake ends the run when it is dealt.
const CHECKED_OPENINGS: usize = 100_000;
const CHECKED_BYTES: usize = 10 * MEGABYTE;

pub struct Book {
    path: PathBuf,
    list: Arc<OpeningList>,
    /// The most moves to take from an opening.
    plies: usize,
    /// None for lines of tokens.
    #[cfg(feature = "chess")]
    chess: Option<ChessBook>,
}

/// What the checks of one job, and the tasks of a suite, share of a book.
struct OpeningList {
    text: String,
    hash: Trace,
    /// Each opening's place in the text, in the order of the deals.
    openings: Vec<Range<u32>>,
    /// Whether the openings are games of PGN, and not lines.
    is_pgn: bool,
    /// Each game that the openings have been checked for, with the most moves that were taken.
    checked: Mutex<BTreeSet<(Option<String>, usize)>>,
}

/// A state of a book's file, and the seed that shuffles it.
#[derive(PartialEq)]
struct BookVersion {
    path: PathBuf,
    bytes: u64,
    modified: SystemTime,
    seed: Option<u64>,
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
        let seed = (config.book_order == BookOrder::Random).then_some(config.seed);
        let read = || {
            text::read(&path, BOOK_BYTES, "a book")
                .map_err(|error| config.places.of("book").blame(error))
        };
        let mut book = Self::shared(game, &path, seed, read)?;
        book.plies = config.book_plies.map_or(usize::MAX, |plies| plies as usize);
        let OpeningList { hash, openings, checked, .. } = &*book.list;
        config.book_contents =
            Some(BookContents { openings: openings.len() as u64, hash: hash.to_string() });
        let reading = (config.game.clone(), book.plies);
        if !lock(checked).contains(&reading) {
            book.check(game)?;
            lock(checked).insert(reading);
        }
        Ok(Some(book))
    }

    /// Calls `read` only if the book that was loaded last is another, or is no longer in use.
    fn shared<G: Game>(
        game: &G,
        path: &Path,
        seed: Option<u64>,
        read: impl FnOnce() -> Result<String>,
    ) -> Result<Self> {
        static LAST: Mutex<Option<(BookVersion, Weak<OpeningList>)>> = Mutex::new(None);
        let version = path.metadata().ok().and_then(|file| {
            let modified = file.modified().ok()?;
            Some(BookVersion { path: path.into(), bytes: file.len(), modified, seed })
        });
        let mut last = lock(&LAST);
        let same = last.as_ref().filter(|(loaded, _)| Some(loaded) == version.as_ref());
        let list = same.and_then(|(_, list)| list.upgrade());
        if let Some(list) = list.filter(|list| list.is_pgn == is_pgn(game, &list.text)) {
            return Ok(Self::of_list(game, path, list));
        }
        let book = Self::new(game, path, read()?, seed)?;
        *last = version.map(|version| (version, Arc::downgrade(&book.list)));
        Ok(book)
    }

    /// With a `seed`, the openings are shuffled.
    pub fn new<G: Game>(game: &G, path: &Path, text: String, seed: Option<u64>) -> Result<Self> {
        let is_pgn = is_pgn(game, &text);
        let mut openings = find_openings(&text, is_pgn);
        let place = path.display();
        match openings.len() {
            0 => bail!("{place}: the book has no openings; write one on each line"),
            1..=OPENINGS_IN_A_BOOK => {}
            _ => {
                bail!(
                    "{place}: the book is past the limit of 10,000,000 openings; use a part of it"
                )
            }
        }
        if let Some(seed) = seed {
            seeds::book(seed).shuffle(&mut openings);
        }
        let mut hash = Trace::EMPTY;
        hash.extend(text.as_bytes());
        let list = OpeningList { text, hash, openings, is_pgn, checked: Mutex::default() };
        Ok(Self::of_list(game, path, list.into()))
    }

    #[cfg_attr(not(feature = "chess"), expect(unused_variables, reason = "chess has formats"))]
    fn of_list<G: Game>(game: &G, path: &Path, list: Arc<OpeningList>) -> Self {
        Self {
            path: path.into(),
            plies: usize::MAX,
            #[cfg(feature = "chess")]
            chess: chess_format(game, &list.text),
            list,
        }
    }

    /// Reads the openings that are dealt first.
    pub fn check<G: Game>(&self, game: &G) -> Result<()> {
        let mut bytes = 0;
        let fits = |place: &&Range<u32>| {
            let before = bytes;
            bytes += place.len();
            before < CHECKED_BYTES
        };
        let mut places =
            Vec::from_iter(self.list.openings.iter().take(CHECKED_OPENINGS).take_while(fits));
        places.sort_by_key(|place| place.start);
        places.into_iter().try_for_each(|place| self.read(game, place).map(drop))
    }

    /// A book that is too short starts again.
    pub fn opening<G: Game>(&self, game: &G, deal: u32) -> Result<Opening<G>> {
        let openings = &self.list.openings;
        self.read(game, &openings[deal as usize % openings.len()])
    }

    fn read<G: Game>(&self, game: &G, place: &Range<u32>) -> Result<Opening<G>> {
        let text = part(&self.list.text, place);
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
            let line = 1 + self.list.text[..start].matches('\n').count();
            Error::new(one_line(&clip(&cause, 400))).at(format!("{}:{line}", self.path.display()))
        })
    }
}

#[cfg(feature = "chess")]
fn chess_format<G: Game>(game: &G, text: &str) -> Option<ChessBook> {
    ChessBook::recognise(game, part(text, &lines(text).next()?))
}

#[cfg(feature = "chess")]
fn is_pgn<G: Game>(game: &G, text: &str) -> bool {
    matches!(chess_format(game, text), Some(ChessBook::Pgn(_)))
}

#[cfg(not(feature = "chess"))]
fn is_pgn<G: Game>(_game: &G, _text: &str) -> bool {
    false
}

/// Stops at one more than the limit.
#[cfg_attr(not(feature = "chess"), expect(unused_variables, reason = "only chess has PGN"))]
fn find_openings(text: &str, is_pgn: bool) -> Vec<Range<u32>> {
    #[cfg(feature = "chess")]
    if is_pgn {
        let mut games: Vec<Range<u32>> = Vec::new();
        find_games(text, &mut |start| {
            games.iter_mut().rev().take(1).for_each(|last| last.end = start as u32);
            games.push(start as u32..text.len() as u32);
            games.len() <= OPENINGS_IN_A_BOOK
        });
        return games;
    }
    lines(text).take(OPENINGS_IN_A_BOOK + 1).collect()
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

#[cfg(test)]
mod tests {
    use topseed_games::connect4::Connect4;

    use super::*;

    #[test]
    fn a_book_in_use_is_shared_only_in_the_same_order() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let load = |seed| {
            Book::shared(&Connect4::default(), file.path(), seed, || Ok("0\n1\n2\n3\n".into()))
                .unwrap()
                .list
        };
        let [first, again, shuffled] = [None, None, Some(1)].map(load);
        assert!(Arc::ptr_eq(&first, &again));
        assert!(first.openings.is_sorted_by_key(|place| place.start));
        assert_ne!(shuffled.openings, first.openings);
    }

    #[test]
    fn a_mistake_after_ten_megabytes_of_openings_is_found_when_it_is_dealt() {
        let long = format!("3{}\n", " ".repeat(MEGABYTE - 2));
        let book = |before| {
            Book::new(&Connect4::default(), Path::new("b"), long.repeat(before) + "9", None)
                .unwrap()
        };
        assert!(book(9).check(&Connect4::default()).is_err());
        let late = book(10);
        assert!(
            late.check(&Connect4::default()).is_ok()
                && late.opening(&Connect4::default(), 10).is_err()
        );
    }
}
