//! The file of `--history`: a line for each estimate.
//!
//! Each line stands alone and has its own time, so git can merge two branches' lines in any order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, bail};
use crate::base::format::one_line;
use crate::base::limits::{ESTIMATES_IN_A_HISTORY, HISTORY_BYTES};
use crate::base::spreadsheet::{from_cell, to_cell};
use crate::base::{files, text};

const HEADINGS: &str =
    "time,label,agent,game,measure,estimate,low,high,games,against,build,opponents,settings";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryEntry {
    /// In UTC, as RFC 3339 writes it.
    pub time: String,
    pub label: String,
    pub agent: String,
    pub game: String,
    pub measure: Quantity,
    pub estimate: f64,
    /// A bound has only one end.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub games: u64,
    /// The opponents' names.
    pub against: String,
    /// Hashes of the agent, of its opponents and of the rules of the match.
    pub build: String,
    pub opponents: String,
    pub settings: String,
}

/// What an estimate is of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    #[default]
    Elo,
    Score,
    Cost,
    /// A check's candidate minus its baseline.
    EloGap,
    ScoreGap,
    CostGap,
}

impl Quantity {
    /// 1 where more is better, and else -1.
    pub fn sign(self) -> f64 {
        if matches!(self, Self::Cost | Self::CostGap) { -1.0 } else { 1.0 }
    }

    pub fn is_gap(self) -> bool {
        self >= Self::EloGap
    }
}

impl HistoryEntry {
    fn map_texts(mut self, change: impl Fn(&str) -> String) -> Self {
        for text in [&mut self.label, &mut self.agent, &mut self.game, &mut self.against] {
            *text = change(text);
        }
        self
    }

    pub fn is_sound(&self) -> bool {
        [self.low, Some(self.estimate), self.high].into_iter().flatten().all(f64::is_finite)
            && self.low.zip(self.high).is_none_or(|(low, high)| low <= high)
            && humantime::parse_rfc3339_weak(&self.time).is_ok()
    }
}

/// Whether a file starts as a history does. A pipe is left unread.
pub fn is_history(path: &Path) -> bool {
    let file = path.is_file().then(|| text::decode(path, text::open(path)?));
    let Some(Ok(file)) = file else { return false };
    let mut lines = BufReader::new(file.take(1024)).lines().map_while(Result::ok);
    lines.find(|line| is_content(line)).is_some_and(|line| separator(&line).is_some())
}

/// The separator of a line, if it is the headings. A spreadsheet may have saved the file.
fn separator(line: &str) -> Option<u8> {
    let line = line.replace(['"', ' '], "");
    b",;\t".iter().copied().find(|&byte| line.split(char::from(byte)).eq(HEADINGS.split(',')))
}

/// Both sides of a conflict in git hold good lines, so its markers are passed over.
fn is_content(line: &str) -> bool {
    let markers = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    !line.trim().is_empty() && !markers.iter().any(|marker| line.starts_with(marker))
}

/// The entries of a history, in the order of the file.
pub fn read(path: &Path) -> Result<Vec<HistoryEntry>> {
    let text = text::read(path, HISTORY_BYTES, "a history")?;
    let mut entries = Vec::new();
    let mut usual = None;
    let lines = text[..text.len() - torn_end(&text).len()].lines();
    for (number, line) in (1..).zip(lines).filter(|(_, line)| is_content(line)) {
        if let Some(separator) = separator(line) {
            usual = Some(separator);
            continue;
        }
        let Some(usual) = usual else {
            bail!(
                "{}: this is not a history that topseed wrote; name another file",
                path.display()
            );
        };
        let Some(entry) = parse(line, usual).or_else(|| parse(line, b',')) else {
            bail!(
                "{}:{number}: this line doesn't fit the headings; fix or remove it",
                path.display()
            );
        };
        if entries.len() == ESTIMATES_IN_A_HISTORY {
            bail!(
                "{}:{number}: the history is past the limit of 150,000 lines; remove its oldest",
                path.display()
            );
        }
        entries.push(entry.map_texts(|text| from_cell(text).into()));
    }
    Ok(entries)
}

fn parse(line: &str, separator: u8) -> Option<HistoryEntry> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator)
        .from_reader(line.as_bytes());
    let record = reader.records().next()?.ok()?;
    let is_whole = record.len() == HEADINGS.split(',').count();
    record.deserialize(None).ok().filter(|entry| is_whole && HistoryEntry::is_sound(entry))
}

/// The last line, if a kill or a full disk cut it short.
fn torn_end(text: &str) -> &str {
    let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_torn = match before.lines().find_map(separator) {
        None => HEADINGS.starts_with(last),
        Some(usual) => {
            last.starts_with(|first: char| first.is_ascii_digit())
                && parse(last, usual).or_else(|| parse(last, b',')).is_none()
        }
    };
    if is_torn { last } else { "" }
}

/// Fails before any game is played if a history can't be written here.
pub fn prepare(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), files::create_folder)?;
    if !path.exists() {
        return files::Replacement::begin(path).map(drop);
    }
    read(path)?;
    File::options()
        .append(true)
        .open(path)
        .map(drop)
        .map_err(|error| Error::io("write", path, &error))
}

pub fn append(path: &Path, entries: &[HistoryEntry]) -> Result<()> {
    let failed = |error| Error::io("write", path, &error);
    let mut file = open_locked(path).map_err(failed)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(failed)?;
    let text = io::read_to_string(text::decode(path, &bytes[..])?).map_err(failed)?;
    let torn = torn_end(&text);
    let kept = &text[..text.len() - torn.len()];
    let added = lines_after(kept, entries).map_err(failed)?;
    if str::from_utf8(&bytes).is_ok() && !bytes.contains(&0) {
        let length = (bytes.len() - torn.len()) as u64;
        let mut add = || {
            if !torn.is_empty() {
                file.set_len(length)?;
            }
            file.seek(SeekFrom::End(0))?;
            file.write_all(&added)
        };
        return add().inspect_err(|_| drop(file.set_len(length))).map_err(failed);
    }
    // Lines can't be added to another encoding, so the file becomes UTF-8. A gzipped one stays so.
    let whole = [kept.as_bytes(), &added].concat();
    files::replace_with(&path.canonicalize().map_err(failed)?, |out| {
        if !bytes.starts_with(&[0x1f, 0x8b]) {
            return out.write_all(&whole);
        }
        let mut gzip = flate2::write::GzEncoder::new(out, flate2::Compression::default());
        gzip.write_all(&whole).and_then(|()| gzip.finish()).map(drop)
    })
}

fn open_locked(path: &Path) -> io::Result<File> {
    loop {
        let file =
            File::options().create(true).truncate(false).read(true).write(true).open(path)?;
        // Some network file systems have no locks. Whoever held it may have replaced the file.
        if file.lock().is_err() || files::is_at(&file, path) {
            return Ok(file);
        }
    }
}

/// What adds these entries to a history's text.
fn lines_after(text: &str, entries: &[HistoryEntry]) -> io::Result<Vec<u8>> {
    let start = match text.ends_with('\n') {
        _ if text.trim().is_empty() => format!("{HEADINGS}\n"),
        true => String::new(),
        false => "\n".into(),
    };
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(start.into_bytes());
    for entry in entries {
        let cell = |text: &str| to_cell(&one_line(text)).into_owned();
        csv.serialize(entry.clone().map_texts(cell))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}
