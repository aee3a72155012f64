//! Orders sprites from back to front.

/// Scratch memory for a stable radix sort.
#[derive(Debug, Default)]
pub(super) struct DepthSort {
    /// The key in the high half and the index in the low.
    entries: Vec<u64>,
    spare: Vec<u64>,
}

/// A key that rises as the depth falls.
fn key(depth: f32) -> u32 {
    let bits = depth.to_bits();
    bits ^ (!((bits as i32 >> 31) as u32) >> 1)
}

impl DepthSort {
    pub fn reserve(&mut self, len: usize) {
        for list in [&mut self.entries, &mut self.spare] {
            list.reserve(len.saturating_sub(list.len()));
        }
    }

    /// Fills `order` with the indices of `depths`, from the greatest. Equal depths keep their order.
    pub fn sort(&mut self, depths: impl Iterator<Item = f32>, order: &mut Vec<u32>) {
        self.entries.clear();
        self.entries.extend(depths.zip(0..).map(|(depth, index): (_, u64)| u64::from(key(depth)) << 32 | index));
        glimt_spatial::sort_by_high_half(&mut self.entries, &mut self.spare);
        order.clear();
        order.extend(self.entries.iter().map(|&entry| entry as u32));
    }
}
