//! Ctrl-C and SIGTERM. Only the command line installs the handler; a library user keeps their own.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub const EXIT_CODE: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

/// From now on a signal ends the program after `clean_up`, unless some work has asked to
/// [`defer`] that.
pub fn install(clean_up: fn()) {
    on_signal(move || {
        if !request() {
            clean_up();
            std::process::exit(EXIT_CODE.into());
        }
    });
}

#[cfg(unix)]
fn on_signal(act: impl Fn() + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let wanted =
        [SIGINT, SIGQUIT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
        std::thread::spawn(move || signals.forever().for_each(|_| act()));
    }
}

/// Linux lists the ignored signals as a mask. Elsewhere the sign is that `nohup` redirects output.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(ignored) => ignored & 1 != 0,
        None => !std::io::IsTerminal::is_terminal(&std::io::stderr()),
    }
}

#[cfg(not(unix))]
fn on_signal(act: impl Fn() + Send + 'static) {
    // It fails only if the program has a handler of its own, which then stays in charge.
    let _ = ctrlc::set_handler(act);
}

/// Asks all work to stop. Returns whether some work is [deferring](defer) the exit, and will stop
/// by itself.
pub fn request() -> bool {
    REQUESTED.store(true, SeqCst);
    DEFERRALS.load(SeqCst) > 0
}

pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
}

/// While this exists, a signal doesn't end the process. The owner polls [`requested`] and stops by
/// itself.
pub struct InterruptGuard(());

pub fn defer() -> InterruptGuard {
    DEFERRALS.fetch_add(1, SeqCst);
    InterruptGuard(())
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
