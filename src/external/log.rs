//! A program's standard error: a log file of bounded size, and the last lines for error messages.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::base::format::{clip, one_line};
use crate::base::limits::LOG_BYTES;
use crate::base::secrets;
use crate::base::threads::lock;

const NOTICE: &[u8] = b"\n[topseed keeps no more than 10 MB of this log]\n";

/// A file that keeps the first 10 MB written to it. It is made at the first write.
#[derive(Default)]
pub struct Log(Mutex<Destination>);

enum Destination {
    /// A bot starts before its run has a folder.
    Memory(Tail),
    File {
        path: PathBuf,
        size: usize,
    },
}

impl Default for Destination {
    fn default() -> Self {
        Self::Memory(Tail::default())
    }
}

impl Log {
    /// Gives the log its file, which also gets what was written until now.
    pub fn attach(&self, path: PathBuf) {
        let mut destination = lock(&self.0);
        let size = fs::metadata(&path).map_or(0, |file| file.len() as usize);
        if let Destination::Memory(early) =
            std::mem::replace(&mut *destination, Destination::File { path, size })
        {
            destination.write(&early.0);
        }
    }

    /// Leaves the file, and keeps what comes next for another.
    pub fn detach(&self) {
        *lock(&self.0) = Destination::default();
    }

    pub fn write(&self, bytes: &[u8]) {
        lock(&self.0).write(&secrets::scrub_bytes(bytes));
    }
}

impl Destination {
    /// A log is a convenience, so failing to write one never stops a run.
    fn write(&mut self, bytes: &[u8]) {
        const ROOM: usize = LOG_BYTES - NOTICE.len();
        let (path, size) = match self {
            Self::Memory(tail) => return tail.push(bytes),
            Self::File { size, .. } if *size > ROOM || bytes.is_empty() => return,
            Self::File { path, size } => (path, size),
        };
        if *size == 0 {
            let _ = fs::create_dir_all(path.parent().unwrap_or(Path::new(".")));
        }
        let kept = &bytes[..bytes.len().min(ROOM - *size)];
        let notice = if kept.len() < bytes.len() { NOTICE } else { &[] };
        *size += kept.len() + notice.len();
        // Opened for each write, so that a thousand bots don't hold a thousand files open.
        if let Ok(mut file) = File::options().create(true).append(true).open(path) {
            let _ = file.write_all(kept).and_then(|()| file.write_all(notice));
        }
    }
}

/// The end of a stream.
#[derive(Clone, Debug, Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        const KEPT: usize = 1 << 18;
        self.0.extend_from_slice(bytes);
        if self.0.len() > 2 * KEPT {
            self.0.drain(..self.0.len() - KEPT);
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }

    /// The last lines that aren't blank, each short and safe to print.
    fn last_lines(&self, count: usize) -> Vec<String> {
        let text = secrets::scrub(&self.text());
        let lines = text.lines().rev().filter(|line| !line.trim().is_empty());
        let mut lines: Vec<_> = lines.take(count).map(|line| one_line(&clip(line, 200))).collect();
        lines.reverse();
        lines
    }

    /// The last lines of output, to append to a one-line message. Empty if there are none.
    pub fn last_words(&self) -> String {
        self.words_of("last words")
    }

    /// The same, with another heading.
    pub fn words_of(&self, heading: &str) -> String {
        match self.last_lines(4) {
            lines if lines.is_empty() => String::new(),
            lines => format!("; {heading}: {}", lines.join(" | ")),
        }
    }

    /// The last lines, indented below a heading; nothing if there are none.
    pub fn quoted(&self, heading: &str, count: usize) -> String {
        match self.last_lines(count) {
            lines if lines.is_empty() => String::new(),
            lines => format!("\n  {heading}:\n    {}", lines.join("\n    ")),
        }
    }
}
