//! Small helpers for threads: the number of cores, and locks.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every core that the process may use.
pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Locks a mutex even if it is poisoned, so that one panic doesn't cause more.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
