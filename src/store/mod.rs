//! Storing jobs on disk. A [`Workspace`] is a job's whole output folder, and each of its tasks is a
//! run in a [`Folder`].
//!
//! `run.json` says what the run is. Games are appended to CSV files as they finish, and are known
//! by their identity, never by their id. Whatever is rewritten is replaced atomically.

mod append;
pub mod baseline;
mod cells;
mod continuity;
mod extremes;
mod folder;
pub mod history;
mod identity;
mod layout;
mod league;
mod manifest;
pub mod merge;
pub mod move_notes;
pub mod own_files;
#[cfg(feature = "chess")]
mod pgn;
mod played_by;
pub mod report_files;
mod results;
mod sidecar;
mod stored;
mod stored_notes;
pub mod suite;
mod tally;
mod timings;
mod tuning;
mod versioned;
mod workers;
mod workspace;
mod writer;

pub use self::continuity::{check_continues, check_same_games, keeps_pairings};
pub use self::folder::Folder;
pub use self::layout::metric_heading;
pub use self::league::{League, LeagueBudget, LeagueOptions};
pub use self::manifest::{FILE as MANIFEST, Manifest};
pub use self::played_by::{GameWorkers, worker_warnings};
pub use self::sidecar::Sidecar;
pub use self::stored::StoredRun;
pub use self::tally::Tally;
pub use self::tuning::{SampleGame, TunedValue, TuningLog};
pub use self::workers::FILE as WORKERS;
pub use self::workspace::{IfFolderExists, JobKind, Workspace, cant_resume};
pub use self::writer::{InitialGames, Writer};
