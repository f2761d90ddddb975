//! Tracing which files some processes open, which programs they start and which servers they call.
//!
//! Only Linux can show that. Elsewhere, processes start as usual and their trace stays empty.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    pub fn trace_this_thread(_traces: &[std::sync::Arc<super::FileTrace>]) -> std::io::Result<()> {
        Ok(())
    }
}

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::SystemTime;

use super::threads::lock;

/// Set to 0, it turns tracing off.
pub const SWITCH: &str = "TOPSEED_TRACE";

/// Something that a process has tried. A path is absolute, but may have links and `..` in it.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub enum Access {
    /// Asking whether a file exists.
    Lookup(PathBuf),
    /// Opening a folder to list it.
    List(PathBuf),
    /// Opening a file to read it.
    Read(PathBuf),
    /// Opening a file to write it afresh. If the path is a link, this has its access time from before.
    Write(PathBuf, Option<SystemTime>),
    /// Opening a file to add to its end, with the same time.
    Append(PathBuf, Option<SystemTime>),
    /// Starting a program.
    Run(PathBuf),
    /// Connecting to a server.
    Call(LocalAddress),
    /// One of these by the first process, if that started elsewhere, as a referee does.
    OfReferee(Box<Access>),
}

impl Access {
    /// None for a call.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Lookup(path) | Self::List(path) | Self::Read(path) => Some(path),
            Self::Write(path, _) | Self::Append(path, _) | Self::Run(path) => Some(path),
            Self::OfReferee(access) => access.path(),
            Self::Call(_) => None,
        }
    }
}

/// The address of a server on this machine.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub enum LocalAddress {
    Port(u16),
    Socket(PathBuf),
}

/// The accesses of the processes that start in a folder, and of their descendants.
#[derive(Debug)]
pub struct FileTrace {
    folder: PathBuf,
    wants_lookups: AtomicBool,
    is_live: AtomicBool,
    /// Each access once: in order, and as a set.
    accesses: Mutex<(Vec<Access>, HashSet<Access>)>,
}

impl FileTrace {
    /// `folder` is a real path.
    pub fn new(folder: PathBuf) -> Self {
        let (wants_lookups, is_live, accesses) = Default::default();
        Self { folder, wants_lookups, is_live, accesses }
    }

    /// Whether it is of the processes that start in this folder.
    pub fn covers(&self, folder: &Path) -> bool {
        folder.starts_with(&self.folder)
    }

    /// Has later processes traced when they only ask whether a file exists. That is not the default,
    /// since a signal can interrupt a traced call, and programs retry an `open` but not a `stat`.
    pub fn include_lookups(&self) {
        self.wants_lookups.store(true, Ordering::Relaxed);
    }

    /// Whether the system has reported any access.
    pub fn is_live(&self) -> bool {
        self.is_live.load(Ordering::Relaxed)
    }

    /// Notes an access, unless it is known.
    pub fn add(&self, access: Access) {
        let (list, set) = &mut *lock(&self.accesses);
        if set.insert(access.clone()) {
            list.push(access);
        }
    }

    /// The accesses after the first `count`.
    pub fn after(&self, count: usize) -> Vec<Access> {
        lock(&self.accesses).0[count..].to_vec()
    }
}

impl PartialEq for FileTrace {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for FileTrace {}

/// Calls `start`, and traces the processes that it starts. It must leave no thread running.
pub fn traced<T: Send>(
    traces: &[Arc<FileTrace>],
    start: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    if traces.is_empty() || std::env::var_os(SWITCH).is_some_and(|value| value == "0") {
        return Ok(start());
    }
    // A thread can't stop being traced, and passes that on to its processes.
    thread::scope(|scope| {
        let start = || system::trace_this_thread(traces).map(|()| start());
        let thread = thread::Builder::new().spawn_scoped(scope, start)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
