//! Paths, and writing files so that a crash leaves either the old content or the new.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

/// How the name of a file that is still being written begins.
pub const UNFINISHED_PREFIX: &str = ".topseed-writing-";

/// Creates a folder and those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Error::io("create", path, &error))
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", path, &error))
        }
        _ => Ok(()),
    }
}

/// Replaces `path` atomically with `bytes`.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes.as_ref()))
}

/// Replaces `path` atomically with what `write` writes.
pub fn replace_with(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    stage(path, write)?.finish()
}

/// Writes the file that is to replace `path`.
pub fn stage(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Replacement> {
    let (replacement, file) = Replacement::begin(path)?;
    let mut buffered = BufWriter::with_capacity(1 << 16, file);
    write(&mut buffered)
        .and_then(|()| buffered.into_inner().map_err(io::IntoInnerError::into_error)?.sync_data())
        .map_err(|error| Error::io("write", path, &error))?;
    Ok(replacement)
}

/// A new file beside the one that it is to replace. It is removed unless it is finished.
pub struct Replacement {
    new: tempfile::TempPath,
    path: PathBuf,
}

impl Replacement {
    /// Returns the new file too, which stays open when it takes the old one's place.
    pub fn begin(path: &Path) -> Result<(Self, fs::File)> {
        // A file made by `File::create` has the user's usual permissions; tempfile's own are 0600.
        let (file, new) = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .make_in(path.parent().unwrap_or(Path::new(".")), |new| fs::File::create_new(new))
            .map_err(|error| Error::io("write", path, &error))?
            .into_parts();
        Ok((Self { new, path: path.to_owned() }, file))
    }

    pub fn finish(self) -> Result<()> {
        self.new
            .persist(&self.path)
            .map_err(|failure| Error::io("write", &self.path, &failure.error))
    }
}

/// Whether an open file is still the one at `path`.
pub fn is_at(file: &fs::File, path: &Path) -> bool {
    match (file.metadata(), fs::metadata(path)) {
        (Ok(open), Ok(named)) => identity(&open) == identity(&named),
        (Err(error), _) | (_, Err(error)) => {
            !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle)
        }
    }
}

#[cfg(unix)]
fn identity(file: &fs::Metadata) -> impl PartialEq {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
fn identity(file: &fs::Metadata) -> impl PartialEq {
    (file.created().ok(), file.len())
}

/// The path of `path` relative to the folder `from`; an absolute path if they share only the root.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let real = |path: &Path| fs::canonicalize(Path::new(".").join(path));
    let (Ok(path), Ok(from)) = (real(path), real(from)) else { return path.to_owned() };
    let is_root = |shared: &Path| shared.parent().is_none();
    if path != from && from.ancestors().find(|shared| path.starts_with(shared)).is_none_or(is_root)
    {
        return path;
    }
    pathdiff::diff_paths(&path, from).unwrap_or(path)
}

/// A new folder, which is removed when it is dropped.
pub fn temporary_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|error| Error::io("create", &std::env::temp_dir(), &error))
}
