//! Idle processes that outlive their pool, so that the next call from Python can reuse them.
//!
//! A program must opt in, since it then has to notice changed code for itself.

use std::sync::{Arc, Mutex};

use crate::base::threads::{all_cores, lock};
use crate::external::{Log, Process, Program, machine};

static SHELF: Mutex<KeptProcesses> =
    Mutex::new(KeptProcesses { mark: None, processes: Vec::new() });

struct KeptProcesses {
    /// The word in a command that says that its processes may be kept.
    mark: Option<String>,
    /// The longest idle first. Those of one program share their log.
    processes: Vec<(Program, Arc<Log>, Process)>,
}

pub(super) fn keep(mark: String) {
    lock(&SHELF).mark = Some(mark);
}

/// Keeps a pool's idle processes if they may be kept. Returns those that are to end.
pub(super) fn put(program: &Program, log: &Arc<Log>, idle: Vec<Process>) -> Vec<Process> {
    let KeptProcesses { mark, processes } = &mut *lock(&SHELF);
    let has_other_log =
        processes.iter().any(|kept| kept.0 == *program && !Arc::ptr_eq(&kept.1, log));
    if has_other_log || mark.as_ref().is_none_or(|mark| !program.words.contains(mark)) {
        return idle;
    }
    log.detach();
    let most = if machine::is_short_of_memory() { 0 } else { 12 + 2 * all_cores() };
    let surplus = (processes.len() + idle.len()).saturating_sub(most.max(idle.len()));
    for mut process in idle {
        process.last_start = None;
        processes.push((program.clone(), log.clone(), process));
    }
    processes.drain(..surplus).map(|(_, _, process)| process).collect()
}

/// A program's kept processes, and the log that they write to.
pub(super) fn take(program: &Program) -> (Arc<Log>, Vec<Process>) {
    let mut shelf = lock(&SHELF);
    let own: Vec<_> = shelf.processes.extract_if(.., |kept| kept.0 == *program).collect();
    let log = own.first().map(|kept| kept.1.clone()).unwrap_or_default();
    (log, own.into_iter().map(|(_, _, process)| process).collect())
}
