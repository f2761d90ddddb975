//! A table of results, from a file of any format.
//!
//! 1. [`columns`] and [`seats`] propose a role for each column, from the [`headings`] alone.
//! 2. [`rivals`] and [`checks`] test that against the rows, or ask.
//! 3. The [`reader`] turns the rows that pass the [`sieve`] into games.
//!
//! The first two are a [`study`], which the [`feed`] repeats whenever later rows bring news.

mod checks;
mod columns;
mod faults;
mod feed;
mod headings;
mod matches;
mod numbers;
mod outcome;
mod reader;
mod rivals;
mod row;
mod sample;
mod seats;
mod sieve;
mod study;
mod suggestions;

pub use self::feed::Feed;
pub use self::headings::{Columns, Head};
pub use self::numbers::is_number;
pub use self::reader::{Reader, RowGame};
pub use self::row::Row;
use self::sample::Sample;
use self::seats::Seats;
