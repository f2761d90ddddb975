//! The recorded games of a page: which are shown, and their JSON.

mod encoder;
mod highlights;
mod notes;
pub mod recordings;
pub mod replays;
