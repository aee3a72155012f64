//! The shape and the motion of the tree in the workloads of scenes, which the peers share.

pub const FAN_OUT: usize = 8;
pub const FRAMES: usize = 31;
pub const LISTENERS: usize = 1000;

/// The key of each time, and the share of the nodes that are moved in each of its frames.
pub const MOVED_SHARES: [(&str, f64); 3] = [("ms", 1.0), ("one_percent_ms", 0.01), ("none_ms", 0.0)];

pub fn parent_of(index: usize) -> Option<usize> {
    index.checked_sub(1).map(|index| index / FAN_OUT)
}

/// A node's place in its parent.
pub fn offset(index: usize) -> [f32; 3] {
    [(index & 1) as f32 - 0.5, (index >> 1 & 1) as f32 - 0.5, (index >> 2 & 1) as f32 - 0.5]
}

/// The rotation that nodes get in a frame.
pub fn turn(frame: usize) -> [f32; 4] {
    let (sine, cosine) = (0.01 * (frame + 1) as f32).sin_cos();
    [0.6 * sine, 0.8 * sine, 0.0, cosine]
}

/// Random nodes, the same in every run.
#[derive(Default)]
pub struct Picks(u64);

impl Picks {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }

    /// All in order, or a share of them at random.
    pub fn some(&mut self, count: usize, share: f64) -> Vec<usize> {
        (0..(count as f64 * share) as usize).map(|index| if share == 1.0 { index } else { self.below(count) }).collect()
    }
}
