//! Ending a child process together with all its descendants.
//!
//! Each child leads a process group (a job object on Windows), which ends as one. A descendant can
//! leave its group, so on Linux it is also found by a tag that it inherits in its environment. A
//! watchdog ends those groups, and all that have the tag, if this program is killed.
//!
//! A launcher, such as `ssh` or `srun`, is asked to end before it is killed, since only then does
//! `srun` give up its place in the queue.

use std::io;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::machine::{self, Activity};
use crate::base::threads::lock;
use crate::base::trace::{FileTrace, traced};

const TAG: &str = "TOPSEED_PROCESS";
/// How long launchers get to end once they are asked.
const PATIENCE: Duration = Duration::from_secs(5);

type SharedChild = Mutex<Option<Box<dyn ChildWrapper>>>;

/// None once the program is ending, after which nothing may start.
static LIVE: Mutex<Option<Vec<Weak<SharedChild>>>> = Mutex::new(Some(Vec::new()));
static LAUNCHERS: Mutex<Vec<Weak<SharedChild>>> = Mutex::new(Vec::new());
static STARTED: AtomicU64 = AtomicU64::new(0);

/// A child with all its descendants. Dropping it ends them.
pub struct ProcessTree {
    child: Arc<SharedChild>,
    tag: String,
}

pub struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl ProcessTree {
    pub fn spawn(command: Command, traces: &[Arc<FileTrace>]) -> io::Result<(Self, Pipes)> {
        Self::start(command, traces, false)
    }

    /// Starts a launcher such as `ssh` without a terminal, so that it fails instead of waiting for
    /// a password.
    pub fn spawn_launcher(command: Command) -> io::Result<(Self, Pipes)> {
        let started = Self::start(command, &[], true)?;
        lock(&LAUNCHERS).push(Arc::downgrade(&started.0.child));
        Ok(started)
    }

    fn start(
        mut command: Command,
        traces: &[Arc<FileTrace>],
        is_launcher: bool,
    ) -> io::Result<(Self, Pipes)> {
        let kind = if is_launcher { "launcher" } else { "child" };
        let tag = format!("{}{kind}{}.", tag_prefix(), STARTED.fetch_add(1, Ordering::Relaxed));
        command.env(TAG, &tag);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        match is_launcher {
            true => command.wrap(process_wrap::std::ProcessSession),
            false => command.wrap(process_wrap::std::ProcessGroup::leader()),
        };
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        // The slot is listed first and stays locked while the child starts, so `end_all` can't miss it.
        let child = Arc::new(Mutex::new(None));
        let mut slot = lock(&child);
        let mut live = lock(&LIVE);
        let listed = live.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        listed.retain(|other| other.strong_count() > 0);
        listed.push(Arc::downgrade(&child));
        drop(live);
        #[cfg(target_os = "linux")]
        std::sync::LazyLock::force(&WATCHDOG);
        let started = slot.insert(traced(traces, || command.spawn())??);
        tell_watchdog(started.id());
        let pipes = Pipes {
            stdin: started.stdin().take(),
            stdout: started.stdout().take(),
            stderr: started.stderr().take(),
        };
        drop(slot);
        Ok((Self { child, tag }, pipes))
    }

    /// How the child itself ended, if it has.
    pub fn status(&self) -> Option<ExitStatus> {
        status(&self.child)
    }

    pub fn is_busy(&self) -> bool {
        let leader = lock(&self.child).as_ref().map(|child| child.id());
        leader.is_some_and(machine::is_group_busy)
    }

    pub fn activity(&self) -> Activity {
        let leader = lock(&self.child).as_ref().map(|child| child.id());
        leader.map_or(Activity::Unknown, machine::activity)
    }

    pub fn ask_to_end(&self) {
        ask_to_end(&self.child);
    }

    /// Asks launchers to exit, and waits a moment for them.
    pub fn end_gently<'a>(launchers: impl Iterator<Item = &'a Self>) {
        end_gently(&Vec::from_iter(launchers.map(|launcher| launcher.child.clone())));
    }

    /// Ends the process group.
    pub fn end(&self) {
        end_group(&self.child);
    }

    /// Also ends descendants that left the process group, which takes a scan of all processes.
    pub fn end_thoroughly(&self) {
        self.end();
        end_tagged(&self.tag);
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.end();
    }
}

fn status(child: &SharedChild) -> Option<ExitStatus> {
    lock(child).as_mut()?.inner_mut().try_wait().ok()?
}

fn ask_to_end(child: &SharedChild) {
    if let Some(child) = lock(child).as_mut() {
        // A stopped process must go on to hear the signal.
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGTERM, signal_hook::consts::SIGCONT] {
            let _ = child.signal(signal);
        }
        #[cfg(not(unix))]
        let _ = child.start_kill();
    }
}

fn end_gently(children: &[Arc<SharedChild>]) {
    let is_running = |child: &&Arc<SharedChild>| status(child).is_none() && lock(child).is_some();
    children.iter().filter(is_running).for_each(|child| ask_to_end(child));
    let deadline = Instant::now() + PATIENCE;
    while children.iter().any(|child| is_running(&child)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    children.iter().for_each(|child| end_group(child));
}

fn end_group(child: &SharedChild) {
    if let Some(mut child) = lock(child).take() {
        // These fail only for what has already ended.
        let _ = child.start_kill();
        let _ = child.inner_mut().start_kill();
        tell_watchdog(child.id());
        let _ = child.inner_mut().wait();
    }
}

/// Ends everything that this program started. Call it just before exiting.
pub fn end_all() {
    let live = lock(&LIVE).take();
    let launchers = Vec::from_iter(lock(&LAUNCHERS).iter().filter_map(Weak::upgrade));
    end_gently(&launchers);
    for child in live.iter().flatten().filter_map(Weak::upgrade) {
        end_group(&child);
    }
    if STARTED.load(Ordering::Relaxed) > 0 {
        end_tagged(&tag_prefix());
        #[cfg(target_os = "linux")]
        if let Some(mut watchdog) = lock(&WATCHDOG).take() {
            let _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
    }
}

/// A shell that waits for the end of its input, which comes when this program ends in any way.
///
/// The kernel's own signal on a parent's death follows a thread, and misses grandchildren. Where
/// there is no shell, a hung bot outlives a `kill -9`.
#[cfg(target_os = "linux")]
static WATCHDOG: std::sync::LazyLock<Mutex<Option<std::process::Child>>> =
    std::sync::LazyLock::new(|| {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        const SCRIPT: &str = r#"groups=' '
            while read -r id; do
                case $groups in
                    *" $id "*) groups="${groups%%" $id "*} ${groups#*" $id "}" ;;
                    *) groups="$groups$id " ;;
                esac
            done
            tagged() { grep -lsF "$1" /proc/[0-9]*/environ | cut -d/ -f3; }
            end() { for id in $(tagged "$1"); do kill -s KILL -- "-$id" "$id"; done; }
            for id in $(tagged "$1launcher"); do kill -s CONT -- "-$id" && kill -s TERM "$id"; done
            end "$1child"
            for second in 1 2 3 4 5; do [ -z "$(tagged "$1launcher")" ] || sleep 1; done
            for id in $groups; do kill -s KILL -- "-$id"; done
            end "$1"
            end "$1""#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "topseed-watchdog", &format!("{TAG}={}", tag_prefix())]);
        shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
        Mutex::new(
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok(),
        )
    });

/// Names a process group as it starts, and again as it ends. Its members may have dropped the tag.
fn tell_watchdog(_group: u32) {
    #[cfg(target_os = "linux")]
    if let Some(input) = lock(&WATCHDOG).as_mut().and_then(|shell| shell.stdin.as_mut()) {
        let _ = io::Write::write_all(input, format!("{_group}\n").as_bytes());
    }
}

/// The process id alone could be a dead run's, or one in another container.
fn tag_prefix() -> String {
    static UNIQUE: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id())
    });
    format!("{:016x}.", *UNIQUE)
}

#[cfg(target_os = "linux")]
fn end_tagged(tag: &str) {
    use rustix::process::{Pid, Signal, kill_process};

    let wanted = format!("{TAG}={tag}");
    // One that is found may have just started another.
    for _ in 0..10 {
        let ended = machine::processes()
            .filter(|(_, folder)| has_variable(folder, &wanted))
            .filter_map(|(id, _)| kill_process(Pid::from_raw(id)?, Signal::KILL).ok());
        if ended.count() == 0 {
            break;
        }
    }
}

#[cfg(target_os = "linux")]
fn has_variable(process: &std::path::Path, start: &str) -> bool {
    let environment = std::fs::read(process.join("environ")).unwrap_or_default();
    environment.split(|&byte| byte == 0).any(|variable| variable.starts_with(start.as_bytes()))
}

#[cfg(not(target_os = "linux"))]
fn end_tagged(_tag: &str) {}
