//! A list that may be too long for memory, in another order than its items came in.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::spool::Spool;

/// So many are in memory at once.
const ITEMS_IN_A_PART: usize = 1 << 16;

pub struct Reordered<T> {
    /// Each is a stretch of the new order, unsorted. An item comes after its place.
    parts: Vec<Spool<(usize, T)>>,
}

impl<T: Clone + Serialize + DeserializeOwned> Reordered<T> {
    /// The items at these `indices`, in that order. No index may come twice.
    pub fn new(items: impl Iterator<Item = T>, indices: impl Iterator<Item = usize>) -> Self {
        let mut places = Vec::new();
        for (place, index) in indices.enumerate() {
            places.resize(places.len().max(index + 1), usize::MAX);
            places[index] = place;
        }
        let mut parts = vec![Spool::default(); places.len().div_ceil(ITEMS_IN_A_PART)];
        for (place, item) in places.into_iter().zip(items).filter(|own| own.0 != usize::MAX) {
            parts[place / ITEMS_IN_A_PART].push((place, item));
        }
        Self { parts }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.parts.iter().flat_map(|part| {
            let mut items = vec![None; part.len()];
            part.iter().for_each(|(place, item)| items[place % ITEMS_IN_A_PART] = Some(item));
            items.into_iter().flatten()
        })
    }
}

#[test]
fn the_items_that_were_picked_come_in_their_new_order() {
    let mut indices = Vec::from_iter((0..150_000).filter(|index| index % 3 != 1));
    topseed_games::Rng::new(0).shuffle(&mut indices);
    let list = Reordered::new((0..160_000).map(|index| 7 * index), indices.iter().copied());
    assert!(list.iter().eq(indices.iter().map(|index| 7 * index)));
}
