//! What a file's path says of its games: `logs/{agent}/{task}_{run}/monitor.csv`, or just its name.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use glob::Pattern;

use super::question::{Flag, Question};
use crate::base::error::{Error, Result, bail};

#[derive(Clone, Default)]
pub struct InputFile {
    pub path: PathBuf,
    /// The names in its pattern's braces, each with its text in this path.
    pub fields: Vec<(String, String)>,
    /// The agent, if the file holds one and doesn't name it.
    pub agent: String,
    /// Why that name won't do: other files have it too.
    pub clash: Option<Error>,
}

impl InputFile {
    pub fn new(path: &Path) -> Self {
        let whole = std::path::absolute(path).unwrap_or_default();
        let agent = parts(&whole).into_iter().rev().find(|part| !part.is_empty());
        Self { path: path.into(), agent: agent.unwrap_or_default(), ..Self::default() }
    }

    /// The files that some paths and patterns stand for.
    pub fn all(paths: &[&Path]) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for path in paths {
            match path.to_str().filter(|text| text.contains(['{', '*']) && !path.exists()) {
                Some(pattern) => files.extend(expand(pattern)?),
                None => files.push(Self::new(path)),
            }
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| file.path.canonicalize().ok().is_none_or(|real| seen.insert(real)));
        name_apart(&mut files);
        Ok(files)
    }
}

/// A path's folders, and then the agent in its file's name: `ppo` in `ppo.csv.gz` and
/// `ppo.monitor.csv`, and nothing in `3.monitor.csv`.
fn parts(path: &Path) -> Vec<String> {
    let mut parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy().into_owned()));
    if let Some(file) = parts.last_mut() {
        let name = file.trim_end_matches(".gz");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        *file =
            match stem.strip_suffix("monitor").map(|rest| rest.trim_end_matches(['.', '_', '-'])) {
                Some(rest) if rest.bytes().all(|byte| byte.is_ascii_digit()) => String::new(),
                rest => rest.unwrap_or(stem).into(),
            };
    }
    parts
}

/// Where files of several folders have one name, names them for the part of their paths that
/// differs. If that could be a run or a task, the user is to say so with a pattern.
fn name_apart(files: &mut [InputFile]) {
    let all = Vec::from_iter(files.iter().map(|file| parts(&file.path)));
    let names = BTreeSet::from_iter(files.iter().map(|file| &file.agent));
    if names.len() == BTreeSet::from_iter(&all).len() {
        return;
    }
    let is_even = all.iter().all(|parts| parts.len() == all[0].len());
    let differs = |&at: &usize| is_even && all.iter().any(|parts| parts[at] != all[0][at]);
    let varying = Vec::from_iter((0..all[0].len()).filter(differs));
    let stem = |part: &str| part.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_numbered = |at: usize| all.iter().all(|parts| stem(&parts[at]) == stem(&all[0][at]));
    if let [at] = varying[..]
        && !is_numbered(at)
    {
        files.iter_mut().zip(&all).for_each(|(file, parts)| file.agent.clone_from(&parts[at]));
        return;
    }
    let replaces = Vec::from_iter(files.iter().map(|file| file.path.display().to_string()));
    let mut question = Question::new(
        "files in several folders would be one agent; say what their paths hold, with a pattern \
         such as 'logs/{agent}/{task}_{run}/monitor.csv'",
    );
    let has_run = |at: usize| {
        all.iter().all(|parts| stem(&parts[at]).ends_with('_') && !parts[at].ends_with('_'))
    };
    for agent in varying.iter().copied().map(Some).chain((varying.len() == 1).then_some(None)) {
        let mut pattern =
            Vec::from_iter(files[0].path.iter().map(|part| part.to_string_lossy().into_owned()));
        if let Some(file) = pattern
            .last_mut()
            .filter(|_| files.iter().any(|file| file.path.file_name() != files[0].path.file_name()))
        {
            *file = file.replace(
                |c: char| c.is_ascii_digit() && all[0].last().is_some_and(String::is_empty),
                "*",
            );
        }
        for &at in &varying {
            let role = match () {
                () if Some(at) == agent => "{agent}",
                () if is_numbered(at) => "{run}",
                () if has_run(at) => "{task}_{run}",
                () => "{task}",
            };
            pattern[at] = pattern[at].replacen(&all[0][at], role, 1);
        }
        let pattern = PathBuf::from_iter(pattern).display().to_string();
        let meaning = agent.map_or("they are runs of one agent".into(), |at| {
            format!("`{}` is an agent", all[0][at])
        });
        if expand(&pattern).is_ok_and(|found| found.len() == files.len()) {
            question = question.or(meaning, [Flag::Path { pattern, replaces: replaces.clone() }]);
        }
    }
    let clash = question.or("each file is an agent", [Flag::column("agent", "file")]);
    let clash = clash.error(&replaces[0], |_| None);
    files
        .iter_mut()
        .filter(|file| file.fields.is_empty())
        .for_each(|file| file.clash = Some(clash.clone()));
}

/// A piece of a pattern: plain text, and the name in the braces after it. `*` has an empty name.
type Piece<'a> = (&'a str, Option<&'a str>);

fn expand(pattern: &str) -> Result<Vec<InputFile>> {
    let plain = PathBuf::from_iter(Path::new(pattern.trim_start_matches("./")).components());
    let plain = plain.to_string_lossy().replace('*', "{}");
    let mut pieces: Vec<Piece> = Vec::new();
    for piece in plain.split_inclusive('}') {
        match piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')) {
            Some(("", _)) if !pieces.is_empty() => {
                bail!("{pattern}: nothing tells where one part ends; put text between them")
            }
            Some((text, name)) => pieces.push((text, Some(name))),
            None => pieces.push((piece, None)),
        }
    }
    let wild = pieces.iter().map(|(text, name)| Pattern::escape(text) + name.map_or("", |_| "*"));
    let paths = glob::glob(&String::from_iter(wild)).into_iter().flatten().flatten();
    let mut files = Vec::new();
    for path in paths.filter(|path| !path.is_dir()) {
        let mut file = InputFile::new(&path);
        if capture(&pieces, &path.to_string_lossy(), &mut file.fields) {
            file.fields.retain(|(name, _)| !name.is_empty());
            files.push(file);
        }
    }
    if files.is_empty() {
        bail!("{pattern}: no file has such a path; check it");
    }
    Ok(files)
}

/// Matches a path with a pattern. Earlier names take all that they can, so `{task}_{run}` splits
/// `Ant_v2_1` at its last `_`. A name that comes twice has the same text.
fn capture(pieces: &[Piece], path: &str, fields: &mut Vec<(String, String)>) -> bool {
    let Some((&(text, name), later)) = pieces.split_first() else { return path.is_empty() };
    let Some(path) = path.strip_prefix(text) else { return false };
    let Some(name) = name else { return capture(later, path, fields) };
    let most = path.find(MAIN_SEPARATOR_STR).unwrap_or(path.len());
    let known = fields.iter().find(|field| field.0 == name && !name.is_empty()).cloned();
    let before = fields.len();
    (usize::from(!name.is_empty())..=most).rev().filter(|&end| path.is_char_boundary(end)).any(
        |end| {
            let field = (name.to_owned(), path[..end].to_owned());
            fields.truncate(before);
            fields.extend(known.is_none().then(|| field.clone()));
            known.as_ref().is_none_or(|known| *known == field)
                && capture(later, &path[end..], fields)
        },
    )
}

#[test]
fn an_agent_is_named_for_its_file_unless_that_says_nothing() {
    for path in ["a/ppo.csv.gz", "a/ppo.monitor.csv", "ppo/monitor.csv", "ppo/3.monitor.csv"] {
        assert_eq!(InputFile::new(Path::new(path)).agent, "ppo", "{path}");
    }
}
