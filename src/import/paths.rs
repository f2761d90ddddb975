//! What a file's path says of its games: `logs/{agent}/{task}_{run}/monitor.csv`, or just its name.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

use glob::Pattern;

use super::{Answer, Question};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::MEGABYTE;
use crate::base::text;

/// A pipe of this size is kept, to be read again.
const PIPE_BYTES: usize = 16 * MEGABYTE;

#[derive(Clone, Default)]
pub struct InputFile {
    pub path: PathBuf,
    /// The names in its pattern's braces, each with its text in this path.
    pub fields: Vec<(String, String)>,
    /// The agent, if the file holds one and doesn't name it.
    pub agent: String,
    /// Why that name won't do: other files have it too.
    pub clash: Option<Arc<Question>>,
    /// What has been taken from a pipe, and the rest of it if there is more.
    pub content: Option<Arc<[u8]>>,
    pub rest: Option<Arc<File>>,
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
        for file in files.iter_mut().filter(|file| !file.path.is_file()) {
            let (pipe, mut content) = (text::open(&file.path)?, Vec::new());
            let read = (&pipe).take(PIPE_BYTES as u64).read_to_end(&mut content);
            let length = read.map_err(|error| Error::io("read", &file.path, &error))?;
            file.rest = (length == PIPE_BYTES).then(|| pipe.into());
            file.content = Some(content.into());
        }
        name_apart(&mut files);
        Ok(files)
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn text(&self) -> Result<Box<dyn Read + '_>> {
        match (self.content.as_ref().map(Cursor::new), self.rest.as_deref()) {
            (Some(content), Some(rest)) => text::decode(&self.path, content.chain(rest)),
            (Some(content), None) => text::decode(&self.path, content),
            (None, _) => text::decode(&self.path, text::open(&self.path)?),
        }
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
/// differs. If that could be a run or a task, the user is to say so.
fn name_apart(files: &mut [InputFile]) {
    let all = Vec::from_iter(files.iter().map(|file| parts(&file.path)));
    let names = BTreeSet::from_iter(files.iter().map(|file| &file.agent));
    if names.len() == BTreeSet::from_iter(&all).len() {
        return;
    }
    let is_even = all.iter().all(|parts| parts.len() == all[0].len());
    let differs = |&at: &usize| is_even && all.iter().any(|parts| parts[at] != all[0][at]);
    let varying = Vec::from_iter((0..all[0].len()).filter(differs));
    let stem = |part: &str| part.trim_end_matches(char::is_numeric).to_owned();
    let is_numbered = |at: usize| all.iter().all(|parts| stem(&parts[at]) == stem(&all[0][at]));
    if varying.len() == 1 && !is_numbered(varying[0]) {
        files.iter_mut().zip(&all).for_each(|(file, parts)| file.agent = parts[varying[0]].clone());
        return;
    }
    let mut question = Question::new("files in several folders would be one agent");
    // `usize::MAX` leaves the agent to the part that all share.
    for agent in varying.iter().copied().chain([usize::MAX]) {
        let role = |at: usize| match () {
            () if at == agent => "{agent}",
            () if is_numbered(at) => "{run}",
            () if all.iter().all(|parts| stem(&parts[at]).ends_with('_')) => "{task}_{run}",
            () => "{task}",
        };
        let part = |(at, part): (usize, &OsStr)| match part.to_string_lossy() {
            part if varying.contains(&at) => part.replacen(&all[0][at], role(at), 1),
            part if all[0][at].is_empty() => format!("*{}", part.trim_matches(char::is_numeric)),
            part => part.into(),
        };
        let pattern = PathBuf::from_iter(files[0].path.iter().enumerate().map(part));
        let name = all[0].get(agent).or((varying.len() == 1).then_some(&files[0].agent));
        let answer = |name| Answer::new("", pattern.display(), format!("`{name}` is an agent"));
        question.answers.extend(name.map(answer));
    }
    let clash = Arc::new(question.or([Answer::column("agent", "file")]));
    files.iter_mut().for_each(|file| file.clash = file.fields.is_empty().then(|| clash.clone()));
}

/// A piece of a pattern: plain text, and the name in the braces after it. `*` has an empty name.
type PatternPart<'a> = (&'a str, Option<&'a str>);

fn expand(pattern: &str) -> Result<Vec<InputFile>> {
    let plain = PathBuf::from_iter(Path::new(pattern.trim_start_matches("./")).components());
    let plain = plain.to_string_lossy().replace('*', "{}");
    let mut pieces: Vec<PatternPart> = Vec::new();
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
fn capture(pieces: &[PatternPart], path: &str, fields: &mut Vec<(String, String)>) -> bool {
    let Some((&(text, name), later)) = pieces.split_first() else { return path.is_empty() };
    let Some(path) = path.strip_prefix(text) else { return false };
    let Some(name) = name else { return capture(later, path, fields) };
    let most = path.find(MAIN_SEPARATOR_STR).unwrap_or(path.len());
    let known = fields.iter().find(|field| field.0 == name && !name.is_empty()).cloned();
    let before = fields.len();
    let ends = (usize::from(!name.is_empty())..=most).rev();
    ends.filter(|&end| path.is_char_boundary(end)).any(|end| {
        let field = (name.to_owned(), path[..end].to_owned());
        fields.truncate(before);
        fields.extend(known.is_none().then(|| field.clone()));
        known.as_ref().is_none_or(|known| *known == field) && capture(later, &path[end..], fields)
    })
}
