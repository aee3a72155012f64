//! The tree over records along Hilbert's curve, which gravity and contacts both walk.

use crate::commands::{Commands, Size};
use crate::layout::Room;
use crate::shaders::Job;
use crate::sort::Sort;

pub(crate) struct Tree {
    sort: Sort,
    pub keys: u32,
    pub nodes: u32,
    /// A power of two that is no less than there are.
    pub leaves: u32,
}

/// The level of a node that holds all the items.
fn top(commands: &Commands) -> u32 {
    commands.most_items.div_ceil(8).next_power_of_two().max(4).ilog2().div_ceil(2)
}

impl Tree {
    pub fn new(room: &mut Room, capacity: usize, node_width: usize) -> Self {
        let (keys, leaves) = (room.quads(capacity), capacity.div_ceil(8).next_power_of_two().max(4));
        let (nodes, sort) = (room.quads(2 * leaves * node_width), Sort::new(room, capacity, keys));
        Self { sort, keys, nodes, leaves: leaves as u32 }
    }

    /// Sorts the records and sums up each level. `job` is told the order and the level. Returns where the order is.
    pub fn build<J: Job>(&self, commands: &mut Commands, job: impl Fn(u32, u32) -> J) -> u32 {
        commands.run(&job(0, 0), "find_keys", Size::ITEMS);
        let order = self.sort.run(commands, &[30, 30]).order;
        commands.run(&job(order, 0), "arrange", Size::ITEMS);
        for level in 0..=top(commands) {
            commands.run(&job(order, level), "summarise", Size::Fixed(commands.most_items.div_ceil(8 << (2 * level))));
        }
        order
    }
}
