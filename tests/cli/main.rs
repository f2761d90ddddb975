//! The `topseed` binary, used as a user would use it. These tests need only Rust.

mod books;
mod bots;
mod check;
mod clocks;
#[cfg(feature = "chess")]
mod engines;
mod format_1;
mod format_2;
mod history;
mod hosts;
mod identity;
mod imports;
mod in_memory;
mod init;
mod inputs;
mod inspect;
mod large_fields;
mod laws;
mod league;
mod mistakes;
mod mock;
mod notes;
mod overlap;
#[cfg(feature = "chess")]
mod pgn;
mod referee;
mod referee_doubts;
mod release_0_2;
mod report;
mod report_flags;
mod resume;
mod run;
mod seats;
mod secrets;
mod shards;
mod slices;
mod spreadsheets;
mod stored;
mod submit;
mod suites;
mod support;
mod teams;
#[cfg(feature = "tui")]
mod terminal;
mod train;
mod troubles;
mod tune;
#[cfg(unix)]
mod versions;
#[cfg(unix)]
mod workers;
