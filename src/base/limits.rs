//! The limits on what users and bots can hand to topseed. `docs/reference.md` lists them.

pub const MEGABYTE: usize = 1 << 20;
pub const CONFIG_BYTES: usize = MEGABYTE;
pub const BOOK_BYTES: usize = 512 * MEGABYTE;
pub const OPENINGS_IN_A_BOOK: usize = 10_000_000;
pub const SEATS: usize = 16;
pub const AGENTS_IN_A_RUN: usize = 1_000;
pub const AGENTS_IN_A_FILE: usize = 5_000;
pub const METRICS_IN_A_FILE: usize = 1_000;
pub const GAMES_IN_A_RUN: u64 = 1_000_000_000;
pub const GAMES_IN_A_LEAGUE: u64 = 1_000_000;
pub const RANGES_OF_AN_AGENT: usize = 50;
/// A line from a bot, or of an imported file.
pub const LINE_BYTES: usize = MEGABYTE;
/// What a solution prints for a referee to score.
pub const ANSWER_BYTES: usize = 100 * MEGABYTE;
/// The moves of a game, from its start, whose notes are kept.
pub const NOTED_MOVES: usize = 10_000;
pub const NOTE_BYTES_IN_A_GAME: usize = 4 * MEGABYTE;
pub const DEALS_IN_A_TABLE: usize = 100_000;
pub const LOG_BYTES: usize = 10_000_000;
pub const NAME_CHARACTERS: usize = 200;
pub const GAMES_IN_FILES: u64 = 20_000_000;
/// Imported games that are kept whole: for a check, for slices, or for runs and steps.
pub const GAMES_HELD: u64 = 2_000_000;
/// Titles, comments and export details, above a file's results.
pub const PREAMBLE_LINES: usize = 200;
pub const CHECKS_IN_A_CONFIG: usize = 1_000;
pub const TASKS: usize = 1_000;
pub const SLICES: usize = 1_000;
pub const HISTORY_BYTES: usize = 16 * MEGABYTE;
pub const ESTIMATES_IN_A_HISTORY: usize = 150_000;
