//! Helpers that every other module uses. None depends on a game.

pub mod error;
pub mod files;
pub mod format;
pub mod interrupt;
pub mod invocation;
pub mod json_objects;
pub mod limits;
pub mod lines;
pub mod names;
pub mod notice;
pub mod open_files;
pub mod paths;
pub mod pgn;
pub mod reordered;
pub mod secrets;
pub mod shell;
pub mod spool;
pub mod spreadsheet;
pub mod text;
pub mod threads;
pub mod trace;
