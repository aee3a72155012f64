//! The pairs that the index gives, and the spheres that are in any of them.

use super::broad::Broad;
use super::part_len;
use crate::Team;
use crate::quad::{grow, resize};

/// The pairs whose first sphere is in one part, in the order of that.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// These two are longer than `len`.
    pub first: Vec<u32>,
    /// It can be the place of a repeat, past the last sphere.
    pub second: Vec<u32>,
    pub len: usize,
}

impl Pairs {
    pub fn make_room(&mut self, more: usize) {
        grow(&mut self.first, self.len + more + 16);
        grow(&mut self.second, self.len + more + 16);
    }
}

/// The spheres that are solved. Where few meet, as in a gas, the rest are left out.
#[derive(Debug, Default)]
pub(super) struct Active {
    is_all: bool,
    of_all: Vec<Pairs>,
    of_few: Vec<Pairs>,
    pair_count: usize,
    /// The index of each active sphere, and the row of every sphere.
    order: Vec<u32>,
    rows: Vec<u32>,
    /// A bit for each sorted sphere that is active, and how many are before each word of those.
    marks: Vec<(u64, u32)>,
}

impl Active {
    pub fn find(&mut self, team: Team, broad: &Broad) {
        let (len, part_len) = (broad.ranks().len(), part_len(broad.ranks().len()));
        grow(&mut self.of_all, len.div_ceil(part_len));
        let lists = &mut self.of_all[..len.div_ceil(part_len)];
        team.share(6 * len, lists.iter_mut().zip((0..).step_by(part_len)), |_, (pairs, first)| {
            broad.list(team, first..len.min(first + part_len), pairs);
        });
        self.pair_count = lists.iter().map(|pairs| pairs.len).sum();
        self.is_all = self.pair_count > len / 3;
        if !self.is_all {
            self.renumber(broad, len.div_ceil(part_len));
        }
    }

    fn renumber(&mut self, broad: &Broad, lists: usize) {
        let (len, order) = (broad.ranks().len(), broad.order());
        let pairs = self.of_all[..lists].iter().flat_map(|pairs| pairs.first.iter().zip(&pairs.second).take(pairs.len));
        let pairs = pairs
            .map(|(&first, &second)| [first, second.min(second.wrapping_sub(len as u32))].map(|place| place as usize));
        self.marks.clear();
        resize(&mut self.marks, len.div_ceil(64));
        pairs.clone().for_each(|pair| pair.into_iter().for_each(|place| self.marks[place / 64].0 |= 1 << (place % 64)));
        self.order.clear();
        self.order.reserve(len);
        for ((bits, before), order) in self.marks.iter_mut().zip(order.chunks(64)) {
            let mut left = *bits;
            *before = self.order.len() as u32;
            while left != 0 {
                self.order.push(order[left.trailing_zeros() as usize]);
                left &= left - 1;
            }
        }
        self.rows.clear();
        self.rows.reserve(2 * len);
        self.rows.resize(len, self.order.len().next_multiple_of(8) as u32);
        self.order.iter().zip(0..).for_each(|(&index, row)| self.rows[index as usize] = row);

        let (part_len, marks) = (part_len(self.order.len()), &self.marks);
        let row = |place: usize| marks[place / 64].1 + (marks[place / 64].0 & ((1 << (place % 64)) - 1)).count_ones();
        grow(&mut self.of_few, self.order.len().div_ceil(part_len));
        self.of_few.iter_mut().for_each(|pairs| pairs.len = 0);
        self.of_few.iter_mut().for_each(|pairs| pairs.make_room(self.pair_count.min(4 * part_len)));
        pairs.for_each(|pair| {
            let [first, second] = pair.map(row);
            let list = &mut self.of_few[(first / part_len as u32) as usize];
            list.make_room(1);
            (list.first[list.len], list.second[list.len]) = (first, second);
            list.len += 1;
        });
    }

    pub fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// For each part of the active spheres.
    pub fn lists(&self) -> &[Pairs] {
        if self.is_all { &self.of_all } else { &self.of_few }
    }

    pub fn order<'a>(&'a self, broad: &'a Broad) -> &'a [u32] {
        if self.is_all { &broad.order()[..broad.ranks().len()] } else { &self.order }
    }

    pub fn rows<'a>(&'a self, broad: &'a Broad) -> &'a [u32] {
        if self.is_all { broad.ranks() } else { &self.rows }
    }
}
