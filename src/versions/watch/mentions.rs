//! The files that a version's command and code name. Where nothing is traced, it may use any of them.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use super::GameFiles;
use super::changes::{Changes, is_document, size};
use super::decoys::names_in;
use super::programs::is_compiled;
use crate::config::Entrant;

/// A longer file is taken for data.
const MOST_BYTES: u64 = 1 << 20;
/// Files that a build reads without naming them.
const RECIPES: [&str; 4] = ["Makefile", "makefile", "CMakeLists.txt", "Cargo.toml"];

/// How code asks for the home folder.
const HOME_WORDS: [&str; 6] =
    ["HOME", "homedir", "expanduser", "Path.home", "pathlib.Path.home", "user.home"];

#[derive(Default)]
pub struct Mentions {
    /// The spellings of the working tree, and the paths from there that follow them.
    trees: Vec<String>,
    paths: Vec<PathBuf>,
    /// Other file names, and their parts between dots.
    words: BTreeSet<String>,
}

impl Mentions {
    /// Reads the command and the build, then each committed file or folder that they name, and so on.
    pub fn of(agent: &Entrant, changes: &Changes, is_of_game: GameFiles) -> Self {
        let checkout = &changes.checkout;
        let mut mentions = Self { trees: spellings(&checkout.working_tree), ..Self::default() };
        let version = agent.version.clone().unwrap_or_default();
        agent.words().iter().chain(&version.build).for_each(|text| mentions.add(text));
        let files = changes.committed().iter().filter(|file| !is_document(file));
        let mut unread =
            Vec::from_iter(files.filter(|it| size(&checkout.root.join(it)) < MOST_BYTES));
        loop {
            let is_reached = |file: &mut &PathBuf| {
                let is_recipe = RECIPES.iter().any(|name| file.ends_with(name));
                let names = [file.file_stem(), file.parent().and_then(Path::file_name)];
                names.iter().flatten().any(|name| mentions.words.contains(&*name.to_string_lossy()))
                    || version.needs_build()
                        && (is_recipe || is_compiled(&checkout.root.join(&file)))
            };
            let reached = Vec::from_iter(unread.extract_if(.., is_reached));
            if reached.is_empty() {
                mentions.add_paths_from_parts(&checkout.working_tree);
                return mentions;
            }
            for file in
                reached.into_iter().filter(|it| !is_of_game(&checkout.working_tree.join(it)))
            {
                mentions.add(&fs::read_to_string(checkout.root.join(file)).unwrap_or_default());
            }
        }
    }

    fn add(&mut self, text: &str) {
        let text = text.replace(r"\\", "/").replace('\\', "/");
        let is_comment =
            |line: &&str| ["# ", "//"].iter().any(|it| line.trim_start().starts_with(it));
        let lines = text.lines().filter(|line| !is_comment(line));
        for line in lines {
            let mut line = line.to_owned();
            while let Some(path) = self.trees.iter().find_map(|tree| path_under(tree, &mut line)) {
                self.paths.push(path);
            }
            let names = line.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
            self.words.extend(names.flat_map(|it| it.split('.').chain([it])).map(String::from));
        }
    }

    /// Code may also reach the working tree through a variable, or join its path from the home folder.
    fn add_paths_from_parts(&mut self, tree: &Path) {
        let has = |word: &OsStr| self.words.contains(&*word.to_string_lossy());
        // Those four lead to the checkout once the version runs.
        let is_inherited = |name: &OsString| {
            !["PWD", "PATH", "PYTHONPATH", "CARGO_TARGET_DIR"].iter().any(|it| name == it)
        };
        let variables = std::env::vars_os().filter(|(name, _)| is_inherited(name) && has(name));
        let ways = variables
            .filter_map(|(_, value)| Some(Path::new(&value).strip_prefix(tree).ok()?.into()));
        let ways = Vec::<PathBuf>::from_iter(ways);
        let has_home = HOME_WORDS.iter().any(|it| has(it.as_ref()));
        let way = from_home(tree).filter(|way| has_home && way.iter().all(has));
        let is_joined = way.is_some() && self.paths.is_empty();
        self.paths.extend(ways.into_iter().chain(is_joined.then(PathBuf::new)));
    }

    /// Whether a file is named, or a folder and a file in it. A name may be put together, as in
    /// `net_{size}.bin` or `nets/*.bin`. Without an extension, it is just a word.
    pub fn names(&self, path: &Path) -> bool {
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_string();
        let has = |word: &str| self.words.contains(word);
        let has_extension_of = |name: &str| name.rfind('.').is_some_and(|dot| has(&name[dot..]));
        let is_named = |name: &str| {
            let mut starts = name.match_indices(['_', '-']).map(|(at, _)| &name[..=at]);
            name.rfind('.') > Some(0) && has(name) || has_extension_of(name) && starts.any(has)
        };
        let mut inner = names_in(path).map(|file| name_of(&file));
        is_named(&name_of(path))
            || has(&name_of(path)) && inner.any(|name| is_named(&name) || has_extension_of(&name))
    }

    /// The changed files that are at or under a path into the working tree.
    pub fn changed_files(&self, changes: &Changes) -> Vec<PathBuf> {
        let is_named = |file: &&PathBuf| self.paths.iter().any(|path| file.starts_with(path));
        changes.all().filter(is_named).cloned().collect()
    }
}

fn from_home(folder: &Path) -> Option<&Path> {
    folder.strip_prefix(std::env::home_dir()?).ok()
}

/// The ways in which code may spell a folder, with `/` between its parts.
fn spellings(folder: &Path) -> Vec<String> {
    let homes = ["~", "HOME", "HOME}", "USERPROFILE%"].map(Path::new);
    let paths = from_home(folder).into_iter().flat_map(|way| homes.map(|home| home.join(way)));
    paths.chain([folder.into()]).map(|path| path.to_string_lossy().replace('\\', "/")).collect()
}

/// Cuts a path into a folder out of a line, and returns the way from that folder.
fn path_under(folder: &str, line: &mut String) -> Option<PathBuf> {
    let (start, way) = line.match_indices(folder).find_map(|(start, _)| {
        let way = line[start + folder.len()..].split([' ', '"', '\'', ';', ':', ')']).next()?;
        (way.is_empty() || way.starts_with('/')).then(|| (start, way.to_owned()))
    })?;
    line.replace_range(start..start + folder.len() + way.len(), "");
    // What follows a variable or a wildcard is unknown, so its whole folder counts.
    Some(way.split('/').take_while(|part| !part.contains(['$', '*', '{', '%'])).collect())
}
