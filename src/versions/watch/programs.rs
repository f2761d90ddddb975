//! Whether a version runs its own code, or a program that was installed from the project.
//!
//! Nothing in a program says what it was made from. So a version is suspect if source code has changed
//! that it neither ran nor built, and a program from outside its checkout could stand in for that.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::changes::{Changes, is_document};
use super::{Used, decoys, untracked};
use crate::config::{Entrant, Version};
use crate::external::Program;
use crate::external::sources::{COMPILED, has_extension, is_script};

const OTHER_LANGUAGES: [&str; 14] = [
    "java", "jar", "class", "kt", "scala", "clj", "hs", "ml", "ex", "exs", "swift", "dart", "nim",
    "wasm",
];
/// What the system's package manager fills.
const SYSTEM: [&str; 9] = [
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/games",
    "/usr/lib",
    "/usr/libexec",
];
/// How the names of runtimes and their folders begin, as in `.pyenv` and `python3.12`.
const RUNTIMES: [&str; 24] = [
    "bun",
    "cargo",
    "conda",
    "cuda",
    "deno",
    "dotnet",
    "java",
    "jdk",
    "julia",
    "libpython",
    "lua",
    "node",
    "nvm",
    "perl",
    "php",
    "pyenv",
    "pypy",
    "python",
    "ruby",
    "rustup",
    "site",
    "topseed",
    "uv",
    "wasmtime",
];

const ELF: &[u8] = b"\x7fELF";

/// What a file is to a bot, in the order of how surely it is the bot's own code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FileRole {
    Document,
    Data,
    Shell,
    Script,
    Compiled,
}

/// `file` is a path from `root`.
fn role(root: &Path, file: &Path) -> FileRole {
    let start = start_of(&root.join(file));
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has_interpreter = first_line.starts_with(b"#!");
    let is_code = has_extension(file, &COMPILED) || has_extension(file, &OTHER_LANGUAGES);
    match () {
        () if is_code || start.starts_with(ELF) => FileRole::Compiled,
        () if has_extension(file, &["sh"]) || has_interpreter && first_line.ends_with(b"sh") => {
            FileRole::Shell
        }
        () if has_interpreter || is_script(file) => FileRole::Script,
        () if is_document(file) => FileRole::Document,
        () => FileRole::Data,
    }
}

fn start_of(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(80).read_to_end(&mut start));
    start
}

pub fn is_binary(file: &Path) -> bool {
    start_of(file).starts_with(ELF)
}

/// Whether a file is neither code nor a document.
pub fn is_data(file: &Path) -> bool {
    let name = Path::new(file.file_name().unwrap_or_default());
    role(file.parent().unwrap_or(file), name) == FileRole::Data
}

/// Whether a file is a program, a library or their source, in a language that is compiled.
pub fn is_compiled(file: &Path) -> bool {
    role(Path::new(""), file) == FileRole::Compiled
}

/// Whether a file is a program or a library that may have been made from the project after a commit.
pub fn may_be_of_project(file: &Path, is_run: bool, project: &Path, commit: SystemTime) -> bool {
    let is_library = has_extension(file, &["so", "jar", "class", "node", "wasm"])
        || file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so."));
    let is_newer = || file.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= commit);
    (is_run || is_library)
        && is_newer()
        && (!is_packaged(file) && !is_of_a_runtime(file, project) || is_from_pip(file, project))
}

fn is_packaged(file: &Path) -> bool {
    SYSTEM.iter().any(|folder| file.starts_with(folder))
}

fn is_of_a_runtime(file: &Path, project: &Path) -> bool {
    // The folders that it shares with the project say nothing, nor does the one of `cargo install`.
    let shared = file.iter().zip(project).take_while(|(one, other)| one == other).count();
    file.iter().skip(shared).filter(|&part| part != ".cargo").any(|part| {
        let name = part.to_string_lossy().to_lowercase();
        let mut words = name.trim_start_matches('.').split(|c: char| !c.is_ascii_alphabetic());
        words.next().is_some_and(|word| RUNTIMES.contains(&word))
    })
}

/// Whether pip's records say that it installed a file from a folder of the project.
fn is_from_pip(file: &Path, project: &Path) -> bool {
    let Some(library) = file.ancestors().find(|it| it.to_string_lossy().ends_with("-packages"))
    else {
        return false;
    };
    let has = |record: &Path, text: &Path| {
        fs::read_to_string(record).is_ok_and(|all| all.contains(&*text.to_string_lossy()))
    };
    let way = file.strip_prefix(library).unwrap_or(file);
    let mut packages = fs::read_dir(library).into_iter().flatten().flatten().map(|it| it.path());
    packages.any(|it| has(&it.join("direct_url.json"), project) && has(&it.join("RECORD"), way))
}

/// Whether a program takes its owner's privileges, as `sudo` does, or is started by one that does.
pub fn needs_privileges(_file: &Path) -> bool {
    #[cfg(unix)]
    if !rustix::process::geteuid().is_root() {
        use std::os::unix::fs::MetadataExt;
        return _file.ends_with("snap-confine")
            || _file.metadata().is_ok_and(|file| file.mode() & 0o4000 != 0);
    }
    false
}

/// Whether a checkout has a file of that name, as after a build that installs its library.
fn has_namesake(root: &Path, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    untracked::folders(root).iter().any(|folder| decoys::has(root, &folder.join(name)))
}

/// A test for the changed files that can't have reached a version which has played a whole game, and
/// that a program from outside its checkout may have been made from. None if it ran no such program.
pub fn hidden_changes<'a>(
    agent: Option<&Entrant>,
    changes: &'a Changes,
    used: &'a Used,
) -> Option<impl Fn(&Path) -> bool + 'a> {
    let checkout = &*changes.checkout;
    let highest = used.own.iter().map(|file| role(&checkout.root, file)).max();
    let program = agent.and_then(|agent| Program::of(agent).file()).unwrap_or_default();
    let is_alone = agent.is_some_and(|agent| agent.command.len() == 1);
    // Such as Stockfish with options.
    let is_third_party = program.ends_with("topseed") || is_packaged(&program) && is_alone;
    let has_own_code = highest >= Some(FileRole::Script) || is_third_party;
    let has_build = agent.and_then(|it| it.version.as_ref()).is_some_and(Version::needs_build);
    let runs_its_build = || {
        let is_from_build = |file: &PathBuf| has_namesake(&checkout.root, file);
        used.own.iter().any(|file| changes.is_built(file))
            && !used.installed.iter().any(is_from_build)
    };
    if has_own_code && used.installed.is_empty() || has_build && runs_its_build() {
        return None;
    }
    let is_compiled_program =
        (is_alone || agent.is_some_and(Entrant::is_engine)) && is_compiled(&program);
    Some(move |file: &Path| {
        if used.own.iter().any(|own| own.starts_with(file)) {
            return false;
        }
        if changes.is_submodule(file) {
            return highest < Some(FileRole::Shell) || !used.installed.is_empty();
        }
        match role(&checkout.working_tree, file) {
            role if has_own_code => role == FileRole::Compiled,
            // A script can be no source of a shell script, or of a program that is started as it is.
            FileRole::Shell | FileRole::Script
                if is_compiled_program || highest == Some(FileRole::Shell) =>
            {
                false
            }
            role => role > highest.unwrap_or(FileRole::Document),
        }
    })
}
