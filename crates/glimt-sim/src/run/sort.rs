//! Orders sprites from back to front, and along their ribbons. Neither depends on where a particle is stored, since that
//! changes as others die.

use std::ops::Range;

use glam::Vec3;

use super::sprites::Sprites;
use crate::lower::draw::COMMON_COLUMNS;

/// Tells the particles of a group apart, in the order of their instances and births.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Who {
    pub row: u32,
    /// It falls with age.
    pub youth: u32,
    pub id: u32,
}

#[derive(Debug, Default)]
pub(super) struct Ordering {
    /// That of all layers so far.
    pub order: Vec<[u32; 2]>,
    /// The group, who it is and the sprite, for each of the open layer.
    members: Vec<(u32, Who, u32)>,
    /// A key in the high half and a member in the low.
    entries: Vec<u64>,
    spare: Vec<u64>,
    chain: Vec<(Who, u32)>,
    /// How many sprites there may come to be.
    room: usize,
}

/// A key that rises as the depth falls.
fn key(depth: f32) -> u32 {
    let bits = (depth + 0.0).to_bits();
    bits ^ (!((bits as i32 >> 31) as u32) >> 1)
}

fn make_room<T>(list: &mut Vec<T>, room: usize) {
    list.reserve(room.saturating_sub(list.len()));
}

impl Ordering {
    pub fn clear(&mut self) {
        self.order.clear();
        self.room = 0;
    }

    pub fn add(
        &mut self,
        (group, sprites): (usize, &Sprites),
        whose: impl Iterator<Item = Who>,
        forward: Vec3,
        room: usize,
    ) {
        self.room += room;
        make_room(&mut self.order, self.room);
        make_room(&mut self.members, self.room);
        make_room(&mut self.entries, self.room);
        make_room(&mut self.spare, self.room);
        let [x, y, z] = [0, 1, 2].map(|axis| bytemuck::cast_slice::<_, f32>(sprites.column(axis)));
        let depths = x.iter().zip(y).zip(z).map(|((x, y), z)| x * forward.x + y * forward.y + z * forward.z);
        let numbered = depths.zip(self.members.len() as u64..);
        self.entries.extend(numbered.map(|(depth, member)| u64::from(key(depth)) << 32 | member));
        whose.enumerate().for_each(|(index, who)| self.members.push((group as u32, who, index as u32)));
    }

    /// Sorts what has been added since the last time, and returns where that is in the order.
    pub fn finish_layer(&mut self) -> Range<usize> {
        let (start, member) = (self.order.len(), |entry: &u64| self.members[*entry as u32 as usize]);
        glimt_spatial::sort_by_high_half(&mut self.entries, &mut self.spare);
        for ties in self.entries.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|ties| ties.len() > 1) {
            ties.sort_unstable_by_key(member);
        }
        self.order.extend(self.entries.iter().map(member).map(|(group, _, sprite)| [group, sprite]));
        self.entries.clear();
        self.members.clear();
        start..self.order.len()
    }

    /// Fills in a ribbon's own columns.
    pub fn link(&mut self, sprites: &mut Sprites, whose: impl Iterator<Item = Who>, room: usize) {
        self.chain.clear();
        make_room(&mut self.chain, room);
        self.chain.extend(whose.zip(0..));
        self.chain.sort_unstable();
        for ribbon in self.chain.chunk_by(|a, b| a.0.row == b.0.row) {
            let sprite = |place: usize| ribbon.get(place).map_or(u32::MAX, |link| link.1);
            for place in 0..ribbon.len() {
                let share = 1.0 - place as f32 / (ribbon.len() - 1).max(1) as f32;
                for (column, word) in
                    (COMMON_COLUMNS..).zip([sprite(place + 1), sprite(place.wrapping_sub(1)), share.to_bits()])
                {
                    sprites.words[column * sprites.len + sprite(place) as usize] = word;
                }
            }
        }
    }
}
