//! The system calls that are traced, and how their arguments are read.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::net::{IpAddr, Ipv6Addr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{c_int, c_long, seccomp_data};

use crate::base::trace::{Access, LocalAddress};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Its flags follow its path.
    Open,
    Read,
    Run,
    Lookup,
    Connect,
}

/// Each call's number, its purpose, and which argument is its path. A folder may come before that.
const CALLS: &[(c_long, Purpose, usize)] = &[
    (libc::SYS_openat, Purpose::Open, 1),
    (libc::SYS_openat2, Purpose::Read, 1),
    (libc::SYS_execve, Purpose::Run, 0),
    (libc::SYS_execveat, Purpose::Run, 1),
    (libc::SYS_connect, Purpose::Connect, 1),
    (libc::SYS_newfstatat, Purpose::Lookup, 1),
    (libc::SYS_statx, Purpose::Lookup, 1),
    (libc::SYS_faccessat, Purpose::Lookup, 1),
    (libc::SYS_faccessat2, Purpose::Lookup, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, Purpose::Open, 0),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_stat, Purpose::Lookup, 0),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_access, Purpose::Lookup, 0),
];

pub fn numbers(with_lookups: bool) -> Vec<c_long> {
    let wanted = CALLS.iter().filter(|call| with_lookups || call.1 != Purpose::Lookup);
    wanted.map(|call| call.0).collect()
}

fn describe(call: &seccomp_data) -> Option<(Purpose, usize)> {
    CALLS.iter().find(|known| known.0 == c_long::from(call.nr)).map(|known| (known.1, known.2))
}

pub fn starts_a_program(call: &seccomp_data) -> bool {
    describe(call).is_some_and(|(purpose, _)| purpose == Purpose::Run)
}

/// What a waiting thread is about to do. None if it calls another machine.
pub fn access(thread: u32, call: &seccomp_data) -> Option<Access> {
    let (purpose, place) = describe(call)?;
    let process = PathBuf::from(format!("/proc/{thread}"));
    let mut memory = [0; libc::PATH_MAX as usize];
    let count =
        File::open(process.join("mem")).ok()?.read_at(&mut memory, call.args[place]).ok()?;
    let memory = &memory[..count];
    let path = || match call.args[0] as c_int {
        folder if place == 0 || folder == libc::AT_FDCWD => path_in(memory, &process.join("cwd")),
        folder => path_in(memory, &process.join(format!("fd/{folder}"))),
    };
    let flags = call.args[place + 1] as c_int;
    match purpose {
        Purpose::Connect => address(memory, &process).map(Access::Call),
        Purpose::Run => path().map(Access::Run),
        Purpose::Lookup => path().map(Access::Lookup),
        Purpose::Open => path().map(|path| opening(path, flags)),
        Purpose::Read => path().map(Access::Read),
    }
}

fn opening(path: PathBuf, flags: c_int) -> Access {
    let has = |flag: c_int| flags & flag != 0;
    let is_write_only = flags & libc::O_ACCMODE == libc::O_WRONLY;
    let about = path.symlink_metadata().ok();
    let link_time = about.as_ref().filter(|it| it.is_symlink()).and_then(|it| it.accessed().ok());
    if has(libc::O_TRUNC) || has(libc::O_EXCL) && about.is_none() {
        Access::Write(path, link_time)
    } else if is_write_only && has(libc::O_APPEND) {
        Access::Append(path, link_time)
    } else if is_write_only || has(libc::O_PATH) {
        Access::Lookup(path)
    } else if has(libc::O_DIRECTORY) || about.is_some_and(|it| it.is_dir()) {
        Access::List(path)
    } else {
        Access::Read(path)
    }
}

/// The path at the start of some memory. A relative one is from where the link `folder` leads.
fn path_in(memory: &[u8], folder: &Path) -> Option<PathBuf> {
    let text = CStr::from_bytes_until_nul(memory).ok().filter(|text| !text.is_empty())?;
    let path = Path::new(OsStr::from_bytes(text.to_bytes()));
    Some(if path.is_absolute() { path.into() } else { fs::read_link(folder).ok()?.join(path) })
}

/// Reads a `sockaddr`.
fn address(memory: &[u8], process: &Path) -> Option<LocalAddress> {
    let (family, rest) = memory.split_first_chunk()?;
    let host: IpAddr = match c_int::from(u16::from_ne_bytes(*family)) {
        libc::AF_UNIX => return path_in(rest, &process.join("cwd")).map(LocalAddress::Socket),
        libc::AF_INET => (*rest.get(2..)?.first_chunk::<4>()?).into(),
        libc::AF_INET6 => Ipv6Addr::from(*rest.get(6..)?.first_chunk::<16>()?).to_canonical(),
        _ => return None,
    };
    let port = u16::from_be_bytes(*rest.first_chunk()?);
    (host.is_loopback() || host.is_unspecified()).then_some(LocalAddress::Port(port))
}
