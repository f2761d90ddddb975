//! External programs: starting them, talking to them, and making sure that they end.
//!
//! A `program` starts a `process`, and the `pool` keeps processes between games. Bots, engines and
//! hosts all use that pool, and differ in their [`Handshake`] and in what they are asked.

mod bot;
mod deadline;
mod error;
pub mod exchange;
mod fingerprint;
pub mod host;
mod log;
pub mod machine;
mod pipes;
mod pool;
mod process;
mod program;
pub mod protocol;
pub mod sources;
mod timer;
mod tree;

pub use self::bot::{Bot, BotPool};
pub use self::deadline::Deadline;
pub use self::error::BotError;
pub use self::fingerprint::{FileChange, WatchedFile, fingerprint, hash_file};
pub use self::log::{Log, Tail};
pub use self::pool::{Handshake, ProcessPool};
pub use self::process::{PipeError, Process};
pub use self::program::{Program, ProgramInput, StartError, traces};
pub use self::timer::{MoveLimit, MoveTimer};
pub use self::tree::{Pipes, ProcessTree, end_all};
