//! Processes, load and memory, from Linux's `/proc`. On other systems, no shortage is ever reported.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::trace::LocalAddress;

/// Every process, by its id and its folder in /proc.
pub fn processes() -> impl Iterator<Item = (i32, PathBuf)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}

/// Whether any thread of a process group is computing, or waiting for a core.
pub fn is_group_busy(group: u32) -> bool {
    let group = group.to_string();
    processes()
        .filter(|(_, folder)| stat_field(folder, GROUP).is_some_and(|own| own == group))
        .flat_map(|(_, folder)| fs::read_dir(folder.join("task")).into_iter().flatten().flatten())
        .any(|thread| stat_field(&thread.path(), STATE).is_some_and(|state| state == "R"))
}

/// The real paths of the folder, the program and the arguments of each process that listens at an
/// address. This program's descendants are left out.
pub fn server_paths(address: &LocalAddress) -> Vec<PathBuf> {
    let sockets = listening_sockets(address);
    let listens = |process: &Path| {
        let mut files = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
        files.any(|file| fs::read_link(file.path()).is_ok_and(|socket| sockets.contains(&socket)))
    };
    let is_descendant = |id: i32| {
        let parent = |id: &String| stat_field(&Path::new("/proc").join(id), PARENT);
        let mut ancestors = std::iter::successors(Some(id.to_string()), parent).skip(1);
        ancestors.any(|id| id == std::process::id().to_string())
    };
    let processes = processes().take_while(|_| !sockets.is_empty());
    let servers = processes.filter(|(id, process)| listens(process) && !is_descendant(*id));
    let paths = servers.flat_map(|(_, process)| {
        let command = fs::read_to_string(process.join("cmdline")).unwrap_or_default();
        let named = command.split('\0').map(|word| process.join("cwd").join(word));
        Vec::from_iter(named.chain([process.join("cwd"), process.join("exe")]))
    });
    paths.filter_map(|path| path.canonicalize().ok()).collect()
}

/// The sockets that listen at an address, as the links in a process's `fd` folder name them.
fn listening_sockets(address: &LocalAddress) -> Vec<PathBuf> {
    let tables =
        ["tcp", "tcp6", "unix"].map(|name| fs::read_to_string(format!("/proc/net/{name}")));
    let inode = |line: &str| {
        let inode = match (address, &line.split_whitespace().collect::<Vec<_>>()[..]) {
            (LocalAddress::Port(port), [_, own, _, "0A", _, _, _, _, _, inode, ..]) => {
                own.ends_with(&format!(":{port:04X}")).then_some(*inode)
            }
            (LocalAddress::Socket(path), [_, _, _, "00010000", _, _, inode, own]) => {
                path.ends_with(own.trim_start_matches("./")).then_some(*inode)
            }
            _ => None,
        };
        Some(format!("socket:[{}]", inode?).into())
    };
    tables.iter().flatten().flat_map(|table| table.lines()).filter_map(inode).collect()
}

/// What a process's main thread is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    ReadingAPipe,
    /// Computing, or sleeping for a set time.
    Working,
    Unknown,
}

pub fn activity(process: u32) -> Activity {
    let folder = PathBuf::from(format!("/proc/{process}"));
    let waiting_in = || fs::read_to_string(folder.join("wchan")).unwrap_or_default();
    let is_running = || matches!(stat_field(&folder, STATE).as_deref(), Some("R" | "D"));
    match waiting_in() {
        call if call.contains("pipe_read") => Activity::ReadingAPipe,
        // It may have begun to wait since the first look.
        call if call.contains("nanosleep") || is_running() || call != waiting_in() => {
            Activity::Working
        }
        _ => Activity::Unknown,
    }
}

const STATE: usize = 0;
const PARENT: usize = 1;
const GROUP: usize = 2;

/// A field of a `stat` file, counted from after the program's name.
fn stat_field(folder: &Path, index: usize) -> Option<String> {
    let stat = fs::read_to_string(folder.join("stat")).ok()?;
    let (_, fields) = stat.rsplit_once(')')?;
    fields.split_whitespace().nth(index).map(String::from)
}

/// How many threads on the whole machine want a core, apart from the caller.
pub fn busy_threads() -> usize {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let busy = load.split([' ', '/']).nth(3).and_then(|count| count.parse::<usize>().ok());
    busy.unwrap_or(0).saturating_sub(1)
}

/// Whether less than a quarter of the machine's memory is free, or of a container's or a job's.
pub fn is_short_of_memory() -> bool {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let group = Path::new("/sys/fs/cgroup").join(group);
    let mut shares = group.ancestors().filter_map(group_share_free).chain(machine_share_free());
    shares.any(|share| share < 0.25)
}

fn machine_share_free() -> Option<f64> {
    let file = Path::new("/proc/meminfo");
    Some(number_after("MemAvailable:", file)? / number_after("MemTotal:", file)?)
}

fn group_share_free(group: &Path) -> Option<f64> {
    let limit = number_after("", &group.join("memory.max"))?;
    Some(1.0 - number_after("anon ", &group.join("memory.stat"))? / limit)
}

fn number_after(label: &str, file: &Path) -> Option<f64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}
