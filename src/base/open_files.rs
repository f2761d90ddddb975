//! The system's limit on open files, which is often only 256 or 1,024.
//!
//! Each task of a suite holds a lock, and each worker three pipes. So the limit is raised for them,
//! as far as the system allows.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

/// What a job needs for its other files. A raise leaves more, for the pipes of its bots.
const LEAST_SPARE: u64 = 200;
const AMPLE_SPARE: u64 = 1024;

static RESERVED: AtomicU64 = AtomicU64::new(0);

/// Room for files that stay open for as long as this exists.
pub struct FileReservation {
    files: u64,
    /// How many of them the limit has no room for.
    pub lacking: u64,
}

pub fn reserve(files: u64) -> FileReservation {
    let reserved = RESERVED.fetch_add(files, Ordering::Relaxed) + files;
    let limit = raise_limit(reserved + LEAST_SPARE, reserved + AMPLE_SPARE).unwrap_or(u64::MAX);
    // Under a very low limit, a small job gets by with less to spare.
    let room = limit - LEAST_SPARE.min(limit / 4);
    FileReservation { files, lacking: reserved.saturating_sub(room).min(files) }
}

impl Drop for FileReservation {
    fn drop(&mut self) {
        RESERVED.fetch_sub(self.files, Ordering::Relaxed);
    }
}

/// Raises a limit that is below `least` towards `wanted`. Returns the limit, if there is one.
#[cfg(unix)]
fn raise_limit(least: u64, wanted: u64) -> Option<u64> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let raised = maximum.map_or(wanted, |most| most.min(wanted));
    let raise = || setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum }).is_ok();
    current.map(|current| if current < least && raise() { raised } else { current })
}

#[cfg(not(unix))]
fn raise_limit(_least: u64, _wanted: u64) -> Option<u64> {
    None
}

/// The remedy, if an error is that too many files are open.
pub fn remedy(error: &io::Error) -> Option<&'static str> {
    // Unix: ENFILE and EMFILE. Windows: too many open files, and no system resources.
    const CODES: [i32; 2] = if cfg!(unix) { [23, 24] } else { [4, 1450] };
    CODES.contains(&error.raw_os_error()?).then_some("allow more open files (ulimit -n)")
}
