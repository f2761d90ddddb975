//! A table of results, from a file of any format.
//!
//! 1. [`columns`] and [`seats`] propose a role for each column, from the [`headings`] alone.
//! 2. [`rivals`], [`wide`] and [`checks`] test that against a [`sample`] of the rows, or ask.
//! 3. The [`reader`] turns the rows that pass the [`filter`] into games.
//!
//! The first two [`settle`] the reading. The [`stream`] repeats them for late rows that call for it.

mod batches;
mod checks;
mod columns;
mod faults;
mod filter;
mod headings;
mod matches;
mod numbers;
mod outcome;
mod reader;
mod rivals;
mod row;
mod sample;
mod seats;
mod settle;
mod stream;
mod suggestions;
mod wide;

pub use self::batches::RowWriter;
pub use self::headings::{Columns, TableHeader};
pub use self::numbers::is_number;
pub use self::reader::{RowGame, RowReader};
pub use self::row::TableRow;
use self::sample::SampleRows;
use self::seats::SeatColumns;
pub use self::stream::read;
