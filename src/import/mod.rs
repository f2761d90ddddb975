//! Results from files: topseed's own, other tools' and people's spreadsheets.
//!
//! A file in any of the [`formats`] becomes a [`table`]. One [`reading`] of that is proposed and
//! tested, and its games go through [`file_import`] to the caller. Where the reading is in doubt,
//! the file stops with a [`question`], whose [`answers`] have each been tried.

mod answers;
mod condition;
mod deals;
mod file_import;
mod file_overlap;
mod formats;
mod importer;
mod labels;
mod numbers;
mod options;
mod pairing;
mod paths;
mod played;
mod question;
mod reading;
mod role;
mod runs;
mod sides;
mod spellings;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod variance;
mod words;

pub use self::condition::Condition;
pub use self::deals::is_given as is_given_deal;
pub use self::importer::Importer;
pub use self::labels::{GameLabels, LabelId, LabelTexts};
pub use self::options::{ColumnMapping, ImportOptions};
use self::paths::InputFile;
use self::question::{Answer, Asked, Question, question};
use self::reading::{Reading, RowGame};
use self::role::Role;
use self::table::{FileFormat, TableWriter, TextColumn, TextTable};
pub use self::words::number;
