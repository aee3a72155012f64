//! A stable sort of each row's items, by keys among the quads.

use crate::commands::{Commands, Size, WORKGROUP};
use crate::layout::Room;
use crate::shaders::job;

pub(crate) const TILE: usize = 2048;
/// Up to this many items are sorted in one dispatch, by comparing all with all.
const FEW_ITEMS: usize = 256;
/// With no more tiles than this, each sums the counts of all for itself.
const FEW_TILES: usize = 16;

job! {
    struct SortJob in ["sort"] {
        source: u32,
        part: u32,
        shift: u32,
        is_first: u32,
        keys: u32,
        indices: u32,
        next_keys: u32,
        next_indices: u32,
        counted: u32,
        tiles: u32,
        is_summed: u32,
    }
}

/// Where a sort leaves the keys' last part and the items' indices, in the work.
pub(crate) struct Sorted {
    pub keys: u32,
    pub order: u32,
}

pub(crate) struct Sort(SortJob);

impl Sort {
    /// `source` has a quad for each item.
    pub fn new(room: &mut Room, capacity: usize, source: u32) -> Self {
        let ([keys, indices, next_keys, next_indices], tiles) =
            ([(); 4].map(|()| room.work(capacity)), capacity.div_ceil(TILE));
        let counted = room.tallies(256 * (tiles + 1));
        Self(SortJob {
            source,
            keys,
            indices,
            next_keys,
            next_indices,
            counted,
            tiles: tiles as u32,
            is_first: 1,
            ..SortJob::default()
        })
    }

    /// By so many bits of each of a quad's first words, of which the last counts most. Its other bits are 0.
    pub fn run(&self, commands: &mut Commands, bits: &[u32]) -> Sorted {
        let (mut job, label) = (self.0, std::mem::replace(&mut commands.label, "sort"));
        job.is_summed = (commands.most_items > FEW_TILES * TILE).into();
        let is_few = commands.most_items <= FEW_ITEMS;
        if is_few {
            commands.run(&SortJob { part: bits.len() as u32 - 1, ..job }, "rank", Size::ITEMS);
        }
        for (part, &bits) in (0..).zip(bits).filter(|_| !is_few) {
            for shift in (0..bits).step_by(8) {
                job = SortJob { part, shift, ..job };
                commands.run(&job, "count_digits", Size::SORT_TILES);
                if job.is_summed != 0 {
                    commands.run(&job, "sum_digits", Size::Fixed(256 * WORKGROUP));
                }
                commands.run(&job, "move_keys", Size::SORT_TILES);
                let SortJob { keys, indices, next_keys, next_indices, .. } = job;
                job = SortJob {
                    keys: next_keys,
                    indices: next_indices,
                    next_keys: keys,
                    next_indices: indices,
                    is_first: 0,
                    ..job
                };
            }
        }
        commands.label = label;
        Sorted { keys: job.keys, order: job.indices }
    }
}
