//! One game's ranking as a summary, sentences, tables and a document.

pub mod cross_play;
pub mod deal_table;
mod findings;
pub mod lost_deals;
pub mod page;
pub mod seat_tables;
pub mod slices;
pub mod summarise;
pub mod tables;
pub mod units;
mod warnings;
