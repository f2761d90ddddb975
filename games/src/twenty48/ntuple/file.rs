//! The weights file.
//!
//! After a line that names it, it is little-endian words of 32 bits: the format, the board's size,
//! the number of weights, the weights in runs, and a checksum. Most weights are never reached and
//! stay 0, so a run is a count of zeros, a count of other weights, and those weights.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use super::lookup::Weight;
use super::{Network, Size};

const NAME: &[u8; 16] = b"topseed n-tuple\n";
const FORMAT: u32 = 1;
const BOARD_SIZE: u32 = 4;

/// Each step can be undone, so that no change to a single word goes unnoticed.
fn mix(checksum: u32, word: u32) -> u32 {
    (checksum.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1).wrapping_add(1)
}

pub fn write<W: Weight>(weights: &[W], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(NAME)?;
    let mut words = WordWriter { out, checksum: 0 };
    for word in [FORMAT, BOARD_SIZE, weights.len() as u32] {
        words.write(word)?;
    }
    let is_zero = |weight: &&W| weight.get() == 0;
    let mut rest = weights;
    while !rest.is_empty() {
        let zeros = rest.iter().take_while(is_zero).count();
        let others = rest[zeros..].iter().take_while(|weight| !is_zero(weight)).count();
        words.write(zeros as u32)?;
        words.write(others as u32)?;
        for weight in &rest[zeros..zeros + others] {
            words.write(weight.get().cast_unsigned())?;
        }
        rest = &rest[zeros + others..];
    }
    words.write(words.checksum)
}

/// Reads a weights file, or gives the cause and the fix.
pub fn read(mut input: impl Read) -> Result<Network, String> {
    let mut name = Vec::new();
    input.by_ref().take(NAME.len() as u64).read_to_end(&mut name).map_err(unreadable)?;
    if name != NAME {
        return Err("this is not a weights file; `topseed train 2048` makes one".into());
    }
    let mut words = WordReader { input, checksum: 0 };
    let size = read_size(&mut words)?;
    let mut weights = vec![0; size.weights()];
    let mut rest = &mut weights[..];
    while !rest.is_empty() {
        let zeros = words.read()? as usize;
        let length = zeros.saturating_add(words.read()? as usize);
        let run = rest.split_off_mut(..length).filter(|run| !run.is_empty());
        for weight in &mut run.ok_or_else(|| damaged("its weights don't fit"))?[zeros..] {
            *weight = words.read()?.cast_signed();
        }
    }
    let expected = words.checksum;
    if words.read()? != expected {
        return Err(damaged("its checksum is wrong"));
    }
    if words.input.read(&mut [0]).map_err(unreadable)? > 0 {
        return Err(damaged("it goes on after its end"));
    }
    Ok(Network { size, weights })
}

fn read_size(words: &mut WordReader<impl Read>) -> Result<Size, String> {
    let format = words.read()?;
    if format != FORMAT {
        return Err(format!(
            "the weights have format {format}, and this topseed knows format {FORMAT}; upgrade \
             topseed, or train them again"
        ));
    }
    let board = words.read()?;
    let weights = words.read()? as usize;
    let size = [Size::Small, Size::Large].into_iter().find(|size| size.weights() == weights);
    size.filter(|_| board == BOARD_SIZE).ok_or_else(|| {
        format!(
            "the network is of another size ({weights} weights, for a board of size {board}); \
             train it again"
        )
    })
}

fn damaged(cause: &str) -> String {
    format!("the weights file is damaged, as {cause}; copy it again, or train it again")
}

fn unreadable(error: io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof => damaged("it ends too soon"),
        _ => format!("can't read it: {error}; check the path and its permissions"),
    }
}

struct WordWriter<'a> {
    out: &'a mut dyn Write,
    checksum: u32,
}

impl WordWriter<'_> {
    fn write(&mut self, word: u32) -> io::Result<()> {
        self.checksum = mix(self.checksum, word);
        self.out.write_all(&word.to_le_bytes())
    }
}

struct WordReader<R> {
    input: R,
    checksum: u32,
}

impl<R: Read> WordReader<R> {
    #[inline]
    fn read(&mut self) -> Result<u32, String> {
        let mut bytes = [0; 4];
        self.input.read_exact(&mut bytes).map_err(unreadable)?;
        let word = u32::from_le_bytes(bytes);
        self.checksum = mix(self.checksum, word);
        Ok(word)
    }
}

/// A file as it is now: its path, its length and when it was written.
type FileVersion = (PathBuf, u64, Option<SystemTime>);

/// The network in a file. Agents that name one file share it, as in a sweep of depths.
pub fn load(path: &Path) -> Result<Arc<Network>, String> {
    static LOADED: Mutex<Vec<(FileVersion, Weak<Network>)>> = Mutex::new(Vec::new());
    let file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    let path = fs::canonicalize(path).map_err(unreadable)?;
    let version = (path, metadata.len(), metadata.modified().ok());
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    loaded.retain(|(_, network)| network.strong_count() > 0);
    let known = loaded.iter().find(|(known, _)| *known == version);
    if let Some(network) = known.and_then(|(_, network)| network.upgrade()) {
        return Ok(network);
    }
    let network = Arc::new(read(BufReader::with_capacity(1 << 16, file))?);
    loaded.push((version, Arc::downgrade(&network)));
    Ok(network)
}
