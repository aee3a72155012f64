//! Orders sprites from back to front.

/// Scratch memory for a stable radix sort.
#[derive(Debug, Default)]
pub(super) struct DepthSort {
    /// The key in the high half and the index in the low.
    entries: Vec<u64>,
    spare: Vec<u64>,
}

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 3;

/// A key that rises as the depth falls.
fn key(depth: f32) -> u32 {
    let bits = depth.to_bits();
    bits ^ (!((bits as i32 >> 31) as u32) >> 1)
}

fn digit(entry: u64, place: usize) -> usize {
    (entry >> (32 + place * DIGIT_BITS)) as usize & ((1 << DIGIT_BITS) - 1)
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
        if self.entries.len() < 1000 {
            self.entries.sort_unstable();
        } else {
            self.radix_sort();
        }
        order.clear();
        order.extend(self.entries.iter().map(|&entry| entry as u32));
    }

    fn radix_sort(&mut self) {
        let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS];
        for &entry in &self.entries {
            (0..DIGITS).for_each(|place| counts[place][digit(entry, place)] += 1);
        }
        self.spare.resize(self.entries.len(), 0);
        for (place, starts) in counts.iter_mut().enumerate() {
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for &entry in &self.entries {
                let start = &mut starts[digit(entry, place)];
                self.spare[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
    }
}
