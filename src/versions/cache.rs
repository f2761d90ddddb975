//! The folder, outside any repository, in which versions are checked out and built.
//!
//! Beside each entry are three small files. `KEY.use` is locked, shared, by every command that uses
//! the entry, so that it isn't dropped under them. `KEY.fill` is locked by the one that fills it.
//! `KEY.size` exists once it is whole, and is touched at each use.

use std::env;
use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use siphasher::sip128::{Hasher128, SipHasher13};

use crate::base::error::{Error, Result, bail};
use crate::base::files;

const FOLDER_VARIABLE: &str = "TOPSEED_CACHE";
const SIZE_VARIABLE: &str = "TOPSEED_CACHE_MB";
const USUAL_MEGABYTES: u64 = 10_000;
/// The standard mark of a cache folder.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

/// A folder of the cache that is in use.
pub struct CacheEntry {
    pub folder: PathBuf,
    pub lock: File,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let path =
            |name: &str| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let caches = path("XDG_CACHE_HOME").or_else(|| path("LOCALAPPDATA"));
        let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
        let Some(folder) = path(FOLDER_VARIABLE).or(caches.map(|caches| caches.join("topseed")))
        else {
            bail!(
                "there is no home folder to build versions in; name a folder in {FOLDER_VARIABLE}"
            );
        };
        let folder = std::path::absolute(folder.join("versions")).unwrap_or(folder);
        files::create_folder(&folder).map_err(|error| error.at(FOLDER_VARIABLE))?;
        // A trace has real paths. On Windows, which has no traces, those would confuse a shell.
        let folder = folder.canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or(folder);
        // In a working tree, it would otherwise get decoys, and planting those would trip the others.
        let _ = fs::write(folder.join("CACHEDIR.TAG"), CACHE_TAG);
        let megabytes = env::var(SIZE_VARIABLE).map_or(Ok(USUAL_MEGABYTES), |text| text.parse());
        let Ok(megabytes) = megabytes else {
            bail!("{SIZE_VARIABLE} is not a whole number; give the cache's size in MB, as in 2000");
        };
        Ok(Self { folder, most_bytes: megabytes.saturating_mul(1_000_000) })
    }

    /// The entry for this `content`, which may not exist yet.
    pub fn entry(&self, content: impl Hash) -> Result<CacheEntry> {
        let mut hasher = SipHasher13::new();
        content.hash(&mut hasher);
        // It is hidden from what searches a working tree with the cache in it, and would trip decoys.
        let folder = self.folder.join(format!(".{:032x}", hasher.finish128().as_u128()));
        let lock = open_lock(&folder.with_extension("use"))?;
        // Some network file systems have no locks, which is no reason to refuse.
        let _ = lock.lock_shared();
        Ok(CacheEntry { folder, lock })
    }

    /// Drops the entries that were used longest ago, until the rest fit or are in use.
    pub fn trim(&self) {
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let folders = listing.map(|entry| entry.path());
        let folders = folders.filter(|path| path.is_dir() && path.with_extension("use").exists());
        let mut entries: Vec<_> = folders.map(|folder| (last_use(&folder), folder)).collect();
        entries.sort();
        let mut bytes: u64 = entries.iter().filter_map(|(used, _)| Some(used.as_ref()?.1)).sum();
        for (used, folder) in entries {
            // One that was never finished goes in any case.
            if (used.is_none() || bytes > self.most_bytes)
                && let Ok(lock) = open_lock(&folder.with_extension("use"))
                && lock.try_lock().is_ok()
                && last_use(&folder) == used
                && clear(&folder).is_ok()
            {
                bytes -= used.map_or(0, |(_, size)| size);
            }
        }
    }
}

impl CacheEntry {
    /// Whether it is whole. If so, this counts as a use.
    fn touch(&self) -> bool {
        let size = File::options().write(true).open(self.folder.with_extension("size"));
        size.inspect(|file| _ = file.set_modified(SystemTime::now())).is_ok()
            && self.folder.is_dir()
    }

    /// Waits until no other command is filling it, and keeps them out while the result lives.
    pub fn reserve(&self) -> Result<File> {
        let lock = open_lock(&self.folder.with_extension("fill"))?;
        let _ = lock.lock();
        Ok(lock)
    }

    /// Marks it as whole, with its size.
    pub fn seal(&self) -> Result<()> {
        files::replace(&self.folder.with_extension("size"), bytes_in(&self.folder).to_string())
    }

    /// Empties its folder and calls `fill`, unless some command has done so. Says whether it was called.
    pub fn fill_once(&self, fill: impl FnOnce() -> Result<()>) -> Result<bool> {
        let _reserved = self.reserve()?;
        if self.touch() {
            return Ok(false);
        }
        clear(&self.folder)?;
        files::create_folder(&self.folder)?;
        fill().and_then(|()| self.seal()).inspect_err(|_| _ = clear(&self.folder))?;
        Ok(true)
    }
}

fn open_lock(path: &Path) -> Result<File> {
    let lock = File::options().read(true).write(true).create(true).truncate(false).open(path);
    lock.map_err(|error| Error::io("write", path, &error).at(FOLDER_VARIABLE))
}

/// When a whole entry was last used, and its size.
fn last_use(folder: &Path) -> Option<(SystemTime, u64)> {
    let path = folder.with_extension("size");
    let bytes = fs::read_to_string(&path).ok()?.parse().ok()?;
    Some((path.metadata().ok()?.modified().ok()?, bytes))
}

fn clear(folder: &Path) -> Result<()> {
    files::remove(&folder.with_extension("size"))?;
    match fs::remove_dir_all(folder) {
        Err(error) if folder.exists() => Err(Error::io("remove", folder, &error)),
        _ => Ok(()),
    }
}

/// Links are not followed.
fn bytes_in(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let bytes = entries.filter_map(|entry| {
        let about = entry.metadata().ok()?;
        Some(if about.is_dir() { bytes_in(&entry.path()) } else { about.len() })
    });
    bytes.sum()
}
