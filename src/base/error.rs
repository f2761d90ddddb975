//! The one error type: a message for a person, with the place, the cause and the fix.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::path::Path;

/// Why a job could not be done. The command line prints it and exits with code 2.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// Puts a place, such as `league.toml:12` or `--agent`, before the message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    /// A failure to `verb` (read, write, create) a file or folder.
    pub(crate) fn io(verb: &str, path: &Path, error: &io::Error) -> Self {
        let fix = match error.kind() {
            ErrorKind::NotFound => "check the path",
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "change its permissions, or use another path"
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "free some space"
            }
            ErrorKind::IsADirectory => "name a file, not a folder",
            ErrorKind::NotADirectory | ErrorKind::AlreadyExists => {
                "a file is in the way, so use another path"
            }
            _ => super::open_files::remedy(error).unwrap_or("check the path and the disk"),
        };
        Self(format!("{}: can't {verb} it: {error}; {fix}", path.display()))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` and tests print a returned error with `Debug`, where quotes and escapes would hide it.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::base::error::Error::new(format!($($message)+))) };
}
pub(crate) use bail;
