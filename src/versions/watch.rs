//! Seeing which files are opened in some folders, by any process. Only Linux shows that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use self::events::Events;
use crate::base::threads::lock;

/// The system keeps only so many events, so they are also taken while nobody asks.
const TAKE_EVERY: Duration = Duration::from_millis(20);

pub struct Watch(Arc<Mutex<Seen>>);

/// A moment, as the number of events before it. The default is the start of the watch.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Moment(u64);

struct Seen {
    events: Events,
    now: Moment,
    /// When each file was last opened, and how often in all.
    files: BTreeMap<PathBuf, (Moment, u64)>,
    read: BTreeSet<PathBuf>,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
enum FileEvent {
    Opened,
    /// It was closed by a process that had it open only for reading.
    Read,
}

impl Watch {
    /// None where the system has no watch to give.
    pub fn new() -> Option<Self> {
        let (now, files, read) = Default::default();
        let seen = Arc::new(Mutex::new(Seen { events: Events::new()?, now, files, read }));
        let weak = Arc::downgrade(&seen);
        let keep_up = move || {
            while weak.upgrade().map(|seen| lock(&seen).update()).is_some() {
                thread::sleep(TAKE_EVERY);
            }
        };
        thread::Builder::new().spawn(keep_up).ok().map(|_| Self(seen))
    }

    /// Watches the files that are directly in a folder. Says whether it can.
    pub fn add(&self, folder: &Path) -> bool {
        let events = &mut lock(&self.0).events;
        events.add(&folder.join("__pycache__"));
        events.add(folder)
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        let mut seen = lock(&self.0);
        seen.update();
        seen
    }

    pub fn now(&self) -> Moment {
        self.seen().now
    }

    pub fn was_opened(&self, file: &Path, after: Moment) -> bool {
        self.seen().files.get(file).is_some_and(|&(last, _)| last > after)
    }

    /// Whether some process has opened a file just to read it.
    pub fn was_read(&self, file: &Path) -> bool {
        self.seen().read.contains(file)
    }

    /// The files below `root` that were opened after a moment, by their paths from there.
    pub fn opened(&self, root: &Path, after: Moment) -> Vec<PathBuf> {
        let seen = self.seen();
        let files = seen.files.iter().take_while(|_| seen.now > after);
        let recent = files.filter(|(_, (last, _))| *last > after);
        recent.filter_map(|(file, _)| Some(file.strip_prefix(root).ok()?.into())).collect()
    }

    /// How often each of some files below `root` is opened during `action`.
    pub fn count(&self, root: &Path, files: &[PathBuf], action: impl FnOnce()) -> Vec<u64> {
        let counts = || {
            let seen = self.seen();
            let count = |file| seen.files.get(&root.join(file)).map_or(0, |&(_, count)| count);
            Vec::from_iter(files.iter().map(count))
        };
        let before = counts();
        action();
        counts().into_iter().zip(before).map(|(after, before)| after - before).collect()
    }
}

impl Seen {
    fn update(&mut self) {
        for (file, event) in self.events.take() {
            match event {
                FileEvent::Opened => {
                    self.now.0 += 1;
                    let (last, count) = self.files.entry(source_of(file)).or_default();
                    (*last, *count) = (self.now, *count + 1);
                }
                FileEvent::Read => _ = self.read.insert(file),
            }
        }
    }
}

/// Python reads `__pycache__/bot.cpython-312.pyc` in place of `bot.py`.
fn source_of(file: PathBuf) -> PathBuf {
    match file.parent().filter(|folder| folder.ends_with("__pycache__")).zip(file.file_prefix()) {
        Some((cache, module)) => cache.with_file_name(module).with_extension("py"),
        None => file,
    }
}

#[cfg(target_os = "linux")]
mod events {
    use std::collections::BTreeMap;
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use super::FileEvent;

    pub struct Events {
        queue: OwnedFd,
        folders: BTreeMap<i32, PathBuf>,
    }

    impl Events {
        pub fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { queue, folders: BTreeMap::new() })
        }

        pub fn add(&mut self, folder: &Path) -> bool {
            // Two opens in a row would merge into one event without the close between them.
            let flags = WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
            let watch = inotify::add_watch(&self.queue, folder, flags);
            watch.map(|watch| _ = self.folders.entry(watch).or_insert(folder.into())).is_ok()
        }

        /// What has happened to files since the last call.
        pub(super) fn take(&mut self) -> Vec<(PathBuf, FileEvent)> {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            let mut files = Vec::new();
            while let Ok(event) = reader.next() {
                let kind = match event.events() {
                    ReadFlags::OPEN => FileEvent::Opened,
                    ReadFlags::CLOSE_NOWRITE => FileEvent::Read,
                    _ => continue,
                };
                if let Some(folder) = self.folders.get(&event.wd())
                    && let Some(name) = event.file_name()
                {
                    files.push((folder.join(OsStr::from_bytes(name.to_bytes())), kind));
                }
            }
            files
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod events {
    use std::path::{Path, PathBuf};

    pub struct Events;

    impl Events {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn add(&mut self, _folder: &Path) -> bool {
            false
        }

        pub(super) fn take(&mut self) -> Vec<(PathBuf, super::FileEvent)> {
            Vec::new()
        }
    }
}
