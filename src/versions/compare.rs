//! Comparing a version's checkout with the working tree.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Repository, decoys, is_environment};
use crate::config::{Checkout, Entrant};
use crate::external::sources::{COMPILED, UNREAD, has_extension, is_script};
use crate::external::{Program, fingerprint};

/// The system limits how many can be watched.
const MOST_FOLDERS: usize = 4000;
const OTHER_LANGUAGES: [&str; 14] = [
    "java", "jar", "class", "kt", "scala", "clj", "hs", "ml", "ex", "exs", "swift", "dart", "nim",
    "wasm",
];

/// The checkout's folders, by their paths from the root, the nearest first.
pub fn folders(checkout: &Checkout) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), VecDeque::from([PathBuf::new()]));
    while let Some(folder) = waiting.pop_front().filter(|_| found.len() < MOST_FOLDERS) {
        let entries = fs::read_dir(checkout.root.join(&folder)).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        // Versions may share an installed interpreter, whatever their builds make.
        let inner = inner.filter(|entry| !is_environment(&entry.path()));
        waiting.extend(inner.map(|entry| folder.join(entry.file_name())));
        found.push(folder);
    }
    found
}

/// Whether the checkout has a file with other content than today's.
pub fn has_changed(checkout: &Checkout, file: &Path) -> bool {
    let [own, today] = [&checkout.root, &checkout.working_tree].map(|root| root.join(file));
    if !decoys::has(&checkout.root, file) || !own.is_file() {
        return false;
    }
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    // Read under another name, or a watch would take this for the version's own read.
    let is_same = || {
        let scratch = tempfile::tempdir_in(checkout.root.parent()?).ok()?;
        let alias = scratch.path().join(file.file_name()?);
        let path = fs::hard_link(own.canonicalize().ok()?, &alias).map_or(&own, |()| &alias);
        let name = [file.file_name()?.to_string_lossy().into_owned()];
        Some(fingerprint(&name, path.parent()?) == fingerprint(&name, today.parent()?))
    };
    size(&own) != size(&today) || is_same() != Some(true)
}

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
fn kind(root: &Path, file: &Path) -> FileRole {
    let mut start = Vec::new();
    let _ = File::open(root.join(file)).and_then(|file| file.take(80).read_to_end(&mut start));
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has_interpreter = first_line.starts_with(b"#!");
    let is_code = has_extension(file, &COMPILED) || has_extension(file, &OTHER_LANGUAGES);
    match () {
        () if is_code || start.starts_with(b"\x7fELF") => FileRole::Compiled,
        () if has_extension(file, &["sh"]) || has_interpreter && first_line.ends_with(b"sh") => {
            FileRole::Shell
        }
        () if has_interpreter || is_script(file) => FileRole::Script,
        () if is_document(file) => FileRole::Document,
        () => FileRole::Data,
    }
}

/// Whether a file is for people or for other tools, as a README or `.gitignore` is.
pub fn is_document(file: &Path) -> bool {
    let starts_with = |part: &std::ffi::OsStr, start: &str| {
        part.to_string_lossy().to_lowercase().starts_with(start)
    };
    let names = [".git", "docs", "readme", "license", "changelog"];
    has_extension(file, &UNREAD)
        || file.iter().any(|part| names.iter().any(|name| starts_with(part, name)))
}

/// A changed file that can't have reached a version which has played a game with the `opened` files
/// of its checkout alone: any file if it opened none, and code if it ran none. Its program is then
/// outside the checkout, and may be today's. Files of the game don't count.
pub fn unused_change(
    agent: &Entrant,
    checkout: &Checkout,
    opened: &[PathBuf],
    is_of_game: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let used = opened.iter().map(|file| kind(&checkout.root, file)).max();
    let program = Program::of(agent).file().unwrap_or_default();
    let is_own = program.starts_with(&checkout.root) && opened.is_empty();
    if used >= Some(FileRole::Script) || is_own || is_third_party(agent, &program) {
        return None;
    }
    let repository = Repository::around(&checkout.working_tree).ok()?;
    let committed = BTreeSet::from_iter(repository.files(&checkout.commit));
    let is_built = |file: &PathBuf| !file.ancestors().any(|way| committed.contains(way));
    if agent.version.as_ref()?.build.iter().any(|_| opened.iter().any(is_built)) {
        return None;
    }
    // A script can be no source of a shell script, or of a compiled program that is started as it is.
    let is_binary = (agent.is_engine() || agent.command.len() == 1)
        && kind(Path::new(""), &program) == FileRole::Compiled;
    let is_beyond = |kind: FileRole| match kind {
        FileRole::Shell | FileRole::Script if is_binary || used == Some(FileRole::Shell) => false,
        _ => kind > used.unwrap_or(FileRole::Document),
    };
    repository.maybe_changed(&checkout.commit).into_iter().find(|file| {
        let is_submodule = committed.contains(file) && checkout.root.join(file).is_dir();
        let is_unused = || match is_submodule {
            true => !opened.iter().any(|own| own.starts_with(file)) && used < Some(FileRole::Shell),
            false => is_beyond(kind(&checkout.working_tree, file)),
        };
        !is_of_game(file)
            && !is_document(file)
            && is_unused()
            && (is_submodule || has_changed(checkout, file))
    })
}

/// Whether the agent is just topseed or a program of the system, such as Stockfish, with options.
fn is_third_party(agent: &Entrant, program: &Path) -> bool {
    let is_packaged = ["/usr/bin", "/usr/games", "/bin"].iter().any(|it| program.starts_with(it));
    program.ends_with("topseed") || is_packaged && agent.command.len() == 1
}

/// Where reads can't be seen: a word of the agent's command, or of a script that it names, which leads
/// to a file in the working tree that the checkout has too.
pub fn file_named(checkout: &Checkout, agent: &Entrant) -> Option<PathBuf> {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() < 1 << 16);
    let scripts = agent.words().into_iter().map(|word| agent.folder().join(word)).filter(is_small);
    let mut texts = scripts.filter_map(|path| fs::read_to_string(path).ok()).chain(agent.words());
    let root = checkout.working_tree.to_string_lossy();
    texts.find_map(|text| {
        let rests = text.split(&*root).skip(1);
        let words = rests.filter_map(|rest| rest.split([' ', '\n', '"', '\'', ';', ':']).next());
        let inner = words.filter(|word| word.is_empty() || word.starts_with(['/', '\\']));
        let mut files = inner.map(|word| PathBuf::from(word.trim_start_matches(['/', '\\'])));
        files.find(|file| decoys::has(&checkout.root, file))
    })
}
