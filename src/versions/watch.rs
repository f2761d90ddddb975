//! Seeing which files are opened in some folders, by any process. Only Linux shows that.

use std::collections::BTreeMap;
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
}

impl Watch {
    /// None where the system has no watch to give.
    pub fn new() -> Option<Self> {
        let seen = Seen { events: Events::new()?, now: Moment(0), files: BTreeMap::new() };
        let seen = Arc::new(Mutex::new(seen));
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
        for file in self.events.take() {
            self.now.0 += 1;
            let (last, count) = self.files.entry(source_of(file)).or_default();
            (*last, *count) = (self.now, *count + 1);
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

        /// The files that were opened since the last call.
        pub fn take(&mut self) -> Vec<PathBuf> {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            let mut files = Vec::new();
            while let Ok(event) = reader.next() {
                if event.events() == ReadFlags::OPEN
                    && let Some(folder) = self.folders.get(&event.wd())
                    && let Some(name) = event.file_name()
                {
                    files.push(folder.join(OsStr::from_bytes(name.to_bytes())));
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

        pub fn take(&mut self) -> Vec<PathBuf> {
            Vec::new()
        }
    }
}
