//! Tracing on Linux: the kernel holds each system call that names a file until a thread has noted it.

mod calls;
mod seccomp;

use std::collections::HashMap;
use std::fs;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread;

use self::seccomp::Listener;
use super::{Access, FileTrace};

/// Does nothing where the kernel doesn't allow it.
pub fn trace_this_thread(traces: &[Arc<FileTrace>]) -> io::Result<()> {
    let (sender, receiver) = mpsc::channel::<Listener>();
    let (return_copy, copy) = mpsc::channel();
    let mut owners =
        Owners { traces: traces.to_vec(), of_threads: HashMap::new(), are_first: HashMap::new() };
    // It starts first, or it would be traced too, and wait for itself.
    thread::Builder::new().spawn(move || {
        let Ok(listener) = receiver.recv() else { return };
        let _ = return_copy.send(listener.move_to_this_thread());
        listener.serve(|thread, call| {
            if let Some(trace) = owners.of(thread, calls::starts_a_program(call))
                && let Some(access) = calls::access(thread, call)
            {
                trace.is_live.store(true, Ordering::Relaxed);
                if !is_of_the_kernel(&access) {
                    trace.add(access);
                }
            } else if owners.is_of_first_process(thread)
                && let Some(access) = calls::access(thread, call).filter(|it| !is_of_the_kernel(it))
            {
                let access = Access::OfReferee(access.into());
                owners.traces.iter().for_each(|trace| trace.add(access.clone()));
            }
        });
    })?;
    let wants_lookups = traces.iter().any(|trace| trace.wants_lookups.load(Ordering::Relaxed));
    if let Some(listener) = Listener::install(&calls::numbers(wants_lookups)) {
        let _ = sender.send(listener);
        // A child with a copy would wait for itself for ever, if topseed were killed as it starts.
        drop(copy.recv());
    }
    Ok(())
}

/// Such paths mean something else to each process.
fn is_of_the_kernel(access: &Access) -> bool {
    let Some(path) = access.path().filter(|_| !matches!(access, Access::Run(_))) else {
        return false;
    };
    ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder))
}

/// Tells a version's processes from those of a referee and its other agents.
struct Owners {
    traces: Vec<Arc<FileTrace>>,
    of_threads: HashMap<u32, Option<Arc<FileTrace>>>,
    are_first: HashMap<u32, bool>,
}

impl Owners {
    /// Whether a thread is of a process that this one has started, and that has no trace.
    fn is_of_first_process(&mut self, thread: u32) -> bool {
        let is_child = || status(thread, "PPid:") == Some(std::process::id());
        matches!(self.of_threads.get(&thread), Some(None))
            && *self.are_first.entry(thread).or_insert_with(is_child)
    }

    /// The trace of a thread: that of the folder it is in when it is first seen or starts a program,
    /// or else that of its parent.
    fn of(&mut self, thread: u32, starts_a_program: bool) -> Option<Arc<FileTrace>> {
        match self.of_threads.get(&thread) {
            Some(owner) if owner.is_some() || !starts_a_program => return owner.clone(),
            _ if thread <= 1 || thread == std::process::id() => return None,
            _ => {}
        }
        let folder = fs::read_link(format!("/proc/{thread}/cwd")).unwrap_or_default();
        let owner = self.traces.iter().find(|trace| trace.covers(&folder)).cloned();
        let owner = owner.or_else(|| self.of(parent(thread)?, false));
        self.of_threads.insert(thread, owner.clone());
        owner
    }
}

/// A thread's process, or a process's parent.
fn parent(thread: u32) -> Option<u32> {
    status(thread, "Tgid:").filter(|&process| process != thread).or_else(|| status(thread, "PPid:"))
}

fn status(thread: u32, field: &str) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{thread}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field)?.trim().parse().ok())
}

#[test]
fn only_what_starts_in_the_folder_is_traced_and_lookups_only_when_asked_for() {
    for with_lookups in [false, true] {
        let scratch = tempfile::tempdir().unwrap();
        let outer = scratch.path().canonicalize().unwrap();
        fs::create_dir(outer.join("inner")).unwrap();
        let trace = Arc::new(FileTrace::new(outer.join("inner")));
        if with_lookups {
            trace.include_lookups();
        }
        let script =
            "cat before; (cd inner; sh -c '[ -e asked ]; cd ..; cat read > written'); cat after";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script]).current_dir(&outer);
        let start = || {
            let descriptors = fs::read_dir("/proc/thread-self/fd").unwrap().flatten();
            let mut files = descriptors.filter_map(|it| fs::read_link(it.path()).ok());
            assert!(!files.any(|file| file.to_string_lossy().contains("seccomp")));
            shell.output()
        };
        super::traced(std::slice::from_ref(&trace), start).unwrap().unwrap();
        let seen = trace.after(0);
        let is_read = |name| seen.contains(&Access::Read(outer.join(name)));
        assert_eq!(
            ["before", "read", "written", "after"].map(is_read),
            [false, true, false, false]
        );
        assert!(seen.contains(&Access::Write(outer.join("written"), None)));
        assert_eq!(seen.contains(&Access::Lookup(outer.join("inner/asked"))), with_lookups);
    }
}
