//! The file of `--history`: a line for each estimate.
//!
//! Each line stands alone and has its own time, so git can merge two branches' lines in any order.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, bail};
use crate::base::limits::HISTORY_BYTES;
use crate::base::{files, names, text};

const HEADINGS: &str =
    "time,label,agent,game,measure,estimate,low,high,games,against,build,opponents,settings";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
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

impl Entry {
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
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let text = text::read(path, HISTORY_BYTES, "a history")?;
    let mut entries = Vec::new();
    let mut usual = None;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| is_content(line)) {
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
                "{}:{number}: this line doesn't fit the headings; mend or remove it",
                path.display()
            );
        };
        entries.push(entry.map_texts(|text| names::from_cell(text).into()));
    }
    Ok(entries)
}

fn parse(line: &str, separator: u8) -> Option<Entry> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator)
        .from_reader(line.as_bytes());
    let record = reader.records().next()?.ok()?;
    let is_whole = record.len() == HEADINGS.split(',').count();
    record.deserialize(None).ok().filter(|entry| is_whole && Entry::is_sound(entry))
}

/// Finds out before the games, not after them, that a history can't go here.
pub fn prepare(path: &Path) -> Result<()> {
    if path.exists() {
        read(path)?;
    }
    path.parent().map_or(Ok(()), files::create_folder)
}

pub fn append(path: &Path, entries: &[Entry]) -> Result<()> {
    let append = || {
        let mut file = File::options().create(true).read(true).append(true).open(path)?;
        // Some network file systems have no locks, and one write is whole anyway.
        let _ = file.lock();
        let mut before = Vec::new();
        file.read_to_end(&mut before)?;
        let start = match before.last() {
            _ if before.trim_ascii().is_empty() => format!("{HEADINGS}\n"),
            Some(b'\n') => String::new(),
            _ => "\n".into(),
        };
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(start.into_bytes());
        for entry in entries {
            let cell = |text: &str| names::to_cell(&names::one_line(text)).into_owned();
            csv.serialize(entry.clone().map_texts(cell))?;
        }
        file.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
    };
    append().map_err(|error| Error::io("write", path, &error))
}
