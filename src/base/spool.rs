//! A list that may be too long for memory. All but its first pages wait in a temporary file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, Weak};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::threads::lock;

const ITEMS_IN_A_PAGE: usize = 128;
const PAGES_IN_MEMORY: usize = 32;

/// Where no temporary file can be written, it stays in memory.
#[derive(Clone)]
pub struct Spool<T> {
    /// All but the last are full.
    pages: Vec<SpoolPage<T>>,
    /// The saved page that was read last, after its number.
    loaded: RefCell<Option<(usize, Vec<T>)>>,
}

#[derive(Clone)]
enum SpoolPage<T> {
    Held(Vec<T>),
    Saved(SavedBytes),
}

impl<T> Default for Spool<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), loaded: RefCell::new(None) }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Spool<T> {
    pub fn push(&mut self, item: T) {
        let is_long = self.pages.len() > PAGES_IN_MEMORY;
        match self.pages.last_mut() {
            Some(SpoolPage::Held(items)) if items.len() < ITEMS_IN_A_PAGE => {
                return items.push(item);
            }
            Some(full) if is_long => full.save(),
            _ => {}
        }
        self.pages.push(SpoolPage::Held(vec![item]));
    }

    pub fn len(&self) -> usize {
        match self.pages.split_last() {
            Some((SpoolPage::Held(last), full)) => full.len() * ITEMS_IN_A_PAGE + last.len(),
            _ => 0,
        }
    }

    /// Quickest near the item that was asked for last.
    pub fn get(&self, index: usize) -> T {
        let (number, place) = (index / ITEMS_IN_A_PAGE, index % ITEMS_IN_A_PAGE);
        if let SpoolPage::Held(items) = &self.pages[number] {
            return items[place].clone();
        }
        let mut loaded = self.loaded.borrow_mut();
        loaded.take_if(|(other, _)| *other != number);
        loaded.get_or_insert_with(|| (number, self.pages[number].items())).1[place].clone()
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.pages.iter().flat_map(SpoolPage::items)
    }
}

impl<T: Clone + Serialize + DeserializeOwned> FromIterator<T> for Spool<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut spool = Self::default();
        items.into_iter().for_each(|item| spool.push(item));
        spool
    }
}

impl<T: Clone + Serialize + DeserializeOwned> SpoolPage<T> {
    fn save(&mut self) {
        if let Self::Held(items) = self
            && let Ok(bytes) = postcard::to_allocvec(items)
            && let Ok(saved) = SavedBytes::write(&bytes)
        {
            *self = Self::Saved(saved);
        }
    }

    fn items(&self) -> Vec<T> {
        match self {
            Self::Held(items) => items.clone(),
            Self::Saved(saved) => {
                let bytes = saved.read().expect("an open temporary file can be read");
                postcard::from_bytes(&bytes).expect("a page reads as it was written")
            }
        }
    }
}

#[derive(Clone)]
struct SavedBytes {
    file: Arc<Mutex<File>>,
    offset: u64,
    length: usize,
}

impl SavedBytes {
    fn write(bytes: &[u8]) -> io::Result<Self> {
        let file = shared_file()?;
        let mut open = lock(&file);
        let offset = open.seek(SeekFrom::End(0))?;
        open.write_all(bytes)?;
        Ok(Self { file: file.clone(), offset, length: bytes.len() })
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (lock(&self.file), vec![0; self.length]);
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

/// All spools share one file, since a suite may have more of them than a process may have open
/// files. It is gone once none has a page in it.
fn shared_file() -> io::Result<Arc<Mutex<File>>> {
    static FILE: Mutex<Weak<Mutex<File>>> = Mutex::new(Weak::new());
    let mut shared = lock(&FILE);
    if let Some(file) = shared.upgrade() {
        return Ok(file);
    }
    let file = Arc::new(Mutex::new(tempfile::tempfile()?));
    *shared = Arc::downgrade(&file);
    Ok(file)
}

#[test]
fn a_long_list_and_its_copy_read_back_whole_with_few_pages_in_memory() {
    let mut list: Spool<_> = (0..10_000_u64).collect();
    let mut copy = list.clone();
    for item in 10_000..20_000 {
        list.push(item);
        copy.push(2 * item);
    }
    assert!(list.iter().eq(0..20_000));
    assert!(copy.iter().eq((0..10_000).chain((20_000..40_000).step_by(2))));
    let places = [19_999, 0, 5_000, 12_345, 5_001];
    assert_eq!((list.len(), places.map(|place| list.get(place) as usize)), (20_000, places));
    let held = list.pages.iter().filter(|page| matches!(page, SpoolPage::Held(_)));
    assert_eq!(held.count(), PAGES_IN_MEMORY + 1);
}
