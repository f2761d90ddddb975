//! Results from files: topseed's own, other tools' and people's spreadsheets.
//!
//! Each format ([`csv`], [`json`], [`pgn`]) is read as a [`table`], whose games go through
//! [`file_import`] to the caller. A file is read with certainty, or stops with a [`question`], whose
//! [`answers`] have each been tried.

mod answers;
mod condition;
mod csv;
mod deals;
mod file_import;
mod importer;
mod json;
mod labels;
mod options;
mod pairing;
mod paths;
mod pgn;
mod played;
mod question;
mod repeats;
mod role;
mod runs;
mod spellings;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod words;

pub use self::condition::Condition;
pub use self::deals::is_given as is_given_deal;
pub use self::importer::Importer;
pub use self::labels::{GameLabels, LabelId, LabelTexts};
pub use self::options::{ColumnMapping, ImportOptions};
use self::paths::InputFile;
use self::question::{Answer, Asked, Question, question};
use self::role::Role;
pub use self::words::number;
