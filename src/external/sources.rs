//! The files that a program may load without naming them: those that git tracks in its folder, and
//! the scripts there.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::fingerprint::hash_file;
use crate::base::files;
use crate::config::{Config, Entrant, SourceHashes};

const SCRIPTS: [&str; 13] =
    ["py", "js", "mjs", "cjs", "ts", "sh", "rb", "lua", "jl", "r", "pl", "php", "so"];
/// A line with one of these words may name a module without its extension.
const IMPORTS: [&str; 7] =
    ["import", "from", "require", "require_relative", "include", "use", "using"];
/// They count only through the program that is built from them.
pub const COMPILED: [&str; 11] =
    ["c", "cc", "cpp", "cxx", "h", "hpp", "rs", "go", "zig", "cs", "lock"];
/// Documents, and what topseed and other tools write about games.
pub const UNREAD: [&str; 11] =
    ["md", "rst", "html", "svg", "png", "jpg", "pdf", "tex", "log", "pgn", "xml"];
const LIBRARY_FOLDERS: [&str; 5] =
    ["node_modules", "target", "venv", "site-packages", "__pycache__"];
/// A run's folder has one of these.
const RUN_MARKS: [&str; 4] = ["run.json", "suite.json", "summary.json", "tune-config.json"];

/// These keep a start quick in a folder as large as a home folder.
const MOST_FILES: usize = 10_000;
const HASHED_BYTES: u64 = 1 << 20;

/// The sources of the agents that are other programs. Agents in one folder share a list, which
/// leaves out the files that their commands name, since those count for their own agent alone.
pub fn of_agents(agents: &[Entrant]) -> Vec<SourceHashes> {
    let mut groups = BTreeMap::<_, Vec<&Entrant>>::new();
    let in_working_tree = agents.iter().filter(|agent| agent.version.is_none());
    for agent in in_working_tree.filter(|agent| agent.is_external() || agent.is_hosted()) {
        // A script finds its modules beside it, wherever it runs.
        let homes = agent.files.keys().filter(|file| is_script(Path::new(file)));
        let homes = homes.filter_map(|file| Path::new(file).parent());
        let outside = homes.filter(|home| home.is_absolute() || home.starts_with(".."));
        let program = agent.command.first().filter(|program| agent.files.contains_key(*program));
        let is_built = agent.is_engine()
            || program.is_some_and(|file| is_compiled(&agent.folder().join(file)));
        let group = (agent.folder(), BTreeSet::from_iter(outside), is_built);
        groups.entry(group).or_default().push(agent);
    }
    let named =
        agents.iter().flat_map(|agent| agent.files.keys().map(|file| agent.folder().join(file)));
    let named: BTreeSet<_> = named.filter_map(|file| file.canonicalize().ok()).collect();
    let list =
        |((folder, outside, is_built), agents): (
            (PathBuf, BTreeSet<&Path>, bool),
            Vec<&Entrant>,
        )| {
            let mut files = BTreeMap::new();
            for way in [Path::new("")].into_iter().chain(outside) {
                let hashes = hashes(&folder.join(way), is_built, &named).into_iter();
                let way = files::relative(&folder.join(way), &folder);
                files.extend(hashes.map(|(file, hash)| {
                    (way.join(file).to_string_lossy().replace('\\', "/"), hash)
                }));
            }
            let named = BTreeSet::from_iter(agents.iter().flat_map(|agent| agent.files.keys()));
            let scripts = named.into_iter().filter(|file| is_script(Path::new(file)));
            let loaded = scripts.map(|script| {
                let others = files.iter().map(|(file, hash)| (file.into(), hash.clone())).collect();
                (
                    script.clone(),
                    loaded_among(others, vec![script.into()], &folder).into_keys().collect(),
                )
            });
            let loaded = loaded.collect();
            SourceHashes {
                agents: agents.iter().map(|agent| agent.name.clone()).collect(),
                files,
                loaded,
            }
        };
    groups.into_iter().map(list).filter(|sources| !sources.files.is_empty()).collect()
}

/// The files that the opponents load. Those of the referee or the host are listed without an
/// agent's name.
pub fn of_opponents_and_rules(
    config: &Config,
    is_judged: impl Fn(usize) -> bool,
) -> Vec<SourceHashes> {
    let (judged, opponents): (Vec<_>, Vec<_>) =
        config.agents.iter().enumerate().partition(|(index, _)| is_judged(*index));
    let mut of_rules = loaded_by(&config.files, &config.base);
    // A host loads the files that its agents name.
    of_rules.retain(|file, _| {
        judged.iter().all(|(_, agent)| !agent.is_hosted() || !agent.files.contains_key(file))
    });
    let of_opponents = opponents.into_iter().map(|(_, agent)| SourceHashes {
        agents: vec![agent.name.clone()],
        files: loaded_by(&agent.files, &agent.folder()),
        loaded: BTreeMap::new(),
    });
    let all = of_opponents.chain([SourceHashes {
        agents: Vec::new(),
        files: of_rules,
        loaded: BTreeMap::new(),
    }]);
    all.filter(|sources| !sources.files.is_empty()).collect()
}

/// The files of a folder that the `named` scripts load, and those that these load in turn, with their
/// hashes. Unlike all the folder's sources, they leave out what only another program there loads.
fn loaded_by(named: &BTreeMap<String, String>, folder: &Path) -> BTreeMap<String, String> {
    let scripts: Vec<_> = named.keys().map(PathBuf::from).filter(|file| is_script(file)).collect();
    let all = if scripts.is_empty() { Vec::new() } else { hashes(folder, false, &BTreeSet::new()) };
    loaded_among(all, scripts, folder)
}

/// The same of the `unread` scripts, among `others` whose hashes are known.
fn loaded_among(
    mut others: Vec<(PathBuf, String)>,
    mut unread: Vec<PathBuf>,
    folder: &Path,
) -> BTreeMap<String, String> {
    let mut loaded = BTreeMap::new();
    while let Some(script) = unread.pop() {
        let text = fs::read_to_string(folder.join(script)).unwrap_or_default();
        let imports = text
            .lines()
            .filter(|line| IMPORTS.iter().any(|word| words(line).any(|own| own == *word)));
        let modules: BTreeSet<_> = imports.flat_map(words).collect();
        let file_names: BTreeSet<_> =
            text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).collect();
        let is_loaded = |(file, _): &mut (PathBuf, String)| {
            let [name, stem] = [file.file_name(), file.file_stem()]
                .map(|part| part.unwrap_or_default().to_string_lossy());
            // A package is imported by the name of its folder.
            let package = file
                .parent()
                .and_then(Path::file_name)
                .filter(|_| ["__init__", "index", "init"].contains(&&*stem));
            let module = package.map_or(stem, |folder| folder.to_string_lossy());
            file_names.contains(&*name) || is_script(file) && modules.contains(&*module)
        };
        for (file, hash) in others.extract_if(.., is_loaded) {
            loaded.insert(file.to_string_lossy().replace('\\', "/"), hash);
            unread.extend(is_script(&file).then_some(file));
        }
    }
    loaded
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
}

/// A hash of each such file, by its path from `folder`. `is_built` leaves out the sources of a
/// compiled program.
fn hashes(folder: &Path, is_built: bool, named: &BTreeSet<PathBuf>) -> Vec<(PathBuf, String)> {
    let Ok(folder) = Path::new(".").join(folder).canonicalize() else { return Vec::new() };
    let mut is_of_a_run = BTreeMap::new();
    let mut may_be_read = |path: &PathBuf| {
        let mut inner_folders = path.ancestors().skip(1).filter(|inner| *inner != Path::new(""));
        let is_output = inner_folders.any(|inner| {
            *is_of_a_run.entry(inner.to_owned()).or_insert_with(|| is_run(&folder.join(inner)))
        });
        let is_history =
            has_extension(path, &["csv"]) && path.to_string_lossy().contains("history");
        !(is_output
            || is_history
            || named.contains(&folder.join(path))
            || has_extension(path, &["toml"]) && Config::load(&folder.join(path)).is_ok()
            || path.iter().any(is_hidden)
            || has_extension(path, &UNREAD)
            || is_built && has_extension(path, &COMPILED))
    };
    let paths: BTreeSet<_> = tracked(&folder).into_iter().chain(scripts(&folder)).collect();
    let mut paths: Vec<_> = paths.into_iter().filter(|path| may_be_read(path)).collect();
    paths.sort_by_key(|path| !is_script(path));
    let entry = |path: PathBuf| {
        let file = folder.join(&path);
        let hash =
            format!("{}-{}", hash_file(&file, HASHED_BYTES)?, fs::metadata(&file).ok()?.len());
        Some((path, hash))
    };
    paths.into_iter().take(MOST_FILES).filter_map(entry).collect()
}

/// Whether a file is a compiled program, and no script.
fn is_compiled(program: &Path) -> bool {
    let mut start = [0; 2];
    File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start != *b"#!"
}

/// Empty outside a repository, or without git.
fn tracked(folder: &Path) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z"]).current_dir(folder).stdin(Stdio::null());
    let listing = git.output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing).split_terminator('\0').map(PathBuf::from).collect()
}

/// The nearest first.
fn scripts(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([PathBuf::new()]);
    let mut seen = 0;
    while let Some(inner) = waiting.pop_front().filter(|_| seen < MOST_FILES) {
        let entries = fs::read_dir(folder.join(&inner)).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        seen += entries.len();
        for entry in entries {
            let name = entry.file_name();
            let path = inner.join(&name);
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(is_script(&path).then_some(path));
            } else if !is_hidden(&name)
                && !LIBRARY_FOLDERS.iter().any(|library| name == *library)
                && !is_run(&entry.path())
            {
                waiting.push_back(path);
            }
        }
    }
    found
}

pub fn is_script(file: &Path) -> bool {
    has_extension(file, &SCRIPTS)
}

/// Whether topseed has stored a job's games in a folder.
pub fn is_run(folder: &Path) -> bool {
    RUN_MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
