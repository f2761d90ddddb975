//! Other programs: starting them, talking to them, and making sure that they end.
//!
//! `program` and `process` serve bots and referees alike. `bot_pool` keeps bots' processes between
//! games, and `bot` is the agent that speaks the protocol to one.

mod bot;
mod bot_pool;
mod exchange;
mod fingerprint;
mod log;
mod pipes;
mod process;
mod program;
pub mod protocol;
mod tree;

pub use self::bot::Bot;
pub use self::bot_pool::BotPool;
pub use self::exchange::BotError;
pub use self::fingerprint::fingerprint;
pub use self::log::{Log, Tail};
pub use self::process::{Deadline, Process, Trouble};
pub use self::program::{Input, Program};
pub use self::tree::end_all;
