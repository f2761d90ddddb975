//! The files that a version's command and code name. Where nothing is traced, it may use any of them.

use std::collections::BTreeSet;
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

#[derive(Default)]
pub struct Mentions {
    /// With `/` in place of `\`.
    texts: Vec<String>,
    /// File names, and their parts between dots.
    words: BTreeSet<String>,
}

impl Mentions {
    /// Reads the command and the build, then each committed file or folder that they name, and so on.
    pub fn of(agent: &Entrant, changes: &Changes, is_of_game: GameFiles) -> Self {
        let (checkout, mut mentions) = (&changes.checkout, Self::default());
        let version = agent.version.clone().unwrap_or_default();
        let is_built = !version.build.is_empty() || version.cargo.is_some();
        agent.words().iter().chain(&version.build).for_each(|text| mentions.add(text));
        let files = changes.committed().iter().filter(|file| !is_document(file));
        let mut unread =
            Vec::from_iter(files.filter(|it| size(&checkout.root.join(it)) < MOST_BYTES));
        loop {
            let is_reached = |file: &mut &PathBuf| {
                let is_recipe = RECIPES.iter().any(|name| file.ends_with(name));
                let names = [file.file_stem(), file.parent().and_then(Path::file_name)];
                names.iter().flatten().any(|name| mentions.words.contains(&*name.to_string_lossy()))
                    || is_built && (is_recipe || is_compiled(&checkout.root.join(&file)))
            };
            let reached = Vec::from_iter(unread.extract_if(.., is_reached));
            if reached.is_empty() {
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
        let names = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        self.words.extend(names.flat_map(|name| name.split('.').chain([name])).map(String::from));
        self.texts.push(text.replace(r"\\", "/").replace('\\', "/"));
    }

    /// Whether a file is named, or a folder and a file in it. Without an extension, a file's name is
    /// just a word.
    pub fn names(&self, path: &Path) -> bool {
        let has = |name: &Path| self.words.contains(&*name.to_string_lossy());
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        has(&name) && names_in(path).chain([name]).any(|it| it.extension().is_some() && has(&it))
    }

    /// The changed files that are at or under a path into the working tree.
    pub fn changed_files(&self, changes: &Changes) -> Vec<PathBuf> {
        let tree = &changes.checkout.working_tree;
        let from_home = std::env::home_dir().and_then(|home| tree.strip_prefix(home).ok());
        let homes = ["~", "HOME", "HOME}", "USERPROFILE%"].map(Path::new);
        let spellings = from_home.iter().flat_map(|way| homes.map(|home| home.join(way)));
        let mut named = Vec::new();
        for spelling in spellings.chain([tree.clone()]) {
            let spelling = spelling.to_string_lossy().replace('\\', "/");
            let rests = self.texts.iter().flat_map(|text| text.split(&spelling).skip(1));
            let words =
                rests.filter_map(|it| it.split([' ', '\r', '\n', '"', '\'', ';', ':', ')']).next());
            let inner = words.filter(|word| word.is_empty() || word.starts_with('/'));
            // What follows a variable or a wildcard is unknown, so its whole folder counts.
            named.extend(inner.map(|word| {
                let parts = word.split('/').take_while(|part| !part.contains(['$', '*', '{', '%']));
                PathBuf::from_iter(parts)
            }));
        }
        changes.all().filter(|file| named.iter().any(|it| file.starts_with(it))).cloned().collect()
    }
}
