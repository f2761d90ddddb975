//! Having the kernel report system calls, as in `man seccomp_unotify`. It needs no privileges.
//!
//! The only crates for this need a C library, so this file has the project's only `unsafe`.
#![expect(unsafe_code)]

use std::io::{Error, ErrorKind};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::{c_long, c_ulong, seccomp_data, seccomp_notif, seccomp_notif_resp, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`. Other architectures number their calls differently.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };

pub struct Listener(OwnedFd);

impl Listener {
    /// From now on, these calls wait for the listener, in this thread and in all that it starts.
    pub fn install(calls: &[c_long]) -> Option<Self> {
        let mut steps = filter(calls);
        let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        let install = |option: c_ulong| {
            // Without SPEC_ALLOW, older kernels slow a filtered process down.
            let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
                | option;
            // SAFETY: the program outlives the call, and a result of 0 or more is a new descriptor.
            unsafe {
                let mode = c_ulong::from(libc::SECCOMP_SET_MODE_FILTER);
                let result = libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program);
                (result >= 0).then(|| Self(OwnedFd::from_raw_fd(result as i32)))
            }
        };
        // The first needs Linux 5.19. The second does nothing, but keeps out kernels before 5.7, which
        // may be unable to let a call go on.
        let install = || {
            install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
                .or_else(|| install(libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH))
        };
        // A thread without CAP_SYS_ADMIN, which root lacks in a container, must forgo new privileges.
        install().or_else(|| rustix::thread::set_no_new_privs(true).ok().and_then(|()| install()))
    }

    /// Gives this thread a table of descriptors of its own, with only the listener in it. Returns the
    /// descriptor that the other threads still have, for one of them to drop. Needs Linux 5.9.
    pub fn move_to_this_thread(&self) -> Option<OwnedFd> {
        // A signal's handler would write to a descriptor that this thread no longer has.
        // SAFETY: the set is all integers, and outlives both calls.
        unsafe {
            let mut signals: libc::sigset_t = std::mem::zeroed();
            libc::sigfillset(&raw mut signals);
            libc::pthread_sigmask(libc::SIG_BLOCK, &raw const signals, std::ptr::null_mut());
        }
        let number = self.0.as_raw_fd();
        let close = |first: i32, last: i32| {
            // SAFETY: it closes copies, and this thread uses no descriptor that it has not opened.
            unsafe { libc::syscall(libc::SYS_close_range, first, last, libc::CLOSE_RANGE_UNSHARE) }
        };
        (close(number + 1, i32::MAX) == 0).then(|| {
            if number > 0 {
                close(0, number - 1);
            }
            // SAFETY: in the table of the other threads, nothing owns this number any more.
            unsafe { OwnedFd::from_raw_fd(number) }
        })
    }

    /// Shows each call to `see`, with its thread, and lets it go on. Ends with the last thread.
    pub fn serve(&self, mut see: impl FnMut(u32, &seccomp_data)) {
        let descriptor = self.0.as_raw_fd();
        while self.has_a_call() {
            // SAFETY: it is all integers, and is the type that this request fills in.
            let (result, call) = unsafe {
                let mut call: seccomp_notif = std::mem::zeroed();
                (libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call), call)
            };
            // Either request fails if the caller has been interrupted, and then nothing is owed.
            if result == 0 {
                see(call.pid, &call.data);
                let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                let reply = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
                // SAFETY: it is the type that this request reads.
                let send = || unsafe {
                    libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply)
                };
                // Ctrl-Z can interrupt the reply, and the caller would wait for it for ever.
                while send() != 0 && Error::last_os_error().kind() == ErrorKind::Interrupted {}
            }
        }
    }

    /// Waits for a call. False once no thread is left to make one.
    fn has_a_call(&self) -> bool {
        loop {
            let mut wanted = [PollFd::new(&self.0, PollFlags::IN)];
            match poll(&mut wanted, None) {
                Ok(_) if wanted[0].revents().contains(PollFlags::IN) => return true,
                Ok(_) if wanted[0].revents().contains(PollFlags::HUP) => return false,
                // The kernel reports a signal as an error of the call, or of the descriptor.
                Ok(_) | Err(Errno::INTR) => {}
                Err(_) => return false,
            }
        }
    }
}

/// A BPF program that reports some calls, and allows the others.
fn filter(calls: &[c_long]) -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |at: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
    let skip =
        |value, if_equal, if_not| step(libc::BPF_JMP | libc::BPF_JEQ, value, if_equal, if_not);
    let answer = |action| step(libc::BPF_RET, action, 0, 0);
    let allow = answer(libc::SECCOMP_RET_ALLOW);
    let mut steps = vec![
        load(std::mem::offset_of!(seccomp_data, arch)),
        skip(ARCHITECTURE, 1, 0),
        allow,
        load(std::mem::offset_of!(seccomp_data, nr)),
        // io_uring could open files unseen. Its users do without it, as they must in a container.
        skip(libc::SYS_io_uring_setup as u32, 0, 1),
        answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ];
    for &call in calls {
        steps.extend([skip(call as u32, 0, 1), answer(libc::SECCOMP_RET_USER_NOTIF)]);
    }
    steps.push(allow);
    steps
}
