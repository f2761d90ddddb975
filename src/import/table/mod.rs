//! Tables of results, from [`csv`] or [`json`]. The first rows settle how a table is read:
//!
//! 1. [`columns`] and [`seats`] propose a role for each column, from the [`headings`] alone.
//! 2. [`rivals`] and [`checks`] test that against the rows, which [`reader`] turns into games.
//! 3. The table is read, or else [`plan`] asks, with each answer that it has found to work.

mod checks;
mod columns;
pub mod csv;
mod csv_rows;
mod feed;
mod headings;
pub mod json;
mod noise;
mod numbers;
mod outcome;
mod plan;
mod reader;
mod rivals;
mod row;
mod sample;
mod seats;
mod status;
mod suggestions;
mod totals;
