//! Results from files: topseed's own, other tools' and people's spreadsheets.
//!
//! A format's reader ([`table`], [`pgn`]) hands each game to an [`intake`], which does what all
//! formats share: names, deals, pairs and counting what was left out. A file is read with
//! certainty, or stops with a [`question`].

mod condition;
mod deals;
mod importer;
mod intake;
mod labels;
mod pairing;
mod paths;
mod pgn;
mod played;
mod question;
mod reading;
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
pub use self::labels::{Label, LabelTexts, Labels};
pub use self::reading::{Mapping, Reading};
pub use self::words::number;
