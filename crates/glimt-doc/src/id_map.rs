//! Maps by id. Ids are given out in order, so a small table of pages finds one with fewer waits for memory than hashing.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::Id;

const PAGE: u64 = 128;
const ABSENT: u32 = u32::MAX;
const EMPTY: [u32; PAGE as usize] = [ABSENT; PAGE as usize];

/// The place of each [`Id`] in some list.
#[derive(Debug, Default)]
pub struct Places {
    numbers: FxHashMap<u64, u32>,
    pages: Vec<[u32; PAGE as usize]>,
    free: Vec<u32>,
}

impl Places {
    /// That of an id.
    #[inline]
    pub fn get(&self, id: Id) -> Option<u32> {
        let place = self.pages[*self.numbers.get(&(id.0 / PAGE))? as usize][(id.0 % PAGE) as usize];
        (place != ABSENT).then_some(place)
    }

    /// Gives an id a place below `u32::MAX`, or none.
    pub fn set(&mut self, id: Id, place: Option<u32>) {
        let number = *self.numbers.entry(id.0 / PAGE).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.pages.push(EMPTY);
                self.pages.len() as u32 - 1
            })
        });
        let page = &mut self.pages[number as usize];
        page[(id.0 % PAGE) as usize] = place.unwrap_or(ABSENT);
        if place.is_none() && *page == EMPTY {
            self.free.extend(self.numbers.remove(&(id.0 / PAGE)));
        }
    }
}

#[derive(Debug)]
pub(crate) struct IdMap<T> {
    places: Places,
    entries: Vec<(Id, T)>,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { places: Places::default(), entries: Vec::new() }
    }
}

impl<T> IdMap<T> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn contains_key(&self, id: &Id) -> bool {
        self.places.get(*id).is_some()
    }

    pub fn get(&self, id: &Id) -> Option<&T> {
        Some(&self.entries[self.places.get(*id)? as usize].1)
    }

    pub fn get_mut(&mut self, id: &Id) -> Option<&mut T> {
        Some(&mut self.entries[self.places.get(*id)? as usize].1)
    }

    pub fn get_or_insert_with(&mut self, id: Id, make: impl FnOnce() -> T) -> &mut T {
        if !self.contains_key(&id) {
            self.places.set(id, Some(self.entries.len() as u32));
            self.entries.push((id, make()));
        }
        &mut self[&id]
    }

    pub fn remove(&mut self, id: &Id) -> Option<T> {
        let place = self.places.get(*id)?;
        self.places.set(self.entries[self.entries.len() - 1].0, Some(place));
        self.places.set(*id, None);
        Some(self.entries.swap_remove(place as usize).1)
    }
}

impl<T> Index<&Id> for IdMap<T> {
    type Output = T;

    fn index(&self, id: &Id) -> &T {
        self.get(id).expect("the id is in the map")
    }
}

impl<T> IndexMut<&Id> for IdMap<T> {
    fn index_mut(&mut self, id: &Id) -> &mut T {
        self.get_mut(id).expect("the id is in the map")
    }
}
