//! Where one row of an effect has its words.

use glimt_sim::backend::{LinkPlan, Programs};

use crate::commands::WORKGROUP;

/// The words that every row's work starts with.
const WORK_HEAD: usize = 16;
/// A group's count of particles, and two words each for the born and the dropped.
pub(crate) const GROUP_COUNTS: usize = 5;

/// Gives out the next `len` of something.
pub(crate) fn take(used: &mut usize, len: usize) -> usize {
    *used += len;
    *used - len
}

/// Scratch memory for one row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub work: usize,
    pub quads: usize,
    pub tallies: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self { work: WORK_HEAD, quads: 0, tallies: 0 }
    }
}

impl Room {
    pub fn work(&mut self, len: usize) -> u32 {
        take(&mut self.work, len) as u32
    }

    pub fn quads(&mut self, len: usize) -> u32 {
        take(&mut self.quads, len) as u32
    }

    pub fn tallies(&mut self, len: usize) -> u32 {
        take(&mut self.tallies, len) as u32
    }

    pub fn times(self, rows: usize) -> Self {
        Self { work: self.work * rows, quads: self.quads * rows, tallies: self.tallies * rows }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            work: self.work.max(other.work),
            quads: self.quads.max(other.quads),
            tallies: self.tallies.max(other.tallies),
        }
    }

    /// Those of its largest buffer.
    pub fn words(self) -> usize {
        self.work.max(4 * self.quads).max(self.tallies)
    }
}

pub(crate) struct GroupLayout {
    pub capacity: usize,
    /// Words between columns.
    pub stride: usize,
    pub columns: usize,
    /// Its place among the counts.
    pub counts: usize,
}

impl GroupLayout {
    pub fn state_len(&self) -> usize {
        self.stride * self.columns
    }

    /// The capacity, as sets of slots take it.
    pub fn slots(&self) -> usize {
        self.stride.next_multiple_of(1024)
    }
}

/// See `Link` in the shaders.
pub(crate) struct LinkLayout {
    pub plan: LinkPlan,
    pub queued: usize,
    pub queue: usize,
    pub tiles: usize,
    pub tile_count: usize,
    pub room: usize,
}

pub(crate) struct Layout {
    pub groups: Vec<GroupLayout>,
    pub links: Vec<LinkLayout>,
    pub hoisted_len: usize,
    pub counts_len: usize,
    pub kept_len: usize,
    pub dt: f32,
}

impl Layout {
    pub fn new(programs: &Programs) -> Self {
        let (mut counts_len, mut kept_len) = (0, 0);
        let groups: Vec<_> = programs
            .groups
            .iter()
            .map(|group| GroupLayout {
                capacity: group.room,
                stride: group.room.max(1).next_multiple_of(32),
                columns: group.columns,
                counts: take(&mut counts_len, GROUP_COUNTS),
            })
            .collect();
        let link = |&plan: &LinkPlan| {
            // A slot can ask in its step and again in a birth.
            let most = 2 * groups[plan.parent].capacity;
            let (room, tile_count) = (most.min(groups[plan.target].capacity), most.div_ceil(WORKGROUP));
            let (queue, tiles) = (take(&mut kept_len, room * plan.width), take(&mut kept_len, tile_count));
            LinkLayout { plan, queued: take(&mut counts_len, 1), queue, tiles, tile_count, room }
        };
        let links = programs.links.iter().map(link).collect();
        Self { groups, links, hoisted_len: programs.hoisted_len, counts_len, kept_len, dt: programs.dt }
    }

    /// That of some groups together.
    pub fn capacity(&self, groups: &[usize]) -> usize {
        groups.iter().map(|&group| self.groups[group].stride).sum()
    }
}
