//! Command lines of mock bots, referees and hosts. `program.rs` lists what they can be asked to do.

pub mod watch;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::project;

/// A bot's spec, such as `bot("do=crash at=2")`. Put it in double quotes.
pub fn bot(options: &str) -> String {
    format!("exec:'{}' bot {options}", program().display())
}

/// An engine's spec, such as `engine("do=crash at=2")`. Put it in double quotes.
#[cfg(feature = "chess")]
pub fn engine(options: &str) -> String {
    format!("uci:'{}' engine {options}", program().display())
}

/// A referee's command, such as `referee("agent={agent} seed={seed}")`. Put it in double quotes.
pub fn referee(options: &str) -> String {
    format!("'{}' referee {options}", program().display())
}

/// A host's command, such as `host("seats=3")`. Put it in double quotes.
pub fn host(options: &str) -> String {
    format!("'{}' host {options}", program().display())
}

pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(build);
    &PROGRAM
}

/// Compiles the program unless it is up to date. The lock is for tests that are each a process.
fn build() -> PathBuf {
    let mut hasher = DefaultHasher::new();
    [include_str!("program.rs"), include_str!("host.rs")].hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mock-{:x}", hasher.finish()));
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let [draft, program] = ["draft", "mock"]
        .map(|name| folder.join(name).with_extension(std::env::consts::EXE_EXTENSION));
    if !program.exists() {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "-Cstrip=symbols", "-o"]).arg(&draft);
        assert!(rustc.arg(project("tests/cli/mock/program.rs")).status().unwrap().success());
        fs::rename(draft, &program).unwrap();
    }
    program
}

/// For each mock that was given `roll=FOLDER`, whether it is still running.
pub fn roll_call(folder: &Path) -> Vec<bool> {
    let files = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let entered = files.filter(|path| path.extension().is_none());
    entered.map(|path| File::open(path).unwrap().try_lock_shared().is_err()).collect()
}
